//! Where results go: standard output, and files that are checked before any work starts.

use std::ffi::OsStr;
use std::io::{self, BufWriter, Write};
use std::path::{self, Path, PathBuf};

use rmdp::io::Format;

use crate::error::{require, usage};
use rmdp::report::text;
use rmdp::{Error, ModelOptions, Request, StateValues};

/// An argument's name, and its path if it was given.
pub type Named<'a> = (&'a str, Option<&'a Path>);

/// Writes to standard output. A reader that has gone away is no error.
pub fn print(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), Error> {
    let mut out = BufWriter::new(io::stdout().lock());
    match write(&mut out).and_then(|()| out.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Error::system("write to standard output", error))
        }
        _ => Ok(()),
    }
}

/// Whether `path` stands for standard input or output.
pub fn is_stream(path: &Path) -> bool {
    path == Path::new("-")
}

/// Checks that the file of `--plot`, if one is given, is named for what it will hold.
pub fn check_plot(plot: Option<&Path>) -> Result<(), Error> {
    require(
        plot.is_none_or(|path| path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("svg"))),
        "--plot writes SVG, so its file must end in .svg",
    )
}

/// Says on standard error which columns were not used, for a command that prints no summary.
pub fn note_ignored(columns: &[String]) {
    if let Some(columns) = text::columns(columns) {
        // If standard error is closed, there is nobody to tell.
        let _ = writeln!(io::stderr(), "note: ignored {columns}");
    }
}

/// The files that `request` reads.
pub fn inputs_of(request: &Request) -> [Named<'_>; 3] {
    [
        ("--terminal-values", request.criterion.terminal_values.as_ref().and_then(StateValues::path)),
        ("--warm-start", request.solver.warm_start.as_ref().and_then(StateValues::path)),
        ("--coordinates", request.set.coordinates.as_deref()),
    ]
}

/// The argument of `--initial`, if it is a file.
pub fn initial_file(initial: Option<&Path>) -> Option<&Path> {
    initial.filter(|path| path.exists() || is_stream(path))
}

/// As [`check_paths`], where the files of `source` are inputs too.
pub fn check_with(source: &ModelOptions, inputs: &[Named<'_>], outputs: &[Named<'_>]) -> Result<(), Error> {
    let initial = initial_file(source.initial.as_deref());
    let mut inputs = [&[("MODEL", source.file()), ("--initial", initial)], inputs].concat();
    let main = source.file().filter(|_| source.format().is_some_and(Format::has_companions));
    let companions = main.map(rmdp::io::companions).unwrap_or_default();
    inputs.extend(companions.iter().map(|path| ("part of MODEL", Some(path.as_path()))));
    check_paths(&inputs, outputs)?;
    match given(outputs).find(|(_, path)| main.is_some_and(|main| rmdp::io::is_companion(main, path))) {
        Some((name, path)) => {
            Err(usage(format!("{name}: {} would be taken for part of MODEL", path.display())))
        }
        None => Ok(()),
    }
}

/// Checks that each output has a folder to go in, and replaces neither an input nor another output.
/// That goes for the companions of an output too.
pub fn check_paths(inputs: &[Named<'_>], outputs: &[Named<'_>]) -> Result<(), Error> {
    let streams = given(inputs).filter(|(_, path)| is_stream(path)).count();
    require(streams <= 1, "only one file can come from standard input")?;
    // An input that cannot be resolved is left for its reader to report.
    let resolve = |path| if is_stream(path) { Path::new("/dev/stdin") } else { path }.canonicalize().ok();
    let mut taken: Vec<_> = given(inputs).filter_map(|(name, path)| Some((name, resolve(path)?))).collect();
    for (name, path) in given(outputs) {
        require(!is_stream(path), format!("{name} needs a file: standard output carries the result"))?;
        let shown = path.display();
        let is_workbook =
            |ending: &OsStr| ["xlsx", "xls", "ods"].iter().any(|known| ending.eq_ignore_ascii_case(known));
        require(
            !path.extension().is_some_and(is_workbook),
            format!("{name} cannot write the workbook {shown}: end its name in .csv"),
        )?;
        let target = destination(path).map_err(|error| Error::system(format!("write {shown}"), error))?;
        let companions = if Format::of(path).is_some_and(Format::has_companions) {
            rmdp::io::companions(path)
        } else {
            Vec::new()
        };
        let companions = companions.into_iter().filter_map(|path| Some((path.canonicalize().ok()?, path)));
        for (target, path) in companions.chain([(target, path.to_owned())]) {
            if let Some((other, _)) = taken.iter().find(|(_, known)| *known == target) {
                return Err(usage(format!(
                    "{name} would overwrite {}, which is also {other}",
                    path.display()
                )));
            }
            taken.push((name, target));
        }
        let models = given(outputs).filter(|(_, main)| Format::of(main).is_some_and(Format::has_companions));
        if let Some((other, _)) = models.into_iter().find(|(_, main)| rmdp::io::is_companion(main, path)) {
            return Err(usage(format!("{name}: {shown} would be taken for part of {other}")));
        }
    }
    Ok(())
}

fn given<'a>(paths: &[Named<'a>]) -> impl Iterator<Item = (&'a str, &'a Path)> {
    paths.iter().filter_map(|&(name, path)| Some((name, path?)))
}

/// The file that writing to `path` would replace or create, with links resolved.
fn destination(path: &Path) -> io::Result<PathBuf> {
    let path = path::absolute(path)?;
    match (path.parent(), path.file_name()) {
        (Some(folder), Some(name)) if !path.is_dir() => {
            path.canonicalize().or_else(|_| Ok(folder.canonicalize()?.join(name)))
        }
        _ => Err(io::ErrorKind::IsADirectory.into()),
    }
}
