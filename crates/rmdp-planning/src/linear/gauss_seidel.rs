//! Gauss–Seidel passes that follow the flow of probability, one strongly connected block at a time.

use std::ops::Range;

use super::krylov::bicgstab;
use super::system::System;
use crate::graph::{Adjacency, Components};
use crate::span::magnitude;

/// Plain passes go on for as long as this many of them halve the change.
const PASSES: usize = 8;

/// A system with each block after those that it leads to, and each row divided by its outflow.
pub(super) struct GaussSeidel {
    order: Vec<u32>,
    blocks: Vec<Range<usize>>,
    /// The entries within a row's block, counted from its start, and those in earlier blocks.
    inner: Entries,
    outer: Entries,
    outflows: Vec<f64>,
}

#[derive(Default)]
struct Entries {
    ends: Vec<usize>,
    entries: Vec<(u32, f64)>,
}

impl Entries {
    #[inline(always)]
    fn row(&self, place: usize) -> &[(u32, f64)] {
        &self.entries[self.ends[place]..self.ends[place + 1]]
    }
}

impl GaussSeidel {
    pub fn new(system: &System) -> Self {
        let positive = |state| system.entries(state).filter(|&(_, weight)| weight > 0.0);
        let graph: Adjacency =
            (0..system.len()).map(|state| positive(state).map(|(target, _)| target as u32)).collect();
        let Components { ids, members } = Components::new(system.len(), |_| true, |state| graph.of(state));
        let by_depth = along_the_flow(system, &ids);
        let by_block = Adjacency::grouped(members.len(), |lists| {
            by_depth.iter().flatten().for_each(|&state| lists.add(ids[state as usize] as usize, state));
        });
        let order: Vec<u32> = by_block.iter().flatten().copied().collect();
        let mut places = vec![0; order.len()];
        (0..).zip(&order).for_each(|(place, &state)| places[state as usize] = place);

        let [mut inner, mut outer] = [(); 2].map(|()| Entries { ends: vec![0], entries: Vec::new() });
        let (mut blocks, mut outflows) = (Vec::new(), Vec::new());
        for block in by_block.iter() {
            let start = outflows.len() as u32;
            for state in block.iter().map(|&state| state as usize) {
                let outflow = system.leaks[state] + system.row(state).1.iter().sum::<f64>();
                for (place, share) in
                    positive(state).map(|(target, weight)| (places[target], weight / outflow))
                {
                    if place < start {
                        outer.entries.push((place, share))
                    } else {
                        inner.entries.push((place - start, share))
                    }
                }
                inner.ends.push(inner.entries.len());
                outer.ends.push(outer.entries.len());
                outflows.push(outflow);
            }
            blocks.push(start as usize..outflows.len());
        }
        Self { order, blocks, inner, outer, outflows }
    }

    /// Replaces `d` by the solution less a constant, to a residual of `target`. Gives that constant, which is
    /// 0 unless the system is closed, and whether the `passes` left sufficed.
    pub fn solve(&self, system: &System, d: &mut [f64], target: f64, passes: &mut f64) -> (f64, bool) {
        // Scaled to size 1, so that squares neither overflow nor vanish.
        let scale = magnitude(d).max(f64::MIN_POSITIVE);
        let (mut x, mut rhs, mut leaks) = (vec![0.0; d.len()], Vec::new(), Vec::new());
        let (mut constant, mut solved) = (0.0, true);
        for block in &self.blocks {
            let (earlier, own) = x[..block.end].split_at_mut(block.start);
            rhs.clear();
            leaks.clear();
            for place in block.clone() {
                let (state, outer) = (self.order[place] as usize, self.outer.row(place));
                let leak = system.leaks[state] / self.outflows[place];
                let start = d[state] / scale / self.outflows[place] - leak * constant;
                rhs.push(
                    outer.iter().fold(start, |sum, &(other, share)| sum + share * earlier[other as usize]),
                );
                leaks.push(outer.iter().fold(leak, |sum, &(_, share)| sum + share));
            }
            let mut level = rhs[0];
            if block.len() > 1 {
                let share = block.len() as f64 / d.len() as f64;
                let (mut left, converged) = (*passes / share.max(0.25), &mut false);
                let allowed = left;
                (level, *converged) =
                    self.solve_block(block.start, &rhs, &leaks, own, target / scale, &mut left);
                (*passes, solved) = (*passes - share * (allowed - left), solved && *converged);
            }
            match block.start == 0 && system.is_closed {
                true => constant = level,
                false => own.iter_mut().for_each(|x| *x += level),
            }
        }
        self.order.iter().zip(x).for_each(|(&state, x)| d[state as usize] = x * scale);
        (constant * scale, solved)
    }

