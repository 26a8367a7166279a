//! Every release opens the recordings and the saves in `fixtures/`.
//!
//! They are never written again once released. Before a release with a new format, add its files:
//! `cargo test --test replay -- --ignored write_the_fixtures`.
//!
//! npcsim 0.1.0 made `format-1-town.save` and `format-1-ledge.save` by running the scenarios in
//! `fixtures/scenes/` with `--save`; `src/save/tests.rs` checks them. It made
//! `format-1-resumed.replay` with `--resume format-1-town.save --duration 2.5 --record`.

use npcsim::replay::{Ending, Recorder};
use npcsim::{Event, RULES_VERSION, Simulation};

use crate::support::*;

fn path(name: &str) -> String {
    format!("{}/tests/replay/fixtures/{name}", env!("CARGO_MANIFEST_DIR"))
}

fn read(name: &str) -> Vec<u8> {
    std::fs::read(path(name)).unwrap()
}

#[test]
#[ignore = "writes the fixtures of format 2"]
fn write_the_fixtures() {
    let mut sim = yard(CLERK);
    let mut recorder = Recorder::create(path("format-2.replay"), &sim).unwrap();
    play_to(&mut recorder, &mut sim, 120);
    sim.save_to(path("format-2.save")).unwrap();
    recorder.reload(&mut sim, &sources(&clerk_with("npc.memory.edited = true"))).unwrap();
    // So that the file has a rollback behind a keyframe.
    let checkpoint = sim.checkpoint().unwrap();
    play_to(&mut recorder, &mut sim, 1000);
    recorder.restore(&mut sim, &checkpoint).unwrap();
    play_to(&mut recorder, &mut sim, 1000);
    recorder.finish(&sim).unwrap();
    assert_eq!(open(&read("format-2.replay")).verify().unwrap(), None);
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

#[test]
fn the_recordings_reload_is_played() {
    let project = Project::new();
    project.write("scripts/clerk.lua", CLERK);
    let found = open(&read("format-1.replay")).compare(project.path("scripts")).unwrap();
    let [mismatch] = &found[..] else { panic!("{found:?}") };
    // Only the stored scripts change at tick 120.
    assert_eq!(mismatch.tick, 121, "{mismatch}");
}

#[test]
fn a_recording_that_begins_at_a_keyframe_opens_whole_and_runs_on_todays_rules() {
    let recording = open(&read("format-1-resumed.replay"));
    assert_eq!((recording.first_tick(), recording.last_tick()), (60, 150));
    assert_eq!(recording.ending(), &Ending::Complete);
    assert_eq!(&recording.grid().unwrap().rows()[7][26..31], "#+/%=");
    let recorded: Vec<_> = recording.track().flat_map(|moment| moment.unwrap().events).collect();
    let from_script = |name| recorded.iter().find(|it| it.name == name).unwrap().from_script;
    assert_eq!(["rang", "done", "bumped"].map(from_script), [true, false, false]);
    assert!(recorded.iter().all(|event| event.handle.is_none()));

    let mut sim = recording.begin(&recording.scenario_in(path("scenes")).unwrap()).unwrap();
    let mut today = Vec::new();
    for inputs in recording.inputs() {
        sim.step(&inputs.unwrap()).unwrap();
        today.extend_from_slice(sim.events());
    }
    let emitted = |events: Vec<Event>| -> Vec<_> {
        let emitted = events.into_iter().filter(|event| event.from_script);
        emitted.map(|event| (event.who, event.name, event.data)).collect()
    };
    assert_eq!(sim.tick(), 150);
    assert_eq!(emitted(today), emitted(recorded));
    assert_eq!(recording.compare(path("scenes")).unwrap(), []);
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
