//! `cluster`, from a file to its outputs.

use serde_json::Value;

use crate::Folder;

#[test]
fn every_method_parts_a_floor_from_a_wall() {
    let folder = Folder::new();
    for method in ["gmm", "em", "MCMC"] {
        let table = folder.run(&format!("cluster corner.csv --method {method} -o c.json -o c.npy -o c.csv"));
        assert!(table.contains("2 clusters in 20000 normals"), "{table}");
        let model: Value = serde_json::from_slice(&folder.read("c.json")).unwrap();
        assert_eq!(model["posterior"].is_object(), method == "MCMC");
        assert!(model["mean_arc_error"].as_f64().unwrap() < 0.002);
        for (labels, dip) in folder.labels("c.npy").chunks(10_000).zip([0.0, 90.0]) {
            let cluster = &model["clusters"][labels[5050] as usize];
            assert!(labels.iter().filter(|&&label| label == labels[5050]).count() > 9950);
            assert_eq!((cluster["kind"].as_str(), cluster["offset"].as_f64()), (Some("plane"), Some(1.0)));
            assert!((cluster["dip_deg"].as_f64().unwrap() - dip).abs() < 0.1);
        }
        let rows = String::from_utf8(folder.read("c.csv")).unwrap();
        assert_eq!(rows.lines().map(|row| row.split(',').count()).collect::<Vec<_>>(), [15; 3]);
    }
}

#[test]
fn threads_do_not_change_the_bytes() {
    let folder = Folder::new();
    folder.run("generate house-silo -o house.ply");
    let on = |threads| (folder.run(&format!("cluster house.ply --threads {threads} -o c.json")), folder.read("c.json"));
    assert_eq!(on(1), on(3));
}

#[test]
fn points_without_normals_give_no_clusters() {
    let folder = Folder::new();
    folder.write("two.xyz", "0 0 0\n1 1 1\n");
    for method in ["gmm", "em", "mcmc"] {
        assert_eq!(folder.run(&format!("cluster two.xyz --method {method} -o c.npy")), "No clusters in 0 normals.\n");
        assert_eq!(folder.labels("c.npy"), [-1, -1]);
    }
}
