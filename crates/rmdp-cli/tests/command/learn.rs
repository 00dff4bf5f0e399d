//! `rmdp learn`, against `solve` and `evaluate`.

use std::fs;

use serde_json::Value;

use crate::{COSTS, Folder, error, size, values};

const CONTAMINATED: &str = "--discount 0.8 --set contamination:0.2";
const ANY_SET: [&str; 6] = ["q", "td", "mlmc-q", "rvi-q", "rvi-td", "plug-in"];
const POLICY: &str = "--policy garnet-policy.csv";

/// Each learner, with a problem on `garnet.csv` that it takes.
fn learners() -> Vec<(&'static str, String)> {
    let evaluated = format!("{CONTAMINATED} {POLICY}");
    let policy_methods = [
        "q",
        "policy-gradient",
        "smoothed-policy-gradient --parameterization softmax",
        "actor-critic",
        "smoothed-actor-critic --representation neural",
        "arpl",
        "rarl",
    ];
    let others = [
        ("td", evaluated.clone()),
        ("tdc", evaluated),
        ("q", "--discount 0.8 --set cvar:0.5".into()),
        ("q", "--average --set kl:0.2".into()),
        ("td", format!("--average --set tv:0.2 {POLICY}")),
        ("mlmc-q", "--discount 0.8 --set kl:0.2".into()),
        ("rvi-q", "--average --set tv:0.2".into()),
        ("rvi-td", format!("--average --set chi2:0.2 {POLICY}")),
        ("plug-in", "--discount 0.8 --set wasserstein:0.5".into()),
    ];
    policy_methods.map(|name| (name, CONTAMINATED.into())).into_iter().chain(others).collect()
}

fn timeless(mut result: Value) -> Value {
    result["seconds"].take();
    result
}

fn number(result: &Value, key: &str) -> f64 {
    result[key].as_f64().unwrap()
}

#[test]
fn every_learner_comes_near_the_planner() {
    let folder = Folder::new();
    for (algorithm, problem) in learners() {
        let verb = if problem.contains(POLICY) { "evaluate" } else { "solve" };
        let costs = if ANY_SET.contains(&algorithm) { "" } else { "--expected-costs" };
        let truth = values(&folder.json(&format!("{verb} garnet.csv {problem} {costs}")));
        let result =
            folder.json(&format!("learn garnet.csv --algorithm {algorithm} {problem} --samples 1e6"));
        assert_eq!((&result["samples"], &result["error_bound"]), (&1_000_000.into(), &Value::Null));
        let mean = truth.iter().sum::<f64>() / truth.len() as f64;
        assert!((number(&result, "exact_value") / mean - 1.0).abs() < 1e-6, "{algorithm}");
        if verb == "solve" {
            assert!(number(&result, "policy_value") < 1.05 * mean, "{algorithm}: {result}");
        }
        // The baselines' critics do not estimate worst-case values.
        if !matches!(algorithm, "arpl" | "rarl") {
            assert!(error(&result, &truth) < 0.05 * size(&truth), "{algorithm}: {result}");
        }
    }
}

#[test]
fn nature_reweights_the_costs_unless_they_are_averaged() {
    let (folder, problem) =
        (Folder::new(), "inventory:capacity=4,max-demand=5,max-order=3 --discount 0.9 --set kl:0.3");
    let truths = ["", "--expected-costs"].map(|costs| {
        let truth = values(&folder.json(&format!("solve {problem} {costs}")));
        for algorithm in ["q", "mlmc-q", "plug-in"] {
            let result =
                folder.json(&format!("learn {problem} {costs} --algorithm {algorithm} --samples 1e6"));
            assert!(error(&result, &truth) < 0.05 * size(&truth), "{algorithm} {costs}: {result}");
        }
        truth[0]
    });
    assert!(truths[0] > 1.2 * truths[1], "{truths:?}");
}

#[test]
fn each_setting_changes_the_run_and_is_held_to_on_resuming() {
    let folder = Folder::new();
    for (learner, setting) in [
        ("smoothed-actor-critic --discount 0.9", "--smoothing 2"),
        ("mlmc-q --discount 0.9", "--level-probability 0.7"),
        ("q --discount 0.9", "--exploration 0.3"),
        ("q --discount 0.9", "--behaviour garnet-policy.csv"),
        ("q --average", "--offset 1"),
        ("rvi-q --average", "--offset 1"),
    ] {
        let learn = format!("learn garnet.csv --set contamination:0.2 --samples 2e4 --algorithm {learner}");
        let set = folder.json(&format!("{learn} {setting} --save run.rmdp"));
        assert_ne!(values(&set), values(&folder.json(&learn)), "{setting}");
        let name = setting.split(' ').next().unwrap().trim_start_matches("--");
        folder.fails(1, &format!("{learn} --resume run.rmdp"), &[name]);
    }
}

