//! Carrying out inputs, whoever they come from.

use crate::behaviour::binding::{self, BoundBehaviour, Fault};
use crate::behaviour::{Runner, SimState, machine, spawn};
use crate::map::Grid;
use crate::math::Vec2;
use crate::motion::{Order, Slot};
use crate::scenario::Scenario;
use crate::source::{Diagnostic, Error, Result};
use crate::value::{Name, Problem, Problems, Value, fields};
use crate::world::input::{BodySpec, Input, Who};
use crate::world::{
    Actor, Message, OrderOwner, Post, Roster, Walk, body_keys, orders, senses, tiles,
};

/// Refuses a host's bad inputs while nothing has changed yet.
pub(super) fn check(runner: &mut Runner<'_>, earlier: &[Input], inputs: &[Input]) -> Result<()> {
    let tick = runner.state.world.time.tick();
    if tick == u32::MAX - 1 {
        return Err(Diagnostic::new(format!("a run may last {tick} ticks at most")).into());
    }
    let mut after_spawn = earlier.iter().any(|input| matches!(input, Input::Spawn { .. }));
    for input in inputs {
        let explain =
            |problem| Diagnostic::from(problem).note(format!("in the input {}", input.to_value()));
        Error::check(
            problems(check_one(runner, input, after_spawn))?.into_iter().map(explain).collect(),
        )?;
        after_spawn |= matches!(input, Input::Spawn { .. });
    }
    Ok(())
}

/// What can be foreseen of [`apply_one`]. `after_spawn`: an earlier input of the same step may
/// bring the body that this one names.
fn check_one(runner: &mut Runner<'_>, input: &Input, after_spawn: bool) -> Result<(), Fault> {
    let (state, grid) = (&**runner.state, runner.caches.nav.grid());
    input.check(&state.world.map)?;
    let actors = if after_spawn { Vec::new() } else { recipients(state, input)? };
    if let Input::Set { .. } | Input::SetBody { .. } = input {
        actors.into_iter().try_for_each(|actor| check_set(state, grid, actor, input))?;
    } else if let Input::SetTile { at, .. } = input {
        tiles::cells_at(&state.world.map, at)?;
    } else if let Input::Spawn { npc } = input {
        spawn::check(&state.world, npc)?;
        bind(runner, npc)?;
    }
    Ok(())
}

/// Whether a body can take what a `set` gives it.
pub(super) fn check_set(
    state: &SimState,
    grid: &Grid,
    actor: Actor,
    input: &Input,
) -> Result<(), Problems> {
    if let Input::SetBody { body, .. } = input {
        body_keys::check(&state.world, actor, body).map_err(|all| fields::under("body", all))?;
    }
    input.params().map_or(Ok(()), |params| state.check_params(grid, actor, params))
}

/// The timeline's inputs for this tick, then the host's. Their events join the mail.
pub(super) fn apply(
    runner: &mut Runner<'_>,
    scenario: &Scenario,
    inputs: &[Input],
    mail: &mut Vec<Message>,
) -> Result<()> {
    let tick = runner.state.world.time.tick();
    for (_, input, origin) in scenario.inputs_at(tick - 1) {
        let blame = |problem| scenario.blame(origin, problem).note(format!("at tick {tick}"));
        Error::check(problems(apply_one(runner, input, mail))?.into_iter().map(blame).collect())?;
    }
    // What could not be foreseen, such as a lack of room to spawn, must not stop a game.
    for input in inputs {
        for problem in problems(apply_one(runner, input, mail))? {
            let data =
                Value::table([("input", input.to_value()), ("why", problem.to_string().into())]);
            runner.state.world.show(None, "refused", data);
        }
    }
    Ok(())
}

/// What is wrong with an input, as opposed to a script's error.
fn problems(outcome: Result<(), Fault>) -> Result<Problems> {
    match outcome {
        Ok(()) => Ok(Problems::new()),
        Err(Fault::Table(problems)) => Ok(problems),
        Err(Fault::Script(error)) => Err(error),
    }
}

