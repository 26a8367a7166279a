//! Descriptions of bodies and flocks, as in `[[npc]]`, `[player]` and `[[flock]]`.

use std::ops::RangeInclusive;

use super::fields::{self, Fields, all_of, check_name, within};
use super::{Facing, MAX_DISTANCE, check_place, direction};
use crate::map::{Map, Place};
use crate::math::Vec2;
use crate::value::{Name, Problems, Table, Value};

/// The most bodies in a world.
pub(crate) const MAX_BODIES: u32 = 1_000_000;

/// In px. Smaller circles are lost in the rounding of positions on a large map.
const RADIUS: RangeInclusive<f32> = 0.1..=1024.0;

/// In px/s.
pub(crate) const SPEED: RangeInclusive<f32> = 0.0..=100_000.0;

/// Whole numbers up to here are exact in a float.
pub(super) const HEALTH: RangeInclusive<f64> = 0.0..=1e15;

/// Times a second. A rate above the tick rate means every tick.
pub(crate) const THINK_RATE: RangeInclusive<f64> = 0.001..=1000.0;

/// A body to create, or a group of them: the keys of `[[npc]]` and `[player]`.
///
/// ```
/// use npcsim::BodySpec;
///
/// let guard = BodySpec { speed: 80.0, ..BodySpec::npc("a").id("guard").param("hostile", true) };
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct BodySpec {
    /// Its name. Without one, it is given one.
    pub id: Option<Name>,
    /// Where it starts. A group spreads over an area, or packs around a point.
    pub at: Place,
    /// Makes a group of so many, named `id_1` onwards.
    pub count: Option<u32>,
    /// Its script. Without one, an NPC runs `standard` (`member` in a flock) and the player none.
    pub behaviour: Option<Name>,
    /// Values for its behaviour's params.
    pub params: Table,
    /// The radius of its circle, in px.
    pub radius: f32,
    /// In px/s, for orders that name no speed.
    pub speed: f32,
    /// Its health at the start.
    pub health: f64,
    /// The way it faces at the start: a vector of any length but zero.
    pub facing: Vec2,
    /// Whether other bodies cannot push it.
    pub immovable: bool,
    /// Whether it steers round other bodies.
    pub avoid: bool,
    /// Whether its paths go through closed doors, which it opens.
    pub opens_doors: bool,
    /// Names by which scripts and inputs find it.
    pub tags: Vec<Name>,
    /// The id of its flock.
    pub flock: Option<Name>,
    /// What it can do for its flock, such as `breach`.
    pub capabilities: Vec<Name>,
    /// How often it thinks each second, if not at the scenario's rate.
    pub think_rate: Option<f64>,
}

impl BodySpec {
    /// An NPC with every default.
    pub fn npc(at: impl Into<Place>) -> Self {
        Self {
            id: None,
            at: at.into(),
            count: None,
            behaviour: None,
            params: Table::default(),
            radius: 8.0,
            speed: 100.0,
            health: 100.0,
            facing: Facing::Down.direction(),
            immovable: false,
            avoid: true,
            opens_doors: false,
            tags: Vec::new(),
            flock: None,
            capabilities: Vec::new(),
            think_rate: None,
        }
    }

    /// The player with every default.
    pub fn player(at: impl Into<Place>) -> Self {
        Self { speed: 150.0, ..Self::npc(at).id("player") }
    }

    /// Sets its id.
    #[must_use]
    pub fn id(self, id: impl Into<Name>) -> Self {
        Self { id: Some(id.into()), ..self }
    }

    /// Sets its behaviour.
    #[must_use]
    pub fn behaviour(self, behaviour: impl Into<Name>) -> Self {
        Self { behaviour: Some(behaviour.into()), ..self }
    }

    /// Sets one of its params.
    #[must_use]
    pub fn param(mut self, key: impl Into<Name>, value: impl Into<Value>) -> Self {
        self.params.insert(key, value);
        self
    }

    /// Every key is optional, `at` too. Ranges and places are left to [`Self::check`].
    pub(crate) fn from_value(value: &Value, defaults: Self) -> Result<Self, Problems> {
        Fields::wholly(value, |fields| {
            let at = fields.optional("at", Place::from_value).unwrap_or(defaults.at.clone());
            Some(Self::read_rest(fields, Self { at, ..defaults }))
        })
    }

    /// Reads a table that must say where the body is.
    pub(crate) fn read(fields: &mut Fields<'_>, defaults: fn(Place) -> Self) -> Option<Self> {
        let at = fields.required("at", Place::from_value);
        let spec = Self::read_rest(fields, defaults(Vec2::ZERO.into()));
        Some(Self { at: at?, ..spec })
    }

