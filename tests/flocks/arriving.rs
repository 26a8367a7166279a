//! An activity is complete only when the flock is there, whatever delays it on the way.

use super::*;

const ACTIVITIES: [&str; 5] = [
    "travel(goal)",
    "travel(goal, { formation = 'line' })",
    "travel(goal, { formation = 'column' })",
    "travel(goal, { formation = 'wedge' })",
    "surround(goal)",
];

/// Does an activity at each goal in turn, and checks where the members are when it is complete.
#[track_caller]
fn assert_gets_to(scene: &Scene, goals: &[Vec2], is_right: impl Fn(Vec2, Vec2) -> bool) {
    let list: Vec<String> = goals.iter().map(|at| format!("{{ {}, {} }}", at.x, at.y)).collect();
    for activity in ACTIVITIES {
        let script = format!(
            "local goals = {{ {} }}
            return {{ states = {{ a = {{ update = function(flock)
              local done = flock.memory.done or 0
              local goal = goals[done + 1]
              if goal and flock:{activity} == 'complete' then
                flock.memory.done = done + 1
                flock:emit('there')
              end
            end }} }} }}",
            list.join(", ")
        );
        let mut run = scene.clone().script("errand", &script).start();
        for (done, goal) in goals.iter().enumerate() {
            let end = run.sim.time() + 120.0;
            while !run.sim.events().iter().any(|it| it.name == "there") {
                assert!(run.sim.time() < end, "{activity} never ends\n{}", scene.toml);
                run.step(&[]);
            }
            let wolves = run.wolves();
            assert!(
                wolves.iter().all(|at| is_right(*at, *goal)),
                "{activity} to goal {done} ends at {} s with {wolves:?}\n{}",
                run.sim.time(),
                scene.toml
            );
            run.step(&[]);
        }
    }
}

fn errand(pack: Pack) -> Scene {
    Scene::of(40, pack, "behaviour = 'errand'").player_at(centre(38, 1))
}

fn is_near(pack: Pack) -> impl Fn(Vec2, Vec2) -> bool {
    move |at, goal| at.distance(goal) < 96.0 + 3.5 * (pack.count as u32 * pack.radius) as f32
}

#[test]
fn members_that_gather_speed_slowly_get_there_and_back() {
    for (speed, acceleration) in [(200, 100), (400, 400), (300, 300), (100, 30), (60, 10)] {
        for (count, tick_rate) in [(1, 60), (6, 20)] {
            let pack = Pack { count, radius: 8, speed, tick_rate };
            let scene = errand(pack).and(&format!("acceleration = {acceleration}"));
            assert_gets_to(&scene, &[centre(30, 9), centre(6, 9)], is_near(pack));
        }
    }
}

#[test]
fn slow_ground_does_not_end_a_march() {
    for pack in &PACKS[..4] {
        let scene = errand(*pack).paint(12..17, 1..18, '~').water("pace = 0.1");
        assert_gets_to(&scene, &[centre(32, 9)], is_near(*pack));
    }
}

#[test]
fn all_come_through_a_link_whose_exit_is_by_the_goal() {
    for pack in PACKS {
        for (seconds, goal, keys) in
            [(0.0, 26, ""), (0.0, 28, ""), (1.0, 27, "acceleration = 60"), (5.0, 26, "")]
        {
            let stairs = format!(
                "[[link]]\nfrom = {{ tile = [10, 9] }}\nto = {{ tile = [26, 9] }}\nseconds = {seconds}"
            );
            let scene = errand(pack).split(&[]).and(keys).and(&stairs);
            let is_east = |at: Vec2| at.x > centre(WALL, 0).x;
            assert_gets_to(&scene, &[centre(goal, 9), centre(9, 9)], |at, goal| {
                is_east(at) == is_east(goal) && is_near(pack)(at, goal)
            });
        }
    }
}
