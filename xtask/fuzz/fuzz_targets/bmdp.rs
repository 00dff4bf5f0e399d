//! The interval models of bmdp-tool.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    rmdp_fuzz::model("model.bmdp", rmdp_io::Format::Bmdp, bytes);
});
