//! Descriptions of bodies and flocks, as in `[[npc]]`, `[player]` and `[[flock]]`.

use super::facing::{Facing, direction};
use super::limits::{MAX_BODIES, MAX_DISTANCE, THINK_RATE, check_place};
use crate::map::{Map, Place, Terrain};
use crate::math::Vec2;
use crate::motion::BodyDef;
use crate::value::fields::{self, AMOUNT, check_name, within};
use crate::value::{Field, Fields, Name, Problem, Problems, Table, Value, keyed_struct};
use crate::world::roster::PLAYER;

/// In px/s.
const PLAYER_SPEED: f32 = 150.0;

keyed_struct! {
    /// A body to create, or a group of them: the keys of `[[npc]]` and `[player]`.
    ///
    /// Later releases add fields, so start from [`BodySpec::npc`] or [`BodySpec::player`]:
    ///
    /// ```
    /// use npcsim::BodySpec;
    ///
    /// let guard = BodySpec { speed: 80.0, ..BodySpec::npc("a").id("guard").param("hostile", true) };
    /// ```
    #[derive(Clone, Debug, PartialEq)]
    pub struct BodySpec {
        /// Its name. Without one, it is given one.
        id: Option<Name> = None, check |id| check_names(id.as_slice());
        /// Where it starts. A group spreads over an area, or packs around a point.
        at: Place = Vec2::ZERO.into();
        /// Makes a group of so many, named `id_1` onwards.
        count: Option<u32> = None,
            read |count| fields::whole(count, 0..=MAX_BODIES).map(Some),
            check |count| within(count.unwrap_or(1), 0..=MAX_BODIES);
        /// Its script. Without one, an NPC runs `standard` (`member` in a flock) and the player none.
        behaviour: Option<Name> = None, check |name| check_names(name.as_slice());
        /// Values for its behaviour's params.
        params: Table = Table::default(), check fields::check_params;
        /// The radius of its circle, in px.
        radius: f32 = BodyDef::defaults().radius;
        /// In px/s, for orders that name no speed.
        speed: f32 = BodyDef::defaults().speed;
        /// The most by which its velocity changes, in px/s². With none, it changes at once.
        acceleration: Option<f32> = None;
        /// The most by which its facing turns, in degrees a second. With none, it turns at once.
        turn_rate: Option<f32> = None;
        /// If not, it and other bodies pass through each other. It still meets walls, and bumps.
        solid: bool = BodyDef::defaults().solid;
        /// The tags of the bodies that it passes through, and they through it.
        passes: Vec<Name> = Vec::new(), check |tags| check_names(tags);
        /// Its health at the start.
        health: f64 = 100.0, check |health| within(*health, AMOUNT);
        /// The way it faces at the start: a vector of any length but zero.
        facing: Vec2 = Facing::Down.direction(), read direction, check check_facing;
        /// Whether it never steps aside for other bodies.
        immovable: bool = BodyDef::defaults().immovable;
        /// Whether it steers round other bodies.
        avoid: bool = BodyDef::defaults().avoid;
        /// Whether its paths go through closed doors, which it opens.
        opens_doors: bool = BodyDef::defaults().opens_doors;
        /// What kinds of tile and link cost it, or are walls to it.
        terrain: Terrain = Terrain::PLAIN;
        /// Whether it is a player, as the body with the id `player` always is.
        player: bool = BodyDef::defaults().player;
        /// Multiplies the range at which others see it. At 0 they see it only when they touch it.
        visibility: f32 = BodyDef::defaults().visibility;
        /// In a side view, the highest jump that it plans, in px.
        jump_height: f32 = BodyDef::defaults().jump_height;
        /// In a side view, the highest step that it walks up or down, in px.
        step_height: f32 = BodyDef::defaults().step_height;
        /// In a side view, whether it uses ladders.
        climbs: bool = BodyDef::defaults().climbs;
        /// In a side view, the longest fall that it plans, in px.
        max_drop: Option<f32> = BodyDef::defaults().max_drop;
        /// In a side view, whether gravity leaves it alone.
        flies: bool = BodyDef::defaults().flies;
        /// Names by which scripts and inputs find it.
        tags: Vec<Name> = Vec::new(), check |tags| check_names(tags);
        /// The id of its flock.
        flock: Option<Name> = None, check |id| check_names(id.as_slice());
        /// What it can do for its flock, such as `breach`.
        capabilities: Vec<Name> = Vec::new(), check |names| check_names(names);
        /// How often it thinks each second, if not at the scenario's rate.
        think_rate: Option<f64> = None, check |rate| rate.map_or(Ok(()), |it| within(it, THINK_RATE));
    }
}

