//! Makes constant whatever loading leaves behind, since a save would not hold changes to it.
//! See [`guard`](super::guard) for what a frozen table is.

use std::collections::{BTreeMap, VecDeque};
use std::sync::{Arc, Mutex};

use mlua::{Function, Lua, Table, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::call_site::CallSite;
use super::frozen::{
    CONTENTS, FINALIZER, FUNCTION, FrozenTables, NO_FINALIZERS, OPEN, ORIGINAL, address, assign,
    contents, is_frozen, key, set_open,
};
use super::key_list::entries;
use super::key_order::step_text;
use super::raw::{native, with_frame};
use super::rewrite;
use super::sharing::lock;
use super::undo_log::SandboxChange;

/// The library's tables, which a module that loads late may extend as an early one can.
const OPEN_TABLES: [&str; 4] = ["math", "string", "table", "utf8"];
/// Bytes in a constant's name. One that lies deeper has none, so a save cannot refer to it.
const LONGEST_NAME: usize = 400;

/// What has been loaded since the last freeze.
#[derive(Default)]
pub(super) struct Unfrozen {
    /// Native values, whose `__index` functions are trusted with the contents.
    pub provided: Vec<(String, Value)>,
    pub modules: BTreeMap<String, Value>,
    /// Chunks that assign no global, and so can read the globals' contents directly.
    pub readers: Vec<Function>,
}

pub(super) struct Freezer {
    pub names: Arc<Mutex<FrozenTables>>,
    /// From contents to their frozen table.
    pub owners: Table,
    /// `package.preload`, which is open as the library's tables are.
    pub preload: Table,
    /// The `__newindex` of every guard metatable.
    refuse_write: Function,
    /// Makes an `__index` function see the frozen table rather than its contents.
    bind_index: Function,
}

impl Freezer {
    pub fn new(lua: &Lua) -> mlua::Result<Self> {
        let owners = lua.create_table()?;
        #[allow(clippy::arc_with_non_send_sync, reason = "it is both with the `send` feature")]
        let names = Arc::new(Mutex::new(FrozenTables::new(lua, owners.clone())));
        let shared = names.clone();
        let refuse_write = native(lua, &[], move |frame| assign(frame, &shared))?;
        let bind_index =
            "local index, owner = ... return function(_, key) return index(owner, key) end";
        let bind_index = lua.load(bind_index).set_name("=sandbox").into_function()?;
        Ok(Self { names, owners, preload: lua.create_table()?, refuse_write, bind_index })
    }

    pub fn freeze(&self, lua: &Lua, batch: Unfrozen) -> mlua::Result<()> {
        let globals = lua.globals();
        let library = OPEN_TABLES.iter().flat_map(|name| contents(&globals).raw_get(*name));
        let open: Vec<Table> = library.chain([globals.clone(), self.preload.clone()]).collect();
        let strings = lua.type_metatable::<mlua::LuaString>().expect("the string library is open");

        let mut walk = FreezeWalk::new(lua, self);
        batch.provided.iter().for_each(|(name, value)| walk.reach(value, Some(name.clone())));
        walk.finish_tables()?;
        let trusted = walk.found.len();
        for (name, value) in &batch.modules {
            lock(&self.names).library_state.note_module(name, value);
            walk.reach(value, Some(name.clone()));
        }
        walk.reach(&Value::Table(globals.clone()), Some("_G".into()));
        walk.reach(&Value::Table(strings.clone()), Some("getmetatable(\"\")".into()));
        for table in open.iter().filter(|table| is_frozen(table)) {
            let name = lock(&self.names).by_address.get(&address(table)).cloned();
            walk.reach_fields(&contents(table), name.as_deref())?;
        }
        walk.finish()?;

        let guards = walk.found.iter().map(|table| self.make_proxy(lua, table));
        let guards = guards.collect::<mlua::Result<Vec<_>>>()?;
        for (index, (table, guard)) in walk.found.iter().zip(&guards).enumerate() {
            self.inherit(lua, table, guard, index < trusted)?;
        }
        for guard in open.iter().filter_map(Table::metatable) {
            if !guard.raw_get::<bool>(key(OPEN))? {
                set_open(&guard, true)?;
                lock(&self.names).undo_log.record(SandboxChange::Opened(guard));
            }
        }
        lua.set_type_metatable::<mlua::LuaString>(Some(contents(&strings)));
        with_frame(lua, |frame| {
            let fast = frame.import(lua, &Value::Table(contents(&globals)));
            for reader in batch.readers {
                let reader = frame.import(lua, &Value::Function(reader));
                frame.set_captured(reader, 1, fast);
                frame.truncate(fast);
            }
        })
    }

    /// Moves a table's contents out, and returns its guard metatable.
    fn make_proxy(&self, lua: &Lua, table: &Table) -> mlua::Result<Table> {
        let contents = lua.create_table_with_capacity(table.raw_len(), 0)?;
        table.for_each(|key: Value, value: Value| contents.raw_set(key, value))?;
        table.clear()?;
        let guard = lua.create_table_with_capacity(0, 4)?;
        guard.raw_set("__index", &contents)?;
        guard.raw_set("__newindex", &self.refuse_write)?;
        guard.raw_set(key(CONTENTS), contents)?;
        guard.raw_set(key(ORIGINAL), self.visible_metatable(table)?)?;
        table.set_metatable(Some(guard.clone()))?;
        let mut names = lock(&self.names);
        names.set_listed(table, true)?;
        names.undo_log.record(SandboxChange::Frozen(table.clone()));
        Ok(guard)
    }

    /// Gives a frozen table the behaviour of its old metatable, which is frozen too by now.
    fn inherit(&self, lua: &Lua, table: &Table, guard: &Table, trusted: bool) -> mlua::Result<()> {
        let Some(original) = guard.raw_get::<Option<Table>>(key(ORIGINAL))? else { return Ok(()) };
        let mut methods = contents(&original);
        if !methods.raw_get::<Value>(FINALIZER)?.is_nil() {
            return Err(mlua::Error::runtime(NO_FINALIZERS));
        }
        methods.for_each(|name: Value, method: Value| {
            let wanted = name.as_string().is_some_and(|name| {
                let name = name.as_bytes();
                name.starts_with(b"__") && name != b"__index" && name != b"__newindex"
            });
            if wanted { guard.raw_set(name, method) } else { Ok(()) }
        })?;
        if let (Value::Function(index), false) = (methods.raw_get("__index")?, trusted) {
            let index: Function = self.bind_index.call((index, table))?;
            methods = lua.create_table_from([("__index", index)])?;
        }
        contents(table).set_metatable(Some(methods))
    }

    /// The metatable that a script gave a table that is not frozen.
    fn visible_metatable(&self, table: &Table) -> mlua::Result<Option<Table>> {
        let Some(metatable) = table.metatable() else { return Ok(None) };
        Ok(self.owners.raw_get::<Option<Table>>(&metatable)?.or(Some(metatable)))
    }
}

/// Finds the tables to freeze, names them and the functions, and seals captured variables on the way. Fields come
/// before captured variables, and near before far, so that a name survives most edits.
struct FreezeWalk<'a> {
    lua: &'a Lua,
    freezer: &'a Freezer,
    seen: FxHashSet<usize>,
    found: Vec<Table>,
    tables: VecDeque<(Table, Option<Arc<str>>)>,
    functions: VecDeque<(Function, bool)>,
    /// Tables that hold something which no key names, such as a set of functions. That is named
    /// by its position, but only if there is no better way to it.
    sets: VecDeque<(Table, Option<String>)>,
    /// How many constants have asked for each name.
    wanted: FxHashMap<String, u32>,
}

