//! A flock with no way to its goal comes as near as it can, rests, and goes on when a way opens.

use super::*;

const OPEN: &str = "do = 'set_tile'\nat = { tile = [16, 9] }\ntile = '.'";

#[test]
fn it_waits_at_a_wall_or_in_a_dead_end_until_that_opens() {
    for (pack, depth) in PACKS.into_iter().flat_map(|pack| [(pack, 0), (pack, 5)]) {
        let scene = Scene::of(24, pack, HUNTS).split(&[]).block(WALL - depth..WALL, 1..18);
        let scene = scene.paint(WALL - depth..WALL, 9..10, '.');
        let mut run = scene.input(18.0, OPEN).play(16.0);
        let gaps = run.wolves().into_iter().map(|at| at.distance(centre(WALL - 1, 9)));
        assert!(gaps.fold(f32::INFINITY, f32::min) < 32.0, "{pack:?} keeps away");
        assert!(run.rests_for(1.9), "{pack:?} does not rest at depth {depth}");
        assert!(run.until(22.0).hurts_within(2.0), "{pack:?} does not go on");
        assert_eq!(run.ticks("unreachable").len(), 1);
    }
}

#[test]
fn it_comes_near_however_far_off_the_target_is() {
    let run = Scene::new(70, 4, HUNTS).split(&[]).block(WALL..60, 1..18).play(8.0);
    assert!(run.farthest_from(centre(WALL - 1, 9)) < 64.0);
}

#[test]
fn it_keeps_abreast_of_a_target_that_moves_behind_the_wall() {
    let scene = Scene::new(24, 4, HUNTS).split(&[]);
    let run = scene.input(5.0, "do = 'walk_to'\nto = { tile = [19, 2] }").play(12.0);
    assert!(run.farthest_from(centre(WALL - 1, 2)) < 64.0);
}

#[test]
fn a_patrol_comes_near_a_waypoint_that_is_cut_off_and_goes_on_to_the_next() {
    for formation in ["herd", "line"] {
        let keys = "enemy = false, waypoints = [{ tile = [19, 9] }, { tile = [5, 3] }]";
        let params = format!("params = {{ {keys}, formation = '{formation}' }}");
        let (mut run, mut farthest) = (Scene::new(24, 4, &params).split(&[]).start(), 0.0);
        while run.ticks("waypoint").is_empty() && run.sim.time() < 25.0 {
            run.step(&[]);
            farthest = run.middle().x.max(farthest);
        }
        assert!(farthest > centre(WALL - 3, 9).x, "a {formation} got to {farthest}");
        assert!(run.middle().distance(centre(5, 3)) < 80.0);
    }
}

#[test]
fn members_who_are_walled_off_come_as_near_as_they_can_and_go_on_when_freed() {
    let scene = Scene::new(28, 6, HUNTS).block(1..15, 4..5).block(14..15, 1..4);
    let scene = scene.npc("prisoner", (2, 2), "flock = 'pack'\ncount = 2");
    let mut run =
        scene.input(10.0, "do = 'set_tile'\nat = { tile = [14, 2] }\ntile = '.'").play(9.0);
    run.assert_all_reached_the_player();
    for id in ["prisoner_1", "prisoner_2"] {
        assert!(run.at(id).distance(centre(13, 3)) < 48.0, "{id} is at {:?}", run.at(id));
    }
    assert!(run.until(17.0).at("prisoner_1").distance(run.at("player")) < 120.0);
    assert!(run.ticks("unreachable").is_empty());
}

#[test]
fn a_patrol_goes_on_while_a_member_is_walled_off_and_after_it_has_gone() {
    for formation in ["herd", "line"] {
        let keys = "enemy = false, waypoints = [{ tile = [12, 9] }, { tile = [5, 9] }]";
        let scene = Scene::new(24, 4, &format!("params = {{ {keys}, formation = '{formation}' }}"));
        let scene =
            scene.block(1..5, 3..4).block(4..5, 1..3).npc("prisoner", (1, 1), "flock = 'pack'");
        let mut run = scene.input(15.0, "do = 'despawn'\nwho = 'prisoner'").play(15.0);
        let legs = run.ticks("waypoint").len();
        assert!(legs >= 2 && run.until(30.0).ticks("waypoint").len() >= legs + 2, "a {formation}");
    }
}
