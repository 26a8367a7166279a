//! Plain data, for params, events and saves.

mod encode;
pub(crate) mod fields;
mod keys;
mod problem;
mod spelling;

use std::fmt;
use std::sync::Arc;

use crate::math::{Digest, Vec2};
pub(crate) use fields::Fields;
pub(crate) use keys::{Field, keyed_enum, keyed_struct, reader, table_of};
pub(crate) use problem::{Key, Problem, Problems};
pub(crate) use spelling::{Tolerance, near_misses};

/// A short string that is cheap to clone: an id, a key, or the name of an event or a state.
pub type Name = smol_str::SmolStr;

/// How deeply lists and tables may nest in a [`Value`].
pub(crate) const MAX_DEPTH: usize = 64;

/// Plain data: what a param, an event or an input can carry.
///
/// Its `Display` form is TOML's inline syntax.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Value {
    /// Nothing.
    #[default]
    Nil,
    /// True or false.
    Bool(bool),
    /// A whole number.
    Int(i64),
    /// Any other finite number.
    Float(f64),
    /// Text.
    Text(Name),
    /// A body, by its id: a handle in Lua, and text anywhere else.
    Body(Name),
    /// A sequence.
    List(Vec<Value>),
    /// Values by name.
    Table(Table),
}

/// Values by name, sorted by name. Clones share them until one is changed.
#[derive(Clone, Debug, Default)]
pub struct Table(Option<Arc<Vec<(Name, Value)>>>);

impl PartialEq for Table {
    fn eq(&self, other: &Self) -> bool {
        self.pairs() == other.pairs()
    }
}

impl Table {
    /// The value under `key`.
    pub fn get(&self, key: &str) -> Option<&Value> {
        // Most keys differ in length, so in a small table this compares fewer bytes than a search.
        if self.pairs().len() <= 12 {
            return self.pairs().iter().find(|(name, _)| name == key).map(|(_, value)| value);
        }
        self.find(key).ok().map(|index| &self.pairs()[index].1)
    }

    /// Adds or replaces the value under `key`.
    pub fn insert(&mut self, key: impl Into<Name>, value: impl Into<Value>) {
        let key = key.into();
        match self.find(&key) {
            Ok(index) => self.pairs_mut()[index].1 = value.into(),
            Err(index) => self.pairs_mut().insert(index, (key, value.into())),
        }
    }

    /// Takes out the value under `key`.
    pub fn remove(&mut self, key: &str) -> Option<Value> {
        self.find(key).ok().map(|index| self.pairs_mut().remove(index).1)
    }

    /// Every key with its value, in order of the keys.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&Name, &Value)> {
        self.pairs().iter().map(|(key, value)| (key, value))
    }

    /// How many keys there are.
    pub fn len(&self) -> usize {
        self.pairs().len()
    }

    /// Whether there are no keys.
    pub fn is_empty(&self) -> bool {
        self.pairs().is_empty()
    }

    fn pairs(&self) -> &[(Name, Value)] {
        self.0.as_deref().map_or(&[], Vec::as_slice)
    }

    fn pairs_mut(&mut self) -> &mut Vec<(Name, Value)> {
        Arc::make_mut(self.0.get_or_insert_default())
    }

    fn find(&self, key: &str) -> Result<usize, usize> {
        self.pairs().binary_search_by(|(name, _)| name.as_str().cmp(key))
    }
}

impl<K: Into<Name>, V: Into<Value>> FromIterator<(K, V)> for Table {
    /// Of two equal keys, the later wins.
    fn from_iter<I: IntoIterator<Item = (K, V)>>(pairs: I) -> Self {
        Self::of_pairs(pairs.into_iter().map(|(key, value)| (key.into(), value.into())).collect())
    }
}

impl Table {
    /// Of two equal keys, the later wins.
    pub(crate) fn of_pairs(mut pairs: Vec<(Name, Value)>) -> Self {
        if !pairs.is_sorted_by(|a, b| a.0 < b.0) {
            pairs.reverse();
            pairs.sort_by(|a, b| a.0.cmp(&b.0));
            pairs.dedup_by(|a, b| a.0 == b.0);
        }
        Self((!pairs.is_empty()).then(|| Arc::new(pairs)))
    }
}

impl Value {
    /// A table from keys and values.
    pub fn table<K: Into<Name>>(pairs: impl IntoIterator<Item = (K, Value)>) -> Self {
        Self::Table(pairs.into_iter().collect())
    }

    /// The value under `key`, if this is a table that has it.
    pub fn get(&self, key: &str) -> Option<&Value> {
        self.as_table()?.get(key)
    }

    /// The number, whole or not.
    pub fn as_f64(&self) -> Option<f64> {
        match *self {
            Self::Int(number) => Some(number as f64),
            Self::Float(number) => Some(number),
            _ => None,
        }
    }

