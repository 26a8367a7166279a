//! The horizontal half of a tick, for a body that is not simply cruising: what each order means
//! on a platform.

use super::cruise::Cruise;
use super::terrain::{Axis, Terrain};
use super::tuning::{AT_GOAL, GIVE_UP_AFTER, ROOM_TO_TURN, SKIN, SLIDE_SPEED};
use super::{Footing, Side};
use crate::map::{Cell, TileKind};
use crate::math::Vec2;
use crate::motion::bodies::Bodies;
use crate::motion::steering::Flow;
use crate::motion::{Order, Slot, Status};
use crate::nav::NavGrid;

/// How far a body got with a step.
#[derive(Clone, Copy)]
struct Step {
    x: f32,
    /// Whether a wall or a ledge, or else a body, cut it short.
    at_end: bool,
    met: Option<Slot>,
}

impl Side {
    pub(super) fn walk(&mut self, bodies: &mut Bodies, nav: &NavGrid, m: Slot) {
        let terrain = Terrain(nav.grid());
        let (at, footing) = (bodies.position(m), self.slot(m).footing);
        match footing {
            Footing::Ground | Footing::Air | Footing::Perched(_) => {}
            Footing::Reported => return self.unsettle(m),
            Footing::Unsettled => return,
            Footing::Buried | Footing::Gone => {
                bodies.set_velocity(m, Vec2::ZERO);
                if matches!(bodies.order(m), Order::GoTo { .. }) {
                    bodies.finish(m, Status::Unreachable);
                }
                return self.set_cruise(bodies, m, Cruise::REST);
            }
        }
        if footing == Footing::Ground && self.slot(m).beat.is_some_and(|beat| beat.gated) {
            self.land(bodies, terrain, m);
        }
        let roams = self.slot(m).roams;
        let wish =
            if roams || self.slot(m).beat.is_some() { self.wish(bodies, nav, m) } else { 0.0 };
        let mut step = self.step(terrain, m, at, wish, roams);
        if let (Footing::Perched(under), true) = (footing, step.x == at.x) {
            step = self.slide_off(bodies, terrain, m, under);
        }
        if let Some(other) = step.met {
            self.bump(bodies, m, other);
        }
        if step.x != at.x {
            self.refile(bodies, m, Vec2::new(step.x, at.y), self.slot(m).in_air);
        }
        bodies.set_velocity(m, Vec2::new((step.x - at.x) / bodies.dt, self.slot(m).fall));
        if wish != 0.0 {
            bodies.set_facing(m, Vec2::new(wish.signum(), 0.0));
        }
        if footing == Footing::Ground && roams && step.x != at.x && !self.land(bodies, terrain, m) {
            let slot = self.slot_mut(m);
            (slot.footing, slot.beat) = (Footing::Air, None);
            self.list(m);
        }
        if self.slot(m).footing != Footing::Ground {
            return bodies.set_status(m, Status::Falling);
        }
        let opening = step.at_end && self.knock(bodies, terrain, m, wish.signum());
        let cruise = if opening { None } else { self.conclude(bodies, nav, m, at.x, step) };
        self.set_cruise(bodies, m, cruise.unwrap_or(Cruise::NONE));
    }

