use std::collections::BTreeSet;

use rmdp_envs::Builtin;

use crate::model;

/// Checks that the share of `events` that happen is within five standard errors of `probability`.
#[track_caller]
fn assert_frequency(events: impl ExactSizeIterator<Item = bool>, probability: f64) {
    let trials = events.len() as f64;
    let share = events.filter(|&event| event).count() as f64 / trials;
    let standard_error = (probability * (1.0 - probability) / trials).sqrt();
    assert!((share - probability).abs() < 5.0 * standard_error, "{share} is far from {probability}");
}

#[test]
fn every_pair_has_the_stated_number_of_successors() {
    for (states, actions, successors) in [(1, 1, 1), (50, 3, 1), (50, 3, 7), (50, 2, 50)] {
        let garnet = model(&format!("garnet:{states}x{actions}x{successors}"));
        assert_eq!((garnet.state_count(), garnet.pair_count()), (states, states * actions));
        assert!((0..garnet.pair_count()).all(|pair| garnet.targets(pair).len() == successors));
    }
}

#[test]
fn the_seed_decides_the_model() {
    let garnet: Builtin = "garnet:20x3x4".parse().unwrap();
    assert_eq!(garnet.model(1), garnet.model(1));
    assert_ne!(garnet.model(1), garnet.model(2));
}

#[test]
fn every_subset_of_successors_is_equally_likely() {
    let garnet = model("garnet:5x10000x3");
    let rows = || (0..garnet.pair_count()).map(|pair| garnet.targets(pair));
    let subsets: BTreeSet<_> = rows().collect();
    assert_eq!(subsets.len(), 10);
    for subset in subsets {
        assert_frequency(rows().map(|row| row == subset), 0.1);
    }
}

#[test]
fn rows_are_flat_dirichlet_and_costs_uniform() {
    let garnet = model("garnet:100x500x4");
    let pairs = || 0..garnet.pair_count();
    assert!(pairs().all(|pair| (0.0..1.0).contains(&garnet.expected_cost(pair))));
    for x in [0.1_f64, 0.4, 0.8] {
        assert_frequency(pairs().map(|pair| garnet.expected_cost(pair) < x), x);
        // Each coordinate of a flat Dirichlet in four dimensions is Beta(1, 3).
        for i in 0..4 {
            assert_frequency(pairs().map(|pair| garnet.probabilities(pair)[i] > x), (1.0 - x).powi(3));
        }
    }
}
