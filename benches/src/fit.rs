//! Fitting a long log against a short one of the same model: time follows the log, memory does not.
//! Also improving on a long log.

use std::fs;
use std::ops::ControlFlow;
use std::path::Path;
use std::time::Instant;

use anyhow::Result;
use rmdp::{FitRequest, ImproveRequest, LogOptions, Request, SimulateRequest};

use crate::harness::{builtin, peak_bytes, sized, table};

const MODEL: &str = "garnet:200x4x8";

pub fn run() -> Result<()> {
    let (model, folder) = (builtin(MODEL)?, tempfile::tempdir()?);
    let log = folder.path().join("log.csv");
    table(&format!("Fitting a log of {MODEL}"), &["rows", "file, MB", "seconds", "peak memory, MB"]);
    for rows in sized([100_000, 10_000_000], [1000, 10_000]) {
        SimulateRequest { samples: Some(rows), ..Default::default() }.write(
            &model.clone().into(),
            None,
            &log,
            || ControlFlow::Continue(()),
        )?;
        // Linux forgets the process's peak so far when told "5".
        let measurable = fs::write("/proc/self/clear_refs", "5").is_ok();
        let start = Instant::now();
        FitRequest::new(&log).run()?;
        let seconds = start.elapsed().as_secs_f64();
        let peak =
            peak_bytes().filter(|_| measurable).map_or("unknown".into(), |peak| format!("{:.1}", peak / 1e6));
        println!("| {rows} | {:.1} | {seconds:.3} | {peak} |", fs::metadata(&log)?.len() as f64 / 1e6);
    }
    improve(&log)
}

/// Reading a log, and improving on it under each criterion.
fn improve(log: &Path) -> Result<()> {
    let rows = sized(1_000_000, 2000);
    table(
        &format!("Improving on a log of {rows} rows"),
        &["model", "reading, s", "discount 0.99", "average", "horizon 50"],
    );
    for name in sized(["garnet:1000x10x50", "garnet:1000x4x8", "grid:32x32"], ["garnet:10x2x3"; 3]) {
        SimulateRequest { samples: Some(rows), horizon: Some(100), ..Default::default() }.write(
            &builtin(name)?.into(),
            None,
            log,
            || ControlFlow::Continue(()),
        )?;
        let start = Instant::now();
        let loaded = LogOptions::new(log).load()?;
        print!("| {name} | {:.2} |", start.elapsed().as_secs_f64());
        for request in [Request::discounted(0.99), Request::average(), Request::horizon(50)] {
            let start = Instant::now();
            ImproveRequest::new(request.criterion).improve(&loaded)?;
            print!(" {:.2} |", start.elapsed().as_secs_f64());
        }
        println!();
    }
    Ok(())
}
