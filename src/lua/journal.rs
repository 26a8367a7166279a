//! The changes to a sandbox outside its heap, kept so that a rollback can undo and redo them.
//!
//! They form a tree, with a branch for each line of play. A branch is freed when the sandbox and
//! every checkpoint have left it.

use std::sync::Arc;

use mlua::{Table, Value};

use crate::source::Result;

pub(super) enum Change {
    /// `require` has a new result for a name.
    Module { name: String, old: Option<Result<Value>>, new: Result<Value> },
    /// A module was added to the history of loads.
    History { name: String, loaded: bool },
    /// A table was given the name by which saves refer to it.
    Named { name: Arc<str>, table: Table },
    /// A new table was frozen.
    Frozen(Table),
    /// Loading modules may now add to the frozen table that has this shell.
    Opened(Table),
    /// A field of a frozen table was set.
    Field { table: Table, key: Value, old: Value, new: Value },
    /// The class of this name became its own `__index`.
    SelfIndexed(Arc<str>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Replay {
    Undo,
    Redo,
}

struct Link {
    change: Change,
    previous: Revision,
}

/// A place in the tree, which keeps alive all that the changes up to it refer to.
#[derive(Clone, Default)]
pub(super) struct Revision {
    last: Option<Arc<Link>>,
    length: usize,
}

impl Drop for Revision {
    /// A loop, since a long chain would overflow the stack.
    fn drop(&mut self) {
        while let Some(mut link) = self.last.take().and_then(Arc::into_inner) {
            self.last = link.previous.last.take();
        }
    }
}

impl Revision {
    /// The changes to undo and then to redo, in order, to come from here to `target`.
    pub fn path_to<'a>(&'a self, target: &'a Self) -> Vec<(&'a Change, Replay)> {
        let (mut from, mut to) = (self, target);
        let (mut path, mut redone) = (Vec::new(), Vec::new());
        while from.last.as_ref().map(Arc::as_ptr) != to.last.as_ref().map(Arc::as_ptr) {
            if let Some(link) = from.last.as_ref().filter(|_| from.length >= to.length) {
                path.push((&link.change, Replay::Undo));
                from = &link.previous;
            } else if let Some(link) = &to.last {
                redone.push((&link.change, Replay::Redo));
                to = &link.previous;
            }
        }
        path.extend(redone.into_iter().rev());
        path
    }
}

/// The sandbox's place in the tree. Nothing is kept before the first checkpoint.
#[derive(Default)]
pub(super) struct Journal(Option<Revision>);

impl Journal {
    pub fn record(&mut self, change: Change) {
        if let Some(head) = &mut self.0 {
            let previous = std::mem::take(head);
            head.length = previous.length + 1;
            #[allow(clippy::arc_with_non_send_sync, reason = "it is both with the `send` feature")]
            let link = Arc::new(Link { change, previous });
            head.last = Some(link);
        }
    }

    /// The present place. Changes are kept from now on.
    pub fn revision(&mut self) -> Revision {
        self.0.get_or_insert_default().clone()
    }

    /// Moves to another place, and returns the one that was left.
    pub fn move_to(&mut self, revision: Revision) -> Revision {
        self.0.replace(revision).unwrap_or_default()
    }
}
