//! In every formation, a flock keeps off costly and end-only ground that its route avoids.

use super::*;

/// Walks from the west to the east, and gives how far any wolf's centre got from dry land, in px.
fn wading(pack: Pack, formation: &str, tile: &str, build: impl Fn(Scene) -> Scene) -> f32 {
    let keys =
        format!("enemy = false, waypoints = [{{ tile = [22, 9] }}], formation = '{formation}'");
    let scene = Scene::of(28, pack, &format!("params = {{ {keys} }}")).player_at(centre(26, 17));
    let scene = build(scene).water(tile);
    let depth = |at: Vec2| {
        let (x, y) = (at.x as usize / 32, at.y as usize / 32);
        let around = (0..9).map(|n| (x + n % 3 - 1, y + n / 3 - 1));
        let gap = |(x, y)| {
            let apart = centre(x, y) - at;
            Vec2::new((apart.x.abs() - 16.0).max(0.0), (apart.y.abs() - 16.0).max(0.0)).length()
        };
        around.filter(|(x, y)| scene.rows[*y][*x] == '.').map(gap).fold(32.0, f32::min)
    };
    let (mut run, mut deepest) = (scene.start(), 0.0);
    while run.ticks("waypoint").is_empty() {
        assert!(run.sim.time() < 40.0, "{pack:?} in a {formation} never arrives");
        run.step(&[]);
        deepest = run.wolves().into_iter().map(depth).fold(deepest, f32::max);
    }
    deepest
}

fn assert_all_keep_dry(build: impl Fn(Scene) -> Scene) {
    let packs = [Pack { count: 9, radius: 8, speed: 100, tick_rate: 30 }, PACKS[3]];
    for formation in ["herd", "line", "column", "wedge"] {
        for (pack, tile) in packs.into_iter().zip(["cost = 100", "end_only = true"]) {
            let depth = wading(pack, formation, tile, &build);
            assert!(depth <= 12.0, "{pack:?} in a {formation} goes {depth} px into {tile}");
        }
    }
}

#[test]
fn it_goes_round_a_lake() {
    assert_all_keep_dry(|scene| scene.paint(11..17, 6..13, '~'));
}

#[test]
fn it_crosses_by_the_bridge() {
    assert_all_keep_dry(|scene| scene.paint(12..16, 1..18, '~').paint(12..16, 8..10, '.'));
}

#[test]
fn a_line_keeps_its_shape_where_all_the_ground_is_costly() {
    let keys = "params = { enemy = false, waypoints = [{ tile = [22, 9] }], formation = 'line' }";
    let run = Scene::new(34, 5, keys).paint(8..30, 1..18, '~').water("cost = 3").play(5.0);
    let middle = run.middle();
    assert!(middle.x > centre(12, 9).x);
    assert!(run.wolves().iter().all(|at| (at.x - middle.x).abs() < 4.0));
    assert!(run.farthest_from(middle) > 50.0);
}

#[test]
fn a_crowd_waits_its_turn_at_a_narrow_bridge() {
    let pack = Pack { count: 30, radius: 12, speed: 100, tick_rate: 20 };
    for formation in ["herd", "line"] {
        let bridge = |scene: Scene| scene.paint(12..16, 1..18, '~').paint(12..16, 13..14, '.');
        let depth = wading(pack, formation, "cost = 100", bridge);
        assert!(depth <= 12.0, "a {formation} goes {depth} px in");
    }
}
