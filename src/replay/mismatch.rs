//! Names what differs between two runs at the same tick.

use std::collections::BTreeSet;
use std::fmt;

use crate::value::{Name, Table, Value};
use crate::{Body, Diagnostic, Error, Event, Simulation};

/// A difference between a recorded run and its replay.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Mismatch {
    /// The tick on which it shows.
    pub tick: u32,
    /// The id of a body or a flock, or "world". `None` where only checksums can be compared.
    pub body: Option<Name>,
    /// What differs, such as `state`, `x`, `event` or `memory.seen[2]`.
    pub field: String,
    /// Its value in the recorded run, or nil if it has none there.
    pub recorded: Value,
    /// Its value in the replay.
    pub replayed: Value,
}

impl fmt::Display for Mismatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "tick {}", self.tick)?;
        if let Some(body) = &self.body {
            write!(f, ", `{body}`")?;
        }
        write!(f, ", {}: recorded {}, now {}", self.field, self.recorded, self.replayed)
    }
}

impl From<Mismatch> for Error {
    fn from(mismatch: Mismatch) -> Self {
        Diagnostic::new(format!("the replay differs at {mismatch}")).into()
    }
}

/// A cause comes before its effects: a state gives an order, which moves the body.
const CAUSES_FIRST: [&str; 6] = ["state", "order", "health", "x", "y", "facing"];

/// The key of the reason for a change of state. It quotes params and scripts, so no checksum
/// covers it.
const UNCHECKED: &str = "why";

impl Mismatch {
    pub(super) fn of_run(tick: u32, field: &str, recorded: Value, replayed: Value) -> Self {
        Self { tick, body: None, field: field.into(), recorded, replayed }
    }

    pub(super) fn of_checksums<T: fmt::LowerHex>(tick: u32, field: &str, old: T, new: T) -> Self {
        let hex = |checksum: T| format!("{checksum:0width$x}", width = 2 * size_of::<T>()).into();
        Self::of_run(tick, field, hex(old), hex(new))
    }

    /// The most telling difference that the tick's checksum covers, given that there is one.
    pub(crate) fn in_conduct(old: &Simulation, new: &Simulation) -> Self {
        let in_fields = |keys: &[&str]| in_actors(old, new, |key| keys.contains(&key));
        in_existence(old, new)
            .or_else(|| in_fields(&CAUSES_FIRST[..3]))
            .or_else(|| in_tiles(old, new))
            .or_else(|| in_fields(&["draws"]))
            .or_else(|| in_events(old, new))
            .or_else(|| in_fields(&CAUSES_FIRST[3..]))
            .or_else(|| in_actors(old, new, |key| key != UNCHECKED))
            .unwrap_or(Self::of_checksums(new.tick(), "checksum", old.checksum(), new.checksum()))
    }

    /// A difference in memory, params or timers, given that the full checksums differ.
    pub(super) fn in_memory(old: &Simulation, new: &Simulation, checksums: (u64, u64)) -> Self {
        in_actors(old, new, |key| key != UNCHECKED).unwrap_or(Self::of_checksums(
            new.tick(),
            "full checksum",
            checksums.0,
            checksums.1,
        ))
    }

    fn of(tick: u32, body: &str, field: impl Into<String>, values: (Value, Value)) -> Self {
        let (recorded, replayed) = values;
        Self { tick, body: Some(body.into()), field: field.into(), recorded, replayed }
    }
}

/// The first position at which two sequences differ, with what each has there.
fn first_unequal<T>(
    old: impl IntoIterator<Item = T>,
    new: impl IntoIterator<Item = T>,
    same: impl Fn(&T, &T) -> bool,
) -> Option<(usize, Option<T>, Option<T>)> {
    let (mut old, mut new) = (old.into_iter(), new.into_iter());
    (0..)
        .map(|index| (index, old.next(), new.next()))
        .find(|pair| !matches!(pair, (_, Some(a), Some(b)) if same(a, b)))
        .filter(|(_, a, b)| a.is_some() || b.is_some())
}

