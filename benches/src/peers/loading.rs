//! Loading a model file against `pandas.read_csv`.

use std::fs;

use anyhow::{Result, ensure};
use rmdp::io::{ReadOptions, read_model, write_model};

use super::ROUNDS;
use super::python::Python;
use super::task::Task;
use crate::harness::{at_most, builtin, cores, distance, on_threads, race, sized, table};

pub fn run(python: &Python) -> Result<()> {
    let spec = sized("garnet:10000x8x24", "garnet:100x8x24");
    let model = builtin(spec)?;
    let probabilities = &model.parts().probabilities;
    let task = Task::new(probabilities)?;
    let path = task.folder().join("model.csv");
    write_model(&path, &rmdp::io::ModelFile::new(model.clone()), None)?;

    let threads = [1, cores()];
    let ours = race(ROUNDS, &threads, |&threads| {
        Ok(on_threads(threads, || read_model(&path, &ReadOptions::default()))??.model)
    })?;
    let pandas = python.time("pandas", &task)?;
    table(
        &format!("Loading `{spec}` from a CSV file of {:.0} MB", fs::metadata(&path)?.len() as f64 / 1e6),
        &["Reader", "Threads", "Seconds", "× pandas (target 0.5)"],
    );
    println!("| {}, {} | 1 | {:.3} | 1 |", pandas.program, pandas.setting, pandas.seconds);
    for (threads, (seconds, loaded)) in threads.iter().zip(ours) {
        let read = &loaded.parts().probabilities;
        ensure!(
            loaded.parts().targets == model.parts().targets && distance(read, probabilities) < 1e-12,
            "the file was read as another model"
        );
        println!("| rmdp | {threads} | {seconds:.3} | {} |", at_most(seconds / pandas.seconds, 0.5));
    }
    Ok(())
}
