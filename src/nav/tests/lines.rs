//! Sight, straight walks and clearance agree with a close look at every cell on the way.

use super::plain::square;
use super::{Chance, drawn};
use crate::map::{Cell, Grid, Tile};
use crate::math::Vec2;
use crate::nav::NavGrid;

/// The least distance from points a pixel or less apart on a line to a cell that `counts`.
fn gap(grid: &Grid, a: Vec2, b: Vec2, counts: impl Fn(Cell) -> bool) -> f32 {
    let pixels = a.distance(b) as u32 + 1;
    let points = (0..=pixels).map(|pixel| a.lerp(b, pixel as f32 / pixels as f32));
    let to_cells = |point: Vec2| {
        let near = square(grid.cell_at(point), 2, 2).filter(|&cell| counts(cell));
        near.map(move |cell| grid.rect(cell).nearest(point).distance(point))
    };
    points.flat_map(to_cells).fold(f32::INFINITY, f32::min)
}

#[test]
fn lines_on_random_maps_are_blocked_by_what_they_touch() {
    Chance::cases(40, |chance| {
        let nav = NavGrid::new(chance.grid().with_origin(Vec2::new(-50.0, 70.0)));
        let grid = nav.grid();
        for _ in 0..10 {
            let mut jitter = |by: u32| Vec2::new(chance.below(by) as f32, chance.below(by) as f32);
            let (inside, way) = (jitter(32), jitter(400) - Vec2::new(200.0, 200.0));
            let a = grid.rect(chance.cell(grid)).min + inside;
            let (b, radius) = (a + way, chance.pick(&[4.0, 15.0, 40.0]));

            let to_opaque = gap(grid, a, b, |cell| grid.tile(cell).is_opaque());
            assert_eq!(nav.sees(a, b), nav.sees(b, a));
            assert!(if nav.sees(a, b) { to_opaque > 0.0 } else { to_opaque < 0.6 });

            let to_rough = gap(grid, a, b, |cell| {
                let (tile, rect) = (grid.tile(cell), grid.rect(cell));
                let apart = [a, b].iter().all(|&end| rect.nearest(end).distance(end) > radius);
                tile.is_solid() || (apart && (tile.end_only || tile.cost > 0.0))
            });
            let walks = nav.can_walk_straight(a, b, radius);
            assert!(if walks { to_rough > radius - 0.1 } else { to_rough < radius + 0.6 });
        }
    });
}

#[test]
fn sight_passes_a_window_but_not_between_diagonal_walls() {
    let sees = |drawing| drawn(drawing).sees(Vec2::new(16.0, 16.0), Vec2::new(80.0, 80.0));
    assert!(sees("...|.o.|...") && sees("..#|./.|#.."));
    assert!(!sees(".#.|#..|...") && !sees("...|.+.|..."));
    assert!(!drawn("..").sees(Vec2::ZERO, Vec2::new(f32::NAN, 1e30)));
}

#[test]
fn a_body_that_touches_a_wall_can_walk_along_it() {
    let nav = drawn("....|####");
    assert!(nav.can_walk_straight(Vec2::new(8.0, 24.0), Vec2::new(120.0, 24.0), 8.0));
    assert!(!nav.can_walk_straight(Vec2::new(8.0, 24.0), Vec2::new(120.0, 25.0), 8.0));
}

#[test]
fn a_long_stride_does_not_step_over_a_pillar() {
    let mut nav = NavGrid::new(Grid::new(200, 60, 32.0).unwrap());
    let [a, b] = [20, 180].map(|x| nav.grid().centre(Cell::new(x, 30)));
    for x in 21..60 {
        nav.set_tile(Cell::new(x, 31), Tile::WALL).unwrap();
        assert!(nav.can_walk_straight(a, b, 15.0) && !nav.can_walk_straight(a, b, 17.0));
        nav.set_tile(Cell::new(x, 31), Tile::FLOOR).unwrap();
    }
    assert_eq!(nav.clearance(Cell::new(40, 31)), 15);
}

