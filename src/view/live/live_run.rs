//! Keeps the game going through edits, bad inputs and scripts' errors.

use std::path::{Path, PathBuf};

use super::journal::{Journal, running_scripts};
use super::playthrough::Playthrough;
use super::recording_file::RecordingFile;
use super::watcher::Watcher;
use crate::map::{Cell, TileKind};
use crate::source::{Error, ErrorKind, Result, Sources};
use crate::value::{Problem, Value};
use crate::view::batch::{HistoryBatch, PoseFrame};
use crate::view::history::SentCounts;
use crate::{Input, Place, Simulation, Who};

/// The most inputs that wait for the next step, as they do in a pause.
const MOST_INPUTS: usize = 1000;

/// The most earlier versions of the scripts to fall back on. Trying one costs a save and a resume.
const MOST_VERSIONS: usize = 50;

/// Files that did not load are tried again after this many polls, edited or not: the fix may be
/// in a file that was never loaded, and so is not watched.
const POLLS_BETWEEN_RETRIES: u32 = 10;

/// What it takes to begin the game again.
pub(crate) struct Setup {
    pub title: String,
    /// Loads the scenario as it is on disk.
    pub load: Box<dyn Fn() -> Result<Simulation>>,
    /// A path for another recording, where there is no file yet. It gives none twice.
    pub free_path: Box<dyn FnMut() -> PathBuf>,
}

/// What is wrong with the scripts, and what the game does about it.
enum ScriptFailure {
    /// The files on disk do not load, so the old ones run on.
    Unloadable { error: Error, polls: u32 },
    /// Those on disk failed while running, so earlier ones were put back.
    Reverted(Error),
    /// There is nothing to go back to.
    Fatal(Error),
}

pub(super) struct LiveRun {
    setup: Setup,
    game: Playthrough,
    game_number: u32,
    /// The recordings of earlier games that could not be written in full yet.
    unwritten: Vec<RecordingFile>,
    /// Lines for the player that no page has been given yet.
    messages: Vec<String>,
    inputs: Vec<Input>,
    disk: Sources,
    watcher: Watcher,
    /// The scripts that ran before each reload, oldest first.
    earlier: Vec<Sources>,
    failure: Option<ScriptFailure>,
    /// Whether the last step failed, and nothing has changed since.
    halted: bool,
}

/// The body that the page controls.
fn player(sim: &Simulation) -> Who {
    sim.first_player().map_or(Who::Player, |id| id.as_str().into())
}

/// Whether an input says how the page's player is to move from now on.
fn steers_player(sim: &Simulation, input: &Input) -> bool {
    use Input::{Move, Stop, Teleport, WalkTo};
    matches!(input, Move { .. } | Stop { .. } | Teleport { .. } | WalkTo { .. })
        && input.who().is_some_and(|who| *who == Who::Player || *who == player(sim))
}

impl LiveRun {
    pub fn new(setup: Setup, sim: Simulation, recording: &Path) -> Result<Self> {
        Ok(Self {
            disk: sim.scenario().sources.afresh(),
            game: Playthrough::new(&setup.title, sim, recording)?,
            game_number: 0,
            unwritten: Vec::new(),
            setup,
            messages: Vec::new(),
            inputs: Vec::new(),
            watcher: Watcher::default(),
            earlier: Vec::new(),
            failure: None,
            halted: false,
        })
    }

    pub fn tick_rate(&self) -> u32 {
        self.game.sim().scenario().tick_rate
    }

    /// It is another after each restart.
    pub fn game_number(&self) -> u32 {
        self.game_number
    }

    /// Keeps the current tick in the history, even one that would be thinned away.
    pub fn keep_current_tick(&mut self) {
        self.game.keep_current_tick();
    }

    /// What is new to a page that has `sent` already, and the bodies as they are.
    pub fn news(&mut self, sent: &mut SentCounts) -> (HistoryBatch<'_>, PoseFrame) {
        let (history, sim) = self.game.history();
        let present = history.current_frame(sim);
        (history.batch(sent), present)
    }

    pub fn is_halted(&self) -> bool {
        self.halted
    }

    /// Lets a step that failed be tried again, with any inputs given since.
    pub fn retry(&mut self) {
        self.halted = false;
    }

    pub fn error(&self) -> Option<String> {
        let consequence =
            "The game goes on. Its recording is kept in memory until it can be written.";
        let of_file = self.write_failure().map(|error| format!("{error}\n\n{consequence}"));
        self.script_error().into_iter().chain(of_file).reduce(|all, next| all + "\n\n" + &next)
    }

    pub fn write_failure(&self) -> Option<Error> {
        self.unwritten.iter().chain([self.game.file()]).find_map(RecordingFile::failure)
    }

    fn script_error(&self) -> Option<String> {
        let (error, consequence) = match self.failure.as_ref()? {
            ScriptFailure::Unloadable { error, .. } if !self.halted => {
                (error, "The old files run on.")
            }
            ScriptFailure::Reverted(error) => (error, "The last scripts that work run on."),
            ScriptFailure::Unloadable { error, .. } | ScriptFailure::Fatal(error) => (
                error,
                "The game waits at the tick before. Save a fix, go back and play from there, or \
                 restart.",
            ),
        };
        Some(format!("{error}\n\n{consequence}"))
    }

