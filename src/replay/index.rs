//! One pass over a recording: checks every frame, and notes where the keyframes and scripts are.

use std::io::BufRead;

use super::format::Failure;
use super::frame::{Flaw, Head, Kind, MAX_UNPACKED, Unpacker};

/// How a recording ends. Everything up to its last tick plays in every case.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Ending {
    /// The recorder was finished.
    Complete,
    /// The step after the last tick ended in a script's error, with this report.
    ScriptError(String),
    /// The file stops early, as it does after a crash.
    Cut,
    /// The file goes on, but cannot be read from this byte.
    Damaged(u64),
}

#[derive(Clone, Copy)]
pub(super) struct Keyframe {
    pub tick: u32,
    pub offset: u64,
    /// How many reloads came before it.
    pub stage: usize,
}

pub(super) struct Index {
    pub keyframes: Vec<Keyframe>,
    /// For the start and each reload, the offsets of the frames that hold its scripts.
    pub stages: Vec<Vec<u64>>,
    pub last_tick: u32,
    /// Where the good frames end.
    pub end: u64,
    pub ending: Ending,
}

impl Index {
    /// Reads on from the header, which is at `tick` and ends at `end`.
    pub fn scan(input: &mut impl BufRead, tick: u32, end: u64) -> Result<Self, Flaw> {
        let (keyframes, stages) = (Vec::new(), vec![Vec::new()]);
        let mut index = Self { keyframes, stages, last_tick: tick, end, ending: Ending::Cut };
        match index.scan_frames(input) {
            Ok(()) => index.ending = Ending::Complete,
            Err(Flaw::Cut) => {}
            Err(Flaw::Damaged) => index.ending = Ending::Damaged(index.end),
            Err(flaw) => return Err(flaw),
        }
        Ok(index)
    }

    fn scan_frames(&mut self, input: &mut impl BufRead) -> Result<(), Flaw> {
        let (mut packed, mut script_bytes) = (Vec::new(), 0);
        loop {
            let head = Head::read(input)?;
            head.read_packed(input, &mut packed)?;
            let Head { kind, tick, .. } = head;
            let in_order = tick == self.last_tick || kind == Kind::Ticks && tick > self.last_tick;
            if !in_order || kind == Kind::Header {
                return Err(Flaw::Damaged);
            }
            if kind == Kind::Reload {
                self.stages.push(Vec::new());
                (script_bytes, self.ending) = (0, Ending::Cut);
            }
            let stage = self.stages.len() - 1;
            match kind {
                Kind::Scripts | Kind::Reload => {
                    self.stages[stage].push(self.end);
                    script_bytes += head.unpacked;
                    if script_bytes > MAX_UNPACKED {
                        return Err(Flaw::TooLarge);
                    }
                }
                Kind::Keyframe => self.keyframes.push(Keyframe { tick, offset: self.end, stage }),
                Kind::Failure => {
                    let failure: Failure = head.decode(&packed, &mut Unpacker::default())?;
                    self.ending = Ending::ScriptError(failure.report);
                }
                Kind::Header | Kind::Ticks | Kind::End => {}
            }
            self.last_tick = tick;
            self.end += head.size();
            if kind == Kind::End {
                return Ok(());
            }
        }
    }
}
