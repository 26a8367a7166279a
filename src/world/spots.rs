//! Points within a body's reach that are hidden, in sight or far enough from something.

use rustc_hash::FxHashSet;

use super::parts::World;
use super::roster::Actor;
use super::{areas, senses};
use crate::map::Cell;
use crate::math::Vec2;
use crate::motion::{MoveMode, Order, Slot};
use crate::nav::{NavGrid, Search};
use crate::value::Name;

/// Whom a spot is measured against.
#[derive(Clone)]
pub(crate) enum Others {
    /// `None` for a body that is absent.
    At(Option<Vec2>),
    /// Every body with a tag, but for the one that looks for the spot.
    Tagged(Name, Actor),
}

impl Others {
    fn see(&self, world: &World, nav: &NavGrid, spot: Vec2) -> bool {
        match self {
            Self::At(eye) => eye.is_some_and(|eye| nav.sees(eye, spot)),
            Self::Tagged(tag, except) => senses::has_line_to_any(world, nav, spot, tag, *except),
        }
    }

    fn are_near(&self, world: &World, spot: Vec2, distance: f32) -> bool {
        match self {
            Self::At(point) => point.is_some_and(|point| point.distance(spot) < distance),
            Self::Tagged(tag, except) => senses::is_near_any(world, (spot, distance), tag, *except),
        }
    }
}

/// What a spot must be like.
pub(crate) struct SpotRules {
    /// In px of walking.
    pub within: f32,
    /// None of these may see it.
    pub hidden_from: Option<Others>,
    /// One of these must.
    pub in_sight_of: Option<Others>,
    /// All of these must be so many px away or more.
    pub away_from: Option<(Others, f32)>,
}

impl SpotRules {
    pub fn allow(&self, world: &World, nav: &NavGrid, spot: Vec2) -> bool {
        let sees = |others: &Others| others.see(world, nav, spot);
        !self.away_from.as_ref().is_some_and(|(it, distance)| it.are_near(world, spot, *distance))
            && !self.hidden_from.as_ref().is_some_and(sees)
            && self.in_sight_of.as_ref().is_none_or(sees)
    }

    /// How many tests one spot takes. A search among those with a tag counts as several.
    pub fn tests(&self) -> usize {
        let all = [
            self.away_from.as_ref().map(|it| &it.0),
            self.hidden_from.as_ref(),
            self.in_sight_of.as_ref(),
        ];
        all.into_iter().flatten().map(|it| if matches!(it, Others::At(_)) { 1 } else { 8 }).sum()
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
    let (here, radius) = (world.position(actor), world.radius(actor));
    // A side view's flights count by their time, so they may lead farther.
    let farthest = if motion.plans_across_platforms(own) { f32::INFINITY } else { within };
    motion.nearby(here, range, |slot, position| {
        count += 1;
        let goal = match motion.order(slot) {
            _ if slot == own => return,
            Order::GoTo { to, .. } => grid.bounds().nearest(*to),
            _ => position,
        };
        let touching = radius + motion.definition(slot).radius;
        if goal.distance(here) > farthest + touching + 3.0 * grid.cell_size() {
            return;
        }
        let reach = Vec2::new(touching, touching);
        let near = areas::cells_between(grid.cell_at(goal - reach), grid.cell_at(goal + reach));
        let spots = near.map(|cell| nav.waypoint(cell, agent));
        taken.extend(spots.filter(|it| it.distance(goal) < touching).map(|it| grid.cell_at(it)));
        taken.insert(grid.cell_at(goal));
    });
    (taken, count)
}
