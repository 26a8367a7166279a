//! One body's move among walls and close neighbours.
//!
//! It first works out its *intent*: its desired velocity, less what points into walls and into
//! bodies that will not make room, plus any step back that it must take for others. Those that must
//! make room for it read that intent. Then it takes as much of the intent as the bodies around it
//! allow right now.

use super::inertia::Inertia;
use super::planes::{Plane, slide};
use super::walls;
use crate::math::{Digest, Vec2};
use crate::motion::bodies::body::{Locomotion, least, most};
use crate::motion::bodies::store::Bodies;
use crate::motion::order::Order;
use crate::motion::slot::Slot;
use crate::motion::top_down::priority;
use crate::motion::top_down::priority::Precedence;
use crate::motion::top_down::walk;
use crate::motion::tuning::{
    CHASER_CLOSING_TIME, CLOSING_TIME, CREEP, DESIRED_KEPT, GIVE, HEAD_ON, HELD, MAX_RECOVERY,
    MAX_SUBSTEPS, OPPOSED, PILE_DESIRED_KEPT, PILE_LEAN, PILED, RECOVERY_TIME, RELEASE, SIDESTEP,
    SUBSTEP, SWERVE_TIME, TOUCH,
};
use crate::motion::{contact, wall_contact};
use crate::nav::NavGrid;

/// The longest substep, in cells, which bounds the walls to be read.
const MOST_CELLS: f32 = 4.0;

/// Pixels by which a step may point into a wall through rounding, and still run along it.
const GRAZE: f32 = 1e-4;

/// A step's length, and what follows from it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Timing {
    pub dt: f32,
    pub rate: f32,
    /// The part of a change of velocity that is still to come after it.
    pub lag: f32,
    /// The part of a gap that may be closed in it.
    pub closing: f32,
}

impl Timing {
    pub fn of(dt: f32) -> Self {
        Self {
            dt,
            rate: 1.0 / dt,
            lag: RECOVERY_TIME / (dt + RECOVERY_TIME),
            closing: dt / (dt + CLOSING_TIME),
        }
    }

    /// Its `lag`, for a body that queues behind so many others. Deep in a crowd, every gap that it
    /// darted into would only close again.
    fn lag_behind(self, others: usize) -> f32 {
        if others < 2 {
            return self.lag;
        }
        let time = RECOVERY_TIME * others.min(MAX_RECOVERY) as f32;
        time / (self.dt + time)
    }
}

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
pub(crate) struct Resolver {
    neighbours: Vec<Neighbour>,
    /// What limits the step, what shapes the intent, and the steps back that it must take for
    /// others.
    hard: Vec<Plane>,
    soft: Vec<Plane>,
    owed: Vec<Plane>,
    /// Resting bodies that must move. They wake after the tick.
    woken: Vec<Slot>,
}

impl Resolver {
    /// Moves `slot` for a tick, and returns whether it got to its waypoint.
    pub fn advance(
        &mut self,
        bodies: &mut Bodies,
        nav: &NavGrid,
        slot: Slot,
        others: &[Slot],
        tick: Timing,
        inertia: Option<&Inertia>,
    ) -> bool {
        let body = bodies.body(slot);
        let (max_step, longest) = (body.speed * tick.dt, SUBSTEP * body.radius);
        let (mut steps, mut timing) = (1, tick);
        if max_step > longest {
            steps += (max_step / longest).min(MAX_SUBSTEPS - 1.0) as u32;
            let most = longest.max(MOST_CELLS * nav.grid().cell_size());
            timing = Timing::of((tick.dt / steps as f32).min(most / body.speed));
        }
        if body.watches {
            timing.closing = timing.dt / (timing.dt + CHASER_CLOSING_TIME);
        }
        let is_projectile = steps > 1
            && inertia.is_none()
            && body.locomotion == Locomotion::Direct
            && !bodies.definition(slot).solid;
        let skipped =
            if is_projectile { skip_open_ground(bodies, nav, slot, steps, timing.dt) } else { 0 };
        let wall_hits = bodies.extras().wall_hits.len();
        for _ in skipped..steps {
            if inertia.is_some_and(|it| it.is_pushed) {
                self.step_pushed(bodies, nav, slot, others, timing);
            } else if self.step(bodies, nav, slot, others, timing, inertia) {
                // The last step was cut short, and a follower matches the speed of the whole tick.
                let whole = bodies.position(slot) - bodies.previous(slot);
                if steps > 1 && inertia.is_none() {
                    bodies.set_velocity(slot, whole * tick.rate);
                }
                return true;
            }
            // A projectile's bumps are found along a straight line, so its tick ends at a wall.
            let has_hit = is_projectile && bodies.extras().wall_hits.len() > wall_hits;
            if has_hit || bodies.velocity(slot) == Vec2::ZERO {
                break;
            }
        }
        false
    }

