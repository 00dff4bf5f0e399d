//! The unit in which a chain is stored in single precision: a cache line of entries.

/// The rows that lie side by side.
pub(crate) const LANES: usize = 8;

/// One entry of each of some rows.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub(crate) struct Column {
    pub targets: [u32; LANES],
    pub weights: [f32; LANES],
}
