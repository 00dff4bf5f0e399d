//! A log's steps in their order: where its episodes start, and which steps are held out.

use foldhash::HashMap;
use rand::Rng;
use rand::seq::SliceRandom;
use rand_distr::{Binomial, Distribution};
use rmdp_core::model::Start;

use crate::Arrival;

const FOLLOWED_PER_BREAK: u64 = 3;

/// One row of a log.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LoggedStep {
    /// Where it began.
    pub state: u32,
    /// What was done.
    pub action: u32,
    /// Where it led.
    pub arrival: Arrival,
    /// The cost or the reward.
    pub payoff: f64,
    /// How many steps the row stands for.
    pub count: u64,
    /// The same for all the rows of an episode. A log that does not tell episodes apart has one number for all.
    pub episode: u32,
    /// Whether its episode was cut off after it.
    pub truncated: bool,
}

impl LoggedStep {
    /// One step, with no word on its episode.
    pub fn new(state: u32, action: u32, arrival: Arrival, payoff: f64) -> Self {
        Self { state, action, arrival, payoff, count: 1, episode: 0, truncated: false }
    }

    /// The state from which its episode goes on.
    fn onward(&self) -> Option<u32> {
        match self.arrival {
            Arrival::In(next) if !self.truncated => Some(next),
            _ => None,
        }
    }
}

pub(super) struct History<'a> {
    pub steps: &'a [LoggedStep],
    /// The rows of each episode, if the log is in sequence.
    episodes: Option<Vec<Vec<usize>>>,
}

impl<'a> History<'a> {
    /// A log is in sequence if few rows fail to go on from the last of their episode. Only steps that move tell, since a
    /// sorted log has its self-loops side by side too. Where episodes have no numbers, such a row starts one.
    pub fn new(steps: &'a [LoggedStep]) -> Self {
        let has_numbers = steps.iter().any(|step| step.episode != steps[0].episode);
        let (mut episodes, mut open) = (Vec::<Vec<usize>>::new(), HashMap::<u32, usize>::default());
        let (mut followed, mut broken) = (0_u64, 0_u64);
        for (row, step) in steps.iter().enumerate() {
            let last =
                open.get(&step.episode).map(|&episode| (episode, &steps[*episodes[episode].last().unwrap()]));
            let goes_on = last.filter(|(_, last)| last.onward() == Some(step.state));
            if last.is_some_and(|(_, last)| last.onward().is_some_and(|next| next != last.state)) {
                *(if goes_on.is_some() { &mut followed } else { &mut broken }) += 1;
            }
            match goes_on.or(last.filter(|(_, last)| has_numbers && last.onward().is_some())) {
                Some((episode, _)) => episodes[episode].push(row),
                None => {
                    open.insert(step.episode, episodes.len());
                    episodes.push(vec![row]);
                }
            }
        }
        let is_in_sequence =
            followed >= FOLLOWED_PER_BREAK * broken && steps.iter().all(|step| step.count == 1);
        Self { steps, episodes: is_in_sequence.then_some(episodes) }
    }

    /// The number of episodes, if the log is in sequence.
    pub fn episode_count(&self) -> Option<usize> {
        self.episodes.as_ref().map(Vec::len)
    }

    /// The shares of the episodes' first states, or without episodes, of all the steps' states.
    pub fn start(&self) -> Start {
        let firsts: Vec<&LoggedStep> = match &self.episodes {
            Some(episodes) => episodes.iter().map(|rows| &self.steps[rows[0]]).collect(),
            None => self.steps.iter().collect(),
        };
        let total: f64 = firsts.iter().map(|step| step.count as f64).sum();
        Start::new(firsts.iter().map(|step| (step.state as usize, step.count as f64 / total)))
            .expect("shares sum to 1")
    }

    /// Deals the steps into folds that have these `shares`, and shows `take` the row, the fold and the count of each part
    /// of a row.
    ///
    /// Episodes are shuffled, laid end to end, and cut into stretches. So the last fold comes after all the rest of the one
    /// episode that it may share. Rows that are not in sequence are dealt step by step.
    pub fn deal(&self, shares: &[f64], rng: &mut impl Rng, mut take: impl FnMut(usize, usize, u64)) {
        if let Some(episodes) = &self.episodes {
            let mut order: Vec<&Vec<usize>> = episodes.iter().collect();
            order.shuffle(rng);
            let mut rows = order.into_iter().flatten();
            for (fold, share) in shares.iter().enumerate() {
                let length = if fold + 1 < shares.len() {
                    (share * self.steps.len() as f64) as usize
                } else {
                    usize::MAX
                };
                rows.by_ref().take(length).for_each(|&row| take(row, fold, 1));
            }
            return;
        }
        for (row, step) in self.steps.iter().enumerate() {
            let mut left = step.count;
            for (fold, share) in shares.iter().enumerate() {
                let chance = share / shares[fold..].iter().sum::<f64>();
                let count = Binomial::new(left, chance).expect("the chance is a probability").sample(rng);
                take(row, fold, count);
                left -= count;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn walk(states: &[(u32, u32)]) -> Vec<LoggedStep> {
        states.iter().map(|&(state, next)| LoggedStep::new(state, 0, Arrival::In(next), 0.0)).collect()
    }

    #[test]
    fn a_restart_begins_an_episode_and_a_sorted_log_has_none() {
        let mut steps =
            walk(&[(0, 0), (0, 1), (1, 1), (1, 2), (2, 2), (0, 0), (0, 0), (0, 1), (1, 2), (2, 2)]);
        assert_eq!(History::new(&steps).episode_count(), Some(2));
        assert_eq!(History::new(&steps).start(), 0.into());
        steps.sort_by_key(|step| (step.state, step.onward()));
        steps.extend(walk(&[(2, 0), (2, 0), (2, 0)]));
        assert_eq!(History::new(&steps).episode_count(), None);
    }

    #[test]
    fn a_missing_row_does_not_split_a_numbered_episode() {
        let step = |row: u32| LoggedStep {
            episode: row / 10,
            ..LoggedStep::new(row % 10, 0, Arrival::In(row % 10 + 1), 0.0)
        };
        let steps: Vec<_> = (0..20).filter(|&row| row != 14).map(step).collect();
        assert_eq!((History::new(&steps).episode_count(), History::new(&steps).start()), (Some(2), 0.into()));
    }
}
