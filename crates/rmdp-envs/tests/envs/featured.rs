use rmdp_envs::{Builtin, FeaturedModel};

use crate::{assert_row, model};

fn featured(text: &str) -> FeaturedModel {
    text.parse::<Builtin>().unwrap().featured().unwrap()
}

/// The mean of each feature over one step.
fn mean_features(featured: &FeaturedModel, state: usize, action: usize) -> Vec<f64> {
    let (model, count) = (&featured.model, featured.feature_names.len());
    let pair = model.pair(state, action).unwrap();
    let row = || model.transitions(pair).zip(model.probabilities(pair));
    (0..count).map(|i| row().map(|(at, p)| p * featured.features[at * count + i]).sum()).collect()
}

#[test]
fn a_gridworld_move_pays_the_next_distance_and_walls_block() {
    let grid = model("gridworld:3x3,noise=0.5");
    assert_row(&grid, 4, 2, &[(1, 0.125, 3.0), (3, 0.125, 3.0), (5, 0.625, 1.0), (7, 0.125, 1.0)]);
    assert_row(&grid, 0, 0, &[(0, 0.75, 4.0), (1, 0.125, 3.0), (3, 0.125, 3.0)]);
}

#[test]
fn the_gridworld_feature_counts_intended_outcomes() {
    let grid = featured("gridworld");
    assert_eq!((grid.horizon, grid.model.state_count()), (15, 64));
    assert!((mean_features(&grid, 9, 1)[0] - 0.775).abs() < 1e-15);
}

#[test]
fn the_species_has_the_drift_and_variance_of_its_growth_law() {
    let species = featured("invasive-species:treat=0.25");
    assert_eq!(species.reference.actions(3).collect::<Vec<_>>(), [(0, 0.75), (1, 0.25)]);
    // Rounding down loses half an individual, and splitting between states adds 20² / 6 of variance.
    for (level, action, growth) in [(10, 0, 1.02), (10, 1, 0.82), (17, 1, 0.68 + 0.000_002_1 * 1600.0)] {
        let (n, means) = (20.0 * level as f64, mean_features(&species, level, action));
        let (drift, square) = (100.0 * means[2 * action], 1e4 * means[2 * action + 1]);
        assert!((drift - ((growth - 1.0) * n - 0.5)).abs() < 0.05, "{drift}");
        assert!(((square - drift * drift) / (0.02 * n * n + 400.0 / 6.0) - 1.0).abs() < 0.005);
        assert_eq!(means[2 - 2 * action..][..2], [0.0, 0.0]);
    }
}

#[test]
fn a_gridworld_is_square_and_other_models_have_no_features() {
    assert!("gridworld:3x4".parse::<Builtin>().unwrap_err().to_string().contains("square"));
    assert!("inventory".parse::<Builtin>().unwrap().featured().is_err());
}

#[test]
fn the_observed_species_grows_as_the_table_does_and_is_counted_with_noise() {
    use rand::SeedableRng;
    use rmdp_core::simulator::Environment;

    let (mut world, rng) =
        (rmdp_envs::InvasiveSpecies::observed(), &mut rand_chacha::ChaCha8Rng::seed_from_u64(0));
    let (steps, mut miscounted, mut total) = (100_000, 0.0, 0.0);
    for _ in 0..steps {
        world.reset(rng);
        let step = world.step(1, rng);
        let population = 200.0 - 100.0 * step.cost;
        total += population;
        miscounted += (20.0 * step.next as f64 - population).powi(2);
    }
    // Rounding down loses half an individual, and rounding to a state adds 20² / 12 to the count's variance.
    assert!((total / f64::from(steps) - 91.5).abs() < 0.2);
    assert!((miscounted / f64::from(steps) - 20.0 - 400.0 / 12.0).abs() < 1.0);
}
