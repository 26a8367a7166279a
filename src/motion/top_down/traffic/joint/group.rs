//! The ground and the bodies round a stuck walker, as a graph with a task for each body.

use rustc_hash::FxHashMap;

use super::solver::{Neighbours, Task, Vertex, distances};
use crate::map::{Cell, Terrain};
use crate::math::Digest;
use crate::motion::bodies::store::Bodies;
use crate::motion::order::Order;
use crate::motion::slot::Slot;
use crate::motion::top_down::walk;
use crate::motion::tuning::{MAX_JOINT_GROUP, MAX_JOINT_GROUP_IN_ROOM};
use crate::nav::{Goal, NavGrid, Search};

/// In cells. A body that cannot take part bars a cell if its edge is this near the centre.
const BARRED_WITHIN: f32 = 0.4;

/// The mean number of ways out of a cell, over which ground is a room. Lanes have about 2.
const ROOM_WAYS: f32 = 2.8;

pub(super) struct Group {
    /// By vertex.
    pub cells: Vec<Cell>,
    pub graph: Vec<Neighbours>,
    /// Oldest first.
    pub members: Vec<Slot>,
    vertices: FxHashMap<Cell, Vertex>,
}

/// Whether a body can be moved from cell to cell, and then given back to its order.
pub(super) fn can_take_part(bodies: &Bodies, slot: Slot, nav: &NavGrid) -> bool {
    let (body, definition) = (bodies.body(slot), bodies.definition(slot));
    !body.fixed
        && definition.solid
        && definition.terrain == Terrain::PLAIN
        && 2.0 * body.radius <= nav.grid().cell_size()
        && matches!(bodies.order(slot), Order::GoTo { speed: 1e-3.., .. } | Order::Stand)
}

fn is_barred(bodies: &Bodies, nav: &NavGrid, cell: Cell) -> bool {
    let (centre, near) = (nav.grid().centre(cell), BARRED_WITHIN * nav.grid().cell_size());
    let mut is_barred = false;
    bodies.within(centre, near + bodies.largest_radius(), |slot, body| {
        is_barred |= !body.is_going()
            && bodies.definition(slot).solid
            && !can_take_part(bodies, slot, nav)
            && body.position.distance(centre) < near + body.radius;
    });
    is_barred
}

impl Group {
    /// The nearest `size` cells and those who are on them. `None` if they are a crowd, for which
    /// the local rules are better, or if the walker is up against a body that will not move.
    pub fn around(bodies: &Bodies, nav: &mut NavGrid, walker: Slot, size: usize) -> Option<Self> {
        let (at, start) = (bodies.position(walker), nav.grid().cell_at(bodies.position(walker)));
        if is_barred(bodies, nav, start) {
            return None;
        }
        let agent = walk::agent(bodies, walker, nav);
        let mut is_open = |cell| {
            let tile = nav.grid().tile(cell);
            !tile.is_solid()
                && !tile.end_only
                && nav.fits(cell, agent)
                && !is_barred(bodies, nav, cell)
        };
        let mut cells = vec![start];
        let (mut vertices, mut graph) = (FxHashMap::from_iter([(cells[0], 0)]), Vec::new());
        while let Some(&cell) = cells.get(graph.len()) {
            let mut neighbours = Neighbours::new();
            for next in [(1, 0), (0, 1), (-1, 0), (0, -1)].map(|(x, y)| cell.offset(x, y)) {
                if cells.len() < size && !vertices.contains_key(&next) && is_open(next) {
                    vertices.insert(next, cells.len() as Vertex);
                    cells.push(next);
                }
                neighbours.extend(vertices.get(&next).copied());
            }
            graph.push(neighbours);
        }
        let grid = nav.grid();
        let range = cells.iter().map(|&cell| grid.centre(cell).distance(at)).fold(0.0, f32::max);
        let is_member = |&slot: &Slot| {
            vertices.contains_key(&grid.cell_at(bodies.position(slot)))
                && can_take_part(bodies, slot, nav)
        };
        let members: Vec<Slot> =
            bodies.around(at, range + grid.cell_size()).into_iter().filter(is_member).collect();
        let ways: usize = graph.iter().map(Neighbours::len).sum();
        let is_room = ways as f32 > ROOM_WAYS * cells.len() as f32;
        let most = if is_room { MAX_JOINT_GROUP_IN_ROOM } else { MAX_JOINT_GROUP };
        let is_crowd = members.len() > most.min(2 * cells.len() / 3);
        (!is_crowd).then_some(Self { cells, graph, members, vertices })
    }

