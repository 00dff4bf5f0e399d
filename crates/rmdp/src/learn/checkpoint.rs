//! A checkpoint: a line with the version, a CRC-32, and MessagePack.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::CurvePoint;
use super::run::Run;
use crate::Error;

const NAME: &str = "rmdp-checkpoint-";
const VERSION: &str = "2\n";
/// It has the same layout, but took its model's fingerprint with the outcomes of each next state merged,
/// and with only the first initial state.
const VERSION_1: &str = "1\n";
/// The setting that is the model's fingerprint.
pub(super) const MODEL: &str = "model";

/// The setting that says whether nature reweights costs. A checkpoint without it goes on either way.
pub(super) const EXPECTED_COSTS: &str = "--expected-costs";

/// The setting that says whether the learner is a deep one.
pub(super) const NETWORKS: &str = "kind of network";

/// The value of a setting that was not given, or that a checkpoint is too old to have.
pub(super) const DEFAULT: &str = "the default";

/// Each choice that shapes a run, by the name that users know it by.
pub(super) type Settings = Vec<(String, String)>;

#[derive(Serialize, Deserialize)]
pub(super) struct Checkpoint {
    pub settings: Settings,
    pub samples: u64,
    pub curve: Vec<CurvePoint>,
    pub runs: Vec<serde_bytes::ByteBuf>,
    /// What the owner of live environments keeps beside the runs.
    #[serde(default)]
    pub notes: String,
}

impl Checkpoint {
    pub fn write(&self, path: &Path) -> Result<(), Error> {
        let body = rmp_serde::to_vec_named(self).map_err(|error| unwritable(path, error))?;
        let parts = [NAME.as_bytes(), VERSION.as_bytes(), &crc32fast::hash(&body).to_le_bytes(), &body];
        Ok(rmdp_io::write_atomically(path, |out| parts.iter().try_for_each(|part| out.write_all(part)))?)
    }

    /// Reads a checkpoint for a model of this [format version](rmdp_core::Model::format_version).
    pub fn read(path: &Path, model_version: usize) -> Result<Self, Error> {
        let bytes = std::fs::read(path).map_err(|error| refused(path, error))?;
        let bytes =
            (bytes.strip_prefix(NAME.as_bytes())).ok_or_else(|| refused(path, "it is not a checkpoint"))?;
        let same_fingerprints = bytes.starts_with(VERSION.as_bytes()) || model_version == 1;
        let bytes = (bytes.strip_prefix(VERSION.as_bytes()).or(bytes.strip_prefix(VERSION_1.as_bytes())))
            .ok_or_else(|| refused(path, "its format is not version 1 or 2, those that this rmdp reads"))?;
        let (_, body) = (bytes.split_first_chunk())
            .filter(|(sum, body)| u32::from_le_bytes(**sum) == crc32fast::hash(body))
            .ok_or_else(|| refused(path, "it is corrupt or cut short: its checksum does not match"))?;
        let mut saved: Self = rmp_serde::from_slice(body).map_err(|error| refused(path, error))?;
        // Without the fingerprint, each learner still checks the model's states and actions.
        saved.settings.retain(|(name, _)| same_fingerprints || name != MODEL);
        Ok(saved)
    }

    pub fn setting(&self, name: &str) -> Option<&str> {
        self.settings.iter().find(|(known, _)| known == name).map(|(_, value)| value.as_str())
    }

    /// Puts `runs` where they were, if it was made with these `settings`.
    pub fn restore(
        &self,
        runs: &mut [Box<dyn Run + '_>],
        settings: &Settings,
        path: &Path,
    ) -> Result<(), Error> {
        for (name, now) in settings {
            let absent = if [EXPECTED_COSTS, MODEL].contains(&name.as_str()) { now } else { DEFAULT };
            let then = self.setting(name).unwrap_or(absent);
            if then != now {
                let [name, then, now] = [name.as_str(), then, now].map(|text| text.trim_start_matches("--"));
                return Err(refused(path, format!("its {name} is {then}, and this run's is {now}")));
            }
        }
        let mut stored = runs.iter_mut().zip(&self.runs);
        stored.try_for_each(|(run, bytes)| run.restore(bytes)).map_err(|error| refused(path, error))
    }
}

pub(super) fn saved(runs: &[Box<dyn Run + '_>], path: &Path) -> Result<Vec<serde_bytes::ByteBuf>, Error> {
    runs.iter().map(|run| run.save().map(Into::into).map_err(|error| unwritable(path, error))).collect()
}

/// Eight digits that change when `data` does, so that a checkpoint need not hold a copy of it.
pub(super) fn fingerprint(data: &impl Serialize) -> Result<String, Error> {
    let bytes = rmp_serde::to_vec(data).map_err(|error| Error::system("fingerprint the input", error))?;
    Ok(format!("the one with fingerprint {:08x}", crc32fast::hash(&bytes)))
}

fn refused(path: &Path, cause: impl ToString) -> Error {
    Error::system(format!("resume from {}", path.display()), cause.to_string())
}

fn unwritable(path: &Path, cause: impl ToString) -> Error {
    Error::system(format!("save to {}", path.display()), cause.to_string())
}
