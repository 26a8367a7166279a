//! Reading the arguments of a call to the API, and giving its results.

use mlua::WeakLua;

use crate::behaviour::handle::{self, Handle};
use crate::behaviour::memory::{self, OwnTable};
pub(super) use crate::behaviour::options::length;
use crate::behaviour::{Caches, Callback, SimState};
use crate::lua::{self, Frame, Item, Returned, StackIndex};
use crate::map::Place;
use crate::math::Vec2;
use crate::motion::{Slot, Target};
use crate::value::fields::{self, first};
use crate::value::{Field, Fields, Name, Problem, Value};
use crate::world::input::{MAX_DISTANCE, Who};
use crate::world::{Actor, OrderOwner, Owner, PLAYER, Serial, Subject, World, senses};

/// The most events and messages in one tick. Messages that breed would otherwise fill the memory.
#[inline]
pub(super) fn max_events(world: &World) -> usize {
    500_000 + 8 * world.roster.body_count()
}

/// The upvalues of every function of the API.
pub(super) const ROOTS: u8 = 0;
pub(super) const BODY_METHODS: u8 = 1;
pub(super) const WORLD_METHODS: u8 = 2;
const POINT: u8 = 3;

pub(super) const LOADING: &str =
    "the world cannot be used while a script is loading; use it in a callback, such as `enter`";
pub(super) const READ_ONLY: &str = "an expectation can read the world, but cannot change it";

pub(super) type Reply = Result<Returned, Problem>;

/// A function that a script calls with a colon.
pub(super) struct Method<Receiver> {
    pub name: &'static str,
    /// Whether it changes anything, which an expectation may not.
    pub changes: bool,
    pub run: fn(&mut Call<'_>, Receiver) -> Reply,
}

pub(super) const fn reads<R>(name: &'static str, run: fn(&mut Call<'_>, R) -> Reply) -> Method<R> {
    Method { name, changes: false, run }
}

