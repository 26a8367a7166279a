//! Taking turns in a passage that is too narrow to pass in.
//!
//! A *gate* is a line of free cells across a passage. A walker that nears one claims every gate of
//! the stretch for its direction, or waits outside while the other direction holds any. Claims
//! lapse unless renewed, so a jammed or vanished walker holds nothing, and those who meet inside
//! all the same are sorted out by rank.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::Mover;
use super::bodies::Bodies;
use super::body::{Errand, Gait};
use super::tuning::{
    BERTH, JAM_AFTER, LANE_APPROACH, LANE_CLAIM, LANE_TURN, LANE_WIDTH, LOOK_INTERVAL,
};
use crate::map::Cell;
use crate::math::Vec2;
use crate::nav::NavGrid;

/// A gate, and the direction in which it is crossed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) struct Crossing {
    /// The gate's topmost or leftmost cell.
    first: Cell,
    way: (i8, i8),
}

impl Crossing {
    /// The middle of the gate, and the unit vector through it.
    fn middle(self, nav: &NavGrid, width: f32) -> (Vec2, Vec2) {
        let way = Vec2::new(self.way.0.into(), self.way.1.into());
        let across = Vec2::new(way.y.abs(), way.x.abs());
        (nav.grid().centre(self.first) + across * (0.5 * (width - nav.grid().cell_size())), way)
    }

    fn reversed(self) -> Self {
        Self { way: (-self.way.0, -self.way.1), ..self }
    }
}

/// Each `until` is the tick before which something holds.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
struct Claim {
    held_until: u32,
    wanted_until: u32,
    /// When a holder last got nearer to its goal.
    moved_at: u32,
    /// When the longest waiter began to wait.
    wanted_since: u32,
    /// The largest body that holds or wants it.
    radius: f32,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Lanes {
    claims: BTreeMap<Crossing, Claim>,
    /// Working space: the gates ahead of one walker, with their widths.
    #[serde(skip)]
    ahead: Vec<(Crossing, f32)>,
}

impl Lanes {
    pub fn sweep(&mut self, clock: u32) {
        self.claims.retain(|_, claim| clock < claim.held_until.max(claim.wanted_until));
    }

    /// Lets a walker go on, or makes it wait.
    #[inline]
    pub fn direct(&mut self, bodies: &mut Bodies, nav: &NavGrid, m: Mover) {
        let (body, grid) = (bodies.body(m), nav.grid());
        let approach = LANE_APPROACH * body.radius + body.speed * LOOK_INTERVAL;
        let open = f32::from(nav.clearance(grid.cell_at(body.position))) * grid.cell_size();
        if body.gait == Gait::Wait || open < approach {
            self.arbitrate(bodies, nav, m, approach);
        } else if body.attend && !bodies.manners[m.index()].gathers {
            bodies.manners[m.index()].guide = None;
        }
    }

