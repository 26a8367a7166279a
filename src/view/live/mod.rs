//! Live play. The game runs on the caller's thread, and the server on one of its own.

mod game;
mod server;
mod session;
mod watch;

pub(crate) use server::Server;
pub(crate) use session::Session;
