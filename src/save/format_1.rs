//! Saves of format 1, whose fields are stored by position in postcard's encoding. These types are
//! that layout, so they never change. The exact part, which ends the file, is left unread: only
//! version 1 of the rules could use it.

use serde::Deserialize;
use serde_bytes::ByteBuf;

use super::records::*;
use crate::value::{Name, Table, Value};

#[derive(Deserialize)]
struct File {
    rules: u32,
    stamp: u64,
    seed: u64,
    tick_rate: u32,
    world: World,
    minds: Minds,
}

#[derive(Deserialize)]
struct World {
    tick: u32,
    digest: u64,
    last_serial: u32,
    families: Vec<Name>,
    tiles: Vec<(Point, Tile)>,
    /// Tags and capabilities.
    labels: Vec<(Vec<Name>, Vec<Name>)>,
    actors: Vec<Actor>,
    departures: Vec<u32>,
    mail: Vec<(u32, Name, Value, Option<u32>)>,
    flocks: Vec<Flock>,
}

#[derive(Deserialize)]
struct Tile {
    kind: TileKind,
    cost: f32,
    end_only: bool,
    locked: bool,
    see_through: bool,
}

#[derive(Deserialize)]
enum TileKind {
    Floor,
    Wall,
    ClosedDoor,
    OpenDoor,
    Breakable,
    OneWay([bool; 4]),
}

#[derive(Deserialize)]
struct Actor {
    serial: u32,
    id: Name,
    group: Name,
    health: f64,
    born: u32,
    children: u32,
    post: (Point, Point, bool),
    labels: u32,
    drawn: u64,
    owner: Option<u8>,
    walk: Option<(Point, f32, Option<f32>)>,
    ending: Option<Ending>,
    keeps_facing: bool,
    cancelled: u32,
    sightings: Vec<(Subject, Point, u32)>,
    body: Option<Body>,
}

#[derive(Deserialize)]
enum Ending {
    Arrived,
    Blocked,
    Unreachable(u32),
}

#[derive(Deserialize)]
enum Subject {
    Player,
    Id(Name),
    Tag(Name),
}

#[derive(Deserialize)]
struct Body {
    at: Point,
    velocity: Point,
    facing: Point,
    radius: f32,
    speed: f32,
    immovable: bool,
    avoid: bool,
    opens_doors: bool,
    order: Order,
    face: Option<Target>,
}

#[derive(Clone, Copy, Deserialize)]
enum Target {
    Point(Point),
    Body(u32),
}

#[derive(Deserialize)]
enum Order {
    Stand,
    GoTo(Point, f32, f32),
    Follow(u32, f32, f32),
    Flee(Target, f32, f32),
    KeepAway(Target, f32, f32),
    Move(Point),
    Pace(f32),
    Drive(f32),
    /// The targets stand for those of the forces, in order.
    Steer {
        forces: Vec<Force>,
        speed: Option<f32>,
        max_force: Option<f32>,
        targets: Vec<Target>,
    },
}

#[derive(Deserialize)]
struct Force {
    /// An index into [`FORCES`].
    kind: u32,
    target: Option<Target>,
    weight: f32,
    radius: Option<f32>,
}

const FORCES: [&str; 7] =
    ["seek", "flee", "arrive", "follow_flow", "separation", "alignment", "cohesion"];

#[derive(Deserialize)]
struct Flock {
    serial: u32,
    members: Vec<u32>,
    leader: Option<u32>,
    election: Option<u32>,
    election_delay: f64,
    target: Option<(u32, Point, u32)>,
    task: Option<Task>,
    /// Starting, running or complete.
    progress: u32,
}

#[derive(Deserialize)]
struct Task {
    goal: Target,
    shape: Shape,
    speed: Option<f32>,
    flank: bool,
    gather: bool,
    breachers: Vec<u32>,
}

#[derive(Deserialize)]
enum Shape {
    Herd,
    /// A line, a column or a wedge.
    Formation(u32),
    Surround(f32),
    Search(f32),
}

#[derive(Deserialize)]
struct Minds {
    loads: Vec<(String, bool)>,
    first_loads: Option<u32>,
    behaviours: Vec<(Name, Table)>,
    params: Vec<Table>,
    minds: Vec<Mind>,
    heap: ByteBuf,
}

#[derive(Deserialize)]
struct Mind {
    serial: u32,
    behaviour: u32,
    state: Name,
    previous: Option<Name>,
    why: Name,
    entered: Vec<u32>,
    frozen: bool,
    has_looked: bool,
    think_rate: Option<f64>,
    params: u32,
    copied_params: bool,
    timers: Vec<(u32, Option<Name>, Value, Option<u8>)>,
    /// The state, the step, and whether it awaits nothing, a walk or a timer.
    steps: Vec<(Name, u32, u32)>,
    asleep: Option<Order>,
}

