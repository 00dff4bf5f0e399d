//! Refusing work that cannot fit in memory, before any of it is allocated.

use std::sync::LazyLock;

use sysinfo::System;

/// A request for more memory than the machine has.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{what} needs {:.3e} bytes of memory, and this machine has {available:.3e}", .needed)]
pub struct OutOfMemory {
    /// What asked for the memory.
    pub what: String,
    /// Bytes asked for.
    pub needed: f64,
    /// Bytes that the machine, or the process's control group, has in all.
    pub available: f64,
}

/// The machine's memory, or the address space on a platform that does not say.
static CAPACITY: LazyLock<f64> = LazyLock::new(|| {
    let Ok(mut system) = System::new() else { return isize::MAX as f64 };
    system.refresh_memory();
    let limit = system.cgroup_limits().map_or(u64::MAX, |group| group.total_memory);
    system.total_memory().min(limit) as f64
});

/// Checks that `bytes` fit in this machine. A float, so that products of counts cannot wrap.
///
/// # Errors
/// If they do not. The error names `what`.
pub fn ensure_fits(what: &str, bytes: f64) -> Result<(), OutOfMemory> {
    const ALWAYS_FITS: f64 = 1e7;
    if bytes <= ALWAYS_FITS || bytes <= *CAPACITY {
        return Ok(());
    }
    Err(OutOfMemory { what: what.to_owned(), needed: bytes, available: *CAPACITY })
}
