use anyhow::Result;
use xshell::{Shell, cmd};

use crate::python;

const PICTURE: &str = "docs/report.png";

/// Zooms in a little, and takes the picture once the view has drawn all its points.
const SCREENSHOT: &str = r#"
import pathlib, shutil, sys
from playwright.sync_api import sync_playwright
with sync_playwright() as playwright:
    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--enable-unsafe-swiftshader"])
    page = browser.new_page(viewport={"width": 1400, "height": 900}, device_scale_factor=1.5)
    page.goto(pathlib.Path(sys.argv[1]).as_uri())
    page.mouse.move(520, 170)
    page.mouse.wheel(0, -260)
    page.wait_for_timeout(1000)
    page.wait_for_selector("canvas[aria-busy=false]")
    page.screenshot(path=sys.argv[2])
"#;

/// Make the README's picture: the report of a generated scan. Needs `chromium` on the path.
#[derive(clap::Args)]
pub struct Picture {}

impl Picture {
    pub fn run(self, shell: &Shell) -> Result<()> {
        let folder = shell.create_temp_dir()?;
        let [scan, report] = ["pipe-rack.ply", "report.html"].map(|name| folder.path().join(name));
        cmd!(shell, "cargo run --quiet -- generate pipe-rack --outliers 0 -o {scan}").ignore_stdout().run()?;
        cmd!(shell, "cargo run --quiet -- detect {scan} -o {report}").ignore_stdout().run()?;
        let python = python::interpreter(shell)?;
        Ok(cmd!(shell, "{python} - {report} {PICTURE}").stdin(SCREENSHOT).run()?)
    }
}