/// `None` if it is damaged.
pub(super) fn migrate(bytes: &[u8]) -> Option<Save> {
    let File { rules, stamp, seed, tick_rate, mut world, minds } =
        postcard::from_bytes(bytes).ok()?;
    let flocks = std::mem::take(&mut world.flocks).into_iter().map(flock).collect::<Option<_>>()?;
    let (world, scripts) = (self::world(world)?, scripts(minds)?);
    Some(Save { rules, stamp, seed, tick_rate, world, flocks, scripts, exact: ByteBuf::new() })
}

/// The name of an enum's variant, from its stored index.
fn variant_name(index: u32, words: &[&'static str]) -> Option<Name> {
    words.get(index as usize).copied().map(Name::new_static)
}

fn world(old: World) -> Option<WorldRecord> {
    let mut definitions = Vec::new();
    let actors = old.actors.into_iter().map(|old| actor(old, &mut definitions));
    let labels = |(tags, capabilities)| LabelsRecord { tags, capabilities, passes: Vec::new() };
    let message = |(to, name, data, about_order)| MessageRecord { to, name, data, about_order };
    Some(WorldRecord {
        tick: old.tick,
        digest: old.digest,
        last_serial: old.last_serial,
        families: old.families,
        tiles: old.tiles.into_iter().map(tile).collect(),
        links: Default::default(),
        labels: old.labels.into_iter().map(labels).collect(),
        actors: actors.collect::<Option<_>>()?,
        definitions,
        departures: old.departures,
        mail: old.mail.into_iter().map(message).collect(),
        watchdogs: Default::default(),
    })
}

fn tile((at, Tile { kind, cost, end_only, locked, see_through }): (Point, Tile)) -> TileRecord {
    let (symbol, faces) = match kind {
        TileKind::Floor => ('.', [false; 4]),
        TileKind::Wall => ('#', [false; 4]),
        TileKind::ClosedDoor => ('+', [false; 4]),
        TileKind::OpenDoor => ('/', [false; 4]),
        TileKind::Breakable => ('%', [false; 4]),
        TileKind::OneWay(faces) => ('=', faces),
    };
    TileRecord {
        at: vec![at],
        symbol,
        faces,
        cost,
        end_only,
        locked,
        see_through,
        ..Default::default()
    }
}

fn actor(old: Actor, definitions: &mut Vec<Table>) -> Option<ActorRecord> {
    let (ending, revision) = match old.ending {
        None => ("", 0),
        Some(Ending::Arrived) => ("arrived", 0),
        Some(Ending::Blocked) => ("blocked", 0),
        Some(Ending::Unreachable(revision)) => ("unreachable", revision),
    };
    let sighting = |(subject, at, tick)| {
        let (who, is_tag) = match subject {
            Subject::Player => ("player".into(), false),
            Subject::Id(id) => (id, false),
            Subject::Tag(tag) => (tag, true),
        };
        SightingRecord { who, is_tag, is_one_player: false, at, tick }
    };
    let body = match old.body {
        Some(saved) => Some(body(saved, old.id == "player", definitions)?),
        None => None,
    };
    Some(ActorRecord {
        serial: old.serial,
        id: old.id,
        group: old.group,
        health: old.health,
        born: old.born,
        children: old.children,
        post: old.post.0,
        post_facing: old.post.1,
        at_post: old.post.2,
        labels: old.labels,
        drawn: old.drawn,
        owner: old.owner,
        branch: 0,
        walk: old.walk.map(|(to, reach, speed)| WalkRecord { to, reach, speed, nearest: false }),
        ending: ending.into(),
        revision,
        keeps_facing: old.keeps_facing,
        cancelled: old.cancelled,
        sightings: old.sightings.into_iter().map(sighting).collect(),
        body,
        ..ActorRecord::default()
    })
}

fn body(old: Body, is_player: bool, definitions: &mut Vec<Table>) -> Option<BodyRecord> {
    let keys: [(_, Value); _] = [
        ("radius", old.radius.into()),
        ("speed", old.speed.into()),
        ("immovable", old.immovable.into()),
        ("avoid", old.avoid.into()),
        ("opens_doors", old.opens_doors.into()),
        ("player", is_player.into()),
    ];
    let definition: Table = keys.into_iter().collect();
    if definitions.last() != Some(&definition) {
        definitions.push(definition);
    }
    Some(BodyRecord {
        at: old.at,
        velocity: old.velocity,
        facing: old.facing,
        definition: definitions.len() as u32 - 1,
        order: order(old.order)?,
        face: old.face.map(target),
        ..BodyRecord::default()
    })
}

fn target(old: Target) -> ArgumentRecord {
    match old {
        Target::Point(point) => ArgumentRecord::Point(point),
        Target::Body(serial) => ArgumentRecord::Body(serial),
    }
}

fn order(old: Order) -> Option<OrderRecord> {
    use ArgumentRecord::{Body, Number, Point};
    let named = |name: &str, arguments: &[(&str, ArgumentRecord)]| OrderRecord {
        name: name.into(),
        arguments: arguments.iter().map(|&(key, argument)| (key.into(), argument)).collect(),
    };
    let away = |name, from, distance, speed| {
        named(
            name,
            &[("from", target(from)), ("distance", Number(distance)), ("speed", Number(speed))],
        )
    };
    Some(match old {
        Order::Stand => OrderRecord::default(),
        Order::GoTo(to, reach, speed) => {
            named("go_to", &[("to", Point(to)), ("reach", Number(reach)), ("speed", Number(speed))])
        }
        Order::Follow(who, reach, speed) => named(
            "follow",
            &[("who", Body(who)), ("reach", Number(reach)), ("speed", Number(speed))],
        ),
        Order::Flee(from, distance, speed) => away("flee_from", from, distance, speed),
        Order::KeepAway(from, distance, speed) => away("keep_away", from, distance, speed),
        Order::Move(velocity) => named("move", &[("velocity", Point(velocity))]),
        Order::Pace(speed) => named("pace", &[("speed", Number(speed))]),
        Order::Drive(speed) => named("flock", &[("speed", Number(speed))]),
        Order::Steer { forces, speed, max_force, targets } => {
            let (mut record, mut targets) = (named("steer", &[]), targets.into_iter());
            let mut put = |key: String, argument: Option<ArgumentRecord>| {
                record.arguments.extend(argument.map(|argument| (key.into(), argument)));
            };
            for force in forces {
                let name = variant_name(force.kind, &FORCES)?;
                put(name.to_string(), force.target.and_then(|_| targets.next()).map(target));
                put(format!("{name}_weight"), Some(Number(force.weight)));
                put(format!("{name}_radius"), force.radius.map(Number));
            }
            put("speed".into(), speed.map(Number));
            put("max_force".into(), max_force.map(Number));
            record
        }
    })
}

fn flock(old: Flock) -> Option<FlockRecord> {
    let task = match old.task {
        Some(Task { goal, shape, speed, flank, gather, breachers }) => {
            let (shape, radius) = match shape {
                Shape::Herd => ("herd".into(), 0.0),
                Shape::Formation(index) => {
                    (variant_name(index, &["line", "column", "wedge"])?, 0.0)
                }
                Shape::Surround(radius) => ("surround".into(), radius),
                Shape::Search(radius) => ("search".into(), radius),
            };
            let goal = Some(target(goal));
            Some(TaskRecord { goal, shape, radius, speed, flank, gather, breachers })
        }
        None => None,
    };
    let (_, target_at, target_tick) = old.target.unwrap_or_default();
    Some(FlockRecord {
        serial: old.serial,
        members: old.members,
        leader: old.leader,
        election: old.election,
        election_delay: old.election_delay,
        target: old.target.map(|(serial, ..)| serial),
        target_at,
        target_tick,
        task,
        progress: variant_name(old.progress, &["starting", "running", "complete"])?,
    })
}

fn scripts(old: Minds) -> Option<ScriptsRecord> {
    let behaviour = |(name, table_defaults)| BehaviourRecord { name, table_defaults };
    Some(ScriptsRecord {
        loads: old.loads,
        first_loads: old.first_loads,
        behaviours: old.behaviours.into_iter().map(behaviour).collect(),
        params: old.params,
        minds: old.minds.into_iter().map(mind).collect::<Option<_>>()?,
        steps_are_known: false,
        heap: old.heap,
        claims: Vec::new(),
    })
}

fn mind(old: Mind) -> Option<MindRecord> {
    let timer = |(due, event, data, owner)| TimerRecord { due, event, data, owner, branch: 0 };
    let steps = |(state, step, awaits)| {
        let awaits = variant_name(awaits, &["", "walk", "timer"])?;
        Some(StepsRecord { state, step, awaits, ..Default::default() })
    };
    let asleep = match old.asleep {
        Some(saved) => Some(Box::new(order(saved)?)),
        None => None,
    };
    Some(MindRecord {
        serial: old.serial,
        behaviour: old.behaviour,
        state: old.state,
        previous: old.previous,
        why: old.why,
        entered: old.entered.into(),
        frozen: old.frozen,
        has_looked: old.has_looked,
        think_rate: old.think_rate,
        params: old.params,
        copied_params: old.copied_params,
        timers: old.timers.into_iter().map(timer).collect(),
        steps: old.steps.into_iter().map(steps).collect::<Option<_>>()?,
        meters: Vec::new(),
        asleep,
    })
}
