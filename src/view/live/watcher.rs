//! Notices edits to the scripts that a run has loaded.
//!
//! It asks for each script again, as loading would. That needs no list of folders, and also sees an
//! editor that replaces the file, and a new file that hides a built-in.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::source::{Result, Sources};

type ScriptTexts = BTreeMap<String, Result<Option<Arc<str>>>>;

#[derive(Default)]
pub(super) struct ScriptWatcher {
    /// As they were at the last report, and at the last poll.
    reported: ScriptTexts,
    seen: ScriptTexts,
}

impl ScriptWatcher {
    /// Whether any script that `running` has read is different in `disk`. An edit counts once two
    /// polls agree, so that a file is not loaded half-written.
    pub fn edited(&mut self, running: &Sources, disk: &Sources) -> bool {
        for (name, script) in running.bundle().scripts {
            self.reported.entry(name).or_insert(Ok(Some(script.text)));
        }
        let disk = disk.afresh();
        let read = |name: &String| disk.script(name).map(|found| found.map(|script| script.text));
        let now: ScriptTexts =
            self.reported.keys().map(|name| (name.clone(), read(name))).collect();
        let edited = now == self.seen && now != self.reported;
        if edited {
            self.reported.clone_from(&now);
        }
        self.seen = now;
        edited
    }
}
