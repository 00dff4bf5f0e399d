//! Reading and writing a model, by the module of its format.

use std::ops::Range;
use std::path::Path;

use crate::error::{Error, Fault};
use crate::file::write_atomically;
use crate::format::{Format, UnknownFormat};
use crate::model_file::{ModelFile, ReadOptions, has_payoffs, needs_direction};
use crate::share::Share;
use crate::source::Source;
use crate::table::Writer;
use crate::{checkers, csv, npz, paths};

/// Reads a model and the set that it carries. A source that has no name is a table unless the options say otherwise.
///
/// # Errors
/// If the source cannot be read, or does not describe a model.
pub fn read_model<'a>(source: impl Into<Source<'a>>, options: &ReadOptions) -> Result<ModelFile, Error> {
    let source = source.into();
    match format_to_read(&source, options)? {
        Format::Csv => source.read_table(|content| csv::read_model(content, options)),
        Format::Prism | Format::Storm => checkers::explicit::read(source, options),
        Format::Drn => source.read_text(|text| checkers::drn::read(text, options)),
        Format::Bmdp => source.read_text(|text| checkers::bmdp::read(text, options)),
        format @ (Format::Npz | Format::Mdptoolbox | Format::QuantEcon) => {
            npz::read_model(source, format, options)
        }
    }
}

fn format_to_read(source: &Source<'_>, options: &ReadOptions) -> Result<Format, Error> {
    let format = options.format.unwrap_or_else(|| match source.path().and_then(Format::of) {
        None | Some(Format::Csv) if source.regular_file().is_some_and(checkers::bmdp::recognizes) => {
            Format::Bmdp
        }
        named => named.unwrap_or(Format::Csv),
    });
    if !options.rewards.is_empty() && !matches!(format, Format::Prism | Format::Storm | Format::Drn) {
        let cause = format!("the {format} format has no reward structures to choose among");
        return Err(source.blame()(Fault::whole(cause)));
    }
    let is_archive = matches!(format, Format::Npz | Format::Mdptoolbox | Format::QuantEcon);
    if format != Format::Csv
        && !(options.columns.is_empty() || is_archive && options.columns.roles.is_empty())
    {
        return Err(source.blame()(Fault::whole(format!("the {format} format has no columns to name"))));
    }
    Ok(format)
}

/// Writes a model and its set, in `format` or else in the one that the extension names.
///
/// # Errors
/// If the extension names no format, the set is for another model, the format cannot hold what the
/// robust answer depends on, or the file cannot be written.
pub fn write_model(path: &Path, file: &ModelFile, format: Option<Format>) -> Result<(), Error> {
    let (model, set) = (&file.model, file.set.as_ref());
    let refuse = |cause: String| Fault::whole(cause).writing(path);
    let format = format.or_else(|| Format::of(path));
    let format =
        format.ok_or_else(|| refuse(format!("cannot tell the format from the name: {UnknownFormat}")))?;
    if model.is_outline() {
        return Err(refuse(rmdp_core::ModelError::Outline.to_string()));
    }
    if set.is_some_and(|set| set.check(model).is_err()) {
        return Err(refuse("the set was made for another model".into()));
    }

    if let Some(doubt) = file.payoff_doubt() {
        return Err(Fault::new(None, message!("the model's rewards would be lost: {}", doubt)).writing(path));
    }
    match format {
        Format::Csv if !file.directed && has_payoffs(model) => Err(needs_direction("a table").writing(path)),
        Format::Csv => write_atomically(path, |out| csv::write_model(Writer::new(out, path), file)),
        Format::Prism => checkers::explicit::write_prism(path, file),
        Format::Storm => checkers::explicit::write_storm(path, file),
        Format::Drn => checkers::drn::write(path, file),
        Format::Bmdp => checkers::bmdp::write(path, file),
        Format::Npz | Format::Mdptoolbox | Format::QuantEcon => npz::write_model(path, file, format),
    }
}

impl Share {
    /// Reads this share of a table of transitions in two passes, holding no other rows. Every share
    /// numbers states and actions as [`read_model`](crate::read_model) does.
    ///
    /// Gives `None` for another format, or a table with scenarios, steps, endings or [names spelt
    /// alike](crate::spelt_alike): read those whole, and [`cut`](Self::cut) them.
    ///
    /// # Errors
    /// If the file is a stream, cannot be read, or is malformed. A fault in a pair as a whole, such
    /// as its sum, shows only in the share that holds it.
    pub fn read(
        self,
        path: &Path,
        options: &ReadOptions,
    ) -> Result<Option<(ModelFile, Range<usize>)>, Error> {
        if paths::is_stream(path) && !path.is_dir() {
            return Err(Fault::whole("several processes can share only a regular file").reading(path));
        }
        match format_to_read(&path.into(), options)? {
            Format::Csv => csv::read_share(path, options, self),
            _ => Ok(None),
        }
    }
}
