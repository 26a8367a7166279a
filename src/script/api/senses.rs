//! What a body can find out.

use super::call::{Call, Prefer, length};
use super::{Method, Reply, changes, reads};
use crate::lua::{Item, Returned};
use crate::script::behaviour::Test;
use crate::script::machine::Probe;
use crate::script::params;
use crate::value::fields;
use crate::value::{Problem, Value};
use crate::world::{Actor, Gaze, Subject};

pub(super) const METHODS: &[Method<Actor>] = &[
    reads("distance_to", |call, actor| {
        let spot = call.spot(2, Some(actor), Prefer::Body)?;
        let here = call.stage.world.position(actor);
        call.give(call.locate(spot).map_or(f32::INFINITY, |there| here.distance(there)))
    }),
    reads("sees", sees),
    reads("last_seen", last_seen),
    reads("unseen_for", unseen_for),
    reads("nearby", |call, actor| {
        let at = call.stage.world.position(actor);
        nearby(call, at, 2, Some(actor))
    }),
    reads("is_in", |call, actor| {
        let (value, world) = (call.value(2)?, &call.stage.world);
        call.give(params::area(&value, world)?.contains(world.nav.grid(), world.position(actor)))
    }),
    reads("in_state", in_state),
    reads("has_tag", |call, actor| {
        let tag = call.name(2)?;
        call.give(call.stage.world.roster.has_tag(actor, &tag))
    }),
    reads("meets", meets),
    reads("path", super::navigation::path_of),
    reads("waypoint", waypoint),
    reads("platform", |call, actor| {
        let world = &call.stage.world;
        let Some((left, right)) = world.motion.platform_ends(call.slot(actor)?, &world.nav) else {
            return call.give(Item::Nil);
        };
        Ok(Returned::Two([call.push_point(left), call.push_point(right)]))
    }),
    changes("random_place", random_place),
];

/// What a look costs, in Lua instructions.
const LOOK: usize = 40;

fn look(
    call: &mut Call<'_>,
    actor: Actor,
    subject: &Subject,
    gaze: Gaze,
) -> Result<Option<Actor>, Problem> {
    let crowd =
        if let Subject::Tag(tag) = subject { call.stage.world.roster.tag_count(tag) } else { 0 };
    call.charge(LOOK + crowd)?;
    let seen = call.stage.world.spot(actor, subject, gaze).map(|(seen, _)| seen);
    if let (Some(seen), Some(_)) = (seen, call.stage.turn) {
        call.stage.world.remember(actor, subject, seen);
    }
    Ok(seen)
}

/// True or false, and whom it saw.
fn sees(call: &mut Call<'_>, actor: Actor) -> Reply {
    let gaze = if call.frame.is_table(call.frame.arg(3)) {
        let (range, cone) =
            call.options(3, |f| (f.optional("range", length), f.optional("cone", length)))?;
        Gaze { range: range.unwrap_or(f32::INFINITY), cone: cone.unwrap_or(360.0) }
    } else {
        Gaze { range: call.range(3, f32::INFINITY)?, cone: call.range(4, 360.0)? }
    };
    let Some(subject) = call.subject(2)? else {
        let (point, world) = (call.point(2)?, &call.stage.world);
        call.charge(LOOK)?;
        let near = world.position(actor).distance(point) < gaze.range;
        return call.give(near && world.in_view(actor, point, gaze.cone));
    };
    let seen = look(call, actor, &subject, gaze)?;
    if call.stage.turn.is_some() && seen.is_none() {
        call.stage.mind_mut(actor).into_iter().for_each(|mind| mind.has_looked = true);
    }
    let sees = call.frame.push(seen.is_some());
    // Only for a tag, so that `print(npc:sees("player"))` shows one value.
    if !matches!(subject, Subject::Tag(_)) {
        Ok(sees.into())
    } else {
        Ok(Returned::Two([sees, call.push_body(seen)]))
    }
}

/// Where it last saw them. With no rows that keep watch for it, one that never has looks now.
fn sighting(call: &mut Call<'_>, actor: Actor) -> Result<Option<(crate::Vec2, u32)>, Problem> {
    let subject = call.subject(2)?.ok_or_else(|| Problem::new("that is a place, not a body"))?;
    if let Some(sighting) = call.stage.world.last_seen(actor, &subject) {
        return Ok(Some(sighting));
    }
    if call
        .stage
        .mind(actor)
        .is_some_and(|mind| mind.has_looked || call.stage.behaviour(&mind).looks)
    {
        return Ok(None);
    }
    let (seen, world) = (look(call, actor, &subject, Gaze::ALL)?, &call.stage.world);
    Ok(seen.map(|seen| (world.position(seen), world.tick)))
}

