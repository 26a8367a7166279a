//! The layout of a frozen table.
//!
//! A frozen table is an empty proxy, so that every write meets its `__newindex`. Its *contents* are
//! in a hidden table, which is the `__index` of the table's own *guard* metatable. When a script
//! uses a frozen table as a metatable, Lua is given the contents instead.

use mlua::{Table, Value};

use super::item::{Item, handle};

// The keys of a guard metatable, which no script can make.
/// The frozen table's contents.
pub(super) const CONTENTS: Item = Item::Handle(usize::MAX);
/// The metatable that it had before it was frozen.
pub(super) const ORIGINAL: Item = Item::Handle(usize::MAX - 1);
/// Set if a loading module may add to it.
pub(super) const OPEN: Item = Item::Handle(usize::MAX - 2);
/// The iterator that `pairs` gives for it, once that has been made.
pub(super) const STEP: Item = Item::Handle(usize::MAX - 3);

pub(super) fn address(table: &Table) -> usize {
    table.to_pointer().addr()
}

/// One of the keys of a guard metatable, for mlua.
pub(super) fn key(item: Item) -> Value {
    if let Item::Handle(id) = item { Value::LightUserData(handle(id)) } else { Value::Nil }
}

fn frozen_contents(table: &Table) -> Option<Table> {
    table.metatable()?.raw_get(key(CONTENTS)).ok()?
}

pub(crate) fn is_frozen(table: &Table) -> bool {
    frozen_contents(table).is_some()
}

/// The table to read with mlua's raw methods: this one, or a frozen one's contents, which must be
/// neither changed nor given to a script.
pub(crate) fn contents(table: &Table) -> Table {
    frozen_contents(table).unwrap_or_else(|| table.clone())
}

/// Sets a field of a table, even if it is frozen.
pub(super) fn set_field(table: &Table, field: &Value, value: &Value) -> mlua::Result<()> {
    if let Some(guard) = table.metatable().filter(|_| is_frozen(table)) {
        guard.raw_set(key(STEP), Value::Nil)?;
    }
    contents(table).raw_set(field, value)
}

/// Sets whether a loading module may add to the frozen table that has this guard metatable.
pub(super) fn set_open(guard: &Table, open: bool) -> mlua::Result<()> {
    guard.raw_set(key(OPEN), open.then_some(true))
}
