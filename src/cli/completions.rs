//! `npcsim completions`: a shell's completion script.

use std::io::Write;

use super::status::{CommandResult, CommandStatus};

/// Print a shell's completion script
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  npcsim completions bash > ~/.local/share/bash-completion/completions/npcsim"
)]
pub(super) struct Args {
    shell: clap_complete::Shell,
}

pub(super) fn run(args: &Args, mut command: clap::Command, out: &mut dyn Write) -> CommandResult {
    // The generator panics if a write fails, as one to a closed pipe does.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut command, "npcsim", &mut script);
    out.write_all(&script)?;
    Ok(CommandStatus::Success)
}
