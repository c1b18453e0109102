//! The `textmill` command.

fn main() -> std::process::ExitCode {
    textmill_cli::main(std::env::args_os()).into()
}
