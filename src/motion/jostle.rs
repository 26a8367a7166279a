//! One body's move among walls and close neighbours.
//!
//! It first works out its *intent*: its wish, less what points into walls and into bodies that
//! will not make room, plus whatever room it owes. Those who owe it room read that intent. Then
//! it takes as much of the intent as the bodies around it allow right now.

use super::bodies::Bodies;
use super::body::{Gait, least, most};
use super::planes::{Plane, slide};
use super::rank::{Precedence, Rank};
use super::stride::Timing;
use super::tuning::{
    CREEP, GIVE, HEAD_ON, HELD, MAX_SUBSTEPS, OPPOSED, PILED, SIDESTEP, SUBSTEP, SWERVE_TIME,
    TOUCH, WISH_KEPT,
};
use super::{Slot, walls};
use crate::math::{Digest, Vec2};
use crate::nav::NavGrid;

/// The longest substep, in cells, which bounds the walls to be read.
const MOST_CELLS: f32 = 4.0;

#[derive(Clone, Copy, Debug)]
struct Neighbour {
    who: Slot,
    /// Towards it.
    normal: Vec2,
    /// How far the body may move that way.
    gap: f32,
    /// How far its last step took it that way.
    leaving: f32,
    precedence: Precedence,
}

/// Working space for one body's move.
#[derive(Clone, Debug, Default)]
pub(super) struct Jostle {
    neighbours: Vec<Neighbour>,
    /// What limits the step, what shapes the intent, and the retreats that the body owes.
    hard: Vec<Plane>,
    soft: Vec<Plane>,
    owed: Vec<Plane>,
    /// Resting bodies that must move. They wake after the tick.
    pub woken: Vec<Slot>,
}

impl Jostle {
    /// Moves `m` for a tick, and returns whether it got to its aim.
    pub fn advance(
        &mut self,
        bodies: &mut Bodies,
        nav: &NavGrid,
        m: Slot,
        others: &[Slot],
        tick: Timing,
    ) -> bool {
        let body = bodies.body(m);
        let (stride, longest) = (body.speed * tick.dt, SUBSTEP * body.radius);
        let (mut steps, mut timing) = (1, tick);
        if stride > longest {
            steps += (stride / longest).min(MAX_SUBSTEPS - 1.0) as u32;
            let most = longest.max(MOST_CELLS * nav.grid().cell_size());
            timing = Timing::of((tick.dt / steps as f32).min(most / body.speed));
        }
        for _ in 0..steps {
            if self.step(bodies, nav, m, others, timing) {
                // The last step was cut short, and a follower matches the speed of the whole tick.
                let whole = bodies.position(m) - bodies.previous[m.index()];
                if steps > 1 {
                    bodies.set_velocity(m, whole * tick.rate);
                }
                return true;
            }
            if bodies.velocity(m) == Vec2::ZERO {
                break;
            }
        }
        false
    }

    fn step(
        &mut self,
        bodies: &mut Bodies,
        nav: &NavGrid,
        m: Slot,
        others: &[Slot],
        timing: Timing,
    ) -> bool {
        let (velocity, lands) = bodies.body_mut(m).wish(timing.dt);
        let (wish, stride) = (velocity * timing.dt, bodies.body(m).speed * timing.dt);
        self.meet_walls(bodies, nav, m, stride);
        let scraped = self.hard.iter().any(|wall| wish.dot(wall.normal) > wall.limit);
        let escape = self.meet_bodies(bodies, m, others, timing.dt);
        let wanted = escape.unwrap_or_else(|| self.negotiate(bodies, m, wish, timing));
        let intent = slide(wanted, &self.soft).capped(stride);

        let (body, in_company) = (bodies.body_mut(m), !self.neighbours.is_empty());
        let is_brisk = body.gait == Gait::Direct || (body.gait == Gait::Hold && body.fixed);
        body.ruffled = (body.ruffled | (in_company & (intent != wish)))
            & !(is_brisk | lands | escape.is_some());
        let eased = if body.ruffled {
            body.ease(intent * timing.rate, timing.lag) * timing.dt
        } else {
            intent
        };
        let step = slide(eased, &self.hard).capped(stride);
        (body.position, body.velocity) = (body.position + step, step * timing.rate);
        body.ruffled |= in_company & (step != eased) & !is_brisk;
        body.scraped |= scraped;
        body.held |= step.dot(wish) < HELD * wish.length_squared();
        body.attend |= scraped | body.held;
        body.pressed = self
            .neighbours
            .iter()
            .any(|it| intent.dot(it.normal) > it.gap * timing.closing + it.leaving);

        if in_company {
            self.press(bodies, m, intent, step, timing);
        }
        lands && step.distance_squared(wish) < 1e-6
    }

    fn meet_walls(&mut self, bodies: &Bodies, nav: &NavGrid, m: Slot, stride: f32) {
        self.hard.clear();
        self.soft.clear();
        if bodies.rooms[m.index()] < 0.0 {
            let body = bodies.body(m);
            let is_goal =
                |cell| nav.grid().rect(cell).nearest(body.aim).distance(body.aim) < body.radius;
            let may_enter =
                |cell| body.gait == Gait::Direct || (body.gait == Gait::Walk && is_goal(cell));
            walls::planes(nav, body.position, body.radius, stride, may_enter, &mut self.hard);
            self.soft.extend(&self.hard);
        }
    }