impl BodySpec {
    /// An NPC with every default.
    pub fn npc(at: impl Into<Place>) -> Self {
        Self { at: at.into(), ..Self::defaults() }
    }

    /// A player with every default. Give each of several its own [`id`](Self::id).
    pub fn player(at: impl Into<Place>) -> Self {
        Self { speed: PLAYER_SPEED, player: true, ..Self::npc(at).id(PLAYER) }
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

    /// The keys that motion needs.
    pub(crate) fn definition(&self) -> BodyDef {
        let Self { radius, speed, immovable, avoid, opens_doors, terrain, visibility, .. } = *self;
        BodyDef {
            radius,
            speed,
            acceleration: self.acceleration,
            turn_rate: self.turn_rate,
            solid: self.solid,
            immovable,
            avoid,
            opens_doors,
            terrain,
            player: self.player || self.id.as_deref() == Some(PLAYER),
            visibility,
            jump_height: self.jump_height,
            step_height: self.step_height,
            climbs: self.climbs,
            max_drop: self.max_drop,
            flies: self.flies,
        }
    }

    /// Every key is optional, `at` too. Ranges and places are left to [`Self::check`].
    pub(crate) fn from_value(value: &Value, defaults: Self) -> Result<Self, Problems> {
        Fields::wholly(value, |fields| Some(defaults.read_over(fields)))
    }

    /// Reads a table that must say where the body is.
    pub(crate) fn read(fields: &mut Fields<'_>, defaults: fn(Place) -> Self) -> Option<Self> {
        fields.require("at");
        Some(defaults(Vec2::ZERO.into()).read_over(fields)).filter(|_| fields.is_good("at"))
    }

    fn read_over(self, fields: &mut Fields<'_>) -> Self {
        let mut spec = self.read_keys(fields);
        if spec.player && !fields.has("speed") {
            spec.speed = PLAYER_SPEED;
        }
        Self { behaviour: other_spelling(fields).or(spec.behaviour), ..spec }
    }

    /// Whether its numbers are in range and its place exists. Walls are not looked at.
    pub(crate) fn check(&self, map: &Map) -> Result<(), Problems> {
        let mut problems: Problems =
            check_place(&self.at, map).err().map(|it| it.under("at")).into_iter().collect();
        problems.extend(self.definition().check_keys());
        problems.extend(map.check_terrain(self.terrain).err().map(|it| it.under("terrain")));
        problems.extend(self.check_keys());
        if problems.is_empty() { Ok(()) } else { Err(problems) }
    }
}

impl Field for Box<BodySpec> {
    fn read(value: &Value) -> Result<Self, Problems> {
        Fields::wholly(value, |fields| BodySpec::read(fields, BodySpec::npc)).map(Box::new)
    }

    fn write(&self) -> Value {
        self.to_table().into()
    }
}

fn check_names(names: &[Name]) -> Result<(), Problem> {
    names.iter().try_for_each(|name| check_name(name))
}

fn check_facing(facing: &Vec2) -> Result<(), Problem> {
    within(facing.length(), 1e-6..=MAX_DISTANCE)
        .map_err(|_| fields::expected("a direction", &(*facing).into()))
}

/// `behavior`, which may stand for `behaviour`.
pub(crate) fn other_spelling(fields: &mut Fields<'_>) -> Option<Name> {
    if fields.has("behaviour") {
        fields.refuse("behavior", Problem::new("`behaviour` is given twice").help("keep one"));
    }
    fields.optional("behavior", fields::name)
}

/// A flock to create: the keys of `[[flock]]`.
///
/// Later releases may add fields, so start from [`FlockSpec::new`].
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

    pub(crate) fn read(fields: &mut Fields<'_>) -> Option<Self> {
        let id = fields.required("id", fields::name);
        let behaviour = fields.optional("behaviour", fields::name).or(other_spelling(fields));
        let params = fields.optional("params", fields::table).unwrap_or_default();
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
