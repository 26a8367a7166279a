//! Between Lua's values and plain data.

use mlua::{Lua, Value as LuaValue};

use super::advice::PLAIN_DATA;
use super::item::{Item, StackIndex};
use super::key_order::{TableKey, is_sequence, sorted_keys};
use super::limits::{DATA_BYTES, DATA_VALUES};
use super::raw::{Frame, with_frame};
use crate::value::{self, MAX_DEPTH, Name, Problem, Value};

/// The id of what a handle stands for, if that still exists.
type Ids<'a> = &'a dyn Fn(usize) -> Option<Name>;

/// What [`describe`] shows: levels of tables, values in all, entries of one table, and characters.
const SHOWN_DEPTH: usize = 8;
const SHOWN_VALUES: usize = 2000;
const SHOWN_ENTRIES: usize = 100;
const SHOWN_TEXT: usize = 200;

/// Plain data from a Lua value. A handle that has no id gives nil.
pub(crate) fn to_value(value: &LuaValue, handle: Ids<'_>) -> Result<Value, Problem> {
    DataReader { handle, lossy: false, values: DATA_VALUES, bytes: DATA_BYTES }
        .read_any(value, MAX_DEPTH)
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
        let mut reader =
            DataReader { handle, lossy: false, values: DATA_VALUES, bytes: DATA_BYTES };
        let value = reader.read(self, slot, MAX_DEPTH);
        let work = READING_COST * (DATA_VALUES - reader.values) + (DATA_BYTES - reader.bytes) / 8;
        self.charge(work).map_err(Problem::new).and(value)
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

impl DataReader<'_> {
    fn read_any(&mut self, value: &LuaValue, depth: usize) -> Result<Value, Problem> {
        match value {
            LuaValue::Table(table) => {
                let lua = table.weak_lua().upgrade();
                with_frame(&lua, |frame| self.read(frame, frame.import(&lua, value), depth))
                    .map_err(|error| Problem::new(error.to_string()))?
            }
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

    fn read(
        &mut self,
        frame: &mut Frame,
        slot: StackIndex,
        depth: usize,
    ) -> Result<Value, Problem> {
        let Some(values) = self.values.checked_sub(1) else {
            let message = format!("this data is over the limit of {DATA_VALUES} values");
            return self.refuse("…", Problem::new(message));
        };
        self.values = values;
        if !frame.is_table(slot) {
            return self.scalar(frame.item(slot));
        }
        if depth == 0 {
            let problem = Problem::new(format!("these tables nest more than {MAX_DEPTH} deep"));
            return self.refuse("{…}", problem.help("look for a table that contains itself"));
        }
        let before = frame.last();
        frame.reserve(8).map_err(Problem::new)?;
        let value = self.table(frame, frame.contents(slot), depth - 1);
        frame.truncate(before);
        value
    }

    fn table(
        &mut self,
        frame: &mut Frame,
        table: StackIndex,
        depth: usize,
    ) -> Result<Value, Problem> {
        let Some(keys) = sorted_keys(frame, table) else {
            return self.refuse("<table with tables as keys>", mixed_keys());
        };
        let is_list = !keys.is_empty() && is_sequence(&keys);
        let hidden = if self.lossy { keys.len().saturating_sub(SHOWN_ENTRIES) } else { 0 };
        let keys = &keys[..keys.len() - hidden];
        let named = keys.iter().filter(|_| !is_list);
        let names = named.map(|key| self.key(key.borrowed())).collect::<Result<Vec<_>, _>>()?;
        let (base, mut items) = (frame.last(), Vec::with_capacity(keys.len()));
        for (index, key) in keys.iter().enumerate() {
            let slot = frame.raw_field(table, key.item());
            let key =
                || names.get(index).cloned().map_or(value::Key::Index(index), value::Key::Name);
            items.push(self.read(frame, slot, depth).map_err(|problem| problem.under(key()))?);
            frame.truncate(base);
        }
        items.extend((hidden > 0).then(|| format!("and {hidden} more").into()));
        let names = names.into_iter().chain([Name::new_static("…")]);
        Ok(if is_list { Value::List(items) } else { Value::table(names.zip(items)) })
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

/// A Lua value from plain data. An id that has no handle becomes text.
pub(crate) fn from_value(
    lua: &Lua,
    value: &Value,
    handle_of: &dyn Fn(&str) -> Option<usize>,
) -> mlua::Result<LuaValue> {
    let text = |text: &str| lua.create_string(text).map(LuaValue::String);
    Ok(match value {
        Value::Nil => LuaValue::Nil,
        Value::Bool(flag) => LuaValue::Boolean(*flag),
        Value::Int(number) => LuaValue::Integer(*number),
        Value::Float(number) => LuaValue::Number(*number),
        Value::Text(words) => text(words)?,
        Value::Body(id) => match handle_of(id) {
            Some(handle) => LuaValue::LightUserData(super::item::handle(handle)),
            None => text(id)?,
        },
        Value::List(items) => {
            let items = items.iter().map(|item| from_value(lua, item, handle_of));
            LuaValue::Table(lua.create_sequence_from(items.collect::<mlua::Result<Vec<_>>>()?)?)
        }
        Value::Table(table) => {
            let pairs = table
                .iter()
                .map(|(key, item)| Ok((key.as_str(), from_value(lua, item, handle_of)?)));
            LuaValue::Table(lua.create_table_from(pairs.collect::<mlua::Result<Vec<_>>>()?)?)
        }
    })
}
