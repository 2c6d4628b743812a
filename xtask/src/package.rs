use std::path::Path;

use anyhow::{Result, ensure};
use xshell::{Shell, cmd};

use crate::python::{self, SYSTEM};

/// Build the crates and the wheel of the last commit, and try each way of installing it, outside the checkout.
#[derive(clap::Args)]
pub struct Package {}

const DETECT: &str = "import gaussmap; found = gaussmap.detect('demo.ply'); found.save('model.json'); print(found)";

impl Package {
    pub fn run(self, shell: &Shell) -> Result<()> {
        for folder in shell.read_dir("crates")?.iter().filter(|path| path.is_dir()) {
            for licence in ["LICENSE-APACHE", "LICENSE-MIT"].map(|name| folder.join(name)) {
                ensure!(licence.exists(), "{} is missing: link it to the one at the top", licence.display());
            }
        }
        let (root, builds) = (shell.current_dir().canonicalize()?, python::target(shell).join("packages"));
        let url = format!("file://{}", root.display());
        let commit = cmd!(shell, "git rev-parse HEAD").read()?;
        // Cargo takes a packaged or a git crate never to change, so in a shared folder it would reuse another commit's.
        let target = builds.join(&commit);
        if !target.exists() {
            shell.remove_path(builds)?;
        }
        let _target = shell.push_env("CARGO_TARGET_DIR", &target);
        cmd!(shell, "cargo package --locked --workspace --exclude=xtask --exclude=gaussmap-io-fuzz").run()?;

        let elsewhere = shell.create_temp_dir()?;
        let (home, wheels) = (elsewhere.path(), target.join("wheels"));
        let _there = shell.push_dir(home);
        shell.copy_file(root.join("fixtures/demo.ply"), home)?;

        cmd!(shell, "cargo install --locked --root {home} --git {url} --rev {commit} gaussmap-cli").run()?;
        let expected = main_job(shell, &home.join("bin/gaussmap"), &["detect", "demo.ply", "-o", "model.json"])?;

        let (source, pip) = (root.join("crates/gaussmap-py"), python::program(&home.join("python"), "pip"));
        cmd!(shell, "{SYSTEM} -m venv python").run()?;
        cmd!(shell, "{pip} wheel --quiet --no-deps --wheel-dir {wheels} {source}").run()?;
        let from_wheel = ["--no-index", "--find-links", &wheels.to_string_lossy(), "gaussmap"].map(String::from);
        let from_git = [format!("git+{url}@{commit}#subdirectory=crates/gaussmap-py")];
        // The first brings NumPy, for which the second has no index.
        for package in [&from_git[..], &from_wheel] {
            cmd!(shell, "{pip} install --quiet {package...}").run()?;
            let program = |name| python::program(&home.join("python"), name);
            let function = main_job(shell, &program("python"), &["-c", DETECT])?;
            let command = main_job(shell, &program("gaussmap"), &["detect", "demo.ply", "-o", "model.json"])?;
            ensure!(function == expected && command == expected, "{package:?} gives another result than cargo's build");
            cmd!(shell, "{pip} uninstall --quiet --yes gaussmap").run()?;
        }
        println!("The crates are in {}, and the wheel is in {}.", target.join("package").display(), wheels.display());
        Ok(())
    }
}

/// What a program prints of the demo scene, and the model that it writes.
fn main_job(shell: &Shell, program: &Path, arguments: &[&str]) -> Result<(String, String)> {
    shell.remove_path("model.json")?;
    let table = cmd!(shell, "{program} {arguments...}").read()?;
    ensure!(table.contains("cylinder"), "{} finds no cylinder:\n{table}", program.display());
    Ok((table, shell.read_file("model.json")?))
}
