//! A flock moves as one on few searches, keeps formation, and gets round jams and changed maps.

use super::*;

#[test]
fn it_travels_together_on_one_plan_and_its_members_call_no_lua() {
    let mut run = Scene::new(50, 24, HUNTS).block(12..13, 8..9).block(30..31, 7..18).play(1.0);
    let calls = run.sim.stats().lua_calls;
    for time in [4.0, 8.0, 11.0] {
        run.until(time);
        assert!(run.farthest_from(run.middle()) < 200.0, "strung out at {time} s");
    }
    assert!(run.sim.stats().lua_calls - calls < 600, "that is over one call a tick");
    run.until(22.0).assert_all_reached_the_player();
    assert!(run.sim.stats().path_searches <= 4);
}

#[test]
fn stragglers_in_another_room_share_a_way_to_the_route() {
    let scene = Scene::new(28, 10, HUNTS).block(1..12, 3..4);
    let mut run = scene.npc("late", (2, 1), "flock = 'pack'\ncount = 3").play(16.0);
    for id in ["late_1", "late_2", "late_3"] {
        assert!(run.at(id).distance(run.at("player")) < 120.0);
    }
    assert!(run.until(17.0).sim.stats().path_searches <= 5);
}

#[test]
fn a_member_that_is_walled_in_holds_nobody_up() {
    let scene = Scene::new(28, 8, HUNTS).block(1..4, 2..3).block(3..4, 1..2);
    let run = scene.npc("prisoner", (1, 1), "flock = 'pack'").play(12.0);
    run.assert_all_reached_the_player();
    assert!(run.sim.stats().path_searches <= 4);
}

#[test]
fn a_patrol_plans_each_leg_once_until_the_map_changes() {
    let route = "params = { enemy = false, waypoints = [{ tile = [10, 9] }, { tile = [5, 9] }] }";
    let scene = Scene::new(28, 4, route).input(15.0, "do = 'set_tile'\nat = [50, 50]\ntile = '#'");
    let mut run = scene.play(7.0);
    let searches = run.sim.stats().path_searches;
    assert_eq!(run.until(15.0).sim.stats().path_searches, searches);
    assert!(run.ticks("waypoint").len() >= 6);
    assert!(run.until(16.0).sim.stats().path_searches > searches);
}

#[test]
fn a_formation_has_its_shape() {
    let size = |formation: &str| {
        let keys = "enemy = false, waypoints = [{ tile = [22, 9] }]";
        let run = Scene::new(34, 5, &format!("params = {{ {keys}, formation = '{formation}' }}"))
            .play(4.0);
        let span = |part: fn(&Vec2) -> f32| {
            let parts: Vec<f32> = run.wolves().iter().map(part).collect();
            let span =
                parts.iter().flat_map(|a| parts.iter().map(move |b| a - b)).fold(0.0, f32::max);
            (span / 27.2).round() as u32
        };
        (span(|at| at.x), span(|at| at.y))
    };
    assert_eq!(["line", "column", "wedge"].map(size), [(0, 4), (4, 0), (2, 4)]);
}

#[test]
fn a_fast_formation_of_small_members_keeps_its_pace() {
    let keys = "enemy = false, waypoints = [{ tile = [25, 9] }], formation = 'wedge'";
    let pack = Pack { count: 3, radius: 4, speed: 300, tick_rate: 10 };
    let run = Scene::of(34, pack, &format!("params = {{ {keys} }}")).block(14..16, 5..14).play(7.0);
    assert!(run.farthest_from(centre(25, 9)) < 32.0);
}

