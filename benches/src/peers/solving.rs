//! Our solves, robust ones included, as multiples of QuantEcon's nominal solve.

use anyhow::Result;
use rmdp::core::sets::*;
use rmdp::core::{Model, UncertaintySet};
use rmdp::planning::{Criterion, Solution};

use super::python::{Python, Timing};
use super::task::Task;
use super::{INTERVAL_RADIUS, ROUNDS};
use crate::harness::{DISCOUNTED, at_most, builtin, geometric_mean, race, sized, solve, table};
use crate::textbook::families::FAMILIES;

/// The families that the targets are set on come first.
const CLASSIC_FAMILIES: usize = 12;
/// The most for any one textbook cell, and for the geometric mean under average cost.
const TEXTBOOK_LIMIT: f64 = 2.0;

struct Contender {
    name: &'static str,
    set: Box<dyn UncertaintySet>,
    /// For each random model or grid, and for the geometric mean over the textbook families.
    targets: [f64; 2],
}

fn contenders(radius: f64) -> Result<[Contender; 8]> {
    fn contender(name: &'static str, set: impl UncertaintySet + 'static, targets: [f64; 2]) -> Contender {
        Contender { name, set: Box::new(set), targets }
    }
    Ok([
        contender("nominal", Nominal, [0.5, 0.33]),
        contender("contamination", Contamination::new(radius)?, [0.5, 0.33]),
        contender("TV", TotalVariation::new(radius)?, [0.7, 0.5]),
        contender("TV, listed", TotalVariation::new(radius)?.with_support(Support::Listed), [0.7, 0.5]),
        contender("L∞", LInfinity::new(INTERVAL_RADIUS)?, [0.7, 0.5]),
        contender("χ²", ChiSquare::new(radius)?, [0.7, 0.5]),
        contender("CVaR", Cvar::new(1.0 - radius)?, [0.7, 0.5]),
        contender("KL", KullbackLeibler::new(radius)?, [1.0, 1.0]),
    ])
}

type Solves = Vec<(f64, Solution)>;

/// One model's race, in which our rounds come before and after QuantEcon's.
struct Heat {
    name: String,
    mark: Timing,
    /// For each criterion, each contender's seconds and solution.
    solves: Vec<Solves>,
}

impl Heat {
    fn run(
        python: &Python,
        name: &str,
        model: &Model,
        sets: &[Contender],
        criteria: &[Criterion],
    ) -> Result<Self> {
        let ours =
            |criterion: &Criterion| race(ROUNDS, sets, |own| solve(model, &*own.set, criterion.clone()));
        let mut solves: Vec<Solves> = criteria.iter().map(ours).collect::<Result<_>>()?;
        let mark = python.time("quantecon", &Task::new(&solves[0][0].1.values)?.with_model(model)?)?;
        for (before, criterion) in solves.iter_mut().zip(criteria) {
            before
                .iter_mut()
                .zip(ours(criterion)?)
                .for_each(|((best, _), (seconds, _))| *best = best.min(seconds));
        }
        eprintln!("{name}: {}, {}: {:.5} s", mark.program, mark.setting, mark.seconds);
        Ok(Self { name: name.to_owned(), mark, solves })
    }

    fn ratio(&self, criterion: usize, set: usize) -> f64 {
        self.solves[criterion][set].0 / self.mark.seconds
    }
}

fn print(
    title: &str,
    first: &[&str],
    sets: &[Contender],
    rows: impl IntoIterator<Item = (String, Vec<String>)>,
) {
    table(title, &first.iter().copied().chain(sets.iter().map(|own| own.name)).collect::<Vec<_>>());
    rows.into_iter().for_each(|(start, cells)| println!("| {start} | {} |", cells.join(" | ")));
}

