//! The Lua tables that belong to the game: each body's `memory` and `scratch`, and the copies of
//! table params that a script has looked at. Each is made on first use.

use mlua::{Lua, Table};

use super::handle;
use crate::lua::{self, View};
use crate::value::Value;
use crate::world::{Serial, World};

/// The serial under which `world.memory` is kept.
pub(crate) const WORLD: Serial = Serial(0);

/// One sort of table. Its number is a key of [`Memory::roots`], and is stored in saves.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum OwnTable {
    Memory = 1,
    Scratch = 2,
    Params = 3,
}

impl OwnTable {
    pub const ALL: [Self; 3] = [Self::Memory, Self::Scratch, Self::Params];

    pub fn name(self) -> &'static str {
        match self {
            Self::Memory => "memory",
            Self::Scratch => "scratch",
            Self::Params => "params",
        }
    }
}

/// Refers to tables in the Lua state, so a clone shares them.
#[derive(Clone)]
pub(crate) struct Memory {
    roots: Table,
    point: Table,
}

impl Memory {
    pub fn new(lua: &Lua, point: Table) -> mlua::Result<Self> {
        let sorts: mlua::Result<Vec<Table>> =
            OwnTable::ALL.iter().map(|_| lua.create_table()).collect();
        Ok(Self { roots: lua.create_sequence_from(sorts?)?, point })
    }

    /// For each sort of table, the tables by serial. It reaches all that a script can change.
    pub fn roots(&self) -> &Table {
        &self.roots
    }

    /// The metatable of the points that scripts are given.
    pub fn point_metatable(&self) -> &Table {
        &self.point
    }

    pub fn get(&self, sort: OwnTable, serial: Serial) -> Option<Table> {
        self.all(sort).and_then(|all| all.raw_get(serial.0)).ok()?
    }

    /// Lends a field of one table to `read`. It is nil if the table has not been made.
    #[inline]
    pub fn view<R>(
        &self,
        (sort, serial): (OwnTable, Serial),
        field: &str,
        read: impl FnOnce(View<'_>) -> R + Send,
    ) -> R {
        lua::view(&self.roots, |roots| read(roots.get(sort as i64).get(serial.0).get(field)))
    }

    pub fn forget(&self, serial: Serial) -> mlua::Result<()> {
        OwnTable::ALL.into_iter().try_for_each(|sort| self.all(sort)?.raw_set(serial.0, mlua::Nil))
    }

    /// Takes the tables of roots that were loaded from a save.
    pub fn adopt(&self, roots: &Table) -> mlua::Result<()> {
        let adopt = |sort| self.roots.raw_set(sort as u8, roots.raw_get::<Table>(sort as u8)?);
        OwnTable::ALL.into_iter().try_for_each(adopt)
    }

    /// One table as plain data, with words for what is not. Empty if it has not been made.
    pub fn describe(&self, sort: OwnTable, serial: Serial, world: &World) -> Value {
        let describe =
            |table| lua::describe(&mlua::Value::Table(table), &|it| handle::id(world, it));
        self.get(sort, serial).map_or_else(|| crate::value::Table::default().into(), describe)
    }

    /// Plain data for a script: bodies become handles, and pairs of numbers points.
    pub fn to_lua(&self, lua: &Lua, value: &Value, world: &World) -> mlua::Result<mlua::Value> {
        lua::from_value(lua, value, &|id| handle::of_id(world, id), Some(&self.point))
    }

    fn all(&self, sort: OwnTable) -> mlua::Result<Table> {
        self.roots.raw_get(sort as u8)
    }
}

/// A copy of every table that a value reaches, constants apart, with the same sharing.
pub(crate) fn deep_copy(lua: &Lua, value: mlua::Value) -> mlua::Result<mlua::Value> {
    use mlua::Value;
    let (copies, mut unfilled) = (lua.create_table()?, Vec::new());
    let copy_of = |value: Value, unfilled: &mut Vec<(Table, Table)>| match value {
        Value::Table(table) if !lua::is_frozen(&table) => {
            if copies.raw_get::<Value>(&table)?.is_nil() {
                let copy = lua.create_table()?;
                copies.raw_set(&table, &copy)?;
                unfilled.push((table.clone(), copy));
            }
            copies.raw_get(table)
        }
        other => Ok(other),
    };
    let result = copy_of(value, &mut unfilled)?;
    while let Some((table, copy)) = unfilled.pop() {
        for (key, value) in lua::entries(&table)? {
            copy.raw_set(copy_of(key, &mut unfilled)?, copy_of(value, &mut unfilled)?)?;
        }
        let metatable = copy_of(table.metatable().map_or(Value::Nil, Value::Table), &mut unfilled)?;
        copy.set_metatable(metatable.as_table().cloned())?;
    }
    Ok(result)
}
