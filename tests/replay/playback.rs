//! A recording gives back the run that was recorded: from its start, from any tick, through
//! reloads, and up to a script's error.

use npcsim::replay::{Ending, Recorder, Step};
use npcsim::{Input, Simulation, Who};

use crate::support::*;

#[test]
fn recording_changes_nothing_and_needs_no_other_file() {
    let (mut recorded, mut plain) = (yard(CLERK), yard(CLERK));
    let recording = open(&record(&mut recorded, 200));
    assert_eq!((recording.last_tick(), recording.ending()), (200, &Ending::Complete));
    let mut playback = recording.play().unwrap();
    for tick in 0..200 {
        plain.step(&inputs(tick)).unwrap();
        assert_eq!(playback.step().unwrap(), Step::Matched);
        assert_eq!(playback.simulation().checksum(), plain.checksum());
    }
    assert_eq!(playback.step().unwrap(), Step::Ended);
    assert_eq!(recorded.full_checksum().unwrap(), plain.full_checksum().unwrap());
}

#[test]
fn the_inputs_come_back_as_they_were_given() {
    let recording = open(&record(&mut yard(CLERK), 200));
    let stored: Vec<_> = recording.inputs().map(Result::unwrap).collect();
    assert_eq!(stored, (0..200).map(inputs).collect::<Vec<_>>());
}

#[test]
fn seeking_gives_the_same_run_on_either_side_of_keyframes_and_reloads() {
    let (mut sim, mut bytes) = (yard(CLERK), Vec::new());
    let mut recorder = Recorder::new(&mut bytes, &sim).unwrap();
    let mut expected = Vec::new();
    for tick in [0, 71, 899, 900, 901, 1000, 1001, 1800, 1830] {
        play_to(&mut recorder, &mut sim, tick);
        expected.push((tick, sim.full_checksum().unwrap()));
        if tick == 900 || tick == 1000 {
            let edit = clerk_with(&format!("npc.memory.edit = {tick}"));
            recorder.reload(&mut sim, &sources(&edit)).unwrap();
        }
    }
    recorder.finish(&sim).unwrap();

    let recording = open(&bytes);
    for (tick, checksum) in expected.into_iter().rev() {
        let sought = recording.seek(tick).unwrap().into_simulation();
        assert_eq!((sought.tick(), sought.full_checksum().unwrap()), (tick, checksum));
    }
    assert_eq!(recording.verify().unwrap(), None);
    let error = recording.seek(1831).err().unwrap().to_string();
    assert!(error.contains("ticks 0 to 1830"), "{error}");
}

#[test]
fn recording_can_begin_in_mid_run_or_from_a_save() {
    let mut sim = yard(CLERK);
    (0..80).for_each(|tick| sim.step(&inputs(tick)).unwrap());
    let edited = yard(&clerk_with("npc:go_to('b')"));
    let (resumed, _) = Simulation::resume(edited.scenario(), &sim.save().unwrap()).unwrap();
    for mut sim in [sim, resumed] {
        let recording = open(&record(&mut sim, 200));
        assert_eq!((recording.first_tick(), recording.last_tick()), (80, 200));
        assert_eq!(recording.verify().unwrap(), None);
    }
}

#[test]
fn scripts_that_do_not_load_leave_the_run_and_the_recording_as_they_were() {
    let (mut sim, mut bytes) = (yard(CLERK), Vec::new());
    let mut recorder = Recorder::new(&mut bytes, &sim).unwrap();
    play_to(&mut recorder, &mut sim, 30);
    let error = recorder.reload(&mut sim, &sources("return {")).unwrap_err().to_string();
    assert!(error.contains("clerk.lua"), "{error}");
    play_to(&mut recorder, &mut sim, 90);
    recorder.finish(&sim).unwrap();
    assert_eq!(bytes, record(&mut yard(CLERK), 90));
}

#[test]
fn a_run_that_ends_in_an_error_replays_up_to_that_error() {
    let recording = open(&record_failure(&clerk_with("assert(world.tick < 90, 'overworked')")));
    assert!(matches!(recording.ending(), Ending::ScriptError(text) if text.contains("overworked")));
    assert!((89..93).contains(&recording.last_tick()), "{recording:?}");
    let mut playback = recording.seek(recording.last_tick()).unwrap();
    assert!(playback.step().unwrap_err().to_string().contains("overworked"));
}

#[test]
fn a_refused_input_leaves_no_trace() {
    let (mut sim, mut bytes) = (yard(CLERK), Vec::new());
    let mut recorder = Recorder::new(&mut bytes, &sim).unwrap();
    let nowhere = Input::WalkTo { who: Who::Player, to: "nowhere".into() };
    assert!(recorder.step(&mut sim, &[nowhere]).is_err());
    play_to(&mut recorder, &mut sim, 30);
    recorder.finish(&sim).unwrap();
    assert_eq!(bytes, record(&mut yard(CLERK), 30));
}

#[test]
fn a_step_behind_the_recorders_back_is_refused() {
    let mut sim = yard(CLERK);
    let mut recorder = Recorder::new(std::io::sink(), &sim).unwrap();
    sim.step(&[]).unwrap();
    let error = recorder.step(&mut sim, &[]).unwrap_err().to_string();
    assert!(error.contains("take every step through the recorder"), "{error}");
}

#[test]
fn the_track_has_every_event_and_edit_and_the_bodies_to_a_pixel() {
    let recording = open(&record(&mut yard(CLERK), 200));
    let (mut sim, mut grid) = (yard(CLERK), recording.grid().unwrap());
    let mut track = recording.track().map(Result::unwrap).peekable();
    let mut sampled = Vec::new();
    for tick in 0..=200 {
        let moment = track.next_if(|moment| moment.tick == tick).unwrap_or_default();
        assert_eq!(moment.events, sim.events());
        moment.tiles.iter().for_each(|&(cell, tile)| grid.set(cell, tile).unwrap());
        assert_eq!(grid.rows(), sim.grid().rows());
        if let Some(bodies) = moment.bodies {
            sampled.push((tick, bodies.len()));
            for (seen, body) in bodies.iter().zip(sim.bodies()) {
                assert_eq!(
                    (&seen.id, &*seen.state, seen.facing),
                    (body.id, body.state, body.facing)
                );
                assert!(seen.position.distance(body.position) < 0.75);
            }
        }
        sim.step(&inputs(tick)).unwrap();
    }
    assert_eq!(
        sampled,
        [(0, 3), (30, 3), (60, 3), (90, 4), (120, 4), (150, 4), (180, 3), (200, 3)]
    );
}

#[test]
fn bumps_come_back_exactly_whether_the_runtime_or_a_script_reports_them() {
    let clerk = "npc:follow('player')
        npc:emit('bumped', { at = { 0.1, 2.0 }, other = 'wall', other_at = { 1.0, 2.0 } })";
    let recording = open(&record(&mut yard(&clerk_with(clerk)), 200));
    let stored: Vec<_> = recording.track().flat_map(|moment| moment.unwrap().events).collect();
    let mut sim = yard(&clerk_with(clerk));
    let mut events = sim.events().to_vec();
    for tick in 0..200 {
        sim.step(&inputs(tick)).unwrap();
        events.extend_from_slice(sim.events());
    }
    assert!(events.iter().any(|event| event.who == "player" && event.name == "bumped"));
    assert_eq!(stored, events);
}
