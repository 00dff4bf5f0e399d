//! Loading one process's share of a model.

use std::ops::Range;

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use rmdp_envs::Builtin;
use rmdp_io::{ModelFile, Share};

use crate::Mistake::Inapplicable;
use crate::{Error, LoadedModel, ModelOptions};

impl ModelOptions {
    /// A share of the model that [`load`](Self::load) gives, and its states. Only a Garnet, a generated model or a
    /// table of transitions is never held whole.
    ///
    /// # Errors
    /// As [`load`](Self::load), or if the rows depend on the step.
    pub fn load_share(&self, share: Share) -> Result<(LoadedModel, Range<usize>), Error> {
        // Where every state has as many transitions: the share's states, and those to hold, which cannot be none.
        let evenly = |count: usize| {
            let states = count * share.index / share.count..count * (share.index + 1) / share.count;
            (if states.is_empty() { 0..1 } else { states.clone() }, states)
        };
        match self.checked_builtin()? {
            builtin @ Some(Builtin::Garnet(garnet)) => {
                let (held, states) = evenly(garnet.state_count());
                let model = garnet.rows_of(held, &mut ChaCha8Rng::seed_from_u64(self.seed.unwrap_or(0)))?;
                return Ok((self.started(LoadedModel { builtin, ..model.into() })?, states));
            }
            builtin @ Some(Builtin::Perishable(shop)) => {
                let (held, states) = evenly(shop.state_count()?);
                return Ok((self.started(LoadedModel { builtin, ..shop.share(held)?.into() })?, states));
            }
            None if let Some((file, states)) = share.read(&self.source, &self.read_options())? => {
                return Ok((self.started(file.into())?, states));
            }
            _ => {}
        }
        let LoadedModel { file: whole, builtin, generated } = self.load()?;
        Inapplicable
            .unless(whole.model.last_step().is_none(), "rows that depend on the step run on one rank only")?;
        let (model, set, states) = share.cut(&whole.model, whole.set.as_ref());
        Ok((LoadedModel { file: ModelFile { model, set, ..whole }, builtin, generated }, states))
    }
}
