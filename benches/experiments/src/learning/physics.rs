//! Deep Q-learning on some physics, tested on others.

use anyhow::Result;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rmdp::core::sets::Family;
use rmdp::core::simulator::{Alternating, Episodes, GenerativeModel, Observed};
use rmdp::envs::{EnvError, MountainCar, MountainCarPhysics, Pendulum, PendulumPhysics};
use rmdp::learning::{DeepLearner, DeepSet, Training};
use rmdp::plot::Axis;

use super::{Curves, chart, row, table};
use crate::Report;
use crate::runs::repeat;

const RUNS: u64 = 6;
const SAMPLES: u64 = 300_000;
const TEST_EPISODES: u32 = 100;
const DISCOUNT: f64 = 0.99;
const SHORTER: f64 = 0.98;
const METHODS: [&str; 5] = ["ordinary", "shorter discount", "wasserstein", "randomised", "scenarios"];

/// A simulator with one constant in doubt, as a multiple of Gymnasium's.
struct Task<G> {
    name: &'static str,
    build: fn(f64) -> Result<G, EnvError>,
    time_limit: u64,
    /// Of the Wasserstein ball, in the observation's units.
    radius: f64,
    scenarios: [f64; 3],
    tests: [f64; 5],
}

pub fn run() -> Result<Report> {
    let pendulum = Task {
        name: "pendulum, mass",
        build: |mass| Pendulum::new(PendulumPhysics { mass, ..PendulumPhysics::default() }),
        time_limit: Pendulum::TIME_LIMIT,
        radius: 0.01,
        scenarios: [1.0, 0.75, 1.5],
        tests: [0.75, 1.0, 1.25, 1.5, 2.0],
    };
    let car = Task {
        name: "mountaincar, force",
        build: |share| {
            let usual = MountainCarPhysics::default();
            MountainCar::new(MountainCarPhysics { force: share * usual.force, ..usual })
        },
        time_limit: MountainCar::TIME_LIMIT,
        radius: 1e-4,
        scenarios: [1.0, 0.75, 1.25],
        tests: [0.6, 0.75, 0.9, 1.0, 1.25],
    };
    let (mut table, mut charts) = (table("test", METHODS), Vec::new());
    for (name, tests, runs) in
        [(pendulum.name, pendulum.tests, pendulum.runs()?), (car.name, car.tests, car.runs()?)]
    {
        (0..)
            .zip(tests)
            .for_each(|(point, test)| table.row(row(format!("{name} × {test}"), &runs, point, 0)));
        let axes = [Axis::linear("multiple of the usual constant"), Axis::linear("mean return")];
        charts.push(chart(name, axes, &tests, &METHODS, &runs));
    }
    Ok(Report {
        caption: format!("mean return of {TEST_EPISODES} episodes; 95% intervals over {RUNS} runs"),
        table,
        charts,
    })
}

impl<G: GenerativeModel + Observed> Task<G> {
    fn episodes(&self, constant: f64) -> Result<Episodes<G>> {
        Ok(Episodes::new((self.build)(constant)?).with_time_limit(self.time_limit))
    }

    fn runs(&self) -> Result<Vec<Curves>> {
        let (usual, all) = (&self.scenarios[..1], &self.scenarios[..]);
        let methods = [
            (usual, DISCOUNT, DeepSet::Nominal),
            (usual, SHORTER, DeepSet::Nominal),
            (usual, DISCOUNT, DeepSet::Ball(Family::Wasserstein, self.radius)),
            (all, DISCOUNT, DeepSet::Nominal),
            (all, DISCOUNT, DeepSet::Scenarios),
        ];
        repeat(RUNS, |rng| {
            let curve = |(constants, discount, set): (&[f64], _, _)| {
                let scenarios = constants.iter().map(|&constant| self.episodes(constant));
                let mut simulator = Alternating::new(scenarios.collect::<Result<_>>()?)?;
                let mut training =
                    Training::new(DeepLearner::q_learning(&simulator, discount, set, rng)?, rng.random(), 0);
                let agent = training.run_to(&mut simulator, SAMPLES)?.agent();
                // Every policy meets the same starts.
                let test = |&constant| {
                    Ok(agent.mean_return(
                        &mut self.episodes(constant)?,
                        TEST_EPISODES,
                        &mut ChaCha8Rng::seed_from_u64(0),
                    )?)
                };
                self.tests.iter().map(test).collect()
            };
            methods.into_iter().map(curve).collect()
        })
    }
}
