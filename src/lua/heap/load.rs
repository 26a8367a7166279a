//! Reads the heap back, from bytes that may be damaged.

use mlua::{Table, Value};

use super::{AgeOrder, HeapHeader, HeapToken};
use crate::lua::frozen::{FINALIZER, FUNCTION};
use crate::lua::item::{Item, StackIndex};
use crate::lua::limits::MEMORY;
use crate::lua::raw::{Frame, with_frame};
use crate::lua::report::internal;
use crate::lua::{Sandbox, lock};
use crate::source::{Diagnostic, Result};

/// The roots that [`save_heap`](super::save_heap) was given, and a note for each constant that
/// the scripts no longer have. The sandbox must have loaded its modules and be frozen.
pub(crate) fn load_heap(sandbox: &Sandbox, bytes: &[u8]) -> Result<(Table, Vec<String>)> {
    let damaged = || Diagnostic::new("the scripts' memory in this save is damaged, or too large");
    let (header, body) = postcard::take_from_bytes::<HeapHeader>(bytes).map_err(|_| damaged())?;
    let tokens = |&(sequence, others): &(u32, u32)| 1 + u64::from(sequence) + 2 * u64::from(others);
    if header.shapes.iter().map(tokens).sum::<u64>() > body.len() as u64 {
        return Err(damaged().into());
    }
    let (lua, mut names) = (sandbox.lua(), lock(&sandbox.0.freezer.names));
    let frozen: Vec<Option<Value>> =
        header.frozen.iter().map(|name| names.by_name.get(name.as_str()).cloned()).collect();
    let lost = header.frozen.iter().zip(&frozen).filter(|(_, table)| table.is_none());
    let notes = lost.map(|(name, _)| {
        let (kind, name) =
            name.strip_prefix(FUNCTION).map_or(("table", &**name), |it| ("function", it));
        format!(
            "the scripts no longer have the {kind} `{name}`, so memory has lost what referred to it"
        )
    });
    let notes = notes.collect();
    for name in &header.self_indexed {
        names.index_by_itself(name).map_err(internal)?;
    }
    let frozen = Value::Table(lua.create_sequence_from(frozen).map_err(internal)?);
    let roots = with_frame(lua, |frame| {
        let mut reader = HeapReader {
            rest: body,
            frozen: frame.import(lua, &frozen),
            frozen_count: header.frozen.len(),
            tables: frame.table(header.shapes.len(), 0),
            texts: frame.table(0, 0),
            text_count: 0,
        };
        reader.read_all(frame, &header.shapes)?;
        frame.export(lua, frame.raw_field(reader.tables, 1)).as_table().cloned()
    });
    let roots = roots.map_err(internal)?.ok_or_else(damaged)?;
    names.adopt_library_state(lua, &roots).map_err(|_| damaged())?;
    Ok((roots, notes))
}

/// Each method gives `None` for damage.
struct HeapReader<'a> {
    rest: &'a [u8],
    /// Lists, from index 1.
    frozen: StackIndex,
    tables: StackIndex,
    texts: StackIndex,
    frozen_count: usize,
    text_count: i64,
}

impl HeapReader<'_> {
    fn read_all(&mut self, frame: &mut Frame, shapes: &[(u32, u32)]) -> Option<()> {
        let base = frame.last();
        let release = |frame: &mut Frame, last| {
            frame.truncate(last);
            (frame.meter().used() <= 2 * MEMORY).then_some(())
        };
        for number in self.take_age_order(shapes.len())? {
            let (sequence, others) = shapes[number];
            let table = frame.table(sequence as usize, others as usize);
            frame.raw_set(self.tables, frame.push(number as i64 + 1), table).ok()?;
            release(frame, base)?;
        }
        let metatables = frame.table(0, 0);
        for (&(sequence, others), index) in shapes.iter().zip(1_i64..) {
            let (table, metatable) = (frame.raw_field(self.tables, index), self.value(frame)?);
            if !frame.is_nil(metatable) {
                frame.raw_set(metatables, frame.push(index), metatable).ok()?;
            }
            for entry in 1..=i64::from(sequence) + i64::from(others) {
                let key =
                    if entry <= sequence.into() { frame.push(entry) } else { self.value(frame)? };
                let value = self.value(frame)?;
                // A key that was a constant may be lost.
                if !frame.is_nil(key) {
                    frame.raw_set(table, key, value).ok()?;
                }
                release(frame, table)?;
            }
            frame.truncate(metatables);
        }
        // Last, when each metatable can be seen whole.
        for index in 1..=shapes.len() as i64 {
            let metatable = frame.raw_field(metatables, index);
            if !frame.is_nil(metatable) {
                let metatable = frame.contents(metatable);
                let harmless = frame.is_nil(frame.raw_field(metatable, FINALIZER));
                (harmless && frame.is_table(metatable)).then_some(())?;
                frame.set_metatable(frame.raw_field(self.tables, index), metatable);
            }
            frame.truncate(metatables);
        }
        self.rest.is_empty().then_some(())
    }

    /// The numbers of so many tables, oldest first.
    fn take_age_order(&mut self, count: usize) -> Option<Vec<usize>> {
        let (HeapToken::Ages, rest) = postcard::take_from_bytes(self.rest).ok()? else {
            return Some((0..count).collect());
        };
        let (steps, rest) = postcard::take_from_bytes::<AgeOrder>(rest).ok()?;
        self.rest = rest;
        (steps.len() == count).then_some(())?;
        let (mut number, mut listed) = (0_usize, vec![false; count]);
        let next = |step: i64| {
            number = number.checked_add_signed(step.try_into().ok()?)?;
            (!std::mem::replace(listed.get_mut(number)?, true)).then_some(number)
        };
        steps.into_iter().map(next).collect()
    }

    fn value(&mut self, frame: &mut Frame) -> Option<StackIndex> {
        let (token, rest) = postcard::take_from_bytes(self.rest).ok()?;
        self.rest = rest;
        let listed = |list, number: u32| frame.raw_field(list, i64::from(number) + 1);
        let present = |slot| Some(slot).filter(|&slot| !frame.is_nil(slot));
        match token {
            HeapToken::Ages => None,
            HeapToken::Nil => Some(frame.push(Item::Nil)),
            HeapToken::False => Some(frame.push(false)),
            HeapToken::True => Some(frame.push(true)),
            HeapToken::Int(number) => Some(frame.push(number)),
            HeapToken::Float(number) => Some(frame.push(number)),
            // The highest handles are the sandbox's own keys.
            HeapToken::Handle(handle) => {
                Some(frame.push(Item::Handle(isize::try_from(handle).ok()? as usize)))
            }
            HeapToken::Text(number) => present(listed(self.texts, number)),
            HeapToken::Table(number) => present(listed(self.tables, number)),
            HeapToken::Frozen(number) => {
                ((number as usize) < self.frozen_count).then(|| listed(self.frozen, number))
            }
            HeapToken::NewText(text) => {
                self.text_count += 1;
                let text = frame.push(text);
                frame.raw_set(self.texts, frame.push(self.text_count), text).ok()?;
                Some(text)
            }
        }
    }
}
