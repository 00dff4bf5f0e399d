//! The files that belong to a `.tra` file.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::{fs, io};

use super::rewards::Part;
use crate::paths::{COMPRESSED, compression};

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
    if compression(main).is_empty() {
        main.with_extension("")
    } else {
        main.with_extension("").with_extension("")
    }
}

fn folder(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// What follows the stem of `main` in the file name `name`, if it starts so.
fn ending<'a>(main: &Path, name: &'a OsStr) -> Option<&'a str> {
    let rest = name.as_encoded_bytes().strip_prefix(stem(main).file_name()?.as_encoded_bytes())?;
    str::from_utf8(rest).ok()
}

/// The files that belong to `main`, if it holds transitions in PRISM's or Storm's explicit format.
/// Reading it reads them, and writing it replaces or removes them.
pub fn companions(main: &Path) -> Vec<PathBuf> {
    find(main).unwrap_or_default().into_iter().map(|(_, path)| path).collect()
}

/// Whether `other` would be among the [`companions`] of `main`, if it existed.
pub fn is_companion(main: &Path, other: &Path) -> bool {
    let [own, theirs] = [main, other].map(|path| folder(path).canonicalize().ok());
    let Some(wanted) = other.file_name().and_then(|name| ending(main, name)).filter(|_| own == theirs) else {
        return false;
    };
    let mut endings = endings(main).unwrap_or_default();
    endings.insert(wanted.to_owned());
    among(main, &endings).iter().any(|(_, path)| path.file_name() == other.file_name())
}

/// The companion of `main` that has `ending`, compressed if `main` is.
pub(super) fn beside(main: &Path, ending: &str) -> PathBuf {
    let mut name = stem(main).into_os_string();
    name.push(ending);
    name.push(compression(main));
    name.into()
}

/// The companions of `main`, ordered by role, and within one role those compressed like `main` first.
///
/// A file that another `.tra` has a better claim to is left out: `m1.srew` belongs to `m1.tra`
/// before `m.tra`, and `m.lab` to `m.tra` before `m.tra.gz`.
pub(super) fn find(main: &Path) -> io::Result<Vec<(Role, PathBuf)>> {
    Ok(among(main, &endings(main)?))
}

/// What follows the stem of `main` in the name of each file beside it that starts so.
fn endings(main: &Path) -> io::Result<BTreeSet<String>> {
    let mut endings = BTreeSet::new();
    for entry in fs::read_dir(folder(main))? {
        endings.extend(ending(main, &entry?.file_name()).map(str::to_owned));
    }
    Ok(endings)
}

fn among(main: &Path, endings: &BTreeSet<String>) -> Vec<(Role, PathBuf)> {
    let mut found = Vec::new();
    for ending in endings {
        let plain = COMPRESSED.into_iter().find_map(|packed| ending.strip_suffix(packed)).unwrap_or(ending);
        let Some(role) = Role::of(plain) else { continue };
        let packed = &ending[plain.len()..];
        let unlike = packed != compression(main);
        let is_model = |infix: &str| {
            COMPRESSED.into_iter().chain([""]).any(|packed| endings.contains(&format!("{infix}.tra{packed}")))
        };
        let claimed = plain.char_indices().skip(1).any(|(end, _)| is_model(&plain[..end]))
            || unlike && endings.contains(&format!(".tra{packed}"));
        if !claimed {
            let mut path = stem(main).into_os_string();
            path.push(ending);
            found.push((role, unlike, PathBuf::from(path)));
        }
    }
    found.sort();
    found.into_iter().map(|(role, _, path)| (role, path)).collect()
}