    pub fn show_message(&mut self, text: impl Into<String>) {
        self.messages.push(text.into());
    }

    pub fn take_messages(&mut self) -> Vec<String> {
        std::mem::take(&mut self.messages)
    }

    /// Queues an input, given as a scenario would give it, for the next step.
    pub fn queue(&mut self, input: &Value) {
        match Input::from_value(input) {
            Ok(input) => self.queue_input(input),
            Err(problems) => self.messages.extend(problems.iter().map(Problem::to_string)),
        }
    }

    fn queue_input(&mut self, mut input: Input) {
        use Input::{Jump, Move, Stop, WalkTo};
        if let Move { who, .. } | Stop { who } | Jump { who, .. } | WalkTo { who, .. } = &mut input
            && *who == Who::Player
        {
            *who = player(self.game.sim());
        }
        match self.game.check(&input) {
            Err(error) => self.show_message(error.to_string()),
            // A released key must get through.
            Ok(())
                if self.inputs.len() >= MOST_INPUTS && !steers_player(self.game.sim(), &input) =>
            {
                self.show_message("too many inputs are waiting for the next step");
            }
            Ok(()) => {
                if self.inputs.len() >= MOST_INPUTS {
                    self.inputs.retain(|waiting| !steers_player(self.game.sim(), waiting));
                }
                self.inputs.push(input);
            }
        }
    }

    pub fn toggle_door(&mut self, cell: Cell) {
        let grid = self.game.sim().grid();
        let tile = grid.tile(cell);
        if !matches!(tile.kind, TileKind::OpenDoor | TileKind::ClosedDoor) {
            return self.show_message("there is no door there");
        }
        let keys = [
            ("door", true.into()),
            ("open", (tile.kind == TileKind::ClosedDoor).into()),
            ("locked", tile.locked.into()),
            ("cost", tile.cost.into()),
            ("end_only", tile.end_only.into()),
            ("see_through", tile.see_through.into()),
            ("opaque", tile.opaque.into()),
            ("pace", tile.pace.into()),
            ("ladder", tile.ladder.into()),
        ];
        let kind = tile.name.get().map(|name| ("kind", name.into()));
        let tile = Value::table(keys.into_iter().chain(kind));
        let at = Place::Point(grid.centre(cell));
        self.queue(&Input::SetTile { at, tile }.to_value());
    }

    /// A script's error is shown on the page, and the inputs then wait for the next try.
    pub fn step(&mut self) -> Result<()> {
        // A reload may have made one wrong since it was queued.
        for input in std::mem::take(&mut self.inputs) {
            self.queue_input(input);
        }
        let mut failure = self.game.step(&self.inputs)?;
        if failure.is_some() && self.drop_failing_events()? {
            failure = self.game.step(&self.inputs)?;
        }
        if let Some(error) = failure {
            self.fall_back(error);
            return Ok(());
        }
        self.inputs.clear();
        self.halted = false;
        self.failure.take_if(|failure| matches!(failure, ScriptFailure::Fatal(_)));
        let sim = self.game.sim();
        if sim.scenario().inputs_at(sim.tick() - 1).iter().any(|(_, it, _)| steers_player(sim, it))
        {
            self.show_message("One of the scenario's own inputs has moved or stopped the player.");
        }
        Ok(())
    }

    /// If a step fails only because of events sent from the page, takes out those that make it
    /// fail, and returns true.
    fn drop_failing_events(&mut self) -> Result<bool> {
        let is_event = |input: &Input| matches!(input, Input::Send { .. });
        let (events, mut kept): (Vec<_>, Vec<_>) = self.inputs.iter().cloned().partition(is_event);
        if events.is_empty() || self.game.try_step(&kept)?.is_some() {
            return Ok(false);
        }
        for event in events {
            kept.push(event);
            if let Some(error) = self.game.try_step(&kept)? {
                kept.pop();
                self.show_message(format!(
                    "The event made a script fail, and was dropped.\n{error}"
                ));
            }
        }
        self.inputs = kept;
        Ok(true)
    }

    /// Puts back the newest scripts that can take the step that failed, or else halts.
    fn fall_back(&mut self, error: Error) {
        let works = |scripts: &Sources| self.game.works_with(scripts, &self.inputs);
        let newest = self.earlier.iter().rposition(works);
        let reverted = newest.filter(|index| self.game.reload(&self.earlier[*index]).is_ok());
        self.halted = reverted.is_none();
        self.failure = Some(match reverted {
            Some(index) => {
                self.earlier.truncate(index);
                ScriptFailure::Reverted(error)
            }
            None => ScriptFailure::Fatal(error),
        });
    }

