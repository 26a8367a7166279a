//! One body's move among walls and close neighbours.
//!
//! It first works out its *intent*: its wish, less what points into walls and into bodies that
//! will not make room, plus whatever room it owes. Those who owe it room read that intent. Then
//! it takes as much of the intent as the bodies around it allow right now.

use super::bodies::Bodies;
use super::body::{Errand, Gait};
use super::planes::{Plane, slide};
use super::rank::{Precedence, Rank};
use super::tuning::{
    CLOSING_TIME, GIVE, MAX_CONTACTS, MAX_SUBSTEPS, PILED, RANK_LINGER, SUBSTEP, TOUCH,
};
use super::{MotionEvent, Mover, Status, walls};
use crate::math::{Digest, Vec2};
use crate::nav::NavGrid;

/// The sine of the angle within which a meeting is head-on, and sliding alone would not help.
const HEAD_ON: f32 = 0.2;

/// The longest substep, in cells, which bounds the walls to be read.
const MOST_CELLS: f32 = 4.0;

#[derive(Clone, Copy, Debug)]
struct Neighbour {
    who: Mover,
    /// Towards it.
    normal: Vec2,
    /// How far the body may move that way.
    gap: f32,
    precedence: Precedence,
}

/// Working space for one body's move.
#[derive(Clone, Debug, Default)]
pub(super) struct Jostle {
    neighbours: Vec<Neighbour>,
    /// What shapes the intent, and what limits the step.
    soft: Vec<Plane>,
    hard: Vec<Plane>,
    /// Resting bodies that must move. They wake after the tick, having no neighbours listed in it.
    pub woken: Vec<Mover>,
}

impl Jostle {
    /// Moves `m` for a tick, and returns whether it got to its aim.
    pub fn advance(
        &mut self,
        bodies: &mut Bodies,
        nav: &NavGrid,
        m: Mover,
        others: &[Mover],
    ) -> bool {
        let body = bodies.body(m);
        let (stride, longest) = (body.speed * bodies.dt, SUBSTEP * body.radius);
        if stride <= longest {
            return self.step(bodies, nav, m, others, bodies.dt);
        }
        let steps = (stride / longest).min(MAX_SUBSTEPS - 1.0) as u32 + 1;
        let most = longest.max(MOST_CELLS * nav.grid().cell_size());
        let dt = (bodies.dt / steps as f32).min(most / body.speed);
        (0..steps).any(|_| self.step(bodies, nav, m, others, dt))
    }

    fn step(
        &mut self,
        bodies: &mut Bodies,
        nav: &NavGrid,
        m: Mover,
        others: &[Mover],
        dt: f32,
    ) -> bool {
        let (wish, lands) = bodies.body_mut(m).wish(dt);
        let body = bodies.body(m);
        let (at, stride) = (body.position, body.speed * dt);
        self.hard.clear();
        if body.room < 0.0 {
            let is_goal =
                |cell| nav.grid().rect(cell).nearest(body.aim).distance(body.aim) < body.radius;
            let may_enter =
                |cell| body.gait == Gait::Direct || (body.gait == Gait::Walk && is_goal(cell));
            walls::planes(nav, at, body.radius, stride, may_enter, &mut self.hard);
        }
        let scraped = self.hard.iter().any(|wall| wish.dot(wall.normal) * dt > wall.limit);
        self.soft.clone_from(&self.hard);

        let escape = self.meet(bodies, m, others, dt);
        let wanted = escape.unwrap_or_else(|| self.negotiate(bodies, m, wish, dt) * dt);
        let intent = slide(wanted, &self.soft).capped(stride);
        let disturbed = !self.neighbours.is_empty() && intent != wish * dt;

        let body = bodies.body_mut(m);
        let brisk = body.gait == Gait::Direct || (body.gait == Gait::Hold && body.fixed);
        let eased = if (body.ruffled || disturbed) && !(brisk || lands || escape.is_some()) {
            body.ease(intent / dt, dt) * dt
        } else {
            intent
        };
        let step = slide(eased, &self.hard).capped(stride);
        body.position += step;
        body.velocity = step / dt;
        body.ruffled = !brisk && (body.ruffled || (step != eased && !self.neighbours.is_empty()));
        body.scraped |= scraped;
        body.attend |= scraped || step.dot(wish) < 0.5 * wish.length_squared() * dt;

        self.press(bodies, m, intent / dt, step);
        lands && step.distance_squared(wish * dt) < 1e-6
    }

