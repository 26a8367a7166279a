//! What can be claimed, and the seats of which it consists.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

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

    /// For a checksum.
    pub(super) fn bits(self) -> u64 {
        match self {
            Self::Point([x, y]) => u64::from(x) << 32 | u64::from(y),
            Self::Body(serial) => !u64::from(serial.0),
        }
    }

    /// `None` for a body that has left the world.
    #[inline]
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
    pub fn to_value(&self, world: &World) -> Value {
        match self {
            Self::Named(name) => name.clone().into(),
            Self::One(seat) => seat.to_value(world),
        }
    }
}

/// The seats of the names that have been asked for. It is a cache of what the map says.
#[derive(Clone, Default)]
pub(super) struct NamedSeats {
    by_name: FxHashMap<Name, Arc<[Seat]>>,
    by_seat: FxHashMap<Seat, SmallVec<[Name; 1]>>,
}

impl NamedSeats {
    pub fn look_up(&mut self, map: &Map, name: &Name) {
        let mut seats: Vec<Seat> = points_named(map, name).into_iter().map(Seat::at).collect();
        seats.sort_unstable();
        seats.dedup();
        seats.iter().for_each(|seat| self.by_seat.entry(*seat).or_default().push(name.clone()));
        self.by_name.insert(name.clone(), seats.into());
    }

    /// Sorted, with no seat twice.
    pub fn of(&self, name: &Name) -> Option<&Arc<[Seat]>> {
        self.by_name.get(name)
    }

    pub fn names(&self, seat: Seat) -> &[Name] {
        self.by_seat.get(&seat).map_or(&[], |names| names)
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
