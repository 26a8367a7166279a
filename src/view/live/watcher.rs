//! Notices edits to the files that a run has loaded.
//!
//! It asks for each file again, as loading would. That needs no list of folders, and also sees an
//! editor that replaces the file, and a new script that hides a built-in.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::source::{Result, Sources};

#[derive(Clone, Default, PartialEq)]
struct Contents {
    scripts: BTreeMap<String, Result<Option<Arc<str>>>>,
    /// The scenario and its map.
    files: BTreeMap<String, Result<Arc<[u8]>>>,
}

#[derive(Default)]
pub(super) struct Watcher {
    /// As they were at the last report, and at the last poll.
    reported: Contents,
    seen: Contents,
}

impl Watcher {
    /// Whether anything that `running` has read is different in `disk`. An edit counts once two
    /// polls agree, so that a file is not loaded half-written.
    pub fn edited(&mut self, running: &Sources, disk: &Sources) -> bool {
        let (loaded, disk) = (running.bundle(), disk.afresh());
        let Contents { scripts, files } = &mut self.reported;
        for (name, script) in loaded.scripts {
            scripts.entry(name).or_insert(Ok(Some(script.text)));
        }
        for (path, bytes) in loaded.files {
            files.entry(path).or_insert(Ok(bytes));
        }
        let read = |name: &String| disk.script(name).map(|found| found.map(|script| script.text));
        let now = Contents {
            scripts: scripts.keys().map(|name| (name.clone(), read(name))).collect(),
            files: files.keys().map(|path| (path.clone(), disk.bytes(path))).collect(),
        };
        let edited = now == self.seen && now != self.reported;
        if edited {
            self.reported.clone_from(&now);
        }
        self.seen = now;
        edited
    }

    /// Whether the scenario or the map was not that of `running` at the last poll.
    pub fn scenario_differs(&self, running: &Sources) -> bool {
        let mut loaded = running.bundle().files.into_iter();
        loaded.any(|(path, bytes)| self.seen.files.get(&path) != Some(&Ok(bytes)))
    }
}