    /// Pixels to the right that the order asks for in this tick.
    fn wish(&mut self, bodies: &Bodies, nav: &NavGrid, m: Slot) -> f32 {
        let (at, dt) = (bodies.position(m), bodies.dt);
        let slot = self.slot_mut(m);
        if slot.heading == 0.0 {
            slot.heading = if bodies.facing(m).x < 0.0 { -1.0 } else { 1.0 };
        }
        let (heading, radius) = (slot.heading, slot.radius);
        // Towards a point, until within `reach` of it, or `or_else` of it if it is too high or low.
        let approach = |to: Vec2, reach: f32, or_else: f32, speed: f32| {
            let Vec2 { x, y } = to - at;
            let gap = if y.abs() < reach { (reach * reach - y * y).sqrt() } else { or_else };
            (x.abs() - gap).clamp(0.0, speed * dt) * x.signum()
        };
        // A reach does not count through a wall.
        let seen = |to: Vec2, reach: f32, speed: f32| {
            let is_far = at.distance(to) > reach + speed * dt;
            if is_far || bodies.has_view(m, to, nav) { reach } else { 0.0 }
        };
        match *bodies.order(m) {
            Order::Stand => 0.0,
            Order::Pace { speed } => heading * speed * dt,
            Order::Move { velocity } => velocity.x * dt,
            Order::GoTo { to, reach, speed } => approach(to, seen(to, reach, speed), 0.0, speed),
            Order::Follow { who, reach, speed } => {
                let (to, touching) = (bodies.position(who), radius + self.slot(who).radius);
                // It aims a little too near, so that it bumps.
                approach(to, seen(to, reach, speed).max(touching - SKIN), touching, speed)
            }
            Order::Flee { from, distance, speed } | Order::KeepAway { from, distance, speed } => {
                let away = at - bodies.locate(from);
                let side = if away.x == 0.0 { heading } else { away.x.signum() };
                if away.length() < distance { side * speed * dt } else { 0.0 }
            }
            Order::Drive { speed } => bodies.driven(m).capped(speed).x * dt,
            Order::Steer { ref steering } => {
                let boid = |m| bodies.boid(m);
                let mut others = Vec::new();
                self.nearby(at, steering.neighbour_range(), |other, _| {
                    others
                        .extend((other != m && bodies.can_meet(m, other, nav)).then(|| boid(other)))
                });
                steering
                    .velocity(boid(m), &others, &|target| bodies.locate(target), Flow::Straight, dt)
                    .x
                    * dt
            }
        }
    }

    fn step(&self, terrain: Terrain<'_>, m: Slot, at: Vec2, wish: f32, roams: bool) -> Step {
        if wish == 0.0 {
            return Step { x: at.x, at_end: false, met: None };
        }
        let slot = self.slot(m);
        let mut free = at.x + wish;
        if roams || slot.footing != Footing::Ground {
            free = terrain.sweep(at, slot.radius, Axis::Across, wish);
        }
        if let (Some(beat), false) = (slot.beat, roams) {
            free = beat.limit(at.x, free);
        }
        let (x, met) = self.meet(m, at, Axis::Across, free);
        Step { x, at_end: met.is_none() && free != at.x + wish, met }
    }

    /// A step off another body's head: down the side that it is on, unless a wall is there.
    fn slide_off(&self, bodies: &Bodies, terrain: Terrain<'_>, m: Slot, under: Slot) -> Step {
        let (at, slot) = (bodies.position(m), self.slot(m));
        let offset = at.x - bodies.position(under).x;
        let wish = SLIDE_SPEED * slot.radius * bodies.dt * offset.signum();
        let step = self.step(terrain, m, at, wish, slot.beat.is_none());
        if step.x == at.x && offset == 0.0 {
            self.step(terrain, m, at, -wish, slot.beat.is_none())
        } else {
            step
        }
    }

    /// Whether it has come to doors that it can open. They open on the next tick.
    fn knock(&mut self, bodies: &Bodies, terrain: Terrain<'_>, m: Slot, side: f32) -> bool {
        if !bodies.definition(m).opens_doors {
            return false;
        }
        let (at, radius) = (bodies.position(m), self.slot(m).radius);
        let x = terrain.0.cell_at(at + Vec2::new(side * (radius + SKIN), 0.0)).x;
        let ahead = terrain.covered(Axis::Down, at.y, radius).map(|y| Cell::new(x, y));
        let solid: Vec<Cell> = ahead.filter(|&cell| terrain.tile(cell).is_solid()).collect();
        let opens = |&cell: &Cell| {
            terrain.tile(cell).kind == TileKind::ClosedDoor && !terrain.tile(cell).locked
        };
        let all_open = !solid.is_empty() && solid.iter().all(opens);
        self.doors.extend(solid.into_iter().filter(|_| all_open).map(|cell| (m, cell)));
        all_open
    }

