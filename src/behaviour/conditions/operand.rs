//! The arguments of a condition.

use std::borrow::Cow;

use crate::behaviour::params::{Declarations, ParamId, ParamView};
use crate::map::Place;
use crate::math::Vec2;
use crate::value::{Name, Problem, Value, fields};
use crate::world::{PLAYER, Subject};

/// A value given when the condition was written, or one of the NPC's params.
#[derive(Clone, Debug)]
pub(super) enum Operand {
    Fixed(Value),
    Param(ParamId),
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
        }
    }

    /// A param that is not set counts as 0.
    #[inline]
    pub fn number(&self, params: &ParamView<'_>) -> Result<f64, Problem> {
        match &*self.value(params)? {
            Value::Nil | Value::Bool(false) => Ok(0.0),
            value => fields::number(value),
        }
    }

    /// A name means a body if there is one, else a place if there is one, else an absent body.
    #[inline]
    pub fn about(&self, params: &ParamView<'_>) -> Result<About, Problem> {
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

    /// As it was written: a param's name, or the value.
    pub fn describe(&self, params: &Declarations) -> String {
        match self {
            Self::Param(id) => params.get(*id).name.to_string(),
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
        value.get("tag").unwrap_or(&value).as_str().map_or_else(|| value.to_string(), str::to_owned)
    }
}

/// Something that a condition names, which can be checked once there is a world.
pub(crate) enum Mention {
    BodyOrPlace(Name),
    Area(Value),
}

/// The arguments of a `when.NAME`, as they are read.
pub(crate) struct Arguments<'a> {
    values: &'a [Value],
    params: &'a Declarations,
    mentions: Vec<Mention>,
}

impl<'a> Arguments<'a> {
    pub fn new(values: &'a [Value], params: &'a Declarations) -> Self {
        Self { values, params, mentions: Vec::new() }
    }

    pub fn into_mentions(self) -> Vec<Mention> {
        self.mentions
    }

    pub(super) fn count(&self) -> usize {
        self.values.len()
    }

    pub(super) fn value(&self, index: usize) -> &'a Value {
        self.values.get(index).unwrap_or(&Value::Nil)
    }

    /// `param.name`, or the name alone.
    pub(super) fn param(&self, index: usize) -> Result<ParamId, Problem> {
        let given = self.value(index);
        self.params.find(fields::text(given.get("param").unwrap_or(given))?)
    }

    pub(super) fn number(&self, index: usize) -> Result<Operand, Problem> {
        self.operand(index, |value| fields::number(value).map(drop))
    }

    pub(super) fn number_or(&self, index: usize, default: f64) -> Result<Operand, Problem> {
        match self.value(index) {
            Value::Nil => Ok(Operand::Fixed(default.into())),
            _ => self.number(index),
        }
    }

    pub(super) fn area(&mut self, index: usize) -> Result<Operand, Problem> {
        let operand = self.operand(index, |value| Place::from_value(value).map(drop))?;
        if let Operand::Fixed(area) = &operand {
            self.mentions.push(Mention::Area(area.clone()));
        }
        Ok(operand)
    }

    /// An id, a tag or a place.
    pub(super) fn who(&mut self, index: usize) -> Result<Operand, Problem> {
        let operand = self.operand(index, |value| {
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

    fn operand(
        &self,
        index: usize,
        check: fn(&Value) -> Result<(), Problem>,
    ) -> Result<Operand, Problem> {
        let given = self.value(index);
        match given.get("param").and_then(Value::as_str) {
            Some(name) => self.params.find(name).map(Operand::Param),
            None => check(given).map(|()| Operand::Fixed(given.clone())),
        }
    }
}
