//! Harm, death and despawning.

use super::components::Life;
use super::parts::World;
use super::roster::Actor;
use crate::math::Digest;
use crate::value::Value;

pub(crate) fn hurt(world: &mut World, actor: Actor, amount: f64, by: Option<Actor>, data: &Value) {
    let life = *world.get::<Life>(actor);
    if life.leaving || actor.slot.is_none() {
        return;
    }
    let health = (life.health - amount).max(0.0);
    let facts = [("amount", amount.into()), ("by", world.id_value(by)), ("health", health.into())];
    world.report_with(actor, "damaged", facts, data);
    set(world, actor, health, by);
}

/// At 0 the body dies.
pub(crate) fn set(world: &mut World, actor: Actor, health: f64, by: Option<Actor>) {
    world.events.hash(Digest::default().float(health).0);
    let life = world.get_mut::<Life>(actor);
    life.health = health;
    if health <= 0.0 && !life.leaving {
        world.report(actor, "died", [("by", world.id_value(by))]);
        world.queue_removal(actor);
    }
}

/// Takes a body out of the world on the next tick, without its dying. Returns false if it was
/// leaving already.
pub(crate) fn despawn(world: &mut World, actor: Actor) -> bool {
    let stays = !world.get::<Life>(actor).leaving;
    if stays {
        world.report(actor, "despawned", []);
        world.queue_removal(actor);
    }
    stays
}
