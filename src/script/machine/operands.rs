//! What the arguments of a condition mean for one NPC.

use crate::math::Vec2;
use crate::script::Stage;
use crate::script::behaviour::Operand;
use crate::script::mind::Mind;
use crate::value::fields;
use crate::value::{Name, Problem, Value};
use crate::world::{Actor, Gaze, PLAYER, Subject};

/// Whom or what a test is about.
pub(super) enum About {
    Bodies(Subject),
    Point(Vec2),
}

impl About {
    /// The nearest under `range` away, and in sight if a cone is given.
    pub fn find(
        &self,
        stage: &Stage,
        actor: Actor,
        range: f32,
        cone: Option<f32>,
    ) -> Option<(Option<Actor>, f32)> {
        let world = &stage.world;
        let body = match (self, cone) {
            (Self::Point(point), _) => {
                let distance = world.position(actor).distance(*point);
                let found =
                    distance < range && cone.is_none_or(|cone| world.in_view(actor, *point, cone));
                return found.then_some((None, distance));
            }
            (Self::Bodies(subject), Some(cone)) => world.spot(actor, subject, Gaze { range, cone }),
            (Self::Bodies(subject), None) => world.nearest(actor, subject, range, |_, _| true),
        };
        body.map(|(other, distance)| (Some(other), distance))
    }
}

/// Gives operands their values for one NPC.
pub(super) struct Values<'a> {
    pub stage: &'a Stage,
    pub mind: &'a Mind,
    pub actor: Actor,
}

impl<'a> Values<'a> {
    #[inline]
    pub fn get(&self, operand: &'a Operand) -> Result<std::borrow::Cow<'a, Value>, Problem> {
        match operand {
            Operand::Fixed(value) => Ok(std::borrow::Cow::Borrowed(value)),
            Operand::Param(slot) => self.stage.param(self.actor.serial, self.mind, *slot),
        }
    }

    /// A param that is not set counts as 0.
    #[inline]
    pub fn number(&self, operand: &'a Operand) -> Result<f64, Problem> {
        match &*self.get(operand)? {
            Value::Nil | Value::Bool(false) => Ok(0.0),
            value => fields::number(value),
        }
    }

    /// A name means a body if there is one, else a place if there is one, else an absent body.
    #[inline]
    pub fn about(&self, operand: &'a Operand) -> Result<About, Problem> {
        let (value, world) = (self.get(operand)?, &self.stage.world);
        Ok(match &*value {
            Value::Text(id) | Value::Body(id) if id == PLAYER => About::Bodies(Subject::Player),
            Value::Text(id) | Value::Body(id) => match world.map.places.named.get(id) {
                Some(place) if world.roster.by_id(id).is_none() => About::Point(place.point),
                _ => About::Bodies(Subject::Id(id.clone())),
            },
            Value::Nil | Value::Bool(false) => About::Bodies(Subject::Id(Name::default())),
            other => match other.get("tag") {
                Some(tag) => About::Bodies(Subject::Tag(fields::name(tag)?)),
                None => About::Point(world.map.places.point(&crate::Place::from_value(other)?)?),
            },
        })
    }
}
