//! Writes the heap, or names the path to what cannot be saved.

use mlua::{Table, Value};
use rustc_hash::FxHashMap;

use super::{AgeOrder, HeapHeader, HeapToken};
use crate::lua::frozen::{CONTENTS, FINALIZER, FrozenTables, NO_FINALIZERS};
use crate::lua::item::{Item, StackIndex};
use crate::lua::key_list::KeyList;
use crate::lua::key_order::TableKey;
use crate::lua::library::NAN;
use crate::lua::limits::{SAVED_BYTES, SAVED_DEPTH};
use crate::lua::raw::{Frame, with_frame};
use crate::lua::{Sandbox, lock};
use crate::value::{self, Problem};

/// Steps of a path that are reported, from its start.
const LONGEST_PATH: usize = 24;

/// Everything that `roots` reaches. A problem's path leads from `roots` to the culprit, with
/// Lua's index 1 as `Index(0)`. Call it between calls.
pub(crate) fn save_heap(sandbox: &Sandbox, roots: &Table) -> Result<Vec<u8>, Problem> {
    write_heap(sandbox, roots, true)
}

/// The same without the tables' ages, so that equal graphs give equal bytes whatever their history.
pub(crate) fn heap_contents(sandbox: &Sandbox, roots: &Table) -> Result<Vec<u8>, Problem> {
    write_heap(sandbox, roots, false)
}

fn write_heap(sandbox: &Sandbox, roots: &Table, with_ages: bool) -> Result<Vec<u8>, Problem> {
    let (lua, names) = (sandbox.lua(), lock(&sandbox.0.freezer.names));
    let write = |frame: &mut Frame| {
        let owners = frame.import(lua, &Value::Table(sandbox.0.freezer.owners.clone()));
        let first = frame.contents(frame.import(lua, &Value::Table(roots.clone())));
        let queue = frame.table(0, 0);
        frame.raw_set(queue, frame.push(1), first).map_err(Problem::new)?;
        let mut writer = HeapWriter::new(&names, queue, owners);
        writer.tables.insert(roots.to_pointer().addr(), 0);
        writer.write_all(frame, with_ages)
    };
    let saved = names.library_state.with_roots(roots, || with_frame(lua, write));
    saved.map_err(|error| Problem::new(error.to_string()))?
}

/// `None` if it is the order of the list.
fn age_order(frame: &mut Frame, tables: StackIndex, count: usize) -> Option<AgeOrder> {
    let base = frame.last();
    let aged = (0..count as i64).map(|number| {
        frame.truncate(base);
        (frame.age(frame.raw_field(tables, number + 1)), number)
    });
    let mut aged: Vec<_> = aged.collect();
    if aged.is_sorted() {
        return None;
    }
    aged.sort_unstable();
    let mut last = 0;
    Some(
        aged.into_iter().map(|(_, number)| number - std::mem::replace(&mut last, number)).collect(),
    )
}

/// How the walk first came to a table.
#[derive(Clone, Copy)]
struct Discovery {
    parent: u32,
    depth: u32,
}

struct HeapWriter<'a> {
    names: &'a FrozenTables,
    /// Every table met so far, from index 1.
    queue: StackIndex,
    owners: StackIndex,
    header: HeapHeader,
    body: Vec<u8>,
    discoveries: Vec<Discovery>,
    /// Numbers by address.
    tables: FxHashMap<usize, u32>,
    frozen: FxHashMap<usize, u32>,
    text_at: FxHashMap<usize, u32>,
    /// Lua may hold several copies of a long string, so an address is only a short cut to this.
    texts: FxHashMap<Box<[u8]>, u32>,
}

impl<'a> HeapWriter<'a> {
    fn new(names: &'a FrozenTables, queue: StackIndex, owners: StackIndex) -> Self {
        Self {
            names,
            queue,
            owners,
            header: HeapHeader::default(),
            body: Vec::new(),
            discoveries: vec![Discovery { parent: 0, depth: 0 }],
            tables: FxHashMap::default(),
            frozen: FxHashMap::default(),
            text_at: FxHashMap::default(),
            texts: FxHashMap::default(),
        }
    }