    /// Lists the neighbours and their limits. For a body in a pile, returns its step out.
    fn meet(&mut self, bodies: &mut Bodies, m: Mover, others: &[Mover], dt: f32) -> Option<Vec2> {
        self.neighbours.clear();
        let mut escape = None;
        let me = bodies.body(m);
        for &who in others {
            let it = bodies.body(who);
            let (to, smaller) = (it.position - me.position, me.radius.min(it.radius));
            let distance = to.length();
            let gap = distance - (me.radius + it.radius);
            let normal = if distance > 1e-4 { to * (1.0 / distance) } else { scatter(m, who) };
            if gap < -PILED * smaller {
                // Of two fixed bodies only the player moves, and only off a body that is standing.
                let leaves = !me.fixed || (it.fixed && bodies.build(m).is_player);
                if leaves {
                    *escape.get_or_insert(Vec2::ZERO) += normal * (gap - GIVE * smaller);
                }
                if it.gait == Gait::Rest {
                    self.woken.push(who);
                }
                if !it.fixed {
                    continue;
                }
            }
            if distance < me.reach(dt) + it.reach(dt) {
                let (gap, precedence) =
                    ((gap + GIVE * smaller).max(0.0), bodies.precedence(m, who));
                self.neighbours.push(Neighbour { who, normal, gap, precedence });
            }
        }
        let stride = me.speed * dt;
        if escape.is_some() {
            let until = bodies.after(0.0);
            let manner = &mut bodies.manners[m.index()];
            (manner.rank, manner.rank_until) = (Rank::PILED, until);
            (manner.piled_until, manner.giving_until) = (until, until);
            bodies.body_mut(m).attend = true;
            let limits = self.neighbours.iter().filter(|n| bodies.rank(n.who) != Rank::PILED);
            self.hard.extend(limits.map(|n| Plane { normal: n.normal, limit: n.gap }));
        }
        escape.map(|step| step.capped(stride))
    }

    /// Turns the neighbours into limits, and returns the wish as they change it.
    fn negotiate(&mut self, bodies: &mut Bodies, m: Mover, wish: Vec2, dt: f32) -> Vec2 {
        let (speed, closing) = (bodies.body(m).speed, dt / (dt + CLOSING_TIME));
        let (mut aside, mut turn) = (None, false);
        let mut opposed = false;
        let mut owed = smallvec::SmallVec::<[Plane; 4]>::new();
        for &Neighbour { who, normal, gap, precedence } in &self.neighbours {
            let (it, manner) = (bodies.body(who), &bodies.manners[who.index()]);
            let pad =
                if precedence == Precedence::Behind { 0.0 * bodies.body(m).radius } else { 0.0 };
            let creep = (if pad > 0.0 { 0.0 } else { 0.1 * speed * dt }).max((gap - pad) * closing);
            let limit = (creep + it.velocity.dot(normal).max(0.0) * dt).min(gap);
            self.hard.push(Plane { normal, limit });
            if matches!(precedence, Precedence::Ahead | Precedence::Above) {
                continue;
            }
            self.soft.push(Plane { normal, limit });
            let blocks = wish.dot(normal) * dt > limit;
            if blocks
                && precedence != Precedence::Behind
                && it.gait > Gait::Wait
                && bodies.course(m).dot(bodies.course(who)) < -0.3
            {
                opposed = true;
            }
            if precedence == Precedence::Level {
                turn |= blocks && wish.cross(normal).abs() < HEAD_ON * speed;
                continue;
            }
            let intent =
                if bodies.clock < manner.intent_until { manner.intent } else { it.velocity };
            let retreat = intent.dot(normal) * dt + (gap - pad * 0.0) * closing;
            if retreat < 0.0 {
                owed.push(Plane { normal, limit: retreat });
            }
            if precedence == Precedence::Below && retreat < 0.0 {
                let side = if intent.cross(normal) < -0.05 * it.speed { 1.0 } else { -1.0 };
                *aside.get_or_insert(Vec2::ZERO) += intent.right() * side;
                give_way(bodies, m, who);
            } else if blocks {
                queue_behind(bodies, m, who, precedence == Precedence::Behind);
            }
        }
        self.soft.extend(owed);
        if opposed {
            bodies.manners[m.index()].opposed_until = bodies.after(0.5);
        }
        match aside {
            Some(aside) => wish * 0.5 + slide(aside.capped(speed) * (0.7 * dt), &self.hard) / dt,
            None if turn && bodies.body(m).left() > bodies.body(m).radius => {
                (wish + wish.right()) * 0.7
            }
            None => wish,
        }
    }

