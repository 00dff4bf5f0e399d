//! The `rmdp` binary.

fn main() -> std::process::ExitCode {
    rmdp_cli::command::main()
}
