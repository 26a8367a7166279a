//! Bodies, their orders, their senses and their events. Nothing here knows of Lua.
//!
//! [`World`] holds the parts, each of which keeps its own data. The public modules are the systems:
//! functions that work on a world and, where they need the map as it is now, on its `NavGrid`.

pub(crate) mod areas;
pub(crate) mod body_keys;
pub(crate) mod claims;
mod components;
mod event;
mod events;
pub(crate) mod flock;
pub(crate) mod health;
pub(crate) mod input;
pub(crate) mod links;
pub(crate) mod motion_events;
mod motion_record;
pub(crate) mod orders;
mod owner;
mod parts;
mod passing;
pub(crate) mod paths;
pub(crate) mod placement;
mod platforms;
pub(crate) mod record;
mod roster;
pub(crate) mod senses;
mod sightings;
pub(crate) mod spots;
mod store;
mod tag_index;
pub(crate) mod tiles;
mod time;
pub(crate) mod watchdogs;

pub(crate) use self::components::{Labels, Life, OrderOwner, OrderState, Post, Walk};
pub use self::event::{Event, EventKind};
pub(crate) use self::events::Message;
pub(crate) use self::owner::{Owner, Owners};
pub(crate) use self::parts::World;
pub use self::roster::BodyId;
pub(crate) use self::roster::{Actor, DIRECTOR, PLAYER, Roster, Serial};
pub(crate) use self::sightings::Subject;
pub(crate) use self::time::Time;
