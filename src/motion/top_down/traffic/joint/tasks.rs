//! Where each member of a group starts on its lattice, and where it has to get to.

use super::group::Group;
use super::solver::{Task, UNREACHED, Vertex, distances};
use crate::map::Cell;
use crate::math::{Digest, Vec2};
use crate::motion::bodies::store::Bodies;
use crate::motion::reach::is_in_view;
use crate::motion::slot::Slot;
use crate::motion::top_down::traffic::headway::destination;
use crate::motion::top_down::{priority, walk};
use crate::nav::{Goal, NavGrid, Search};

/// One for each member. `None` if the way is barred for `walker`. Any other whose way is barred
/// keeps its place.
pub(super) fn assign(
    group: &Group,
    bodies: &Bodies,
    nav: &mut NavGrid,
    (walker, is_retry): (Slot, bool),
    work: &mut u32,
) -> Option<Vec<Task>> {
    let (lattice, mut tasks, mut turns) = (&group.lattice, Vec::new(), Vec::new());
    for (&(slot, _), start) in group.members.iter().zip(starts(group, bodies, is_retry)) {
        let mut is_open = group.open_to(bodies, nav, slot);
        is_open[usize::from(start)] = true;
        let from_start = distances(&lattice.graph, start, |it| is_open[it]);
        let aim = destination(bodies, slot);
        let place = aim.or(bodies.path_state(slot).post).unwrap_or(bodies.position(slot));
        let wanted = goal(group, bodies, nav, (slot, place), &from_start, work)
            .filter(|&(vertex, _)| from_start[usize::from(vertex)] != UNREACHED);
        if wanted.is_none() && slot == walker {
            return None;
        }
        let (goal, leaves) = wanted.unwrap_or((start, false));
        let is_fixed = bodies.body(slot).fixed;
        // One that never makes room is not kept at its goal, or those who must get back past it
        // would leave no plan at all.
        let leaves = leaves || (is_fixed && goal != start);
        if !leaves {
            let turn = (!is_fixed, aim.is_some(), from_start[usize::from(goal)]);
            turns.push((turn, tasks.len(), place, from_start));
        }
        tasks.push(Task { start, goal, leaves, is_fixed, is_optional: false, is_open });
    }
    // Those who stand keep their places, and walkers with one goal stop in the order that they come.
    turns.sort_by_key(|it| it.0);
    let (mut taken, mut sharers) = (vec![None; lattice.len()], Vec::new());
    for ((_, walks, _), member, place, from_start) in turns {
        let task = &mut tasks[member];
        let to_goal = distances(&lattice.graph, task.goal, |it| task.is_open[it]);
        // If another has its vertex, it goes to the side of that one on which its own place is.
        let is_covered = walks && is_place_taken(group, bodies, group.members[member].0, place);
        let rival = taken[usize::from(task.goal)].filter(|_| !is_covered);
        let side = rival.map_or(Vec2::ZERO, |its| place - its);
        let is_across = |it: usize| side.dot(lattice.points[it] - lattice.point(task.goal)) < 0.0;
        let free = (0..lattice.len()).filter(|&it| taken[it].is_none() && to_goal[it] != UNREACHED);
        let nearest = free.min_by_key(|&it| (to_goal[it], is_across(it), from_start[it]))?;
        taken[nearest] = Some(place);
        task.goal = nearest as Vertex;
        let slot = group.members[member].0;
        let shared = bodies.path_state(slot).flock_goal.map(|it| it.at).or(walks.then_some(place));
        sharers.extend(shared.filter(|_| !task.is_fixed).map(|it| (member, it, from_start)));
    }
    trade_goals(&mut tasks, &sharers);
    Some(tasks)
}

/// Members with one destination may end in any order. They trade goals while that lessens the sum of
/// the squares of their distances, after which none has to pass another. Each is given with its
/// destination and its distance to every vertex.
fn trade_goals(tasks: &mut [Task], sharers: &[(usize, Vec2, Vec<u16>)]) {
    let cost = |from_start: &[u16], to: Vertex| u64::from(from_start[usize::from(to)]).pow(2);
    let mut is_changed = true;
    while std::mem::take(&mut is_changed) {
        for (index, (a, place, from_a)) in sharers.iter().enumerate() {
            for (b, _, from_b) in sharers[..index].iter().filter(|other| other.1 == *place) {
                let (x, y) = (tasks[*a].goal, tasks[*b].goal);
                if cost(from_a, y) + cost(from_b, x) < cost(from_a, x) + cost(from_b, y) {
                    (tasks[*a].goal, tasks[*b].goal, is_changed) = (y, x, true);
                }
            }
        }
    }
}

