//! A run's events, with the commonest kinds thinned so that the rare ones all stay. Events of one
//! name from different sources are kinds apart.

use std::collections::BTreeMap;

use serde::Serialize;

use super::json::{json, too_large};
use crate::value::{Name, Value};
use crate::{Event, EventKind};

/// The most bytes of events in a page: about 50,000.
const MOST_BYTES: usize = 4 << 20;

/// The most bytes of one event's data, as JSON. One such event of every kind still fits.
const LONGEST_DATA: usize = 16_000;

/// Names beyond this many are thinned together, so that thinning always frees something.
const MOST_KINDS: usize = 200;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum EventSource {
    Runtime,
    /// A script emitted it.
    Script,
    /// A script sent it, and its body is the receiver.
    Message,
    Input,
}

impl EventSource {
    pub fn of(event: &Event) -> Self {
        if matches!(event.kind(), EventKind::Script { .. }) { Self::Script } else { Self::Runtime }
    }
}

pub(super) struct LoggedEvent {
    tick: u32,
    who: Name,
    name: Name,
    data: Value,
    source: EventSource,
    /// An index into `EventLog::kinds`.
    kind: usize,
    /// How many of its kind came before it.
    serial: u64,
    size: usize,
}

impl LoggedEvent {
    /// As `LoggedEvent` in history.js.
    pub fn row(&self) -> (u32, &Name, &Name, &Value, EventSource) {
        (self.tick, &self.who, &self.name, &self.data, self.source)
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
    names: BTreeMap<(Name, EventSource), usize>,
    kinds: Vec<KindSampler>,
    bytes: usize,
}

impl EventLog {
    pub fn kept(&self) -> &[LoggedEvent] {
        &self.kept
    }

    /// Returns whether earlier events were dropped.
    pub fn add(
        &mut self,
        tick: u32,
        source: EventSource,
        (who, name, data): (&Name, &Name, &Value),
    ) -> bool {
        let key = (name.clone(), source);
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
        let mut data = data.clone();
        let mut data_size = json(&data).len();
        if data_size > LONGEST_DATA {
            data = too_large(data_size);
            data_size = json(&data).len();
        }
        let size = data_size + who.len() + name.len() + r#"[100000,"","",,"runtime"],"#.len();
        sampler.bytes += size;
        self.bytes += size;
        self.kept.push(LoggedEvent {
            tick,
            who: who.clone(),
            name: name.clone(),
            data,
            source,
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
        let kind = self
            .names
            .get(&(Name::new_static("state"), EventSource::Runtime))
            .unwrap_or(&MOST_KINDS);
        self.kinds.get(*kind).is_none_or(|sampler| sampler.stride == 1)
    }

    /// Such as "1 in 4 `bumped` events", for each kind that was thinned.
    pub fn thinned(&self) -> impl Iterator<Item = String> {
        let named = self.names.iter().map(|((name, source), &kind)| {
            let is_ambiguous = self.names.contains_key(&(name.clone(), EventSource::Runtime));
            let from = match source {
                EventSource::Script if is_ambiguous => " script",
                EventSource::Message => " sent",
                _ => "",
            };
            (format!("`{name}`{from}"), kind)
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
        let (who, name) = (&"a".into(), &"arrived".into());
        for tick in 0..3000 {
            log.add(tick, EventSource::Runtime, (who, name, &data));
            log.add(tick, EventSource::Script, (who, name, &Value::Nil));
        }
        assert_eq!(
            log.kept().iter().filter(|event| event.source == EventSource::Script).count(),
            3000
        );
        assert_eq!(log.thinned().collect::<Vec<_>>(), ["1 in 2 `arrived` events"]);
    }
}
