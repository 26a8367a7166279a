//! The arguments of a condition, a node or a meter.

use std::borrow::Cow;

use super::validity::Validity;
use crate::behaviour::handle;
use crate::behaviour::memory::OwnTable;
use crate::behaviour::meters::{Meter, Meters};
use crate::behaviour::params::{Declarations, MeterId, ParamId, ParamView};
use crate::lua::View;
use crate::map::Place;
use crate::math::Vec2;
use crate::value::{Name, Problem, Value, fields};
use crate::world::{PLAYER, Subject};

/// A value given when the script was written, or one of the NPC's own.
#[derive(Clone, Debug)]
pub(crate) enum Operand {
    Fixed(Value),
    Param(ParamId),
    Memory(Name),
    Meter(MeterId),
}

/// Whom or what a condition is about.
pub(super) enum About {
    Bodies(Subject),
    Point(Vec2),
}

impl Operand {
    #[inline]
    pub fn value<'a>(&'a self, params: &ParamView<'a>) -> Result<Cow<'a, Value>, Problem> {
        match self {
            Self::Fixed(value) => Ok(Cow::Borrowed(value)),
            Self::Param(id) => params.get(*id),
            Self::Memory(name) => remembered(name, params).map(Cow::Owned),
            Self::Meter(id) => Ok(Cow::Owned(meter(*id, params).value(params.world.time).into())),
        }
    }

    /// How long its value stays the same.
    pub fn validity(&self) -> Validity {
        match self {
            Self::Fixed(_) | Self::Param(_) => Validity::CONSTANT,
            Self::Memory(_) | Self::Meter(_) => Validity::THIS_TICK,
        }
    }

    /// The most that it can change in a second, short of what ends every [`Validity`].
    pub(super) fn speed(&self, params: &ParamView<'_>) -> f64 {
        match self {
            Self::Fixed(_) | Self::Param(_) => 0.0,
            Self::Memory(_) => f64::INFINITY,
            Self::Meter(id) => meter(*id, params).speed(params.world.time),
        }
    }

    /// One that is not set counts as 0.
    #[inline]
    pub fn number(&self, params: &ParamView<'_>) -> Result<f64, Problem> {
        self.as_set(params).and_then(Value::as_f64).map_or_else(|| self.any_number(params), Ok)
    }

    /// The value of one that is fixed or a param, leaving aside a script's copy of a table.
    #[inline]
    fn as_set<'a>(&'a self, params: &ParamView<'a>) -> Option<&'a Value> {
        match self {
            Self::Fixed(value) => Some(value),
            Self::Param(id) => Some(params.own.get(params.declared, *id)),
            Self::Memory(_) | Self::Meter(_) => None,
        }
    }

    #[inline(never)]
    fn any_number(&self, params: &ParamView<'_>) -> Result<f64, Problem> {
        match &*self.value(params)? {
            Value::Nil | Value::Bool(false) => Ok(0.0),
            value => fields::number(value).map_err(|problem| self.blame(problem)),
        }
    }

    /// A name means a body if there is one, else a place if there is one, else an absent body.
    #[inline]
    pub(super) fn about(&self, params: &ParamView<'_>) -> Result<About, Problem> {
        match self.as_set(params) {
            Some(Value::Text(id)) if id == PLAYER => Ok(About::Bodies(Subject::Player)),
            _ => self.about_any(params),
        }
    }

    #[inline(never)]
    fn about_any(&self, params: &ParamView<'_>) -> Result<About, Problem> {
        let (value, world) = (self.value(params)?, params.world);
        Ok(match &*value {
            Value::Text(id) if id == PLAYER => About::Bodies(Subject::Player),
            Value::Body(id) if id == PLAYER => About::Bodies(Subject::body(&world.roster, id)),
            Value::Text(id) | Value::Body(id) => match world.map.places.named.get(id) {
                Some(place) if world.roster.by_id(id).is_none() => About::Point(place.point),
                _ => About::Bodies(Subject::Id(id.clone())),
            },
            Value::Nil | Value::Bool(false) => About::Bodies(Subject::Id(Name::default())),
            other => match other.get("tag") {
                Some(tag) => About::Bodies(Subject::Tag(fields::name(tag)?)),
                None => About::Point(world.map.places.point(&Place::from_value(other)?)?),
            },
        })
    }

    /// As it was written: its name, or the value.
    pub fn describe(&self, params: &Declarations) -> String {
        match self {
            Self::Param(id) => params.get(*id).name.to_string(),
            Self::Memory(name) => name.to_string(),
            Self::Meter(id) => params.meters()[id.index()].to_string(),
            Self::Fixed(value) => {
                match (value.get("tag").and_then(Value::as_str), value.as_str()) {
                    (Some(tag), _) => format!("any {tag}"),
                    (_, Some(text)) => text.to_owned(),
                    _ => value
                        .as_f64()
                        .map_or_else(|| value.to_string(), |number| number.to_string()),
                }
            }
        }
    }

    /// Its value for one NPC, in words.
    pub fn show(&self, params: &ParamView<'_>) -> String {
        let value = self.value(params).unwrap_or_default();
        match (self, value.get("tag").unwrap_or(&value).as_str()) {
            (Self::Memory(name), Some(text)) => format!("{name} ({text})"),
            (Self::Memory(name), None) => name.to_string(),
            (_, text) => text.map_or_else(|| value.to_string(), str::to_owned),
        }
    }

