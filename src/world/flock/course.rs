//! One plan for a whole party: a route, and the way onward from every cell of a band round it.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::Beat;
use super::density::samples;
use super::gates::{Gate, Survey, footprint};
use super::routes::{Rules, extra};
use crate::map::Cell;
use crate::math::Vec2;
use crate::nav::{NavGrid, Search};

/// The most cells of route that one straight leg stands for, which bounds the cost of finding it.
const LONGEST_LEG: usize = 64;

/// Cells round each member that the band takes in, wherever the member is.
const ELBOW_ROOM: u32 = 2;

/// The way on from one cell.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Lead {
    pub cell: Cell,
    /// An index into the course's leads. The goal's is its own.
    next: u32,
    /// To the goal, in px.
    pub left: f32,
    /// The direction of the nearest leg of the route, or zero.
    pub drift: Vec2,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Course {
    pub rules: Rules,
    /// The point that it was planned to.
    pub goal: Vec2,
    /// There is no way to the goal, so the route ends as near to it as it can.
    pub falls_short: bool,
    /// The route's corners. Never empty.
    pub line: Vec<Vec2>,
    /// In the order in which they are met.
    pub gates: Vec<Gate>,
    /// The weight of the bodies that stood on the route when it was planned.
    pub crowd: f32,
    /// How far the band reaches to each side of the route, in cells.
    pub reach: u32,
    leads: Vec<Lead>,
    #[serde(skip)]
    index: FxHashMap<Cell, u32>,
}

impl Course {
    /// `members` are where the party stands. It costs one flow field over the band.
    pub fn new(
        beat: &mut Beat<'_>,
        route: &[Cell],
        goal: Vec2,
        rules: Rules,
        members: &[Vec2],
    ) -> Self {
        let (nav, agent) = (&*beat.nav, rules.agent);
        let corners = straighten(beat, route, &rules);
        let line: Vec<Vec2> = corners.iter().map(|it| nav.waypoint(route[*it], agent)).collect();
        let reach = Self::reach_for(beat, members.len());
        let mut band = Band::default();
        for (ends, leg) in corners.windows(2).zip(line.windows(2)) {
            let drift = (leg[1] - leg[0]).unit();
            let straight = samples(nav.grid(), leg[0], leg[1]).map(|at| nav.grid().cell_at(at));
            let walked = route[ends[0]..=ends[1]].iter().flat_map(|cell| footprint(*cell, agent));
            let open = straight.filter(|cell| !nav.grid().tile(*cell).is_solid());
            open.chain(walked).for_each(|cell| band.add(cell, drift));
        }
        route.iter().for_each(|cell| band.add(*cell, Vec2::ZERO));
        // A party that has been stuck leaves crowds out, so that nobody is led into one.
        let is_open = |cell| {
            !nav.grid().tile(cell).is_solid()
                && !rules.avoid.contains(&cell)
                && (rules.stuck == 0 || beat.density.crowd(cell) < 1.0)
        };
        band.widen(0, reach, is_open);
        let rim = band.cells.len();
        members.iter().for_each(|at| band.add(nav.grid().cell_at(*at), Vec2::ZERO));
        band.widen(rim, ELBOW_ROOM + u32::from(agent.width), is_open);

        let (gates, leads, index, falls_short) = Default::default();
        let mut course =
            Self { rules, goal, falls_short, line, gates, crowd: 0.0, reach, leads, index };
        course.crowd = course.crowd_now(beat);
        course.flood(beat, &band, &route[route.len() - 1..]);
        let gates = Survey::new(&*beat.nav, route, beat.herd.stride, false).gates(agent);
        let measure = |(cell, gate)| Some(Gate { left: course.lead(cell)?.left, ..gate });
        course.gates = gates.into_iter().filter_map(measure).collect();
        course
    }

    /// The band grows by side steps, so it needs √2 to hold a herd on a diagonal.
    pub fn reach_for(beat: &Beat<'_>, count: usize) -> u32 {
        let px = std::f32::consts::SQRT_2 * beat.herd.extent(count) + 2.0 * beat.herd.stride;
        (px / beat.nav.grid().cell_size()).ceil() as u32
    }

    fn flood(&mut self, beat: &mut Beat<'_>, band: &Band, goal: &[Cell]) {
        let outside = |cell| !band.drifts.contains_key(&cell);
        let cost = |cell| extra(self.rules.crowd_cost(&beat.density, cell));
        let search = Search {
            end_only: Some(&outside),
            extra_cost: if beat.density.is_empty() { None } else { Some(&cost) },
            ..Search::by(self.rules.agent)
        };
        // Any bound makes the field's memory follow the band, and not the map.
        let field = beat.nav.flow_field(goal, Some(f64::from(f32::MAX)), &search);
        beat.charge();
        let costed = band.cells.iter().filter_map(|&cell| Some((field.cost_at(cell)?, cell)));
        let mut cells: Vec<(f64, Cell)> = costed.collect();
        cells.sort_by(|a, b| a.0.total_cmp(&b.0));
        self.index.reserve(cells.len());
        for (_, cell) in cells {
            self.link(cell, field.step_at(cell), band.drifts[&cell], &*beat.nav);
        }
    }

