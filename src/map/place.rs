//! Places and areas as users write them, and what they mean on a map.

use std::collections::BTreeMap;

use super::{Cell, Grid, Projection};
use crate::math::{Rect, Vec2};
use crate::value::{Name, Problem, Value};

/// Somewhere on a map, in the forms that TOML and Lua use too.
#[derive(Clone, Debug, PartialEq)]
pub enum Place {
    /// `[x, y]`, in pixels.
    Point(Vec2),
    /// `{ tile = [x, y] }`: a tile's centre.
    Tile(i32, i32),
    /// `{ area = [x, y, width, height] }`. Where one point is needed, its centre.
    Area(Rect),
    /// An ASCII map's letter, or a Tiled object's name.
    Named(Name),
}

impl Place {
    pub(crate) fn from_value(value: &Value) -> Result<Self, Problem> {
        let numbers = |key: &str| -> Option<Vec<f64>> {
            let finite = |item: &Value| item.as_f64().filter(|&n| (n as f32).is_finite());
            value.get(key)?.as_list()?.iter().map(finite).collect()
        };
        let place = if let Some(name) = value.as_str() {
            Some(Self::Named(name.into()))
        } else if let (Some(x), Some(y)) = (value.get("x"), value.get("y")) {
            Value::List(vec![x.clone(), y.clone()]).as_vec2().map(Self::Point)
        } else if value.as_table().is_none_or(|table| table.len() != 1) {
            value.as_vec2().map(Self::Point)
        } else if let Some(&[x, y]) = numbers("tile").as_deref() {
            (x.fract() == 0.0 && y.fract() == 0.0).then_some(Self::Tile(x as i32, y as i32))
        } else if let Some(&[x, y, width, height]) = numbers("area").as_deref() {
            // In `f64`, so that an area which was written out reads back to the same bits.
            let corner = |x: f64, y: f64| Vec2::new(x as f32, y as f32);
            let rect = Rect { min: corner(x, y), max: corner(x + width, y + height) };
            (width > 0.0 && height > 0.0 && rect.max.is_finite()).then_some(Self::Area(rect))
        } else {
            None
        };
        place.ok_or_else(|| {
            Problem::new(format!("{value} is not a place")).help(
                "a place is a name, [x, y], { tile = [x, y] } or { area = [x, y, width, height] }",
            )
        })
    }

    pub(crate) fn to_value(&self) -> Value {
        match self {
            Self::Point(point) => (*point).into(),
            Self::Tile(x, y) => Value::table([("tile", vec![(*x).into(), (*y).into()].into())]),
            Self::Area(rect) => {
                let [x, y, right, bottom] =
                    [rect.min.x, rect.min.y, rect.max.x, rect.max.y].map(f64::from);
                let numbers = [x, y, right - x, bottom - y];
                Value::table([("area", Value::List(numbers.map(Value::from).into()))])
            }
            Self::Named(name) => name.clone().into(),
        }
    }
}

impl From<Vec2> for Place {
    fn from(point: Vec2) -> Self {
        Self::Point(point)
    }
}

impl From<[f32; 2]> for Place {
    fn from(point: [f32; 2]) -> Self {
        Self::Point(point.into())
    }
}

impl From<&str> for Place {
    fn from(name: &str) -> Self {
        Self::Named(name.into())
    }
}

/// A part of a map.
#[derive(Clone, Debug, PartialEq)]
pub enum Area {
    /// A rectangle of pixels.
    Rect(Rect),
    /// Any set of cells, sorted and not empty.
    Cells(std::sync::Arc<[Cell]>),
}

impl Area {
    /// Whether `point` lies inside.
    pub fn contains(&self, grid: &Grid, point: Vec2) -> bool {
        match self {
            Self::Rect(rect) => rect.contains(point),
            Self::Cells(cells) => cells.binary_search(&grid.cell_at(point)).is_ok(),
        }
    }
}

/// What a name on the map stands for.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Feature {
    /// Where it is, when one point is needed.
    pub point: Vec2,
    /// Set if it covers more than one tile.
    pub area: Option<Area>,
    /// A polyline's or a polygon's corners, as waypoints. Empty for anything else.
    pub route: Vec<Vec2>,
}

impl Feature {
    pub(super) fn of_point(point: Vec2) -> Self {
        Self { point, area: None, route: Vec::new() }
    }

    /// One cell or more. Its point is the centre of whichever of them is nearest to their middle.
    pub(super) fn of_cells(grid: &Grid, mut cells: Vec<Cell>) -> Self {
        cells.sort_unstable();
        cells.dedup();
        let (mut min, mut max) = (cells[0], cells[cells.len() - 1]);
        for cell in &cells {
            min.y = min.y.min(cell.y);
            max.y = max.y.max(cell.y);
        }
        let off_middle = |cell: &&Cell| {
            (2 * cell.x - min.x - max.x).pow(2) + (2 * cell.y - min.y - max.y).pow(2)
        };
        let point = grid.centre(*cells.iter().min_by_key(off_middle).unwrap_or(&min));
        let area = match cells.len() {
            1 => None,
            count if count as i32 == (max.x - min.x + 1) * (max.y - min.y + 1) => {
                Some(Area::Rect(Rect { min: grid.rect(min).min, max: grid.rect(max).max }))
            }
            _ => Some(Area::Cells(cells.into())),
        };
        Self { area, ..Self::of_point(point) }
    }
}

/// A map's names, and the size of the tiles that `{ tile = [x, y] }` counts, which cells may be
/// finer than. Tile [0, 0] starts at pixel [0, 0].
#[derive(Clone, Debug)]
pub(crate) struct Places {
    pub tile_size: Vec2,
    pub projection: Projection,
    pub named: BTreeMap<Name, Feature>,
}

impl Places {
    pub fn feature(&self, name: &str) -> Result<&Feature, Problem> {
        self.named
            .get(name)
            .ok_or_else(|| Problem::unknown_of_many("place", name, self.named.keys()))
    }

    pub fn point(&self, place: &Place) -> Result<Vec2, Problem> {
        Ok(match place {
            Place::Point(point) => *point,
            Place::Tile(x, y) => self.projection.tile_centre([*x, *y]),
            Place::Area(rect) => rect.centre(),
            Place::Named(name) => self.feature(name)?.point,
        })
    }

    /// The area, or `None` for a place that is a single point or tile.
    pub fn area(&self, place: &Place) -> Result<Option<Area>, Problem> {
        Ok(match place {
            Place::Point(_) | Place::Tile(..) => None,
            Place::Area(rect) => Some(Area::Rect(*rect)),
            Place::Named(name) => self.feature(name)?.area.clone(),
        })
    }

    /// The area, or else the tile that holds the place.
    pub fn area_or_tile(&self, place: &Place) -> Result<Area, Problem> {
        let tile = self.projection.tile_rect(self.point(place)?);
        Ok(self.area(place)?.unwrap_or(Area::Rect(tile)))
    }
}
