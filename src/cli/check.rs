//! `npcsim check`.

use std::io::Write;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::common::{self, Progress};
use super::map::PREVIEW;
use super::status::{CommandResult, CommandStatus};
use crate::behaviour::definition::standalone::check_script;
use crate::map::{Map, MapOptions};
use crate::source::{Diagnostic, Sources, files_under};
use crate::testing::expect::ExpectationChecker;
use crate::testing::test_run::TestRun;
use crate::{Error, Result};

/// Load scenarios, recordings, scripts and maps, report every mistake, and run nothing.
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
    let ending = file.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    if matches!(&*ending, "tmx" | "xml" | "tmj" | "json" | "world" | "ldtk" | "ldtkl" | "map") {
        return check_map(&file.to_string_lossy());
    }
    if ending == "lua" {
        let (sources, name) = common::locate_script(file)?;
        return check_script(sources, &name);
    }
    ExpectationChecker::new(&mut TestRun::open(file)?.start()?, 0).map(drop)
}

fn check_map(path: &str) -> Result<()> {
    if Map::load_for(PREVIEW, &Sources::folder(""), path, &MapOptions::default())?.npcs.is_empty() {
        return Ok(());
    }
    // Their behaviours and what they may do depend on the scenario.
    let diagnostic = Diagnostic::new("this map's NPCs can only be checked as part of a scenario");
    Err(diagnostic.in_file(path).help("check a scenario whose [map] has this as its `file`").into())
}
