//! One walker's question to the path search, and how its answer becomes a route.

use rustc_hash::FxHashSet;

use super::corridor;
use crate::map::Cell;
use crate::math::Vec2;
use crate::motion::bodies::path_state::{Diversion, PathRequest};
use crate::motion::bodies::route::{Segment, SegmentKind};
use crate::motion::bodies::store::Bodies;
use crate::motion::order::{MotionEvent, Order};
use crate::motion::reach::is_in_view;
use crate::motion::slot::Slot;
use crate::motion::steering::cell_under;
use crate::motion::top_down::collide::planes::slide;
use crate::motion::top_down::collide::walls;
use crate::motion::top_down::{control, walk};
use crate::motion::tuning::{APPROACH_STEPS, LAUNCH_WORK, MAX_APPROACH, SUBSTEP, TOUCH, WALL_GIVE};
use crate::nav::{Agent, Goal, NavGrid, Path, Search};

/// What a walker needs a route to.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Trip {
    pub who: Slot,
    pub agent: Agent,
    pub from: Cell,
    pub to: Cell,
    /// The goal itself, and how far short of it the walk may end.
    pub end: Vec2,
    pub reach: f32,
    /// Whether its reach is long enough to go through a wall.
    pub needs_view: bool,
    pub radius: f32,
    /// If it ends with a stretch of a longer way, about how many pixels follow.
    pub beyond: Option<f32>,
}

impl Trip {
    pub fn of(bodies: &Bodies, nav: &NavGrid, slot: Slot) -> Self {
        let path = bodies.path_state(slot);
        let end = match (path.diversion(), path.post) {
            (Some(Diversion::Shelter(_)), _) => {
                path.route.segments().last().map_or(bodies.body(slot).waypoint(), |last| last.end)
            }
            (_, Some(post)) => post,
            (_, None) => {
                let to = bodies.order(slot).travel().and_then(|travel| travel.to);
                to.map_or(bodies.position(slot), |to| bodies.locate(to))
            }
        };
        let (from, to) = (nav.grid().cell_at(bodies.position(slot)), nav.grid().cell_at(end));
        let (agent, reach, radius) = (
            walk::agent(bodies, slot, nav),
            walk::speed_and_reach(bodies, slot).1,
            bodies.body(slot).radius,
        );
        let needs_view = reach > 0.0 && bodies.order(slot).has_reach();
        let agent = Agent { ignores_links: !walk::is_on_order(bodies, slot), ..agent };
        Self { who: slot, agent, from, to, end, reach, needs_view, radius, beyond: None }
    }

    /// The trip to the end of the walker's route, which on a long way is that of its stretch.
    pub fn along_route(bodies: &Bodies, nav: &NavGrid, slot: Slot) -> Self {
        let trip = Self::of(bodies, nav, slot);
        let Some((end, beyond)) = bodies.path_state(slot).route.stretch_end() else { return trip };
        Self { to: cell_under(nav, end, trip.agent), reach: 0.0, beyond: Some(beyond), ..trip }
    }

    /// Whether the walker can go straight, and no link or fast ground may be quicker.
    pub fn needs_no_route(&self, bodies: &Bodies, nav: &mut NavGrid) -> bool {
        self.is_straight(bodies, nav) && !nav.may_have_short_cut(self.from, self.to, self.agent)
    }

    /// Whether the walker can go without a route.
    pub fn is_straight(&self, bodies: &Bodies, nav: &NavGrid) -> bool {
        let body = bodies.body(self.who);
        let short = self.end - (self.end - body.position).capped(self.reach);
        (short == body.position
            || walls::is_straight(
                nav.ground(self.agent.terrain),
                body.position,
                short,
                body.radius,
            ))
            && self.is_in_view(nav, short)
            && (self.reach > 0.0
                || walls::can_reach(nav.ground(self.agent.terrain), short, body.radius))
    }

