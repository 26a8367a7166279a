//! What several subcommands share.

mod files;
mod input;
mod phrases;
mod summary;
mod terminal;
mod trace;

pub(super) use files::*;
pub(super) use input::*;
pub(super) use phrases::*;
pub(super) use summary::{summary_json, summary_text};
pub(super) use terminal::*;
pub(super) use trace::{Trace, TraceDetail};
