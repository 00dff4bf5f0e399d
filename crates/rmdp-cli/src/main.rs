//! The `rmdp` binary.

mod arguments;
mod command;
mod error;

/// It asks for huge pages, and keeps freed memory for the next solve.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    command::main()
}
