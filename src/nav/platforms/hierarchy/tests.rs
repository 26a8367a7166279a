//! The hierarchy is held against fields and floods, which search the whole graph.

use crate::map::{Cell, Grid, Link, Terrain, Tile};
use crate::math::{Rect, Vec2};
use crate::nav::NavGrid;
use crate::nav::platforms::flood::Flood;
use crate::nav::platforms::{Aim, Build, Level};
use crate::nav::tests::Chance;

const JUMPER: Build = Build {
    radius: 8.0,
    speed: 120.0,
    acceleration: None,
    jump_height: 100.0,
    step_height: 0.0,
    max_drop: f32::INFINITY,
    climbs: false,
    opens_doors: false,
    terrain: Terrain::PLAIN,
    gravity: 900.0,
    dt: 1.0 / 60.0,
};

const MUD: Tile = Tile { cost: 3.0, ..Tile::FLOOR };

fn build(chance: &mut Chance) -> Build {
    let climber = Build { climbs: true, ..JUMPER };
    chance.pick(&[JUMPER, climber, Build { jump_height: 40.0, max_drop: 100.0, ..climber }])
}

/// Floors with gaps in every third row, with walls, ladders and perhaps mud and links.
fn level(chance: &mut Chance, (width, height): (u32, u32)) -> NavGrid {
    let mut grid = Grid::new(width, height, 32.0).unwrap();
    for y in (2..height as i32).step_by(3) {
        let mut x = 0;
        while x < width as i32 {
            let (end, tile) = (x + 3 + chance.below(14) as i32, [Tile::WALL, Tile::PLATFORM]);
            let tile = chance.pick(&tile);
            (x..end).for_each(|x| _ = grid.set(Cell::new(x, y), tile));
            x = end + 1 + chance.below(3) as i32;
        }
    }
    let others = [Tile::WALL, Tile::LADDER, chance.pick(&[Tile::LADDER, MUD])];
    for _ in 0..width * height / 80 {
        let (top, tile) = (chance.cell(&grid), chance.pick(&others));
        (0..2 + chance.below(8) as i32).for_each(|down| _ = grid.set(top.offset(0, down), tile));
    }
    let mut nav = NavGrid::new(grid);
    (0..chance.pick(&[0, 0, 3])).for_each(|_| link(chance, &mut nav));
    nav
}

fn link(chance: &mut Chance, nav: &mut NavGrid) {
    let [from, to] = [(); 2].map(|()| nav.grid().centre(chance.cell(nav.grid())));
    _ = nav.add_link(Link { both_ways: chance.below(2) == 0, ..Link::new(from, to) });
}

fn place(chance: &mut Chance, level: &Level<'_>) -> Vec2 {
    let grid = level.tiles.grid;
    std::iter::repeat_with(|| level.footing(grid.centre(chance.cell(grid)), 0.0))
        .flatten()
        .next()
        .unwrap()
}

/// The cost of a walk that plans again after a share of each stretch's moves, or after one.
fn walk(level: &mut Level<'_>, mut at: Vec2, goal: Vec2, share: f32) -> Option<f32> {
    let mut spent = 0.0;
    for _ in 0..2000 {
        let end = |at: Vec2| (level.graph.locate(level.tiles, at).unwrap(), at.x);
        let found = level.hierarchy.stretch([end(at), end(goal)])?;
        if found.moves.is_empty() || (found.waypoint.is_none() && share > 0.0) {
            return Some(spent + found.cost);
        }
        let (id, cost) = found.moves[(found.moves.len() as f32 * share) as usize];
        (at, spent) = (level.graph.get(id).to, spent + cost);
    }
    panic!("it goes round and round at {at:?}");
}

#[test]
fn a_path_costs_what_a_field_says_and_so_does_a_walk_on_a_small_level() {
    Chance::cases(12, |chance| {
        let mut nav = level(chance, (50, 30));
        let mut level = nav.level(build(chance));
        for _ in 0..30 {
            let [from, goal] = [(); 2].map(|()| place(chance, &level));
            let last = level.graph.locate(level.tiles, goal);
            let flood = Flood::within(level.graph, level.tiles, from, f32::INFINITY);
            let has_way = flood.ground(level.graph).any(|(visit, _)| Some(visit.section) == last);
            let least = level.cost(from, Aim { at: goal, most: usize::MAX });
            assert_eq!(least.is_some(), has_way);
            for cost in
                [level.path(from, goal).ok().map(|it| it.1), walk(&mut level, from, goal, 0.5)]
            {
                assert_eq!(cost.is_some(), has_way);
                assert!(
                    (cost.unwrap_or(0.0) - least.unwrap_or(0.0)).abs() < 1.0,
                    "{cost:?} {least:?}"
                );
            }
        }
    });
}

