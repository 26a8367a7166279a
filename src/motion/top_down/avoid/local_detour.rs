//! Finding a way round bodies that stand, or through a crush.
//!
//! A walker keeps its speed and swings its heading to each side, from tangent to tangent, until it
//! misses everybody in range. It takes the side that is the smaller change.

use crate::math::Vec2;
use crate::motion::bodies::avoidance_state::Priority;
use crate::motion::bodies::body::{Body, Locomotion};
use crate::motion::bodies::store::Bodies;
use crate::motion::partition;
use crate::motion::slot::Slot;
use crate::motion::top_down::collide::walls;
use crate::motion::top_down::priority;
use crate::motion::top_down::walk;
use crate::motion::tuning::{
    ALIGNED, EDGE_RIGHT, GIVE, HELD, KEEP_RIGHT, LOCAL_DETOUR_MARGIN, LOCAL_DETOUR_RANGE,
    LOCAL_DETOUR_TIME, OPPOSED, WIDEST_DETOUR, WIDEST_DODGE,
};
use crate::nav::{Ground, NavGrid};

/// Tangents tried on each side.
const MOST_SWINGS: usize = 5;

/// How much better the left must be when nothing else speaks for the right.
const TIE_BREAK: f32 = 0.01;

/// A body in range.
#[derive(Clone, Copy, Debug)]
struct Obstacle {
    who: Slot,
    to: Vec2,
    distance: f32,
    /// The sum of the radii, and the space to leave beside that.
    touch: f32,
    margin: f32,
    /// The walker's velocity at which their distance would stay as it is.
    apex: Vec2,
    /// Seconds beyond which a meeting does not count.
    horizon: f32,
    stands: bool,
    opposes: bool,
}

impl Obstacle {
    /// How far from its centre to pass, with `margin_share` of the margin.
    #[inline]
    fn width(&self, margin_share: f32) -> f32 {
        (self.touch + self.margin * margin_share).min(self.distance * 0.99)
    }

    #[inline]
    fn is_hit(&self, velocity: Vec2, margin_share: f32) -> bool {
        let (closing, width) = (velocity - self.apex, self.width(margin_share));
        let (along, across) = (self.to.dot(closing), self.to.cross(closing));
        let square = closing.length_squared();
        let depth = width * width * square - across * across;
        let early = along - self.horizon * square;
        (along > 0.0) & (depth > 0.0) & ((early < 0.0) | (early * early < depth))
    }

    /// The velocity that just misses it on the right (`side` 1) or the left (-1).
    fn tangent(&self, side: f32, speed: f32, margin_share: f32) -> Option<Vec2> {
        let (width, square) = (self.width(margin_share) * 1.002, self.distance * self.distance);
        let leg = (square - width * width).sqrt();
        let way = (self.to * leg + self.to.right() * (side * width)) / square;
        let carried = self.apex.dot(way);
        let own = (carried * carried - self.apex.length_squared() + speed * speed).sqrt() - carried;
        (own > 0.0).then(|| self.apex + way * own)
    }
}

/// Working space for one walker's choice.
#[derive(Clone, Debug, Default)]
pub(crate) struct LocalDetour {
    obstacles: Vec<Obstacle>,
    /// Each walker that is near a body too large for its own search, with that body.
    giants: Vec<(Slot, Slot)>,
    saw_standing: bool,
}

impl LocalDetour {
    /// Whether the last walker to choose had a standing body in range.
    pub fn saw_standing(&self) -> bool {
        self.saw_standing
    }

    /// Lists the bodies that are too large for a walker's own search to find. Due once in each
    /// pass, before any choice.
    pub fn find_giants(&mut self, bodies: &Bodies) {
        self.giants.clear();
        let fattest = bodies.broad_phase().largest_radius();
        let radii = || bodies.broad_phase().loose().map(|slot| bodies.body(slot).radius);
        let largest = radii().fold(fattest, f32::max);
        // No walker that is smaller than a giant is larger than this.
        let others = radii().filter(|&radius| radius < largest).fold(fattest, f32::max);
        for giant in bodies.broad_phase().loose() {
            let it = bodies.body(giant);
            if it.radius > fattest && it.is_present() {
                let sight = |radius: f32| it.radius + (1.1 + LOCAL_DETOUR_RANGE.1) * radius;
                let range = sight(it.radius.min(others));
                bodies.within(it.position, range, |slot, me| {
                    if me.radius < it.radius
                        && me.is_avoiding()
                        && me.position.distance(it.position) < sight(me.radius)
                    {
                        self.giants.push((slot, giant));
                    }
                });
            }
        }
        self.giants.sort_unstable();
    }