    /// One for each member, and the work of finding them. `None` if the way is barred for `walker`,
    /// or for another with an order, who must be left to give up.
    pub fn tasks(
        &self,
        bodies: &Bodies,
        nav: &mut NavGrid,
        walker: Slot,
        is_retry: bool,
    ) -> (Option<Vec<Task>>, u32) {
        let starts = self.starts(bodies, nav, is_retry);
        let mut tasks: Vec<Task> =
            starts.into_iter().map(|start| Task { start, goal: start, leaves: false }).collect();
        let (mut is_taken, mut work) = (vec![false; self.cells.len()], 0u32);
        // Those who stand keep their places, and walkers with the same goal stop short of them.
        let mut turns: Vec<usize> = (0..tasks.len()).collect();
        turns.sort_by_key(|&member| *bodies.order(self.members[member]) != Order::Stand);
        for member in turns {
            let (slot, task) = (self.members[member], &mut tasks[member]);
            let wanted = self.goal(bodies, nav, slot, &mut work);
            if wanted.is_none() && (slot == walker || *bodies.order(slot) != Order::Stand) {
                return (None, work);
            }
            (task.goal, task.leaves) = wanted.unwrap_or((task.start, false));
            if !task.leaves {
                let [to_goal, to_start] =
                    [task.goal, task.start].map(|it| distances(&self.graph, it));
                let free = (0..self.cells.len()).filter(|&it| !is_taken[it]);
                let nearest = free
                    .min_by_key(|&it| (to_goal[it], to_start[it]))
                    .expect("cells outnumber members");
                is_taken[nearest] = true;
                task.goal = nearest as Vertex;
            }
        }
        (Some(tasks), work)
    }

    /// Where a member is going, or else where its path leaves these cells, and whether it does.
    fn goal(
        &self,
        bodies: &Bodies,
        nav: &mut NavGrid,
        slot: Slot,
        work: &mut u32,
    ) -> Option<(Vertex, bool)> {
        let to = match *bodies.order(slot) {
            Order::GoTo { to, .. } => to,
            _ => bodies.path_state(slot).post.unwrap_or(bodies.position(slot)),
        };
        let [from, to] = [bodies.position(slot), to].map(|point| nav.grid().cell_at(point));
        if let Some(&vertex) = self.vertices.get(&to) {
            return Some((vertex, false));
        }
        let search = Search::by(walk::agent(bodies, slot, nav));
        let path = nav.find_path(from, Goal::Cell(to), &search).path();
        *work = work.saturating_add(nav.last_work());
        let cells: Vec<Cell> = path?.cells().collect();
        let last = cells.iter().rposition(|cell| self.vertices.contains_key(cell))?;
        let is_open = cells.get(last + 1).is_none_or(|&next| !is_barred(bodies, nav, next));
        is_open.then(|| (self.vertices[&cells[last]], true))
    }

    /// A different vertex for each member. Where several share a cell, the whole line from there
    /// to the nearest empty cell moves up, so that nobody has to pass another. Circles that are
    /// wedged in a bend can part only one way, so if it `varies`, the side is drawn at random.
    fn starts(&self, bodies: &Bodies, nav: &NavGrid, varies: bool) -> Vec<Vertex> {
        let at = |member: usize| bodies.position(self.members[member]);
        let mut starts: Vec<Vertex> =
            (0..self.members.len()).map(|it| self.vertices[&nav.grid().cell_at(at(it))]).collect();
        while let Some(mut from) =
            (0..starts.len()).find(|&it| starts[..it].contains(&starts[it])).map(|it| starts[it])
        {
            let from_here = distances(&self.graph, from);
            let ways = &self.graph[usize::from(from)];
            let side = Digest(bodies.now().into()).word(from.into()).0 >> 32;
            let from_side = distances(&self.graph, ways[side as usize % ways.len()]);
            let rank = |&it: &usize| (varies && from_side[it] > from_here[it], from_here[it]);
            let empty = (0..self.cells.len()).filter(|&it| !starts.contains(&(it as Vertex)));
            let empty = empty.min_by_key(rank).expect("cells outnumber members") as Vertex;
            let to_empty = distances(&self.graph, empty);
            while from != empty {
                let ways = self.graph[usize::from(from)].iter();
                let to =
                    *ways.min_by_key(|&&it| to_empty[usize::from(it)]).expect("it is connected");
                let gap = |&member: &usize| {
                    at(member).distance(nav.grid().centre(self.cells[usize::from(to)]))
                };
                let here = (0..starts.len()).filter(|&member| starts[member] == from);
                let nearest =
                    here.min_by(|a, b| gap(a).total_cmp(&gap(b))).expect("one has just come");
                starts[nearest] = to;
                from = to;
            }
        }
        starts
    }
}
