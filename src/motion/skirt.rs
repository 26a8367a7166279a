//! Finding a way round bodies that stand, or through a crush.
//!
//! A walker keeps its speed and swings its heading to each side, from tangent to tangent, until
//! it misses everybody in sight. It takes the side that is the smaller change.

use super::bodies::Bodies;
use super::body::{Body, Gait};
use super::rank::Rank;
use super::tuning::{
    ALIGNED, EDGE_RIGHT, GIVE, HELD, KEEP_RIGHT, OPPOSED, SKIRT_BERTH, SKIRT_RANGE, SKIRT_TIME,
    WIDEST_DETOUR, WIDEST_DODGE,
};
use super::{Slot, walls};
use crate::math::Vec2;
use crate::nav::NavGrid;

/// Tangents tried on each side.
const MOST_SWINGS: usize = 5;

/// How much better the left must be when nothing else speaks for the right.
const TIE_BREAK: f32 = 0.01;

/// Somebody in sight.
#[derive(Clone, Copy, Debug)]
struct Obstacle {
    who: Slot,
    to: Vec2,
    distance: f32,
    /// The sum of the radii, and the air to leave beside that.
    touch: f32,
    berth: f32,
    /// The walker's velocity at which their distance would stay as it is.
    apex: Vec2,
    /// Seconds beyond which a meeting does not count.
    horizon: f32,
    stands: bool,
    opposes: bool,
}

impl Obstacle {
    /// How far from its centre to pass, with `air` of the berth.
    #[inline]
    fn width(&self, air: f32) -> f32 {
        (self.touch + self.berth * air).min(self.distance * 0.99)
    }

    #[inline]
    fn is_hit(&self, velocity: Vec2, air: f32) -> bool {
        let (closing, width) = (velocity - self.apex, self.width(air));
        let (along, across) = (self.to.dot(closing), self.to.cross(closing));
        let square = closing.length_squared();
        let depth = width * width * square - across * across;
        let early = along - self.horizon * square;
        (along > 0.0) & (depth > 0.0) & ((early < 0.0) | (early * early < depth))
    }

    /// The velocity that just misses it on the right (`side` 1) or the left (-1).
    fn tangent(&self, side: f32, speed: f32, air: f32) -> Option<Vec2> {
        let (width, square) = (self.width(air) * 1.002, self.distance * self.distance);
        let leg = (square - width * width).sqrt();
        let way = (self.to * leg + self.to.right() * (side * width)) / square;
        let carried = self.apex.dot(way);
        let own = (carried * carried - self.apex.length_squared() + speed * speed).sqrt() - carried;
        (own > 0.0).then(|| self.apex + way * own)
    }
}

/// Working space for one walker's choice.
#[derive(Clone, Debug, Default)]
pub(super) struct Skirt {
    obstacles: Vec<Obstacle>,
    /// Each walker that is near a body too large for its own search, with that body.
    giants: Vec<(Slot, Slot)>,
    /// Whether the last walker had a standing body in sight.
    pub saw_stander: bool,
}

impl Skirt {
    /// Due before each look's choices.
    pub fn find_giants(&mut self, bodies: &Bodies) {
        self.giants.clear();
        let fattest = bodies.index.fattest();
        let radii = || bodies.index.loose().map(|m| bodies.body(m).radius);
        let largest = radii().fold(fattest, f32::max);
        // No walker that is smaller than a giant is larger than this.
        let others = radii().filter(|&radius| radius < largest).fold(fattest, f32::max);
        for giant in bodies.index.loose() {
            let it = bodies.body(giant);
            if it.radius > fattest && it.is_present() {
                let sight = |radius: f32| it.radius + (1.1 + SKIRT_RANGE.1) * radius;
                let range = sight(it.radius.min(others));
                bodies.index.within(&bodies.hot, it.position, range, |m, me| {
                    if me.radius < it.radius
                        && me.looks()
                        && me.position.distance(it.position) < sight(me.radius)
                    {
                        self.giants.push((m, giant));
                    }
                });
            }
        }
        self.giants.sort_unstable();
    }

    /// The velocity that `m` should take in place of `wish`.
    pub fn choose(&mut self, bodies: &Bodies, nav: &NavGrid, m: Slot, wish: Vec2) -> Vec2 {
        let (speed, left) = (wish.length(), bodies.body(m).left());
        self.saw_stander = false;
        if speed == 0.0 || left <= 0.0 {
            return wish;
        }
        self.look_around(bodies, m, wish / speed, speed, left);
        let is_met = |it: &Obstacle| bodies.can_meet(m, it.who, nav);
        self.saw_stander = self.obstacles.iter().any(|it| it.stands && is_met(it));
        if self.obstacles.iter().any(|it| it.is_hit(wish, 1.0) && is_met(it)) {
            self.dodge(bodies, nav, m, wish)
        } else {
            wish
        }
    }

    /// The velocity to take in place of a wish that would hit somebody.
    fn dodge(&mut self, bodies: &Bodies, nav: &NavGrid, m: Slot, wish: Vec2) -> Vec2 {
        let me = bodies.body(m);
        self.obstacles.retain(|it| matters(bodies, m, it) && bodies.can_meet(m, it.who, nav));
        self.obstacles.sort_unstable_by(|a, b| {
            let by_age = || bodies.birth(a.who).cmp(&bodies.birth(b.who));
            a.distance.total_cmp(&b.distance).then_with(by_age)
        });
        let Some(first) = self.obstacles.iter().find(|it| it.is_hit(wish, 1.0)) else {
            return wish;
        };
        let (stands, opposes) = (first.stands, first.opposes && !first.stands);
        let bias = if first.opposes { KEEP_RIGHT } else { TIE_BREAK };
        if let Some(way) = self.best_side(me, nav, wish, 1.0, WIDEST_DODGE, bias) {
            return way;
        }
        if stands {
            self.obstacles.retain(|it| it.stands);
            return self.best_side(me, nav, wish, 0.0, WIDEST_DETOUR, TIE_BREAK).unwrap_or(wish);
        }
        let way = (wish + wish.right() * EDGE_RIGHT).capped(wish.length());
        if opposes && is_open(me, nav, way, me.radius) { way } else { wish }
    }

