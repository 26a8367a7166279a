//! A weighted combination of behaviours as plain data: what `npc:steer` is given.

use serde::{Deserialize, Serialize};

use super::forces::{self, Boid};
use super::tuning::{BRAKING, CROWDING_RADIUS, FLOCKING_RADIUS, RESPONSE};
use crate::math::Vec2;
use crate::motion::argument::{Argument, Arguments, OrderField, Target};
use crate::nav::{FlowField, NavGrid};
use crate::value::{Problem, Value};

/// The largest number that a script may give, which keeps every force finite.
const MOST: f32 = 1e6;

/// Turns what a script wrote for a place or a body into a target.
type Resolve<'a> = dyn FnMut(&Value) -> Result<Target, Problem> + 'a;

/// What shows a body the way to the target of its `follow_flow`.
#[derive(Clone, Copy)]
pub(crate) enum Flow<'a> {
    Field(&'a FlowField, &'a NavGrid),
    /// The next point of a path, and the pixels to go beyond it.
    Path {
        next: Vec2,
        beyond: f32,
    },
    /// There is no path, so it gets as near as it can in a straight line.
    Straight,
    /// The way has not been found yet.
    Wait,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Steering {
    parts: Vec<Part>,
    /// In px/s. `None`: the body's own.
    speed: Option<f32>,
    /// In px/s². `None`: enough to reach full speed in one response.
    max_force: Option<f32>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Part {
    kind: Kind,
    target: Option<Target>,
    weight: f32,
    radius: Option<f32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
enum Kind {
    Seek,
    Flee,
    Arrive,
    FollowFlow,
    Separation,
    Alignment,
    Cohesion,
}

/// Each behaviour's key, and the keys of its own table.
const KINDS: [(&str, Kind, &[&str]); 7] = [
    ("seek", Kind::Seek, &["target", "weight"]),
    ("flee", Kind::Flee, &["target", "weight", "radius"]),
    ("arrive", Kind::Arrive, &["target", "weight", "radius"]),
    ("follow_flow", Kind::FollowFlow, &["target", "weight"]),
    ("separation", Kind::Separation, &["weight", "radius"]),
    ("alignment", Kind::Alignment, &["weight", "radius"]),
    ("cohesion", Kind::Cohesion, &["weight", "radius"]),
];

impl Steering {
    /// Reads a table such as `{ arrive = "well", separation = 2, speed = 80 }`.
    pub fn from_value(value: &Value, resolve: &mut Resolve<'_>) -> Result<Self, Problem> {
        let example =
            r#"for instance { seek = "player", separation = { weight = 2, radius = 24 } }"#;
        let table = value.as_table().ok_or_else(|| {
            Problem::new(format!("steering is a table of behaviours, not {}", value.kind()))
                .help(example)
        })?;
        let mut parts = Vec::new();
        for (key, given) in table.iter() {
            if let Some(&(_, kind, keys)) = KINDS.iter().find(|(name, ..)| name == key) {
                let part = Part::read(key, kind, keys, given, resolve);
                parts.extend(part.map_err(|problem| problem.under(key.as_str()))?);
            } else if key != "speed" && key != "max_force" {
                let known = KINDS.iter().map(|kind| kind.0).chain(["speed", "max_force"]);
                return Err(Problem::unknown("steering key", key, known).under(key.as_str()));
            }
        }
        Ok(Self { parts, speed: number(value, "speed")?, max_force: number(value, "max_force")? })
    }

    /// The velocity that a body wants after `dt` more seconds. `me.max_speed` is the body's own
    /// speed, `neighbours` leaves it out, and `flow` leads to the [`flow_target`](Self::flow_target).
    pub fn velocity(
        &self,
        me: Boid,
        neighbours: &[Boid],
        locate: &dyn Fn(Target) -> Vec2,
        flow: Flow<'_>,
        dt: f32,
    ) -> Vec2 {
        let me = Boid { max_speed: self.top_speed(me.max_speed), ..me };
        let weighted = |part: &Part| (part.force(me, neighbours, locate, flow), part.weight);
        let max_force = self.max_force.unwrap_or(me.max_speed / RESPONSE);
        let force = forces::combine(self.parts.iter().map(weighted), max_force);
        // At a very low tick rate, a whole tick of force would overshoot what was wanted.
        forces::step(me, force, dt.min(RESPONSE)).velocity
    }

    /// The most that it asks of a body whose own speed is `own`.
    pub fn top_speed(&self, own: f32) -> f32 {
        self.speed.unwrap_or(own)
    }

    /// How far off, in pixels, a neighbour can matter. 0 if none does.
    pub fn neighbour_range(&self) -> f32 {
        self.parts.iter().map(Part::neighbour_range).fold(0.0, f32::max)
    }

    /// Where a flow field must lead, if it follows one.
    pub fn flow_target(&self) -> Option<Target> {
        self.parts.iter().find(|part| part.kind == Kind::FollowFlow)?.target
    }
}

/// Each behaviour's target goes under its key, with `KEY_weight` and `KEY_radius` beside it.
impl OrderField for Box<Steering> {
    fn write(&self, _: &'static str, put: &mut impl FnMut(&'static str, Argument)) {
        for part in &self.parts {
            let [target, weight, radius] = ARGUMENTS[part.kind as usize];
            if let Some(it) = part.target {
                it.write(target, put);
            }
            part.weight.write(weight, put);
            if let Some(it) = part.radius {
                it.write(radius, put);
            }
        }
        if let Some(it) = self.speed {
            it.write("speed", put);
        }
        if let Some(it) = self.max_force {
            it.write("max_force", put);
        }
    }

    fn read(_: &str, get: &Arguments<'_>) -> Option<Self> {
        let (mut kinds, mut parts) = (KINDS, Vec::new());
        // The order in which a script's table is read.
        kinds.sort_by_key(|(name, ..)| *name);
        for (_, kind, keys) in kinds {
            let [target, weight, radius] = ARGUMENTS[kind as usize];
            let Some(weight) = f32::read(weight, get) else { continue };
            let target =
                if keys.contains(&"target") { Some(Target::read(target, get)?) } else { None };
            parts.push(Part { kind, target, weight, radius: f32::read(radius, get) });
        }
        Some(Box::new(Steering {
            parts,
            speed: f32::read("speed", get),
            max_force: f32::read("max_force", get),
        }))
    }
}

macro_rules! argument_names {
    ($($name:literal),*) => { [$([$name, concat!($name, "_weight"), concat!($name, "_radius")]),*] };
}
/// By [`Kind`].
const ARGUMENTS: [[&str; 3]; 7] =
    argument_names!("seek", "flee", "arrive", "follow_flow", "separation", "alignment", "cohesion");

impl Part {
    /// `None` for a behaviour that is switched off.
    fn read(
        name: &str,
        kind: Kind,
        keys: &[&str],
        given: &Value,
        resolve: &mut Resolve<'_>,
    ) -> Result<Option<Self>, Problem> {
        let aims = keys.contains(&"target");
        let is_long_form =
            ["target", "weight", "radius"].iter().any(|key| given.get(key).is_some());
        let long_form = match given {
            Value::Bool(false) => return Ok(None),
            Value::Bool(true) if !aims => Value::table([("weight", 1.into())]),
            Value::Table(_) if is_long_form || !aims => given.clone(),
            _ if !aims && given.as_table().is_some() => given.clone(),
            _ => Value::table([(if aims { "target" } else { "weight" }, given.clone())]),
        };
        let mut written = long_form.as_table().into_iter().flat_map(|table| table.iter());
        if let Some((key, _)) = written.find(|(key, _)| !keys.contains(&key.as_str())) {
            return Err(Problem::unknown(&format!("`{name}` key"), key, keys));
        }
        let target = long_form.get("target").map(resolve).transpose()?;
        if aims && target.is_none() {
            return Err(Problem::new(format!("`{name}` has no `target`"))
                .help(format!(r#"write {name} = {{ target = "player", weight = 2 }}"#)));
        }
        let (weight, radius) = (number(&long_form, "weight")?, number(&long_form, "radius")?);
        Ok(Some(Self { kind, target, weight: weight.unwrap_or(1.0), radius }))
    }

    fn neighbour_range(&self) -> f32 {
        match self.kind {
            Kind::Separation => self.radius.unwrap_or(CROWDING_RADIUS),
            Kind::Alignment | Kind::Cohesion => self.radius.unwrap_or(FLOCKING_RADIUS),
            Kind::Seek | Kind::Flee | Kind::Arrive | Kind::FollowFlow => 0.0,
        }
    }

    fn force(
        &self,
        me: Boid,
        neighbours: &[Boid],
        locate: &dyn Fn(Target) -> Vec2,
        flow: Flow<'_>,
    ) -> Vec2 {
        let target = self.target.map_or(me.position, locate);
        let braking = me.max_speed * BRAKING;
        match self.kind {
            Kind::Seek => forces::seek(me, target),
            Kind::Flee => forces::flee(me, target, self.radius.unwrap_or(f32::INFINITY)),
            Kind::Arrive => forces::arrive(me, target, self.radius.unwrap_or(braking)),
            Kind::FollowFlow => match flow {
                Flow::Field(field, nav) => forces::follow_flow(me, field, nav),
                Flow::Path { next, beyond } => {
                    me.approach(next, me.position.distance(next) + beyond, braking)
                }
                Flow::Straight => forces::arrive(me, target, braking),
                Flow::Wait => forces::arrive(me, me.position, braking),
            },
            Kind::Separation => forces::separation(me, neighbours, self.neighbour_range()),
            Kind::Alignment => forces::alignment(me, neighbours, self.neighbour_range()),
            Kind::Cohesion => forces::cohesion(me, neighbours, self.neighbour_range()),
        }
    }
}

fn number(table: &Value, key: &str) -> Result<Option<f32>, Problem> {
    let read = |given: &Value| {
        let number = given.as_f64().map(|number| number as f32);
        number.filter(|number| (0.0..=MOST).contains(number)).ok_or_else(|| {
            Problem::new(format!("`{key}` is a number from 0 to {MOST}, not {given}")).under(key)
        })
    };
    table.get(key).map(read).transpose()
}
