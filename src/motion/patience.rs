//! What a body does as the time that it has been held up grows, and how its errands end.

use super::bodies::Bodies;
use super::body::{Errand, Gait, Need};
use super::escape::distance_to_leg;
use super::rank::Rank;
use super::tuning::{
    BACK_OFF, BACK_OFF_AFTER, DETOUR_AFTER, GIVE_UP_AFTER, JAM_AFTER, LOOK_INTERVAL, MAX_DETOURS,
    MAX_RETURNS, PROGRESS, RANK_AFTER, RANK_LINGER, REFUGE_AFTER, REFUGE_WAIT, RELEASE,
};
use super::{Mover, Order, Status};
use crate::math::Digest;
use crate::nav::NavGrid;

impl Bodies {
    /// Forgets how long a walk has been jammed, because it has a new length.
    pub fn renew_patience(&mut self, m: Mover) {
        self.task_mut(m).patience.best = f32::MAX;
        self.manners[m.index()].moved_at = self.clock;
    }

    /// The look at a body that has [`attend`](super::body::Body::attend) set.
    pub fn review(&mut self, m: Mover, nav: &mut NavGrid) {
        let touches = self.release_contacts(m);
        if self.body(m).gait == Gait::Rest {
            self.body_mut(m).attend = touches;
            return;
        }
        let stalled = self.measure_progress(m);
        self.run_errand(m, nav, stalled);
        let task = self.task(m);
        if self.body(m).gait == Gait::Hold {
            if task.need.is_none() && task.errand.is_none() && !self.is_giving_way(m) {
                self.rest(m, self.status(m));
            }
            return;
        }
        if task.build.opens_doors {
            self.open_doors(m, nav);
        }
        if self.body(m).gait == Gait::Walk {
            self.tend_route(m, nav, stalled >= RANK_AFTER);
        }
        if self.body(m).is_going() {
            self.escalate(m, nav, stalled);
        }
        let (task, manner) = (self.task(m), &self.manners[m.index()]);
        let is_plain = !manner.gathers
            && task.route.is_empty()
            && task.errand.is_none()
            && !task.build.opens_doors;
        let is_well = manner.moved_at == self.clock && stalled == 0.0 && self.rank(m) == Rank::NONE;
        let body = self.body_mut(m);
        (body.attend, body.scraped) = (touches || !is_plain || !is_well, false);
    }

    /// Ends the contacts that have opened. Returns whether any is left.
    fn release_contacts(&mut self, m: Mover) -> bool {
        let (hot, touching) = (&self.hot, &mut self.manners[m.index()].touching);
        let me = &hot[m.index()];
        touching.retain(|it| {
            hot[it.index()].is_present() && me.gap(&hot[it.index()]) < RELEASE * me.radius + 0.5
        });
        !touching.is_empty()
    }

    /// Returns the seconds since the body last made headway.
    fn measure_progress(&mut self, m: Mover) -> f32 {
        let (clock, giving) = (self.clock, self.is_giving_way(m));
        let is_new =
            clock.saturating_sub(self.task(m).patience.seen_at) > self.ticks(LOOK_INTERVAL);
        let (left, sheltering) =
            (self.remaining(m), matches!(self.task(m).errand(), Some(Errand::Shelter(_))));
        let (body, patience) = (&self.hot[m.index()], &mut self.tasks[m.index()].patience);
        let pace = if matches!(body.gait, Gait::Direct | Gait::Steer) {
            body.aim.length()
        } else {
            body.speed
        };
        let enough = PROGRESS * pace;
        let gained = (body.position - patience.seen).dot(body.heading);
        patience.credit = (patience.credit + gained).max(-enough);
        (patience.seen, patience.seen_at) = (body.position, clock);
        let stepped = patience.credit >= enough;
        if is_new || stepped || body.gait <= Gait::Wait || (giving && !sheltering) {
            (patience.credit, patience.stepped_at) = (0.0, clock);
        }
        let nearer = match body.gait {
            Gait::Walk => !sheltering && left <= patience.best - enough,
            Gait::Steer | Gait::Direct => stepped && self.tasks[m.index()].errand.is_none(),
            _ => false,
        };
        let patience = &mut self.tasks[m.index()].patience;
        if is_new || nearer {
            patience.best = if body.gait == Gait::Walk { left } else { f32::MAX };
            patience.gained_at = clock;
            self.manners[m.index()].moved_at = clock;
        }
        self.seconds_since(self.task(m).patience.stepped_at)
    }