    /// Where to aim from the last cell of a path, and how far short to stop. A goal too near a wall
    /// is met as nearly as the body's size allows.
    fn last_leg(&self, nav: &NavGrid, last: Vec2) -> (Vec2, f32) {
        let (short, radius) = (self.end - (self.end - last).capped(self.reach), self.radius);
        let blocks = |tile| !self.agent.enters(tile);
        let is_clear = |place: &Vec2, radius| {
            walls::first_obstacle(nav.ground(self.agent.terrain), last, *place, radius, blocks)
                .is_none()
        };
        if is_clear(&short, radius - WALL_GIVE) && self.is_in_view(nav, short) {
            return (self.end, self.reach);
        }
        let within_reach = (self.reach > 0.0).then(|| self.close_in(nav, last)).flatten();
        let eased = || {
            walls::ease_out(nav.ground(self.agent.terrain), short, radius)
                .filter(|place| is_clear(place, 0.5 * radius))
        };
        (within_reach.or_else(eased).unwrap_or(last), 0.0)
    }

    /// Sets the walker off along a path, or with none, straight for its goal.
    pub fn start(
        &self,
        bodies: &mut Bodies,
        nav: &NavGrid,
        path: Option<&Path>,
        keeps_corners: bool,
    ) {
        let mut segments = path.map_or_else(Vec::new, |path| self.segments(nav, path));
        let (last, stop) = match segments.last() {
            Some(&last) if self.beyond.is_some() => {
                (Segment { kind: SegmentKind::Onward, ..last }, 0.0)
            }
            Some(last) => {
                let (end, stop) = self.last_leg(nav, last.end);
                (Segment::walk(end), stop)
            }
            None => (Segment::walk(self.end), self.reach),
        };
        segments.push(last);
        let keeps_corners = keeps_corners || path.is_some_and(|path| has_fast_ground(nav, path));
        self.set_off(bodies, nav, &segments, stop, keeps_corners);
    }

    /// Sets the walker off along a path that leads as near to its goal as it can get.
    pub fn start_towards(&self, bodies: &mut Bodies, nav: &NavGrid, path: &Path) {
        if self.beyond.is_some() {
            return self.start(bodies, nav, Some(path), false);
        }
        let mut segments = self.segments(nav, path);
        segments
            .extend(segments.last().map(|&last| Segment { kind: SegmentKind::DeadEnd, ..last }));
        self.set_off(bodies, nav, &segments, 0.0, has_fast_ground(nav, path));
    }

    /// The nearest cell to its goal that the walker can get to, if its order asks for that, and the
    /// work of finding it.
    pub fn nearest_cell(&self, bodies: &Bodies, nav: &mut NavGrid) -> (Option<Cell>, u32) {
        if !bodies.order(self.who).takes_nearest() || !walk::is_on_order(bodies, self.who) {
            return (None, 0);
        }
        (nav.nearest_reachable(self.from, self.to, self.agent), nav.last_work())
    }

    /// One to each corner of a path, the first included.
    fn segments(&self, nav: &NavGrid, path: &Path) -> Vec<Segment> {
        let mut segments = Vec::with_capacity(path.corners().len() + 1);
        for corners in path.walks() {
            let first = segments.len();
            segments
                .extend(corners.iter().map(|&cell| Segment::walk(nav.waypoint(cell, self.agent))));
            if first > 0 {
                segments[first].kind = SegmentKind::Link;
            }
        }
        segments
    }

    fn set_off(
        &self,
        bodies: &mut Bodies,
        nav: &NavGrid,
        segments: &[Segment],
        stop: f32,
        keeps_corners: bool,
    ) {
        let slot = self.who;
        // A new estimate of what is left is neither a gain nor a loss.
        let old = bodies.path_state(slot).route.stretch_end();
        if old.is_some_and(|(_, beyond)| Some(beyond) != self.beyond) {
            control::renew_patience(bodies, slot);
            bodies.path_state_mut(slot).patience.headway.subject = None;
        }
        let follows = matches!(bodies.order(slot), Order::Follow { .. });
        let path = bodies.path_state_mut(slot);
        let is_reported =
            matches!(path.request.take(), Some(PathRequest::Reroute | PathRequest::Detour));
        let is_diverted =
            path.post.is_some() || matches!(path.diversion(), Some(Diversion::Shelter(_)));
        path.keeps_corners = keeps_corners;
        path.homing = follows && !is_diverted && segments.len() == 1;
        if !is_diverted {
            path.planned_target = self.end;
        }
        if std::mem::take(&mut path.walks_without_path) {
            control::renew_patience(bodies, slot);
        }
        corridor::start_route(bodies, slot, nav, segments, stop);
        if let Some(beyond) = self.beyond {
            corridor::set_beyond(bodies, slot, beyond);
        }
        if is_reported && !is_diverted {
            bodies.emit(MotionEvent::Repathed { who: slot, length: walk::remaining(bodies, slot) });
        }
    }

