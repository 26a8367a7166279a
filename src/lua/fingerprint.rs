//! A hash of a function's code and of the data that it captures, which tells whether it was edited.
//!
//! Code counts by its bytecode, less the line numbers, so comments, spacing and the rest of the
//! file do not matter.

use mlua::{Function, Lua, Value};
use xxhash_rust::xxh3::Xxh3;

use super::Sandbox;
use super::item::{Item, StackIndex};
use super::key_order::{TableKey, TableKeys, border};
use super::library::NAN;
use super::raw::{Frame, with_frame};
use super::rewrite::PREFIX;

/// Entries that are read under one captured variable: far more than anybody writes by hand.
const MOST_ENTRIES: usize = 1024;
/// Levels of tables that are read under one captured variable.
const MOST_LEVELS: usize = 16;
/// Bytes that are read of one string.
const MOST_BYTES: usize = 4096;

impl Sandbox {
    /// The same in every process and on every platform. It covers the function's code, the code of
    /// the functions that it captures, and the scalars and tables of data that it captures, up to a
    /// bound. A table with a function in it, such as a module, counts for nothing.
    pub fn fingerprint(&self, function: &Function) -> u64 {
        let (lua, mut hash) = (self.lua(), Xxh3::new());
        with_frame(lua, |frame| {
            let function = frame.import(lua, &Value::Function(function.clone()));
            hash_function(&mut hash, lua, frame, function, true);
        })
        .expect("the stack has room between calls");
        hash.digest()
    }
}

fn hash_function(
    hash: &mut Xxh3,
    lua: &Lua,
    frame: &mut Frame,
    function: StackIndex,
    with_captured: bool,
) {
    let dump = frame.export(lua, function).as_function().map(|function| function.dump(true));
    // A native function has no bytecode.
    if let Some(rest) = dump.as_deref().and_then(|dump| dump.get(Bytecode::HEADER..)) {
        Bytecode { rest, hash }.function(false);
    }
    let base = frame.last();
    for number in 1..=u8::MAX {
        let Some((name, value)) = frame.captured(function, number) else { break };
        if name.starts_with(PREFIX) {
            // The rewriter's own: the name tells operators apart, and a flag's ends in its depth.
            hash.update(name.trim_end_matches(|c: char| c.is_ascii_digit()).as_bytes());
        } else if with_captured && name != "_ENV" {
            if let Item::Function(_) = frame.item(value) {
                hash_function(hash, lua, frame, value, false);
            } else {
                let mut data = DataHasher { hash: Xxh3::new(), budget: MOST_ENTRIES, path: vec![] };
                let digest = data.value(frame, value).map_or(0, |()| data.hash.digest());
                hash.update(&digest.to_le_bytes());
            }
        }
        frame.truncate(base);
    }
}

/// Hashes plain data. Its methods give `None` on meeting anything else.
struct DataHasher {
    hash: Xxh3,
    /// Entries that may still be read.
    budget: usize,
    /// The addresses of the tables that are being read, outermost first.
    path: Vec<usize>,
}

impl DataHasher {
    fn put(&mut self, kind: u8, word: u64) {
        self.hash.update(&[kind]);
        self.hash.update(&word.to_le_bytes());
    }

    fn scalar(&mut self, item: Item<'_>) -> Option<()> {
        match item {
            Item::Nil => self.put(b'-', 0),
            Item::Bool(flag) => self.put(b'b', flag.into()),
            Item::Int(number) => self.put(b'i', number as u64),
            Item::Float(number) => {
                self.put(b'f', if number.is_nan() { NAN } else { number }.to_bits());
            }
            Item::Handle(handle) => self.put(b'h', handle as u64),
            Item::Text(text) => {
                self.put(b's', text.len() as u64);
                self.hash.update(&text[..text.len().min(MOST_BYTES)]);
            }
            Item::Table(_) | Item::Function(_) | Item::Other(_) => return None,
        }
        Some(())
    }

