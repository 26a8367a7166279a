//! Giving standing orders, and turning what came of them into events.

use serde::{Deserialize, Serialize};

use super::{Actor, Life, Serial, World};
use crate::math::Vec2;
use crate::motion::steering::Steering;
use crate::motion::{MotionEvent, Order, Slot, Status, Target};
use crate::value::Value;

/// Who gave an order, which decides when it is cancelled.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Giver {
    #[default]
    Input,
    /// The state so many levels in from the outermost.
    State(u8),
}

impl Giver {
    /// Whether leaving the state at `depth` cancels its order.
    pub(super) fn is_within(self, depth: u8) -> bool {
        depth == 0 || matches!(self, Self::State(level) if level >= depth)
    }
}

/// Component: what motion does not keep about a body's latest order.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Errand {
    pub giver: Giver,
    /// Set if it was a walk, even after that has ended.
    walk: Option<Walk>,
    ending: Option<Ending>,
    /// Whether it may have been told to keep facing something since.
    pub stares: bool,
    /// How many of its orders have been cancelled, or overruled by an input.
    pub cancelled: u32,
}

impl Errand {
    /// A script that heard how its last order ended would replace an input's with its next.
    fn overrule(&mut self, giver: Giver) {
        self.cancelled = self.cancelled.wrapping_add(u32::from(giver == Giver::Input));
    }
}

/// A `go_to`, as it was asked for.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Walk {
    pub to: Vec2,
    pub reach: f32,
    /// With none, the body's own.
    pub speed: Option<f32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
enum Ending {
    Arrived,
    Blocked,
    /// As the map was at this revision.
    Unreachable(u32),
}

/// An order that names bodies by serial, so that it can be put aside. Stored in saves: add
/// variants at the end only.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum StandingOrder {
    Stand,
    GoTo {
        to: Vec2,
        reach: f32,
        speed: f32,
    },
    Follow {
        who: Serial,
        reach: f32,
        speed: f32,
    },
    Flee {
        from: Mark,
        distance: f32,
        speed: f32,
    },
    KeepAway {
        from: Mark,
        distance: f32,
        speed: f32,
    },
    Move {
        velocity: Vec2,
    },
    Pace {
        speed: f32,
    },
    Drive {
        speed: f32,
    },
    /// With what each of its targets stands for.
    Steer(Box<Steering>, Vec<Mark>),
}

/// A [`Target`] that names a body by serial.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Mark {
    Point(Vec2),
    Body(Serial),
}

impl World {
    /// Any order but a walk.
    pub fn order(&mut self, actor: Actor, order: Order, giver: Giver) {
        let Some(slot) = actor.slot else { return };
        let errand = self.get_mut::<Errand>(actor);
        (errand.giver, errand.walk, errand.ending) = (giver, None, None);
        errand.overrule(giver);
        self.motion.set_order(slot, order);
    }

    /// Sends a body somewhere, facing the way it walks. Returns whether that changed anything.
    ///
    /// One who `persists` asks for the same again and again, so for them a walk that has arrived,
    /// or that found no path on the map as it still is, does not start again.
    #[inline]
    pub fn walk(&mut self, actor: Actor, walk: Walk, giver: Giver, persists: bool) -> bool {
        let (Some(slot), revision) = (actor.slot, self.nav.revision() as u32) else {
            return false;
        };
        let errand = self.get_mut::<Errand>(actor);
        let settled = |ending| ending == Ending::Arrived || ending == Ending::Unreachable(revision);
        let same =
            errand.walk == Some(walk) && errand.ending.is_none_or(|e| persists && settled(e));
        let stared = errand.stares && !(same && errand.ending.is_some());
        (errand.giver, errand.stares) = (giver, errand.stares && !stared);
        if !same {
            (errand.walk, errand.ending) = (Some(walk), None);
            errand.overrule(giver);
            let speed = walk.speed.unwrap_or_else(|| self.motion.definition(slot).speed);
            self.motion.set_order(slot, Order::GoTo { to: walk.to, reach: walk.reach, speed });
        }
        if stared {
            self.motion.face(slot, None);
        }
        !same
    }

    /// Call after moving a body by other means than its order, so that it walks back if asked to.
    pub fn displaced(&mut self, actor: Actor) {
        let errand = self.get_mut::<Errand>(actor);
        errand.walk = errand.walk.filter(|_| errand.ending.is_none());
    }

    pub fn jump(&mut self, slot: Slot, speed: Option<f32>) {
        /// How many tiles high a jump goes if it names no speed.
        const HEIGHT: f32 = 2.5;
        let usual =
            (2.0 * self.gravity.unwrap_or(0.0) * HEIGHT * self.map.places.tile_size.y).sqrt();
        self.motion.jump(slot, speed.unwrap_or(usual));
    }