fn print_ratios(
    title: &str,
    heats: &[Heat],
    sets: &[Contender],
    criterion: usize,
    limit: impl Fn(&Contender) -> f64,
) {
    let row = |heat: &Heat| {
        let cells =
            sets.iter().enumerate().map(|(index, own)| at_most(heat.ratio(criterion, index), limit(own)));
        (format!("{} | {:.1}", heat.name, 1e3 * heat.mark.seconds), cells.collect())
    };
    print(title, &["Model", "QuantEcon, ms"], sets, heats.iter().map(row));
}

fn print_work(heats: &[Heat], sets: &[Contender]) {
    let cell = |(_, solution): &(f64, Solution)| {
        format!("{}, {:.1}", solution.iterations, solution.rows_read as f64 / solution.values.len() as f64)
    };
    let rows = heats.iter().map(|heat| (heat.name.clone(), heat.solves[0].iter().map(cell).collect()));
    print("Sweeps, and rows read for each state", &["Model"], sets, rows);
}

pub fn random(python: &Python) -> Result<()> {
    let specs = sized(
        ["garnet:10000x8x32", "garnet:100000x4x8", "garnet:40000x6x16", "garnet:500x8x500", "grid:200x200"],
        ["garnet:100x8x8", "garnet:300x4x4", "garnet:200x6x6", "garnet:20x8x20", "grid:12x12"],
    );
    let sets = contenders(0.1)?;
    let heat = |spec: &&str| Heat::run(python, &format!("`{spec}`"), &builtin(spec)?, &sets, &[DISCOUNTED]);
    let heats = specs.iter().map(heat).collect::<Result<Vec<_>>>()?;
    print_ratios("Time as a multiple of QuantEcon's nominal time", &heats, &sets, 0, |own| own.targets[0]);
    print_work(&heats, &sets);
    Ok(())
}

pub fn textbook(python: &Python) -> Result<()> {
    let (sets, size, mut heats) = (contenders(0.05)?, sized(10_000, 40), Vec::new());
    for family in &FAMILIES[..CLASSIC_FAMILIES] {
        heats.push(Heat::run(
            python,
            family.name,
            &family.model(size),
            &sets,
            &[DISCOUNTED, Criterion::AVERAGE],
        )?);
    }
    for (criterion, name) in ["Discounted", "Average"].into_iter().enumerate() {
        let title = format!("{name} cost at {size} states, as a multiple of QuantEcon's nominal time");
        print_ratios(&title, &heats, &sets, criterion, |_| [TEXTBOOK_LIMIT, f64::INFINITY][criterion]);
        let mean = |(index, own): (usize, &Contender)| {
            let mean = geometric_mean(heats.iter().map(|heat| heat.ratio(criterion, index)));
            at_most(mean, [own.targets[1], TEXTBOOK_LIMIT][criterion])
        };
        println!(
            "| Geometric mean | | {} |",
            sets.iter().enumerate().map(mean).collect::<Vec<_>>().join(" | ")
        );
    }
    print_work(&heats, &sets);
    Ok(())
}

/// The peers that are not the mark, each against our solve with the same set.
pub fn others(python: &Python) -> Result<()> {
    table("Other solvers", &["Model", "Peer", "Fastest setting", "Seconds", "× rmdp", "Largest difference"]);
    let (garnet, grid) = sized(("garnet:10000x8x32", "grid:200x200"), ("garnet:100x8x8", "grid:12x12"));
    let intervals = LInfinity::new(INTERVAL_RADIUS)?;
    let races: [(_, _, &dyn UncertaintySet); 3] =
        [(garnet, "mdpsolver", &Nominal), (grid, "mdpsolver", &Nominal), (grid, "storm", &intervals)];
    for (spec, peer, set) in races {
        let model = builtin(spec)?;
        let (ours, solution) = race(ROUNDS, &[()], |()| solve(&model, set, DISCOUNTED))?.remove(0);
        let Timing { program, setting, seconds, difference } =
            python.time(peer, &Task::new(&solution.values)?.with_model(&model)?)?;
        println!(
            "| `{spec}` | {program} | {setting} | {seconds:.3} | {:.0} | {difference:.1e} |",
            seconds / ours
        );
    }
    Ok(())
}
