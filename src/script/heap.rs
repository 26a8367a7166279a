//! The Lua tables that belong to the game: each body's `memory` and `scratch`, and the copies of
//! table params that a script has looked at. Each is made on first use.

use mlua::{Lua, Table, Value};

use super::sandbox;
use crate::world::Serial;

/// The serial under which `world.memory` is kept.
pub(super) const WORLD: Serial = Serial(0);

/// One sort of table. Its number is a key of [`Heap::roots`], and is stored in saves.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Shelf {
    Memory = 1,
    Scratch = 2,
    Params = 3,
}

impl Shelf {
    pub const ALL: [Self; 3] = [Self::Memory, Self::Scratch, Self::Params];

    pub fn name(self) -> &'static str {
        match self {
            Self::Memory => "memory",
            Self::Scratch => "scratch",
            Self::Params => "params",
        }
    }
}

#[derive(Clone)]
pub(super) struct Heap {
    /// For each shelf, the tables by serial.
    pub roots: Table,
    /// The metatable of the points that the API gives.
    pub point: Table,
}

impl Heap {
    pub fn new(lua: &Lua, point: Table) -> mlua::Result<Self> {
        let shelves: mlua::Result<Vec<Table>> =
            Shelf::ALL.iter().map(|_| lua.create_table()).collect();
        Ok(Self { roots: lua.create_sequence_from(shelves?)?, point })
    }

    pub fn shelf(&self, shelf: Shelf) -> mlua::Result<Table> {
        self.roots.raw_get(shelf as u8)
    }

    pub fn get(&self, shelf: Shelf, serial: Serial) -> Option<Table> {
        self.shelf(shelf).and_then(|shelf| shelf.raw_get(serial.0)).ok()?
    }

    pub fn forget(&self, serial: Serial) -> mlua::Result<()> {
        Shelf::ALL.into_iter().try_for_each(|shelf| self.shelf(shelf)?.raw_set(serial.0, mlua::Nil))
    }

    /// Takes the shelves of a heap that was loaded from a save.
    pub fn adopt(&self, roots: &Table) -> mlua::Result<()> {
        Shelf::ALL.into_iter().try_for_each(|shelf| {
            self.roots.raw_set(shelf as u8, roots.raw_get::<Table>(shelf as u8)?)
        })
    }
}

/// A copy of every table that a value reaches, constants apart, with the same sharing.
pub(super) fn deep_copy(lua: &Lua, value: Value) -> mlua::Result<Value> {
    let (copies, mut unfilled) = (lua.create_table()?, Vec::new());
    let copy_of = |value: Value, unfilled: &mut Vec<(Table, Table)>| match value {
        Value::Table(table) if !sandbox::is_frozen(&table) => {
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
        for (key, value) in sandbox::entries(&table)? {
            copy.raw_set(key, copy_of(value, &mut unfilled)?)?;
        }
        let metatable = copy_of(table.metatable().map_or(Value::Nil, Value::Table), &mut unfilled)?;
        copy.set_metatable(metatable.as_table().cloned())?;
    }
    Ok(result)
}
