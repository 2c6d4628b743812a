//! Files appear whole or not at all.

use std::path::Path;
use std::{fs, io};

use gaussmap_io::{Staged, check_outputs, write_file};

#[test]
fn a_failed_write_leaves_no_file_and_harms_none() {
    let folder = tempfile::tempdir().unwrap();
    let (old, new) = (folder.path().join("old"), folder.path().join("new"));
    write_file(&old, |out| out.write_all(b"precious")).unwrap();
    let mut staged = Staged::default();
    staged.write(&new, |out| out.write_all(b"whole")).unwrap();
    let failure = staged.write(&old, |out| out.write_all(&[0; 1 << 17]).and(Err(io::ErrorKind::StorageFull.into())));
    drop(staged);
    assert_eq!(failure.unwrap_err().path, old);
    assert_eq!((fs::read(&old).unwrap(), fs::read_dir(folder.path()).unwrap().count()), (b"precious".into(), 1));
}

#[cfg(unix)]
#[test]
fn outputs_are_checked_through_links() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    fs::write(path("in"), "points").unwrap();
    fs::hard_link(path("in"), path("hard")).unwrap();
    std::os::unix::fs::symlink("in", path("soft")).unwrap();
    std::os::unix::fs::symlink("out", path("dangling")).unwrap();
    let cause = |outputs: &[&str]| {
        let outputs: Vec<_> = outputs.iter().map(|name| path(name)).collect();
        check_outputs(&outputs, &[path("in")]).unwrap_err().cause.to_string()
    };
    for name in ["in", "./in", "hard", "soft"] {
        assert_eq!(cause(&[name]), "is also an input, and inputs are never overwritten");
    }
    assert_eq!(cause(&["out", "dangling"]), "is named twice as an output");
    assert_eq!(cause(&["absent/out"]), "its folder does not exist");
    assert_eq!(cause(&["."]), "is a directory, not a file");
    assert!(check_outputs(&[path("out")], &[Path::new("absent")]).is_ok() && !path("out").exists());
}
