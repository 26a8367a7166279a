//! Evaluates built-in conditions for one NPC, and keeps what is needed to explain the outcome.

use smallvec::SmallVec;

use super::operands::{About, Values};
use crate::script::Stage;
use crate::script::behaviour::{Condition, Test};
use crate::script::mind::Mind;
use crate::script::params;
use crate::value::{Problem, Value};
use crate::world::{Actor, Life, PLAYER, Subject};

/// A distance holds on up to this multiple while its row leads to the current state, so that a
/// body on the threshold does not make the state flicker.
const HYSTERESIS: f32 = 1.1;

/// Circles this many pixels apart count as touching, since bodies stop just short of each other.
const CONTACT: f32 = 2.0;

pub(in crate::script) struct Probe<'a> {
    pub(super) actor: Actor,
    /// Whether the row being tried leads to an active state.
    staying: bool,
    /// The level of the active state that the row names in `from`, if it names one.
    from: Option<usize>,
    /// With the player farther than this, every test of this row comes out the same until a param, the
    /// health or the state changes. Infinite if something else could change one.
    horizon: f32,
    /// The same for the rows before the one being tried.
    earlier_horizon: f32,
    asked_lua: bool,
    /// The outcome will not be acted on, and Lua must not be called.
    pub(super) rehearsing: bool,
    /// Those that speak for the row being tried.
    pub(super) readings: SmallVec<[Reading<'a>; 4]>,
}

/// What a test found. No test stands for a Lua function.
#[derive(Clone, Copy, Default)]
pub(in crate::script) struct Reading<'a> {
    pub test: Option<&'a Test>,
    pub outcome: bool,
    pub other: Option<Actor>,
    pub measured: f64,
    pub limit: f64,
}

impl<'a> Probe<'a> {
    pub fn new(actor: Actor) -> Self {
        Self {
            actor,
            staying: false,
            from: None,
            horizon: 0.0,
            earlier_horizon: 0.0,
            asked_lua: false,
            rehearsing: false,
            readings: SmallVec::new(),
        }
    }

    pub fn begin(&mut self, staying: bool, from: Option<usize>) {
        (self.staying, self.from) = (staying, from);
        self.earlier_horizon = self.earlier_horizon.max(std::mem::take(&mut self.horizon));
        self.readings.clear();
    }

    pub fn mark(&self) -> usize {
        self.readings.len()
    }

    pub fn forget_since(&mut self, mark: usize) {
        self.readings.truncate(mark);
    }

    pub fn asked_lua(&mut self) {
        (self.horizon, self.asked_lua) = (f32::INFINITY, true);
        self.readings.push(Reading::default());
    }

    pub fn has_asked_lua(&self) -> bool {
        self.asked_lua
    }

    /// Whether the row being tried depends on nothing but the params, the health and the state.
    pub fn is_constant(&self) -> bool {
        self.horizon == 0.0
    }

    /// The square of the horizon, with room for rounding.
    pub fn calm_beyond(&self) -> f32 {
        let horizon = self.horizon.max(self.earlier_horizon);
        horizon * horizon * 1.001
    }

    /// `wanted` is the outcome that would make the row match.
    pub fn test(
        &mut self,
        stage: &mut Stage,
        test: &'a Test,
        wanted: bool,
    ) -> Result<bool, Problem> {
        let mind = stage.mind(self.actor).ok_or_else(|| params::no_behaviour(PLAYER))?;
        let (reading, seen) = self.read(stage, &mind, test, wanted)?;
        drop(mind);
        if let Some((subject, other)) = seen {
            stage.world.remember(self.actor, &subject, other);
        }
        self.readings.push(reading);
        Ok(reading.outcome)
    }

