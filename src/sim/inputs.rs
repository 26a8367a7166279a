//! Carrying out inputs, whoever they come from.

use super::Simulation;
use crate::math::Vec2;
use crate::motion::Order;
use crate::script::{Miscast, Stage};
use crate::source::{Diagnostic, Error, Result};
use crate::value::{Name, Problem, Problems, Value};
use crate::world::input::{BodySpec, Input, Who, fields};
use crate::world::{Actor, Giver, Message, Post, Walk};

impl From<Problem> for Miscast {
    fn from(problem: Problem) -> Self {
        Self::Spec(vec![problem])
    }
}

impl Simulation {
    /// Refuses a host's bad inputs while nothing has changed yet.
    pub(super) fn check_inputs(&mut self, inputs: &[Input]) -> Result<()> {
        if self.tick() == u32::MAX - 1 {
            return Err(
                Diagnostic::new(format!("a run may last {} ticks at most", self.tick())).into()
            );
        }
        let mut after_spawn = false;
        for input in inputs {
            let explain = |problem| {
                Diagnostic::from(problem).note(format!("in the input {}", input.to_value()))
            };
            match self.check_input(input, after_spawn) {
                Err(Miscast::Spec(problems)) => {
                    Error::check(problems.into_iter().map(explain).collect())?
                }
                Err(Miscast::Script(error)) => return Err(error),
                Ok(()) => after_spawn |= matches!(input, Input::Spawn { .. }),
            }
        }
        Ok(())
    }

    /// `after_spawn`: an earlier input of the same step may bring the body that this one names.
    fn check_input(&mut self, input: &Input, after_spawn: bool) -> Result<(), Miscast> {
        input.check(&self.scenario.map).map_err(Miscast::Spec)?;
        let stage = self.runtime.stage();
        let actors = input
            .who()
            .filter(|_| !after_spawn)
            .map(|who| recipients(stage, who, input))
            .transpose()?;
        match input {
            Input::Set { params, .. } => {
                let mut actors = actors.into_iter().flatten();
                actors
                    .try_for_each(|actor| stage.check_params(actor, params))
                    .map_err(Miscast::Spec)
            }
            Input::SetTile { at, .. } => Ok(stage.world.cells_at(at).map(drop)?),
            Input::Spawn { npc } => {
                stage.check_spawn(npc)?;
                self.runtime.cast(npc).map(drop)
            }
            _ => Ok(()),
        }
    }

    /// The timeline's inputs for this tick, then the host's. Their events join the mail.
    pub(super) fn apply_inputs(&mut self, inputs: &[Input], mail: &mut Vec<Message>) -> Result<()> {
        let tick = self.tick();
        if !self.scenario.inputs_at(tick - 1).is_empty() {
            let scenario = self.scenario.clone();
            for (_, input, origin) in scenario.inputs_at(tick - 1) {
                let blame =
                    |problem| scenario.blame(origin, problem).note(format!("at tick {tick}"));
                Error::check(self.apply(input, mail)?.into_iter().map(blame).collect())?;
            }
        }
        // What could not be foreseen, such as a lack of room to spawn, must not stop a game.
        for input in inputs {
            for problem in self.apply(input, mail)? {
                let data = Value::table([
                    ("input", input.to_value()),
                    ("why", problem.to_string().into()),
                ]);
                self.runtime.world_mut().journal.remark(Name::new_static("world"), "refused", data);
            }
        }
        Ok(())
    }

    /// Returns why it could not be done, if it could not.
    fn apply(&mut self, input: &Input, mail: &mut Vec<Message>) -> Result<Problems> {
        match self.try_apply(input, mail) {
            Ok(()) => Ok(Problems::new()),
            Err(Miscast::Spec(problems)) => Ok(problems),
            Err(Miscast::Script(error)) => Err(error),
        }
    }

