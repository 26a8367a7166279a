//! What one member sees all know, and a lost target is searched for.

use super::*;

const SCOUT: &str = "flock = 'pack'\nbehaviour = 'standard'";

#[test]
fn what_one_member_sees_brings_them_all() {
    let scene = Scene::new(28, 6, "").split(&[(3, '.')]);
    assert_eq!(scene.play(1.0).states("pack"), ["rest"]);
    scene.npc("scout", (25, 13), SCOUT).play(14.0).assert_all_reached_the_player();
}

#[test]
fn a_disorganised_flock_shares_nothing() {
    let run = Scene::new(28, 6, "params = { disorganised_for = 10 }")
        .split(&[(3, '.')])
        .npc("scout", (25, 17), SCOUT)
        .npc("chief", (5, 6), "flock = 'pack'\nhealth = 300")
        .input(0.5, "do = 'despawn'\nwho = 'chief'")
        .input(1.0, "do = 'teleport'\nto = { tile = [25, 13] }")
        .play(6.0);
    assert_eq!(run.states("pack"), ["rest", "disorganised"]);
}

#[test]
fn it_goes_to_where_it_lost_the_target_spreads_out_and_gives_up() {
    let mut run = Scene::new(28, 8, "")
        .split(&[])
        .input(0.0, "do = 'teleport'\nto = { tile = [11, 9] }")
        .input(0.5, "do = 'teleport'\nto = { tile = [24, 9] }")
        .start();
    while run.ticks("gave_up").is_empty() && run.sim.time() < 20.0 {
        run.step(&[]);
    }
    assert!(run.farthest_from(run.middle()) > 200.0);
    let time = run.sim.time();
    assert_eq!(run.until(time + 8.0).states("pack"), ["rest", "travel", "search", "rest"]);
    assert!(run.farthest_from(run.middle()) < 100.0);
}

#[test]
fn an_aggressive_flock_seeks_until_it_finds() {
    let run = Scene::new(28, 4, "params = { aggressive = true }").play(40.0);
    assert_eq!(run.states("pack")[0], "seek");
    run.assert_all_reached_the_player();
}

#[test]
fn the_enemy_may_be_a_tag_and_its_death_ends_the_hunt() {
    let scene = Scene::new(34, 4, "params = { enemy = { tag = 'deer' } }");
    let run = scene.npc("doe", (10, 9), "tags = ['deer']\nhealth = 10").play(6.0);
    assert!(run.sim.body("doe").is_none());
    assert_eq!(run.states("pack"), ["travel", "engage", "rest"]);
}

#[test]
fn it_does_not_engage_again_where_a_target_has_just_vanished() {
    for delay in 0..10 {
        let time = 3.0 + 0.05 * f64::from(delay);
        let scene = Scene::new(28, 4, "").split(&[]).player_at(centre(9, 9));
        let run = scene.input(time, "do = 'teleport'\nto = { tile = [24, 9] }").play(5.0);
        let states = run.states("pack");
        assert_eq!(states.iter().filter(|it| *it == "engage").count(), 1, "{time}: {states:?}");
    }
}
