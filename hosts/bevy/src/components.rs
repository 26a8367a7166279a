//! What an entity knows of its body.

use bevy_ecs::prelude::Component;
use bevy_math::Vec2;
use bevy_transform::components::Transform;
use npcsim::{BodyId, BodySpec, Facing, Name, Status};

/// A point or a direction of Bevy's, as the map has it, with y down.
pub fn to_map(point: Vec2) -> npcsim::Vec2 {
    npcsim::Vec2::new(point.x, -point.y)
}

/// A point or a direction of the map's, as Bevy has it, with y up.
pub fn from_map(point: npcsim::Vec2) -> Vec2 {
    Vec2::new(point.x, -point.y)
}

/// The plugin gives each body an entity with this, and despawns the entity when the body leaves.
/// Despawning the entity removes the body on the next tick.
///
/// The plugin sets the x and y of its `Transform`, and leaves the rest to the game. The map's origin
/// is that of the entity's parent, if it has one.
#[derive(Component, Clone, Debug, PartialEq)]
#[require(Transform, Row)]
#[non_exhaustive]
pub struct Body {
    /// What inputs and questions take. A rollback may change it.
    pub handle: BodyId,
    /// Its name, such as `rat_12`.
    pub id: Name,
    /// The id of the table that spawned it, such as `rat`.
    pub group: Name,
    /// The radius of its circle when it was spawned.
    pub radius: f32,
}

impl From<npcsim::Body<'_>> for Body {
    fn from(body: npcsim::Body<'_>) -> Self {
        let (id, group) = (body.id.clone(), body.group.clone());
        Self { handle: body.handle, id, group, radius: body.radius }
    }
}

/// Where a body was last found in the simulation's arrays.
#[derive(Component, Default)]
pub(crate) struct Row {
    pub handle: u32,
    pub index: u32,
}

/// Gives this entity a body on the next tick, when a [`Body`] takes its place. If the body is
/// refused, there is a [`SimError`](crate::SimError) or the event `Refused`, and no `Body`.
///
/// The bodies of a spec with a `count` get entities of their own.
#[derive(Component, Clone, Debug)]
pub struct SpawnBody(pub BodySpec);

/// The game moves this body, as with its own physics. The plugin reads its `Transform` before each
/// tick, and never writes it.
#[derive(Component, Clone, Copy, Debug, Default)]
pub struct Reported;

/// Add it to a body's entity, and each tick fills it in.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Motion {
    /// In px/s.
    pub velocity: Vec2,
    /// The way it faces exactly, as a vector of any length.
    pub heading: Vec2,
    /// The way it faces on the screen, to the nearest eighth of a turn.
    pub facing: Facing,
    /// What it is doing about its order.
    pub status: Status,
}

/// Its behaviour's state, such as `chase`. Add it to a body's entity, and each tick fills it in. It
/// counts as `Changed` only when it differs.
#[derive(Component, Clone, Debug, Default, PartialEq, Eq)]
pub struct BehaviourState(pub Name);

/// Add it to a body's entity, and each tick fills it in. To take some away, send `Input::Damage`.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
pub struct Health(pub f64);
