//! The places along one row where a body can stand, or hang on a ladder.

use smallvec::SmallVec;

use super::build::Build;
use super::span::{Span, Spans};
use super::tiles::{Axis, Tiles};
use super::tuning::GRIP;
use crate::map::{Cell, TileKind};
use crate::math::Vec2;

/// Level ground that costs the same all along, or a rung of a ladder.
#[derive(Clone, Copy, Debug)]
pub(super) struct Stretch {
    pub span: Span,
    /// Where all of the body is on it, or else its middle.
    pub inner: Span,
    /// It, and the level ground of any cost that joins it.
    pub ground: Span,
    /// The cost of a pixel along it.
    pub rate: f32,
    /// Only a body that holds on stays there.
    pub is_rung: bool,
}

/// Those on top of a row that reach into `within`. They are cut off where they no longer matter to
/// a body in that span.
pub(super) fn stretches(
    tiles: Tiles<'_>,
    build: &Build,
    row: i32,
    within: Span,
) -> SmallVec<[Stretch; 4]> {
    let (radius, y) = (build.radius, tiles.line(Axis::Down, row) - build.radius);
    let (mut found, window) = (SmallVec::new(), within.grown(2.0 * radius + build.run_up()));
    for ground in Spans::standing(tiles, row, radius, window).iter() {
        let mut add = |span: Span, rate: f32| {
            let inset = |is_end: bool| if is_end { 2.0 * radius - GRIP } else { radius };
            let left = span.left + inset(span.left == ground.left);
            let right = span.right - inset(span.right == ground.right);
            let inner =
                if left <= right { Span { left, right } } else { Span::point(span.middle()) };
            found.push(Stretch { span, inner, ground, rate, is_rung: false });
        };
        if tiles.is_uniform() {
            add(ground, 1.0);
            continue;
        }
        // What it hangs over, past a ledge, costs what the ledge does.
        let firm = ground.inner(radius);
        let column = |x: f32| tiles.index(Axis::Across, x);
        let rate = |x| tiles.rate(Vec2::new(Span::of_column(tiles, x).middle(), y), radius);
        let (mut left, mut known) = (ground.left, rate(column(firm.left)));
        for x in column(firm.left) + 1..=column(firm.right) {
            let (line, next) = (tiles.line(Axis::Across, x), rate(x));
            if next != known {
                add(Span { left, right: line }, known);
                (left, known) = (line, next);
            }
        }
        add(Span { left, right: ground.right }, known);
    }
    if build.climbs {
        found.extend(rungs(tiles, row, radius, window).iter().map(|span| Stretch {
            span,
            inner: Span::point(span.middle()),
            ground: span,
            rate: 1.0,
            is_rung: true,
        }));
    }
    found
}

/// Where a body can hang with its feet on top of a row, clear of walls and of ground to stand on.
pub(super) fn rungs(tiles: Tiles<'_>, row: i32, radius: f32, within: Span) -> Spans {
    let (mut ladders, mut rungs) = (Spans::default(), Spans::default());
    for x in within.columns(tiles, 0.0).filter(|&x| tiles.tile(Cell::new(x, row - 1)).ladder) {
        ladders.add(Span::of_column(tiles, x));
    }
    ladders.iter().for_each(|ladder| rungs.add(ladder.grown(-GRIP)));
    let Some(extent) = rungs.extent() else { return rungs };
    let y = tiles.line(Axis::Down, row) - radius;
    for x in extent.columns(tiles, radius) {
        let touching = Span::of_column(tiles, x).grown(radius);
        let is_in_the_way = |y| {
            let tile = tiles.tile(Cell::new(x, y));
            tile.is_solid() || matches!(tile.kind, TileKind::OneWay(it) if it.left || it.right)
        };
        if tiles.faces(Cell::new(x, row)).up {
            rungs.cut(touching.grown(2.0 * GRIP));
        } else if tiles.covered(Axis::Down, y, radius).any(is_in_the_way) {
            rungs.cut(touching);
        }
    }
    rungs
}