#[test]
fn a_body_that_is_walled_off_changes_no_track_wherever_it_is_listed() {
    for radius in [8, 22] {
        let scene = Scene::new(40, 8, CLEVER).and(&format!("radius = {radius}"));
        let scene = scene.block(20..22, 4..12).block(11..14, 8..11).paint(12..13, 9..10, '.');
        let hermit = "[[npc]]\nid = 'hermit'\nat = { tile = [12, 9] }\n";
        let (mut first, last) = (scene.clone(), scene.clone().and(hermit));
        first.toml = first.toml.replace("[[flock]]", &format!("{hermit}[[flock]]"));
        let tracks = |scene: Scene| {
            let mut run = scene.start();
            (1..=12).map(|second| run.until(second.into()).wolves()).collect::<Vec<_>>()
        };
        let alone = tracks(scene);
        assert_eq!(tracks(first), alone);
        assert_eq!(tracks(last), alone);
    }
}

#[test]
fn a_line_breaks_for_a_door_and_forms_again() {
    let keys = "params = { enemy = false, waypoints = [{ tile = [25, 9] }], formation = 'line' }";
    let run = Scene::new(34, 5, keys).split(&[(9, '.')]).play(13.0);
    assert!(run.wolves().iter().all(|at| (at.x - centre(25, 9).x).abs() < 12.0));
    assert_eq!(run.ticks("waypoint").len(), 1);
}

#[test]
fn its_route_bends_round_a_jam() {
    let scene = Scene::new(28, 8, HUNTS).split(&[(9, '.'), (14, '.')]);
    let run = scene.npc("crowd", (15, 9), "count = 8\nimmovable = true").play(18.0);
    assert_eq!(run.crossed_in(14).len(), 8);
}

#[test]
fn nobody_is_left_pressing_against_a_body_that_plugs_a_door() {
    let scene = Scene::new(28, 12, HUNTS).split(&[(9, '.'), (16, '.')]);
    let run = scene.npc("plug", (WALL, 9), "radius = 15\nimmovable = true").play(24.0);
    run.assert_all_reached_the_player();
}

#[test]
fn it_takes_another_door_when_its_own_is_walled_up() {
    let scene = Scene::new(28, 8, HUNTS).split(&[(9, '.'), (3, '.')]);
    let run = scene.input(1.5, "do = 'set_tile'\nat = { tile = [16, 9] }\ntile = '#'").play(15.0);
    assert_eq!(run.crossed_in(3).len(), 8);
}

#[test]
fn with_no_way_it_says_so_once_and_sets_off_when_one_opens() {
    let scene = Scene::new(28, 6, HUNTS).split(&[]);
    let run = scene.input(3.0, "do = 'set_tile'\nat = { tile = [16, 9] }\ntile = '.'").play(15.0);
    assert_eq!(run.ticks("unreachable").len(), 1);
    run.assert_all_reached_the_player();
}

#[test]
fn one_member_who_opens_doors_lets_the_rest_through() {
    let scene = Scene::new(28, 8, HUNTS).split(&[(9, '+')]);
    let run = scene.npc("porter", (2, 9), "flock = 'pack'\nopens_doors = true").play(16.0);
    run.assert_all_reached_the_player();
}

#[test]
fn wide_members_take_the_gap_that_they_fit() {
    let scene = Scene::new(28, 4, HUNTS).and("radius = 22");
    let run = scene.split(&[(9, '.'), (3, '.'), (4, '.')]).play(18.0);
    run.assert_all_reached_the_player();
}

#[test]
fn a_script_can_replace_the_decision_loop() {
    let script = "return { states = { go = { update = function(flock)
        local progress = flock:travel({ tile = { 12, 9 } })
        if progress ~= flock.memory.last then print(progress) end
        flock.memory.last = progress
    end } } }";
    let run = Scene::new(28, 6, "behaviour = 'own'").script("own", script).play(5.0);
    assert_eq!(run.field("pack", "log", "text"), ["starting", "running", "complete"]);
    assert!(run.middle().distance(centre(12, 9)) < 48.0);
}

