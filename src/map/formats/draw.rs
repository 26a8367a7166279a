//! Reads a map's [`Scenery`]. Only the viewer asks, so the files are read again
//! for it: loading a map costs no more, and no fault in its looks can refuse one.

use super::scenery::Scenery;
use super::{ldtk, tiled};
use crate::map::Map;
use crate::source::{Result, Sources};

impl Scenery {
    /// Empty for a map that no editor made. `sources` has the files that `map` was read from.
    pub fn of(map: &Map, sources: &Sources) -> Result<Self> {
        let mut scenery = Self::default();
        let projection = map.projection();
        let mut origins = map.rooms().iter().map(|room| projection.vector_to_screen(room.origin));
        for path in &map.contents.files {
            match super::load::ending(path).as_str() {
                ending if ending == "ldtk" || ldtk::is_project(&sources.bytes(path)?) => {
                    ldtk::draw(sources, path, &mut origins, &mut scenery)?
                }
                ending => {
                    tiled::draw(sources, path, ending == "world", &mut origins, &mut scenery)?
                }
            }
        }
        Ok(scenery)
    }
}
