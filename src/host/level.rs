//! Where a session's scenario comes from.

use crate::source::{Diagnostic, Result, Sources};
use crate::value::{Value, fields};

/// The name that a scenario given as data has in errors and recordings.
const DATA_FILE: &str = "<data>.toml";

/// A scenario among a game's files.
#[derive(Clone, Copy, Debug)]
pub enum Level<'a> {
    /// The path of a TOML file. Its map and scripts are found from its folder, as on disk.
    File(&'a str),
    /// The table that such a file would hold, as if it lay at the root of the files.
    Data(&'a Value),
}

impl Level<'_> {
    /// Its folder, which is empty or ends in `/`, and its name there.
    pub(super) fn split(&self) -> (&str, &str) {
        match self {
            Self::File(path) => path.split_at(path.rfind(['/', '\\']).map_or(0, |at| at + 1)),
            Self::Data(_) => ("", DATA_FILE),
        }
    }

    /// `files` as seen from its folder, with itself among them.
    pub(super) fn sources(&self, files: &Sources) -> Result<Sources> {
        let sources = files.within(self.split().0);
        let Self::Data(data) = self else { return Ok(sources) };
        let text = toml::to_string(&fields::table(data)?).map_err(|error| {
            Diagnostic::new(format!("a scenario cannot hold this data: {error}"))
                .help("leave out any key whose value is nil or null")
        })?;
        Ok(sources.with(DATA_FILE, text))
    }
}
