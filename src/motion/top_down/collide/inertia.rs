//! Bodies that carry their velocity from tick to tick: those with an `acceleration`, and those that
//! are being pushed.
//!
//! Orders, avoidance and traffic treat them as any other, and start and stop them at once. Only
//! their move differs: it begins from their momentum, and brakes for what lies ahead.

use super::walls;
use crate::math::Vec2;
use crate::motion::bodies::body::Locomotion;
use crate::motion::bodies::extras::Momentum;
use crate::motion::bodies::route::SegmentKind;
use crate::motion::bodies::store::Bodies;
use crate::motion::definition::{MoveMode, stopping_speed};
use crate::motion::partition;
use crate::motion::slot::Slot;
use crate::motion::top_down::walk;
use crate::motion::tuning::{
    BRAKING, BRAKING_OVERRUN, BRAKING_RANGE, CORNER_DRIFT, CORNER_REACH, LANDING, WALL_GRAZE,
};
use crate::nav::NavGrid;

/// What limits the move of one such body in this tick.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Inertia {
    pub who: Slot,
    pub is_pushed: bool,
    /// In px/s².
    acceleration: f32,
    /// Its order's speed. For the move, the body's own field is raised to cover its momentum.
    speed: f32,
    /// The most at which it can stop for the bodies ahead.
    safe_speed: f32,
}

/// Gives the bodies that have momentum their velocity, and lists those that will move, by slot.
pub(crate) fn begin_tick(bodies: &mut Bodies, nav: &NavGrid, moving: &mut Vec<Inertia>) {
    moving.clear();
    let momenta = std::mem::take(&mut bodies.extras_mut().momenta);
    for (who, &Momentum { velocity, push_ticks }) in &momenta {
        let (who, is_pushed, body) = (who.slot(), push_ticks > 0, bodies.body(who.slot()));
        let rests = body.locomotion == Locomotion::Rest;
        if body.mode() == MoveMode::SideView || (rests && velocity == Vec2::ZERO && !is_pushed) {
            continue;
        }
        if rests {
            bodies.wake(who);
        }
        let acceleration = bodies.definition(who).acceleration.unwrap_or(f32::MAX);
        let speed = bodies.body(who).speed;
        bodies.set_top_speed(who, speed.max(velocity.length()));
        bodies.set_velocity(who, velocity);
        moving.push(Inertia { who, is_pushed, acceleration, speed, safe_speed: f32::MAX });
    }
    bodies.extras_mut().momenta = momenta;
    moving.sort_unstable_by_key(|it| it.who);
    for inertia in moving.iter_mut() {
        if !inertia.is_pushed && bodies.body(inertia.who).is_avoiding() {
            inertia.safe_speed = inertia.speed_for_bodies(bodies, nav);
        }
    }
}

impl Inertia {
    /// Keeps the body's velocity for the next tick. `arrived` is whether it landed on its waypoint,
    /// and the result is whether it is done with that.
    pub fn end_tick(&self, bodies: &mut Bodies, arrived: bool) -> bool {
        let (slot, who) = (self.who, bodies.identity(self.who));
        bodies.set_top_speed(slot, self.speed);
        let body = bodies.body(slot);
        let lands = arrived && !bodies.path_state(slot).homing;
        let velocity = if lands { Vec2::ZERO } else { body.velocity };
        let near = (CORNER_REACH * body.radius).max(velocity.length() * bodies.dt());
        let turns = body.distance_left() <= near && walks_on(bodies, slot);
        bodies.extras_mut().momenta.entry(who).and_modify(|it| it.velocity = velocity);
        arrived || (turns && !self.is_pushed)
    }

    /// How far it goes, at `speed`, before braking stops it.
    fn stopping_distance(&self, speed: f32, dt: f32) -> f32 {
        0.5 * speed * (speed / (BRAKING * self.acceleration) + dt)
    }

    /// As [`Body::desired_velocity`](crate::motion::bodies::body::Body::desired_velocity), but it
    /// slows for the corners and the end of its route.
    pub fn desired_velocity(&self, bodies: &mut Bodies, nav: &NavGrid, dt: f32) -> (Vec2, bool) {
        let slot = self.who;
        if bodies.body(slot).locomotion != Locomotion::Walk {
            return bodies.body_mut(slot).desired_velocity(dt);
        }
        bodies.body_mut(slot).face_waypoint();
        let (body, left) = (bodies.body(slot), bodies.body(slot).distance_left());
        let speed = self.speed_for_route(bodies, nav, dt).min(self.speed);
        if left > speed * dt + LANDING || walks_on(bodies, slot) {
            return (body.veered(body.heading) * speed, false);
        }
        (body.heading * speed.min(left.max(0.0) / dt), true)
    }

