//! Reads what the user named on the command line, and reports what is wrong with it.

use std::path::Path;

use super::files::shell_word;
use crate::scenario::Scenario;
use crate::scenario::time::MAX_DURATION;
use crate::sim::Simulation;
use crate::testing::suite::is_recording;
use crate::{Diagnostic, Error, Result};

/// Reads the value of `--duration`.
pub(in crate::cli) fn seconds(text: &str) -> Result<f64, String> {
    let seconds = text.parse().ok().filter(|seconds| (0.0..=MAX_DURATION).contains(seconds));
    seconds.ok_or_else(|| format!("expected a number of seconds from 0 to {MAX_DURATION}"))
}

/// Reads the value of `--shard`.
pub(in crate::cli) fn shard(text: &str) -> Result<(usize, usize), String> {
    let numbers = text.split_once('/').and_then(|(a, b)| a.parse().ok().zip(b.parse().ok()));
    let valid = numbers.filter(|(part, parts)| (1..=*parts).contains(part));
    valid.ok_or_else(|| "expected a part and the number of parts, from 1/4 to 4/4 say".into())
}

/// Starts a scenario, or reports the mistakes of its file and of its scripts together.
pub(in crate::cli) fn load(path: &Path, seed: Option<u64>) -> Result<Simulation> {
    if is_recording(path) {
        let help = format!("use `npcsim replay {}`", shell_word(path));
        return Err(Diagnostic::new("this is a recording, not a scenario").help(help).into());
    }
    let meant = Path::new("scenarios").join(path).with_extension("toml");
    if !path.exists() && meant.is_file() {
        let absent = Diagnostic::new(format!("there is no file `{}`", path.display()));
        return Err(absent.help(format!("did you mean `{}`?", meant.display())).into());
    }
    let (sources, file) = Scenario::locate(path);
    let (scenario, mistakes) = Scenario::read(sources, &file)?;
    let seed = seed.unwrap_or(scenario.seed);
    Simulation::checked(scenario.with_seed(seed), crate::Game::new(), mistakes)
}

/// Finding no files is an error: a command that passes on nothing hides a wrong path.
pub(in crate::cli) fn nothing_found(what: &str) -> Error {
    let help = "give a path, run this in the folder that holds scenarios/, or start a project with \
                `npcsim init DIR`";
    Diagnostic::new(format!("there is {what}")).help(help).into()
}

/// Joins errors. A broken script is one mistake, however many scenarios load it.
pub(in crate::cli) fn distinct<'a>(errors: impl IntoIterator<Item = &'a Error>) -> Result<()> {
    let mut seen = std::collections::BTreeSet::new();
    let is_new = |each: &&'a Diagnostic| {
        seen.insert((&each.file, each.location.as_ref().map(|at| at.line), &each.message))
    };
    Error::check(errors.into_iter().flat_map(Error::diagnostics).filter(is_new).cloned().collect())
}
