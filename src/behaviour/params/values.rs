//! One NPC's values for its params.

use std::borrow::Cow;
use std::sync::Arc;

use super::declaration::{Declarations, ParamId};
use super::route::{self, Waypoint};
use crate::behaviour::handle;
use crate::behaviour::memory::{Memory, OwnTable};
use crate::map::Grid;
use crate::math::Digest;
use crate::value::{Problem, Problems, Table, Value};
use crate::world::{Actor, World};

/// The values that differ from the defaults. A group shares them until one is written.
#[derive(Clone, Debug, Default)]
pub(crate) struct Params {
    own: Arc<Vec<(ParamId, Value)>>,
    pub copied: Copied,
}

/// The params of which a script may hold a Lua copy, which it can change at any time. It has a bit
/// for each, which some share if there are many.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Copied(u64);

impl Copied {
    /// Every param, or none.
    pub fn all(all: bool) -> Self {
        Self(if all { u64::MAX } else { 0 })
    }

    pub fn any(self) -> bool {
        self.0 != 0
    }

    pub fn add(&mut self, id: ParamId) {
        self.0 |= Self::bit(id);
    }

    #[inline]
    fn has(self, id: ParamId) -> bool {
        self.0 & Self::bit(id) != 0
    }

    #[inline]
    fn bit(id: ParamId) -> u64 {
        1 << (id.index() % 64)
    }
}

impl Params {
    /// Checks a table of values against the declarations.
    pub fn read(
        given: &Table,
        declared: &Declarations,
        world: &World,
        grid: &Grid,
    ) -> Result<Self, Problems> {
        let (mut params, mut problems) = (Self::default(), Problems::new());
        for (name, value) in given.iter() {
            let id = declared.find(name).map_err(|problem| problem.under(name.as_str()));
            match id.and_then(|id| declared.get(id).check(value, world, grid).map(|()| id)) {
                Ok(id) => params.set(id, value.clone()),
                Err(problem) => problems.push(problem.under("params")),
            }
        }
        if problems.is_empty() { Ok(params) } else { Err(problems) }
    }

    /// The value as it was set, whatever a script has done to its copy.
    #[inline]
    pub fn get<'a>(&'a self, declared: &'a Declarations, id: ParamId) -> &'a Value {
        let own = self.own.iter().find(|(own, _)| *own == id);
        own.map_or(&declared.get(id).default, |(_, value)| value)
    }

    /// Nil brings the default back.
    pub fn set(&mut self, id: ParamId, value: Value) {
        let own = Arc::make_mut(&mut self.own);
        own.retain(|(other, _)| *other != id);
        if value != Value::Nil {
            own.reserve_exact(1);
            own.insert(own.partition_point(|(other, _)| *other < id), (id, value));
        }
    }

    pub fn has_same_values(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.own, &other.own) || self.own == other.own
    }

    pub fn digest(&self, declared: &Declarations, so_far: Digest) -> Digest {
        self.own
            .iter()
            .fold(so_far, |digest, (id, value)| value.digest(digest.text(&declared.get(*id).name)))
    }

    /// The values that differ from the defaults, by name.
    pub fn to_table(&self, declared: &Declarations) -> Table {
        self.own.iter().map(|(id, value)| (declared.get(*id).name.clone(), value.clone())).collect()
    }
}

/// Reads one NPC's params as they are now, with whatever its script has done to its copies.
#[derive(Clone, Copy)]
pub(crate) struct ParamView<'a> {
    pub declared: &'a Declarations,
    pub own: &'a Params,
    pub actor: Actor,
    pub memory: &'a Memory,
    pub world: &'a World,
}

impl<'a> ParamView<'a> {
    #[inline]
    pub fn get(&self, id: ParamId) -> Result<Cow<'a, Value>, Problem> {
        let value = self.own.get(self.declared, id);
        if self.own.copied.has(id) && value.nests() {
            let changed = self.changed_copy(id, value);
            return changed.map_or(Ok(Cow::Borrowed(value)), |copy| copy.map(Cow::Owned));
        }
        Ok(Cow::Borrowed(value))
    }

    /// The script's copy of a table, if it has one that may differ from `value`.
    fn changed_copy(&self, id: ParamId, value: &Value) -> Option<Result<Value, Problem>> {
        let (name, world) = (&self.declared.get(id).name, self.world);
        self.memory.view((OwnTable::Params, self.actor.serial), name, |copy| {
            (copy.is_table() && !copy.holds(value))
                .then(|| copy.to_value(&|it| handle::id(world, it)))
        })
    }

    /// Every param by name. One that is no longer plain data is nil.
    pub fn to_table(self) -> Table {
        let value = |id| self.get(id).unwrap_or_default().into_owned();
        self.declared.iter().map(|(id, param)| (param.name.clone(), value(id))).collect()
    }

    /// The stops of the param `waypoints`, if there is one.
    pub fn waypoints(&self) -> Result<Vec<Waypoint>, Problem> {
        let mut all = Vec::new();
        if let Some(id) = self.declared.named("waypoints") {
            route::each_waypoint(&*self.get(id)?, &self.world.map, &mut |waypoint| {
                all.push(waypoint);
                Ok(())
            })?;
        }
        Ok(all)
    }
}