    fn speed_for_route(&self, bodies: &Bodies, nav: &NavGrid, dt: f32) -> f32 {
        let (body, path) = (bodies.body(self.who), bodies.path_state(self.who));
        let drift = CORNER_DRIFT * nav.grid().cell_size().max(2.0 * body.radius);
        let range = self.stopping_distance(self.speed, dt) + path.final_stop;
        let (mut corner, mut way) = (body.waypoint(), body.heading);
        let (mut along, mut room) = (body.position.distance(corner), f32::MAX);
        let mut stop = path.final_stop;
        for segment in path.route.segments() {
            if segment.kind != SegmentKind::Walk || along > range {
                stop = 0.0;
                break;
            }
            // A change of velocity takes as much room as stopping from that speed would.
            let onward = (segment.end - corner).unit();
            room = room.min(along + drift / onward.distance_squared(way).max(1e-6));
            along += corner.distance(segment.end);
            (corner, way) = (segment.end, onward);
        }
        // Whatever it has of a sideways velocity must be gone before it lands.
        let sideways = 2.0 * self.stopping_distance(body.velocity.cross(body.heading).abs(), 0.0);
        let quarry = bodies.quarry(self.who).filter(|_| path.homing);
        let receding = quarry.map_or(0.0, |it| bodies.velocity(it).dot(body.heading).max(0.0));
        stopping_speed(self.acceleration, room.min(along - stop - sideways), dt) + receding
    }

    /// The most at which it only brushes those in its path. Contact deals with any that are close.
    fn speed_for_bodies(&self, bodies: &Bodies, nav: &NavGrid) -> f32 {
        let (slot, me, dt) = (self.who, bodies.body(self.who), bodies.dt());
        let way = me.veered(me.heading).unit();
        // Twice its own stopping distance, since the other may be coming as fast.
        let ahead = (2.0 * self.stopping_distance(me.speed, dt)).min(BRAKING_RANGE * me.radius);
        let (centre, extent) = (me.position + way * (0.5 * ahead), 0.5 * ahead + me.radius);
        let mut speed = f32::MAX;
        bodies.within(centre, 1.001 * (extent + bodies.largest_radius()), |other, it| {
            let (to, touch) = (it.position - me.position, me.radius + it.radius);
            let depth = touch * touch - way.cross(to) * way.cross(to);
            let gap = way.dot(to) - depth.max(0.0).sqrt();
            let is_in_path = depth > 0.0
                && gap > 0.0
                && it.position.distance(centre) < extent + it.radius
                && !walk::is_chasing(bodies, slot, other);
            if is_in_path && partition::can_meet(bodies, slot, other, nav) {
                let receding = it.velocity.dot(way);
                let room = if receding < 0.0 { 0.5 * gap } else { gap };
                let own = stopping_speed(self.acceleration, room + BRAKING_OVERRUN * me.radius, dt);
                speed = speed.min(own + receding.max(0.0));
            }
        });
        speed
    }

    /// The velocity nearest to `wanted` that it can reach in `dt`. A body that finds its own way
    /// takes only one from which it can stop short of the walls.
    pub fn accelerate(&self, bodies: &Bodies, nav: &NavGrid, wanted: Vec2, dt: f32) -> Vec2 {
        let (body, most) = (bodies.body(self.who), self.acceleration * dt);
        let now = body.velocity;
        let (next, braked) =
            (now + (wanted.capped(self.safe_speed) - now).capped(most), now - now.capped(most));
        if body.locomotion < Locomotion::Steer {
            return next;
        }
        let agent = walk::agent(bodies, self.who, nav);
        let can_stop = |velocity: &Vec2| {
            let (speed, radius) = (velocity.length(), (1.0 - WALL_GRAZE) * body.radius);
            let run = 0.5 * speed * (speed / self.acceleration + dt);
            let end = body.position + velocity.unit() * run;
            let blocks = |tile| !agent.enters(tile);
            speed <= 1.01 * most
                || run < bodies.wall_gap(self.who)
                || walls::first_obstacle(
                    nav.ground(agent.terrain),
                    body.position,
                    end,
                    radius,
                    blocks,
                )
                .is_none()
        };
        [next, next.lerp(braked, 0.5)].into_iter().find(can_stop).unwrap_or(braked)
    }
}

/// Whether a walker's waypoint is only a corner, at which it need not stop.
fn walks_on(bodies: &Bodies, slot: Slot) -> bool {
    let next = bodies.path_state(slot).route.segments().first();
    next.is_some_and(|segment| segment.kind == SegmentKind::Walk)
}
