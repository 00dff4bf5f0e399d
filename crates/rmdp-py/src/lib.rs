//! `rmdp._native`, the extension under the Python package.
//!
//! ```python
//! import rmdp
//! solution = rmdp.solve(rmdp.Model.builtin("frozenlake:8x8"), discount=0.99, set=rmdp.KL(0.05))
//! ```
//!
//! Each function turns a dictionary of options into a request of [`rmdp`], runs it, and returns
//! the fields of a result. `python/rmdp` gives both their types and their documentation.

/// A Python dictionary with these identifiers as its keys.
macro_rules! fields {
    ($py:expr, { $($key:ident: $value:expr),* $(,)? }) => {{
        let fields = pyo3::types::PyDict::new($py);
        $(fields.set_item(stringify!($key), $value)?;)*
        fields
    }};
}

mod agent;
mod environment;
mod error;
mod frames;
mod improve;
mod learning;
mod live;
mod logs;
mod model;
mod options;
mod own_set;
mod pickle;
mod planning;
mod policy;
mod policy_conditioned;
mod sets;
mod stored_model;
mod worker;

/// It asks for huge pages, and keeps freed memory for the next solve.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use crate::error::{Error, UsageError};

    #[pymodule_export]
    use crate::agent::Agent;
    #[pymodule_export]
    use crate::improve::Log;
    #[pymodule_export]
    use crate::learning::learn;
    #[pymodule_export]
    use crate::live::{LiveRuns, half_widths};
    #[pymodule_export]
    use crate::logs::{fit, simulate};
    #[pymodule_export]
    use crate::model::Model;
    #[pymodule_export]
    use crate::planning::{bellman_step, blackwell, compare, ensemble, solve};
    #[pymodule_export]
    use crate::policy::Policy;
    #[pymodule_export]
    use crate::policy_conditioned::{BeliefPolicy, solve_conditioned};
    #[pymodule_export]
    use crate::sets::{check_set, worst_cases};
}
