//! One pass over a recording: checks every frame, and notes where the keyframes, the scripts and
//! the rollbacks are.

use std::io::BufRead;

use super::format::Failure;
use super::frame::{FrameError, FrameKind, Head, MAX_UNPACKED, Unpacker};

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

/// A rollback that went behind what had been written.
#[derive(Clone, Copy)]
pub(super) struct Rollback {
    /// Where the run went back to.
    pub tick: u32,
    pub offset: u64,
}

pub(super) struct Index {
    /// Those on the final line of play.
    pub keyframes: Vec<Keyframe>,
    /// For the start and each reload, the offsets of the frames that hold its scripts.
    pub stages: Vec<Vec<u64>>,
    /// Those that no later one goes behind, so their ticks never fall.
    rollbacks: Vec<Rollback>,
    pub last_tick: u32,
    /// Where the good frames end.
    pub end: u64,
    pub ending: Ending,
}

impl Index {
    /// Reads on from the header, which is at `tick` and ends at `end`.
    pub fn scan(input: &mut impl BufRead, tick: u32, end: u64) -> Result<Self, FrameError> {
        let mut index = Self {
            keyframes: Vec::new(),
            stages: vec![Vec::new()],
            rollbacks: Vec::new(),
            last_tick: tick,
            end,
            ending: Ending::Cut,
        };
        match index.scan_frames(input) {
            Ok(()) => index.ending = Ending::Complete,
            Err(FrameError::Cut) => {}
            Err(FrameError::Damaged) => index.ending = Ending::Damaged(index.end),
            Err(error) => return Err(error),
        }
        Ok(index)
    }

    /// Of the rollbacks after `offset`, the first that goes as far back as any.
    pub fn rollback_after(&self, offset: u64) -> Option<Rollback> {
        self.rollbacks.get(self.rollbacks.partition_point(|it| it.offset <= offset)).copied()
    }

    fn scan_frames(&mut self, input: &mut impl BufRead) -> Result<(), FrameError> {
        let mut script_bytes = 0;
        // A reload makes another simulation, so no rollback goes behind one.
        let mut stage_tick = self.last_tick;
        loop {
            let head = Head::read(input)?;
            let packed = head.read_packed(input)?;
            let Head { kind, tick, .. } = head;
            let in_order = match kind {
                FrameKind::Header => false,
                FrameKind::Ticks => tick >= self.last_tick,
                FrameKind::Rollback => (stage_tick..=self.last_tick).contains(&tick),
                FrameKind::Scripts
                | FrameKind::Reload
                | FrameKind::Keyframe
                | FrameKind::Failure
                | FrameKind::Grid
                | FrameKind::Report
                | FrameKind::End => tick == self.last_tick,
            };
            if !in_order {
                return Err(FrameError::Damaged);
            }
            self.ending = Ending::Cut;
            if kind == FrameKind::Reload {
                self.stages.push(Vec::new());
                script_bytes = 0;
                stage_tick = tick;
            }
            let stage = self.stages.len() - 1;
            match kind {
                FrameKind::Scripts | FrameKind::Reload => {
                    self.stages[stage].push(self.end);
                    script_bytes += head.unpacked;
                    if script_bytes > MAX_UNPACKED {
                        return Err(FrameError::TooLarge);
                    }
                }
                FrameKind::Keyframe => {
                    self.keyframes.push(Keyframe { tick, offset: self.end, stage })
                }
                FrameKind::Failure => {
                    let failure: Failure = head.decode(&packed, &mut Unpacker::default())?;
                    self.ending = Ending::ScriptError(failure.report);
                }
                FrameKind::Rollback => {
                    self.keyframes.truncate(self.keyframes.partition_point(|it| it.tick <= tick));
                    self.rollbacks.truncate(self.rollbacks.partition_point(|it| it.tick <= tick));
                    self.rollbacks.push(Rollback { tick, offset: self.end });
                }
                FrameKind::Header
                | FrameKind::Ticks
                | FrameKind::End
                | FrameKind::Grid
                | FrameKind::Report => {}
            }
            self.last_tick = tick;
            self.end += head.size();
            if kind == FrameKind::End {
                return Ok(());
            }
        }
    }
}
