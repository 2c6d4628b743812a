//! Exit statuses, messages and outputs.

use crate::Folder;

#[test]
fn wrong_usage_has_status_2() {
    let folder = Folder::new();
    for line in [
        "",
        "frobnicate",
        "detect",
        "detect corner.csv --threads 0",
        "detect corner.csv --crop 1,2,3",
        "detect corner.csv --crop 5,5,1,1",
        "detect corner.csv --classes roofs",
        "detect corner.csv --tolerance 0",
        "fit cube corner.csv",
    ] {
        let output = folder.command(line).output().unwrap();
        assert!(output.status.code() == Some(2) && output.stdout.is_empty() && !output.stderr.is_empty(), "{line}");
    }
}

#[test]
fn bad_input_names_the_file_and_the_cause() {
    let folder = Folder::new();
    folder.write("short.pts", "5\n1 2 3\n");
    folder.write("track.csv", "lon,lat,height\n11.5,48.1,520\n");
    folder.write("plain.xyz", "1 2 3\n");
    for (line, message) in [
        ("info absent.ply", "error: absent.ply: "),
        ("detect corner.csv short.pts", "error: short.pts: line 2: truncated"),
        ("detect track.csv", "error: track.csv: the coordinates are longitude and latitude; project them first"),
        ("detect plain.xyz --classes 6", "error: plain.xyz: classes cannot be picked"),
    ] {
        assert!(folder.fail(line).starts_with(message), "{line}");
    }
    assert!(folder.run("info track.csv").contains("degrees of longitude and latitude"));
}

#[test]
fn an_output_in_the_place_of_an_input_gets_advice() {
    let folder = Folder::new();
    assert!(folder.fail("detect corner.csv model.step").contains("put -o before it"));
    folder.run("detect corner.csv --units m -o model.step -o model.gmap -o model.json");
    assert!(folder.fail("detect corner.csv model.step").contains("this is STEP"));
    for model in ["model.gmap", "model.json"] {
        assert!(folder.fail(&format!("detect {model} -o again.step")).contains("`gaussmap export`"), "{model}");
    }
}

#[test]
fn outputs_are_checked_before_the_input_is_read() {
    let folder = Folder::new();
    folder.write("broken.ply", "ply\n");
    for (output, message) in [
        ("model.docx", "must end in one of .json"),
        ("absent/model.json", "its folder does not exist"),
        ("broken.ply", "inputs are never overwritten"),
        ("./first.json", "is named twice"),
    ] {
        assert!(folder.fail(&format!("detect broken.ply -o first.json -o {output}")).contains(message), "{output}");
    }
    assert_eq!(folder.names(), ["broken.ply", "corner.csv"]);
}

#[test]
fn outputs_do_not_depend_on_the_threads() {
    let folder = Folder::new();
    folder.run("generate pipe-rack --points 60000 -o rack.ply");
    let outputs = |threads: u8| {
        let table = folder.run(&format!("detect rack.ply --threads {threads} -o a.JSON -o a.npy -o a.ply -o a.laz"));
        (table, ["a.JSON", "a.npy", "a.ply", "a.laz"].map(|name| folder.read(name)))
    };
    assert!(outputs(1) == outputs(3));
}

#[test]
fn completions_know_the_commands_and_their_options() {
    for shell in ["bash", "zsh", "fish", "elvish", "powershell"] {
        let script = Folder::new().run(&format!("completions {shell}"));
        assert!(script.contains("detect") && script.contains("tolerance"), "{shell}");
    }
}