    /// The velocity that `slot` should take in place of `desired`.
    pub fn choose(&mut self, bodies: &Bodies, nav: &NavGrid, slot: Slot, desired: Vec2) -> Vec2 {
        let (speed, left) = (desired.length(), bodies.body(slot).distance_left());
        self.saw_standing = false;
        if speed == 0.0 || left <= 0.0 {
            return desired;
        }
        self.list_obstacles(bodies, slot, desired / speed, speed, left);
        let is_met = |it: &Obstacle| partition::can_meet(bodies, slot, it.who, nav);
        self.saw_standing = self.obstacles.iter().any(|it| it.stands && is_met(it));
        if self.obstacles.iter().any(|it| it.is_hit(desired, 1.0) && is_met(it)) {
            self.dodge(bodies, nav, slot, desired)
        } else {
            desired
        }
    }

    /// The velocity to take in place of a desired velocity that would hit somebody.
    fn dodge(&mut self, bodies: &Bodies, nav: &NavGrid, slot: Slot, desired: Vec2) -> Vec2 {
        let me = bodies.body(slot);
        self.obstacles.retain(|it| {
            matters(bodies, slot, it) && partition::can_meet(bodies, slot, it.who, nav)
        });
        self.obstacles.sort_unstable_by(|a, b| {
            let by_age = || bodies.registry().birth(a.who).cmp(&bodies.registry().birth(b.who));
            a.distance.total_cmp(&b.distance).then_with(by_age)
        });
        let Some(first) = self.obstacles.iter().find(|it| it.is_hit(desired, 1.0)) else {
            return desired;
        };
        let (stands, opposes) = (first.stands, first.opposes && !first.stands);
        let bias = if first.opposes { KEEP_RIGHT } else { TIE_BREAK };
        let ground = nav.ground(bodies.definition(slot).terrain);
        if let Some(way) = self.best_side(me, ground, desired, 1.0, WIDEST_DODGE, bias) {
            return way;
        }
        if stands {
            self.obstacles.retain(|it| it.stands);
            return self
                .best_side(me, ground, desired, 0.0, WIDEST_DETOUR, TIE_BREAK)
                .unwrap_or(desired);
        }
        let way = (desired + desired.right() * EDGE_RIGHT).capped(desired.length());
        if opposes && is_open(me, ground, way, me.radius) { way } else { desired }
    }

    /// Lists the bodies in a disc that lies mostly ahead.
    fn list_obstacles(
        &mut self,
        bodies: &Bodies,
        slot: Slot,
        heading: Vec2,
        speed: f32,
        left: f32,
    ) {
        let me = bodies.body(slot);
        let sight = (speed * LOCAL_DETOUR_TIME)
            .clamp(LOCAL_DETOUR_RANGE.0 * me.radius, LOCAL_DETOUR_RANGE.1 * me.radius);
        let centre = me.position + heading * (0.5 * sight);
        let extent = 0.5 * sight + me.radius;
        let horizon = (1.5 * sight).min(left) / speed;
        self.obstacles.clear();
        let mut see = |who: Slot, it: &Body| {
            let to = it.position - me.position;
            let (distance, range) = (to.length(), extent + it.radius);
            if who == slot
                || distance < 1e-3
                || it.position.distance_squared(centre) > range * range
            {
                return;
            }
            let shares = it.is_avoiding();
            let smaller = me.radius.min(it.radius);
            self.obstacles.push(Obstacle {
                who,
                to,
                distance,
                touch: me.radius + it.radius - GIVE * smaller,
                margin: LOCAL_DETOUR_MARGIN * smaller,
                apex: if shares { (it.velocity + me.velocity) * 0.5 } else { it.velocity },
                horizon: if shares { 2.0 * horizon } else { horizon },
                stands: it.locomotion <= Locomotion::Hold
                    || (it.locomotion == Locomotion::Wait && heading.dot(it.heading) < ALIGNED),
                opposes: it.is_going() && heading.dot(it.heading) < OPPOSED,
            });
        };
        let usual = bodies.broad_phase().largest_radius().max(me.radius);
        bodies.within(centre, (extent + usual) * 1.001, |who, it| {
            if it.radius <= usual {
                see(who, it);
            }
        });
        let first = self.giants.partition_point(|&(walker, _)| walker < slot);
        for &(_, giant) in self.giants[first..].iter().take_while(|&&(walker, _)| walker == slot) {
            see(giant, bodies.body(giant));
        }
    }

