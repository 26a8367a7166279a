//! The order of a table's keys and the length of a table, from its contents alone. Lua's own
//! answers depend on addresses and on how the table grew, so they differ after a resume.

use std::fmt;

use mlua::Value;
use smallvec::SmallVec;

use super::advice::HANDLE_KEY;
use super::item::{Item, StackIndex};
use super::raw::{Age, ArraySlot, Frame, Indices, ListShortcut};

/// Below this index, the length is that of the last value even if there are holes before it, as
/// with Lua's own answer for `{ 1, nil, 3 }` or `{ ... }`.
const SHORT_LIST: u64 = 8;

/// A key that has a place in the order, which is that of these variants and then of their values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum TableKey<Text> {
    Int(i64),
    /// The bits, changed so that they sort as the numbers do.
    Float(i64),
    Text(Text),
    Handle(usize),
    /// A table or a function.
    Object(Age),
    Bool(bool),
}

/// Its own inverse.
fn sortable(bits: i64) -> i64 {
    if bits < 0 { bits ^ i64::MAX } else { bits }
}

impl<'a> TableKey<&'a [u8]> {
    /// The key that a slot would be, if it has a place in the order.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn at(frame: &'a Frame, slot: StackIndex) -> Option<Self> {
        // Lua stores a whole float as an integer.
        let item = frame.integer(slot).map_or(frame.item(slot), Item::Int);
        Self::of(item).or_else(|| frame.age(slot).map(Self::Object))
    }

    /// `None` for all but a scalar.
    #[inline]
    pub fn of(item: Item<'a>) -> Option<Self> {
        Some(match item {
            Item::Int(number) => Self::Int(number),
            Item::Float(number) => Self::Float(sortable(number.to_bits() as i64)),
            Item::Text(text) => Self::Text(text),
            Item::Handle(handle) => Self::Handle(handle),
            Item::Bool(flag) => Self::Bool(flag),
            _ => return None,
        })
    }

    /// `self < other`. Names mostly differ in their first bytes, which is sooner seen with no call.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn precedes(self, other: Self) -> bool {
        if let (Self::Text(a), Self::Text(b)) = (self, other) {
            for (a, b) in a.iter().zip(b).take(4) {
                if a != b {
                    return a < b;
                }
            }
        }
        self < other
    }

    /// A number that sorts as the key does, except that long texts may tie.
    #[inline]
    pub fn rank(self) -> u128 {
        let unsigned = |number: i64| u128::from((number ^ i64::MIN) as u64);
        let (variant, value) = match self {
            Self::Int(number) => (0, unsigned(number)),
            Self::Float(bits) => (1, unsigned(bits)),
            Self::Text(text) => {
                let start = text.iter().zip((0..15).rev());
                (2, start.fold(0, |rank, (&byte, place)| rank | u128::from(byte) << (8 * place)))
            }
            Self::Handle(handle) => (3, handle as u128),
            Self::Object(age) => (4, unsigned(age)),
            Self::Bool(flag) => (5, flag.into()),
        };
        variant << 120 | value
    }

    #[inline]
    pub fn to_owned_key(self) -> OwnedKey {
        match self {
            Self::Int(number) => TableKey::Int(number),
            Self::Float(bits) => TableKey::Float(bits),
            Self::Text(text) => TableKey::Text(SmallVec::from_slice(text)),
            Self::Handle(handle) => TableKey::Handle(handle),
            Self::Object(age) => TableKey::Object(age),
            Self::Bool(flag) => TableKey::Bool(flag),
        }
    }
}

impl<Text: AsRef<[u8]>> TableKey<Text> {
    #[inline]
    pub fn borrowed(&self) -> TableKey<&[u8]> {
        match self {
            Self::Int(number) => TableKey::Int(*number),
            Self::Float(bits) => TableKey::Float(*bits),
            Self::Text(text) => TableKey::Text(text.as_ref()),
            Self::Handle(handle) => TableKey::Handle(*handle),
            Self::Object(age) => TableKey::Object(*age),
            Self::Bool(flag) => TableKey::Bool(*flag),
        }
    }

