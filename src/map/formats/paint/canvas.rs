//! The grid while layers are painted onto it, remembering what made each cell solid.

use rustc_hash::FxHashMap;

use super::effect::Effect;
use super::raster::Span;
use super::shape::Shape;
use crate::map::causes::{Cause, Causes};
use crate::map::formats::limits::Budget;
use crate::map::tile::TileBits;
use crate::map::{Faces, Grid, KindName, Tile, TileKind};
use crate::math::{Rect, Vec2};
use crate::source::Result;
use crate::value::Problem;

/// An effect, ready to paint with.
#[derive(Clone, Copy)]
pub struct Brush(usize);

/// What the layers so far have made of a cell.
#[derive(Clone, Copy, Default)]
struct Mix {
    tile: Tile,
    cause: Option<usize>,
}

struct Paint {
    mix: Mix,
    sets_cost: bool,
    sets_pace: bool,
    /// The last mix painted over, and what came of it. Nearly always the next is the same.
    last: Option<(u16, u16)>,
}

pub struct Canvas {
    grid: Grid,
    /// For each cell, an index into `mixes`.
    cells: Vec<u16>,
    mixes: Vec<Mix>,
    mix_numbers: FxHashMap<(TileBits, Option<usize>), u16>,
    paints: Vec<Paint>,
    causes: Vec<Cause>,
    cause_numbers: FxHashMap<Cause, usize>,
    pub budget: Budget,
}

impl Canvas {
    pub fn new(grid: Grid) -> Self {
        Self {
            cells: vec![0; grid.width() as usize * grid.height() as usize],
            grid,
            mixes: vec![Mix::default()],
            mix_numbers: FxHashMap::from_iter([((Tile::FLOOR.bits(), None), 0)]),
            paints: Vec::new(),
            causes: Vec::new(),
            cause_numbers: FxHashMap::default(),
            budget: Budget::default(),
        }
    }

    /// The grid's size and place. Its tiles are not set until [`Canvas::finish`].
    pub fn grid(&self) -> &Grid {
        &self.grid
    }

    pub fn brush(&mut self, effect: &Effect, layer: &str) -> Brush {
        let cause = effect.rule.clone().map(|rule| {
            let cause = Cause { layer: layer.into(), rule, symbol: effect.tile.symbol() };
            *self.cause_numbers.entry(cause.clone()).or_insert_with(|| {
                self.causes.push(cause);
                self.causes.len() - 1
            })
        });
        let mix = Mix { tile: effect.tile, cause };
        self.paints.push(Paint {
            mix,
            sets_cost: effect.sets_cost,
            sets_pace: effect.sets_pace,
            last: None,
        });
        Brush(self.paints.len() - 1)
    }

    /// Paints spans that have been moved by so many columns and rows.
    #[inline]
    pub fn paint(&mut self, spans: &[Span], (dx, dy): (i32, i32), brush: Brush) -> Result<()> {
        let (width, height) = (self.grid.width() as i32, self.grid.height() as i32);
        for span in spans {
            let (y, left, end) =
                (span.y + dy, (span.left + dx).max(0), (span.right + dx + 1).min(width));
            self.budget.spend(span.count())?;
            if !(0..height).contains(&y) {
                continue;
            }
            for index in y * width + left..y * width + end {
                let under = self.cells[index as usize];
                self.cells[index as usize] = match self.paints[brush.0].last {
                    Some((from, to)) if from == under => to,
                    _ => self.blend(under, brush)?,
                };
            }
        }
        Ok(())
    }

    /// Paints one shape, given in pixels.
    pub fn fill(&mut self, shape: Shape, effect: &Effect, layer: &str) -> Result<()> {
        let shape = shape.map(|point| in_cells(&self.grid, point));
        let spans = effect.cover(shape, clip(&self.grid), &mut self.budget)?;
        let brush = self.brush(effect, layer);
        self.paint(&spans, (0, 0), brush)
    }

    /// Whether any layer has made anything solid or one-way.
    pub fn has_walls(&self) -> bool {
        self.mixes.iter().any(|mix| mix.tile.kind != TileKind::Floor)
    }

    pub(in crate::map) fn finish(self) -> (Grid, Causes) {
        let grid = self
            .grid
            .with_tiles(self.mixes.iter().map(|mix| mix.tile).collect(), self.cells.clone());
        let by_mix = self.mixes.iter().map(|mix| mix.cause).collect();
        (grid, Causes { list: self.causes, by_mix, cells: self.cells })
    }

    fn blend(&mut self, under: u16, brush: Brush) -> Result<u16> {
        let paint = &mut self.paints[brush.0];
        let mix = blended(self.mixes[usize::from(under)], paint);
        let next = u16::try_from(self.mixes.len())
            .map_err(|_| Problem::new("the map has over 65,536 distinct tiles"))?;
        let number = *self.mix_numbers.entry((mix.tile.bits(), mix.cause)).or_insert(next);
        if number == next {
            self.mixes.push(mix);
        }
        paint.last = Some((under, number));
        Ok(number)
    }
}

/// A point in cells from the grid's corner.
pub fn in_cells(grid: &Grid, point: Vec2) -> Vec2 {
    (point - grid.bounds().min) / grid.cell_size()
}

/// The whole grid, in cells.
pub fn clip(grid: &Grid) -> Rect {
    Rect::new(0.0, 0.0, grid.width() as f32, grid.height() as f32)
}

/// Doors and cracks are drawn over walls, so they win whatever the order of the layers.
fn rank(kind: TileKind) -> u8 {
    match kind {
        TileKind::Floor => 0,
        TileKind::OneWay(_) => 1,
        TileKind::Wall => 2,
        TileKind::Breakable => 3,
        TileKind::ClosedDoor | TileKind::OpenDoor => 4,
    }
}

fn blended(under: Mix, paint: &Paint) -> Mix {
    let (below, above) = (under.tile, paint.mix.tile);
    let mut mix = if rank(above.kind) > rank(below.kind) { paint.mix } else { under };
    match (below.kind, above.kind) {
        (TileKind::OneWay(a), TileKind::OneWay(b)) => {
            let (up, down) = (a.up || b.up, a.down || b.down);
            let (left, right) = (a.left || b.left, a.right || b.right);
            mix.tile.kind = TileKind::OneWay(Faces { up, down, left, right });
        }
        // A window or a lock may be drawn on a layer above its wall or its door.
        (under, over) if rank(over) == rank(under) || over == TileKind::Floor => {
            mix.tile.see_through =
                above.see_through || (over == TileKind::Floor && below.see_through);
            mix.tile.locked |= above.locked;
        }
        _ => {}
    }
    mix.tile.cost = if paint.sets_cost { above.cost } else { below.cost };
    mix.tile.pace = if paint.sets_pace { above.pace } else { below.pace };
    mix.tile.opaque = (below.opaque || above.opaque) && !mix.tile.see_through;
    mix.tile.ladder = (below.ladder || above.ladder) && !mix.tile.is_solid();
    // Of equals, the top one names the cell. A plain wall does so too, to keep swimmers off a rock.
    if rank(above.kind) == rank(below.kind) && (above.name != KindName::NONE || above.is_solid()) {
        mix.tile.name = above.name;
    }
    if mix.tile.kind == TileKind::Floor && (above.ladder || !below.ladder) {
        mix.cause = paint.mix.cause.or(under.cause);
    }
    mix.tile.end_only = below.end_only || above.end_only;
    mix
}
