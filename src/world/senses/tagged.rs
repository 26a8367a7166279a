//! Questions about the bodies with a tag, as seen from a point. None goes through all of a crowd.

use std::cell::RefCell;

use super::shadows::Shadows;
use crate::math::{Rect, Vec2};
use crate::nav::NavGrid;
use crate::world::{Actor, World};

/// Those up to `range` from a point, nearest first.
pub(crate) fn tagged_within(
    world: &World,
    (at, range): (Vec2, f32),
    tag: &str,
    except: Option<Actor>,
) -> Vec<Actor> {
    let (roster, map) = (&world.roster, world.map.grid.bounds().size());
    let in_range = roster.body_count() as f32 * (4.0 * range * range / (map.x * map.y));
    // Either way gives the same list.
    if in_range < roster.tag_count(tag) as f32 {
        let all = super::within(world, at, range, except).into_iter().map(|(body, _)| body);
        return all.filter(|body| roster.has_tag(*body, tag)).collect();
    }
    let others = roster.tagged(tag).filter(|it| it.slot.is_some() && Some(*it) != except);
    let mut found: Vec<Actor> =
        others.filter(|it| at.distance_squared(world.position(*it)) <= range * range).collect();
    found.sort_by_cached_key(|it| at.distance(world.position(*it)).to_bits());
    found
}

/// Whether one is under `range` from a point.
pub(crate) fn is_near_any(world: &World, circle: (Vec2, f32), tag: &str, except: Actor) -> bool {
    world
        .roster
        .nearest_tagged((tag, except), &world.motion, circle, |_| false, |_, _| true)
        .is_some()
}

/// Whether one has a line of sight to a point.
pub(crate) fn has_line_to_any(
    world: &World,
    nav: &NavGrid,
    point: Vec2,
    tag: &str,
    except: Actor,
) -> bool {
    let shadows = RefCell::new(Shadows::new(point));
    let has_line = |other, _| {
        let at = world.position(other);
        if shadows.borrow().hide(Rect { min: at, max: at }) {
            return false;
        }
        let is_clear = nav.sees(point, at);
        if !is_clear {
            shadows.borrow_mut().add_wall(nav, at);
        }
        is_clear
    };
    let skips = |bounds| shadows.borrow().hide(bounds);
    world
        .roster
        .nearest_tagged((tag, except), &world.motion, (point, f32::INFINITY), skips, has_line)
        .is_some()
}
