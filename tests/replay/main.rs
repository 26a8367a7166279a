//! Recordings, and the pages that show them.

mod answers;
mod damage;
mod edits;
mod fixtures;
mod handles;
mod playback;
mod rollback;
mod support;

#[cfg(feature = "cli")]
mod commands;
#[cfg(feature = "cli")]
mod pages;
