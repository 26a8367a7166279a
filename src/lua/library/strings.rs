//! The string functions that take no pattern. Their work is not seen as instructions, so each is
//! charged for it beforehand.

use mlua::Lua;

use super::LibraryTable;
use super::packing::find_wide_length;
use super::text::{Buffer, normalise_nan, text_arg};
use crate::lua::frame::bad_argument;
use crate::lua::limits::SCANNED_PER_INSTRUCTION;
use crate::lua::raw::Frame;

pub(super) fn install(lua: &Lua) -> mlua::Result<()> {
    let (string, utf8) = (LibraryTable::open(lua, "string")?, LibraryTable::open(lua, "utf8")?);
    // Lua's own follow the C locale.
    for name in ["lower", "upper"] {
        let change = if name == "lower" {
            <[u8]>::make_ascii_lowercase
        } else {
            <[u8]>::make_ascii_uppercase
        };
        string.put(name, &[], move |frame| {
            let length = subject(frame, name)?;
            frame.charge(length / SCANNED_PER_INSTRUCTION)?;
            let mut text = Buffer::from_slice(frame.bytes(frame.arg(1)).unwrap_or_default());
            change(&mut text);
            frame.give(text.as_slice())
        })?;
    }
    string.guard("len", &[], |frame| subject(frame, "len").map(drop))?;
    string.guard("reverse", &[], |frame| {
        subject(frame, "reverse").and_then(|length| frame.charge(length / SCANNED_PER_INSTRUCTION))
    })?;
    string.guard("sub", &[], |frame| {
        span(frame, "sub", Some(-1)).and_then(|bytes| frame.charge_text(bytes))
    })?;
    string.guard("byte", &[], |frame| {
        span(frame, "byte", None).and_then(|bytes| frame.charge(bytes))
    })?;
    string.guard("rep", &[], prepare_rep)?;
    string.guard("pack", &[], |frame| prepare_packing(frame, "pack", frame.count()))?;
    string.guard("packsize", &[], |frame| {
        fix_sizes(frame, "packsize")
            .and_then(|length| frame.charge(length / SCANNED_PER_INSTRUCTION))
    })?;
    string.guard("unpack", &[], |frame| {
        text_arg(frame, 2, "unpack")?;
        let position = position_arg(frame, 3, "unpack")?.unwrap_or(1);
        prepare_packing(frame, "unpack", 1)?;
        let [format, data] = [1, 2].map(|n| frame.bytes(frame.arg(n)).unwrap_or_default());
        match find_wide_length(format, data, offset(position, data.len())) {
            Some(_) => Err(bad_argument(2, "unpack", "data string too short")),
            None => Ok(()),
        }
    })?;
    utf8.guard("codepoint", &[], |frame| {
        span(frame, "codepoint", None).and_then(|bytes| frame.charge(bytes))
    })?;
    utf8.guard("len", &[], |frame| {
        span(frame, "len", Some(-1)).and_then(|bytes| frame.charge(bytes / SCANNED_PER_INSTRUCTION))
    })?;
    utf8.guard("offset", &[], |frame| {
        let length = subject(frame, "offset")? as u64;
        position_arg(frame, 3, "offset")?;
        let steps = frame.integer_arg(2, "offset")?.unwrap_or(0).unsigned_abs().min(length);
        frame.charge(steps as usize / SCANNED_PER_INSTRUCTION)
    })?;
    utf8.guard("codes", &[], |frame| subject(frame, "codes").map(drop))
}

/// The length of the first argument, which must be text.
#[inline]
fn subject(frame: &mut Frame, function: &str) -> Result<usize, String> {
    let text = text_arg(frame, 1, function)?;
    Ok(frame.bytes(text).map_or(0, <[u8]>::len))
}

/// The offset of a position that counts from 1, or from the end if it is negative.
pub(super) fn offset(position: i64, length: usize) -> usize {
    match usize::try_from(position.unsigned_abs()).unwrap_or(usize::MAX) {
        back if position < 0 => length.saturating_sub(back),
        forward => forward.saturating_sub(1),
    }
}

/// A position in a string. On a 32-bit platform Lua would drop the high bits of one that is far
/// beyond either end, so it is replaced by a nearer one that is still beyond.
#[inline(always)]
fn position_arg(frame: &mut Frame, number: usize, function: &str) -> Result<Option<i64>, String> {
    const FARTHEST: i64 = i32::MAX as i64;
    let position = frame.integer_arg(number, function)?;
    if let Some(far) = position.filter(|position| !(-FARTHEST..=FARTHEST).contains(position)) {
        frame.overwrite(frame.arg(number), far.signum() * FARTHEST);
    }
    Ok(position)
}

/// How many bytes arguments 2 and 3 select. The third defaults to `end`, or else to the second.
#[inline]
fn span(frame: &mut Frame, function: &str, end: Option<i64>) -> Result<usize, String> {
    let length = subject(frame, function)?;
    let first = position_arg(frame, 2, function)?.unwrap_or(1);
    let last = position_arg(frame, 3, function)?.or(end).unwrap_or(first);
    Ok(offset(last, length).saturating_add(1).min(length).saturating_sub(offset(first, length)))
}

fn prepare_rep(frame: &mut Frame) -> Result<(), String> {
    let mut length = subject(frame, "rep")?;
    let count = frame.integer_arg(2, "rep")?.unwrap_or(0).max(0);
    let count = usize::try_from(count).unwrap_or(usize::MAX);
    if !frame.is_nil(frame.arg(3)) {
        let separator = text_arg(frame, 3, "rep")?;
        length += frame.bytes(separator).map_or(0, <[u8]>::len);
    }
    frame.charge_text(length.saturating_mul(count))?;
    frame.charge(count / SCANNED_PER_INSTRUCTION)
}

/// Gives the options of a packing format whose size follows the platform a size of 8 bytes.
/// Returns the format's length.
fn fix_sizes(frame: &mut Frame, function: &str) -> Result<usize, String> {
    let length = subject(frame, function)?;
    let format = frame.bytes(frame.arg(1)).unwrap_or_default();
    if format.iter().any(|option| b"lLTs!".contains(option)) {
        let mut fixed = Vec::with_capacity(length + 1);
        for (at, &option) in format.iter().enumerate() {
            match option {
                b'l' => fixed.push(b'j'),
                b'L' | b'T' => fixed.push(b'J'),
                b's' | b'!' if !format.get(at + 1).is_some_and(u8::is_ascii_digit) => {
                    fixed.extend([option, b'8']);
                }
                _ => fixed.push(option),
            }
        }
        frame.overwrite(frame.arg(1), fixed.as_slice());
    }
    Ok(length)
}

/// Charges for the first `copied` arguments, and for every size that the format names.
fn prepare_packing(frame: &mut Frame, function: &str, copied: usize) -> Result<(), String> {
    let length = fix_sizes(frame, function)?;
    let mut bytes = 0_usize;
    for number in 1..=copied {
        normalise_nan(frame, frame.arg(number));
        bytes = bytes.saturating_add(frame.bytes(frame.arg(number)).map_or(0, <[u8]>::len));
    }
    let sizes = frame.bytes(frame.arg(1)).unwrap_or_default().split(|c| !c.is_ascii_digit());
    let digit = |size: usize, c: &u8| size.saturating_mul(10).saturating_add(usize::from(c - b'0'));
    let padding = sizes.map(|size| size.iter().fold(0, digit)).fold(0, usize::saturating_add);
    frame.charge_text(bytes.saturating_add(padding))?;
    frame.charge(length + padding / SCANNED_PER_INSTRUCTION)
}