    /// Wakes the resting bodies that were asked for room. Due after the last move of a tick.
    pub fn wake_pushed(&mut self, bodies: &mut Bodies) {
        for slot in self.woken.drain(..) {
            bodies.wake(slot);
        }
    }

    fn step(
        &mut self,
        bodies: &mut Bodies,
        nav: &NavGrid,
        slot: Slot,
        others: &[Slot],
        timing: Timing,
        inertia: Option<&Inertia>,
    ) -> bool {
        let (velocity, arrives) = match inertia {
            Some(inertia) => inertia.desired_velocity(bodies, nav, timing.dt),
            None => bodies.body_mut(slot).desired_velocity(timing.dt),
        };
        let (desired, max_step) = (velocity * timing.dt, bodies.body(slot).speed * timing.dt);
        self.meet_walls(bodies, nav, slot, max_step);
        let walls = self.hard.len();
        let scraped = self.hard.iter().any(|wall| desired.dot(wall.normal) > wall.limit);
        let escape = self.meet_bodies(bodies, slot, others, timing.dt);
        if !self.neighbours.is_empty() && escape.is_none() {
            self.meet_shores(bodies, nav, slot);
        }
        let wanted = match escape {
            // A pile can come to a balance between walls, and a plan has a place for each of it.
            Some(_) if bodies.path_state(slot).is_in_plan() => desired,
            Some(escape) if walls > 0 => {
                escape + drift(bodies, slot, &self.hard[..walls], desired, max_step)
            }
            Some(escape) => escape,
            None => self.negotiate(bodies, slot, desired, timing),
        };
        let intent = slide(wanted, &self.soft).capped(max_step);
        let gradual = inertia.map(|it| it.accelerate(bodies, nav, intent * timing.rate, timing.dt));

        let (body, in_company) = (bodies.body_mut(slot), !self.neighbours.is_empty());
        let never_eases = body.locomotion == Locomotion::Direct
            || (body.locomotion == Locomotion::Hold && body.fixed);
        body.easing = (body.easing | (in_company & (intent != desired)))
            & !(never_eases | arrives | escape.is_some());
        let eased = if let Some(velocity) = gradual {
            velocity * timing.dt
        } else if body.easing {
            // A chaser takes every gap that opens.
            let ahead = self.neighbours.iter().filter(|it| it.precedence == Precedence::Behind);
            body.ease(
                intent * timing.rate,
                timing.lag_behind(if body.watches { 0 } else { ahead.count() }),
            ) * timing.dt
        } else {
            intent
        };
        let mut step = slide(eased, &self.hard).capped(max_step);
        // Steps that are only rounding would add up, and take a wedged body into what holds it.
        if step != eased && step.length_squared() < GRAZE * GRAZE {
            step = Vec2::ZERO;
        }
        body.position += step;
        body.velocity = step * timing.rate;
        body.easing |= in_company & (step != eased) & !never_eases;
        body.scraped |= scraped;
        // One that is only slow to gather speed is not held up.
        let achieved = if gradual.is_some() { intent + step - eased } else { step };
        body.held |= achieved.dot(desired) < HELD * desired.length_squared();
        body.needs_review |= scraped | body.held;
        body.pressed = self
            .neighbours
            .iter()
            .any(|it| intent.dot(it.normal) > it.gap * timing.closing + it.leaving);

        if walls > 0
            && body.locomotion == Locomotion::Direct
            && matches!(bodies.order(slot), Order::Move { .. })
        {
            note_walls(bodies, slot, &self.hard[..walls], [desired, eased], step);
        }
        if in_company {
            self.press(bodies, slot, intent, step, timing);
        }
        arrives && step.distance_squared(desired) < 1e-6
    }

