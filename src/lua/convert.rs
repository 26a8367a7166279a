//! Between Lua's values and plain data.

use mlua::{Lua, Table, Value as LuaValue};
use smallvec::SmallVec;

use super::advice::PLAIN_DATA;
use super::guard::CONTENTS;
use super::item::{Item, StackIndex};
use super::key_order::TableKey;
use super::limits::{DATA_BYTES, DATA_VALUES};
use super::raw::{Frame, SHORT_TEXT, View, view, with_frame};
use crate::value::{self, MAX_DEPTH, Name, Problem, Value};

/// The id of what a handle stands for, if that still exists.
pub(crate) type Ids<'a> = &'a (dyn Fn(usize) -> Option<Name> + Sync);
/// The handle of an id, if it has one.
type Handles<'a> = &'a dyn Fn(&str) -> Option<usize>;

/// What [`describe`] shows: levels of tables, values in all, entries of one table, and characters.
const SHOWN_DEPTH: usize = 8;
const SHOWN_VALUES: usize = 2000;
const SHOWN_ENTRIES: usize = 100;
const SHOWN_TEXT: usize = 200;

/// Plain data from a Lua value. A handle that has no id gives nil.
pub(crate) fn to_value(value: &LuaValue, handle: Ids<'_>) -> Result<Value, Problem> {
    DataReader::exact(handle).read_any(value, MAX_DEPTH)
}

/// A picture of any Lua value for a person: bounded in size, with words for what is not data.
pub(crate) fn describe(value: &LuaValue, handle: Ids<'_>) -> Value {
    let mut reader = DataReader { handle, lossy: true, values: SHOWN_VALUES, bytes: usize::MAX };
    reader.read_any(value, SHOWN_DEPTH).unwrap_or_else(|problem| problem.message.into())
}

impl Frame {
    /// [`to_value`] for a slot.
    #[allow(clippy::wrong_self_convention, reason = "it converts the slot, not the frame")]
    pub fn to_value(&mut self, slot: StackIndex, handle: Ids<'_>) -> Result<Value, Problem> {
        let mut reader = DataReader::exact(handle);
        let value = self.view(slot, |value| reader.read(value, MAX_DEPTH));
        let work = READING_COST * (DATA_VALUES - reader.values) + (DATA_BYTES - reader.bytes) / 8;
        self.charge(work).map_err(Problem::new).and(value)
    }
}

impl View<'_> {
    /// The table to read: this one, or a frozen one's contents.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn contents(self) -> Self {
        let contents = self.metatable().get(CONTENTS);
        if contents.is_table() { contents } else { self }
    }

    /// As [`to_value`].
    pub fn to_value(self, handle: Ids<'_>) -> Result<Value, Problem> {
        DataReader::exact(handle).read(self, MAX_DEPTH)
    }

    /// Whether [`to_value`] is sure to give this, which takes no allocation to find out.
    pub fn holds(self, value: &Value) -> bool {
        match (self.item(), value) {
            (Item::Bool(a), Value::Bool(b)) => a == *b,
            (Item::Int(a), Value::Int(b)) => a == *b,
            (Item::Float(a), Value::Float(b)) => (a + 0.0).to_bits() == b.to_bits(),
            (Item::Text(a), Value::Text(b)) => a == b.as_bytes(),
            (Item::Table(_), Value::List(items)) if !items.is_empty() => {
                let list = self.contents();
                list.count() == items.len()
                    && items.iter().zip(1_i64..).all(|(item, index)| list.get(index).holds(item))
            }
            (Item::Table(_), Value::Table(fields)) => {
                let table = self.contents();
                table.count() == fields.len()
                    && fields.iter().all(|(key, item)| {
                        key.len() <= SHORT_TEXT && table.get(key.as_str()).holds(item)
                    })
            }
            _ => false,
        }
    }

    /// Whether a table has no keys.
    pub fn is_empty(self) -> bool {
        let mut is_empty = true;
        self.walk(|_, _| {
            is_empty = false;
            false
        });
        is_empty
    }

    /// How many keys a table has.
    #[inline]
    pub fn count(self) -> usize {
        let mut count = 0;
        self.walk(|_, _| {
            count += 1;
            true
        });
        count
    }
}

