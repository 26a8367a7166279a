//! An opened recording, and the scenarios that it holds.

use std::fs::File;
use std::io::{BufReader, Cursor, Read, Seek};
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use serde::de::DeserializeOwned;
use serde_bytes::ByteBuf;

use super::format::{Header, Scripts, StoredAnswer, StoredScript, WholeGrid};
use super::frame::{
    FORMAT, FrameError, FrameKind, Head, MAX_UNPACKED, PREAMBLE, Unpacker, read_preamble,
};
use super::index::{Ending, Index, Keyframe};
use crate::map::Grid;
use crate::source::{Bundle, Diagnostic, Error, ErrorKind, Result, Sources};
use crate::{RULES_VERSION, Scenario, Simulation};

/// A `.replay` file. It is read as it is needed and never held whole. Clones share the file.
#[derive(Clone)]
pub struct Recording(Arc<Opened>);

struct Opened {
    name: String,
    input: Mutex<(BufReader<Box<dyn ReadSeek>>, Unpacker)>,
    format: u32,
    rules: u32,
    header: Header,
    first_answers: Vec<StoredAnswer>,
    first_tick: u32,
    index: Index,
}

trait ReadSeek: Read + Seek + Send {}
impl<T: Read + Seek + Send> ReadSeek for T {}

/// A frame on the final line of play.
#[derive(Clone, Copy)]
pub(super) struct Frame {
    pub offset: u64,
    pub kind: FrameKind,
    pub tick: u32,
    /// Its tick, or an earlier one if a rollback has made its later steps void.
    pub kept_until: u32,
}

fn explain(error: FrameError, name: &str, offset: u64) -> Error {
    let kind = if matches!(error, FrameError::Io(_)) { ErrorKind::Io } else { ErrorKind::Damaged };
    let message = match error {
        FrameError::Cut => format!("{name} is cut short before anything that can be played"),
        FrameError::Damaged => format!("{name} is damaged near byte {offset}"),
        FrameError::TooLarge => {
            format!("a part of {name} unpacks to over the limit of {} MiB", MAX_UNPACKED >> 20)
        }
        FrameError::Io(error) => format!("cannot read {name}: {error}"),
    };
    Error::from(Diagnostic::new(message)).of_kind(kind)
}

/// A payload and the list of answers after it, which format 1 does not have.
fn decode_with_answers<T: DeserializeOwned, A: DeserializeOwned>(
    format: u32,
    head: Head,
    packed: &[u8],
    zstd: &mut Unpacker,
) -> Result<(T, Vec<A>), FrameError> {
    if format == 1 {
        Ok((head.decode(packed, zstd)?, Vec::new()))
    } else {
        head.decode(packed, zstd)
    }
}

