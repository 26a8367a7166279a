//! Bodies that are in each other's way get past, and none falls.

use npcsim::{BodySpec, Simulation, Vec2};

use crate::routes::GAP;
use crate::{Run, climber, input, jumper, level, scripted, standing, walk_to};

/// Each body starts at the first point of a pair and is sent to the second. Gives how each walk ends.
fn cross(rows: &str, body: &BodySpec, trips: &[(Vec2, Vec2)]) -> Vec<String> {
    let mut scene = level(rows);
    for (index, &(from, to)) in trips.iter().enumerate() {
        let id = format!("n{index}");
        let body = BodySpec { at: from.into(), ..body.clone().id(id.as_str()) };
        scene = scene.npc(body).input(0.0, walk_to(&id, to));
    }
    let mut run = Run::new(scene);
    let endings =
        (0..trips.len()).map(|index| run.finish(&format!("n{index}")).to_owned()).collect();
    assert_eq!(run.count("fell"), 0);
    endings
}

fn swap(rows: &str, body: &BodySpec, a: Vec2, b: Vec2) -> Vec<String> {
    cross(rows, body, &[(a, b), (b, a)])
}

#[test]
fn two_on_one_platform_pass_by_a_jump() {
    assert_eq!(
        swap("........\n........\n########", &jumper(), standing(0, 1), standing(7, 1)),
        ["arrived"; 2]
    );
}

#[test]
fn two_cross_one_gap_from_opposite_sides_whenever_they_get_there() {
    for head_start in 0..10 {
        let a = standing(0, 3) + Vec2::new(7.0 * head_start as f32, 0.0);
        let trips = [(a, standing(7, 3)), (standing(7, 3), standing(0, 3))];
        assert_eq!(cross(GAP, &jumper(), &trips), ["arrived"; 2], "{head_start}");
    }
}

#[test]
fn of_two_on_one_ladder_one_gives_way() {
    let rows = ".......\n###|###\n...|...\n...|...\n...|...\n#######";
    let body = BodySpec { max_drop: Some(0.0), ..climber() };
    for top in [0, 2, 5] {
        for bottom in [0, 2, 6] {
            assert_eq!(
                swap(rows, &body, standing(top, 0), standing(bottom, 4)),
                ["arrived"; 2],
                "{top}, {bottom}"
            );
        }
    }
}

#[test]
fn one_that_has_jumped_onto_a_ladder_gets_off_it_to_give_way() {
    let rows = ".......\n###|###\n...|...\n...|...\n...|...\n...|...\n.......\n#######";
    for acceleration in [None, Some(400.0)] {
        let body = BodySpec { jump_height: 50.0, max_drop: Some(40.0), acceleration, ..climber() };
        for (top, bottom) in [(0, 2), (2, 0), (5, 2), (6, 6)] {
            let endings = swap(rows, &body, standing(top, 0), standing(bottom, 6));
            assert_eq!(endings, ["arrived"; 2], "{top}, {bottom}, {acceleration:?}");
        }
    }
}

#[test]
fn a_climber_goes_back_up_for_one_that_it_has_shut_into_a_corner() {
    let rows = "....\n###|\n...|\n...|\n####";
    let body = BodySpec { radius: 12.0, max_drop: Some(0.0), ..climber() };
    let from = |x, y| BodySpec { at: Vec2::new(x, y).into(), ..body.clone() };
    let mut run = Run::new(level(rows).npc(from(112.0, 20.0)).npc(from(116.0, 116.0).id("low")));
    run.play(&[walk_to("n", standing(2, 3))], 1.0);
    run.step(&[walk_to("low", standing(0, 3))]);
    assert_eq!(run.finish("low"), "arrived");
    assert_eq!(run.finish("n"), "arrived");
}

#[test]
fn two_that_cannot_pass_end_as_blocked() {
    let endings = swap(
        "#####\n.....\n#####",
        &BodySpec { radius: 12.0, ..jumper() },
        standing(0, 1),
        standing(4, 1),
    );
    assert!(endings.iter().any(|ending| ending == "blocked"), "{endings:?}");
}

#[test]
fn one_that_is_wedged_on_the_heads_of_two_jumps_off_or_ends_as_blocked() {
    let rows = "..........\n".repeat(4) + "##########";
    for (jump_height, ending) in [(100.0, "arrived"), (1.0, "blocked"), (0.0, "blocked")] {
        let at = standing(3, 3);
        let stand = |x| BodySpec::npc(at + Vec2::new(x, 0.0)).behaviour("inert");
        let body = BodySpec { at: standing(3, 1).into(), jump_height, ..jumper() };
        let scene = level(&rows).npc(stand(-11.0)).npc(stand(11.0)).npc(body);
        assert_eq!(Run::new(scene.input(1.0, walk_to("n", standing(9, 3)))).finish("n"), ending);
    }
}