/// Instructions that take about as long as reading one value.
const READING_COST: usize = 4;

struct DataReader<'a> {
    handle: Ids<'a>,
    lossy: bool,
    /// How many more values and bytes of text may be read.
    values: usize,
    bytes: usize,
}

impl<'a> DataReader<'a> {
    fn exact(handle: Ids<'a>) -> Self {
        Self { handle, lossy: false, values: DATA_VALUES, bytes: DATA_BYTES }
    }

    fn read_any(&mut self, value: &LuaValue, depth: usize) -> Result<Value, Problem> {
        match value {
            LuaValue::Table(table) => view(table, |table| self.read(table, depth)),
            LuaValue::Nil => self.scalar(Item::Nil),
            LuaValue::Boolean(flag) => self.scalar(Item::Bool(*flag)),
            LuaValue::Integer(number) => self.scalar(Item::Int(*number)),
            LuaValue::Number(number) => self.scalar(Item::Float(*number)),
            LuaValue::String(text) => self.scalar(Item::Text(&text.as_bytes())),
            LuaValue::LightUserData(handle) => self.scalar(Item::Handle(handle.0.addr())),
            LuaValue::Function(_) => self.scalar(Item::Function(0)),
            _ => self.scalar(Item::Other(0)),
        }
    }

    /// `stand_in` for a picture, and else the problem.
    fn refuse(&self, stand_in: &str, problem: Problem) -> Result<Value, Problem> {
        if self.lossy { Ok(stand_in.into()) } else { Err(problem) }
    }

    fn text(&mut self, text: &[u8]) -> Result<Name, Problem> {
        if self.lossy {
            let shown = String::from_utf8_lossy(&text[..text.len().min(SHOWN_TEXT)]);
            return Ok(format!("{shown}{}", if text.len() > SHOWN_TEXT { "…" } else { "" }).into());
        }
        self.bytes = self.bytes.checked_sub(text.len()).ok_or_else(|| {
            Problem::new(format!("this data is over the limit of {} MiB of text", DATA_BYTES >> 20))
        })?;
        str::from_utf8(text).map(Name::from).map_err(|_| Problem::new("this text is not UTF-8"))
    }

    fn scalar(&mut self, item: Item<'_>) -> Result<Value, Problem> {
        match item {
            Item::Nil => Ok(Value::Nil),
            Item::Bool(flag) => Ok(flag.into()),
            Item::Int(number) => Ok(number.into()),
            Item::Float(number) if number.is_finite() => Ok((number + 0.0).into()),
            Item::Float(number) => {
                let shown = number.to_string().to_lowercase();
                let problem = Problem::new(format!("expected a finite number, found {shown}"));
                self.refuse(&shown, problem.help("look for a division by zero"))
            }
            Item::Text(text) => self.text(text).map(Value::Text),
            Item::Handle(handle) => Ok((self.handle)(handle).map_or(Value::Nil, Value::Body)),
            other => {
                let kind = other.type_name();
                let problem = Problem::new(format!("expected plain data, found a {kind}"));
                self.refuse(&format!("<{kind}>"), problem.help(PLAIN_DATA))
            }
        }
    }

    fn read(&mut self, value: View<'_>, depth: usize) -> Result<Value, Problem> {
        let Some(values) = self.values.checked_sub(1) else {
            let message = format!("this data is over the limit of {DATA_VALUES} values");
            return self.refuse("…", Problem::new(message));
        };
        self.values = values;
        if !value.is_table() {
            return self.scalar(value.item());
        }
        if depth == 0 {
            let problem = Problem::new(format!("these tables nest more than {MAX_DEPTH} deep"));
            return self.refuse("{…}", problem.help("look for a table that contains itself"));
        }
        self.table(value.contents(), depth - 1)
    }