    /// A pushed body keeps its velocity, but for what it loses against walls and bodies.
    #[cold]
    fn step_pushed(
        &mut self,
        bodies: &mut Bodies,
        nav: &NavGrid,
        slot: Slot,
        others: &[Slot],
        timing: Timing,
    ) {
        let desired = bodies.velocity(slot) * timing.dt;
        self.meet_walls(bodies, nav, slot, bodies.body(slot).speed * timing.dt);
        let walls = self.hard.len();
        self.meet_bodies(bodies, slot, others, timing.dt);
        self.hard
            .extend(self.neighbours.iter().map(|it| Plane { normal: it.normal, limit: it.gap }));
        let (step, body) = (slide(desired, &self.hard), bodies.body_mut(slot));
        body.position += step;
        if step != desired {
            body.velocity = step * timing.rate;
        }
        note_walls(bodies, slot, &self.hard[..walls], [desired; 2], step);
        self.press(bodies, slot, desired, step, timing);
    }

    fn meet_walls(&mut self, bodies: &Bodies, nav: &NavGrid, slot: Slot, max_step: f32) {
        self.hard.clear();
        self.soft.clear();
        if bodies.wall_gap(slot) < 0.0 {
            let body = bodies.body(slot);
            let is_goal = |cell| {
                nav.grid().rect(cell).nearest(body.waypoint()).distance(body.waypoint())
                    < body.radius
            };
            let may_enter = |cell| {
                body.locomotion == Locomotion::Direct
                    || (body.locomotion == Locomotion::Walk && is_goal(cell))
            };
            let ground = nav.ground(bodies.definition(slot).terrain);
            walls::planes(ground, body.position, body.radius, max_step, may_enter, &mut self.hard);
            self.soft.extend(&self.hard);
        }
    }

    /// Others crowd no member of a flock onto costlier ground than it is heading for.
    fn meet_shores(&mut self, bodies: &Bodies, nav: &NavGrid, slot: Slot) {
        let (body, ground) = (bodies.body(slot), walk::ground(bodies, slot, nav));
        if ground.may_be_rough()
            && ground.rough_clearance(nav.grid().cell_at(body.position)) == 0
            && body.locomotion != Locomotion::Direct
            && matches!(bodies.order(slot), Order::Drive { .. })
        {
            let ahead = body.heading * (f32::from(body.is_going()) * nav.grid().cell_size());
            let first = self.hard.len();
            walls::shores(ground, body.position, body.position + ahead, &mut self.hard);
            self.soft.extend(&self.hard[first..]);
        }
    }

