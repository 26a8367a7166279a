//! Recordings, and the pages that show them.

mod damage;
mod edits;
mod fixtures;
mod playback;
mod support;

#[cfg(feature = "cli")]
mod commands;
#[cfg(feature = "cli")]
mod pages;