    fn write_all(mut self, frame: &mut Frame, with_ages: bool) -> Result<Vec<u8>, Problem> {
        let base = frame.last();
        while self.header.shapes.len() < self.discoveries.len() {
            let number = self.header.shapes.len() as u32;
            let written = self.write_table(frame, number);
            frame.truncate(base);
            written.map_err(|problem| self.trace(frame, number, problem))?;
        }
        self.header.self_indexed =
            self.names.self_indexed.iter().map(|name| name.to_string()).collect();
        let mut bytes = postcard::to_stdvec(&self.header).expect("a Vec takes any amount");
        if with_ages && let Some(order) = age_order(frame, self.queue, self.discoveries.len()) {
            postcard::to_io(&(HeapToken::Ages, order), &mut bytes).expect("a Vec takes any amount");
        }
        bytes.extend(self.body);
        Ok(bytes)
    }

    fn write_table(&mut self, frame: &mut Frame, number: u32) -> Result<(), Problem> {
        let table = frame.raw_field(self.queue, number + 1);
        self.write_metatable(frame, table, number)
            .map_err(|problem| problem.under("(metatable)"))?;
        let (keys, count) = KeyList::of(frame, table).map_err(Problem::new)?;
        let mut sequence = 0;
        for index in 0..count {
            let key = keys.get(frame, index);
            match frame.item(key) {
                Item::Int(key) if sequence == index && key == index as i64 + 1 => sequence += 1,
                Item::Text(text) => {
                    let token = self.text(text);
                    self.put(token)?;
                }
                _ => self.write_slot(frame, key, number).map_err(|it| it.under("(key)"))?,
            }
            self.write_slot(frame, frame.raw_get(table, key), number).map_err(|problem| {
                problem.under(step(TableKey::at(frame, key).expect("a listed key has an order")))
            })?;
            frame.truncate(keys.0);
        }
        self.header.shapes.push((sequence as u32, (count - sequence) as u32));
        Ok(())
    }

    fn write_metatable(
        &mut self,
        frame: &mut Frame,
        table: StackIndex,
        number: u32,
    ) -> Result<(), Problem> {
        let Some(metatable) = frame.metatable(table) else {
            return self.put(HeapToken::Nil);
        };
        if frame.is_table(frame.raw_field(metatable, CONTENTS)) && number > 0 {
            let problem =
                Problem::new("this constant table has no name by which a save can refer to it");
            return Err(
                problem.help("give it a name in its module, or keep a copy of it in memory")
            );
        }
        if !frame.is_nil(frame.raw_field(metatable, FINALIZER)) {
            return Err(Problem::new(NO_FINALIZERS));
        }
        let owner = frame.raw_get(self.owners, metatable);
        let metatable = if frame.is_nil(owner) { metatable } else { owner };
        self.write_slot(frame, metatable, number)
    }

    /// Writes a value that the heap holds, and queues it if it is a new table.
    fn write_slot(
        &mut self,
        frame: &mut Frame,
        slot: StackIndex,
        parent: u32,
    ) -> Result<(), Problem> {
        if self.write(frame.item(slot), parent)? {
            let end = frame.push(self.discoveries.len() as i64);
            frame.raw_set(self.queue, end, slot).map_err(Problem::new)?;
        }
        Ok(())
    }

    /// Whether the item is a new table, which the caller must add to the queue.
    fn write(&mut self, item: Item<'_>, parent: u32) -> Result<bool, Problem> {
        let known = self.discoveries.len();
        let token = match item {
            Item::Nil => HeapToken::Nil,
            Item::Bool(false) => HeapToken::False,
            Item::Bool(true) => HeapToken::True,
            Item::Int(number) => HeapToken::Int(number),
            Item::Float(number) => HeapToken::Float(if number.is_nan() { NAN } else { number }),
            Item::Text(text) => self.held_text(text),
            Item::Handle(handle) => HeapToken::Handle(handle as u64),
            Item::Table(address) => self.table(address, parent)?,
            Item::Function(address) => self.constant(address).ok_or_else(|| {
                Problem::new("a function cannot be saved unless loading left it behind")
                    .help("define it at the top of the file, and keep what it captures in memory")
            })?,
            Item::Other(_) => return Err(Problem::new("a userdata cannot be saved")),
        };
        self.put(token)?;
        Ok(self.discoveries.len() > known)
    }

