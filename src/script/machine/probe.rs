//! Evaluates built-in conditions for one NPC, and keeps what is needed to explain the outcome.

use smallvec::SmallVec;

use crate::math::Vec2;
use crate::script::Stage;
use crate::script::behaviour::{Condition, Operand, Test};
use crate::script::mind::Mind;
use crate::script::params;
use crate::value::{Name, Problem, Value};
use crate::world::{Actor, Gaze, Life, PLAYER, Subject, input::fields};

/// A distance holds on up to this multiple while its row leads to the current state, so that a
/// body on the threshold does not make the state flicker.
const HYSTERESIS: f32 = 1.1;

/// Circles this many pixels apart count as touching, since bodies stop just short of each other.
const CONTACT: f32 = 2.0;

pub(in crate::script) struct Probe<'a> {
    actor: Actor,
    /// Whether the row being tried leads to an active state.
    staying: bool,
    /// With the player farther than this, every test of this row comes out the same until a param, the
    /// health or the state changes. Infinite if something else could change one.
    horizon: f32,
    /// The same for the rows before the one being tried.
    earlier_horizon: f32,
    asked_lua: bool,
    /// Those that speak for the row being tried.
    readings: SmallVec<[Reading<'a>; 4]>,
}

/// What a test found. No test stands for a Lua function.
#[derive(Clone, Copy, Default)]
pub(in crate::script) struct Reading<'a> {
    test: Option<&'a Test>,
    outcome: bool,
    other: Option<Actor>,
    measured: f64,
    limit: f64,
}

/// Whom or what a test is about.
enum About {
    Bodies(Subject),
    Point(Vec2),
}

impl<'a> Probe<'a> {
    pub fn new(actor: Actor) -> Self {
        Self {
            actor,
            staying: false,
            horizon: 0.0,
            earlier_horizon: 0.0,
            asked_lua: false,
            readings: SmallVec::new(),
        }
    }

