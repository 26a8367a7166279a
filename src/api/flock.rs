//! What a flock's script can ask and order, and what a body can do about its flock.

use super::call::{Call, Method, Reply, changes, length, reads};
use super::referent::{Prefer, Referent, absent};
use crate::behaviour::options::speed;
use crate::lua::{Item, Returned};
use crate::math::Vec2;
use crate::motion::Order;
use crate::value::{Fields, Problem, Value, fields};
use crate::world::flock::{
    Activity, ActivityGoal, ActivityKind, BarrierReport, Density, Flock, Formation,
};
use crate::world::senses::ViewCone;
use crate::world::{Actor, Serial, Subject, World};

pub(super) const FIELDS: [&str; 10] = [
    "flock",
    "capabilities",
    "leader",
    "size",
    "target",
    "target_at",
    "target_age",
    "activity",
    "progress",
    "distance",
];

pub(super) const METHODS: &[Method<Actor>] = &[
    changes("join", join),
    changes("leave", |call, actor| {
        call.slot(actor)?;
        change_flock(call, actor, None)
    }),
    changes("fall_in", |call, actor| {
        let slot = call.slot(actor)?;
        let speed = call.state.world.motion.definition(slot).speed;
        call.state.world.motion.face(slot, None);
        call.state.order(actor, Order::Drive { speed }, call.owner(actor));
        Ok(Returned::NOTHING)
    }),
    reads("members", |call, actor| {
        call.give_bodies(&flock(call, actor)?.members().collect::<Vec<_>>())
    }),
    reads("holders", holders),
    changes("elect", elect),
    changes("set_election_delay", |call, actor| {
        let seconds = call.amount(2)?;
        flock_mut(call, actor)?.set_election_delay(seconds);
        Ok(Returned::NOTHING)
    }),
    changes("look_for", look_for),
    changes("set_target", |call, actor| {
        flock(call, actor)?;
        let body = match (!call.is_nil(2))
            .then(|| call.referent(2, Some(actor), Prefer::Body))
            .transpose()?
        {
            Some(Referent::Body(body)) => Some(body),
            Some(Referent::Point(_)) => return Err(not_a_body()),
            Some(Referent::Absent) | None => None,
        };
        call.state.flocks.set_target(&mut call.state.world, actor, body);
        Ok(Returned::NOTHING)
    }),
    changes("travel", |call, actor| {
        start(call, actor, |f| f.optional("formation", formation).unwrap_or(ActivityKind::Herd))
    }),
    changes("surround", |call, actor| {
        start(call, actor, |f| ActivityKind::Surround {
            radius: f.optional("radius", length).unwrap_or(0.0),
        })
    }),
    changes("search", |call, actor| {
        let radius = |f: &mut Fields<'_>| f.optional("radius", length).unwrap_or(SEARCH_RADIUS);
        start(call, actor, |f| ActivityKind::Search { radius: radius(f) })
    }),
    changes("halt", |call, actor| {
        flock(call, actor)?;
        let owner = call.owner(actor);
        call.state.flocks.set_activity(&mut call.state.world, actor, None, owner);
        Ok(Returned::NOTHING)
    }),
    reads("obstacles", |call, actor| {
        let obstacles = flock(call, actor)?.obstacles(&call.state.world);
        call.push_value(&Value::List(obstacles.iter().map(describe).collect())).map(Returned::from)
    }),
    changes("rush", |call, actor| {
        let party: usize = fields::whole(&call.value(2)?, 1..=usize::from(u8::MAX))?;
        flock_mut(call, actor)?.rush(party - 1);
        Ok(Returned::NOTHING)
    }),
    reads("density", |call, actor| {
        let at = call.point(2)?;
        let density = density(call, actor)?;
        call.give(density.at(call.caches.nav.ground(Default::default()), at))
    }),
    reads("clearest_heading", clearest_heading),
];

/// In px, for calls that name none.
const SEARCH_RADIUS: f32 = 320.0;
const RAY_LENGTH: f32 = 160.0;

fn not_a_flock() -> Problem {
    Problem::new("this is a body, not a flock").help("a member's flock is `npc.flock`")
}

fn not_a_body() -> Problem {
    Problem::new("that is a place, not a body")
}

fn flock<'a>(call: &'a Call<'_>, actor: Actor) -> Result<&'a Flock, Problem> {
    call.state.flocks.get(actor).ok_or_else(not_a_flock)
}

