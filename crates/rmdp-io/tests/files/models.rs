//! What the rows of a model file mean.

use rmdp_core::sets::{CarriedSet, Family};
use rmdp_core::{Names, Objective};
use rmdp_io::{ReadOptions, read_model};

use crate::{HEADER, assert_refused, read, try_read, with_file};

#[test]
fn a_unit_in_brackets_is_no_part_of_a_column_s_name() {
    let spelt = read("From state,Action,To state,Probability,Cost (EUR)\na,x,b,1,3\n");
    assert_eq!(spelt, read(format!("{HEADER}\na,x,b,1,3\n")));
    let spread = read("state,action,next_state,probability,cost (std),cost\na,x,b,1,0.5,3\n");
    assert_eq!((spread.model, spread.ignored_columns), (spelt.model, vec!["cost (std)".to_owned()]));
    let percent = try_read(format!("{HEADER},TV radius (%)\na,x,b,1,3,5\n"));
    assert_refused(percent, Some(1), "in percent");
}

#[test]
fn a_stray_capital_is_refused_and_short_names_keep_their_case() {
    let strays = [
        ("worn,fix,good,1,5\ngood,run,Worn,1,0", 3, "'Worn' and 'worn'"),
        ("good,run,good,1,0\nGood,fix,good,1,5", 3, "'Good' and 'good'"),
        ("a b,run,a  b,0.5,0\na b,run,a b,0.5,0", 2, "'a  b' and 'a b'"),
        ("desk.,go,desk,1,0", 2, "'desk' and 'desk.'"),
        ("low_stock,go,Low_Stock,1,0", 2, "'Low_Stock' and 'low_stock'"),
        ("good,Run,good,0.5,0\ngood,run,worn,0.5,0", 3, "'run' and 'Run'"),
    ];
    for (rows, line, names) in strays {
        assert_refused(
            try_read(format!("{HEADER}\n{rows}\n")),
            Some(line),
            &format!("{names} differ only in"),
        );
    }
    let scenarios = "state,action,idoutcome,next_state,probability,cost\nworn,fix,0,Worn,1,5\n";
    assert_refused(try_read(scenarios), Some(2), "differ only in");
    for slip in ["GO", "go.", "ｇｏ"] {
        assert_refused(
            try_read(format!("{HEADER}\na,go,a,1,0\na,{slip},a,1,0\n")),
            Some(3),
            "one state has both",
        );
    }
    assert_refused(try_read(format!("{HEADER}\na,x1,a,1,0\na,x1.,a,1,0\n")), Some(3), "one state has both");
    assert_eq!(read(format!("{HEADER}\nS10,go,s10,1,0\n")).model.state_count(), 2);
    assert_eq!(read(format!("{HEADER}\nAa,mate,aa,1,0\n")).model.state_count(), 2);
}

#[test]
fn an_accent_encoded_in_two_ways_is_one_name() {
    let model = read(format!("{HEADER}\nSa\u{303}oPaulo,go,SãoPaulo,1,0\n")).model;
    assert_eq!(model.states(), &Names::from(["SãoPaulo"]));
    assert_eq!(rmdp_io::lookup(model.states())("Sa\u{303}oPaulo"), Some(0));
}

#[test]
fn integer_states_are_sorted_and_only_those_that_appear_exist() {
    let model = read(format!("{HEADER}\n4000000000,5,10,1,0\n9,2,-1,1,0\n")).model;
    assert_eq!(model.states(), &Names::from(["-1", "9", "10", "4000000000"]));
    assert_eq!(model.actions(), &Names::from(["2", "5"]));
    assert_eq!((model.targets(0), model.targets(1)), (&[0][..], &[2][..]));
    assert!(model.is_terminal(0) && model.is_terminal(2));
}

#[test]
fn named_states_come_in_order_of_first_appearance() {
    let model = read(format!("{HEADER}\n7,x,z,1,0\n007,x,7,1,0\n")).model;
    assert_eq!(model.states(), &Names::from(["7", "z", "007"]));
}

#[test]
fn only_rows_with_one_next_state_and_payoff_merge_and_zero_rows_stay() {
    let model = read(format!("{HEADER}\n0,0,0,0.25,4\n0,0,1,0,9\n0,0,0,0.5,0\n0,0,0,0.25,0\n")).model;
    assert_eq!(model.row(0).collect::<Vec<_>>(), [(0, 0.75, 0.0), (0, 0.25, 4.0), (1, 0.0, 9.0)]);
}

