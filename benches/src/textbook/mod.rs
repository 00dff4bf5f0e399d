//! Every structured family under every criterion that applies and every set, at sizes from 100 to 100,000.
//!
//! `RMDP_ONLY` chooses the family, size, criterion and set, as in `RMDP_ONLY="river * average kl|tv"`.

pub mod families;
#[cfg(test)]
mod tests;

use std::ops::ControlFlow;
use std::time::Instant;

use anyhow::Result;
use rmdp::core::sets::*;
use rmdp::core::{Model, Objective, UncertaintySet};
use rmdp::planning::{Criterion, Problem, Solution, Solver, blackwell};

use self::families::{FAMILIES, Family};
use crate::harness::{DISCOUNTED, at_most, race, sized, table};

const RADIUS: f64 = 0.05;
/// A cell that takes under this many seconds, and grows too much in a single run, is timed again: the two sizes race
/// for this many rounds.
const BRIEF: f64 = 4.0;
const ROUNDS: usize = 5;
const MOST_SECONDS: f64 = 120.0;

type Set = Box<dyn UncertaintySet>;

fn sets(model: &Model) -> Result<Vec<(&'static str, Set)>> {
    let nominal = &model.parts().probabilities;
    let (lower, upper) = nominal.iter().map(|p| (0.9 * p, (1.1 * p).min(1.0))).unzip();
    // Each row leans to its first outcomes, and to its last.
    let leaning = |pair| {
        let row = model.probabilities(pair);
        [-RADIUS, RADIUS].into_iter().flat_map(move |tilt| {
            let weights =
                row.iter().enumerate().map(move |(i, p)| p * (1.0 + tilt * i as f64 / row.len() as f64));
            let total: f64 = weights.clone().sum();
            weights.map(move |weight| weight / total)
        })
    };
    let scenarios = Scenarios::new(
        model,
        &vec![2; model.pair_count()],
        (0..model.pair_count()).flat_map(leaning).collect(),
    )?;
    let wasserstein = Wasserstein::new(RADIUS, model.geometry().expect("the states are numbered"))?;
    Ok(vec![
        ("nominal", Box::new(Nominal)),
        ("contamination", Box::new(Contamination::new(RADIUS)?)),
        ("contamination-listed", Box::new(Contamination::new(RADIUS)?.with_support(Support::Listed))),
        ("tv", Box::new(TotalVariation::new(RADIUS)?)),
        ("tv-listed", Box::new(TotalVariation::new(RADIUS)?.with_support(Support::Listed))),
        ("chi2", Box::new(ChiSquare::new(RADIUS)?)),
        ("kl", Box::new(KullbackLeibler::new(RADIUS)?)),
        ("linf", Box::new(LInfinity::new(RADIUS)?)),
        ("cvar", Box::new(Cvar::new(0.8)?)),
        ("interval", Box::new(Interval::new(model, lower, upper)?)),
        ("scenarios", Box::new(scenarios)),
        ("wasserstein-listed", Box::new(wasserstein.clone().with_support(Support::Listed))),
        ("wasserstein", Box::new(wasserstein)),
        ("s-tv", Box::new(SRectangular::total_variation(RADIUS, Support::Full)?)),
        ("s-tv-listed", Box::new(SRectangular::total_variation(RADIUS, Support::Listed)?)),
        ("s-kl", Box::new(SRectangular::kullback_leibler(RADIUS)?)),
        ("s-chi2", Box::new(SRectangular::chi_square(RADIUS)?)),
    ])
}

fn criteria(family: &Family, model: &Model) -> Vec<(&'static str, Criterion)> {
    let last = model.state_count() - 1;
    let reach = |objective| Criterion::Reach { target: vec![last], avoid: vec![0], objective, horizon: None };
    let mut criteria = vec![
        ("discount", DISCOUNTED),
        ("patient", Criterion::Discounted { discount: 0.9999 }),
        ("horizon", Criterion::FiniteHorizon { horizon: 20, discount: 1.0 }),
        ("average", Criterion::AVERAGE),
        ("reach-least", reach(Objective::Minimize)),
        ("reach-most", reach(Objective::Maximize)),
    ];
    match family.name {
        "layered" | "gambler" | "fishery" => criteria.push(("total", Criterion::Total)),
        "machine" | "river" => criteria.push(("until", Criterion::Until { target: vec![last] })),
        // These earn on their way, so no cost until a target has a lower bound.
        "pricing" | "savings" | "storage" => {}
        _ => criteria.push(("until", Criterion::Until { target: vec![0] })),
    }
    criteria
}

struct Cell {
    criterion: &'static str,
    set: &'static str,
    seconds: f64,
    solution: Solution,
    line: String,
}

/// Whether each word of `description` is among those that the filter has in its place.
fn is_wanted(description: &str) -> bool {
    let only = std::env::var("RMDP_ONLY").unwrap_or_default();
    let is_met = |(words, own): (&str, &str)| words == "*" || words.split('|').any(|word| word == own);
    only.split_whitespace().zip(description.split(' ')).all(is_met)
}

fn solve(problem: &Problem<'_>) -> Result<Solution> {
    let start = Instant::now();
    let mut solver = Solver::new().observer(|_| match start.elapsed().as_secs_f64() < MOST_SECONDS {
        true => ControlFlow::Continue(()),
        false => ControlFlow::Break(()),
    });
    Ok(solver.solve(problem)?)
}

