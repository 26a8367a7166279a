//! Lists the files in a folder on disk.

use std::io;
use std::path::{Path, PathBuf};

use super::{Diagnostic, Error, ErrorKind, Result};

/// `path` itself if it is a file, else the files under it with one of `endings`, sorted. Hidden
/// files and links to folders are passed over.
pub(crate) fn files_under(path: &Path, endings: &[&str]) -> Result<Vec<PathBuf>> {
    let path = path.strip_prefix(".").ok().filter(|p| *p != Path::new("")).unwrap_or(path);
    let failed = |error: io::Error| unreadable(path, &error);
    if !path.metadata().map_err(failed)?.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let mut files = Vec::new();
    for entry in path.read_dir().map_err(failed)? {
        let entry = entry.map_err(failed)?;
        let inner = entry.path();
        if entry.file_name().as_encoded_bytes().starts_with(b".") {
            continue;
        }
        let ending = inner.extension().unwrap_or_default();
        if entry.file_type().map_err(failed)?.is_dir() {
            files.extend(files_under(&inner, endings)?);
        } else if endings.iter().any(|wanted| ending.eq_ignore_ascii_case(wanted)) {
            files.push(inner);
        }
    }
    files.sort();
    Ok(files)
}

pub(crate) fn unreadable(path: impl AsRef<Path>, error: &io::Error) -> Error {
    let message = format!("cannot read `{}`: {error}", path.as_ref().display());
    Error::from(Diagnostic::new(message)).of_kind(ErrorKind::Io)
}