#[test]
fn the_reported_policy_value_is_that_of_the_policy_written() {
    let folder = Folder::new();
    let result =
        folder.json(&format!("learn garnet.csv --algorithm q {CONTAMINATED} --samples 200 --out out.csv"));
    let truth = values(
        &folder.json(&format!("evaluate garnet.csv --policy out.csv {CONTAMINATED} --expected-costs")),
    );
    assert!((number(&result, "policy_value") - truth.iter().sum::<f64>() / truth.len() as f64).abs() < 1e-5);
    assert!(number(&result, "policy_value") > 1.01 * number(&result, "exact_value"));
}

#[test]
fn with_no_set_q_learns_the_nominal_values_of_states_that_the_start_cannot_reach() {
    let folder = Folder::with_model(COSTS, "a,x,a,1,1 b,x,b,1,5 c,x,end,0.5,2 c,x,c,0.5,2");
    let result = folder.json("learn model.csv --algorithm q --discount 0.5 --samples 200000");
    assert!(error(&result, &[2.0, 10.0, 2.0 / 0.75, 0.0]) < 0.05, "{result}");

    let lake = "frozenlake:SH/HH/FG,slip=0 --discount 0.5";
    let truth = values(&folder.json(&format!("solve {lake}")));
    assert_eq!(size(&truth), 1.0);
    assert!(error(&folder.json(&format!("learn {lake} --algorithm q --samples 1e5")), &truth) < 0.01);
}

#[test]
fn a_resumed_run_equals_an_unbroken_one_on_any_threads() {
    let folder = Folder::new();
    let on_model =
        learners().into_iter().map(|(name, problem)| format!("garnet.csv --algorithm {name} {problem}"));
    let on_cart = ["q", "actor-critic"].map(|name| format!("cartpole --algorithm {name} --discount 0.95"));
    for options in on_model.chain(on_cart) {
        let learn = format!("learn {options} --seed 3 --runs 2 --curve curve.csv");
        let whole = folder.json(&format!("{learn} --samples 6000 --threads 1 --save whole"));
        let curve = folder.read("curve.csv");
        folder.text(&format!("{learn} --samples 2347 --save part"));
        let resumed = folder.json(&format!("{learn} --samples 6e3 --threads 3 --resume part --save part"));
        assert_eq!(timeless(resumed), timeless(whole), "{options}");
        assert_eq!(folder.read("curve.csv"), curve, "{options}");
        assert!(
            fs::read(folder.path("part")).unwrap() == fs::read(folder.path("whole")).unwrap(),
            "{options}"
        );
    }
}

