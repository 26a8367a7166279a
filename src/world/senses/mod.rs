//! Who is near, who is in sight, and who hears a noise.

mod shadows;
mod tagged;

pub(crate) use self::tagged::{has_line_to_any, is_near_any, tagged_within};

use std::cell::{Cell, OnceCell, RefCell};

use self::shadows::Shadows;
use super::areas;
use super::parts::World;
use super::roster::{Actor, Serial};
use super::sightings::{Sighting, Sightings, Subject};
use crate::map::Area;
use crate::math::{Rect, Vec2};
use crate::nav::{NavGrid, Noise};
use crate::value::{Problem, Value};

/// Up to this many tagged bodies are quicker to list than to find by position.
const FEW: usize = 24;
/// Bodies that a look finds hidden before it works out what else their walls hide.
const MISSES_BEFORE_SHADOWS: u32 = 2;

/// Circles this many pixels apart count as touching, since bodies stop just short of each other.
pub(crate) const CONTACT: f32 = 2.0;
/// Another body takes attention from the present one at this part of its distance.
const CLEARLY_NEARER: f32 = 0.7;

/// How far and how widely a body looks.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ViewCone {
    pub range: f32,
    /// The whole angle, in degrees.
    pub angle: f32,
}

impl ViewCone {
    pub const ALL: Self = Self { range: f32::INFINITY, angle: 360.0 };
}

/// An error if a name is nearly that of a body or a place, but is neither.
pub(crate) fn check_spelling(world: &World, name: &str) -> Result<(), Problem> {
    let places = &world.map.places.named;
    if world.roster.by_id(name).is_some() || places.contains_key(name) {
        return Ok(());
    }
    world.roster.check_spelling(name, places.keys())
}

/// The bodies up to `range` from a point with their distances, nearest first.
pub(crate) fn within(
    world: &World,
    at: Vec2,
    range: f32,
    except: Option<Actor>,
) -> Vec<(Actor, f32)> {
    let mut found = Vec::new();
    world.motion.nearby(at, range, |slot, position| {
        let other = world.roster.by_slot(slot).filter(|other| Some(*other) != except);
        found.extend(other.map(|other| (other, at.distance(position))));
    });
    found.sort_unstable_by(|a, b| a.1.total_cmp(&b.1).then(a.0.serial.cmp(&b.0.serial)));
    found
}

/// The nearest of a subject that is under `range` away and passes `test`, with its distance.
#[inline]
pub(crate) fn nearest(
    world: &World,
    actor: Actor,
    subject: &Subject,
    range: f32,
    test: impl Fn(Actor, f32) -> bool,
) -> Option<(Actor, f32)> {
    nearest_outside(world, actor, (subject, range), |_| false, test)
}

/// The nearest of a subject that is in an area.
pub(crate) fn nearest_in(
    world: &World,
    actor: Actor,
    subject: &Subject,
    area: &Area,
) -> Option<Actor> {
    let (grid, bounds) = (&world.map.grid, OnceCell::new());
    let skips = |other: Rect| {
        let bounds = *bounds.get_or_init(|| areas::bounds(grid, area));
        let on_map = |point| grid.bounds().nearest(point);
        let (min, max) = (on_map(other.min), on_map(other.max));
        min.x > bounds.max.x || min.y > bounds.max.y || max.x < bounds.min.x || max.y < bounds.min.y
    };
    let inside = |other, _| area.contains(grid, world.position(other));
    nearest_outside(world, actor, (subject, f32::INFINITY), skips, inside).map(|found| found.0)
}

