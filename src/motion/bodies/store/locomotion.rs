//! Starting and stopping a top-down body.

use super::Bodies;

use crate::math::Vec2;
use crate::motion::bodies::body::{Locomotion, STRAIGHT};
use crate::motion::bodies::path_state::PathRequest;
use crate::motion::bodies::route::Route;
use crate::motion::order::Status;
use crate::motion::slot::{Identity, Slot};
use crate::motion::tuning::{AVOIDANCE_INTERVAL, MAX_PASS_TRAVEL, SHUFFLE};

impl Bodies {
    /// Sets a body going. Its locomotion and speed change only here, in [`Bodies::rest`] and in
    /// [`Bodies::set_top_speed`], because the broad phase must know of them.
    #[inline]
    pub fn set_locomotion(&mut self, slot: Slot, locomotion: Locomotion, speed: f32) {
        let body = &mut self.hot[slot.index()];
        if speed > body.speed || body.locomotion == Locomotion::Rest {
            self.broad_phase.loosen(slot, body.position);
        }
        body.locomotion = locomotion;
        body.speed = speed;
        body.velocity = body.velocity.capped(speed);
        let is_too_fast =
            speed * AVOIDANCE_INTERVAL.max(self.clock.dt()) > MAX_PASS_TRAVEL * body.radius;
        let definition = &self.definitions[slot.index()];
        body.avoids = definition.avoid && definition.solid && !is_too_fast;
        // A walker that is given a new goal holds for less than a tick, and goes on dodging.
        if !body.is_avoiding() && locomotion != Locomotion::Hold {
            body.veer = STRAIGHT;
        }
    }

    /// Changes the most that a body that is not at rest may move, and nothing else.
    pub fn set_top_speed(&mut self, slot: Slot, speed: f32) {
        let body = &mut self.hot[slot.index()];
        if speed > std::mem::replace(&mut body.speed, speed) {
            self.broad_phase.loosen(slot, body.position);
        }
    }

    /// The speed at which it moves when no order gives one.
    pub fn own_speed(&self, slot: Slot) -> f32 {
        let definition = self.definition(slot);
        if definition.speed > 0.0 { definition.speed } else { SHUFFLE * definition.radius }
    }

    /// Makes a resting body notice its surroundings until its next review.
    pub fn wake(&mut self, slot: Slot) {
        if self.body(slot).locomotion == Locomotion::Rest {
            self.set_locomotion(slot, Locomotion::Hold, self.own_speed(slot));
        }
        self.body_mut(slot).needs_review = true;
    }

    /// Keeps a body that was placed awake until it has seen whether it overlaps anybody.
    pub fn check_for_overlap(&mut self, slot: Slot) {
        self.avoidance_mut(slot).piled_until = self.now().saturating_add(1);
        self.avoidance_mut(slot).piled_at = None;
        self.wake(slot);
    }

    /// Stops a body dead, and drops whatever it was doing about its order.
    pub fn rest(&mut self, slot: Slot, status: Status) {
        self.drop_plans(slot);
        let now = self.now();
        let avoidance = self.avoidance_mut(slot);
        avoidance.priority_until = 0;
        avoidance.giving_until = 0;
        avoidance.ignores_queue = false;
        let piled = now < avoidance.piled_until;
        let body = self.body_mut(slot);
        body.heading = body.veered(body.heading).unit();
        body.veer = STRAIGHT;
        body.locomotion = Locomotion::Rest;
        body.speed = 0.0;
        body.velocity = Vec2::ZERO;
        body.status = status;
        body.easing = false;
        body.pressed = false;
        if piled {
            self.wake(slot);
        }
    }

    pub fn drop_plans(&mut self, slot: Slot) {
        let path = self.path_state_mut(slot);
        path.route = Route::default();
        path.request = None;
        path.diversion = None;
        path.post = None;
        path.lane_wait = None;
        path.homing = false;
        path.walks_without_path = false;
        let avoidance = self.avoidance_mut(slot);
        avoidance.course = Vec2::ZERO;
        avoidance.gathers = false;
        let body = self.body_mut(slot);
        body.routed = false;
        body.guided = false;
    }

    /// Asks the planner. A body that asks again keeps its place in the queue.
    pub fn request_path(&mut self, slot: Slot, request: PathRequest) {
        let path = self.path_state_mut(slot);
        path.request = Some(request);
        path.plans_alone = false;
        if !std::mem::replace(&mut path.queued, true) {
            self.requests.push_back(self.identity(slot));
        }
    }

    /// The bodies that wait for the planner, in the order that they asked. Some may be gone.
    pub fn requests(&self) -> impl ExactSizeIterator<Item = Identity> {
        self.requests.iter().copied()
    }

    pub fn pop_request(&mut self) -> Option<Identity> {
        self.requests.pop_front()
    }
}
