//! What a walker does as the time that it has been held up grows.
//!
//! It is *stalled* while it makes no headway itself, and *jammed* while neither it nor anybody that
//! it waits for gets nearer to a goal. The one earns a rank. The other ends in `Blocked`.

use super::bodies::Bodies;
use super::body::{Errand, Gait, Need};
use super::rank::Rank;
use super::tuning::{
    BACK_OFF_AFTER, DETOUR_AFTER, GIVE_UP_AFTER, JAM_AFTER, LOOK_INTERVAL, MAX_DETOURS, PROGRESS,
    PUSHED_BACK, RANK_AFTER, WIDEST_DODGE,
};
use super::{Slot, Status};
use crate::nav::NavGrid;

impl Bodies {
    /// Forgets how long a walk has been jammed, because it has a new length.
    pub fn renew_patience(&mut self, m: Slot) {
        self.task_mut(m).patience.best = f32::MAX;
        self.manners[m.index()].moved_at = self.clock;
    }

    /// The tick at which it, or a body that it waits for, last got nearer to its goal.
    #[inline]
    pub fn moved_at(&self, m: Slot) -> u32 {
        let body = self.body(m);
        if body.attend || !body.is_going() { self.manners[m.index()].moved_at } else { self.clock }
    }

    /// The look at a body that has [`attend`](super::body::Body::attend) set.
    pub fn review(&mut self, m: Slot, nav: &NavGrid) {
        let touches = self.release_contacts(m);
        if self.body(m).gait == Gait::Rest {
            self.body_mut(m).attend = touches;
            return;
        }
        let stalled = self.measure_progress(m);
        self.run_errand(m, nav, stalled);
        if self.body(m).gait == Gait::Hold {
            let task = self.task(m);
            if task.need.is_none() && task.errand.is_none() && !self.is_giving_way(m) {
                self.rest(m, self.status(m));
            }
            return;
        }
        if self.body(m).scraped && self.body(m).gait == Gait::Walk {
            self.check_leg(m, nav, stalled >= RANK_AFTER);
        }
        if self.body(m).is_going() && !self.is_away(m) {
            self.escalate(m, nav, stalled);
        }
        let (task, manner) = (self.task(m), &self.manners[m.index()]);
        let is_busy =
            touches || manner.gathers || task.errand.is_some() || self.body(m).gait <= Gait::Wait;
        let is_well =
            task.patience.gained_at == self.clock && stalled == 0.0 && self.rank(m) == Rank::NONE;
        let body = self.body_mut(m);
        (body.attend, body.scraped) = (is_busy || !is_well || body.held, false);
    }

    /// Returns the seconds for which the body has been stalled.
    fn measure_progress(&mut self, m: Slot) -> f32 {
        let (clock, left, errand) = (self.clock, self.remaining(m), self.task(m).errand());
        let (look, has_turn) = (self.ticks(LOOK_INTERVAL), self.task(m).turn.is_some());
        let is_new = clock.saturating_sub(self.task(m).patience.seen_at) > look;
        let shelters = matches!(errand, Some(Errand::Shelter(_)));
        let is_trying = self.body(m).gait > Gait::Wait && (shelters || !self.is_giving_way(m));
        let (body, patience) = (&self.hot[m.index()], &mut self.tasks[m.index()].patience);
        let enough = PROGRESS * body.pace();
        patience.credit =
            (patience.credit + (body.position - patience.seen).dot(body.heading)).max(-enough);
        (patience.seen, patience.seen_at) = (body.position, clock);
        let stepped = patience.credit >= enough;
        if is_new || stepped || !is_trying {
            (patience.credit, patience.stepped_at) = (0.0, clock);
        }
        let is_nearer = match body.gait {
            Gait::Walk => !shelters && left <= patience.best - enough,
            Gait::Steer | Gait::Direct => stepped,
            _ => false,
        };
        if is_new || is_nearer {
            (patience.best, patience.gained_at) =
                (if body.is_walking() { left } else { f32::MAX }, clock);
            self.manners[m.index()].moved_at = clock;
        } else if has_turn || left > patience.best + PUSHED_BACK * body.radius {
            // Waiting for a lane does not count against it, nor does walking back a long way.
            let excuse =
                |tick: &mut u32| *tick = tick.saturating_add(look).min(clock.saturating_sub(1));
            excuse(&mut patience.gained_at);
            if stepped && is_trying {
                excuse(&mut self.manners[m.index()].moved_at);
            }
        }
        self.seconds_since(self.task(m).patience.stepped_at)
    }

    fn escalate(&mut self, m: Slot, nav: &NavGrid, stalled: f32) {
        let (gait, met_stander) =
            (self.body(m).gait, std::mem::take(&mut self.manners[m.index()].met_stander));
        if gait == Gait::Walk
            && (met_stander || self.manners[m.index()].gathers)
            && self.gather(m, nav)
        {
            let ending = if self.has_fixed_goal(m) { Status::Arrived } else { Status::Waiting };
            return self.end_walk(m, ending);
        }
        let (jammed, is_held) =
            (self.seconds_since(self.manners[m.index()].moved_at), stalled >= RANK_AFTER);
        if !self.is_giving_way(m) {
            self.manners[m.index()].barges = is_held && jammed >= JAM_AFTER;
        }
        if self.task(m).errand.is_none() {
            let held = if jammed < JAM_AFTER || gait == Gait::Wait {
                Status::Waiting
            } else {
                Status::Stuck
            };
            self.set_status(m, if is_held || gait == Gait::Wait { held } else { Status::Walking });
        }
        // Going round and round standing bodies is no better than being stopped by them.
        let circles =
            met_stander && jammed >= 2.0 * RANK_AFTER && self.body(m).veer.x < WIDEST_DODGE;
        if is_held || circles {
            self.take_rank(m);
        }
        if gait == Gait::Walk && jammed >= JAM_AFTER {
            self.try_harder(m, stalled, jammed);
        }
    }

    fn try_harder(&mut self, m: Slot, stalled: f32, jammed: f32) {
        let last_look = jammed - self.ticks(LOOK_INTERVAL) as f32 * self.dt;
        let is_detour_due = (jammed / DETOUR_AFTER) as u32 != (last_look / DETOUR_AFTER) as u32;
        let task = self.task(m);
        // Bodies that only change places before a plug would keep each other's hopes up.
        let is_hopeless = task.patience.is_plugged
            && self.seconds_since(task.patience.gained_at) >= GIVE_UP_AFTER;
        if jammed >= GIVE_UP_AFTER || is_hopeless {
            self.end_walk(m, Status::Blocked);
        } else if task.need.is_none() && is_detour_due && task.patience.detours < MAX_DETOURS {
            self.request(m, Need::Detour);
        } else if task.need.is_none() && stalled >= BACK_OFF_AFTER && !self.body(m).fixed {
            self.back_off(m);
        }
    }
}
