//! A tree's leaves: what a step's function returns, and what the step then waits for.

use mlua::{Function, Value as Lua};

use super::pass::Pass;
use super::pass::Status::{self, Failure, Running, Success};
use crate::behaviour::conditions::Validity;
use crate::behaviour::context::Callback;
use crate::behaviour::definition::{NodeId, NodeKind, ROOT};
use crate::behaviour::machine::active::Extra;
use crate::behaviour::progress::{Awaits, NodeProgress};
use crate::motion::{self, Order};
use crate::source::Result;
use crate::value::{Name, Problem};
use crate::world::OrderState;
use crate::world::senses::CONTACT;

/// What a function returns to be called again at the next thought.
const RUNNING: &str = "running";

pub(super) fn run(pass: &mut Pass<'_, '_, '_>, id: NodeId) -> Result<Status> {
    let (sim, actor, kind) = (&**pass.mind.runner.state, pass.mind.actor, &pass.tree.node(id).kind);
    let repeats = match pass.progress.get(id).map(|it| (&it.awaits, it.tick)) {
        None => false,
        Some((Awaits::Nothing, _)) => return Ok(Success),
        Some((Awaits::Walk, _)) if !sim.is_walking(actor) => return Ok(end_walk(pass, id)),
        Some((Awaits::Thought, since)) => {
            if !matches!(kind, NodeKind::Until(_)) && pass.awaits_thought(since) {
                return Ok(Running);
            }
            true
        }
        Some(_) => return Ok(Running),
    };
    if !repeats {
        pass.begin_step(id);
    }
    match kind {
        NodeKind::Call(function, _) => call(pass, id, function, repeats),
        NodeKind::Follow(function, _) => follow(pass, id, function, repeats),
        NodeKind::Until(condition) if pass.guard_holds(id, condition, false)? => Ok(Success),
        NodeKind::Until(_) if repeats => Ok(Running),
        NodeKind::Until(_) => Ok(wait_for(pass, id, Awaits::Thought)),
        NodeKind::Await(event) => Ok(wait_for(pass, id, Awaits::Event(event.clone()))),
        NodeKind::Wait(seconds) => match pass.number(id, seconds)? {
            seconds if seconds > 0.0 => pass.set_timer(id, seconds).map(|()| Running),
            _ => Ok(Success),
        },
        _ => Ok(Success),
    }
}

/// It fails if a walk to somewhere else has taken the place of the step's own.
fn end_walk(pass: &mut Pass<'_, '_, '_>, id: NodeId) -> Status {
    let (world, actor) = (&pass.mind.runner.state.world, pass.mind.actor);
    pass.progress.walked_to = Some(world.position(actor));
    let (order, goal) =
        (world.get::<OrderState>(actor), pass.progress.get(id).and_then(|it| it.goal));
    Status::of(order.has_arrived() && (goal.is_none() || goal == order.goal()))
}

fn wait_for_walk(pass: &mut Pass<'_, '_, '_>, id: NodeId) -> Status {
    let goal = pass.mind.runner.state.world.get::<OrderState>(pass.mind.actor).goal();
    pass.progress.put(NodeProgress {
        tick: pass.tick,
        goal,
        ..NodeProgress::new(id, Awaits::Walk)
    });
    Running
}

/// Gives the order once, and then watches at each thought how it goes.
fn follow(
    pass: &mut Pass<'_, '_, '_>,
    id: NodeId,
    function: &Function,
    has_begun: bool,
) -> Result<Status> {
    if !has_begun {
        // As one that repeats, so that a loop over an absent body does not report it each time.
        pass.mind.call(pass.callback(id, true), function, Extra::None)?;
    }
    let (world, nav) = (&pass.mind.runner.state.world, &pass.mind.runner.caches.nav);
    let Some(slot) = pass.mind.actor.slot else { return Ok(Failure) };
    let (motion, radius) = (&world.motion, |slot| world.motion.definition(slot).radius);
    let Order::Follow { who, reach, .. } = *motion.order(slot) else { return Ok(Failure) };
    let (here, there) = (motion.position(slot), motion.position(who));
    let is_near = here.distance(there) <= reach.max(radius(slot) + radius(who)) + CONTACT;
    // Until motion has had its turn, the status is that of an earlier order.
    Ok(match has_begun.then(|| motion.status(slot)) {
        _ if is_near && nav.sees(here, there) => Success,
        Some(motion::Status::Arrived) => Success,
        Some(motion::Status::Unreachable) => Failure,
        _ => {
            pass.watch(Validity::THIS_TICK);
            wait_for(pass, id, Awaits::Thought)
        }
    })
}

