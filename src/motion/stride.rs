//! One tick's movement. A body with nothing near takes a few multiplications.

use super::Mover;
use super::bodies::Bodies;
use super::body::{Body, Gait};
use super::jostle::Jostle;
use super::tuning::RECOVERY_TIME;
use super::walls;
use crate::math::Vec2;
use crate::nav::NavGrid;

const END: u32 = u32::MAX;

/// The fraction of its speed by which an easing velocity may be off before it snaps to the wish.
const SETTLED: f32 = 0.02;

impl Body {
    /// The velocity that its gait asks for over `dt`, and whether that takes it to its aim.
    #[inline]
    pub fn wish(&mut self, dt: f32) -> (Vec2, bool) {
        match self.gait {
            Gait::Walk => {
                let to = self.aim - self.position;
                let distance = to.length();
                if distance > 1e-6 {
                    self.heading = to * (1.0 / distance);
                }
                let left = distance - self.stop;
                if left > self.speed * dt {
                    return (self.veered(self.heading) * self.speed, false);
                }
                (self.heading * (left.max(0.0) / dt), true)
            }
            Gait::Steer | Gait::Direct => (self.veered(self.aim), false),
            Gait::Wait if self.stop > 0.0 => {
                self.stop = (self.stop - self.speed * dt).max(0.0);
                (self.heading * -self.speed, false)
            }
            _ => (Vec2::ZERO, false),
        }
    }

    /// A velocity part of the way from the last one to `wish`.
    #[inline]
    pub fn ease(&mut self, wish: Vec2, dt: f32) -> Vec2 {
        let change = wish - self.velocity;
        let near = SETTLED * self.speed;
        self.ruffled = change.length_squared() > near * near;
        if !self.ruffled {
            return wish;
        }
        (self.velocity + change * (dt / (dt + RECOVERY_TIME))).capped(self.speed)
    }
}

/// Working space for a tick.
#[derive(Clone, Debug, Default)]
pub(super) struct Stride {
    close: Vec<[u32; 2]>,
    /// Each body's first link, and each link's body and next link.
    first: Vec<u32>,
    links: Vec<(Mover, u32)>,
    /// The bodies that are near a wall or each other.
    hindered: Vec<Mover>,
    others: Vec<Mover>,
    jostle: Jostle,
    /// The walkers that got to their aim.
    pub landed: Vec<Mover>,
}

impl Stride {
    /// Moves every body, one at a time. Each keeps clear of where the others are at that moment,
    /// so none is ever pushed and no overlap has to be repaired.
    pub fn advance(&mut self, bodies: &mut Bodies, nav: &NavGrid) {
        self.link(bodies);
        self.move_unhindered(bodies, nav);
        for &m in &self.hindered {
            self.others.clear();
            let mut next = self.first[m.index()];
            while let Some(&(other, after)) = self.links.get(next as usize) {
                self.others.push(other);
                next = after;
            }
            self.others.sort_unstable();
            self.others.dedup();
            self.others.retain(|&other| other != m && bodies.body(other).is_present());
            if self.jostle.advance(bodies, nav, m, &self.others) {
                self.landed.push(m);
            }
        }
        for &m in self.close.as_flattened() {
            self.first[m as usize] = END;
        }
        self.jostle.woken.drain(..).for_each(|m| bodies.wake(m));
        bodies.index.moved(&bodies.hot);
    }

    fn link(&mut self, bodies: &Bodies) {
        bodies.index.close_pairs(&bodies.hot, bodies.dt, &mut self.close);
        self.first.resize(bodies.hot.len(), END);
        self.links.clear();
        for &[a, b] in &self.close {
            for (from, to) in [(a, b), (b, a)] {
                let next =
                    std::mem::replace(&mut self.first[from as usize], self.links.len() as u32);
                self.links.push((Mover(to), next));
            }
        }
    }

    fn move_unhindered(&mut self, bodies: &mut Bodies, nav: &NavGrid) {
        let dt = bodies.dt;
        self.hindered.clear();
        let all = bodies.hot.iter_mut().zip(&mut bodies.previous).zip(&self.first);
        for (m, ((body, previous), &first)) in (0..).map(Mover).zip(all) {
            *previous = body.position;
            if body.gait <= Gait::Rest {
                continue;
            }
            // The margin outweighs rounding, so the cache never hides a wall that is in reach.
            let stride = body.speed * dt;
            body.room -= stride + 0.1;
            if body.room < 0.0 {
                body.room = walls::room(nav, body.position, body.radius, stride + 0.1) - stride;
            }
            if first != END || body.room < 0.0 {
                self.hindered.push(m);
                continue;
            }
            let (wish, lands) = body.wish(dt);
            body.velocity = if body.ruffled && !lands { body.ease(wish, dt) } else { wish };
            body.position += body.velocity * dt;
            if lands {
                self.landed.push(m);
            }
        }
    }
}
