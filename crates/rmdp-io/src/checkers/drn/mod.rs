//! Storm's direct encoding: a header of `@` sections, then each state with its actions.

mod reader;

use std::io::{self, Write};
use std::path::Path;

pub(crate) use reader::read;

use super::export::{Export, Number, is_word};
use crate::error::Error;
use crate::paths;
use crate::{Format, ModelFile, write_atomically};

/// What stands in place of a missing action name.
const NO_NAME: &str = "__NOLABEL__";

pub(crate) fn write(path: &Path, file: &ModelFile) -> Result<(), Error> {
    let export = Export::new(file, Format::Drn).map_err(|fault| fault.writing(path))?;
    export.require_payoffs_by_choice("DRN").map_err(|fault| fault.writing(path))?;
    match paths::compression(path) {
        "" => write_atomically(path, |out| write_text(out, &export)),
        _ => write_atomically(path, |out| write_archive(out, path, &export)),
    }
}

/// Storm reads a compressed file only as a tar archive. Its header holds the length of the text,
/// which is therefore made twice rather than held.
fn write_archive(out: &mut dyn Write, path: &Path, export: &Export<'_>) -> io::Result<()> {
    const BLOCK: u64 = 512;
    let mut length = Length(0);
    write_text(&mut length, export)?;
    let mut header = tar::Header::new_gnu();
    header.set_path(path.file_stem().unwrap_or_default()).or_else(|_| header.set_path("model.drn"))?;
    header.set_entry_type(tar::EntryType::Regular);
    header.set_size(length.0);
    header.set_mode(0o644);
    header.set_cksum();
    out.write_all(header.as_bytes())?;
    write_text(out, export)?;
    // The text is padded to whole blocks, and two empty ones end the archive.
    out.write_all(&vec![0; (length.0.next_multiple_of(BLOCK) - length.0 + 2 * BLOCK) as usize])
}

/// Counts the bytes that are written to it.
struct Length(u64);

impl Write for Length {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0 += bytes.len() as u64;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn write_text(out: &mut dyn Write, export: &Export<'_>) -> io::Result<()> {
    let (states, rewarded) = (export.model.state_count(), export.has_payoffs());
    writeln!(out, "@type: {}", if export.is_chain() { "DTMC" } else { "MDP" })?;
    writeln!(out, "@value_type: double{}", if export.interval.is_some() { "-interval" } else { "" })?;
    writeln!(out, "@parameters\n\n@reward_models\n{}", if rewarded { export.reward_name() } else { "" })?;
    writeln!(out, "@nr_states\n{states}\n@nr_choices\n{}\n@model", export.choices().count())?;
    let (labels, borne) = export.labels();
    let name_of = export.action_names(|name| is_word(name) && name != NO_NAME);
    for state in 0..states {
        write!(out, "state {state}{}", if rewarded { " [0]" } else { "" })?;
        borne.get(&state).into_iter().flatten().try_for_each(|&label| write!(out, " {}", labels[label]))?;
        for choice in export.choices_of(state) {
            write!(out, "\n\taction {}", name_of(choice).as_deref().unwrap_or(NO_NAME))?;
            if rewarded {
                write!(out, " [{}]", Number(export.payoff(choice)))?;
            }
            for next in export.successors(choice) {
                write!(out, "\n\t\t{} : {}", next.target, export.probability(next.bounds, ", "))?;
            }
        }
        writeln!(out)?;
    }
    Ok(())
}
