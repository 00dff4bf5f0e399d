//! PRISM's and Storm's explicit files. Form feeds separate a `.tra` file from its companions.

#![no_main]

use std::fs;

use rmdp_io::Format;

const COMPANIONS: [&str; 5] = ["m.lab", "m.srew", "m.trew", "m.state.rew", "m.trans.rew"];

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut parts = bytes.split(|&byte| byte == b'\x0c');
    let transitions = parts.next().unwrap_or_default();
    let given = COMPANIONS.into_iter().zip(parts).filter(|(_, part)| !part.is_empty());
    let paths: Vec<_> = given.map(|(name, part)| rmdp_fuzz::file(name, part)).collect();
    rmdp_fuzz::model("m.tra", Format::Prism, transitions);
    paths.iter().for_each(|path| fs::remove_file(path).unwrap());
});
