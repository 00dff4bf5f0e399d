//! Writing named arrays to an archive, uncompressed, as `numpy.savez` does.

use std::io::{self, BufWriter, Write};

use ndarray::{Array, Dimension};
use zip::write::{SimpleFileOptions, StreamWriter};
use zip::{CompressionMethod, ZipWriter};

use super::header::Header;

pub(super) struct Writer<'a>(ZipWriter<StreamWriter<&'a mut dyn Write>>);

impl<'a> Writer<'a> {
    pub fn new(out: &'a mut dyn Write) -> Self {
        Self(ZipWriter::new_stream(out))
    }

    pub fn numbers(
        &mut self,
        name: &str,
        shape: &[usize],
        values: impl IntoIterator<Item = f64>,
    ) -> io::Result<()> {
        self.entry(name, "<f8", shape, values.into_iter().map(f64::to_le_bytes))
    }

    pub fn array<D: Dimension>(&mut self, name: &str, array: &Array<f64, D>) -> io::Result<()> {
        self.numbers(name, array.shape(), array.iter().copied())
    }

    pub fn vector(&mut self, name: &str, values: &[f64]) -> io::Result<()> {
        self.numbers(name, &[values.len()], values.iter().copied())
    }

    pub fn indices(&mut self, name: &str, values: &[usize]) -> io::Result<()> {
        self.entry(name, "<i8", &[values.len()], values.iter().map(|&value| (value as i64).to_le_bytes()))
    }

    /// −1 stands for every step.
    pub fn steps(&mut self, name: &str, steps: &[Option<u32>]) -> io::Result<()> {
        self.entry(
            name,
            "<i8",
            &[steps.len()],
            steps.iter().map(|step| step.map_or(-1, i64::from).to_le_bytes()),
        )
    }

    pub fn short_indices(&mut self, name: &str, values: &[u32]) -> io::Result<()> {
        self.entry(name, "<u4", &[values.len()], values.iter().map(|value| value.to_le_bytes()))
    }

    pub fn index(&mut self, name: &str, value: usize) -> io::Result<()> {
        self.entry(name, "<i8", &[], [(value as i64).to_le_bytes()])
    }

    pub fn text(&mut self, name: &str, text: &str) -> io::Result<()> {
        self.text_array(name, &[], &[text])
    }

    pub fn texts(&mut self, name: &str, texts: &[impl AsRef<str>]) -> io::Result<()> {
        self.text_array(name, &[texts.len()], texts)
    }

    pub fn finish(self) -> io::Result<()> {
        self.0.finish()?.flush()
    }

    /// NumPy pads text to one width with null characters.
    fn text_array(&mut self, name: &str, shape: &[usize], texts: &[impl AsRef<str>]) -> io::Result<()> {
        let texts = texts.iter().map(AsRef::as_ref);
        if texts.clone().any(|text| text.ends_with('\0')) {
            return Err(io::Error::other("NumPy cannot hold a name that ends in a null character"));
        }
        let width = texts.clone().map(|text| text.chars().count()).fold(1, usize::max);
        let padded = texts.flat_map(|text| text.chars().chain(std::iter::repeat('\0')).take(width));
        self.entry(name, &format!("<U{width}"), shape, padded.map(|c| u32::from(c).to_le_bytes()))
    }

    fn entry<const N: usize>(
        &mut self,
        name: &str,
        descr: &str,
        shape: &[usize],
        words: impl IntoIterator<Item = [u8; N]>,
    ) -> io::Result<()> {
        let options =
            SimpleFileOptions::default().compression_method(CompressionMethod::Stored).large_file(true);
        self.0.start_file(format!("{name}.npy"), options)?;
        let mut out = BufWriter::with_capacity(1 << 18, &mut self.0);
        Header::write(&mut out, descr, shape)?;
        words.into_iter().try_for_each(|word| out.write_all(&word))?;
        out.flush()
    }
}