/// The first body that only one of the runs has.
fn in_existence(old: &Simulation, new: &Simulation) -> Option<Mismatch> {
    let missing = |from: &Simulation, body: &Body| from.body(body.id).is_none();
    let gone = old.bodies().find(|body| missing(new, body)).map(|body| (body.id, true));
    let come = || new.bodies().find(|body| missing(old, body)).map(|body| (body.id, false));
    let (id, existed) = gone.or_else(come)?;
    Some(Mismatch::of(new.tick(), id, "exists", (existed.into(), (!existed).into())))
}

fn in_events(old: &Simulation, new: &Simulation) -> Option<Mismatch> {
    let describe = |event: &Event| {
        let mut data = event.data.clone();
        if let (Value::Table(table), "state") = (&mut data, event.name.as_str()) {
            table.remove(UNCHECKED);
        }
        let (who, name) = (event.who.clone().into(), event.name.clone().into());
        Value::table([("who", who), ("event", name), ("data", data)])
    };
    let [before, after] = [old, new].map(|sim| {
        // What a script prints is no part of the run.
        sim.reported_events().filter(|event| event.name != "log").collect::<Vec<_>>()
    });
    let (a, b) = (before.iter().copied().map(describe), after.iter().copied().map(describe));
    let (index, a, b) = first_unequal(a, b, Value::eq)?;
    // Where one side has an event more, that one is the difference.
    let who = &if before.len() > after.len() { before } else { after }.get(index)?.who;
    Some(Mismatch::of(new.tick(), who, "event", (a.unwrap_or_default(), b.unwrap_or_default())))
}

fn in_tiles(old: &Simulation, new: &Simulation) -> Option<Mismatch> {
    let mut edited = old.changed_tiles().iter().chain(new.changed_tiles()).map(|(cell, _)| *cell);
    let cell = edited.find(|&cell| old.grid().tile(cell) != new.grid().tile(cell))?;
    let describe = |sim: &Simulation| crate::world::tiles::describe(sim.grid().tile(cell));
    let (path, a, b) = in_values(&describe(old), &describe(new))?;
    Some(Mismatch::of(new.tick(), "world", format!("cell[{}, {}]{path}", cell.x, cell.y), (a, b)))
}

/// The first body, flock or world that differs in a field that is `wanted`.
fn in_actors(
    old: &Simulation,
    new: &Simulation,
    wanted: impl Fn(&str) -> bool,
) -> Option<Mismatch> {
    let flocks = old.flocks().into_iter().map(|flock| flock.id);
    let bodies = old.bodies().map(|body| body.id.clone());
    flocks.chain(bodies).chain(["world".into()]).find_map(|id| {
        let (a, b) = (old.inspect(&id)?, new.inspect(&id)?);
        let keys = CAUSES_FIRST.into_iter().chain(keys_of(&a, &b));
        let (path, a, b) = in_tables(&a, &b, keys.filter(|key| wanted(key)))?;
        Some(Mismatch::of(new.tick(), &id, &path[1..], (a, b)))
    })
}

fn keys_of<'a>(a: &'a Table, b: &'a Table) -> BTreeSet<&'a str> {
    a.iter().chain(b.iter()).map(|(key, _)| key.as_str()).collect()
}

fn in_tables<'a>(
    old: &Table,
    new: &Table,
    keys: impl IntoIterator<Item = &'a str>,
) -> Option<(String, Value, Value)> {
    keys.into_iter().find_map(|key| {
        let (a, b) = (old.get(key).unwrap_or(&Value::Nil), new.get(key).unwrap_or(&Value::Nil));
        in_values(a, b).map(|(path, a, b)| (format!(".{key}{path}"), a, b))
    })
}

/// The path to the first part that differs, with both parts. Lists count from 1, as in Lua.
fn in_values(old: &Value, new: &Value) -> Option<(String, Value, Value)> {
    let is_point = |value: &Value| value.as_vec2().is_some();
    match (old, new) {
        _ if old == new => None,
        (Value::Table(a), Value::Table(b)) => in_tables(a, b, keys_of(a, b)),
        (Value::List(a), Value::List(b)) if !(is_point(old) && is_point(new)) => {
            let (index, a, b) = first_unequal(a, b, |a, b| a == b)?;
            let (path, a, b) = in_values(a.unwrap_or(&Value::Nil), b.unwrap_or(&Value::Nil))?;
            Some((format!("[{}]{path}", index + 1), a, b))
        }
        _ => Some((String::new(), old.clone(), new.clone())),
    }
}
