//! Elimination in the states' own order, row by row. Where neighbours have nearby numbers, as in a queue,
//! little fills in, and no time goes to finding an order.

use super::NEGLIGIBLE;
use super::system::System;

/// The work allowed: for each entry of the system, and in any case.
const WORK_PER_ENTRY: usize = 16;
const LEAST_WORK: usize = 20_000;

/// Sparse rows of a triangular factor, by place in the order of elimination.
#[derive(Default)]
struct Triangle {
    ends: Vec<usize>,
    entries: Vec<(u32, f64)>,
}

impl Triangle {
    fn clear(&mut self) {
        self.ends.clear();
        self.ends.push(0);
        self.entries.clear();
    }

    fn reserve(&mut self, rows: usize, entries: usize) {
        self.ends.reserve(rows);
        self.entries.reserve(entries);
    }

    #[inline(always)]
    fn row(&self, place: usize) -> &[(u32, f64)] {
        &self.entries[self.ends[place]..self.ends[place + 1]]
    }

    #[inline(always)]
    fn dot(&self, place: usize, x: &[f64], start: f64) -> f64 {
        self.row(place).iter().fold(start, |sum, &(other, weight)| sum + weight * x[other as usize])
    }

    fn spread(&self, place: usize, x: &mut [f64]) {
        self.row(place).iter().for_each(|&(other, weight)| x[other as usize] += weight * x[place]);
    }
}

/// The factors `(D − L)(I − U)` of a system.
#[derive(Default)]
pub(super) struct Envelope {
    order: Vec<u32>,
    places: Vec<u32>,
    lower: Triangle,
    upper: Triangle,
    /// `1/D`, and the share of each pivot that leaks.
    pivots: Vec<(f64, f64)>,
    work: Vec<f64>,
}

impl Envelope {
    /// Factorises `system`, unless too much would fill in.
    pub fn factorize(&mut self, system: &System) -> bool {
        self.order_hubs_last(system);
        let Self { order, places, lower, upper, pivots, work } = self;
        let (states, budget) = (system.len(), WORK_PER_ENTRY * system.size());
        [&mut *lower, &mut *upper].into_iter().for_each(Triangle::clear);
        pivots.clear();
        work.clear();
        work.resize(states, 0.0);
        let (mut later, mut spent, per_row) = (Vec::new(), 0, budget / states);
        [&mut *lower, &mut *upper]
            .into_iter()
            .for_each(|triangle| triangle.reserve(states, system.size() / 2));
        pivots.reserve(states);
        for (place, &state) in order.iter().enumerate() {
            let mut add = |work: &mut [f64], column: usize, weight: f64| {
                if column > place && work[column] == 0.0 {
                    later.push(column as u32);
                }
                work[column] += weight;
            };
            let (mut first, mut leak) = (place, system.leaks[state as usize]);
            for (target, weight) in system.entries(state as usize) {
                first = first.min(places[target] as usize);
                add(work, places[target] as usize, weight);
            }
            for earlier in first..place {
                let share = std::mem::take(&mut work[earlier]);
                if share > NEGLIGIBLE {
                    lower.entries.push((earlier as u32, share));
                    leak += share * pivots[earlier].1;
                    for &(column, weight) in upper.row(earlier) {
                        add(work, column as usize, share * weight);
                    }
                    spent += upper.row(earlier).len();
                }
            }
            // What comes back to the state itself is neither an outflow nor a leak.
            work[place] = 0.0;
            let (start, mut outflow) = (upper.entries.len(), leak);
            for &column in &later {
                let weight = std::mem::take(&mut work[column as usize]);
                upper.entries.push((column, weight));
                outflow += weight;
            }
            later.clear();
            let inverse = outflow.recip();
            upper.entries[start..].iter_mut().for_each(|entry| entry.1 *= inverse);
            pivots.push((inverse, leak * inverse));
            lower.ends.push(lower.entries.len());
            upper.ends.push(upper.entries.len());
            // A chain that is too wide shows it early, so most of the budget comes with the rows.
            spent += place - first;
            if spent > LEAST_WORK + budget / 16 + per_row * place {
                return false;
            }
        }
        true
    }

    /// Eliminating a state that many others enter or leave would connect them all.
    fn order_hubs_last(&mut self, system: &System) {
        let degrees = &mut self.places;
        degrees.clear();
        degrees.extend((0..system.len()).map(|state| system.row(state).0.len() as u32));
        system.targets().iter().for_each(|&target| degrees[target as usize] += 1);
        let (crowded, mut hubs) = ((8 * (system.size() / system.len()).max(2)) as u32, Vec::new());
        self.order.clear();
        for (state, &degree) in (0..).zip(&*degrees) {
            if degree > crowded { &mut hubs } else { &mut self.order }.push(state);
        }
        self.order.append(&mut hubs);
        (0..).zip(&self.order).for_each(|(place, &state)| self.places[state as usize] = place);
    }

    /// Replaces `d` by the solution. If `split`, its last entry is returned, and taken from them all.
    pub fn solve(&mut self, d: &mut [f64], split: bool) -> f64 {
        let x = &mut self.work;
        for (place, &state) in self.order.iter().enumerate() {
            x[place] = self.lower.dot(place, x, d[state as usize]) * self.pivots[place].0;
        }
        let constant = if split { x[x.len() - 1] / self.pivots[x.len() - 1].1 } else { 0.0 };
        for (place, &state) in self.order.iter().enumerate().rev() {
            let is_reference = split && place + 1 == x.len();
            x[place] = if is_reference {
                0.0
            } else {
                self.upper.dot(place, x, x[place] - self.pivots[place].1 * constant)
            };
            d[state as usize] = x[place];
        }
        constant
    }

    /// Replaces `d` by the solution of the transposed system.
    pub fn solve_transposed(&mut self, d: &mut [f64]) {
        let x = &mut self.work;
        x.iter_mut().zip(&self.order).for_each(|(x, &state)| *x = d[state as usize]);
        (0..x.len()).for_each(|place| self.upper.spread(place, x));
        for (place, &state) in self.order.iter().enumerate().rev() {
            x[place] *= self.pivots[place].0;
            self.lower.spread(place, x);
            d[state as usize] = x[place];
        }
    }
}