    /// Takes in any edited files. Returns whether the page has anything new.
    pub fn reload_if_edited(&mut self) -> bool {
        let running = &self.game.sim().scenario().sources;
        let mut due = self.watcher.edited(running, &self.disk);
        if let Some(ScriptFailure::Unloadable { polls, .. }) = &mut self.failure {
            *polls += 1;
            due |= *polls >= POLLS_BETWEEN_RETRIES;
        }
        if !due {
            return false;
        }
        let taken = match self.watcher.scenario_differs(running) {
            true => self.begin_afresh("Restarted, since the scenario or its map was edited."),
            false => self.reload(),
        };
        if let Err(error) = taken {
            self.failure = Some(ScriptFailure::Unloadable { error, polls: 0 });
        }
        true
    }

    fn reload(&mut self) -> Result<()> {
        let running = running_scripts(self.game.sim());
        let notes = match self.game.reload(&self.disk) {
            Err(error) if error.kind() == ErrorKind::Unsavable => {
                self.reload_in_the_past(&error)?
            }
            notes => notes?,
        };
        if self.earlier.len() == MOST_VERSIONS {
            self.earlier.remove(0);
        }
        self.earlier.push(running);
        (self.failure, self.halted) = (None, false);
        self.show_message(format!("Reloaded the scripts at tick {}.", self.game.sim().tick()));
        self.messages.extend(notes);
        Ok(())
    }

    /// A reload needs a save. So this makes it at the last tick that could be saved, and gives the
    /// same inputs again from there.
    fn reload_in_the_past(&mut self, unsavable: &Error) -> Result<Vec<String>> {
        // Scripts that do not load are found without playing it all again.
        (self.setup.load)()?;
        let (from, now) = (self.game.savable_tick(), self.game.sim().tick());
        let mut journal = self.game.journal().clone();
        journal.switch_scripts(from, self.disk.clone());
        let from = from.unwrap_or(0);
        let note = format!("Played again from tick {from}, since a `memory` could not be saved.");
        self.play_again(&journal, now, &note)?;
        Ok(vec![unsavable.to_string()])
    }

    /// Begins again with the files on disk.
    pub fn restart(&mut self) {
        if let Err(error) = self.begin_afresh("Restarted.") {
            self.show_message(format!("Cannot restart.\n{error}"));
        }
    }

    /// Makes an earlier tick the present.
    pub fn play_from(&mut self, tick: u32) {
        let (journal, tick) = (self.game.journal().clone(), tick.min(self.game.sim().tick()));
        if let Err(error) = self.play_again(&journal, tick, &format!("Went back to tick {tick}.")) {
            return self.show_message(format!("Cannot go back.\n{error}"));
        }
        self.forget_the_last_game();
        // The key that was held then is not held now.
        let last = journal.inputs_before(tick).find(|it| steers_player(self.game.sim(), it));
        if let Some(Input::Move { .. }) = last {
            self.queue_input(Input::Stop { who: Who::Player });
        }
    }

    fn begin_afresh(&mut self, note: &str) -> Result<()> {
        let sim = (self.setup.load)()?;
        let game = Playthrough::new(&self.setup.title, sim, &(self.setup.free_path)())?;
        self.replace_game(game, note);
        self.forget_the_last_game();
        Ok(())
    }

    fn play_again(&mut self, journal: &Journal, end: u32, note: &str) -> Result<()> {
        let path = (self.setup.free_path)();
        let mut game = Playthrough::new(&self.setup.title, journal.start()?, &path)?;
        if let Err(error) = game.follow(journal, end) {
            drop(game);
            // At worst a short recording is left behind.
            let _ = std::fs::remove_file(path);
            return Err(error);
        }
        self.replace_game(game, note);
        Ok(())
    }

    fn replace_game(&mut self, mut game: Playthrough, note: &str) {
        let (old, new) = (self.game.file().path(), game.file().path());
        let (old, new) = (old.display(), new.display());
        let note = format!("{note} Recording to {new}; the play before is in {old}.");
        game.history().0.add_note(note);
        self.game_number += 1;
        match std::mem::replace(&mut self.game, game).finish() {
            Ok((file, _)) => self.unwritten.extend(file.failure().map(|_| file)),
            Err(error) => self.show_message(error.to_string()),
        }
    }

    /// A new watcher also brings a game that went back up to date with the scripts on disk.
    fn forget_the_last_game(&mut self) {
        self.inputs.clear();
        (self.watcher, self.failure, self.halted) = (Watcher::default(), None, false);
    }

    /// Writes all that has been played.
    pub fn flush(&mut self) -> Result<()> {
        self.unwritten.iter().for_each(RecordingFile::retry);
        self.unwritten.retain(|file| file.failure().is_some());
        self.game.flush()
    }

    /// Returns the last recording's path and its last tick, unless one could not be written.
    pub fn finish(mut self) -> Result<(PathBuf, u32)> {
        self.flush()?;
        let (file, tick) = self.game.finish()?;
        let failure = self.unwritten.iter().chain([&file]).find_map(RecordingFile::failure);
        failure.map_or(Ok((file.path(), tick)), Err)
    }
}
