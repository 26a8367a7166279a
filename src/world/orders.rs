//! Giving orders, cancelling them and putting them aside.

use super::components::{Ending, OrderOwner, OrderState, Post, Walk};
use super::owner::Owners;
use super::parts::World;
use super::roster::{Actor, Serial};
use crate::math::Vec2;
use crate::motion::{Argument, Order, Slot, Sweep, Target};
use crate::nav::NavGrid;
use crate::save::{ArgumentRecord, OrderRecord};
use crate::value::{Name, Value};

/// Any order but a walk.
pub(crate) fn give(world: &mut World, actor: Actor, order: Order, owner: OrderOwner) {
    let Some(slot) = actor.slot else { return };
    replace(world.get_mut(actor), None, owner);
    world.motion.set_order(slot, order);
}

fn replace(state: &mut OrderState, walk: Option<Walk>, owner: OrderOwner) {
    state.owner = owner;
    state.walk = walk;
    state.ending = None;
    state.own_speed = walk.is_some_and(|walk| walk.speed.is_none());
    state.direction = None;
    // A script that heard how its last order ended would replace the input's with its next.
    state.cancelled = state.cancelled.wrapping_add(u32::from(owner == OrderOwner::Input));
}

/// Notes that the order just given goes at the body's own speed. For a `move`, `direction` is its
/// velocity at a speed of 1.
pub(crate) fn note_own_speed(world: &mut World, actor: Actor, direction: Option<Vec2>) {
    let state = world.get_mut::<OrderState>(actor);
    state.own_speed = true;
    state.direction = direction;
}

/// Brings an order that goes at the body's own speed up to date with it.
pub(super) fn follow_own_speed(world: &mut World, actor: Actor) {
    let (Some(slot), state) = (actor.slot, *world.get::<OrderState>(actor)) else { return };
    let speed = world.motion.definition(slot).speed;
    let order = match (world.motion.order(slot), state.direction) {
        (Order::Move { .. }, Some(direction)) => Order::Move { velocity: direction * speed },
        (order, _) if state.own_speed || matches!(order, Order::Drive { .. }) => {
            order.at_speed(speed)
        }
        _ => return,
    };
    world.motion.change_speed(slot, order);
}

/// Sends a body somewhere, facing the way it walks. Returns whether that changed its order.
///
/// `repeated` is for a caller that asks for the same again and again. For it, a walk that has
/// arrived, or that found no path on the map as it still is, does not start again.
#[inline]
pub(crate) fn walk(
    world: &mut World,
    nav: &NavGrid,
    actor: Actor,
    walk: Walk,
    owner: OrderOwner,
    repeated: bool,
) -> bool {
    let Some(slot) = actor.slot else { return false };
    let state = world.get_mut::<OrderState>(actor);
    let is_final = |ending| ending == Ending::Arrived || ending == unreachable(nav);
    let same = state.walk == Some(walk) && state.ending.is_none_or(|it| repeated && is_final(it));
    let stops_facing = state.keeps_facing && !(same && state.ending.is_some());
    state.owner = owner;
    state.keeps_facing &= !stops_facing;
    if !same {
        replace(state, Some(walk), owner);
        let speed = walk.speed.unwrap_or_else(|| world.motion.definition(slot).speed);
        let Walk { to, reach, nearest, .. } = walk;
        world.motion.set_order(slot, Order::GoTo { to, reach, speed, nearest });
    }
    if stops_facing {
        world.motion.face(slot, None);
    }
    !same
}

/// Keeps a body facing a target, or with none, ends that. A standing body's facing belongs to
/// `owner` as an order would.
pub(crate) fn face(world: &mut World, actor: Actor, target: Option<Target>, owner: OrderOwner) {
    let Some(slot) = actor.slot else { return };
    world.motion.face(slot, target);
    let stands = *world.motion.order(slot) == Order::Stand;
    let state = world.get_mut::<OrderState>(actor);
    state.keeps_facing = target.is_some();
    if stands {
        state.owner = owner;
    }
}

