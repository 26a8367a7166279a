//! A recording's final line of play, as a sequence of things to do and to check.

use std::collections::VecDeque;

use super::format::{Failure, StoredAnswer, Ticks};
use super::frame::{FrameKind, PREAMBLE};
use super::index::Keyframe;
use super::recording::{Frame, Recording};
use super::stored_input::{self, Fidelity};
use crate::Input;
use crate::source::Result;
use crate::value::Value;

/// What the host gave to one step.
pub(super) struct Given {
    inputs: Vec<Value>,
    pub answers: Vec<StoredAnswer>,
}

impl Given {
    /// Takes the inputs out.
    pub fn take_inputs(&mut self, fidelity: Fidelity) -> Result<Vec<Input>> {
        self.inputs.drain(..).map(|input| stored_input::read(input, fidelity)).collect()
    }
}

pub(super) enum Entry {
    /// `full_checksum` is there at a keyframe.
    Step { given: Given, checksum: u32, full_checksum: Option<u64> },
    /// The scripts of this stage take over.
    Reload(usize),
    /// The last step, which ended in a script's error.
    Failure { given: Given, report: String },
    /// The full checksum of the outcome.
    End(u64),
}

pub(super) struct Entries {
    recording: Recording,
    /// Of the next frame.
    offset: u64,
    /// The tick that the frames before it reach.
    tick: u32,
    /// How many reloads came before it.
    stage: usize,
    /// The steps that are left of the last frame.
    steps: VecDeque<Entry>,
}

impl Entries {
    /// From a keyframe, or else from the start.
    pub fn new(recording: &Recording, from: Option<Keyframe>) -> Self {
        let start = Keyframe { tick: recording.first_tick(), offset: PREAMBLE as u64, stage: 0 };
        let Keyframe { tick, offset, stage } = from.unwrap_or(start);
        Self { recording: recording.clone(), offset, tick, stage, steps: VecDeque::new() }
    }

    pub fn next(&mut self) -> Result<Option<Entry>> {
        while self.steps.is_empty() {
            let Some(frame) = self.recording.next_frame(&mut self.offset)? else {
                return Ok(None);
            };
            match frame.kind {
                FrameKind::Ticks => self.read_steps(frame)?,
                FrameKind::Reload => {
                    self.stage += 1;
                    return Ok(Some(Entry::Reload(self.stage)));
                }
                FrameKind::Failure if self.recording.is_end(self.offset) => {
                    let (Failure { inputs, report }, answers) =
                        self.recording.payload_and_answers(frame.offset)?;
                    return Ok(Some(Entry::Failure { given: Given { inputs, answers }, report }));
                }
                FrameKind::End => {
                    return Ok(Some(Entry::End(self.recording.payload(frame.offset)?)));
                }
                FrameKind::Header
                | FrameKind::Scripts
                | FrameKind::Keyframe
                | FrameKind::Failure
                | FrameKind::Grid
                | FrameKind::Report
                | FrameKind::Rollback => {}
            }
        }
        Ok(self.steps.pop_front())
    }

    fn read_steps(&mut self, frame: Frame) -> Result<()> {
        let (ticks, answers): (Ticks, _) = self.recording.payload_and_answers(frame.offset)?;
        let count = ticks.checksums.len();
        if frame.tick.checked_sub(self.tick) != u32::try_from(count).ok() {
            return Err(self.recording.damaged(frame.offset));
        }
        let (mut inputs, mut answers) = (VecDeque::from(ticks.inputs), VecDeque::from(answers));
        let kept = frame.kept_until.saturating_sub(self.tick);
        for (step, checksum) in (0..kept).zip(ticks.checksums) {
            self.steps.push_back(Entry::Step {
                given: Given {
                    inputs: take_for_step(&mut inputs, step),
                    answers: take_for_step(&mut answers, step),
                },
                checksum: u32::from_le_bytes(checksum),
                full_checksum: ticks.full_checksum.filter(|_| step as usize + 1 == count),
            });
        }
        self.tick = frame.kept_until;
        Ok(())
    }

    fn next_inputs(&mut self) -> Result<Option<Vec<Input>>> {
        while let Some(entry) = self.next()? {
            if let Entry::Step { mut given, .. } | Entry::Failure { mut given, .. } = entry {
                return given.take_inputs(Fidelity::Edited).map(Some);
            }
        }
        Ok(None)
    }
}

fn take_for_step<T>(items: &mut VecDeque<(u32, T)>, step: u32) -> Vec<T> {
    std::iter::from_fn(|| items.pop_front_if(|(of, _)| *of == step)).map(|(_, item)| item).collect()
}

/// What `next` gives, up to its first `None` or error.
pub(super) fn until_error<T>(
    mut next: impl FnMut() -> Result<Option<T>>,
) -> impl Iterator<Item = Result<T>> {
    let mut failed = false;
    std::iter::from_fn(move || {
        let item = if failed { None } else { next().transpose() };
        failed = !matches!(item, Some(Ok(_)));
        item
    })
}

impl Recording {
    /// What was given to each step, in order, including one that ended in a script's error. It ends
    /// after an error of its own.
    ///
    /// A handle comes back as its body's id, so that it means the same body on edited scripts. One
    /// whose body was not in the world comes back as the handle of nobody.
    pub fn inputs(&self) -> impl Iterator<Item = Result<Vec<Input>>> + Send + use<> {
        let mut entries = Entries::new(self, None);
        until_error(move || entries.next_inputs())
    }
}