    /// Lists the bodies in a disc that lies mostly ahead.
    fn look_around(&mut self, bodies: &Bodies, m: Slot, heading: Vec2, speed: f32, left: f32) {
        let me = bodies.body(m);
        let sight =
            (speed * SKIRT_TIME).clamp(SKIRT_RANGE.0 * me.radius, SKIRT_RANGE.1 * me.radius);
        let centre = me.position + heading * (0.5 * sight);
        let extent = 0.5 * sight + me.radius;
        let horizon = (1.5 * sight).min(left) / speed;
        self.obstacles.clear();
        let mut see = |who: Slot, it: &Body| {
            let to = it.position - me.position;
            let (distance, range) = (to.length(), extent + it.radius);
            if who == m || distance < 1e-3 || it.position.distance_squared(centre) > range * range {
                return;
            }
            let shares = it.looks();
            let smaller = me.radius.min(it.radius);
            self.obstacles.push(Obstacle {
                who,
                to,
                distance,
                touch: me.radius + it.radius - GIVE * smaller,
                berth: SKIRT_BERTH * smaller,
                apex: if shares { (it.velocity + me.velocity) * 0.5 } else { it.velocity },
                horizon: if shares { 2.0 * horizon } else { horizon },
                stands: it.gait <= Gait::Hold
                    || (it.gait == Gait::Wait && heading.dot(it.heading) < ALIGNED),
                opposes: it.is_going() && heading.dot(it.heading) < OPPOSED,
            });
        };
        let usual = bodies.index.fattest().max(me.radius);
        bodies.index.within(&bodies.hot, centre, (extent + usual) * 1.001, |who, it| {
            if it.radius <= usual {
                see(who, it);
            }
        });
        let first = self.giants.partition_point(|&(walker, _)| walker < m);
        for &(_, giant) in self.giants[first..].iter().take_while(|&&(walker, _)| walker == m) {
            see(giant, bodies.body(giant));
        }
    }

    /// The free velocity that is the smallest change, if one is within the cosine `widest`.
    fn best_side(
        &self,
        me: &Body,
        nav: &NavGrid,
        wish: Vec2,
        air: f32,
        widest: f32,
        bias: f32,
    ) -> Option<Vec2> {
        let speed = wish.length();
        let now = me.veered(wish);
        let option = |side: f32| {
            let (way, last) = self.swing(wish, speed, side, air, widest)?;
            let change = (0.3 * way.distance(wish) + 0.7 * way.distance(now)) / speed;
            Some((change + if side < 0.0 { bias } else { 0.0 }, way, last))
        };
        let mut both = [option(1.0), option(-1.0)];
        if let [Some(right), Some(left)] = both
            && left.0 < right.0
        {
            both.reverse();
        }
        let is_usable =
            |&(_, way, hold): &(f32, Vec2, f32)| way == wish || is_open(me, nav, way, hold);
        both.into_iter().flatten().find(is_usable).map(|(_, way, _)| way)
    }

    /// The first free velocity on one side, and how far it must be held.
    fn swing(
        &self,
        wish: Vec2,
        speed: f32,
        side: f32,
        air: f32,
        widest: f32,
    ) -> Option<(Vec2, f32)> {
        let (mut way, mut hold) = (wish, 0.0);
        for _ in 0..=MOST_SWINGS {
            let Some(it) = self.obstacles.iter().find(|it| it.is_hit(way, air)) else {
                return Some((way, hold));
            };
            way = it.tangent(side, speed, air)?;
            hold = if it.stands { it.distance } else { 0.5 * it.distance };
            if way.dot(wish) < widest * speed * speed {
                break;
            }
        }
        None
    }
}

/// Whether walls let a body go so far that way, if need be by sliding a little.
fn is_open(me: &Body, nav: &NavGrid, way: Vec2, distance: f32) -> bool {
    walls::is_straight(nav, me.position, me.position + way.unit() * distance, 0.7 * me.radius)
}

/// Whether a walker should go round a body, as opposed to queueing behind it or walking up to it.
fn matters(bodies: &Bodies, m: Slot, obstacle: &Obstacle) -> bool {
    let (me, it) = (bodies.body(m), bodies.body(obstacle.who));
    let rank = bodies.rank(m);
    if rank != Rank::NONE
        && rank < bodies.rank(obstacle.who)
        && bodies.would_give_way(obstacle.who, m)
    {
        return false;
    }
    if bodies.is_chasing(m, obstacle.who) {
        return false;
    }
    if obstacle.stands {
        let covers_aim = me.gait == Gait::Walk && it.position.distance(me.aim) < obstacle.touch;
        let walks_up = covers_aim && bodies.has_fixed_goal(m) && bodies.task(m).route.is_empty();
        return !(walks_up || bodies.manners[m.index()].gathers);
    }
    let overtakes = it.speed < 0.9 * me.speed && it.velocity.length() > HELD * it.speed;
    bodies.course(m).dot(bodies.course(obstacle.who)) < ALIGNED || overtakes
}