    /// Solves `x = Gx + b`, where a pass is `G`, up to a constant that is returned.
    ///
    /// A block that hardly leaks leaves the constant all but free. With `ρ = (I − G)1`, the projection along `ρ`
    /// onto vectors of sum 0 takes it out of the iteration.
    fn solve_block(
        &self,
        start: usize,
        rhs: &[f64],
        leaks: &[f64],
        x: &mut [f64],
        target: f64,
        passes: &mut f64,
    ) -> (f64, bool) {
        let mut checkpoint = f64::INFINITY;
        let is_leaky = leaks.iter().any(|&leak| leak > f64::EPSILON.sqrt());
        for pass in (1..).take_while(|_| is_leaky) {
            let change = self.pass(start, rhs, x);
            *passes -= 1.0;
            if change <= target.max(4.0 * f64::EPSILON) {
                return (0.0, true);
            }
            if pass % PASSES == 0
                && (*passes <= 0.0 || change > 0.5 * std::mem::replace(&mut checkpoint, change))
            {
                break;
            }
        }
        let zeros = vec![0.0; x.len()];
        let [rho, mut b] = [leaks, rhs].map(|source| {
            let mut image = zeros.clone();
            self.pass(start, source, &mut image);
            image
        });
        let total: f64 = rho.iter().sum();
        let project = |v: &mut [f64]| {
            let amount = v.iter().sum::<f64>() / total;
            v.iter_mut().zip(&rho).for_each(|(v, rho)| *v -= amount * rho);
        };
        let apply = |y: &[f64], out: &mut [f64]| {
            out.copy_from_slice(y);
            self.pass(start, &zeros, out);
            project(out);
            out.iter_mut().zip(y).for_each(|(out, y)| *out = y - *out);
        };
        project(&mut b);
        let mean = x.iter().sum::<f64>() / x.len() as f64;
        x.iter_mut().for_each(|x| *x -= mean);
        let converged = bicgstab(apply, &b, x, target, passes);
        let mut image = x.to_vec();
        self.pass(start, rhs, &mut image);
        (image.iter().zip(&*x).map(|(image, x)| image - x).sum::<f64>() / total, converged)
    }

    /// One pass in place. Returns the largest change, which bounds the residual.
    fn pass(&self, start: usize, rhs: &[f64], x: &mut [f64]) -> f64 {
        let mut largest = 0.0;
        for (index, &rhs) in rhs.iter().enumerate() {
            let new = self
                .inner
                .row(start + index)
                .iter()
                .fold(rhs, |sum, &(other, share)| sum + share * x[other as usize]);
            let change = (new - std::mem::replace(&mut x[index], new)).abs();
            largest = if change > largest { change } else { largest };
        }
        largest
    }
}

/// The states by the length of their likeliest path within their block.
///
/// Following each state's likeliest successor gives a forest with a cycle at each root. In order of depth,
/// one pass carries values all the way up from the roots.
fn along_the_flow(system: &System, blocks: &[u32]) -> Adjacency {
    const UNSEEN: u32 = u32::MAX;
    let likeliest = |state: usize| {
        let best = system
            .entries(state)
            .fold((state, system.leaks[state]), |best, next| if next.1 > best.1 { next } else { best });
        if blocks[best.0] == blocks[state] { best.0 } else { state }
    };
    let (mut depths, mut path, mut deepest) = (vec![UNSEEN; system.len()], Vec::new(), 0);
    for start in 0..system.len() {
        let mut state = start;
        while depths[state] == UNSEEN {
            depths[state] = 0;
            path.push(state);
            state = likeliest(state);
        }
        let mut depth = depths[state];
        while let Some(state) = path.pop() {
            depth += 1;
            depths[state] = depth;
        }
        deepest = deepest.max(depth);
    }
    Adjacency::grouped(deepest as usize + 1, |lists| {
        (0..).zip(&depths).for_each(|(state, &depth)| lists.add(depth as usize, state))
    })
}