fn apply_one(runner: &mut Runner<'_>, input: &Input, mail: &mut Vec<Message>) -> Result<(), Fault> {
    let (state, nav) = (&mut **runner.state, &mut runner.caches.nav);
    let (actors, map) = (recipients(state, input)?, state.world.map.clone());
    match input {
        Input::WalkTo { to, .. } => {
            let to = map.places.point(to)?;
            each_body(&actors, |actor, _| {
                // Its post moves too, so that it stays where it was sent.
                state.world.get_mut::<Post>(actor).at = to;
                state.walk(
                    nav,
                    actor,
                    Walk { to, reach: 0.0, speed: None, nearest: false },
                    OrderOwner::Input,
                    false,
                );
            })?;
        }
        Input::Move { direction, .. } if *direction != Vec2::ZERO => {
            each_body(&actors, |actor, slot| {
                let velocity = direction.capped(1.0) * state.world.motion.definition(slot).speed;
                state.order(actor, Order::Move { velocity }, OrderOwner::Input);
                orders::note_own_speed(&mut state.world, actor, Some(direction.capped(1.0)));
            })?
        }
        Input::Move { .. } | Input::Stop { .. } => {
            each_body(&actors, |actor, _| stop(state, actor))?
        }
        Input::Jump { speed, .. } => {
            each_body(&actors, |_, slot| orders::jump(&mut state.world, slot, *speed))?
        }
        Input::Drop { .. } => each_body(&actors, |_, slot| state.world.motion.drop_through(slot))?,
        Input::Teleport { to, .. } => {
            let to = map.places.point(to)?;
            each_body(&actors, |actor, _| {
                // It is a movement input, so it ends a held `move`, and an input's walk.
                if orders::teleport(&mut state.world, nav, actor, to) {
                    stop(state, actor);
                }
            })?;
        }
        Input::Report { at, .. } => {
            each_body(&actors, |_, slot| state.world.motion.report(slot, *at, nav))?
        }
        Input::Set { params, .. } => {
            actors.iter().try_for_each(|actor| state.set_params(nav.grid(), *actor, params))?
        }
        Input::SetBody { body, .. } => {
            actors.iter().try_for_each(|actor| check_set(state, nav.grid(), *actor, input))?;
            for actor in actors {
                body_keys::set(&mut state.world, nav, actor, body)?;
                input.params().map_or(Ok(()), |it| state.set_params(nav.grid(), actor, it))?;
            }
        }
        Input::Send { event, data, .. } => mail.extend(actors.iter().map(|actor| Message {
            to: actor.serial,
            name: event.clone(),
            data: data.clone(),
            about_order: None,
        })),
        Input::Damage { amount, data, .. } => {
            actors.iter().for_each(|actor| state.hurt(*actor, *amount, None, data))
        }
        Input::SetTile { at, tile } => {
            tiles::set(
                &mut state.world,
                nav,
                &tiles::cells_at(&map, at)?,
                map.tile_from_value(tile)?,
            )?;
        }
        Input::Noise { at, range, data } => {
            _ = senses::noise(&mut state.world, nav, map.places.point(at)?, *range, None, data)
        }
        Input::Spawn { npc } => add(runner, npc).map_err(|fault| fault.under("npc"))?,
        Input::Despawn { .. } => {
            let bodies: Vec<Actor> =
                actors.into_iter().filter(|actor| actor.slot.is_some()).collect();
            machine::despawn(runner, &bodies)?;
        }
    }
    Ok(())
}

/// Those whom an input is for. A body that has gone is no error, but a misspelt name is.
pub(super) fn recipients(state: &SimState, input: &Input) -> Result<Vec<Actor>, Problem> {
    let (roster, Some(who)) = (&state.world.roster, input.who()) else { return Ok(Vec::new()) };
    let mut actors = who.select(roster);
    match who {
        Who::Id(id) if actors.is_empty() && !roster.is_familiar(id) => {
            return Err(Problem::unknown_of_many("body", id, roster.ids()).under("who"));
        }
        Who::Player => check_player(roster, input)?,
        Who::Tag(_) if input.params().is_some() => {
            actors.retain(|actor| state.mind(*actor).is_some())
        }
        _ => {}
    }
    Ok(actors)
}

/// Refuses an input for "the player" where that could be any of several.
pub(super) fn check_player(roster: &Roster, input: &Input) -> Result<(), Problem> {
    let is_ambiguous = roster.default_player().is_none() && !roster.players().is_empty();
    if !is_ambiguous || input.who() != Some(&Who::Player) {
        return Ok(());
    }
    let ids: Vec<&str> = roster.players().iter().map(|it| roster.id(*it).as_str()).collect();
    let help = format!("set `who` to one of {}, or to {{ tag = \"player\" }}", ids.join(", "));
    let problem = Problem::new("there are several players, and none has the id `player`");
    Err(problem.help(help).under("who"))
}

/// For the inputs that move a body.
fn each_body(actors: &[Actor], mut apply: impl FnMut(Actor, Slot)) -> Result<(), Problem> {
    let refusal =
        || Problem::new("a flock or the director has no body of its own; use a tag").under("who");
    actors
        .iter()
        .try_for_each(|&actor| actor.slot.map(|slot| apply(actor, slot)).ok_or_else(refusal))
}

fn stop(state: &mut SimState, actor: Actor) {
    if state.mind(actor).is_some() {
        state.world.events.send(actor.serial, Name::new_static("stopped"), Value::Nil);
    }
    state.order(actor, Order::Stand, OrderOwner::Input);
}

fn add(runner: &mut Runner<'_>, npc: &BodySpec) -> Result<(), Fault> {
    let behaviour = bind(runner, npc)?;
    spawn::in_mid_run(runner.state, &mut runner.caches.nav, npc, behaviour.as_ref(), None)?;
    Ok(())
}

pub(super) fn bind(
    runner: &mut Runner<'_>,
    spec: &BodySpec,
) -> Result<Option<BoundBehaviour>, Fault> {
    runner.lend(None, |scripts| binding::for_body(&scripts.sandbox, &scripts.cell, spec)).0
}