/// As [`nearest`], where nobody in a box that it `skips` passes the test. Among many, bodies are
/// tested nearest first.
#[inline]
fn nearest_outside(
    world: &World,
    actor: Actor,
    (subject, range): (&Subject, f32),
    skips: impl Fn(Rect) -> bool,
    test: impl Fn(Actor, f32) -> bool,
) -> Option<(Actor, f32)> {
    let (at, roster) = (world.position(actor), &world.roster);
    let mut best = None::<(Actor, f32)>;
    let mut consider = |other: Actor| {
        let distance = at.distance(world.position(other));
        let rank = |(actor, distance): (Actor, f32)| -> (f32, Serial) { (distance, actor.serial) };
        let nearer = best.is_none_or(|best| rank((other, distance)) < rank(best));
        if other != actor && distance < range && nearer && test(other, distance) {
            best = Some((other, distance));
        }
    };
    match subject {
        Subject::Player => roster.players().iter().copied().for_each(consider),
        Subject::Id(id) => consider(roster.by_id(id)?),
        Subject::Tag(tag) if roster.tag_count(tag) <= FEW => roster.tagged(tag).for_each(consider),
        Subject::Tag(tag) => {
            return roster.nearest_tagged((tag, actor), &world.motion, (at, range), skips, test);
        }
    }
    best
}

/// Whether a point is within an angle of the way that an actor faces, with no wall between.
fn in_view(world: &World, nav: &NavGrid, actor: Actor, point: Vec2, angle: f32) -> bool {
    let at = world.position(actor);
    let in_cone = angle >= 360.0
        || actor.slot.is_none_or(|slot| {
            let along = world.motion.facing(slot).unit().dot((point - at).unit());
            angle > 0.0 && along >= Vec2::from_degrees(angle / 2.0).x - 1e-6
        });
    in_cone && nav.sees(at, point)
}

/// The distance to a point, if it is in sight.
pub(crate) fn sees_point(
    world: &World,
    nav: &NavGrid,
    actor: Actor,
    point: Vec2,
    cone: ViewCone,
) -> Option<f32> {
    let distance = world.position(actor).distance(point);
    (distance < cone.range && in_view(world, nav, actor, point, cone.angle)).then_some(distance)
}

/// The nearest of a subject that is in sight, with its distance.
pub(crate) fn sees(
    world: &World,
    nav: &NavGrid,
    actor: Actor,
    subject: &Subject,
    cone: ViewCone,
) -> Option<(Actor, f32)> {
    let range = farthest_sight(world, cone);
    match subject {
        Subject::Tag(tag) if world.roster.tag_count(tag) > FEW => {
            sees_of_many(world, nav, actor, tag, cone)
        }
        _ => nearest(world, actor, subject, range, |other, _| {
            sees_body(world, nav, actor, other, cone)
        }),
    }
}

fn sees_of_many(
    world: &World,
    nav: &NavGrid,
    actor: Actor,
    tag: &str,
    cone: ViewCone,
) -> Option<(Actor, f32)> {
    let (eye, range) = (world.position(actor), farthest_sight(world, cone));
    let (shadows, misses) = (RefCell::new(Shadows::new(eye)), Cell::new(0));
    let visible = |other, _| {
        let is_seen = sees_body(world, nav, actor, other, cone);
        if !is_seen {
            let (mut shadows, earlier) = (shadows.borrow_mut(), misses.replace(misses.get() + 1));
            if let (0, Some(slot)) = (earlier, actor.slot) {
                shadows.add_outside(world.motion.facing(slot), cone.angle);
            }
            let at = world.position(other);
            if earlier >= MISSES_BEFORE_SHADOWS && !shadows.hide(Rect { min: at, max: at }) {
                shadows.add_wall(nav, at);
            }
        }
        is_seen
    };
    let skips = |bounds| shadows.borrow().hide(bounds);
    world.roster.nearest_tagged((tag, actor), &world.motion, (eye, range), skips, visible)
}

/// Nobody is in sight beyond this.
#[inline]
pub(crate) fn farthest_sight(world: &World, cone: ViewCone) -> f32 {
    cone.range * world.visibility_bound()
}

/// Whether a body is in sight, within the range that its visibility gives, or touching.
#[inline]
pub(crate) fn sees_body(
    world: &World,
    nav: &NavGrid,
    actor: Actor,
    other: Actor,
    cone: ViewCone,
) -> bool {
    let at = world.position(other);
    let distance = world.position(actor).distance(at);
    let touches = || distance < cone.range.min(world.radius(actor) + world.radius(other) + CONTACT);
    (distance < cone.range * world.visibility(other) || touches())
        && in_view(world, nav, actor, at, cone.angle)
}

