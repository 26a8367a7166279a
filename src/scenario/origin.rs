//! Where a part of a scenario was written, so that an error in it can name a line.

use super::document::Document;
use crate::source::Diagnostic;
use crate::value::{Key, Name, Problem};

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
    /// An object of the map, by its description.
    MapObject(Name),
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
                let path = std::mem::replace(&mut problem.path, vec!["map".into(), "file".into()]);
                if path.first() == Some(&"params".into()) && problem.unknown_name.is_none() {
                    let rename = "the behaviour has a param of this name; if the property or field \
                                  means something else, rename it, say to `waypoints` for a route";
                    let own = problem.help.take().map(|help| help + "; ").unwrap_or_default();
                    problem.help = Some(own + rename);
                }
                let property = path.iter().rev().find_map(|key| match key {
                    Key::Name(name) => Some(format!("`{name}` of ")),
                    Key::Index(_) => None,
                });
                let property = property.unwrap_or_default();
                document.blame(problem).note(format!("in {property}the map's {object}"))
            }
        }
    }
}
