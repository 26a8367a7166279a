//! Frozen tables: how they are named, read, and in a few cases changed.
//!
//! See [`guard`](super::guard) for their layout. Most have a name, their path from a module, by which
//! errors and saves refer to them.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex};

use mlua::{Lua, Table, Value, WeakLua};
use rustc_hash::FxHashMap;

pub(super) use super::guard::{CONTENTS, OPEN, ORIGINAL, STEP, address, key, set_field, set_open};
pub(crate) use super::guard::{contents, is_frozen};
use super::item::{Item, Returned, StackIndex};
use super::library_state::LibraryState;
use super::raw::{Frame, FrozenAddresses, Operator};
use super::sharing::lock;
use super::undo_log::{SandboxChange, UndoLog};

/// How the refusal of a change ends.
pub(super) const CONSTANT: &str = "it is constant once scripts have loaded";
/// The metamethod that would show when garbage is collected, and its refusal.
pub(super) const FINALIZER: &str = "__gc";
pub(super) const NO_FINALIZERS: &str =
    "scripts cannot use `__gc`, since the collector's timing differs between runs";

/// Starts the name of a constant function, so that it never takes a table's.
pub(super) const FUNCTION: &str = "function ";

/// What is known of the frozen tables, and of the functions that loading left behind.
pub(super) struct FrozenTables {
    lua: WeakLua,
    /// From contents to their frozen table.
    owners: Table,
    pub addresses: FrozenAddresses,
    pub undo_log: UndoLog,
    pub by_name: BTreeMap<Arc<str>, Value>,
    pub by_address: FxHashMap<usize, Arc<str>>,
    /// Classes whose constructor has run `self.__index = self`, which a save therefore holds.
    pub self_indexed: BTreeSet<Arc<str>>,
    pub library_state: LibraryState,
}

impl FrozenTables {
    pub fn new(lua: &Lua, owners: Table) -> Self {
        Self {
            lua: lua.weak(),
            owners,
            addresses: FrozenAddresses::default(),
            undo_log: UndoLog::default(),
            by_name: BTreeMap::new(),
            by_address: FxHashMap::default(),
            self_indexed: BTreeSet::new(),
            library_state: LibraryState::default(),
        }
    }

    /// Gives a table or a function its name, or takes the name away.
    pub fn set_named(&mut self, name: &Arc<str>, value: &Value, named: bool) {
        let address = value.to_pointer().addr();
        if named {
            self.by_name.insert(name.clone(), value.clone());
            self.by_address.insert(address, name.clone());
            self.addresses.extend(value.is_function().then_some((address, true)));
        } else {
            self.by_name.remove(name);
            self.by_address.remove(&address);
            self.addresses.remove(&address);
        }
    }

    /// Lists a frozen table, or takes it off the list so that it can be collected.
    pub fn set_listed(&mut self, table: &Table, listed: bool) -> mlua::Result<()> {
        let contents = contents(table);
        let named = self.by_address.contains_key(&address(table));
        for address in [address(table), address(&contents)] {
            if listed {
                self.addresses.insert(address, named);
            } else {
                self.addresses.remove(&address);
            }
        }
        self.owners.raw_set(contents, listed.then_some(table))
    }

    /// Makes the class of this name its own `__index`, unless it has one.
    pub fn index_by_itself(&mut self, name: &str) -> mlua::Result<()> {
        let Some((name, Value::Table(class))) = self.by_name.get_key_value(name) else {
            return Ok(());
        };
        let (name, class) = (name.clone(), class.clone());
        let key = Value::String(self.lua.upgrade().create_string("__index")?);
        if contents(&class).raw_get::<Value>(&key)?.is_nil() {
            self.write(class.clone(), key, Value::Table(class))?;
        }
        self.note_self_indexed(name);
        Ok(())
    }

    /// Takes the libraries' state out of roots that have been loaded or restored.
    pub fn adopt_library_state(&mut self, lua: &Lua, roots: &Table) -> mlua::Result<()> {
        self.library_state.adopt_from(lua, &self.by_address, roots)
    }

    fn note_self_indexed(&mut self, name: Arc<str>) {
        if self.self_indexed.insert(name.clone()) {
            self.undo_log.record(SandboxChange::SelfIndexed(name));
        }
    }

