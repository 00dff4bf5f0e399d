//! Policies, coordinates, features, logs and tables of successors.

#![no_main]

use std::sync::LazyLock;

use rmdp::{FitRequest, Input};
use rmdp_core::{DecisionRule, Model};
use rmdp_io::Format;

static PUMP: LazyLock<Model> = LazyLock::new(|| {
    rmdp_fuzz::model("pump.csv", Format::Csv, include_bytes!("../../../docs/examples/pump.csv"))
        .unwrap()
        .model
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let path = rmdp_fuzz::file("table.csv", bytes);
    if let Ok((policy, _)) = rmdp_io::read_open_policy(&path, &PUMP, "(unknown)") {
        policy.rules().iter().for_each(|rule| rule.check(&PUMP).unwrap());
    }
    let _ = rmdp_io::read_coordinates(&path, &PUMP);
    let _ = rmdp_io::read_features(&path);
    let _ = rmdp_io::read_start(&path, &PUMP);
    let _ = rmdp_io::read_terminal_values(&path, &PUMP);
    let columns = rmdp_io::Columns::default();
    let _ = rmdp_io::read_trajectories(&path, &columns, &PUMP, &DecisionRule::uniform(&PUMP), None);
    let successors = (bytes.len() & 1 == 1).then(|| path.clone());
    let _ = FitRequest { successors: successors.map(Input::File), ..FitRequest::new(path) }.run();
});
