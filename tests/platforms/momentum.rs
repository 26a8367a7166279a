//! Bodies under gravity that have an `acceleration`.

use npcsim::{BodySpec, Vec2};

use crate::{Run, input, jumper, level, scripted, standing, walker};

/// The greatest change of speed across, in px/s², between a standstill before a track and one after.
pub fn hardest(track: &[Vec2], tick_rate: u32) -> f32 {
    let steps = track.windows(2).map(|pair| pair[1].x - pair[0].x);
    let steps: Vec<f32> = [0.0].into_iter().chain(steps).chain([0.0]).collect();
    let most = steps.windows(2).map(|pair| (pair[1] - pair[0]).abs()).fold(0.0, f32::max);
    most * (tick_rate * tick_rate) as f32
}

fn heavy(body: BodySpec) -> BodySpec {
    BodySpec { acceleration: Some(200.0), ..body }
}

fn watch(run: &mut Run, ticks: u32) -> Vec<Vec2> {
    (0..ticks).map(|_| (run.at("n"), run.step(&[])).0).collect()
}

#[test]
fn a_walk_keeps_to_the_limit_and_ends_on_its_goal() {
    for body in [walker(), jumper()] {
        let mut run = Run::new(level("a.......b\n#########").npc(heavy(body)));
        run.play(&[], 0.3);
        let track = run.track("b");
        assert!((190.0..201.0).contains(&hardest(&track, 60)));
        assert!(
            track.iter().all(|at| at.x <= 272.0) && run.at("n").distance(standing(8, 0)) < 0.06
        );
    }
}

#[test]
fn it_takes_a_run_up_where_there_is_room_and_refuses_a_jump_that_needs_one_where_not() {
    let rows = |floor: &str| format!("{}a..........b\n{floor}", "............\n".repeat(4));
    let mut run = Run::new(level(&rows("#####...####")).npc(heavy(jumper())));
    run.play(&[], 0.3);
    assert!(hardest(&run.track("b"), 60) < 201.0);
    assert_eq!(run.count("jumped"), 1);
    let sluggish = BodySpec { acceleration: Some(60.0), ..jumper() };
    assert_eq!(Run::trip(&rows("#####...####"), sluggish.clone()).count("arrived"), 1);
    assert_eq!(Run::trip(&rows("#...#...####"), sluggish).count("unreachable"), 1);
    assert_eq!(Run::trip(&rows("#...#...####"), jumper()).count("arrived"), 1);
}

#[test]
fn a_pacing_body_brakes_for_each_end() {
    let script = "enter = function(npc) npc:pace() end";
    let mut run = Run::new(scripted(".a...#\n.####.", heavy(walker()), script));
    let track = watch(&mut run, 600);
    let xs = || track.iter().map(|at| at.x);
    assert!(
        (xs().fold(0.0, f32::max) - 152.0).abs() < 0.1
            && (xs().fold(999.0, f32::min) - 40.0).abs() < 0.1
    );
    let changes = track.windows(3).map(|it| (it[0].x - 2.0 * it[1].x + it[2].x).abs() * 3600.0);
    assert!(changes.fold(0.0, f32::max) < 201.0);
}

#[test]
fn let_go_it_skids_to_a_stop() {
    let mut run = Run::new(level("a.........\n##########").npc(heavy(walker())));
    run.play(&[input(r#"{"do": "move", "who": "n", "direction": [1, 0]}"#)], 1.0);
    let from = run.at("n").x;
    run.play(&[input(r#"{"do": "stop", "who": "n"}"#)], 1.0);
    assert!((run.at("n").x - from - 35.0).abs() < 0.1, "{}", run.at("n").x - from);
    assert_eq!(run.sim.body("n").unwrap().velocity, Vec2::ZERO);
}

#[test]
fn a_faster_chaser_catches_one_that_runs() {
    let rows = format!("a...b{}\n{}", ".".repeat(40), "#".repeat(45));
    let chaser = scripted(&rows, heavy(jumper()), "enter = function(npc) npc:follow('player') end");
    let mut run = Run::new(chaser.npc(BodySpec { speed: 80.0, ..BodySpec::player("b") }));
    run.play(&[input(r#"{"do": "move", "direction": [1, 0]}"#)], 8.0);
    assert!(run.count("bumped") > 0);
}