/// With `--nocapture` it prints how much dearer than the cheapest.
#[test]
fn a_far_walk_arrives_however_often_it_plans_and_is_nearly_the_cheapest() {
    let ratios = std::cell::RefCell::new(Vec::new());
    Chance::cases(6, |chance| {
        let size = chance.pick(&[(400, 48), (140, 140), (1200, 15)]);
        let mut nav = level(chance, size);
        let mut level = nav.level(build(chance));
        for _ in 0..20 {
            let [from, goal] = [(); 2].map(|()| place(chance, &level));
            let least = level.path(from, goal).ok().map(|it| it.1);
            assert_eq!(walk(&mut level, from, goal, 0.0).is_some(), least.is_some());
            let ratio =
                walk(&mut level, from, goal, 0.5).zip(least).map(|(a, b)| (a + 1.0) / (b + 1.0));
            ratios.borrow_mut().extend(ratio);
        }
    });
    let ratios = ratios.into_inner();
    let mean = ratios.iter().sum::<f32>() / ratios.len() as f32;
    let worst = ratios.iter().copied().fold(0.0, f32::max);
    println!("{} trips cost {mean} times the least, and {worst} at worst", ratios.len());
    assert!(ratios.len() > 30 && mean < 1.05 && worst < 1.5);
}

#[test]
fn the_ground_that_can_be_got_to_is_what_a_flood_finds() {
    Chance::cases(6, |chance| {
        let mut nav = level(chance, (70, 48));
        let mut level = nav.level(build(chance));
        for _ in 0..20 {
            let [from, a, b] = [(); 3].map(|()| place(chance, &level));
            let within = Rect { min: a, max: a }.union(Rect { min: b, max: b });
            let sorted = |ground: Vec<(Vec2, Vec2)>| {
                let inside =
                    ground.into_iter().filter(|&(min, max)| within.meets(Rect { min, max }));
                let mut ends = Vec::from_iter(inside.map(|it| [it.0.x, it.0.y].map(f32::to_bits)));
                ends.sort_unstable();
                ends
            };
            let flood = Flood::within(level.graph, level.tiles, from, f32::INFINITY);
            let expected = flood.ground(level.graph).filter_map(|it| it.1.firm_ends()).collect();
            let expected = sorted(expected);
            assert_eq!(sorted(level.reachable(from, within).to_vec()), expected);
            let draws = 0..(level.hierarchy.chunks.all.len() * level.hierarchy.regions.most_nodes);
            let drawn = draws.filter_map(|it| level.sample_reachable(from, within, it as u64));
            let mut drawn = sorted(drawn.collect());
            drawn.dedup();
            assert_eq!(drawn, expected);
        }
    });
}

fn edit(chance: &mut Chance, nav: &mut NavGrid) {
    match chance.below(5) {
        0 => link(chance, nav),
        1 => _ = nav.links().last().map(|it| it.0).map(|id| nav.remove_link(id)),
        _ => {
            for _ in 0..1 + chance.below(4) {
                let tile = chance.pick(&[Tile::FLOOR, Tile::WALL, Tile::LADDER, MUD]);
                nav.set_tile(chance.cell(nav.grid()), tile).unwrap();
            }
        }
    }
}

#[test]
fn after_edits_it_is_what_a_new_survey_gives_and_so_is_a_field_that_was_kept() {
    Chance::cases(4, |chance| {
        let (mut nav, build) = (level(chance, (160, 30)), build(chance));
        let mut unsurveyed = nav.clone();
        for _ in 0..10 {
            let mut level = nav.level(build);
            let [from, goal] = [(); 2].map(|()| place(chance, &level));
            let near = level.places(goal, 300.0).last().copied().unwrap_or(from);
            level.search(near, goal, usize::MAX);
            edit(&mut chance.clone(), &mut unsurveyed);
            edit(chance, &mut nav);
            let mut fresh = unsurveyed.clone();
            let [mut kept, mut fresh] = [nav.level(build), fresh.level(build)];
            assert!(kept.hierarchy.chunks == fresh.hierarchy.chunks);
            for start in [near, from] {
                assert_eq!(
                    kept.search(start, goal, usize::MAX),
                    fresh.search(start, goal, usize::MAX)
                );
            }
        }
    });
}
