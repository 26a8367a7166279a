//! No cut, flipped bit or failed write gives a panic, a wrong run or silence.

use std::io::{self, Write};

use npcsim::ErrorKind;
use npcsim::replay::{Ending, Recorder, Recording};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::support::*;

/// The start and the end of each frame.
fn frames(bytes: &[u8]) -> Vec<(usize, usize)> {
    let end =
        |at: usize| at + 24 + u32::from_le_bytes(*bytes[at + 8..].first_chunk().unwrap()) as usize;
    let next = |&(_, at): &(usize, usize)| (at < bytes.len()).then(|| (at, end(at)));
    std::iter::successors(Some((20, end(20))), next).collect()
}

/// Changes what a frame unpacks to, and mends its sizes and checks.
fn tamper(bytes: &[u8], (start, end): (usize, usize), change: impl Fn(&mut Vec<u8>)) -> Vec<u8> {
    let mut payload = zstd::decode_all(&bytes[start + 24..end]).unwrap();
    change(&mut payload);
    let packed = zstd::bulk::compress(&payload, 1).unwrap();
    let words = [packed.len(), payload.len(), xxhash_rust::xxh3::xxh3_64(&packed) as usize, 0];
    let mut head = bytes[start..start + 8].to_vec();
    head.extend(words.iter().flat_map(|&word| (word as u32).to_le_bytes()));
    reseal(&mut head);
    [&bytes[..start], &head, &packed, &bytes[end..]].concat()
}

#[test]
fn a_recording_cut_anywhere_plays_its_whole_seconds_or_says_why_not() {
    let bytes = record(&mut yard(CLERK), 200);
    let mut lengths = Vec::new();
    for cut in frames(&bytes).into_iter().flat_map(|(start, end)| [start, start + 9, end - 1]) {
        match Recording::from_bytes(&bytes[..cut]) {
            Ok(recording) => {
                assert_eq!((recording.ending(), recording.verify().unwrap()), (&Ending::Cut, None));
                lengths.push(recording.last_tick());
            }
            Err(error) => assert!(lengths.is_empty() && error.to_string().contains("cut short")),
        }
    }
    lengths.dedup();
    assert_eq!(lengths, [0, 60, 120, 180, 200]);
}

#[test]
fn every_flipped_bit_is_noticed() {
    let bytes = record(&mut yard(CLERK), 130);
    for at in (0..bytes.len()).filter(|at| at % 7 == 0 || at + 300 > bytes.len()) {
        let mut damaged = bytes.clone();
        damaged[at] ^= 1 << (at % 8);
        if let Ok(recording) = Recording::from_bytes(damaged) {
            assert!(matches!(*recording.ending(), Ending::Damaged(from) if from <= at as u64));
        }
    }
}

#[test]
fn a_damaged_recording_plays_up_to_the_damage_and_never_verifies() {
    let mut bytes = record(&mut yard(CLERK), 200);
    let frames = frames(&bytes);
    bytes[frames[frames.len() - 4].1 - 1] ^= 1;
    let recording = open(&bytes);
    assert_eq!(recording.seek(120).unwrap().simulation().tick(), recording.last_tick());
    let error = recording.verify().unwrap_err().to_string();
    assert!(error.contains("damaged") && error.contains("tick 120"), "{error}");
}

#[test]
fn a_wrong_checksum_is_a_mismatch_at_its_tick() {
    let bytes = record(&mut yard(CLERK), 60);
    let frames = frames(&bytes);
    let first_second = frames[frames.len() - 3];
    let changed = tamper(&bytes, first_second, |payload| payload[1 + 4 * 9] ^= 1);
    let mismatch = open(&changed).verify().unwrap().unwrap();
    assert_eq!((mismatch.tick, &*mismatch.field), (10, "checksum"));
}

#[test]
fn a_frame_that_claims_too_much_is_refused_unread() {
    let mut bytes = record(&mut yard(CLERK), 1);
    bytes[32..36].copy_from_slice(&u32::MAX.to_le_bytes());
    reseal(&mut bytes[20..44]);
    let error = Recording::from_bytes(bytes).unwrap_err().to_string();
    assert!(error.contains("over the limit of 1024 MiB"), "{error}");
}

