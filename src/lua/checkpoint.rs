//! Rollback: a copy of all that scripts can change, which is restored in place.

use std::sync::{Arc, Weak};

use mlua::{Table, Value};

use super::frozen::{FINALIZER, set_field, set_open};
use super::raw::{TableGraph, with_frame};
use super::report::internal;
use super::undo_log::{Revision, SandboxChange, UndoOrRedo};
use super::{Inner, Sandbox, lock, save_heap};
use crate::source::{Result, UsedScripts};
use crate::value::Problem;

/// A sandbox as it was between two calls. Of Lua's memory, it holds on only to the modules that
/// were loaded by then.
pub(crate) struct Checkpoint {
    sandbox: Weak<Inner>,
    roots: Table,
    heap: TableGraph,
    /// Also keeps alive the constants that `heap` refers to.
    revision: Revision,
    scripts: UsedScripts,
}

#[cfg(feature = "send")]
const _: fn(Checkpoint) -> Box<dyn Send> = |checkpoint| Box::new(checkpoint);

impl Sandbox {
    /// Copies all that `roots` reaches, and notes what has been loaded. Call it between calls, and
    /// after the first [`freeze`](Self::freeze). It refuses the values that [`save_heap`] does,
    /// with the same problem, but has no limit on size or depth.
    pub fn checkpoint(&self, roots: &Table) -> Result<Checkpoint, Problem> {
        if !lock(&self.0.modules).is_frozen() {
            return Err(Problem::new("there can be no checkpoint until the scripts have loaded"));
        }
        let (lua, mut names) = (self.lua(), lock(&self.0.freezer.names));
        let expected = *lock(&self.0.last_checkpoint_size);
        let heap = names.library_state.with_roots(roots, || {
            with_frame(lua, |frame| {
                let root = frame.import(lua, &Value::Table(roots.clone()));
                TableGraph::copy(frame, root, frame.push(FINALIZER), &names.addresses, expected)
            })
        });
        let revision = names.undo_log.revision();
        drop(names);
        let Some(heap) = heap.map_err(|error| Problem::new(error.to_string()))? else {
            return Err(save_heap(self, roots).expect_err("a save refuses the same values"));
        };
        *lock(&self.0.last_checkpoint_size) = heap.size();
        Ok(Checkpoint {
            sandbox: Arc::downgrade(&self.0),
            roots: roots.clone(),
            heap,
            revision,
            scripts: self.0.sources.used_scripts(),
        })
    }

    /// Whether a checkpoint is of this sandbox.
    pub fn owns(&self, checkpoint: &Checkpoint) -> bool {
        checkpoint.sandbox.as_ptr() == Arc::as_ptr(&self.0)
    }

    /// Goes back, or forward, to a checkpoint. Call it between calls. The table of roots stays the
    /// same, but any other that it reaches may be replaced or reused, so look them up afresh.
    ///
    /// # Panics
    /// Unless the sandbox [`owns`](Self::owns) the checkpoint.
    pub fn restore(&self, checkpoint: &Checkpoint) -> Result<()> {
        assert!(self.owns(checkpoint), "the checkpoint is of another sandbox");
        if let Some(problem) = self.limit_passed().filter(|_| self.is_exhausted()) {
            return Err(problem.into());
        }
        // The heap comes first, while the frozen tables that it reaches are still listed as such.
        let (lua, mut names) = (self.lua(), lock(&self.0.freezer.names));
        with_frame(lua, |frame| {
            let root = frame.import(lua, &Value::Table(checkpoint.roots.clone()));
            checkpoint.heap.restore(frame, root, &names.addresses);
        })
        .map_err(internal)?;
        let left = names.undo_log.move_to(checkpoint.revision.clone());
        drop(names);
        for (change, direction) in left.path_to(&checkpoint.revision) {
            self.apply(change, direction).map_err(internal)?;
        }
        self.0.sources.set_used_scripts(checkpoint.scripts.clone());
        lock(&self.0.freezer.names).adopt_library_state(lua, &checkpoint.roots).map_err(internal)
    }

    /// Makes a change in a way that a rollback can undo.
    pub(super) fn commit(&self, change: SandboxChange) -> Result<()> {
        self.apply(&change, UndoOrRedo::Redo).map_err(internal)?;
        lock(&self.0.freezer.names).undo_log.record(change);
        Ok(())
    }

    fn apply(&self, change: &SandboxChange, direction: UndoOrRedo) -> mlua::Result<()> {
        let (mut modules, mut names) = (lock(&self.0.modules), lock(&self.0.freezer.names));
        let redo = direction == UndoOrRedo::Redo;
        match change {
            SandboxChange::Module { name, old, new } => {
                modules.set_loaded(name, if redo { Some(new) } else { old.as_ref() });
            }
            SandboxChange::History { name, loaded } if redo => modules.push_history(name, *loaded),
            SandboxChange::History { .. } => modules.pop_history(),
            SandboxChange::Named { name, value } => names.set_named(name, value, redo),
            SandboxChange::Frozen(table) => names.set_listed(table, redo)?,
            SandboxChange::Opened(guard) => set_open(guard, redo)?,
            SandboxChange::Field { table, key, old, new } => {
                set_field(table, key, if redo { new } else { old })?;
            }
            SandboxChange::SelfIndexed(name) if redo => _ = names.self_indexed.insert(name.clone()),
            SandboxChange::SelfIndexed(name) => _ = names.self_indexed.remove(name),
        }
        Ok(())
    }
}
