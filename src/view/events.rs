//! A run's events, with the commonest kinds thinned so that the rare ones all stay.

use std::collections::BTreeMap;

use crate::Event;
use crate::value::{Name, Value};

/// The most bytes of events in a page: about 50,000.
const MOST_BYTES: usize = 4 << 20;

/// The most bytes of one event's data, as JSON.
const LONGEST_DATA: usize = 2000;

/// Names beyond this many are thinned together, so that thinning always frees something.
const MOST_KINDS: usize = 200;

pub(super) struct Kept {
    pub tick: u32,
    pub event: Event,
    kind: usize,
    /// How many of its kind came before it.
    serial: u64,
    size: usize,
}

struct Kind {
    seen: u64,
    /// One in this many is kept.
    stride: u64,
    bytes: usize,
}

#[derive(Default)]
pub(super) struct Events {
    pub kept: Vec<Kept>,
    names: BTreeMap<Name, usize>,
    kinds: Vec<Kind>,
    bytes: usize,
}

impl Events {
    /// Returns whether earlier events were dropped.
    pub fn add(&mut self, tick: u32, event: &Event) -> bool {
        let kind = self.names.get(&event.name).copied().unwrap_or(self.names.len());
        if kind == self.kinds.len() {
            self.kinds.push(Kind { seen: 0, stride: 1, bytes: 0 });
            self.names.extend((kind < MOST_KINDS).then(|| (event.name.clone(), kind)));
        }
        let tally = &mut self.kinds[kind];
        let serial = tally.seen;
        tally.seen += 1;
        if !serial.is_multiple_of(tally.stride) {
            return false;
        }
        let mut event = event.clone();
        let mut data_size = json(&event.data).len();
        if data_size > LONGEST_DATA {
            event.data = too_large(data_size);
            data_size = json(&event.data).len();
        }
        let size = data_size + event.who.len() + event.name.len() + r#"[100000,"","",],"#.len();
        tally.bytes += size;
        self.bytes += size;
        self.kept.push(Kept { tick, event, kind, serial, size });
        let full = self.bytes > MOST_BYTES;
        if full {
            self.halve_the_largest_kind();
        }
        full
    }

    fn halve_the_largest_kind(&mut self) {
        let kinds = self.kinds.iter_mut().enumerate();
        let Some((kind, tally)) = kinds.max_by_key(|(_, tally)| tally.bytes) else { return };
        tally.stride = tally.stride.saturating_mul(2);
        self.kept.retain(|kept| {
            let stays = kept.kind != kind || kept.serial.is_multiple_of(tally.stride);
            if !stays {
                tally.bytes -= kept.size;
                self.bytes -= kept.size;
            }
            stays
        });
    }

    /// Such as "1 in 4 `bumped` events", for each kind that was thinned.
    pub fn thinned(&self) -> impl Iterator<Item = String> {
        let named = self.names.iter().map(|(name, &kind)| (format!("`{name}`"), kind));
        named.chain([("other".into(), MOST_KINDS)]).filter_map(|(name, kind)| {
            let stride = self.kinds.get(kind)?.stride;
            (stride > 1).then(|| format!("1 in {stride} {name} events"))
        })
    }
}

pub(super) fn json(data: &impl serde::Serialize) -> String {
    serde_json::to_string(data).expect("plain data with text for keys is always JSON")
}

/// What the page shows in place of a value of so many bytes.
pub(super) fn too_large(bytes: usize) -> Value {
    format!("({bytes} bytes: too large for this page)").into()
}
