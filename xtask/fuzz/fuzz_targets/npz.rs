//! NumPy archives. The input is unpacked and packed again, so that mutations get past the checksums.

#![no_main]

use std::io::{Cursor, Read, Write};

use rmdp_io::Format;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipReadOptions, ZipWriter};

fn repacked(bytes: &[u8]) -> Option<Vec<u8>> {
    let (mut archive, mut out) =
        (ZipArchive::new(Cursor::new(bytes)).ok()?, ZipWriter::new(Cursor::new(Vec::new())));
    for index in 0..archive.len() {
        let entry = archive.by_index_with_options(index, ZipReadOptions::new().ignore_crc32(true)).ok()?;
        let stored = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
        out.start_file(entry.name().ok()?, stored).ok()?;
        let mut content = Vec::new();
        entry.take(1 << 16).read_to_end(&mut content).ok()?;
        out.write_all(&content).ok()?;
    }
    Some(out.finish().ok()?.into_inner())
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    rmdp_fuzz::model("model.npz", Format::Npz, repacked(bytes).as_deref().unwrap_or(bytes));
});
