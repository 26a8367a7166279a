//! Loading behaviours, and making bodies that run them.

use super::behaviour::{self, Behaviour, Operand, Test};
use super::mind::{Mind, Pulse};
use super::params::{self, Params};
use super::sandbox::Sandbox;
use super::wings::Shared;
use super::{Runtime, Stage, Wings};
use crate::motion::Slot;
use crate::source::{Error, Result, Sources};
use crate::value::{Name, Problem, Problems, Table};
use crate::world::input::{BodySpec, MAX_BODIES, fields};
use crate::world::{Actor, Labels, Life, PLAYER, Spot, World};

/// A behaviour with checked params, ready to be given to bodies.
#[derive(Clone)]
pub(crate) struct Cast {
    behaviour: u32,
    params: Params,
}

/// Why a body cannot be given its behaviour.
pub(crate) enum Miscast {
    /// The behaviour's own fault.
    Script(Error),
    /// The fault of the table that describes the body.
    Spec(Problems),
}

pub(super) fn unknown_behaviour(sources: &Sources, name: &str) -> Problem {
    let known = sources
        .script_names()
        .into_iter()
        .filter(|name| !name.starts_with("npcsim") && !name.starts_with("capabilities."));
    let problem = Problem::unknown("behaviour", name, known);
    match name.strip_suffix(".lua") {
        Some(stem) => problem.help(format!("leave out the ending: \"{stem}\"")),
        None => problem,
    }
}

/// The behaviour and params for a body, or `None` if it runs none. The stage must be in the wings.
pub(super) fn cast(
    sandbox: &Sandbox,
    wings: &Wings,
    spec: &BodySpec,
) -> Result<Option<Cast>, Miscast> {
    super::capabilities::check(sandbox, wings, spec)?;
    let name = match (&spec.behaviour, &spec.flock) {
        (Some(name), _) => name,
        (None, _) if spec.id.as_deref() == Some(PLAYER) && spec.params.is_empty() => {
            return Ok(None);
        }
        (None, _) if spec.id.as_deref() == Some(PLAYER) => {
            return Err(Miscast::Spec(vec![params::no_behaviour(PLAYER).under("params")]));
        }
        (None, Some(_)) => "member",
        (None, None) => "standard",
    };
    cast_as(sandbox, wings, name, &spec.params).map(Some)
}

pub(super) fn cast_as(
    sandbox: &Sandbox,
    wings: &Wings,
    name: &str,
    given: &Table,
) -> Result<Cast, Miscast> {
    let (known, sources) = {
        let stage = wings.stage();
        (stage.behaviour_names.get(name).copied(), stage.sources.clone())
    };
    let loaded = match known {
        Some(_) => None,
        None => {
            let unknown =
                || Miscast::Spec(vec![unknown_behaviour(&sources, name).under("behaviour")]);
            Some(
                behaviour::load(sandbox, &sources, name)
                    .map_err(Miscast::Script)?
                    .ok_or_else(unknown)?,
            )
        }
    };
    let stage = &mut *wings.stage();
    if let Some(loaded) = loaded {
        let blame = |(word, problem): (Name, _)| {
            behaviour::blame_word(sandbox, &sources, name, &word, problem)
        };
        Error::check(misfits(&loaded, &stage.world).into_iter().map(blame).collect())
            .map_err(Miscast::Script)?;
        stage.behaviour_names.insert(name.into(), stage.behaviours.len() as u32);
        stage.behaviours.push(Shared::new(loaded));
    }
    let behaviour = stage.behaviour_names[name];
    let params = stage.behaviours[behaviour as usize].read_params(given, &stage.world);
    Ok(Cast { behaviour, params: params.map_err(Miscast::Spec)? })
}

/// What a behaviour names that this world lacks, each with the word that leads to its line.
fn misfits(behaviour: &Behaviour, world: &World) -> Vec<(Name, Problem)> {
    let check = |param: &params::Declaration| {
        Some((param.name.clone(), param.check(&param.default, world).err()?))
    };
    let mut misfits: Vec<_> = behaviour.params.iter().filter_map(check).collect();
    let conditions =
        behaviour.levels().flat_map(|level| &level.rows).filter_map(|row| row.when.as_ref());
    for condition in conditions {
        condition.each_test(&mut |test| {
            if let Test::IsIn { area: Operand::Fixed(area), .. } = test {
                let word = area.as_str().unwrap_or("is_in");
                misfits
                    .extend(params::area(area, world).err().map(|problem| (word.into(), problem)));
            }
            if let Some(Operand::Fixed(crate::Value::Text(id))) = test.subject() {
                misfits.extend(world.check_spelling(id).err().map(|problem| (id.clone(), problem)));
            }
        });
    }
    misfits
}

impl Runtime {
    pub fn cast(&mut self, spec: &BodySpec) -> Result<Option<Cast>, Miscast> {
        let wings = self.wings.clone();
        self.lend(|sandbox| cast(sandbox, &wings, spec))
    }

    pub fn cast_as(&mut self, behaviour: &str, params: &Table) -> Result<Cast, Miscast> {
        let wings = self.wings.clone();
        self.lend(|sandbox| cast_as(sandbox, &wings, behaviour, params))
    }

    /// Makes all that the scripts have built so far constant.
    pub fn finish_loading(&mut self) -> Result<()> {
        self.sandbox.freeze()
    }

