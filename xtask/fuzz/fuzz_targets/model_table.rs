//! A table of transitions, with any set. What is read must survive being written.

#![no_main]

use rmdp_io::{Format, ReadOptions, read_model, write_model};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Some(read) = rmdp_fuzz::model("model.csv", Format::Csv, bytes) else { return };
    let path = rmdp_fuzz::file("copy.csv", &[]);
    write_model(&path, &read, None).unwrap();
    let copy = read_model(&path, &ReadOptions::default()).unwrap().model;
    assert_eq!((copy.states(), copy.actions()), (read.model.states(), read.model.actions()));
    assert_eq!(copy.pair_count(), read.model.pair_count());
});