    /// Also returns whom the NPC saw, for it to remember.
    pub fn read(
        &mut self,
        stage: &Stage,
        mind: &Mind,
        test: &'a Test,
        wanted: bool,
    ) -> Result<(Reading<'a>, Option<(Subject, Actor)>), Problem> {
        let (world, actor) = (&stage.world, self.actor);
        let values = Values { stage, mind, actor };
        let stretch =
            |nearer_is_wanted| if self.staying && nearer_is_wanted { HYSTERESIS } else { 1.0 };
        let blank = Reading { test: Some(test), ..Reading::default() };
        let compare = |measured: f64, limit: f64| Reading {
            outcome: measured < limit,
            measured,
            limit,
            ..blank
        };
        let found = |found: Option<(Option<Actor>, f32)>, limit: f32| Reading {
            other: found.and_then(|(other, _)| other),
            ..compare(found.map_or(f64::INFINITY, |(_, distance)| distance.into()), limit.into())
        };
        let (mut seen, entered) =
            (None, self.from.and_then(|level| mind.entered.get(level).copied()));
        let reading = match test {
            Test::Near { who, distance } => {
                let (about, limit) =
                    (values.about(who)?, values.number(distance)? as f32 * stretch(wanted));
                self.watch(&about, limit, stage);
                let near = found(about.find(stage, actor, limit, None), limit);
                // With no cone to go by, a body sees whoever is near and not behind a wall.
                let visible = |other: &Actor| {
                    !stage.behaviour(mind).looks
                        && world.in_view(actor, world.position(*other), 360.0)
                };
                if let (About::Bodies(subject), Some(other)) = (about, near.other.filter(visible)) {
                    seen = Some((subject, other));
                }
                near
            }
            Test::Touching { who } => {
                let (About::Bodies(subject), factor) = (values.about(who)?, stretch(wanted)) else {
                    return Err(Problem::new("when.touching needs a body, not a place"));
                };
                let reach = |radius: f32| (world.radius(actor) + radius + CONTACT) * factor;
                let touches = |other, distance| distance < reach(world.radius(other));
                let other =
                    world.nearest(actor, &subject, reach(world.motion.largest_radius()), touches);
                self.horizon = f32::INFINITY;
                found(other.map(|(other, distance)| (Some(other), distance)), f32::INFINITY)
            }
            Test::Sees { who, range, cone } | Test::UnseenFor { who, range, cone, .. } => {
                let (about, sees) = (values.about(who)?, matches!(test, Test::Sees { .. }));
                let range = values.number(range)? as f32 * stretch(wanted == sees);
                let sight = found(
                    about.find(stage, actor, range, Some(values.number(cone)? as f32)),
                    range,
                );
                self.watch(&about, range, stage);
                if let (About::Bodies(subject), Some(other)) = (&about, sight.other) {
                    seen = Some((subject.clone(), other));
                }
                match (test, &about) {
                    (Test::UnseenFor { seconds, .. }, About::Bodies(subject)) => {
                        // A row with a `from` has been watching only since that state began.
                        let born = entered.unwrap_or_else(|| world.get::<Life>(actor).born);
                        let last = world.last_seen(actor, subject).map_or(born, |(_, tick)| tick);
                        let unseen = self.lasted(stage, last, values.number(seconds)?, blank);
                        Reading { outcome: unseen.outcome && !sight.outcome, ..unseen }
                    }
                    (Test::UnseenFor { .. }, _) => {
                        return Err(Problem::new("when.unseen_for needs a body, not a place"));
                    }
                    _ => sight,
                }
            }
            Test::IsIn { who, area } => {
                let area = params::area(&*values.get(area)?, world)?;
                let inside = |body| area.contains(world.nav.grid(), world.position(body));
                let other = match who.as_ref().map(|who| values.about(who)).transpose()? {
                    None => Some(actor).filter(|actor| inside(*actor)),
                    Some(About::Bodies(subject)) => world
                        .nearest(actor, &subject, f32::INFINITY, |b, _| inside(b))
                        .map(|(b, _)| b),
                    Some(About::Point(_)) => {
                        return Err(Problem::new("when.is_in needs a body, then an area"));
                    }
                };
                self.horizon = f32::INFINITY;
                Reading { outcome: other.is_some(), other, ..blank }
            }
            Test::HealthBelow(amount) => {
                compare(world.get::<Life>(actor).health, values.number(amount)?)
            }
            Test::Below(left, right) => compare(values.number(left)?, values.number(right)?),
            Test::After(seconds) => {
                let entered = entered.or(mind.entered.last().copied()).unwrap_or(world.tick);
                self.lasted(stage, entered, values.number(seconds)?, blank)
            }
            Test::Param { slot, equals } => {
                let value = stage.param(actor.serial, mind, *slot)?;
                if mind.params.lent && matches!(*value, Value::List(_) | Value::Table(_)) {
                    self.horizon = f32::INFINITY;
                }
                Reading { outcome: matches(&value, equals), ..blank }
            }
            Test::Staying => Reading { outcome: self.staying, ..blank },
        };
        Ok((reading, seen))
    }

    /// The range and the cone of a condition's first look, unless the NPC's params or health rule
    /// the condition out before it gets that far.
    pub fn first_look(
        &mut self,
        stage: &Stage,
        mind: &Mind,
        condition: &'a Condition,
    ) -> Option<(f32, f32)> {
        let values = Values { stage, mind, actor: self.actor };
        match condition {
            Condition::Test(Test::Sees { range, cone, .. }) => {
                Some((values.number(range).ok()? as f32, values.number(cone).ok()? as f32))
            }
            Condition::All(parts) if parts.iter().any(|part| self.rules_out(stage, mind, part)) => {
                None
            }
            Condition::All(parts) | Condition::Any(parts) => {
                parts.iter().find_map(|part| self.first_look(stage, mind, part))
            }
            _ => None,
        }
    }

    fn rules_out(&mut self, stage: &Stage, mind: &Mind, condition: &'a Condition) -> bool {
        match condition {
            Condition::Any(parts) => parts.iter().all(|part| self.rules_out(stage, mind, part)),
            Condition::Test(
                test @ (Test::Param { .. } | Test::Below(..) | Test::HealthBelow(_)),
            ) => self.read(stage, mind, test, true).is_ok_and(|(reading, _)| !reading.outcome),
            _ => false,
        }
    }

    fn lasted(
        &mut self,
        stage: &Stage,
        since: u32,
        seconds: f64,
        blank: Reading<'a>,
    ) -> Reading<'a> {
        self.horizon = f32::INFINITY;
        let outcome = stage.world.tick.saturating_sub(since) >= stage.world.ticks(seconds);
        Reading { outcome, limit: seconds, ..blank }
    }

    /// Notes that a test depends on what lies within `range`.
    fn watch(&mut self, about: &About, range: f32, stage: &Stage) {
        let is_player = matches!(about, About::Bodies(Subject::Player));
        let beyond = |player| {
            stage.world.position(player).distance(stage.world.position(self.actor)) >= range
        };
        let quiet = range <= 0.0 || (is_player && stage.world.roster.player().is_none_or(beyond));
        self.horizon = self.horizon.max(if quiet { range } else { f32::INFINITY });
    }
}

/// With nothing to equal, whether the value is set.
fn matches(value: &Value, equals: &Value) -> bool {
    match (equals, value) {
        (Value::Nil, Value::Nil | Value::Bool(false)) => false,
        (Value::Nil, _) => {
            value.as_f64() != Some(0.0)
                && value.as_str() != Some("")
                && value.as_list() != Some(&[])
        }
        _ => equals == value || (equals.as_f64().is_some() && equals.as_f64() == value.as_f64()),
    }
}
