//! Tables with an `idoutcome` column.

use rmdp_core::UncertaintySet;
use rmdp_core::sets::{CarriedSet, Distribution, Extent, Row, Scenarios, Scratch};
use rmdp_io::{ModelFile, ReadOptions, read_model, write_model};

use super::{HEADER, assert_refused, read, try_read};

fn table(rows: &str) -> String {
    format!("idoutcome,{HEADER}\n{rows}")
}

fn two_outcomes() -> ModelFile {
    read(table("7,a,x,b,.5,1\n7,a,x,c,.5,2\n3,a,x,a,.75,0\n3,a,x,b,.25,1\n3,a,x,d,0,4\n0,b,y,a,1,0"))
}

#[test]
fn the_nominal_row_is_the_mean_and_nature_takes_the_worst_candidate() {
    let ModelFile { model, set: Some(CarriedSet::Scenarios(set)), .. } = two_outcomes() else { panic!() };
    assert_eq!(model.probabilities(0), [0.375, 0.375, 0.25, 0.0]);
    assert_eq!((set.extent(), set.candidates(1).len()), (Extent::AroundNominal, 1));
    let cases = [
        ([8.0, 4.0, 0.0, 99.0], 7.0, [0.75, 0.25, 0.0, 0.0]),
        ([0.0, 4.0, 2.0, 99.0], 3.0, [0.0, 0.5, 0.5, 0.0]),
    ];
    for (outcomes, value, candidate) in cases {
        let (row, mut worst) =
            (Row::new(model.targets(0), model.probabilities(0), &outcomes), Distribution::default());
        assert_eq!(set.support(&row, &mut Scratch::default(), Some(&mut worst)).value, value);
        assert_eq!(worst.listed, candidate);
    }
}

#[test]
fn scenarios_survive_a_table_unless_the_nominal_row_is_not_their_mean() {
    let (mut file, folder) = (two_outcomes(), tempfile::tempdir().unwrap());
    let path = folder.path().join("model.csv");
    write_model(&path, &file, None).unwrap();
    // A table is written with each pair's candidates numbered from 0.
    file.scenario_names = None;
    assert_eq!(read_model(&path, &ReadOptions::default()).unwrap(), file);
    let off_centre = Scenarios::new(&file.model, &[1, 1], vec![1.0, 0.0, 0.0, 0.0, 1.0]).unwrap();
    file.set = Some(CarriedSet::Scenarios(off_centre));
    assert_refused(write_model(&path, &file, None), None, "mean");
}

#[test]
fn scenarios_that_differ_in_payoff_lie_on_separate_outcomes() {
    let ModelFile { model, set: Some(CarriedSet::Scenarios(set)), .. } =
        read(table("0,a,x,b,1,1\n1,a,x,b,1,2"))
    else {
        panic!()
    };
    assert_eq!(model.row(0).collect::<Vec<_>>(), [(1, 0.5, 1.0), (1, 0.5, 2.0)]);
    assert_eq!(set.candidates(0).collect::<Vec<_>>(), [[1.0, 0.0], [0.0, 1.0]]);
}

#[test]
fn each_outcome_must_be_a_distribution_even_if_their_mean_is() {
    let refused = try_read(table("0,a,x,a,.5,0\n1,a,x,b,1.5,0"));
    assert_refused(refused, Some(2), "outcome '0': the probabilities sum to 0.5");
    let model = two_outcomes().model;
    assert!(Scenarios::new(&model, &[1, 1], vec![1.5, -0.5, 0.0, 0.0, 1.0]).is_err());
    assert!(Scenarios::new(&model, &[0, 1], vec![1.0]).is_err());
    assert!(Scenarios::new(&model, &[usize::MAX, 1], vec![1.0]).is_err());
}

#[test]
fn outcomes_exclude_any_other_set() {
    let refused = try_read(format!("idoutcome,{HEADER},tv_radius\n0,a,x,a,1,0,0.1"));
    assert_refused(refused, Some(1), "keep one of them");
}
