//! Live play. The game runs on the caller's thread, and the server on one of its own.

mod journal;
mod live_run;
mod playthrough;
mod recording_file;
mod server;
mod session;
mod watcher;

pub(crate) use live_run::Setup;
pub(crate) use server::Server;
pub(crate) use session::Session;