impl Recording {
    /// Opens a recording, reading no other file. One that was cut short, is damaged part-way or has
    /// other rules opens too: see [`Recording::ending`] and [`Recording::rules_version`].
    ///
    /// # Errors
    /// If the file cannot be read, is no recording, has a later format or has no good beginning.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let name = format!("`{}`", path.as_ref().display());
        let file = File::open(path).map_err(|error| explain(FrameError::Io(error), &name, 0))?;
        Self::read(name, Box::new(file))
    }

    /// Opens a recording that is in memory.
    ///
    /// # Errors
    /// As for [`Recording::open`].
    pub fn from_bytes(bytes: impl Into<Vec<u8>>) -> Result<Self> {
        Self::read("the recording".into(), Box::new(Cursor::new(bytes.into())))
    }

    fn read(name: String, input: Box<dyn ReadSeek>) -> Result<Self> {
        let (mut input, mut zstd) = (BufReader::with_capacity(1 << 15, input), Unpacker::default());
        let preamble = read_preamble(&mut input).map_err(|error| explain(error, &name, 0))?;
        let [format, rules] = match preamble {
            Some(versions @ [1..=FORMAT, _]) => versions,
            Some([format, _]) => {
                let problem =
                    format!("{name} has format {format}; this npcsim reads up to {FORMAT}");
                return Err(Diagnostic::new(problem).help("open it with a later release").into());
            }
            None => {
                let help = "`npcsim run SCENARIO --record FILE` and `npcsim play` make recordings";
                return Err(Diagnostic::new(format!("{name} is not a recording"))
                    .help(help)
                    .into());
            }
        };
        let mut beginning = || {
            let head = Head::read(&mut input)?;
            let packed = head.read_packed(&mut input)?;
            let (header, answers): (Header, _) =
                decode_with_answers(format, head, &packed, &mut zstd)?;
            if head.kind != FrameKind::Header || header.tick_rate == 0 {
                return Err(FrameError::Damaged);
            }
            let index = Index::scan(&mut input, head.tick, PREAMBLE as u64 + head.size())?;
            Ok((header, answers, head.tick, index))
        };
        let (header, first_answers, first_tick, index) =
            beginning().map_err(|error| explain(error, &name, PREAMBLE as u64))?;
        let has_keyframe = index.keyframes.first().is_some_and(|first| first.tick == first_tick);
        if index.stages[0].is_empty() || (header.from_keyframe || first_tick > 0) && !has_keyframe {
            let error =
                if index.ending == Ending::Cut { FrameError::Cut } else { FrameError::Damaged };
            return Err(explain(error, &name, index.end));
        }
        let input = Mutex::new((input, zstd));
        Ok(Self(Arc::new(Opened {
            name,
            input,
            format,
            rules,
            header,
            first_answers,
            first_tick,
            index,
        })))
    }

    /// The tick at which recording began: 0, unless the run was under way.
    pub fn first_tick(&self) -> u32 {
        self.0.first_tick
    }

    /// The last tick that can be played.
    pub fn last_tick(&self) -> u32 {
        self.0.index.last_tick
    }

    /// Ticks in a second.
    pub fn tick_rate(&self) -> u32 {
        self.header().tick_rate
    }

    /// Why it goes no further than [`Recording::last_tick`].
    pub fn ending(&self) -> &Ending {
        &self.0.index.ending
    }

    /// The [`RULES_VERSION`] that it was made under. With any other, the same inputs give another
    /// run: it cannot be played or verified, but its track and its inputs can be read.
    pub fn rules_version(&self) -> u32 {
        self.0.rules
    }

    /// The cells at the first tick, to draw the [track](Recording::track) on. In format 1, every
    /// one-way tile reads as a platform.
    ///
    /// # Errors
    /// If the file is damaged.
    pub fn grid(&self) -> Result<Grid> {
        let mut grid = self.header().grid.grid();
        if let Some(whole) = self.opening_payload::<WholeGrid>(FrameKind::Grid)? {
            grid = grid.and_then(|grid| whole.paint(grid));
        }
        grid.ok_or_else(|| self.damaged(PREAMBLE as u64))
    }

    /// How its map is drawn, if its scenario still loads.
    pub fn projection(&self) -> Option<crate::map::Projection> {
        Some(self.stored_scenario()?.map().projection())
    }

    /// Its scenario, if that still loads.
    pub(crate) fn stored_scenario(&self) -> Option<Scenario> {
        self.load(Sources::stored(self.bundle(0).ok()?)).ok()
    }

    /// The recorded scenario, map and seed, with the scripts that a scenario in `folder` would find
    /// today, and lasting as long as the recording. With [`Recording::begin`] and
    /// [`Recording::inputs`], this makes a recording a test.
    ///
    /// # Errors
    /// If the recording is damaged anywhere, or its scenario no longer loads.
    pub fn scenario_in(&self, folder: impl AsRef<Path>) -> Result<Scenario> {
        self.scenario_among(Sources::folder(folder.as_ref()))
    }

    /// As [`Recording::scenario_in`], with the scripts of `today`.
    pub(crate) fn scenario_among(&self, today: Sources) -> Result<Scenario> {
        self.check_undamaged()?;
        let files = self.header().files.iter();
        let scenario = self.load(files.fold(today, |all, (path, bytes)| all.with(path, bytes)))?;
        let failed_step = u8::from(matches!(self.ending(), Ending::ScriptError(_)));
        let ticks = f64::from(self.last_tick()) + f64::from(failed_step);
        Ok(scenario.with_duration(ticks / f64::from(self.tick_rate())))
    }

    /// An error that says why, if it was made under other rules.
    pub(crate) fn check_rules(&self) -> Result<()> {
        let (name, rules, release) = (&self.0.name, self.0.rules, &self.header().release);
        if rules == RULES_VERSION {
            return Ok(());
        }
        Err(Diagnostic::new(format!(
            "{name} cannot be verified: it was made under version {rules} of the simulation's \
             rules, and this npcsim has version {RULES_VERSION}"
        ))
        .help(format!("npcsim {release} can verify it; `npcsim view` shows its track and events"))
        .into())
    }

    pub(crate) fn check_undamaged(&self) -> Result<()> {
        let Ending::Damaged(offset) = *self.ending() else { return Ok(()) };
        let note = format!("it is good up to tick {}", self.last_tick());
        Err(self.damaged(offset).map(|problem| problem.note(&note)))
    }

    /// Whether playing it resumes a save: at its start, or for a reload.
    #[cfg(feature = "cli")]
    pub(crate) fn has_resumes(&self) -> bool {
        self.header().from_keyframe || self.stages() > 1
    }

    pub(super) fn header(&self) -> &Header {
        &self.0.header
    }

    /// The game's answers at the first tick: those of loading, unless the run was under way.
    pub(super) fn first_answers(&self) -> &[StoredAnswer] {
        &self.0.first_answers
    }

    /// `None` if the run begins by loading its scenario.
    pub(super) fn starting_keyframe(&self) -> Option<Keyframe> {
        self.0.index.keyframes.first().copied().filter(|_| self.header().from_keyframe)
    }

    /// The last one at or before `tick`.
    pub(super) fn keyframe_before(&self, tick: u32) -> Option<Keyframe> {
        let keyframes = &self.0.index.keyframes;
        keyframes[..keyframes.partition_point(|keyframe| keyframe.tick <= tick)].last().copied()
    }

    pub(super) fn resume(&self, scenario: &Scenario, keyframe: Keyframe) -> Result<Simulation> {
        let (sim, _) = Simulation::resume(scenario, &self.payload::<ByteBuf>(keyframe.offset)?)?;
        if sim.tick() == keyframe.tick { Ok(sim) } else { Err(self.damaged(keyframe.offset)) }
    }

    /// How many sets of scripts there are: one, and another for each reload.
    pub(super) fn stages(&self) -> usize {
        self.0.index.stages.len()
    }

    /// The files, and the scripts in force after so many reloads.
    pub(super) fn bundle(&self, stage: usize) -> Result<Bundle> {
        let files = self.header().files.iter();
        let files = files.map(|(path, bytes)| (path.clone(), bytes[..].into())).collect();
        let mut bundle = Bundle { files, ..Bundle::default() };
        for &offset in self.0.index.stages.get(stage).into_iter().flatten() {
            let scripts: Scripts = self.payload(offset)?;
            bundle.scripts.extend(scripts.into_iter().map(StoredScript::into_entry));
        }
        Ok(bundle)
    }

    pub(super) fn load(&self, sources: Sources) -> Result<Scenario> {
        Ok(Scenario::from_sources(sources, &self.header().scenario)?.with_seed(self.header().seed))
    }

    /// The frame at `next`, which moves on to the next frame of the final line of play. `None`
    /// where the good frames end.
    pub(super) fn next_frame(&self, next: &mut u64) -> Result<Option<Frame>> {
        let offset = *next;
        if self.is_end(offset) {
            return Ok(None);
        }
        let head @ Head { kind, tick, .. } = self.read_at(offset, |head, _, _| Ok(head))?;
        let rollback = self.0.index.rollback_after(offset).filter(|it| it.tick < tick);
        *next = rollback.map_or(offset + head.size(), |it| it.offset);
        Ok(Some(Frame { offset, kind, tick, kept_until: rollback.map_or(tick, |it| it.tick) }))
    }

    /// That of the frame of this kind at the first tick, if there is one.
    pub(super) fn opening_payload<T: DeserializeOwned>(
        &self,
        kind: FrameKind,
    ) -> Result<Option<T>> {
        let mut next = PREAMBLE as u64;
        while let Some(frame) =
            self.next_frame(&mut next)?.filter(|it| it.tick == self.first_tick())
        {
            if frame.kind == kind {
                return self.payload(frame.offset).map(Some);
            }
        }
        Ok(None)
    }

    pub(super) fn is_end(&self, offset: u64) -> bool {
        offset >= self.0.index.end
    }

    pub(super) fn payload<T: DeserializeOwned>(&self, offset: u64) -> Result<T> {
        self.read_at(offset, |head, input, zstd| head.decode(&head.read_packed(input)?, zstd))
    }

    pub(super) fn payload_and_answers<T: DeserializeOwned, A: DeserializeOwned>(
        &self,
        offset: u64,
    ) -> Result<(T, Vec<A>)> {
        self.read_at(offset, |head, input, zstd| {
            decode_with_answers(self.0.format, head, &head.read_packed(input)?, zstd)
        })
    }

    pub(super) fn damaged(&self, offset: u64) -> Error {
        explain(FrameError::Damaged, &self.0.name, offset)
    }

    fn read_at<T>(
        &self,
        offset: u64,
        read: impl FnOnce(
            Head,
            &mut BufReader<Box<dyn ReadSeek>>,
            &mut Unpacker,
        ) -> Result<T, FrameError>,
    ) -> Result<T> {
        let (input, zstd) = &mut *self.0.input.lock().unwrap_or_else(PoisonError::into_inner);
        // Unlike `seek`, a relative move keeps the buffer, which usually holds the frame already.
        let moved =
            input.stream_position().and_then(|now| input.seek_relative(offset as i64 - now as i64));
        let head = moved.map_err(FrameError::Io).and_then(|()| Head::read(input));
        head.and_then(|head| read(head, input, zstd)).map_err(|error| match error {
            // It was whole when it was opened.
            FrameError::Cut => self.damaged(offset),
            error => explain(error, &self.0.name, offset),
        })
    }
}

impl std::fmt::Debug for Recording {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Recording")
            .field("ticks", &(self.first_tick()..=self.last_tick()))
            .field("ending", self.ending())
            .finish_non_exhaustive()
    }
}