impl<'a> FreezeWalk<'a> {
    fn new(lua: &'a Lua, freezer: &'a Freezer) -> Self {
        Self {
            lua,
            freezer,
            seen: FxHashSet::default(),
            found: Vec::new(),
            tables: VecDeque::new(),
            functions: VecDeque::new(),
            sets: VecDeque::new(),
            wanted: FxHashMap::default(),
        }
    }

    fn reach(&mut self, value: &Value, name: Option<String>) {
        let address = value.to_pointer().addr();
        if !is_object(value) || !self.seen.insert(address) {
            return;
        }
        let is_short = |name: &String| name.len() <= LONGEST_NAME;
        match value {
            Value::Function(function) => {
                self.functions.push_back((function.clone(), name.is_some()));
                let is_new = !lock(&self.freezer.names).by_address.contains_key(&address);
                if let Some(name) = name.filter(|name| is_new && is_short(name)) {
                    self.register(value, format!("{FUNCTION}{name}"));
                }
            }
            Value::Table(table) if !is_frozen(table) && !self.is_contents(table) => {
                let name = name.filter(is_short).map(|name| self.register(value, name));
                self.found.push(table.clone());
                self.tables.push_back((table.clone(), name));
            }
            _ => return,
        }
        with_frame(self.lua, |frame| frame.age_as_constant(frame.import(self.lua, value)))
            .expect("a module has just run, so the stack has room");
    }

