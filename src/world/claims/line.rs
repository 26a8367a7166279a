//! Where each body of a line stands.

use crate::math::Vec2;
use crate::motion::MoveMode;
use crate::nav::{Goal, NavGrid, Path, Search};
use crate::world::{Actor, World, areas};

/// Between the circles of two who wait, as a fraction of their radii together. Before the first it
/// is a whole body, so that whoever is served can leave.
const GAP: f32 = 0.25;
const FIRST_GAP: f32 = 1.0;

/// In degrees, in order of preference: how a line may bend where it meets a wall or itself.
const BENDS: [f32; 5] = [0.0, 90.0, -90.0, 45.0, -45.0];

/// In cells: as near as a path can come to a front that is a solid counter.
const BESIDE: f64 = 1.5;
/// Of one search for the way to a seat, which is about a millisecond. Past it, links are ignored.
const MOST_WORK: u32 = 50_000;

/// The most who are given a place. The work grows with the square of this.
pub(crate) const LONGEST_LINE: usize = 64;

/// Where those who wait for one thing stand.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Line {
    pub front: Vec2,
    /// From the front towards the back, of length 1.
    pub heading: Vec2,
}

impl Line {
    /// A line that runs along an axis, from `front` towards where its first member comes from. For
    /// one who comes through a link, that is where the link comes out.
    pub fn towards(world: &World, nav: &mut NavGrid, front: Vec2, actor: Actor) -> Self {
        let goal = Goal::Within { cell: nav.grid().cell_at(front), reach: BESIDE };
        let exit =
            way_by_link(world, nav, actor, goal).and_then(|it| it.walks().last()?.first().copied());
        let way = exit.map_or(world.position(actor), |cell| nav.grid().centre(cell)) - front;
        let heading = if is_side_view(world) || way.x.abs() >= way.y.abs() {
            Vec2::new(way.x.signum(), 0.0)
        } else {
            Vec2::new(0.0, way.y.signum())
        };
        Self { front, heading }
    }

    /// A place for each member in turn, as far as there is room. None is on one of `seats`, or
    /// where a link begins or ends.
    pub fn places(
        self,
        world: &World,
        nav: &mut NavGrid,
        members: &[Actor],
        seats: &[Vec2],
    ) -> Vec<Vec2> {
        let bends = if is_side_view(world) { &BENDS[..1] } else { &BENDS[..] };
        let link_ends = nav.links().flat_map(|(_, link)| [link.from, link.to]);
        let mut kept_clear: Vec<Vec2> = seats.iter().copied().chain(link_ends).collect();
        if !is_side_view(world) {
            let widest = members.iter().map(|it| world.radius(*it)).fold(0.0, f32::max);
            let length = 2.0 * widest * ((1.0 + GAP) * members.len() as f32 + FIRST_GAP + 1.0);
            kept_clear.retain(|it| it.distance(self.front) < length);
        }
        let (mut places, mut heading) = (Vec::<Vec2>::new(), self.heading);
        for (index, &member) in members.iter().enumerate() {
            let (radius, last) = (world.radius(member), places.last().copied());
            let touching = radius + world.radius(members[index.saturating_sub(1)]);
            let step = touching * (1.0 + if last.is_some() { GAP } else { FIRST_GAP });
            let from = last.unwrap_or(self.front);
            if let Some(slot) =
                member.slot.filter(|&it| world.motion.mode(it) == MoveMode::SideView)
            {
                let is_clear = |to: Vec2| {
                    places.iter().chain(&kept_clear).all(|it| it.distance(to) >= touching)
                };
                let Some(to) =
                    world.motion.next_in_line(slot, (from, heading.x * step), is_clear, nav)
                else {
                    break;
                };
                places.push(to);
                heading = Vec2::new((to.x - from.x).signum(), 0.0);
                continue;
            }
            let fits = |way: &Vec2| {
                let to = from + *way * step;
                // The front may be a solid counter, or too near a wall for a body to stand.
                let is_open = match last {
                    Some(last) => nav.can_walk_straight(last, to, radius),
                    None => {
                        nav.grid().wall_in_circle(to, radius).is_none()
                            && (nav.sees(from, to) || !nav.sees(from, from))
                    }
                };
                is_open
                    && places.iter().chain(&kept_clear).all(|other| other.distance(to) >= touching)
            };
            let turned = |degrees: &f32| {
                let turn = Vec2::from_degrees(*degrees);
                heading * turn.x + heading.right() * turn.y
            };
            let about = last.is_none().then_some(&180.0);
            let Some(way) = bends.iter().chain(about).map(turned).find(fits) else { break };
            places.push(from + way * step);
            heading = way;
        }
        places
    }
}

/// An actor's path to a goal, if it takes a link.
pub(crate) fn way_by_link(
    world: &World,
    nav: &mut NavGrid,
    actor: Actor,
    goal: Goal<'_>,
) -> Option<Path> {
    if nav.links().len() == 0 || is_side_view(world) {
        return None;
    }
    let search = Search { budget: Some(MOST_WORK), ..Search::by(areas::agent(world, actor)) };
    let path = nav.find_path(nav.grid().cell_at(world.position(actor)), goal, &search).path();
    path.filter(|path| path.walks().len() > 1)
}

fn is_side_view(world: &World) -> bool {
    world.motion.default_mode() == MoveMode::SideView
}
