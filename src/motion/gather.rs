//! Gathering at a goal or a quarry that others have reached first.
//!
//! A latecomer measures the outline of those who stand there, along rays from the middle, and
//! walks round it to a hollow. So a crowd grows evenly and chasers surround their quarry.

use super::bodies::Bodies;
use super::body::Body;
use super::tuning::{
    GATHER_NEAR, GATHER_RANGE, GATHER_TIME, GATHER_TOUCH, ROUNDING_EFFORT, ROUNDING_GAIN,
};
use super::{Order, Slot, walls};
use crate::math::Vec2;
use crate::nav::NavGrid;

const RAYS: usize = 32;

/// The cosine and sine of the angle between two rays.
const SPOKE: Vec2 = Vec2::new(0.980_785_3, 0.195_090_32);

impl Bodies {
    /// Guides a walker round those who already have what it is after. Returns whether it touches
    /// them and can do no better.
    pub fn gather(&mut self, m: Slot, nav: &NavGrid) -> bool {
        let (me, task) = (self.body(m), self.task(m));
        let tried = self.seconds_since(task.patience.gained_at);
        let quarry = if let Order::Follow { who, .. } = task.order { Some(who) } else { None };
        let is_rival = |who: Slot, it: &Body| {
            !it.is_going()
                && Some(who) != quarry
                && self.is_there_first(who, m)
                && self.can_meet(m, who, nav)
        };
        let mut gap = f32::MAX;
        if (tried > 0.0 || task.route.is_empty())
            && (quarry.is_some() || self.has_fixed_goal(m))
            && !task.scouts
        {
            let range = (1.0 + GATHER_NEAR) * me.radius + self.largest_near(m);
            self.index.within(&self.hot, me.position, range, |who, it| {
                if is_rival(who, it) {
                    gap = gap.min(me.gap(it));
                }
            });
        }
        let (is_near, touches) = (gap < GATHER_NEAR * me.radius, gap < GATHER_TOUCH * me.radius);
        let goal = task.post.unwrap_or(task.goal);
        let seeks = is_near
            && task.route.is_empty()
            && task.post.is_none()
            && tried < GATHER_TIME
            && me.position.distance(goal) < GATHER_RANGE * me.radius;
        let guide = if seeks { self.way_to_hollow(m, nav, is_rival) } else { None };
        if is_near || self.manners[m.index()].gathers {
            self.set_guide(m, guide);
        }
        let manner = &mut self.manners[m.index()];
        manner.gathers = is_near;
        if is_near && tried < 2.0 * GATHER_TIME {
            manner.moved_at = self.clock;
        }
        touches && guide.is_none() && tried > 0.0
    }

    /// The next point on the way round the crowd, unless straight in is as good.
    fn way_to_hollow(
        &self,
        m: Slot,
        nav: &NavGrid,
        is_rival: impl Fn(Slot, &Body) -> bool,
    ) -> Option<Vec2> {
        let me = self.body(m);
        let (middle, distance) = (me.aim, me.position.distance(me.aim));
        let mut ray = (me.position - middle).unit();
        let rays = [(); RAYS].map(|()| {
            let this = ray;
            ray = ray * SPOKE.x + ray.right() * SPOKE.y;
            this
        });
        // How near to the middle the walker can get along each ray.
        let mut outline = [me.stop; RAYS];
        self.index.within(&self.hot, middle, distance + 3.0 * me.radius, |who, it| {
            let (to, touch) = (it.position - middle, me.radius + it.radius);
            if is_rival(who, it) {
                for (edge, ray) in outline.iter_mut().zip(rays) {
                    let depth = 0.95 * touch * touch - ray.cross(to) * ray.cross(to);
                    let beyond = if depth > 0.0 { ray.dot(to) + depth.abs().sqrt() } else { 0.0 };
                    *edge = if beyond > *edge { beyond } else { *edge };
                }
            }
        });
        let went_left =
            me.guided.then(|| rays[0].cross(self.manners[m.index()].guide - middle) < 0.0);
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
                nav,
                middle + rays[i] * (0.5 * outline[i]),
                middle + rays[i] * outline[i],
                me.radius,
            )
        };
        let best = better.into_iter().find(is_open)?;
        let ahead =
            best.min(RAYS - best).min((1.5 * me.radius / (SPOKE.y * distance)) as usize + 1);
        let passed = (1..=ahead).map(|count| if 2 * best > RAYS { RAYS - count } else { count });
        let (last, edge) = passed.fold((0, 0.0), |(_, edge), i| (i, outline[i].max(edge)));
        let point = middle + rays[last] * (edge + 0.15 * me.radius);
        walls::is_straight(nav, me.position, point, 0.7 * me.radius).then_some(point)
    }
}