    /// Changes a field of a frozen table, in a way that a rollback can undo.
    fn write(&mut self, table: Table, key: Value, new: Value) -> mlua::Result<()> {
        let old = contents(&table).raw_get(&key)?;
        set_field(&table, &key, &new)?;
        self.undo_log.record(SandboxChange::Field { table, key, old, new });
        Ok(())
    }
}

/// The refusal of a change to a variable or a field.
pub(super) fn refusal(what: &str) -> String {
    format!("cannot change {what}: {CONSTANT}")
}

/// How an error refers to a frozen table, or to one of its fields.
pub(super) fn describe_target(
    frame: &Frame,
    names: &FrozenTables,
    table: StackIndex,
    key: Option<StackIndex>,
) -> String {
    let Item::Table(address) = frame.item(table) else { return "this value".into() };
    let Some(name) = names.by_address.get(&address) else { return "this table".into() };
    let step = key.and_then(|key| super::key_order::TableKey::of(frame.item(key)));
    let path = format!("{name}{}", step.map(|step| step.to_string()).unwrap_or_default());
    let is_variable = |(module, _): &(&str, &str)| !module.contains(['[', '(']);
    match (path.strip_prefix("_G."), path.split_once(':').filter(is_variable)) {
        (Some(global), _) => format!("the global `{global}`"),
        (_, Some((_, variable))) => format!("`{variable}`"),
        _ => format!("`{path}`"),
    }
}

/// `table[key] = value` on a frozen table.
pub(super) fn assign(frame: &mut Frame, names: &Mutex<FrozenTables>) -> Result<Returned, String> {
    let (table, key, value) = (frame.arg(1), frame.arg(2), frame.arg(3));
    let contents = frame.contents(table);
    let absent = frame.is_nil(frame.raw_get(contents, key));
    match frame.metatable(table).filter(|_| absent).map(|guard| frame.raw_field(guard, ORIGINAL)) {
        Some(original) if frame.is_table(original) => {
            let handler = frame.raw_field(frame.contents(original), "__newindex");
            match frame.item(handler) {
                Item::Nil => {}
                Item::Function(_) => {
                    return frame
                        .call_with(handler, &[table, key, value])
                        .map(|_| Returned::NOTHING);
                }
                _ => {
                    return frame
                        .operate(Operator::Set, &[handler, key, value])
                        .map(|_| Returned::NOTHING);
                }
            }
        }
        _ => {}
    }
    frame.truncate(value);
    raw_assign(frame, names).map(|()| Returned::NOTHING)
}

/// `rawset(table, key, value)` on a frozen table, with those as the frame's arguments.
pub(super) fn raw_assign(frame: &mut Frame, names: &Mutex<FrozenTables>) -> Result<(), String> {
    let (table, key, value) = (frame.arg(1), frame.arg(2), frame.arg(3));
    let (contents, guard) =
        (frame.contents(table), frame.metatable(table).unwrap_or(StackIndex::NIL));
    let old = frame.item(frame.raw_get(contents, key));
    let name = frame.bytes(key).unwrap_or_default();
    // A constructor commonly sets its class's metamethods again on every call.
    if name.starts_with(b"__") && old == frame.item(value) {
        return Ok(());
    }
    let mut names = lock(names);
    let is_class = name == b"__index" && old == Item::Nil && frame.item(value) == frame.item(table);
    let path = match frame.item(table) {
        Item::Table(address) => names.by_address.get(&address).cloned(),
        _ => None,
    };
    let is_kept =
        path.as_ref().is_some_and(|it| names.library_state.allows(it, name, frame.is_loading()));
    let class = path.filter(|_| is_class);
    let is_open = frame.is_loading() && !frame.is_nil(frame.raw_field(guard, OPEN));
    if class.is_none() && !is_open && !is_kept {
        return Err(refusal(&describe_target(frame, &names, table, Some(key))));
    }
    frame.check_key(key)?;
    if let Some(class) = class {
        names.note_self_indexed(class);
    }
    let lua = names.lua.upgrade();
    let [table, key, value] = [table, key, value].map(|slot| frame.export(&lua, slot));
    let table = table.as_table().expect("a frozen table").clone();
    let written = match is_kept {
        true => names.library_state.write(&lua, &table, key, value),
        false => names.write(table, key, value),
    };
    written.map_err(|error| error.to_string())
}
