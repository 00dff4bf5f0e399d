//! The dense layouts in an archive.
//!
//! `R` always holds rewards. Arrays that the two libraries never look at say which states are
//! terminal and whether the rewards are negated costs, so a model comes back as it was.

use std::io;

use ndarray::{Array2, Array3, ArrayD};
use rmdp_core::Model;
use rmdp_core::model::Parts;

use super::annotations;
use super::reader::{Reader, fault, with_axes};
use super::writer::Writer;
use crate::arrays::{self, ArrayOptions, Pairs};
use crate::error::Fault;
use crate::message::setting::FORMAT;
use crate::model_file::{has_payoffs, needs_direction};
use crate::{Format, ModelFile, ReadOptions};

pub(super) fn read(archive: &mut Reader, format: Format, options: &ReadOptions) -> Result<ModelFile, Fault> {
    let (transitions, format) = layout(archive, format)?;
    let rewards = if archive.has("r") && !archive.has("R") { "r" } else { "R" };
    let (objective, directed) = annotations::objective(archive, options.objective)?;
    let terminal = archive.optional("terminal_states", Reader::vector)?.unwrap_or_default();
    let mut probabilities: ArrayD<f64> = archive.array(transitions)?;
    if archive.is_half(transitions) {
        rescale_rounded(&mut probabilities);
    }
    let settings = ArrayOptions { normalize: options.normalize, terminal: &terminal, ..Default::default() };
    let model = if format == Format::Mdptoolbox {
        arrays::from_mdptoolbox(
            with_axes(transitions, probabilities)?.view(),
            archive.array(rewards)?.view(),
            &settings,
        )
    } else if archive.has("s_indices") || archive.has("a_indices") {
        let (states, actions) = (archive.vector("s_indices")?, archive.vector("a_indices")?);
        let (q, r) = (with_axes(transitions, probabilities)?, archive.array(rewards)?);
        arrays::from_quantecon_pairs(q.view(), r.view(), &states, &actions, &settings)
    } else {
        arrays::from_quantecon(
            with_axes(transitions, probabilities)?.view(),
            archive.array(rewards)?.view(),
            &settings,
        )
    };
    let model = model.map_err(|error| Fault::whole(format!("{error} (read in the {format} layout)")))?;
    if !directed && has_payoffs(&model) {
        return Err(fault("objective", "this layout holds rewards, so it must be 'maximize' or 'minimize'"));
    }
    annotations::read(archive, Parts { objective, ..model.into_parts() }, directed)
}

/// Rescales the rows that miss 1 by no more than their rounding to half precision.
fn rescale_rounded(probabilities: &mut ArrayD<f64>) {
    if probabilities.ndim() == 0 {
        return;
    }
    for mut row in probabilities.rows_mut() {
        let sum = row.sum();
        if (sum - 1.0).abs() <= f64::from(half::f16::EPSILON) {
            row /= sum;
        }
    }
}

/// The array of probabilities, and its layout. Shapes play no part, since they can coincide.
fn layout(archive: &Reader, format: Format) -> Result<(&'static str, Format), Fault> {
    let present: Vec<_> = ["P", "Q", "p", "q"].into_iter().filter(|name| archive.has(name)).collect();
    let implied =
        |name: &str| if name.eq_ignore_ascii_case("P") { Format::Mdptoolbox } else { Format::QuantEcon };
    match (&present[..], format) {
        ([], _) => Err(archive.missing("array 'P' (pymdptoolbox), 'Q' (QuantEcon) or 'rmdp_version'")),
        ([name], Format::Npz) => Ok((name, implied(name))),
        ([name], _) => Ok((name, format)),
        _ if let Some(name) = present.iter().find(|name| implied(name) == format) => Ok((name, format)),
        _ => Err(Fault::whole(format!("the archive has both '{}' and '{}'", present[0], present[1]))
            .with_hint(message!("give {} or {}", FORMAT.to("mdptoolbox"), FORMAT.to("quantecon")))),
    }
}

/// A model's arrays, ready to write.
pub(super) enum Dense {
    Mdptoolbox((Array3<f64>, ArrayD<f64>)),
    Product((Array3<f64>, Array2<f64>)),
    Pairs(Pairs),
}

impl Dense {
    pub fn of(file: &ModelFile, format: Format) -> Result<Self, Fault> {
        let model = &file.model;
        if file.set.is_some() {
            return Err(Fault::whole(format!(
                "the {format} layout cannot hold the model's uncertainty set, and dropping it would change \
                 the robust answer; the npz layout can"
            )));
        }
        if !file.directed && has_payoffs(model) {
            return Err(needs_direction(format!("the {format} layout")));
        }
        let offering = (0..model.state_count()).filter(|&state| !model.is_terminal(state)).count();
        let mostly_offered =
            2.0 * model.pair_count() as f64 >= offering as f64 * model.actions().len() as f64;
        let dense = match format {
            Format::Mdptoolbox => arrays::to_mdptoolbox(model).map(Self::Mdptoolbox),
            _ if mostly_offered => arrays::to_quantecon(model).map(Self::Product),
            _ => arrays::to_quantecon_pairs(model).map(Self::Pairs),
        };
        dense.map_err(|error| Fault::whole(format!("{error}; the npz layout holds any model")))
    }

    pub fn write(&self, archive: &mut Writer<'_>, model: &Model) -> io::Result<()> {
        match self {
            Self::Mdptoolbox((p, r)) => {
                archive.array("P", p)?;
                archive.array("R", r)?;
            }
            Self::Product((q, r)) => {
                archive.array("Q", q)?;
                archive.array("R", r)?;
            }
            Self::Pairs(Pairs { q, r, s_indices, a_indices }) => {
                archive.array("Q", q)?;
                archive.array("R", r)?;
                archive.indices("s_indices", s_indices)?;
                archive.indices("a_indices", a_indices)?;
            }
        }
        let terminal: Vec<_> = (0..model.state_count()).filter(|&state| model.is_terminal(state)).collect();
        archive.indices("terminal_states", &terminal)
    }
}