    /// The number, if it is whole.
    pub fn as_i64(&self) -> Option<i64> {
        match *self {
            Self::Int(number) => Some(number),
            Self::Float(number) if (number as i64) as f64 == number => Some(number as i64),
            _ => None,
        }
    }

    /// True or false.
    pub fn as_bool(&self) -> Option<bool> {
        if let Self::Bool(flag) = *self { Some(flag) } else { None }
    }

    /// The text, or a body's id.
    pub fn as_str(&self) -> Option<&str> {
        if let Self::Text(text) | Self::Body(text) = self { Some(text) } else { None }
    }

    /// The items of a list. An empty table counts, since Lua cannot tell the two apart.
    pub fn as_list(&self) -> Option<&[Value]> {
        match self {
            Self::List(items) => Some(items),
            Self::Table(table) if table.is_empty() => Some(&[]),
            _ => None,
        }
    }

    /// The table. An empty list counts, since Lua cannot tell the two apart.
    pub fn as_table(&self) -> Option<&Table> {
        static EMPTY: Table = Table(None);
        match self {
            Self::Table(table) => Some(table),
            Self::List(items) if items.is_empty() => Some(&EMPTY),
            _ => None,
        }
    }

    /// The point, if this is a list of two finite numbers.
    pub fn as_vec2(&self) -> Option<Vec2> {
        let [x, y] = self.as_list()? else { return None };
        Some(Vec2::new(x.as_f64()? as f32, y.as_f64()? as f32)).filter(|point| point.is_finite())
    }

    /// What sort of value this is, for a message: "a number".
    pub(crate) fn kind(&self) -> &'static str {
        match self {
            Self::Nil => "nothing",
            Self::Bool(_) => "true or false",
            Self::Int(_) | Self::Float(_) => "a number",
            Self::Text(_) => "text",
            Self::Body(_) => "a body",
            Self::List(_) => "a list",
            Self::Table(_) => "a table",
        }
    }

    /// Whether it is a list or a table.
    #[inline]
    pub(crate) fn nests(&self) -> bool {
        matches!(self, Self::List(_) | Self::Table(_))
    }

    /// How many values it holds, itself included.
    pub(crate) fn size(&self) -> usize {
        1 + match self {
            Self::List(items) => items.iter().map(Self::size).sum(),
            Self::Table(table) => table.iter().map(|(_, value)| value.size()).sum(),
            _ => 0,
        }
    }

    pub(crate) fn digest(&self, so_far: Digest) -> Digest {
        match self {
            Self::Nil => so_far.word(0),
            Self::Bool(flag) => so_far.word(1 + u64::from(*flag)),
            Self::Int(number) => so_far.word(3).word(*number as u64),
            Self::Float(number) => so_far.word(4).float(*number),
            Self::Text(text) | Self::Body(text) => so_far.word(5).text(text),
            Self::List(items) => {
                items.iter().fold(so_far.word(6), |digest, item| item.digest(digest)).word(8)
            }
            Self::Table(table) => table
                .iter()
                .fold(so_far.word(7), |digest, (key, value)| value.digest(digest.text(key)))
                .word(8),
        }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let quoted = |text: &str| serde_json::Value::from(text).to_string();
        match self {
            Self::Nil => f.write_str("nil"),
            Self::Bool(flag) => write!(f, "{flag}"),
            Self::Int(number) => write!(f, "{number}"),
            Self::Float(number) => write!(f, "{number:?}"),
            Self::Text(text) | Self::Body(text) => f.write_str(&quoted(text)),
            Self::List(items) => {
                let items: Vec<String> = items.iter().map(Self::to_string).collect();
                write!(f, "[{}]", items.join(", "))
            }
            Self::Table(table) if table.is_empty() => f.write_str("{}"),
            Self::Table(table) => {
                let pair = |(key, value): (&Name, &Value)| {
                    let bare = key.bytes().all(|c| c.is_ascii_alphanumeric() || c == b'_');
                    let key = if bare && !key.is_empty() { key.to_string() } else { quoted(key) };
                    format!("{key} = {value}")
                };
                write!(f, "{{ {} }}", table.iter().map(pair).collect::<Vec<_>>().join(", "))
            }
        }
    }
}

macro_rules! value_from {
    ($($from:ty => $variant:ident),*) => {$(
        impl From<$from> for Value {
            fn from(value: $from) -> Self {
                Self::$variant(value.into())
            }
        }
    )*};
}

value_from!(bool => Bool, i32 => Int, u32 => Int, i64 => Int, f32 => Float, f64 => Float);
value_from!(&str => Text, String => Text, Name => Text, Vec<Value> => List, Table => Table);

impl From<Vec2> for Value {
    fn from(point: Vec2) -> Self {
        Self::List(vec![point.x.into(), point.y.into()])
    }
}
