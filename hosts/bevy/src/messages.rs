//! What goes into a tick, and what comes out.

use std::ops::Deref;

use bevy_ecs::prelude::{Entity, Message, World};
use npcsim::{Error, Event, Input};

/// An input for the next tick. A bad one gives a [`SimError`], and the others still count.
#[derive(Message, Clone, Debug)]
pub struct SimInput(pub Input);

/// Something that happened in a tick, or in loading. Match on its [`kind`](Event::kind).
#[derive(Message, Clone, Debug)]
#[non_exhaustive]
pub struct SimEvent {
    /// The body's entity, which after `Removed` is already despawned. Flocks and the world have none.
    pub entity: Option<Entity>,
    /// What happened.
    pub event: Event,
}

impl Deref for SimEvent {
    type Target = Event;

    fn deref(&self) -> &Event {
        &self.event
    }
}

/// An input was refused, or a tick failed. Its [`kind`](Error::kind) says which. It is logged too.
#[derive(Message, Clone, Debug)]
pub struct SimError(pub Error);

pub(crate) fn report(world: &mut World, error: Error) {
    log::error!("{error}");
    world.write_message(SimError(error));
}
