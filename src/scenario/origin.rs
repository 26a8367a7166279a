//! Where a part of a scenario was written, so that an error in it can name a line.

use std::sync::Arc;

use super::document::Document;
use crate::map::NpcObject;
use crate::source::Diagnostic;
use crate::value::{Key, Problem};

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Origin {
    /// The file's top level.
    Top,
    /// `[player]`.
    Player,
    /// `[director]`.
    Director,
    /// One of the tables under a key such as `npc`, counted from 0.
    Listed(&'static str, usize),
    /// One of `[hunt] moves`.
    HuntMove(usize),
    /// An object of the map.
    MapObject(Arc<NpcObject>),
}

impl Origin {
    /// Locates a problem whose path starts inside this table.
    pub(super) fn blame(&self, document: &Document, mut problem: Problem) -> Diagnostic {
        match self {
            Self::Top => document.blame(problem),
            Self::Player => document.blame(problem.under("player")),
            Self::Director => document.blame(problem.under("director")),
            Self::Listed(key, index) => document.blame(problem.under(*index).under(*key)),
            Self::HuntMove(index) => {
                document.blame(problem.under(*index).under("moves").under("hunt"))
            }
            Self::MapObject(object) => {
                let path = std::mem::take(&mut problem.path);
                if path.first() == Some(&"params".into()) && problem.unknown_name.is_none() {
                    let rename = "the behaviour has a param of this name; if the property or field \
                                  means something else, rename it, say to `waypoints` for a route";
                    let own = problem.help.take().map(|help| help + "; ").unwrap_or_default();
                    problem.help = Some(own + rename);
                }
                let property = path.iter().find_map(|key| match key {
                    Key::Name(name) if name != "params" => Some(name.as_str()),
                    _ => None,
                });
                let within = property.map(|name| format!("`{name}` of ")).unwrap_or_default();
                let note = format!("in {within}the map's {}", object.description);
                (object.blame)(Diagnostic::from(problem).note(note), property)
            }
        }
    }
}
