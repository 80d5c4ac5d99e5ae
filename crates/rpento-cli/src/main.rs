//! The `rpento` program.

fn main() -> std::process::ExitCode {
    rpento_cli::main(std::env::args_os()).into()
}
