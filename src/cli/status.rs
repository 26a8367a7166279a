//! What a subcommand returns, which decides the exit status.

use crate::Error;

/// How a subcommand ended, when its input was good.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum CommandStatus {
    Success,
    /// An expectation, a snapshot, a replay or a path search failed.
    CheckFailed,
    /// By Ctrl-C, with its files written.
    Interrupted,
}

/// Why a subcommand stopped early.
pub(super) enum CommandError {
    /// Bad input or a script's error.
    Input(Error),
    /// Standard output could not be written. An error about any other file is `Input`.
    Output(std::io::Error),
}

impl From<Error> for CommandError {
    fn from(error: Error) -> Self {
        Self::Input(error)
    }
}

impl From<std::io::Error> for CommandError {
    fn from(error: std::io::Error) -> Self {
        Self::Output(error)
    }
}

pub(super) type CommandResult = Result<CommandStatus, CommandError>;
