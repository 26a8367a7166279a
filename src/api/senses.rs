//! What a body can find out.

use super::call::{Call, Method, Reply, changes, length, reads};
use super::referent::Prefer;
use crate::behaviour::conditions::{self, Arguments, Attention, Outcome};
use crate::behaviour::params::route::Waypoint;
use crate::lua::{Item, Returned};
use crate::math::Vec2;
use crate::value::{Problem, Value, fields};
use crate::world::senses::{self, ViewCone};
use crate::world::{Actor, Subject, areas};

pub(super) const METHODS: &[Method<Actor>] = &[
    reads("distance_to", |call, actor| {
        let referent = call.referent(2, Some(actor), Prefer::Body)?;
        let here = call.state.world.position(actor);
        call.give(call.locate(referent).map_or(f32::INFINITY, |there| here.distance(there)))
    }),
    reads("sees", sees),
    reads("choose", choose),
    reads("last_seen", last_seen),
    reads("unseen_for", unseen_for),
    reads("nearby", |call, actor| {
        let at = call.state.world.position(actor);
        nearby(call, at, 2, Some(actor))
    }),
    reads("is_in", |call, actor| {
        let (value, world) = (call.value(2)?, &call.state.world);
        call.give(areas::read(&value, &world.map)?.contains(&world.map.grid, world.position(actor)))
    }),
    reads("in_state", in_state),
    reads("has_tag", |call, actor| {
        let tag = call.name(2)?;
        call.give(call.state.world.roster.has_tag(actor, &tag))
    }),
    reads("meets", meets),
    reads("path", super::segments::path),
    reads("path_segments", super::segments::segments),
    reads("waypoint", waypoint),
    reads("platform", |call, actor| {
        let world = &call.state.world;
        let Some((left, right)) = world.motion.platform_ends(call.slot(actor)?, &call.caches.nav)
        else {
            return call.give(Item::Nil);
        };
        Ok(Returned::Two([call.push_point(left), call.push_point(right)]))
    }),
    changes("random_place", random_place),
];

/// What a look costs, in Lua instructions.
const LOOK: usize = 40;

fn charge_look(call: &mut Call<'_>, subject: &Subject) -> Result<(), Problem> {
    let crowd =
        if let Subject::Tag(tag) = subject { call.state.world.roster.tag_count(tag) } else { 0 };
    call.charge(LOOK + crowd)
}

fn look(
    call: &mut Call<'_>,
    actor: Actor,
    subject: &Subject,
    cone: ViewCone,
) -> Result<Option<Actor>, Problem> {
    charge_look(call, subject)?;
    let seen = senses::sees(&call.state.world, &call.caches.nav, actor, subject, cone)
        .map(|(seen, _)| seen);
    if let (Some(seen), Some(_)) = (seen, *call.callback) {
        senses::remember(&mut call.state.world, actor, subject, seen);
    }
    Ok(seen)
}

/// True or false, and whom it saw.
fn sees(call: &mut Call<'_>, actor: Actor) -> Reply {
    let cone = if call.frame.is_table(call.frame.arg(3)) {
        let (range, cone) =
            call.options(3, |f| (f.optional("range", length), f.optional("cone", length)))?;
        ViewCone { range: range.unwrap_or(f32::INFINITY), angle: cone.unwrap_or(360.0) }
    } else {
        ViewCone { range: call.range(3, f32::INFINITY)?, angle: call.range(4, 360.0)? }
    };
    #[cfg(feature = "cli")]
    if call.callback.is_some() {
        call.caches.looks.note(actor, call.state.world.time.tick(), cone);
    }
    let Some(subject) = call.subject(2)? else {
        let (point, world) = (call.point(2)?, &call.state.world);
        call.charge(LOOK)?;
        return call
            .give(senses::sees_point(world, &call.caches.nav, actor, point, cone).is_some());
    };
    let seen = look(call, actor, &subject, cone)?;
    if call.callback.is_some()
        && seen.is_none()
        && let Some(mind) = call.state.mind_mut(actor)
    {
        mind.has_looked = true;
    }
    let sees = call.frame.push(seen.is_some());
    // Only for a tag, so that `print(npc:sees("player"))` shows one value.
    if !matches!(subject, Subject::Tag(_)) {
        Ok(sees.into())
    } else {
        Ok(Returned::Two([sees, call.push_body(seen)]))
    }
}

