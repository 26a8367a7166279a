//! Live play. The game runs on the caller's thread, and the server on one of its own.

mod live_run;
mod server;
mod session;
mod watcher;

pub(crate) use server::Server;
pub(crate) use session::Session;