/// One result only, so that it can be the last argument of `go_to`.
fn last_seen(call: &mut Call<'_>, actor: Actor) -> Reply {
    let sighting = sighting(call, actor)?;
    call.give_point(sighting.map(|(at, _)| at))
}

fn unseen_for(call: &mut Call<'_>, actor: Actor) -> Reply {
    let (sighting, world) = (sighting(call, actor)?, &call.stage.world);
    call.give(
        sighting.map_or(f64::INFINITY, |(_, tick)| world.seconds(world.tick.saturating_sub(tick))),
    )
}

/// The bodies within argument `number` of a point, nearest first, with the next argument's tag.
pub(super) fn nearby(
    call: &mut Call<'_>,
    at: crate::Vec2,
    number: usize,
    except: Option<Actor>,
) -> Reply {
    if call.is_nil(number) {
        return Err(fields::expected("a range in pixels", &Value::Nil));
    }
    let range = call.range(number, 0.0)?;
    let tag = match call.value(number + 1)? {
        Value::Nil => None,
        filter => Some(fields::name(filter.get("tag").unwrap_or(&filter))?),
    };
    let world = &call.stage.world;
    let mut found: Vec<Actor> =
        world.within(at, range, except).into_iter().map(|(body, _)| body).collect();
    call.charge(LOOK + 4 * found.len())?;
    found.retain(|body| tag.as_ref().is_none_or(|tag| world.roster.has_tag(*body, tag)));
    call.give_bodies(&found)
}

/// Whether a state is active, as the innermost or as one round it.
fn in_state(call: &mut Call<'_>, actor: Actor) -> Reply {
    let name = call.name(2)?;
    let Some(mind) = call.stage.mind(actor) else { return call.give(false) };
    let behaviour = call.stage.behaviour(&mind);
    let id = behaviour.find(&name, Some(mind.state));
    // Another body may run another behaviour, but a slip is plain in one's own or in a test.
    let own = call.stage.turn.is_none_or(|turn| turn.actor == actor);
    let nearly =
        |problem: &Problem| problem.help.as_ref().is_some_and(|help| help.starts_with("did you"));
    if let Some(problem) = id.as_ref().err().filter(|problem| own && nearly(problem)) {
        return Err(problem.clone());
    }
    call.give(id.is_ok_and(|id| behaviour.state(mind.state).path.contains(&id)))
}

/// Evaluates one built-in condition that is not a combination.
fn meets(call: &mut Call<'_>, actor: Actor) -> Reply {
    let table = call.frame.contents(call.frame.arg(2));
    let op = call.slot_value(call.frame.raw_field(table, "op"))?;
    let count = call.frame.integer(call.frame.raw_field(table, "count")).unwrap_or(0).min(4);
    let args: Result<Vec<Value>, _> =
        (1..=count).map(|n| call.slot_value(call.frame.raw_field(table, n))).collect();
    call.charge(LOOK)?;
    let mind = call.stage.mind(actor).ok_or_else(|| Problem::new("this body has no behaviour"))?;
    let test = Test::read(op.as_str().unwrap_or_default(), &args?, call.stage.behaviour(&mind))?;
    let (reading, seen) = Probe::new(actor).read(call.stage, &mind, &test, true)?;
    drop(mind);
    if let (Some((subject, other)), Some(_)) = (seen, call.stage.turn) {
        call.stage.world.remember(actor, &subject, other);
    }
    call.give(reading.outcome)
}

/// `{ x, y, dwell = }`, which is a place.
fn waypoint(call: &mut Call<'_>, actor: Actor) -> Reply {
    let index: usize = fields::whole(&call.value(2)?, 1..=usize::MAX >> 1)?;
    let waypoints = call.stage.waypoints(actor)?;
    call.charge(waypoints.len())?;
    let Some(&(at, dwell)) = waypoints.get(index - 1) else { return call.give(Item::Nil) };
    let point = call.push_point(at);
    let (key, value) = (call.frame.push("dwell"), call.frame.push(dwell));
    call.frame.raw_set(point, key, value).map_err(Problem::new).map(|()| point.into())
}

fn random_place(call: &mut Call<'_>, actor: Actor) -> Reply {
    let area = match call.value(2)? {
        Value::Bool(false) => return call.give(Item::Nil),
        Value::Nil => params::area(&true.into(), &call.stage.world)?,
        area => params::area(&area, &call.stage.world)?,
    };
    call.charge(10 * LOOK)?;
    let place = call.stage.world.random_place(actor, &area);
    call.give_point(place)
}
