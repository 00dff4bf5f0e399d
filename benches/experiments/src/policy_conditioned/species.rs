//! An invasive species that is counted with noise.

use anyhow::Result;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rmdp::core::{DecisionRule, Policy};
use rmdp::envs::{FeaturedModel, InvasiveSpecies};
use rmdp::learn::Mean;
use rmdp::planning::policy_conditioned::{Beliefs, Problem, Solver};
use rmdp::plot::{Axis, LineChart, Mark, Series};
use rmdp::report::table::{Align, Table};

use super::RUNS;
use super::methods::{Log, METHODS, episode, setting_of};
use crate::Report;
use crate::runs::repeat;
use crate::statistics::mean_curve;

/// The chances that the reference policy treats.
const TREAT: [f64; 5] = [0.1, 0.2, 0.3, 0.4, 0.5];
const TRAJECTORIES: [usize; 2] = [50, 100];
/// The episodes that estimate one policy's cost.
const TESTS: usize = 2000;

pub fn run() -> Result<Report> {
    let known = InvasiveSpecies::default().featured()?;
    let never = DecisionRule::deterministic(vec![Some(0); known.model.state_count()]).into();
    let idle = cost(&known, &never, 100 * TESTS, &mut ChaCha8Rng::seed_from_u64(0));
    let titles = ["trajectories", "treat"].into_iter().chain(METHODS);
    let (mut table, mut charts) = (Table::new(titles.map(|title| (title, Align::Right))), Vec::new());
    for count in TRAJECTORIES {
        let mut costs = METHODS.map(|_| vec![Vec::new(); RUNS as usize]);
        for treat in TREAT {
            let known = InvasiveSpecies { treat }.featured()?;
            let runs = repeat(RUNS, |rng| costs_of_one_log(&known, count, rng))?;
            let means = (0..METHODS.len())
                .map(|method| format!("{:.1}", Mean::of(runs.iter().map(|run| run[method]))));
            table.row([count.to_string(), treat.to_string()].into_iter().chain(means));
            for (method, curves) in costs.iter_mut().enumerate() {
                curves.iter_mut().zip(&runs).for_each(|(curve, run)| curve.push(run[method]));
            }
        }
        let mut series: Vec<_> =
            METHODS.iter().zip(&costs).map(|(name, own)| mean_curve(name, &TREAT, own)).collect();
        series.push(Series {
            mark: Mark::Dashed,
            ..Series::line("never treating", TREAT.map(|treat| (treat, idle)))
        });
        let (x, y) = (Axis::linear("the reference policy's chance of treating"), Axis::linear("total cost"));
        charts.push(LineChart { title: format!("Invasive species from {count} trajectories"), x, y, series });
    }
    let caption = format!("Total costs, with 95% intervals over {RUNS} logs. Never treating costs {idle:.1}");
    Ok(Report { caption, table, charts })
}

fn costs_of_one_log(known: &FeaturedModel, trajectories: usize, rng: &mut impl Rng) -> Result<Vec<f64>> {
    let (setting, world) = (setting_of(known)?, &mut InvasiveSpecies::observed());
    let log = Log::new(known, world, trajectories, rng);
    let problem =
        Problem::new(&setting, log.statistics(&setting)?, setting.natural_lambda(), Beliefs::Grid(5))?;
    let found = Solver::new().random_starts(0).tolerance(1e-4).solve(&problem, rng)?;
    let reward = (0..TESTS).map(|_| found.policy.run(world, rng)).sum::<Result<f64, _>>()?;
    let others = log.markov_policies()?.map(|policy| cost(known, &policy, TESTS, rng));
    Ok([-reward / TESTS as f64].into_iter().chain(others).collect())
}

/// The mean over some `episodes`.
fn cost(known: &FeaturedModel, policy: &Policy, episodes: usize, rng: &mut impl Rng) -> f64 {
    let steps =
        (0..episodes).flat_map(|_| episode(&mut InvasiveSpecies::observed(), policy, known.horizon, rng));
    steps.map(|(.., step)| step.cost).sum::<f64>() / episodes as f64
}