    /// Publishes the intent, wakes those that it presses on, and reports new contacts.
    fn press(&mut self, bodies: &mut Bodies, m: Mover, intent: Vec2, step: Vec2) {
        if self.neighbours.is_empty() {
            return;
        }
        let manner = &mut bodies.manners[m.index()];
        (manner.intent, manner.intent_until) = (intent, bodies.clock.saturating_add(2));
        for &Neighbour { who, normal, gap, precedence } in &self.neighbours {
            let presses =
                precedence == Precedence::Above && intent.dot(normal) * CLOSING_TIME > gap;
            if presses && bodies.body(who).gait == Gait::Rest {
                self.woken.push(who);
            }
            let closed = step.dot(normal);
            if gap - closed < TOUCH && (closed > 0.0 || intent.dot(normal) > 0.0) {
                bump(bodies, m, who);
            }
        }
    }
}

/// A direction from one of two bodies on the same point to the other.
fn scatter(from: Mover, to: Mover) -> Vec2 {
    let hash = Digest(from.0.min(to.0).into()).word(from.0.max(to.0).into()).word(0).0;
    let way = Vec2::new(f32::from(hash as i16) + 0.5, f32::from((hash >> 16) as i16)).unit();
    if from < to { way } else { -way }
}

/// `m` makes room for `to`, and borrows its rank to ask the same of others.
fn give_way(bodies: &mut Bodies, m: Mover, to: Mover) {
    let (rank, until) = (bodies.rank(to), bodies.after(RANK_LINGER));
    if !bodies.is_giving_way(to) {
        bodies.manners[to.index()].rank_until = until;
    }
    queue_behind(bodies, m, to, true);
    bodies.manners[m.index()].barges = bodies.manners[to.index()].barges;
    bodies.manners[m.index()].giving_until = until;
    let (body, clock) = (&mut bodies.hot[m.index()], bodies.clock);
    body.attend = true;
    let task = &mut bodies.tasks[m.index()];
    if rank.owner().is_some() && task.errand.is_none_or(|(errand, _)| errand == Errand::Return) {
        task.errand = Some((Errand::Yield, clock));
        if body.gait == Gait::Hold && task.need.is_none() && task.post.is_none() {
            (task.post, task.rested) = (Some(body.position), body.status);
        }
        body.status = Status::GivingWay;
    }
}

/// `m` waits for `leader`, so the leader's progress is its own, and perhaps the leader's rank too.
fn queue_behind(bodies: &mut Bodies, m: Mover, leader: Mover, borrows: bool) {
    let it = bodies.body(leader);
    let flows = it.is_going() && !it.attend;
    let moved_at = if flows { bodies.clock } else { bodies.manners[leader.index()].moved_at };
    let (rank, mine, until) =
        (bodies.rank(leader).lent(), bodies.rank(m), bodies.after(RANK_LINGER));
    let opposed_until = bodies.manners[leader.index()].opposed_until;
    let manner = &mut bodies.manners[m.index()];
    manner.opposed_until = manner.opposed_until.max(opposed_until);
    manner.moved_at = manner.moved_at.max(moved_at);
    if borrows && rank <= mine && rank != Rank::NONE {
        (manner.rank, manner.rank_until) = (rank, until);
    }
}

fn bump(bodies: &mut Bodies, a: Mover, b: Mover) {
    let size = |m: Mover| (bodies.body(m).radius, m);
    let (keeper, kept) = if size(a) < size(b) { (a, b) } else { (b, a) };
    let touching = &mut bodies.manners[keeper.index()].touching;
    if touching.len() < MAX_CONTACTS && !touching.contains(&kept) {
        touching.push(kept);
        bodies.body_mut(keeper).attend = true;
        bodies.emit(MotionEvent::Bumped { who: a, other: b });
        bodies.emit(MotionEvent::Bumped { who: b, other: a });
    }
}
