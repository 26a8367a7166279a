//! The steps that a recorder has taken and not yet written. A rollback among them is free.

use serde_bytes::ByteBuf;

use super::format::{StoredAnswer, Ticks};
use crate::value::Value;

/// One step, as it will be stored.
pub(super) struct PendingStep {
    /// The low half of the checksum after it.
    pub checksum: u32,
    pub inputs: Vec<Value>,
    pub answers: Vec<StoredAnswer>,
}

/// The state after a step.
pub(super) struct PendingKeyframe {
    pub full_checksum: u64,
    /// `None` if the run could not be saved.
    pub save: Option<Vec<u8>>,
}

/// What one frame of steps holds, and the save that follows that frame.
#[derive(Default)]
pub(super) struct Batch {
    pub ticks: Ticks,
    pub answers: Vec<(u32, StoredAnswer)>,
    pub save: Option<Vec<u8>>,
}

struct Queued {
    step: PendingStep,
    /// Where its marks end in the track.
    track_end: usize,
    keyframe: Option<PendingKeyframe>,
}

#[derive(Default)]
pub(super) struct Pending {
    steps: Vec<Queued>,
    /// The marks of all those steps.
    track: Vec<u8>,
}

impl Pending {
    pub fn len(&self) -> usize {
        self.steps.len()
    }

    pub fn track_bytes(&self) -> usize {
        self.track.len()
    }

    /// `write_marks` appends the step's marks to the track.
    pub fn push(&mut self, step: PendingStep, write_marks: impl FnOnce(&mut Vec<u8>)) {
        write_marks(&mut self.track);
        self.steps.push(Queued { step, track_end: self.track.len(), keyframe: None });
    }

    /// Puts a keyframe after the newest step, if there is a step.
    pub fn add_keyframe(&mut self, keyframe: PendingKeyframe) {
        if let Some(newest) = self.steps.last_mut() {
            newest.keyframe = Some(keyframe);
        }
    }

    /// Keeps the oldest `count` steps.
    pub fn truncate(&mut self, count: usize) {
        self.steps.truncate(count);
        self.track.truncate(self.steps.last().map_or(0, |newest| newest.track_end));
    }

    /// Takes out the oldest steps: `most` of them, or fewer if one has a keyframe.
    pub fn take(&mut self, most: usize) -> Batch {
        let first_keyframe = self.steps[..most].iter().position(|it| it.keyframe.is_some());
        let count = first_keyframe.map_or(most, |index| index + 1);
        let (mut batch, mut taken_bytes) = (Batch::default(), 0);
        for (index, Queued { step, track_end, keyframe }) in (0..).zip(self.steps.drain(..count)) {
            batch.ticks.checksums.push(step.checksum.to_le_bytes());
            batch.ticks.inputs.extend(step.inputs.into_iter().map(|input| (index, input)));
            batch.answers.extend(step.answers.into_iter().map(|answer| (index, answer)));
            taken_bytes = track_end;
            if let Some(keyframe) = keyframe {
                batch.ticks.full_checksum = Some(keyframe.full_checksum);
                batch.save = keyframe.save;
            }
        }
        batch.ticks.track = ByteBuf::from(&self.track[..taken_bytes]);
        self.track.drain(..taken_bytes);
        for queued in &mut self.steps {
            queued.track_end -= taken_bytes;
        }
        batch
    }
}
