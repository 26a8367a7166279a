//! The `npcsim` command.

fn main() -> std::process::ExitCode {
    npcsim::cli::main()
}