    /// Memory has no declared kinds, so its mistakes must say where they are.
    #[cold]
    fn blame(&self, problem: Problem) -> Problem {
        if let Self::Memory(name) = self {
            problem.about(&format!("memory.{name}"))
        } else {
            problem
        }
    }
}

#[inline]
fn meter(id: MeterId, params: &ParamView<'_>) -> Meter {
    let meters = params.world.components.get::<Meters>(params.actor.entity);
    meters.map(|meters| meters.get(id)).unwrap_or_default()
}

/// Lends a field of the NPC's memory to `read`.
pub(super) fn view_memory<R>(
    name: &str,
    params: &ParamView<'_>,
    read: impl FnOnce(View<'_>) -> R + Send,
) -> R {
    params.memory.view((OwnTable::Memory, params.actor.serial), name, read)
}

fn remembered(name: &str, params: &ParamView<'_>) -> Result<Value, Problem> {
    let world = params.world;
    view_memory(name, params, |field| field.to_value(&|it| handle::id(world, it)))
        .map_err(|problem| problem.about(&format!("memory.{name}")))
}

/// Something that a condition names, which can be checked once there is a world.
pub(crate) enum Mention {
    BodyOrPlace(Name),
    Area(Value),
}

/// The arguments of a `when.NAME` or a node, as they are read.
pub(crate) struct Arguments<'a> {
    values: &'a [Value],
    params: &'a Declarations,
    mentions: Vec<Mention>,
    are_volatile: bool,
}

impl<'a> Arguments<'a> {
    pub fn new(values: &'a [Value], params: &'a Declarations) -> Self {
        Self { values, params, mentions: Vec::new(), are_volatile: false }
    }

    pub fn declared(&self) -> &'a Declarations {
        self.params
    }

    /// Whether any that has been read can change at any time, unless the reader has answered for it.
    pub fn are_volatile(&self) -> bool {
        self.are_volatile
    }

    /// For a condition whose own validity allows for how its arguments change.
    pub(super) fn answer_for_changes(&mut self) {
        self.are_volatile = false;
    }

    pub fn into_mentions(self) -> Vec<Mention> {
        self.mentions
    }

    pub(super) fn count(&self) -> usize {
        self.values.len()
    }

    pub fn value(&self, index: usize) -> &'a Value {
        self.values.get(index).unwrap_or(&Value::Nil)
    }

    /// An operand, or a param's name alone.
    pub(super) fn variable(&mut self, index: usize) -> Result<Operand, Problem> {
        match self.any(index)? {
            Operand::Fixed(name) => self.params.find(fields::text(&name)?).map(Operand::Param),
            operand => Ok(operand),
        }
    }

    pub fn any(&mut self, index: usize) -> Result<Operand, Problem> {
        self.operand(index, |_| Ok(()))
    }

    pub fn number(&mut self, index: usize) -> Result<Operand, Problem> {
        self.operand(index, |value| fields::number(value).map(drop))
    }

    pub fn number_or(&mut self, index: usize, default: f64) -> Result<Operand, Problem> {
        match self.value(index) {
            Value::Nil => Ok(Operand::Fixed(default.into())),
            _ => self.number(index),
        }
    }

    pub(super) fn area(&mut self, index: usize) -> Result<Operand, Problem> {
        let operand = self.place(index, |value| Place::from_value(value).map(drop))?;
        if let Operand::Fixed(area) = &operand {
            self.mentions.push(Mention::Area(area.clone()));
        }
        Ok(operand)
    }

    /// An id, a tag or a place.
    pub fn who(&mut self, index: usize) -> Result<Operand, Problem> {
        let operand = self.place(index, |value| {
            let is_tag = value.get("tag").is_some_and(|tag| tag.as_str().is_some());
            if is_tag || Place::from_value(value).is_ok() {
                return Ok(());
            }
            Err(fields::expected("an id, { tag = \"name\" } or a place", value))
        })?;
        if let Operand::Fixed(Value::Text(name)) = &operand {
            self.mentions.push(Mention::BodyOrPlace(name.clone()));
        }
        Ok(operand)
    }

    /// One that stands for a body or a place, which a meter cannot.
    fn place(
        &mut self,
        index: usize,
        check: fn(&Value) -> Result<(), Problem>,
    ) -> Result<Operand, Problem> {
        match self.operand(index, check)? {
            Operand::Meter(_) => Err(Problem::new("a meter is a number, not a body or a place")),
            operand => Ok(operand),
        }
    }

    /// `check` is for a value that is written out.
    pub fn operand(
        &mut self,
        index: usize,
        check: impl Fn(&Value) -> Result<(), Problem>,
    ) -> Result<Operand, Problem> {
        let given = self.value(index);
        let name = |source| given.get(source).and_then(Value::as_str);
        let operand = match (name("param"), name("memory"), name("meter")) {
            (Some(name), ..) => Operand::Param(self.params.find(name)?),
            (_, Some(name), _) => Operand::Memory(name.into()),
            (_, _, Some(name)) => Operand::Meter(self.params.find_meter(name)?),
            _ => check(given).map(|()| Operand::Fixed(given.clone()))?,
        };
        self.are_volatile |= operand.validity() != Validity::CONSTANT;
        Ok(operand)
    }
}
