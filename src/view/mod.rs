//! The web page: a [`RunHistory`] inside one HTML file, or served live while it is played.

mod batch;
mod changes;
mod details;
mod events;
mod history;
mod html;
mod json;
mod live;
mod places;
mod poses;
mod scenery;
mod terrain;

pub(crate) use history::RunHistory;
pub(crate) use html::page;
pub(crate) use live::{Server, Session, Setup};
