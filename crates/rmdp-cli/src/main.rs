//! The `rmdp` binary.

/// It asks for huge pages, and keeps freed memory for the next solve.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    rmdp_cli::command::main()
}