    fn is_contents(&self, table: &Table) -> bool {
        self.freezer.owners.raw_get(table).unwrap_or(false)
    }

    fn register(&mut self, value: &Value, wanted: String) -> Arc<str> {
        let mut names = lock(&self.freezer.names);
        let mut name: Arc<str> = wanted.as_str().into();
        while names.by_name.contains_key(&name) {
            let count = self.wanted.entry(wanted.clone()).or_insert(1);
            *count += 1;
            name = format!("{wanted}#{count}").into();
        }
        names.set_named(&name, value, true);
        names.undo_log.record(SandboxChange::Named { name: name.clone(), value: value.clone() });
        name
    }

    fn reach_fields(&mut self, table: &Table, name: Option<&str>) -> mlua::Result<()> {
        let (mut fields, mut is_set) = (Vec::new(), false);
        table.for_each(|key: Value, value: Value| {
            if is_object(&key) || is_object(&value) {
                match name.zip(step_text(&key)) {
                    Some((name, step)) => fields.push((format!("{name}{step}"), value)),
                    None => is_set = true,
                }
            }
            Ok(())
        })?;
        self.sets.extend(is_set.then(|| (table.clone(), name.map(String::from))));
        fields.sort_by(|a, b| a.0.cmp(&b.0));
        fields.into_iter().for_each(|(name, value)| self.reach(&value, Some(name)));
        Ok(())
    }

    fn reach_by_position(&mut self, table: &Table, name: Option<&str>) -> mlua::Result<()> {
        for ((key, value), position) in entries(table)?.iter().zip(1..) {
            self.reach(key, name.map(|name| format!("{name}[key {position}]")));
            self.reach(value, name.map(|name| format!("{name}[value {position}]")));
        }
        Ok(())
    }

    fn finish_tables(&mut self) -> mlua::Result<()> {
        while let Some((table, name)) = self.tables.pop_front() {
            self.reach_fields(&table, name.as_deref())?;
            if let Some(metatable) = table.metatable() {
                let name = name.map(|name| format!("getmetatable({name})"));
                self.reach(&Value::Table(metatable), name);
            }
        }
        Ok(())
    }

    fn finish(&mut self) -> mlua::Result<()> {
        loop {
            self.finish_tables()?;
            if let Some((function, named)) = self.functions.pop_front() {
                self.reach_captured(function, named)?;
            } else if let Some((table, name)) = self.sets.pop_front() {
                self.reach_by_position(&table, name.as_deref())?;
            } else {
                return Ok(());
            }
        }
    }

    fn reach_captured(&mut self, function: Function, named: bool) -> mlua::Result<()> {
        let call = function.info().source.and_then(|chunk| CallSite::new(&chunk, 0, None));
        let module = call.map(|call| call.module).unwrap_or_default();
        let lua = self.lua;
        with_frame(lua, |frame| {
            let function = frame.import(lua, &Value::Function(function));
            for number in 1..=u8::MAX {
                let Some((variable, value)) = frame.captured(function, number) else { break };
                if variable.starts_with(rewrite::SEALED) {
                    frame.set_captured(function, number, frame.push(true));
                } else {
                    let name = named.then(|| format!("{module}:{variable}"));
                    self.reach(&frame.export(lua, value), name);
                }
                frame.truncate(function);
            }
        })
    }
}

fn is_object(value: &Value) -> bool {
    matches!(value, Value::Table(_) | Value::Function(_))
}
