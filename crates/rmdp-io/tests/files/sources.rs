//! Streams and frames, against the same content in a file.

use proptest::prelude::*;
use rmdp_io::{Cells, Format, Frame, ReadOptions, read_model, write_model};

use crate::{HEADER, assert_refused, read, try_read};

fn texts(cells: impl Iterator<Item = String>) -> Cells {
    let texts: Vec<String> = cells.collect();
    let first = |text: &String| texts.iter().position(|other| other == text).unwrap() as u32;
    Cells::Texts { codes: texts.iter().map(first).collect(), texts }
}

fn frame(titles: &str, columns: impl IntoIterator<Item = Cells>) -> Frame {
    Frame::new(titles.split(',').map(String::from).zip(columns))
}

proptest! {
    /// Rows come in any order, may repeat an outcome, and may have a negative weight.
    #[test]
    fn a_frame_is_read_or_refused_as_its_file_is(
        mut rows in prop::collection::vec((0..4_i64, 0..2_i64, -1..4_i64, -1..200_i64, 0..3_i64), 1..30),
        is_sorted: bool,
        is_named: bool,
    ) {
        if is_sorted {
            rows.sort_unstable();
        }
        let name = |state: i64| if is_named { format!("s{state}") } else { state.to_string() };
        let states = |cells: Vec<i64>| match is_named {
            true => texts(cells.into_iter().map(name)),
            false => Cells::Integers(cells),
        };
        let column = |cell: fn(&(i64, i64, i64, i64, i64)) -> i64| rows.iter().map(cell).collect::<Vec<_>>();
        let columns = [
            states(column(|row| row.0)),
            Cells::Integers(column(|row| row.1)),
            states(column(|row| row.2)),
            Cells::Numbers(rows.iter().map(|row| row.3 as f64 / 4.0).collect()),
            Cells::Integers(column(|row| row.4)),
        ];
        let line = |&(s, a, t, weight, cost)| format!("\n{},{a},{},{},{cost}", name(s), name(t), weight as f64 / 4.0);
        let lines: String = rows.iter().map(|row: &(_, _, _, i64, _)| line(row)).collect();
        let options = ReadOptions { normalize: true, ..ReadOptions::default() };
        let [from_frame, from_text] = [
            read_model(&frame(HEADER, columns), &options),
            read_model(&mut format!("{HEADER}{lines}").as_bytes(), &options),
        ];
        prop_assert_eq!(from_frame.map_err(|error| error.line()), from_text.map_err(|error| error.line()));
    }
}

#[test]
fn a_number_in_a_frame_is_never_taken_for_thousands() {
    let (titles, ids) = ("state,action,next_state,count,cost", |ids: [i64; 2]| Cells::Integers(ids.into()));
    let columns = [ids([0, 0]), ids([0, 0]), ids([0, 1]), Cells::Numbers(vec![1.125, 3.375]), ids([1, 1])];
    let file = read_model(&frame(titles, columns), &ReadOptions::default()).unwrap();
    assert_eq!(file.model.probabilities(0), [0.25, 0.75]);
    assert_refused(try_read(format!("{titles}\n0,0,0,1.125,1")), Some(2), "ambiguous");
}

#[test]
fn a_blank_or_infinite_number_in_a_frame_is_refused_on_its_line() {
    for (cost, cause) in [(f64::NAN, "is empty"), (f64::INFINITY, "not a finite number")] {
        let ids = [[0, 1], [0, 0], [0, 1], [1, 1]].map(|ids| Cells::Integers(ids.into()));
        let table = frame(HEADER, ids.into_iter().chain([Cells::Numbers(vec![1.0, cost])]));
        assert_refused(read_model(&table, &ReadOptions::default()), Some(3), cause);
    }
}

#[test]
fn a_stream_gives_what_its_file_does() {
    let (file, folder) =
        (read(format!("{HEADER}\n0,0,0,0.5,1\n0,0,1,0.5,1\n1,0,0,1,2")), tempfile::tempdir().unwrap());
    for name in ["m.csv.gz", "m.drn", "m.pexp", "m.npz"] {
        let path = folder.path().join(name);
        write_model(&path, &file, None).unwrap();
        let options = ReadOptions { format: Format::of(&path), ..ReadOptions::default() };
        let streamed = read_model(&mut std::fs::File::open(&path).unwrap(), &options).unwrap();
        assert_eq!(streamed, read_model(&path, &options).unwrap(), "{name}");
    }
}
