//! The last step's events, as an array, and their data by key.

use std::ffi::c_char;

use npcsim::Value;

use crate::pointers::{self, Out, Vec2, required};
use crate::registry::{BodyId, Entry, SimId, with};
use crate::status::{Outcome, Status};

/// What an event says. The manual's page on behaviours lists the data of each.
#[repr(u32)]
#[derive(Clone, Copy)]
pub enum EventKind {
    /// A script emitted it, under any name.
    Script,
    /// A built-in event that has no constant here. Go by its name.
    Other,
    Spawned,
    Removed,
    TilesChanged,
    State,
    Arrived,
    Unreachable,
    Blocked,
    Bumped,
    HitWall,
    Repathed,
    DoorOpened,
    LinkEntered,
    LinkLeft,
    Heard,
    Damaged,
    Died,
    Fell,
    Jumped,
    Landed,
    Despawned,
    Done,
    Failed,
    Branch,
    Claimed,
    Joined,
    Left,
    LeaderElected,
    Disorganised,
    Emptied,
    Flickered,
    Stalled,
    Log,
    ScriptError,
    Refused,
}

impl EventKind {
    fn of(event: &npcsim::Event) -> Self {
        match event.name.as_str() {
            _ if event.from_script => Self::Script,
            "spawned" => Self::Spawned,
            "removed" => Self::Removed,
            "tiles_changed" => Self::TilesChanged,
            "state" => Self::State,
            "arrived" => Self::Arrived,
            "unreachable" => Self::Unreachable,
            "blocked" => Self::Blocked,
            "bumped" => Self::Bumped,
            "hit_wall" => Self::HitWall,
            "repathed" => Self::Repathed,
            "door_opened" => Self::DoorOpened,
            "link_entered" => Self::LinkEntered,
            "link_left" => Self::LinkLeft,
            "heard" => Self::Heard,
            "damaged" => Self::Damaged,
            "died" => Self::Died,
            "fell" => Self::Fell,
            "jumped" => Self::Jumped,
            "landed" => Self::Landed,
            "despawned" => Self::Despawned,
            "done" => Self::Done,
            "failed" => Self::Failed,
            "branch" => Self::Branch,
            "claimed" => Self::Claimed,
            "joined" => Self::Joined,
            "left" => Self::Left,
            "leader_elected" => Self::LeaderElected,
            "disorganised" => Self::Disorganised,
            "emptied" => Self::Emptied,
            "flickered" => Self::Flickered,
            "stalled" => Self::Stalled,
            "log" => Self::Log,
            "script_error" => Self::ScriptError,
            "refused" => Self::Refused,
            _ => Self::Other,
        }
    }
}

/// Something that happened to a body, a flock or the world.
#[repr(C)]
pub struct Event {
    pub kind: EventKind,
    /// 0 for the world.
    pub body: BodyId,
    /// Such as "arrived", or a name that a script emitted.
    pub name: *const c_char,
    /// The id of the body or the flock, or "world".
    pub who: *const c_char,
}

/// Events, in order.
#[repr(C)]
pub struct Events {
    pub items: *const Event,
    pub count: usize,
}

/// Events, with the text that they point into.
pub struct EventList {
    items: Vec<Event>,
    _text: Vec<u8>,
}

// SAFETY: the pointers lead only into `_text`, which moves with them.
unsafe impl Send for EventList {}

impl EventList {
    fn new(events: &[npcsim::Event]) -> Self {
        let size = events.iter().map(|event| event.name.len() + event.who.len() + 2).sum();
        let mut text = Vec::<u8>::with_capacity(size);
        // It never outgrows its capacity, so it stays where it is.
        let mut keep = |name: &str| {
            let start = text.as_ptr().wrapping_add(text.len()).cast();
            text.extend_from_slice(name.as_bytes());
            text.push(0);
            start
        };
        let item = |event: &npcsim::Event| Event {
            kind: EventKind::of(event),
            body: event.handle.map_or(0, npcsim::BodyId::to_bits),
            name: keep(&event.name),
            who: keep(&event.who),
        };
        Self { items: events.iter().map(item).collect(), _text: text }
    }
}

/// Gives what happened in the last step, or in loading. Read it after each step.
#[unsafe(no_mangle)]
pub extern "C" fn npcsim_events(sim: SimId, events: Out<Events>) -> Status {
    with(sim, |Entry { session, kept, .. }| {
        let list = kept.events.get_or_insert_with(|| EventList::new(session.sim().events()));
        let (items, count) = (list.items.as_ptr(), list.items.len());
        required(events, "events")?.write(Events { items, count });
        Ok(())
    })
}

fn event(entry: &Entry, index: usize) -> Outcome<&npcsim::Event> {
    let missing = || Status::BadArgument.because(format!("there is no event at index {index}"));
    entry.session.sim().events().get(index).ok_or_else(missing)
}

/// The value under a key of an event's data, if `read` takes it as `what`.
unsafe fn field<'a, T>(
    entry: &'a Entry,
    (index, key): (usize, *const c_char),
    what: &str,
    read: fn(&'a Value) -> Option<T>,
) -> Outcome<T> {
    // SAFETY: by the header's rule for pointers.
    let (event, key) = (event(entry, index)?, unsafe { pointers::text(key, "key") }?);
    event.data.get(key).and_then(read).ok_or_else(|| {
        let (name, data) = (&event.name, &event.data);
        Status::BadArgument.because(format!("`{name}` has no {what} under `{key}`: it has {data}"))
    })
}

/// Gives a number in the data of the event at an index, such as the "amount" of a `damaged`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn npcsim_event_number(
    sim: SimId,
    index: usize,
    key: *const c_char,
    number: Out<f64>,
) -> Status {
    with(sim, |entry| {
        // SAFETY: by the header's rule for pointers.
        let found = unsafe { field(entry, (index, key), "number", Value::as_f64) }?;
        required(number, "number")?.write(found);
        Ok(())
    })
}

/// The same for a point, such as the "at" of a `heard`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn npcsim_event_point(
    sim: SimId,
    index: usize,
    key: *const c_char,
    point: Out<Vec2>,
) -> Status {
    with(sim, |entry| {
        // SAFETY: by the header's rule for pointers.
        let found = unsafe { field(entry, (index, key), "point", Value::as_vec2) }?;
        required(point, "point")?.write(found.into());
        Ok(())
    })
}

/// The same for text or a body's id, such as the "to" of a `state`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn npcsim_event_text(
    sim: SimId,
    index: usize,
    key: *const c_char,
    text: Out<*const c_char>,
) -> Status {
    with(sim, |entry| {
        // SAFETY: by the header's rule for pointers.
        let found = unsafe { field(entry, (index, key), "text", Value::as_str) }?.to_owned();
        required(text, "text")?.write(entry.kept.text(&found));
        Ok(())
    })
}

/// Gives all the data of the event at an index, as JSON.
#[unsafe(no_mangle)]
pub extern "C" fn npcsim_event_json(sim: SimId, index: usize, json: Out<*const c_char>) -> Status {
    with(sim, |entry| {
        entry.answers.json = pointers::to_json(&event(entry, index)?.data);
        required(json, "json")?.write(entry.answers.json.as_ptr());
        Ok(())
    })
}