    /// Text that the heap holds, so that its address stays its own.
    fn held_text<'t>(&mut self, text: &'t [u8]) -> HeapToken<'t> {
        if let Some(&number) = self.text_at.get(&text.as_ptr().addr()) {
            return HeapToken::Text(number);
        }
        let token = self.text(text);
        let number =
            if let HeapToken::Text(known) = token { known } else { self.texts.len() as u32 - 1 };
        self.text_at.insert(text.as_ptr().addr(), number);
        token
    }

    fn text<'t>(&mut self, text: &'t [u8]) -> HeapToken<'t> {
        if let Some(&number) = self.texts.get(text) {
            return HeapToken::Text(number);
        }
        self.texts.insert(text.into(), self.texts.len() as u32);
        HeapToken::NewText(text)
    }

    /// A frozen table or a function, if it has a name.
    fn constant(&mut self, address: usize) -> Option<HeapToken<'static>> {
        let name = self.names.by_address.get(&address)?;
        Some(HeapToken::Frozen(*self.frozen.entry(address).or_insert_with(|| {
            self.header.frozen.push(name.to_string());
            self.header.frozen.len() as u32 - 1
        })))
    }

    fn table(&mut self, address: usize, parent: u32) -> Result<HeapToken<'static>, Problem> {
        if let Some(token) = self.constant(address) {
            return Ok(token);
        }
        let depth = self.discoveries[parent as usize].depth + 1;
        let number = *self.tables.entry(address).or_insert_with(|| {
            self.discoveries.push(Discovery { parent, depth });
            self.discoveries.len() as u32 - 1
        });
        if self.discoveries[number as usize].depth > SAVED_DEPTH {
            return Err(Problem::new(format!(
                "tables nest more than {SAVED_DEPTH} deep, the limit for a save"
            ))
            .help("keep a long chain as a list"));
        }
        Ok(HeapToken::Table(number))
    }

    #[inline]
    fn put(&mut self, token: HeapToken<'_>) -> Result<(), Problem> {
        postcard::to_io(&token, &mut self.body).expect("a Vec takes any amount");
        if self.body.len() > SAVED_BYTES {
            let message =
                format!("memory is over the limit of {} MiB for a save", SAVED_BYTES >> 20);
            return Err(Problem::new(message));
        }
        Ok(())
    }

    /// Puts the path from the roots to a table before that of a problem in it.
    fn trace(&self, frame: &mut Frame, mut number: u32, mut problem: Problem) -> Problem {
        let (base, mut path) = (frame.last(), Vec::new());
        while number > 0 {
            let parent = self.discoveries[number as usize].parent;
            let child = frame.item(frame.raw_field(self.queue, number + 1));
            let (mut first, mut otherwise) = (None, "(metatable)");
            frame.walk(frame.raw_field(self.queue, parent + 1), |key, value| {
                if let Some(key) = TableKey::of(key).filter(|_| value == child) {
                    first = first.take().into_iter().chain([key.to_owned_key()]).min();
                } else if key == child || value == child {
                    otherwise = "(entry)";
                }
                true
            });
            path.push(first.map_or(otherwise.into(), |key| step(key.borrowed())));
            frame.truncate(base);
            number = parent;
        }
        problem.path = path.into_iter().rev().chain(problem.path).take(LONGEST_PATH).collect();
        problem
    }
}

fn step(key: TableKey<&[u8]>) -> value::Key {
    match key {
        TableKey::Int(index @ 1..) => value::Key::Index(index as usize - 1),
        TableKey::Text(text) => String::from_utf8_lossy(text).as_ref().into(),
        _ => key.to_string().as_str().into(),
    }
}
