//! What the library remembers during one call. It is cleared when the call ends, so that a resumed
//! run, which starts without it, does the same work and gets the same answers.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};

use mlua::{Lua, Table, Value};
use rustc_hash::FxHashMap;

use super::item::{Item, Returned};
use super::key_list::KeyList;
use super::key_order::{OwnedKey, TableKey};
use super::raw::{Frame, native};
use super::sharing::lock;

/// The keys that have been set in a table since `next` listed it, by the table's address.
pub(super) type AddedKeys = Arc<Mutex<FxHashMap<usize, BTreeSet<OwnedKey>>>>;

pub(super) struct CallCache {
    pub added: AddedKeys,
    /// For each large table that `next` has met, `true` or the list of its keys. This also keeps
    /// their addresses their own.
    pub visited: Table,
    /// The hidden metatable of a listed table that has no other. It reports new keys.
    pub key_watcher: Table,
    /// The number that `tostring` has given each object, and at 1 the last such number.
    pub labels: Table,
}

impl CallCache {
    pub fn new(lua: &Lua) -> mlua::Result<Self> {
        let added = AddedKeys::default();
        let shared = added.clone();
        let visited = lua.create_table()?;
        let insert = native(lua, &[Value::Table(visited.clone())], move |frame| {
            insert(frame, &shared).map(|()| Returned::NOTHING)
        })?;
        let key_watcher = lua.create_table_from([("__newindex", insert)])?;
        Ok(Self { added, visited, key_watcher, labels: lua.create_table()? })
    }

    pub fn clear(&self) -> mlua::Result<()> {
        lock(&self.added).clear();
        self.visited.for_each(|table: Table, _: Value| {
            let watched = table.metatable().is_some_and(|metatable| metatable == self.key_watcher);
            if watched { table.set_metatable(None) } else { Ok(()) }
        })?;
        self.visited.clear()?;
        self.labels.clear()
    }
}

/// `rawset` with the frame's arguments, on a table that `next` may have listed. The first upvalue
/// must be [`CallCache::visited`].
pub(super) fn insert(frame: &mut Frame, added: &AddedKeys) -> Result<(), String> {
    let (table, key, visited) = (frame.arg(1), frame.arg(2), frame.upvalue(0));
    frame.raw_set(table, key, frame.arg(3))?;
    let keys = KeyList(frame.raw_get(visited, table));
    if let Item::Table(address) = frame.item(table)
        && frame.is_table(keys.0)
    {
        keys.note_added(frame);
        // Lua stores a whole float as an integer.
        match TableKey::of(frame.integer(key).map_or(frame.item(key), Item::Int)) {
            Some(key) => _ = lock(added).entry(address).or_default().insert(key.to_owned_key()),
            None => frame.raw_set(visited, table, frame.push(true))?,
        }
    }
    Ok(())
}
