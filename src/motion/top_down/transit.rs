//! Taking links. A body stands at the entry for the link's seconds, in nobody's way, comes out on
//! free ground by the exit, and starts its order afresh from there.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::collide::walls;
use super::plan::flows::Flows;
use super::plan::{arrival, doors};
use super::{control, orders, placing, walk};
use crate::map::{Cell, Link, Tile};
use crate::math::Vec2;
use crate::motion::bodies::body::Locomotion;
use crate::motion::bodies::route::SegmentKind;
use crate::motion::bodies::store::Bodies;
use crate::motion::order::{MotionEvent, Order, Status};
use crate::motion::passing::first_within;
use crate::motion::slot::{Identity, Slot};
use crate::motion::steering::cell_under;
use crate::motion::tuning::REPLAN_INTERVAL;
use crate::nav::{Agent, NavGrid, Search};

/// Radii from the entry within which a walker is on it.
const ON_ENTRY: f32 = 0.5;

/// Radii from the entry's cell within which a walker enters while another body stands there. Bodies
/// that all had to reach one point would jam, and would cross one at a time.
const BESIDE_ENTRY: f32 = 2.5;

/// Seconds that a body waits for room by the exit, and the cells on foot within which it then takes
/// any. Those who stand by the exit may have no reason to move.
const EXIT_PATIENCE: f32 = 1.0;
const FARTHEST_EXIT: f64 = 32.0;

/// Seconds in which nobody has found room beyond an exit, after which those who wait give up.
const FULL_EXIT_PATIENCE: f32 = 4.0;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Transit {
    /// Its ends are in the order of travel.
    link: Link,
    /// Where the body stands meanwhile.
    entered: Vec2,
    /// The tick on which it is due out.
    until: u32,
    /// That tick, or a later one on which another body came out of the same exit.
    waits_since: u32,
}

/// What became of a crossing in one tick.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Progress {
    UnderWay,
    /// It is due out, and there is no room.
    Waiting,
    Out,
    /// The body has been moved away, or the exit has been walled up.
    Cancelled,
}

/// The bodies that are in links.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Transits {
    under_way: BTreeMap<Identity, Transit>,
    /// The grid's revision when the routes' links were last checked.
    revision: u64,
}

impl Transits {
    /// Lets in the walkers that have come to a link, and lets out those that are due. Due before
    /// orders are read.
    pub fn advance(&mut self, bodies: &mut Bodies, nav: &mut NavGrid, flows: &mut Flows) {
        if !nav.has_had_links() {
            return;
        }
        let is_edited = std::mem::replace(&mut self.revision, nav.revision()) != nav.revision();
        let mut walkers: Vec<Identity> = bodies
            .alive()
            .filter(|&slot| bodies.body(slot).is_walking() && bodies.body(slot).routed)
            .filter(|&slot| is_edited || bodies.path_state(slot).route.walks().len() < 2)
            .map(|slot| bodies.identity(slot))
            .collect();
        walkers.sort_unstable();
        for walker in walkers {
            self.admit(bodies, nav, walker.slot(), is_edited);
        }
        self.let_out(bodies, nav, flows);
    }

    fn let_out(&mut self, bodies: &mut Bodies, nav: &mut NavGrid, flows: &mut Flows) {
        // The exits that somebody has come out of, and those with no room for a body of a radius.
        let (mut used, mut full) = (Vec::new(), Vec::new());
        self.under_way.retain(|&it, transit| {
            let Some(slot) = bodies.find(it) else { return false };
            let need = (transit.link.to, bodies.body(slot).radius);
            let progress = transit.advance(bodies, nav, slot, full.contains(&need));
            let gives_up = progress == Progress::Waiting
                && !used.contains(&need.0)
                && bodies.clock().seconds_since(transit.waits_since) >= FULL_EXIT_PATIENCE;
            match progress {
                Progress::UnderWay => return true,
                Progress::Waiting if !gives_up => {
                    full.extend(Some(need).filter(|it| !full.contains(it)));
                    return true;
                }
                Progress::Out => used.push(need.0),
                Progress::Waiting | Progress::Cancelled => bodies.check_for_overlap(slot),
            }
            resume(bodies, slot, flows);
            if gives_up && bodies.order(slot).travel().is_some() {
                arrival::end_walk(bodies, slot, Status::Blocked);
            }
            false
        });
        for transit in self.under_way.values_mut().filter(|it| used.contains(&it.link.to)) {
            transit.waits_since = transit.waits_since.max(bodies.now());
        }
    }

