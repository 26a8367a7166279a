//! Reading the arguments of a call to the API, and giving its results.

use std::sync::atomic::{AtomicBool, Ordering};

use mlua::WeakLua;

use crate::behaviour::handle::{self, Handle};
use crate::behaviour::memory::{self, OwnTable};
pub(super) use crate::behaviour::options::length;
use crate::behaviour::{Caches, Callback, SimState};
use crate::lua::{self, Frame, Item, Returned, StackIndex};
use crate::math::Vec2;
use crate::motion::Slot;
use crate::value::fields::{self, first};
use crate::value::{Fields, Name, Problem, Value};
use crate::world::{Actor, OrderOwner, Owner, Serial, World};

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
            let point = self.push_point(point);
            self.frame.set_index(list, index, point);
            self.frame.truncate(list);
        }
        Ok(list)
    }

    pub fn push_value(&mut self, value: &Value) -> Result<StackIndex, Problem> {
        push_value(self.frame, &self.state.world, value)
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

/// Pushes plain data: bodies become handles, and pairs of numbers points.
pub(super) fn push_value(
    frame: &mut Frame,
    world: &World,
    value: &Value,
) -> Result<StackIndex, Problem> {
    frame
        .push_data(value, &|id| handle::of_id(world, id), frame.upvalue(POINT))
        .map_err(Problem::new)
}

/// Runs a conversion from Lua, and refuses the handles that are not bodies.
pub(super) fn read_data(
    world: &World,
    convert: impl FnOnce(lua::Ids<'_>) -> Result<Value, Problem>,
) -> Result<Value, Problem> {
    let met_other = AtomicBool::new(false);
    let value = convert(&|it| {
        if !matches!(Handle::unpack(it), Handle::Body(_)) {
            met_other.store(true, Ordering::Relaxed);
        }
        handle::id(world, it)
    });
    if met_other.into_inner() {
        let problem = Problem::new("`npc.params` and `world` are not plain data");
        return Err(problem.help("copy what is needed into a table, with `pairs` if need be"));
    }
    value
}
