//! The one way into a running world. A timeline, a host, a page and a recording all feed the same
//! [`Input`], read by the same code.

mod facing;
mod spec;
#[cfg(test)]
mod tests;

use crate::map::{Map, Place};
use crate::math::Vec2;
pub(crate) use crate::value::fields;
use crate::value::{Name, Problem, Problems, Table, Value};
pub use facing::Facing;
pub(crate) use facing::direction;
use fields::{Fields, all_of, within};
pub use spec::{BodySpec, FlockSpec};
pub(crate) use spec::{MAX_BODIES, SPEED, THINK_RATE};

/// The largest coordinate or range, in px: beyond any map, and its square is still finite.
pub(crate) const MAX_DISTANCE: f32 = 1e8;

/// The bodies that an [`Input`] is for. They are looked up when it fires.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Who {
    /// The player.
    #[default]
    Player,
    /// The body with this id.
    Id(Name),
    /// Every body with this tag.
    Tag(Name),
}

impl From<&str> for Who {
    fn from(id: &str) -> Self {
        if id == "player" { Self::Player } else { Self::Id(id.into()) }
    }
}

impl Who {
    pub(crate) fn from_value(value: &Value) -> Result<Self, Problems> {
        match value {
            Value::Table(_) => {
                Fields::wholly(value, |f| f.required("tag", fields::name).map(Self::Tag))
            }
            Value::Text(_) | Value::Body(_) => Ok(fields::name(value)?.as_str().into()),
            _ => Err(fields::expected("an id or { tag = \"name\" }", value).into()),
        }
    }

    fn to_value(&self) -> Value {
        match self {
            Self::Player => "player".into(),
            Self::Id(id) => id.clone().into(),
            Self::Tag(tag) => Value::table([("tag", tag.clone().into())]),
        }
    }
}

/// Something done to the world from outside: one `[[input]]` of a scenario, without its `time`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Input {
    /// Walks to a place by path.
    WalkTo {
        /// Who walks.
        who: Who,
        /// Where to.
        to: Place,
    },
    /// Walks in a direction until that body's next movement input.
    Move {
        /// Who walks.
        who: Who,
        /// Which way. A length of 1 or more is full speed.
        direction: Vec2,
    },
    /// Stops walking.
    Stop {
        /// Who stops.
        who: Who,
    },
    /// Jumps, in a side view.
    Jump {
        /// Who jumps.
        who: Who,
        /// The upward speed in px/s, if not the usual one.
        speed: Option<f32>,
    },
    /// Puts a body somewhere at once.
    Teleport {
        /// Who moves.
        who: Who,
        /// Where to.
        to: Place,
    },
    /// Says where the host's own physics has moved a body. Cheap enough for every tick.
    Report {
        /// Who moved.
        who: Who,
        /// Where it is now.
        at: Vec2,
    },
    /// Changes params.
    Set {
        /// Whose params.
        who: Who,
        /// The new values. Other params stay as they are.
        params: Table,
    },
    /// Delivers an event to a behaviour.
    Send {
        /// Who receives it.
        who: Who,
        /// Its name.
        event: Name,
        /// What it carries.
        data: Value,
    },
    /// Takes health away.
    Damage {
        /// Who is hurt.
        who: Who,
        /// How much.
        amount: f64,
    },
    /// Changes the map.
    SetTile {
        /// Where.
        at: Place,
        /// A character of the map's legend, or a table such as `{ door = true, locked = true }`.
        tile: Value,
    },
    /// Makes a noise, which NPCs get as the event `heard`.
    Noise {
        /// Where.
        at: Place,
        /// How far it carries, in px of walking.
        range: f32,
    },
    /// Adds an NPC, or a group.
    Spawn {
        /// What to add.
        npc: Box<BodySpec>,
    },
    /// Removes a body.
    Despawn {
        /// Who leaves.
        who: Who,
    },
}

