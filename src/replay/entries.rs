//! A recording's frames as a sequence of things to do and to check.

use std::collections::VecDeque;

use super::format::{Failure, Ticks};
use super::frame::{Kind, PREAMBLE};
use super::index::Keyframe;
use super::recording::Recording;
use crate::Input;
use crate::source::{Diagnostic, Error, Result};
use crate::value::Value;

pub(super) enum Entry {
    /// `full` is there at a keyframe.
    Step { inputs: Vec<Input>, checksum: u32, full: Option<u64> },
    /// The scripts of this stage take over.
    Reload(usize),
    /// The last step, which ended in a script's error.
    Failure { inputs: Vec<Input>, report: String },
    /// The full checksum of the outcome.
    End(u64),
}

pub(super) struct Entries {
    recording: Recording,
    /// Of the next frame.
    offset: u64,
    /// Those in force before that frame.
    tick: u32,
    stage: usize,
    /// The frame in hand, the index of its next step, and its inputs from there on.
    ticks: Ticks,
    step: usize,
    inputs: VecDeque<(u32, Value)>,
}

impl Entries {
    /// From a keyframe, or else from the start.
    pub fn new(recording: &Recording, from: Option<&Keyframe>) -> Self {
        let start = Keyframe { tick: recording.first_tick(), offset: PREAMBLE as u64, stage: 0 };
        let Keyframe { tick, offset, stage } = *from.unwrap_or(&start);
        let (ticks, inputs) = Default::default();
        Self { recording: recording.clone(), offset, tick, stage, ticks, step: 0, inputs }
    }

    pub fn next(&mut self) -> Result<Option<Entry>> {
        while self.step == self.ticks.checksums.len() {
            let Some((at, head)) = self.recording.next_frame(&mut self.offset)? else {
                return Ok(None);
            };
            match head.kind {
                Kind::Ticks => {
                    (self.ticks, self.step) = (self.recording.payload(at)?, 0);
                    self.inputs = std::mem::take(&mut self.ticks.inputs).into();
                    let steps = head.tick.checked_sub(std::mem::replace(&mut self.tick, head.tick));
                    if steps != u32::try_from(self.ticks.checksums.len()).ok() {
                        return Err(self.recording.damaged(at));
                    }
                }
                Kind::Reload => {
                    self.stage += 1;
                    return Ok(Some(Entry::Reload(self.stage)));
                }
                Kind::Failure if self.recording.is_end(self.offset) => {
                    let Failure { inputs, report } = self.recording.payload(at)?;
                    let inputs = inputs.iter().map(read_input).collect::<Result<_>>()?;
                    return Ok(Some(Entry::Failure { inputs, report }));
                }
                Kind::End => return Ok(Some(Entry::End(self.recording.payload(at)?))),
                Kind::Header | Kind::Scripts | Kind::Keyframe | Kind::Failure => {}
            }
        }
        let mut inputs = Vec::new();
        while let Some((_, input)) = self.inputs.pop_front_if(|(at, _)| *at as usize == self.step) {
            inputs.push(read_input(&input)?);
        }
        let checksum = u32::from_le_bytes(self.ticks.checksums[self.step]);
        self.step += 1;
        let full = self.ticks.full_checksum.filter(|_| self.step == self.ticks.checksums.len());
        Ok(Some(Entry::Step { inputs, checksum, full }))
    }

    fn next_inputs(&mut self) -> Result<Option<Vec<Input>>> {
        while let Some(entry) = self.next()? {
            if let Entry::Step { inputs, .. } | Entry::Failure { inputs, .. } = entry {
                return Ok(Some(inputs));
            }
        }
        Ok(None)
    }
}

fn read_input(value: &Value) -> Result<Input> {
    Input::from_value(value).map_err(|problems| {
        let error = Diagnostic::new(format!("the recording has an unreadable input: {value}"));
        Error::from(problems.iter().fold(error, |error, problem| error.note(problem.to_string())))
    })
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
    pub fn inputs(&self) -> impl Iterator<Item = Result<Vec<Input>>> + Send + use<> {
        let mut entries = Entries::new(self, None);
        until_error(move || entries.next_inputs())
    }
}
