//! What a save holds.
//!
//! A field is stored under its name, and one that is missing reads as its type's default. So a new
//! field needs no new format, provided that its default means what older saves meant. Never rename
//! a field, or change its type or meaning. Bodies and flocks are named by their serial numbers.

use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;
use smallvec::SmallVec;

use crate::value::{Name, Table, Value};

macro_rules! records {
    ($($(#[$meta:meta])* struct $name:ident { $($(#[$doc:meta])* $field:ident: $type:ty,)* })*) => {$(
        $(#[$meta])*
        #[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
        #[serde(default)]
        pub(crate) struct $name {
            $($(#[$doc])* #[serde(skip_serializing_if = "is_default")] pub $field: $type,)*
        }
    )*};
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// In pixels.
pub(crate) type Point = [f32; 2];

/// A body that is trying to move, and where and on which tick it last made headway.
pub(crate) type MoverRecord = (u32, Point, u32);

/// An argument of an order, or what a body faces.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum ArgumentRecord {
    Number(f32),
    Point(Point),
    Body(u32),
}

records! {
    struct Save {
        rules: u32,
        /// A hash of the scripts, the map and the settings, on which `exact` depends.
        stamp: u64,
        seed: u64,
        tick_rate: u32,
        world: WorldRecord,
        flocks: Vec<FlockRecord>,
        scripts: ScriptsRecord,
        /// Plans, contacts and other working state, which only the same rules can read.
        exact: ByteBuf,
    }

    struct WorldRecord {
        tick: u32,
        /// The checksum's running hash of events.
        digest: u64,
        last_serial: u32,
        /// The ids that bodies have had, without their numbers.
        families: Vec<Name>,
        tiles: Vec<TileRecord>,
        links: LinksRecord,
        labels: Vec<LabelsRecord>,
        /// Tables of body keys, such as `radius`.
        definitions: Vec<Table>,
        actors: Vec<ActorRecord>,
        /// Those who leave on the next tick.
        departures: Vec<u32>,
        mail: Vec<MessageRecord>,
        watchdogs: WatchdogsRecord,
    }

    struct WatchdogsRecord {
        /// The tick and the mind of each recent switch of state.
        switches: Vec<(u32, u32)>,
        flickering: Vec<u32>,
        movers: Vec<MoverRecord>,
    }

    /// Cells that were changed to one tile.
    struct TileRecord {
        /// Their centres, which outlast a change of the map's extent.
        at: Vec<Point>,
        /// The standard character of its kind.
        symbol: char,
        /// Of a one-way tile: up, down, left and right.
        faces: [bool; 4],
        cost: f32,
        end_only: bool,
        locked: bool,
        see_through: bool,
        kind: Name,
        opaque: bool,
        /// With none, 1.
        pace: Option<f32>,
        ladder: bool,
    }

    /// How the links differ from the map's.
    struct LinksRecord {
        removed: Vec<LinkRecord>,
        added: Vec<LinkRecord>,
        last_id: u32,
    }

    struct LinkRecord {
        id: u32,
        from: Point,
        to: Point,
        one_way: bool,
        seconds: f32,
        kind: Name,
    }

    struct LabelsRecord {
        tags: Vec<Name>,
        capabilities: Vec<Name>,
        passes: Vec<Name>,
    }

    /// A body or a flock.
    struct ActorRecord {
        serial: u32,
        id: Name,
        group: Name,
        health: f64,
        born: u32,
        children: u32,
        post: Point,
        post_facing: Point,
        at_post: bool,
        /// An index into the world's `labels`.
        labels: u32,
        /// How many random words it has drawn.
        drawn: u64,
        /// The depth of the state that gave its order. With none, an input gave it.
        owner: Option<u8>,
        /// The branch of that state's tree that gave it, or 0.
        branch: u16,
        walk: Option<WalkRecord>,
        /// How its last walk ended: `arrived`, `blocked` or `unreachable`.
        ending: Name,
        /// The map's revision when a walk was `unreachable`.
        revision: u32,
        keeps_facing: bool,
        /// Its order goes at the body's own speed, and if it is a `move`, in this direction.
        own_speed: bool,
        direction: Option<Point>,
        /// The depth of the state that began its sweep, and the branch.
        sweep_owner: Option<(u8, u16)>,
        cancelled: u32,
        sightings: Vec<SightingRecord>,
        body: Option<BodyRecord>,
    }

    struct WalkRecord {
        to: Point,
        reach: f32,
        speed: Option<f32>,
        nearest: bool,
    }

    struct SightingRecord {
        /// An id, or else a tag.
        who: Name,
        is_tag: bool,
        /// The id `player` means that one body, and not any player.
        is_one_player: bool,
        at: Point,
        tick: u32,
    }

    struct BodyRecord {
        at: Point,
        velocity: Point,
        facing: Point,
        /// An index into the world's `definitions`.
        definition: u32,
        order: OrderRecord,
        face: Option<ArgumentRecord>,
        motion: MotionRecord,
    }

    struct MotionRecord {
        /// The way that it is turning to or sweeping about, if it does not face that way.
        aim: Option<Point>,
        holds_facing: bool,
        /// Its degrees, its seconds, and the ticks since it began.
        sweep: Option<(f32, f32, u32)>,
        /// Its velocity, and the ticks left.
        push: Option<(Point, u32)>,
    }

    /// With no name, the body stands.
    struct OrderRecord {
        name: Name,
        arguments: SmallVec<[(Name, ArgumentRecord); 3]>,
    }

    struct MessageRecord {
        to: u32,
        name: Name,
        data: Value,
        about_order: Option<u32>,
    }

    struct FlockRecord {
        serial: u32,
        members: Vec<u32>,
        leader: Option<u32>,
        election: Option<u32>,
        election_delay: f64,
        target: Option<u32>,
        target_at: Point,
        target_tick: u32,
        task: Option<TaskRecord>,
        /// `starting`, `running` or `complete`.
        progress: Name,
    }

    struct TaskRecord {
        goal: Option<ArgumentRecord>,
        /// `herd`, `line`, `column`, `wedge`, `surround` or `search`.
        shape: Name,
        radius: f32,
        speed: Option<f32>,
        flank: bool,
        gather: bool,
        breachers: Vec<u32>,
    }

    /// States and params go by name, so that this outlasts edits to the scripts.
    struct ScriptsRecord {
        /// The modules that were asked for, in order, and whether each loaded.
        loads: Vec<(String, bool)>,
        /// How many of those came before the run began.
        first_loads: Option<u32>,
        behaviours: Vec<BehaviourRecord>,
        params: Vec<Table>,
        minds: Vec<MindRecord>,
        /// Whether every active state that has steps has a record of them, with a fingerprint.
        steps_are_known: bool,
        /// Every `memory`, as `lua::save_heap` writes it.
        heap: ByteBuf,
        /// Those that wait are in the order of their turns.
        claims: Vec<ClaimRecord>,
    }

    struct ClaimRecord {
        who: u32,
        /// The name on the map that was asked for, if it was one.
        name: Option<Name>,
        /// The depth of the state that took it, and the branch of that state's tree or 0.
        owner: Option<(u8, u16)>,
        /// The point or the body that it holds, or for which it waits if not by a name.
        seat: Option<ArgumentRecord>,
        /// While it waits, the capacity that it gave.
        waits: Option<u32>,
        /// The front of the line in which it stands, and the direction of the back.
        line: Option<[Point; 2]>,
    }

    struct BehaviourRecord {
        name: Name,
        /// Those of its params' defaults that are tables.
        table_defaults: Table,
    }

    struct MindRecord {
        serial: u32,
        /// An index into the scripts' `behaviours`.
        behaviour: u32,
        state: Name,
        previous: Option<Name>,
        why: Name,
        entered: SmallVec<[u32; 2]>,
        frozen: bool,
        has_looked: bool,
        think_rate: Option<f64>,
        /// An index into the scripts' `params`.
        params: u32,
        /// A script holds a copy of a table among its params.
        copied_params: bool,
        timers: Vec<TimerRecord>,
        steps: Vec<StepsRecord>,
        meters: Vec<MeterRecord>,
        /// While it sleeps, the order that it will take up again.
        asleep: Option<Box<OrderRecord>>,
    }

    struct TimerRecord {
        due: u32,
        event: Option<Name>,
        data: Value,
        owner: Option<u8>,
        branch: u16,
    }

    struct MeterRecord {
        name: Name,
        /// On the tick `since`.
        value: f64,
        rate: f64,
        since: u32,
    }

    /// How far one state's steps or tree have got.
    struct StepsRecord {
        state: Name,
        /// How many steps have begun; 1 for a tree. From format 1, the index of the current step.
        step: u32,
        /// `end`, `failed`, `edited`, or nothing while it runs. From format 1, what the current
        /// step awaits: `walk`, `timer`, or nothing if it has yet to run.
        awaits: Name,
        /// Of the steps that have begun, or of the whole tree.
        fingerprint: u64,
        is_tree: bool,
        nodes: Vec<NodeRecord>,
        /// Nodes, each with the tick on which its cooldown ends.
        cooldowns: Vec<(u16, u32)>,
        polls: bool,
        /// The named branch that was last reported.
        shown: Option<u16>,
        /// Where the body was when a step's walk last ended.
        walked_to: Option<[f32; 2]>,
    }

    /// A node that is under way, by its number from 1 at the root, parents before their children.
    struct NodeRecord {
        node: u16,
        /// `walk`, `timer`, `thought`, `event`, `nothing`, `parent`, `cooldown`, or with no word,
        /// its child.
        awaits: Name,
        event: Name,
        count: u32,
        tick: u32,
        score: f32,
        /// Of the walk that it awaits.
        goal: Option<[f32; 2]>,
    }
}
