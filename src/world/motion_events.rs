//! Turning what happened in motion into the world's events.

use super::components::{Ending, Life, OrderOwner, OrderState, Post};
use super::parts::World;
use super::{links, orders, tiles};
use crate::motion::{MotionEvent, MoveMode, Order, Status};
use crate::nav::NavGrid;
use crate::value::{Name, Value};

/// Motion's events are about each body's latest order, so this must come before any script can
/// give another.
pub(crate) fn report(world: &mut World, nav: &NavGrid) {
    let events: Vec<MotionEvent> = world.motion.drain_events().collect();
    for event in events {
        report_one(world, nav, event);
    }
}

/// `None` if a body that it names has gone.
fn report_one(world: &mut World, nav: &NavGrid, event: MotionEvent) -> Option<()> {
    let at = |world: &World, slot| Value::from(world.motion.position(slot));
    match event {
        MotionEvent::Arrived(who) => {
            orders::end_walk(world, world.roster.by_slot(who)?, Ending::Arrived)
        }
        MotionEvent::Blocked(who) => {
            orders::end_walk(world, world.roster.by_slot(who)?, Ending::Blocked)
        }
        MotionEvent::Unreachable(who) => {
            orders::report_unreachable(world, nav, world.roster.by_slot(who)?)
        }
        MotionEvent::Bumped { who, other } => {
            let id = world.roster.id(world.roster.by_slot(other)?).clone();
            let data =
                [("at", at(world, who)), ("other", id.into()), ("other_at", at(world, other))];
            world.report(world.roster.by_slot(who)?, "bumped", data);
        }
        MotionEvent::Repathed { who, length } => {
            let data = Value::table([("at", at(world, who)), ("length", length.into())]);
            world.report_on_order(world.roster.by_slot(who)?, "repathed", data);
        }
        MotionEvent::DoorOpened { who, cell } => {
            tiles::report(world, nav.grid(), &[cell]);
            let door = nav.grid().centre(cell);
            world.report(world.roster.by_slot(who)?, "door_opened", [("at", door.into())]);
        }
        MotionEvent::Link { who, link, has_left } => {
            links::report(world, world.roster.by_slot(who)?, link, has_left);
        }
        MotionEvent::NoWay { who, why } => {
            let (actor, why) = (world.roster.by_slot(who)?, super::platforms::describe(why));
            orders::end_walk_with(world, actor, orders::unreachable(nav), why);
        }
        MotionEvent::Jumped { who, at } => {
            world.report(world.roster.by_slot(who)?, "jumped", [("at", at.into())]);
        }
        MotionEvent::Landed { who, at, speed } => {
            let data = [("at", at.into()), ("speed", speed.into())];
            world.report(world.roster.by_slot(who)?, "landed", data);
        }
        MotionEvent::HitWall { who, at } => {
            let actor = world.roster.by_slot(who)?;
            // A player at the controls runs into walls all the time, and that is no news.
            let is_steered = world.get::<OrderState>(actor).owner() == OrderOwner::Input
                && matches!(world.motion.order(who), Order::Move { .. })
                && world.motion.definition(who).solid;
            if !is_steered {
                world.report(actor, "hit_wall", [("at", at.into())]);
            }
        }
        MotionEvent::Fell(who) => {
            let actor = world.roster.by_slot(who)?;
            if !world.get::<Life>(actor).leaving {
                world.report(actor, "fell", [("at", at(world, who))]);
                world.queue_removal(actor);
            }
        }
    }
    Some(())
}

/// Sends `displaced` to each body that stood at its post, and has been moved off it by something
/// other than an order or gravity.
pub(crate) fn report_displacements(world: &mut World) {
    /// How near its post a body counts as there, in px.
    const AT_POST: f32 = 1.0;
    /// Ticks between checks.
    const INTERVAL: u32 = 32;
    if !world.time.tick().is_multiple_of(INTERVAL) {
        return;
    }
    let World { components, roster, motion, events, .. } = world;
    let mut posts = components.view::<&mut Post>();
    for &actor in roster.all() {
        let slot = actor.slot.filter(|slot| motion.mode(*slot) == MoveMode::TopDown);
        let Some((slot, post)) = slot.and_then(|slot| Some((slot, posts.get_mut(actor.entity)?)))
        else {
            continue;
        };
        let there = motion.position(slot).distance_squared(post.at) <= AT_POST * AT_POST;
        if there || (post.occupied && motion.status(slot) != Status::GivingWay) {
            post.occupied = there;
            if !there && *motion.order(slot) == Order::Stand {
                events.send(actor.serial, Name::new_static("displaced"), Value::Nil);
            }
        }
    }
}
