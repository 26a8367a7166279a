//! [`Input`]: what can be done to the world, as it is written, read and checked.

use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::facing::direction;
use super::keys::BodyKeys;
use super::limits::{MAX_DISTANCE, check_on_map, check_place, check_point};
use super::spec::BodySpec;
use super::who::Who;
use crate::map::{Map, Place};
use crate::math::Vec2;
use crate::motion::SPEED;
use crate::value::fields::{self, AMOUNT, all_of, within};
use crate::value::{Field, Fields, Name, Problems, Table, Value, keyed_enum};

keyed_enum! {
    /// Something done to the world from outside: one `[[input]]` of a scenario, without its `time`.
    ///
    /// With serde it is that same table, such as `{"do": "walk_to", "who": "guard", "to": [80, 48]}`.
    #[derive(Clone, Debug, PartialEq)]
    #[non_exhaustive]
    pub enum Input {
        /// Walks to a place by path.
        WalkTo = "walk_to" {
            /// Who walks.
            who: Who,
            /// Where to.
            to: Place,
        }
        /// Walks in a direction until that body's next movement input.
        Move = "move" {
            /// Who walks.
            who: Who,
            /// Which way. A length of 1 or more is full speed.
            direction: Vec2 as direction,
        }
        /// Stops walking.
        Stop = "stop" {
            /// Who stops.
            who: Who,
        }
        /// Jumps, in a side view.
        Jump = "jump" {
            /// Who jumps.
            who: Who,
            /// The upward speed in px/s, if not the usual one.
            speed: Option<f32>,
        }
        /// Drops through a one-way floor or off a ladder, in a side view.
        Drop = "drop" {
            /// Who drops.
            who: Who,
        }
        /// Puts a body somewhere at once.
        Teleport = "teleport" {
            /// Who moves.
            who: Who,
            /// Where to.
            to: Place,
        }
        /// Says where the host's own physics has moved a body. Cheap enough for every tick.
        Report = "report" {
            /// Who moved.
            who: Who,
            /// Where it is now.
            at: Vec2,
        }
        /// Changes params.
        Set = "set" {
            /// Whose params.
            who: Who,
            /// The new values. Other params stay as they are.
            params: Table,
        }
        /// Changes a body's keys, such as `speed`. It is written as `set`, with a `body`.
        SetBody = "set" {
            /// Whose keys.
            who: Who,
            /// The new values. Nil, or false, clears a key that may be left out.
            body: Table,
            /// Params to change as well, if any.
            params: Table,
        }
        /// Delivers an event to a behaviour.
        Send = "send" {
            /// Who receives it.
            who: Who,
            /// Its name.
            event: Name,
            /// What it carries.
            data: Value,
        }
        /// Takes health away.
        Damage = "damage" {
            /// Who is hurt.
            who: Who,
            /// How much.
            amount: f64,
            /// What the event `damaged` carries as `data`. It may be `Value::Nil`.
            data: Value,
        }
        /// Changes the map.
        SetTile = "set_tile" {
            /// Where.
            at: Place,
            /// A character of the map's legend, or a table such as `{ door = true, locked = true }`.
            tile: Value,
        }
        /// Makes a noise, which NPCs get as the event `heard`.
        Noise = "noise" {
            /// Where.
            at: Place,
            /// How far it carries, in px.
            range: f32,
            /// What the event carries as `data`. It may be `Value::Nil`.
            data: Value,
        }
        /// Adds an NPC, or a group.
        Spawn = "spawn" {
            /// What to add.
            npc: Box<BodySpec>,
        }
        /// Removes a body.
        Despawn = "despawn" {
            /// Who leaves.
            who: Who,
        }
    }
}

