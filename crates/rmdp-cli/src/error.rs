//! Errors in the command's own words.

use rmdp::io::message::{Mention, Value};
use rmdp::report::text::shortened;
use rmdp::{Error, Mistake, setting};

const LONGEST_NAME: usize = 60;

/// What `error` says, with each setting as its flag.
pub fn worded(error: &Error) -> String {
    error.message().worded(flag)
}

fn flag(Mention { setting, value }: &Mention) -> String {
    let name = if *setting == setting::FORMAT { "from".into() } else { setting.name().replace('_', "-") };
    let values: Vec<String> = match value {
        Value::Any => return format!("--{name}"),
        Value::Names(names) => names.iter().map(|name| typed(name)).collect(),
        Value::Roles(roles) => {
            roles.iter().map(|(role, column)| format!("{role}={}", typed(column))).collect()
        }
    };
    format!("--{name} {}", values.join(","))
}

/// `name` as it can be typed in a shell, and in a list.
fn typed(name: &str) -> String {
    let is_plain = name.chars().all(|letter| letter.is_alphanumeric() || "_-.:".contains(letter));
    if is_plain { name.into() } else { format!("'{}'", shortened(&name.replace(',', ""), LONGEST_NAME)) }
}

/// A mistake in the arguments that only the command has.
pub fn usage(message: impl ToString) -> Error {
    Mistake::Inapplicable.error(message.to_string())
}

/// That mistake, unless `condition` holds.
pub fn require(condition: bool, message: impl ToString) -> Result<(), Error> {
    if condition { Ok(()) } else { Err(usage(message)) }
}