    /// Lists the neighbours. For a body in a pile, sets its limits and returns its step out.
    fn meet_bodies(
        &mut self,
        bodies: &mut Bodies,
        m: Slot,
        others: &[Slot],
        dt: f32,
    ) -> Option<Vec2> {
        self.neighbours.clear();
        let (me, mut escape) = (bodies.body(m), None);
        for &who in others {
            let it = bodies.body(who);
            let (to, smaller) = (it.position - me.position, least(me.radius, it.radius));
            let distance = to.length();
            let gap = distance - (me.radius + it.radius);
            let normal = if distance > 1e-4 { to / distance } else { scatter(bodies, m, who) };
            if gap < -PILED * smaller {
                // Nothing moves an immovable body, so a player who is put inside one has to leave.
                let was_placed = || bodies.clock < bodies.manners[m.index()].piled_until;
                if !me.fixed || (it.fixed && bodies.definition(m).player && was_placed()) {
                    *escape.get_or_insert(Vec2::ZERO) += normal * (gap - GIVE * smaller);
                }
                if it.gait == Gait::Rest && !it.fixed {
                    self.woken.push(who);
                }
                if !it.fixed {
                    continue;
                }
            }
            if distance < me.reach(dt) + it.reach(dt) {
                let (gap, precedence) =
                    (most(gap + GIVE * smaller, 0.0), bodies.precedence(m, who));
                self.neighbours.push(Neighbour {
                    who,
                    normal,
                    gap,
                    leaving: most(it.velocity.dot(normal), 0.0) * dt,
                    precedence,
                });
            }
        }
        let escape = escape?.capped(me.speed * dt);
        bodies.mark_piled(m);
        let outside_pile = self
            .neighbours
            .iter()
            .filter(|it| bodies.rank(it.who) != Rank::PILED || bodies.body(it.who).fixed);
        self.hard.extend(outside_pile.map(|it| Plane { normal: it.normal, limit: it.gap }));
        Some(escape)
    }

    /// Turns the neighbours into limits, and returns the wished step as they change it.
    fn negotiate(&mut self, bodies: &mut Bodies, m: Slot, wish: Vec2, timing: Timing) -> Vec2 {
        let Timing { dt, closing, .. } = timing;
        let stride = bodies.body(m).speed * dt;
        let (mut aside, mut is_head_on, mut is_opposed) = (None, false, false);
        for &Neighbour { who, normal, gap, leaving, precedence } in &self.neighbours {
            let it = bodies.body(who);

            let limit = least(most(CREEP * stride, gap * closing) + leaving, gap);
            self.hard.push(Plane { normal, limit });
            if matches!(precedence, Precedence::Ahead | Precedence::Above) {
                continue;
            }
            self.soft.push(Plane { normal, limit });
            let blocks = wish.dot(normal) > limit;
            if blocks && precedence != Precedence::Behind {
                // Members of a flock have no routes, and head at each other on both sides of a door.
                let are_driven = it.gait == Gait::Steer && bodies.body(m).gait == Gait::Steer;
                is_opposed |= it.gait > Gait::Wait
                    && !are_driven
                    && bodies.course(m).dot(bodies.course(who)) < OPPOSED;
            }
            if precedence == Precedence::Level {
                is_head_on |= blocks & (wish.cross(normal).abs() < HEAD_ON * stride);
                continue;
            }
            let intent = bodies.intent(who) * dt;
            let retreat = intent.dot(normal) + gap * closing;
            if retreat < 0.0 {
                self.owed.push(Plane { normal, limit: retreat });
            }
            if precedence == Precedence::Below && retreat < 0.0 {
                // Dead ahead of it, the body goes to the walker's left, which is keeping right.
                let is_on_right = intent.cross(normal) < -0.05 * it.speed * dt;
                *aside.get_or_insert(Vec2::ZERO) +=
                    intent.right() * if is_on_right { 1.0 } else { -1.0 };
                bodies.give_way(m, who);
            } else if blocks {
                bodies.queue_behind(m, who, precedence == Precedence::Behind);
            }
        }
        self.soft.append(&mut self.owed);
        if is_opposed {
            bodies.manners[m.index()].opposed_until = bodies.after(SWERVE_TIME);
        }
        let me = bodies.body(m);
        match aside {
            // Only into free space: a sidestep that asked others for room would set off a wave.
            Some(aside) => wish * WISH_KEPT + slide(aside.capped(stride) * SIDESTEP, &self.hard),
            None if is_head_on && me.left() > me.radius => (wish + wish.right()) * SIDESTEP,
            None => wish,
        }
    }

    /// Publishes the intent, wakes those that it presses on, and reports new contacts.
    fn press(&mut self, bodies: &mut Bodies, m: Slot, intent: Vec2, step: Vec2, timing: Timing) {
        let manner = &mut bodies.manners[m.index()];
        (manner.intent, manner.intent_until) =
            (intent * timing.rate, bodies.clock.saturating_add(2));
        manner.met_stander |=
            self.neighbours.iter().any(|it| !bodies.hot[it.who.index()].is_going());
        for &Neighbour { who, normal, gap, precedence, .. } in &self.neighbours {
            let (wanted, closed) = (intent.dot(normal), step.dot(normal));
            if precedence == Precedence::Above
                && wanted > gap * timing.closing
                && bodies.body(who).gait == Gait::Rest
            {
                self.woken.push(who);
            }
            if (gap - closed < TOUCH) & ((closed > 0.0) | (wanted > 0.0)) {
                bodies.bump(m, who);
            }
        }
    }
}

/// A direction from one of two bodies on the same point to the other.
fn scatter(bodies: &Bodies, from: Slot, to: Slot) -> Vec2 {
    let [a, b] = [from, to].map(|m| bodies.luck(m));
    let hash = Digest(a.min(b).into()).word(a.max(b).into()).word(0).0;
    let way = Vec2::new(f32::from(hash as i16) + 0.5, f32::from((hash >> 16) as i16)).unit();
    if bodies.birth(from) < bodies.birth(to) { way } else { -way }
}
