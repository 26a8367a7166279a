//! How Lua refers to the game's things.
//!
//! A handle is a light userdata that holds a serial number and a tag. It needs no allocation,
//! compares and saves as a number, and can outlive its body.

use crate::value::Name;
use crate::world::{Actor, Serial, World};

/// What a handle stands for. Saves hold the packed numbers, so they never change.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Handle {
    Body(Serial),
    Params(Serial),
    World,
    Meters(Serial),
}

impl Handle {
    #[inline]
    pub fn pack(self) -> usize {
        match self {
            Self::Body(serial) => (serial.0 as usize) << 2,
            Self::Params(serial) => (serial.0 as usize) << 2 | 1,
            Self::World => 2,
            Self::Meters(serial) => (serial.0 as usize) << 2 | 3,
        }
    }

    #[inline]
    pub fn unpack(handle: usize) -> Self {
        match (Serial((handle >> 2) as u32), handle & 3) {
            (serial, 0) => Self::Body(serial),
            (serial, 1) => Self::Params(serial),
            (serial, 3) => Self::Meters(serial),
            _ => Self::World,
        }
    }
}

#[inline]
pub(crate) fn of_body(actor: Actor) -> usize {
    Handle::Body(actor.serial).pack()
}

/// The id of a handle's body, if it is still in the world.
pub(crate) fn id(world: &World, handle: usize) -> Option<Name> {
    let Handle::Body(serial) = Handle::unpack(handle) else { return None };
    Some(world.roster.id(world.roster.by_serial(serial)?).clone())
}

/// The handle of the body with an id, if it is in the world.
pub(crate) fn of_id(world: &World, id: &str) -> Option<usize> {
    world.roster.by_id(id).map(of_body)
}
