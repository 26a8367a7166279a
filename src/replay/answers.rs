//! A recording's answers to `game.NAME(...)`, given back in place of the host's functions.

use rustc_hash::FxHashMap;

use super::entries::{Entries, Entry};
use super::format::StoredAnswer;
use super::index::Keyframe;
use super::recording::Recording;
use super::stored_input::Fidelity;
use crate::source::Result;
use crate::value::Value;
use crate::{Game, Scenario, Simulation};

type Reply = Result<Value, String>;

/// A function's name and its arguments, encoded.
type Question = Vec<u8>;

fn question(name: &str, arguments: &[Value]) -> Question {
    postcard::to_stdvec(&(name, arguments)).expect("plain data fits in memory")
}

/// Reads on through the recording as far as the tick on which it is asked.
struct AnswerReader {
    entries: Entries,
    fidelity: Fidelity,
    /// The last tick that has been read.
    tick: u32,
    /// The replies of that tick, in order.
    of_tick: FxHashMap<Question, Vec<Reply>>,
    /// How many of those the step under way has been given.
    used: FxHashMap<Question, usize>,
    /// The last reply to each question, up to that tick. An exact run needs none.
    latest: FxHashMap<Question, Reply>,
}

impl AnswerReader {
    fn new(recording: &Recording, from: Option<Keyframe>, fidelity: Fidelity) -> Self {
        let mut reader = Self {
            entries: Entries::new(recording, from),
            fidelity,
            tick: from.map_or(recording.first_tick(), |keyframe| keyframe.tick),
            of_tick: FxHashMap::default(),
            used: FxHashMap::default(),
            latest: FxHashMap::default(),
        };
        if from.is_none() {
            reader.add(recording.first_answers().to_vec());
        }
        reader
    }

    fn add(&mut self, answers: Vec<StoredAnswer>) {
        for StoredAnswer { name, arguments, reply } in answers {
            let question = question(&name, &arguments);
            if self.fidelity == Fidelity::Edited {
                self.latest.insert(question.clone(), reply.clone());
            }
            self.of_tick.entry(question).or_default().push(reply);
        }
    }

    fn read_to(&mut self, tick: u32) -> Result<()> {
        while self.tick < tick {
            self.of_tick.clear();
            match self.entries.next()? {
                Some(Entry::Step { given, .. } | Entry::Failure { given, .. }) => {
                    self.tick += 1;
                    self.add(given.answers);
                }
                Some(Entry::Reload(_)) => {}
                Some(Entry::End(_)) | None => self.tick = tick,
            }
        }
        Ok(())
    }

    fn reply(&mut self, tick: u32, name: &str, arguments: &[Value]) -> Option<Reply> {
        if let Err(error) = self.read_to(tick) {
            return Some(Err(error.into_problem().message));
        }
        let question = question(name, arguments);
        let used = self.used.entry(question.clone()).or_default();
        let of_tick = self.of_tick.get(&question).and_then(|replies| replies.get(*used));
        *used += 1;
        of_tick.or_else(|| self.latest.get(&question)).cloned()
    }
}

impl Recording {
    /// A run of `scenario` at the first tick: new, or resumed if recording began in mid-run.
    ///
    /// The recording answers its `game` functions: with that tick's answer to the same arguments,
    /// else the latest such answer. Any other question is left to the scenario's `[game]`.
    ///
    /// # Errors
    /// As for [`Simulation::new`] and [`Simulation::resume`].
    pub fn begin(&self, scenario: &Scenario) -> Result<Simulation> {
        self.begin_at(scenario, None, Fidelity::Edited)
    }

    /// The game that [`Recording::begin`] gives to its run, for another run at any tick.
    pub(crate) fn game(&self) -> Game {
        self.game_from(None, Fidelity::Edited)
    }

    /// At a keyframe, or else at the first tick.
    pub(super) fn begin_at(
        &self,
        scenario: &Scenario,
        from: Option<Keyframe>,
        fidelity: Fidelity,
    ) -> Result<Simulation> {
        let game = self.game_from(from, fidelity);
        let Some(keyframe) = from.or(self.starting_keyframe()) else {
            return Simulation::with_game(scenario, game);
        };
        let mut sim = self.resume(scenario, keyframe)?;
        sim.set_game(game);
        Ok(sim)
    }

    fn game_from(&self, from: Option<Keyframe>, fidelity: Fidelity) -> Game {
        let (recording, mut reader) = (self.clone(), None::<AnswerReader>);
        Game::recorded(move |tick, is_first, name, arguments| {
            // After a rollback, it reads from the start again.
            reader.take_if(|reader| tick < reader.tick);
            let reader =
                reader.get_or_insert_with(|| AnswerReader::new(&recording, from, fidelity));
            if is_first {
                reader.used.clear();
            }
            reader.reply(tick, name, arguments)
        })
    }
}
