//! Output files, chosen by their extensions.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use gaussmap_io::{Error, Keep, Staged, check_outputs};
use serde::Serialize;

/// One kind of file that a `T` can be saved as.
pub struct Format<T> {
    /// In lower case, without the dot.
    pub extension: &'static str,
    /// What the file holds, for help texts.
    pub content: &'static str,
    /// How much of the input goes into it.
    pub needs: Needs,
    /// Writes the whole file.
    pub write: fn(&T, &mut dyn Write) -> io::Result<()>,
}

/// How much of the input a format needs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Needs {
    /// The result alone.
    Nothing,
    /// The coordinates, or a value for each record.
    Points,
    /// The coordinates and all other fields.
    Attributes,
}

/// A result that can be saved in several formats.
pub trait Save: Sized + 'static {
    /// Every format, in the order in which help texts list them.
    const FORMATS: &[Format<Self>];

    /// The files that the result was made from, which are never overwritten.
    fn inputs(&self) -> &[PathBuf];

    /// What the user should know of a file of this format, in one line.
    fn warning(&self, _format: &Format<Self>) -> Option<String> {
        None
    }

    /// The same for each of these files.
    fn warnings(&self, outputs: &[impl AsRef<Path>]) -> Vec<String> {
        outputs.iter().filter_map(|path| self.warning(Self::format(path.as_ref()).ok()?)).collect()
    }

    /// The format that the extension of `path` asks for, in any letter case.
    fn format(path: &Path) -> Result<&'static Format<Self>, Error> {
        let extension = path.extension().unwrap_or_default();
        Self::FORMATS.iter().find(|format| extension.eq_ignore_ascii_case(format.extension)).ok_or_else(|| {
            let known: Vec<_> = Self::FORMATS.iter().map(|format| format!(".{}", format.extension)).collect();
            Error::new(path, format!("the name of an output must end in one of {}", known.join(", ")))
        })
    }

    /// Checks, before the work starts, that every output can be written. Says how much of the inputs they need.
    fn check(outputs: &[impl AsRef<Path>], inputs: &[impl AsRef<Path>]) -> Result<Keep, Error> {
        let formats: Vec<_> = outputs.iter().map(|path| Self::format(path.as_ref())).collect::<Result<_, _>>()?;
        check_outputs(outputs, inputs)?;
        Ok(if formats.iter().any(|format| format.needs == Needs::Attributes) { Keep::Attributes } else { Keep::Points })
    }

    /// Writes every output. If one fails, none appears, and files of the same names stay as they were.
    fn save(&self, outputs: &[impl AsRef<Path>]) -> Result<(), Error> {
        self.stage(outputs)?.commit()
    }

    /// Writes every output under a temporary name.
    fn stage(&self, outputs: &[impl AsRef<Path>]) -> Result<Staged, Error> {
        Self::check(outputs, self.inputs())?;
        let mut staged = Staged::default();
        for path in outputs.iter().map(AsRef::as_ref) {
            let format = Self::format(path)?;
            staged.write(path, |out| (format.write)(self, out))?;
        }
        Ok(staged)
    }
}

/// Writes JSON on one line.
pub fn write_json(value: &impl Serialize, out: &mut dyn Write) -> io::Result<()> {
    let mut text = serde_json::to_vec(value)?;
    text.push(b'\n');
    out.write_all(&text)
}
