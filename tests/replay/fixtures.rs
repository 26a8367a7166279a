//! Every release opens the recording and the save of format 1 in `fixtures/`.
//!
//! They are never written again once released. A later format adds files of its own, made as
//! these were: `cargo test --test replay -- --ignored write_the_fixtures`.

use npcsim::replay::{Ending, Recorder};
use npcsim::{RULES_VERSION, Simulation};

use crate::support::*;

fn path(name: &str) -> String {
    format!("{}/tests/replay/fixtures/{name}", env!("CARGO_MANIFEST_DIR"))
}

fn read(name: &str) -> Vec<u8> {
    std::fs::read(path(name)).unwrap()
}

#[test]
#[ignore = "replaces the fixtures"]
fn write_the_fixtures() {
    let mut sim = yard(CLERK);
    let mut recorder = Recorder::create(path("format-1.replay"), &sim).unwrap();
    play_to(&mut recorder, &mut sim, 120);
    sim.save_to(path("format-1.save")).unwrap();
    recorder.reload(&mut sim, &sources(&clerk_with("npc.memory.edited = true"))).unwrap();
    play_to(&mut recorder, &mut sim, 1000);
    recorder.finish(&sim).unwrap();
    assert_eq!(open(&read("format-1.replay")).verify().unwrap(), None);
}

#[test]
fn the_recording_verifies_unless_the_rules_version_has_changed() {
    let recording = open(&read("format-1.replay"));
    if recording.rules_version() == RULES_VERSION {
        assert_eq!(recording.verify().unwrap(), None, "runs have changed: raise RULES_VERSION");
        assert_eq!(recording.seek(950).unwrap().simulation().tick(), 950);
    } else {
        assert!(recording.verify().unwrap_err().to_string().contains("cannot be verified"));
    }
}

#[test]
fn under_other_rules_the_recording_opens_whole_and_says_why_it_cannot_be_verified() {
    let recording = open(&under_other_rules(&read("format-1.replay")));
    assert_eq!((recording.last_tick(), recording.ending()), (1000, &Ending::Complete));
    assert_eq!(recording.grid().unwrap().rows()[2], "#...##+#...#");
    let stored: Vec<_> = recording.inputs().map(Result::unwrap).collect();
    assert_eq!(stored, (0..1000).map(inputs).collect::<Vec<_>>());

    let track: Vec<_> = recording.track().map(Result::unwrap).collect();
    let mut events = track.iter().flat_map(|moment| &moment.events);
    assert!(events.any(|event| event.who == "visitor" && event.name == "hello"));
    let last = track.last().unwrap().bodies.iter().flatten();
    assert_eq!(last.map(|body| &body.id).collect::<Vec<_>>(), ["player", "guard", "clerk"]);

    let error = recording.verify().unwrap_err().to_string();
    assert!(error.contains(&format!("version {}", RULES_VERSION + 1)), "{error}");
}

/// Resumes, and checks that the clerk still has its memory and its errand. Returns the notes.
fn resume(save: &[u8], edit: &str) -> Vec<String> {
    let (mut sim, notes) = Simulation::resume(yard(&clerk_with(edit)).scenario(), save).unwrap();
    assert_eq!((sim.tick(), sim.bodies().len()), (120, 4));
    assert_eq!(sim.grid().rows()[2], "#...##/#...#");
    let arrived = (0..300).any(|_| {
        sim.step(&[]).unwrap();
        sim.events().iter().any(|event| event.who == "clerk" && event.name == "arrived")
    });
    assert!(arrived);
    notes
}

#[test]
fn the_save_resumes_with_its_memory_and_orders_after_an_edit() {
    let notes = resume(&read("format-1.save"), "assert(npc.memory.thoughts >= 40)");
    assert!(!notes.is_empty());
}

#[test]
fn the_save_resumes_under_other_rules_and_says_so() {
    let mut save = read("format-1.save");
    save.truncate(save.len() - 8);
    // The rules' version follows the magic and the format, and a hash ends the file.
    save[b"npcsim save\n".len() + 4] = 127;
    save.extend(xxhash_rust::xxh3::xxh3_64(&save).to_le_bytes());
    assert!(resume(&save, "")[0].contains("version 127 of the rules"));
}