/// Whether another member stands, or is bound for, where `slot` would overlap it at `place`.
fn is_place_taken(group: &Group, bodies: &Bodies, slot: Slot, place: Vec2) -> bool {
    group.members.iter().any(|&(other, _)| {
        let its = destination(bodies, other).or(bodies.path_state(other).post);
        let apart = priority::least_apart(bodies, slot, other);
        other != slot && its.unwrap_or(bodies.position(other)).distance(place) < apart
    })
}

/// The vertex at a member's `place`, or else where its path there leaves the lattice, and whether it
/// does.
fn goal(
    group: &Group,
    bodies: &Bodies,
    nav: &mut NavGrid,
    (slot, place): (Slot, Vec2),
    from_start: &[u16],
    work: &mut u32,
) -> Option<(Vertex, bool)> {
    let (lattice, reach) = (&group.lattice, walk::speed_and_reach(bodies, slot).1);
    let is_near_enough = |&it: &usize| {
        reach > lattice.pitch
            && lattice.points[it].distance(place) <= reach
            && is_in_view(nav, lattice.points[it], place)
    };
    let in_reach = (0..lattice.len()).filter(is_near_enough).min_by_key(|&it| from_start[it]);
    let there = in_reach.map(|it| it as Vertex);
    if let Some(vertex) = there.or_else(|| group.vertex_near(bodies, nav, slot, place)) {
        return Some((vertex, false));
    }
    let agent = walk::agent(bodies, slot, nav);
    let place = bodies.path_state(slot).route.stretch_end().map_or(place, |(end, _)| end);
    let [from, to] = [bodies.position(slot), place].map(|point| nav.grid().cell_at(point));
    let path = nav.find_path(from, Goal::Cell(to), &Search::by(agent)).path();
    *work = work.saturating_add(nav.last_work());
    let mut cells: Vec<Cell> = path?.cells().collect();
    let is_link =
        |step: &[Cell]| step[0].x.abs_diff(step[1].x).max(step[0].y.abs_diff(step[1].y)) > 1;
    cells.truncate(cells.windows(2).position(is_link).map_or(usize::MAX, |entry| entry + 1));
    let points: Vec<Vec2> = cells.into_iter().map(|cell| nav.waypoint(cell, agent)).collect();
    let on_lattice = |(index, &point)| Some((index, group.vertex_near(bodies, nav, slot, point)?));
    let (last, exit) = points.iter().enumerate().rev().find_map(on_lattice)?;
    let just_past = |point: &&Vec2| point.distance(lattice.point(exit)) < 1.5 * lattice.pitch;
    let mut beyond = points[last..].iter().take_while(just_past);
    (!beyond.any(|&point| group.is_barred(bodies, nav, point))).then_some((exit, true))
}

/// A different vertex for each member. Where several share one, the whole line from there to the
/// nearest empty vertex moves up, so that nobody has to pass another. Circles that are wedged in a
/// bend can part only one way, so if it `varies`, the side is drawn at random, and at times who goes.
fn starts(group: &Group, bodies: &Bodies, varies: bool) -> Vec<Vertex> {
    let (lattice, graph) = (&group.lattice, &group.lattice.graph);
    let from = |vertex| distances(graph, vertex, |_| true);
    let mut starts: Vec<Vertex> = group.members.iter().map(|member| member.1).collect();
    while let Some(mut here) =
        (0..starts.len()).find(|&it| starts[..it].contains(&starts[it])).map(|it| starts[it])
    {
        let (from_here, ways) = (from(here), &graph[usize::from(here)]);
        let side = Digest(bodies.now().into()).word(here.into()).0 >> 32;
        let from_side = from(ways[side as usize % ways.len()]);
        let rank = |&it: &usize| (varies && from_side[it] > from_here[it], from_here[it]);
        let empty = (0..lattice.len()).filter(|&it| !starts.contains(&(it as Vertex)));
        let empty = empty.min_by_key(rank).expect("vertices outnumber members") as Vertex;
        for to in lattice.between(here, empty).into_iter().chain([empty]) {
            let gap = |&it: &usize| {
                let lot = Digest(side).word(it as u64).word(0).0 >> 48;
                let off = f32::from(varies && side >> 8 & 1 == 1) * lot as f32 / 65536.0;
                bodies.position(group.members[it].0).distance(lattice.point(to))
                    + off * lattice.pitch
            };
            let sharers = (0..starts.len()).filter(|&member| starts[member] == here);
            let nearest = sharers.min_by(|a, b| gap(a).total_cmp(&gap(b)));
            starts[nearest.expect("one has just come")] = to;
            here = to;
        }
    }
    starts
}
