//! Slow and costly ground, a body's own terrain, and going as near as it can.

use npcsim::{BodySpec, Vec2};

use crate::{Run, input, jumper, npc, scripted, standing, walker, written};

fn on(rows: &str, tile: &str, keys: &str) -> Run {
    let mut run =
        Run::of(&written(rows, &format!("legend = {{ '~' = {{ {tile} }} }}{}", npc(keys))));
    run.play(&[], 0.3);
    run
}

#[test]
fn the_pace_of_a_floor_or_of_what_a_body_is_in_scales_its_walk() {
    for (rows, tile) in
        [("a.~~..b\n#######", "pace = 0.5"), ("a.....b\n##~~###", "pace = 0.5, solid = true")]
    {
        for keys in ["", "step_height = 8"] {
            let track = on(rows, tile, keys).track("b");
            for step in track.windows(2) {
                let wanted = if (64.0..128.0).contains(&step[0].x) { 1.0 } else { 2.0 };
                assert!((step[1].x - step[0].x - wanted).abs() < 0.01, "{step:?}");
            }
        }
    }
}

#[test]
fn a_pacing_body_slows_on_each_pass() {
    let walker = npc("").replace("inert", "platform_walker");
    let mut run =
        Run::of(&written("a~.\n###", &format!("legend = {{ '~' = {{ pace = 0.25 }} }}{walker}")));
    run.play(&[], 0.3);
    let mut slow_steps = 0;
    for _ in 0..300 {
        let from = run.at("n").x;
        run.step(&[]);
        let is_slow = ((run.at("n").x - from).abs() - 0.5).abs() < 0.01;
        assert!(is_slow || !(32.0..64.0).contains(&from), "{from}");
        slow_steps += u32::from(is_slow);
    }
    assert!(slow_steps > 150);
}

#[test]
fn it_jumps_over_spikes_and_walks_over_them_if_it_must() {
    let rows = "\n.........\n.........\n.........\na...~~..b\n#########";
    let is_in_spikes = |at: &Vec2| (128.0..192.0).contains(&at.x) && at.y >= 96.0;
    let mut run = on(rows, "cost = 50", "jump_height = 100");
    assert!(!run.track("b").iter().any(is_in_spikes));
    assert_eq!(run.count("jumped"), 1);
    assert!(on(rows, "cost = 50", "climbs = true").track("b").iter().any(is_in_spikes));
    let mut tough =
        on(rows, "cost = 50, kind = 'spikes'", "jump_height = 100; terrain = { spikes = 0 }");
    assert_eq!(tough.kinds(standing(8, 3)), ["walk"]);
}

#[test]
fn it_takes_the_upper_floor_when_the_lower_is_slow_or_costly() {
    let rows = "\n..........\n.|######|.\na|~~~~~~|b\n##########";
    for (tile, climbs) in [("pace = 0.9", 0), ("pace = 0.2", 1), ("cost = 4", 1)] {
        let track = on(rows, tile, "climbs = true").track("b");
        assert_eq!(i32::from(track.iter().any(|at| at.y == 24.0)), climbs, "{tile}");
    }
}

#[test]
fn terrain_opens_a_wall_and_makes_a_floor() {
    let (wall, pond) = ("a.~.b\n#####", "a...b\n#~~~#");
    for keys in ["", "; climbs = true"] {
        assert_eq!(
            on(wall, "solid = true, kind = 'mist'", &keys.replace("; ", "")).walk("b"),
            "unreachable"
        );
        assert_eq!(
            on(wall, "solid = true, kind = 'mist'", &format!("terrain = {{ mist = 0 }}{keys}"))
                .walk("b"),
            "arrived"
        );
        assert_eq!(on(pond, "kind = 'water'", &keys.replace("; ", "")).walk("b"), "unreachable");
        assert_eq!(
            on(pond, "kind = 'water'", &format!("terrain = {{ water = false }}{keys}")).walk("b"),
            "arrived"
        );
    }
}

#[test]
fn a_change_of_terrain_drops_a_body_through_its_floor_or_is_refused() {
    let mut run = on("\na\n~\n#", "solid = true, kind = 'cloud'", "");
    run.play(&[input(r#"{"do": "set", "who": "n", "body": {"terrain": {"cloud": 0}}}"#)], 1.0);
    assert_eq!(run.at("n"), standing(0, 1));
    run.play(
        &[input(
            r#"{"do": "set", "who": "n", "body": {"terrain": {"cloud": false, "floor": false}}}"#,
        )],
        0.1,
    );
    assert_eq!((run.count("refused"), run.at("n")), (1, standing(0, 1)));
}

const CHASM: &str = "
................
................
a..............b
##..###.......##";

#[test]
fn with_nearest_it_goes_as_near_as_it_can_and_then_says_why() {
    let script = "enter = function(npc) npc:go_to('b', { nearest = true }) end";
    for (body, x) in [
        (jumper(), 216.0),
        (BodySpec { acceleration: Some(500.0), ..jumper() }, 216.0),
        (walker(), 56.0),
    ] {
        let jumps = body.jump_height > 0.0;
        let mut run = Run::new(scripted(CHASM, body, script));
        assert_eq!(run.finish("n"), "unreachable");
        assert!(run.at("n").distance(Vec2::new(x, 88.0)) < 0.1, "{:?}", run.at("n"));
        assert_eq!(run.ending("n").unwrap().data.get("why").is_some(), jumps);
    }
}

#[test]
fn a_chaser_with_nearest_says_so_once_and_sets_off_when_it_can_get_nearer() {
    let script = "enter = function(npc) npc:follow('player', { nearest = true }) end";
    for (body, x) in [(jumper(), 216.0), (walker(), 56.0)] {
        let mut run = Run::new(scripted(CHASM, body, script).npc(BodySpec::player("b")));
        run.play(&[], 4.0);
        run.play(&[crate::walk_to("player", standing(14, 2))], 2.0);
        assert!((run.at("n").x - x).abs() < 0.1, "{:?}", run.at("n"));
        assert_eq!(run.count("unreachable"), 1);
        run.play(&[input(r#"{"do": "teleport", "to": "a"}"#)], 4.0);
        assert!(run.at("n").distance(run.at("player")) < 17.0);
    }
}

#[test]
fn a_body_that_flies_goes_round_costly_air() {
    let rows = "\n.........\n.........\n....~....\na...~...b\n....~....\n#########";
    let track = on(rows, "cost = 50", "flies = true").track("b");
    assert!(!track.iter().any(|at| (136.0..152.0).contains(&at.x) && at.y >= 64.0));
}
