//! `turn_rate`, sweeps, and facing a direction during a walk.

use super::*;

fn guard(rate: u32, keys: &str) -> Run {
    let guard = npc("n", [48., 80.], &format!("facing = 'right'; {keys}"));
    Run::new(&format!("tick_rate = {rate}\n{}{guard}", open(30, 5)))
}

#[test]
fn it_turns_the_short_way_at_its_rate() {
    for rate in [10, 60, 144] {
        let mut run = guard(rate, "turn_rate = 90");
        run.play("n", &[call("n", "face", "-170")], 1.0);
        assert_near(run.angle("n"), -90.0, 0.01);
        run.play("n", &[], 1.0);
        assert_near(run.angle("n"), -170.0, 0.01);
        run.play("n", &[call("n", "face", "100")], 0.5);
        assert_near(run.angle("n"), 145.0, 0.01);
    }
}

#[test]
fn a_sweep_goes_on_through_a_walk_and_ends_with_its_state() {
    let mut run = guard(60, "");
    let mut inputs = vec![call("n", "sweep", "80, 2"), call("n", "go_to", "[900, 80]")];
    for angle in [40.0, 0.0, -40.0, 0.0, 40.0] {
        run.play("n", &inputs, 0.5);
        assert_near(run.angle("n"), angle, 0.01);
        inputs.truncate(1);
    }
    run.step(&[call("n", "leave", "")]);
    assert_eq!(run.angle("n"), 0.0);
}

#[test]
fn a_direction_holds_during_a_walk_until_the_next() {
    let mut run = guard(60, "");
    run.play("n", &[call("n", "go_to", "[900, 80]"), call("n", "face", r#""up""#)], 1.0);
    assert_eq!((run.angle("n"), run.speed("n")), (-90.0, 100.0));
    run.play("n", &[call("n", "go_to", "[800, 80]")], 0.1);
    assert_eq!(run.angle("n"), 0.0);
}
