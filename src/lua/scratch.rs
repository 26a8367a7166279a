//! What the library remembers during one call. It is cleared when the call ends, so that a resumed
//! run, which starts without it, does the same work and gets the same answers.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};

use mlua::{Lua, Table, Value};
use rustc_hash::FxHashMap;

use super::frame::{Item, Returned};
use super::lock;
use super::order::{Key, OwnedKey};
use super::raw::{Frame, native};

/// The sorted keys of large tables that `next` is going through, by the table's address.
pub(super) type Orders = Arc<Mutex<FxHashMap<usize, BTreeSet<OwnedKey>>>>;

pub(super) struct Scratch {
    pub orders: Orders,
    /// Has as its keys the tables that `next` has met, which keeps their addresses their own.
    pub visited: Table,
    /// The hidden metatable of a table in `orders` that has no other. It reports new keys.
    pub watcher: Table,
    /// The number that `tostring` has given each object, and at 1 the last such number.
    pub labels: Table,
}

impl Scratch {
    pub fn new(lua: &Lua) -> mlua::Result<Self> {
        let orders = Orders::default();
        let shared = orders.clone();
        let insert =
            native(lua, &[], move |frame| insert(frame, &shared).map(|()| Returned::NOTHING))?;
        let watcher = lua.create_table_from([("__newindex", insert)])?;
        Ok(Self { orders, visited: lua.create_table()?, watcher, labels: lua.create_table()? })
    }

    pub fn clear(&self) -> mlua::Result<()> {
        lock(&self.orders).clear();
        self.visited.for_each(|table: Table, _: Value| {
            let watched = table.metatable().is_some_and(|metatable| metatable == self.watcher);
            if watched { table.set_metatable(None) } else { Ok(()) }
        })?;
        self.visited.clear()?;
        self.labels.clear()
    }
}

/// `rawset` with the frame's arguments, on a table that may be in `orders`.
pub(super) fn insert(frame: &mut Frame, orders: &Orders) -> Result<(), String> {
    let (table, key) = (frame.arg(1), frame.arg(2));
    frame.raw_set(table, key, frame.arg(3))?;
    let mut orders = lock(orders);
    if let Item::Table(address) = frame.item(table)
        && let Some(order) = orders.get_mut(&address)
    {
        // Lua stores a whole float as an integer.
        match Key::of(frame.integer(key).map_or(frame.item(key), Item::Int)) {
            Some(key) => _ = order.insert(key.to_owned_key()),
            None => _ = orders.remove(&address),
        }
    }
    Ok(())
}
