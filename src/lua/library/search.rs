//! `find`, `match`, `gmatch` and `gsub`, on the counted matcher.

use mlua::{Function, Lua};

use super::pattern::{self, Capture, Match, MatchStart};
use super::strings::offset;
use super::text::{Buffer, number_text, text_arg};
use super::{LibraryTable, NativeResult};
use crate::lua::item::{Item, Returned, StackIndex};
use crate::lua::limits::{COPIED_PER_INSTRUCTION, SCANNED_PER_INSTRUCTION, TEXT};
use crate::lua::raw::{Frame, Operator, native};

const UNFINISHED: &str = "unfinished capture";

/// Returns the two halves of `gmatch`: one checks its arguments and gives the first offset, and the
/// other gives the end of the next match and its captures.
pub(super) fn install(lua: &Lua) -> mlua::Result<[Function; 2]> {
    let string = LibraryTable::open(lua, "string")?;
    string.put("find", &[], find)?;
    string.put("gsub", &[], gsub)?;
    string.put("match", &[], |frame| {
        let from = start(frame, "match")?;
        match search(frame, MatchStart { from, may_anchor: true, last_end: None })? {
            Some(found) => push_captures(frame, &found, true).map(Returned::last),
            None => Ok(StackIndex::NIL.into()),
        }
    })?;
    let first = native(lua, &[], |frame| {
        let from = start(frame, "gmatch")?;
        frame.give(from.min(TEXT << 4) as i64)
    })?;
    let scan = native(lua, &[], |frame| {
        text_arg(frame, 1, "gmatch")?;
        text_arg(frame, 2, "gmatch")?;
        let offset = |number| frame.integer(frame.arg(number)).and_then(|it| it.try_into().ok());
        let wanted =
            MatchStart { from: offset(3).unwrap_or(0), may_anchor: false, last_end: offset(4) };
        let Some(found) = search(frame, wanted)? else { return Ok(Returned::NOTHING) };
        frame.push(found.span.end as i64);
        Ok(Returned::last(1 + push_captures(frame, &found, true)?))
    })?;
    Ok([first, scan])
}

fn bytes(frame: &Frame, number: usize) -> &[u8] {
    frame.bytes(frame.arg(number)).unwrap_or_default()
}

/// Checks the text and the pattern, and returns the offset that the third argument gives.
fn start(frame: &mut Frame, function: &str) -> Result<usize, String> {
    text_arg(frame, 1, function)?;
    text_arg(frame, 2, function)?;
    Ok(offset(frame.integer_arg(3, function)?.unwrap_or(1), bytes(frame, 1).len()))
}

fn search(frame: &Frame, search: MatchStart) -> Result<Option<Match>, String> {
    pattern::find(frame, bytes(frame, 1), bytes(frame, 2), search)
}

fn push_capture(frame: &Frame, capture: &Capture) -> Result<StackIndex, String> {
    match capture {
        Capture::Text(span) => {
            frame.charge_text(span.len()).map(|()| frame.push(&bytes(frame, 1)[span.clone()]))
        }
        Capture::Open(_) => Err(UNFINISHED.into()),
        Capture::Position(at) => Ok(frame.push(*at as i64 + 1)),
    }
}

/// Returns how many were pushed. With `or_whole`, a pattern that has none gives the whole match.
fn push_captures(frame: &Frame, found: &Match, or_whole: bool) -> Result<u8, String> {
    let whole = [Capture::Text(found.span.clone())];
    let captures = if found.captures.is_empty() && or_whole { &whole[..] } else { &found.captures };
    frame.reserve(captures.len() + 4)?;
    captures.iter().try_for_each(|capture| push_capture(frame, capture).map(drop))?;
    Ok(captures.len() as u8)
}

fn find(frame: &mut Frame) -> NativeResult {
    let from = start(frame, "find")?;
    let is_literal = !bytes(frame, 2).iter().any(|c| b"^$*+?.([%-".contains(c));
    frame.charge(bytes(frame, 2).len() / SCANNED_PER_INSTRUCTION)?;
    let found = if is_literal || frame.item(frame.arg(4)).is_truthy() {
        find_literal(frame, from)?
    } else {
        search(frame, MatchStart { from, may_anchor: true, last_end: None })?
    };
    let Some(found) = found else { return Ok(StackIndex::NIL.into()) };
    frame.push(found.span.start as i64 + 1);
    frame.push(found.span.end as i64);
    Ok(Returned::last(2 + push_captures(frame, &found, false)?))
}

