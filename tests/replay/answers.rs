//! What the host's `game` functions answer is recorded, so nothing that reads a recording needs them.

use npcsim::replay::{Ending, Recorder, Recording};
use npcsim::{ErrorKind, Game, Scenario, Simulation, Value};

use crate::support::*;

/// Asks while loading, and then twice at each thought, with a body as an argument.
const ASKING: &str = "npc.memory.sum = npc.memory.sum + game.count(npc) * game.count(npc) % 7";

fn clerk(edit: &str) -> String {
    let enter = "work = { enter = function(npc) npc.memory.sum = game.count('start') end,";
    clerk_with(edit).replace("work = {", enter)
}

/// `count` gives 1, 2, 3 and so on, whatever it is asked.
fn game() -> Game {
    let mut count = 0;
    let counting = Game::new().function("count", move |_| {
        count += 1;
        Ok(Value::Int(count))
    });
    counting.function("broken", |_| Err("out of order".into()))
}

fn scenario(edit: &str) -> Scenario {
    let sources = sources(&clerk(edit)).with("yard.toml", format!("{YARD}\n[game]\ncount = -1"));
    Scenario::from_sources(sources, "yard.toml").unwrap()
}

fn hosted(edit: &str) -> Simulation {
    Simulation::with_game(&scenario(edit), game()).unwrap()
}

fn remembered(sim: &Simulation, key: &str) -> Value {
    sim.memory("clerk").unwrap().get(key).cloned().unwrap_or_default()
}

fn run_edited(recording: &Recording, edit: &str) -> Simulation {
    let mut sim = recording.begin(&scenario(edit)).unwrap();
    recording.inputs().for_each(|inputs| sim.step(&inputs.unwrap()).unwrap());
    sim
}

#[test]
fn a_recording_verifies_seeks_and_compares_with_no_host() {
    let mut sim = hosted(ASKING);
    let recording = open(&record(&mut sim, 950));
    assert_eq!(recording.verify().unwrap(), None);
    let mut sought = recording.seek(950).unwrap().into_simulation();
    assert_eq!(sought.full_checksum(), sim.full_checksum());
    assert_eq!(run_edited(&recording, ASKING).full_checksum(), sim.full_checksum());
    let project = Project::new();
    project.write("scripts/clerk.lua", clerk(&format!("{ASKING} -- edited")));
    assert_eq!(recording.compare(project.path("scripts")).unwrap(), []);

    // Once it is taken over, the scenario answers: -1 times -1.
    let sum = remembered(&sought, "sum").as_f64().unwrap();
    (0..3).for_each(|_| sought.step(&[]).unwrap());
    assert_eq!(remembered(&sought, "sum").as_f64(), Some(sum + 1.0));
}

#[test]
fn the_answers_follow_a_reload_a_rollback_and_a_change_of_game() {
    let (mut sim, mut bytes) = (hosted(ASKING), Vec::new());
    let mut recorder = Recorder::new(&mut bytes, &sim).unwrap();
    play_to(&mut recorder, &mut sim, 30);
    recorder.reload(&mut sim, &sources(&clerk("npc.memory.last = game.count(npc)"))).unwrap();
    let fork = sim.checkpoint().unwrap();
    play_to(&mut recorder, &mut sim, 33);
    assert_eq!(remembered(&sim, "last"), Value::Int(22));
    let abandoned = sim.checkpoint().unwrap();
    play_to(&mut recorder, &mut sim, 150);
    recorder.restore(&mut sim, &fork).unwrap();
    play_to(&mut recorder, &mut sim, 100);
    // The inputs were the same this time, but the answers were not.
    assert_eq!(recorder.restore(&mut sim, &abandoned).unwrap_err().kind(), ErrorKind::Refused);
    sim.set_game(Game::new());
    play_to(&mut recorder, &mut sim, 110);
    assert_eq!(remembered(&sim, "last"), Value::Int(-1));
    recorder.finish(&sim).unwrap();
    assert_eq!(open(&bytes).verify().unwrap(), None);
}

#[test]
fn recording_may_begin_after_a_rollback_to_the_first_tick() {
    let mut sim = hosted(ASKING);
    let start = sim.checkpoint().unwrap();
    sim.step(&[]).unwrap();
    sim.restore(&start).unwrap();
    assert_eq!(open(&record(&mut sim, 20)).verify().unwrap(), None);
}

#[test]
fn a_failed_step_keeps_its_answers() {
    let (mut sim, mut bytes) = (hosted("if game.count() > 5 then game.broken() end"), Vec::new());
    let mut recorder = Recorder::new(&mut bytes, &sim).unwrap();
    let error = (0..60).find_map(|_| recorder.step(&mut sim, &[]).err()).unwrap();
    recorder.finish(&sim).unwrap();
    assert!(error.to_string().contains("out of order"), "{error}");
    assert_eq!(open(&bytes).ending(), &Ending::ScriptError(error.to_string()));
    assert_eq!(open(&bytes).verify().unwrap_err().to_string(), error.to_string());
}

#[test]
fn edited_scripts_get_that_ticks_answer_or_the_latest_or_the_scenarios() {
    let recorded =
        "if npc.memory.thoughts == 5 then game.count('a') game.count('b') game.count('a') end";
    let recording = open(&record(&mut hosted(recorded), 60));
    let edited = "local asks = { [4] = 'a', [5] = 'baaa', [9] = 'abc' }
        for letter in (asks[npc.memory.thoughts] or ''):gmatch('.') do
          npc.memory.got = (npc.memory.got or '') .. game.count(letter) .. ' '
        end";
    assert_eq!(remembered(&run_edited(&recording, edited), "got"), "-1 3 2 4 4 4 3 -1 ".into());
}

#[test]
fn a_run_begun_from_a_recording_can_be_rolled_back() {
    let mut hosted = hosted(ASKING);
    let recording = open(&record(&mut hosted, 30));
    let mut sim = recording.begin(&scenario(ASKING)).unwrap();
    let start = sim.checkpoint().unwrap();
    for _ in 0..2 {
        sim.restore(&start).unwrap();
        for tick in 0..30 {
            let before = sim.checkpoint().unwrap();
            sim.step(&[]).unwrap();
            sim.restore(&before).unwrap();
            sim.step(&inputs(tick)).unwrap();
        }
        assert_eq!(sim.full_checksum(), hosted.full_checksum());
    }
}

#[cfg(feature = "cli")]
#[test]
fn the_commands_need_no_host() {
    let edit = "if world.tick > 100 and world.tick < 104 then npc:emit('told', game.count()) end";
    let (project, bytes) = (Project::new(), record(&mut hosted(edit), 120));
    project.write("scripts/clerk.lua", clerk(edit));
    project.write("scenarios/asked.replay", &bytes);
    project.run("replay scenarios/asked.replay", 0);
    project.run("replay scenarios/asked.replay --scripts scripts", 0);
    project.run("test scenarios/asked.replay --accept", 0);
    assert!(project.read("snapshots/asked.snap").contains("told: 2"));

    project.write("old.replay", under_other_rules(&bytes));
    let (events, _) = project.run("replay old.replay", 1);
    assert!(events.contains("told: 2") && !events.contains("spawned"), "{events}");
}
