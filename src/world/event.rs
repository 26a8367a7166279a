//! An event, as a host sees it.

use serde::{Deserialize, Serialize};

use super::roster::BodyId;
use crate::math::{Rect, Vec2};
use crate::value::{Name, Value};

/// Something that happened to a body, a flock or the world. Match on [`Event::kind`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Event {
    /// The id of the body or the flock, or `world`.
    pub who: Name,
    /// Its handle. The world has none, and neither has an event from a recording of format 1.
    #[serde(default)]
    pub handle: Option<BodyId>,
    /// Such as `arrived`, `state`, or a name that a script emitted.
    pub name: Name,
    /// The details: for built-in events, a table.
    pub data: Value,
    /// Whether a script emitted it. A script may choose any name, even `died`.
    #[serde(default)]
    pub from_script: bool,
}

/// What an [`Event`] says. Names of bodies and flocks are their ids.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the fields are the events' data, which the manual lists")]
pub enum EventKind<'a> {
    /// A script emitted it.
    #[non_exhaustive]
    Script { name: &'a str, data: &'a Value },
    /// The body has come into the world since loading.
    Spawned,
    /// The body is no longer in the world, after `Died`, `Fell` or `Despawned`.
    Removed,
    /// Some cells within a rectangle have changed, as
    /// [`changed_tiles`](crate::Simulation::changed_tiles) lists.
    #[non_exhaustive]
    TilesChanged { area: Rect },
    /// It entered a state. `from` is `None` for its first.
    #[non_exhaustive]
    State { from: Option<&'a str>, to: &'a str, why: &'a str },
    /// A walk reached its goal.
    #[non_exhaustive]
    Arrived { to: Option<Vec2> },
    /// There is no way to its goal or its quarry. Across platforms it says `why`, such as
    /// `too_wide`, and where the near and the far side of the `gap` are.
    #[non_exhaustive]
    Unreachable { to: Option<Vec2>, why: Option<&'a str>, gap: Option<(Vec2, Vec2)> },
    /// Other bodies held it up for too long.
    #[non_exhaustive]
    Blocked { to: Option<Vec2> },
    /// It has come into contact with another body.
    #[non_exhaustive]
    Bumped { other: &'a str, at: Vec2, other_at: Vec2 },
    /// A `move` or a push has taken it into a wall, which it touches at this point.
    #[non_exhaustive]
    HitWall { at: Vec2 },
    /// A walk under way got a new path, `length` px long.
    #[non_exhaustive]
    Repathed { at: Vec2, length: f64 },
    /// It opened the door at this point.
    #[non_exhaustive]
    DoorOpened { at: Vec2 },
    /// It has entered a link, which it takes from `from` to `to`.
    #[non_exhaustive]
    LinkEntered { from: Vec2, to: Vec2, kind: Option<&'a str> },
    /// It has come out of that link, at `to` or on the nearest free ground.
    #[non_exhaustive]
    LinkLeft { from: Vec2, to: Vec2, kind: Option<&'a str> },
    /// A noise reached it.
    #[non_exhaustive]
    Heard { at: Vec2, distance: f64, by: Option<&'a str>, data: Option<&'a Value> },
    /// It was hurt, and has `health` left.
    #[non_exhaustive]
    Damaged { amount: f64, health: f64, by: Option<&'a str>, data: Option<&'a Value> },
    /// Its health has run out. It is removed on the next tick.
    #[non_exhaustive]
    Died { by: Option<&'a str> },
    /// It dropped out of the bottom of the map. It is removed on the next tick.
    #[non_exhaustive]
    Fell { at: Vec2 },
    /// A body that plans across platforms has jumped.
    #[non_exhaustive]
    Jumped { at: Vec2 },
    /// A body that plans across platforms has come down, at `speed` px/s.
    #[non_exhaustive]
    Landed { at: Vec2, speed: f64 },
    /// An input or a script has told it to leave.
    Despawned,
    /// The steps of this state are over, or its tree has succeeded.
    #[non_exhaustive]
    Done { state: &'a str },
    /// The tree of this state has failed.
    #[non_exhaustive]
    Failed { state: &'a str },
    /// The tree of this state has taken a named branch.
    #[non_exhaustive]
    Branch { state: &'a str, name: &'a str, why: &'a str },
    /// Its turn in a queue has come, and it holds a place or a body.
    #[non_exhaustive]
    Claimed { place: Option<Vec2>, body: Option<&'a str> },
    /// The body joined a flock.
    #[non_exhaustive]
    Joined { flock: &'a str },
    /// The body left a flock.
    #[non_exhaustive]
    Left { flock: &'a str },
    /// The flock has a new leader.
    #[non_exhaustive]
    LeaderElected { leader: &'a str },
    /// The flock has lost its leader.
    #[non_exhaustive]
    Disorganised { leader: Option<&'a str> },
    /// The flock has no members left.
    Emptied,
    /// A watchdog: it has switched state ten times within a second, lastly between these.
    #[non_exhaustive]
    Flickered { from: &'a str, to: &'a str },
    /// A watchdog: for 30 s it has had an order to move, with no headway and no ending.
    #[non_exhaustive]
    Stalled { at: Vec2 },
    /// A script called `print`.
    #[non_exhaustive]
    Log { text: &'a str },
    /// A script failed, and its NPC is frozen.
    #[non_exhaustive]
    ScriptError { message: &'a str, report: &'a str },
    /// An input turned out to be impossible, and did nothing.
    #[non_exhaustive]
    Refused { input: &'a Value, why: &'a str },
}

/// The events that only tell a host what to draw. Scripts, snapshots and expectations leave them out.
pub(super) const SPAWNED: &str = "spawned";
pub(super) const REMOVED: &str = "removed";
pub(super) const TILES_CHANGED: &str = "tiles_changed";

impl Event {
    /// One of the runtime's own, with no handle.
    pub(crate) fn new(who: Name, name: Name, data: Value) -> Self {
        Self { who, handle: None, name, data, from_script: false }
    }

    /// Its meaning and its data, typed. It allocates nothing.
    pub fn kind(&self) -> EventKind<'_> {
        let built_in = if self.from_script { None } else { self.built_in() };
        built_in.unwrap_or(EventKind::Script { name: &self.name, data: &self.data })
    }

    /// Whether traces, snapshots, expectations and the viewer take it in.
    pub(crate) fn is_reported(&self) -> bool {
        self.from_script || ![SPAWNED, REMOVED, TILES_CHANGED].contains(&self.name.as_str())
    }

    fn built_in(&self) -> Option<EventKind<'_>> {
        let text = |key| self.data.get(key)?.as_str();
        let point = |key| self.data.get(key)?.as_vec2();
        let number = |key| self.data.get(key)?.as_f64();
        Some(match self.name.as_str() {
            SPAWNED => EventKind::Spawned,
            REMOVED => EventKind::Removed,
            TILES_CHANGED => {
                EventKind::TilesChanged { area: Rect { min: point("min")?, max: point("max")? } }
            }
            "state" => EventKind::State { from: text("from"), to: text("to")?, why: text("why")? },
            "arrived" => EventKind::Arrived { to: point("to") },
            "unreachable" => EventKind::Unreachable {
                to: point("to"),
                why: text("why"),
                gap: point("gap_from").zip(point("gap_to")),
            },
            "blocked" => EventKind::Blocked { to: point("to") },
            "bumped" => EventKind::Bumped {
                other: text("other")?,
                at: point("at")?,
                other_at: point("other_at")?,
            },
            "hit_wall" => EventKind::HitWall { at: point("at")? },
            "repathed" => EventKind::Repathed { at: point("at")?, length: number("length")? },
            "door_opened" => EventKind::DoorOpened { at: point("at")? },
            "link_entered" => EventKind::LinkEntered {
                from: point("from")?,
                to: point("to")?,
                kind: text("kind"),
            },
            "link_left" => {
                EventKind::LinkLeft { from: point("from")?, to: point("to")?, kind: text("kind") }
            }
            "heard" => EventKind::Heard {
                at: point("at")?,
                distance: number("distance")?,
                by: text("by"),
                data: self.data.get("data"),
            },
            "damaged" => EventKind::Damaged {
                amount: number("amount")?,
                health: number("health")?,
                by: text("by"),
                data: self.data.get("data"),
            },
            "died" => EventKind::Died { by: text("by") },
            "fell" => EventKind::Fell { at: point("at")? },
            "jumped" => EventKind::Jumped { at: point("at")? },
            "landed" => EventKind::Landed { at: point("at")?, speed: number("speed")? },
            "despawned" => EventKind::Despawned,
            "done" => EventKind::Done { state: text("state").unwrap_or_default() },
            "failed" => EventKind::Failed { state: text("state")? },
            "branch" => {
                EventKind::Branch { state: text("state")?, name: text("name")?, why: text("why")? }
            }
            "claimed" => EventKind::Claimed { place: point("what"), body: text("what") },
            "joined" => EventKind::Joined { flock: text("flock")? },
            "left" => EventKind::Left { flock: text("flock")? },
            "leader_elected" => EventKind::LeaderElected { leader: text("leader")? },
            "disorganised" => EventKind::Disorganised { leader: text("leader") },
            "emptied" => EventKind::Emptied,
            "flickered" => EventKind::Flickered { from: text("from")?, to: text("to")? },
            "stalled" => EventKind::Stalled { at: point("at")? },
            "log" => EventKind::Log { text: text("text")? },
            "script_error" => {
                EventKind::ScriptError { message: text("message")?, report: text("report")? }
            }
            "refused" => EventKind::Refused { input: self.data.get("input")?, why: text("why")? },
            _ => return None,
        })
    }
}
