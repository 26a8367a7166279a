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
        labels: Vec<LabelsRecord>,
        /// Tables of body keys, such as `radius`.
        definitions: Vec<Table>,
        actors: Vec<ActorRecord>,
        /// Those who leave on the next tick.
        departures: Vec<u32>,
        mail: Vec<MessageRecord>,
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
    }

    struct LabelsRecord {
        tags: Vec<Name>,
        capabilities: Vec<Name>,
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
        walk: Option<WalkRecord>,
        /// How its last walk ended: `arrived`, `blocked` or `unreachable`.
        ending: Name,
        /// The map's revision when a walk was `unreachable`.
        revision: u32,
        keeps_facing: bool,
        cancelled: u32,
        sightings: Vec<SightingRecord>,
        body: Option<BodyRecord>,
    }

    struct WalkRecord {
        to: Point,
        reach: f32,
        speed: Option<f32>,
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
        /// While it sleeps, the order that it will take up again.
        asleep: Option<Box<OrderRecord>>,
    }

    struct TimerRecord {
        due: u32,
        event: Option<Name>,
        data: Value,
        owner: Option<u8>,
    }

    /// How far one state's steps have got.
    struct StepsRecord {
        state: Name,
        step: u32,
        /// `walk`, `timer`, `end` after the last step, or nothing if the step has yet to run.
        awaits: Name,
        /// Of the steps that have run.
        fingerprint: u64,
    }
}
