//! Changing a [`NavGrid`]'s tiles and links, and taking the changes back.

use smallvec::SmallVec;

use super::NavGrid;
use crate::map::{Cell, Grid, Link, Map, Tile};
use crate::nav::edits::NavEdits;
use crate::nav::links::{LinkId, Links};
use crate::nav::tuning::{BLOCK_SIDE, EDIT_BATCH};
use crate::nav::window::Window;
use crate::source::Result;
use crate::value::Problem;

/// The most links at one time. A search weighs each of them.
const MAX_LINKS: usize = 16_384;

impl NavGrid {
    /// A map's grid with its links, whose ids count from 1 in the map's order.
    pub fn of(map: &Map) -> Self {
        let mut nav = Self::new(map.grid.clone());
        let links = (1..).map(LinkId).zip(map.links.iter().copied());
        nav.tables.set_links(nav.cells.grid(), Links::new(links, 0));
        nav
    }

    /// Adds a link. Nobody can take it while either end is blocked for them.
    ///
    /// # Errors
    /// If an end is off the map, in a wall or end-only, both are in one cell, its seconds are not
    /// 0 to 3,600, or there are 16,384 links already.
    pub fn add_link(&mut self, link: Link) -> Result<LinkId> {
        link.check(self.grid())?;
        let mut links = self.tables.links().clone();
        let id = links.add(link).filter(|_| links.iter().len() <= MAX_LINKS).ok_or_else(|| {
            Problem::new(format!("a map has at most {MAX_LINKS} links"))
                .help("remove those that are no longer needed")
        })?;
        self.change_links(links);
        Ok(id)
    }

    /// Removes a link and gives it back, unless there is none with that id.
    pub fn remove_link(&mut self, id: LinkId) -> Option<Link> {
        let mut links = self.tables.links().clone();
        links.remove(id).inspect(|_| self.change_links(links))
    }

