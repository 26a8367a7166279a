//! The vertical half of a tick: settling, jumping, falling and landing.

use super::terrain::{Axis, Terrain};
use super::{Footing, Side};
use crate::math::Vec2;
use crate::motion::bodies::Bodies;
use crate::motion::{MotionEvent, Slot, Status};

impl Side {
    /// Moves every body that is not known to be standing, lowest first so that they fall together.
    /// Returns those in flight that may also move sideways.
    pub(super) fn fall(&mut self, bodies: &mut Bodies, terrain: Terrain<'_>) -> Vec<Slot> {
        let mut by_height = Vec::with_capacity(self.aloft.len());
        // The latest to arrive is the one to make room.
        for it in std::mem::take(&mut self.aloft).into_iter().rev() {
            let Some(m) = bodies.find(it) else { continue };
            self.slot_mut(m).listed = false;
            if self.slot(m).footing == Footing::Unsettled {
                self.settle(bodies, terrain, m);
            }
            by_height.push((bodies.position(m).y, m));
        }
        // Back in the last tick's order, it is nearly sorted already.
        by_height.reverse();
        by_height.sort_by(|a, b| b.0.total_cmp(&a.0));
        let mut drifting = Vec::new();
        for (_, m) in by_height {
            self.drop(bodies, terrain, m);
            drifting.extend(self.slot(m).drifts().then_some(m));
        }
        self.air.measure();
        drifting
    }

    /// Takes a body that was placed, or whose ground has changed, out of walls and other bodies.
    fn settle(&mut self, bodies: &mut Bodies, terrain: Terrain<'_>, m: Slot) {
        let radius = self.slot(m).radius;
        let Some(mut at) = terrain.out_of_walls(bodies.position(m), radius) else {
            self.relocate(bodies, m, bodies.position(m));
            return self.slot_mut(m).footing = Footing::Buried;
        };
        let is_fixed = |m: Slot| bodies.definition(m).player || bodies.definition(m).immovable;
        let fixed = is_fixed(m);
        let was_moved = std::mem::take(&mut self.slot_mut(m).placed) || at != bodies.position(m);
        // The player makes room only if it was itself put inside a body that cannot.
        let yields_to = |other| match bodies.definition(m).player {
            true => was_moved && is_fixed(other) && !self.slot(other).placed,
            false => !fixed || is_fixed(other),
        };
        if self.overlapped(m, at).any(yields_to) {
            at = self.clear_of_others(terrain, m, at).unwrap_or(at);
        }
        self.relocate(bodies, m, at);
        if fixed {
            self.displace_others(bodies, terrain, m);
        }
        self.slot_mut(m).footing = Footing::Air;
        if std::mem::take(&mut self.slot_mut(m).leaps) {
            let depth = (terrain.0.bounds().max.y - at.y).max(0.0);
            let ground = Vec2::new(at.x, terrain.sweep(at, radius, Axis::Down, depth));
            let under = terrain.support(ground, radius);
            self.slot_mut(m).beat =
                under.map(|cell| self.platforms.beat(terrain, cell, ground, radius));
        }
        if self.slot(m).fall >= 0.0 {
            self.land(bodies, terrain, m);
        }
    }

    /// Moves aside the bodies that `m` overlaps, since it cannot be moved itself.
    pub(super) fn displace_others(&mut self, bodies: &mut Bodies, terrain: Terrain<'_>, m: Slot) {
        let others: Vec<Slot> = self.overlapped(m, bodies.position(m)).collect();
        for other in others {
            let build = bodies.definition(other);
            let place = self.clear_of_others(terrain, other, bodies.position(other));
            if let Some(place) = place.filter(|_| !build.player && !build.immovable) {
                self.relocate(bodies, other, place);
                self.unsettle(other);
            }
        }
    }

    fn drop(&mut self, bodies: &mut Bodies, terrain: Terrain<'_>, m: Slot) {
        let (gravity, dt) = (self.gravity, bodies.dt);
        let slot = self.slot_mut(m);
        let jump = slot.jump.take();
        match (slot.footing, jump) {
            (Footing::Ground | Footing::Perched(_), Some(speed)) => slot.fall = -speed,
            (Footing::Air | Footing::Perched(_), _) => {}
            _ => return self.wake(bodies, m),
        }
        // The mean speed over the tick, so that a jump is as high at any tick rate.
        let distance = (slot.fall + gravity * dt / 2.0) * dt;
        (slot.fall, slot.footing) = (slot.fall + gravity * dt, Footing::Air);
        let (at, radius) = (bodies.position(m), slot.radius);
        let free = terrain.sweep(at, radius, Axis::Down, distance);
        let (y, met) = self.meet(m, at, Axis::Down, free);
        let (to, gone) = (Vec2::new(at.x, y), y - radius > terrain.0.bounds().max.y);
        let lands = distance >= 0.0 && terrain.support(to, radius).is_some();
        self.refile(bodies, m, to, !lands && !gone);
        if let Some(other) = met {
            self.bump(bodies, m, other);
            let theirs = self.slot(other).fall;
            let slot = self.slot_mut(m);
            if distance > 0.0 {
                (slot.fall, slot.footing) =
                    (slot.fall.min(theirs).max(0.0), Footing::Perched(other));
            } else {
                slot.fall = slot.fall.max(theirs).min(0.0);
            }
        } else if distance < 0.0 && free > at.y + distance {
            self.slot_mut(m).fall = 0.0;
        }
        if gone {
            self.slot_mut(m).footing = Footing::Gone;
            bodies.emit(MotionEvent::Fell(m));
        } else if lands {
            self.land(bodies, terrain, m);
        } else {
            let corner = Vec2::new(radius, radius);
            self.rows.halt(to - corner, to + corner);
            self.list(m);
            bodies.set_status(m, Status::Falling);
            bodies.set_velocity(m, Vec2::new(0.0, self.slot(m).fall));
        }
    }

    /// Stands a body on the ground at its feet, if there is any.
    pub(super) fn land(&mut self, bodies: &mut Bodies, terrain: Terrain<'_>, m: Slot) -> bool {
        let (at, radius) = (bodies.position(m), self.slot(m).radius);
        let Some(cell) = terrain.support(at, radius) else { return false };
        let level = Vec2::new(at.x, terrain.line(Axis::Down, cell.y) - radius);
        if level != at {
            self.relocate(bodies, m, level);
        }
        let beat = self.platforms.beat(terrain, cell, level, radius);
        let slot = self.slot_mut(m);
        (slot.footing, slot.fall, slot.beat) = (Footing::Ground, 0.0, Some(beat));
        true
    }
}
