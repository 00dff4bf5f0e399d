//! The state of reading a model's files.

use crate::checkers::draft::Draft;

/// A model whose transitions have been read.
pub(super) struct Reader {
    pub draft: Draft,
    /// Storm's files have no counts, and its labels go by name.
    pub storm: bool,
    /// A chain's rows have no choice column.
    pub chain: bool,
    pub choices: usize,
}
