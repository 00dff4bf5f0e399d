//! The shortcuts for plain rows and for sorted files change no result.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use rmdp_core::{ModelBuilder, Objective};

use crate::{HEADER, read, try_read};

const STATES: [&[&str]; 4] = [
    &["0", "1", "2", "3"],
    &["9999999", "10000000", "4000000000", "1234567"],
    &["7", "70", "7.0", "-7"],
    &["10", "007", "3rd café", "2"],
];
const COSTS: &[&str] =
    &["1", "10", "1.5", "1.50", "1.5e3", "-0", "0", "1.250", "2.500", "1/4", "0.12345678901234567"];
const ODD_CELLS: &[&str] = &["", "-1", "inf", "1e999", "1e", "1,250", "0,5", "\"1\"", "#", "1\u{a0}", "1;2"];

/// The model, or the message without the file's name.
fn outcome(rows: &[Vec<&str>], separator: &str, ending: &str, padding: &str) -> String {
    let line = |row: &Vec<&str>| row.iter().map(|cell| format!("{padding}{cell}")).collect::<Vec<_>>();
    let text: String = rows.iter().map(|row| line(row).join(separator) + ending).collect();
    match try_read(text) {
        Ok(file) => format!("{file:?}"),
        Err(error) => format!("{:?} {}", error.line(), error.to_string().split_once(": ").unwrap().1),
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    /// A space before each cell sends every row through the general reader.
    #[test]
    fn plain_rows_give_the_model_or_fault_of_padded_ones(
        states in select(&STATES[..]),
        costs in prop::collection::vec(select(COSTS), 16),
        set in select(&[[("note", "a b"), ("x", "")], [("lower", "0.1"), ("upper", "1")], [("x", "1"), ("l1_radius", "0.5")]][..]),
        order in Just([0, 1, 2, 3, 4, 5, 6]).prop_shuffle(),
        odd in prop::collection::vec((1..17usize, 0..7usize, select(ODD_CELLS)), 0..3),
        separator in select(&[",", ";", "\t"][..]),
        ending in select(&["\n", "\r\n", "\r", "\n\n"][..]),
    ) {
        let mut rows = vec![HEADER.split(',').chain(set.map(|(title, _)| title)).collect::<Vec<_>>()];
        for (row, cost) in costs.into_iter().enumerate() {
            rows.push(vec![states[row / 4], "0", states[row % 4], "0.25", cost, set[0].1, set[1].1]);
        }
        for (row, column, cell) in odd {
            rows[row][column] = cell;
        }
        let rows: Vec<_> = rows.iter().map(|row| order.map(|column| row[column]).to_vec()).collect();
        prop_assert_eq!(outcome(&rows, separator, ending, ""), outcome(&rows, separator, ending, " "));
    }

    #[test]
    fn sorted_pairs_give_the_builders_model(
        pairs in prop::collection::vec((prop::array::uniform3(0..8usize), -2..3, 0..8), 8),
    ) {
        let mut builder = ModelBuilder::new(8, 1, Objective::Minimize).unwrap();
        let mut text = format!("{HEADER}\n");
        for (state, (targets, cost, varied)) in pairs.into_iter().enumerate() {
            for (row, (target, probability)) in targets.into_iter().zip([0.2, 0.3, 0.5]).enumerate() {
                // Mostly different targets, which need only sorting.
                let target = if varied == 7 { target } else { (targets[0] + 3 * row) % 8 };
                let cost = f64::from(cost) + if varied == 0 { row as f64 } else { 0.0 };
                builder.transition(state, 0, target, probability, cost).unwrap();
                text += &format!("{state},0,{target},{probability},{cost}\n");
            }
        }
        prop_assert_eq!(read(text).model, builder.build().unwrap());
    }
}

#[test]
fn a_fault_after_many_blocks_of_plain_rows_has_its_line() {
    let rows: String = (0..20_000).map(|state| format!("{state},0,{state},1,0.5\r\n")).collect();
    assert_eq!(read(format!("{HEADER}\r\n{rows}")).model.pair_count(), 20_000);
    let error = try_read(format!("{HEADER}\r\n{rows}0,1,0,-1,0.5\r\n{rows}")).unwrap_err();
    assert_eq!(error.line(), Some(20_002));
}

#[test]
fn runs_of_rows_that_threads_share_give_what_the_general_reader_does() {
    for (title, cell) in [("note", "x"), ("terminated", "0"), ("tv_radius", "0.1")] {
        let owned: Vec<[String; 6]> = (0..90_000)
            .map(|row| {
                // Some pairs pay by outcome, some end the episode, and a few rows are not plain.
                let (pair, outcome) = (row / 5, row % 5);
                let cost = if pair % 97 == 96 { outcome } else { pair % 7 };
                let last = if title == "terminated" && pair % 11 == 0 { "1" } else { cell };
                let probability = if row % 40_001 == 40_000 { "1/5" } else { "0.2" };
                let labels = [pair / 2, pair % 2, (pair * 31 + outcome * 1009) % 9000];
                let [state, action, next] = labels.map(|label| label.to_string());
                [state, action, next, probability.into(), cost.to_string(), last.into()]
            })
            .collect();
        let mut rows = vec![HEADER.split(',').chain([title]).collect::<Vec<_>>()];
        rows.extend(owned.iter().map(|row| row.iter().map(String::as_str).collect()));
        let general = outcome(&rows, ",", "\n", " ");
        assert!(general.starts_with("ModelFile"), "{general}");
        assert!(outcome(&rows, ",", "\r\n", "") == general, "with {title}");
        rows[80_003][3] = "-0.2";
        assert!(outcome(&rows, ",", "\n", "").starts_with("Some(80004)"));
    }
}
