//! The behaviours, their combination, and a step of simple physics.

use super::tuning::{BRAKING, RESPONSE, WAY_BACK};
use crate::map::Cell;
use crate::math::Vec2;
use crate::nav::{Agent, FlowField, NavGrid};

/// A body, as steering sees it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Boid {
    /// In pixels.
    pub position: Vec2,
    /// In px/s.
    pub velocity: Vec2,
    /// In px/s. A neighbour's is not read.
    pub max_speed: f32,
}

impl Boid {
    fn force_for(self, velocity: Vec2) -> Vec2 {
        (velocity - self.velocity) / RESPONSE
    }

    /// Towards `target`, slowing in proportion once `left` is under `slowing_radius`.
    pub(crate) fn approach(self, target: Vec2, left: f32, slowing_radius: f32) -> Vec2 {
        let share = if left < slowing_radius { left / slowing_radius } else { 1.0 };
        self.force_for((target - self.position).unit() * (self.max_speed * share))
    }

    fn others(self, all: &[Boid], radius: f32) -> impl Iterator<Item = &Boid> {
        all.iter().filter(move |other| other.position.distance(self.position) < radius)
    }
}

/// Heads for `target` at full speed, and so overshoots it.
pub fn seek(me: Boid, target: Vec2) -> Vec2 {
    me.force_for((target - me.position).unit() * me.max_speed)
}

/// Runs from `threat` while it is nearer than `panic_radius`, and otherwise gives no force.
pub fn flee(me: Boid, threat: Vec2, panic_radius: f32) -> Vec2 {
    if me.position.distance(threat) >= panic_radius {
        return Vec2::ZERO;
    }
    me.force_for(away(me, threat, me.velocity) * me.max_speed)
}

/// Heads for `target`, slows within `slowing_radius`, and stops on it. It overshoots if the radius
/// is less than it covers in half a second.
pub fn arrive(me: Boid, target: Vec2, slowing_radius: f32) -> Vec2 {
    me.approach(target, me.position.distance(target), slowing_radius)
}

/// Pushes away from `neighbours` within `radius`, the harder the nearer they are.
/// It cannot part two bodies with the very same position and velocity.
///
/// Leave `me` out of the neighbours, here and in [`alignment`] and [`cohesion`].
pub fn separation(me: Boid, neighbours: &[Boid], radius: f32) -> Vec2 {
    let push = |other: &Boid| {
        let nearness = 1.0 - other.position.distance(me.position) / radius;
        away(me, other.position, me.velocity - other.velocity) * nearness
    };
    let sum = me.others(neighbours, radius).map(push).fold(Vec2::ZERO, |sum, push| sum + push);
    sum.capped(1.0) * (me.max_speed / RESPONSE)
}

/// Matches the mean velocity of `neighbours` within `radius`.
pub fn alignment(me: Boid, neighbours: &[Boid], radius: f32) -> Vec2 {
    let velocity = mean(me.others(neighbours, radius).map(|other| other.velocity));
    velocity.map_or(Vec2::ZERO, |velocity| me.force_for(velocity.capped(me.max_speed)))
}

/// Pulls towards the middle of `neighbours` within `radius`, the harder the farther off it is.
pub fn cohesion(me: Boid, neighbours: &[Boid], radius: f32) -> Vec2 {
    let offset = mean(me.others(neighbours, radius).map(|other| other.position - me.position));
    offset.map_or(Vec2::ZERO, |offset| offset * (me.max_speed / radius / RESPONSE))
}

/// Follows a flow field of `nav`, and stops on its goal. Off the field, it heads for the nearest
/// part of it.
pub fn follow_flow(me: Boid, field: &FlowField, nav: &NavGrid) -> Vec2 {
    let (grid, agent) = (nav.grid(), field.agent());
    let cell = cell_under(nav, me.position, agent);
    let in_line = |cell| {
        nav.ground(agent.terrain).can_walk_straight(me.position, nav.waypoint(cell, agent), 0.0)
    };
    let next = (field.step_at(cell).filter(|_| field.exit_at(cell).is_none()))
        .or_else(|| field.cost_at(cell).map(|_| cell))
        .or_else(|| field.nearest_covered(cell, WAY_BACK, in_line))
        .or_else(|| field.nearest_covered(cell, f64::INFINITY, |_| true));
    let Some(next) = next else { return me.force_for(Vec2::ZERO) };
    let target = nav.waypoint(next, agent);
    let beyond = field.cost_at(next).unwrap_or(0.0) as f32 * grid.cell_size();
    me.approach(target, me.position.distance(target) + beyond, me.max_speed * BRAKING)
}

/// The cell whose waypoint for `agent` is nearest to a point.
pub(crate) fn cell_under(nav: &NavGrid, at: Vec2, agent: Agent) -> Cell {
    let (grid, cell) = (nav.grid(), nav.grid().cell_at(at));
    grid.cell_at(at - (nav.waypoint(cell, agent) - grid.centre(cell)))
}

/// The sum of forces, each times its weight, shortened to `max_force`.
pub fn combine(forces: impl IntoIterator<Item = (Vec2, f32)>, max_force: f32) -> Vec2 {
    let add = |sum, (force, weight): (Vec2, f32)| sum + force * weight;
    forces.into_iter().fold(Vec2::ZERO, add).capped(max_force)
}

/// A body with no physics of its own, after `force` has acted on it for `dt` seconds.
/// It knows nothing of walls.
#[must_use]
pub fn step(me: Boid, force: Vec2, dt: f32) -> Boid {
    let velocity = (me.velocity + force * dt).capped(me.max_speed);
    Boid { position: me.position + velocity * dt, velocity, ..me }
}

/// The direction from `point` to the body. On the very point it is `drift`, or else rightwards.
fn away(me: Boid, point: Vec2, drift: Vec2) -> Vec2 {
    let mut ways = [me.position - point, drift].into_iter().map(Vec2::unit);
    ways.find(|&way| way != Vec2::ZERO).unwrap_or(Vec2::new(1.0, 0.0))
}

fn mean(vectors: impl Iterator<Item = Vec2>) -> Option<Vec2> {
    let (sum, count) = vectors.fold((Vec2::ZERO, 0), |(sum, count), v| (sum + v, count + 1));
    (count > 0).then(|| sum / count as f32)
}