    /// The free velocity that is the smallest change, if one is within the cosine `widest`.
    fn best_side(
        &self,
        me: &Body,
        ground: Ground<'_>,
        desired: Vec2,
        margin_share: f32,
        widest: f32,
        bias: f32,
    ) -> Option<Vec2> {
        let speed = desired.length();
        let now = me.veered(desired);
        let option = |side: f32| {
            let (way, last) = self.swing(desired, speed, side, margin_share, widest)?;
            let change = (0.3 * way.distance(desired) + 0.7 * way.distance(now)) / speed;
            Some((change + if side < 0.0 { bias } else { 0.0 }, way, last))
        };
        let mut both = [option(1.0), option(-1.0)];
        if let [Some(right), Some(left)] = both
            && left.0 < right.0
        {
            both.reverse();
        }
        let is_usable =
            |&(_, way, hold): &(f32, Vec2, f32)| way == desired || is_open(me, ground, way, hold);
        both.into_iter().flatten().find(is_usable).map(|(_, way, _)| way)
    }

    /// The first free velocity on one side, and how far it must be held.
    fn swing(
        &self,
        desired: Vec2,
        speed: f32,
        side: f32,
        margin_share: f32,
        widest: f32,
    ) -> Option<(Vec2, f32)> {
        let (mut way, mut hold) = (desired, 0.0);
        for _ in 0..=MOST_SWINGS {
            let Some(it) = self.obstacles.iter().find(|it| it.is_hit(way, margin_share)) else {
                return Some((way, hold));
            };
            way = it.tangent(side, speed, margin_share)?;
            hold = if it.stands { it.distance } else { 0.5 * it.distance };
            if way.dot(desired) < widest * speed * speed {
                break;
            }
        }
        None
    }
}

/// Whether walls let a body go so far that way, if need be by sliding a little.
fn is_open(me: &Body, ground: Ground<'_>, way: Vec2, distance: f32) -> bool {
    walls::is_straight(ground, me.position, me.position + way.unit() * distance, 0.7 * me.radius)
}

/// Whether a walker should go round a body, as opposed to queueing behind it or walking up to it.
fn matters(bodies: &Bodies, slot: Slot, obstacle: &Obstacle) -> bool {
    let (me, it) = (bodies.body(slot), bodies.body(obstacle.who));
    let priority = priority::of(bodies, slot);
    if priority != Priority::NONE
        && priority < priority::of(bodies, obstacle.who)
        && priority::would_give_way(bodies, obstacle.who, slot)
    {
        return false;
    }
    if walk::is_chasing(bodies, slot, obstacle.who) {
        return false;
    }
    if obstacle.stands {
        let covers_waypoint = me.locomotion == Locomotion::Walk
            && it.position.distance(me.waypoint()) < obstacle.touch;
        let walks_up = covers_waypoint
            && walk::has_fixed_goal(bodies, slot)
            && bodies.path_state(slot).route.is_empty();
        return !(walks_up || bodies.avoidance(slot).gathers);
    }
    let overtakes = it.speed < 0.9 * me.speed && it.velocity.length() > HELD * it.speed;
    walk::course(bodies, slot).dot(walk::course(bodies, obstacle.who)) < ALIGNED || overtakes
}
