//! The kinds of file that npcsim writes, told apart by how they begin.

use std::path::Path;

use crate::source::{RECORDING_MAGIC, SAVE_MAGIC};

/// The first line of each built-in script that `init` copies.
pub(crate) const COPY_NOTICE: &str =
    "-- A copy for editors: npcsim never reads it. To change it, copy it to scripts/.\n";

/// How a scenario that a hunt wrote begins.
pub(crate) const FINDING_NOTICE: &str = "# Found by `npcsim hunt`";

/// How many bytes of a file tell its kind. A page's title comes last, at about 420.
pub(super) const HEAD: u64 = 1024;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Recording,
    Save,
    Trace,
    Page,
    JUnit,
    Snapshot,
    Finding,
    /// What `init` writes under `types/`.
    Types,
    /// What `init` writes for the user to edit. No existing file is of this kind.
    #[cfg(feature = "cli")]
    Template,
}

impl Kind {
    /// Of a file that begins with `head`.
    pub(super) fn of(head: &[u8]) -> Option<Self> {
        let text = String::from_utf8_lossy(head);
        let text = text.trim_start_matches('\u{feff}');
        let (first_line, quoted) = (text.lines().next()?, text.split('"').skip(1).step_by(2));
        let mut elements = text.split('<').skip(1).filter(|tag| !tag.starts_with(['?', '!']));
        Some(if head.starts_with(&RECORDING_MAGIC) {
            Self::Recording
        } else if head.starts_with(SAVE_MAGIC) {
            Self::Save
        } else if text.starts_with("{\"") && quoted.take(3).eq(["cell_size", "origin", "rows"]) {
            Self::Trace
        } else if first_line == "<!doctype html>" && text.contains("<title>npcsim</title>") {
            Self::Page
        } else if text.starts_with('<') && elements.next()?.starts_with("testsuite") {
            Self::JUnit
        } else if first_line.starts_with(FINDING_NOTICE) {
            Self::Finding
        } else if first_line == "---" {
            Self::Snapshot
        } else if first_line == COPY_NOTICE.trim_end()
            || (first_line == "---@meta" && text.lines().nth(1)?.starts_with("-- The types of "))
            || (first_line == "{" && text.contains(r#""title": "npcsim scenario""#))
        {
            Self::Types
        } else {
            return None;
        })
    }

    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Recording => "a recording",
            Self::Save => "a save",
            Self::Trace => "a trace",
            Self::Page => "a page of the viewer",
            Self::JUnit => "a JUnit report",
            Self::Snapshot => "a snapshot",
            Self::Finding => "a hunt's finding",
            Self::Types => "a file of npcsim's types",
            #[cfg(feature = "cli")]
            Self::Template => "a new project's file",
        }
    }
}

pub(super) const SCRIPT: &str = "a Lua script";

/// What a user's own file is, going by its name.
pub(super) fn source_name(path: &Path) -> Option<&'static str> {
    match path.extension()?.to_ascii_lowercase().to_str()? {
        "lua" => Some(SCRIPT),
        "toml" => Some("a scenario or another TOML file"),
        "tmx" | "tmj" | "world" | "map" => Some("a map"),
        "tsx" | "tsj" => Some("a tileset"),
        _ => None,
    }
}
