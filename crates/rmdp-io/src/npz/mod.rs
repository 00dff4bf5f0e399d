//! NumPy's `.npz` archives: our sparse layout, and the dense ones of pymdptoolbox and QuantEcon.

mod annotations;
mod dense;
mod header;
mod reader;
mod sparse;
mod writer;

use std::path::Path;

use crate::error::{Error, Fault};
use crate::meaning::Meaning;
use crate::message::setting::IGNORE;
use crate::source::Source;
use crate::{Format, ModelFile, ReadOptions, write_atomically};
use dense::Dense;
use reader::{Reader, fault};
use writer::Writer;

/// Reads the layout that `format` names or, for [`Format::Npz`], the one that the arrays' names do.
pub(crate) fn read_model(
    source: Source<'_>,
    format: Format,
    options: &ReadOptions,
) -> Result<ModelFile, Error> {
    let read = |mut archive: Reader| {
        let file = match (format, archive.has(sparse::VERSION_ARRAY)) {
            (Format::Npz, true) => sparse::read(&mut archive, options),
            (_, true) => Err(Fault::whole(format!("the archive is in the npz layout, not the {format} one"))),
            (_, false) => dense::read(&mut archive, format, options),
        }?;
        let ignored_columns = archive.unused();
        check_unused(&ignored_columns, &options.columns.ignored)?;
        Ok(ModelFile { ignored_columns, ..file })
    };
    let blame = source.blame();
    Reader::open(source).and_then(read).map_err(blame)
}

/// Refuses an `unused` array that looks like part of the problem, unless it is `ignored`. A discount or
/// a horizon is no part of a model, since every question gives its own.
fn check_unused(unused: &[String], ignored: &[String]) -> Result<(), Fault> {
    if let Some(name) = ignored.iter().find(|name| !unused.contains(name)) {
        return Err(fault(name, "it is to be ignored, and the archive has no such array to spare"));
    }
    for name in unused.iter().filter(|name| !ignored.contains(name)) {
        let looks = match Meaning::of(name, unused.iter().map(String::as_str)) {
            Some(
                meaning @ (Meaning::Bound
                | Meaning::Radius
                | Meaning::Duration
                | Meaning::Ending
                | Meaning::Start),
            ) => meaning.description(),
            _ if name.to_lowercase().contains("scenario") => Meaning::Bound.description(),
            _ => continue,
        };
        let hint = message!("give {} if it means nothing here", IGNORE.to(name));
        return Err(fault(name, format!("it looks like {looks}, which would be dropped")).with_hint(hint));
    }
    Ok(())
}

pub(crate) fn write_model(path: &Path, file: &ModelFile, format: Format) -> Result<(), Error> {
    let dense = (format != Format::Npz).then(|| Dense::of(file, format));
    let dense = dense.transpose().map_err(|fault| fault.writing(path))?;
    write_atomically(path, |out| {
        let mut archive = Writer::new(out);
        match dense {
            Some(dense) => dense.write(&mut archive, &file.model)?,
            None => sparse::write(&mut archive, file)?,
        }
        annotations::write(&mut archive, file)?;
        archive.finish()
    })
}
