//! Makes constant whatever loading leaves behind, since a save would not hold changes to it.
//!
//! A frozen table is emptied, so that every write meets its `__newindex`. Its *contents* move to a
//! hidden table, which its new metatable, the *shell*, names as `__index`. When a script uses a
//! frozen table as a metatable, Lua is given the contents instead. Each frozen table also gets a
//! name, its path from a module, by which errors and saves refer to it.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::{Arc, Mutex};

use mlua::{Function, Lua, Table, Value, WeakLua};
use rustc_hash::{FxHashMap, FxHashSet};

use super::frame::{Call, Item, Returned, StackIndex};
use super::journal::{Change, Journal};
use super::order::step_text;
use super::raw::{Frame, FrozenAddresses, Operator, native, with_frame};
use super::{handle, lock, rewrite};

/// Keys of a shell, which no script can make: the contents, the metatable that the table had, a
/// flag for tables that a loading module may add to, and the step of `pairs` once made.
pub(super) const CONTENTS: Item = Item::Handle(usize::MAX);
pub(super) const ORIGINAL: Item = Item::Handle(usize::MAX - 1);
const OPEN: Item = Item::Handle(usize::MAX - 2);
pub(super) const STEP: Item = Item::Handle(usize::MAX - 3);

/// How the refusal of a change ends.
pub(super) const CONSTANT: &str = "it is constant once scripts have loaded";
/// The metamethod that would show when garbage is collected, and its refusal.
pub(super) const FINALIZER: &str = "__gc";
pub(super) const NO_FINALIZERS: &str =
    "scripts cannot use `__gc`, since the collector's timing differs between runs";
/// The library's tables, which a module that loads late may extend as an early one can.
const OPEN_TABLES: [&str; 4] = ["math", "string", "table", "utf8"];
/// Bytes in a table's name. One that lies deeper has none, so a save cannot refer to it.
const LONGEST_NAME: usize = 400;

/// What has been loaded since the last freeze.
#[derive(Default)]
pub(super) struct Batch {
    /// Native values, whose `__index` functions are trusted with the contents.
    pub provided: Vec<(String, Value)>,
    pub modules: BTreeMap<String, Value>,
    /// Chunks that assign no global, and so can read the globals' contents directly.
    pub readers: Vec<Function>,
}

/// What is known of the frozen tables.
pub(super) struct Names {
    lua: WeakLua,
    /// From contents to their frozen table.
    owners: Table,
    pub addresses: FrozenAddresses,
    pub journal: Journal,
    pub tables: BTreeMap<Arc<str>, Table>,
    pub by_address: FxHashMap<usize, Arc<str>>,
    /// Classes whose constructor has run `self.__index = self`: the one change that is allowed,
    /// and which a save therefore holds.
    pub self_indexed: BTreeSet<Arc<str>>,
}

impl Names {
    fn new(lua: &Lua, owners: Table) -> Self {
        Self {
            lua: lua.weak(),
            owners,
            addresses: FrozenAddresses::default(),
            journal: Journal::default(),
            tables: BTreeMap::new(),
            by_address: FxHashMap::default(),
            self_indexed: BTreeSet::new(),
        }
    }

