//! Any bytes are refused as a recording, or play.
//!
//! An input is tried as it is, and also as a list of unpacked frames, which are compressed and
//! given their checks here so that damage gets past those.

#![no_main]

use npcsim::replay::{Recorder, Recording};
use npcsim::{Input, Result, Simulation, Who};
use npcsim_fuzz::{SCENES, scenario, seed, shown};
use xxhash_rust::xxh3::xxh3_64;

/// Bytes before the first frame, and in a frame's head.
const PREAMBLE: usize = 20;
const HEAD: usize = 24;
/// Parts the unpacked frames, each of which is its kind, its tick and its payload.
const DIVIDER: [u8; 3] = *b"\xf5\xf6\xf7";
/// Steps that are played, since a good recording may be as long as it likes.
const STEPS: usize = 12;

fn split(mut input: &[u8]) -> Vec<&[u8]> {
    let mut parts = Vec::new();
    while let Some(at) = input.windows(DIVIDER.len()).position(|window| window == DIVIDER) {
        parts.push(&input[..at]);
        input = &input[at + DIVIDER.len()..];
    }
    parts
}

fn pack(input: &[u8]) -> Option<Vec<u8>> {
    let check = |bytes: &[u8]| (xxh3_64(bytes) as u32).to_le_bytes();
    let (preamble, frames) = input.split_at_checked(PREAMBLE)?;
    let mut file = preamble.to_vec();
    for frame in split(frames) {
        let (kind_and_tick, payload) = frame.split_at_checked(8)?;
        let packed = zstd::bulk::compress(payload, 1).ok()?;
        let sizes = [packed.len(), payload.len()].map(|size| (size as u32).to_le_bytes());
        let head = [kind_and_tick, sizes.as_flattened(), &check(&packed)].concat();
        file.extend([&head[..], &check(&head), &packed].concat());
    }
    Some(file)
}

fn unpack(file: &[u8]) -> Vec<u8> {
    let (mut input, mut rest) = (file[..PREAMBLE].to_vec(), &file[PREAMBLE..]);
    while let Some((head, after)) = rest.split_first_chunk::<HEAD>() {
        let packed;
        (packed, rest) = after.split_at(u32::from_le_bytes(head.as_chunks().0[2]) as usize);
        input.extend([&head[..8], &zstd::decode_all(packed).unwrap(), &DIVIDER].concat());
    }
    input
}

fn record(toml: &str, first_tick: u32) -> Result<Vec<u8>> {
    let (mut sim, mut file) = (Simulation::new(&scenario(toml.as_bytes())?)?, Vec::new());
    (0..first_tick).try_for_each(|_| sim.step(&[]))?;
    let mut recorder = Recorder::new(&mut file, &sim)?;
    recorder.step(&mut sim, &[Input::WalkTo { who: Who::Player, to: "a".into() }])?;
    // A rollback of a whole second, so that it goes behind what has been written.
    let checkpoint = sim.checkpoint()?;
    (0..sim.scenario().tick_rate()).try_for_each(|_| recorder.step(&mut sim, &[]))?;
    recorder.restore(&mut sim, &checkpoint)?;
    (2..STEPS).try_for_each(|_| recorder.step(&mut sim, &[]))?;
    recorder.finish(&sim).map(|()| file)
}

fn recordings() -> Vec<Vec<u8>> {
    let files = SCENES.into_iter().flat_map(|toml| [0, 20].map(|tick| record(toml, tick).unwrap()));
    let both_forms = |file: Vec<u8>| {
        play(pack(&unpack(&file)).unwrap()).expect("the format of recordings has changed");
        [unpack(&file), file]
    };
    files.flat_map(both_forms).collect()
}

fn play(file: Vec<u8>) -> Result<()> {
    let recording = Recording::from_bytes(file)?;
    _ = shown(recording.grid());
    recording.track().take(STEPS).for_each(|moment| _ = shown(moment));
    let mut playback = recording.seek(recording.first_tick())?;
    (0..STEPS).try_for_each(|_| playback.step().map(drop))
}

libfuzzer_sys::fuzz_target!(init: seed(recordings()), |input: &[u8]| {
    pack(input).into_iter().chain([input.to_vec()]).for_each(|file| _ = shown(play(file)));
});
