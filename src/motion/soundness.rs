//! Whether a loaded state can be run: every handle in range, and every number usable.

use super::bodies::Bodies;
use super::body::{Body, Task};
use super::{MotionEvent, Slot};
use crate::map::Grid;

impl Bodies {
    pub fn is_sound(&self, grid: &Grid) -> bool {
        let count = self.hot.len();
        let is_slot = |m: &Slot| m.index() < count;
        let mut free = self.free.clone();
        free.sort_unstable();
        [self.manners.len(), self.tasks.len(), self.previous.len(), self.origins.len()]
            == [count; 4]
            && (1e-6..=1.0).contains(&self.dt)
            && free.into_iter().eq(self.slots().filter(|&m| !self.is_alive(m)))
            && self.events.iter().flat_map(named).all(|m| is_slot(&m))
            && self.hot.iter().zip(&self.tasks).all(|(body, task)| match body.is_present() {
                true => self.is_sound_body(body, task, grid),
                false => task.need.is_none(),
            })
    }

    fn is_sound_body(&self, body: &Body, task: &Task, grid: &Grid) -> bool {
        let mut names_the_living = true;
        task.each_named(|m| names_the_living &= self.is_alive(m));
        let points = [body.position, body.velocity, body.aim, body.heading, body.veer, task.goal];
        let on_map = |point| grid.bounds().nearest(point).distance(point) < 1e9;
        names_the_living
            && points
                .iter()
                .chain(&task.route)
                .chain(&task.post)
                .all(|&point| point.is_finite() && on_map(point))
            && body.radius > 0.0
            && body.radius == task.build.radius
            && (body.radius..1e9).contains(&self.largest)
            && [body.speed, body.stop, task.stop]
                .iter()
                .all(|number| (0.0..f32::MAX).contains(number))
    }
}

fn named(event: &MotionEvent) -> [Slot; 2] {
    match *event {
        MotionEvent::Bumped { who, other } => [who, other],
        MotionEvent::Arrived(who)
        | MotionEvent::Unreachable(who)
        | MotionEvent::Blocked(who)
        | MotionEvent::Fell(who)
        | MotionEvent::Repathed { who, .. }
        | MotionEvent::DoorOpened { who, .. } => [who; 2],
    }
}
