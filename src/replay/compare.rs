//! Runs a recording's inputs on its own scripts and on edited ones, side by side.

use std::path::Path;

use super::entries::Entry;
use super::mismatch::Mismatch;
use super::playback::Playback;
use super::recording::Recording;
use super::stored_input::Fidelity;
use crate::Simulation;
use crate::source::{Diagnostic, Error, ErrorKind, Result};
use crate::value::Value;

/// Ticks between comparisons of memory, which each cost about 20 ticks. A difference is then traced to
/// its tick in a second pass.
const MEMORY_INTERVAL: u32 = 120;

/// The two runs, which step together.
struct Pair {
    stored: Playback,
    edited: Playback,
}

/// What a step of both runs came to.
enum Outcome {
    Stepped,
    Ended,
    /// With this report.
    OnlyStoredFailed(String),
}

impl Pair {
    fn start(recording: &Recording, scripts: &Path) -> Result<Self> {
        // Today's rules may differ from the recorded ones, so neither run is known to be exact.
        let start = |edited| Playback::new(recording, None, Fidelity::Edited, edited);
        Ok(Self { stored: start(None)?, edited: start(Some(scripts))? })
    }

    fn sims(&self) -> (&Simulation, &Simulation) {
        (self.stored.simulation(), self.edited.simulation())
    }

    fn tick(&self) -> u32 {
        self.edited.simulation().tick()
    }

    fn step(&mut self) -> Result<Outcome> {
        let entry = self.edited.advance()?;
        match (self.stored.advance(), entry) {
            (Err(error), _) if self.stored.simulation().is_stopped() => {
                Ok(Outcome::OnlyStoredFailed(error.to_string()))
            }
            (Err(error), _) => Err(error),
            (Ok(_), Some(Entry::Step { .. } | Entry::Failure { .. })) => Ok(Outcome::Stepped),
            (Ok(_), _) => Ok(Outcome::Ended),
        }
    }

    /// A difference in what a tick's checksum covers.
    fn conduct(&self) -> Option<Mismatch> {
        let (old, new) = self.sims();
        (old.checksum() != new.checksum()).then(|| Mismatch::in_conduct(old, new))
    }

    /// The two full checksums, if they differ.
    fn full_checksums(&self) -> Result<Option<(u64, u64)>> {
        let (old, new) = self.sims();
        Ok(Some((old.full_checksum()?, new.full_checksum()?)).filter(|(old, new)| old != new))
    }

    /// Goes on to the first difference in memory that lies in `from..until`.
    fn trace_memory(mut self, from: u32, until: u32) -> Result<Option<Mismatch>> {
        loop {
            if self.tick() >= from
                && let Some(checksums) = self.full_checksums()?
            {
                let (old, new) = self.sims();
                return Ok(Some(Mismatch::in_memory(old, new, checksums)));
            }
            if self.tick() + 1 >= until || !matches!(self.step()?, Outcome::Stepped) {
                return Ok(None);
            }
        }
    }
}

impl Recording {
    /// Plays the inputs on the stored scripts and on those in the folder `scripts`, which replace
    /// any of the same name. Both runs use today's rules.
    ///
    /// Returns nothing if the runs are alike, and otherwise up to two differences, the earlier
    /// first: the first in what bodies do, and the first in memory if that comes before.
    ///
    /// # Errors
    /// If the folder cannot be read, the recording is damaged, or an edited script fails.
    pub fn compare(&self, scripts: impl AsRef<Path>) -> Result<Vec<Mismatch>> {
        let (_, mismatches) = self.compare_watching(scripts.as_ref(), |_| Ok::<(), Error>(()))?;
        self.check_undamaged().map(|()| mismatches)
    }

    /// `watch` sees every tick of the edited run, which is returned as it was at the last.
    pub(crate) fn compare_watching<E: From<Error>>(
        &self,
        scripts: &Path,
        mut watch: impl FnMut(&Simulation) -> Result<(), E>,
    ) -> Result<(Simulation, Vec<Mismatch>), E> {
        self.check_folder(scripts)?;
        let mut pair = Pair::start(self, scripts)?;
        // Memory was last seen alike just before `unchecked`, and has differed since if `has_differed`.
        let (mut unchecked, mut has_differed) = (pair.tick(), false);
        let conduct = loop {
            watch(pair.edited.simulation())?;
            if let Some(mismatch) = pair.conduct() {
                break Some(mismatch);
            }
            if !has_differed && pair.tick().is_multiple_of(MEMORY_INTERVAL) {
                has_differed = pair.full_checksums()?.is_some();
                unchecked = if has_differed { unchecked } else { pair.tick() + 1 };
            }
            match pair.step()? {
                Outcome::Stepped => {}
                Outcome::Ended => break None,
                Outcome::OnlyStoredFailed(report) => {
                    break Some(Mismatch::of_run(pair.tick(), "error", report.into(), Value::Nil));
                }
            }
        };
        let until = conduct.as_ref().map_or(pair.tick() + 1, |mismatch| mismatch.tick);
        let suspect = has_differed || conduct.is_some() || pair.full_checksums()?.is_some();
        let memory = match suspect && unchecked < until {
            true => Pair::start(self, scripts)?.trace_memory(unchecked, until)?,
            false => None,
        };
        let mismatches = memory.into_iter().chain(conduct).collect();
        Ok((pair.edited.into_simulation(), mismatches))
    }

    /// The files in the folder `scripts` that differ from a stored script of the same name.
    #[cfg(feature = "cli")]
    pub(crate) fn edited_in(&self, scripts: &Path) -> Result<std::collections::BTreeSet<String>> {
        self.check_folder(scripts)?;
        let mut files = std::collections::BTreeSet::new();
        for stage in 0..self.stages() {
            let stored = self.bundle(stage)?;
            let edited = crate::Sources::stored(stored.clone()).with_scripts_from(scripts);
            for (name, old) in stored.scripts {
                let new = edited.script(&name)?.filter(|new| new.text != old.text);
                files.extend(new.map(|new| new.file));
            }
        }
        Ok(files)
    }

    /// The wrong folder would otherwise pass as one with no edits.
    fn check_folder(&self, folder: &Path) -> Result<()> {
        let shown = folder.display();
        let unreadable = |error| {
            let message = format!("cannot read the folder `{shown}`: {error}");
            Error::from(Diagnostic::new(message)).of_kind(ErrorKind::Io)
        };
        folder.read_dir().map_err(unreadable)?;
        let scripts = self.bundle(self.stages() - 1)?.scripts;
        let is_there = |name: &String| folder.join(name.replace('.', "/") + ".lua").exists();
        let mut own = scripts.iter().filter(|(_, script)| !script.is_built_in());
        match own.next().filter(|_| !scripts.keys().any(is_there)) {
            None => Ok(()),
            Some((name, _)) => {
                Err(Diagnostic::new(format!("`{shown}` has none of the recording's scripts"))
                    .help(format!("name the folder that holds `{name}.lua`"))
                    .into())
            }
        }
    }
}
