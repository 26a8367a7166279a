//! Each order and input on a level of several platforms.

use npcsim::{BodySpec, Input, Vec2};

use crate::routes::GAP;
use crate::{Run, climber, input, jumper, level, scripted, standing, walk_to, walker};

const HALL: &str = "
#..............#
#..............#
#...........P..#
#.........====.#
#..............#
#....====......#
#a.............#
################";

#[test]
fn the_stock_chase_follows_the_player_up_and_down() {
    let chaser = jumper().behaviour("standard").param("hostile", true).param("chase_distance", 600);
    let mut run = Run::new(level(HALL).player(BodySpec::player("P")).npc(chaser));
    let touches = |run: &Run| run.at("n").distance(run.at("player")) < 16.1;
    run.until(touches);
    assert_eq!(run.at("n").y, standing(0, 2).y);
    run.play(&[input(r#"{"do": "drop"}"#)], 1.0);
    assert_eq!(run.at("player"), standing(12, 6));
    run.until(touches);
}

#[test]
fn a_chaser_heads_for_where_its_quarry_will_land() {
    let rows = format!("P.......\n{}.a......\n########", "........\n".repeat(10));
    let chaser = BodySpec { at: standing(1, 11).into(), ..jumper() };
    let scene = scripted(&rows, chaser, "enter = function(npc) npc:follow('player') end");
    let mut run = Run::new(scene.player(BodySpec::player("P")));
    run.play(&[input(r#"{"do": "move", "direction": [1, 0]}"#)], 0.6);
    assert!(run.at("player").y < 200.0 && run.at("n").x > run.at("player").x + 5.0, "it is ahead");
}

#[test]
fn a_cornered_body_flees_over_a_gap_and_not_past_the_threat() {
    let rows = "............\n............\n.P..a.......\n#####..#####";
    let scene = scripted(rows, jumper(), "enter = function(npc) npc:flee_from('player', 250) end");
    let mut run = Run::new(scene.player(BodySpec::player("P")));
    run.play(&[], 4.0);
    let gap = run.at("n").x - run.at("player").x;
    assert!((250.0..253.0).contains(&gap) && run.count("jumped") == 1, "{gap}");
}

#[test]
fn a_roamer_visits_each_platform_that_it_can_reach_and_no_other() {
    let rows = "....###\n.......\n.......\n.......\n==.....\n.......\n.a.....\n####.##";
    let mut run = Run::new(level(rows).npc(jumper().behaviour("standard").param("roam", true)));
    for visits in [|at: Vec2| at.y == 120.0, |at: Vec2| at.y == 216.0 && at.x > 170.0] {
        run.until(|run| visits(run.at("n")));
    }
    run.play(&[], 20.0);
    assert_eq!((run.count("unreachable"), run.count("fell")), (0, 0));
    assert!(run.count("arrived") > 10);
}

#[test]
fn a_reach_counts_across_a_gap_that_cannot_be_crossed() {
    let keys = "enter = function(npc) npc:go_to('b', { reach = 130 }) end";
    let mut run = Run::new(scripted("a......b\n####...#", climber(), keys));
    assert_eq!(run.finish("n"), "arrived");
    assert!((110.0..112.1).contains(&run.at("n").x));
}

#[test]
fn a_player_with_a_jump_height_walks_to_by_jumps_and_jumps_that_high() {
    let player = BodySpec { jump_height: 50.0, ..BodySpec::player("a") };
    let mut run = Run::new(level(GAP).player(player));
    run.play(&[walk_to("player", "b")], 0.3);
    assert_eq!(run.sim.path("player").map(|path| (path.len(), path[2])), Some((3, standing(7, 3))));
    assert_eq!(run.finish("player"), "arrived");
    run.step(&[input(r#"{"do": "jump"}"#)]);
    run.until(|run| (run.at("player").y - 70.0).abs() < 0.01);
    assert_eq!(run.count("jumped"), 2);
}

#[test]
fn a_held_direction_climbs_a_ladder() {
    let mut run = Run::new(
        level("...\n#|#\n.|.\n.|.\n###").npc(BodySpec { at: standing(1, 3).into(), ..climber() }),
    );
    let held = |y: i32| input(&format!(r#"{{"do": "move", "who": "n", "direction": [0, {y}]}}"#));
    run.play(&[held(-1)], 0.3);
    run.step(&[held(0)]);
    let hanging = run.at("n");
    run.play(&[], 1.0);
    assert!(run.at("n") == hanging && (70.0..100.0).contains(&hanging.y), "{hanging:?}");
    run.play(&[held(-1)], 2.0);
    assert_eq!(run.at("n"), standing(1, 0));
    run.play(&[held(1)], 2.0);
    assert_eq!((run.at("n"), run.count("landed")), (standing(1, 3), 0));
}

#[test]
fn a_script_drops_through_a_one_way_floor_but_not_a_wall() {
    let keys = "update = function(npc) npc:drop() end";
    let mut run = Run::new(scripted(".a.\n===\n...\n###\n...\n###", walker(), keys));
    run.play(&[], 3.0);
    assert_eq!(run.at("n"), standing(1, 2));
}

#[test]
fn a_flyer_goes_round_walls_and_stays_up() {
    let rows = "#######\n#a.#.b#\n#..#..#\n#.....#\n#.....#\n#######";
    let mut run = Run::trip(rows, BodySpec { flies: true, ..walker() });
    run.play(&[], 1.0);
    assert_eq!(run.at("n"), Vec2::new(176.0, 48.0));
}

#[test]
fn a_negative_height_is_refused() {
    let error = level(GAP).npc(BodySpec { jump_height: -1.0, ..walker() }).build().unwrap_err();
    assert!(error.to_string().contains("jump_height"), "{error}");
}

#[test]
fn random_places_are_each_bodys_own_and_follow_edits() {
    // From the ledge, a body can drop to the floor. None can jump back up, or over the wall.
    let rows =
        "a.......#..\n##......#..\n........#..\n........#..\n........#..\n....b...#..\n###########";
    let keys = "update = function(npc) npc:emit('place', npc:random_place()) end";
    let low = BodySpec { at: "b".into(), ..jumper() }.id("low").behaviour("probe");
    let mut run = Run::new(scripted(rows, jumper(), keys).npc(low));
    let mut parts = |inputs: &[Input]| {
        run.play(inputs, 0.2);
        run.events.clear();
        run.play(&[], 5.0);
        ["n", "low"].map(|who| {
            let places = run.events.iter().filter(|it| it.name == "place" && it.who == who);
            let places: Vec<Vec2> = places.map(|it| it.data.as_vec2().unwrap()).collect();
            [places.iter().any(|it| it.y < 64.0), places.iter().any(|it| it.x > 288.0)]
        })
    };
    assert_eq!(parts(&[]), [[true, false], [false, false]]);
    let opening = Input::SetTile { at: standing(8, 5).into(), tile: ".".into() };
    assert_eq!(parts(&[opening]), [[true, true], [false, true]]);
}