    /// Ends a body's crossing where it stands, if it is in a link.
    pub fn cancel(&mut self, bodies: &mut Bodies, slot: Slot, flows: &mut Flows) {
        if self.under_way.remove(&bodies.identity(slot)).is_some() {
            bodies.check_for_overlap(slot);
            resume(bodies, slot, flows);
        }
    }

    /// Lets in the players under `move` that have stepped onto an entry. One that is on it already,
    /// as after coming out, must step off first. Due after the bodies have moved.
    pub fn admit_players(&mut self, bodies: &mut Bodies, nav: &NavGrid) {
        if !nav.has_had_links() {
            return;
        }
        let is_steered = |&slot: &Slot| {
            bodies.body(slot).locomotion == Locomotion::Direct
                && bodies.definition(slot).player
                && matches!(bodies.order(slot), Order::Move { .. })
        };
        let mut players: Vec<Identity> =
            bodies.alive().filter(is_steered).map(|slot| bodies.identity(slot)).collect();
        players.sort_unstable();
        for slot in players.into_iter().map(Identity::slot) {
            if let Some(link) = stepped_onto(bodies, nav, slot) {
                self.begin(bodies, slot, link);
            }
        }
    }

    /// Lets in the steered bodies that have come to a link, and keeps all who are in one still,
    /// whatever they have been told meanwhile. Due after orders are read.
    pub fn hold(&mut self, bodies: &mut Bodies, nav: &mut NavGrid, flows: &mut Flows) {
        for (slot, ends) in flows.take_arrivals_at_links() {
            let agent = walk::agent(bodies, slot, nav);
            if !self.enter(bodies, nav, slot, ends, agent) {
                flows.forget(bodies.identity(slot));
            }
        }
        for it in self.under_way.keys() {
            bodies.rest(it.slot(), Status::Walking);
        }
    }

    /// Sends a body into the link from one cell to another. Returns whether it is now in a link.
    pub fn enter(
        &mut self,
        bodies: &mut Bodies,
        nav: &mut NavGrid,
        slot: Slot,
        [from, to]: [Cell; 2],
        agent: Agent,
    ) -> bool {
        if self.under_way.contains_key(&bodies.identity(slot)) {
            return true;
        }
        let Some((_, link)) = nav.link_between(from, to, agent) else { return false };
        self.begin(bodies, slot, link);
        true
    }

    /// `link` has its ends in the order of travel.
    fn begin(&mut self, bodies: &mut Bodies, slot: Slot, link: Link) {
        let until = bodies.now().saturating_add((link.seconds / bodies.dt()).round() as u32);
        let transit = Transit { link, entered: bodies.position(slot), until, waits_since: until };
        self.under_way.insert(bodies.identity(slot), transit);
        bodies.set_in_link(slot, true);
        placing::halt(bodies, slot);
        bodies.emit(MotionEvent::Link { who: slot, link, has_left: false });
    }

    /// Has a walker enter its route's first link if it is there, and plan again if that has closed.
    fn admit(&mut self, bodies: &mut Bodies, nav: &mut NavGrid, slot: Slot, is_edited: bool) {
        let route = &bodies.path_state(slot).route;
        let exit = route.segments().get(route.walks().len());
        let Some(exit) = exit.filter(|it| it.kind == SegmentKind::Link) else { return };
        let entry = route.walks().last().map_or(bodies.body(slot).waypoint(), |it| it.end);
        let agent = walk::agent(bodies, slot, nav);
        let ends = [entry, exit.end].map(|end| cell_under(nav, end, agent));
        let is_open = if is_at(bodies, nav, slot, entry) {
            self.enter(bodies, nav, slot, ends, agent)
        } else {
            !is_edited || nav.link_between(ends[0], ends[1], agent).is_some()
        };
        if !is_open {
            control::repath(bodies, slot);
        }
    }
}

/// Has a body whose crossing is over go on with its order.
fn resume(bodies: &mut Bodies, slot: Slot, flows: &mut Flows) {
    bodies.set_in_link(slot, false);
    flows.forget(bodies.identity(slot));
    orders::start(bodies, slot);
}