    fn escalate(&mut self, m: Mover, nav: &NavGrid, stalled: f32) {
        let jammed = self.seconds_since(self.manners[m.index()].moved_at);
        if !self.is_giving_way(m) {
            self.manners[m.index()].barges = jammed >= JAM_AFTER && stalled >= RANK_AFTER;
        }
        let (task, gait) = (self.task(m), self.body(m).gait);
        let errand = task.errand();
        if matches!(errand, Some(Errand::Shelter(_) | Errand::BackOff)) {
            return;
        }
        if self.is_within_reach(m) {
            return self.end_walk(m, Status::Arrived);
        }
        let is_held = stalled >= RANK_AFTER;
        if gait == Gait::Walk && self.gather(m, nav) {
            let is_chase = !self.has_fixed_goal(m);
            return if is_chase {
                self.suspend_chase(m, Status::Waiting)
            } else {
                self.end_walk(m, Status::Arrived)
            };
        }
        if errand.is_none() {
            let held = if jammed < JAM_AFTER { Status::Waiting } else { Status::Stuck };
            self.set_status(m, if is_held || gait == Gait::Wait { held } else { Status::Walking });
        }
        if is_held {
            self.take_rank(m);
        }
        if gait != Gait::Walk || jammed < JAM_AFTER {
            return;
        }
        let is_due = (jammed / DETOUR_AFTER) as u32
            != ((jammed - self.ticks(LOOK_INTERVAL) as f32 * self.dt) / DETOUR_AFTER) as u32;
        let task = self.task(m);
        if jammed >= GIVE_UP_AFTER && (stalled > 0.0 || jammed >= 2.0 * GIVE_UP_AFTER) {
            self.end_walk(m, Status::Blocked);
        } else if is_due && task.need.is_none() && task.patience.detours < MAX_DETOURS {
            self.request(m, Need::Detour);
        } else if stalled >= BACK_OFF_AFTER && task.need.is_none() && !self.body(m).fixed {
            self.back_off(m);
        }
    }

    fn take_rank(&mut self, m: Mover) {
        let (mut rank, until) = (self.rank(m), self.after(RANK_LINGER));
        if self.body(m).fixed {
            rank = Rank::fixed(m);
        } else if rank == Rank::NONE {
            rank = Rank::new(m, self.clock);
        } else if rank.owner() != Some(m) {
            return;
        }
        let manner = &mut self.manners[m.index()];
        (manner.rank, manner.rank_until) = (rank, until);
    }

    /// Gives up its rank and steps back, so that somebody else can try.
    fn back_off(&mut self, m: Mover) {
        let (clock, luck) = (self.clock, self.luck(m, self.clock));
        let (body, task) = (&mut self.hot[m.index()], &mut self.tasks[m.index()]);
        task.route.push(body.aim);
        task.errand = Some((Errand::BackOff, clock));
        body.aim =
            (body.heading.right() * (2.0 * luck - 1.0) - body.heading).unit() * (0.5 * body.speed);
        self.set_gait(m, Gait::Direct, self.body(m).speed);
        self.manners[m.index()].rank_until = 0;
    }

    /// From 0 to 1, and the same for the same body and tick.
    fn luck(&self, m: Mover, tick: u32) -> f32 {
        f32::from((Digest(m.0.into()).word(tick.into()).word(0).0 >> 32) as u16) / 65536.0
    }