    /// Stops a body whose order came from the state at `depth` or one inside it, and drops the
    /// order's undelivered events. An input's order counts as the outermost state's.
    pub fn cancel_order(&mut self, actor: Actor, depth: u8) -> bool {
        let Some(slot) = actor.slot else {
            return self.cancel_task(actor, depth);
        };
        let errand = self.get_mut::<Errand>(actor);
        let owned = errand.giver.is_within(depth);
        if owned {
            *errand = Errand { cancelled: errand.cancelled.wrapping_add(1), ..Errand::default() };
            self.motion.set_order(slot, Order::Stand);
            self.motion.face(slot, None);
        }
        owned
    }

    /// Tells each body that stood at its post, and has been moved off it by something other than
    /// an order.
    pub fn report_displacements(&mut self) {
        /// In px, and in ticks between checks.
        const AT_POST: f32 = 1.0;
        const INTERVAL: u32 = 32;
        if !self.tick.is_multiple_of(INTERVAL) || self.gravity.is_some() {
            return;
        }
        let mut posts = self.ecs.view_mut::<&mut super::Post>();
        for &actor in self.roster.all() {
            let (Some(slot), Some(post)) = (actor.slot, posts.get_mut(actor.entity)) else {
                continue;
            };
            let there = self.motion.position(slot).distance_squared(post.at) <= AT_POST * AT_POST;
            if there || (post.manned && self.motion.status(slot) != Status::GivingWay) {
                post.manned = there;
                if !there && *self.motion.order(slot) == Order::Stand {
                    self.journal.send(actor, crate::Name::new_static("displaced"), Value::Nil);
                }
            }
        }
    }

    /// Turns motion's events into the world's. They are about each body's latest order, so this
    /// must come before any script can give another.
    pub fn report_motion(&mut self) {
        let events: Vec<MotionEvent> = self.motion.drain_events().collect();
        for event in events {
            self.report_one(event);
        }
    }

    fn report_one(&mut self, event: MotionEvent) -> Option<()> {
        let at = |world: &Self, slot| Value::from(world.motion.position(slot));
        match event {
            MotionEvent::Arrived(who) => self.end_walk(self.roster.by_slot(who)?, Ending::Arrived),
            MotionEvent::Blocked(who) => self.end_walk(self.roster.by_slot(who)?, Ending::Blocked),
            MotionEvent::Unreachable(who) => self.report_unreachable(self.roster.by_slot(who)?),
            MotionEvent::Bumped { who, other } => {
                let id = self.roster.id(self.roster.by_slot(other)?).clone();
                let data =
                    [("at", at(self, who)), ("other", id.into()), ("other_at", at(self, other))];
                self.report(self.roster.by_slot(who)?, "bumped", data);
            }
            MotionEvent::Repathed { who, length } => {
                let data = Value::table([("at", at(self, who)), ("length", length.into())]);
                self.report_on_order(self.roster.by_slot(who)?, "repathed", data);
            }
            MotionEvent::DoorOpened { who, cell } => {
                self.note_tile(cell);
                let door = self.nav.grid().centre(cell);
                self.report(self.roster.by_slot(who)?, "door_opened", [("at", door.into())]);
            }
            MotionEvent::Fell(who) => {
                let actor = self.roster.by_slot(who)?;
                if !self.get::<Life>(actor).leaving {
                    self.report(actor, "fell", [("at", at(self, who))]);
                    self.dismiss(actor);
                }
            }
        }
        Some(())
    }

    pub fn report_unreachable(&mut self, actor: Actor) {
        self.end_walk(actor, Ending::Unreachable(self.nav.revision() as u32));
    }

    fn end_walk(&mut self, actor: Actor, ending: Ending) {
        let errand = self.get_mut::<Errand>(actor);
        errand.ending = Some(ending);
        let how = match ending {
            Ending::Arrived => "arrived",
            Ending::Blocked => "blocked",
            Ending::Unreachable(_) => "unreachable",
        };
        let input = (errand.giver == Giver::Input).then_some(("input", true.into()));
        let data =
            Value::table(input.into_iter().chain(errand.walk.map(|walk| ("to", walk.to.into()))));
        self.report_on_order(actor, how, data);
    }

    pub(super) fn mark(&self, target: Target) -> Option<Mark> {
        Some(match target {
            Target::Point(point) => Mark::Point(point),
            Target::Body(slot) => Mark::Body(self.roster.by_slot(slot)?.serial),
        })
    }

