//! A simulation, with all that a game keeps beside it.

use std::io::{self, Write};
use std::slice;
use std::sync::{Arc, Mutex};

use super::level::Level;
use super::questions;
use crate::api::Game;
use crate::lua::lock;
use crate::replay::Recorder;
use crate::scenario::Scenario;
use crate::sim::{BodyArrays, Checkpoint, Clock, Simulation};
use crate::source::{Diagnostic, Error, ErrorKind, Result, Sources};
use crate::value::{Problems, Value};
use crate::world::input::Input;

/// A [`Simulation`] with its [`Clock`], the inputs for its next step, and its recording if there is
/// one. Steps, rollbacks and reloads go through it, so that the recording follows them.
pub struct Session {
    sim: Simulation,
    /// The scenario's folder among the game's files.
    folder: String,
    clock: Clock,
    queue: Vec<Input>,
    recording: Option<(Recorder<Tape>, Tape)>,
    arrays: BodyArrays,
}

/// Bytes that a recorder writes and its session takes.
#[derive(Clone, Default)]
struct Tape(Arc<Mutex<Vec<u8>>>);

impl Write for Tape {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        lock(&self.0).write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Session {
    /// Takes over a simulation.
    pub fn new(sim: Simulation) -> Self {
        let clock = Clock::new(sim.scenario().tick_rate());
        let (folder, queue, recording, arrays) = Default::default();
        Self { sim, folder, clock, queue, recording, arrays }
    }

    /// Starts a level from a game's files. A `seed` replaces the scenario's own.
    ///
    /// # Errors
    /// As for [`Simulation::load`].
    pub fn load(files: &Sources, level: Level<'_>, seed: Option<u64>, game: Game) -> Result<Self> {
        let (folder, file) = level.split();
        let (scenario, mistakes) = Scenario::read(level.sources(files)?, file)?;
        let seed = seed.unwrap_or(scenario.seed());
        let sim = Simulation::checked(scenario.with_seed(seed), game, mistakes)?;
        Ok(Self { folder: folder.into(), ..Self::new(sim) })
    }

    /// For bodies, events, saves, checkpoints and questions.
    pub fn sim(&self) -> &Simulation {
        &self.sim
    }

    /// For the questions that take `&mut`, and [`Simulation::set_game`]. Step, restore and reload
    /// through the session, or its recording refuses to go on.
    pub fn sim_mut(&mut self) -> &mut Simulation {
        self.arrays.forget();
        &mut self.sim
    }

    /// The bodies as arrays, which are brought up to date as they are asked for.
    pub fn arrays(&mut self) -> crate::sim::Columns<'_> {
        self.arrays.of(&self.sim)
    }

    /// Keeps an input for the next step, however many frames away that is.
    ///
    /// # Errors
    /// A bad input is [refused](ErrorKind::Refused) at once, and the others stay.
    pub fn push(&mut self, input: Input) -> Result<()> {
        self.sim.check_next(&self.queue, &input)?;
        self.queue.push(input);
        Ok(())
    }

    /// [`push`](Self::push) for the table that a scenario's `[[input]]` holds, without its `time`,
    /// or for a list of such tables.
    ///
    /// # Errors
    /// As for [`push`](Self::push). Of a list, all are kept or none.
    pub fn push_data(&mut self, inputs: &Value) -> Result<()> {
        let (earlier, inputs) =
            (self.queue.len(), inputs.as_list().unwrap_or(slice::from_ref(inputs)));
        let push =
            |input| self.push(Input::from_value(input).map_err(|it| refusal(it, "input", input))?);
        inputs.iter().try_for_each(push).inspect_err(|_| self.queue.truncate(earlier))
    }

    /// Drops the inputs that wait for the next step.
    pub fn clear_inputs(&mut self) {
        self.queue.clear();
    }

    /// How many steps to take after a frame of so many seconds. See [`Clock::advance`].
    pub fn advance(&mut self, seconds: f64) -> u32 {
        self.clock.advance(seconds)
    }

    /// See [`Clock::blend`].
    pub fn blend(&self) -> f32 {
        self.clock.blend()
    }

