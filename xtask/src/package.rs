//! `cargo xtask package`: uses the packages as someone without this checkout would.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use xshell::{Shell, cmd};

const LIBRARIES: [&str; 6] = ["rmdp", "rmdp-core", "rmdp-envs", "rmdp-io", "rmdp-learning", "rmdp-planning"];
const COMMAND: &str = "rmdp-cli";
const VERSION: &str = env!("CARGO_PKG_VERSION");

/// One state that costs 1 for ever, which is worth 2 at the discount ½.
const MODEL: &str = "state,action,next_state,probability,cost\nhere,stay,here,1,1\n";
const PROGRAM: &str = "
fn main() {
    let mut builder = ModelBuilder::new(1, 1, Objective::Minimize).unwrap();
    builder.transition(0, 0, 0, 1.0, 1.0).unwrap();
    assert_eq!(builder.build().unwrap().transition_count(), 1);
}";

/// From a file, by the set that it carries, to the printed answer.
const FIVE_LINES: &str = r#"fn main() -> Result<(), rmdp::Error> {
    let model = rmdp::ModelOptions::new("model.csv").load()?;
    println!("{}", rmdp::Request::discounted(0.5).solve(model)?);
    Ok(())
}"#;
/// At worst the machine stays up three times in four, which costs 1 / (1 − ½ · ¾) = 1.6.
const INTERVALS: &str =
    "state,action,next_state,lower,upper,cost\nup,run,up,0.5,0.75,1\nup,run,down,0.25,0.5,1\n";

pub fn run(shell: &Shell) -> Result<()> {
    let (root, scratch) = (shell.current_dir(), tempfile::tempdir()?);
    // Cargo takes a packaged version never to change, so no run may reuse a folder, or its name.
    let target = scratch.path().join("target");
    let _target = shell.push_env("CARGO_TARGET_DIR", &target);
    let packages = LIBRARIES.into_iter().chain([COMMAND]);
    let selection = packages.clone().flat_map(|name| ["--package", name]);
    cmd!(shell, "cargo package --locked {selection...}").run()?;

    let _outside = shell.push_dir(scratch.path());
    for name in packages {
        cmd!(shell, "tar -xzf {target}/package/{name}-{VERSION}.crate").run()?;
    }
    // The unpacked crates stand in for a registry.
    let unpacked = |name: &str| scratch.path().join(format!("{name}-{VERSION}"));
    let patches = LIBRARIES.map(|name| format!("{name} = {{ path = {:?} }}\n", unpacked(name)));
    shell.write_file("patches.toml", format!("[patch.crates-io]\n{}", patches.concat()))?;
    let patches = scratch.path().join("patches.toml");

    let (command, url) = (unpacked(COMMAND), format!("file://{}", root.display()));
    cmd!(shell, "cargo install --debug --root packaged --path {command} --config {patches}").run()?;
    cmd!(shell, "cargo install --debug --root cloned --locked --git {url} {COMMAND}").run()?;
    for installed in ["packaged/bin/rmdp", "cloned/bin/rmdp"].map(|path| scratch.path().join(path)) {
        let report = cmd!(shell, "{installed} solve - --discount 0.5 --json").stdin(MODEL).read()?;
        ensure!(report.contains(r#""value":[2.0]"#), "{} printed {report}", installed.display());
    }
    LIBRARIES.into_iter().try_for_each(|name| build_alone(shell, name, &patches))
}

/// Runs a new project whose only dependency is the library `name`.
fn build_alone(shell: &Shell, name: &str, patches: &Path) -> Result<()> {
    let project = PathBuf::from(format!("on-{name}"));
    let manifest =
        format!("[package]\nname = 'on-{name}'\nedition = '2024'\n[dependencies]\n{name} = '{VERSION}'");
    let core = if name == "rmdp-core" { String::new() } else { format!("{}::", name.replace('-', "_")) };
    shell.write_file(project.join("Cargo.toml"), manifest)?;
    let program =
        if name == "rmdp" { FIVE_LINES.into() } else { format!("use {core}rmdp_core::*;{PROGRAM}") };
    shell.write_file(project.join("src/main.rs"), program)?;
    let _project = shell.push_dir(project);
    shell.write_file("model.csv", INTERVALS)?;
    let printed = cmd!(shell, "cargo run --quiet --config {patches}").read()?;
    ensure!(name != "rmdp" || printed.contains("1.600000"), "the program on rmdp printed {printed}");
    let tree = cmd!(shell, "cargo tree --quiet --prefix none --config {patches}").read()?;
    let native =
        tree.lines().find(|line| ["cc ", "cmake ", "pkg-config "].iter().any(|tool| line.starts_with(tool)));
    ensure!(native.is_none(), "{name} needs {}", native.unwrap_or_default());
    Ok(())
}