/// Reads the keys of one action. It asks for them all before it gives up on any.
type Action = fn(&mut Fields<'_>) -> Option<Input>;

fn who(f: &mut Fields<'_>) -> Who {
    f.optional("who", Who::from_value).unwrap_or_default()
}

fn place(f: &mut Fields<'_>, key: &'static str) -> Option<Place> {
    f.required(key, Place::from_value)
}

fn any(value: &Value) -> Result<Value, Problem> {
    Ok(value.clone())
}

/// Every value of `do`.
pub(crate) const ACTIONS: [(&str, Action); 13] = [
    ("walk_to", |f| Some(Input::WalkTo { who: who(f), to: place(f, "to")? })),
    ("move", |f| Some(Input::Move { who: who(f), direction: f.required("direction", direction)? })),
    ("stop", |f| Some(Input::Stop { who: who(f) })),
    ("jump", |f| Some(Input::Jump { who: who(f), speed: f.optional("speed", fields::float) })),
    ("teleport", |f| Some(Input::Teleport { who: who(f), to: place(f, "to")? })),
    ("report", |f| Some(Input::Report { who: who(f), at: f.required("at", fields::vector)? })),
    ("set", |f| Some(Input::Set { who: who(f), params: f.required("params", fields::table)? })),
    ("send", |f| {
        let data = f.optional("data", any).unwrap_or_default();
        Some(Input::Send { who: who(f), data, event: f.required("event", fields::name)? })
    }),
    ("damage", |f| {
        Some(Input::Damage { who: who(f), amount: f.required("amount", fields::number)? })
    }),
    ("set_tile", |f| {
        let (at, tile) = (place(f, "at"), f.required("tile", any));
        Some(Input::SetTile { at: at?, tile: tile? })
    }),
    ("noise", |f| {
        let (at, range) = (place(f, "at"), f.required("range", fields::float));
        Some(Input::Noise { at: at?, range: range? })
    }),
    ("spawn", |f| {
        let read = |value| Fields::wholly(value, |f| BodySpec::read(f, BodySpec::npc));
        Some(Input::Spawn { npc: Box::new(f.required("npc", read)?) })
    }),
    ("despawn", |f| Some(Input::Despawn { who: who(f) })),
];

impl Input {
    /// Ranges and places are left to [`Self::check`].
    pub(crate) fn from_value(value: &Value) -> Result<Self, Problems> {
        Fields::wholly(value, Self::read)
    }

    pub(crate) fn read(f: &mut Fields<'_>) -> Option<Self> {
        let action = f.required("do", |value| fields::choice(value, "action", &ACTIONS));
        if action.is_none() {
            f.ignore_the_rest();
        }
        action?(f)
    }

    /// The bodies that it is for, unless it is for the world.
    pub(crate) fn who(&self) -> Option<&Who> {
        match self {
            Self::WalkTo { who, .. }
            | Self::Move { who, .. }
            | Self::Stop { who }
            | Self::Jump { who, .. }
            | Self::Teleport { who, .. }
            | Self::Report { who, .. }
            | Self::Set { who, .. }
            | Self::Send { who, .. }
            | Self::Damage { who, .. }
            | Self::Despawn { who } => Some(who),
            Self::SetTile { .. } | Self::Noise { .. } | Self::Spawn { .. } => None,
        }
    }

    /// The table that [`Self::from_value`] reads back as the same input.
    pub(crate) fn to_value(&self) -> Value {
        let (action, mut pairs): (&str, Vec<(&str, Value)>) = match self {
            Self::WalkTo { to, .. } => ("walk_to", vec![("to", to.to_value())]),
            Self::Move { direction, .. } => ("move", vec![("direction", (*direction).into())]),
            Self::Stop { .. } => ("stop", vec![]),
            Self::Jump { speed, .. } => {
                ("jump", vec![("speed", speed.map(Value::from).unwrap_or_default())])
            }
            Self::Teleport { to, .. } => ("teleport", vec![("to", to.to_value())]),
            Self::Report { at, .. } => ("report", vec![("at", (*at).into())]),
            Self::Set { params, .. } => ("set", vec![("params", params.clone().into())]),
            Self::Send { event, data, .. } => {
                ("send", vec![("event", event.clone().into()), ("data", data.clone())])
            }
            Self::Damage { amount, .. } => ("damage", vec![("amount", (*amount).into())]),
            Self::SetTile { at, tile } => {
                ("set_tile", vec![("at", at.to_value()), ("tile", tile.clone())])
            }
            Self::Noise { at, range } => {
                ("noise", vec![("at", at.to_value()), ("range", (*range).into())])
            }
            Self::Spawn { npc } => ("spawn", vec![("npc", npc.to_value())]),
            Self::Despawn { .. } => ("despawn", vec![]),
        };
        pairs.retain(|(_, value)| *value != Value::Nil);
        pairs.push(("do", action.into()));
        pairs.extend(self.who().map(|who| ("who", who.to_value())));
        Value::table(pairs)
    }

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
            Self::Stop { .. } | Self::Despawn { .. } => Ok(()),
            Self::Jump { speed, .. } => {
                all_of([("speed", within(speed.unwrap_or(0.0), spec::SPEED))])
            }
            Self::Report { at, .. } => all_of([("at", check_point(*at))]),
            Self::Set { params, .. } => all_of([("params", fields::check_params(params))]),
            Self::Send { event, data, .. } => {
                all_of([("event", fields::check_name(event)), ("data", fields::check_data(data))])
            }
            Self::Damage { amount, .. } => all_of([("amount", within(*amount, spec::HEALTH))]),
            Self::SetTile { at, tile } => all_of([
                ("at", check_on_map(at, map)),
                ("tile", map.tile_from_value(tile).map(drop)),
            ]),
            Self::Noise { at, range } => all_of([
                ("at", check_place(at, map).map(drop)),
                ("range", within(*range, 0.0..=MAX_DISTANCE)),
            ]),
            Self::Spawn { npc } => npc.check(map).map_err(|all| fields::under("npc", all)),
        }
    }
}

fn check_point(point: Vec2) -> Result<(), Problem> {
    [point.x, point.y].into_iter().try_for_each(|n| within(n, -MAX_DISTANCE..=MAX_DISTANCE))
}

fn check_place(place: &Place, map: &Map) -> Result<Vec2, Problem> {
    if let Place::Area(rect) = place {
        [rect.min, rect.max].into_iter().try_for_each(check_point)?;
        if rect.size().x <= 0.0 || rect.size().y <= 0.0 {
            return Err(Problem::new("an area needs a width and a height above 0"));
        }
    }
    let point = map.places.point(place)?;
    check_point(point).map(|()| point)
}

fn check_on_map(place: &Place, map: &Map) -> Result<(), Problem> {
    if map.grid.contains(map.grid.cell_at(check_place(place, map)?)) {
        return Ok(());
    }
    Err(Problem::new(format!("{} is off the map", place.to_value())))
}
