//! Ways that are longer than one stage of a corridor, than one route, or than one search may take.

use super::*;

const PACK: Pack = Pack { count: 6, radius: 8, speed: 300, tick_rate: 20 };

const MARCH: &str = "return { params = { formation = 'herd', to = 0 }, states = { march = {
    update = function(flock)
      local options = { formation = flock.params.formation }
      if flock:travel({ flock.params.to, 304 }, options) == 'complete' then flock:emit('there') end
    end } } }";

/// A hall with a wall every 40 cells, whose gaps are north and south in turn, and the goal at its end.
/// A line would wait at each for its flank, so it has none.
fn hall(width: usize, pack: Pack, formation: &str) -> (Scene, Vec2) {
    let goal = centre(width - 5, 9);
    let keys =
        format!("behaviour = 'march'\nparams = {{ formation = '{formation}', to = {} }}", goal.x);
    let mut scene = Scene::of(width, pack, &keys).script("march", MARCH).player_at(centre(1, 1));
    for x in (40..width - 20).step_by(40).filter(|_| formation != "line") {
        scene = scene.block(x..x + 1, if x % 80 == 0 { 0..11 } else { 8..19 });
    }
    (scene, goal)
}

#[test]
fn it_never_pauses_or_counts_as_there_before_the_end_of_a_long_way() {
    for (formation, radius) in [("herd", 8), ("herd", 20), ("line", 8), ("column", 8)] {
        let (scene, goal) = hall(560, Pack { radius, ..PACK }, formation);
        let mut run = scene.play(2.0);
        while run.middle().distance(goal) > 700.0 {
            let (before, time) = (run.middle().x, run.sim.time());
            let gain = run.until(time + 2.0).middle().x - before;
            assert!(gain > 250.0, "a {formation} gained {gain} px at {time} s");
            assert!(run.farthest_from(run.middle()) < 300.0, "a {formation} is strung out");
            assert!(run.ticks("there").is_empty() || run.middle().distance(goal) < 200.0);
        }
        run.until(run.sim.time() + 8.0);
        assert!(!run.ticks("there").is_empty() && run.farthest_from(goal) < 200.0, "{formation}");
    }
}

#[test]
fn a_member_that_is_put_far_ahead_does_not_walk_back() {
    let teleport = "do = 'teleport'\nwho = 'wolf_1'\nto = { tile = [130, 9] }";
    let mut run = hall(200, PACK, "herd").0.input(1.0, teleport).play(1.5);
    while run.sim.time() < 5.0 {
        run.step(&[]);
        assert!(run.at("wolf_1").x >= centre(129, 9).x);
    }
    assert!(run.at("wolf_1").x > centre(134, 9).x);
}

#[test]
fn a_way_in_stretches_is_kept_up_and_goes_on_bit_for_bit_from_a_save() {
    let scenario = hall(3500, PACK, "herd").0.scenario().unwrap();
    let [mut whole, mut resumed] = [(); 2].map(|()| Simulation::new(&scenario).unwrap());
    for tick in 0..800 {
        if tick % 270 == 100 {
            resumed = Simulation::resume(&scenario, &resumed.save().unwrap()).unwrap().0;
        }
        whole.step(&[]).unwrap();
        resumed.step(&[]).unwrap();
    }
    assert_eq!(whole.full_checksum().unwrap(), resumed.full_checksum().unwrap());
    let wolves = whole.bodies().filter(|body| body.group == "wolf");
    let rear = wolves.map(|body| body.position.x).fold(f32::MAX, f32::min);
    assert!(rear > 0.9 * 300.0 * 40.0, "the last got to {rear}");
}
