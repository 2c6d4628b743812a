//! Full disks, closed pipes, signals and memory limits.

use std::fs::File;
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, Output, Stdio};

use signal_hook::consts::{SIGINT, SIGTERM};

use crate::{Folder, GAUSSMAP, failure};

/// Runs `gaussmap LINE` under a limit of the shell's.
fn limited(folder: &Folder, limit: &str, line: &str) -> Output {
    let script = format!("ulimit {limit} && exec \"$0\" {line}");
    Command::new("sh").args(["-c", &script, GAUSSMAP]).current_dir(&folder.0).output().unwrap()
}

/// A folder with a file `old.npy` to be replaced, and a named pipe `pipe.ply`.
fn with_pipe() -> Folder {
    let folder = Folder::new();
    folder.write("old.npy", "precious");
    assert!(Command::new("mkfifo").arg(folder.path("pipe.ply")).status().unwrap().success());
    folder
}

#[track_caller]
fn assert_unharmed(folder: &Folder) {
    assert_eq!(folder.names(), ["corner.csv", "old.npy", "pipe.ply"]);
    assert_eq!(folder.read("old.npy"), b"precious");
}

#[test]
fn running_out_of_room_leaves_no_output() {
    let folder = with_pipe();
    let output = limited(&folder, "-f 40", "detect corner.csv -o small.json -o old.npy");
    assert!(failure(output).starts_with("error: old.npy: "));
    assert_unharmed(&folder);
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_standard_output_is_an_error() {
    let full = File::options().write(true).open("/dev/full").unwrap();
    let output = Folder::new().command("info corner.csv").stdout(full).output().unwrap();
    assert!(failure(output).starts_with("error: standard output: No space left"));
}

#[test]
fn a_reader_who_leaves_costs_no_file() {
    let folder = Folder::new();
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let mut command = folder.command("detect corner.csv -o labels.npy");
    assert!(command.stdout(writer.try_clone().unwrap()).stderr(writer).status().unwrap().success());
    assert_eq!(folder.labels("labels.npy").len(), 20_000);
}

#[test]
fn an_output_pipe_that_closes_is_an_error() {
    let folder = with_pipe();
    let mut command = folder.command("detect corner.csv -o old.npy -o pipe.ply");
    let child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    drop(File::open(folder.path("pipe.ply")).unwrap());
    assert!(failure(child.wait_with_output().unwrap()).starts_with("error: pipe.ply: "));
    assert_unharmed(&folder);
}

#[test]
fn a_signal_while_writing_leaves_no_output() {
    for signal in [SIGINT, SIGTERM] {
        let folder = with_pipe();
        let mut child = folder.command("detect corner.csv -o old.npy -o new.json -o pipe.ply").spawn().unwrap();
        // Once the pipe is open the other outputs are staged, and the command waits for the pipe to be read.
        let _pipe = File::open(folder.path("pipe.ply")).unwrap();
        assert_eq!(folder.names().len(), 5);
        assert!(Command::new("sh").args(["-c", &format!("kill -{signal} {}", child.id())]).status().unwrap().success());
        assert_eq!(child.wait().unwrap().signal(), Some(signal));
        assert_unharmed(&folder);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_huge_claim_is_refused_without_taking_the_memory() {
    let folder = Folder::new();
    let properties = "property float x\nproperty float y\nproperty float z";
    folder.write(
        "a.ply",
        format!("ply\nformat binary_big_endian 1.0\nelement vertex 999999999\n{properties}\nend_header\n"),
    );
    folder.write("a.pcd", b"FIELDS x y z\nPOINTS 300000000\nDATA binary_compressed\n\x01\0\0\0\0\xa4\x93\xd6\0");
    folder.run("generate cube -o a.laz");
    let mut laz = folder.read("a.laz");
    laz[247..251].copy_from_slice(&u32::MAX.to_le_bytes());
    folder.write("a.laz", laz);
    for name in ["a.ply", "a.pcd", "a.laz"] {
        let message = failure(limited(&folder, "-v 1000000", &format!("info {name} --threads 2")));
        assert!(message.contains(name) && message.contains("byte "), "{message}");
    }
}
