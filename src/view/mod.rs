//! The web page: a [`Film`] of a run inside one HTML file, or served live while it is played.

mod batch;
mod changes;
mod details;
mod events;
mod film;
mod html;
mod live;

pub(crate) use film::Film;
pub(crate) use html::page;
pub(crate) use live::{Server, Session};
