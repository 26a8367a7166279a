//! Many long walks that start together.

use npcsim::Status;

use super::*;

const COUNT: i32 = 300;

/// Twelve long floors that can be jumped through, with a jumper at the left of each of many goals.
fn crowd(goal: impl Fn(i32) -> Vec2) -> Run {
    let row = |y| if y % 3 == 2 { "=" } else { "." }.repeat(400) + "\n";
    let mut scenario = level(&String::from_iter((0..36).map(row)));
    for n in 0..COUNT {
        let at = standing(2 + n / 12, 1 + n % 12 * 3).into();
        scenario = scenario.npc(BodySpec { at, ..jumper() }.id(format!("n{n}x")));
    }
    let mut run = Run::new(scenario);
    run.step(&Vec::from_iter((0..COUNT).map(|n| walk_to(&format!("n{n}x"), goal(n)))));
    run
}

fn waiting(sim: &Simulation) -> usize {
    sim.bodies().filter(|body| body.status == Status::Planning).count()
}

#[test]
fn walks_to_one_goal_all_start_at_once() {
    assert_eq!(waiting(&crowd(|_| standing(390, 4)).sim), 0);
}

#[test]
fn walks_to_many_goals_start_within_two_seconds_and_the_same_after_a_save() {
    let mut run = crowd(|n| standing(300 + n / 12, 1 + n % 12 * 3));
    assert!(waiting(&run.sim) > 250);
    let mut resumed = Simulation::resume(run.sim.scenario(), &run.sim.save().unwrap()).unwrap().0;
    for _ in 0..120 {
        run.step(&[]);
        resumed.step(&[]).unwrap();
    }
    assert_eq!(waiting(&run.sim), 0);
    assert_eq!(run.sim.full_checksum().unwrap(), resumed.full_checksum().unwrap());
    assert!(!run.events.iter().any(|event| matches!(&*event.name, "blocked" | "unreachable")));
}
