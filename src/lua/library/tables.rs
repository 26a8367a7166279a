//! The table library, on a length that depends on contents alone, and with a stable sort.

use mlua::Lua;

use super::text::{Buffer, number_text, text_arg};
use super::{LibraryTable, NativeResult};
use crate::lua::frame::bad_argument;
use crate::lua::item::{Item, Returned, StackIndex};
use crate::lua::key_order::{TableKey, border};
use crate::lua::limits::{SCANNED_PER_INSTRUCTION, SORTING_COST, TEXT};
use crate::lua::raw::{Frame, Operator, Order};

/// Bytes in the longest text that is copied in order to sort it.
const LONGEST_COPIED: usize = 128;

pub(super) fn install(lua: &Lua) -> mlua::Result<()> {
    let table = LibraryTable::open(lua, "table")?;
    let stock_move = [table.get("move")?];
    table.put("insert", &stock_move, insert)?;
    table.put("remove", &stock_move, remove)?;
    table.put("concat", &[], concat)?;
    table.put("sort", &[], sort)?;
    table.guard("unpack", &[], prepare_unpack)?;
    table.guard("move", &[], |frame| {
        let (first, last) = (frame.integer_arg(2, "move")?, frame.integer_arg(3, "move")?);
        charge_range(frame, first.unwrap_or(1), last.unwrap_or(0))
    })
}

/// Charges for copying the items from `first` to `last`.
fn charge_range(frame: &Frame, first: i64, last: i64) -> Result<(), String> {
    let count = usize::try_from(last.saturating_sub(first).max(0)).unwrap_or(usize::MAX);
    frame.charge(count / SCANNED_PER_INSTRUCTION)
}

/// The first argument, read and written with its metamethods if it has any.
#[derive(Clone, Copy)]
struct List {
    table: StackIndex,
    plain: bool,
}

impl List {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn of(frame: &Frame, function: &str) -> Result<Self, String> {
        let table = frame.table_arg(1, function)?;
        Ok(Self { table, plain: frame.is_plain(table) })
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn length(self, frame: &mut Frame) -> Result<i64, String> {
        if self.plain { Ok(border(frame, self.table)) } else { self.any_length(frame) }
    }