    /// Advances one tick, and uses up the inputs that were pushed.
    ///
    /// # Errors
    /// As for [`Simulation::step`].
    pub fn step(&mut self) -> Result<()> {
        let stepped = match &mut self.recording {
            Some((recorder, _)) => recorder.step(&mut self.sim, &self.queue),
            None => self.sim.step(&self.queue),
        };
        self.queue.clear();
        match stepped {
            Ok(()) => self.arrays.follow_step(&self.sim),
            Err(_) => self.arrays.forget(),
        }
        stepped
    }

    /// Answers a question such as `{ ask = "tags", who = "guard" }`. The manual's page on embedding
    /// lists them. The answer about a body that is not in the world is nil.
    ///
    /// # Errors
    /// A question that is wrongly put is [refused](ErrorKind::Refused).
    pub fn ask(&mut self, question: &Value) -> Result<Value> {
        questions::answer(&mut self.sim, question).map_err(|it| refusal(it, "question", question))
    }

    /// Goes to a checkpoint, and drops the inputs that were pushed.
    ///
    /// # Errors
    /// As for [`Simulation::restore`], or while recording, for [`Recorder::restore`].
    pub fn restore(&mut self, checkpoint: &Checkpoint) -> Result<()> {
        self.arrays.forget();
        match &mut self.recording {
            Some((recorder, _)) => recorder.restore(&mut self.sim, checkpoint),
            None => self.sim.restore(checkpoint),
        }?;
        self.queue.clear();
        Ok(())
    }

    /// Goes on from a save, with the same scenario and game, and drops the inputs that were pushed.
    /// Returns the notes of [`Simulation::resume`]. Earlier checkpoints can no longer be restored.
    ///
    /// # Errors
    /// As for [`Simulation::resume`], or while recording. Nothing has then changed.
    pub fn resume(&mut self, save: &[u8]) -> Result<Vec<String>> {
        if self.is_recording() {
            let problem = Diagnostic::new("a recording cannot go on from a save");
            return Err(refused(problem.help("finish it, resume, and then record again")));
        }
        let (mut resumed, notes) = Simulation::resume(self.sim.scenario(), save)?;
        resumed.set_game(self.sim.set_game(Game::new()));
        *self.sim_mut() = resumed;
        self.queue.clear();
        Ok(notes)
    }

    /// Reads the scripts again from the game's files, given as they were to [`load`](Self::load).
    ///
    /// # Errors
    /// As for [`Simulation::reload`].
    pub fn reload(&mut self, files: &Sources) -> Result<Vec<String>> {
        self.arrays.forget();
        let scripts = files.within(&self.folder);
        match &mut self.recording {
            Some((recorder, _)) => recorder.reload(&mut self.sim, &scripts),
            None => self.sim.reload(&scripts),
        }
    }

    /// Begins a recording in memory, from the present tick.
    ///
    /// # Errors
    /// If one is under way, or as for [`Recorder::new`].
    pub fn record(&mut self) -> Result<()> {
        if self.is_recording() {
            return Err(refused(Diagnostic::new("a recording is already under way")));
        }
        let tape = Tape::default();
        self.recording = Some((Recorder::new(tape.clone(), &self.sim)?, tape));
        Ok(())
    }

    /// Whether a recording has begun and has not been finished.
    pub fn is_recording(&self) -> bool {
        self.recording.is_some()
    }

    /// Ends the recording, and gives the bytes of a file for `npcsim replay`.
    ///
    /// # Errors
    /// If there is none, or as for [`Recorder::finish`].
    pub fn finish_recording(&mut self) -> Result<Vec<u8>> {
        let missing = || refused(Diagnostic::new("no recording is under way"));
        let (recorder, tape) = self.recording.take().ok_or_else(missing)?;
        recorder.finish(&self.sim)?;
        Ok(std::mem::take(&mut lock(&tape.0)))
    }
}

impl std::fmt::Debug for Session {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Session").field("sim", &self.sim).finish_non_exhaustive()
    }
}

fn refused(problem: Diagnostic) -> Error {
    Error::from(problem).of_kind(ErrorKind::Refused)
}

/// `problems` is never empty.
fn refusal(problems: Problems, noun: &str, data: &Value) -> Error {
    let explain = |problem| Diagnostic::from(problem).note(format!("in the {noun} {data}"));
    let error = Error::check(problems.into_iter().map(explain).collect());
    error.expect_err("what is refused has a problem").of_kind(ErrorKind::Refused)
}
