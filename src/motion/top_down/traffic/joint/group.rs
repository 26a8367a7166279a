//! The ground round a stuck walker, and the bodies on it that can be moved by a plan.

use std::sync::Arc;

use super::lattice::Lattice;
use super::solver::{Neighbours, Vertex};
use crate::map::{Terrain, Tile};
use crate::math::Vec2;
use crate::motion::bodies::body::Locomotion;
use crate::motion::bodies::store::Bodies;
use crate::motion::order::{Order, Status};
use crate::motion::slot::Slot;
use crate::motion::top_down::collide::walls;
use crate::motion::top_down::traffic::headway::destination;
use crate::motion::top_down::walk;
use crate::motion::tuning::{
    JOINT_CELLS, JOINT_COSTLY_FROM, MAX_JOINT_GROUP, MAX_JOINT_GROUP_IN_ROOM,
};
use crate::nav::{Agent, NavGrid};

/// In pitches. A body that cannot take part bars a vertex if its edge is this near.
const BARRED_WITHIN: f32 = 0.4;

/// Pitches from the walker within which every body must be on a lattice for wider ones.
const CLOSE: f32 = 2.0;

/// The mean number of ways out of a vertex, over which ground is a room. Lanes have about 2.
const ROOM_WAYS: f32 = 2.8;

/// The work of a vertex of a lattice, for each cell of its width.
const VERTEX_WORK: usize = 8;

/// What a lattice has to suit.
#[derive(Clone, PartialEq)]
struct Needs {
    /// In cells.
    width: u8,
    /// Sorted. Ground that is open to any of them is on it.
    terrains: Vec<Terrain>,
    /// The highest cost of a tile on it.
    cost: f32,
}

pub(super) struct Group {
    pub lattice: Arc<Lattice>,
    /// Oldest first, each with the nearest vertex.
    pub members: Vec<(Slot, Vertex)>,
    pub width: u8,
}

/// In px/s.
pub(super) fn speed(bodies: &Bodies, slot: Slot) -> f32 {
    match *bodies.order(slot) {
        Order::Drive { speed } if speed > 0.0 => speed,
        _ => walk::speed_and_reach(bodies, slot).0,
    }
}

/// Whether a body can be moved from vertex to vertex, and then given back to its order.
pub(super) fn can_take_part(bodies: &Bodies, slot: Slot) -> bool {
    let body = bodies.body(slot);
    let is_in_link = body.locomotion == Locomotion::Rest && body.status == Status::Walking;
    let can_move = match destination(bodies, slot) {
        Some(_) => speed(bodies, slot) > 1e-3,
        None => !body.fixed && walk::is_idle(bodies, slot),
    };
    can_move && bodies.is_solid(slot) && body.locomotion != Locomotion::SideView && !is_in_link
}

fn width(bodies: &Bodies, slot: Slot, nav: &NavGrid) -> u8 {
    Agent::of(bodies.body(slot).radius, nav.grid().cell_size()).width
}

/// Whether a point is taken by a body that stands and cannot take part, or is over `widest` cells.
fn is_barred(bodies: &Bodies, nav: &NavGrid, at: Vec2, pitch: f32, widest: u8) -> bool {
    let (near, mut is_barred) = (BARRED_WITHIN * pitch, false);
    bodies.within(at, near + bodies.largest_radius(), |slot, body| {
        is_barred |= !body.is_going()
            && body.position.distance(at) < near + body.radius
            && bodies.is_solid(slot)
            && !(can_take_part(bodies, slot) && width(bodies, slot, nav) <= widest);
    });
    is_barred
}

/// Whether no wall of a body's lies between two close points.
fn is_joined(bodies: &Bodies, nav: &NavGrid, slot: Slot, a: Vec2, b: Vec2) -> bool {
    let (grid, ground) = (nav.grid(), walk::ground(bodies, slot, nav));
    grid.cell_at(a) == grid.cell_at(b)
        || walls::first_obstacle(ground, a, b, 0.2 * grid.cell_size(), Tile::is_solid).is_none()
}

impl Group {
    /// The group for a walker's plan after `level` others. It is larger if the bodies leave too
    /// little room, and smaller if they are too many. `None` if they are a crowd, for which the
    /// local rules are better. As a last resort, those in a room may be as many as those in lanes.
    pub fn around(
        bodies: &Bodies,
        nav: &NavGrid,
        walker: Slot,
        (level, is_last_resort): (u8, bool),
        work: &mut u32,
    ) -> Option<Self> {
        let first = usize::from(level).min(JOINT_CELLS.len() - 1);
        let mut index = first;
        loop {
            let size = *JOINT_CELLS.get(index)?;
            let group = Self::of_size(bodies, nav, walker, (size, level), work)?;
            let (count, vertices) = (group.members.len(), group.lattice.len());
            let ways: usize = group.lattice.graph.iter().map(Neighbours::len).sum();
            let is_room = !is_last_resort && ways as f32 > ROOM_WAYS * vertices as f32;
            index = if count > if is_room { MAX_JOINT_GROUP_IN_ROOM } else { MAX_JOINT_GROUP } {
                index.checked_sub(1).filter(|_| index <= first)?
            } else if 3 * count > 2 * vertices {
                (index >= first && vertices == size).then_some(index + 1)?
            } else {
                return Some(group);
            };
        }
    }

