//! What each order asks of a body on a platform.

use super::body::{GroundState, tiles_of};
use super::state::SideView;
use super::stride::{Limit, Stride};
use crate::math::Vec2;
use crate::motion::bodies::store::Bodies;
use crate::motion::order::Order;
use crate::motion::slot::Slot;
use crate::motion::steering::Flow;
use crate::motion::{partition, reach};
use crate::nav::NavGrid;
use crate::nav::platforms::SKIN;

/// What its route or else its order asks for in this tick, at the pace of the ground.
pub(super) fn stride(side: &mut SideView, bodies: &Bodies, nav: &NavGrid, slot: Slot) -> Stride {
    let (at, state) = (bodies.position(slot), side.state(slot));
    let is_paced = nav.has_paces() && (state.ground == GroundState::Ground || state.on_ladder);
    let pace =
        if is_paced { tiles_of(bodies, slot, nav.grid()).pace(at, state.radius) } else { 1.0 };
    let stride = match state.journey.as_ref().and_then(|journey| journey.aim) {
        Some(aim) => {
            let speed = bodies.order(slot).travel().map_or(0.0, |it| it.speed);
            Stride::to(aim - at.x, speed * bodies.dt())
        }
        None if state.leaves_ledges || state.walk_range.is_some() => {
            desired_step(side, bodies, nav, slot)
        }
        None => Stride::NONE,
    };
    Stride { step: stride.step * pace, ..stride }
}

/// What the order asks for in this tick.
fn desired_step(side: &mut SideView, bodies: &Bodies, nav: &NavGrid, slot: Slot) -> Stride {
    let (at, dt) = (bodies.position(slot), bodies.dt());
    let state = side.state_mut(slot);
    if state.heading == 0.0 {
        state.heading = if bodies.facing(slot).x < 0.0 { -1.0 } else { 1.0 };
    }
    let (heading, radius) = (state.heading, state.radius);
    // Towards a point, until within `reach` of it, or `or_else` of it if it is too high or low.
    let approach = |to: Vec2, reach: f32, or_else: f32, speed: f32| {
        let Vec2 { x, y } = to - at;
        let gap = if y.abs() < reach { (reach * reach - y * y).sqrt() } else { or_else };
        Stride::to((x.abs() - gap).max(0.0).copysign(x), speed * dt)
    };
    // A reach does not count through a wall.
    let seen = |to: Vec2, reach: f32, speed: f32| {
        let is_far = at.distance(to) > reach + speed * dt;
        if is_far || reach::has_view(bodies, slot, to, nav) { reach } else { 0.0 }
    };
    match *bodies.order(slot) {
        Order::Stand => Stride::NONE,
        Order::Pace { speed } => Stride::endless(heading * speed * dt),
        Order::Move { velocity } => Stride::endless(velocity.x * dt),
        Order::GoTo { to, reach, speed, .. } => approach(to, seen(to, reach, speed), 0.0, speed),
        Order::Follow { who, reach, speed, .. } => {
            let (to, touching) = (bodies.position(who), radius + side.state(who).radius);
            // It aims a little too near, so that it bumps.
            let stride = approach(to, seen(to, reach, speed).max(touching - SKIN), touching, speed);
            // It brakes for where the other could stop, or it would never catch one that runs.
            let theirs = (bodies.velocity(who).x * dt * stride.step.signum()).max(0.0);
            let lead = Limit::of(bodies, slot).map_or(0.0, |it| it.braking_distance(theirs));
            Stride { room: stride.room + lead, ..stride }
        }
        Order::Flee { from, distance, speed } | Order::KeepAway { from, distance, speed } => {
            let away = at - bodies.locate(from);
            let sign = if away.x == 0.0 { heading } else { away.x.signum() };
            Stride::endless(if away.length() < distance { sign * speed * dt } else { 0.0 })
        }
        Order::Drive { speed } => Stride::endless(side.state(slot).driven.capped(speed).x * dt),
        Order::Steer { ref steering } => {
            let boid = |slot| bodies.boid(slot);
            let mut others = Vec::new();
            side.nearby(at, steering.neighbour_range(), |other, _| {
                if other != slot && partition::can_meet(bodies, slot, other, nav) {
                    others.push(boid(other));
                }
            });
            let locate = |target| bodies.locate(target);
            Stride::endless(
                steering.velocity(boid(slot), &others, &locate, Flow::Straight, dt).x * dt,
            )
        }
    }
}
