//! What the formats with a header can hold.

use std::f64::consts::{FRAC_1_SQRT_2, FRAC_PI_2};

use e57::RecordValue::{Double, Integer, Single};
use e57::{Quaternion, Record, RecordDataType, RecordName, Transform, Translation};
use gaussmap_io::{Keep, read_all, read_bytes};
use glam::{DVec3, dvec3};

use crate::samples::{self, E57Scan};
use crate::{assert_near, column, names, read, records, refusal};

#[test]
fn every_format_gives_the_same_points_across_many_blocks() {
    let points = samples::cloud(60_000);
    for (name, bytes) in samples::all(&points) {
        let (bare, full) = (read_bytes(name, bytes.clone(), Keep::Points).unwrap(), read(name, bytes));
        assert_near(&bare.cloud.points, &points, name);
        assert_near(&full.cloud.points, &points, name);
        assert!(bare.attributes.fields().is_empty() && bare.attributes.names().eq(names(&full)), "{name}");
    }
}

#[test]
fn the_content_decides_the_format() {
    let points = samples::cloud(30);
    for (name, bytes) in samples::all(&points) {
        assert_near(&read("standard input", bytes).cloud.points, &points, name);
    }
    assert!(refusal("photo.jpg", b"\xff\xd8\xff\xe0\0\x10JFIF\0").contains("unknown format"));
}

#[test]
fn ply_vertices_may_hold_lists_and_follow_other_elements() {
    let header = |format| {
        format!(
            "ply\r\nformat {format} 1.0\r\nelement face 1\r\nproperty list uchar short vertex_indices\r\n\
             element vertex 2\r\nproperty short Z\r\nproperty list ushort uchar views\r\nproperty uchar X\r\n\
             property char Y\r\nproperty uchar diffuse_red\r\nend_header\r\n"
        )
    };
    let body = [1, 0, 0, /* vertices: */ 1, 0, 0, 2, 9, 9, 4, 0xff, 7, /**/ 0, 3, 0, 0, 5, 6, 8];
    let text = header("ascii") + "1 0\r\n256 2 9 9 4 -1 7\r\n3 0 5 6 8\r\n";
    for bytes in [[header("binary_big_endian").as_bytes(), &body].concat(), text.into()] {
        let scan = read("mesh.ply", bytes);
        assert_eq!(records(&scan), [Some([4.0, -1.0, 256.0]), Some([5.0, 6.0, 3.0])]);
        assert_eq!(column(&scan, "red"), [7.0, 8.0]);
    }
}

#[test]
fn an_organised_pcd_keeps_its_holes_its_colours_and_its_viewpoint() {
    let scan = read(
        "camera.pcd",
        "FIELDS x y z rgb\nSIZE 4 4 4 4\nTYPE F F F F\nWIDTH 2\nHEIGHT 2\nVIEWPOINT 1 2 3 1 0 0 0\nDATA ascii\n\
         nan nan nan 0\n1 2 3 66051\n4 5 6 2.3418052e-38\nnan nan nan 0\n",
    );
    assert_eq!(records(&scan), [None, Some([1.0, 2.0, 3.0]), Some([4.0, 5.0, 6.0]), None]);
    assert_eq!((column(&scan, "red"), column(&scan, "blue")), (vec![0.0, 1.0, 255.0, 0.0], vec![0.0, 3.0, 0.0, 0.0]));
    assert_eq!(scan.cloud.sensor(2), Some(dvec3(1.0, 2.0, 3.0)));
}

#[test]
fn ptx_scans_are_placed_by_their_matrices() {
    let turned = "2\n1\n10 0 0\n0 1 0\n-1 0 0\n0 0 1\n0 1 0 0\n-1 0 0 0\n0 0 1 0\n10 0 0 1\n1 2 3 0.5\n0 0 0 0.5\n";
    let scan = read("site.ptx", turned.to_owned() + &turned.replace("10", "20"));
    assert_eq!(records(&scan), [Some([8.0, 1.0, 3.0]), None, Some([18.0, 1.0, 3.0]), None]);
    assert_eq!(scan.cloud.sensor(2), Some(dvec3(20.0, 0.0, 0.0)));
}

