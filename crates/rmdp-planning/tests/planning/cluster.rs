use std::ops::Range;
use std::sync::Mutex;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::Duration;

use rmdp_core::dynamics::GeneratedModel;
use rmdp_core::sets::*;
use rmdp_core::{Model, UncertaintySet};
use rmdp_planning::*;

use crate::generated::{Replayed, assert_agree};
use crate::support::*;

/// A thread that stands for a process, with a channel to and from each of its peers.
struct Rank {
    states: Range<usize>,
    outboxes: Vec<Sender<Vec<f64>>>,
    inboxes: Mutex<Vec<Receiver<Vec<f64>>>>,
}

impl Cluster for Rank {
    fn states(&self) -> Range<usize> {
        self.states.clone()
    }

    fn concatenate(&self, part: &[f64]) -> Vec<f64> {
        self.outboxes.iter().for_each(|outbox| outbox.send(part.to_vec()).unwrap());
        let inboxes = self.inboxes.lock().unwrap();
        inboxes.iter().flat_map(|inbox| inbox.recv_timeout(Duration::from_secs(120)).unwrap()).collect()
    }
}

/// Solves on three ranks, each with only its own rows, and checks that generated ones give the same.
fn distributed(whole: &Model, set: &dyn UncertaintySet, criterion: &Criterion) -> Vec<Solution> {
    let n = whole.state_count();
    let (mut outboxes, mut inboxes) = ([(); 3].map(|()| Vec::new()), [(); 3].map(|()| Vec::new()));
    for (from, to) in (0..3).flat_map(|from| (0..3).map(move |to| (from, to))) {
        let (sender, receiver) = channel();
        outboxes[from].push(sender);
        inboxes[to].push(receiver);
    }
    std::thread::scope(|scope| {
        let ranks = outboxes.into_iter().zip(inboxes).enumerate().map(|(rank, (outboxes, inboxes))| {
            let rank = Rank { states: rank * n / 3..(rank + 1) * n / 3, outboxes, inboxes: inboxes.into() };
            scope.spawn(move || {
                // State 0 is kept everywhere, since a model needs a row.
                let pairs = (0..n)
                    .filter(|s| *s == 0 || rank.states.contains(s))
                    .flat_map(|s| whole.pairs(s).map(move |pair| (s, pair)));
                let own = model(
                    n,
                    pairs.flat_map(|(s, pair)| {
                        whole.row(pair).map(move |(next, p, cost)| (s, whole.action(pair), next, p, cost))
                    }),
                );
                let problem = Problem::new(&own, set, criterion.clone()).unwrap();
                let solution = Solver::new().solve(&problem.on_cluster(&rank).unwrap()).unwrap();
                let generated = |held| GeneratedModel::share(Replayed::new(whole), held).unwrap();
                let (share, all) = (generated(0..rank.states.end.max(1)), generated(0..n).stored().unwrap());
                let problem = Problem::generated(&share, set, criterion.clone()).unwrap();
                let alone =
                    Solver::new().solve(&Problem::new(&all, set, criterion.clone()).unwrap()).unwrap();
                assert_agree(
                    &Solver::new().solve(&problem.on_cluster(&rank).unwrap()).unwrap(),
                    &alone,
                    "generated",
                );
                solution
            })
        });
        ranks.collect::<Vec<_>>().into_iter().map(|rank| rank.join().unwrap()).collect()
    })
}

#[test]
fn ranks_agree_with_each_other_and_with_one_process() {
    let sets: [&dyn UncertaintySet; 4] = [
        &Nominal,
        &TotalVariation::new(0.1).unwrap(),
        &KullbackLeibler::new(0.1).unwrap(),
        &SRectangular::chi_square(0.1).unwrap(),
    ];
    let criteria = [
        Criterion::Discounted { discount: 0.99 },
        Criterion::FiniteHorizon { horizon: 5, discount: 1.0 },
        Criterion::AVERAGE,
    ];
    for model in (0..25).map(random_model) {
        for (set, criterion) in
            sets.iter().flat_map(|&set| criteria.iter().map(move |criterion| (set, criterion)))
        {
            let problem = Problem::new(&model, set, criterion.clone()).unwrap();
            let (alone, together) =
                (Solver::new().solve(&problem).unwrap(), distributed(&model, set, criterion));
            assert!(together.iter().all(|solution| *solution == together[0] && solution.stop == alone.stop));
            let attained = Solver::new().solve(&problem.with_policy(&together[0].policy).unwrap()).unwrap();
            for other in [alone, attained] {
                let slack = other.error_bound.unwrap() + together[0].error_bound.unwrap();
                assert!(distance(&together[0].values, &other.values) <= slack);
            }
        }
    }
}