pub(super) const fn changes<R>(
    name: &'static str,
    run: fn(&mut Call<'_>, R) -> Reply,
) -> Method<R> {
    Method { name, changes: true, run }
}

/// One call from Lua. Argument 1 is whatever stands before the colon.
pub(super) struct Call<'a> {
    pub frame: &'a mut Frame,
    pub state: &'a mut SimState,
    pub caches: &'a mut Caches,
    /// `None` in an expectation, which may change nothing.
    pub callback: &'a mut Option<Callback>,
    pub lua: &'a WeakLua,
}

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
    #[inline]
    pub fn handle(&self, number: usize) -> Option<Handle> {
        self.frame.handle(self.frame.arg(number)).map(Handle::unpack)
    }

    /// The body of a handle, which is most often the one whose turn it is.
    #[inline]
    pub fn actor(&self, serial: Serial) -> Option<Actor> {
        let own = self.callback.map(|it| it.actor).filter(|actor| actor.serial == serial);
        own.or_else(|| self.state.world.roster.by_serial(serial))
    }

    #[inline]
    pub fn living(&self, serial: Serial) -> Result<Actor, Problem> {
        self.actor(serial).ok_or_else(|| {
            Problem::new("this body has left the world").help("test its `exists` field first")
        })
    }

    #[inline]
    pub fn receiver(&self, method: &str) -> Result<Actor, Problem> {
        match self.handle(1) {
            Some(Handle::Body(serial)) => self.living(serial),
            _ => Err(Problem::new(format!("call it with a colon: `npc:{method}(...)`"))),
        }
    }

    pub fn expect_world(&self, method: &str) -> Result<(), Problem> {
        match self.handle(1) {
            Some(Handle::World) => Ok(()),
            _ => Err(Problem::new(format!("call it with a colon: `world:{method}(...)`"))),
        }
    }

    #[inline]
    pub fn allow(&self, changes: bool) -> Result<(), Problem> {
        if changes && self.callback.is_none() {
            Err(Problem::new(READ_ONLY))
        } else if changes && self.state.world.events.count() > max_events(&self.state.world) {
            let most = max_events(&self.state.world);
            let problem = Problem::new(format!("there are over {most} events in this tick"));
            Err(problem.help("do handlers answer each message with several more?"))
        } else {
            Ok(())
        }
    }

    /// Who owns an order that is given to `actor` now.
    #[inline]
    pub fn owner(&self, actor: Actor) -> OrderOwner {
        OrderOwner::Script(self.script_owner(actor).unwrap_or(Owner::OUTERMOST))
    }

    /// The state or the branch that owns a timer that is given to `actor` now. `None` is the
    /// behaviour itself.
    #[inline]
    pub fn script_owner(&self, actor: Actor) -> Option<Owner> {
        match *self.callback {
            Some(callback) if callback.actor == actor => callback.owner,
            _ => self
                .state
                .mind(actor)
                .map(|it| Owner::state(self.state.behaviour(it.behaviour).state(it.state).depth())),
        }
    }

    /// Notes whether the order that the running NPC was last given is a walk.
    #[inline]
    pub fn note_order(&mut self, actor: Actor, is_walk: bool) {
        if let Some(callback) = self.callback.as_mut().filter(|it| it.actor == actor) {
            callback.ordered_walk = Some(is_walk);
        }
    }

    /// Counts work against the callback's limit, in Lua instructions.
    pub fn charge(&self, instructions: usize) -> Result<(), Problem> {
        self.frame.charge(instructions).map_err(Problem::new)
    }

    #[inline]
    pub fn slot(&self, actor: Actor) -> Result<Slot, Problem> {
        actor.slot.ok_or_else(|| Problem::new("a flock or the director has no body of its own"))
    }

    #[inline]
    pub fn is_nil(&self, number: usize) -> bool {
        self.frame.is_nil(self.frame.arg(number))
    }

    pub fn value(&mut self, number: usize) -> Result<Value, Problem> {
        self.value_at(self.frame.arg(number))
    }

    pub fn value_at(&mut self, index: StackIndex) -> Result<Value, Problem> {
        read_data(&self.state.world, |ids| self.frame.to_value(index, ids))
    }

    pub fn name(&mut self, number: usize) -> Result<Name, Problem> {
        fields::name(&self.value(number)?)
    }

    /// A finite number that is not negative.
    pub fn amount(&mut self, number: usize) -> Result<f64, Problem> {
        fields::amount(&self.value(number)?)
    }

    /// The same, or `default` for nil. `math.huge` is allowed.
    pub fn range(&mut self, number: usize, default: f32) -> Result<f32, Problem> {
        match self.frame.number(self.frame.arg(number)) {
            Some(range) if range >= 0.0 => Ok(range as f32),
            _ if self.is_nil(number) => Ok(default),
            _ => self.amount(number).map(|range| range as f32),
        }
    }

    /// Reads a table of options, of which nil is the same as an empty one.
    #[inline]
    pub fn options<T: Default>(
        &mut self,
        number: usize,
        read: impl FnOnce(&mut Fields<'_>) -> T,
    ) -> Result<T, Problem> {
        if self.is_nil(number) {
            return Ok(T::default());
        }
        Fields::wholly(&self.value(number)?, |fields| Some(read(fields))).map_err(first)
    }

    /// The key of an index or an assignment.
    #[inline]
    pub fn key(&self) -> Result<&str, Problem> {
        self.frame.str(self.frame.arg(2)).ok_or_else(|| Problem::new("the key must be a name"))
    }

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
        let value = self.value(number)?;
        self.referent_of(&value, from, prefer)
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
            (_, Some(tag), Some(from)) => {
                let tag = fields::name(tag)?;
                self.charge(world.roster.tag_count(&tag))?;
                let nearest =
                    senses::nearest(world, from, &Subject::Tag(tag), f32::INFINITY, |_, _| true);
                Ok(nearest.map_or(Referent::Absent, |(actor, _)| Referent::Body(actor)))
            }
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
        if self.frame.str(self.frame.arg(number)) == Some(PLAYER) {
            return Ok(Some(Subject::Player));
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

    #[inline]
    pub fn give<'a>(&self, item: impl Into<Item<'a>>) -> Reply {
        Ok(self.frame.push(item).into())
    }

    pub fn push_point(&self, point: Vec2) -> StackIndex {
        self.frame
            .list_with([point.x, point.y].into_iter().map(Item::from), self.frame.upvalue(POINT))
    }

    pub fn give_point(&self, point: Option<Vec2>) -> Reply {
        point.map_or(self.give(Item::Nil), |point| Ok(self.push_point(point).into()))
    }

    pub fn push_body(&self, actor: Option<Actor>) -> StackIndex {
        self.frame.push(actor.map_or(Item::Nil, |actor| Item::Handle(handle::of_body(actor))))
    }

    pub fn give_body(&self, actor: Option<Actor>) -> Reply {
        Ok(self.push_body(actor).into())
    }

    pub fn give_bodies(&self, actors: &[Actor]) -> Reply {
        self.charge(actors.len())?;
        Ok(self.frame.list(actors.iter().map(|actor| Item::Handle(handle::of_body(*actor)))).into())
    }

    pub fn push_points(
        &mut self,
        points: impl IntoIterator<Item = Vec2>,
    ) -> Result<StackIndex, Problem> {
        let list = self.frame.table(0, 0);
        for (point, index) in points.into_iter().zip(1..) {
            self.charge(8)?;
            let (key, value) = (self.frame.push(Item::Int(index)), self.push_point(point));
            self.frame.raw_set(list, key, value).map_err(Problem::new)?;
            self.frame.truncate(list);
        }
        Ok(list)
    }

    pub fn push_value(&self, value: &Value) -> Result<StackIndex, Problem> {
        Ok(match value {
            Value::Nil => self.frame.push(Item::Nil),
            Value::Bool(flag) => self.frame.push(*flag),
            Value::Int(number) => self.frame.push(*number),
            Value::Float(number) => self.frame.push(*number),
            Value::Text(text) => self.frame.push(text.as_str()),
            _ => {
                let lua = self.lua.upgrade();
                let made = self.state.memory().to_lua(&lua, value, &self.state.world);
                self.frame.import(&lua, &made.map_err(|error| Problem::new(error.to_string()))?)
            }
        })
    }

    /// One of a body's own tables, made if need be. An expectation gets a copy.
    #[inline]
    pub fn own_table(&mut self, sort: OwnTable, serial: Serial) -> Result<StackIndex, Problem> {
        let all = self.frame.raw_field(self.frame.upvalue(ROOTS), sort as i64);
        let table = self.frame.raw_field(all, serial.0);
        match (self.frame.is_table(table), *self.callback) {
            (true, Some(_)) => Ok(table),
            (true, None) => self.copy_of(table),
            (false, None) => Ok(self.frame.table(0, 0)),
            (false, Some(_)) => {
                let table = self.frame.table(0, 0);
                self.keep_table(sort, serial, table).map(|()| table)
            }
        }
    }

    pub fn keep_table(
        &mut self,
        sort: OwnTable,
        serial: Serial,
        table: StackIndex,
    ) -> Result<(), Problem> {
        let all = self.frame.raw_field(self.frame.upvalue(ROOTS), sort as i64);
        let key = self.frame.push(serial.0);
        self.frame.raw_set(all, key, table).map_err(Problem::new)
    }

    /// `npc.memory = { ... }`
    pub fn replace_memory(&mut self, serial: Serial) -> Reply {
        let (lua, table) = (self.lua.upgrade(), self.frame.arg(3));
        if self.frame.export(&lua, table).as_table().is_none_or(lua::is_frozen) {
            return Err(Problem::new(
                "`memory` must be a table, and not one of a script's constants",
            ));
        }
        self.keep_table(OwnTable::Memory, serial, table).map(|()| Returned::NOTHING)
    }

    #[cold]
    fn copy_of(&mut self, table: StackIndex) -> Result<StackIndex, Problem> {
        let lua = self.lua.upgrade();
        let copy = memory::deep_copy(&lua, self.frame.export(&lua, table));
        Ok(self.frame.import(&lua, &copy.map_err(|error| Problem::new(error.to_string()))?))
    }
}

/// Runs a conversion from Lua, and refuses the handles that are not bodies.
pub(super) fn read_data(
    world: &World,
    convert: impl FnOnce(&dyn Fn(usize) -> Option<Name>) -> Result<Value, Problem>,
) -> Result<Value, Problem> {
    let met_other = std::cell::Cell::new(false);
    let value = convert(&|it| {
        met_other.set(met_other.get() || !matches!(Handle::unpack(it), Handle::Body(_)));
        handle::id(world, it)
    });
    if met_other.get() {
        let problem = Problem::new("`npc.params` and `world` are not plain data");
        return Err(problem.help("copy what is needed into a table, with `pairs` if need be"));
    }
    value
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
