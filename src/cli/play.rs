//! `npcsim play`.

use std::io::{IsTerminal, Write};
use std::path::PathBuf;

use super::common::{self, print_stderr, shell_word};
use super::status::{CommandResult, CommandStatus};
use crate::output::{self, Kind, Output};
use crate::view::{Server, Session, Setup};

/// Play a scenario in the browser. Saving a file reloads it, and every play is recorded.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  npcsim play scenarios/office.toml
  npcsim play scenarios/office.toml --record scenarios/sneak_past.replay")]
pub(super) struct Args {
    /// A scenario's TOML file
    scenario: PathBuf,
    /// Where to record [default: recordings/NAME-1.replay, or the next free number]
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    /// Use this seed instead of the scenario's
    #[arg(long)]
    seed: Option<u64>,
    /// The port on 127.0.0.1; 0 takes any that is free
    #[arg(long, default_value_t = 0)]
    port: u16,
    /// Begin with the game paused
    #[arg(long)]
    paused: bool,
    /// Only print the address. In a terminal, a browser is opened otherwise
    #[arg(long)]
    no_open: bool,
}

/// Paths for recordings, each free when it is taken.
fn free_paths(title: String) -> impl Iterator<Item = PathBuf> {
    let numbered = move |number: u64| PathBuf::from(format!("recordings/{title}-{number}.replay"));
    (1..).map(numbered).filter(|path| !path.exists())
}

pub(super) fn run(args: Args, out: &mut dyn Write) -> CommandResult {
    let sim = common::load(&args.scenario, args.seed)?;
    let title = args.scenario.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    let mut paths = free_paths(title.clone());
    let path = args.record.or_else(|| paths.next()).unwrap_or_default();
    let output = Output::new(&path, Kind::Recording)?;
    output::check_apart([&*path], [&*args.scenario])?;
    let mut out = common::text_stream([&output], out);

    let server = Server::start(args.port)?;
    output.make_folder()?;
    common::catch_interrupts()?;
    let setup = Setup {
        title,
        load: Box::new(move || common::load(&args.scenario, args.seed)),
        free_path: Box::new(move || paths.next().unwrap_or_default()),
    };
    let session = Session::new(setup, sim, &path, args.paused)?;
    writeln!(out, "{}", server.address)?;
    out.flush()?;
    print_stderr(format_args!("Recording to {}. Press Ctrl-C to stop.", path.display()));
    if !args.no_open
        && std::io::stdout().is_terminal()
        && let Err(error) = open::that_detached(&server.one_time_address)
    {
        print_stderr(format_args!(
            "note: cannot open a browser ({error}); go to the address above"
        ));
    }

    let (path, ticks) = session.run(&server, common::interrupted)?;
    let ticks = common::counted(ticks as usize, "tick");
    print_stderr(format_args!(
        "\nRecorded {ticks}. To see them: npcsim view {}",
        shell_word(&path)
    ));
    print_stderr(
        "To keep them as a test, move the file into scenarios/ and run: npcsim test --accept",
    );
    Ok(CommandStatus::Success)
}
