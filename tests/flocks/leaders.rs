//! Leaders are elected and lost, and members come and go.

use super::*;

#[test]
fn the_leaders_death_halts_the_flock_until_the_healthiest_is_elected() {
    let scene = Scene::new(34, 6, HUNTS).npc("chief", (5, 6), "flock = 'pack'\nhealth = 300").npc(
        "heir",
        (5, 12),
        "flock = 'pack'\nhealth = 200",
    );
    let mut run = scene.input(2.0, "do = 'damage'\nwho = 'chief'\namount = 300").play(2.5);
    let halted = run.wolves();
    assert_eq!(run.until(4.9).wolves(), halted);
    run.until(16.0).assert_all_reached_the_player();
    assert_eq!(run.field("pack", "leader_elected", "leader"), ["chief", "heir"]);
    assert_eq!((run.ticks("disorganised"), run.ticks("leader_elected")), (vec![122], vec![0, 302]));
    assert_eq!(run.states("heir"), ["follow", "alone", "follow"]);
}

#[test]
fn an_emptied_flock_takes_up_the_hunt_with_a_new_member() {
    let recruit = "npc = { id = 'recruit', at = { tile = [8, 9] }, flock = 'pack' }";
    let run = Scene::new(20, 3, HUNTS)
        .and("tags = ['wolves']")
        .input(0.5, "do = 'damage'\nwho = { tag = 'wolves' }\namount = 100")
        .input(1.0, &format!("do = 'spawn'\n{recruit}"))
        .play(6.0);
    assert_eq!((run.ticks("emptied").len(), run.ticks("disorganised").len()), (1, 0));
    assert_eq!(run.states("pack"), ["travel", "empty", "travel", "engage"]);
    assert!(run.at("recruit").distance(run.at("player")) < 32.0);
}

#[test]
fn a_leader_that_defects_hands_over_at_once() {
    let script = "return require('npcsim').extend('member', { on = {
        defect = function(npc) npc:join('rivals') end, quit = function(npc) npc:leave() end } })";
    let mut run = Scene::new(34, 4, HUNTS)
        .script("turncoat", script)
        .npc("chief", (5, 6), "flock = 'pack'\nhealth = 300\nbehaviour = 'turncoat'")
        .and(
            "[[flock]]\nid = 'rivals'\nparams = { enemy = false, waypoints = [{ tile = [2, 2] }] }",
        )
        .input(1.0, "do = 'send'\nwho = 'chief'\nevent = 'defect'")
        .input(6.0, "do = 'send'\nwho = 'chief'\nevent = 'quit'")
        .play(6.0);
    assert!(run.at("chief").distance(centre(2, 2)) < 32.0);
    assert_eq!(run.ticks("leader_elected"), [0, 61, 61]);
    assert_eq!(run.ticks("disorganised").len(), 0);
    assert_eq!(run.until(7.0).field("chief", "left", "flock"), ["pack", "rivals"]);
    assert_eq!(run.states("chief").last().unwrap(), "alone");
}
