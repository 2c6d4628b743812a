//! Columns of text, as people and programs save them.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::{column, names, read, records, refusal};

const POINTS: [Option<[f64; 3]>; 2] = [Some([1250.5, -2.25, 3.125]), Some([4.75, 5.5, -0.625])];

#[test]
fn every_spelling_gives_the_same_points() {
    for text in [
        "1250.5 -2.25 3.125\n4.75 5.5 -0.625",
        "  1.2505e+03\t-2.25   3.125 \r\n\r\n  +4.75\t5.5   -.625 \r\n",
        "1250.5,-2.25,3.125,\r4.75,5.5,-0.625,\r",
        "1250.5, -2.25, 3.125\n,,\n4.75, 5.5, -0.625\n",
        "1250,5;-2,25;3,125\n4,75;5,5;-0,625\n",
        "1250,5 -2,25 3,125\n4,75 5,5 -0,625\n",
        "1.250,5\t\u{2212}2,25\t3,125\n4,75\t5,5\t\u{2212}0,625\n",
        "\"1,250.5\",\"-2.25\",\"3.125\"\n\"4.75\",\"5.5\",\"-0.625\"\n",
        "\"1250,5\",\"-2,25\",\"3,125\"\n\"4,75\",\"5,5\",\"-0,625\"\n",
        "1.2505D+03 -2.25D0 3.125D0\n4.75D0 5.5D0 -6.25D-1\n",
        "\u{feff}Z;x;Y\n3.125;1250.5;-2.25\n-0.625;4.75;5.5\n",
        "sep=;\nSurvey of 12 May 2020, station 3 of 5\n\nx;y;z\n-;-;-\n1250.5;-2.25;3.125\n4.75;5.5;-0.625\n",
        "Scan 12 5 2020\n1250.5 -2.25 3.125\n# moved the tripod\n4.75 5.5 -0.625\n",
        "//Y,X,Z\n2\n-2.25,1250.5,3.125\n5.5,4.75,-0.625\n",
        "# z y x\n3.125 -2.25 1250.5\n-0.625 5.5 4.75\n",
        "Point,Northing (m),Easting (m),Elevation (m),Code\n7,-2.25,1250.5,3.125,\"wall, east\"\n3,5.5,4.75,-0.625,\n",
        "id,x,y,z\n1,1250.5,-2.25,3.125\nTotal station,4.75,5.5,-0.625\nTotal,1255.25,3.25,2.5\n",
        "P1 1250.5 -2.25 3.125 kerb\nP2 4.75 5.5 -0.625 kerb\n",
        "1250.5 -2.25 3.125 corner\n4.75 5.5 -0.625\n",
        "101,1250.5,-2.25,3.125\n102,4.75,5.5,-0.625\n",
        ",0,1,2\n0,1250.5,-2.25,3.125\n1,4.75,5.5,-0.625\n",
        "\"x\" \"y\" \"z\"\n\"9\" 1250.5 -2.25 3.125\n\"10\" 4.75 5.5 -0.625\n",
        "x,y,z\n1250.5,-2.25,3.125\nx,y,z\n4.75,5.5,-0.625\n",
        "```\n| x | y | z |\n|---|---|---|\n| 1250.5 | -2.25 | 3.125 |\n| 4.75 | 5.5 | -0.625 |\n```\n",
    ] {
        assert_eq!(records(&read("cloud.txt", text)), POINTS, "{text}");
    }
}

#[test]
fn utf_16_is_read_by_its_mark() {
    let text = "\u{feff}x\ty\tz\r\n1250.5\t-2.25\t3.125\r\n4.75\t5.5\t-0.625\r\n";
    let bytes: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(records(&read("cloud.txt", bytes.clone())), POINTS);
    assert!(refusal("cloud.txt", &bytes[2..]).contains("UTF-16 without a byte-order mark"));
}

#[test]
fn a_record_with_a_missing_value_keeps_its_place() {
    for missing in ["nan,nan,nan", "NaN,1,2", "1,-inf,2", ",1.5,2", "n/a,1,2", "#VALUE!,1,2", "-1.#IND00,1,2"] {
        for (header, rest) in [("", ""), ("x,y,z\n", ""), ("", ",9,9,9"), ("title\nx,y,z,r,g,b\n", ",9,9,9")] {
            let text =
                format!("{header}{missing}{rest}\n1250.5,-2.25,3.125{rest}\n{missing}{rest}\n4.75,5.5,-0.625{rest}\n");
            assert_eq!(records(&read("cloud.csv", &*text)), [None, POINTS[0], None, POINTS[1]], "{text}");
        }
    }
}

