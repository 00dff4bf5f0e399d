//! The multi-level estimator, its learners, and the plug-in learner.

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rmdp_core::Objective::{Maximize, Minimize};
use rmdp_core::sets::{
    Interval, KullbackLeibler, LInfinity, Nominal, Row, Scratch, Support, Sweep, TotalVariation,
};
use rmdp_core::simulator::Sampler;
use rmdp_core::{DecisionRule, Model, UncertaintySet};
use rmdp_learning::{LearnError, Multilevel, MultilevelQLearning, PlugIn, Robust, TabularLearner, Training};
use rmdp_planning::Criterion;

use crate::fixtures::{DISCOUNTED, chain, distance, exact, garnet, ragged, relative_error, sets, variant};

/// The values of the multi-level learner, then of the plug-in one.
fn learn(
    model: &Model,
    set: &dyn UncertaintySet,
    criterion: Criterion,
    rule: Option<&DecisionRule>,
    samples: u64,
) -> [Result<Vec<f64>, LearnError>; 2] {
    fn run<S>(
        learner: Result<impl TabularLearner<S>, LearnError>,
        mut on: S,
        samples: u64,
    ) -> Result<Vec<f64>, LearnError> {
        Ok(Training::new(learner?, 0, 0).run_to(&mut on, samples)?.estimate(&on)?.values)
    }
    let robust = Robust::new(Sampler::new(model), set).unwrap();
    let mut multilevel = MultilevelQLearning::new(robust.simulator(), criterion.clone());
    let mut plug_in = PlugIn::new(robust.simulator(), criterion);
    if let Some(rule) = rule {
        multilevel = multilevel.and_then(|learner| learner.evaluating(rule.clone()));
        plug_in = plug_in.and_then(|learner| learner.evaluating(rule.clone()));
    }
    [run(multilevel, robust.clone(), samples), run(plug_in, robust, samples)]
}

#[test]
fn pooling_two_rows_never_lowers_the_worst_case() {
    let mut rng = ChaCha8Rng::seed_from_u64(0);
    for set in sets(&garnet(3, 1, 1)) {
        for _ in 0..200 {
            let values: [f64; 3] = rng.random();
            let sweep = Sweep::new(&*set, &values, 0);
            let [a, b] = [(); 2].map(|()| f64::from(rng.random_range(0..=8)) / 8.0);
            let support = |p: f64| {
                let nominal = [p, 1.0 - p];
                let row: Row<'_> = sweep.row(0, &[0, 1], &nominal, &values[..2]);
                set.support(&row, &mut Scratch::default(), None).value
            };
            assert!(support((a + b) / 2.0) - (support(a) + support(b)) / 2.0 >= -1e-9);
        }
    }
}

#[test]
fn the_estimator_has_the_mean_of_its_deepest_empirical_row() {
    const CHOOSE: [f64; 9] = [1.0, 8.0, 28.0, 56.0, 70.0, 56.0, 28.0, 8.0, 1.0];
    let (values, p, runs) = ([0.0, 1.0], 0.3_f64, 40_000);
    let (estimator, mut rng) = (Multilevel::new(0.5, 2).unwrap(), ChaCha8Rng::seed_from_u64(0));
    for set in sets(&garnet(2, 1, 1)) {
        let sweep = Sweep::new(&*set, &values, 0);
        let term = |(k, ways): (i32, f64)| {
            let nominal = [1.0 - f64::from(k) / 8.0, f64::from(k) / 8.0];
            let worst = set.support(&sweep.row(0, &[0, 1], &nominal, &values), &mut Scratch::default(), None);
            ways * p.powi(k) * (1.0 - p).powi(8 - k) * worst.value
        };
        let expected: f64 = (0..).zip(CHOOSE).map(term).sum();
        let errors = (0..runs).map(|_| {
            estimator.support(&*set, &values, 0, &mut rng, |rng| rng.random_bool(p).into()) - expected
        });
        let (sum, squares) = errors.fold((0.0, 0.0), |(sum, squares), e| (sum + e, squares + e * e));
        assert!(sum.abs() < 4.0 * f64::sqrt(squares));
    }
}

#[test]
fn control_and_evaluation_reach_the_planner_for_five_sets() {
    let model = garnet(8, 3, 4);
    let first = DecisionRule::deterministic([Some(0); 8]);
    for set in sets(&model) {
        for (criterion, tolerance) in [(Criterion::AVERAGE, 0.015), (DISCOUNTED, 0.15)] {
            for (rule, pairs) in [(None, 24), (Some(&first), 8)] {
                let exact = exact(&model, &*set, criterion.clone(), rule);
                for learned in learn(&model, &*set, criterion.clone(), rule, 5000 * 15 * pairs) {
                    assert!(distance(&learned.unwrap(), &exact) < tolerance);
                }
            }
        }
    }
}

#[test]
fn one_sample_loses_the_robustness_of_kl() {
    let (model, set) = (garnet(8, 3, 4), KullbackLeibler::new(0.2).unwrap());
    assert_eq!(set.support(&Row::new(&[3], &[1.0], &[7.0]), &mut Scratch::default(), None).value, 7.0);
    // So a learner that sees rows of one draw is the nominal one.
    let [learned, _] = learn(&model, &Nominal, Criterion::AVERAGE, None, 300_000);
    assert!(distance(&learned.unwrap(), &exact(&model, &set, Criterion::AVERAGE, None)) > 0.05);
}