/// Turns a body to a direction, and keeps it so as [`face`] does. One that paces only turns round.
pub(crate) fn face_direction(world: &mut World, actor: Actor, direction: Vec2, owner: OrderOwner) {
    let Some(slot) = actor.slot else { return };
    face(world, actor, None, owner);
    world.motion.set_facing(slot, direction);
    if !matches!(world.motion.order(slot), Order::Pace { .. }) {
        world.motion.hold_facing(slot, direction);
        world.get_mut::<OrderState>(actor).keeps_facing = true;
    }
}

/// Begins a sweep of so many degrees and seconds, or ends it. Repeating one changes nothing.
pub(crate) fn sweep(world: &mut World, actor: Actor, swing: Option<(f32, f32)>, owner: OrderOwner) {
    let Some(slot) = actor.slot else { return };
    world.get_mut::<OrderState>(actor).sweep_owner = swing.map(|_| owner);
    if world.motion.sweep(slot).map(|it| (it.degrees, it.seconds)) != swing {
        let sweep = swing.map(|(degrees, seconds)| Sweep { degrees, seconds, ticks: 0 });
        world.motion.set_sweep(slot, sweep);
    }
}

/// Puts a body and its post at a point, or as near as walls allow. Returns whether its order is an
/// input's, which the caller ends.
pub(crate) fn teleport(world: &mut World, nav: &NavGrid, actor: Actor, to: Vec2) -> bool {
    let Some(slot) = actor.slot else { return false };
    world.move_one(slot, |motion| motion.teleport(slot, to, nav));
    world.get_mut::<Post>(actor).at = world.motion.position(slot);
    forget_finished_walk(world, actor);
    world.get::<OrderState>(actor).owner == OrderOwner::Input
}

/// Call after moving a body by other means than its order, so that it walks back if asked to.
pub(crate) fn forget_finished_walk(world: &mut World, actor: Actor) {
    let state = world.get_mut::<OrderState>(actor);
    state.walk = state.walk.filter(|_| state.ending.is_none());
}

/// Moves a body's post, and tells its script.
pub(crate) fn move_post(world: &mut World, actor: Actor, to: Vec2) {
    if std::mem::replace(&mut world.get_mut::<Post>(actor).at, to) != to {
        world.events.send(actor.serial, Name::new_static("displaced"), Value::Nil);
    }
}

pub(crate) fn jump(world: &mut World, slot: Slot, speed: Option<f32>) {
    /// How many tiles high a jump goes if it names no speed.
    const HEIGHT: f32 = 2.5;
    let usual = world.motion.jump_speed(slot, HEIGHT, world.map.places.tile_size.y);
    world.motion.jump(slot, speed.unwrap_or(usual));
}

/// Stops a body whose order came from one of `owners`, and drops the order's
/// undelivered events. Returns whether it did. A sweep of theirs ends too.
pub(crate) fn cancel(world: &mut World, actor: Actor, owners: Owners) -> bool {
    let Some(slot) = actor.slot else { return false };
    // A player does not stop obeying the controls because its script has changed state.
    let moves = *world.motion.order(slot) != Order::Stand;
    let is_steered = moves && world.roster.players().contains(&actor);
    let state = world.get_mut::<OrderState>(actor);
    let lets_go = state.owner.is_within(owners);
    let owned = lets_go && !(is_steered && state.owner == OrderOwner::Input);
    let ends_sweep = state.sweep_owner.take_if(|owner| owner.is_within(owners)).is_some();
    if owned {
        let (cancelled, sweep_owner) = (state.cancelled.wrapping_add(1), state.sweep_owner);
        // A tree that asks again for a walk that is over can then be told so.
        let ending = state.ending.filter(|_| owners.are_branches());
        let walk = ending.and(state.walk);
        *state = OrderState { cancelled, sweep_owner, walk, ending, ..OrderState::default() };
        world.motion.set_order(slot, Order::Stand);
    }
    if lets_go {
        world.motion.face(slot, None);
    }
    if ends_sweep {
        world.motion.set_sweep(slot, None);
    }
    owned
}

pub(crate) fn report_unreachable(world: &mut World, nav: &NavGrid, actor: Actor) {
    end_walk(world, actor, unreachable(nav));
}

