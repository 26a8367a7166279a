//! What happened in a tick, for scripts, the host and the checksum.

use serde::{Deserialize, Serialize};

use super::{Actor, Serial, World};
use crate::map::{Cell, Tile};
use crate::math::Digest;
use crate::value::{Name, Value};

/// Something that happened to a body or a flock.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Event {
    /// The id of the body or the flock, or `world`.
    pub who: Name,
    /// Such as `arrived`, `state`, or a name that a script emitted.
    pub name: Name,
    /// The details: for built-in events, a table.
    pub data: Value,
}

/// An event on its way to one script.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Message {
    pub to: Serial,
    pub name: Name,
    pub data: Value,
    /// If it tells how an order went, how many had been cancelled by then. One more drops it.
    pub about_order: Option<u32>,
}

/// How a script gets an event: it is shared with the host's list, or it is a message.
#[derive(Clone, Debug)]
enum Letter {
    Event { index: u32, to: Serial, about_order: Option<u32> },
    Private(Box<Message>),
}

#[derive(Default)]
pub(crate) struct Journal {
    /// Of this tick.
    pub events: Vec<Event>,
    /// Of this tick.
    pub tile_edits: Vec<(Cell, Tile)>,
    /// Everything so far, in order, that motion's own checksum does not cover.
    pub digest: Digest,
    /// To be delivered on the next tick, in order.
    letters: Vec<Letter>,
}

impl Journal {
    pub fn note(&mut self, word: u64) {
        self.digest = self.digest.word(word);
    }

    /// Shows an event to the host alone, outside the checksum. For what depends on a script's
    /// text, such as a log line or an error.
    pub fn remark(&mut self, who: Name, name: &'static str, data: Value) {
        self.events.push(Event { who, name: Name::new_static(name), data });
    }

    pub fn send(&mut self, to: Actor, name: Name, data: Value) {
        self.post(Message { to: to.serial, name, data, about_order: None });
    }

    pub fn post(&mut self, message: Message) {
        self.letters.push(Letter::Private(Box::new(message)));
    }

    /// How much this tick has produced.
    pub fn len(&self) -> usize {
        self.letters.len().max(self.events.len())
    }

    /// The undelivered mail that `wanted` picks.
    pub fn pending(
        &self,
        mut wanted: impl FnMut(Serial, &Name) -> bool,
    ) -> impl Iterator<Item = Message> {
        self.letters.iter().filter_map(move |letter| match *letter {
            Letter::Event { index, to, about_order } => {
                let Event { name, data, .. } = &self.events[index as usize];
                let message =
                    || Message { to, name: name.clone(), data: data.clone(), about_order };
                wanted(to, name).then(message)
            }
            Letter::Private(ref message) => {
                wanted(message.to, &message.name).then(|| Message::clone(message))
            }
        })
    }

    /// Starts a new tick.
    pub fn clear(&mut self) {
        /// Room for more than this is given back, since loading makes an event for every body.
        const KEPT: usize = 4096;
        self.events.clear();
        self.events.shrink_to(KEPT);
        self.letters.clear();
        self.letters.shrink_to(KEPT);
        self.tile_edits.clear();
    }
}

impl World {
    /// Reports an event to the host now, and to the actor's script on the next tick.
    pub fn emit(&mut self, actor: Actor, name: Name, data: Value) {
        let digest = data.digest(Digest::default());
        self.publish(actor, name, data, digest, None);
    }

    /// [`Self::emit`] for a built-in event.
    pub fn report<const N: usize>(&mut self, actor: Actor, name: &'static str, data: [Field; N]) {
        self.emit(actor, Name::new_static(name), Value::table(data));
    }

    /// An event that is dropped if the order is cancelled before it is delivered.
    pub(super) fn report_on_order(&mut self, actor: Actor, name: &'static str, data: Value) {
        let digest = data.digest(Digest::default());
        let cancelled = self.get::<super::Errand>(actor).cancelled;
        self.publish(actor, Name::new_static(name), data, digest, Some(cancelled));
    }

    /// `why` quotes the script, so the checksum leaves it out.
    pub fn report_state(&mut self, actor: Actor, from: Option<&Name>, to: &Name, why: Name) {
        let from = from.map_or(Value::Nil, |from| from.clone().into());
        let fields = [("from", from), ("to", to.clone().into()), ("why", why.into())];
        // A whole group starts in one state at once, and can share the table.
        let last = self.journal.events.last().filter(|last| last.name == "state");
        let same = last.filter(|last| fields.iter().all(|(key, v)| last.data.get(key) == Some(v)));
        let data = same.map_or_else(|| Value::table(fields), |last| last.data.clone());
        self.publish(actor, Name::new_static("state"), data, Digest::default().text(to), None);
    }

    /// An event for the host whose delivery to the script is arranged by the caller.
    pub fn announce<const N: usize>(&mut self, actor: Actor, name: &'static str, data: [Field; N]) {
        self.report(actor, name, data);
        self.journal.letters.pop();
    }

    fn publish(
        &mut self,
        actor: Actor,
        name: Name,
        data: Value,
        digest: Digest,
        about_order: Option<u32>,
    ) {
        let journal = &mut self.journal;
        journal.note(digest.text(&name).word(actor.serial.0.into()).0);
        let index = journal.events.len() as u32;
        journal.letters.push(Letter::Event { index, to: actor.serial, about_order });
        journal.events.push(Event { who: self.roster.id(actor).clone(), name, data });
    }
}

pub(super) type Field = (&'static str, Value);
