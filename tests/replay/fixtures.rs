//! Every release opens the recordings and the saves in `fixtures/`.
//!
//! They are never written again once released. Before a release with a new format, add its files:
//! `cargo test --test replay -- --ignored write_the_fixtures`.
//!
//! npcsim 0.1.0 made `format-1-town.save` and `format-1-ledge.save` by running the scenarios in
//! `fixtures/scenes/` with `--save`; `src/save/tests.rs` checks them. It made
//! `format-1-resumed.replay` with `--resume format-1-town.save --duration 2.5 --record`.

use npcsim::map::Cell;
use npcsim::replay::{Ending, Recorder};
use npcsim::{Event, RULES_VERSION, Scenario, Simulation};

use crate::support::*;

fn path(name: &str) -> String {
    format!("{}/tests/replay/fixtures/{name}", env!("CARGO_MANIFEST_DIR"))
}

fn read(name: &str) -> Vec<u8> {
    std::fs::read(path(name)).unwrap()
}

/// One of each format.
fn recordings() -> [Vec<u8>; 2] {
    ["format-1.replay", "format-2.replay"].map(read)
}

fn saves() -> [Vec<u8>; 2] {
    ["format-1.save", "format-2.save"].map(read)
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

    let mut sim = fair();
    (0..60).for_each(|_| sim.step(&[]).unwrap());
    sim.save_to(path("format-2-fair.save")).unwrap();
}

#[test]
fn the_recording_verifies_unless_the_rules_version_has_changed() {
    for recording in recordings().map(|bytes| open(&bytes)) {
        if recording.rules_version() == RULES_VERSION {
            assert_eq!(recording.verify().unwrap(), None, "runs have changed: raise RULES_VERSION");
            assert_eq!(recording.seek(950).unwrap().simulation().tick(), 950);
        } else {
            assert!(recording.verify().unwrap_err().to_string().contains("cannot be verified"));
        }
    }
}

#[test]
fn under_other_rules_the_recording_opens_whole_and_says_why_it_cannot_be_verified() {
    recordings().iter().for_each(|bytes| opens_whole(&under_other_rules(bytes)));
}

fn opens_whole(bytes: &[u8]) {
    let recording = open(bytes);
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
    for bytes in recordings() {
        let found = open(&bytes).compare(project.path("scripts")).unwrap();
        let [mismatch] = &found[..] else { panic!("{found:?}") };
        // Only the stored scripts change at tick 120.
        assert_eq!(mismatch.tick, 121, "{mismatch}");
    }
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
    for save in saves() {
        assert!(!resume(&save, "assert(npc.memory.thoughts >= 40)").is_empty());
    }
}

fn save_under_other_rules(mut save: Vec<u8>) -> Vec<u8> {
    // The rules' version follows the magic, the format and, after format 1, its name.
    let first = b"npcsim save\n".len() + 4;
    let name = save[first..first + 8].windows(5).position(|it| it == b"rules");
    save[first + name.map_or(0, |at| at + 5)] = 127;
    // A hash ends the file.
    save.truncate(save.len() - 8);
    save.extend(xxhash_rust::xxh3::xxh3_64(&save).to_le_bytes());
    save
}

fn fair() -> Simulation {
    Simulation::new(&Scenario::load(path("scenes/fair.toml")).unwrap()).unwrap()
}

#[test]
fn a_save_keeps_trees_meters_claims_links_and_tiles_under_any_rules() {
    let save = read("format-2-fair.save");
    for save in [save_under_other_rules(save.clone()), save] {
        let (mut sim, _) = Simulation::resume(fair().scenario(), &save).unwrap();
        assert_eq!((sim.tick(), sim.links().len()), (60, 1));
        let thirst = sim.meters("next").unwrap().get("thirst").unwrap().as_f64().unwrap();
        assert!((thirst - 0.1).abs() < 0.01, "{thirst}");
        let smoke = sim.grid().tile(Cell::new(2, 4));
        assert_eq!((smoke.opaque, smoke.pace), (true, 0.8));

        let mut story = Vec::new();
        for _ in 0..900 {
            sim.step(&[]).unwrap();
            story.extend_from_slice(sim.events());
        }
        let who =
            |name| Vec::from_iter(story.iter().filter(|it| it.name == name).map(|it| &it.who));
        assert!(who("came").is_empty(), "no tree starts again");
        assert_eq!(who("served"), ["first", "next", "last"]);
        assert_eq!(who("link_left"), who("served"));
    }
}

#[test]
fn the_save_resumes_under_other_rules_and_says_so() {
    for save in saves().map(save_under_other_rules) {
        assert!(resume(&save, "")[0].contains("version 127 of the rules"));
    }
}