    pub fn begin(&mut self, staying: bool) {
        self.staying = staying;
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
        let mut seen = None;
        let reading = match test {
            Test::Near { who, distance } => {
                let (about, limit) =
                    (values.about(who)?, values.number(distance)? as f32 * stretch(wanted));
                self.watch(&about, limit, stage);
                found(about.find(stage, actor, limit, None), limit)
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
                        let born = world.get::<Life>(actor).born;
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
                let entered = mind.entered.last().copied().unwrap_or(world.tick);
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

    /// Why the row that was tried last matched: `hostile, sees player at 94 px < 160`.
    pub fn explain(&self, stage: &Stage, event: Option<&Name>) -> Name {
        let event = event.map(|event| format!("on {event}"));
        let mind = stage.mind(self.actor);
        let values = mind.as_ref().map(|mind| Values { stage, mind, actor: self.actor });
        let words = |reading: &Reading| reading.words(values.as_ref()?);
        let reasons: Vec<String> =
            event.into_iter().chain(self.readings.iter().filter_map(words)).collect();
        match (reasons.is_empty(), self.readings.is_empty()) {
            (false, _) => reasons.join(", ").into(),
            (true, true) => Name::new_static("no earlier row applies"),
            (true, false) => Name::new_static("its condition holds"),
        }
    }
}

impl Reading<'_> {
    pub fn holds(&self) -> bool {
        self.outcome
    }

    /// `None` for what would only clutter the explanation, such as a param that is not set.
    fn words(&self, values: &Values<'_>) -> Option<String> {
        let Self { test, outcome, other, measured, limit } = *self;
        let behaviour = values.stage.behaviour(values.mind);
        let name = |slot: &u16| &behaviour.params[usize::from(*slot)].name;
        let show = |operand| {
            let value = values.get(operand).unwrap_or_default();
            value
                .get("tag")
                .unwrap_or(&value)
                .as_str()
                .map_or_else(|| value.to_string(), str::to_owned)
        };
        let whom =
            |who| other.map_or_else(|| show(who), |o| values.stage.world.roster.id(o).to_string());
        let under = if limit.is_finite() { format!(" < {}", limit.round()) } else { String::new() };
        let (at, not) =
            (format!("at {} px{under}", measured.floor()), if outcome { "" } else { "not " });
        Some(match (test?, outcome) {
            (Test::Near { who, .. }, true) => format!("{} {at}", whom(who)),
            (Test::Near { who, .. }, false) => {
                format!("{} not within {} px", whom(who), limit.round())
            }
            (Test::Touching { who }, _) => format!("{not}touching {}", whom(who)),
            (Test::Sees { who, .. }, true) => format!("sees {} {at}", whom(who)),
            (Test::Sees { who, .. }, false) => format!("does not see {}", whom(who)),
            (Test::UnseenFor { who, .. }, true) => format!("{} unseen for {limit} s", whom(who)),
            (Test::UnseenFor { who, .. }, false) => {
                format!("{} seen in the last {limit} s", whom(who))
            }
            (Test::IsIn { who: None, area }, _) => format!("{not}in {}", show(area)),
            (Test::IsIn { who: Some(who), area }, _) => {
                format!("{} {not}in {}", whom(who), show(area))
            }
            (Test::HealthBelow(_), _) => format!("health {measured} {not}< {limit}"),
            (Test::Below(Operand::Param(slot), _), _) => {
                format!("{} {measured} {not}< {limit}", name(slot))
            }
            (Test::Below(..), _) => format!("{measured} {not}< {limit}"),
            (Test::After(_), _) => {
                format!("{} {limit} s", if outcome { "after" } else { "before" })
            }
            (Test::Param { slot, equals: Value::Nil }, true) => {
                let is_flag = values.mind.params.get(behaviour, *slot).as_bool().is_some();
                format!("{}{}", if is_flag { "" } else { "has " }, name(slot))
            }
            (Test::Param { equals: Value::Nil, .. }, false) | (Test::Staying, _) => return None,
            (Test::Param { slot, equals }, _) => format!("{} is {not}{equals}", name(slot)),
        })
    }
}

impl About {
    /// The nearest under `range` away, and in sight if a cone is given.
    fn find(
        &self,
        stage: &Stage,
        actor: Actor,
        range: f32,
        cone: Option<f32>,
    ) -> Option<(Option<Actor>, f32)> {
        let world = &stage.world;
        let body = match (self, cone) {
            (Self::Point(point), _) => {
                let distance = world.position(actor).distance(*point);
                let found =
                    distance < range && cone.is_none_or(|cone| world.in_view(actor, *point, cone));
                return found.then_some((None, distance));
            }
            (Self::Bodies(subject), Some(cone)) => world.spot(actor, subject, Gaze { range, cone }),
            (Self::Bodies(subject), None) => world.nearest(actor, subject, range, |_, _| true),
        };
        body.map(|(other, distance)| (Some(other), distance))
    }
}

/// Gives operands their values for one NPC.
struct Values<'a> {
    stage: &'a Stage,
    mind: &'a Mind,
    actor: Actor,
}

impl<'a> Values<'a> {
    #[inline]
    fn get(&self, operand: &'a Operand) -> Result<std::borrow::Cow<'a, Value>, Problem> {
        match operand {
            Operand::Fixed(value) => Ok(std::borrow::Cow::Borrowed(value)),
            Operand::Param(slot) => self.stage.param(self.actor.serial, self.mind, *slot),
        }
    }

    /// A param that is not set counts as 0.
    #[inline]
    fn number(&self, operand: &'a Operand) -> Result<f64, Problem> {
        match &*self.get(operand)? {
            Value::Nil | Value::Bool(false) => Ok(0.0),
            value => fields::number(value),
        }
    }

    /// A name means a body if there is one, else a place if there is one, else an absent body.
    #[inline]
    fn about(&self, operand: &'a Operand) -> Result<About, Problem> {
        let (value, world) = (self.get(operand)?, &self.stage.world);
        Ok(match &*value {
            Value::Text(id) | Value::Body(id) if id == PLAYER => About::Bodies(Subject::Player),
            Value::Text(id) | Value::Body(id) => match world.map.places.named.get(id) {
                Some(place) if world.roster.by_id(id).is_none() => About::Point(place.point),
                _ => About::Bodies(Subject::Id(id.clone())),
            },
            Value::Nil | Value::Bool(false) => About::Bodies(Subject::Id(Name::default())),
            other => match other.get("tag") {
                Some(tag) => About::Bodies(Subject::Tag(fields::name(tag)?)),
                None => About::Point(world.map.places.point(&crate::Place::from_value(other)?)?),
            },
        })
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
