//! Explanations, warm starts, comparisons under a file's own set, and heat maps.

use serde_json::Value;

use crate::{COSTS, Folder, assert_values, values};

fn column(result: &Value, key: &str) -> Vec<f64> {
    result["pairs"].as_array().unwrap().iter().map(|pair| pair[key].as_f64().unwrap()).collect()
}

fn bet() -> Folder {
    Folder::with_model(COSTS, "up,run,up,0.9,0 up,run,down,0.1,10 up,stop,down,1,4")
}

#[test]
fn the_figures_of_a_bet_are_its_closed_forms() {
    let folder = bet();
    let command = "explain model.csv --discount 0.5 --set tv:0.1 --initial up";
    let result = folder.json(&format!("{command} --out pairs.csv"));
    let (robust, nominal) = (2.0 / (1.0 - 0.4), 1.0 / (1.0 - 0.45));
    let truths = [
        ("value", [robust, 4.0 + 0.05 * robust]),
        ("visits", [1.0 / 0.6, 0.0]),
        ("price", [robust - nominal, 0.0]),
    ];
    for (key, truth) in truths {
        assert!(
            column(&result, key).iter().zip(truth).all(|(found, truth)| (found - truth).abs() < 1e-7),
            "{key}"
        );
    }
    assert!((result["nominal_value"].as_f64().unwrap() - nominal).abs() < 1e-7);
    assert!(folder.read("pairs.csv").starts_with("state,action,value,visits,price\nup,run,3.33"));
    let text = folder.text(command);
    assert!(text.contains("100.0%") && text.contains("0.833"), "{text}");
}

#[test]
fn a_given_policy_is_explained() {
    let folder = bet();
    folder.write("policy.csv", "state,action\nup,stop\n");
    let result = folder.json(
        "explain model.csv --discount 0.5 --set tv:0.1 --support listed --initial up --policy policy.csv",
    );
    assert_eq!((column(&result, "visits"), column(&result, "price")), (vec![0.0, 1.0], vec![0.0, 0.0]));
    assert!((column(&result, "value")[0] - (2.0 + 0.4 * 4.0)).abs() < 1e-7);
}

#[test]
fn a_solve_from_its_own_result_takes_fewer_sweeps() {
    let folder = Folder::new();
    for criterion in ["--discount 0.99", "--average"] {
        let command = format!("solve garnet.csv {criterion} --set kl:0.1");
        let cold = folder.json(&format!("{command} --values first.csv"));
        let warm = folder.json(&format!("{command} --warm-start first.csv"));
        assert_values(&warm, &values(&cold));
        assert!(warm["iterations"].as_u64() < cold["iterations"].as_u64());
    }
    folder.fails(2, "solve garnet.csv --horizon 3 --warm-start first.csv", &["--warm-start"]);
}

#[test]
fn a_file_s_own_set_is_compared() {
    let folder = Folder::with_model(
        "state,action,next_state,probability,lower,upper,cost",
        "up,run,up,0.9,0.7,0.95,0 up,run,down,0.1,0.05,0.3,10 up,stop,down,1,1,1,4",
    );
    let text = folder.text("compare model.csv --discount 0.5 --initial up");
    // Running costs 1 / 0.55 as estimated and 3 / 0.65 at worst, where stopping costs 4.
    assert!(text.contains("1.818") && text.contains("4.615"), "{text}");
    folder.fails(2, "compare garnet.csv --discount 0.5", &["--set", "--radii"]);
}

#[test]
fn pairs_of_coordinates_and_horizons_make_heat_maps() {
    let folder = Folder::with_model(
        COSTS,
        r#""(0,a)",<go>,"(0,b)",1,1 "(0,b)",<go>,"(1,a)",1,2 "(1,a)",wait,"(1,b)",1,3"#,
    );
    folder.text("solve model.csv --discount 0.9 --plot grid.svg");
    let grid = folder.read("grid.svg");
    assert!(grid.contains("second coordinate") && grid.contains("&lt;go&gt;"));
    folder.text("solve garnet.csv --horizon 5 --plot steps.svg");
    assert!(folder.read("steps.svg").lines().any(|line| line.trim() == "step"));
}
