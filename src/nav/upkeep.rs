//! For tests: a count of the entries of tables that this thread has built or repaired.

use std::cell::Cell;

thread_local!(static ENTRIES: Cell<usize> = const { Cell::new(0) });

pub(super) fn count(entries: usize) {
    ENTRIES.set(ENTRIES.get() + entries);
}

/// How many entries `run` builds or repairs.
pub(super) fn during(run: impl FnOnce()) -> usize {
    let before = ENTRIES.get();
    run();
    ENTRIES.get() - before
}
