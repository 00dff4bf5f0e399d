use rmdp_envs::{Builtin, EnvError, MachineReplacement, RecyclingRobot};

fn error(text: &str) -> EnvError {
    text.parse::<Builtin>().and_then(|builtin| builtin.model(0)).expect_err(text)
}

#[test]
fn every_example_builds_and_says_whether_its_seed_matters() {
    for (text, _) in Builtin::EXAMPLES {
        assert!(Builtin::is_name(text));
        let builtin: Builtin = text.parse().unwrap();
        assert_eq!(builtin.model(0).is_ok(), builtin.has_table(), "{text}");
        assert_eq!(builtin.is_random(), builtin.model(0) != builtin.model(1), "{text}");
    }
}

#[test]
fn file_names_are_not_built_in_names() {
    for text in ["inventory.csv", "./inventory", "grids:3x3", "C:\\garnet", "-", ""] {
        assert!(!Builtin::is_name(text), "{text}");
    }
}

#[test]
fn case_spaces_and_order_do_not_matter() {
    let parse = |text: &str| text.parse::<Builtin>().unwrap();
    assert_eq!(parse("FrozenLake: Slip = 0.2, sff/fhg/"), parse("frozenlake:SFF/FHG,slip=0.2"));
}

#[test]
fn each_key_sets_its_own_field() {
    let machine = MachineReplacement {
        levels: 4,
        wear: 0.5,
        running_cost: 2.0,
        breakdown_cost: 7.0,
        replacement_cost: 9.0,
    };
    let text = "machine-replacement:levels=4,wear=0.5,running-cost=2,breakdown-cost=7,replacement-cost=9";
    assert_eq!(text.parse(), Ok(Builtin::MachineReplacement(machine)));
    let robot = RecyclingRobot { stay_high: 0.1, stay_low: 0.2 };
    assert_eq!("recycling-robot:stay-low=0.2,stay-high=0.1".parse(), Ok(Builtin::RecyclingRobot(robot)));
}

#[test]
fn a_bad_text_is_refused_with_its_cause() {
    for (text, cause) in [
        ("lake", "choose from acrobot, cartpole, frozenlake, garnet"),
        ("cartpole", "a simulator for `learn`"),
        ("cartpole:length=0", "length must be from 0.000001"),
        ("cartpole:force=NaN", "force must be from 0"),
        ("garnet", "STATESxACTIONSxSUCCESSORS"),
        ("garnet:10x2", "not '10x2'"),
        ("garnet:0x2x1", "states must be from 1"),
        ("garnet:10x2x11", "successors must be from 1 to 10"),
        ("garnet:4294967296x1x1", "states must be from 1 to 4294967295"),
        ("frozenlake:5x5", "4x4, 8x8 or rows"),
        ("frozenlake:SF/XG", "row 1, column 0: 'X'"),
        ("frozenlake:SFF/FG", "row 1: 2 tiles"),
        ("frozenlake:SS/FG", "not 2 and 1"),
        ("frozenlake:SF", "not 1 and 0"),
        ("frozenlake:/", "not 0 and 0"),
        ("frozenlake:slip=NaN", "slip must be a probability"),
        ("frozenlake:slip=0.1,slip=0.2", "slip is given twice"),
        ("frozenlake:4x4,8x8", "'8x8' is not a setting"),
        ("grid:1x1", "cells must be from 2"),
        ("grid:4294967296x4294967296", "cells must be from 2 to 4294967295"),
        ("grid:3x4,goal=3x0", "row must be from 0 to 2"),
        ("inventory:size=3", "takes capacity="),
        ("inventory:capacity=-1", "capacity must be a whole number"),
        ("inventory:price=inf", "price must be a finite number"),
        ("machine-replacement:levels=1", "levels must be from 2"),
        ("recycling-robot:stay-low=1.5", "stay-low must be a probability"),
    ] {
        let message = error(text).to_string();
        assert!(message.contains(cause), "{text}: {message}");
    }
}

#[test]
fn a_model_larger_than_memory_is_refused() {
    for text in ["garnet:4000000000x4000000000x1000", "inventory:capacity=4000000000,max-demand=4000000000"] {
        assert!(matches!(error(text), EnvError::Memory(_)), "{text}");
    }
}
