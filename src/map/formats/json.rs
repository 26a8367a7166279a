//! JSON files, with errors that point at a line.

use crate::source::{Diagnostic, Result};

/// `editor` is the program that should have written it.
pub(super) fn parse_json<T: serde::de::DeserializeOwned>(text: &str, editor: &str) -> Result<T> {
    if text.trim().is_empty() {
        return Err(Diagnostic::new("this file is empty").into());
    }
    serde_json::from_str(text).map_err(|error| {
        let above = text.split_inclusive('\n').take(error.line().saturating_sub(1));
        let at = above.map(str::len).sum::<usize>() + error.column().saturating_sub(1);
        Diagnostic::new(format!("this is not JSON as {editor} writes it: {error}"))
            .at(text, at..at + 1)
            .into()
    })
}
