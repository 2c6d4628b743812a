//! Full disks, closed pipes, signals and memory limits.

use std::fs::File;
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command, Output, Stdio};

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

/// Sends a signal, of which the child must die.
fn end(mut child: Child, signal: i32) {
    assert!(Command::new("sh").args(["-c", &format!("kill -{signal} {}", child.id())]).status().unwrap().success());
    assert_eq!(child.wait().unwrap().signal(), Some(signal));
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
        let child = folder.command("detect corner.csv -o old.npy -o new.json -o pipe.ply").spawn().unwrap();
        // Once the pipe is open the other outputs are staged, and the command waits for the pipe to be read.
        let _pipe = File::open(folder.path("pipe.ply")).unwrap();
        assert_eq!(folder.names().len(), 5);
        end(child, signal);
        assert_unharmed(&folder);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn ctrl_c_in_tiles_leaves_no_temporary_file_and_no_output() {
    use std::fs::read_dir;

    for while_writing in [false, true] {
        let (folder, scratch) = (with_pipe(), tempfile::tempdir().unwrap());
        let tmpdir = scratch.path().canonicalize().unwrap();
        // Nobody reads the pipe, so the command cannot finish before the signal comes.
        let mut command = folder.command("detect corner.csv --max-memory 1MB -o old.npy -o new.json -o pipe.ply");
        let mut child = command.env("TMPDIR", &tmpdir).spawn().unwrap();
        let descriptors = format!("/proc/{}/fd", child.id());
        let open_files = || read_dir(&descriptors).unwrap().filter_map(|entry| entry.ok()?.path().read_link().ok());
        let tiled = loop {
            assert_eq!(child.try_wait().unwrap(), None);
            let at_the_pipe = folder.names().len() == 5;
            let tiled = open_files().any(|file| file.starts_with(&tmpdir));
            if tiled || at_the_pipe {
                break tiled;
            }
            std::thread::yield_now();
        };
        let _pipe = while_writing.then(|| File::open(folder.path("pipe.ply")).unwrap());
        end(child, SIGINT);
        assert!(tiled);
        assert_eq!(read_dir(&tmpdir).unwrap().count(), 0);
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