    /// With no `next`, it is the goal. A cell that leads nowhere known is left out.
    fn link(&mut self, cell: Cell, next: Option<Cell>, drift: Vec2, nav: &NavGrid) {
        let own = self.leads.len() as u32;
        let (next, left) = match next.map(|next| (self.index.get(&next), next)) {
            None => (own, 0.0),
            Some((Some(&index), next)) => {
                let step = nav.grid().centre(cell).distance(nav.grid().centre(next));
                (index, self.leads[index as usize].left + step)
            }
            Some((None, _)) => return,
        };
        self.index.insert(cell, own);
        self.leads.push(Lead { cell, next, left, drift });
    }

    /// Adds a straggler's way to the course, where it ends, so that others can share it.
    pub fn add_trail(&mut self, trail: &[Cell], nav: &NavGrid) {
        for step in trail.windows(2).rev() {
            if self.lead(step[0]).is_none() {
                self.link(step[0], Some(step[1]), Vec2::ZERO, nav);
            }
        }
    }

    #[inline]
    pub fn lead(&self, cell: Cell) -> Option<&Lead> {
        self.index.get(&cell).map(|index| &self.leads[*index as usize])
    }

    /// So many steps on, or the goal.
    #[inline]
    pub fn after<'a>(&'a self, lead: &'a Lead, steps: usize) -> &'a Lead {
        (0..steps).fold(lead, |lead, _| &self.leads[lead.next as usize])
    }

    /// Whether one who has `left` px to go is within `range` px of a gate, on either side.
    #[inline]
    pub fn has_gate_near(&self, left: f32, range: f32) -> bool {
        let next = self.gates.partition_point(|gate| gate.left > left + range);
        self.gates.get(next).is_some_and(|gate| gate.left > left - range)
    }

    /// How many cells it covers.
    pub fn size(&self) -> usize {
        self.leads.len()
    }

    /// The weight of the bodies that stand on the route.
    pub fn crowd_now(&self, beat: &Beat<'_>) -> f32 {
        let grid = beat.nav.grid();
        self.line.windows(2).map(|leg| beat.density.crowd_along(grid, leg[0], leg[1])).sum()
    }

    /// Where the route ends.
    pub fn end(&self) -> Vec2 {
        self.line[self.line.len() - 1]
    }

    /// The route's corners within `range` px of a point. On costly ground, it has one in each cell.
    pub fn corners_near(&self, at: Vec2, range: f32) -> impl Iterator<Item = Vec2> {
        self.line.iter().copied().filter(move |it| it.distance_squared(at) <= range * range)
    }

    /// The route's length, in px.
    pub fn length(&self) -> f32 {
        self.line.windows(2).map(|leg| leg[0].distance(leg[1])).sum()
    }

    /// The point so far along the route, and its direction there. The end legs run on for ever.
    pub fn along(&self, mut distance: f32) -> (Vec2, Vec2) {
        let mut legs = self.line.windows(2).peekable();
        while let Some(leg) = legs.next() {
            let (length, way) = (leg[0].distance(leg[1]), (leg[1] - leg[0]).unit());
            if distance <= length || legs.peek().is_none() {
                return (leg[0] + way * distance, way);
            }
            distance -= length;
        }
        (self.end() + Vec2::new(distance, 0.0), Vec2::new(1.0, 0.0))
    }

    /// After loading. Returns whether it is sound.
    pub fn restore(&mut self) -> bool {
        self.index = self.leads.iter().map(|lead| lead.cell).zip(0..).collect();
        !self.line.is_empty() && self.leads.iter().all(|it| (it.next as usize) < self.leads.len())
    }
}

/// The indices of the cells of a route between which a body can walk straight, past no crowd.
fn straighten(beat: &Beat<'_>, route: &[Cell], rules: &Rules) -> Vec<usize> {
    let nav = &*beat.nav;
    let is_clear = |from: usize, to: usize| {
        let [from, to] = [from, to].map(|index| nav.waypoint(route[index], rules.agent));
        nav.can_walk_straight(from, to, beat.herd.radius)
            && beat.density.crowd_along(nav.grid(), from, to) < 1.0
    };
    let (mut corners, mut from) = (vec![0], 0);
    while from + 1 < route.len() {
        let farther = from + 2..route.len().min(from + LONGEST_LEG);
        from = farther.take_while(|to| is_clear(from, *to)).last().unwrap_or(from + 1);
        corners.push(from);
    }
    corners
}

/// The cells that a course may use.
#[derive(Default)]
struct Band {
    cells: Vec<Cell>,
    drifts: FxHashMap<Cell, Vec2>,
}

impl Band {
    fn add(&mut self, cell: Cell, drift: Vec2) {
        self.drifts.entry(cell).or_insert_with(|| {
            self.cells.push(cell);
            drift
        });
    }

    /// Takes in the open ground up to `steps` from the cells that were added since `start`.
    fn widen(&mut self, mut start: usize, steps: u32, is_open: impl Fn(Cell) -> bool) {
        for _ in 0..steps {
            for index in std::mem::replace(&mut start, self.cells.len())..start {
                let (cell, drift) = (self.cells[index], self.drifts[&self.cells[index]]);
                for next in [(1, 0), (0, 1), (-1, 0), (0, -1)].map(|(x, y)| cell.offset(x, y)) {
                    if is_open(next) {
                        self.add(next, drift);
                    }
                }
            }
        }
    }
}