fn find_literal(frame: &Frame, from: usize) -> Result<Option<Match>, String> {
    let (Some(text), wanted) = (bytes(frame, 1).get(from..), bytes(frame, 2)) else {
        return Ok(None);
    };
    for at in 0..(text.len() + 1).saturating_sub(wanted.len()) {
        let may_match = wanted.first().is_none_or(|first| *first == text[at]);
        if may_match || at.is_multiple_of(SCANNED_PER_INSTRUCTION) {
            frame.charge(1 + usize::from(may_match) * wanted.len() / COPIED_PER_INSTRUCTION)?;
        }
        if may_match && text[at..].starts_with(wanted) {
            let span = from + at..from + at + wanted.len();
            return Ok(Some(Match { span, captures: Default::default() }));
        }
    }
    Ok(None)
}

fn gsub(frame: &mut Frame) -> NativeResult {
    text_arg(frame, 1, "gsub")?;
    text_arg(frame, 2, "gsub")?;
    match frame.item(frame.arg(3)) {
        Item::Table(_) | Item::Function(_) => {}
        item if item.is_text_or_number() => _ = text_arg(frame, 3, "gsub")?,
        _ => return Err(frame.expected(3, "gsub", "string/function/table")),
    }
    let mut most = frame.integer_arg(4, "gsub")?.unwrap_or(i64::MAX);
    if bytes(frame, 2).starts_with(b"^") {
        most = most.min(1);
    }
    let (base, mut result, mut count, mut last_end) = (frame.last(), Buffer::new(), 0, None);
    while count < most && result.len() <= TEXT {
        let from = last_end.unwrap_or(0);
        let Some(found) = search(frame, MatchStart { from, may_anchor: true, last_end })? else {
            break;
        };
        result.extend_from_slice(&bytes(frame, 1)[from..found.span.start]);
        replace(frame, &found, &mut result)?;
        frame.truncate(base);
        frame.charge(2)?;
        count += 1;
        last_end = Some(found.span.end);
    }
    result.extend_from_slice(&bytes(frame, 1)[last_end.unwrap_or(0)..]);
    frame.charge_text(result.len())?;
    Ok(Returned::Two([frame.push(result.as_slice()), frame.push(count)]))
}

/// Adds to `result` what `gsub` puts in place of a match.
fn replace(frame: &mut Frame, found: &Match, result: &mut Buffer) -> Result<(), String> {
    let (replacement, whole) = (frame.arg(3), Capture::Text(found.span.clone()));
    let mut value = match frame.item(replacement) {
        Item::Text(_) => return expand(frame, found, result),
        Item::Table(_) => {
            let key = push_capture(frame, found.captures.first().unwrap_or(&whole))?;
            frame.operate(Operator::Get, &[replacement, key])?
        }
        _ => {
            let function = frame.copy(replacement);
            push_captures(frame, found, true)?;
            frame.call(function)?
        }
    };
    match frame.item(value) {
        Item::Text(_) => {}
        Item::Int(_) | Item::Float(_) => value = number_text(frame, value),
        Item::Nil | Item::Bool(false) => value = push_capture(frame, &whole)?,
        other => return Err(format!("invalid replacement value (a {})", other.type_name())),
    }
    result.extend_from_slice(frame.bytes(value).unwrap_or_default());
    Ok(())
}

/// Adds the replacement text, with its `%1` and the like filled in.
fn expand(frame: &Frame, found: &Match, result: &mut Buffer) -> Result<(), String> {
    let (mut template, whole) = (bytes(frame, 3).iter(), Capture::Text(found.span.clone()));
    frame.charge(template.len() / SCANNED_PER_INSTRUCTION)?;
    while let Some(&c) = template.next().filter(|_| result.len() <= TEXT) {
        let capture = match if c == b'%' { template.next() } else { Some(&b'%') } {
            Some(b'%') => {
                result.push(c);
                continue;
            }
            Some(b'0') => &whole,
            Some(b'1') if found.captures.is_empty() => &whole,
            Some(digit @ b'1'..=b'9') => found
                .captures
                .get(usize::from(digit - b'1'))
                .ok_or_else(|| format!("invalid capture index %{}", char::from(*digit)))?,
            _ => return Err("invalid use of '%' in replacement string".into()),
        };
        match capture {
            Capture::Text(span) => result.extend_from_slice(&bytes(frame, 1)[span.clone()]),
            Capture::Open(_) => return Err(UNFINISHED.into()),
            Capture::Position(at) => result.extend((at + 1).to_string().bytes()),
        }
    }
    Ok(())
}