#[test]
fn all_who_share_a_goal_arrive_in_a_row() {
    let rows = "............\n............\n............\n############";
    let trips = [0, 1, 2, 3, 10, 11].map(|x| (standing(x, 2), standing(7, 2)));
    for body in [jumper(), BodySpec { jump_height: 0.0, ..jumper() }] {
        assert_eq!(cross(rows, &body, &trips), ["arrived"; 6]);
    }
}

#[test]
fn one_that_is_stopped_short_of_a_free_goal_has_not_arrived() {
    let trips = [(standing(0, 0), standing(7, 0)), (standing(3, 0), standing(4, 0))];
    let walker = BodySpec { jump_height: 0.0, ..jumper() };
    assert_eq!(cross("........\n########", &walker, &trips), ["blocked", "arrived"]);
}

#[test]
fn a_queue_crosses_a_gap_one_by_one() {
    let rows = "..............\n..............\n..............\n######..######";
    let trips: Vec<_> = (0..5).map(|place| (standing(place, 2), standing(place + 9, 2))).collect();
    assert_eq!(cross(rows, &jumper(), &trips), ["arrived"; 5]);
}

#[test]
fn it_jumps_over_a_body_that_stands_in_its_way_or_on_its_landing() {
    for x in [50.0, 88.0, 168.0, 200.0] {
        let idler = BodySpec { at: Vec2::new(x, 120.0).into(), ..jumper().id("idler") };
        let mut run = Run::new(level(GAP).npc(jumper()).npc(idler));
        assert_eq!(run.walk("b"), "arrived", "{x}");
        assert_eq!(run.at("idler").x, x);
    }
}

#[test]
fn a_jump_that_grazes_a_body_lands_as_planned() {
    let rows = "..........\n..........\n..........\n==========\n..........\n..........\n#####...##";
    let body = BodySpec { speed: 100.0, jump_height: 140.0, ..jumper() };
    for x in [144.0, 147.0, 150.0, 153.0] {
        let idler = BodySpec { at: Vec2::new(x, 88.0).into(), ..jumper().id("idler") };
        let body = BodySpec { at: Vec2::new(152.0, 184.0).into(), ..body.clone() };
        let mut run = Run::new(level(rows).tick_rate(120).npc(idler).npc(body));
        assert_eq!((run.walk(standing(5, 2)), x), ("arrived", x));
        assert_eq!(run.count("jumped"), 1, "{x}");
    }
}

#[test]
fn giving_way_ends_though_the_other_stops_at_the_top_of_the_ladder() {
    let rows = ".......\n###|###\n...|...\n...|...\nb..|...\n#######";
    let keys = "enter = function(npc) npc:go_to({ x = 208, y = 24 }) end,
        update = function(npc) if npc.y < 130 then npc:stop() end end";
    let from = |column, row| BodySpec { at: standing(column, row).into(), ..climber() };
    let scene = scripted(rows, from(3, 4).id("other"), keys)
        .npc(BodySpec { max_drop: Some(0.0), ..from(2, 0) });
    let mut run = Run::new(scene.input(0.7, walk_to("n", "b")));
    run.until(|run| run.at("n").x > 100.0);
    run.until(|run| run.at("n").x < 90.0);
    assert_eq!(run.finish("n"), "blocked");
    assert!(run.sim.time() < 8.0, "{}", run.sim.time());
}

#[test]
fn far_chasers_that_stand_in_a_queue_bump_only_once() {
    let rows = format!("c.a...#{}b\n{}", ".".repeat(30), "#".repeat(38));
    let body = BodySpec { jump_height: 10.0, ..jumper() };
    let behind = BodySpec { at: "c".into(), ..body.clone().id("m").behaviour("probe") };
    let level = crate::scripted(&rows, body, "enter = function(npc) npc:follow('player') end");
    let mut run = Run::new(level.npc(behind).npc(BodySpec::player("b")));
    run.play(&[], 10.0);
    assert!((run.at("n").x - run.at("m").x - 16.0).abs() < 0.1);
    assert_eq!(run.count("bumped"), 2);
}

#[test]
fn one_that_paces_out_from_the_very_middle_of_a_larger_body_can_be_saved() {
    for column in [3, 8] {
        let rows = "############\n#..........#\n#..........#\n#a.........#\n############";
        let pacer = BodySpec::npc(standing(column, 3)).id("n").behaviour("platform_walker");
        let scenario = level(rows).npc(pacer).build().unwrap();
        let mut run = Run::of(&scenario);
        for _ in 0..8 {
            let x = run.at("n").x;
            let keys = r#""radius": 12, "solid": false, "behaviour": "inert""#;
            run.step(&[input(&format!(
                r#"{{"do": "spawn", "npc": {{"at": [{x}, 116], {keys}}}}}"#
            ))]);
            for _ in 0..3 {
                run.play(&[], 0.25);
                let (resumed, _) = Simulation::resume(&scenario, &run.sim.save().unwrap()).unwrap();
                assert_eq!(resumed.checksum(), run.sim.checksum());
            }
        }
    }
}