#[test]
fn a_cloud_may_start_with_many_invalid_records_or_have_no_valid_one() {
    let sky = "nan nan nan\n".repeat(20_000);
    let found = records(&read("camera.xyz", sky.clone() + "1250.5 -2.25 3.125\n"));
    assert_eq!((found.len(), found[20_000]), (20_001, POINTS[0]));
    assert_eq!(records(&read("camera.xyz", sky)), vec![None; 20_000]);
    assert_eq!(records(&read("cloud.csv", "X,Y,Z\n")), []);
}

#[test]
fn colour_is_never_taken_for_normals() {
    let fields = |rows: [&str; 2]| {
        names(&read("cloud.xyz", format!("1.5 2.5 3.5 {}\n0.5 5.5 6.5 {}\n", rows[0], rows[1]))).join(" ")
    };
    assert_eq!(fields(["255 0 0", "12 200 7"]), "red green blue");
    assert_eq!(fields(["1 0 0", "0 0 1"]), "red green blue");
    assert!(!fields(["0.2 0.4 0.1", "0.9 0.8 0.7"]).contains("nx"));
    assert_eq!(fields(["0 0.6 -0.8", "1 0 0"]), "nx ny nz");
    assert_eq!(fields(["9 8 7 0 0.6 -0.8", "1 2 3 1 0 0"]), "red green blue nx ny nz");
    assert_eq!(fields(["-1200 9 8 7", "-300 1 2 3"]), "intensity red green blue");
}

#[test]
fn a_header_gives_names_units_and_longitude() {
    let scan = read("cloud.csv", "x [mm],y [mm],z [mm],Temperature\n1,2,3,20.5\n");
    assert_eq!((scan.cloud.units.as_deref(), column(&scan, "temperature")), (Some("mm"), vec![20.5]));
    let scan = read("track.csv", "lat,lon,alt\n48.1,11.5,520\n");
    assert!(scan.geographic && records(&scan) == [Some([11.5, 48.1, 520.0])]);
}

#[test]
fn what_is_wrong_or_ambiguous_is_named() {
    for (text, cause) in [
        ("", "the file is empty"),
        ("Dear reader,\nthis is a letter.\n", "no row of x, y and z"),
        ("1 2\n3 4\n", "no row of x, y and z"),
        ("x,y,intensity\n1,2,3\n", "names no z column"),
        ("1,500,2,050,0,125\n3,250,1,005,0,750\n", "commas seem both"),
        ("1.5 2.5 3.5\n\n4.5 5.5\n7.5 8.5 9.5\n", "line 3: the row `4.5 5.5` has too few columns"),
        ("1.5 2.5 3.5\n4.5 5.o 6.5\n7.5 8.5 9.5\n", "line 2: `5.o` is not a number"),
        ("x,y,z,r,g,b\nabout 1.5,2.5,3.5,1,2,3\n4.5,5.5,6.5,1,2,3\n", "line 2: `about 1.5` is not a number"),
        ("x,y,z,r,g,b\n1.5,2.5,(3.5),1,2,3\n4.5,5.5,(6.5),1,2,3\n", "line 2: `(3.5)` is not a number"),
        ("1,5;2,5;3,5\n4,5;5,5;6,5\n7.5;8,5;9,5\n", "line 3: `7.5` does not use the decimal mark `,`"),
        (&("1.125 2.125 3.125\n".repeat(20) + "1.125 2.125 3.1"), "line 21: truncated"),
        (&("1 2 3\n".to_owned() + &"4 ".repeat(1 << 20)), "line 2: this line is longer than the limit"),
    ] {
        let message = refusal("cloud.txt", text);
        assert!(message.starts_with("cloud.txt: ") && message.contains(cause), "{message}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn named_columns_are_read_exactly_in_any_order_and_dialect(
        rows in prop::collection::vec(prop::array::uniform4(-1e7..1e7f64), 1..20),
        order in Just(vec![0, 1, 2, 3]).prop_shuffle(),
        (separator, mark) in prop::sample::select(&[(",", "."), (";", "."), (";", ","), ("\t", ","), (" ", "."), ("|", ".")][..]),
        end in prop::sample::select(&["\n", "\r\n", "\r", "\n\n"][..]),
        decimals in 0..8usize,
    ) {
        let line = |cells: [String; 4]| order.iter().map(|&at| cells[at].replace('.', mark)).collect::<Vec<_>>().join(separator) + end;
        let spelled: Vec<_> = rows.iter().map(|row| row.map(|value| format!("{value:.decimals$}"))).collect();
        let text = line(["X", "y", "Z", "gain"].map(String::from)) + &spelled.iter().cloned().map(line).collect::<String>();
        let expected: Vec<_> = spelled.iter().map(|row| Some([0, 1, 2].map(|axis| row[axis].parse().unwrap()))).collect();
        prop_assert_eq!(records(&read("cloud.csv", text)), expected);
    }
}