    /// Its lattice suits everybody on it, unless that would leave out some who are by the walker.
    /// Those who are too wide are then obstacles.
    fn of_size(
        bodies: &Bodies,
        nav: &NavGrid,
        walker: Slot,
        (size, level): (usize, u8),
        work: &mut u32,
    ) -> Option<Self> {
        let at = bodies.position(walker);
        let underfoot = walk::ground(bodies, walker, nav).tile_at(at).slowed_cost();
        let mut needs = Needs {
            width: width(bodies, walker, nav),
            terrains: vec![bodies.definition(walker).terrain],
            cost: if level < JOINT_COSTLY_FROM { underfoot.max(0.0) } else { f32::MAX },
        };
        let mut build = |needs: &Needs, widest| {
            *work += (VERTEX_WORK * size * usize::from(needs.width)) as u32;
            Self::build(bodies, nav, (walker, size), needs, widest)
        };
        let mut group = build(&needs, u8::MAX)?;
        loop {
            let mut wanted = needs.clone();
            for &(slot, _) in &group.members {
                wanted.width = wanted.width.max(width(bodies, slot, nav));
                wanted.terrains.push(bodies.definition(slot).terrain);
            }
            wanted.terrains.sort_unstable();
            wanted.terrains.dedup();
            if wanted == needs {
                return Some(group);
            }
            let keeps_all_close = |wider: &Self| {
                group.members.iter().all(|&(slot, _)| {
                    bodies.position(slot).distance(at) > CLOSE * wider.lattice.pitch
                        || wider.members.iter().any(|member| member.0 == slot)
                })
            };
            match build(&wanted, u8::MAX).filter(keeps_all_close) {
                Some(wider) => (group, needs) = (wider, wanted),
                None => return build(&needs, needs.width),
            }
        }
    }

    /// `None` if the walker is not on the lattice. Bodies over `widest` cells are obstacles.
    fn build(
        bodies: &Bodies,
        nav: &NavGrid,
        (walker, size): (Slot, usize),
        needs: &Needs,
        widest: u8,
    ) -> Option<Self> {
        let (at, agent) =
            (bodies.position(walker), Agent { width: needs.width, ..Agent::default() });
        let (grid, pitch) = (nav.grid(), f32::from(needs.width) * nav.grid().cell_size());
        let point = |cell| nav.waypoint(cell, agent);
        let is_open = |cell| {
            let admits = |&terrain: &Terrain| {
                let (ground, tile) = (nav.ground(terrain), nav.ground(terrain).tile(cell));
                !tile.end_only
                    && tile.slowed_cost() <= needs.cost
                    && walls::fits(ground, point(cell), 0.5 * pitch)
            };
            needs.terrains.iter().any(admits) && !is_barred(bodies, nav, point(cell), pitch, widest)
        };
        let start = walls::cells_near(grid, at, pitch)
            .filter(|&cell| is_open(cell) && is_joined(bodies, nav, walker, at, point(cell)))
            .min_by(|&a, &b| point(a).distance(at).total_cmp(&point(b).distance(at)))?;
        let lattice = Arc::new(Lattice::new(grid, (start, size), needs.width, point, is_open));
        let range = lattice.points.iter().map(|it| it.distance(at)).fold(0.0, f32::max);
        let mut group = Self { lattice, members: Vec::new(), width: needs.width };
        for slot in bodies.around(at, range + 2.0 * pitch) {
            if can_take_part(bodies, slot) && width(bodies, slot, nav) <= widest {
                let vertex = group.vertex_near(bodies, nav, slot, bodies.position(slot));
                group.members.extend(vertex.map(|vertex| (slot, vertex)));
            }
        }
        group.members.iter().any(|member| member.0 == walker).then_some(group)
    }

    /// The vertex from which a body can go straight to a point, if one is close to that.
    pub fn vertex_near(
        &self,
        bodies: &Bodies,
        nav: &NavGrid,
        slot: Slot,
        at: Vec2,
    ) -> Option<Vertex> {
        self.lattice.vertex_near(at, |point| is_joined(bodies, nav, slot, at, point))
    }

    /// By vertex, whether a body's terrain lets it stand there.
    pub fn open_to(&self, bodies: &Bodies, nav: &NavGrid, slot: Slot) -> Vec<bool> {
        let (ground, radius) = (walk::ground(bodies, slot, nav), bodies.body(slot).radius);
        self.lattice.points.iter().map(|&point| walls::fits(ground, point, radius)).collect()
    }

    /// Whether one who is not a member stands in the way at a point.
    pub fn is_barred(&self, bodies: &Bodies, nav: &NavGrid, at: Vec2) -> bool {
        is_barred(bodies, nav, at, self.lattice.pitch, self.width)
    }
}
