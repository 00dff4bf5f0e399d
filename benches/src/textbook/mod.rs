//! Every structured family under every criterion that applies and every set, at sizes from 100 to 100,000.
//!
//! `RMDP_ONLY` chooses the family, size, criterion and set, as in `RMDP_ONLY="river * average kl|tv"`.

pub mod families;
#[cfg(test)]
mod tests;

use std::ops::ControlFlow;
use std::time::Instant;

use anyhow::Result;
use rmdp_core::sets::*;
use rmdp_core::{Model, Objective, UncertaintySet};
use rmdp_planning::{Criterion, Problem, Solution, Solver, blackwell};

use self::families::{FAMILIES, Family};
use crate::harness::{DISCOUNTED, at_most, race, sized, table};

const RADIUS: f64 = 0.05;
/// A cell that takes less than this is timed again, and too little to compare growth by.
const BRIEF: f64 = 0.1;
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
            let solve = |_: &()| {
                let start = Instant::now();
                let in_time = |_: &_| {
                    if start.elapsed().as_secs_f64() < MOST_SECONDS {
                        ControlFlow::Continue(())
                    } else {
                        ControlFlow::Break(())
                    }
                };
                Ok(Solver::new().observer(|progress| in_time(&progress.iteration)).solve(&problem)?)
            };
            let (mut seconds, solution) = race(1, &[()], solve)?.remove(0);
            if seconds < BRIEF && size >= 10_000 {
                seconds = race(2, &[()], solve)?[0].0.min(seconds);
            }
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

/// The largest ratio of `blackwell`'s time to that of the average-cost solve, with its set.
fn slowest_blackwell(family: &Family, size: usize, cells: &[Cell]) -> Result<(f64, &'static str)> {
    if cells.is_empty() {
        return Ok((0.0, "-"));
    }
    let (model, mut slowest) = (family.model(size), (0.0, "-"));
    for (name, set) in sets(&model)? {
        let average = cells.iter().find(|cell| (cell.criterion, cell.set) == ("average", name));
        let Some(average) =
            average.filter(|_| is_wanted(&format!("{} {size} blackwell {name}", family.name)))
        else {
            continue;
        };
        let problem = Problem::new(&model, &*set, Criterion::AVERAGE)?;
        let (seconds, check) =
            race(1, &[()], |()| Ok(blackwell(&problem, |_| ControlFlow::Continue(()))?))?.remove(0);
        eprintln!(
            "{} {size} blackwell {name}: {seconds:.4} s, {:.0} times, {}",
            family.name,
            seconds / average.seconds,
            check.stop
        );
        let ratio =
            if check.stop == rmdp_core::Stop::Converged { seconds / average.seconds } else { f64::INFINITY };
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
        let growths = by_size[2].iter().zip(&by_size[3]).filter(|(_, large)| large.solution.converged());
        let (growth, grown) = growths
            .map(|(small, large)| {
                (large.seconds / small.seconds, format!("{} {}", large.criterion, large.set))
            })
            .max_by(|a, b| a.0.total_cmp(&b.0))
            .unwrap_or_default();
        let (ratio, set) = slowest_blackwell(family, sizes[2], &by_size[2])?;
        println!(
            "| {} | {} of {} | {} | {:.2} | {} ({grown}) | {} ({set}) |",
            family.name,
            all().filter(|cell| cell.solution.converged()).count(),
            all().count(),
            all().map(|cell| cell.solution.iterations).max().unwrap_or(0),
            by_size[3].iter().map(|cell| cell.seconds).fold(0.0, f64::max),
            at_most(growth, if family.is_planar { 40.0 } else { 20.0 }),
            at_most(ratio, 100.0),
        );
    }
    println!("\nNot certified:\n\n{}", uncertified.join("\n"));
    Ok(())
}
