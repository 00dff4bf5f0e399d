//! Nature's replies to a list of pairs, with short rows in tiles.

use rmdp_core::sets::{Distribution, Precision};

use super::batch::{BATCH, Batch, Candidate};
use super::frozen::{InTile, Reply};
use super::pair::{Operator, Workspace};
use crate::values::Values;

impl Operator<'_> {
    /// Shows `visit` the reply to each of `pairs`, in order. Both have the state and the pair. Those that the game
    /// does not allow are left to the `unrestricted` operator. The budget must not be shared.
    pub fn for_each_reply(
        self,
        unrestricted: Option<&Self>,
        values: &Values,
        pairs: impl Iterator<Item = (usize, usize)>,
        mut visit: impl FnMut(usize, usize, &mut Distribution),
    ) {
        let (model, operator) = (self.game.model, self.on_tiles(Precision::Double));
        let tiled = operator.tiled.filter(|_| operator.tiles_all() && !operator.is_nominal);
        let candidates: Vec<_> =
            pairs.map(|(state, pair)| Candidate { pair, state: state as u32, index: 0 }).collect();
        let (mut batch, mut work) = (Batch::default(), Workspace::default());
        for (index, &Candidate { pair, state, .. }) in candidates.iter().enumerate() {
            let (state, row) = (state as usize, index % BATCH);
            if let Some(set) = tiled.filter(|_| row == 0) {
                batch.tiles.warm_starts.fill(f32::NAN);
                operator.tiled_batch(set, values, &candidates[index..], &mut batch);
            }
            if operator.is_nominal {
                work.reply.assign(model.probabilities(pair).iter().copied());
            } else if tiled.is_some() && batch.found.of(row).is_finite() {
                let jump = Some((batch.unlisted[row], batch.tiles.jumps[row])).filter(|&(_, q)| q > 0.0);
                let (found, reply) = (InTile { tiles: &batch.tiles, row, jump }, &mut work.reply);
                reply.listed.resize(model.transitions(pair).len(), 0.0);
                found.listed(reply.listed.iter_mut(), |own, q| *own = q);
                found.unlisted().clone_into(&mut reply.unlisted);
            } else {
                work.scratch.warm_start = f64::NAN;
                let own = unrestricted.filter(|_| !operator.game.allows(pair)).unwrap_or(&operator);
                own.pair(values, state, pair, &mut work, true);
            }
            visit(state, pair, &mut work.reply);
        }
    }
}