    /// Sets the status of a body on the ground, ends its walk or turns it round, and says how it
    /// can go on without thought.
    fn conclude(
        &mut self,
        bodies: &mut Bodies,
        nav: &NavGrid,
        m: Slot,
        from: f32,
        step: Step,
    ) -> Option<Cruise> {
        let (terrain, at, moved) = (Terrain(nav.grid()), bodies.position(m), step.x != from);
        let ended =
            matches!(bodies.status(m), Status::Arrived | Status::Unreachable | Status::Blocked);
        let status = match (bodies.order(m), step.met) {
            _ if moved => Status::Walking,
            (Order::Stand, _) if ended => bodies.status(m),
            (Order::Follow { who, .. }, Some(met)) if *who == met => Status::Standing,
            (_, Some(_)) => Status::Stuck,
            _ => Status::Standing,
        };
        bodies.set_status(m, status);
        match *bodies.order(m) {
            Order::Stand => Some(Cruise::REST),
            Order::Pace { speed } => self.pace(bodies, terrain, m, speed, step),
            Order::GoTo { to, reach, .. } => {
                let slot = self.slot_mut(m);
                slot.waited = if moved { 0.0 } else { slot.waited + bodies.dt };
                let beneath = (to.x - at.x).abs() <= AT_GOAL;
                // A goal in the air means the ground under it, since a body put there would fall.
                let lands = || terrain.sweep(to, 0.0, Axis::Down, at.y + slot.radius + SKIN - to.y);
                let on_it = || {
                    (to.y - at.y).abs() <= slot.radius + SKIN || (to.y < at.y && lands() >= at.y)
                };
                let at_hand = (to.x - at.x).abs() <= slot.radius + SKIN;
                if (at.distance(to) <= reach + AT_GOAL && bodies.has_view(m, to, nav))
                    || ((beneath || step.at_end && at_hand) && on_it())
                {
                    bodies.finish(m, Status::Arrived);
                } else if beneath || step.at_end {
                    bodies.finish(m, Status::Unreachable);
                } else if slot.waited >= GIVE_UP_AFTER {
                    bodies.finish(m, Status::Blocked);
                }
                None
            }
            _ => None,
        }
    }

    fn pace(
        &mut self,
        bodies: &mut Bodies,
        terrain: Terrain<'_>,
        m: Slot,
        speed: f32,
        step: Step,
    ) -> Option<Cruise> {
        let heading = self.slot(m).heading;
        if step.at_end || step.met.is_some() {
            // Whoever is met head-on turns as well, or it might follow this one back.
            let oncoming = step.met.filter(|&other| self.slot(other).heading == -heading);
            if let Some(other) =
                oncoming.filter(|&other| matches!(bodies.order(other), Order::Pace { .. }))
            {
                self.turn(bodies, terrain, other);
                self.wake(bodies, other);
            }
            if !self.turn(bodies, terrain, m) {
                return None;
            }
        }
        let slot = self.slot(m);
        bodies.set_velocity(m, Vec2::new(slot.heading * speed, 0.0));
        let beat = slot.beat?;
        let turns = !beat.gated && !bodies.definition(m).opens_doors;
        Some(Cruise::along(beat, slot.heading * speed * bodies.dt, turns))
    }

    /// Turns a walker round, if there is room behind it.
    fn turn(&mut self, bodies: &mut Bodies, terrain: Terrain<'_>, m: Slot) -> bool {
        let back = -self.slot(m).heading;
        let probe = self.step(terrain, m, bodies.position(m), back * ROOM_TO_TURN, false);
        if probe.at_end || probe.met.is_some() {
            return false;
        }
        self.head(bodies, m, back);
        true
    }

    /// Points a walker left (-1) or right (1).
    pub(super) fn head(&mut self, bodies: &mut Bodies, m: Slot, heading: f32) {
        self.slot_mut(m).heading = heading;
        bodies.set_facing(m, Vec2::new(heading, 0.0));
        bodies.set_velocity(m, Vec2::new(bodies.velocity(m).x.abs() * heading, self.slot(m).fall));
    }
}