    fn table(&mut self, table: View<'_>, depth: usize) -> Result<Value, Problem> {
        let (mut entries, mut are_scalars) = (SmallVec::<[_; 8]>::new(), true);
        table.walk(|key, value| {
            match TableKey::of(key.item()) {
                Some(key) => entries.push((key, value)),
                None => are_scalars = false,
            }
            are_scalars
        });
        if !are_scalars {
            return self.refuse("<table with tables as keys>", mixed_keys());
        }
        entries.sort_unstable_by_key(|entry| entry.0);
        let count = entries.len();
        let is_list = entries.first().zip(entries.last()).is_some_and(|(first, last)| {
            first.0 == TableKey::Int(1) && last.0 == TableKey::Int(count as i64)
        });
        let hidden = if self.lossy { count.saturating_sub(SHOWN_ENTRIES) } else { 0 };
        let entries = &entries[..count - hidden];
        let rest = (hidden > 0).then(|| Value::from(format!("and {hidden} more")));
        if is_list {
            let mut items = Vec::with_capacity(entries.len());
            for (index, entry) in entries.iter().enumerate() {
                items.push(
                    self.read(entry.1, depth).map_err(|it| it.under(value::Key::Index(index)))?,
                );
            }
            items.extend(rest);
            return Ok(Value::List(items));
        }
        let mut fields = Vec::with_capacity(entries.len());
        for entry in entries {
            fields.push((self.key(entry.0)?, Value::Nil));
        }
        for ((name, value), entry) in fields.iter_mut().zip(entries) {
            *value = self.read(entry.1, depth).map_err(|it| it.under(name.as_str()))?;
        }
        fields.extend(rest.map(|rest| (Name::new_static("…"), rest)));
        Ok(Value::Table(value::Table::of_pairs(fields)))
    }

    fn key(&mut self, key: TableKey<&[u8]>) -> Result<Name, Problem> {
        match key {
            TableKey::Text(text) => self.text(text),
            _ if !self.lossy => Err(mixed_keys()),
            TableKey::Handle(handle) => Ok(format!(
                "[{}]",
                (self.handle)(handle).unwrap_or(format!("gone {handle}").into())
            )
            .into()),
            _ => Ok(key.to_string().into()),
        }
    }
}

fn mixed_keys() -> Problem {
    Problem::new("this table is neither a list nor a table of names")
        .help("give it the keys 1, 2, 3 and so on with no gap, or only text as keys")
}

/// [`Frame::push_data`], as one of mlua's values.
pub(crate) fn from_value(
    lua: &Lua,
    value: &Value,
    handle_of: Handles<'_>,
    point: Option<&Table>,
) -> mlua::Result<LuaValue> {
    with_frame(lua, |frame| {
        let point =
            point.map_or(StackIndex::NIL, |it| frame.import(lua, &LuaValue::Table(it.clone())));
        let made = frame.push_data(value, handle_of, point).map_err(mlua::Error::runtime)?;
        Ok(frame.export(lua, made))
    })?
}

impl Frame {
    /// Pushes plain data, in one slot. An id that has no handle becomes text. A pair of numbers is
    /// given the metatable `point`, which is frozen or nil.
    pub fn push_data(
        &mut self,
        value: &Value,
        handle_of: Handles<'_>,
        point: StackIndex,
    ) -> Result<StackIndex, String> {
        Ok(match value {
            Value::Nil => self.push(Item::Nil),
            Value::Bool(flag) => self.push(*flag),
            Value::Int(number) => self.push(*number),
            Value::Float(number) => self.push(*number),
            Value::Text(text) => self.push(text.as_str()),
            Value::Body(id) => self.push(handle_of(id).map_or(id.as_str().into(), Item::Handle)),
            Value::List(items) => {
                self.reserve(4)?;
                let list = self.table(items.len(), 0);
                for (item, index) in items.iter().zip(1..) {
                    let item = self.push_data(item, handle_of, point)?;
                    self.set_index(list, index, item);
                    self.truncate(list);
                }
                if value.as_vec2().is_some() {
                    self.set_metatable(list, self.contents(point));
                    self.truncate(list);
                }
                list
            }
            Value::Table(fields) => {
                self.reserve(4)?;
                let table = self.table(0, fields.len());
                for (key, item) in fields.iter() {
                    let (key, item) =
                        (self.push(key.as_str()), self.push_data(item, handle_of, point)?);
                    self.raw_set(table, key, item)?;
                    self.truncate(table);
                }
                table
            }
        })
    }
}
