//! Telling what a file is that cannot be read, and how to get one that can.

use crate::error::Fault;
use crate::message::setting::FORMAT;

const TO_DRN: &str = "export it as DRN, which rmdp reads: storm";
const TO_TABLE: &str = "save it as CSV, with a row for each transition";

/// What to say of a file that starts with `head`, if it is in a known format.
pub(super) fn recognize(head: &[u8]) -> Option<Fault> {
    let text = String::from_utf8_lossy(head);
    let has_line = |test: &dyn Fn(&str) -> bool| text.lines().map(str::trim).any(test);
    let has_field = |name: &str| {
        has_line(&|line| line.strip_prefix(name).is_some_and(|rest| rest.trim_start().starts_with(':')))
    };
    let is_module = |line: &str| {
        line == "endmodule"
            || line.starts_with("module ")
                && line.split_whitespace().count() == 2
                && !line.contains([',', ';'])
    };
    let (format, advice) = match head {
        _ if is_tar(head) && text.contains("index.json\0") => {
            ("a UMB archive", format!("{TO_DRN} --explicit-umb FILE --exportbuild model.drn"))
        }
        [b'P', b'K', 3, 4, ..] if text.contains(".npy") => {
            return Some(
                Fault::whole("this is a NumPy archive")
                    .with_hint(message!("name it .npz, or give {}", FORMAT.to("npz"))),
            );
        }
        [b'P', b'K', 3, 4, ..] | [0xd0, 0xcf, 0x11, 0xe0, ..] => {
            ("a workbook or a zip archive", "save the table as \"CSV UTF-8\"".into())
        }
        [b'P', b'A', b'R', b'1', ..] => ("a Parquet file", TO_TABLE.into()),
        [0x89, b'H', b'D', b'F', ..] => ("an HDF5 or netCDF file", TO_TABLE.into()),
        [0x80, 2..=5, ..] => ("a Python pickle", TO_TABLE.into()),
        _ if text.contains("\"jani-version\"") => {
            ("a JANI model", format!("{TO_DRN} --jani FILE --buildfull --exportbuild model.drn"))
        }
        _ if has_line(&is_module) => (
            "a model in the PRISM language",
            format!(
                "{TO_DRN} --prism FILE --buildfull --exportbuild model.drn; or export explicit files: prism FILE -exportmodel model.all"
            ),
        ),
        _ if has_field("states")
            && has_field("actions")
            && (has_field("discount") || has_field("values")) =>
        {
            (
                "a model in Cassandra's POMDP or MDP format",
                "if its states are observed, export its T: and R: entries as a CSV table of state, action, \
             next_state, probability and reward"
                    .into(),
            )
        }
        _ => return None,
    };
    Some(Fault::whole(format!("this is {format}, which is not read here")).with_hint(advice))
}

pub(super) fn is_tar(head: &[u8]) -> bool {
    head.get(257..).is_some_and(|rest| rest.starts_with(b"ustar\0") || rest.starts_with(b"ustar  \0"))
}
