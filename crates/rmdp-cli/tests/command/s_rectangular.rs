//! One radius shared among a state's actions.

use crate::reference::cases;
use crate::{COSTS, Folder, assert_values, bound, error, size, values};

#[test]
fn reference_policies_are_randomised_and_evaluate_to_the_reference_values() {
    let folder = Folder::new();
    let mut cases = cases(&folder);
    cases.retain(|(command, _)| command.contains("--rectangular s"));
    assert_eq!(cases.len(), 4);
    for (command, truth) in cases {
        let solved = folder.json(&format!("{command} --out policy.csv"));
        assert!(solved["policy"].as_array().unwrap().iter().any(|choice| choice.is_object()), "{command}");
        let evaluated = folder.json(&command.replacen("solve", "evaluate --policy policy.csv", 1));
        assert_values(&evaluated, &truth);
    }
}

#[test]
fn policies_keep_their_values_under_a_horizon_and_average_cost() {
    let folder = Folder::new();
    for criterion in ["--horizon 4", "--average"] {
        for set in ["l1:0.8", "kl:0.5", "chi2:0.8"] {
            let problem = format!("small.csv {criterion} --set {set} --rectangular s");
            let solved = folder.json(&format!("solve {problem} --out policy.csv"));
            let evaluated = folder.json(&format!("evaluate {problem} --policy policy.csv"));
            let (values, bound) = (values(&solved), bound(&solved) + bound(&evaluated));
            assert!(error(&evaluated, &values) <= bound && bound <= 1e-6 * size(&values), "{problem}");
        }
    }
}

/// Two equal coin tosses, which cost 1 on heads.
fn two_coins() -> Folder {
    Folder::with_model(COSTS, "s,a,heads,0.5,1 s,a,tails,0.5,0 s,b,heads,0.5,1 s,b,tails,0.5,0")
}

#[test]
fn two_equal_actions_are_mixed_evenly_and_halve_the_radius() {
    let (folder, command) = (two_coins(), "solve model.csv --discount 0.9 --set tv:0.2 --support listed");
    assert_values(&folder.json(&format!("{command} --rectangular sa")), &[0.7, 0.0, 0.0]);
    assert_values(&folder.json(&format!("{command} --rectangular s")), &[0.6, 0.0, 0.0]);
    let text = folder.text(&format!("{command} --rectangular s --plot mixed.svg"));
    assert!(text.contains("s-rectangular") && text.contains("a (0.500), b (0.500)"), "{text}");
    assert!(folder.read("mixed.svg").contains("likeliest action"));
}

#[test]
fn compare_shows_what_randomising_gains() {
    let command = "compare model.csv --discount 0.9 --set tv --radii 0.2 --support listed --rectangular s";
    let row = &two_coins().json(command)["radii"][0];
    assert_values(&row["robust_policy"]["worst_case"], &[0.6, 0.0, 0.0]);
    assert_values(&row["nominal_policy"]["worst_case"], &[0.7, 0.0, 0.0]);
}

#[test]
fn blackwell_finds_the_gain_of_the_shared_set() {
    let (folder, problem) = (Folder::new(), "small.csv --set tv:0.4 --rectangular s");
    let gains = values(&folder.json(&format!("solve {problem} --average")));
    // The best mixture moves with the discount, so there need be no threshold, nor exit status 0.
    let output = folder.command(&format!("blackwell {problem} --json")).output().unwrap();
    assert_values(&serde_json::from_slice(&output.stdout).unwrap(), &gains);
}

#[test]
fn what_cannot_share_a_radius_is_refused() {
    let folder = Folder::with_model(&format!("{COSTS},tv_radius"), "s,a,s,1,1,0.1");
    for command in [
        "solve small.csv",
        "solve small.csv --set nominal",
        "solve small.csv --set contamination:0.1",
        "solve interval.csv",
        "solve model.csv",
        "compare small.csv --set linf --radii 0.1",
        "learn small.csv --algorithm plug-in --set tv:0.1 --samples 100",
    ] {
        folder.fails(2, &format!("{command} --discount 0.9 --rectangular s"), &["--rectangular"]);
    }
}
