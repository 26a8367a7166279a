//! The recorded line of play: which checkpoints lie on it, and what a recorder needs to go back to
//! one.
//!
//! A tick's checksum cannot tell, since it leaves out memory. Two states of a run are the same if
//! the same inputs and answers led to them, so each state is known by a hash of those.

use std::sync::{Arc, Weak};

use super::format::StoredAnswer;
use super::track_writer::TrackWriter;
use crate::math::hash_bytes;
use crate::value::Value;
use crate::{Checkpoint, Simulation};

/// A state that the recorder has seen.
struct Visit {
    /// It is alive while the simulation or a checkpoint has that state.
    token: Weak<()>,
    tick: u32,
    /// A hash of every step's inputs and answers up to it.
    history: u64,
    track: TrackWriter,
}

impl Visit {
    fn is_held(&self) -> bool {
        self.token.strong_count() > 0
    }

    fn has(&self, token: &Arc<()>) -> bool {
        self.token.as_ptr() == Arc::as_ptr(token)
    }
}

/// It keeps only the states of which a checkpoint exists, so it does not grow with the run.
#[derive(Default)]
pub(super) struct Line {
    /// By tick.
    visits: Vec<Visit>,
    /// Those that a rollback left behind. The same inputs and answers bring one back.
    abandoned: Vec<Visit>,
    /// Of the newest state.
    history: u64,
}

impl Line {
    /// Notes that `sim` has the newest state.
    pub fn visit(&mut self, sim: &Simulation, track: &TrackWriter) {
        if self.visits.last().is_some_and(|newest| newest.has(sim.token())) {
            return;
        }
        self.visits.pop_if(|newest| !newest.is_held());
        let (token, tick) = (Arc::downgrade(sim.token()), sim.tick());
        self.visits.push(Visit { token, tick, history: self.history, track: track.clone() });
    }

    /// Moves on by a step. [`Line::visit`] comes next.
    pub fn advance(&mut self, inputs: &[Value], answers: &[StoredAnswer]) {
        let mut step = 0;
        if !(inputs.is_empty() && answers.is_empty()) {
            let bytes = postcard::to_stdvec(&(inputs, answers));
            step = hash_bytes(&bytes.expect("plain data fits in memory"));
        }
        let history = hash_bytes([self.history, step].map(u64::to_le_bytes).as_flattened());
        self.history = history;
        self.visits.extend(self.abandoned.extract_if(.., |visit| visit.history == history));
    }

    /// Whether `sim` has a state that a rollback left behind.
    pub fn has_abandoned(&self, sim: &Simulation) -> bool {
        self.abandoned.iter().any(|visit| visit.has(sim.token()))
    }

    pub fn contains(&self, checkpoint: &Checkpoint) -> bool {
        self.find(checkpoint).is_some()
    }

    /// Ends the line at a checkpoint that is on it, and puts `track` as it was there.
    pub fn roll_back(&mut self, checkpoint: &Checkpoint, track: &mut TrackWriter) {
        let Some(visit) = self.find(checkpoint) else { return };
        track.clone_from(&visit.track);
        self.history = visit.history;
        let kept = self.visits.partition_point(|visit| visit.tick <= checkpoint.tick());
        self.abandoned.extend(self.visits.drain(kept..));
        self.abandoned.retain(Visit::is_held);
    }

    /// Forgets the states whose checkpoints have been dropped.
    pub fn prune(&mut self) {
        self.visits.retain(Visit::is_held);
        self.abandoned.retain(Visit::is_held);
    }

    fn find(&self, checkpoint: &Checkpoint) -> Option<&Visit> {
        self.visits.iter().rfind(|visit| visit.has(checkpoint.token()))
    }
}