#[test]
fn e57_scans_have_their_own_poses_coordinates_and_fields() {
    let normal = |name: &str| Record {
        name: RecordName::Unknown { namespace: "nor".into(), name: name.into() },
        data_type: RecordDataType::F32,
    };
    let constant = Record { name: RecordName::Intensity, data_type: RecordDataType::Integer { min: 7, max: 7 } };
    let cartesian = [Record::CARTESIAN_X_F64, Record::CARTESIAN_Y_F64, Record::CARTESIAN_Z_F64];
    let row =
        |state| vec![Double(1.0), Double(2.0), Double(3.0), Integer(state), Single(1.0), Single(0.0), Single(0.0)];
    let turned = E57Scan {
        fields: [&cartesian[..], &[Record::CARTESIAN_INVALID_STATE], &["normalX", "normalY", "normalZ"].map(normal)]
            .concat(),
        pose: Some(Transform {
            rotation: Quaternion { w: FRAC_1_SQRT_2, x: 0.0, y: 0.0, z: FRAC_1_SQRT_2 },
            translation: Translation { x: 10.0, y: 0.0, z: 0.0 },
        }),
        rows: vec![row(0), row(1), row(2)],
    };
    let spherical = E57Scan {
        fields: vec![
            Record::SPHERICAL_RANGE_F64,
            Record::SPHERICAL_AZIMUTH_F64,
            Record::SPHERICAL_ELEVATION_F64,
            constant,
        ],
        pose: None,
        rows: vec![vec![Double(5.0), Double(FRAC_PI_2), Double(0.6f64.asin()), Integer(7)]],
    };
    let scan = read("site.e57", samples::e57(vec![turned, spherical]));
    let points = &scan.cloud.points;
    assert_near(&[points[0], points[3]], &[dvec3(8.0, 1.0, 3.0), dvec3(0.0, 4.0, 3.0)], "points");
    assert!(points[1].is_nan() && points[2].is_nan());
    assert_near(&[scan.normals().unwrap()[0].unwrap()], &[DVec3::Y], "normal");
    assert_eq!(column(&scan, "intensity"), [0.0, 0.0, 0.0, 7.0]);
    assert_eq!([0, 3].map(|record| scan.cloud.sensor(record)), [Some(dvec3(10.0, 0.0, 0.0)), Some(DVec3::ZERO)]);
}

#[test]
fn a_mesh_gives_each_distinct_vertex_once() {
    let facet = |c: &str| {
        format!("facet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 1 -0 0\nvertex {c}\nendloop\nendfacet\n")
    };
    let scan = read("part.stl", format!("solid\n{}{}endsolid", facet("0 1 0"), facet("0 0 1").replace("-0", "0")));
    assert_eq!(scan.cloud.points, [DVec3::ZERO, DVec3::X, DVec3::Y, DVec3::Z]);
}

#[test]
fn normals_in_a_file_may_be_zero_or_of_any_length() {
    let scan = read("n.csv", "x,y,z,nx,ny,nz\n1,2,3,0,0,0\n1,2,4,0,-3,0\n1,2,5,nan,0,1\n");
    assert_eq!(scan.normals().unwrap(), [None, Some(DVec3::NEG_Y), None]);
}

#[test]
fn survey_coordinates_in_single_precision_get_a_warning() {
    let warnings = |round: fn(f64) -> f64, origin: DVec3| {
        let points = (0..200).map(|index| origin + dvec3(0.371, 0.613, 0.017) * f64::from(index));
        let rows = points.map(|p| format!("{:.3} {:.3} {:.3}\n", round(p.x), round(p.y), round(p.z)));
        read("utm.xyz", rows.collect::<String>()).warnings
    };
    let (single, utm) = (|value| f64::from(value as f32), dvec3(513_700.0, 5_403_100.0, 290.0));
    assert!(warnings(single, utm)[0].contains("float32, which has rounded y to steps of 0.5"));
    assert!(warnings(|value| value, utm).is_empty() && warnings(single, DVec3::ZERO).is_empty());
}

#[test]
fn several_files_are_one_cloud_unless_their_units_differ() {
    let folder = tempfile::tempdir().unwrap();
    let files =
        [("a.csv", "x [m],y,z,red\n1,2,3,9\n"), ("b.csv", "x,y,z,gain\n4,5,6,0.5\n"), ("c.csv", "x [mm],y,z\n1,2,3\n")];
    let paths = files.map(|(name, text)| {
        std::fs::write(folder.path().join(name), text).unwrap();
        folder.path().join(name)
    });
    let scan = read_all(&paths[..2], Keep::Attributes).unwrap();
    assert_eq!(records(&scan), [Some([1.0, 2.0, 3.0]), Some([4.0, 5.0, 6.0])]);
    assert_eq!((names(&scan), column(&scan, "gain")), (vec!["red", "gain"], vec![0.0, 0.5]));
    assert!(read_all(&paths, Keep::Points).unwrap_err().to_string().contains("convert them to one unit"));
}
