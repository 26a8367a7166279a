//! Looking ahead: turning off other bodies before touching them.
//!
//! A walker keeps its speed and swings its heading to each side, from tangent to tangent, until
//! it misses everybody in sight. It takes the side that is the smaller change. Two walkers each
//! make half of the turn, and those who oppose prefer the right.

use super::bodies::Bodies;
use super::body::{Body, Gait, STRAIGHT};
use super::rank::Rank;
use super::tuning::{
    ALIGNED, BERTH, GIVE, KEEP_RIGHT, LOOK_RANGE, LOOK_TIME, OPPOSED, WIDEST_DETOUR, WIDEST_DODGE,
};
use super::{Mover, Order, walls};
use crate::math::Vec2;
use crate::nav::NavGrid;

/// Tangents tried on each side.
const MOST_SWINGS: usize = 5;

/// Somebody in sight.
#[derive(Clone, Copy, Debug)]
struct Obstacle {
    who: Mover,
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

/// Working space for a look.
#[derive(Clone, Debug, Default)]
pub(super) struct Look {
    obstacles: Vec<Obstacle>,
    /// Each walker that is near a body too large for its own search, with that body.
    giants: Vec<(Mover, Mover)>,
    veers: Vec<(Mover, Vec2)>,
}

impl Look {
    /// Sets every walker's veer. All decide on the same picture, so the order does not matter.
    pub fn all(&mut self, bodies: &mut Bodies, nav: &NavGrid) {
        self.find_giants(bodies);
        bodies.index.in_order().for_each(|m| {
            let me = bodies.body(m);
            if me.gait >= Gait::Steer && me.avoids {
                let veer = self.choose(bodies, nav, m);
                if veer != me.veer {
                    self.veers.push((m, veer));
                }
            }
        });
        for (m, veer) in self.veers.drain(..) {
            let body = bodies.body_mut(m);
            (body.veer, body.ruffled) = (veer, true);
            body.attend |= veer.x < 0.9;
        }
    }

    fn find_giants(&mut self, bodies: &Bodies) {
        self.giants.clear();
        let fattest = bodies.index.fattest();
        for giant in bodies.index.loose() {
            let it = bodies.body(giant);
            if it.radius > fattest && it.is_present() {
                let range = it.radius * (2.1 + LOOK_RANGE.1);
                bodies.index.within(&bodies.hot, it.position, range, |m, me| {
                    if me.radius < it.radius && me.gait >= Gait::Steer {
                        self.giants.push((m, giant));
                    }
                });
            }
        }
        self.giants.sort_unstable();
    }

    fn choose(&mut self, bodies: &Bodies, nav: &NavGrid, m: Mover) -> Vec2 {
        let me = bodies.body(m);
        let (wish, left) = match me.gait {
            Gait::Walk => {
                let distance = me.position.distance(me.aim);
                ((me.aim - me.position) * (me.speed / distance), distance - me.stop)
            }
            _ => (me.aim, f32::MAX),
        };
        let speed = wish.length();
        if !(speed > 0.0 && left > 0.0) {
            return STRAIGHT;
        }
        let guide = if me.attend { bodies.manners[m.index()].guide } else { None };
        let guided = guide.map_or(wish, |point| (point - me.position).unit() * speed);
        let mut guided = guided;
        if me.attend
            && guide.is_none()
            && bodies.clock < bodies.manners[m.index()].opposed_until
            && me.velocity.dot(wish) < 0.6 * speed * speed
            && bodies.clock >= bodies.task(m).lane_until
        {
            guided = (wish + wish.right() * 3.0).unit() * speed;
        }
        self.gather(bodies, m, guided / speed, speed, left);
        let way = if self.obstacles.iter().any(|it| it.is_hit(guided, 1.0)) {
            self.dodge(bodies, nav, m, guided)
        } else {
            guided
        };
        if way == wish { STRAIGHT } else { Vec2::new(wish.dot(way), wish.cross(way)).unit() }
    }

