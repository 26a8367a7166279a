//! Where a body looks, if that is not simply the way that it walks or what it watches: a held
//! direction, a sweep, and a limit on how fast it turns.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::bodies::store::Bodies;
use super::slot::Slot;
use crate::math::{Digest, Vec2};

/// A swing to the right, over to the left and back, at a steady rate, again and again.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Sweep {
    /// From one extreme to the other.
    pub degrees: f32,
    /// For one whole cycle.
    pub seconds: f32,
    /// Since it began.
    pub ticks: u32,
}

impl Sweep {
    /// Degrees to the right of the middle.
    fn offset(self, dt: f32) -> f32 {
        let cycles = f64::from(self.ticks) * f64::from(dt) / f64::from(self.seconds);
        self.degrees * (0.5 - 2.0 * ((cycles + 0.25).fract() - 0.5).abs()) as f32
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Gaze {
    held: Option<Vec2>,
    /// With its offset, as a cosine and a sine.
    sweep: Option<(Sweep, Vec2)>,
    /// How far a body with a `turn_rate` has turned.
    turned: Option<Vec2>,
}

impl Gaze {
    fn aim(&self, bodies: &Bodies, slot: Slot) -> Vec2 {
        self.held.unwrap_or_else(|| bodies.facing(slot))
    }

    /// Where it would look if it could turn at once.
    fn wanted(&self, bodies: &Bodies, slot: Slot) -> Vec2 {
        let aim = self.aim(bodies, slot);
        self.sweep.map_or(aim, |(_, offset)| rotated(aim, offset))
    }

    fn facing(&self, bodies: &Bodies, slot: Slot) -> Vec2 {
        self.turned.unwrap_or_else(|| self.wanted(bodies, slot))
    }
}

fn rotated(direction: Vec2, by: Vec2) -> Vec2 {
    direction * by.x + direction.right() * by.y
}

/// It lists only the bodies that have one of the three.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Turning(BTreeMap<Slot, Gaze>);

impl Turning {
    #[inline]
    pub fn facing(&self, bodies: &Bodies, slot: Slot) -> Vec2 {
        self.0.get(&slot).map_or_else(|| bodies.facing(slot), |gaze| gaze.facing(bodies, slot))
    }

    /// The way that a body is turning to, or sweeping about.
    pub fn aim(&self, bodies: &Bodies, slot: Slot) -> Vec2 {
        self.held(slot).unwrap_or_else(|| bodies.facing(slot))
    }

    #[inline]
    pub fn held(&self, slot: Slot) -> Option<Vec2> {
        self.0.get(&slot)?.held
    }

    pub fn hold(&mut self, slot: Slot, direction: Option<Vec2>) {
        self.change(slot, |gaze| gaze.held = direction);
    }

    pub fn sweep(&self, slot: Slot) -> Option<Sweep> {
        self.0.get(&slot)?.sweep.map(|(sweep, _)| sweep)
    }

    pub fn set_sweep(&mut self, slot: Slot, sweep: Option<Sweep>, dt: f32) {
        self.change(slot, |gaze| {
            gaze.sweep = sweep.map(|it| (it, Vec2::from_degrees(it.offset(dt))));
        });
    }

    /// Due when a body is added, or its keys change.
    pub fn define(&mut self, bodies: &Bodies, slot: Slot) {
        let turned = bodies.definition(slot).turn_rate.map(|_| self.facing(bodies, slot).unit());
        self.change(slot, |gaze| gaze.turned = turned.map(|now| gaze.turned.unwrap_or(now)));
    }

    pub fn remove(&mut self, slot: Slot) {
        self.0.remove(&slot);
    }

    fn change(&mut self, slot: Slot, change: impl FnOnce(&mut Gaze)) {
        let mut gaze = self.0.get(&slot).copied().unwrap_or_default();
        change(&mut gaze);
        if gaze == Gaze::default() {
            self.remove(slot);
        } else {
            self.0.insert(slot, gaze);
        }
    }

    /// Turns everybody for a tick. Due after they have moved.
    pub fn advance(&mut self, bodies: &Bodies) {
        for (&slot, gaze) in &mut self.0 {
            if let Some((sweep, offset)) = &mut gaze.sweep {
                sweep.ticks = sweep.ticks.saturating_add(1);
                *offset = Vec2::from_degrees(sweep.offset(bodies.dt()));
            }
            let Some(now) = gaze.turned else { continue };
            let wanted = gaze.wanted(bodies, slot).unit();
            if wanted != now {
                let most = bodies.definition(slot).turn_rate.unwrap_or(f32::MAX) * bodies.dt();
                let left = Vec2::new(now.dot(wanted), now.cross(wanted)).degrees();
                let part = || rotated(now, Vec2::from_degrees(most.copysign(left))).unit();
                gaze.turned = Some(if left.abs() <= most { wanted } else { part() });
            }
        }
    }

    /// A hash of the facings that differ from those that the bodies themselves hold.
    pub fn digest(&self, bodies: &Bodies) -> u64 {
        let facings = self.0.iter().map(|(&slot, gaze)| (slot, gaze.facing(bodies, slot)));
        facings
            .filter(|&(slot, facing)| facing != bodies.facing(slot))
            .fold(0, |sum, (slot, it)| sum.wrapping_add(Digest(slot.0.into()).word(it.bits()).0))
    }

    /// Whether a loaded state names no body that is gone, and has only usable numbers.
    pub fn is_valid(&self, bodies: &Bodies) -> bool {
        self.0.iter().all(|(&slot, gaze)| {
            bodies.is_alive(slot)
                && gaze.wanted(bodies, slot).is_finite()
                && gaze.turned.is_none_or(Vec2::is_finite)
                && gaze.sweep.is_none_or(|(it, _)| it.seconds > 0.0 && it.degrees.is_finite())
        })
    }
}
