//! Finds bodies by place. Those in flight are filed apart from those on the ground, so that they slow
//! only the walkers that they come near.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::clearance::Clearance;
use super::cruise::Cruise;
use super::pacing::PacingPass;
use super::rows::{Entry, RowIndex, Rows};
use crate::map::Grid;
use crate::math::Vec2;
use crate::motion::bodies::store::Bodies;
use crate::motion::definition::MoveMode;
use crate::motion::slot::Slot;

/// Where a body is filed.
#[derive(Clone, Copy)]
pub(super) struct Filing {
    pub who: Slot,
    pub at: Vec2,
    pub in_air: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Layers {
    ground: Rows,
    air: Rows,
    /// The top-down bodies, each with where it is filed in `air`.
    top_down: BTreeMap<Slot, Vec2>,
}

impl Layers {
    pub fn new(grid: &Grid) -> Self {
        Self { ground: Rows::new(grid), air: Rows::new(grid), top_down: BTreeMap::new() }
    }

    pub fn ground(&self) -> &Rows {
        &self.ground
    }

    pub fn air(&self) -> &Rows {
        &self.air
    }

    /// The bodies whose squares may touch the rectangle between two corners, and a few more.
    #[inline]
    pub fn around(&self, min: Vec2, max: Vec2) -> impl Iterator<Item = &Entry> {
        self.ground.around(min, max).chain(self.air.around(min, max))
    }

    /// A side-view body starts on the ground, and a top-down one is always in the air.
    pub fn add(&mut self, who: Slot, at: Vec2, radius: f32, mode: MoveMode) {
        let is_top_down = mode == MoveMode::TopDown;
        self.rows(is_top_down).insert(Entry { who, at, radius, cruise: Cruise::NONE });
        self.top_down.extend(is_top_down.then_some((who, at)));
    }

    pub fn remove(&mut self, it: Filing) {
        let (rows, row_index) = self.find(it);
        rows.remove(row_index);
        self.top_down.remove(&it.who);
    }

    /// Moves a body, whose order must then be read again.
    pub fn refile(&mut self, it: Filing, to: Vec2, in_air: bool) {
        let (rows, row_index) = self.find(it);
        if in_air == it.in_air {
            rows.shift(row_index, to);
        } else {
            let entry = Entry { at: to, cruise: Cruise::NONE, ..rows.remove(row_index) };
            self.rows(in_air).insert(entry);
        }
    }

    pub fn set_cruise(&mut self, it: Filing, cruise: Cruise) {
        let (rows, row_index) = self.find(it);
        rows.set_cruise(row_index, cruise);
    }

    /// Takes the pacing bodies that could step into one in the air off the fast path.
    pub fn interrupt(&mut self, at: Vec2, radius: f32) {
        self.ground.interrupt(at, radius);
    }

    /// Moves the bodies that are simply pacing, but for those that could step into a top-down one.
    pub fn run_pacing(&mut self, bodies: &mut Bodies) -> PacingPass {
        for (&slot, &at) in &self.top_down {
            self.ground.interrupt(at, bodies.body(slot).radius);
        }
        let mut pass = PacingPass::default();
        pass.run(&mut self.ground, bodies);
        bodies.invalidate_broad_phase();
        pass
    }

    pub fn run_clearance(&mut self, clearance: &mut Clearance) {
        clearance.run(&self.ground, &mut self.air);
    }

    /// Due after the bodies in the air have moved.
    pub fn measure_air(&mut self) {
        self.air.measure();
    }

    pub fn has_top_down(&self) -> bool {
        !self.top_down.is_empty()
    }

    /// Catches up with a top-down body that may have moved.
    pub fn refile_top_down(&mut self, bodies: &Bodies, slot: Slot) {
        if let Some(filed) = self.top_down.get_mut(&slot) {
            catch_up(&mut self.air, slot, filed, bodies.position(slot));
        }
    }

    pub fn refile_all_top_down(&mut self, bodies: &Bodies) {
        for (&slot, filed) in &mut self.top_down {
            catch_up(&mut self.air, slot, filed, bodies.position(slot));
        }
    }

    /// Whether, once loaded, it has just these bodies, each in the layer that `is_in_air` gives.
    pub fn is_valid(&self, bodies: &Bodies, is_in_air: impl Fn(Slot) -> bool) -> bool {
        let top_down = bodies.alive().filter(|&slot| bodies.body(slot).mode() == MoveMode::TopDown);
        let filed = self.top_down.iter().map(|(&slot, &at)| (slot, at));
        let counts = self.ground.count_if_sorted().zip(self.air.count_if_sorted());
        filed.eq(top_down.map(|slot| (slot, bodies.position(slot))))
            && self.top_down.keys().all(|&slot| is_in_air(slot))
            && counts.is_some_and(|(ground, air)| ground + air == bodies.alive().count())
            && bodies.alive().all(|slot| {
                let rows = if is_in_air(slot) { &self.air } else { &self.ground };
                rows.find(slot, bodies.position(slot)).is_some()
            })
    }

    fn rows(&mut self, in_air: bool) -> &mut Rows {
        if in_air { &mut self.air } else { &mut self.ground }
    }

    #[inline]
    fn find(&mut self, Filing { who, at, in_air }: Filing) -> (&mut Rows, RowIndex) {
        let rows = self.rows(in_air);
        let row_index = rows.find(who, at).expect("only the side view moves its bodies");
        (rows, row_index)
    }
}

/// Moves the entry of a body that is `filed` at one place, and is now `at` another.
fn catch_up(rows: &mut Rows, slot: Slot, filed: &mut Vec2, at: Vec2) {
    if *filed != at {
        rows.shift(rows.find(slot, *filed).expect("a body is where it was filed"), at);
        *filed = at;
    }
}
