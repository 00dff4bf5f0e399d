//! Reading named arrays from an archive, whatever their element type.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, BufReader, Cursor, Read, Seek, SeekFrom};

use ndarray::{Array, ArrayD, Dimension, Ix0, Ix1, IxDyn, ShapeBuilder};
use rmdp_core::memory::ensure_fits;
use zip::ZipArchive;

use super::header::Header;
use crate::error::{Fault, quoted};
use crate::paths;
use crate::source::Source;

const CHUNK: usize = 1 << 18;

trait Seekable: Read + Seek {}
impl<T: Read + Seek> Seekable for T {}

/// What arrays are read as. A conversion gives `None` if it would change the value.
pub(super) trait Element: Sized + Default {
    const WANTED: &str;
    fn of_float(value: f64) -> Option<Self>;
    fn of_integer(value: i128) -> Option<Self>;
}

impl Element for f64 {
    const WANTED: &str = "numbers";
    fn of_float(value: f64) -> Option<Self> {
        Some(value)
    }
    fn of_integer(value: i128) -> Option<Self> {
        Some(value as f64)
    }
}

macro_rules! index_element {
    ($($index:ty),*) => {$(
        impl Element for $index {
            const WANTED: &str = "indices: whole numbers from 0, within range";
            fn of_float(value: f64) -> Option<Self> {
                (value.fract() == 0.0).then_some(value as i128).and_then(Self::of_integer)
            }
            fn of_integer(value: i128) -> Option<Self> {
                value.try_into().ok()
            }
        }
    )*};
}
index_element!(u32, usize);

/// A step, where −1 stands for every step.
impl Element for Option<u32> {
    const WANTED: &str = "steps: whole numbers from 0, or -1 for every step";

    fn of_float(value: f64) -> Option<Self> {
        if value == -1.0 { Some(None) } else { u32::of_float(value).map(Some) }
    }

    fn of_integer(value: i128) -> Option<Self> {
        if value == -1 { Some(None) } else { u32::of_integer(value).map(Some) }
    }
}

pub(super) struct Reader {
    archive: ZipArchive<Box<dyn Seekable>>,
    /// The arrays' names, in the archive's order.
    names: Vec<String>,
    /// Which of them have been read.
    used: Vec<bool>,
    /// The archive's length in bytes, which unlike its headers is a fact.
    length: usize,
}

impl Reader {
    pub fn open(source: Source<'_>) -> Result<Self, Fault> {
        let mut source: Box<dyn Seekable> = match source.regular_file() {
            Some(path) if paths::compression(path).is_empty() => Box::new(BufReader::new(File::open(path)?)),
            _ => {
                let mut bytes = Vec::new();
                source.bytes()?.read_to_end(&mut bytes)?;
                Box::new(Cursor::new(bytes))
            }
        };
        let length = source.seek(SeekFrom::End(0))? as usize;
        let damaged = |error| Fault::whole(format!("the file is cut short, or is no .npz archive ({error})"));
        let archive = ZipArchive::new(source).map_err(damaged)?;
        let names = archive.file_names().map(|name| Ok(name?.trim_end_matches(".npy").to_owned()));
        let names: Vec<_> = names.collect::<Result<_, _>>().map_err(damaged)?;
        Ok(Self { archive, used: vec![false; names.len()], names, length })
    }

    /// The arrays that have not been read.
    pub fn unused(&self) -> Vec<String> {
        self.names.iter().zip(&self.used).filter(|(_, used)| !**used).map(|(name, _)| name.clone()).collect()
    }

    /// Whether the array holds half-precision numbers.
    pub fn is_half(&mut self, name: &str) -> bool {
        let entry = self
            .names
            .iter()
            .position(|known| known == name)
            .and_then(|index| self.archive.by_index(index).ok());
        entry
            .and_then(|entry| Header::read(&mut BufReader::new(entry)).ok())
            .is_some_and(|(header, _)| header.descr.ends_with("f2"))
    }

    pub fn has(&self, name: &str) -> bool {
        self.names.iter().any(|known| known == name)
    }

    /// The fault of lacking `what`.
    pub fn missing(&self, what: &str) -> Fault {
        let names: Vec<_> = self.names.iter().take(12).map(|name| quoted(name)).collect();
        Fault::whole(format!("found no {what}; the archive has [{}]", names.join(", ")))
    }

    /// Applies `read` to `name`, if there is such an array.
    pub fn optional<T>(
        &mut self,
        name: &str,
        read: impl FnOnce(&mut Self, &str) -> Result<T, Fault>,
    ) -> Result<Option<T>, Fault> {
        self.has(name).then(|| read(self, name)).transpose()
    }

    pub fn array<T: Element, D: Dimension>(&mut self, name: &str) -> Result<Array<T, D>, Fault> {
        let array = self.decode(name, T::WANTED, |kind, size| {
            macro_rules! decoder {
                ($stored:ty, $convert:ident) => {
                    |bytes: &[u8], _, values: &mut Vec<T>| {
                        let mut exact = true;
                        values.extend(bytes.as_chunks().0.iter().map(|&item| {
                            let value = T::$convert(<$stored>::from_le_bytes(item).into());
                            exact &= value.is_some();
                            value.unwrap_or_default()
                        }));
                        exact
                    }
                };
            }
            Some(match (kind, size) {
                ("f", 8) => decoder!(f64, of_float),
                ("f", 4) => decoder!(f32, of_float),
                ("f", 2) => decoder!(half::f16, of_float),
                ("i", 8) => decoder!(i64, of_integer),
                ("i", 4) => decoder!(i32, of_integer),
                ("i", 2) => decoder!(i16, of_integer),
                ("i", 1) => decoder!(i8, of_integer),
                ("u", 8) => decoder!(u64, of_integer),
                ("u", 4) => decoder!(u32, of_integer),
                ("u", 2) => decoder!(u16, of_integer),
                ("u" | "b", 1) => decoder!(u8, of_integer),
                _ => return None,
            })
        })?;
        with_axes(name, array)
    }