    fn value(&mut self, frame: &mut Frame, value: StackIndex) -> Option<()> {
        let Item::Table(address) = frame.item(value) else { return self.scalar(frame.item(value)) };
        let level = self.path.iter().position(|&outer| outer == address).unwrap_or(self.path.len());
        self.put(b't', level as u64);
        if level < self.path.len() || level == MOST_LEVELS || self.budget == 0 {
            return Some(());
        }
        frame.reserve(4).ok()?;
        let table = frame.contents(value);
        let base = frame.last();
        self.path.push(address);
        for key in self.keys(frame, table)? {
            self.scalar(key.item())?;
            self.value(frame, frame.raw_field(table, key.item()))?;
            frame.truncate(base);
        }
        self.path.pop();
        Some(())
    }

    /// A table's keys in order. If there are too many, the start of its sequence stands for them,
    /// since only reading them all could find the first few.
    fn keys(&mut self, frame: &Frame, table: StackIndex) -> Option<TableKeys> {
        let (mut found, budget) = (Vec::new(), self.budget);
        frame.walk(table, |key, _| {
            // A class may become its own `__index` in mid-run, and `$at` is a line's number.
            if key != Item::from("__index") && key != Item::from("$at") {
                found.push(TableKey::of(key).map(TableKey::to_owned_key));
            }
            found.len() <= budget
        });
        let mut keys: TableKeys;
        if found.len() <= budget {
            keys = found.into_iter().collect::<Option<_>>()?;
            keys.sort_unstable();
            self.put(b'n', keys.len() as u64);
            self.budget -= keys.len();
        } else {
            let length = border(frame, table);
            keys = (1..=length.min(budget as i64)).map(TableKey::Int).collect();
            self.put(b'l', length as u64);
            self.budget = 0;
        }
        Some(keys)
    }
}

/// Hashes what Lua 5.4 dumps of a function without debug information.
struct Bytecode<'a> {
    rest: &'a [u8],
    hash: &'a mut Xxh3,
}

impl<'a> Bytecode<'a> {
    /// Bytes before the outermost function.
    const HEADER: usize = 32;

    fn take(&mut self, count: usize) -> &'a [u8] {
        self.rest.split_off(..count).expect("a whole dump")
    }

    /// Seven bits to a byte, highest first, with the top bit set in the last.
    fn size(&mut self) -> usize {
        let length = 1 + self.rest.iter().take_while(|&&byte| byte < 0x80).count();
        self.take(length).iter().fold(0, |size, byte| size << 7 | usize::from(byte & 0x7f))
    }

    fn hash_size(&mut self) -> usize {
        let size = self.size();
        self.hash.update(&(size as u64).to_le_bytes());
        size
    }

    fn hash_bytes(&mut self, count: usize) -> &'a [u8] {
        let bytes = self.take(count);
        self.hash.update(bytes);
        bytes
    }

    /// A number, which is dumped in the platform's order of bytes.
    fn hash_number<const N: usize>(&mut self) {
        let mut bytes: [u8; N] = self.take(N).try_into().expect("as many as were taken");
        if cfg!(target_endian = "big") {
            bytes.reverse();
        }
        self.hash.update(&bytes);
    }

    fn function(&mut self, is_nested: bool) {
        // The name of the source, which is absent, and the first and last lines.
        for _ in 0..3 {
            self.size();
        }
        // The number of parameters, whether there is a `...`, and the number of registers.
        self.hash_bytes(3);
        for _instruction in 0..self.hash_size() {
            self.hash_number::<4>();
        }
        for _constant in 0..self.hash_size() {
            match i32::from(self.hash_bytes(1)[0] & 0x0f) {
                mlua::ffi::LUA_TNUMBER => self.hash_number::<8>(),
                mlua::ffi::LUA_TSTRING => {
                    let length = self.hash_size() - 1;
                    self.hash_bytes(length);
                }
                _nil_or_boolean => {}
            }
        }
        // Where each captured variable is. For the outermost function, other code decides that.
        let length = 3 * self.hash_size();
        if is_nested {
            self.hash_bytes(length);
        } else {
            self.take(length);
        }
        for _nested in 0..self.hash_size() {
            self.function(true);
        }
        // Four empty lists of debug information.
        self.take(4);
    }
}
