//! A body's path for scripts, as walks, jumps, falls, ladders and links.

use super::call::{Call, Reply};
use super::navigation::{WORK_PER_INSTRUCTION, path_of};
use crate::lua::{Returned, StackIndex};
use crate::motion::MoveMode;
use crate::nav::platforms::PathSegment;
use crate::value::{Problem, Value};
use crate::world::{Actor, paths};

/// In Lua instructions: for each point of a path, and for a search across platforms. That shares
/// its work with others, so what it takes is no function of the run.
const POINT: usize = 8;
const SEARCH: usize = 2000;

/// `npc:path_segments()` is what is left of its walk, and with a place, its way to there.
pub(super) fn segments(call: &mut Call<'_>, actor: Actor) -> Reply {
    if call.is_nil(2) {
        let path = call.state.world.motion.path_segments(call.slot(actor)?);
        return push_segments(call, &path).map(Returned::from);
    }
    search(call, actor, push_segments)
}

/// `npc:path`. To a place, a body that plans across platforms gets the corners of its segments.
pub(super) fn path(call: &mut Call<'_>, actor: Actor) -> Reply {
    let plans = actor.slot.is_some_and(|slot| call.state.world.motion.plans_across_platforms(slot));
    if call.is_nil(2) || !plans {
        return path_of(call, actor);
    } else if !call.is_nil(3) {
        let problem = Problem::new("a path across platforms takes no options");
        return Err(
            problem.help("it goes by the body's keys; `world:find_path` searches as from above")
        );
    }
    search(call, actor, |call, path| call.push_points(PathSegment::corners(path)))
}

fn search(
    call: &mut Call<'_>,
    actor: Actor,
    push: impl FnOnce(&mut Call<'_>, &[PathSegment]) -> Result<StackIndex, Problem>,
) -> Reply {
    let (to, slot) = (call.point(2)?, call.slot(actor)?);
    let found = paths::find(&call.state.world, &mut call.caches.nav, actor, to);
    call.charge(match call.state.world.motion.mode(slot) {
        MoveMode::SideView => SEARCH,
        MoveMode::TopDown => call.caches.nav.last_work() as usize / WORK_PER_INSTRUCTION,
    })?;
    Ok(Returned::Two(match found {
        Some((path, cost)) => [push(call, &path)?, call.frame.push(f64::from(cost))],
        None => [StackIndex::NIL, call.frame.push("unreachable")],
    }))
}

fn push_segments(call: &mut Call<'_>, path: &[PathSegment]) -> Result<StackIndex, Problem> {
    call.charge(POINT * path.iter().map(|it| it.points.len()).sum::<usize>())?;
    call.push_value(&Value::List(path.iter().map(PathSegment::to_value).collect()))
}