    /// Gives a table its name, or takes the name away.
    pub fn set_named(&mut self, name: &Arc<str>, table: &Table, named: bool) {
        if named {
            self.tables.insert(name.clone(), table.clone());
            self.by_address.insert(address(table), name.clone());
        } else {
            self.tables.remove(name);
            self.by_address.remove(&address(table));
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
        let Some((name, class)) = self.tables.get_key_value(name) else { return Ok(()) };
        let (name, class) = (name.clone(), class.clone());
        let key = Value::String(self.lua.upgrade().create_string("__index")?);
        if contents(&class).raw_get::<Value>(&key)?.is_nil() {
            self.write(class.clone(), key, Value::Table(class))?;
        }
        self.note_self_indexed(name);
        Ok(())
    }

    fn note_self_indexed(&mut self, name: Arc<str>) {
        if self.self_indexed.insert(name.clone()) {
            self.journal.record(Change::SelfIndexed(name));
        }
    }

    /// Changes a field of a frozen table, in a way that a rollback can undo.
    fn write(&mut self, table: Table, key: Value, new: Value) -> mlua::Result<()> {
        let old = contents(&table).raw_get(&key)?;
        set_field(&table, &key, &new)?;
        self.journal.record(Change::Field { table, key, old, new });
        Ok(())
    }
}

pub(super) struct Freezer {
    pub names: Arc<Mutex<Names>>,
    /// From contents to their frozen table.
    pub owners: Table,
    /// The `__newindex` of every shell.
    guard: Function,
    /// Makes an `__index` function see the frozen table rather than its contents.
    bind_index: Function,
}

impl Freezer {
    pub fn new(lua: &Lua) -> mlua::Result<Self> {
        let owners = lua.create_table()?;
        #[allow(clippy::arc_with_non_send_sync, reason = "it is both with the `send` feature")]
        let names = Arc::new(Mutex::new(Names::new(lua, owners.clone())));
        let shared = names.clone();
        let guard = native(lua, &[], move |frame| assign(frame, &shared))?;
        let bind_index =
            "local index, owner = ... return function(_, key) return index(owner, key) end";
        let bind_index = lua.load(bind_index).set_name("=sandbox").into_function()?;
        Ok(Self { names, owners, guard, bind_index })
    }

