//! Storm's direct encoding.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    rmdp_fuzz::model("model.drn", rmdp_io::Format::Drn, bytes);
});
