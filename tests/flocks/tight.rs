//! On generated tight maps, no member is left short of the goal. Many flocks share one budget.

use std::collections::{BTreeMap, VecDeque};

use super::*;

type Tile = (usize, usize);

/// From 0 up to, but not including, `count`.
fn below(luck: &mut u64, count: usize) -> usize {
    *luck = luck.wrapping_mul(0x5851_f42d_4c95_7f2d).wrapping_add(0x9e37_79b9);
    (*luck >> 33) as usize % count
}

/// Walls on the even rows and columns, with one way out of each tile between them and a few more.
fn maze(mut scene: Scene, luck: &mut u64) -> Scene {
    let width = scene.rows[0].len();
    scene = scene.block(0..width, 0..19);
    for (x, y) in (1..width - 1).step_by(2).flat_map(|x| (1..18).step_by(2).map(move |y| (x, y))) {
        let opens = [below(luck, 2), below(luck, 8)];
        scene.rows[y][x] = '.';
        if x > 1 && (y == 1 || opens[0] == 0) {
            scene.rows[y][x - 1] = '.';
        }
        if y > 1 && (x == 1 || opens[0] == 1 || opens[1] == 0) {
            scene.rows[y - 1][x] = '.';
        }
    }
    scene
}

/// How many steps each of some places is from a tile, nearest first.
fn steps_from(scene: &Scene, places: impl IntoIterator<Item = Vec2>, goal: Tile) -> Vec<usize> {
    let (mut steps, mut open) = (BTreeMap::from([(goal, 0)]), VecDeque::from([goal]));
    while let Some((x, y)) = open.pop_front() {
        for next in [(x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1)] {
            if scene.rows[next.1][next.0] == '.' && !steps.contains_key(&next) {
                steps.insert(next, steps[&(x, y)] + 1);
                open.push_back(next);
            }
        }
    }
    let of = |at: Vec2| steps[&(at.x as usize / 32, at.y as usize / 32)];
    let mut all: Vec<usize> = places.into_iter().map(of).collect();
    all.sort_unstable();
    all
}

const MARCH: &str =
    "return { params = { formation = 'herd' }, initial = 'march', states = { march = {
    enter = function(flock) flock:travel({ 496, 304 }, { formation = flock.params.formation }) end,
} } }";

#[test]
fn every_member_gets_through_a_maze_past_those_who_stand_in_it() {
    let formations = ["herd", "column", "line", "wedge"];
    for (seed, formation) in (1..=8).zip(formations.into_iter().cycle()) {
        let (mut luck, radius) = (seed, [8, 10, 13][seed as usize % 3]);
        let pack = Pack { count: 6, radius, speed: 100, tick_rate: [5, 10, 20][seed as usize / 3] };
        let keys = format!("behaviour = 'march'\nparams = {{ formation = '{formation}' }}");
        let scene = Scene::of(19, pack, &keys).script("march", MARCH).player_at(centre(17, 17));
        let mut scene = maze(scene, &mut luck);
        for x in [3, 7, 9, 11] {
            let at = (x, 1 + 2 * below(&mut luck, 3));
            scene = scene.npc(&format!("idler{x}"), at, "radius = 13");
        }
        let steps = steps_from(&scene, scene.play(60.0).wolves(), (15, 9));
        assert!(steps[0] <= 1 && steps[5] <= 7, "seed {seed}: {steps:?}");
    }
}

/// Nine rooms of 5 x 5 tiles, joined by doors one tile wide.
fn rooms(mut scene: Scene, luck: &mut u64) -> Scene {
    for wall in [6, 12] {
        scene = scene.block(wall..wall + 1, 0..19).block(0..19, wall..wall + 1);
    }
    for (wall, first) in [6, 12].into_iter().flat_map(|wall| [1, 7, 13].map(|it| (wall, it))) {
        scene.rows[wall][first + below(luck, 5)] = '.';
        scene.rows[first + below(luck, 5)][wall] = '.';
    }
    scene
}

#[test]
fn a_formation_of_mixed_members_ends_in_one_piece_at_its_goal() {
    for seed in 0..36 {
        let (mut luck, formation) = (seed, ["column", "line", "wedge"][seed as usize % 3]);
        let pack = Pack { count: 2, radius: 13, speed: 100, tick_rate: 5 };
        let keys = format!("behaviour = 'march'\nparams = {{ formation = '{formation}' }}");
        let scene = Scene::of(19, pack, &keys).script("march", MARCH).player_at(centre(17, 17));
        let mut scene = [maze, rooms][seed as usize / 3 % 2](scene, &mut luck);
        for index in 0..8 {
            let radius = [6, 8, 10, 13][below(&mut luck, 4)];
            let speed = [70, 100, 145][below(&mut luck, 3)];
            let keys = format!("flock = 'pack'\nradius = {radius}\nspeed = {speed}");
            scene = scene.npc(&format!("cub{index}x"), (5, 9), &keys);
        }
        let run = scene.play(60.0);
        let members = run.sim.bodies().filter(|body| body.id != "player");
        let steps = steps_from(&scene, members.map(|body| body.position), (15, 9));
        let widest_gap = steps.windows(2).map(|pair| pair[1] - pair[0]).max();
        assert!(steps[0] <= 2 && widest_gap <= Some(4), "seed {seed}: {steps:?}");
    }
}

#[test]
fn many_flocks_that_set_off_at_once_plan_over_several_ticks() {
    const FLOCKS: usize = 100;
    let mut scene = Scene::new(120, 1, HUNTS).split(&[(2, '.')]).player_at(centre(1, 17));
    for (index, at) in (0..FLOCKS).map(|index| (index, (60 + index / 2, 3 + index % 2 * 9))) {
        scene = scene.and(&format!("[[flock]]\nid = 'f{index}x'\n{HUNTS}"));
        scene = scene.npc(&format!("m{index}x"), at, &format!("flock = 'f{index}x'"));
    }
    let (mut run, mut most) = (scene.start(), 0);
    let mut moved = std::collections::BTreeSet::new();
    while run.sim.time() < 2.0 {
        run.step(&[]);
        let before = moved.len();
        let moving = run.sim.bodies().filter(|body| body.position != body.previous);
        moved.extend(moving.map(|body| body.id.to_owned()));
        most = most.max(moved.len() - before);
    }
    assert_eq!(moved.len(), FLOCKS + 1);
    assert!(most <= 8, "{most} set off in one tick");
}
