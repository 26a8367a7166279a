//! The container: a preamble, then frames that are each compressed and checked on their own, so
//! that a file is good up to wherever it was cut or damaged. Numbers are little-endian.
//!
//! ```text
//! preamble  "npcsimRC"  format: u32  rules: u32  check: u32
//! frame     kind: u32  tick: u32  packed: u32  unpacked: u32  payload's check: u32  check: u32
//!           payload: `packed` bytes of zstd
//! ```
//!
//! A check is the low half of an XXH3 hash. The last in a head covers the rest of that head, which
//! tells a damaged length from a cut.

use std::io::{self, BufRead, Read, Write};

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::math::hash_bytes;
use crate::source::RECORDING_MAGIC as MAGIC;

/// The version of this container and of the types in `format.rs`, as they are written.
pub(super) const FORMAT: u32 = 2;

/// The size of the preamble, in bytes.
pub(super) const PREAMBLE: usize = 20;

/// The size of a frame's head, in bytes.
const HEAD: usize = 24;

/// The most that a frame may unpack to, in bytes. A keyframe of a million bodies fits.
pub(super) const MAX_UNPACKED: usize = 1 << 30;

/// zstd's fastest ordinary level, since frames are packed inside the game's tick.
const LEVEL: i32 = 1;

/// What a frame holds. The numbers are stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum FrameKind {
    /// `Header` and its answers: the first frame.
    Header = 1,
    /// `Scripts`, which add to those in force.
    Scripts = 2,
    /// `Scripts`, which replace those in force.
    Reload = 3,
    /// The bytes of a save.
    Keyframe = 4,
    /// `Ticks` and their answers, ending with the frame's tick.
    Ticks = 5,
    /// `Failure` and its answers. It ends the run, unless another frame follows.
    Failure = 6,
    /// The full checksum of the outcome, as a `u64`.
    End = 7,
    /// Nothing. The run goes back to the frame's tick, and what was written of later ticks is void,
    /// but for `Scripts`.
    Rollback = 8,
    /// `WholeGrid`, at the first tick, if the header's cells lack some of their keys.
    Grid = 9,
    /// `TestReport`, at the first tick of a failed test.
    Report = 10,
}

impl FrameKind {
    fn from_code(code: u32) -> Option<Self> {
        use FrameKind::*;
        let all = [Header, Scripts, Reload, Keyframe, Ticks, Failure, End, Rollback, Grid, Report];
        all.into_iter().find(|kind| *kind as u32 == code)
    }
}

/// Why bytes could not be read as a frame.
#[derive(Debug)]
pub(super) enum FrameError {
    Cut,
    Damaged,
    TooLarge,
    Io(io::Error),
}

impl From<io::Error> for FrameError {
    fn from(error: io::Error) -> Self {
        if error.kind() == io::ErrorKind::UnexpectedEof { Self::Cut } else { Self::Io(error) }
    }
}

fn check(bytes: &[u8]) -> u32 {
    hash_bytes(bytes) as u32
}

/// `bytes`, then `words`, then a check of both.
fn seal(bytes: &mut Vec<u8>, words: &[u32]) {
    bytes.extend(words.iter().flat_map(|word| word.to_le_bytes()));
    bytes.extend(check(bytes).to_le_bytes());
}

/// The last `N` words before a check, if it holds.
fn unseal<const N: usize>(bytes: &[u8]) -> Result<[u32; N], FrameError> {
    let (body, seal) = bytes.split_at(bytes.len() - 4);
    let (words, _) = body[body.len() - 4 * N..].as_chunks();
    let intact = seal == check(body).to_le_bytes();
    intact
        .then(|| std::array::from_fn(|at| u32::from_le_bytes(words[at])))
        .ok_or(FrameError::Damaged)
}

/// The versions of the format and of the rules, or `None` for some other kind of file.
pub(super) fn read_preamble(input: &mut impl Read) -> Result<Option<[u32; 2]>, FrameError> {
    let mut bytes = Vec::new();
    input.take(PREAMBLE as u64).read_to_end(&mut bytes)?;
    match bytes.len() {
        _ if !bytes.starts_with(&MAGIC) => Ok(None),
        PREAMBLE => unseal(&bytes).map(Some),
        _ => Err(FrameError::Cut),
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Head {
    pub kind: FrameKind,
    pub tick: u32,
    pub unpacked: usize,
    packed: usize,
    check: u32,
}

impl Head {
    pub fn read(input: &mut impl Read) -> Result<Self, FrameError> {
        let mut bytes = [0; HEAD];
        input.read_exact(&mut bytes)?;
        let [kind, tick, packed, unpacked, check] = unseal(&bytes)?;
        let (packed, unpacked) = (packed as usize, unpacked as usize);
        if unpacked > MAX_UNPACKED || packed > zstd::zstd_safe::compress_bound(MAX_UNPACKED) {
            return Err(FrameError::TooLarge);
        }
        let kind = FrameKind::from_code(kind).ok_or(FrameError::Damaged)?;
        Ok(Self { kind, tick, unpacked, packed, check })
    }

    /// The bytes that the whole frame takes in the file.
    pub fn size(&self) -> u64 {
        (HEAD + self.packed) as u64
    }

    /// Reads and checks the payload, which comes next in `input`, without unpacking it.
    pub fn read_packed(&self, input: &mut impl BufRead) -> Result<Vec<u8>, FrameError> {
        let mut packed = Vec::new();
        if input.take(self.packed as u64).read_to_end(&mut packed)? < self.packed {
            return Err(FrameError::Cut);
        }
        if check(&packed) == self.check { Ok(packed) } else { Err(FrameError::Damaged) }
    }

    pub fn decode<T: DeserializeOwned>(
        &self,
        packed: &[u8],
        zstd: &mut Unpacker,
    ) -> Result<T, FrameError> {
        let bytes = zstd.decompress(packed, self.unpacked).map_err(|_| FrameError::Damaged)?;
        postcard::from_bytes(&bytes).map_err(|_| FrameError::Damaged)
    }
}

pub(super) type Unpacker = zstd::bulk::Decompressor<'static>;

/// Writes each frame at once and whole, so that a crash never leaves one waiting in a buffer.
pub(super) struct FrameWriter<W> {
    out: W,
    zstd: zstd::bulk::Compressor<'static>,
}

impl<W: Write> FrameWriter<W> {
    pub fn new(mut out: W, rules: u32) -> io::Result<Self> {
        let mut preamble = MAGIC.to_vec();
        seal(&mut preamble, &[FORMAT, rules]);
        out.write_all(&preamble)?;
        Ok(Self { out, zstd: zstd::bulk::Compressor::new(LEVEL)? })
    }

    pub fn write(
        &mut self,
        kind: FrameKind,
        tick: u32,
        payload: &impl Serialize,
    ) -> io::Result<()> {
        let bytes = postcard::to_stdvec(payload).map_err(io::Error::other)?;
        if bytes.len() > MAX_UNPACKED {
            let limit = MAX_UNPACKED >> 20;
            return Err(io::Error::other(format!("a frame is over the limit of {limit} MiB")));
        }
        let packed = self.zstd.compress(&bytes)?;
        let mut frame = Vec::with_capacity(HEAD + packed.len());
        let sizes = (packed.len() as u32, bytes.len() as u32);
        seal(&mut frame, &[kind as u32, tick, sizes.0, sizes.1, check(&packed)]);
        frame.extend(packed);
        self.out.write_all(&frame)?;
        self.out.flush()
    }
}
