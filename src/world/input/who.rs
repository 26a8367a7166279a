//! Whom an input or a message is for.

use crate::value::{Field, Fields, Name, Problems, Value, fields};
use crate::world::roster::{Actor, BodyId, PLAYER, Roster, Serial};

/// The bodies that an [`Input`](crate::Input) is for. They are looked up when it fires.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Who {
    /// The body with the id `player`, or else the only player.
    #[default]
    Player,
    /// The body with this id.
    Id(Name),
    /// Every body with this tag.
    Tag(Name),
    /// The body with this handle, or nobody if it has left the world.
    Handle(BodyId),
}

impl From<&str> for Who {
    fn from(id: &str) -> Self {
        if id == PLAYER { Self::Player } else { Self::Id(id.into()) }
    }
}

impl From<BodyId> for Who {
    fn from(handle: BodyId) -> Self {
        Self::Handle(handle)
    }
}

impl Who {
    /// Those of them who are in the world, by serial.
    pub(crate) fn select(&self, roster: &Roster) -> Vec<Actor> {
        match self {
            Self::Player => roster.default_player().into_iter().collect(),
            Self::Id(id) => roster.by_id(id).into_iter().collect(),
            Self::Tag(tag) => roster.tagged(tag).collect(),
            Self::Handle(handle) => roster.by_serial((*handle).into()).into_iter().collect(),
        }
    }
}

impl Field for Who {
    fn read(value: &Value) -> Result<Self, Problems> {
        match value {
            Value::Table(table) if table.get("handle").is_some() => Fields::wholly(value, |f| {
                f.required("handle", u32::read).map(|number| Self::Handle(Serial(number).into()))
            }),
            Value::Table(_) => {
                Fields::wholly(value, |f| f.required("tag", fields::name).map(Self::Tag))
            }
            Value::Text(_) | Value::Body(_) => Ok(fields::name(value)?.as_str().into()),
            _ => Err(fields::expected("an id or { tag = \"name\" }", value).into()),
        }
    }

    fn write(&self) -> Value {
        match self {
            Self::Player => PLAYER.into(),
            Self::Id(id) => id.clone().into(),
            Self::Tag(tag) => Value::table([("tag", tag.clone().into())]),
            Self::Handle(handle) => Value::table([("handle", handle.to_bits().into())]),
        }
    }

    fn when_missing() -> Option<Self> {
        Some(Self::Player)
    }
}