/// The body to attend to, and whether the NPC's order or its facing is on that body already.
fn choose(call: &mut Call<'_>, actor: Actor) -> Reply {
    let subject = call.subject(2)?.ok_or_else(|| Problem::new("that is a place, not a body"))?;
    let range = call.range(3, f32::INFINITY)?;
    charge_look(call, &subject)?;
    call.slot(actor)?;
    #[cfg(feature = "cli")]
    if call.callback.is_some() {
        let cone = ViewCone { range, ..ViewCone::ALL };
        call.caches.looks.note(actor, call.state.world.time.tick(), cone);
    }
    let Attention { chosen, is_kept, newly_seen } =
        Attention::of(&call.state.world, &call.caches.nav, actor, &subject, range);
    if let (Some(seen), Some(_)) = (newly_seen, *call.callback) {
        senses::remember(&mut call.state.world, actor, &subject, seen);
    }
    Ok(Returned::Two([call.push_body(chosen), call.frame.push(is_kept)]))
}

/// Where it last saw them. With no transitions that keep watch for it, one that never has looks now.
fn sighting(call: &mut Call<'_>, actor: Actor) -> Result<Option<(Vec2, u32)>, Problem> {
    let subject = call.subject(2)?.ok_or_else(|| Problem::new("that is a place, not a body"))?;
    if let Some(sighting) = senses::last_seen(&call.state.world, actor, &subject) {
        return Ok(Some(sighting));
    }
    if call
        .state
        .mind(actor)
        .is_some_and(|mind| mind.has_looked || call.state.behaviour(mind.behaviour).looks)
    {
        return Ok(None);
    }
    let (seen, world) = (look(call, actor, &subject, ViewCone::ALL)?, &call.state.world);
    Ok(seen.map(|seen| (world.position(seen), world.time.tick())))
}

/// One result only, so that it can be the last argument of `go_to`.
fn last_seen(call: &mut Call<'_>, actor: Actor) -> Reply {
    let sighting = sighting(call, actor)?;
    call.give_point(sighting.map(|(at, _)| at))
}

fn unseen_for(call: &mut Call<'_>, actor: Actor) -> Reply {
    let (sighting, world) = (sighting(call, actor)?, &call.state.world);
    call.give(sighting.map_or(f64::INFINITY, |(_, tick)| world.time.seconds_since(tick)))
}

/// The bodies within argument `number` of a point, nearest first, with the next argument's tag.
pub(super) fn nearby(call: &mut Call<'_>, at: Vec2, number: usize, except: Option<Actor>) -> Reply {
    if call.is_nil(number) {
        return Err(fields::expected("a range in pixels", &Value::Nil));
    }
    let range = call.range(number, 0.0)?;
    let tag = match call.value(number + 1)? {
        Value::Nil => None,
        filter => Some(fields::name(filter.get("tag").unwrap_or(&filter))?),
    };
    let world = &call.state.world;
    let found = match tag {
        Some(tag) => senses::tagged_within(world, (at, range), &tag, except),
        None => senses::within(world, at, range, except).into_iter().map(|it| it.0).collect(),
    };
    call.charge(LOOK + 4 * found.len())?;
    call.give_bodies(&found)
}

/// `world:raycast`: the first point on a wall or a body, and that body.
pub(super) fn raycast(call: &mut Call<'_>, (): ()) -> Reply {
    let (from, to) = (call.point(2)?, call.point(3)?);
    let tag = call.options(4, |f| f.optional("tag", fields::name))?;
    let hit = senses::raycast(&call.state.world, &call.caches.nav, from, to, tag.as_deref());
    let cells = from.distance(hit.map_or(to, |(at, _)| at)) / call.caches.nav.grid().cell_size();
    call.charge(LOOK + 4 * cells as usize)?;
    let Some((at, body)) = hit else { return call.give(Item::Nil) };
    Ok(Returned::Two([call.push_point(at), call.push_body(body)]))
}

