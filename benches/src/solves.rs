//! Solves beside one another: each set, criterion and number of threads against a plainer one.

use anyhow::{Result, ensure};

use rmdp_planning::Solution;

use crate::harness::{Question, TOLERANCE, at_least, on_threads, sized, table};
use crate::timer::time;

const BALLS: [&str; 7] =
    ["nominal", "contamination:0.1", "tv:0.1", "linf:0.02", "chi2:0.1", "cvar:0.9", "kl:0.1"];

fn garnet() -> &'static str {
    sized("garnet:10000x8x32", "garnet:100x8x8")
}

fn grid() -> &'static str {
    sized("grid:200x200", "grid:12x12")
}

/// Times the solve that these `arguments` of `rmdp solve` ask for. Building the set is part of it.
fn timed(group: &str, arguments: &str, threads: usize) -> Result<(f64, Solution)> {
    let Question { source, request } = Question::of(arguments.split(' '))?;
    let file = source.load()?.file;
    on_threads(threads, || {
        time(group, &format!("{arguments} --threads {threads}"), || {
            let task = request.prepare(file.clone().into())?;
            let solution = rmdp_planning::Solver::new().tolerance(TOLERANCE).solve(&task.problem(None)?)?;
            ensure!(solution.converged(), "the solve {}", solution.stop);
            Ok(solution)
        })
    })?
}

/// Prints a table with a row for each of `variants` of each of `bases`, and its time over that of the first variant.
fn compare(group: &str, bases: &[String], variants: &[String]) -> Result<()> {
    let mut rows = Vec::new();
    for base in bases {
        let mut first = None;
        for variant in variants {
            let (seconds, solution) = timed(group, &format!("{base} {variant}"), 1)?;
            let (ratio, rows_read) = (
                seconds / *first.get_or_insert(seconds),
                solution.rows_read as f64 / solution.values.len() as f64,
            );
            rows.push(format!(
                "| `{base}` | `{variant}` | {:.1} | {} | {rows_read:.1} | {ratio:.2} |",
                1e3 * seconds,
                solution.iterations
            ));
        }
    }
    table(
        "Error 1e-6, one thread",
        &["Problem", "Variant", "ms", "Sweeps", "Rows read a state", "× the first"],
    );
    println!("{}", rows.join("\n"));
    Ok(())
}

fn sets(names: &[&str]) -> Vec<String> {
    names.iter().map(|name| format!("--set {name}")).collect()
}

fn discounted_problems() -> [String; 2] {
    [garnet(), grid()].map(|model| format!("{model} --discount 0.99"))
}

pub fn discounted() -> Result<()> {
    compare("discounted", &discounted_problems(), &sets(&BALLS))
}

pub fn average() -> Result<()> {
    compare("average", &[format!("{} --average", garnet())], &sets(&BALLS))
}

pub fn wasserstein() -> Result<()> {
    compare("wasserstein", &discounted_problems(), &sets(&["tv:0.1", "wasserstein:0.1"]))
}

pub fn s_rectangular() -> Result<()> {
    let with_sets = |problem: &String| {
        sets(&["tv:0.1", "kl:0.1", "chi2:0.1"])
            .into_iter()
            .map(|set| format!("{problem} {set}"))
            .collect::<Vec<_>>()
    };
    let bases: Vec<_> = discounted_problems().iter().flat_map(with_sets).collect();
    compare("s-rectangular", &bases, &["--rectangular sa", "--rectangular s"].map(String::from))
}

pub fn patience() -> Result<()> {
    let bases =
        sets(&["nominal", "tv:0.1 --support listed"]).into_iter().map(|set| format!("{} {set}", grid()));
    compare(
        "patience",
        &bases.collect::<Vec<_>>(),
        &["--discount 0.99", "--discount 0.9999"].map(String::from),
    )
}

pub fn threads() -> Result<()> {
    let mut rows = Vec::new();
    for model in sized(
        ["garnet:50000x8x32", "garnet:100000x4x8", "grid:300x300"],
        ["garnet:1000x8x32", "garnet:2000x4x8", "grid:30x30"],
    ) {
        for set in ["nominal", "kl:0.1"] {
            let arguments = format!("{model} --discount 0.99 --set {set}");
            let ((one, alone), (two, together)) =
                (timed("threads", &arguments, 1)?, timed("threads", &arguments, 2)?);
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
