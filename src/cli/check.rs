//! `npcsim check`.

use std::io::Write;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::common::{self, Progress};
use super::status::{CommandResult, CommandStatus};
use crate::behaviour::definition::standalone::check_script;
use crate::source::files_under;
use crate::testing::expect::ExpectationChecker;
use crate::testing::test_run::TestRun;
use crate::{Error, Result};

/// Load scenarios, recordings and scripts, report every mistake, and run nothing.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  npcsim check
  npcsim check scenarios/office.toml scripts/guard.lua")]
pub(super) struct Args {
    /// Files or folders. A project's folder stands for its scenarios/ and scripts/
    #[arg(default_value = ".")]
    paths: Vec<PathBuf>,
}

pub(super) fn run(args: Args, out: &mut dyn Write) -> CommandResult {
    let mut files = Vec::new();
    for path in &args.paths {
        let inner = ["scenarios", "scripts"].map(|name| path.join(name));
        let mut roots: Vec<_> = inner.into_iter().filter(|folder| folder.is_dir()).collect();
        if !path.join("scenarios").is_dir() {
            roots = vec![path.clone()];
        }
        for folder in roots {
            files.extend(files_under(&folder, &["toml", "replay", "lua"])?);
        }
    }
    if files.is_empty() {
        return Err(common::nothing_found("nothing to check").into());
    }
    let progress = Progress::new(files.len() as u64, "files");
    let checked = files.par_iter().map(|file| check(file)).inspect(|_| progress.advance());
    let errors: Vec<Error> = checked.filter_map(Result::err).collect();
    drop(progress);
    common::distinct(&errors)?;
    writeln!(out, "No mistakes in {}", common::counted(files.len(), "file"))?;
    Ok(CommandStatus::Success)
}

fn check(file: &Path) -> Result<()> {
    if file.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("lua")) {
        let (sources, name) = common::locate_script(file)?;
        return check_script(sources, &name);
    }
    ExpectationChecker::new(&mut TestRun::open(file)?.start()?, 0).map(drop)
}
