//! `cargo xtask python`: tests the wheel as users get it, though built with the `dev` profile.

use anyhow::Result;
use xshell::{Shell, cmd};

pub fn run(shell: &Shell) -> Result<()> {
    let environment = shell.current_dir().join("target/python");
    let python = environment.join("bin/python");
    cmd!(shell, "python3 -m venv {environment}").run()?;
    cmd!(
        shell,
        "{python} -m pip install --quiet --no-compile --requirement crates/rmdp-py/requirements-dev.txt"
    )
    .run()?;
    cmd!(shell, "{python} -m ruff check").run()?;
    cmd!(shell, "{python} -m ruff format --check").run()?;
    cmd!(shell, "{python} -m mypy").run()?;

    let wheels = shell.create_temp_dir()?;
    let wheels = wheels.path();
    let _package = shell.push_dir("crates/rmdp-py");
    cmd!(shell, "{python} -m maturin build --interpreter {python} --out {wheels}").run()?;
    let wheel = shell.read_dir(wheels)?;
    cmd!(shell, "{python} -m pip install --quiet --force-reinstall --no-deps {wheel...}").run()?;
    cmd!(shell, "{python} -m mypy.stubtest rmdp._native").run()?;
    Ok(cmd!(shell, "{python} -m pytest --quiet").run()?)
}
