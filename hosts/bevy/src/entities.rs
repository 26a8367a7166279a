//! Keeps one entity for each body.

use std::collections::{BTreeMap, BTreeSet};
use std::mem;

use bevy_ecs::prelude::{Entity, On, Query, Remove, ResMut, Resource, With, World};
use bevy_math::Vec3Swizzles;
use bevy_transform::components::Transform;
use npcsim::{BodyId, EventKind, Input, Name, Simulation};

use crate::components::{Body, Reported, Row, SpawnBody, from_map, to_map};
use crate::messages::SimEvent;

/// The bodies that have lost their entities since the last tick.
#[derive(Resource, Default)]
pub(crate) struct Departures(Vec<(Name, Entity)>);

pub(crate) fn note_departure(
    removal: On<Remove, Body>,
    bodies: Query<&Body>,
    mut departures: ResMut<Departures>,
) {
    departures.0.extend(bodies.get(removal.entity).map(|body| (body.id.clone(), removal.entity)));
}

#[derive(Default)]
pub(crate) struct Entities {
    by_handle: BTreeMap<BodyId, Entity>,
    /// Those that have asked for a body in this tick, by its id.
    waiting: BTreeMap<Name, Entity>,
}

impl Entities {
    pub fn get(&self, handle: BodyId) -> Option<Entity> {
        self.by_handle.get(&handle).copied()
    }

    /// What the game has done to entities since the last tick, as inputs.
    pub fn inputs(&mut self, world: &mut World, sim: &Simulation) -> Vec<Input> {
        let (mut inputs, mut leaving) = (Vec::new(), BTreeSet::new());
        for (id, entity) in mem::take(&mut world.resource_mut::<Departures>().0) {
            // Those that the plugin despawned itself are no longer listed.
            if let Some(body) = sim.body(&id).filter(|body| self.get(body.handle) == Some(entity)) {
                inputs.push(Input::Despawn { who: body.handle.into() });
                leaving.insert(id);
            }
        }

        let newcomers = |query: Query<(Entity, &SpawnBody)>| {
            Vec::from_iter(query.iter().map(|(entity, it)| (entity, it.0.id.clone())))
        };
        let newcomers = world.run_system_cached(newcomers).expect("a query is always valid");
        for (number, (entity, id)) in newcomers.into_iter().enumerate() {
            // The id of a body that leaves on this tick is free on the next.
            if id.is_some_and(|id| leaving.contains(&id)) {
                continue;
            }
            let taken = world.get_entity_mut(entity).ok().and_then(|mut it| it.take::<SpawnBody>());
            let Some(SpawnBody(mut npc)) = taken else { continue };
            if npc.count.is_none() {
                let id = npc.id.get_or_insert(format!("entity_{}_{number}", sim.tick()).into());
                self.waiting.entry(id.clone()).or_insert(entity);
            }
            inputs.push(Input::Spawn { npc: npc.into() });
        }

        inputs.extend(world.run_system_cached(reports).expect("a query is always valid"));
        inputs
    }

    /// Spawns and despawns as the last tick's events say, and writes them as messages.
    pub fn follow(&mut self, world: &mut World, sim: &Simulation) {
        let mut messages = Vec::with_capacity(sim.events().len());
        for event in sim.events() {
            let mut entity = event.handle.and_then(|handle| self.get(handle));
            match (event.kind(), event.handle) {
                (EventKind::Spawned, Some(handle)) if entity.is_none() => {
                    let waiting = self.waiting.remove(&event.who);
                    entity = sim.body(handle).map(|body| self.bind(world, body, waiting));
                }
                (EventKind::Removed, Some(handle)) => {
                    _ = self.by_handle.remove(&handle).map(|entity| world.try_despawn(entity));
                }
                _ => {}
            }
            messages.push(SimEvent { entity, event: event.clone() });
        }
        self.waiting.clear();
        world.write_message_batch(messages);
    }

    /// For when events cannot tell what has changed. An entity stays if a body has its id.
    pub fn match_bodies(&mut self, world: &mut World, sim: &Simulation) {
        let known = mem::take(&mut self.by_handle).into_values();
        let mut by_id: BTreeMap<Name, Entity> =
            known.filter_map(|it| Some((world.get::<Body>(it)?.id.clone(), it))).collect();
        for body in sim.bodies() {
            self.bind(world, body, by_id.remove(body.id));
        }
        by_id.into_values().for_each(|entity| _ = world.try_despawn(entity));
    }

    /// Gives a body to `entity`, or else to a new one.
    fn bind(&mut self, world: &mut World, body: npcsim::Body, entity: Option<Entity>) -> Entity {
        let entity = entity.filter(|entity| world.get_entity(*entity).is_ok());
        let entity = entity.unwrap_or_else(|| world.spawn_empty().id());
        let mut transform = world.get::<Transform>(entity).copied().unwrap_or_default();
        transform.translation = from_map(body.position).extend(transform.translation.z);
        let row = Row { handle: body.handle.to_bits(), index: 0 };
        self.by_handle.insert(body.handle, entity);
        world.entity_mut(entity).insert((Body::from(body), row, transform));
        entity
    }
}

fn reports(bodies: Query<(&Body, &Transform), With<Reported>>) -> Vec<Input> {
    let mut bodies = Vec::from_iter(bodies);
    // Peers whose other components differ must still give the same inputs.
    bodies.sort_by_key(|(body, _)| body.handle);
    let report = |(body, transform): (&Body, &Transform)| Input::Report {
        who: body.handle.into(),
        at: to_map(transform.translation.xy()),
    };
    bodies.into_iter().map(report).collect()
}

/// Despawns the entities of an earlier simulation.
pub(crate) fn clear(world: &mut World) {
    let entities = Vec::from_iter(world.query_filtered::<Entity, With<Body>>().iter(world));
    entities.into_iter().for_each(|entity| _ = world.try_despawn(entity));
    world.resource_mut::<Departures>().0.clear();
}
