//! The bundle of files through which all loading goes, and errors that point into them.

mod builtin;
mod bundle;
mod diagnostic;
mod folder;

pub use bundle::Sources;
pub(crate) use bundle::{Bundle, RECORDING_MAGIC, SAVE_MAGIC, Script, UsedScripts, join};
pub use diagnostic::{Diagnostic, Error, ErrorKind, Location};
pub(crate) use folder::{files_under, unreadable};

/// A result whose error says what to fix.
pub type Result<T, E = Error> = std::result::Result<T, E>;
