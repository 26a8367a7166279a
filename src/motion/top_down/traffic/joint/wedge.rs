//! Moving members of a plan at the same instant.
//!
//! Collision moves bodies one at a time. Three that press into a lane's bend can end where none has
//! room to move first, although they would part if all moved together.

use super::group;
use crate::math::{Digest, Vec2};
use crate::motion::bodies::body::Locomotion;
use crate::motion::bodies::store::Bodies;
use crate::motion::slot::Slot;
use crate::motion::top_down::collide::planes::{Plane, slide};
use crate::motion::top_down::collide::walls;
use crate::motion::top_down::{pace, walk};
use crate::motion::tuning::{GIVE, MAX_WEDGE, PILED, TOUCH, WEDGE_STEP, WEDGE_TURN, WEDGED};
use crate::nav::NavGrid;

/// The most passes over the contacts in the search for steps that respect them all.
const PASSES: usize = 64;

/// The shares of the leader's step that are tried in turn. Short ones need fewer passes.
const SHARES: [f32; 3] = [1.0, 0.25, 0.06];

/// In multiples of the give: the error at which a contact is solved, and the deepest overlap that an
/// unsolved one may be left at, which is short of a pile.
const SOLVED: f32 = 0.1;
const DEEPEST: f32 = 0.9 * PILED / GIVE;

/// A body of a wedge.
struct Mover {
    slot: Slot,
    /// The longest step that it may still take in this tick, in px.
    most: f32,
    /// What walls, and bodies that are not in the wedge, allow.
    limits: Vec<Plane>,
}

/// Two movers, by index, that may meet.
struct Contact {
    pair: [usize; 2],
    /// From the first to the second.
    normal: Vec2,
    /// In px: the space between them, and the overlap that collision allows.
    gap: f32,
    give: f32,
}

/// Due after collision. Each of `members` that could not move takes its step now, and those of them
/// that hold it make room. If all pressed on they would stay wedged, so they take turns to lead.
pub(super) fn loosen(bodies: &mut Bodies, nav: &NavGrid, members: &[Slot]) {
    if !members.iter().any(|&slot| is_wedged(bodies, slot)) {
        return;
    }
    let turn = Digest((bodies.now() / bodies.clock().ticks(WEDGE_TURN)).into());
    let mut order: Vec<_> = (0..members.len()).collect();
    order.retain(|&index| !bodies.body(members[index]).fixed);
    order.sort_by_key(|&index| turn.word(index as u64).word(0).0);
    let mut members: Vec<Slot> = order.into_iter().map(|index| members[index]).collect();
    while let Some(first) = members.iter().position(|&it| desired_step(bodies, it) != Vec2::ZERO) {
        let (mut wedge, mut done) = (vec![members.remove(first)], 0);
        while let Some(&slot) = wedge.get(done) {
            let touches = |other: &mut Slot| bodies.body(slot).gap(bodies.body(*other)) < TOUCH;
            let room = MAX_WEDGE - wedge.len();
            wedge.extend(members.extract_if(.., touches).take(room));
            done += 1;
        }
        if wedge.len() > 1 && is_wedged(bodies, wedge[0]) {
            step_together(bodies, nav, &wedge);
        }
    }
}

/// The step that the plan asked of a member in this tick.
fn desired_step(bodies: &Bodies, slot: Slot) -> Vec2 {
    let body = bodies.body(slot);
    if body.locomotion == Locomotion::Direct {
        body.held_velocity() * bodies.dt()
    } else {
        Vec2::ZERO
    }
}

fn is_wedged(bodies: &Bodies, slot: Slot) -> bool {
    let (step, desired) =
        (bodies.position(slot) - bodies.previous(slot), desired_step(bodies, slot));
    bodies.body(slot).held && step.dot(desired) < WEDGED * desired.length_squared()
}

/// The first of `wedge` leads.
fn step_together(bodies: &mut Bodies, nav: &NavGrid, wedge: &[Slot]) {
    let movers: Vec<Mover> = wedge.iter().map(|&it| Mover::new(bodies, nav, it, wedge)).collect();
    let pairs = (0..wedge.len()).flat_map(|b| (0..b).map(move |a| [a, b]));
    let contact = |pair: [usize; 2]| {
        let [a, b] = pair.map(|index| bodies.body(wedge[index]));
        let (normal, give) = ((b.position - a.position).unit(), GIVE * a.radius.min(b.radius));
        Contact { pair, normal, gap: a.gap(b), give }
    };
    let may_meet = |it: &Contact| {
        let [a, b] = it.pair.map(|index| &movers[index]);
        let is_pile = it.gap < -(1.0 + PILED / GIVE) * it.give;
        it.gap < a.most + b.most && !is_pile && !bodies.passes_through(a.slot, b.slot)
    };
    let contacts: Vec<Contact> = pairs.map(contact).filter(may_meet).collect();
    let lead = desired_step(bodies, wedge[0]).capped(movers[0].most);
    let Some(steps) = SHARES.iter().find_map(|&it| steps(&movers, &contacts, lead * it)) else {
        return;
    };
    for (&slot, step) in wedge.iter().zip(steps) {
        bodies.place(slot, bodies.position(slot) + step);
    }
}

impl Mover {
    fn new(bodies: &Bodies, nav: &NavGrid, slot: Slot, wedge: &[Slot]) -> Self {
        let (body, ground) = (bodies.body(slot), walk::ground(bodies, slot, nav));
        let (at, radius, mut limits) = (body.position, body.radius, Vec::new());
        let stride = group::speed(bodies, slot) * pace::under(bodies, slot, nav) * bodies.dt();
        let most = (stride - at.distance(bodies.previous(slot))).clamp(0.0, WEDGE_STEP * radius);
        walls::planes(ground, at, radius, most, |_| false, &mut limits);
        for other in bodies.around(at, radius + most + bodies.largest_radius()) {
            let it = bodies.body(other);
            if body.gap(it) < most && !wedge.contains(&other) && !bodies.passes_through(slot, other)
            {
                let limit = (body.gap(it) + GIVE * radius.min(it.radius)).max(0.0);
                limits.push(Plane { normal: (it.position - at).unit(), limit });
            }
        }
        Self { slot, most, limits }
    }

    fn allowed(&self, step: Vec2) -> Vec2 {
        slide(step, &self.limits).capped(self.most)
    }
}

impl Contact {
    /// The space that is left after the movers' steps, or less.
    fn gap_after(&self, steps: &[Vec2]) -> f32 {
        self.gap + (steps[self.pair[1]] - steps[self.pair[0]]).dot(self.normal)
    }
}

/// A step for each mover, of which the first is near `lead`. `None` if some would go too deep into
/// each other.
fn steps(movers: &[Mover], contacts: &[Contact], lead: Vec2) -> Option<Vec<Vec2>> {
    let mut steps = vec![Vec2::ZERO; movers.len()];
    steps[0] = movers[0].allowed(lead);
    for _ in 0..PASSES {
        let mut is_solved = true;
        for contact in contacts {
            let excess = contact.gap.clamp(-contact.give, 0.0) - contact.gap_after(&steps);
            if excess > SOLVED * contact.give {
                is_solved = false;
                for (index, away) in contact.pair.into_iter().zip([-0.5, 0.5]) {
                    let step = steps[index] + contact.normal * (away * excess);
                    steps[index] = movers[index].allowed(step);
                }
            }
        }
        if is_solved {
            break;
        }
    }
    let is_kept = |it: &Contact| it.gap_after(&steps) >= it.gap.min(-DEEPEST * it.give);
    contacts.iter().all(is_kept).then_some(steps)
}
