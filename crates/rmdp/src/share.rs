//! Loading one process's share of a model.

use std::ops::Range;

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use rmdp_envs::Builtin;
use rmdp_io::{ModelFile, Share};

use crate::Mistake::Inapplicable;
use crate::{Error, LoadedModel, ModelOptions};

impl ModelOptions {
    /// A share of the model that [`load`](Self::load) gives, and its states. Only a Garnet or a table
    /// of transitions is never held whole.
    ///
    /// # Errors
    /// As [`load`](Self::load), or if the rows depend on the step.
    pub fn load_share(&self, share: Share) -> Result<(LoadedModel, Range<usize>), Error> {
        match self.checked_builtin()? {
            builtin @ Some(Builtin::Garnet(garnet)) => {
                // Every state has as many transitions.
                let start = |index: usize| garnet.state_count() * index / share.count;
                let states = start(share.index)..start(share.index + 1);
                let held = if states.is_empty() { 0..1 } else { states.clone() };
                let model = garnet.rows_of(held, &mut ChaCha8Rng::seed_from_u64(self.seed.unwrap_or(0)))?;
                return Ok((self.started(LoadedModel { file: ModelFile::new(model), builtin })?, states));
            }
            None if let Some((file, states)) = share.read(&self.source, &self.read_options())? => {
                return Ok((self.started(file.into())?, states));
            }
            _ => {}
        }
        let LoadedModel { file: whole, builtin } = self.load()?;
        Inapplicable
            .unless(whole.model.last_step().is_none(), "rows that depend on the step run on one rank only")?;
        let (model, set, states) = share.cut(&whole.model, whole.set.as_ref());
        Ok((LoadedModel { file: ModelFile { model, set, ..whole }, builtin }, states))
    }
}
