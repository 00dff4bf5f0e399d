//! What is written reads back unchanged.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rmdp_core::{ModelBuilder, Objective};
use rmdp_io::{ModelFile, ReadOptions, read_model, write_model};

use crate::{HEADER, read, with_file};

fn written(file: &ModelFile) -> String {
    with_file("", |path| {
        write_model(path, file, Some(rmdp_io::Format::Csv)).unwrap();
        std::fs::read_to_string(path).unwrap()
    })
}

fn ring(names: Vec<String>) -> ModelFile {
    let count = names.len();
    let mut builder = ModelBuilder::new(names, ["go"], Objective::Maximize).unwrap();
    for state in 0..count {
        builder.transition(state, 0, (state + 1) % count, 1.0, 1e-300 * state as f64).unwrap();
    }
    ModelFile::new(builder.build().unwrap())
}

#[test]
fn names_that_a_spreadsheet_would_evaluate_are_written_as_text() {
    let names = ["007", "-1", "=x", "'=x", " a", "1/2", "a,b", "a;b", "@x", "+x", "'tis", "1.0", "", "#"];
    let file = ring(names.map(String::from).into());
    let text = written(&file);
    for label in ["'007", "-1", "'=x", "''=x", "\" a\"", "'1/2", "\"a,b\"", "'@x", "'+x", "'tis", "'1.0"] {
        assert!(text.contains(&format!("\n{label},go,")), "{label} in {text}");
    }
    assert_eq!(read(text), file);
}

#[test]
fn a_terminal_state_that_nothing_reaches_is_kept() {
    let mut builder = ModelBuilder::new(["a", "b"], ["go"], Objective::Minimize).unwrap();
    builder.transition(0, 0, 0, 1.0, 3.0).unwrap();
    let file = ModelFile::new(builder.build().unwrap());
    assert_eq!(read(written(&file)).model, file.model);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(0), failure_persistence: None, cases: 128, ..Default::default() })]

    #[test]
    fn any_names_read_back(names in prop::collection::btree_set("[a01.e'\"=,;# \t\r\n\u{a0}é+-]{0,4}", 1..20)) {
        let file = ring(names.into_iter().chain(["named".to_owned()]).collect());
        prop_assert_eq!(read(written(&file)), file);
    }

    #[test]
    fn a_model_from_rows_in_any_order_reads_back_with_the_same_bits(
        rows in prop::collection::vec((0..7, 0..4, 0..7, 0.01..1.0, -1e3..1e3), 1..30),
        prefix in "s?",
        set in 0..3usize,
    ) {
        let mut text = format!("{HEADER}{}\n", ["", ",lower,upper", ",kl_radius"][set]);
        for (state, action, target, weight, cost) in rows {
            let cells = [String::new(), ",0.001,1".into(), format!(",0.{state}")];
            text += &format!("{prefix}{state},a{action},{prefix}{target},{weight},{cost}{}\n", cells[set]);
        }
        let options = ReadOptions { normalize: true, ..Default::default() };
        let file = with_file(text, |path| read_model(path, &options)).unwrap();
        prop_assert_eq!(read(written(&file)), file);
    }
}