#[test]
fn a_foreign_or_damaged_checkpoint_is_refused() {
    let folder = Folder::new();
    let learn = "learn garnet.csv --algorithm q --discount 0.9 --samples 1000";
    folder.text(&format!("{learn} --save run"));
    for (from, to, cause) in [
        ("garnet.csv", "small.csv", "its model is"),
        (" q ", " mlmc-q ", "its algorithm is q"),
        ("0.9", "0.8", "discount 0.9"),
        ("0.9", "0.9 --set contamination:0.1", "its set is nominal"),
        ("0.9", "0.9 --seed 1", "its seed is 0"),
        ("0.9", "0.9 --runs 2", "its runs is 1"),
        ("0.9", "0.9 --step-size 0.1", "its step-size"),
    ] {
        folder.fails(1, &format!("{} --resume run", learn.replace(from, to)), &[cause]);
    }
    folder.fails(2, &format!("{} --resume run", learn.replace("1000", "999")), &["total", "1000"]);
    folder.fails(2, &format!("{learn} --resume run --out run"), &["would overwrite"]);
    folder.fails(1, &format!("{learn} --resume small.csv"), &["not a checkpoint"]);

    let whole = fs::read(folder.path("run")).unwrap();
    let changed = |index: usize| [&whole[..index], &[whole[index] ^ 7], &whole[index + 1..]].concat();
    for (bytes, cause) in
        [(changed(whole.len() / 2), "corrupt"), (whole[..50].into(), "corrupt"), (changed(16), "version")]
    {
        fs::write(folder.path("bad"), bytes).unwrap();
        folder.fails(1, &format!("{learn} --resume bad"), &["bad", cause]);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn ctrl_c_and_sigterm_save_a_run_that_resumes_exactly() {
    for signal in ["INT", "TERM"] {
        let folder = Folder::new();
        let learn = format!("learn garnet.csv --algorithm q {CONTAMINATED}");
        let endless = folder.command(&format!("{learn} --samples 1e14 --save run --json"));
        let output = crate::process::interrupted(endless, signal);
        assert_eq!(output.status.code(), Some(3));
        let result: Value = serde_json::from_slice(&output.stdout).unwrap();
        assert_eq!(result["converged"], false);
        let learn = format!("{learn} --samples {}", result["samples"].as_u64().unwrap() + 5000);
        assert_eq!(timeless(folder.json(&format!("{learn} --resume run"))), timeless(folder.json(&learn)));
    }
}

#[test]
fn runs_and_seeds_differ_and_the_curve_ends_at_the_result() {
    let folder = Folder::new();
    let learn = "learn garnet:6x2x3 --algorithm q --discount 0.9 --samples 20001 --runs 4";
    let result = folder.json(&format!("{learn} --seed 1 --curve curve.csv --plot curve.svg"));
    let truth = values(&folder.json("solve garnet:6x2x3 --discount 0.9 --seed 1"));
    assert!((number(&result, "exact_value") - truth.iter().sum::<f64>() / 6.0).abs() < 1e-5);
    assert_eq!(timeless(folder.json(&format!("{learn} --seed 1"))), timeless(result.clone()));

    let [low, high]: [f64; 2] = serde_json::from_value(result["overall_interval"].clone()).unwrap();
    let mean = number(&result, "overall");
    assert!(low < mean && mean < high);
    assert!(
        folder
            .read("curve.csv")
            .lines()
            .last()
            .unwrap()
            .starts_with(&format!("20001,{mean:?},{low:?},{high:?},"))
    );
    assert!(folder.read("curve.svg").contains("optimum (planner)"));
}

#[test]
fn a_tiny_budget_is_success_with_a_warning() {
    let folder = Folder::new();
    for (algorithm, problem) in learners() {
        let result = folder.json(&format!("learn garnet.csv --algorithm {algorithm} {problem} --samples 3"));
        assert_eq!(result["samples"], 3, "{algorithm}");
    }
    for algorithm in ["q", "plug-in"] {
        let summary =
            folder.text(&format!("learn garnet.csv --algorithm {algorithm} --discount 0.9 --samples 3"));
        assert!(summary.contains("too few samples"), "{summary}");
    }
}

#[test]
fn both_learners_hold_the_pole_far_longer_than_chance() {
    for (algorithm, samples) in [("q", 500_000), ("actor-critic", 100_000)] {
        let learn = format!("learn cartpole --algorithm {algorithm} --discount 0.99 --episode-length 150");
        let mean =
            |samples| number(&Folder::new().json(&format!("{learn} --samples {samples}")), "mean_return");
        assert!(mean(1) < 40.0 && (120.0..=150.0).contains(&mean(samples)), "{algorithm}");
    }
}

#[test]
fn deep_q_resumes_on_each_simulator_and_only_with_its_physics_and_set() {
    let folder = Folder::new();
    for (name, other) in
        [("cartpole", "length"), ("acrobot", "torque"), ("mountaincar", "force"), ("pendulum", "mass")]
    {
        let learn = |simulator: &str, options: &str| {
            format!("learn {simulator} --algorithm deep-q --discount 0.99 --episode-length 20 {options}")
        };
        folder.json(&learn(name, "--set tv:0.01 --samples 1100 --save part.rmdp"));
        folder.json(&learn(name, "--set tv:0.01 --samples 1200 --resume part.rmdp --save resumed.rmdp"));
        let whole = folder.json(&learn(name, "--set tv:0.01 --samples 1200 --save whole.rmdp"));
        assert!(
            fs::read(folder.path("resumed.rmdp")).unwrap() == fs::read(folder.path("whole.rmdp")).unwrap()
        );
        assert_eq!(number(&whole, "mean_return") > 0.0, name == "cartpole");
        folder.fails(1, &learn(name, "--set kl:0.01 --resume part.rmdp"), &["kl:0.01"]);
        folder.fails(1, &learn(&format!("{name}:{other}=0.7"), "--set tv:0.01 --resume part.rmdp"), &["0.7"]);
    }
}

#[test]
fn scenarios_resume_and_differ_from_randomised_physics() {
    let folder = Folder::new();
    let learn = "learn pendulum --algorithm actor-critic --discount 0.9 --episode-length 20 --scenario pendulum:mass=2";
    folder.json(&format!("{learn} --samples 1110 --save part.rmdp"));
    let [resumed, whole, mixed] = ["--resume part.rmdp", "", "--set nominal"]
        .map(|more| timeless(folder.json(&format!("{learn} --samples 3000 {more}"))));
    assert!(resumed == whole && whole != mixed);
    folder.fails(1, &format!("{learn}.5 --resume part.rmdp"), &["scenario", "2.5"]);
}

#[test]
fn networks_on_a_model_near_the_planner() {
    for algorithm in ["deep-q", "actor-critic"] {
        let learn =
            format!("learn garnet.csv --algorithm {algorithm} --discount 0.8 --set kl:0.2 --samples 3e4");
        let result = Folder::new().json(&learn);
        assert!((number(&result, "overall") / number(&result, "exact_value") - 1.0).abs() < 0.05, "{result}");
    }
}

#[test]
fn what_cannot_work_is_refused_with_what_would() {
    let folder = Folder::new();
    for (arguments, cause) in [
        (
            "garnet.csv --algorithm actor-critic --representation tabular --discount 0.9 --set kl:0.1",
            "use q, mlmc-q or plug-in",
        ),
        ("garnet.csv --algorithm mlmc-q --average", "use q, rvi-q or plug-in"),
        ("garnet.csv --algorithm q --discount 0.9 --smoothing 5", "only to smoothed-policy-gradient"),
        ("garnet.csv --algorithm mlmc-q --discount 0.9 --level-probability 1.5", "1.5"),
        ("garnet.csv --algorithm q --discount 0.9 --exploration 2", "exploring"),
        ("garnet.csv --algorithm q --discount 0.9 --exploration 1 --behaviour garnet-policy.csv", "not both"),
        ("cartpole --algorithm q --discount 0.9 --set kl:0.1", "contamination"),
        ("garnet.csv --algorithm rvi-q --discount 0.9", "needs --average"),
        ("garnet.csv --algorithm td --discount 0.9", "needs --policy"),
        ("garnet.csv --algorithm q --discount 0.9 --policy garnet-policy.csv", "use td, tdc or plug-in"),
        ("garnet.csv --algorithm q --horizon 5", "--discount or --average"),
        ("garnet.csv --algorithm sarsa --discount 0.9", "choose q, td"),
        ("garnet.csv --algorithm mlmc-q --discount 0.9 --set linf:0.1", "use solve"),
        ("garnet.csv --algorithm q --discount 0.9 --representation neural", "only to actor-critic"),
        ("garnet.csv --algorithm mlmc-q --discount 0.9 --episode-length 5", "only to q, td or tdc"),
        ("garnet.csv --algorithm q --discount 0.9 --samples 1.5", "whole number"),
        ("garnet.csv --algorithm q --discount 0.9 --runs 0", "--runs"),
        ("interval.csv --algorithm q --discount 0.9", "--set nominal"),
        ("garnet.csv --algorithm deep-q --discount 0.9 --set wasserstein:0.1", "on a model use q"),
        ("garnet.csv --algorithm deep-q --discount 0.9 --scenario pendulum", "needs a simulator"),
        ("pendulum --algorithm deep-q --discount 0.9 --scenario cartpole", "the same simulator"),
        ("cartpole --algorithm q --discount 0.9 --scenario cartpole", "only deep-q"),
        ("pendulum --algorithm q --discount 0.9", "use deep-q"),
        ("cartpole --algorithm plug-in --discount 0.9", "on cartpole use q, actor-critic"),
    ] {
        folder.fails(2, &format!("learn {arguments}"), &[cause]);
    }
    folder.fails(
        1,
        "learn garnet.csv --algorithm q --discount 0.9 --step-size 50",
        &["diverged", "step size"],
    );
}