#[test]
fn a_later_format_and_another_kind_of_file_are_named_as_such() {
    let mut bytes = record(&mut yard(CLERK), 1);
    bytes[8] = 3;
    reseal(&mut bytes[..20]);
    assert!(Recording::from_bytes(bytes).unwrap_err().to_string().contains("has format 3"));
    for other in ["", YARD] {
        assert!(Recording::from_bytes(other).unwrap_err().to_string().contains("not a recording"));
    }
}

#[test]
fn each_error_has_its_kind() {
    let bytes = record(&mut yard(CLERK), 200);
    let opening = |bytes: &[u8]| Recording::from_bytes(bytes).unwrap_err().kind();
    assert_eq!(opening(&bytes[..30]), ErrorKind::Damaged);
    assert_eq!(opening(YARD.as_bytes()), ErrorKind::Invalid);
    let mut flipped = bytes.clone();
    *flipped.last_mut().unwrap() ^= 1;
    assert_eq!(open(&flipped).verify().unwrap_err().kind(), ErrorKind::Damaged);

    let (project, mut sim) = (Project::new(), yard(CLERK));
    let (absent, script) = (project.path("no/such"), project.path("scripts/clerk.lua"));
    assert_eq!(Recording::open(&absent).unwrap_err().kind(), ErrorKind::Io);
    assert_eq!(open(&bytes).compare(&absent).unwrap_err().kind(), ErrorKind::Io);
    for path in [absent, script] {
        assert_eq!(Recorder::create(&path, &sim).err().unwrap().kind(), ErrorKind::Io);
        assert_eq!(sim.save_to(&path).unwrap_err().kind(), ErrorKind::Io);
    }
    assert_eq!(Recorder::new(Disk(30), &sim).err().unwrap().kind(), ErrorKind::Io);

    let mut recorder = Recorder::new(io::sink(), &sim).unwrap();
    sim.step(&[]).unwrap();
    assert_eq!(recorder.step(&mut sim, &[]).unwrap_err().kind(), ErrorKind::Refused);
}

/// Takes so many bytes.
struct Disk(usize);

impl Write for Disk {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0 = self.0.checked_sub(bytes.len()).ok_or(io::ErrorKind::StorageFull)?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[test]
fn a_failed_write_is_an_error_at_that_call_and_every_later_one() {
    let mut sim = yard(CLERK);
    assert!(Recorder::new(Disk(30), &sim).is_err());
    let mut recorder = Recorder::new(Disk(record(&mut yard(CLERK), 0).len()), &sim).unwrap();
    play_to(&mut recorder, &mut sim, 59);
    for _ in 0..2 {
        let error = recorder.step(&mut sim, &[]).unwrap_err().to_string();
        assert!(error.contains("cannot write the recording"), "{error}");
        assert_eq!(sim.tick(), 60);
    }
    assert!(recorder.finish(&sim).is_err());
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::with_cases(150) })]

    /// Such a file passes every check, so this reaches the readers behind them.
    #[test]
    fn nonsense_inside_a_sound_frame_gives_no_panic_and_no_tick_out_of_range(
        frame: prop::sample::Index,
        changes in prop::collection::vec(any::<(prop::sample::Index, u8)>(), 1..4),
    ) {
        static BYTES: std::sync::LazyLock<Vec<u8>> =
            std::sync::LazyLock::new(|| record(&mut yard(CLERK), 110));
        let changed = tamper(&BYTES, *frame.get(&frames(&BYTES)), |payload| {
            changes.iter().for_each(|(at, byte)| *at.get_mut(payload) = *byte);
        });
        if let Ok(recording) = Recording::from_bytes(changed) {
            prop_assert!(recording.track().flatten().all(|moment| moment.tick <= 110));
            prop_assert!(recording.inputs().flatten().count() <= 110);
            prop_assert!(recording.verify().ok().flatten().is_none_or(|found| found.tick <= 110));
            prop_assert!(recording.grid().ok().is_none_or(|grid| grid.cells().count() == 60));
        }
    }
}