/// The cells of `family` at one size. The criteria that run until something happens take listed sets only.
fn cells(family: &Family, size: usize) -> Result<Vec<Cell>> {
    if !is_wanted(&format!("{} {size}", family.name)) {
        return Ok(Vec::new());
    }
    let (model, mut cells) = (family.model(size), Vec::new());
    for (set_name, set) in sets(&model)? {
        for (name, criterion) in criteria(family, &model) {
            let applies = !criterion.is_stopping()
                || set.allowed_support() == Support::Listed && set.shared_budget().is_none();
            let description = format!("{} {size} {name} {set_name}", family.name);
            if !applies || !is_wanted(&description) {
                continue;
            }
            let problem = Problem::new(&model, &*set, criterion)?;
            let (seconds, solution) = race(1, &[problem], solve)?.remove(0);
            let Solution { stop, iterations, error_bound, .. } = &solution;
            let bound = error_bound.unwrap_or(f64::INFINITY);
            let line =
                format!("{description}: {seconds:.4} s, {iterations} sweeps, {stop}, bound {bound:.1e}");
            eprintln!("{line}");
            cells.push(Cell { criterion: name, set: set_name, seconds, solution, line });
        }
    }
    Ok(cells)
}

/// The largest ratio of a certified cell's time at the second of two `sizes` to that at the first, with the cell's name.
fn largest_growth(family: &Family, sizes: [usize; 2], cells: [&[Cell]; 2]) -> Result<(f64, String)> {
    if cells.iter().any(|cells| cells.is_empty()) {
        return Ok(Default::default());
    }
    let models = sizes.map(|size| family.model(size));
    let (sets, mut largest) = ([sets(&models[0])?, sets(&models[1])?], (0.0, String::new()));
    for (small, large) in cells[0].iter().zip(cells[1]).filter(|(_, large)| large.solution.converged()) {
        let (name, mut growth) =
            (format!("{} {}", large.criterion, large.set), large.seconds / small.seconds);
        if growth > family.growth_limit() && large.seconds < BRIEF {
            let problem = |size: usize| {
                let set = sets[size].iter().find(|(name, _)| *name == large.set).expect("the cell has a set");
                let criterion =
                    criteria(family, &models[size]).into_iter().find(|(name, _)| *name == large.criterion);
                Problem::new(&models[size], &*set.1, criterion.expect("the cell has a criterion").1)
            };
            let times = race(ROUNDS, &[problem(0)?, problem(1)?], solve)?;
            growth = times[1].0 / times[0].0;
            eprintln!(
                "{} growth {name}: {:.4} s and {:.4} s, {growth:.1}-fold",
                family.name, times[0].0, times[1].0
            );
        }
        largest = if growth > largest.0 { (growth, name) } else { largest };
    }
    Ok(largest)
}

/// The largest ratio of `blackwell`'s time to that of the average-cost solve, with its set.
fn slowest_blackwell(family: &Family, size: usize, cells: &[Cell]) -> Result<(f64, &'static str)> {
    if cells.is_empty() {
        return Ok((0.0, "-"));
    }
    let (model, mut slowest) = (family.model(size), (0.0, "-"));
    for (name, set) in sets(&model)? {
        let is_solved = cells.iter().any(|cell| (cell.criterion, cell.set) == ("average", name));
        if !is_solved || !is_wanted(&format!("{} {size} blackwell {name}", family.name)) {
            continue;
        }
        let problem = Problem::new(&model, &*set, Criterion::AVERAGE)?;
        let check = |problem: &Problem<'_>| Ok(blackwell(problem, |_| ControlFlow::Continue(()))?.stop);
        let (seconds, stop) = race(1, std::slice::from_ref(&problem), check)?[0];
        let ratio = seconds / race(2, &[problem], solve)?[0].0;
        eprintln!("{} {size} blackwell {name}: {seconds:.4} s, {ratio:.0} times, {stop}", family.name);
        let ratio = if stop == rmdp::core::Stop::Converged { ratio } else { f64::INFINITY };
        slowest = if ratio > slowest.0 { (ratio, name) } else { slowest };
    }
    Ok(slowest)
}

pub fn run() -> Result<()> {
    let sizes = sized([100, 1000, 10_000, 100_000], [20, 40, 80, 160]);
    let columns = [
        "Family",
        "Certified",
        "Most sweeps",
        "Slowest at the largest size, s",
        "Largest growth to it",
        "`blackwell` ÷ average",
    ];
    table("Textbook families", &columns);
    let mut uncertified = Vec::new();
    for family in &FAMILIES {
        let by_size = sizes.iter().map(|&size| cells(family, size)).collect::<Result<Vec<_>>>()?;
        let all = || by_size.iter().flatten();
        uncertified.extend(all().filter(|cell| !cell.solution.converged()).map(|cell| cell.line.clone()));
        let (growth, grown) = largest_growth(family, [sizes[2], sizes[3]], [&by_size[2], &by_size[3]])?;
        let (ratio, set) = slowest_blackwell(family, sizes[2], &by_size[2])?;
        println!(
            "| {} | {} of {} | {} | {:.2} | {} ({grown}) | {} ({set}) |",
            family.name,
            all().filter(|cell| cell.solution.converged()).count(),
            all().count(),
            all().map(|cell| cell.solution.iterations).max().unwrap_or(0),
            by_size[3].iter().map(|cell| cell.seconds).fold(0.0, f64::max),
            at_most(growth, family.growth_limit()),
            at_most(ratio, 100.0),
        );
    }
    println!("\nNot certified:\n\n{}", uncertified.join("\n"));
    Ok(())
}