#[test]
fn clearance_counts_the_free_cells_on_every_side() {
    Chance::cases(10, |chance| {
        let nav = NavGrid::new(chance.grid());
        for cell in nav.grid().cells() {
            let is_free =
                |&ring: &i32| square(cell, ring, ring).all(|at| !nav.grid().tile(at).is_solid());
            assert_eq!(usize::from(nav.clearance(cell)), (1..16).take_while(is_free).count());
        }
    });
}

/// The first point within `margin` pixels of a solid cell, found in steps of an eighth of a pixel,
/// as its distance from `from`.
fn walk_to_wall(grid: &Grid, from: Vec2, to: Vec2, margin: f32) -> Option<f32> {
    let steps = (from.distance(to) * 8.0) as u32 + 1;
    let corners = [(-1.0, -1.0), (1.0, -1.0), (-1.0, 1.0), (1.0, 1.0)];
    let is_near = |point: &Vec2| {
        let corner = |(x, y)| grid.cell_at(*point + Vec2::new(x, y) * margin);
        corners.into_iter().any(|each| grid.tile(corner(each)).is_solid())
    };
    let mut points = (0..=steps).map(|step| from.lerp(to, step as f32 / steps as f32));
    points.find(is_near).map(|point| point.distance(from))
}

#[test]
fn a_ray_stops_where_a_walk_in_small_steps_meets_a_wall() {
    Chance::cases(60, |chance| {
        let nav = NavGrid::new(chance.grid().with_origin(Vec2::new(-50.0, 70.0)));
        let grid = nav.grid();
        for _ in 0..20 {
            // On the coarser lattices, many rays run along edges and through corners.
            let pitch = chance.pick(&[1, 1, 16, 32]);
            let mut point = || {
                let inside = [0; 2].map(|_| (chance.below(32 / pitch) * pitch) as f32);
                grid.rect(chance.cell(grid)).min + inside.into()
            };
            let (from, towards) = (point(), point());
            let to = from.lerp(towards, chance.pick(&[0.0, 0.25, 1.0, 1.0, 2.0]));
            let hit = nav.raycast(from, to);
            let length = hit.map_or(f32::INFINITY, |hit| hit.distance(from));
            let [earliest, latest] = [0.1, 0.0]
                .map(|margin| walk_to_wall(grid, from, to, margin).unwrap_or(f32::INFINITY));
            assert!(earliest - 0.15 <= length && length <= latest + 0.15, "{from:?} {to:?}");
            if let Some(hit) = hit {
                assert!(walk_to_wall(grid, hit, hit, 0.01).is_some());
                assert!(hit.distance(from + (to - from).unit() * length) < 0.01);
            }
        }
    });
}

#[test]
fn a_ray_stops_at_a_window_a_corner_and_the_edge_of_the_map() {
    let from = Vec2::new(16.0, 16.0);
    let cast = |drawing, x, y| drawn(drawing).raycast(from, Vec2::new(x, y)).map(<[f32; 2]>::from);
    assert_eq!(cast("./o.", 112.0, 16.0), Some([64.0, 16.0]));
    assert_eq!(cast("..#", 64.0, 16.0), Some([64.0, 16.0]));
    assert_eq!(cast("..#", 63.0, 16.0), None);
    assert_eq!(cast(".#|..", 48.0, 48.0), Some([32.0, 32.0]));
    assert_eq!(cast("...", f32::MAX, 16.0), Some([96.0, 16.0]));
    assert_eq!(cast("#..", 80.0, 16.0), Some([16.0, 16.0]));
    assert_eq!(cast("...", f32::NAN, 16.0), Some([16.0, 16.0]));
}

#[test]
fn a_ray_ends_whatever_its_numbers() {
    let numbers = [0.0, 1e-40, 16.0, -1.0, 1e9, f32::MAX, f32::MIN, f32::INFINITY, f32::NAN];
    let points = || numbers.into_iter().flat_map(|x| numbers.map(|y| Vec2::new(x, y)));
    for origin in [0.0, 1e9, f32::NAN] {
        let nav = NavGrid::new(Grid::new(9, 9, 32.0).unwrap().with_origin(Vec2::new(origin, 0.0)));
        for (from, to) in points().flat_map(|from| points().map(move |to| (from, to))) {
            let hit = nav.raycast(from, to);
            assert!(!from.is_finite() || hit.is_none_or(Vec2::is_finite));
        }
    }
}
