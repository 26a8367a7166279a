//! `npcsim view`.

#[derive(clap::Args)]
pub(super) struct Args {}

pub(super) fn run(_: Args, _: &mut dyn std::io::Write) -> super::Outcome {
    Err(crate::Error::from(crate::Diagnostic::new("this subcommand is not built yet")).into())
}