/// The one of a subject to attend to: `current` while it is in sight and no other in sight is
/// clearly nearer, and otherwise the nearest in sight.
pub(crate) fn choose(
    world: &World,
    nav: &NavGrid,
    actor: Actor,
    subject: &Subject,
    cone: ViewCone,
    current: Option<Actor>,
) -> Option<Actor> {
    let (nearest, distance) = sees(world, nav, actor, subject, cone)?;
    let is_one = |other| match subject {
        Subject::Player => world.roster.players().contains(&other),
        Subject::Id(_) => false,
        Subject::Tag(tag) => world.roster.has_tag(other, tag),
    };
    let is_kept = |&other: &Actor| {
        other != nearest
            && is_one(other)
            && distance > CLEARLY_NEARER * world.position(actor).distance(world.position(other))
            && sees_body(world, nav, actor, other, cone)
    };
    current.filter(is_kept).or(Some(nearest))
}

/// Notes that an actor sees a body, which it was looking for as `subject`.
pub(crate) fn remember(world: &mut World, actor: Actor, subject: &Subject, seen: Actor) {
    let (at, tick) = (world.position(seen), world.time.tick());
    let who = Subject::body(&world.roster, world.roster.id(seen));
    let is_another = who != *subject;
    let sightings = world.get_mut::<Sightings>(actor);
    sightings.add(Sighting { who, at, tick });
    if is_another {
        sightings.add(Sighting { who: subject.clone(), at, tick });
    }
}

/// Where, and on which tick.
pub(crate) fn last_seen(world: &World, actor: Actor, subject: &Subject) -> Option<(Vec2, u32)> {
    world.get::<Sightings>(actor).of(subject)
}

/// Tells every body that a noise reaches, but for the one who made it. Returns the work.
pub(crate) fn noise(
    world: &mut World,
    nav: &mut NavGrid,
    at: Vec2,
    range: f32,
    by: Option<Actor>,
    data: &Value,
) -> u32 {
    let tile = world.map.places.tile_size;
    let mut noise = Noise::new(at, range, tile.x.max(tile.y));
    for (hearer, _) in within(world, at, range, by) {
        if let Some(distance) = noise.distance_to(world.position(hearer), nav) {
            let facts =
                [("at", at.into()), ("by", world.id_value(by)), ("distance", distance.into())];
            world.report_with(hearer, "heard", facts, data);
        }
    }
    noise.work()
}

/// The first point of a line that is on a wall or a body, and that body. A body in which the line
/// starts is passed over, and with a tag, so is one without it.
pub(crate) fn raycast(
    world: &World,
    nav: &NavGrid,
    from: Vec2,
    to: Vec2,
    tag: Option<&str>,
) -> Option<(Vec2, Option<Actor>)> {
    /// The length of line whose bodies are looked up at once, in px.
    const STRETCH: f32 = 128.0;
    if !from.is_finite() || !to.is_finite() {
        return None;
    }
    let wall = nav.raycast(from, to);
    let (way, length) = ((to - from).unit(), from.distance(wall.unwrap_or(to)));
    let stretch = STRETCH.max(world.motion.largest_radius());
    let (mut nearest, mut done) = (None::<(f32, Actor)>, 0.0);
    while done < nearest.map_or(length, |(distance, _)| distance) {
        let middle = from + way * (done + stretch / 2.0);
        world.motion.nearby(
            middle,
            stretch / 2.0 + world.motion.largest_radius(),
            |slot, centre| {
                let (radius, along, aside) = (
                    world.motion.definition(slot).radius,
                    (centre - from).dot(way),
                    (centre - from).cross(way),
                );
                // NaN, where the line misses the circle, is in no range.
                let distance = along - (radius * radius - aside * aside).sqrt();
                if (0.0..=length).contains(&distance)
                    && let Some(actor) = world.roster.by_slot(slot)
                    && tag.is_none_or(|tag| world.roster.has_tag(actor, tag))
                    && nearest
                        .is_none_or(|(best, other)| (distance, actor.serial) < (best, other.serial))
                {
                    nearest = Some((distance, actor));
                }
            },
        );
        done += stretch;
    }
    let body = nearest.map(|(distance, actor)| (from + way * distance, Some(actor)));
    body.or(wall.map(|at| (at, None)))
}
