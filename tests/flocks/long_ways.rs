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

/// Moves the wall of [`Scene::split`] to 12 cells before the player.
fn split_at_end(width: usize, flock: &str, openings: &[(usize, char)]) -> (Scene, f32) {
    let x = width - 17;
    let wall =
        Scene::of(width, Pack { count: 8, speed: 600, ..PACK }, flock).block(x..x + 1, 0..19);
    let scene = openings.iter().fold(wall, |it, &(y, tile)| it.paint(x..x + 1, y..y + 1, tile));
    (scene, centre(x, 0).x)
}

#[test]
fn a_clever_flock_that_starts_too_far_off_to_flank_does_so_when_it_is_near() {
    let (scene, wall) = split_at_end(520, CLEVER, &[(5, '.'), (14, '.')]);
    let (mut run, mut doors) = (scene.start(), [0, 0]);
    while run.sim.time() < 50.0 && doors[0] + doors[1] < 8 {
        run.step(&[]);
        let wolves = run.sim.bodies().filter(|it| it.previous.x < wall && it.position.x >= wall);
        wolves.for_each(|it| doors[usize::from(it.position.y > centre(0, 9).y)] += 1);
    }
    assert_eq!(doors, [4, 4]);
}

#[test]
fn at_the_end_of_a_long_way_it_breaches_a_wall_unless_a_door_is_nearly_as_close() {
    for (door, breaches) in [((1, '#'), 1), ((11, '.'), 0)] {
        let scene = split_at_end(450, HUNTS, &[(9, '%'), door]).0;
        let run = scene.npc("sapper", (3, 9), &format!("{SAPPER}\nspeed = 600")).play(45.0);
        run.assert_all_reached_the_player();
        assert_eq!(run.ticks("breached").len(), breaches);
    }
}

#[test]
fn a_member_that_is_put_very_far_behind_goes_on_by_itself() {
    let teleport =
        |who: &str, x| format!("do = 'teleport'\nwho = '{who}'\nto = {{ tile = [{x}, 9] }}");
    let mut scene = Scene::of(900, Pack { speed: 1200, ..PACK }, HUNTS);
    for wolf in 1..=6 {
        scene = scene.input(0.0, &teleport(&format!("wolf_{wolf}"), 800 + wolf));
    }
    scene.input(1.0, &teleport("wolf_2", 2)).play(40.0).assert_all_reached_the_player();
}