    pub fn freeze(&self, lua: &Lua, batch: Batch) -> mlua::Result<()> {
        let globals = lua.globals();
        let library = OPEN_TABLES.iter().flat_map(|name| contents(&globals).raw_get(*name));
        let open: Vec<Table> = library.chain([globals.clone()]).collect();
        let strings = lua.type_metatable::<mlua::LuaString>().expect("the string library is open");

        let mut search = Search::new(lua, self);
        batch.provided.iter().for_each(|(name, value)| search.reach(value, Some(name.clone())));
        search.finish_tables()?;
        let trusted = search.found.len();
        batch.modules.iter().for_each(|(name, value)| search.reach(value, Some(name.clone())));
        search.reach(&Value::Table(globals.clone()), Some("_G".into()));
        search.reach(&Value::Table(strings.clone()), Some("getmetatable(\"\")".into()));
        for table in open.iter().filter(|table| is_frozen(table)) {
            let name = lock(&self.names).by_address.get(&address(table)).cloned();
            search.reach_fields(&contents(table), name.as_deref())?;
        }
        search.finish()?;

        let shells = search.found.iter().map(|table| self.hollow(lua, table));
        let shells = shells.collect::<mlua::Result<Vec<_>>>()?;
        for (index, (table, shell)) in search.found.iter().zip(&shells).enumerate() {
            self.inherit(lua, table, shell, index < trusted)?;
        }
        for shell in open.iter().filter_map(Table::metatable) {
            if !shell.raw_get::<bool>(key(OPEN))? {
                set_open(&shell, true)?;
                lock(&self.names).journal.record(Change::Opened(shell));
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

    /// Moves a table's contents out, and returns its shell.
    fn hollow(&self, lua: &Lua, table: &Table) -> mlua::Result<Table> {
        let contents = lua.create_table_with_capacity(table.raw_len(), 0)?;
        table.for_each(|key: Value, value: Value| contents.raw_set(key, value))?;
        table.clear()?;
        let shell = lua.create_table_with_capacity(0, 4)?;
        shell.raw_set("__index", &contents)?;
        shell.raw_set("__newindex", &self.guard)?;
        shell.raw_set(key(CONTENTS), contents)?;
        shell.raw_set(key(ORIGINAL), self.visible_metatable(table)?)?;
        table.set_metatable(Some(shell.clone()))?;
        let mut names = lock(&self.names);
        names.set_listed(table, true)?;
        names.journal.record(Change::Frozen(table.clone()));
        Ok(shell)
    }

    /// Gives a frozen table the behaviour of its old metatable, which is frozen too by now.
    fn inherit(&self, lua: &Lua, table: &Table, shell: &Table, trusted: bool) -> mlua::Result<()> {
        let Some(original) = shell.raw_get::<Option<Table>>(key(ORIGINAL))? else { return Ok(()) };
        let mut methods = contents(&original);
        if !methods.raw_get::<Value>(FINALIZER)?.is_nil() {
            return Err(mlua::Error::runtime(NO_FINALIZERS));
        }
        methods.for_each(|name: Value, method: Value| {
            let wanted = name.as_string().is_some_and(|name| {
                let name = name.as_bytes();
                name.starts_with(b"__") && name != b"__index" && name != b"__newindex"
            });
            if wanted { shell.raw_set(name, method) } else { Ok(()) }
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

/// Finds and names the tables to freeze, and seals captured variables on the way. Fields come
/// before captured variables, and near before far, so that a name survives most edits.
struct Search<'a> {
    lua: &'a Lua,
    freezer: &'a Freezer,
    seen: FxHashSet<usize>,
    found: Vec<Table>,
    tables: VecDeque<(Table, Option<Arc<str>>)>,
    functions: VecDeque<(Function, bool)>,
    /// Reached through a key that has no order, so nameless unless reached in another way too.
    nameless: Vec<Value>,
    /// How many tables have asked for each name.
    wanted: FxHashMap<String, u32>,
}

impl<'a> Search<'a> {
    fn new(lua: &'a Lua, freezer: &'a Freezer) -> Self {
        let (seen, found, tables, functions, nameless, wanted) = Default::default();
        Self { lua, freezer, seen, found, tables, functions, nameless, wanted }
    }

    fn reach(&mut self, value: &Value, name: Option<String>) {
        if !is_object(value) || !self.seen.insert(value.to_pointer().addr()) {
            return;
        }
        match value {
            Value::Function(function) => {
                self.functions.push_back((function.clone(), name.is_some()))
            }
            Value::Table(table) if !is_frozen(table) && !self.is_contents(table) => {
                let name = name.filter(|name| name.len() <= LONGEST_NAME);
                let name = name.map(|name| self.register(table, name));
                self.found.push(table.clone());
                self.tables.push_back((table.clone(), name));
            }
            _ => {}
        }
    }

    fn is_contents(&self, table: &Table) -> bool {
        self.freezer.owners.raw_get(table).unwrap_or(false)
    }

    fn register(&mut self, table: &Table, wanted: String) -> Arc<str> {
        let mut names = lock(&self.freezer.names);
        let mut name: Arc<str> = wanted.as_str().into();
        while names.tables.contains_key(&name) {
            let count = self.wanted.entry(wanted.clone()).or_insert(1);
            *count += 1;
            name = format!("{wanted}#{count}").into();
        }
        names.set_named(&name, table, true);
        names.journal.record(Change::Named { name: name.clone(), table: table.clone() });
        name
    }

    fn reach_fields(&mut self, table: &Table, name: Option<&str>) -> mlua::Result<()> {
        let mut fields = Vec::new();
        table.for_each(|key: Value, value: Value| {
            if is_object(&key) || is_object(&value) {
                match name.zip(step_text(&key)) {
                    Some((name, step)) => fields.push((format!("{name}{step}"), value)),
                    None => self.nameless.extend([key, value]),
                }
            }
            Ok(())
        })?;
        fields.sort_by(|a, b| a.0.cmp(&b.0));
        fields.into_iter().for_each(|(name, value)| self.reach(&value, Some(name)));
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
            } else if let Some(value) = self.nameless.pop() {
                self.reach(&value, None);
            } else {
                return Ok(());
            }
        }
    }

    fn reach_captured(&mut self, function: Function, named: bool) -> mlua::Result<()> {
        let call = function.info().source.and_then(|chunk| Call::new(&chunk, 0, None));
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

fn address(table: &Table) -> usize {
    table.to_pointer().addr()
}

fn key(item: Item) -> Value {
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

/// The refusal of a change to a variable or a field.
pub(super) fn refusal(what: &str) -> String {
    format!("cannot change {what}: {CONSTANT}")
}

/// How an error refers to a frozen table, or to one of its fields.
pub(super) fn mention(
    frame: &Frame,
    names: &Names,
    table: StackIndex,
    key: Option<StackIndex>,
) -> String {
    let Item::Table(address) = frame.item(table) else { return "this value".into() };
    let Some(name) = names.by_address.get(&address) else { return "this table".into() };
    let step = key.and_then(|key| super::order::Key::of(frame.item(key)));
    let path = format!("{name}{}", step.map(|step| step.to_string()).unwrap_or_default());
    let is_variable = |(module, _): &(&str, &str)| !module.contains(['[', '(']);
    match (path.strip_prefix("_G."), path.split_once(':').filter(is_variable)) {
        (Some(global), _) => format!("the global `{global}`"),
        (_, Some((_, variable))) => format!("`{variable}`"),
        _ => format!("`{path}`"),
    }
}

/// `table[key] = value` on a frozen table.
fn assign(frame: &mut Frame, names: &Mutex<Names>) -> Result<Returned, String> {
    let (table, key, value) = (frame.arg(1), frame.arg(2), frame.arg(3));
    let contents = frame.contents(table);
    let absent = frame.is_nil(frame.raw_get(contents, key));
    match frame.metatable(table).filter(|_| absent).map(|shell| frame.raw_field(shell, ORIGINAL)) {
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
pub(super) fn raw_assign(frame: &mut Frame, names: &Mutex<Names>) -> Result<(), String> {
    let (table, key, value) = (frame.arg(1), frame.arg(2), frame.arg(3));
    let (contents, shell) =
        (frame.contents(table), frame.metatable(table).unwrap_or(StackIndex::NIL));
    let old = frame.item(frame.raw_get(contents, key));
    let name = frame.bytes(key).unwrap_or_default();
    // A constructor commonly sets its class's metamethods again on every call.
    if name.starts_with(b"__") && old == frame.item(value) {
        return Ok(());
    }
    let mut names = lock(names);
    let is_class = name == b"__index" && old == Item::Nil && frame.item(value) == frame.item(table);
    let class = match frame.item(table) {
        Item::Table(address) if is_class => names.by_address.get(&address).cloned(),
        _ => None,
    };
    let is_open = frame.is_loading() && !frame.is_nil(frame.raw_field(shell, OPEN));
    if class.is_none() && !is_open {
        return Err(refusal(&mention(frame, &names, table, Some(key))));
    }
    frame.check_key(key)?;
    if let Some(class) = class {
        names.note_self_indexed(class);
    }
    let lua = names.lua.upgrade();
    let [table, key, value] = [table, key, value].map(|slot| frame.export(&lua, slot));
    let table = table.as_table().expect("a frozen table").clone();
    names.write(table, key, value).map_err(|error| error.to_string())
}

/// Sets a field of a table, even if it is frozen.
pub(super) fn set_field(table: &Table, field: &Value, value: &Value) -> mlua::Result<()> {
    if let Some(shell) = table.metatable().filter(|_| is_frozen(table)) {
        shell.raw_set(key(STEP), Value::Nil)?;
    }
    contents(table).raw_set(field, value)
}

/// Sets whether a loading module may add to the frozen table that has this shell.
pub(super) fn set_open(shell: &Table, open: bool) -> mlua::Result<()> {
    shell.raw_set(key(OPEN), open.then_some(true))
}