    /// Lists the neighbours. For a body in a pile, sets its limits and returns its step out.
    fn meet_bodies(
        &mut self,
        bodies: &mut Bodies,
        slot: Slot,
        others: &[Slot],
        dt: f32,
    ) -> Option<Vec2> {
        self.neighbours.clear();
        let (me, mut escape) = (bodies.body(slot), None);
        for &who in others {
            let it = bodies.body(who);
            let (to, smaller) = (it.position - me.position, least(me.radius, it.radius));
            let distance = to.length();
            let gap = distance - (me.radius + it.radius);
            let normal = if distance > 1e-4 { to / distance } else { scatter(bodies, slot, who) };
            if gap < -PILED * smaller {
                // Nothing moves an immovable body, so a player who is put inside one has to leave.
                let was_placed = || bodies.now() < bodies.avoidance(slot).piled_until;
                if !me.fixed || (it.fixed && bodies.definition(slot).player && was_placed()) {
                    *escape.get_or_insert(Vec2::ZERO) += normal * (gap - GIVE * smaller);
                }
                if it.locomotion == Locomotion::Rest && !it.fixed {
                    self.woken.push(who);
                }
                // Rounding can take a pair just over the line, and they must then go no deeper.
                if !it.fixed && gap < -(PILED + GIVE) * smaller {
                    continue;
                }
            }
            if distance < me.contact_range(dt) + it.contact_range(dt) {
                let (gap, precedence) =
                    (most(gap + GIVE * smaller, 0.0), priority::precedence(bodies, slot, who));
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
        priority::mark_piled(bodies, slot);
        if bodies.path_state(slot).is_in_plan() {
            // The plan says who goes first.
            bodies.avoidance_mut(slot).priority_until = 0;
        }
        let may_cross = |other: Slot| {
            priority::share_pile(bodies, slot, other)
                && !bodies.body(other).fixed
                && ![slot, other].iter().any(|&it| bodies.path_state(it).is_in_plan())
        };
        let outside_pile = self.neighbours.iter().filter(|it| !may_cross(it.who));
        self.hard.extend(outside_pile.map(|it| Plane { normal: it.normal, limit: it.gap }));
        Some(escape)
    }

    /// Turns the neighbours into limits, and returns the desired step as they change it.
    fn negotiate(
        &mut self,
        bodies: &mut Bodies,
        slot: Slot,
        desired: Vec2,
        timing: Timing,
    ) -> Vec2 {
        let Timing { dt, closing, .. } = timing;
        let max_step = bodies.body(slot).speed * dt;
        let (mut aside, mut is_head_on, mut is_opposed) = (None, false, false);
        for &Neighbour { who, normal, gap, leaving, precedence } in &self.neighbours {
            let it = bodies.body(who);

            let limit = least(most(CREEP * max_step, gap * closing) + leaving, gap);
            self.hard.push(Plane { normal, limit });
            if matches!(precedence, Precedence::Ahead | Precedence::Above) {
                continue;
            }
            self.soft.push(Plane { normal, limit });
            let blocks = desired.dot(normal) > limit;
            if blocks && precedence != Precedence::Behind {
                // Members of a flock have no routes, and head at each other on both sides of a door.
                let are_driven = it.locomotion == Locomotion::Steer
                    && bodies.body(slot).locomotion == Locomotion::Steer;
                is_opposed |= it.locomotion > Locomotion::Wait
                    && !are_driven
                    && walk::course(bodies, slot).dot(walk::course(bodies, who)) < OPPOSED;
            }
            if precedence == Precedence::Level {
                // To step aside from one that stands on its goal would be to circle it for ever.
                let is_on_goal = || {
                    let me = bodies.body(slot);
                    it.position.distance(me.waypoint()) < me.radius + it.radius
                        && priority::is_there_first(bodies, who, slot)
                };
                is_head_on |=
                    blocks & (desired.cross(normal).abs() < HEAD_ON * max_step) && !is_on_goal();
                continue;
            }
            let intent = priority::intent(bodies, who) * dt;
            let retreat = intent.dot(normal) + gap * closing;
            if retreat < 0.0 {
                self.owed.push(Plane { normal, limit: retreat });
            }
            if precedence == Precedence::Below && retreat < 0.0 {
                // Dead ahead of it, the body goes to the walker's left, which is keeping right.
                let is_on_right = intent.cross(normal) < -0.05 * it.speed * dt;
                *aside.get_or_insert(Vec2::ZERO) +=
                    intent.right() * if is_on_right { 1.0 } else { -1.0 };
                priority::give_way(bodies, slot, who);
            } else if blocks {
                priority::queue_behind(bodies, slot, who, precedence == Precedence::Behind);
            }
        }
        self.soft.append(&mut self.owed);
        if is_opposed {
            bodies.avoidance_mut(slot).opposed_until = bodies.clock().after(SWERVE_TIME);
        }
        let me = bodies.body(slot);
        match aside {
            // Only into free space: a sidestep that asked others for room would set off a wave.
            Some(aside) => {
                desired * DESIRED_KEPT + slide(aside.capped(max_step) * SIDESTEP, &self.hard)
            }
            None if is_head_on && me.distance_left() > me.radius => {
                (desired + desired.right()) * SIDESTEP
            }
            None => desired,
        }
    }

    /// Publishes the intent, wakes those that it presses on, and reports new contacts.
    fn press(&mut self, bodies: &mut Bodies, slot: Slot, intent: Vec2, step: Vec2, timing: Timing) {
        let met_standing = self.neighbours.iter().any(|it| !bodies.body(it.who).is_going());
        let until = bodies.now().saturating_add(2);
        let avoidance = bodies.avoidance_mut(slot);
        avoidance.intent = intent * timing.rate;
        avoidance.intent_until = until;
        avoidance.met_standing |= met_standing;
        for &Neighbour { who, normal, gap, precedence, .. } in &self.neighbours {
            let (wanted, closed) = (intent.dot(normal), step.dot(normal));
            if precedence == Precedence::Above
                && wanted > gap * timing.closing
                && bodies.body(who).locomotion == Locomotion::Rest
            {
                self.woken.push(who);
            }
            if (gap - closed < TOUCH) & ((closed > 0.0) | (wanted > 0.0)) {
                contact::bump(bodies, slot, who);
            }
        }
    }
}

/// Takes as many of a held velocity's `steps` at once as meet no wall, and returns how many.
fn skip_open_ground(bodies: &mut Bodies, nav: &NavGrid, slot: Slot, steps: u32, dt: f32) -> u32 {
    let body = bodies.body_mut(slot);
    let after = |count: u32| body.position + body.held_velocity() * (dt * count as f32);
    let (mut open, mut blocked, mut count) = (0, steps + 1, steps);
    while count > open {
        if nav.can_walk_straight(body.position, after(count), body.radius) {
            open = count;
        } else {
            blocked = count;
        }
        count = open.midpoint(blocked);
    }
    body.position = after(open);
    body.velocity = body.held_velocity();
    open
}

/// Notes the walls that a body is beside after a step, and those that cut short what it
/// `tried`: the step that it wanted, and the one that its momentum gave.
fn note_walls(bodies: &mut Bodies, slot: Slot, walls: &[Plane], tried: [Vec2; 2], step: Vec2) {
    for &Plane { normal, limit } in walls {
        let gap = limit - step.dot(normal);
        if gap < TOUCH + RELEASE * bodies.body(slot).radius {
            let stops = gap < TOUCH && tried.iter().any(|it| it.dot(normal) > limit + GRAZE);
            wall_contact::note(bodies, slot, normal, stops);
        }
    }
}

/// What a body in a pile by a wall adds to its step out. Walls can cancel that step, round a corner
/// or in a row across a lane, so it also follows its order, and leans away from them.
fn drift(bodies: &Bodies, slot: Slot, walls: &[Plane], desired: Vec2, max_step: f32) -> Vec2 {
    let lean = walls.iter().fold(scatter(bodies, slot, slot) * 0.5, |sum, wall| sum - wall.normal);
    desired * PILE_DESIRED_KEPT + lean.unit() * (PILE_LEAN * max_step)
}

/// A direction from one of two bodies on the same point to the other.
fn scatter(bodies: &Bodies, from: Slot, to: Slot) -> Vec2 {
    let [a, b] = [from, to].map(|slot| bodies.registry().seed(slot));
    let hash = Digest(a.min(b).into()).word(a.max(b).into()).word(0).0;
    let way = Vec2::new(f32::from(hash as i16) + 0.5, f32::from((hash >> 16) as i16)).unit();
    if bodies.registry().birth(from) < bodies.registry().birth(to) { way } else { -way }
}
