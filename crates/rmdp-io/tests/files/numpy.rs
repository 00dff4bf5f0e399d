//! NumPy archives, and dense arrays in memory. NumPy itself saved the files in `archives`.

use std::io::{Cursor, Write};
use std::path::Path;

use ndarray::array;
use rmdp_core::sets::CarriedSet;
use rmdp_core::{Model, ModelBuilder, Objective};
use rmdp_io::arrays::{ArrayError, ArrayOptions, from_mdptoolbox, from_quantecon, to_quantecon};
use rmdp_io::{Error, Format, ModelFile, ReadOptions, read_model, write_model};

use super::{HEADER, assert_refused, read, with_file};

fn saved(name: &str) -> Vec<u8> {
    std::fs::read(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/files/archives").join(name)).unwrap()
}

fn load(bytes: &[u8], format: Format) -> Result<ModelFile, Error> {
    with_file(bytes, |path| read_model(path, &ReadOptions { format: Some(format), ..Default::default() }))
}

fn round_trip(file: &ModelFile, format: Option<Format>) -> Result<ModelFile, Error> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("model.npz");
    write_model(&path, file, format).inspect_err(|_| assert!(!path.exists()))?;
    read_model(&path, &ReadOptions::default())
}

fn square() -> Model {
    let rows = "0,0,0,.5,5\n0,0,1,.5,5\n0,1,1,1,10\n1,0,0,.25,-1\n1,0,1,.75,-1\n1,1,0,1,2";
    read(format!("state,action,next_state,probability,reward\n{rows}")).model
}

#[test]
fn every_dense_layout_order_and_type_gives_the_same_model() {
    for name in ["toolbox.npz", "fortran.npz", "product.npz", "pairs.npz", "halves.npz"] {
        assert_eq!(load(&saved(name), Format::Npz).unwrap().model, square(), "{name}");
    }
}

#[test]
fn a_reward_of_minus_infinity_is_an_action_that_the_state_lacks() {
    let model = load(&saved("lacking.npz"), Format::Npz).unwrap().model;
    assert_eq!((model.pair_count(), model.pair(0, 1)), (3, None));
}

#[test]
fn the_format_settles_what_names_leave_open() {
    assert_refused(load(&saved("both.npz"), Format::Npz), None, "both 'P' and 'Q'");
    for format in [Format::Mdptoolbox, Format::QuantEcon] {
        assert_eq!(load(&saved("both.npz"), format).unwrap().model, square());
    }
    let transposed = load(&saved("toolbox.npz"), Format::QuantEcon).unwrap().model;
    assert_eq!(transposed.probabilities(1), [0.25, 0.75]);
}

#[test]
fn a_version_1_archive_still_reads_and_survives_writing() {
    let file = load(&saved("version-1.npz"), Format::Npz).unwrap();
    let model = &file.model;
    assert_eq!(model.row(0).collect::<Vec<_>>(), [(0, 0.75, -1.0), (1, 0.25, 2.0)]);
    assert_eq!((model.objective(), model.initial_state()), (Objective::Maximize, Some(0)));
    assert_eq!(model.states().get(1), "wörn");
    assert_eq!(model.geometry().unwrap().distance(0, 1), 7.0);
    assert_eq!(["goal", "init", "none"].map(|label| file.labels[label].clone()), [vec![1], vec![0], vec![]]);
    assert!(matches!(&file.set, Some(CarriedSet::Interval(set)) if set.upper() == [0.875, 0.5]));
    assert_eq!(round_trip(&file, None).unwrap(), file);
}

#[test]
fn the_sparse_layout_keeps_radii_scenarios_and_an_open_direction() {
    for (column, rows) in
        [("kl_radius", "a,x,b,1,2,0.1\na,x,a,0,3,0.1"), ("idoutcome", "a,x,b,1,2,0\na,x,a,1,3,1")]
    {
        let file = ModelFile { directed: false, ..read(format!("{HEADER},{column}\n{rows}")) };
        assert_eq!(round_trip(&file, None).unwrap(), file);
    }
}

#[test]
fn dense_layouts_keep_costs_names_and_terminal_states() {
    let cases = [
        (Format::Mdptoolbox, "a,x,a,.5,1\na,x,end,.5,2\na,y,end,1,3"),
        (Format::QuantEcon, "a,x,b,.5,1\na,x,end,.5,1\na,y,end,1,3\nb,y,a,1,0"),
        (Format::QuantEcon, "a,x,b,1,1\nb,y,c,1,2\nc,z,end,1,3"),
    ];
    for (format, rows) in cases {
        let file = read(format!("{HEADER}\n{rows}"));
        assert_eq!(round_trip(&file, Some(format)).unwrap(), file);
    }
}

