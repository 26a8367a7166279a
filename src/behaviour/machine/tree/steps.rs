//! A tree's leaves: what a step's function returns, and what the step then waits for.

use mlua::{Function, Value as Lua};

use super::pass::Pass;
use super::pass::Status::{self, Failure, Running, Success};
use crate::behaviour::conditions::Validity;
use crate::behaviour::definition::{NodeId, NodeKind, ROOT};
use crate::behaviour::machine::active::Extra;
use crate::behaviour::progress::{Awaits, NodeProgress};
use crate::source::Result;
use crate::value::{Name, Problem};
use crate::world::OrderState;

/// What a function returns to be called again at the next thought.
const RUNNING: &str = "running";

pub(super) fn run(pass: &mut Pass<'_, '_, '_>, id: NodeId) -> Result<Status> {
    let (sim, actor) = (&**pass.mind.runner.state, pass.mind.actor);
    let repeats = match pass.progress.get(id).map(|it| (&it.awaits, it.tick)) {
        None => false,
        Some((Awaits::Nothing, _)) => return Ok(Success),
        Some((Awaits::Walk, _)) if !sim.is_walking(actor) => {
            return Ok(Status::of(sim.world.get::<OrderState>(actor).has_arrived()));
        }
        Some((Awaits::Thought, since)) => {
            if pass.awaits_thought(since) {
                return Ok(Running);
            }
            true
        }
        Some(_) => return Ok(Running),
    };
    pass.begin_step(id);
    match &pass.tree.node(id).kind {
        NodeKind::Call(function, _) => call(pass, id, function, repeats),
        NodeKind::Await(event) => Ok(wait_for(pass, id, Awaits::Event(event.clone()))),
        NodeKind::Wait(seconds) => match pass.number(id, seconds)? {
            seconds if seconds > 0.0 => pass.set_timer(id, seconds).map(|()| Running),
            _ => Ok(Success),
        },
        _ => Ok(Success),
    }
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
    let (returned, ordered_walk) =
        pass.mind.call(pass.callback(id, repeats), function, Extra::None)?;
    let state = Some(pass.progress.state);
    // An entry of `steps` cannot fail, and may name a state that is called "running".
    let is_plain_step = pass.tree.is_steps() && pass.tree.node(id).parent == Some(ROOT);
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
        (None, Some(true)) => wait_for(pass, id, Awaits::Walk),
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
