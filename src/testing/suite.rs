//! Finds a project's tests, and the snapshot that belongs to each.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::source::{Diagnostic, Result, files_under, unreadable};

/// The ending of the recording that a failed test leaves, which is no test itself.
pub(crate) const FAILURE_EXTENSION: &str = "failed.replay";

/// A scenario or a recording on disk.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Case {
    /// The file.
    pub path: PathBuf,
    /// Its path under `scenarios/`, without the ending and with `__` for each `/`.
    pub name: String,
    /// `snapshots/NAME.snap`, beside `scenarios/`, or beside the file if it is in no such folder.
    pub snapshot: PathBuf,
}

impl Case {
    fn at(path: PathBuf) -> Result<Self> {
        let is_root = |folder: &&Path| folder.ends_with("scenarios");
        let whole = match path.ancestors().skip(1).find(is_root) {
            Some(_) => path.clone(),
            None => path.canonicalize().map_err(|error| unreadable(&path, &error))?,
        };
        let (project, inner) = match whole.ancestors().skip(1).find(is_root) {
            Some(root) => (root.parent(), whole.strip_prefix(root).unwrap_or(&whole)),
            None => (path.parent(), Path::new(path.file_name().unwrap_or_default())),
        };
        // A recording is often named after the scenario that it lies beside.
        let has_namesake = is_recording(&path) && path.with_extension("toml").exists();
        let inner = if has_namesake { inner.to_owned() } else { inner.with_extension("") };
        let name = inner.iter().map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("__");
        let snapshot = project.unwrap_or(Path::new("")).join(format!("snapshots/{name}.snap"));
        Ok(Self { path, name, snapshot })
    }
}

/// The scenarios and recordings at or under `paths`, sorted by path. A folder that holds a
/// `scenarios/` folder stands for that one.
///
/// # Errors
/// If a path cannot be read, or two files would share a snapshot.
pub fn discover(paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<Vec<Case>> {
    let mut files = Vec::new();
    for path in paths {
        let (path, inner) = (path.as_ref(), path.as_ref().join("scenarios"));
        let root = if inner.is_dir() { &inner } else { path };
        let is_test = |file: &PathBuf| {
            !root.is_dir() || !file.to_string_lossy().ends_with(&format!(".{FAILURE_EXTENSION}"))
        };
        files.extend(files_under(root, &["toml", "replay"])?.into_iter().filter(is_test));
    }
    // One file may have been given in two ways.
    let whole = |file: &PathBuf| std::path::absolute(file).ok();
    files.sort_by_cached_key(whole);
    files.dedup_by_key(|file| whole(file));
    let cases = files.into_iter().map(Case::at).collect::<Result<Vec<_>>>()?;
    let mut owners = BTreeMap::new();
    for case in &cases {
        if let Some(other) = owners.insert(&case.snapshot, &case.path) {
            let [a, b, snapshot] = [other, &case.path, &case.snapshot].map(|path| path.display());
            let message = format!("`{a}` and `{b}` would share the snapshot `{snapshot}`");
            return Err(Diagnostic::new(message).help("rename one").into());
        }
    }
    Ok(cases)
}

/// Whether its name ends in `.replay`.
pub(crate) fn is_recording(path: &Path) -> bool {
    path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("replay"))
}