    /// The links as they are now, oldest first.
    pub fn links(&self) -> impl ExactSizeIterator<Item = (LinkId, Link)> + '_ {
        self.tables.links().iter()
    }

    /// The highest id that a link has had, or 0.
    #[inline]
    pub(crate) fn last_link_id(&self) -> u32 {
        self.tables.links().last_id()
    }

    #[inline]
    pub(crate) fn has_had_links(&self) -> bool {
        self.last_link_id() > 0
    }

    /// Takes in the changes of a save, which outlast an edit of the map: the map's own links that
    /// were `removed`, and the others, which keep their ids. One that no longer fits is left out.
    pub(crate) fn redo_links(&mut self, removed: &[Link], added: &[(LinkId, Link)], last_id: u32) {
        let mut last_id = last_id.max(self.last_link_id());
        let mut links: Vec<_> = self.links().filter(|it| !removed.contains(&it.1)).collect();
        for (id, _) in links.iter_mut().filter(|it| added.iter().any(|new| new.0 == it.0)) {
            last_id = last_id.saturating_add(1);
            *id = LinkId(last_id);
        }
        links.extend(added.iter().filter(|it| it.1.check_range(self.grid()).is_ok()));
        self.tables.set_links(self.cells.grid(), Links::new(links.into_iter(), last_id));
    }

    fn change_links(&mut self, links: Links) {
        self.tables.set_links(self.cells.grid(), links);
        self.revision = self.revision.wrapping_add(1);
    }

    /// Replaces a tile. Only the tables near it are repaired, so a door may toggle on every tick.
    ///
    /// # Errors
    /// As for [`Grid::set`]. Nothing has changed then.
    pub fn set_tile(&mut self, cell: Cell, tile: Tile) -> Result<()> {
        self.set_close_tiles(&[(cell, tile)])
    }

    /// Replaces many tiles, with one repair for those that lie close together.
    ///
    /// # Errors
    /// As for [`Grid::set`]. Some of the others may have been replaced then.
    pub fn set_tiles(&mut self, tiles: impl IntoIterator<Item = (Cell, Tile)>) -> Result<()> {
        let block = |(cell, _): &(Cell, Tile)| [cell.y, cell.x].map(|it| it / BLOCK_SIDE);
        let (mut tiles, mut batch) = (tiles.into_iter(), Vec::new());
        loop {
            batch.clear();
            batch.extend(tiles.by_ref().take(EDIT_BATCH));
            if batch.is_empty() {
                return Ok(());
            }
            batch.sort_by_cached_key(block);
            let mut blocks = batch.chunk_by(|a, b| block(a) == block(b));
            blocks.try_for_each(|it| self.set_close_tiles(it))?;
        }
    }

    fn set_close_tiles(&mut self, tiles: &[(Cell, Tile)]) -> Result<()> {
        let mut changes = SmallVec::<[(Cell, Tile); 1]>::with_capacity(tiles.len());
        let outcome = tiles.iter().try_for_each(|&(cell, tile)| {
            let old = self.grid().tile(cell);
            self.cells.set(cell, tile)?;
            self.revision = self.revision.wrapping_add(1);
            if tile != old {
                self.note_change(cell, old, tile);
                changes.push((cell, old));
            }
            Ok(())
        });
        let cells = changes.iter().map(|&(cell, _)| cell);
        if let Some(window) = cells.clone().map(Window::at).reduce(Window::joined) {
            self.cells.repair(window, cells);
            self.tables.scale = self.paces.scale();
            self.tables.repair(self.cells.grid(), window, &changes);
        }
        outcome
    }

    fn note_change(&mut self, cell: Cell, old: Tile, tile: Tile) {
        let original = self.originals.note(cell, old, tile);
        self.landmarks.note_edit(original, old, tile);
        self.levels.tile_changed(cell);
        self.paces.replace(old, tile);
    }

    /// How many times a tile has been set, or a link added or removed. What was planned at
    /// another revision may be out of date.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// What a save needs, beside the map as loaded.
    pub fn edits(&self) -> NavEdits {
        let tiles = self.originals.iter().map(|(cell, _)| (cell, self.grid().tile(cell))).collect();
        NavEdits::new(tiles, self.tables.links().clone(), self.revision, self.searches)
    }

    /// The grid that gave `edits`, from the map that it started as. Every query then has the same
    /// result and takes the same work.
    ///
    /// # Errors
    /// If an edit is off the map, or its tile or link is not valid.
    pub fn restore(original: Grid, edits: &NavEdits) -> Result<Self> {
        let mut nav = Self::new(original);
        nav.redo(edits).map(|()| nav)
    }

    /// Puts the tiles and links back as they were when `edits` was taken from this grid, be that earlier,
    /// later or before another rollback. It looks only at edited cells, and repairs the tables only
    /// near those that differ. Returns false if nothing had changed since.
    pub(crate) fn roll_back(&mut self, edits: &NavEdits) -> bool {
        let is_listed =
            |cell: &Cell| edits.tiles().binary_search_by_key(cell, |(cell, _)| *cell).is_ok();
        let undone = self.originals.iter().filter(|(cell, _)| !is_listed(cell));
        let redone =
            edits.tiles().iter().copied().filter(|(cell, tile)| self.grid().tile(*cell) != *tile);
        let changes: Vec<(Cell, Tile)> = undone.chain(redone).collect();
        let relinked = self.tables.set_links(self.cells.grid(), edits.links().clone());
        let changed = relinked || !changes.is_empty() || self.revision != edits.revision();
        self.set_tiles(changes).expect("the grid has held these tiles there before");
        self.revision = edits.revision();
        self.searches = edits.searches();
        self.last_work = 0;
        changed
    }

    /// [`restore`](Self::restore), for a grid that has not been edited yet.
    pub(crate) fn redo(&mut self, edits: &NavEdits) -> Result<()> {
        self.set_tiles(edits.tiles().iter().copied())?;
        edits.links().iter().try_for_each(|(_, link)| link.check_range(self.grid()))?;
        self.tables.set_links(self.cells.grid(), edits.links().clone());
        self.revision = edits.revision();
        self.searches = edits.searches();
        Ok(())
    }
}