    fn arbitrate(&mut self, bodies: &mut Bodies, nav: &NavGrid, m: Mover, approach: f32) {
        let mut entrance = self.find_gates(bodies, nav, m, approach);
        // A waiter has stepped aside, so its way may no longer lead through the gate.
        if let Some((crossing, width)) =
            bodies.task(m).gate.filter(|_| bodies.body(m).gait == Gait::Wait)
            && self.ahead.first().is_none_or(|first| first.0 != crossing)
        {
            self.ahead.insert(0, (crossing, width));
            entrance = Some(
                nav.grid()
                    .rect(crossing.first)
                    .nearest(bodies.position(m))
                    .distance(bodies.position(m)),
            );
        }
        let (body, clock) = (bodies.body(m), bodies.clock);
        if entrance.is_none() && body.gait == Gait::Walk {
            if body.attend && !bodies.manners[m.index()].gathers {
                bodies.manners[m.index()].guide = None;
            }
            return;
        }
        let (task, radius, until) =
            (bodies.task(m), body.radius, bodies.after(2.0 * LOOK_INTERVAL));
        let since = task.waiting_since.unwrap_or(clock);
        let is_inside = entrance.is_none_or(|distance| distance < radius * 1.0);
        let is_ours = |(crossing, _): &(Crossing, f32)| {
            self.claims.get(crossing).is_some_and(|it| clock < it.held_until)
        };
        let holds = clock < task.lane_until && self.ahead.first().is_some_and(is_ours);
        let is_theirs = |&(crossing, width): &(Crossing, f32)| {
            self.claims.get(&crossing.reversed()).is_some_and(|it| {
                let is_due =
                    it.wanted_since < since && bodies.seconds_since(it.wanted_since) >= LANE_TURN;
                (2.0 + 0.5 * BERTH) * (radius + it.radius) > width
                    && (clock < it.held_until || (clock < it.wanted_until && is_due))
            })
        };
        let is_free = matches!(task.errand(), Some(Errand::Shelter(_)))
            || !body.avoids
            || task.build.is_player;
        let waits = !(is_inside || holds || is_free) && self.ahead.iter().any(is_theirs);
        let moved_at = if body.attend { bodies.manners[m.index()].moved_at } else { clock };
        let is_jammed = bodies.seconds_since(moved_at) >= 2.0 * JAM_AFTER;
        let theirs = self
            .ahead
            .iter()
            .filter(|_| waits)
            .filter_map(|(crossing, _)| self.claims.get(&crossing.reversed()));
        let moved_at = theirs.map(|it| it.moved_at).fold(moved_at, u32::max);
        let is_shared = |(crossing, _): &&(Crossing, f32)| {
            self.claims.get(&crossing.reversed()).is_some_and(|it| clock < it.held_until)
        };
        let guide = self
            .ahead
            .iter()
            .find(is_shared)
            .and(self.ahead.first())
            .filter(|_| !waits && body.avoids)
            .and_then(|&(crossing, width)| {
                let (middle, way) = crossing.middle(nav, width);
                let side = (0.25 * width).min(0.5 * width - radius);
                let behind = (middle - body.position).dot(way) - 0.5 * nav.grid().cell_size();
                let point = body.position
                    + way * behind.max(3.0 * radius)
                    + way.right() * ((middle - body.position).dot(way.right()) + side);
                let is_left = (body.aim - body.position).cross(point - body.position) > 0.0;
                let is_before_aim = (body.aim - point).dot(way) > 0.0 || !task.route.is_empty();
                (is_left
                    && is_before_aim
                    && (behind < 0.0
                        || super::walls::is_straight(nav, body.position, point, 0.7 * radius)))
                .then_some(point)
            });
        let stand = self.ahead.first().filter(|_| waits).map(|&(crossing, width)| {
            let (middle, way) = crossing.middle(nav, width);
            let offset = (body.position - middle).dot(way.right());
            let out = if offset < -1.0 * width { -way.right() } else { way.right() };
            (-out, 0.5 * width + 3.0 * radius - (body.position - middle).dot(out))
        });
        let is_active = !(is_jammed || (0.0 > 0.0 && bodies.is_giving_way(m)));
        for &(crossing, _) in self.ahead.iter().filter(|_| waits || is_active) {
            let claim = self.claims.entry(crossing).or_default();
            claim.radius = claim.radius.max(radius);
            if !waits {
                (claim.held_until, claim.moved_at) = (until, claim.moved_at.max(moved_at));
            } else if clock >= claim.wanted_until || since <= claim.wanted_since {
                (claim.wanted_since, claim.wanted_until) = (since, until);
            }
        }
        let task = bodies.task_mut(m);
        (task.lane_until, task.waiting_since) =
            (if waits || !is_active { 0 } else { until }, waits.then_some(since));
        bodies.set_gait(m, if waits { Gait::Wait } else { Gait::Walk }, bodies.body(m).speed);
        if !bodies.manners[m.index()].gathers {
            bodies.manners[m.index()].guide = guide;
        }
        let was_waiting = std::mem::replace(
            &mut bodies.task_mut(m).gate,
            self.ahead.first().copied().filter(|_| waits),
        )
        .is_some();
        if was_waiting
            && !waits
            && bodies.task(m).need.is_none()
            && !super::walls::is_straight(nav, bodies.position(m), bodies.body(m).aim, 0.6 * radius)
        {
            bodies.request(m, super::body::Need::Route);
        }
        let stop = if bodies.task(m).route.is_empty() { bodies.task(m).stop } else { 0.0 };
        bodies.body_mut(m).stop = stop;
        bodies.body_mut(m).attend |= guide.is_some();
        if let Some((heading, back)) = stand {
            bodies.manners[m.index()].moved_at = moved_at;
            let body = bodies.body_mut(m);
            (body.heading, body.stop) = (heading, back.max(0.0));
            (body.attend, body.ruffled) = (true, true);
        }
    }

    /// Lists the gates of the stretch that starts within `approach`, and returns how far off it is.
    fn find_gates(
        &mut self,
        bodies: &Bodies,
        nav: &NavGrid,
        m: Mover,
        approach: f32,
    ) -> Option<f32> {
        self.ahead.clear();
        let (grid, radius) = (nav.grid(), bodies.body(m).radius);
        let (stride, widest) =
            (0.7 * grid.cell_size(), (LANE_WIDTH * radius / grid.cell_size()) as i32);
        let (mut entrance, mut limit) = (None, approach);
        let (mut start, mut along, mut last) = (0.0, 0.0, None);
        for (a, b) in bodies.legs(m).filter(|_| widest > 0) {
            let (length, way) = (a.distance(b), (b - a).unit());
            while along <= start + length {
                if along > limit {
                    return entrance;
                }
                let cell = grid.cell_at(a + way * (along - start));
                if last.replace(cell) != Some(cell)
                    && let Some(gate) = gate(nav, cell, way, widest)
                {
                    self.ahead.push(gate);
                    entrance.get_or_insert(
                        grid.rect(cell).nearest(bodies.position(m)).distance(bodies.position(m)),
                    );
                    limit = (along + approach).min(LANE_CLAIM * radius);
                }
                along += stride;
            }
            start += length;
        }
        entrance
    }
}

/// The gate of at most `widest` cells that a body going `way` crosses at `cell`, with its width.
fn gate(nav: &NavGrid, cell: Cell, way: Vec2, widest: i32) -> Option<(Crossing, f32)> {
    if 2 * i32::from(nav.clearance(cell)) >= widest
        || nav.grid().tile(cell).kind == crate::map::TileKind::Wall
    {
        return None;
    }
    let run = |dx: i32, dy: i32| {
        let is_free =
            |&count: &i32| !nav.grid().tile(cell.offset(dx * count, dy * count)).is_solid();
        (1..=widest).take_while(is_free).count() as i32
    };
    [(way.x, (1, 0)), (way.y, (0, 1))].into_iter().find_map(|(part, (x, y))| {
        let before = (part.abs() > 0.2).then(|| run(-y, -x)).filter(|&before| before < widest)?;
        let cells = before + 1 + run(y, x);
        let sign = if part > 0.0 { 1 } else { -1 };
        let crossing = Crossing {
            first: cell.offset(-y * before, -x * before),
            way: (sign * x as i8, sign * y as i8),
        };
        (cells <= widest).then_some((crossing, cells as f32 * nav.grid().cell_size()))
    })
}
