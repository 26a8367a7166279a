//! A film as JSON: all of it, or what a live page has not been sent yet. film.js reads this.

use rustc_hash::FxHashMap;
use serde::Serialize;

use super::film::{Film, Frame, Stage};
use crate::value::{Name, Value};

#[derive(Serialize)]
pub(super) struct Batch<'a> {
    /// Present if the page is to start afresh.
    #[serde(skip_serializing_if = "Option::is_none")]
    stage: Option<&'a Stage>,
    cast: &'a [(Name, f32)],
    states: &'a [Name],
    frames: &'a [Frame],
    events: Vec<(u32, &'a Name, &'a Name, &'a Value)>,
    tiles: Vec<(u32, u32, &'a str)>,
    details: Vec<(u32, &'a Name, &'a Name, usize)>,
    values: Vec<&'a str>,
    inspected: &'a [u32],
    notices: Vec<String>,
}

/// How much of a film one page has.
#[derive(Default)]
pub(super) struct Sent {
    edition: Option<u32>,
    cast: usize,
    states: usize,
    frames: usize,
    events: usize,
    tiles: usize,
    details: usize,
    inspected: usize,
}

/// The items after the first `sent`, which then counts them too.
fn rest<'a, T>(items: &'a [T], sent: &mut usize) -> &'a [T] {
    &items[std::mem::replace(sent, items.len())..]
}

impl<'a> Batch<'a> {
    pub fn of(film: &'a Film, sent: &mut Sent) -> Self {
        let afresh = sent.edition != Some(film.edition);
        if afresh {
            *sent = Sent { edition: Some(film.edition), ..Sent::default() };
        }
        let (mut values, mut indices) = (Vec::new(), FxHashMap::default());
        let details = rest(&film.details.entries, &mut sent.details).iter();
        let details = details.map(|(tick, (subject, field), value)| {
            let index = indices.entry(value.as_ptr()).or_insert_with(|| {
                values.push(&**value);
                values.len() - 1
            });
            (*tick, subject, field, *index)
        });
        let events = rest(&film.events.kept, &mut sent.events).iter();
        let tiles = rest(&film.tiles.entries, &mut sent.tiles).iter();
        Self {
            stage: afresh.then_some(&film.stage),
            cast: rest(&film.cast, &mut sent.cast),
            states: rest(&film.states, &mut sent.states),
            frames: rest(&film.frames, &mut sent.frames),
            events: events
                .map(|kept| (kept.tick, &kept.event.who, &kept.event.name, &kept.event.data))
                .collect(),
            tiles: tiles.map(|(tick, cell, symbol)| (*tick, *cell, &**symbol)).collect(),
            details: details.collect(),
            values,
            inspected: rest(&film.inspected, &mut sent.inspected),
            notices: film.notices(),
        }
    }
}