    /// The velocity to take in place of a wish that would hit somebody.
    fn dodge(&mut self, bodies: &Bodies, nav: &NavGrid, m: Mover, wish: Vec2) -> Vec2 {
        let me = bodies.body(m);
        self.obstacles.retain(|it| matters(bodies, m, it));
        self.obstacles
            .sort_unstable_by(|a, b| a.distance.total_cmp(&b.distance).then(a.who.cmp(&b.who)));
        let Some(first) = self.obstacles.iter().find(|it| it.is_hit(wish, 1.0)) else {
            return wish;
        };
        let swerve = if first.stands {
            0.0
        } else if first.opposes {
            0.7
        } else {
            0.0
        };
        let crowded = first.stands;
        let bias = if first.opposes { KEEP_RIGHT } else { 0.01 };

        let air = if bodies.is_there_first(first.who, m) { 0.0 } else { 1.0 };
        let chosen = self.best_side(me, nav, wish, air, WIDEST_DODGE, bias).or_else(|| {
            self.obstacles.retain(|it| it.stands);
            crowded.then(|| self.best_side(me, nav, wish, 0.0, WIDEST_DETOUR, 0.01)).flatten()
        });
        chosen.unwrap_or_else(|| {
            let way = wish + wish.right() * swerve;
            let is_open = walls::is_straight(
                nav,
                me.position,
                me.position + way.unit() * (1.0 * me.radius),
                0.7 * me.radius,
            );
            if is_open { way } else { wish }
        })
    }

    /// Lists the bodies in a disc that lies mostly ahead.
    fn gather(&mut self, bodies: &Bodies, m: Mover, heading: Vec2, speed: f32, left: f32) {
        let me = bodies.body(m);
        let sight = (speed * LOOK_TIME).clamp(LOOK_RANGE.0 * me.radius, LOOK_RANGE.1 * me.radius);
        let centre = me.position + heading * (0.5 * sight);
        let extent = 0.5 * sight + me.radius;
        let horizon = (1.5 * sight).min(left) / speed;
        self.obstacles.clear();
        let mut see = |who: Mover, it: &Body| {
            let to = it.position - me.position;
            let (distance, range) = (to.length(), extent + it.radius);
            if who == m || distance < 1e-3 || it.position.distance_squared(centre) > range * range {
                return;
            }
            let shares = it.gait >= Gait::Steer && it.avoids;
            let smaller = me.radius.min(it.radius);
            self.obstacles.push(Obstacle {
                who,
                to,
                distance,
                touch: me.radius + it.radius - GIVE * smaller,
                berth: BERTH * smaller,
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
        let is_open = |&(_, way, last): &(f32, Vec2, f32)| {
            way == wish
                || walls::is_straight(
                    nav,
                    me.position,
                    me.position + way * (last / speed),
                    0.7 * me.radius,
                )
        };
        let mut both = [option(1.0), option(-1.0)];
        if let [Some(right), Some(left)] = both
            && left.0 < right.0
        {
            both.reverse();
        }
        both.into_iter().flatten().find(is_open).map(|(_, way, _)| way)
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

/// Whether a walker should go round a body, as opposed to queueing behind it or walking up to it.
fn matters(bodies: &Bodies, m: Mover, obstacle: &Obstacle) -> bool {
    let (me, it) = (bodies.body(m), bodies.body(obstacle.who));
    let rank = bodies.rank(m);
    if rank != Rank::NONE
        && rank < bodies.rank(obstacle.who)
        && bodies.would_give_way(obstacle.who, m)
    {
        return false;
    }
    if matches!(*bodies.order(m), Order::Follow { who, .. } if who == obstacle.who) {
        return false;
    }
    if obstacle.stands && bodies.manners[m.index()].gathers {
        return false;
    }
    if obstacle.stands {
        let covers_aim = me.gait == Gait::Walk && it.position.distance(me.aim) < obstacle.touch;
        return !(covers_aim && bodies.has_fixed_goal(m) && bodies.task(m).route.is_empty());
    }
    let overtakes =
        it.speed < 0.9 * me.speed && it.velocity.length() > 0.5 * it.speed && it.speed > 0.0;
    bodies.course(m).dot(bodies.course(obstacle.who)) < ALIGNED || overtakes
}