/// Whether a state is active, as the innermost or as one round it.
fn in_state(call: &mut Call<'_>, actor: Actor) -> Reply {
    let name = call.name(2)?;
    let Some(mind) = call.state.mind(actor) else { return call.give(false) };
    let behaviour = call.state.behaviour(mind.behaviour);
    let id = behaviour.find(&name, Some(mind.state));
    // Another body may run another behaviour, but a slip is plain in one's own or in a test.
    let own = call.callback.is_none_or(|it| it.actor == actor);
    if own
        && id.is_err()
        && let Some(slip) = behaviour.misspelt_state(&name)
    {
        return Err(slip);
    }
    call.give(id.is_ok_and(|id| behaviour.state(mind.state).path.contains(&id)))
}

/// Evaluates one built-in condition that is not a combination.
fn meets(call: &mut Call<'_>, actor: Actor) -> Reply {
    let table = call.frame.contents(call.frame.arg(2));
    let op = call.value_at(call.frame.raw_field(table, "op"))?;
    if let Some(op @ ("all" | "any" | "none" | "named")) = op.as_str() {
        let problem = Problem::new(format!("`meets` takes one test, and `when.{op}` holds others"));
        return Err(problem.help("call the condition itself, as in `condition(npc)`"));
    }
    let count = call.frame.integer(call.frame.raw_field(table, "count")).unwrap_or(0).min(4);
    let args: Result<Vec<Value>, _> =
        (1..=count).map(|n| call.value_at(call.frame.raw_field(table, n))).collect();
    call.charge(LOOK)?;
    let mind = call.state.mind(actor).ok_or_else(|| Problem::new("this body has no behaviour"))?;
    let (args, declared) = (args?, &call.state.behaviour(mind.behaviour).params);
    let condition =
        conditions::read(op.as_str().unwrap_or_default(), &mut Arguments::new(&args, declared))?;
    let Outcome { reading, seen, .. } =
        condition.evaluate(&call.state.npc(&call.caches.nav, actor, &mind))?;
    drop(mind);
    if let (Some((subject, other)), Some(_)) = (seen, *call.callback) {
        senses::remember(&mut call.state.world, actor, &subject, other);
    }
    call.give(reading.holds)
}

pub(super) fn waypoints(call: &Call<'_>, actor: Actor) -> Result<Vec<Waypoint>, Problem> {
    call.state
        .mind(actor)
        .map_or(Ok(Vec::new()), |mind| call.state.params(actor, &mind).waypoints())
}

/// `{ x, y, dwell = }`, which is a place.
fn waypoint(call: &mut Call<'_>, actor: Actor) -> Reply {
    let index: usize = fields::whole(&call.value(2)?, 1..=usize::MAX >> 1)?;
    let waypoints = waypoints(call, actor)?;
    call.charge(waypoints.len())?;
    let Some(&Waypoint { at, dwell }) = waypoints.get(index - 1) else {
        return call.give(Item::Nil);
    };
    let point = call.push_point(at);
    let (key, value) = (call.frame.push("dwell"), call.frame.push(dwell));
    call.frame.raw_set(point, key, value).map_err(Problem::new).map(|()| point.into())
}

fn random_place(call: &mut Call<'_>, actor: Actor) -> Reply {
    let area = match call.value(2)? {
        Value::Bool(false) => return call.give(Item::Nil),
        Value::Nil => areas::read(&true.into(), &call.state.world.map)?,
        area => areas::read(&area, &call.state.world.map)?,
    };
    call.charge(10 * LOOK)?;
    let place = areas::random_place(&mut call.state.world, &mut call.caches.nav, actor, &area);
    call.give_point(place)
}