    pub fn vector<T: Element>(&mut self, name: &str) -> Result<Vec<T>, Fault> {
        Ok(self.array::<T, Ix1>(name)?.into_raw_vec_and_offset().0)
    }

    pub fn index(&mut self, name: &str) -> Result<usize, Fault> {
        Ok(self.array::<usize, Ix0>(name)?.into_scalar())
    }

    pub fn texts(&mut self, name: &str) -> Result<Vec<String>, Fault> {
        Ok(self.text_array::<Ix1>(name)?.into_raw_vec_and_offset().0)
    }

    /// The one of `options` that the array names.
    pub fn choice<T: Copy>(&mut self, name: &str, options: &[(&str, T)]) -> Result<T, Fault> {
        let text = self.text_array::<Ix0>(name)?.into_scalar();
        options.iter().find(|(known, _)| *known == text).map(|&(_, option)| option).ok_or_else(|| {
            let known: Vec<_> = options.iter().map(|(known, _)| *known).collect();
            fault(name, format!("{} is not one of {}", quoted(&text), known.join(", ")))
        })
    }

    fn text_array<D: Dimension>(&mut self, name: &str) -> Result<Array<String, D>, Fault> {
        let decoder: Decoder<String> = |bytes, size, texts| {
            bytes.chunks_exact(size).all(|item| {
                let characters = item.as_chunks().0.iter().map(|&c| char::from_u32(u32::from_le_bytes(c)));
                let text = characters.collect::<Option<String>>();
                text.map(|text| texts.push(text.trim_end_matches('\0').to_owned())).is_some()
            })
        };
        with_axes(name, self.decode(name, "Unicode text", |kind, _| (kind == "U").then_some(decoder))?)
    }

    /// Streams an array through the decoder for its kind and size of element.
    fn decode<T>(
        &mut self,
        name: &str,
        wanted: &str,
        decoder: impl FnOnce(&str, usize) -> Option<Decoder<T>>,
    ) -> Result<ArrayD<T>, Fault> {
        let index = self.names.iter().position(|known| known == name);
        let index = index.ok_or_else(|| self.missing(&format!("array '{name}'")))?;
        self.used[index] = true;
        let mut entry = BufReader::new(self.archive.by_index(index).map_err(|error| fault(name, error))?);
        let (Header { descr, fortran_order, shape }, offset) =
            Header::read(&mut entry).map_err(|error| fault(name, error))?;
        if descr.contains('O') {
            return Err(fault(name, "it holds pickled Python objects; save a dense numeric array"));
        }
        let unsupported =
            || fault(name, format!("its type is {}, and it must hold {wanted}", quoted(&descr)));
        let (kind, units) =
            descr.get(1..).and_then(|rest| rest.split_at_checked(1)).ok_or_else(unsupported)?;
        let units = units.parse::<u32>().ok().filter(|&units| units > 0).ok_or_else(unsupported)? as usize;
        let (word, size) = if kind == "U" { (4, 4 * units) } else { (units, units) };
        let decode = decoder(kind, size).ok_or_else(unsupported)?;

        let stored = entry.get_ref().size().saturating_sub(offset);
        let bytes = shape.iter().try_fold(size, |bytes, &length| bytes.checked_mul(length));
        let Some(mut left) = bytes.filter(|&bytes| bytes as u64 == stored) else {
            return Err(fault(name, format!("its shape {shape:?} does not match its {stored} bytes")));
        };
        let needed = (left / size) as f64 * size.max(size_of::<T>()) as f64;
        ensure_fits("it", needed).map_err(|error| fault(name, error))?;
        let (mut values, mut chunk) = (Vec::with_capacity(left.min(self.length) / size), Vec::new());
        while left > 0 {
            let length = left.min(CHUNK.next_multiple_of(size));
            chunk.clear();
            entry.by_ref().take(length as u64).read_to_end(&mut chunk).map_err(|error| fault(name, error))?;
            if chunk.len() < length {
                return Err(fault(name, "it is cut short"));
            }
            if descr.starts_with('>') {
                chunk.chunks_exact_mut(word).for_each(<[u8]>::reverse);
            }
            if !decode(&chunk, size, &mut values) {
                return Err(fault(name, format!("it must hold {wanted}")));
            }
            left -= length;
        }
        // The checksum is verified on reaching the end.
        io::copy(&mut entry.take(1), &mut io::sink()).map_err(|error| fault(name, error))?;
        Array::from_shape_vec(IxDyn(&shape).set_f(fortran_order), values).map_err(|error| fault(name, error))
    }
}

/// Appends the little-endian elements, of the given size, in some bytes. False if one does not fit.
type Decoder<T> = fn(&[u8], usize, &mut Vec<T>) -> bool;

pub(super) fn with_axes<T, D: Dimension>(name: &str, array: ArrayD<T>) -> Result<Array<T, D>, Fault> {
    let (shape, axes) = (array.shape().to_vec(), D::NDIM.unwrap_or_default());
    let wrong = |_| fault(name, format!("its shape is {shape:?}, and this layout gives it {axes} axes"));
    array.into_dimensionality().map_err(wrong)
}

/// A fault in the array called `name`.
pub(super) fn fault(name: &str, cause: impl Display) -> Fault {
    Fault::whole(format!("array {}: {cause}", quoted(name)))
}
