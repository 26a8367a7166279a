//! Values as text, with no address in it and one spelling of NaN.

use mlua::{Lua, MaybeSend, Value};
use smallvec::SmallVec;

use super::base::require_arguments;
use super::floats::Conversion;
use super::{LibraryTable, NAN};
use crate::lua::call_cache::CallCache;
use crate::lua::frame::bad_argument;
use crate::lua::item::{Item, Returned, StackIndex};
use crate::lua::limits::SCANNED_PER_INSTRUCTION;
use crate::lua::raw::{Frame, callback};
use crate::lua::{Sandbox, lock};

/// Instructions charged for a line that is printed, since it becomes an event that is kept.
const PRINTING_COST: usize = 100;

/// Text that is being built. A short one needs no allocation.
pub(super) type Buffer = SmallVec<[u8; 128]>;

/// Adds an integer, or text that leaves the buffer short, several times as fast as Lua would.
/// Tells whether it did.
#[inline]
pub(super) fn append_plain(buffer: &mut Buffer, item: Item<'_>) -> bool {
    match item {
        Item::Text(text) if buffer.len() + text.len() <= buffer.inline_size() => {
            buffer.extend_from_slice(text);
        }
        Item::Int(number) => {
            let (mut digits, mut first, mut rest) = ([b'-'; 20], 20, number.unsigned_abs());
            while rest > 0 || first == digits.len() {
                first -= 1;
                digits[first] = b'0' + (rest % 10) as u8;
                rest /= 10;
            }
            buffer.extend_from_slice(&digits[first - usize::from(number < 0)..]);
        }
        _ => return false,
    }
    true
}

pub(super) fn install(lua: &Lua, call_cache: &CallCache) -> mlua::Result<()> {
    let labels = [Value::Table(call_cache.labels.clone())];
    LibraryTable::open(lua, "_G")?.put("tostring", &labels, |frame| {
        require_arguments(frame, 1, "tostring")?;
        Ok(text_of(frame, frame.arg(1), frame.upvalue(0))?.into())
    })?;
    let string = LibraryTable::open(lua, "string")?;
    string.put("format", &[string.get("format")?, labels[0].clone()], |frame| {
        prepare_format(frame)?;
        Ok(plain_format(frame).map_or(Returned::Stock(frame.upvalue(0)), Returned::from))
    })?;
    set_print(lua, call_cache, |_, _| Ok(()))
}

pub(crate) fn set_print(
    lua: &Lua,
    call_cache: &CallCache,
    print: impl Fn(&Lua, String) -> mlua::Result<()> + MaybeSend + 'static,
) -> mlua::Result<()> {
    let deliver = callback(lua, move |lua, line: mlua::LuaString| {
        let replaying = lock(&Sandbox::of(lua).0.modules).replaying;
        if replaying { Ok(()) } else { print(lua, line.to_string_lossy()) }
    })?;
    let upvalues = [Value::Table(call_cache.labels.clone()), Value::Function(deliver)];
    LibraryTable::open(lua, "_G")?.put("print", &upvalues, |frame| {
        let (base, mut line) = (frame.last(), Vec::new());
        for number in 1..=frame.count() {
            let text = text_of(frame, frame.arg(number), frame.upvalue(0))?;
            let text = frame.bytes(text).unwrap_or_default();
            frame.charge(1 + text.len())?;
            line.extend((number > 1).then_some(b'\t').iter().chain(text));
            frame.truncate(base);
        }
        frame.charge(PRINTING_COST)?;
        let deliver = frame.copy(frame.upvalue(1));
        frame.push(line.as_slice());
        Ok(Returned::Call(deliver))
    })
}

/// Replaces any NaN in a slot with the usual one.
#[inline]
pub(super) fn normalise_nan(frame: &mut Frame, slot: StackIndex) {
    if matches!(frame.item(slot), Item::Float(number) if number.is_nan()) {
        frame.overwrite(slot, NAN);
    }
}

/// Pushes a number as Lua writes it.
pub(super) fn number_text(frame: &mut Frame, number: StackIndex) -> StackIndex {
    let mut digits = Buffer::new();
    if append_plain(&mut digits, frame.item(number)) {
        return frame.push(digits.as_slice());
    }
    normalise_nan(frame, frame.copy(number));
    frame.push("");
    frame.concat(2)
}

/// An argument that must be text. A number is turned into text where it is.
#[inline]
pub(super) fn text_arg(
    frame: &mut Frame,
    number: usize,
    function: &str,
) -> Result<StackIndex, String> {
    let (slot, last) = (frame.arg(number), frame.last());
    match frame.item(slot) {
        Item::Text(_) => {}
        Item::Int(_) | Item::Float(_) => {
            let text = number_text(frame, slot);
            frame.replace(slot, text);
            frame.truncate(last);
        }
        _ => return Err(frame.expected(number, function, "string")),
    }
    Ok(slot)
}