fn wait_for(pass: &mut Pass<'_, '_, '_>, id: NodeId, awaits: Awaits) -> Status {
    pass.progress.put(NodeProgress { tick: pass.tick, ..NodeProgress::new(id, awaits) });
    Running
}

fn call(
    pass: &mut Pass<'_, '_, '_>,
    id: NodeId,
    function: &Function,
    repeats: bool,
) -> Result<Status> {
    let (state, actor) = (Some(pass.progress.state), pass.mind.actor);
    // An entry of `steps` cannot fail, and may name a state that is called "running".
    let is_plain_step = pass.tree.is_steps() && pass.tree.node(id).parent == Some(ROOT);
    let is_here = |at| at == pass.mind.runner.state.world.position(actor);
    let has_stayed = !is_plain_step && pass.progress.walked_to.is_some_and(is_here);
    let callback = Callback { has_stayed, ..pass.callback(id, repeats) };
    let (returned, ordered_walk) = pass.mind.call(callback, function, Extra::None)?;
    let names_state = || is_plain_step && pass.mind.behaviour.find(RUNNING, state).is_ok();
    match &returned {
        Lua::Boolean(false) if !is_plain_step => return Ok(Failure),
        Lua::String(word) if word == RUNNING && !names_state() => {
            pass.watch(Validity::THIS_TICK);
            return Ok(wait_for(pass, id, Awaits::Thought));
        }
        Lua::String(_) => {
            pass.switch = pass.mind.switch_named(&returned, function, state, "a step")?;
            if pass.switch.is_some() {
                // If the switch leaves this state active, the tree goes on at the next tick.
                pass.set_timer(id, 0.0)?;
                return Ok(wait_for(pass, id, Awaits::Nothing));
            }
        }
        Lua::Function(_) | Lua::Table(_) => {
            let key = if pass.tree.is_steps() { "steps" } else { "tree" };
            let event = awaited(&returned).map_err(|it| pass.mind.blame(function, key, it))?;
            if let Some(event) = event {
                return Ok(wait_for(pass, id, Awaits::Event(event)));
            }
        }
        _ => {}
    }
    let seconds = returned.as_number().or(returned.as_integer().map(|whole| whole as f64));
    Ok(match (seconds.filter(|seconds| *seconds > 0.0), ordered_walk) {
        (Some(seconds), _) => pass.set_timer(id, seconds).map(|()| Running)?,
        (None, Some(true)) if has_stayed && !pass.mind.runner.state.is_walking(actor) => {
            end_walk(pass, id)
        }
        (None, Some(true)) => wait_for_walk(pass, id),
        // An order to go to a body that is absent ends at once.
        (None, Some(false)) => {
            let world = &pass.mind.runner.state.world;
            Status::of(!world.get::<OrderState>(pass.mind.actor).found_no_way())
        }
        (None, None) => Success,
    })
}

/// The event of a `step.await` that a function has returned. Any other step or node is a mistake.
fn awaited(returned: &Lua) -> Result<Option<Name>, Problem> {
    let field = |key: &str| returned.as_table()?.get::<String>(key).ok();
    if field("step").is_some_and(|step| step == "await") {
        let event = returned.as_table().and_then(|table| table.get::<String>(1).ok());
        let problem = || Problem::new("step.await: expected an event's name in quotes");
        return event.map(|event| Some(event.into())).ok_or_else(problem);
    }
    if returned.is_function() || field("$at").is_some() {
        let problem = Problem::new("a step returns a function or a node, which nothing would run");
        return Err(problem.help("write `step.wait(2)` in the list itself"));
    }
    Ok(None)
}