type Reader = fn(&mut Fields<'_>) -> Option<Input>;

impl Input {
    /// Whether its numbers are in range and its places exist.
    pub(crate) fn check(&self, map: &Map) -> Result<(), Problems> {
        if let Some(Who::Id(name) | Who::Tag(name)) = self.who() {
            all_of([("who", fields::check_name(name))])?;
        }
        match self {
            Self::WalkTo { to, .. } | Self::Teleport { to, .. } => {
                all_of([("to", check_place(to, map).map(drop))])
            }
            Self::Move { direction, .. } => all_of([("direction", check_point(*direction))]),
            Self::Stop { .. } | Self::Drop { .. } | Self::Despawn { .. } => Ok(()),
            Self::Jump { speed, .. } => all_of([("speed", within(speed.unwrap_or(0.0), SPEED))]),
            Self::Report { at, .. } => all_of([("at", check_point(*at))]),
            Self::Set { params, .. } => all_of([("params", fields::check_params(params))]),
            Self::SetBody { body, params, .. } => {
                BodyKeys::check(body).map_err(|all| fields::under("body", all))?;
                all_of([("params", fields::check_params(params))])
            }
            Self::Send { event, data, .. } => {
                all_of([("event", fields::check_name(event)), ("data", fields::check_data(data))])
            }
            Self::Damage { amount, data, .. } => {
                all_of([("amount", within(*amount, AMOUNT)), ("data", fields::check_data(data))])
            }
            Self::SetTile { at, tile } => all_of([
                ("at", check_on_map(at, map)),
                ("tile", map.tile_from_value(tile).map(drop)),
            ]),
            Self::Noise { at, range, data } => all_of([
                ("at", check_place(at, map).map(drop)),
                ("range", within(*range, 0.0..=MAX_DISTANCE)),
                ("data", fields::check_data(data)),
            ]),
            Self::Spawn { npc } => npc.check(map).map_err(|all| fields::under("npc", all)),
        }
    }

    /// The bodies that it is for, unless it is for the world.
    pub(crate) fn who(&self) -> Option<&Who> {
        self.key_of_type()
    }

    /// Ranges and places are left to [`Self::check`].
    pub(crate) fn from_value(value: &Value) -> Result<Self, Problems> {
        Fields::wholly(value, Self::read)
    }

    /// What can follow `do`, each with its reader.
    pub(crate) fn actions() -> Vec<(&'static str, Reader)> {
        let mut actions = Self::READERS.to_vec();
        actions.dedup_by_key(|(name, _)| *name);
        actions.iter_mut().filter(|(name, _)| *name == "set").for_each(|it| it.1 = Self::read_set);
        actions
    }

    /// Two variants are written as `set`, and only one has a `body`.
    fn read_set(fields: &mut Fields<'_>) -> Option<Self> {
        if !fields.has("body") {
            fields.require("params");
        }
        let who = fields.field::<Who, _>("who", Who::read);
        let params = fields.optional("params", fields::table).unwrap_or_default();
        Some(match fields.optional("body", fields::table) {
            Some(body) => Self::SetBody { who: who?, body, params },
            None => Self::Set { who: who?, params },
        })
    }

    /// For either kind of `set`, the params that it changes. A `set` of keys alone has none.
    pub(crate) fn params(&self) -> Option<&Table> {
        match self {
            Self::Set { params, .. } => Some(params),
            Self::SetBody { params, .. } => Some(params).filter(|params| !params.is_empty()),
            _ => None,
        }
    }

    pub(crate) fn read(fields: &mut Fields<'_>) -> Option<Self> {
        let reader =
            fields.required("do", |value| fields::choice(value, "action", &Self::actions()));
        if reader.is_none() {
            fields.ignore_the_rest();
        }
        reader?(fields)
    }

    /// The table that [`Self::from_value`] reads back as the same input.
    pub(crate) fn to_value(&self) -> Value {
        let (action, mut table) = self.to_table();
        table.insert("do", action);
        table.into()
    }
}

impl Serialize for Input {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        self.to_value().serialize(out)
    }
}

impl<'de> Deserialize<'de> for Input {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        Self::from_value(&Value::deserialize(input)?)
            .map_err(|problems| D::Error::custom(fields::first(problems)))
    }
}
