//! Builds the pathfinder's tables while loading, so that no tick pays for them. It changes no result.

use crate::behaviour::SimState;
use crate::motion::{BodyDef, MoveMode, Order};
use crate::nav::platforms::Build;
use crate::nav::{Agent, NavGrid};
use crate::scenario::Scenario;
use crate::world::input::Input;

/// The most sorts of body that are prepared for with no `[[prepare]]`. Each body may have a speed of its own.
const UNASKED_SORTS: usize = 8;

/// The most cells of a map whose tables, and of one whose survey, take only about 2 ms.
const QUICK_TABLE_CELLS: u32 = 1 << 14;
const QUICK_SURVEY_CELLS: u32 = 4000;

/// What decides which tables a body reads.
#[derive(Clone, Copy, PartialEq)]
enum Sort {
    Walker(Agent),
    Jumper(Build),
}

/// For the bodies that there are, those that the timeline spawns, and those of `[[prepare]]`. What is
/// quick to build is left until it is needed, unless a body is already on its way or in a flock.
pub(super) fn searches(scenario: &Scenario, state: &SimState, nav: &mut NavGrid) {
    let (SimState { world, flocks, .. }, grid) = (state, nav.grid());
    let (motion, cells, size) = (&world.motion, grid.width() * grid.height(), grid.cell_size());
    let walker = |agent| Sort::Walker(Agent { speed: 0, ..agent });
    let sort_of = |body: &BodyDef| match motion.mode_for(body) {
        MoveMode::TopDown => Some(walker(body.agent(size))),
        MoveMode::SideView => motion.build_of(body).map(Sort::Jumper),
    };
    let is_slow = |sort: &Sort| match sort {
        Sort::Walker(_) => cells > QUICK_TABLE_CELLS,
        Sort::Jumper(_) => cells > QUICK_SURVEY_CELLS,
    };
    let present = world.roster.all().iter().filter_map(|actor| {
        let is_going =
            matches!(motion.order(actor.slot?), Order::GoTo { .. } | Order::Drive { .. });
        sort_of(&motion.definition(actor.slot?)).filter(|sort| is_going || is_slow(sort))
    });
    let spawned = scenario.timeline.iter().filter_map(|(_, input, _)| match input {
        Input::Spawn { npc } => sort_of(&npc.definition()).filter(is_slow),
        _ => None,
    });
    let mut sorts = Vec::new();
    for sort in flocks.agents(world).map(walker).chain(present).chain(spawned) {
        if sorts.len() < UNASKED_SORTS && !sorts.contains(&sort) {
            sorts.push(sort);
        }
    }
    for sort in sorts.into_iter().chain(scenario.prepared.iter().filter_map(sort_of)) {
        match sort {
            Sort::Walker(agent) => nav.prepare_walks(agent),
            Sort::Jumper(build) => _ = nav.level(build),
        }
    }
}