    fn try_apply(&mut self, input: &Input, mail: &mut Vec<Message>) -> Result<(), Miscast> {
        let stage = self.runtime.stage_mut();
        let actors =
            input.who().map(|who| recipients(stage, who, input)).transpose()?.unwrap_or_default();
        match input {
            Input::Spawn { npc } => return self.spawn(npc),
            Input::Despawn { .. } => {
                let bodies: Vec<_> =
                    actors.into_iter().filter(|actor| actor.slot.is_some()).collect();
                self.runtime.despawn(&bodies).map_err(Miscast::Script)?;
            }
            Input::Noise { at, range } => {
                _ = stage.world.noise(stage.world.map.places.point(at)?, *range, None)
            }
            Input::SetTile { at, tile } => {
                let (cells, tile) =
                    (stage.world.cells_at(at)?, stage.world.map.tile_from_value(tile)?);
                stage.world.set_tiles(&cells, tile).map_err(Error::into_problem)?;
            }
            Input::Send { event, data, .. } => mail.extend(actors.iter().map(|actor| Message {
                to: actor.serial,
                name: event.clone(),
                data: data.clone(),
                about_order: None,
            })),
            Input::Set { params, .. } => {
                actors
                    .iter()
                    .try_for_each(|actor| stage.set_params(*actor, params))
                    .map_err(Miscast::Spec)?;
            }
            Input::Damage { amount, .. } => {
                actors.iter().for_each(|actor| stage.hurt(*actor, *amount, None))
            }
            _ => actors.into_iter().try_for_each(|actor| steer(stage, actor, input))?,
        }
        Ok(())
    }

    fn spawn(&mut self, npc: &BodySpec) -> Result<(), Miscast> {
        let spawned = self
            .runtime
            .cast(npc)
            .and_then(|cast| Ok(self.runtime.stage_mut().spawn(npc, cast.as_ref(), None)?));
        spawned.map(drop).map_err(|miscast| match miscast {
            Miscast::Spec(problems) => Miscast::Spec(fields::under("npc", problems)),
            script => script,
        })
    }
}

/// Those whom an input is for. A body that has gone is no error, but a misspelt name is.
pub(super) fn recipients(stage: &Stage, who: &Who, input: &Input) -> Result<Vec<Actor>, Problem> {
    let roster = &stage.world.roster;
    let actors = roster.select(who);
    match who {
        Who::Id(id) if actors.is_empty() && !roster.is_familiar(id) => {
            let ids = roster.all().iter().map(|actor| roster.id(*actor));
            Err(Problem::unknown_of_many("body", id, ids).under("who"))
        }
        Who::Tag(_) if matches!(input, Input::Set { .. }) => {
            Ok(actors.into_iter().filter(|actor| stage.has_mind(*actor)).collect())
        }
        _ => Ok(actors),
    }
}

/// The inputs that move a body. Sending one somewhere makes that its post, so that it stays.
fn steer(stage: &mut Stage, actor: Actor, input: &Input) -> Result<(), Problem> {
    let refusal =
        || Problem::new("a flock has no body of its own; give its members a tag").under("who");
    let (slot, world) = (actor.slot.ok_or_else(refusal)?, &mut stage.world);
    let speed = world.motion.definition(slot).speed;
    let order = match input {
        Input::WalkTo { to, .. } => {
            let to = world.map.places.point(to)?;
            world.get_mut::<Post>(actor).at = to;
            stage.walk(actor, Walk { to, reach: 0.0, speed: None }, Giver::Input, false);
            return Ok(());
        }
        Input::Move { direction, .. } if *direction != Vec2::ZERO => {
            Order::Move { velocity: direction.capped(1.0) * speed }
        }
        Input::Teleport { to, .. } => {
            world.motion.teleport(slot, world.map.places.point(to)?, &world.nav);
            world.get_mut::<Post>(actor).at = world.motion.position(slot);
            world.displaced(actor);
            // It is a movement input, so it ends a held `move`, and an input's walk.
            if world.get::<crate::world::Errand>(actor).giver != Giver::Input {
                return Ok(());
            }
            Order::Stand
        }
        Input::Report { at, .. } => {
            world.motion.report(slot, *at, &world.nav);
            return Ok(());
        }
        Input::Jump { speed, .. } => {
            world.jump(slot, *speed);
            return Ok(());
        }
        _ => Order::Stand,
    };
    if order == Order::Stand && stage.has_mind(actor) {
        stage.world.journal.send(actor, Name::new_static("stopped"), Value::Nil);
    }
    stage.order(actor, order, Giver::Input);
    Ok(())
}
