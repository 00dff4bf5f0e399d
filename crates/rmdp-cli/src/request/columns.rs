//! The options that say what a table's columns mean.

use clap::Args;
use rmdp_io::Columns;

/// What a table's columns mean, where their names do not say.
#[derive(Args, Clone, Debug, Default)]
pub struct ColumnOptions {
    /// Which column plays a role, as in lower=p_min,reward=qaly
    #[arg(long, value_name = "ROLE=NAME,...", value_delimiter = ',', value_parser = parse_role)]
    pub columns: Vec<(String, String)>,
    /// Columns that mean nothing to the model
    #[arg(long, value_name = "NAME,...", value_delimiter = ',')]
    pub ignore: Vec<String>,
}

fn parse_role(text: &str) -> Result<(String, String), &'static str> {
    let parts = text.split_once('=').map(|(role, name)| (role.trim().to_owned(), name.trim().to_owned()));
    let complete = parts.filter(|(role, name)| !role.is_empty() && !name.is_empty());
    complete.ok_or("give a role and a column's name, as in reward=qaly")
}

impl ColumnOptions {
    /// The same, as the readers take it.
    pub fn to_columns(&self) -> Columns {
        Columns {
            roles: self.columns.clone(),
            ignored: self.ignore.iter().map(|name| name.trim().to_owned()).collect(),
        }
    }
}
