//! Moving a body by decree: teleports, nudges, and doors that close on it.

use super::bodies::Bodies;
use super::body::{Body, Gait, Need};
use super::planes::{Plane, slide};
use super::tuning::{GIVE, MAX_FILL, MAX_PILE, MAX_SUBSTEPS, PILED, SUBSTEP};
use super::{Order, Slot, Status, walls};
use crate::map::Cell;
use crate::math::{Digest, Vec2};
use crate::nav::NavGrid;

/// Places tried, on a spiral, in the search for ground that no other body stands on.
const SPIRAL: u32 = 64;

/// The golden angle, in degrees, which spreads a spiral's points evenly.
const TURN: f32 = 137.507_77;

impl Bodies {
    /// Puts a body at `to`, or as near as walls allow. It goes on with its order from there.
    pub fn teleport(&mut self, m: Slot, to: Vec2, nav: &NavGrid) {
        let radius = self.body(m).radius;
        if let Some(place) = walls::nearest_fit(nav, to, radius) {
            self.place(m, place);
            self.keep_off_fixed(m, nav);
            self.previous[m.index()] = self.position(m);
            let body = self.body_mut(m);
            (body.velocity, body.ruffled) = (Vec2::ZERO, false);
            self.displaced(m);
            self.newcomers.push(self.identity(m));
        }
    }

    /// Makes a body that was moved for good take stock of where it is.
    fn displaced(&mut self, m: Slot) {
        let task = self.task(m);
        if task.post.is_some() {
            self.rest(m, task.rested);
        } else if self.is_away(m) || task.turn.is_some() {
            self.begin(m);
        } else {
            self.renew_patience(m);
            self.repath(m);
        }
        self.task_mut(m).settled = false;
        self.task_mut(m).patience.seen_at = 0;
        self.stir(m);
    }

    /// Asks for a new route to the same goal.
    pub fn repath(&mut self, m: Slot) {
        if self.body(m).is_walking() && self.task(m).need.is_none() && !self.is_away(m) {
            self.request(m, Need::Reroute);
        } else if matches!(self.order(m), Order::Follow { .. }) && self.body(m).gait == Gait::Rest {
            self.set_status(m, Status::Standing);
        }
    }

    /// Slides a body as far along `by` as walls and other bodies allow.
    pub fn nudge(&mut self, m: Slot, by: Vec2, nav: &NavGrid) {
        let (mut at, radius) = (self.position(m), self.body(m).radius);
        let steps = (by.length() / (SUBSTEP * radius)).min(MAX_SUBSTEPS - 1.0) as u32 + 1;
        let step = (by / steps as f32).capped(radius.max(nav.grid().cell_size()));
        let (stride, mut planes) = (step.length(), Vec::new());
        for _ in 0..steps {
            planes.clear();
            walls::planes(nav, at, radius, stride, |_| true, &mut planes);
            for other in self.around(at, radius + stride + self.largest) {
                let it = self.body(other);
                let gap =
                    at.distance(it.position) - radius - it.radius + GIVE * radius.min(it.radius);
                if other != m && gap < stride {
                    planes.push(Plane { normal: (it.position - at).unit(), limit: gap.max(0.0) });
                }
            }
            at += slide(step, &planes);
        }
        self.place(m, at);
        self.body_mut(m).scraped = true;
        self.wake(m);
    }

    /// Moves the bodies that a changed cell now cuts into, and has those near it mind the walls.
    pub fn clear_cell(&mut self, cell: Cell, nav: &NavGrid) {
        let (grid, tile) = (nav.grid(), nav.grid().tile(cell));
        if !tile.is_solid() && !tile.end_only {
            return;
        }
        let range = grid.cell_size() + self.largest + walls::MOST_ROOM + 1.0;
        let mut caught = Vec::new();
        let mut near = Vec::new();
        self.index.within(&self.hot, grid.centre(cell), range, |m, body| {
            near.push(m);
            if tile.is_solid()
                && grid.rect(cell).nearest(body.position).distance(body.position) < body.radius
            {
                caught.push(m);
            }
        });
        near.into_iter().for_each(|m| self.rooms[m.index()] = 0.0);
        caught.sort_unstable_by_key(|&m| self.birth(m));
        for m in caught {
            let (at, radius) = (self.position(m), self.body(m).radius);
            if let Some(out) = walls::nearest_fit(nav, at, radius).filter(|&out| out != at) {
                self.place(m, self.free_ground(m, out, nav, |_| true).unwrap_or(out));
                self.keep_off_fixed(m, nav);
                self.displaced(m);
            }
        }
    }

