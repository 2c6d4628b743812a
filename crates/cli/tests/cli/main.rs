//! The command, run as a user runs it.

mod clusters;
mod inputs;
#[cfg(unix)]
mod interruptions;
mod recognition;
mod tiles;
mod usage;

use std::fs;
use std::path::PathBuf;
use std::process::{Command, Output};

use tempfile::TempDir;

const GAUSSMAP: &str = env!("CARGO_BIN_EXE_gaussmap");

/// A folder to work in.
struct Folder(TempDir);

impl Folder {
    /// It holds `corner.csv`: 10,000 points of class 2 on the floor z = 0, then as many of class 6 on the wall x = 0.
    fn new() -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        let grid = || (0..10_000).map(|index| (1 + index % 100, 1 + index / 100));
        let rows = grid().map(|(a, b)| format!("{a},{b},0,2\n")).chain(grid().map(|(a, b)| format!("0,{a},{b},6\n")));
        folder.write("corner.csv", "x,y,z,classification\n".to_owned() + &rows.collect::<String>());
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::write(self.path(name), content).unwrap();
    }

    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    fn names(&self) -> Vec<String> {
        let entries = fs::read_dir(&self.0).unwrap();
        let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// `gaussmap` with the words of `line`.
    fn command(&self, line: &str) -> Command {
        let mut command = Command::new(GAUSSMAP);
        command.args(line.split_whitespace()).current_dir(&self.0);
        command
    }

    /// The standard output of a line that must succeed.
    #[track_caller]
    fn run(&self, line: &str) -> String {
        let output = self.command(line).output().unwrap();
        assert!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    /// The message of a line that must fail as bad input does.
    #[track_caller]
    fn fail(&self, line: &str) -> String {
        failure(self.command(line).output().unwrap())
    }

    /// The values in a `.npy` file of labels.
    fn labels(&self, name: &str) -> Vec<i32> {
        self.read(name)[128..].as_chunks().0.iter().map(|&bytes| i32::from_le_bytes(bytes)).collect()
    }
}

/// The one line with which a run failed.
#[track_caller]
fn failure(output: Output) -> String {
    let message = String::from_utf8(output.stderr).unwrap();
    assert_eq!((output.status.code(), message.lines().count(), output.stdout.len()), (Some(1), 1, 0), "{message}");
    message
}