/// What `tostring` gives. In place of its address, an object gets a number for the rest of the
/// call.
fn text_of(frame: &mut Frame, value: StackIndex, labels: StackIndex) -> Result<StackIndex, String> {
    let kind = match frame.item(value) {
        Item::Text(_) => return Ok(value),
        Item::Int(_) | Item::Float(_) => return Ok(number_text(frame, value)),
        Item::Nil => return Ok(frame.push("nil")),
        Item::Bool(flag) => return Ok(frame.push(if flag { "true" } else { "false" })),
        other => other.type_name(),
    };
    if let Some(method) = frame.metamethod(value, "__tostring") {
        let text = frame.call_with(method, &[value])?;
        let is_text = frame.item(text).is_text_or_number();
        return if is_text {
            text_of(frame, text, labels)
        } else {
            Err("'__tostring' must return a string".into())
        };
    }
    let mut label = frame.raw_get(labels, value);
    if frame.is_nil(label) {
        frame.meter().note_cache_used();
        label = frame.push(frame.integer(frame.raw_field(labels, 1)).unwrap_or(0) + 1);
        frame.raw_set(labels, value, label)?;
        frame.raw_set(labels, frame.push(1), label)?;
    }
    let name = frame.metamethod(value, "__name").and_then(|name| frame.str(name));
    let text = format!("{}: #{}", name.unwrap_or(kind), frame.integer(label).unwrap_or(0));
    Ok(frame.push(text.as_str()))
}

/// Makes the arguments of `string.format` harmless.
fn prepare_format(frame: &mut Frame) -> Result<(), String> {
    let (format, base) = (text_arg(frame, 1, "format")?, frame.last());
    let (mut at, mut number) = (0, 1);
    let mut bytes = frame.bytes(format).map_or(0, <[u8]>::len);
    frame.charge(bytes / SCANNED_PER_INSTRUCTION)?;
    // The format up to `copied`, with `%s` for each float that has been written here.
    let (mut changed, mut copied) = (Vec::new(), 0);
    while let Some(span) = next_conversion(frame.bytes(format).unwrap_or_default(), at) {
        let whole = frame.bytes(format).unwrap_or_default();
        let conversion = whole[span.end - 1];
        at = span.end;
        number += usize::from(conversion != b'%');
        let value = frame.arg(number);
        match conversion {
            b'%' => continue,
            b'p' => {
                return Err(bad_argument(
                    1,
                    "format",
                    "'%p' would show an address, which differs between runs",
                ));
            }
            b's' if number <= frame.count() => {
                let text = text_of(frame, value, frame.upvalue(1))?;
                frame.replace(value, text);
                frame.truncate(base);
            }
            _ => {
                if let Some(text) = float_text(frame, &whole[span.clone()], value) {
                    changed.extend_from_slice(&whole[copied..span.start]);
                    changed.push(b's');
                    copied = span.end;
                    frame.overwrite(value, text.as_str());
                    frame.charge(1)?;
                    continue;
                }
                normalise_nan(frame, value);
            }
        }
        let length = frame.bytes(value).map_or(0, <[u8]>::len);
        frame.charge(if conversion == b'q' { 1 + length / SCANNED_PER_INSTRUCTION } else { 1 })?;
        bytes = bytes.saturating_add(length);
    }
    if copied > 0 {
        changed.extend_from_slice(&frame.bytes(format).unwrap_or_default()[copied..]);
        frame.overwrite(format, changed.as_slice());
    }
    frame.charge_text(bytes)
}

/// Pushes a short result whose only conversions are `%s` and `%d`, of text and of integers.
fn plain_format(frame: &Frame) -> Option<StackIndex> {
    let (mut rest, mut number, mut result) = (frame.bytes(frame.arg(1))?, 1, Buffer::new());
    while let Some(at) = rest.iter().position(|&c| c == b'%') {
        number += 1;
        let (conversion, item) = (rest.get(at + 1)?, frame.item(frame.arg(number)));
        let is_plain = matches!((conversion, item), (b's', Item::Text(_)) | (b'd', Item::Int(_)));
        if !(is_plain
            && append_plain(&mut result, rest[..at].into())
            && append_plain(&mut result, item))
        {
            return None;
        }
        rest = &rest[at + 2..];
    }
    append_plain(&mut result, rest.into()).then(|| frame.push(result.as_slice()))
}

/// The result of a conversion that C libraries differ on. Lua is left to complain of a faulty one.
fn float_text(frame: &Frame, conversion: &[u8], value: StackIndex) -> Option<String> {
    let write = || Conversion::parse(conversion)?.write(frame.coerce(value)?);
    match (conversion, frame.item(value)) {
        (b"q", Item::Float(number)) if number.is_finite() => float_text(frame, b"a", value),
        ([.., b'a' | b'A'], _) => write(),
        (_, Item::Float(number)) if !number.is_finite() => write(),
        _ => None,
    }
}

/// The first conversion from `at` on: from after its `%` to its letter.
fn next_conversion(format: &[u8], at: usize) -> Option<std::ops::Range<usize>> {
    let start = at + format[at..].iter().position(|&c| c == b'%')? + 1;
    let letter = start + format[start..].iter().position(|c| !b"-+ #.0123456789".contains(c))?;
    Some(start..letter + 1)
}