    /// Whether the goal counts as reached from a place that is near enough.
    pub fn is_in_view(&self, nav: &NavGrid, from: Vec2) -> bool {
        !self.needs_view || is_in_view(nav, from, self.end)
    }

    /// A path to the goal's cell, or failing that to one from which the walker can get within
    /// reach. It comes with the work of finding it.
    pub fn find_path(&self, nav: &mut NavGrid, search: &Search<'_>) -> (Option<Path>, u32) {
        if self.reach == 0.0 || nav.connected(self.from, self.to, self.agent) {
            return (nav.find_path(self.from, Goal::Cell(self.to), search).path(), nav.last_work());
        }
        let size = nav.grid().cell_size();
        let within = Goal::Within { cell: self.to, reach: f64::from(self.reach / size) };
        let (nearest, work) = (nav.find_path(self.from, within, search).path(), nav.last_work());
        let last = nearest.as_ref().and_then(|path| path.corners().last());
        if last.is_some_and(|&cell| self.close_in(nav, nav.waypoint(cell, self.agent)).is_some()) {
            return (nearest, work);
        }
        let (ends, more) = self.approaches(nav);
        let work = work.saturating_add(more);
        let from_goal = |cell: Cell| {
            Vec2::new(cell.x as f32 - self.to.x as f32, cell.y as f32 - self.to.y as f32).length()
        };
        let Some(farthest) = ends.iter().map(|&cell| from_goal(cell)).reduce(f32::max) else {
            return (None, work);
        };
        let estimate = |cell| f64::from((from_goal(cell) - farthest).max(0.0));
        let goal = Goal::Custom { test: &|cell| ends.contains(&cell), estimate: Some(&estimate) };
        (nav.find_path(self.from, goal, search).path(), work.saturating_add(nav.last_work()))
    }

    /// The cells that the walker can get to and close in from, and the work of finding them.
    pub fn approaches(&self, nav: &mut NavGrid) -> (FxHashSet<Cell>, u32) {
        let size = nav.grid().cell_size();
        let range = self.reach.min(MAX_APPROACH * size) + self.radius + 1.5 * size;
        let (mut ends, mut work) = (FxHashSet::default(), 0u32);
        for cell in walls::cells_near(nav.grid(), self.end, range) {
            let point = nav.waypoint(cell, self.agent);
            work = work.saturating_add(1);
            if point.distance(self.end) <= range
                && nav.fits(cell, self.agent)
                && nav.connected(self.from, cell, self.agent)
            {
                work = work.saturating_add(LAUNCH_WORK as u32 / 4);
                ends.extend(self.close_in(nav, point).map(|_| cell));
            }
        }
        (ends, work)
    }

    /// Where the walker comes within reach if it heads for the goal from `start`, sliding along
    /// walls. Its circle gets nearer to a wall than its cells do, and part of the way into a gap.
    pub fn close_in(&self, nav: &NavGrid, start: Vec2) -> Option<Vec2> {
        let (mut at, mut planes) = (start, Vec::new());
        for _ in 0..APPROACH_STEPS {
            let left = at.distance(self.end) - self.reach;
            if left <= 0.0 {
                let blocks = |tile| !self.agent.enters(tile);
                let is_open = walls::first_obstacle(
                    nav.ground(self.agent.terrain),
                    start,
                    at,
                    0.6 * self.radius,
                    blocks,
                )
                .is_none();
                return (is_open && self.is_in_view(nav, at)).then_some(at);
            }
            // It aims a little too near, or a slide would never quite get there.
            let max_step =
                (left + 0.2 * TOUCH).min((SUBSTEP * self.radius).max(nav.grid().cell_size()));
            planes.clear();
            walls::planes(
                nav.ground(self.agent.terrain),
                at,
                self.radius,
                max_step,
                |_| false,
                &mut planes,
            );
            let step = slide((self.end - at).unit() * max_step, &planes);
            if step.length() < 0.01 * max_step {
                return None;
            }
            at += step;
        }
        None
    }
}

/// Whether a path uses fast ground, which a walker that cut its corners would leave.
fn has_fast_ground(nav: &NavGrid, path: &Path) -> bool {
    nav.has_paces() && path.cells().any(|cell| nav.grid().tile(cell).pace > 1.0)
}
