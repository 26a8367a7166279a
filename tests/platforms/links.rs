//! Links under gravity.

use npcsim::{BodySpec, Simulation};

use crate::{Run, input, jumper, npc, scripted, standing, walk_to, walker, written};

const ROOMS: &str = "\n....#....\na..c#d..b\n#########";
const DOOR: &str = "[[link]]\nfrom = 'c'\nto = 'd'\nkind = 'stairs'\n";

fn rooms(keys: &str, more: &str) -> Run {
    Run::of(&written(
        &ROOMS.replace("\n....#", "\n#########\n....#"),
        &format!("{}{DOOR}{more}", npc(keys)),
    ))
}

#[test]
fn any_walker_takes_a_link_and_stands_in_it_for_its_seconds() {
    for keys in ["", "jump_height = 50", "acceleration = 300", "player = true"] {
        let mut run = rooms(keys, "seconds = 0.5");
        run.step(&[walk_to("n", "b")]);
        run.until(|run| run.count("link_entered") == 1);
        let entered = run.sim.tick();
        assert!(run.at("n").distance(standing(3, 2)) < 0.1, "{keys}");
        run.until(|run| run.count("link_left") == 1);
        assert_eq!((run.sim.tick() - entered, run.at("n")), (30, standing(5, 2)), "{keys}");
        assert_eq!(run.finish("n"), "arrived");
        assert_eq!((run.walk("a"), keys), ("arrived", keys));
    }
}

#[test]
fn a_link_may_lead_one_way_or_be_barred() {
    let mut run = rooms("", "both_ways = false");
    assert_eq!(run.walk("b"), "arrived");
    assert_eq!(run.walk("a"), "unreachable");
    assert_eq!(rooms("climbs = true; terrain = { stairs = false }", "").walk("b"), "unreachable");
}

#[test]
fn a_link_along_one_platform_is_taken_only_if_it_is_cheaper() {
    for (keys, seconds, crossings) in
        [("", 0.5, 1), ("", 2.0, 0), ("terrain = { stairs = 9 }", 0.0, 0)]
    {
        let scenario =
            written("ac......db\n##########", &format!("{}{DOOR}seconds = {seconds}", npc(keys)));
        let mut run = Run::of(&scenario);
        assert_eq!(run.walk("b"), "arrived");
        assert_eq!(run.count("link_left"), crossings, "{keys} {seconds}");
    }
}

#[test]
fn a_chaser_uses_a_link_from_when_it_is_added_until_it_is_removed() {
    let script = "enter = function(npc) npc:follow('player') end, on = {
        open = function(npc) npc.memory.door = world:link('c', 'd') end,
        shut = function(npc) world:unlink(npc.memory.door) end }";
    for body in [walker(), BodySpec { jump_height: 20.0, ..jumper() }] {
        let mut run = Run::new(scripted(ROOMS, body, script).npc(BodySpec::player("b")));
        run.play(&[], 2.0);
        run.play(&[input(r#"{"do": "send", "who": "n", "event": "open"}"#)], 2.0);
        assert!(run.at("n").distance(run.at("player")) < 17.0);
        let shut = input(r#"{"do": "send", "who": "n", "event": "shut"}"#);
        run.play(&[shut, input(r#"{"do": "teleport", "to": "a"}"#)], 3.0);
        assert_eq!(run.count("link_left"), 1);
    }
}

#[test]
fn those_who_cross_both_ways_never_come_out_on_each_other() {
    let other = npc("").replace("'n'", "'m'").replace("'a'", "'b'");
    let mut run = rooms("", &format!("seconds = 0.3{other}"));
    run.step(&[walk_to("n", "b"), walk_to("m", "a")]);
    run.until(|run| {
        assert!(run.at("n").distance(run.at("m")) > 15.6);
        run.count("arrived") == 2
    });
}

#[test]
fn a_new_order_waits_until_it_is_out_also_after_a_save() {
    let mut run = rooms("", "seconds = 1");
    run.step(&[walk_to("n", "b")]);
    run.until(|run| run.count("link_entered") == 1);
    run.play(&[input(r#"{"do": "move", "who": "n", "direction": [1, 0]}"#)], 0.5);
    let (sim, _) = Simulation::resume(run.sim.scenario(), &run.sim.save().unwrap()).unwrap();
    let mut resumed = Run { sim, events: Vec::new() };
    for run in [&mut run, &mut resumed] {
        run.play(&[], 2.0);
        assert_eq!((run.count("link_left"), run.at("n").x), (1, 280.0));
    }
    assert_eq!(run.sim.checksum(), resumed.sim.checksum());
}
