//! Arguments that name a body, several bodies or a place.

use super::call::Call;
use crate::behaviour::handle::Handle;
use crate::lua::Item;
use crate::map::Place;
use crate::math::Vec2;
use crate::motion::Target;
use crate::value::fields::{self, first};
use crate::value::{Field, Name, Problem, Value};
use crate::world::input::{MAX_DISTANCE, Who};
use crate::world::{Actor, PLAYER, Subject, senses};

/// A body or a point that an argument names.
#[derive(Clone, Copy)]
pub(super) enum Referent {
    Body(Actor),
    Point(Vec2),
    /// A body that is not in the world just now.
    Absent,
}

/// What a name means if both a body and a place have it.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Prefer {
    Body,
    Place,
}

impl Call<'_> {
    /// A handle, an id, `{ tag = }` for the nearest with that tag, or a place.
    #[inline]
    pub fn referent(
        &mut self,
        number: usize,
        from: Option<Actor>,
        prefer: Prefer,
    ) -> Result<Referent, Problem> {
        let argument = self.frame.arg(number);
        match self.frame.item(argument) {
            Item::Handle(handle) => {
                if let Handle::Body(serial) = Handle::unpack(handle) {
                    return Ok(self.actor(serial).map_or(Referent::Absent, Referent::Body));
                }
            }
            Item::Text(name) => return self.referent_named(&String::from_utf8_lossy(name), prefer),
            Item::Table(_) => {
                let part = |index| self.frame.number(self.frame.raw_field(argument, index));
                let (x, y) = (part(1), part(2));
                if let (Some(x), Some(y)) = (x, y) {
                    return checked(Vec2::new(x as f32, y as f32)).map(Referent::Point);
                }
            }
            _ => {}
        }
        if let Some((from, tag)) = from.zip(self.tag_alone(number)) {
            return self.nearest_tagged(from, tag);
        }
        let value = self.value(number)?;
        self.referent_of(&value, from, prefer)
    }

    /// The name in an argument that is exactly `{ tag = name }`, with no copy made of the table.
    #[inline]
    fn tag_alone(&self, number: usize) -> Option<Name> {
        self.frame.view(self.frame.arg(number), |table| {
            let table = table.contents();
            let Item::Text(tag) = table.get("tag").item() else { return None };
            let tag = str::from_utf8(tag).ok().filter(|_| table.count() == 1)?;
            fields::name(&tag.into()).ok()
        })
    }

    fn nearest_tagged(&self, from: Actor, tag: Name) -> Result<Referent, Problem> {
        let world = &self.state.world;
        self.charge(world.roster.tag_count(&tag))?;
        let nearest = senses::nearest(world, from, &Subject::Tag(tag), f32::INFINITY, |_, _| true);
        Ok(nearest.map_or(Referent::Absent, |(actor, _)| Referent::Body(actor)))
    }

    pub fn referent_of(
        &self,
        value: &Value,
        from: Option<Actor>,
        prefer: Prefer,
    ) -> Result<Referent, Problem> {
        let world = &self.state.world;
        match (value, value.get("tag"), from) {
            (Value::Body(id), ..) => {
                Ok(world.roster.by_id(id).map_or(Referent::Absent, Referent::Body))
            }
            (Value::Text(name), ..) => self.referent_named(name, prefer),
            (_, Some(tag), Some(from)) => self.nearest_tagged(from, fields::name(tag)?),
            // A waypoint that has a dwell keeps its place under `at`.
            _ => {
                let place = Place::from_value(value.get("at").unwrap_or(value))?;
                checked(world.map.places.point(&place)?).map(Referent::Point)
            }
        }
    }

    fn referent_named(&self, name: &str, prefer: Prefer) -> Result<Referent, Problem> {
        let (roster, places) = (&self.state.world.roster, &self.state.world.map.places);
        let body = || if name == PLAYER { self.nearest_player() } else { roster.by_id(name) };
        let body = || body().map(Referent::Body);
        let place = || places.named.get(name).map(|feature| Referent::Point(feature.point));
        let body_first = prefer == Prefer::Body || name == PLAYER;
        let found = if body_first { body().or_else(place) } else { place().or_else(body) };
        let may_come = || {
            roster.is_familiar(name)
                || (body_first && senses::check_spelling(&self.state.world, name).is_ok())
        };
        found.or_else(|| may_come().then_some(Referent::Absent)).ok_or_else(|| {
            Problem::unknown_of_many("place or body", name, places.named.keys().chain(roster.ids()))
        })
    }

    /// Whom `"player"` means to the running script: the nearest other player, if there is one.
    #[inline]
    fn nearest_player(&self) -> Option<Actor> {
        let world = &self.state.world;
        let Some(callback) = self.callback.filter(|_| world.roster.players().len() > 1) else {
            return world.roster.default_player();
        };
        let any = |_, _| true;
        senses::nearest(world, callback.actor, &Subject::Player, f32::INFINITY, any).map(|it| it.0)
    }

    #[inline]
    pub fn locate(&self, referent: Referent) -> Option<Vec2> {
        match referent {
            Referent::Body(actor) => Some(self.state.world.position(actor)),
            Referent::Point(point) => Some(point),
            Referent::Absent => None,
        }
    }

    /// A place, or where a body is, which must be present.
    pub fn point(&mut self, number: usize) -> Result<Vec2, Problem> {
        let referent = self.referent(number, None, Prefer::Place)?;
        self.locate(referent).ok_or_else(absent)
    }

    pub fn target(&self, referent: Referent) -> Option<Target> {
        match referent {
            Referent::Body(Actor { slot: Some(slot), .. }) => Some(Target::Body(slot)),
            _ => self.locate(referent).map(Target::Point),
        }
    }

    /// A handle, an id or `{ tag = }`, as something to look for. `None` for a place.
    pub fn subject(&mut self, number: usize) -> Result<Option<Subject>, Problem> {
        if self.frame.bytes(self.frame.arg(number)) == Some(PLAYER.as_bytes()) {
            return Ok(Some(Subject::Player));
        } else if let Some(tag) = self.tag_alone(number) {
            return Ok(Some(Subject::Tag(tag)));
        }
        let (value, world) = (self.value(number)?, &self.state.world);
        Ok(match value {
            Value::Text(name)
                if world.roster.by_id(&name).is_none()
                    && world.map.places.named.contains_key(&name) =>
            {
                None
            }
            Value::Text(id) | Value::Body(id) => Some(
                senses::check_spelling(world, &id).map(|()| Subject::body(&world.roster, &id))?,
            ),
            Value::Nil if !self.is_nil(number) => Some(Subject::Id(Name::default())),
            other => other.get("tag").map(fields::name).transpose()?.map(Subject::Tag),
        })
    }

    /// Those whom a handle, an id or `{ tag = }` names and who are present, by serial.
    pub fn bodies(&mut self, number: usize) -> Result<Vec<Actor>, Problem> {
        if let Some(Handle::Body(serial)) = self.handle(number) {
            return Ok(self.actor(serial).into_iter().collect());
        }
        let who = Who::read(&self.value(number)?).map_err(first)?;
        match &who {
            Who::Player => return Ok(self.nearest_player().into_iter().collect()),
            Who::Id(id) => senses::check_spelling(&self.state.world, id)?,
            Who::Tag(_) | Who::Handle(_) => {}
        }
        let actors = who.select(&self.state.world.roster);
        self.charge(actors.len() * 8).map(|()| actors)
    }
}

pub(super) fn absent() -> Problem {
    Problem::new("that body is not in the world").help("test `world:get(id)` first")
}

#[inline]
pub(super) fn checked(point: Vec2) -> Result<Vec2, Problem> {
    if point.x.abs() <= MAX_DISTANCE && point.y.abs() <= MAX_DISTANCE {
        return Ok(point);
    }
    Err(Problem::new(format!("a point must be two finite numbers, within {MAX_DISTANCE} px of 0")))
}
