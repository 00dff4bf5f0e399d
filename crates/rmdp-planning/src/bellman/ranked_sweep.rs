//! A sweep of the ranked operator: the agent's side of it.

use rayon::prelude::*;
use rmdp_core::sets::Distribution;

use super::block::Block;
use super::{Bellman, Play, Preference, Ranked, Step};
use crate::chain::{Chain, Rows};

impl Bellman<'_> {
    /// Writes each state's step to `steps`, and the chain that the choices leave to `frozen`. A state
    /// marked in `fixed` counts as terminal.
    pub fn apply_ranked(
        &mut self,
        ranked: &Ranked<'_>,
        preference: Preference,
        play: Play<'_>,
        fixed: &[bool],
        steps: &mut [Step],
        frozen: &mut Chain,
    ) {
        let blocks =
            self.blocks.par_iter_mut().zip(steps.par_chunks_mut(self.block_states)).zip(frozen.blocks_mut());
        blocks.for_each(|((block, steps), rows)| {
            block.sweep_ranked(ranked, preference, play, fixed, steps, rows)
        });
        let peers = self.problem.peers;
        let fields: [fn(&mut Step) -> &mut f64; 5] =
            [|s| &mut s.drift, |s| &mut s.leaving, |s| &mut s.cost, |s| &mut s.excess, |s| &mut s.noise];
        fields.into_iter().for_each(|field| peers.share_field(steps, field));
        frozen.share(peers);
    }
}

impl Block {
    fn sweep_ranked(
        &mut self,
        ranked: &Ranked<'_>,
        preference: Preference,
        play: Play<'_>,
        fixed: &[bool],
        steps: &mut [Step],
        rows: &mut Rows,
    ) {
        let model = ranked.problem.model;
        rows.clear();
        for ((state, total), slot) in self.states.clone().zip(steps).zip(0..) {
            *total = Step::default();
            let pairs = model.pairs(state);
            if pairs.is_empty() || fixed.get(state) == Some(&true) {
                rows.finish(state);
                continue;
            }
            let add = |rows: &mut Rows, pair, weight: f64, reply: &Distribution| {
                let share = ranked.problem.share(pair);
                rows.add(weight * share, model.targets(pair), &reply.listed, &reply.unlisted);
                rows.wait(state, weight * (1.0 - share));
            };
            if let Some(set) = ranked.problem.shared_budget() {
                *total = ranked.shared_step(set, state, play, &mut self.mixer);
                for action in self.mixer.moves().iter().filter(|action| action.weight > 0.0) {
                    add(rows, action.pair, action.weight, &action.reply);
                }
                self.mixer.close(play);
                rows.close();
                continue;
            }
            let mut take = |pair, weight, step, reply: &Distribution| {
                total.add(weight, step);
                add(rows, pair, weight, reply);
            };
            let step = |block: &mut Self, pair, reply: usize| {
                block.warmly(pair, |work, replies| ranked.step(state, pair, work, &mut replies[reply]))
            };
            if let Play::Rule(rule) = play {
                for (pair, weight) in rule.pairs(model, state) {
                    take(pair, weight, step(self, pair, 0), &self.replies[0]);
                }
            } else if let Some(incumbent) = pairs.clone().nth(self.choices[slot] as usize) {
                let (mut winner, mut best) = (incumbent, step(self, incumbent, 0));
                for pair in pairs.clone().filter(|&pair| pair != incumbent && matches!(play, Play::Greedy)) {
                    if ranked.is_dominated(state, pair, &best) {
                        continue;
                    }
                    let rival = step(self, pair, 1);
                    if rival.beats(&best, preference) {
                        (winner, best) = (pair, rival);
                        self.replies.swap(0, 1);
                    }
                }
                self.choices[slot] = (winner - pairs.start) as u32;
                take(winner, 1.0, best, &self.replies[0]);
                total.switched = winner != incumbent;
            }
            rows.finish(state);
        }
    }
}
