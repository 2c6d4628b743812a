//! Files that appear whole or not at all.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use tempfile::NamedTempFile;

use crate::error::{Error, Result, bail};
use crate::source::is_a_directory;

/// The temporary files that exist now. Holding the lock keeps any from being made or renamed.
static TEMPORARIES: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

fn temporaries() -> MutexGuard<'static, Vec<PathBuf>> {
    TEMPORARIES.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Files written under temporary names, which take their real names together. Dropping it removes them.
#[derive(Debug, Default)]
pub struct Staged {
    files: Vec<(NamedTempFile, PathBuf)>,
}

impl Staged {
    /// Writes the content of `path` beside it. A pipe or a device, which cannot be replaced, is written at once.
    pub fn write(&mut self, path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), Error> {
        let opened = if is_stream(path) { File::create(path) } else { self.create(path) };
        let written = opened.and_then(|file| {
            let mut out = BufWriter::with_capacity(1 << 16, file);
            write(&mut out)?;
            out.flush()
        });
        written.map_err(|cause| Error::new(path, cause))
    }

    /// Gives every file its real name, replacing any file that has it.
    pub fn commit(mut self) -> Result<(), Error> {
        let mut temporaries = temporaries();
        while let Some((file, target)) = self.files.pop() {
            temporaries.retain(|path| path != file.path());
            file.persist(&target).map_err(|failure| Error::new(target, failure.error))?;
        }
        Ok(())
    }

    fn create(&mut self, path: &Path) -> io::Result<File> {
        let target = resolve(path)?;
        let folder = target.parent().unwrap_or(Path::new("."));
        let mut temporaries = temporaries();
        // Opened in the ordinary way, so that it gets the permissions of an ordinary new file.
        let file = tempfile::Builder::new().prefix(".gaussmap-").make_in(folder, |path| File::create_new(path))?;
        if let Ok(replaced) = fs::metadata(&target) {
            if replaced.permissions().readonly() {
                return Err(io::Error::new(io::ErrorKind::PermissionDenied, "the file is read-only"));
            }
            file.as_file().set_permissions(replaced.permissions())?;
        }
        let handle = file.as_file().try_clone()?;
        temporaries.push(file.path().into());
        self.files.push((file, target));
        Ok(handle)
    }
}

impl Drop for Staged {
    fn drop(&mut self) {
        let mut temporaries = temporaries();
        for (file, _) in self.files.drain(..) {
            temporaries.retain(|path| path != file.path());
        }
    }
}

/// Writes one file, whole or not at all.
pub fn write_file(path: impl AsRef<Path>, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), Error> {
    let mut staged = Staged::default();
    staged.write(path.as_ref(), write)?;
    staged.commit()
}

/// Removes every file that is being written, for a process that is about to be ended by a signal.
/// No thread can start or finish a file until the returned guard is dropped.
pub fn discard_staged() -> impl Sized {
    let mut temporaries = temporaries();
    for path in temporaries.drain(..) {
        // Nothing more can be done about a file that will not go.
        let _ = fs::remove_file(path);
    }
    temporaries
}

/// Checks, before any work is done, that each output can be written, and is neither an input nor another output.
pub fn check_outputs(outputs: &[impl AsRef<Path>], inputs: &[impl AsRef<Path>]) -> Result<(), Error> {
    let mut targets = Vec::new();
    let mut check = |output: &Path| -> Result<()> {
        if output.is_dir() {
            return Err(is_a_directory().into());
        }
        if is_stream(output) {
            return Ok(());
        }
        if output.exists() && inputs.iter().any(|input| is_input(output, input.as_ref())) {
            bail!("is also an input, and inputs are never overwritten");
        }
        let target = resolve(output)?;
        if targets.contains(&target) {
            bail!("is named twice as an output");
        }
        targets.push(target);
        Staged::default().create(output)?;
        Ok(())
    };
    outputs.iter().try_for_each(|output| check(output.as_ref()).map_err(|cause| Error::new(output.as_ref(), cause)))
}

fn is_input(output: &Path, input: &Path) -> bool {
    let handle = match input {
        _ if input == "-" => same_file::Handle::stdin(),
        _ if is_stream(input) => return false,
        _ => same_file::Handle::from_path(input),
    };
    matches!((handle, same_file::Handle::from_path(output)), (Ok(input), Ok(output)) if input == output)
}

fn is_stream(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|metadata| !metadata.is_file() && !metadata.is_dir())
}

/// The absolute path of the file that `path` stands for, through any symbolic links. The file need not exist.
fn resolve(path: &Path) -> io::Result<PathBuf> {
    match fs::canonicalize(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => {
            let absolute = std::path::absolute(path)?;
            let (folder, name) = absolute.parent().zip(absolute.file_name()).ok_or(error)?;
            let folder = fs::canonicalize(folder).map_err(|error| match error.kind() {
                io::ErrorKind::NotFound => io::Error::new(error.kind(), "its folder does not exist"),
                _ => error,
            })?;
            fs::read_link(path).map_or(Ok(folder.join(name)), |link| resolve(&folder.join(link)))
        }
        resolved => resolved,
    }
}