fn flock_mut<'a>(call: &'a mut Call<'_>, actor: Actor) -> Result<&'a mut Flock, Problem> {
    call.state.flocks.get_mut(actor).ok_or_else(not_a_flock)
}

/// For a call that looks at every member.
fn whole_flock<'a>(call: &'a Call<'_>, actor: Actor) -> Result<&'a Flock, Problem> {
    let flock = flock(call, actor)?;
    call.charge(flock.members().len() / 4).map(|()| flock)
}

/// One of [`FIELDS`].
pub(super) fn field(call: &Call<'_>, actor: Actor, name: &[u8]) -> Reply {
    let world = &call.state.world;
    let body =
        |serial: Option<Serial>| call.give_body(serial.and_then(|it| world.roster.by_serial(it)));
    match name {
        b"flock" => return call.give_body(call.state.flocks.of(actor).map(|flock| flock.actor())),
        b"capabilities" => {
            call.charge(call.state.flocks.get(actor).map_or(0, |flock| flock.members().len() / 4))?;
            let names = call.state.flocks.capabilities(world, actor);
            return Ok(call.frame.list(names.iter().map(|name| name.as_str().into())).into());
        }
        _ => {}
    }
    let flock = flock(call, actor)?;
    let target = flock.target().filter(|target| world.roster.by_serial(target.who).is_some());
    match name {
        b"leader" => body(flock.leader()),
        b"size" => call.give(flock.members().len() as i64),
        b"target" => body(target.map(|target| target.who)),
        b"target_at" => call.give_point(target.map(|target| target.at)),
        b"target_age" => {
            call.give(target.map_or(f64::INFINITY, |it| world.time.seconds_since(it.tick)))
        }
        b"activity" => call.give(flock.activity().map(|activity| activity.kind.name())),
        b"progress" => call.give(flock.progress().name()),
        _ => call.give(flock.distance()),
    }
}

fn join(call: &mut Call<'_>, actor: Actor) -> Reply {
    call.slot(actor)?;
    let name = call.value(2)?;
    let id = name.as_str().ok_or_else(|| fields::expected("a flock or its id", &name))?;
    let flock = call.state.flocks.named(&call.state.world, id)?;
    change_flock(call, actor, Some(flock))
}

fn change_flock(call: &mut Call<'_>, actor: Actor, to: Option<Actor>) -> Reply {
    let size = call.state.flocks.of(actor).map_or(0, |flock| flock.members().len());
    call.charge(40 + size / 4)?;
    call.state.flocks.move_member(&mut call.state.world, actor, to);
    Ok(Returned::NOTHING)
}

/// By serial, or nearest first to argument 3.
fn holders(call: &mut Call<'_>, actor: Actor) -> Reply {
    let name = call.name(2)?;
    let near = if call.is_nil(3) { None } else { Some(call.point(3)?) };
    let world = &call.state.world;
    let mut holders = whole_flock(call, actor)?.holders(world, &name);
    if let Some(near) = near {
        holders.sort_by_cached_key(|it| world.position(*it).distance_squared(near).to_bits());
    }
    call.give_bodies(&holders)
}

fn elect(call: &mut Call<'_>, actor: Actor) -> Reply {
    call.charge(8 * flock(call, actor)?.members().len())?;
    let bodies = call.bodies(2)?;
    let world = &mut call.state.world;
    let is_member =
        |body: &Actor| call.state.flocks.of(*body).is_some_and(|it| it.actor() == actor);
    let member = bodies.into_iter().find(is_member);
    call.state
        .flocks
        .appoint(world, member.ok_or_else(|| Problem::new("only a member can lead a flock"))?);
    Ok(Returned::NOTHING)
}

fn look_for(call: &mut Call<'_>, actor: Actor) -> Reply {
    let cone = ViewCone { range: call.range(3, f32::INFINITY)?, angle: call.range(4, 360.0)? };
    let subject = call.subject(2)?.ok_or_else(not_a_body)?;
    if let Subject::Id(_) = subject {
        // It refuses a name that no body could have.
        call.referent(2, None, Prefer::Body)?;
    }
    call.charge(flock(call, actor)?.members().len())?;
    // A flock with no leader sees nothing.
    #[cfg(feature = "cli")]
    if flock(call, actor)?.leader().is_some() {
        let eyes = crate::behaviour::script_looks::Eyes::Members;
        call.caches.looks.note_through(eyes, actor, call.state.world.time.tick(), cone);
    }
    let seen = call.state.flocks.sees(&call.state.world, &call.caches.nav, actor, &subject, cone);
    if seen.is_some() {
        call.state.flocks.set_target(&mut call.state.world, actor, seen);
    }
    call.give_body(seen)
}

