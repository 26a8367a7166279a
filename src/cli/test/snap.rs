//! insta's `.snap` files. Its macro runs cargo and panics, so they are read and compared here.

use std::collections::BTreeSet;
use std::fmt::Display;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use similar::{ChangeTag, TextDiff};

use crate::cli::common::{BAD, GOOD};
use crate::source::files_under;
use crate::testing::{self, Case, text};

/// Unchanged lines shown on each side of a change.
const CONTEXT: usize = 2;

/// The stored text without its last line end, or else why there is none.
pub(super) fn read(path: &Path) -> Result<String, String> {
    let unreadable = |error: &dyn Display| format!("its snapshot cannot be read: {error}");
    match std::fs::read(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Err("it has no snapshot yet".into()),
        Err(error) => Err(unreadable(&error)),
        // insta would take this for an older format, and compare the wrong lines.
        Ok(bytes) if !bytes.starts_with(b"---") => {
            Err(unreadable(&"it must start with `---`, with no byte-order mark"))
        }
        Ok(_) => {
            let snapshot = insta::Snapshot::from_file(path).map_err(|error| unreadable(&error))?;
            Ok(snapshot.as_text().map(ToString::to_string).unwrap_or_default())
        }
    }
}

pub(super) fn diff(case: &Case, stored: &str, new: &str) -> String {
    let stored = text::unaligned(stored);
    let diff = TextDiff::from_lines(stored.as_str(), new);
    let mut text =
        format!("{BAD}--- {}{BAD:#}\n{GOOD}+++ this run{GOOD:#}\n", case.snapshot.display());
    for (index, hunk) in diff.grouped_ops(CONTEXT).iter().enumerate() {
        if index > 0 {
            text += "  ...\n";
        }
        for change in hunk.iter().flat_map(|op| diff.iter_changes(op)) {
            let line = text::printable(change.value().trim_end());
            text += &match change.tag() {
                ChangeTag::Equal => format!(" {line}\n"),
                ChangeTag::Delete => format!("{BAD}-{line}{BAD:#}\n"),
                ChangeTag::Insert => format!("{GOOD}+{line}{GOOD:#}\n"),
            };
        }
    }
    text
}

/// The snapshots beside those of `cases` that belong to no scenario of their project.
pub(super) fn orphans(cases: &[Case]) -> Vec<PathBuf> {
    let folders: BTreeSet<&Path> = cases.iter().filter_map(|case| case.snapshot.parent()).collect();
    let in_folder = |folder: &Path| {
        let owners = testing::discover([folder.with_file_name("scenarios")]).ok()?;
        let owned: BTreeSet<_> =
            owners.iter().chain(cases).filter_map(|case| case.snapshot.file_name()).collect();
        let mut files = files_under(folder, &["snap"]).ok()?;
        files.retain(|file| file.file_name().is_some_and(|name| !owned.contains(name)));
        Some(files)
    };
    folders.into_iter().filter_map(in_folder).flatten().collect()
}