    /// Runs a script, and checks it as a behaviour if it returns one.
    pub fn check_script(sources: Sources, name: &str) -> Result<()> {
        let sandbox = Sandbox::new(sources.clone())?;
        let returned = sandbox.require(name)?.ok_or_else(|| unknown_behaviour(&sources, name))?;
        let has =
            |key| returned.as_table().is_some_and(|table| table.contains_key(key).unwrap_or(false));
        let is_behaviour = has("states")
            && (has("initial") || has("transitions"))
            && !has("enter")
            && !has("applies");
        if is_behaviour { behaviour::load(&sandbox, &sources, name).map(drop) } else { Ok(()) }
    }
}

impl Stage {
    /// Names placed circles, `stem` alone or `stem_1` onwards, and gives them their minds.
    pub fn populate(
        &mut self,
        spec: &BodySpec,
        cast: Option<&Cast>,
        slots: Vec<Slot>,
        naming: Naming<'_>,
    ) -> Vec<Actor> {
        let (labels, mut last) = (Labels::of(spec), naming.after.unwrap_or(0));
        self.world.roster.introduce(naming.stem);
        self.world.roster.reserve(slots.len());
        let flock = spec.flock.as_ref().and_then(|id| self.world.flock_named(id).ok());
        let embody = |slot| {
            let id = match naming.after {
                Some(_) => self.world.roster.free_id(naming.stem, &mut last),
                None => naming.stem.into(),
            };
            let actor =
                self.world.embody(slot, (id, naming.group.into()), spec.health, labels.clone());
            flock.into_iter().for_each(|flock| self.world.enlist(actor, flock));
            cast.into_iter().for_each(|cast| self.give_mind(actor, cast, spec.think_rate));
            actor
        };
        slots.into_iter().map(embody).collect()
    }

    /// It enters its first state at the next [`Runtime::start_minds`].
    pub fn give_mind(&mut self, actor: Actor, cast: &Cast, think_rate: Option<f64>) {
        let initial = self.behaviours[cast.behaviour as usize].initial();
        self.install_mind(
            actor,
            Mind::new(cast.behaviour, initial, cast.params.clone(), think_rate),
        );
    }

    pub(super) fn install_mind(&mut self, actor: Actor, mind: Mind) {
        let rate = mind.think_rate.unwrap_or(self.settings.think_rate);
        let mut pulse = Pulse::new(actor, self.world.roster.id(actor), rate, self.world.tick_rate);
        (pulse.busy, pulse.asleep) =
            (self.behaviour(&mind).is_busy(mind.state), mind.asleep.is_some());
        self.unstarted.extend((!mind.started()).then_some(actor.serial));
        self.alarms.extend(mind.timers.iter().map(|timer| (timer.due, actor.serial)));
        self.world.ecs.insert(actor.entity, (mind, pulse)).expect("an actor has an entity");
    }

    /// Whether there is an id and a place in the count for what `spec` describes.
    pub fn check_spawn(&self, spec: &BodySpec) -> Result<(), Problem> {
        if let (Some(id), None) = (&spec.id, spec.count)
            && self.world.roster.by_id(id).is_some()
        {
            let problem = Problem::new(format!("there is already a body called `{id}`"));
            return Err(problem.help("leave `id` out, and it is given a free one").under("id"));
        }
        if self.world.roster.body_count() + spec.count.unwrap_or(1) as usize > MAX_BODIES as usize {
            return Err(Problem::new(format!("a world may hold {MAX_BODIES} bodies at most")));
        }
        Ok(())
    }

    /// Adds bodies in mid-run, on free ground.
    pub fn spawn(
        &mut self,
        spec: &BodySpec,
        cast: Option<&Cast>,
        parent: Option<Actor>,
    ) -> Result<Vec<Actor>, Problem> {
        self.check_spawn(spec)?;
        let roster = &self.world.roster;
        let newest = roster.all().last().map_or(0, |actor| actor.serial.0);
        let (stem, after) = match (&spec.id, parent) {
            (Some(id), _) => (id.clone(), spec.count.map(|_| 0)),
            // An id grows with each generation, so a very long line starts again from its group's.
            (None, Some(parent))
                if fields::check_name(&format!("{}_{newest}", roster.id(parent))).is_err() =>
            {
                (roster.group(parent).clone(), Some(newest))
            }
            (None, Some(parent)) => {
                (roster.id(parent).clone(), Some(self.world.get::<Life>(parent).children))
            }
            (None, None) => (Name::new_static("npc"), Some(newest)),
        };
        let group = parent
            .filter(|_| spec.id.is_none())
            .map_or(&stem, |parent| roster.group(parent))
            .clone();
        let slots = self.world.place(spec, &stem, Spot::Free)?;
        if let (Some(parent), None) = (parent, &spec.id) {
            self.world.get_mut::<Life>(parent).children += slots.len() as u32;
        }
        Ok(self.populate(spec, cast, slots, Naming { stem: &stem, after, group: &group }))
    }
}

/// How new bodies are named.
pub(crate) struct Naming<'a> {
    pub stem: &'a str,
    /// They are numbered from the next after this. With none, the one body's id is the stem.
    pub after: Option<u32>,
    pub group: &'a str,
}
