//! Values computed independently, from dual formulas checked by a conic solver.

use serde_json::Value;

use crate::{Folder, bound, error, size, values};

/// The share of their size to which the reference values are stated to be good.
fn accuracy(command: &str) -> f64 {
    if command.contains("--rectangular s") { 1e-7 } else { 1e-9 }
}

pub fn cases(folder: &Folder) -> Vec<(String, Vec<f64>)> {
    let file: Value = serde_json::from_str(&folder.read("cases.json")).unwrap();
    let cases = file["cases"].as_array().unwrap().iter();
    cases.map(|case| (case["command"].as_str().unwrap().to_owned(), values(case))).collect()
}

#[test]
fn both_methods_match_every_reference_case_with_a_bound_that_covers_the_error() {
    let folder = Folder::new();
    let cases = cases(&folder);
    assert_eq!(cases.len(), 69);
    for (command, truth) in cases {
        for method in ["", "--method vi"] {
            let result = folder.json(&format!("{command} {method}"));
            let (error, size) = (error(&result, &truth), size(&truth));
            assert_eq!(result["converged"], true, "{command} {method}");
            let bound = bound(&result);
            assert!(error.max(bound) <= 1e-6 * size, "{command} {method}: error {error}, bound {bound}");
            assert!(error <= bound + accuracy(&command) * size, "{command} {method}: {error} > {bound}");
        }
    }
}

#[test]
fn one_iteration_exits_3_with_a_bound_that_covers_the_error() {
    let folder = Folder::new();
    let on_garnet = |(command, _): &(String, _)| command.contains("garnet.csv");
    for (command, truth) in cases(&folder).into_iter().filter(on_garnet) {
        let output =
            folder.exits(3, &format!("{command} --method value-iteration --max-iterations 1 --json"));
        let result: Value = serde_json::from_slice(&output.stdout).unwrap();
        assert_eq!((&result["converged"], &result["iterations"]), (&false.into(), &1.into()), "{command}");
        assert!(error(&result, &truth) <= bound(&result) + accuracy(&command) * size(&truth), "{command}");
    }
}

#[test]
fn the_limit_method_comes_close_to_every_garnet_gain() {
    let folder = Folder::new();
    let mut cases = cases(&folder);
    cases.retain(|(command, _)| command.contains("garnet.csv") && command.contains("--average"));
    assert!(!cases.is_empty());
    for (command, truth) in cases {
        let result = folder.json(&format!("{command} --method limit"));
        let error = error(&result, &truth);
        assert!(error <= 2e-3, "{command}: error {error}");
        assert!(error <= bound(&result) + accuracy(&command) * size(&truth), "{command}");
    }
}
