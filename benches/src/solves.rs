//! Solves beside one another: each set, criterion and number of threads against a plainer one.

use anyhow::{Result, ensure};

use rmdp::planning::Solution;

use rmdp::core::sets::Support;
use rmdp::{ModelOptions, Rectangularity, Request};

use crate::harness::{TOLERANCE, at_least, on_threads, sized, table};
use crate::timer::time;

const BALLS: [&str; 7] =
    ["nominal", "contamination:0.1", "tv:0.1", "linf:0.02", "chi2:0.1", "cvar:0.9", "kl:0.1"];

fn garnet() -> &'static str {
    sized("garnet:10000x8x32", "garnet:100x8x8")
}

fn grid() -> &'static str {
    sized("grid:200x200", "grid:12x12")
}

/// A built-in model and a request, with the words for them.
struct Case {
    model: &'static str,
    request: Request,
    name: String,
}

impl Case {
    fn new(model: &'static str, request: Request, set: &str) -> Result<Self> {
        let criterion =
            request.criterion.discount.map_or("average".into(), |discount| format!("discount {discount}"));
        Ok(Self {
            model,
            request: request.with_set(set.parse()?),
            name: format!("{model}, {criterion}, {set}"),
        })
    }

    fn discounted(model: &'static str, set: &str) -> Result<Self> {
        Self::new(model, Request::discounted(0.99), set)
    }
}

/// Times the solve of a case. Building the set is part of it.
fn timed(group: &str, Case { model, request, name }: &Case, threads: usize) -> Result<(f64, Solution)> {
    let file = ModelOptions::new(model).load()?.file;
    on_threads(threads, || {
        time(group, &format!("{name}, {threads} threads"), || {
            let task = request.prepare(file.clone())?;
            let solution = rmdp::planning::Solver::new().tolerance(TOLERANCE).solve(&task.problem(None)?)?;
            ensure!(solution.converged(), "the solve {}", solution.stop);
            Ok(solution)
        })
    })?
}

/// Prints a table with a row for each case, and its time over that of the first in its series.
fn compare(
    group: &str,
    series: impl IntoIterator<Item = impl IntoIterator<Item = Result<Case>>>,
) -> Result<()> {
    let mut rows = Vec::new();
    for cases in series {
        let mut first = None;
        for case in cases {
            let case = case?;
            let (seconds, solution) = timed(group, &case, 1)?;
            let (ratio, rows_read) = (
                seconds / *first.get_or_insert(seconds),
                solution.rows_read as f64 / solution.values.len() as f64,
            );
            rows.push(format!(
                "| {} | {:.1} | {} | {rows_read:.1} | {ratio:.2} |",
                case.name,
                1e3 * seconds,
                solution.iterations
            ));
        }
    }
    table("Error 1e-6, one thread", &["Problem", "ms", "Sweeps", "Rows read a state", "× the first"]);
    println!("{}", rows.join("\n"));
    Ok(())
}

pub fn discounted() -> Result<()> {
    compare("discounted", [garnet(), grid()].map(|model| BALLS.map(|set| Case::discounted(model, set))))
}

pub fn average() -> Result<()> {
    compare("average", [BALLS.map(|set| Case::new(garnet(), Request::average(), set))])
}

pub fn wasserstein() -> Result<()> {
    let cases = |model| ["tv:0.1", "wasserstein:0.1"].map(|set| Case::discounted(model, set));
    compare("wasserstein", [garnet(), grid()].map(cases))
}

pub fn s_rectangular() -> Result<()> {
    let shared = |mut case: Case| {
        case.request.set.rectangular = Some(Rectangularity::State);
        Case { name: case.name + ", s-rectangular", ..case }
    };
    let both = |model, set| [Case::discounted(model, set), Case::discounted(model, set).map(shared)];
    let cases = |model| ["tv:0.1", "kl:0.1", "chi2:0.1"].map(|set| both(model, set));
    compare("s-rectangular", [garnet(), grid()].into_iter().flat_map(cases))
}

pub fn patience() -> Result<()> {
    let case = |discount, set, support| {
        let mut request = Request::discounted(discount);
        request.set.support = support;
        Case::new(grid(), request, set)
    };
    let sets = [("nominal", None), ("tv:0.1", Some(Support::Listed))];
    compare(
        "patience",
        sets.map(|(set, support)| [0.99, 0.9999].map(|discount| case(discount, set, support))),
    )
}

pub fn threads() -> Result<()> {
    let mut rows = Vec::new();
    for model in sized(
        ["garnet:50000x8x32", "garnet:100000x4x8", "grid:300x300"],
        ["garnet:1000x8x32", "garnet:2000x4x8", "grid:30x30"],
    ) {
        for set in ["nominal", "kl:0.1"] {
            let case = Case::discounted(model, set)?;
            let ((one, alone), (two, together)) = (timed("threads", &case, 1)?, timed("threads", &case, 2)?);
            ensure!(alone == together, "the result on {model} depends on the number of threads");
            rows.push(format!(
                "| `{model}` | `{set}` | {:.0} | {:.0} | {} |",
                1e3 * one,
                1e3 * two,
                at_least(one / two, 1.6)
            ));
        }
    }
    table(
        "Discount 0.99, error 1e-6; the results are identical",
        &["Model", "Set", "One thread, ms", "Two threads, ms", "Speed-up"],
    );
    println!("{}", rows.join("\n"));
    Ok(())
}
