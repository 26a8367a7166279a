//! What planning and steering work from during one update of one flock.

use super::activity::Activity;
use super::density::Density;
use super::member::Member;
use super::metrics::FlockMetrics;
use super::strangers::Strangers;
use crate::math::Vec2;
use crate::nav::{Ground, NavGrid};
use crate::world::World;

pub(super) struct UpdateContext<'a> {
    pub world: &'a mut World,
    pub nav: &'a mut NavGrid,
    pub metrics: FlockMetrics,
    pub strangers: Strangers,
    /// Of the strangers who are near enough to matter to steering, or after a survey, of all.
    pub density: Density,
    pub is_surveyed: bool,
    pub activity: Activity,
    /// Where the activity's goal is now.
    pub goal: Vec2,
    /// Spent on searches so far.
    pub work: u32,
}

impl UpdateContext<'_> {
    /// The grid as all the members can walk it.
    #[inline]
    pub fn ground(&self) -> Ground<'_> {
        self.nav.ground(self.metrics.agent.terrain)
    }

    /// Takes in all the strangers that the flock notices, as is due before it plans.
    pub fn survey(&mut self, members: &[Member]) {
        if !std::mem::replace(&mut self.is_surveyed, true) {
            self.density = self.strangers.density(members, f32::INFINITY, self.world, self.nav);
        }
    }

    /// Adds the last search to the work that has been spent.
    pub fn charge(&mut self) {
        self.work = self.work.saturating_add(self.nav.last_work());
    }

    /// From one update to the next.
    #[inline]
    pub fn seconds(&self) -> f32 {
        self.world.time.seconds(self.metrics.interval) as f32
    }

    /// The speed at which the flock travels, in px/s.
    pub fn pace(&self) -> f32 {
        self.activity.speed.unwrap_or(self.metrics.pace)
    }
}
