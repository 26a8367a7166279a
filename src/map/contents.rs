//! What a map's files hold besides its cells: rooms and objects.

use std::fmt;

use super::place::Place;
use crate::math::{Rect, Vec2};
use crate::source::Diagnostic;
use crate::value::{Name, Table, Value};

/// An object of a Tiled map, or an entity of an LDtk level.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct MapObject {
    /// As its author wrote it, so several may share it. An entity's is its identifier.
    pub name: Option<Name>,
    /// The name of the place that means this object alone, such as `door_2`.
    pub place: Option<Name>,
    /// Its own, its template's or its tile's. An entity's is its identifier.
    pub class: Option<Name>,
    /// The name of its room.
    pub room: Name,
    /// Its centre, or the start of a line.
    pub at: Vec2,
    /// The box around it, unless it is a point or a line.
    pub area: Option<Rect>,
    /// The corners of a polyline or a polygon.
    pub points: Vec<Vec2>,
    /// With those that it inherits. One that refers to an object holds that object's place.
    pub properties: Table,
}

impl MapObject {
    /// Whether it has this class, in any letter case.
    pub fn is(&self, class: &str) -> bool {
        self.class.as_ref().is_some_and(|own| own.eq_ignore_ascii_case(class))
    }

    /// As a script sees it.
    pub(crate) fn to_value(&self) -> Value {
        let points = || Value::List(self.points.iter().map(|&point| point.into()).collect());
        let keys = [
            ("name", self.name.clone().map(Value::from)),
            ("place", self.place.clone().map(Value::from)),
            ("class", self.class.clone().map(Value::from)),
            ("room", Some(self.room.clone().into())),
            ("at", Some(self.at.into())),
            ("area", self.area.map(|rect| Place::Area(rect).to_value())),
            ("points", (!self.points.is_empty()).then(points)),
            ("properties", Some(self.properties.clone().into())),
        ];
        Value::table(keys.into_iter().filter_map(|(key, value)| Some((key, value?))))
    }
}

/// One Tiled map or LDtk level, and where it lies on the whole map.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Room {
    /// Its file's name without folder or ending, or a level's identifier.
    pub name: Name,
    /// The position of its own [0, 0]. Subtract this to get a position within the room.
    pub origin: Vec2,
    /// The box around it.
    pub bounds: Rect,
}

/// Points a diagnostic at one object in its file, or at that object's property if it is written there.
pub(crate) type Blame = Box<dyn Fn(Diagnostic, Option<&str>) -> Diagnostic + Send + Sync>;

/// An object that spawns an NPC, whose keys are checked only once there is a scenario.
pub(crate) struct NpcObject {
    /// As messages name it. No other object has the same.
    pub description: String,
    /// The params that were not written for it, but came with its class or its picture. Its
    /// behaviour need not declare them.
    pub inherited_params: Vec<Name>,
    pub blame: Blame,
}

impl fmt::Debug for NpcObject {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.description.fmt(f)
    }
}

impl PartialEq for NpcObject {
    fn eq(&self, other: &Self) -> bool {
        self.description == other.description
    }
}

/// Empty for a map that is only a grid.
#[derive(Clone, Debug, Default)]
pub(crate) struct Contents {
    /// The paths that it was read from.
    #[cfg(feature = "cli")]
    pub files: Vec<String>,
    pub rooms: Vec<Room>,
    pub objects: Vec<MapObject>,
    /// Whether its tiles have names, which the keys of a legend may then be.
    pub has_named_tiles: bool,
    /// What a reader chose that the cells do not show.
    pub notes: Vec<String>,
}
