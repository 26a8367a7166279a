//! Gathering at a goal or a quarry that others have reached first.
//!
//! A latecomer measures the outline of those who stand there, along rays from the middle, and
//! walks round it to a hollow. So a crowd grows evenly and chasers surround their quarry.

use crate::math::Vec2;
use crate::motion::bodies::body::Body;
use crate::motion::bodies::store::Bodies;
use crate::motion::order::Order;
use crate::motion::partition;
use crate::motion::slot::Slot;
use crate::motion::top_down::collide::walls;
use crate::motion::top_down::priority;
use crate::motion::top_down::{control, walk};
use crate::motion::tuning::{
    GATHER_NEAR, GATHER_RANGE, GATHER_TIME, GATHER_TOUCH, ROUNDING_EFFORT, ROUNDING_GAIN,
};
use crate::nav::NavGrid;

const RAYS: usize = 32;

/// The cosine and sine of the angle between two rays.
const SPOKE: Vec2 = Vec2::new(0.980_785_3, 0.195_090_32);

/// Guides a walker round those who already have what it is after. Returns whether it touches
/// them and can do no better.
pub(crate) fn update(bodies: &mut Bodies, slot: Slot, nav: &NavGrid) -> bool {
    let (me, path) = (bodies.body(slot), bodies.path_state(slot));
    let tried = bodies.clock().seconds_since(path.patience.gained_at);
    let quarry = if let Order::Follow { who, .. } = *bodies.order(slot) { Some(who) } else { None };
    let is_rival = |who: Slot, it: &Body| {
        !it.is_going()
            && Some(who) != quarry
            && priority::is_there_first(bodies, who, slot)
            && partition::can_meet(bodies, slot, who, nav)
    };
    // A bystander that has long been unable to make room is part of the crowd round a goal.
    let is_shut_out = tried >= GATHER_TIME && quarry.is_none() && path.post.is_none();
    let (mut gap, mut bystander_gap) = (f32::MAX, f32::MAX);
    if (tried > 0.0 || path.route.is_empty())
        && (quarry.is_some() || walk::has_fixed_goal(bodies, slot))
        && !path.walks_without_path
    {
        let range = (1.0 + GATHER_NEAR) * me.radius + bodies.largest_near(slot);
        bodies.within(me.position, range, |who, it| {
            if is_rival(who, it) {
                gap = gap.min(me.gap(it));
            } else if is_shut_out && !it.is_going() && partition::can_meet(bodies, slot, who, nav) {
                bystander_gap = bystander_gap.min(me.gap(it));
            }
        });
    }
    let is_near = gap < GATHER_NEAR * me.radius;
    let touches = is_near && gap.min(bystander_gap) < GATHER_TOUCH * me.radius;
    let goal = path.post.unwrap_or(path.planned_target);
    let seeks = is_near
        && path.route.is_empty()
        && path.post.is_none()
        && tried < GATHER_TIME
        && me.position.distance(goal) < GATHER_RANGE * me.radius;
    let guide = if seeks { way_to_hollow(bodies, slot, nav, is_rival) } else { None };
    if is_near || bodies.avoidance(slot).gathers {
        control::set_guide(bodies, slot, guide);
    }
    let now = bodies.now();
    let avoidance = bodies.avoidance_mut(slot);
    avoidance.gathers = is_near;
    if is_near && tried < 2.0 * GATHER_TIME {
        avoidance.moved_at = now;
    }
    touches && guide.is_none() && tried > 0.0
}

/// The next point on the way round the crowd, unless straight in is as good.
fn way_to_hollow(
    bodies: &Bodies,
    slot: Slot,
    nav: &NavGrid,
    is_rival: impl Fn(Slot, &Body) -> bool,
) -> Option<Vec2> {
    let me = bodies.body(slot);
    let (middle, distance) = (me.waypoint(), me.position.distance(me.waypoint()));
    let mut ray = (me.position - middle).unit();
    let rays = [(); RAYS].map(|()| {
        let this = ray;
        ray = ray * SPOKE.x + ray.right() * SPOKE.y;
        this
    });
    // How near to the middle the walker can get along each ray.
    let mut outline = [me.stop_distance(); RAYS];
    bodies.within(middle, distance + 3.0 * me.radius, |who, it| {
        let (to, touch) = (it.position - middle, me.radius + it.radius);
        if is_rival(who, it) {
            for (edge, ray) in outline.iter_mut().zip(rays) {
                let depth = 0.95 * touch * touch - ray.cross(to) * ray.cross(to);
                let beyond = if depth > 0.0 { ray.dot(to) + depth.abs().sqrt() } else { 0.0 };
                *edge = if beyond > *edge { beyond } else { *edge };
            }
        }
    });
    let went_left = me.guided.then(|| rays[0].cross(bodies.avoidance(slot).guide - middle) < 0.0);
    let cost = |i: usize| {
        let arc = i.min(RAYS - i) as f32 * SPOKE.y * distance;
        let turns_back =
            i > 2 && i < RAYS - 2 && went_left.is_some_and(|left| left != (2 * i > RAYS));
        outline[i]
            + ROUNDING_EFFORT * arc
            + if turns_back { ROUNDING_GAIN * me.radius } else { 0.0 }
    };
    let mut better: Vec<usize> =
        (1..RAYS).filter(|&i| cost(i) < outline[0] - ROUNDING_GAIN * me.radius).collect();
    better.sort_by(|&a, &b| cost(a).total_cmp(&cost(b)));
    let is_open = |&i: &usize| {
        walls::is_straight(
            walk::ground(bodies, slot, nav),
            middle + rays[i] * (0.5 * outline[i]),
            middle + rays[i] * outline[i],
            me.radius,
        )
    };
    let best = better.into_iter().find(is_open)?;
    let ahead = best.min(RAYS - best).min((1.5 * me.radius / (SPOKE.y * distance)) as usize + 1);
    let passed = (1..=ahead).map(|count| if 2 * best > RAYS { RAYS - count } else { count });
    let (last, edge) = passed.fold((0, 0.0), |(_, edge), i| (i, outline[i].max(edge)));
    let point = middle + rays[last] * (edge + 0.15 * me.radius);
    walls::is_straight(walk::ground(bodies, slot, nav), me.position, point, 0.7 * me.radius)
        .then_some(point)
}