pub(super) fn unreachable(nav: &NavGrid) -> Ending {
    Ending::Unreachable(nav.revision() as u32)
}

pub(super) fn end_walk(world: &mut World, actor: Actor, ending: Ending) {
    end_walk_with(world, actor, ending, Vec::new());
}

/// `more` joins the event's data.
pub(super) fn end_walk_with(
    world: &mut World,
    actor: Actor,
    ending: Ending,
    more: Vec<(&str, Value)>,
) {
    let at = world.position(actor);
    let state = world.get_mut::<OrderState>(actor);
    state.ending = Some(ending);
    let is_short = ending == Ending::Arrived && state.walk.is_some_and(|walk| walk.to != at);
    let at = is_short.then(|| ("at", at.into()));
    let input = (state.owner == OrderOwner::Input).then_some(("input", true.into()));
    let to = state.walk.map(|walk| ("to", walk.to.into()));
    world.report_on_order(
        actor,
        ending.name(),
        Value::table(at.into_iter().chain(input).chain(to).chain(more)),
    );
}

/// A body's order with its bodies named by serial, so that it stays valid while it is put aside.
pub(crate) fn store(world: &World, slot: Slot) -> OrderRecord {
    let order = world.motion.order(slot);
    let mut record = OrderRecord {
        name: Name::new_static(order.name().unwrap_or_default()),
        ..Default::default()
    };
    order.each_argument(|key, argument| {
        record
            .arguments
            .extend(store_argument(world, argument).map(|it| (Name::new_static(key), it)));
    });
    record
}

/// Gives a stored order again. One about a body that has gone becomes standing still.
pub(crate) fn restore(world: &mut World, slot: Slot, record: &OrderRecord) {
    let argument = |key: &str| {
        let (_, argument) = record.arguments.iter().find(|(name, _)| name == key)?;
        restore_argument(world, *argument)
    };
    let order = Order::from_arguments(&record.name, &argument).unwrap_or_default();
    world.motion.set_order(slot, order);
    if let Some(actor) = world.roster.by_slot(slot) {
        follow_own_speed(world, actor);
    }
}

pub(super) fn store_argument(world: &World, argument: Argument) -> Option<ArgumentRecord> {
    Some(match argument {
        Argument::Number(number) => ArgumentRecord::Number(number),
        Argument::Target(Target::Point(point)) => ArgumentRecord::Point(point.into()),
        Argument::Target(Target::Body(slot)) => {
            ArgumentRecord::Body(world.roster.by_slot(slot)?.serial.0)
        }
    })
}

pub(super) fn restore_argument(world: &World, record: ArgumentRecord) -> Option<Argument> {
    Some(match record {
        ArgumentRecord::Number(number) => {
            Argument::Number(Some(number).filter(|it| it.is_finite())?)
        }
        ArgumentRecord::Point(point) => {
            Argument::Target(Target::Point(Some(Vec2::from(point)).filter(|it| it.is_finite())?))
        }
        ArgumentRecord::Body(serial) => {
            Argument::Target(Target::Body(world.roster.by_serial(Serial(serial))?.slot?))
        }
    })
}

/// A body's order in words: `go_to [304, 48] at 100 px/s, to 20 px`.
pub(crate) fn describe(world: &World, slot: Slot) -> String {
    let order = world.motion.order(slot);
    let (mut targets, mut speed, mut distance) = (String::new(), String::new(), String::new());
    order.each_argument(|key, argument| match (key, argument) {
        (_, Argument::Target(Target::Point(Vec2 { x, y }))) => targets += &format!(" [{x}, {y}]"),
        (_, Argument::Target(Target::Body(other))) => {
            targets +=
                &format!(" {}", world.roster.by_slot(other).map_or("", |it| world.roster.id(it)));
        }
        ("speed", Argument::Number(number)) => speed = format!(" at {number} px/s"),
        ("reach" | "distance", Argument::Number(px)) if px > 0.0 => {
            distance = format!(", to {px} px")
        }
        (_, Argument::Number(_)) => {}
    });
    format!("{}{targets}{speed}{distance}", order.name().unwrap_or("none"))
}