    /// Nil for a table or a function.
    #[inline]
    pub fn item(&self) -> Item<'_> {
        match self.borrowed() {
            TableKey::Int(number) => Item::Int(number),
            TableKey::Float(bits) => Item::Float(f64::from_bits(sortable(bits) as u64)),
            TableKey::Text(text) => Item::Text(text),
            TableKey::Handle(handle) => Item::Handle(handle),
            TableKey::Object(_) => Item::Nil,
            TableKey::Bool(flag) => Item::Bool(flag),
        }
    }
}

/// One step of a path, as Lua writes it: `.name` or `[3]`.
impl fmt::Display for TableKey<&[u8]> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let is_word = |text: &[u8]| {
            text.first().is_some_and(|first| !first.is_ascii_digit())
                && text.iter().all(|c| c.is_ascii_alphanumeric() || *c == b'_')
        };
        match self.item() {
            Item::Text(text) if is_word(text) => write!(f, ".{}", text.escape_ascii()),
            Item::Text(text) => write!(f, "[\"{}\"]", text.escape_ascii()),
            Item::Int(number) => write!(f, "[{number}]"),
            Item::Float(number) => write!(f, "[{number:?}]"),
            Item::Bool(flag) => write!(f, "[{flag}]"),
            Item::Handle(_) => f.write_str(HANDLE_KEY),
            _ => f.write_str("[a table or a function]"),
        }
    }
}

/// A key as a step of a path, if it is a number, text or a boolean.
pub(super) fn step_text(key: &Value) -> Option<String> {
    let step = |item: Item<'_>| Some(TableKey::of(item)?.to_string());
    match key {
        Value::Integer(number) => step(Item::Int(*number)),
        Value::Number(number) => step(Item::Float(*number)),
        Value::Boolean(flag) => step(Item::Bool(*flag)),
        Value::String(text) => step(Item::Text(&text.as_bytes())),
        _ => None,
    }
}

/// A copy of a key. A short name needs no allocation.
pub(super) type OwnedKey = TableKey<SmallVec<[u8; 16]>>;

pub(super) type TableKeys = SmallVec<[OwnedKey; 8]>;

/// An index that is set while the next is not, or 0: the only such index if the table has no holes.
/// Takes time in proportion to its logarithm.
#[cfg_attr(not(debug_assertions), inline(always))]
#[allow(clippy::redundant_closure, reason = "a function would be called through a shim")]
pub(super) fn border(frame: &Frame, table: StackIndex) -> i64 {
    frame.indices(
        table,
        #[cfg_attr(not(debug_assertions), inline(always))]
        |indices| border_among(indices),
    )
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn border_among(indices: &Indices<'_>) -> i64 {
    let array = indices.array();
    find_border(|index| slot(array, index).unwrap_or_else(|| is_set_in_hash(indices, index)))
}

/// The [`border`] of a table that has only an array part.
pub(super) struct ListBorder;

impl ListShortcut for ListBorder {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn answer(array: &[ArraySlot]) -> i64 {
        find_border(|index| slot(array, index).unwrap_or(false))
    }
}

/// Whether an index is set, if it lies in the array.
#[cfg_attr(not(debug_assertions), inline(always))]
fn slot(array: &[ArraySlot], index: u64) -> Option<bool> {
    array.get(usize::try_from(index - 1).ok()?).map(ArraySlot::is_set)
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn find_border(is_set: impl Fn(u64) -> bool) -> i64 {
    if !is_set(SHORT_LIST) {
        return (1..SHORT_LIST).rfind(|&index| is_set(index)).unwrap_or(0) as i64;
    }
    const LAST: u64 = i64::MAX as u64;
    let mut unset = 2 * SHORT_LIST;
    while unset <= LAST && is_set(unset) {
        unset *= 2;
    }
    if unset > LAST && is_set(LAST) {
        return i64::MAX;
    }
    let (mut set, mut step) = (unset / 2, unset / 4);
    while step > 0 {
        set = if is_set(set + step) { set + step } else { set };
        step /= 2;
    }
    set as i64
}

#[cold]
#[inline(never)]
fn is_set_in_hash(indices: &Indices<'_>, index: u64) -> bool {
    indices.is_set(index as i64)
}
