//! What every engine's binding needs: a [`Session`] holds a simulation with its clock, its queue of
//! inputs and its recording, and takes levels, inputs and questions as plain data.
//!
//! ```
//! use npcsim::host::{Level, Session};
//! use npcsim::{Game, Sources, Value};
//!
//! let json = |text| serde_json::from_str::<Value>(text).unwrap();
//! let files = Sources::new().with("levels/hall.toml", "map.rows = 'P...b'\nplayer.at = 'P'");
//! let mut session = Session::load(&files, Level::File("levels/hall.toml"), None, Game::new())?;
//! session.record()?;
//! session.push_data(&json(r#"{"do": "walk_to", "to": "b"}"#))?;
//! for _ in 0..session.advance(0.1) {
//!     session.step()?;
//! }
//! let player = session.ask(&json(r#"{"ask": "body", "who": "player"}"#))?;
//! assert_eq!(player.get("status"), Some(&"walking".into()));
//! let recording = npcsim::replay::Recording::from_bytes(session.finish_recording()?)?;
//! assert_eq!((recording.last_tick(), recording.verify()?), (6, None));
//! # Ok::<(), npcsim::Error>(())
//! ```

mod level;
mod questions;
mod session;

pub use level::Level;
pub use session::Session;