#[test]
fn a_dense_layout_refuses_what_would_change_the_answer() {
    let cases = [
        (Format::QuantEcon, "\na,x,a,.5,1\na,x,b,.5,2", "depends on the next state"),
        (Format::Mdptoolbox, "\na,x,a,1,1\nb,y,b,1,2", "lacks some actions"),
        (Format::Mdptoolbox, "\na,x,a,1,1\na,x,b,0,1", "probability 0"),
        (Format::QuantEcon, ",tv_radius\na,x,a,1,1,0.1", "uncertainty set"),
    ];
    for (format, rest, cause) in cases {
        assert_refused(round_trip(&read(format!("{HEADER}{rest}")), Some(format)), None, cause);
    }
}

#[test]
fn dense_output_beyond_memory_is_refused() {
    let mut builder = ModelBuilder::new(2_000_000, 1, Objective::Minimize).unwrap();
    builder.transition(0, 0, 1, 1.0, 0.0).unwrap();
    assert!(matches!(to_quantecon(&builder.build().unwrap()), Err(ArrayError::Memory(_))));
}

#[test]
fn damaged_and_unsuitable_archives_are_refused_with_the_cause() {
    let whole = saved("toolbox.npz");
    assert_refused(load(&whole[..whole.len() / 2], Format::Npz), None, "cut short");
    let mut flipped = whole.clone();
    flipped[whole.windows(8).position(|bytes| bytes == 10_i64.to_le_bytes()).unwrap()] = 11;
    assert_refused(load(&flipped, Format::Npz), None, "checksum");
    assert_refused(load(&saved("pickled.npz"), Format::Npz), None, "pickled");
    assert_refused(load(&saved("bounded.npz"), Format::Npz), None, "part of a set");
}

#[test]
fn a_header_is_held_to_the_data_and_the_version() {
    let cases = [
        ("P", "(100000,100000,100000)", "does not match"),
        ("P", "(4294967296,4294967296,4294967296)", "does not match"),
        ("P", &"(".repeat(200), "not a NumPy array"),
        ("rmdp_version", "()", "version 3"),
    ];
    for (name, shape, cause) in cases {
        let header = format!("{{'descr': '<i8', 'fortran_order': False, 'shape': {shape}}}\n");
        let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
        zip.start_file(format!("{name}.npy"), zip::write::SimpleFileOptions::default()).unwrap();
        let length = (header.len() as u16).to_le_bytes();
        zip.write_all(&[b"\x93NUMPY\x01\0", &length[..], header.as_bytes(), &3_i64.to_le_bytes()].concat())
            .unwrap();
        assert_refused(load(zip.finish().unwrap().get_ref(), Format::Npz), None, cause);
    }
}

#[test]
fn toolbox_rewards_go_by_state_or_by_transition() {
    let (p, options) = (array![[[0.5, 0.5], [0.0, 1.0]]], ArrayOptions::default());
    let by_state = from_mdptoolbox(p.view(), array![3.0, 4.0].into_dyn().view(), &options).unwrap();
    assert_eq!([by_state.expected_cost(0), by_state.expected_cost(1)], [-3.0, -4.0]);
    let r = array![[[1.0, 2.0], [9.0, 4.0]]].into_dyn();
    let by_transition = from_mdptoolbox(p.view(), r.view(), &options).unwrap();
    assert_eq!(by_transition.transition_costs(0).unwrap(), [-1.0, -2.0]);
    let misshapen = from_mdptoolbox(p.view(), array![[3.0, 4.0]].into_dyn().view(), &options);
    assert!(matches!(misshapen, Err(ArrayError::Shape { array: "R", .. })));
}

#[test]
fn an_empty_row_or_a_state_without_actions_is_refused() {
    let (q, options) = (array![[[1.0, 0.0]], [[0.0, 0.0]]], ArrayOptions::default());
    let empty = from_quantecon(q.view(), array![[1.0], [1.0]].view(), &options).unwrap_err();
    assert!(empty.to_string().contains("sum to 0"), "{empty}");
    let lacking = from_quantecon(q.view(), array![[1.0], [f64::NEG_INFINITY]].view(), &options);
    assert_eq!(lacking, Err(ArrayError::NoAction { state: 1 }));
}
