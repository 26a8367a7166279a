//! What can be claimed, and the seats of which it consists.

use rustc_hash::FxHashSet;

use crate::map::{Feature, Map};
use crate::math::Vec2;
use crate::value::{Name, Value};
use crate::world::{Serial, World, areas};

/// One thing that is held: a body, or a point of the map by whatever name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Seat {
    /// The bits of x and y.
    Point([u32; 2]),
    Body(Serial),
}

impl Seat {
    pub fn at(point: Vec2) -> Self {
        // Adding zero makes -0 the same as 0.
        Self::Point([point.x, point.y].map(|px| (px + 0.0).to_bits()))
    }

    /// `None` for a body that has left the world.
    pub fn position(self, world: &World) -> Option<Vec2> {
        match self {
            Self::Point(bits) => Some(bits.map(f32::from_bits).into()),
            Self::Body(serial) => Some(world.position(world.roster.by_serial(serial)?)),
        }
    }

    /// As a script gets it.
    pub fn to_value(self, world: &World) -> Value {
        match self {
            Self::Point(_) => self.position(world).map_or(Value::Nil, Value::from),
            Self::Body(serial) => (world.roster.by_serial(serial))
                .map_or(Value::Nil, |body| Value::Body(world.roster.id(body).clone())),
        }
    }
}

/// What a script asked for.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Wanted {
    Named(Name),
    One(Seat),
}

impl Wanted {
    /// Sorted, with no seat twice.
    pub fn seats(&self, map: &Map) -> Vec<Seat> {
        let mut seats = match self {
            Self::One(seat) => vec![*seat],
            Self::Named(name) => points_named(map, name).into_iter().map(Seat::at).collect(),
        };
        seats.sort_unstable();
        seats.dedup();
        seats
    }

    pub fn to_value(&self, world: &World) -> Value {
        match self {
            Self::Named(name) => name.clone().into(),
            Self::One(seat) => seat.to_value(world),
        }
    }
}

/// Each object that has a name, or each tile of a letter.
fn points_named(map: &Map, name: &str) -> Vec<Vec2> {
    let Some(feature) = map.places.named.get(name) else { return Vec::new() };
    let points: Vec<Vec2> = match &feature.area {
        _ if !feature.route.is_empty() => members(map, name, feature),
        Some(area) if name.chars().count() == 1 => {
            areas::cells_in(&map.grid, area).map(|cell| map.grid.centre(cell)).collect()
        }
        _ => Vec::new(),
    };
    if points.is_empty() { vec![feature.point] } else { points }
}

/// Objects that share a name also have numbered names of their own, without their room's, and the
/// shared name's route passes through them.
fn members(map: &Map, name: &str, shared: &Feature) -> Vec<Vec2> {
    let stem = Name::from(format!("{}_", name.rsplit('/').next().unwrap_or(name)));
    let on_route: FxHashSet<Seat> = shared.route.iter().copied().map(Seat::at).collect();
    let later = map.places.named.range(stem.clone()..);
    later
        .take_while(|(name, _)| name.starts_with(stem.as_str()))
        .filter(|(name, _)| name[stem.len()..].bytes().all(|byte| byte.is_ascii_digit()))
        .filter(|(_, it)| on_route.contains(&Seat::at(*it.route.first().unwrap_or(&it.point))))
        .map(|(_, member)| member.point)
        .collect()
}
