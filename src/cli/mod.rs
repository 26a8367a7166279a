//! The command line: one file a subcommand.

mod bench;
mod check;
mod common;
mod completions;
mod graph;
mod hunt;
mod init;
mod map;
mod path;
mod play;
mod replay;
mod run;
mod status;
mod test;
mod view;

use std::io::Write;
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use status::{CommandError, CommandResult, CommandStatus};

/// Write NPC behaviours in Lua, replay recorded play, and snapshot-test scenarios.
#[derive(Parser)]
#[command(version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Run(run::Args),
    Replay(replay::Args),
    Test(test::Args),
    Hunt(hunt::Args),
    Check(check::Args),
    View(view::Args),
    Play(play::Args),
    Map(map::Args),
    Path(path::Args),
    Graph(graph::Args),
    Init(init::Args),
    Bench(bench::Args),
    Completions(completions::Args),
}

fn dispatch(command: Command, out: &mut dyn Write) -> CommandResult {
    match command {
        Command::Run(args) => run::run(args, out),
        Command::Replay(args) => replay::run(args, out),
        Command::Test(args) => test::run(args, out),
        Command::Hunt(args) => hunt::run(args, out),
        Command::Check(args) => check::run(args, out),
        Command::View(args) => view::run(args, out),
        Command::Play(args) => play::run(args, out),
        Command::Map(args) => map::run(args, out),
        Command::Path(args) => path::run(args, out),
        Command::Graph(args) => graph::run(args, out),
        Command::Init(args) => init::run(args, out),
        Command::Bench(args) => bench::run(args, out),
        Command::Completions(args) => completions::run(&args, Cli::command(), out),
    }
}

/// Runs the command that the process was given.
pub fn main() -> ExitCode {
    let mut out = anstream::stdout();
    let report = match dispatch(Cli::parse().command, &mut out) {
        Ok(CommandStatus::Success) => return ExitCode::SUCCESS,
        Ok(CommandStatus::CheckFailed) => return ExitCode::from(1),
        Ok(CommandStatus::Interrupted) => return ExitCode::from(130),
        Err(CommandError::Output(error)) if error.kind() == std::io::ErrorKind::BrokenPipe => {
            return ExitCode::SUCCESS;
        }
        Err(CommandError::Output(error)) => format!("error: cannot write the output: {error}"),
        Err(CommandError::Input(error)) => error.coloured(),
    };
    // With standard error closed too, the exit status is all that is left to report with.
    let _ = writeln!(anstream::stderr(), "{report}");
    ExitCode::from(2)
}
