//! The most that a step may cost, whether or not the log shows its outcome.

use foldhash::HashMap;

use super::tally::Arrival;

/// For one pair: the most that a step costs if play goes on, and if it ends.
#[derive(Clone, Copy)]
pub(super) struct Ceiling {
    pub going_on: f64,
    pub ending: f64,
}

pub(super) struct Ceilings {
    /// That of a pair which is not among the `pairs`.
    pub usual: Ceiling,
    pairs: HashMap<(u32, u32), Ceiling>,
    /// For each state, the highest of its pairs' ceilings.
    states: HashMap<u32, Ceiling>,
    /// What arriving in a state may cost besides, whatever the pair.
    pub arrivals: HashMap<u32, f64>,
    dearest_arrival: f64,
}

impl Ceilings {
    /// The same for every step.
    pub fn even(usual: Ceiling) -> Self {
        Self {
            usual,
            pairs: HashMap::default(),
            states: HashMap::default(),
            arrivals: HashMap::default(),
            dearest_arrival: f64::NEG_INFINITY,
        }
    }

    /// For exact payoffs, given each logged `(state, action, arrival, cost)`. A tried pair costs no more than the log
    /// shows for it. It may also pay what the log shows for another pair's arrival: any, if each arrival has one
    /// cost, and otherwise an ending's, unless each pair has one cost.
    pub fn known(usual: Ceiling, steps: impl Iterator<Item = (u32, u32, Arrival, f64)>) -> Self {
        let (mut by_pair, mut by_arrival) = (Highest::default(), Highest::default());
        let mut going_on = Highest::default();
        for (state, action, arrival, cost) in steps {
            by_pair.add((state, action), cost);
            by_arrival.add(arrival, cost);
            if let Arrival::In(_) = arrival {
                going_on.add((state, action), cost);
            }
        }
        let (mut arrivals, mut ending) = (HashMap::default(), f64::NEG_INFINITY);
        for (&arrival, &cost) in &by_arrival.costs {
            match arrival {
                Arrival::In(next) if !by_arrival.varies => _ = arrivals.insert(next, cost),
                Arrival::Terminated(_) if !by_arrival.varies || by_pair.varies => ending = ending.max(cost),
                _ => {}
            }
        }
        let ceiling = |(&pair, &highest): (&(u32, u32), &f64)| {
            let unseen = if by_pair.varies { usual.going_on } else { highest };
            let going_on = going_on.costs.get(&pair).copied().unwrap_or(unseen);
            (pair, Ceiling { going_on, ending: highest.max(ending) })
        };
        let pairs: HashMap<_, _> = by_pair.costs.iter().map(ceiling).collect();
        let mut states = HashMap::<u32, Ceiling>::default();
        for (&(state, _), &own) in &pairs {
            let all = states.entry(state).or_insert(own);
            *all = Ceiling { going_on: all.going_on.max(own.going_on), ending: all.ending.max(own.ending) };
        }
        let dearest_arrival = arrivals.values().copied().fold(f64::NEG_INFINITY, f64::max);
        Self { usual, pairs, states, arrivals, dearest_arrival }
    }

    /// That of a step of the baseline in `state`, whatever its action.
    pub fn of_baseline(&self, state: usize) -> Ceiling {
        self.states.get(&(state as u32)).copied().unwrap_or(self.usual)
    }

    pub fn of(&self, state: usize, action: usize) -> Ceiling {
        self.pairs.get(&(state as u32, action as u32)).copied().unwrap_or(self.usual)
    }

    /// The most that a step of a pair may cost, wherever it leads.
    pub fn highest(&self, state: usize, action: usize) -> f64 {
        let own = self.of(state, action);
        own.going_on.max(own.ending).max(self.dearest_arrival)
    }
}

/// The highest cost of each key.
struct Highest<K> {
    costs: HashMap<K, f64>,
    /// Whether some key has two costs.
    varies: bool,
}

impl<K> Default for Highest<K> {
    fn default() -> Self {
        Self { costs: HashMap::default(), varies: false }
    }
}

impl<K: Eq + std::hash::Hash> Highest<K> {
    fn add(&mut self, key: K, cost: f64) {
        let highest = self.costs.entry(key).or_insert(cost);
        self.varies |= *highest != cost;
        *highest = highest.max(cost);
    }
}
