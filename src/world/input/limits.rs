//! The ranges of what users may ask for, and places as they write them.

use std::ops::RangeInclusive;

use crate::map::{Map, Place};
use crate::math::Vec2;
use crate::value::fields::within;
use crate::value::{Field, Problem, Problems, Value};

/// The most bodies in a world.
pub(crate) const MAX_BODIES: u32 = 1_000_000;
/// The largest coordinate or range, in px: beyond any map, and its square is still finite.
pub(crate) const MAX_DISTANCE: f32 = 1e8;
/// Times a second. A rate above the tick rate means every tick.
pub(crate) const THINK_RATE: RangeInclusive<f64> = 0.001..=1000.0;

pub(super) fn check_point(point: Vec2) -> Result<(), Problem> {
    [point.x, point.y].into_iter().try_for_each(|n| within(n, -MAX_DISTANCE..=MAX_DISTANCE))
}

impl Field for Place {
    fn read(value: &Value) -> Result<Self, Problems> {
        Ok(Self::from_value(value)?)
    }

    fn write(&self) -> Value {
        self.to_value()
    }
}

/// Gives its point.
pub(super) fn check_place(place: &Place, map: &Map) -> Result<Vec2, Problem> {
    if let Place::Area(rect) = place {
        [rect.min, rect.max].into_iter().try_for_each(check_point)?;
        if rect.size().x <= 0.0 || rect.size().y <= 0.0 {
            return Err(Problem::new("an area needs a width and a height above 0"));
        }
    }
    let point = map.places.point(place)?;
    check_point(point).map(|()| point)
}

pub(super) fn check_on_map(place: &Place, map: &Map) -> Result<(), Problem> {
    if map.grid.contains(map.grid.cell_at(check_place(place, map)?)) {
        return Ok(());
    }
    Err(Problem::new(format!("{} is off the map", place.to_value())))
}