#[test]
fn a_reward_column_is_maximised_and_cannot_be_minimised() {
    let text = "state,action,next_state,probability,reward\n0,0,0,1,5\n";
    let model = read(text).model;
    assert_eq!((model.objective(), model.expected_cost(0)), (Objective::Maximize, -5.0));
    let options = ReadOptions { objective: Some(Objective::Minimize), ..Default::default() };
    assert_refused(with_file(text, |path| read_model(path, &options)), Some(1), "cannot be minimised");
}

#[test]
fn a_bad_sum_names_its_line_and_pair_and_normalizing_accepts_it() {
    let text = format!("{HEADER}\na,x,a,1,0\nb,y,a,0.6,0\nb,y,b,0.6,0\n");
    let cause = "state 'b', action 'y': the probabilities sum to 1.2, not 1; `normalize`";
    assert_refused(try_read(&text), Some(3), cause);
    let options = ReadOptions { normalize: true, ..Default::default() };
    assert_eq!(
        with_file(&text, |path| read_model(path, &options)).unwrap().model.probabilities(1),
        [0.5, 0.5]
    );
}

#[test]
fn bounds_alone_give_a_nominal_row_between_them() {
    let file = read("state,action,next_state,lower,upper,cost\n0,0,1,0.5,1,0\n1,0,1,1,1,0\n0,0,0,0,0.5,0\n");
    assert_eq!(file.model.probabilities(0), [0.25, 0.75]);
    let Some(CarriedSet::Interval(set)) = file.set else { panic!("the file has intervals") };
    assert_eq!((set.lower(), set.upper()), (&[0.0, 0.5, 1.0][..], &[0.5, 1.0, 1.0][..]));
}

#[test]
fn an_l1_radius_is_half_a_total_variation_radius() {
    let file = read(format!("{HEADER},l1_radius\n1,0,0,1,0,0.4\n0,0,0,0.5,0,\n0,0,1,0.5,0,0.2\n"));
    assert_eq!(file.set, Some(CarriedSet::Radii { family: Family::TotalVariation, radii: vec![0.1, 0.2] }));
}

#[test]
fn bad_rows_are_refused_with_their_line_and_cause() {
    assert_refused(try_read(HEADER), None, "no transitions");
    for (extra, rows, line, cause) in [
        ("", "a,x,a,-0.0005,0", 2, "negative"),
        ("", "a,x,a,1,inf", 2, "'cost' column holds 'inf'"),
        ("", "a,x,a,1/0,0", 2, "'1/0'"),
        ("", "a,x,a,1", 2, "'cost' column is empty"),
        ("", "a,,a,1,0", 2, "'action' column is empty"),
        (",lower,upper", "a,x,a,1,0,0.9,0.8", 2, "[0.9, 0.8]"),
        (",kl_radius", "a,x,a,1,0,-0.1", 2, "-0.1"),
        (",contamination_radius", "a,x,a,1,0,1\nb,x,a,1,0,1.5", 3, "1.5"),
        (",kl_radius", "a,x,a,1,0,", 2, "no row gives a radius"),
        (",kl_radius", "a,x,a,0.5,0,0.1\nb,x,b,1,0,0\na,x,b,0.5,0,0.2", 4, "differs from the one on line 2"),
    ] {
        assert_refused(try_read(format!("{HEADER}{extra}\n{rows}\n")), Some(line), cause);
    }
    for (bounds, cause) in
        [("0,0.2", "upper bounds sum to 0.4"), ("0,0", "sum to 0"), ("0.6,1", "lower bounds")]
    {
        let text = format!("state,action,next_state,lower,upper,cost\na,x,a,{bounds},0\na,x,b,{bounds},0\n");
        assert_refused(try_read(text), Some(2), cause);
    }
}

#[test]
fn bad_headers_are_refused_with_their_cause() {
    for (extra, cause) in [
        ("reward", "both 'cost' and 'reward'"),
        ("State", "both 'state' and 'State'"),
        ("lower", "'upper' column is missing"),
        ("tv_radius,kl_radius", "both"),
        ("lower,upper,kl_radius", "both"),
        ("radius", "looks like part of a set"),
        ("tv_raduis", "looks like part of a set"),
        ("lowr,uper", "looks like part of a set"),
        ("low,high", "looks like part of a set"),
        ("P min,P max", "looks like part of a set"),
        ("kl_budget", "looks like part of a set"),
        ("lower_bound,upper_bound", "looks like part of a set"),
    ] {
        assert_refused(try_read(format!("{HEADER},{extra}\n")), Some(1), cause);
    }
    for column in ["next_state", "probability", "cost"] {
        assert_refused(try_read(format!("Title\n{}\n", HEADER.replace(column, "x"))), Some(2), column);
    }
}