fn formation(value: &Value) -> Result<ActivityKind, Problem> {
    let shapes = [
        ("herd", ActivityKind::Herd),
        ("line", ActivityKind::Formation(Formation::Line)),
        ("column", ActivityKind::Formation(Formation::Column)),
        ("wedge", ActivityKind::Formation(Formation::Wedge)),
    ];
    let name = fields::text(value)?;
    let found = shapes.iter().find(|(known, _)| *known == name).map(|(_, kind)| *kind);
    found.ok_or_else(|| Problem::unknown("formation", name, shapes.map(|(name, _)| name)))
}

/// Those of a list of bodies who are present.
fn serials(value: &Value, world: &World) -> Result<Vec<Serial>, Problem> {
    let bodies = value.as_list().ok_or_else(|| fields::expected("a list of members", value))?;
    let present = bodies.iter().filter_map(|body| world.roster.by_id(body.as_str()?));
    Ok(present.map(|body| body.serial).collect())
}

/// Gives an activity whose goal is argument 2 and whose options are argument 3, and says how it
/// goes.
fn start(
    call: &mut Call<'_>,
    actor: Actor,
    kind: impl Fn(&mut Fields<'_>) -> ActivityKind,
) -> Reply {
    flock(call, actor)?;
    let goal = match call.referent(2, Some(actor), Prefer::Place)? {
        Referent::Body(body) => ActivityGoal::Body(body.serial),
        Referent::Point(point) => ActivityGoal::Point(point),
        Referent::Absent => return Err(absent()),
    };
    let options =
        if call.is_nil(3) { crate::value::Table::default().into() } else { call.value(3)? };
    let read = |f: &mut Fields<'_>| {
        let kind = kind(f);
        let flank = f.optional("flank", fields::flag).unwrap_or(false);
        Some(Activity {
            goal,
            kind,
            speed: f.optional("speed", speed),
            flank: flank && matches!(kind, ActivityKind::Herd | ActivityKind::Surround { .. }),
            gather: f.optional("gather", fields::flag).unwrap_or(false),
            breachers: f
                .optional("breachers", |it| serials(it, &call.state.world))
                .unwrap_or_default(),
        })
    };
    let activity = Fields::wholly(&options, read).map_err(fields::first)?;
    let owner = call.owner(actor);
    call.state.flocks.set_activity(&mut call.state.world, actor, Some(activity), owner);
    call.give(flock(call, actor)?.progress().name())
}

fn describe(obstacle: &BarrierReport) -> Value {
    Value::table([
        ("party", Value::Int(obstacle.party as i64 + 1)),
        ("kind", obstacle.kind.into()),
        ("at", obstacle.at.into()),
        ("from", obstacle.from.into()),
        ("width", obstacle.width.into()),
        ("distance", obstacle.distance.into()),
        ("gathered", obstacle.gathered.into()),
        ("waited", obstacle.waited.into()),
        ("early", obstacle.early.into()),
    ])
}

fn density(call: &mut Call<'_>, actor: Actor) -> Result<Density, Problem> {
    let flock = call.state.flocks.get(actor).ok_or_else(not_a_flock)?;
    let density = flock.density(&call.state.world, &mut call.caches.nav);
    call.charge(flock.members().len() + density.bodies()).map(|()| density)
}

/// In degrees, from the centre and about towards argument 2.
fn clearest_heading(call: &mut Call<'_>, actor: Actor) -> Reply {
    let to = call.point(2)?;
    let length = if call.is_nil(3) { RAY_LENGTH } else { length(&call.value(3)?)? };
    let from = call.state.world.position(actor);
    if to == from {
        return call.give(Item::Nil);
    }
    call.charge((16.0 * length / call.caches.nav.grid().cell_size()) as usize)?;
    let density = density(call, actor)?;
    let way: Vec2 = density.clearest(
        call.caches.nav.ground(Default::default()),
        from,
        (to - from).unit(),
        length,
    );
    call.give(way.degrees())
}