/// The first link that is open to a body and whose entry it came to in its last step, with its ends
/// in the order of travel. An entry reaches half a cell, or the body's radius if that is more.
fn stepped_onto(bodies: &Bodies, nav: &NavGrid, slot: Slot) -> Option<Link> {
    let (from, to, agent) =
        (bodies.previous(slot), bodies.position(slot), walk::agent(bodies, slot, nav));
    let range = bodies.body(slot).radius.max(0.5 * nav.grid().cell_size());
    let back = |link: Link| link.both_ways.then_some(Link { from: link.to, to: link.from, ..link });
    let ways = nav.links().flat_map(|(_, link)| [Some(link), back(link)]).flatten();
    let met =
        ways.filter(|link| from.distance_squared(link.from) > range * range).filter_map(|link| {
            let when = first_within(from - link.from, to - link.from, range)?;
            let is_open = agent.terrain.link_cost(link.kind).is_some()
                && agent.enters(nav.grid().tile(nav.grid().cell_at(link.to)))
                && is_joined(bodies, nav, slot, from.lerp(to, when), link.from);
            is_open.then_some((when, link))
        });
    met.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, link)| link)
}

/// Whether a walker is near enough to an entry to go in.
fn is_at(bodies: &Bodies, nav: &NavGrid, slot: Slot, entry: Vec2) -> bool {
    let (at, radius) = (bodies.position(slot), bodies.body(slot).radius);
    let is_taken = || {
        let mut is_taken = false;
        bodies.within(entry, radius + bodies.largest_radius(), |other, it| {
            is_taken |= other != slot && it.position.distance(entry) < radius + it.radius;
        });
        is_taken
    };
    at.distance(entry) <= ON_ENTRY * radius
        || (at.distance(entry) <= 0.5 * nav.grid().cell_size() + BESIDE_ENTRY * radius
            && is_taken()
            && is_joined(bodies, nav, slot, at, entry))
}

fn is_joined(bodies: &Bodies, nav: &NavGrid, slot: Slot, a: Vec2, b: Vec2) -> bool {
    let (ground, radius) = (walk::ground(bodies, slot, nav), bodies.body(slot).radius);
    walls::first_obstacle(ground, a, b, 0.6 * radius, Tile::is_solid).is_none()
}

impl Transit {
    /// Brings the body out if it is due and there is room, for which it does not look if the exit
    /// `is_full`.
    fn advance(
        &self,
        bodies: &mut Bodies,
        nav: &mut NavGrid,
        slot: Slot,
        is_full: bool,
    ) -> Progress {
        let radius = bodies.body(slot).radius;
        if bodies.position(slot).distance(self.entered) > 2.0 * radius {
            return Progress::Cancelled;
        } else if bodies.now() < self.until {
            return Progress::UnderWay;
        } else if is_full {
            return Progress::Waiting;
        }
        if bodies.definition(slot).opens_doors {
            doors::open_at(bodies, slot, nav, self.link.to);
        }
        let ground = walk::ground(bodies, slot, nav);
        let exit = walls::nearest_fit(ground, self.link.to, radius);
        let Some(exit) = exit.filter(|_| !ground.tile_at(self.link.to).is_solid()) else {
            return Progress::Cancelled;
        };
        let Some(place) = self.free_place(bodies, nav, slot, exit) else {
            return Progress::Waiting;
        };
        bodies.rest(slot, Status::Standing);
        bodies.place(slot, place);
        bodies.emit(MotionEvent::Link { who: slot, link: self.link, has_left: true });
        Progress::Out
    }

    /// The nearest place to `exit` where the body overlaps nobody that it cannot pass through.
    fn free_place(
        &self,
        bodies: &Bodies,
        nav: &mut NavGrid,
        slot: Slot,
        exit: Vec2,
    ) -> Option<Vec2> {
        let radius = bodies.body(slot).radius;
        let is_free = |nav: &NavGrid, place: Vec2| {
            let ground = walk::ground(bodies, slot, nav);
            let mut is_free = walls::fits(ground, place, radius) && !ground.tile_at(place).end_only;
            bodies.within(place, radius + bodies.largest_radius(), |other, it| {
                is_free &= other == slot
                    || it.position.distance(place) >= radius + it.radius
                    || !(bodies.definition(slot).solid && bodies.is_solid(other))
                    || bodies.extras().is_filtered(slot, other);
            });
            is_free
        };
        let near = placing::spiral(exit, radius)
            .find(|&place| is_free(nav, place) && is_joined(bodies, nav, slot, exit, place));
        let is_overdue = bodies.clock().seconds_since(self.until) >= EXIT_PATIENCE;
        if near.is_some() || !is_overdue || !bodies.clock().is_time(REPLAN_INTERVAL) {
            return near;
        }
        let agent =
            Agent { ignores_links: true, opens_doors: false, ..walk::agent(bodies, slot, nav) };
        let fill =
            nav.flood_fill(nav.grid().cell_at(exit), Some(FARTHEST_EXIT), &Search::by(agent));
        fill.iter().map(|(cell, _)| nav.waypoint(cell, agent)).find(|&place| is_free(nav, place))
    }
}
