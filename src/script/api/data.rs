//! Plain data on its way into Lua and out again.

use std::cell::Cell;

use mlua::Lua;

use super::{Handle, body_handle};
use crate::script::{Stage, sandbox};
use crate::value::{Name, Problem, Value};

impl Stage {
    /// The id of a handle's body, if it is still in the world.
    pub(in crate::script) fn handle_id(&self, handle: usize) -> Option<Name> {
        let Handle::Body(serial) = Handle::unpack(handle) else { return None };
        Some(self.world.roster.id(self.world.roster.by_serial(serial)?).clone())
    }

    /// Runs a conversion from Lua, and refuses the handles that are not bodies.
    pub(super) fn read_data(
        &self,
        convert: impl FnOnce(&dyn Fn(usize) -> Option<Name>) -> Result<Value, Problem>,
    ) -> Result<Value, Problem> {
        let strange = Cell::new(false);
        let value = convert(&|handle| {
            strange.set(strange.get() || !matches!(Handle::unpack(handle), Handle::Body(_)));
            self.handle_id(handle)
        });
        if strange.get() {
            let problem = Problem::new("`npc.params` and `world` are not plain data");
            return Err(problem.help("copy what is needed into a table, with `pairs` if need be"));
        }
        value
    }

    /// Bodies become handles, and pairs of numbers points.
    pub(in crate::script) fn to_lua(&self, lua: &Lua, value: &Value) -> mlua::Result<mlua::Value> {
        let made =
            sandbox::from_value(lua, value, &|id| self.world.roster.by_id(id).map(body_handle))?;
        self.mark_points(value, &made).map(|()| made)
    }

    fn mark_points(&self, value: &Value, made: &mlua::Value) -> mlua::Result<()> {
        let nests = |value: &Value| matches!(value, Value::List(_) | Value::Table(_));
        match (value, made.as_table()) {
            (_, Some(made)) if value.as_vec2().is_some() => {
                made.set_metatable(Some(sandbox::contents(&self.heap.point)))
            }
            (Value::List(items), Some(made)) => {
                (items.iter().zip(1..).filter(|(item, _)| nests(item)))
                    .try_for_each(|(item, index)| self.mark_points(item, &made.raw_get(index)?))
            }
            (Value::Table(table), Some(made)) => (table.iter().filter(|(_, item)| nests(item)))
                .try_for_each(|(key, item)| self.mark_points(item, &made.raw_get(key.as_str())?)),
            _ => Ok(()),
        }
    }
}
