//! Bodies that fall, stand on platforms and walk along them.
//!
//! A tick moves bodies down ([`fall`]), then across ([`walk`]). Most need neither: those that pace a
//! platform ([`pacing`]), and those in the air with nobody near ([`glide`]), move in a pass over the
//! [`rows`] without reading the map or their orders. Before that,
//! [`travel`] plans for the bodies that find their way across platforms.

mod agenda;
mod body;
mod clearance;
mod contact;
mod cruise;
mod doze;
mod fall;
mod flights;
mod gather;
mod glide;
mod hints;
mod journey;
mod ladder;
mod layers;
mod link;
mod orders;
mod pacing;
mod passing;
mod placing;
mod platform;
mod preload;
mod push;
mod questions;
mod queue;
mod routing;
mod rows;
mod state;
mod stride;
#[cfg(test)]
mod tests;
mod travel;
mod traveller;
mod tuning;
mod walk;

pub(crate) use self::placing::{nudge, report, teleport};
pub(crate) use self::state::SideView;
pub(crate) use self::travel::plan;

use super::bodies::store::Bodies;
use crate::math::Vec2;
use crate::nav::NavGrid;

/// Moves the side-view bodies for one tick. The caller records previous positions.
pub(crate) fn collide(side: &mut SideView, bodies: &mut Bodies, nav: &NavGrid) {
    let pushed = push::begin_tick(side, bodies);
    let drifting = fall::advance(side, bodies, nav);
    let mut pass = side.layers_mut().run_pacing(bodies);
    for (slot, heading) in pass.turned {
        walk::set_heading(side, bodies, slot, heading);
        bodies.set_velocity(slot, Vec2::new(bodies.velocity(slot).x.abs() * heading, 0.0));
    }
    for (slot, other) in pass.met {
        contact::bump(side, bodies, slot, other);
    }
    pass.others.extend(drifting);
    pass.others.sort_by_cached_key(|&slot| bodies.chase_depth(slot));
    for batch in pass.others.chunks(preload::BATCH) {
        preload::movers(side, bodies, batch.iter().copied());
        batch.iter().for_each(|&slot| walk::advance(side, bodies, nav, slot));
    }
    push::end_tick(side, bodies, pushed);
}
