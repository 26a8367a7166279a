//! A run's events, with the commonest kinds thinned so that the rare ones all stay. A script's
//! events are a kind apart from the runtime's of the same name.

use std::collections::BTreeMap;

use super::json::{json, too_large};
use crate::value::{Name, Value};
use crate::{Event, EventKind};

/// The most bytes of events in a page: about 50,000.
const MOST_BYTES: usize = 4 << 20;

/// The most bytes of one event's data, as JSON. One such event of every kind still fits.
const LONGEST_DATA: usize = 16_000;

/// Names beyond this many are thinned together, so that thinning always frees something.
const MOST_KINDS: usize = 200;

pub(super) struct LoggedEvent {
    tick: u32,
    who: Name,
    name: Name,
    data: Value,
    from_script: bool,
    /// An index into `EventLog::kinds`.
    kind: usize,
    /// How many of its kind came before it.
    serial: u64,
    size: usize,
}

impl LoggedEvent {
    /// As `LoggedEvent` in history.js.
    pub fn row(&self) -> (u32, &Name, &Name, &Value, bool) {
        (self.tick, &self.who, &self.name, &self.data, self.from_script)
    }
}

struct KindSampler {
    seen: u64,
    /// One in this many is kept.
    stride: u64,
    bytes: usize,
}

#[derive(Default)]
pub(super) struct EventLog {
    kept: Vec<LoggedEvent>,
    /// The kind of each name, from the runtime (`false`) and from scripts (`true`).
    names: BTreeMap<(Name, bool), usize>,
    kinds: Vec<KindSampler>,
    bytes: usize,
}

impl EventLog {
    pub fn kept(&self) -> &[LoggedEvent] {
        &self.kept
    }

    /// Returns whether earlier events were dropped.
    pub fn add(&mut self, tick: u32, event: &Event) -> bool {
        let from_script = matches!(event.kind(), EventKind::Script { .. });
        let key = (event.name.clone(), from_script);
        let kind = self.names.get(&key).copied().unwrap_or(self.names.len());
        if kind == self.kinds.len() {
            self.kinds.push(KindSampler { seen: 0, stride: 1, bytes: 0 });
            self.names.extend((kind < MOST_KINDS).then_some((key, kind)));
        }
        let sampler = &mut self.kinds[kind];
        let serial = sampler.seen;
        sampler.seen += 1;
        if !serial.is_multiple_of(sampler.stride) {
            return false;
        }
        let mut data = event.data.clone();
        let mut data_size = json(&data).len();
        if data_size > LONGEST_DATA {
            data = too_large(data_size);
            data_size = json(&data).len();
        }
        let size =
            data_size + event.who.len() + event.name.len() + r#"[100000,"","",,false],"#.len();
        sampler.bytes += size;
        self.bytes += size;
        self.kept.push(LoggedEvent {
            tick,
            who: event.who.clone(),
            name: event.name.clone(),
            data,
            from_script,
            kind,
            serial,
            size,
        });
        let full = self.bytes > MOST_BYTES;
        if full {
            self.halve_the_largest_kind();
        }
        full
    }

    fn halve_the_largest_kind(&mut self) {
        let kinds = self.kinds.iter_mut().enumerate();
        let Some((kind, sampler)) = kinds.max_by_key(|(_, sampler)| sampler.bytes) else { return };
        sampler.stride = sampler.stride.saturating_mul(2);
        self.kept.retain(|kept| {
            let stays = kept.kind != kind || kept.serial.is_multiple_of(sampler.stride);
            if !stays {
                sampler.bytes -= kept.size;
                self.bytes -= kept.size;
            }
            stays
        });
    }

    /// Whether every change of state is there.
    pub fn has_every_state(&self) -> bool {
        let kind = self.names.get(&(Name::new_static("state"), false)).unwrap_or(&MOST_KINDS);
        self.kinds.get(*kind).is_none_or(|sampler| sampler.stride == 1)
    }

    /// Such as "1 in 4 `bumped` events", for each kind that was thinned.
    pub fn thinned(&self) -> impl Iterator<Item = String> {
        let named = self.names.iter().map(|((name, from_script), &kind)| {
            let is_ambiguous = *from_script && self.names.contains_key(&(name.clone(), false));
            (format!("`{name}`{}", if is_ambiguous { " script" } else { "" }), kind)
        });
        named.chain([("other".into(), MOST_KINDS)]).filter_map(|(name, kind)| {
            let stride = self.kinds.get(kind)?.stride;
            (stride > 1).then(|| format!("1 in {stride} {name} events"))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_scripts_event_is_not_thinned_with_the_runtimes_of_that_name() {
        let mut log = EventLog::default();
        let data = Value::table([("padding", "x".repeat(1500).into())]);
        let built_in = Event::new("a".into(), "arrived".into(), data);
        let emitted = Event { from_script: true, data: Value::Nil, ..built_in.clone() };
        for tick in 0..3000 {
            log.add(tick, &built_in);
            log.add(tick, &emitted);
        }
        assert_eq!(log.kept().iter().filter(|event| event.from_script).count(), 3000);
        assert_eq!(log.thinned().collect::<Vec<_>>(), ["1 in 2 `arrived` events"]);
    }
}
