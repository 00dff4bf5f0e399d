//! The pattern of a factorisation in a fill-reducing order, which serves every chain that fits it.

use std::ops::Range;

use super::system::System;
use crate::graph::Adjacency;

/// Columns are merged into one front while it has no more zeros than this, or than one entry in this many.
const RELAXATION: usize = 8;

/// Consecutive pivots, eliminated in one dense matrix with the later states that they touch.
pub(super) struct Front {
    pub pivots: Range<usize>,
    /// Those later states, ascending.
    pub boundary: Vec<u32>,
}

impl Front {
    pub fn size(&self) -> usize {
        self.pivots.len() + self.boundary.len()
    }

    pub fn places(&self) -> impl Iterator<Item = usize> {
        self.pivots.clone().chain(self.boundary.iter().map(|&place| place as usize))
    }
}

/// An order of elimination for a pattern and its transpose.
pub(super) struct Ordering {
    /// Each state's later neighbours, by the states' own numbers.
    pattern: Adjacency,
    pub order: Vec<u32>,
    pub places: Vec<u32>,
    /// The entries of one triangular factor.
    pub fill: f64,
    pub multiplications: f64,
    /// Those of the first system, before others joined the pattern.
    pub first_multiplications: f64,
}

impl Ordering {
    /// The approximate minimum degree order of `system`, together with the pattern of an `earlier` one.
    pub fn new(system: &System, earlier: Option<&Self>) -> Self {
        let states = system.len();
        let both = Adjacency::grouped(states, |lists| {
            for state in 0..states {
                let known = earlier.map_or(&[][..], |earlier| earlier.pattern.of(state));
                for &other in system.row(state).0.iter().chain(known) {
                    lists.add(state.min(other as usize), other.max(state as u32));
                }
            }
        });
        let (mut pattern, mut list) = (Adjacency::default(), Vec::new());
        let (mut starts, mut entries) = (vec![0], Vec::new());
        for state in 0..states {
            both.of(state).clone_into(&mut list);
            list.sort_unstable();
            list.dedup();
            pattern.push(list.iter().copied());
            // The library expects no fewer entries than columns, which the diagonal ensures.
            entries.extend(std::iter::once(state).chain(list.iter().map(|&other| other as usize)));
            starts.push(entries.len());
        }
        let (order, places, info) =
            amd::order(states, &starts, &entries, &amd::Control::default()).expect("the pattern is valid");
        let [order, places] =
            [order, places].map(|list| list.into_iter().map(|index| index as u32).collect());
        let (fill, multiplications) = (info.lnz as f64, info.n_mult_subs_lu as f64);
        let first_multiplications = earlier.map_or(multiplications, |earlier| earlier.first_multiplications);
        Self { pattern, order, places, fill, multiplications, first_multiplications }
    }

    /// The fronts, each after all that pass their remainders on to it.
    pub fn fronts(&self) -> Vec<Front> {
        let states = self.order.len();
        let later = Adjacency::grouped(states, |lists| {
            for (state, &own) in self.places.iter().enumerate() {
                let others = self.pattern.of(state).iter().map(|&other| self.places[other as usize]);
                others.for_each(|other| lists.add(own.min(other) as usize, own.max(other)));
            }
        });
        let (mut fronts, mut children) = (Vec::<Front>::new(), vec![Vec::new(); states]);
        // The open front's pivots, its boundary in falling order, and the last front to have each state.
        let (mut pivots, mut boundary, mut holders) = (0..0, Vec::<u32>::new(), vec![usize::MAX; states]);
        let (mut added, mut zeros) = (Vec::new(), 0);
        for place in 0..=states {
            let mut collect = |fronts: &[Front], children: &[Vec<usize>], added: &mut Vec<u32>| {
                let inherited = children[place].iter().flat_map(|&child| &fronts[child].boundary[1..]);
                let holder = fronts.len();
                added.clear();
                let is_new = |other: &u32| std::mem::replace(&mut holders[*other as usize], holder) != holder;
                added.extend(later.of(place).iter().chain(inherited).copied().filter(is_new));
            };
            let continues = boundary.last() == Some(&(place as u32));
            if continues {
                collect(&fronts, &children, &mut added);
            }
            zeros += added.len() * pivots.len();
            if continues && zeros <= RELAXATION.max(pivots.len() * boundary.len() / RELAXATION) {
                boundary.pop();
            } else {
                if !pivots.is_empty() {
                    boundary
                        .last()
                        .into_iter()
                        .for_each(|&parent| children[parent as usize].push(fronts.len()));
                    fronts.push(Front { pivots, boundary: boundary.drain(..).rev().collect() });
                }
                (pivots, zeros) = (place..place, 0);
                if place == states {
                    break;
                }
                collect(&fronts, &children, &mut added);
            }
            pivots.end += 1;
            if !added.is_empty() {
                boundary.append(&mut added);
                boundary.sort_by(|a, b| b.cmp(a));
            }
        }
        fronts
    }
}
