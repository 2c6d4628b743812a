//! Clouds written again, with more attributes.

use gaussmap_io::{Attributes, Scalar, Scan, write_las, write_laz, write_ply};
use glam::{DVec3, dvec3};

use crate::samples::written;
use crate::{assert_near, column, read, records};

const SURVEY: &str = "x,y,z,red,green,blue,gain\n513700.001,5403100.002,290.003,255,0,1,0.1\nnan,0,0,0,0,0,0\n\
    513710.5,5403120.25,291.125,4,5,6,-7\n";

fn ids(first: usize, records: usize) -> Attributes {
    Attributes::from_fn([("shape_id", Scalar::I32)], records, |record| [(first + record) as f64])
}

#[test]
fn ply_keeps_every_record_and_replaces_earlier_labels() {
    let scan = read("survey.csv", SURVEY);
    let once = read("once.ply", written(|out| write_ply(out, &scan, &ids(0, 3))));
    let twice = read("twice.ply", written(|out| write_ply(out, &once, &ids(10, 3))));
    assert_eq!((records(&twice), column(&twice, "gain")), (records(&scan), column(&scan, "gain")));
    assert_eq!((column(&twice, "shape_id"), twice.attributes.fields().len()), (vec![10.0, 11.0, 12.0], 5));
}

#[test]
fn las_keeps_the_finite_records_and_the_reference_system() {
    let mut scan = read("survey.csv", SURVEY);
    scan.cloud.crs = Some("EPSG:25832".into());
    for write in [write_las, write_laz] {
        let again = read("again.las", written(|out| write(out, &scan, &ids(0, 3))));
        assert_near(&again.cloud.points, &[scan.cloud.points[0], scan.cloud.points[2]], "points");
        assert_eq!((column(&again, "shape_id"), column(&again, "gain")), (vec![0.0, 2.0], vec![0.1, -7.0]));
        assert_eq!((column(&again, "red"), &again.cloud.crs), (vec![65535.0, 4.0 * 257.0], &scan.cloud.crs));
    }
}

#[test]
fn las_refuses_a_cloud_that_its_integers_would_destroy() {
    let mut points: Vec<_> = (0..100).map(|index| dvec3(0.01, 0.02, 0.03) * f64::from(index)).collect();
    points.push(DVec3::splat(1e12));
    let error = write_las(&mut Vec::new(), &Scan::from(points), &Attributes::default()).unwrap_err();
    assert!(error.to_string().contains("write .ply instead"));
}

#[test]
fn las_keeps_the_unit_with_or_without_a_reference_system() {
    let mut scan = read("survey.csv", SURVEY);
    for (units, crs) in ["m", "mm", "cm", "km", "in", "ft", "us-ft"]
        .map(|units| (units, None))
        .into_iter()
        .chain([("m", Some("EPSG:25832")), ("us-ft", Some("EPSG:2263+6360"))])
    {
        (scan.cloud.units, scan.cloud.crs) = (Some(units.into()), crs.map(String::from));
        let mut again = read("again.laz", written(|out| write_laz(out, &scan, &ids(0, 3))));
        assert_eq!((again.cloud.units.as_deref(), again.cloud.crs.as_deref()), (Some(units), crs));

        again.cloud.units = Some("ft".into());
        let restated = read("restated.las", written(|out| write_las(out, &again, &ids(0, 2)))).cloud;
        assert_eq!((restated.units.as_deref(), restated.crs.as_deref()), (crs.and(Some(units)).or(Some("ft")), crs));
    }
}
