//! The changes to a sandbox outside its heap, kept so that a rollback can undo and redo them.
//!
//! They form a tree, with a branch for each course that a run has taken. A branch is freed when the
//! sandbox and every checkpoint have left it.

use std::sync::Arc;

use mlua::{Table, Value};

use crate::source::Result;

pub(super) enum SandboxChange {
    /// `require` has a new result for a name.
    Module { name: String, old: Option<Result<Value>>, new: Result<Value> },
    /// A module was added to the history of loads.
    History { name: String, loaded: bool },
    /// A table or a function was given the name by which saves refer to it.
    Named { name: Arc<str>, value: Value },
    /// A new table was frozen.
    Frozen(Table),
    /// Loading modules may now add to the frozen table that has this guard metatable.
    Opened(Table),
    /// A field of a frozen table was set.
    Field { table: Table, key: Value, old: Value, new: Value },
    /// The class of this name became its own `__index`.
    SelfIndexed(Arc<str>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum UndoOrRedo {
    Undo,
    Redo,
}

struct UndoEntry {
    change: SandboxChange,
    previous: Revision,
}

/// A place in the tree, which keeps alive all that the changes up to it refer to.
#[derive(Clone, Default)]
pub(super) struct Revision {
    last: Option<Arc<UndoEntry>>,
    length: usize,
}

impl Drop for Revision {
    /// A loop, since a long chain would overflow the stack.
    fn drop(&mut self) {
        while let Some(mut entry) = self.last.take().and_then(Arc::into_inner) {
            self.last = entry.previous.last.take();
        }
    }
}

impl Revision {
    /// The changes to undo and then to redo, in order, to come from here to `target`.
    pub fn path_to<'a>(&'a self, target: &'a Self) -> Vec<(&'a SandboxChange, UndoOrRedo)> {
        let (mut from, mut to) = (self, target);
        let (mut path, mut redone) = (Vec::new(), Vec::new());
        while from.last.as_ref().map(Arc::as_ptr) != to.last.as_ref().map(Arc::as_ptr) {
            if let Some(entry) = from.last.as_ref().filter(|_| from.length >= to.length) {
                path.push((&entry.change, UndoOrRedo::Undo));
                from = &entry.previous;
            } else if let Some(entry) = &to.last {
                redone.push((&entry.change, UndoOrRedo::Redo));
                to = &entry.previous;
            }
        }
        path.extend(redone.into_iter().rev());
        path
    }
}

/// The sandbox's place in the tree. Nothing is kept before the first checkpoint.
#[derive(Default)]
pub(super) struct UndoLog(Option<Revision>);

impl UndoLog {
    pub fn record(&mut self, change: SandboxChange) {
        if let Some(head) = &mut self.0 {
            let previous = std::mem::take(head);
            head.length = previous.length + 1;
            #[allow(clippy::arc_with_non_send_sync, reason = "it is both with the `send` feature")]
            let entry = Arc::new(UndoEntry { change, previous });
            head.last = Some(entry);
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
