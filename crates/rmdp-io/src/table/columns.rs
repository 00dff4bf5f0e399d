//! What a user says about a table's columns, where their names do not.

/// Which columns play which role, and which play none. Names are compared as the usual ones are,
/// whatever their letter case, spacing or unit.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Columns {
    /// Each as `(role, name)`, such as `("reward", "qaly")`. A role is a column's usual name.
    pub roles: Vec<(String, String)>,
    /// The names of columns that mean nothing to the model.
    pub ignored: Vec<String>,
}

impl Columns {
    /// Whether the columns' names are left to speak for themselves.
    pub fn is_empty(&self) -> bool {
        self.roles.is_empty() && self.ignored.is_empty()
    }
}
