//! Paths that the user gave, and files written to them.

use std::path::Path;

use crate::testing::Case;
use crate::{Diagnostic, Error, Result, Sources};

/// Refuses to write `output` over a file that the same command needs.
pub(in crate::cli) fn check_not_overwritten(input: &Path, output: &Path) -> Result<()> {
    let whole = |path: &Path| path.canonicalize().or_else(|_| std::path::absolute(path)).ok();
    if whole(input) == whole(output) {
        return Err(unwritable(output, "this command uses that file for something else"));
    }
    Ok(())
}

pub(in crate::cli) fn unwritable(path: &Path, error: impl std::fmt::Display) -> Error {
    Diagnostic::new(format!("cannot write `{}`: {error}", path.display())).into()
}

pub(in crate::cli) fn make_folder_for(path: &Path) -> Result<()> {
    let folder = path.parent().unwrap_or(Path::new(""));
    std::fs::create_dir_all(folder).map_err(|error| unwritable(path, error))
}

/// Writes a file, and makes its folder first.
pub(in crate::cli) fn write_file(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    make_folder_for(path)?;
    std::fs::write(path, contents).map_err(|error| unwritable(path, error))
}

/// A path as one word of a command that the user can paste into a shell.
pub(in crate::cli) fn shell_word(path: &Path) -> String {
    let text = path.display().to_string();
    let text = if text.starts_with('-') { format!("./{text}") } else { text };
    let is_plain =
        |c: char| c.is_alphanumeric() || "_-./".contains(c) || std::path::is_separator(c);
    if text.chars().all(is_plain) { text } else { format!("'{}'", text.replace('\'', r"'\''")) }
}

/// Where a Lua file's modules come from, and its name among them: its path under the nearest
/// `scripts/` folder, if it is in one.
pub(in crate::cli) fn locate_script(path: &Path) -> Result<(Sources, String)> {
    let folder = path.ancestors().skip(1).find(|folder| folder.ends_with("scripts"));
    let folder = folder.or(path.parent()).unwrap_or(Path::new(""));
    let inner = path.strip_prefix(folder).unwrap_or(path);
    let sources = Sources::folder(folder);
    // Without this, a file that does not exist would be taken for the built-in of that name.
    sources.bytes(&inner.to_string_lossy())?;
    let name = inner.with_extension("").to_string_lossy().replace(std::path::is_separator, ".");
    Ok((sources, name))
}

/// Writes insta's format: a header, which comparisons ignore, then the text.
pub(in crate::cli) fn write_snapshot(case: &Case, text: &str) -> Result<()> {
    let file = case.path.file_name().unwrap_or_default().to_string_lossy();
    // JSON's quoting is valid YAML.
    let source = serde_json::Value::from(file);
    write_file(&case.snapshot, format!("---\nsource: {source}\n---\n{text}"))
}