    #[inline(never)]
    fn any_length(self, frame: &mut Frame) -> Result<i64, String> {
        let base = frame.last();
        let length = match frame.metamethod(self.table, "__len") {
            Some(method) => frame.call_with(method, &[self.table]).map(|it| frame.integer(it))?,
            None => Some(border(frame, frame.contents(self.table))),
        };
        frame.truncate(base);
        length.ok_or_else(|| "object length is not an integer".into())
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn get(self, frame: &mut Frame, index: i64) -> Result<StackIndex, String> {
        if self.plain {
            return Ok(frame.raw_field(self.table, index));
        }
        frame.operate(Operator::Get, &[self.table, frame.push(index)])
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn set(self, frame: &mut Frame, index: i64, value: StackIndex) -> Result<(), String> {
        if self.plain {
            frame.set_index(self.table, index, value);
            return Ok(());
        }
        frame.operate(Operator::Set, &[self.table, frame.push(index), value]).map(drop)
    }

    /// Moves the items from `first` to `last` so that they start at `to`. The upvalue must be Lua's
    /// own `table.move`.
    #[inline]
    fn shift(self, frame: &mut Frame, first: i64, last: i64, to: i64) -> Result<(), String> {
        if first > last {
            return Ok(());
        }
        charge_range(frame, first, last)?;
        if self.plain && frame.move_in_array(self.table, first..=last, to) {
            return Ok(());
        }
        let args = [self.table, frame.push(first), frame.push(last), frame.push(to)];
        frame.call_with(frame.upvalue(0), &args).map(drop)
    }
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn insert(frame: &mut Frame) -> NativeResult {
    let list = List::of(frame, "insert")?;
    let end = list.length(frame)?.wrapping_add(1);
    let position = match frame.count() {
        2 => end,
        3 => {
            let position = frame.integer_arg(2, "insert")?;
            let position = position.ok_or_else(|| frame.expected(2, "insert", "number"))?;
            if !(1..=end).contains(&position) {
                return Err(bad_argument(2, "insert", "position out of bounds"));
            }
            list.shift(frame, position, end - 1, position.wrapping_add(1))?;
            position
        }
        _ => return Err("wrong number of arguments to 'insert'".into()),
    };
    list.set(frame, position, frame.arg(frame.count()))?;
    Ok(Returned::NOTHING)
}

fn remove(frame: &mut Frame) -> NativeResult {
    let list = List::of(frame, "remove")?;
    let length = list.length(frame)?;
    let position = frame.integer_arg(2, "remove")?.unwrap_or(length);
    if position != length && !(1..=length.saturating_add(1)).contains(&position) {
        return Err(bad_argument(2, "remove", "position out of bounds"));
    }
    let removed = list.get(frame, position)?;
    if position < length {
        list.shift(frame, position + 1, length, position)?;
    }
    list.set(frame, position.max(length), StackIndex::NIL)?;
    Ok(removed.into())
}

fn concat(frame: &mut Frame) -> NativeResult {
    let list = List::of(frame, "concat")?;
    let separator =
        if frame.is_nil(frame.arg(2)) { StackIndex::NIL } else { text_arg(frame, 2, "concat")? };
    let first = frame.integer_arg(3, "concat")?.unwrap_or(1);
    let last = frame.integer_arg(4, "concat")?.map_or_else(|| list.length(frame), Ok)?;
    let (base, mut joined) = (frame.last(), Buffer::new());
    for index in first..=last {
        let mut item = list.get(frame, index)?;
        match frame.item(item) {
            Item::Text(_) => {}
            Item::Int(_) | Item::Float(_) => item = number_text(frame, item),
            other => {
                let kind = other.type_name();
                return Err(format!(
                    "invalid value ({kind}) at index {index} in table for 'concat'"
                ));
            }
        }
        joined.extend_from_slice(frame.bytes(item).unwrap_or_default());
        joined
            .extend_from_slice(frame.bytes(separator).filter(|_| index < last).unwrap_or_default());
        frame.truncate(base);
        frame.charge(1)?;
        if joined.len() > TEXT {
            break;
        }
    }
    frame.charge_text(joined.len())?;
    frame.give(joined.as_slice())
}

/// Gives Lua's own `unpack` its last index, so that it does not work out a length.
fn prepare_unpack(frame: &mut Frame) -> Result<(), String> {
    let first = frame.integer_arg(2, "unpack")?.unwrap_or(1);
    let last = match frame.integer_arg(3, "unpack")? {
        Some(last) => last,
        None => List::of(frame, "unpack")?.length(frame)?,
    };
    frame.truncate(frame.arg(1));
    frame.push(first);
    frame.push(last);
    // Lua refuses a range that its stack cannot hold.
    charge_range(frame, first, last.min(first.saturating_add(mlua::ffi::LUAI_MAXSTACK.into())))
}

fn sort(frame: &mut Frame) -> NativeResult {
    let (list, comparator) = (List::of(frame, "sort")?, frame.arg(2));
    let count = usize::try_from(list.length(frame)?.max(0)).unwrap_or(usize::MAX);
    if !matches!(frame.item(comparator), Item::Nil | Item::Function(_)) {
        return Err(frame.expected(2, "sort", "function"));
    }
    frame.charge(count.saturating_mul(SORTING_COST))?;
    let items = frame.table(count, 0);
    for index in 1..=count as i64 {
        let item = list.get(frame, index)?;
        frame.set_index(items, index, item);
        frame.truncate(items);
    }
    let simple = frame.is_nil(comparator).then(|| simple_order(frame, items, count)).flatten();
    let order = match simple {
        Some(order) => order,
        None => {
            let less =
                if frame.is_nil(comparator) { frame.operator(Operator::Less) } else { comparator };
            frame.sorted_by(items, count, less)?
        }
    };
    for (from, to) in order.into_iter().zip(1..) {
        list.set(frame, to, frame.raw_field(items, from))?;
        frame.truncate(items);
    }
    Ok(Returned::NOTHING)
}

/// The indices of the items in order, if all are integers, all short text, or all floats that `<`
/// and [`TableKey`] put in the same order.
fn simple_order(frame: &Frame, items: StackIndex, count: usize) -> Option<Order> {
    let mut keyed = Vec::with_capacity(count);
    frame.walk(items, |index, item| {
        let item = match item {
            Item::Float(number) if !number.is_nan() => Item::Float(number + 0.0),
            Item::Int(_) => item,
            Item::Text(text) if text.len() <= LONGEST_COPIED => item,
            _ => Item::Nil,
        };
        if let (Some(key), Item::Int(index)) = (TableKey::of(item), index) {
            keyed.push((key.to_owned_key(), index));
        }
        true
    });
    let kind = std::mem::discriminant;
    if keyed.len() < count || keyed.windows(2).any(|pair| kind(&pair[0].0) != kind(&pair[1].0)) {
        return None;
    }
    keyed.sort_unstable();
    Some(keyed.into_iter().map(|(_, index)| index).collect())
}