    /// Moves an immovable body off the player and others like it, since none of them makes room.
    fn keep_off_fixed(&mut self, m: Slot, nav: &NavGrid) {
        let (at, radius, is_fixed) = (self.position(m), self.body(m).radius, |it: &Body| it.fixed);
        let is_immovable = self.body(m).fixed && !self.definition(m).player;
        if !is_immovable || !self.overlaps(m, at, is_fixed) {
            return;
        }
        let in_cell = |cell| {
            walls::ease_out(nav, nav.grid().centre(cell), radius)
                .filter(|&place| !self.overlaps(m, place, is_fixed))
        };
        let farther_off = || {
            let range = f64::from((radius + self.largest) / nav.grid().cell_size()) + MAX_FILL;
            in_cell(
                nav.nearest_open(nav.grid().cell_at(at), range, |cell| in_cell(cell).is_some())?,
            )
        };
        if let Some(place) = self.free_ground(m, at, nav, is_fixed).or_else(farther_off) {
            self.place(m, place);
            self.previous[m.index()] = place;
        }
    }

    /// The nearest place to `at`, and in sight of it, where `m` would overlap nobody who `counts`.
    fn free_ground(
        &self,
        m: Slot,
        at: Vec2,
        nav: &NavGrid,
        counts: impl Fn(&Body) -> bool,
    ) -> Option<Vec2> {
        let radius = self.body(m).radius;
        let spot =
            |i: u32| at + Vec2::from_degrees(TURN * i as f32) * (0.8 * radius * (i as f32).sqrt());
        (0..SPIRAL).map(spot).find(|&place| {
            !self.overlaps(m, place, &counts) && walls::is_straight(nav, at, place, radius)
        })
    }

    /// Whether `m` at `place` would be too deep in a body that `counts` to stay there.
    fn overlaps(&self, m: Slot, place: Vec2, counts: impl Fn(&Body) -> bool) -> bool {
        let (radius, mut overlaps) = (self.body(m).radius, false);
        self.index.within(&self.hot, place, radius + self.largest, |other, it| {
            let least = radius + it.radius - PILED * radius.min(it.radius);
            overlaps |= other != m && counts(it) && it.position.distance(place) < least;
        });
        overlaps
    }

    /// Spreads the bodies placed since the last tick, where they make too deep a pile to walk out
    /// of, and wakes those that overlap somebody.
    pub fn settle_newcomers(&mut self, nav: &NavGrid) {
        let spot = |m: Slot| {
            let (at, radius) = (self.position(m), self.body(m).radius);
            (((at.x / radius) as i32, (at.y / radius) as i32, radius.to_bits()), self.identity(m))
        };
        let alive = self.newcomers.iter().filter_map(|&it| self.find(it));
        let mut newcomers: Vec<_> = alive.map(spot).collect();
        newcomers.sort_unstable();
        newcomers.dedup();
        for pile in newcomers.chunk_by(|a, b| a.0 == b.0) {
            for (i, m) in pile.iter().map(|(_, it)| it.slot()).enumerate() {
                let hash = Digest(i as u64).word(self.position(m).bits()).word(0).0;
                self.origins[m.index()].luck = (hash >> 48) as u16;
                if pile.len() > MAX_PILE && !self.body(m).fixed {
                    self.spread(m, i, nav);
                }
                self.keep_off_fixed(m, nav);
                self.stir(m);
            }
        }
    }

    /// Keeps a body that was placed awake until it has seen whether it overlaps anybody.
    pub fn stir(&mut self, m: Slot) {
        self.manners[m.index()].piled_until = self.clock.saturating_add(1);
        self.wake(m);
    }

    /// Moves the `i`th body of a pile to the `i`th point of a spiral, or to ground as far off.
    fn spread(&mut self, m: Slot, i: usize, nav: &NavGrid) {
        let (at, radius) = (self.position(m), self.body(m).radius);
        let distance = 1.3 * radius * (i as f32).sqrt();
        let place = |attempt: u32| {
            let luck = Digest(self.luck(m).into()).word(attempt.into()).word(0).0 >> 48;
            let (angle, share) = match attempt {
                0 => ((i as f64 * f64::from(TURN) % 360.0) as f32, 1.0),
                _ => (luck as f32, 2.0 - 2.0 * attempt as f32 / SPIRAL as f32),
            };
            at + Vec2::from_degrees(angle) * (distance * share)
        };
        if let Some(place) =
            (0..SPIRAL).map(place).find(|&place| walls::is_straight(nav, at, place, radius))
        {
            self.place(m, place);
            self.previous[m.index()] = place;
        }
    }
}
