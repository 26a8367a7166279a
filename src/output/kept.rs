//! Whether a recording is kept as a test.

use std::path::Path;

use super::identity::Identity;
use crate::source::{Result, files_under};

/// The line of a snapshot's header that names the scenario or recording that it belongs to.
pub(crate) fn snapshot_source(test: &Path) -> String {
    // JSON's quoting is valid YAML.
    let name = serde_json::Value::from(test.file_name().unwrap_or_default().to_string_lossy());
    format!("source: {name}")
}

/// Whether the nearest `scenarios/` folder at or above an absolute path holds that file or a link
/// to it, or else the file has a snapshot beside it.
pub(super) fn is_test(path: &Path) -> Result<bool> {
    let mut folders = path.ancestors().skip(1).map(|folder| folder.join("scenarios"));
    let tests = folders.find(|it| it.is_dir()).map(|it| files_under(&it, &["replay"]));
    let (tests, file) = (tests.transpose()?.unwrap_or_default(), Identity::of(path));
    if tests.iter().any(|test| Identity::of(test) == file) {
        return Ok(true);
    }
    // A snapshot beside a copy of a test is that test's.
    let original = path.with_file_name("scenarios").join(path.file_name().unwrap_or_default());
    let is_own = |name: &std::ffi::OsStr| {
        let snapshot = path.with_file_name("snapshots").join(name).with_added_extension("snap");
        let text = std::fs::read_to_string(snapshot).unwrap_or_default();
        text.lines().nth(1) == Some(&snapshot_source(path))
    };
    Ok(!original.exists() && [path.file_stem(), path.file_name()].into_iter().flatten().any(is_own))
}