    fn run_errand(&mut self, m: Mover, nav: &NavGrid, stalled: f32) {
        let Some((errand, since)) = self.task(m).errand else { return };
        let lasted = self.seconds_since(since);
        match errand {
            Errand::Yield if !self.is_giving_way(m) => self.end_errand(m),
            Errand::Yield => {
                let task = self.task(m);
                let may_ask = task.need.is_none()
                    && lasted.min(self.seconds_since(task.planned_at)) >= REFUGE_AFTER;
                let walker = self.rank(m).owner().filter(|&it| it != m && self.is_alive(it));
                let is_wedged = |it: Mover| {
                    self.seconds_since(self.task(it).patience.stepped_at) >= REFUGE_AFTER
                };
                let can_leave = task.post.is_some()
                    || self.body(m).gait >= Gait::Walk
                    || self.body(m).gait == Gait::Wait;
                if let Some(walker) = walker.filter(|&it| {
                    may_ask
                        && can_leave
                        && (task.post.is_some() || is_wedged(it))
                        && super::walls::is_confined(
                            nav,
                            self.position(m),
                            self.body(m).radius.max(self.body(it).radius),
                        )
                }) {
                    self.request(m, Need::Refuge(walker));
                }
            }
            Errand::Shelter(_) if self.body(m).gait == Gait::Walk => {
                if stalled >= BACK_OFF_AFTER || lasted >= GIVE_UP_AFTER {
                    return self.end_errand(m);
                }
                let until = self.after(RANK_LINGER);
                let manner = &mut self.manners[m.index()];
                (manner.rank_until, manner.giving_until, manner.barges) = (until, until, true);
            }
            Errand::Shelter(walker) => {
                if !self.is_still_coming(walker, m) || lasted >= GIVE_UP_AFTER {
                    self.end_errand(m);
                }
            }
            Errand::BackOff if lasted >= BACK_OFF * (1.0 + self.luck(m, since.wrapping_add(1))) => {
                self.end_errand(m)
            }
            Errand::BackOff | Errand::Return => {}
        }
    }

    /// Whether `walker` has yet to pass the place where `m` shelters.
    fn is_still_coming(&self, walker: Mover, m: Mover) -> bool {
        if !self.is_alive(walker) || !self.body(walker).is_going() {
            return false;
        }
        let (place, moved_at) = (self.position(m), self.manners[walker.index()].moved_at);
        let nearest = self
            .legs(walker)
            .take(16)
            .map(|leg| distance_to_leg(place, leg))
            .fold(f32::MAX, f32::min);
        let is_moving =
            !self.body(walker).attend || self.seconds_since(moved_at) < REFUGE_WAIT + REFUGE_WAIT;
        is_moving && nearest < 0.99 * place.distance(self.position(walker))
    }

    /// Goes back to its order, or to its post.
    pub fn end_errand(&mut self, m: Mover) {
        let clock = self.clock;
        let task = self.task_mut(m);
        let (ended, post) = (task.errand.take().map(|(errand, _)| errand), task.post);
        task.patience.stepped_at = clock;
        if post.is_some() {
            task.errand = Some((Errand::Return, clock));
        }
        match ended {
            Some(Errand::BackOff) => {
                if let Some(aim) = task.route.pop() {
                    self.body_mut(m).aim = aim;
                }
                self.set_gait(m, Gait::Walk, self.body(m).speed);
            }
            _ if post.is_some() => self.return_to_post(m),
            Some(Errand::Shelter(_)) => {
                self.drop_plans(m);
                self.await_route(m);
            }
            _ if task.need.is_some_and(|need| matches!(need, Need::Refuge(_))) => task.need = None,
            _ => {}
        }
    }

    fn return_to_post(&mut self, m: Mover) {
        let task = self.task_mut(m);
        task.patience.returns += 1;
        if task.patience.returns > MAX_RETURNS {
            let status = task.rested;
            return self.rest(m, status);
        }
        self.renew_patience(m);
        self.set_gait(m, Gait::Hold, self.own_speed(m));
        self.request(m, Need::Route);
    }
}