    pub(super) fn target(&self, mark: Mark) -> Option<Target> {
        Some(match mark {
            Mark::Point(point) => Target::Point(point),
            Mark::Body(serial) => Target::Body(self.roster.by_serial(serial)?.slot?),
        })
    }

    pub fn standing_order(&self, slot: Slot) -> StandingOrder {
        let convert = || {
            Some(match *self.motion.order(slot) {
                Order::Stand => StandingOrder::Stand,
                Order::GoTo { to, reach, speed } => StandingOrder::GoTo { to, reach, speed },
                Order::Follow { who, reach, speed } => {
                    StandingOrder::Follow { who: self.roster.by_slot(who)?.serial, reach, speed }
                }
                Order::Flee { from, distance, speed } => {
                    StandingOrder::Flee { from: self.mark(from)?, distance, speed }
                }
                Order::KeepAway { from, distance, speed } => {
                    StandingOrder::KeepAway { from: self.mark(from)?, distance, speed }
                }
                Order::Move { velocity } => StandingOrder::Move { velocity },
                Order::Pace { speed } => StandingOrder::Pace { speed },
                Order::Drive { speed } => StandingOrder::Drive { speed },
                Order::Steer { ref steering } => {
                    let marks = steering.targets().map(|target| self.mark(target));
                    StandingOrder::Steer(steering.clone(), marks.collect::<Option<_>>()?)
                }
            })
        };
        convert().unwrap_or(StandingOrder::Stand)
    }

    /// Gives an order again. One about a body that has gone becomes standing still.
    pub fn restore_order(&mut self, slot: Slot, order: &StandingOrder) {
        let convert = || {
            Some(match *order {
                StandingOrder::Stand => Order::Stand,
                StandingOrder::GoTo { to, reach, speed } => Order::GoTo { to, reach, speed },
                StandingOrder::Follow { who, reach, speed } => {
                    Order::Follow { who: self.roster.by_serial(who)?.slot?, reach, speed }
                }
                StandingOrder::Flee { from, distance, speed } => {
                    Order::Flee { from: self.target(from)?, distance, speed }
                }
                StandingOrder::KeepAway { from, distance, speed } => {
                    Order::KeepAway { from: self.target(from)?, distance, speed }
                }
                StandingOrder::Move { velocity } => Order::Move { velocity },
                StandingOrder::Pace { speed } => Order::Pace { speed },
                StandingOrder::Drive { speed } => Order::Drive { speed },
                StandingOrder::Steer(ref steering, ref marks) => {
                    let (mut steering, mut marks) = (steering.clone(), marks.iter());
                    for target in steering.targets_mut() {
                        *target = self.target(*marks.next()?)?;
                    }
                    Order::Steer { steering }
                }
            })
        };
        let order = convert().unwrap_or_default();
        self.motion.set_order(slot, order);
    }

    /// The name of the call that gave a body's order, or `None` if it has none.
    pub fn order_name(&self, slot: Slot) -> Option<&'static str> {
        Some(match self.motion.order(slot) {
            Order::Stand => return None,
            Order::GoTo { .. } => "go_to",
            Order::Follow { .. } => "follow",
            Order::Flee { .. } => "flee_from",
            Order::KeepAway { .. } => "keep_away",
            Order::Move { .. } => "move",
            Order::Steer { .. } => "steer",
            Order::Pace { .. } => "pace",
            Order::Drive { .. } => "flock",
        })
    }

    /// A body's order in words, for people.
    pub fn describe_order(&self, slot: Slot) -> String {
        let target = |target| match target {
            Target::Point(Vec2 { x, y }) => format!("[{x}, {y}]"),
            Target::Body(m) => self.roster.by_slot(m).map_or("", |a| self.roster.id(a)).to_owned(),
        };
        let name = self.order_name(slot).unwrap_or("none");
        let (what, within, speed) = match *self.motion.order(slot) {
            Order::GoTo { to, reach, speed } => (Target::Point(to), reach, speed),
            Order::Follow { who, reach, speed } => (Target::Body(who), reach, speed),
            Order::Flee { from, distance, speed } | Order::KeepAway { from, distance, speed } => {
                (from, distance, speed)
            }
            Order::Move { velocity } => {
                return format!("{name} {}", target(Target::Point(velocity)));
            }
            Order::Pace { speed } | Order::Drive { speed } => {
                return format!("{name} at {speed} px/s");
            }
            _ => return name.to_owned(),
        };
        let within = if within > 0.0 { format!(", to {within} px") } else { String::new() };
        format!("{name} {} at {speed} px/s{within}", target(what))
    }
}
