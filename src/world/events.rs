//! What happened in a tick: events for the host, mail for scripts, and a hash for the checksum.

use std::ops::Range;

use super::event::Event;
use super::roster::Serial;
use crate::map::{Cell, Tile};
use crate::math::Digest;
use crate::value::{Name, Value};

/// An event on its way to one script.
#[derive(Clone, Debug)]
pub(crate) struct Message {
    pub to: Serial,
    pub name: Name,
    pub data: Value,
    /// If it tells how an order went, how many of the receiver's orders had been cancelled by
    /// then. It is dropped if another is cancelled before it is delivered.
    pub about_order: Option<u32>,
}

/// An item of mail. One that the host sees too is an index into the host's list, to save a copy.
#[derive(Clone, Debug)]
enum Queued {
    Event { index: u32, to: Serial, about_order: Option<u32> },
    Private(Box<Message>),
}

#[derive(Clone, Default)]
pub(crate) struct Events {
    /// Of this tick.
    for_host: Vec<Event>,
    /// Of this tick.
    changed_tiles: Vec<(Cell, Tile)>,
    /// To be delivered on the next tick, in order.
    mail: Vec<Queued>,
    /// Each message that a script sent in this tick, and where its copies are in `mail`.
    sent: Vec<(Name, Range<usize>)>,
    /// Of everything so far, in order, that motion's own checksum does not cover.
    digest: Digest,
}

impl Events {
    /// For a run that goes on from a save.
    pub(super) fn resumed(digest: Digest, mail: impl Iterator<Item = Message>) -> Self {
        let mail = mail.map(|message| Queued::Private(Box::new(message))).collect();
        Self { digest, mail, ..Self::default() }
    }

    pub fn for_host(&self) -> &[Event] {
        &self.for_host
    }

    pub fn changed_tiles(&self) -> &[(Cell, Tile)] {
        &self.changed_tiles
    }

    pub(super) fn digest(&self) -> Digest {
        self.digest
    }

    /// How many events, or items of mail if those are more, this tick has produced.
    pub fn count(&self) -> usize {
        self.mail.len().max(self.for_host.len())
    }

    /// Adds to the checksum.
    pub fn hash(&mut self, word: u64) {
        self.digest = self.digest.word(word);
    }

    /// Shows an event to the host, and leaves it out of the checksum. For what depends on a
    /// script's text, such as a log line or an error.
    pub fn show(&mut self, event: Event) {
        self.for_host.push(event);
    }

    /// Shows an event to the host, and mails it to a script.
    pub(super) fn show_and_mail(&mut self, event: Event, to: Serial, about_order: Option<u32>) {
        self.mail.push(Queued::Event { index: self.for_host.len() as u32, to, about_order });
        self.for_host.push(event);
    }

    /// Mails an event to a script alone.
    pub fn send(&mut self, to: Serial, name: Name, data: Value) {
        self.mail.push(Queued::Private(Box::new(Message { to, name, data, about_order: None })));
    }

    /// [`send`](Self::send), for a script's message.
    pub fn send_from_script(&mut self, to: impl Iterator<Item = Serial>, name: Name, data: &Value) {
        let first = self.mail.len();
        to.for_each(|to| self.send(to, name.clone(), data.clone()));
        self.sent.push((name, first..self.mail.len()));
    }

    /// The name and the receivers of each message that a script sent in this tick.
    pub fn sent_by_scripts(&self) -> impl Iterator<Item = (&Name, impl Iterator<Item = Serial>)> {
        let receiver = |queued: &Queued| match queued {
            Queued::Event { to, .. } => *to,
            Queued::Private(message) => message.to,
        };
        self.sent.iter().map(move |(name, at)| (name, self.mail[at.clone()].iter().map(receiver)))
    }

    pub(super) fn tile_changed(&mut self, cell: Cell, tile: Tile) {
        let flags = [tile.end_only, tile.locked, tile.see_through].map(u64::from);
        let words = [cell.x as u64, cell.y as u64, tile.symbol().into()].into_iter().chain(flags);
        self.hash(words.fold(Digest::default(), Digest::word).float(tile.cost.into()).0);
        if tile.name.get().is_some() || tile.opaque || tile.ladder || tile.pace != 1.0 {
            let flags = Digest(u64::from(tile.opaque) << 1 | u64::from(tile.ladder));
            self.hash(flags.float(tile.pace.into()).text(tile.kind_name()).0);
        }
        self.changed_tiles.push((cell, tile));
    }

    /// The undelivered mail that `wanted` picks.
    pub fn mail(
        &self,
        mut wanted: impl FnMut(Serial, &Name) -> bool,
    ) -> impl Iterator<Item = Message> {
        self.mail.iter().filter_map(move |queued| match *queued {
            Queued::Event { index, to, about_order } => {
                let Event { name, data, .. } = &self.for_host[index as usize];
                let message =
                    || Message { to, name: name.clone(), data: data.clone(), about_order };
                wanted(to, name).then(message)
            }
            Queued::Private(ref message) => {
                wanted(message.to, &message.name).then(|| Message::clone(message))
            }
        })
    }

    /// Starts a new tick.
    pub(super) fn clear(&mut self) {
        /// Room for more than this is given back, since loading makes events for every body.
        const KEPT: usize = 4096;
        self.for_host.clear();
        self.for_host.shrink_to(KEPT);
        self.mail.clear();
        self.mail.shrink_to(KEPT);
        self.sent.clear();
        self.changed_tiles.clear();
    }
}