#[test]
fn a_new_activity_is_not_complete_because_the_last_one_was() {
    let script = "return { initial = 'go', states = {
        go = { update = function(flock)
            return flock:travel({ tile = { 5, 9 } }) == 'complete' and 'look' or nil
        end },
        look = { update = function(flock)
            if flock:search({ tile = { 5, 9 } }) == 'complete' then flock:emit('over') end
        end } } }";
    let run = Scene::new(28, 1, "behaviour = 'own'").script("own", script).play(8.0);
    assert!(run.ticks("over")[0] > 120);
}

#[test]
fn leaving_a_state_ends_its_activity() {
    let script = "return { initial = 'go', transitions = { { to = 'stay', on = 'tired' } }, states = {
        stay = {}, go = { enter = function(flock) flock:travel('player') flock:after(1, 'tired') end } } }";
    let mut run = Scene::new(28, 6, "behaviour = 'own'").script("own", script).play(1.5);
    let stopped = run.wolves();
    assert!(run.middle().x > centre(7, 9).x);
    assert_eq!(run.until(3.0).wolves(), stopped);
}

#[test]
fn rays_turn_away_from_bodies_and_walls() {
    let script = "return { states = { look = { enter = function(flock)
        print(flock:density({ tile = { 8, 9 } }), flock:density({ 1, 1 }), flock:density(flock.leader))
        print(math.floor(flock:clearest_heading('player') + 0.5))
    end } } }";
    let scene = Scene::new(28, 1, "behaviour = 'own'").script("own", script).block(7..10, 10..14);
    let run = scene.npc("post", (8, 9), "").start();
    let log = run.field("pack", "log", "text");
    assert_eq!(log[0], "1.0\tinf\t0.0");
    assert_eq!(log[1].parse::<i32>().unwrap().rem_euclid(360), 335);
}

#[test]
fn a_body_behind_a_diagonal_wall_changes_no_track_and_has_no_density() {
    let script = "return { states = { go = { enter = function(flock)
        print(flock:density({ tile = { 9, 8 } }))
        flock:travel({ tile = { 8, 9 } })
    end } } }";
    let mut scene = Scene::new(28, 12, "behaviour = 'own'").script("own", script);
    for (x, y) in [(8, 8), (9, 9), (10, 8), (9, 7)] {
        scene.rows[y][x] = '#';
    }
    let run = scene.clone().and("[[npc]]\nid = 'hermit'\nat = [297, 279]").play(5.0);
    assert_eq!(run.field("pack", "log", "text"), ["0.0"]);
    assert_eq!(run.wolves(), scene.play(5.0).wolves());
}

#[test]
fn fifty_all_get_through_a_door_of_one_tile() {
    for (row, thickness, radius, speed) in [(2, 1, 12, 100), (7, 3, 12, 100), (12, 3, 8, 150)] {
        let pack = Pack { count: 50, radius, speed, tick_rate: 30 };
        let scene = Scene::of(33, pack, HUNTS).block(WALL..WALL + thickness, 1..18);
        let run = scene.paint(WALL..WALL + thickness, row..row + 1, '.').play(35.0);
        assert!(run.wolves().iter().all(|at| at.x > centre(WALL, 0).x), "a jam in row {row}");
    }
}

#[test]
fn a_formation_that_does_not_fit_the_map_arrives_and_rests() {
    for formation in ["line", "column", "wedge"] {
        let keys = format!(
            "enemy = false, waypoints = [{{ tile = [19, 9] }}], dwell = 60, formation = '{formation}'"
        );
        let pack = Pack { count: 50, radius: 8, speed: 100, tick_rate: 20 };
        let scene = Scene::of(23, pack, &format!("params = {{ {keys} }}")).player_at(centre(1, 1));
        let mut run = scene.split(&[(12, '.'), (13, '.')]).play(30.0);
        assert_eq!(run.ticks("waypoint").len(), 1, "a {formation} stalls");
        assert!(run.rests_for(2.0), "a {formation} does not rest");
    }
}