    fn read_rest(f: &mut Fields<'_>, base: Self) -> Self {
        Self {
            id: f.optional("id", fields::name).or(base.id),
            at: base.at,
            count: f.optional("count", |v| fields::whole(v, 0..=MAX_BODIES)).or(base.count),
            behaviour: f.behaviour().or(base.behaviour),
            params: f.optional("params", fields::table).unwrap_or(base.params),
            radius: f.optional("radius", fields::float).unwrap_or(base.radius),
            speed: f.optional("speed", fields::float).unwrap_or(base.speed),
            health: f.optional("health", fields::number).unwrap_or(base.health),
            facing: f.optional("facing", direction).unwrap_or(base.facing),
            immovable: f.optional("immovable", fields::flag).unwrap_or(base.immovable),
            avoid: f.optional("avoid", fields::flag).unwrap_or(base.avoid),
            opens_doors: f.optional("opens_doors", fields::flag).unwrap_or(base.opens_doors),
            tags: f.optional("tags", fields::names).unwrap_or(base.tags),
            flock: f.optional("flock", fields::name).or(base.flock),
            capabilities: f.optional("capabilities", fields::names).unwrap_or(base.capabilities),
            think_rate: f.optional("think_rate", fields::number).or(base.think_rate),
        }
    }

    /// Defaults are written too, so that a recording outlives a change to one.
    pub(crate) fn to_value(&self) -> Value {
        let list = |names: &[Name]| Value::List(names.iter().cloned().map(Value::from).collect());
        present([
            ("id", self.id.clone().map(Value::from)),
            ("at", Some(self.at.to_value())),
            ("count", self.count.map(Value::from)),
            ("behaviour", self.behaviour.clone().map(Value::from)),
            ("params", Some(self.params.clone().into())),
            ("radius", Some(self.radius.into())),
            ("speed", Some(self.speed.into())),
            ("health", Some(self.health.into())),
            ("facing", Some(self.facing.into())),
            ("immovable", Some(self.immovable.into())),
            ("avoid", Some(self.avoid.into())),
            ("opens_doors", Some(self.opens_doors.into())),
            ("tags", Some(list(&self.tags))),
            ("flock", self.flock.clone().map(Value::from)),
            ("capabilities", Some(list(&self.capabilities))),
            ("think_rate", self.think_rate.map(Value::from)),
        ])
    }

    /// Whether its numbers are in range and its place exists. Walls are not looked at.
    pub(crate) fn check(&self, map: &Map) -> Result<(), Problems> {
        let names = |names: &[Name]| names.iter().try_for_each(|name| check_name(name));
        let facing = within(self.facing.length(), 1e-6..=MAX_DISTANCE)
            .map_err(|_| fields::expected("a direction", &self.facing.into()));
        all_of([
            ("id", names(self.id.as_slice())),
            ("at", check_place(&self.at, map).map(drop)),
            ("count", within(self.count.unwrap_or(1), 0..=MAX_BODIES)),
            ("behaviour", names(self.behaviour.as_slice())),
            ("params", fields::check_params(&self.params)),
            ("radius", within(self.radius, RADIUS)),
            ("speed", within(self.speed, SPEED)),
            ("health", within(self.health, HEALTH)),
            ("facing", facing),
            ("tags", names(&self.tags)),
            ("flock", names(self.flock.as_slice())),
            ("capabilities", names(&self.capabilities)),
            ("think_rate", self.think_rate.map_or(Ok(()), |rate| within(rate, THINK_RATE))),
        ])
    }
}

/// A flock to create: the keys of `[[flock]]`.
#[derive(Clone, Debug, PartialEq)]
pub struct FlockSpec {
    /// The name that its members give as their `flock`.
    pub id: Name,
    /// Its script.
    pub behaviour: Name,
    /// Values for its behaviour's params.
    pub params: Table,
}

impl FlockSpec {
    /// A flock that runs `squad`.
    pub fn new(id: impl Into<Name>) -> Self {
        Self { id: id.into(), behaviour: "squad".into(), params: Table::default() }
    }

    pub(crate) fn read(f: &mut Fields<'_>) -> Option<Self> {
        let (id, behaviour) = (f.required("id", fields::name), f.behaviour());
        let params = f.optional("params", fields::table).unwrap_or_default();
        let base = Self::new(id?);
        Some(Self { behaviour: behaviour.unwrap_or(base.behaviour), params, id: base.id })
    }

    pub(crate) fn to_value(&self) -> Value {
        Value::table([
            ("id", self.id.clone().into()),
            ("behaviour", self.behaviour.clone().into()),
            ("params", self.params.clone().into()),
        ])
    }
}

/// A table of the keys that have a value.
fn present<const N: usize>(pairs: [(&str, Option<Value>); N]) -> Value {
    Value::table(pairs.into_iter().filter_map(|(key, value)| Some((key, value?))))
}
