//! One cloud in every format.

use std::io::{self, Cursor, Write};

use e57::{E57Writer, Record, RecordDataType, RecordName, RecordValue, Transform};
use gaussmap_io::{Attributes, Scalar, Scan, write_las, write_laz, write_npy};
use glam::DVec3;

/// Distinct points in eighths, which every format holds exactly.
pub fn cloud(len: usize) -> Vec<DVec3> {
    let point =
        |index: usize| DVec3::new(index as f64 + 1.0, (index * 37 % 101) as f64 - 50.0, (index * index % 97) as f64);
    (0..len).map(|index| point(index) / 8.0).collect()
}

pub fn written(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Vec<u8> {
    let mut bytes = Vec::new();
    write(&mut bytes).unwrap();
    bytes
}

pub struct E57Scan {
    pub fields: Vec<Record>,
    pub pose: Option<Transform>,
    pub rows: Vec<Vec<RecordValue>>,
}

pub fn e57(scans: Vec<E57Scan>) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    let mut file = E57Writer::new(&mut bytes, "file").unwrap();
    file.register_extension(e57::Extension::new("nor", "http://www.libe57.org/E57_NOR_surface_normals.txt")).unwrap();
    for E57Scan { fields, pose, rows } in scans {
        let mut scan = file.add_pointcloud("scan", fields).unwrap();
        scan.set_transform(pose);
        rows.into_iter().for_each(|row| scan.add_point(row).unwrap());
        scan.finalize().unwrap();
    }
    file.finalize().unwrap();
    drop(file);
    bytes.into_inner()
}

/// A file for each format that says how many points it holds. `points` must be a multiple of three long.
pub fn counted(points: &[DVec3]) -> Vec<(&'static str, Vec<u8>)> {
    let len = points.len();
    let rows = |start: &str, end: &str| -> String {
        points.iter().map(|p| format!("{start}{:.3} {:.3} {:.3}{end}\n", p.x, p.y, p.z)).collect()
    };
    let singles = |points: &[DVec3], spell: fn(f32) -> [u8; 4]| -> Vec<u8> {
        points.iter().flat_map(|point| point.as_vec3().to_array()).flat_map(spell).collect()
    };
    let ply = |format: &str, body: &[u8]| {
        let properties = "property float x\nproperty float y\nproperty float z";
        [format!("ply\nformat {format} 1.0\nelement vertex {len}\n{properties}\nend_header\n").as_bytes(), body]
            .concat()
    };
    let pcd = |data: &str, body: &[u8]| {
        let fields = "VERSION 0.7\nFIELDS x y z\nSIZE 4 4 4\nTYPE F F F\nCOUNT 1 1 1";
        [format!("{fields}\nWIDTH {len}\nHEIGHT 1\nPOINTS {len}\nDATA {data}\n").as_bytes(), body].concat()
    };
    let columns: Vec<u8> =
        (0..3).flat_map(|axis| points.iter().flat_map(move |point| (point[axis] as f32).to_le_bytes())).collect();
    let packed = lzf::compress(&columns).unwrap();
    let sizes = [packed.len(), columns.len()].map(|size| (size as u32).to_le_bytes());
    let triangles = points.chunks(3).flat_map(|corners| [vec![0; 12], singles(corners, f32::to_le_bytes), vec![0; 2]]);
    let stl = [vec![b' '; 80], (len as u32 / 3).to_le_bytes().into()].into_iter().chain(triangles).flatten();
    let facets = rows("vertex ", "").lines().collect::<Vec<_>>().chunks(3).fold(String::new(), |text, corners| {
        text + "facet normal 0 0 1\nouter loop\n" + &corners.join("\n") + "\nendloop\nendfacet\n"
    });
    let pose = "0 0 0\n1 0 0\n0 1 0\n0 0 1\n1 0 0 0\n0 1 0 0\n0 0 1 0\n0 0 0 1";
    let table = Attributes::from_fn(["a", "b", "c"].map(|name| (name, Scalar::F64)), len, |row| points[row].into());
    let (scan, nothing) = (Scan::from(points.to_vec()), Attributes::default());
    let eighths = RecordDataType::ScaledInteger { min: -50, max: 1 << 20, scale: 0.125, offset: 0.0 };
    let e57_scan = E57Scan {
        fields: [RecordName::CartesianX, RecordName::CartesianY, RecordName::CartesianZ]
            .map(|name| Record { name, data_type: eighths.clone() })
            .into(),
        pose: None,
        rows: points
            .iter()
            .map(|p| p.to_array().map(|v| RecordValue::ScaledInteger((v * 8.0) as i64)).into())
            .collect(),
    };
    vec![
        ("text.ply", ply("ascii", rows("", "").as_bytes())),
        ("little.ply", ply("binary_little_endian", &singles(points, f32::to_le_bytes))),
        ("big.ply", ply("binary_big_endian", &singles(points, f32::to_be_bytes))),
        ("text.pcd", pcd("ascii", rows("", "").as_bytes())),
        ("binary.pcd", pcd("binary", &singles(points, f32::to_le_bytes))),
        ("compressed.pcd", pcd("binary_compressed", &[sizes.as_flattened(), &packed].concat())),
        ("cloud.pts", format!("{len}\n{}", rows("", " -100 1 2 3")).into()),
        ("cloud.ptx", format!("3\n{}\n{pose}\n{}", len / 3, rows("", " 0.5")).into()),
        ("counted.xyz", format!("{len}\n{}", rows("", "")).into()),
        ("mesh.off", format!("OFF\n{len} 0 0\n{}", rows("", "")).into()),
        ("binary.stl", stl.collect()),
        ("text.stl", format!("solid\n{facets}endsolid\n").into()),
        ("array.npy", written(|out| write_npy(out, &table))),
        ("cloud.las", written(|out| write_las(out, &scan, &nothing))),
        ("cloud.laz", written(|out| write_laz(out, &scan, &nothing))),
        ("cloud.e57", e57(vec![e57_scan])),
    ]
}

/// A file for each format.
pub fn all(points: &[DVec3]) -> Vec<(&'static str, Vec<u8>)> {
    let rows = |spell: fn(&DVec3) -> String| points.iter().map(spell).collect::<String>().into_bytes();
    let mut files = counted(points);
    files.push(("cloud.csv", [b"z,x,y\n".to_vec(), rows(|p| format!("{},{},{}\n", p.z, p.x, p.y))].concat()));
    files.push(("mesh.obj", rows(|p| format!("v {} {} {}\nvn 0 0 1\n", p.x, p.y, p.z))));
    files
}
