//! Refusing work that cannot fit in memory, before any of it is allocated.

use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};

/// Asking the system takes longer than filling this many bytes.
const ALWAYS_FITS: f64 = 4e6;

/// A request for more memory than the process can have.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{what} needs {needed:.3e} bytes of memory, and {limit} leaves {available:.3e}")]
pub struct OutOfMemory {
    /// What asked for the memory.
    pub what: String,
    /// Bytes asked for.
    pub needed: f64,
    /// Bytes that the process may still take.
    pub available: f64,
    /// What sets that limit.
    pub limit: &'static str,
}

/// Checks that the process can take `bytes` more: that they fit in the machine, in its container or
/// control group, and under `ulimit`. A float, so that products of counts cannot wrap.
///
/// # Errors
/// If they do not. The error names `what`.
pub fn ensure_fits(what: &str, bytes: f64) -> Result<(), OutOfMemory> {
    if bytes <= ALWAYS_FITS {
        return Ok(());
    }
    let (available, limit) = headroom();
    if bytes <= available as f64 {
        return Ok(());
    }
    Err(OutOfMemory { what: what.to_owned(), needed: bytes, available: available as f64, limit })
}

/// Makes room for `count` more of `items`, where their number is not known beforehand.
///
/// # Errors
/// As [`ensure_fits`].
#[inline]
pub fn reserve<T>(what: &str, items: &mut Vec<T>, count: usize) -> Result<(), OutOfMemory> {
    #[cold]
    fn grow<T>(what: &str, items: &mut Vec<T>, count: usize) -> Result<(), OutOfMemory> {
        // Doubling would refuse a model that fills little more than half of the memory.
        let more = items.len() / 2 + 15 + count;
        ensure_fits(what, (more * size_of::<T>()) as f64)?;
        items.reserve_exact(more);
        Ok(())
    }
    if count <= items.capacity() - items.len() { Ok(()) } else { grow(what, items, count) }
}

/// The bytes left under the tightest limit, and its name.
fn headroom() -> (u64, &'static str) {
    let address_space = (isize::MAX as u64, "the address space");
    let (Ok(mut system), Ok(id)) = (System::new(), sysinfo::get_current_pid()) else { return address_space };
    system.refresh_memory();
    let wanted = ProcessRefreshKind::nothing().without_tasks().with_memory();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[id]), false, wanted);
    let process = system.process(id);
    let (resident, mapped) = process.map_or((0, 0), |process| (process.memory(), process.virtual_memory()));
    let group = process.and_then(|process| process.cgroup_limits()).or_else(|| system.cgroup_limits());
    let [all_mappings, data] = ulimits();
    let limits = [
        (Some(system.total_memory()), resident, "this machine"),
        (group.map(|group| group.total_memory), resident, "the container's limit"),
        (all_mappings, mapped, "ulimit -v"),
        (data, resident, "ulimit -d"),
    ];
    let left = limits.into_iter().filter_map(|(limit, used, name)| Some((limit?.saturating_sub(used), name)));
    left.min_by_key(|&(bytes, _)| bytes).unwrap_or(address_space)
}

/// The limits on the address space and on the data segment.
#[cfg(target_os = "linux")]
fn ulimits() -> [Option<u64>; 2] {
    use rustix::process::{Resource, getrlimit};
    [Resource::As, Resource::Data].map(|resource| getrlimit(resource).current)
}

/// Other systems do not enforce them.
#[cfg(not(target_os = "linux"))]
fn ulimits() -> [Option<u64>; 2] {
    [None; 2]
}