#[test]
fn the_defaults_suit_any_scale_sign_and_discount_with_a_radius_for_each_pair() {
    for (objective, scale) in [(Minimize, 1e-9), (Maximize, 1e9)] {
        for (discount, terminal) in [(0.999, false), (0.99, true)] {
            let model = variant(&garnet(6, 3, 4), objective, scale, |s, a| !terminal || ragged(s, a));
            let radii: Vec<f64> = (0..model.pair_count()).map(|pair| 0.1 * (pair % 3) as f64).collect();
            let (set, criterion) = (TotalVariation::new(radii).unwrap(), Criterion::Discounted { discount });
            for learned in learn(&model, &set, criterion.clone(), None, 4_000_000) {
                let error = relative_error(&learned.unwrap(), &exact(&model, &set, criterion.clone(), None));
                assert!(error < 0.02, "{objective:?} {scale} {discount}: {error}");
            }
        }
    }
}

#[test]
fn where_gains_differ_rvi_refuses_and_the_plug_in_learner_is_right() {
    let set = KullbackLeibler::new(0.1).unwrap();
    let fork = [(0, 1, 0.5, 0.0), (0, 2, 0.5, 0.0), (1, 1, 1.0, 1.0), (2, 2, 1.0, 1.1)];
    for (model, terminal) in [(chain(3, &fork), false), (chain(3, &fork[..3]), true)] {
        let [rvi, plug_in] = learn(&model, &set, Criterion::AVERAGE, None, 100_000);
        assert!(if terminal {
            matches!(rvi, Err(LearnError::Unsupported(_)))
        } else {
            rvi == Err(LearnError::Unsettled)
        });
        assert!(distance(&plug_in.unwrap(), &exact(&model, &set, Criterion::AVERAGE, None)) < 0.01);
    }
}

#[test]
fn rvi_settles_on_a_periodic_chain() {
    let model = chain(3, &[(0, 1, 1.0, 0.0), (1, 2, 1.0, 0.0), (2, 0, 1.0, 3.0)]);
    let [rvi, _] = learn(&model, &Nominal, Criterion::AVERAGE, None, 50_000);
    assert!(distance(&rvi.unwrap(), &[1.0; 3]) < 1e-3);
}

#[test]
fn sets_that_samples_cannot_serve_are_refused() {
    let model = garnet(4, 2, 2);
    let count = model.transition_count();
    let refusal = |set: &dyn UncertaintySet| Robust::new(Sampler::new(&model), set).err();
    let listed: [&dyn UncertaintySet; 3] = [
        &Interval::new(&model, vec![0.0; count], vec![1.0; count]).unwrap(),
        &LInfinity::new(0.1).unwrap(),
        &TotalVariation::new(0.1).unwrap().with_support(Support::Listed),
    ];
    assert!(listed.into_iter().all(|set| matches!(refusal(set), Some(LearnError::Unsupported(_)))));
    assert!(matches!(refusal(&TotalVariation::new(vec![0.1; 3]).unwrap()), Some(LearnError::Set(_))));
}

#[test]
fn there_is_no_estimate_until_every_pair_is_sampled() {
    let results = learn(&garnet(4, 2, 2), &Nominal, DISCOUNTED, None, 7);
    assert_eq!(results, [Err(LearnError::TooFewSamples), Err(LearnError::TooFewSamples)]);
}

#[test]
fn an_estimator_with_one_level_underestimates_the_worst_case() {
    let (model, set) = (garnet(8, 1, 4), rmdp_core::sets::KullbackLeibler::new(0.3).unwrap());
    let shortfall = |estimator| {
        let mut robust = Robust::new(Sampler::new(&model), &set).unwrap();
        let learner = MultilevelQLearning::new(robust.simulator(), DISCOUNTED).unwrap();
        let mut training = Training::new(learner.with_estimator(estimator), 0, 0);
        let values = training.run_to(&mut robust, 500_000).unwrap().estimate(&robust).unwrap().values;
        exact(&model, &set, DISCOUNTED, None)[0] - values[0]
    };
    let (shallow, deep) = (shortfall(Multilevel::new(0.5, 0).unwrap()), shortfall(Multilevel::default()));
    assert!(shallow > 5.0 * deep.abs(), "{shallow}, {deep}");
}

/// The least of noisy entries is too hopeful, and a long way to the goal compounds that.
#[test]
fn noise_does_not_inflate_the_values_of_a_large_lake() {
    let lake = "frozenlake:8x8".parse::<rmdp_envs::Builtin>().unwrap().model(0).unwrap();
    let (set, criterion) = (KullbackLeibler::new(0.02).unwrap(), Criterion::Discounted { discount: 0.99 });
    let truth = exact(&lake, &set, criterion.clone(), None)[0];
    for learned in learn(&lake, &set, criterion, None, 10_000_000) {
        let start = learned.unwrap()[0];
        assert!((start / truth - 1.0).abs() < 0.1, "{start} for {truth}");
    }
}
