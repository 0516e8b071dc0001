//! The `carom` program.

mod cli;

fn main() -> std::process::ExitCode {
    cli::main()
}
