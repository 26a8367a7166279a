//! A save goes on bit for bit, outlives edits, and says what it could not keep.

use npcsim::Simulation;

use crate::{PRELUDE, PROBE, Run, centre, scenario};

const BUSY: &str = "return { params = { list = { 1 } }, initial = 'a', states = {
      a = { steps = { function(npc) npc:go_to(npc:random_place('k'), { speed = 400 }) end, step.wait(0.1),
                      function(npc) npc.memory.child = world:get(world:spawn({ behaviour = 'wanderer' })) end } },
      b = { enter = function(npc) npc:follow(npc.memory.child) npc:hurt(npc.memory.child, 100) npc:after(0.2, 'again', { n = 2.0 }) end,
            update = function(npc) table.insert(npc.params.list, math.random(9)) npc:send(npc, 'note', #npc.params.list) end,
            on = { note = function(npc, n) npc:emit('noted', n) world:set_tile('c', n % 2 == 0 and '+' or '/') end } } },
    transitions = { { to = 'b', on = 'done' }, { to = 'a', on = 'again' } } }";

#[test]
fn resuming_at_every_tick_changes_nothing() {
    let toml = format!(
        "sleep_distance = 300\n[player]\nat = 'a'\nbehaviour = 'wanderer'\n{PROBE}\
        [[npc]]\nid = 'm'\ncount = 4\nat = 'k'\nparams = {{ roam = true, hostile = true, leash = 50 }}\n"
    );
    let mut straight = Run::new(&toml, BUSY).sim;
    let mut hopping = Run::new(&toml, BUSY).sim;
    for tick in 0..120 {
        let (resumed, notes) =
            Simulation::resume(hopping.scenario(), &hopping.save().unwrap()).unwrap();
        assert_eq!((notes, resumed.checksum()), (vec![], straight.checksum()), "at tick {tick}");
        hopping = resumed;
        straight.step(&[]).and(hopping.step(&[])).unwrap();
        assert_eq!(hopping.events(), straight.events(), "at tick {tick}");
        assert_eq!(hopping.full_checksum(), straight.full_checksum(), "at tick {tick}");
    }
}

fn resume_with(save: &[u8], script: &str) -> (Run, Vec<String>) {
    let (sim, notes) =
        Simulation::resume(&scenario(PROBE, &format!("{PRELUDE}{script}")).unwrap(), save).unwrap();
    (Run { sim, events: Vec::new() }, notes)
}

#[test]
fn an_edited_script_keeps_states_orders_and_memory_and_sees_new_defaults() {
    let script = "return { params = { list = { 1 } }, states = { a = { enter = function(npc) npc.memory.n = npc.params.list[1] npc:go_to('c') end,
        on = { arrived = function(npc) print(npc.memory.n, npc.params.list[1]) end } } } }";
    let save = Run::new(PROBE, script).play(0.5).sim.save().unwrap();
    let (run, notes) = resume_with(&save, &script.replace("{ 1 }", "{ 2 }"));
    let run = run.play(3.0);
    assert_eq!((run.at("n"), run.log(), notes.len()), (centre(2, 10), vec!["1\t2".to_owned()], 1));
}

#[test]
fn an_npc_whose_state_is_gone_starts_again_with_its_memory() {
    let old = "return { states = { old = { enter = function(npc) npc.memory.n = 7 npc:go_to('b') end } } }";
    let save = Run::new(PROBE, old).play(0.5).sim.save().unwrap();
    let (run, notes) = resume_with(
        &save,
        "return { states = { new = { enter = function(npc) print(npc.memory.n, npc.order) end } } }",
    );
    assert!(notes[1].contains("`old`"), "{notes:?}");
    assert_eq!(run.play(0.1).log(), ["7\tnil"]);
}

#[test]
fn what_cannot_be_saved_is_named_by_its_path() {
    let script = "return { states = { a = { enter = function(npc)\nnpc.memory.plans = { {}, { act = function() end } } end } } }";
    let report = Run::new(PROBE, script).sim.save().unwrap_err().to_string();
    assert!(
        report.contains("npc.memory.plans[2].act") && report.contains("probe.lua:2"),
        "{report}"
    );
}

#[test]
fn a_damaged_save_is_refused() {
    let sim = Run::new(PROBE, BUSY).play(0.5).sim;
    let save = sim.save().unwrap();
    for at in (0..save.len()).step_by(7) {
        let mut flipped = save.clone();
        flipped[at] ^= 4;
        assert!(Simulation::resume(sim.scenario(), &flipped).is_err());
        assert!(Simulation::resume(sim.scenario(), &save[..at]).is_err());
    }
}

/// Saves in the wait after `a`, and resumes on other steps. Gives the log, and the notes on steps.
fn resume_steps(edited: &str) -> (Vec<String>, Vec<String>) {
    let script = |steps| {
        format!(
            "local function say(word) return function() print(word) end end
            return {{ states = {{ errand = {{ steps = {{ {steps} }} }} }} }}"
        )
    };
    let save = Run::new(PROBE, &script("say('a'), step.wait(1), say('b')")).play(0.5).sim.save();
    let (run, notes) = resume_with(&save.unwrap(), &script(edited));
    (run.play(3.0).log(), notes.into_iter().filter(|note| note.contains("`errand`")).collect())
}

#[test]
fn steps_go_on_if_only_those_to_come_were_edited() {
    let (log, notes) = resume_steps("say('a'),\n step.wait(1), say('c'), say('d')");
    assert_eq!((log, notes), (vec!["c".to_owned(), "d".to_owned()], vec![]));
}

#[test]
fn steps_start_again_with_a_note_if_those_that_ran_were_edited() {
    for (edited, all) in [
        ("say('new'), say('a'), step.wait(1), say('b')", &["new", "a", "b"][..]),
        ("step.wait(1), say('b')", &["b"]),
        ("say('z'), step.wait(1), say('b')", &["z", "b"]),
    ] {
        let (log, notes) = resume_steps(edited);
        assert_eq!(log, all);
        assert!(notes.len() == 1 && notes[0].contains("start again"), "{notes:?}");
    }
}
