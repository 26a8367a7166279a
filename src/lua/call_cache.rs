//! What the library remembers during one call. It is cleared when the call ends, so that a resumed
//! run, which starts without it, does the same work and gets the same answers.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};

use mlua::{Lua, Table, Value};
use rustc_hash::FxHashMap;

use super::item::{Item, Returned};
use super::key_order::{OwnedKey, TableKey};
use super::raw::{Frame, native};
use super::sharing::lock;

/// The sorted keys of large tables that `next` is going through, by the table's address.
pub(super) type SortedKeyCache = Arc<Mutex<FxHashMap<usize, BTreeSet<OwnedKey>>>>;

pub(super) struct CallCache {
    pub key_cache: SortedKeyCache,
    /// Has as its keys the tables that `next` has met, which keeps their addresses their own.
    pub visited: Table,
    /// The hidden metatable of a table in `key_cache` that has no other. It reports new keys.
    pub key_watcher: Table,
    /// The tables and functions among the keys in `key_cache`, by age.
    pub objects: Table,
    /// The number that `tostring` has given each object, and at 1 the last such number.
    pub labels: Table,
}

impl CallCache {
    pub fn new(lua: &Lua) -> mlua::Result<Self> {
        let key_cache = SortedKeyCache::default();
        let shared = key_cache.clone();
        let insert =
            native(lua, &[], move |frame| insert(frame, &shared).map(|()| Returned::NOTHING))?;
        let key_watcher = lua.create_table_from([("__newindex", insert)])?;
        Ok(Self {
            key_cache,
            visited: lua.create_table()?,
            key_watcher,
            objects: lua.create_table()?,
            labels: lua.create_table()?,
        })
    }

    pub fn clear(&self) -> mlua::Result<()> {
        lock(&self.key_cache).clear();
        self.visited.for_each(|table: Table, _: Value| {
            let watched = table.metatable().is_some_and(|metatable| metatable == self.key_watcher);
            if watched { table.set_metatable(None) } else { Ok(()) }
        })?;
        self.visited.clear()?;
        self.objects.clear()?;
        self.labels.clear()
    }
}

/// `rawset` with the frame's arguments, on a table that may be in `key_cache`.
pub(super) fn insert(frame: &mut Frame, key_cache: &SortedKeyCache) -> Result<(), String> {
    let (table, key) = (frame.arg(1), frame.arg(2));
    frame.raw_set(table, key, frame.arg(3))?;
    let mut key_cache = lock(key_cache);
    if let Item::Table(address) = frame.item(table)
        && let Some(order) = key_cache.get_mut(&address)
    {
        // Lua stores a whole float as an integer.
        match TableKey::of(frame.integer(key).map_or(frame.item(key), Item::Int)) {
            Some(key) => _ = order.insert(key.to_owned_key()),
            None => _ = key_cache.remove(&address),
        }
    }
    Ok(())
}
