//! The state that a library keeps for itself, such as a pool or a shared timer.
//!
//! A *library* is a module in a folder that is not a behaviour. The tables that only its functions
//! capture are frozen like the rest, but may be changed, and so may a class's `__super`. Each such
//! change is also written into one ordinary table, which is saved and rolled back with the heap.

use std::collections::BTreeSet;
use std::sync::Arc;

use mlua::{Lua, Table, Value};
use rustc_hash::FxHashMap;

use super::guard::{address, contents, is_frozen, set_field};
use super::{Sandbox, lock};

/// The field of the heap's roots that holds the changes, while the heap is copied.
const ROOT: &str = "libraries";
/// The field that class libraries move up the chain while a constructor runs.
const SUPER: &[u8] = b"__super";

/// The frozen tables' names, by address.
type Names = FxHashMap<usize, Arc<str>>;

#[derive(Default)]
pub(super) struct LibraryState {
    libraries: BTreeSet<String>,
    /// Each field that differs from what loading left: as it is, and as it was.
    changes: FieldValues,
    originals: FieldValues,
}

impl LibraryState {
    /// Call with what each module has returned, before it is frozen.
    pub fn note_module(&mut self, name: &str, value: &Value) {
        let states = value.as_table().and_then(|it| contents(it).raw_get::<Table>("states").ok());
        if name.contains('.') && states.is_none() {
            self.libraries.insert(name.into());
        }
    }

    /// Whether the frozen table of this name may have a field changed. `key` is empty unless it is text.
    pub fn allows(&self, table: &str, key: &[u8], is_loading: bool) -> bool {
        let is_own = table.split_once(':').is_some_and(|(it, _)| self.libraries.contains(it));
        key == SUPER || (is_own && !is_loading && !key.starts_with(b"__"))
    }

    pub fn write(&mut self, lua: &Lua, table: &Table, key: Value, new: Value) -> mlua::Result<()> {
        let original = match self.originals.get(table, &key)? {
            Some(original) => original,
            None => contents(table).raw_get(&key)?,
        };
        set_field(table, &key, &new)?;
        let differs = new != original || new.is_integer() != original.is_integer();
        self.originals.set(lua, table, &key, differs.then_some(original))?;
        self.changes.set(lua, table, &key, differs.then_some(new))
    }

    /// Makes every table as loading left it, and returns the changes.
    fn undo(&mut self) -> mlua::Result<FieldValues> {
        for (table, key, original) in std::mem::take(&mut self.originals).all()? {
            set_field(&table, &key, &original)?;
        }
        Ok(std::mem::take(&mut self.changes))
    }

    /// Takes `changes` in place of the present ones. Those that are not allowed, as after an edit,
    /// are dropped.
    fn adopt(&mut self, lua: &Lua, names: &Names, mut changes: FieldValues) -> mlua::Result<()> {
        self.undo()?;
        for (table, key, value) in changes.all()? {
            let text = key.as_string().map(|text| text.as_bytes().to_vec()).unwrap_or_default();
            let name = names.get(&address(&table)).filter(|_| is_frozen(&table));
            if name.is_some_and(|name| self.allows(name, &text, false)) {
                self.originals.set(lua, &table, &key, Some(contents(&table).raw_get(&key)?))?;
                set_field(&table, &key, &value)?;
            } else {
                changes.set(lua, &table, &key, None)?;
            }
        }
        self.changes = changes;
        Ok(())
    }

    /// Takes the changes out of roots that have been loaded or restored.
    pub fn adopt_from(&mut self, lua: &Lua, names: &Names, roots: &Table) -> mlua::Result<()> {
        let changes: Option<Table> = roots.raw_get(ROOT)?;
        roots.raw_set(ROOT, Value::Nil)?;
        self.adopt(lua, names, FieldValues(changes))
    }

    /// Runs `copy` while `roots` reaches the changes too.
    pub fn with_roots<R>(
        &self,
        roots: &Table,
        copy: impl FnOnce() -> mlua::Result<R>,
    ) -> mlua::Result<R> {
        let Some(changes) = &self.changes.0 else { return copy() };
        roots.raw_set(ROOT, changes)?;
        let result = copy();
        roots.raw_set(ROOT, Value::Nil).and(result)
    }
}

impl Sandbox {
    /// Runs `work` on the libraries as loading left them, and drops what it changes in them. It is
    /// for Lua that must neither depend on the run nor affect it.
    pub fn without_library_state<R>(&self, work: impl FnOnce() -> R) -> mlua::Result<R> {
        let changes = lock(&self.0.freezer.names).library_state.undo()?;
        let result = work();
        let names = &mut *lock(&self.0.freezer.names);
        names.library_state.adopt(self.lua(), &names.by_address, changes).map(|()| result)
    }
}

/// Values by table and key, as Lua tables: `values[table][key]`. There, `values[table]` itself
/// stands for nil. No table is left empty, so equal contents are saved alike.
#[derive(Default)]
struct FieldValues(Option<Table>);

impl FieldValues {
    fn fields(&self, table: &Table) -> mlua::Result<Option<Table>> {
        self.0.as_ref().map_or(Ok(None), |all| all.raw_get(table))
    }

    fn get(&self, table: &Table, key: &Value) -> mlua::Result<Option<Value>> {
        let Some(fields) = self.fields(table)? else { return Ok(None) };
        let stored: Option<Value> = fields.raw_get(key)?;
        Ok(stored.map(|stored| decode(&fields, stored)))
    }

    /// `None` takes the entry out.
    fn set(
        &mut self,
        lua: &Lua,
        table: &Table,
        key: &Value,
        value: Option<Value>,
    ) -> mlua::Result<()> {
        let fields = self.fields(table)?.map_or_else(|| lua.create_table(), Ok)?;
        let all = self.0.clone().map_or_else(|| lua.create_table(), Ok)?;
        let encode = |it: Value| if it.is_nil() { Value::Table(fields.clone()) } else { it };
        fields.raw_set(key, value.map(encode))?;
        all.raw_set(table, (!fields.is_empty()).then_some(&fields))?;
        self.0 = (!all.is_empty()).then_some(all);
        Ok(())
    }

    fn all(&self) -> mlua::Result<Vec<(Table, Value, Value)>> {
        let mut found = Vec::new();
        for entry in self.0.iter().flat_map(|all| all.pairs::<Table, Table>()) {
            let (table, fields) = entry?;
            fields.for_each(|key, stored| {
                found.push((table.clone(), key, decode(&fields, stored)));
                Ok(())
            })?;
        }
        Ok(found)
    }
}

fn decode(fields: &Table, stored: Value) -> Value {
    if stored.as_table() == Some(fields) { Value::Nil } else { stored }
}
