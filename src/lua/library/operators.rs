//! What rewritten code calls. For `#`, `^` and `..`, the last argument names the operands, with
//! `|` between them, for errors.

use std::time::Instant;

use mlua::{Function, Lua};

use super::text::{Buffer, append_plain, normalise_nan};
use super::{LibraryTable, NativeResult};
use crate::lua::frozen::refusal;
use crate::lua::item::{Item, Returned, StackIndex};
use crate::lua::key_order::{ListBorder, border};
use crate::lua::limits::FUEL;
use crate::lua::raw::{Frame, native, with_shortcut};

/// In the order that [`rewrite`](crate::lua::rewrite) expects.
pub(super) fn create(lua: &Lua, peek: Function) -> mlua::Result<Vec<Function>> {
    if let Some(table) = lua.type_metatable::<mlua::LuaString>() {
        // Lua's own would hand numbers written as text to C's `pow`.
        let strings = LibraryTable { lua, table };
        strings.put("__pow", &[strings.get("__pow")?], |frame| {
            raised(frame).map_or(Ok(Returned::Stock(frame.upvalue(0))), |power| frame.give(power))
        })?;
    }
    let refuse = |frame: &mut Frame| -> NativeResult {
        Err(refusal(&format!("`{}`", frame.str(frame.arg(1)).unwrap_or_default())))
    };
    Ok(vec![
        with_shortcut(lua, ListBorder, length)?,
        native(lua, &[], power)?,
        native(lua, &[], join)?,
        peek,
        native(lua, &[], refuse)?,
        native(lua, &[], refuel)?,
        super::calls::checker(lua)?,
    ])
}

/// Takes the shared count once it is below zero, checks every limit, and returns a fresh count.
fn refuel(frame: &mut Frame) -> NativeResult {
    let overdraft = frame.integer(frame.arg(1)).unwrap_or(0).unsigned_abs();
    frame.meter().check_memory(|| frame.collect_garbage());
    frame.meter().check_clock(Instant::now);
    frame.charge(FUEL as usize + overdraft as usize)?;
    frame.give(FUEL)
}

/// Lua's message for an operand, numbered from 1, that an operator cannot take.
#[cold]
fn attempt(frame: &Frame, action: &str, value: StackIndex, number: usize) -> String {
    let names = frame.str(frame.arg(frame.count())).unwrap_or_default();
    let name = names.split('|').nth(number - 1).unwrap_or_default();
    format!("attempt to {action} a {} value{name}", frame.item(value).type_name())
}

fn length(frame: &mut Frame) -> NativeResult {
    let value = frame.arg(1);
    match frame.item(value) {
        Item::Table(_) if frame.is_plain(value) => frame.give(border(frame, value)),
        Item::Text(text) => frame.give(text.len() as i64),
        item => match (frame.metamethod(value, "__len"), item) {
            (Some(method), _) => Ok(frame.call_with(method, &[value, value])?.into()),
            (None, Item::Table(_)) => frame.give(border(frame, frame.contents(value))),
            _ => Err(attempt(frame, "get length of", value, 1)),
        },
    }
}

/// The first argument to the power of the second, if both are numbers.
#[inline]
fn raised(frame: &Frame) -> Option<f64> {
    let (base, exponent) = (frame.coerce(frame.arg(1))?, frame.coerce(frame.arg(2))?);
    Some(pow(base, exponent))
}

/// Lua squares by multiplying.
#[inline]
pub(super) fn pow(base: f64, exponent: f64) -> f64 {
    if exponent == 2.0 { base * base } else { libm::pow(base, exponent) }
}

fn power(frame: &mut Frame) -> NativeResult {
    if let Some(power) = raised(frame) {
        return frame.give(power);
    }
    let (a, b) = (frame.arg(1), frame.arg(2));
    match frame.metamethod(a, "__pow").or_else(|| frame.metamethod(b, "__pow")) {
        Some(method) => Ok(frame.call_with(method, &[a, b])?.into()),
        None if frame.number(a).is_none() => Err(attempt(frame, "perform arithmetic on", a, 1)),
        None => Err(attempt(frame, "perform arithmetic on", b, 2)),
    }
}

fn join(frame: &mut Frame) -> NativeResult {
    let count = frame.count() - 1;
    let mut short = Buffer::new();
    if (1..=count).all(|number| append_plain(&mut short, frame.item(frame.arg(number)))) {
        frame.charge_text(short.len())?;
        return frame.give(short.as_slice());
    } else if (1..=count).all(|number| frame.item(frame.arg(number)).is_text_or_number()) {
        frame.truncate(frame.arg(count));
        return Ok(join_last(frame, count)?.into());
    }
    let right = frame.copy(frame.arg(count));
    for number in (1..count).rev() {
        let left = frame.arg(number);
        let method = |slot| frame.metamethod(slot, "__concat");
        let joined =
            if frame.item(left).is_text_or_number() && frame.item(right).is_text_or_number() {
                frame.copy(left);
                frame.copy(right);
                join_last(frame, 2)?
            } else if let Some(method) = method(left).or_else(|| method(right)) {
                frame.call_with(method, &[left, right])?
            } else if frame.item(left).is_text_or_number() {
                let name = if number + 1 == count { count } else { count + 1 };
                return Err(attempt(frame, "concatenate", right, name));
            } else {
                return Err(attempt(frame, "concatenate", left, number));
            };
        frame.replace(right, joined);
        frame.truncate(right);
    }
    Ok(right.into())
}

/// Joins the last `count` slots, which hold text or numbers.
#[inline]
fn join_last(frame: &mut Frame, count: usize) -> Result<StackIndex, String> {
    let (last, mut bytes) = (frame.last().0, 0_usize);
    for slot in (last + 1 - count as i32..=last).map(StackIndex) {
        match frame.item(slot) {
            Item::Text(text) => bytes = bytes.saturating_add(text.len()),
            _ => normalise_nan(frame, slot),
        }
    }
    frame.charge_text(bytes)?;
    Ok(frame.concat(count))
}
