//! What inputs and scripts can do to the world: harm, noise and changes of tile.

use super::{Actor, Life, World};
use crate::map::{Cell, Tile};
use crate::math::{Digest, Vec2};
use crate::nav::Noise;
use crate::value::{Problem, Value};

impl World {
    pub fn hurt(&mut self, actor: Actor, amount: f64, by: Option<Actor>) {
        let life = *self.get::<Life>(actor);
        if life.leaving || actor.slot.is_none() {
            return;
        }
        let (health, by) = ((life.health - amount).max(0.0), self.id_value(by));
        let data = [("amount", amount.into()), ("by", by.clone()), ("health", health.into())];
        self.report(actor, "damaged", data);
        self.set_health(actor, health, by);
    }

    /// At 0 the body dies.
    pub fn set_health(&mut self, actor: Actor, health: f64, by: Value) {
        self.journal.note(Digest::default().float(health).0);
        let life = self.get_mut::<Life>(actor);
        life.health = health;
        if health <= 0.0 && !life.leaving {
            self.report(actor, "died", [("by", by)]);
            self.dismiss(actor);
        }
    }

    /// Takes a body out of the world on the next tick, without its dying.
    pub fn despawn(&mut self, actor: Actor) {
        if !self.get::<Life>(actor).leaving {
            self.report(actor, "despawned", []);
            self.dismiss(actor);
        }
    }

    /// It thinks no more, and leaves once the next tick's events have been delivered.
    pub fn dismiss(&mut self, actor: Actor) {
        if !std::mem::replace(&mut self.get_mut::<Life>(actor).leaving, true) {
            self.departures.push(actor.serial);
        }
    }

    /// Tells every body that a noise reaches, but for the one who made it. Returns the work.
    pub fn noise(&mut self, at: Vec2, range: f32, by: Option<Actor>) -> u32 {
        let tile = self.map.places.tile_size;
        let mut noise = Noise::new(at, range, tile.x.max(tile.y));
        for (hearer, _) in self.within(at, range, by) {
            if let Some(distance) = noise.distance_to(self.position(hearer), &mut self.nav) {
                let by = self.id_value(by);
                let data = [("at", at.into()), ("by", by), ("distance", distance.into())];
                self.report(hearer, "heard", data);
            }
        }
        noise.work()
    }

    /// The cells of the tile that holds a point, of which a fine grid has several.
    pub fn cells_of_tile(&self, at: Vec2) -> Result<Vec<Cell>, Problem> {
        let (grid, size) = (self.nav.grid(), self.map.places.tile_size);
        if !grid.contains(grid.cell_at(at)) {
            return Err(Problem::new(format!("[{}, {}] is off the map", at.x, at.y)));
        }
        let corner = Vec2::new((at.x / size.x).floor() * size.x, (at.y / size.y).floor() * size.y);
        let half = Vec2::new(grid.cell_size(), grid.cell_size()) * 0.5;
        let (first, last) = (grid.cell_at(corner + half), grid.cell_at(corner + size - half));
        let inside =
            (first.y..=last.y).flat_map(|y| (first.x..=last.x).map(move |x| Cell::new(x, y)));
        let cells: Vec<Cell> = inside.filter(|cell| grid.contains(*cell)).collect();
        Ok(if cells.is_empty() { vec![grid.cell_at(at)] } else { cells })
    }

    /// The cells that a `set_tile` at a place changes: all those of an area, or one tile's.
    pub fn cells_at(&self, place: &crate::map::Place) -> Result<Vec<Cell>, Problem> {
        match self.map.places.area(place)? {
            Some(area) => Ok(self.cells_in(&area).collect()),
            None => self.cells_of_tile(self.map.places.point(place)?),
        }
    }

    pub fn set_tiles(&mut self, cells: &[Cell], tile: Tile) -> crate::Result<()> {
        let changed: Vec<Cell> =
            cells.iter().copied().filter(|cell| self.nav.grid().tile(*cell) != tile).collect();
        changed.iter().try_for_each(|&cell| self.nav.set_tile(cell, tile))?;
        for cell in changed {
            self.motion.tile_changed(cell, &self.nav);
            self.note_tile(cell);
        }
        Ok(())
    }

    pub(super) fn note_tile(&mut self, cell: Cell) {
        let tile = self.nav.grid().tile(cell);
        let flags = [tile.end_only, tile.locked, tile.see_through].map(u64::from);
        let words = [cell.x as u64, cell.y as u64, tile.symbol().into()].into_iter().chain(flags);
        self.journal.note(words.fold(Digest::default(), Digest::word).float(tile.cost.into()).0);
        self.journal.tile_edits.push((cell, tile));
    }

    fn id_value(&self, actor: Option<Actor>) -> Value {
        actor.map_or(Value::Nil, |actor| self.roster.id(actor).clone().into())
    }
}
