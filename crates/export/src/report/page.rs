//! Puts a page together from its markup, style, scripts and data.

use std::io::{self, Write};
use std::path::PathBuf;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde::Serialize;

/// The text of each of some files in `web/`.
macro_rules! web {
    ($($name:literal),*) => { [$(include_str!(concat!("../../web/", $name))),*] };
}
pub(super) use web;

/// Nothing may be fetched, whatever the page holds.
const POLICY: &str = "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:";

/// The scripts that every page starts with.
const SHARED: [&str; 7] = web!["page.js", "format.js", "vector.js", "orbit.js", "sphere.js", "table.js", "chart.js"];

pub struct Page<'a, T> {
    pub body: &'static str,
    /// Modules, each after those that it imports.
    pub scripts: &'a [&'static str],
    /// The files that the result comes from. Their names, without their folders, make the title.
    pub sources: &'a [PathBuf],
    pub data: T,
    /// Arrays of little-endian numbers, by the ids of their elements.
    pub arrays: &'a [(&'static str, &'a [u8])],
}

impl<T: Serialize> Page<'_, T> {
    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        let [style] = web!["report.css"];
        writeln!(out, "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">")?;
        writeln!(out, "<meta http-equiv=\"Content-Security-Policy\" content=\"{POLICY}\">")?;
        writeln!(out, "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">")?;
        writeln!(out, "<title>gaussmap report</title>\n<link rel=\"icon\" href=\"data:,\">")?;
        writeln!(out, "<style>\n{style}</style>\n{}", self.body)?;
        let names: Vec<_> = self.sources.iter().filter_map(|path| Some(path.file_name()?.to_string_lossy())).collect();
        write_json(out, "sources", &names)?;
        write_json(out, "version", &env!("CARGO_PKG_VERSION"))?;
        write_json(out, "data", &self.data)?;
        for (id, bytes) in self.arrays {
            writeln!(out, "<script type=\"text/plain\" id=\"{id}\">{}</script>", BASE64_STANDARD.encode(bytes))?;
        }
        let script: String = SHARED.iter().chain(self.scripts).flat_map(|module| without_imports(module)).collect();
        writeln!(out, "<script type=\"module\">\n{script}</script>\n</html>")
    }
}

/// The modules become one, so they have nothing left to import.
fn without_imports(module: &str) -> impl Iterator<Item = &str> {
    module.split("\nimport ").enumerate().map(|(index, rest)| match rest.split_once(';') {
        Some((_, after)) if index > 0 => after,
        _ => rest,
    })
}

/// Without a `<`, no text in the value can end its element.
fn write_json(out: &mut dyn Write, id: &str, value: &impl Serialize) -> io::Result<()> {
    let json = serde_json::to_string(value)?.replace('<', "\\u003c");
    writeln!(out, "<script type=\"application/json\" id=\"{id}\">{json}</script>")
}
