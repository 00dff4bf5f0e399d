//! The files that belong to a `.tra` file.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{fs, io};

use super::rewards::Part;
use crate::file::is_gzip;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Role {
    States,
    Labels,
    /// `m.srew`, or `m2.trew` with a number.
    PrismRewards(Option<u32>, Part),
    /// `m.state.rew`, or `m.fuel.trans.rew` with a name.
    StormRewards(Option<String>, Part),
}

impl Role {
    /// The role of a file whose name is the stem followed by `ending`.
    fn of(ending: &str) -> Option<Self> {
        let prism = |suffix, part| match ending.strip_suffix(suffix)? {
            "" => Some(Self::PrismRewards(None, part)),
            number if number.starts_with(['0', '+']) => None,
            number => Some(Self::PrismRewards(Some(number.parse().ok()?), part)),
        };
        let storm = |suffix, part| match ending.strip_suffix(suffix)? {
            "" => Some(Self::StormRewards(None, part)),
            name => Some(Self::StormRewards(Some(name.strip_prefix('.')?.to_owned()), part)),
        };
        match ending {
            ".sta" => Some(Self::States),
            ".lab" => Some(Self::Labels),
            _ => prism(".srew", Part::State)
                .or_else(|| prism(".trew", Part::Transition))
                .or_else(|| storm(".state.rew", Part::State))
                .or_else(|| storm(".trans.rew", Part::Transition)),
        }
    }
}

fn stem(main: &Path) -> PathBuf {
    if is_gzip(main) { main.with_extension("").with_extension("") } else { main.with_extension("") }
}

/// The companion of `main` that has `ending`, zipped if `main` is.
pub(super) fn beside(main: &Path, ending: &str) -> PathBuf {
    let mut name = stem(main).into_os_string();
    name.push(ending);
    name.push(if is_gzip(main) { ".gz" } else { "" });
    name.into()
}

/// The companions of `main`, ordered by role, and within one role those zipped like `main` first.
///
/// A file that another `.tra` has a better claim to is left out: `m1.srew` belongs to `m1.tra`
/// before `m.tra`, and `m.lab` to `m.tra` before `m.tra.gz`.
pub(super) fn find(main: &Path) -> io::Result<Vec<(Role, PathBuf)>> {
    let stem = stem(main);
    let folder = main.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let prefix = stem.file_name().unwrap_or_default().as_encoded_bytes();
    let mut endings = BTreeSet::new();
    for entry in fs::read_dir(folder)? {
        let name = entry?.file_name();
        let ending =
            name.as_encoded_bytes().strip_prefix(prefix).and_then(|bytes| str::from_utf8(bytes).ok());
        endings.extend(ending.map(str::to_owned));
    }
    let mut found = Vec::new();
    for ending in &endings {
        let plain = ending.strip_suffix(".gz").unwrap_or(ending);
        let Some(role) = Role::of(plain) else { continue };
        let gz = &ending[plain.len()..];
        let unlike = gz.is_empty() == is_gzip(main);
        let is_model =
            |infix: &str| [".tra", ".tra.gz"].iter().any(|tra| endings.contains(&format!("{infix}{tra}")));
        let claimed = plain.char_indices().skip(1).any(|(end, _)| is_model(&plain[..end]))
            || unlike && endings.contains(&format!(".tra{gz}"));
        if !claimed {
            let mut path = stem.clone().into_os_string();
            path.push(ending);
            found.push((role, unlike, PathBuf::from(path)));
        }
    }
    found.sort();
    Ok(found.into_iter().map(|(role, _, path)| (role, path)).collect())
}
