//! Points within a body's reach that are hidden, in sight or far enough from something.

use rustc_hash::FxHashSet;

use super::areas;
use super::parts::World;
use super::roster::Actor;
use crate::map::Cell;
use crate::math::Vec2;
use crate::motion::{MoveMode, Order, Slot};
use crate::nav::{NavGrid, Search};

/// What a spot must be like.
#[derive(Default)]
pub(crate) struct SpotRules {
    /// In px of walking.
    pub within: f32,
    /// None of these may see it.
    pub hidden_from: Vec<Vec2>,
    /// One of these must.
    pub in_sight_of: Option<Vec<Vec2>>,
    /// All of these must be `distance` px away or more.
    pub away_from: Vec<Vec2>,
    pub distance: f32,
}

impl SpotRules {
    pub fn allow(&self, nav: &NavGrid, spot: Vec2) -> bool {
        let sees = |eyes: &[Vec2]| eyes.iter().any(|eye| nav.sees(*eye, spot));
        self.away_from.iter().all(|point| point.distance(spot) >= self.distance)
            && !sees(&self.hidden_from)
            && self.in_sight_of.as_deref().is_none_or(sees)
    }

    /// The most points against which one spot is tested.
    pub fn tests(&self) -> usize {
        self.hidden_from.len()
            + self.in_sight_of.as_ref().map_or(0, Vec::len)
            + self.away_from.len()
    }
}

/// A point for each cell where a body fits and to which it can walk, nearest first.
pub(crate) fn reachable(
    world: &World,
    nav: &mut NavGrid,
    (actor, slot): (Actor, Slot),
    within: f32,
) -> Vec<Vec2> {
    let (here, size) = (world.position(actor), nav.grid().cell_size());
    if world.motion.plans_across_platforms(slot) {
        return world.motion.places_within(slot, within, nav);
    } else if world.motion.mode(slot) == MoveMode::SideView {
        let Some((left, right)) = world.motion.platform_ends(slot, nav) else { return Vec::new() };
        let row = areas::cells_between(nav.grid().cell_at(left), nav.grid().cell_at(right));
        let on_platform =
            |cell| Vec2::new(nav.grid().centre(cell).x.max(left.x).min(right.x), left.y);
        let mut points: Vec<Vec2> = row.map(on_platform).collect();
        points.retain(|point| (point.x - here.x).abs() <= within);
        points.sort_by_key(|point| (point.x - here.x).abs().to_bits());
        return points;
    }
    let (agent, radius) = (areas::agent(world, actor), world.radius(actor));
    let Some(start) = nav.start_cell(nav.grid().cell_at(here), agent) else { return Vec::new() };
    let fill = nav.flood_fill(start, Some(f64::from(within / size)), &Search::by(agent));
    let open = fill.iter().filter(|(cell, _)| !nav.grid().tile(*cell).end_only);
    open.map(|(cell, _)| nav.waypoint(cell, agent))
        .filter(|point| {
            point.distance(here) <= within && nav.grid().wall_in_circle(*point, radius).is_none()
        })
        .collect()
}

/// The cells in which a body would touch another that stands there or is walking there, and how
/// many bodies were looked at. Those that are over twice `within` away are too far to count.
pub(crate) fn taken_cells(
    world: &World,
    nav: &NavGrid,
    (actor, own): (Actor, Slot),
    within: f32,
) -> (FxHashSet<Cell>, usize) {
    let (motion, grid, agent) = (&world.motion, nav.grid(), areas::agent(world, actor));
    let (mut taken, mut count) = (FxHashSet::default(), 0);
    let range = 2.0 * within.min(grid.bounds().size().length());
    motion.nearby(world.position(actor), range, |slot, position| {
        count += 1;
        let goal = match motion.order(slot) {
            _ if slot == own => return,
            Order::GoTo { to, .. } => grid.bounds().nearest(*to),
            _ => position,
        };
        let touching = world.radius(actor) + motion.definition(slot).radius;
        let reach = Vec2::new(1.0, 1.0) * (touching + grid.cell_size());
        let near = areas::cells_between(grid.cell_at(goal - reach), grid.cell_at(goal + reach));
        let spots = near.map(|cell| nav.waypoint(cell, agent));
        taken.extend(spots.filter(|it| it.distance(goal) < touching).map(|it| grid.cell_at(it)));
        taken.insert(grid.cell_at(goal));
    });
    (taken, count)
}
