//! What a body does for the sake of others, and how it gets back to its order or its post.

use super::bodies::Bodies;
use super::body::{Errand, Gait, Need};

use super::tuning::{
    BACK_OFF, BACK_OFF_AFTER, GIVE_UP_AFTER, MAX_RETURNS, RANK_LINGER, REFUGE_AFTER,
    RETURNS_FORGOTTEN, SIDESTEP,
};
use super::{Slot, Status, walls};
use crate::math::Digest;
use crate::nav::NavGrid;

impl Bodies {
    /// Whether an errand has taken it off its order's way.
    pub fn is_away(&self, m: Slot) -> bool {
        matches!(self.task(m).errand(), Some(Errand::Shelter(_) | Errand::BackOff))
    }

    /// Begins to shuffle out of somebody's way. A standing body remembers where it stood.
    pub fn begin_yield(&mut self, m: Slot) {
        let was_undisturbed = self.seconds_since(self.task(m).planned_at) >= RETURNS_FORGOTTEN;
        let (body, task) = (&mut self.hot[m.index()], &mut self.tasks[m.index()]);
        if task.errand().is_none_or(|errand| errand == Errand::Return) {
            task.errand = Some((Errand::Yield, self.clock));
            if body.gait == Gait::Hold && task.need.is_none() && task.post.is_none() {
                (task.post, task.rested) = (Some(body.position), body.status);
                task.patience.returns *= u8::from(!was_undisturbed);
            }
            body.status = Status::GivingWay;
        }
    }

    /// Gives up its rank and steps back, so that somebody else can try.
    pub fn back_off(&mut self, m: Slot) {
        let (body, slant) = (self.body(m), 2.0 * self.draw(m, self.clock, 0) - 1.0);
        self.pause_walk(
            m,
            (body.heading + body.heading.right() * slant).unit(),
            SIDESTEP * body.speed,
        );
        self.task_mut(m).errand = Some((Errand::BackOff, self.clock));
        self.manners[m.index()].rank_until = 0;
    }

    pub fn run_errand(&mut self, m: Slot, nav: &NavGrid, stalled: f32) {
        let Some((errand, since)) = self.task(m).errand else { return };
        let (lasted, is_walking) = (self.seconds_since(since), self.body(m).gait == Gait::Walk);
        let is_over = match errand {
            Errand::Yield => !self.is_giving_way(m),
            Errand::Shelter(walker) => match self.under_way(walker) {
                Some(_) if lasted >= GIVE_UP_AFTER => true,
                Some(_) if is_walking => stalled >= 2.0 * BACK_OFF_AFTER,
                Some(walker) => {
                    let is_in_the_way = self.is_giving_way(m) && self.is_wedged(walker);
                    is_in_the_way || !self.is_still_coming(walker, m)
                }
                None => true,
            },
            Errand::BackOff => lasted >= BACK_OFF * (1.0 + self.draw(m, since, 1)),
            Errand::Return => false,
        };
        match errand {
            _ if is_over => self.end_errand(m),
            Errand::Yield if lasted >= REFUGE_AFTER => self.consider_refuge(m, nav),
            Errand::Shelter(_) if is_walking => {
                let until = self.after(RANK_LINGER);
                let manner = &mut self.manners[m.index()];
                (manner.rank_until, manner.giving_until, manner.barges) = (until, until, true);
            }
            _ => {}
        }
    }

    /// Shuffling is no use in a tight place: a standing body would be driven far from its post,
    /// and a walker gets wedged in a bend.
    fn consider_refuge(&mut self, m: Slot, nav: &NavGrid) {
        let Some(walker) =
            self.rank(m).owner().and_then(|it| self.under_way(it)).filter(|&it| it != m)
        else {
            return;
        };
        let (body, task) = (self.body(m), self.task(m));

        if task.need.is_none()
            && self.seconds_since(task.planned_at) >= REFUGE_AFTER
            && (task.post.is_some() || (body.is_walking() && self.is_wedged(walker)))
            && self.distance_to_way(walker, body.position)
                < 2.0 * (body.radius + self.body(walker).radius)
            && walls::ways_out(nav, body.position, body.radius.max(self.body(walker).radius)) <= 4
        {
            self.request(m, Need::Refuge(self.identity(walker)));
        }
    }

    fn is_wedged(&self, walker: Slot) -> bool {
        self.body(walker).attend
            && self.seconds_since(self.task(walker).patience.stepped_at) >= REFUGE_AFTER
    }

    /// Whether `walker` has yet to pass the place where `m` shelters.
    fn is_still_coming(&self, walker: Slot, m: Slot) -> bool {
        let place = self.position(m);
        self.distance_to_way(walker, place) < 0.99 * place.distance(self.position(walker))
    }

    /// Goes back to its order, or to its post.
    pub fn end_errand(&mut self, m: Slot) {
        let clock = self.clock;
        let task = self.task_mut(m);
        let (ended, has_post) = (task.errand(), task.post.is_some());
        (task.errand, task.patience.stepped_at) =
            (has_post.then_some((Errand::Return, clock)), clock);
        task.need.take_if(|need| matches!(need, Need::Refuge(_)));
        match ended {
            Some(Errand::BackOff) => self.resume_walk(m),
            _ if has_post => self.return_to_post(m),
            Some(Errand::Shelter(_)) => {
                self.drop_plans(m);
                self.await_route(m);
            }
            _ => {}
        }
    }

    fn return_to_post(&mut self, m: Slot) {
        let task = self.task_mut(m);
        (task.patience.returns, task.turn) = (task.patience.returns.saturating_add(1), None);
        if task.patience.returns > MAX_RETURNS {
            return self.rest(m, self.task(m).rested);
        }
        self.renew_patience(m);
        self.set_gait(m, Gait::Hold, self.own_speed(m));
        self.request(m, Need::Route);
    }

    /// From 0 to 1, and always the same for the same arguments.
    fn draw(&self, m: Slot, tick: u32, number: u64) -> f32 {
        let hash = Digest(self.luck(m).into()).word(tick.into()).word(number).0;
        f32::from((hash >> 32) as u16) / 65536.0
    }
}
