//! Conditions on where bodies are.

use super::built_in::{BuiltIn, Npc, Outcome, Reading};
use super::operand::{About, Arguments, Operand};
use super::validity::Validity;
use crate::behaviour::params::{Declarations, ParamView};
use crate::value::{Problem, Value};
use crate::world::senses::{self, CONTACT, ViewCone};
use crate::world::{Actor, Life, Subject, areas};

pub(super) struct Near {
    who: Operand,
    distance: Operand,
}

impl BuiltIn for Near {
    fn read(arguments: &mut Arguments<'_>) -> Result<Self, Problem> {
        Ok(Self { who: arguments.who(0)?, distance: arguments.number(1)? })
    }

    fn describe(&self, params: &Declarations) -> String {
        format!("{}{}", self.who.describe(params), within(&self.distance, params))
    }

    fn evaluate(&self, npc: &Npc<'_>) -> Result<Outcome, Problem> {
        let (world, about) = (npc.world, self.who.about(&npc.params)?);
        let limit = self.distance.number(&npc.params)? as f32 * npc.stretch(true);
        let validity = validity(npc, &about, limit);
        let subject = match about {
            About::Bodies(subject) => subject,
            About::Point(point) => {
                let distance = world.position(npc.actor).distance(point);
                return Ok(Reading::below(distance.into(), limit.into()).valid(validity));
            }
        };
        let reading = found(senses::nearest(world, npc.actor, &subject, limit, |_, _| true), limit);
        // In a behaviour that never looks, a body sees whoever is near and not behind a wall.
        let visible = |other: &Actor| {
            let cone = ViewCone { range: limit, ..ViewCone::ALL };
            !npc.looks && senses::sees_body(world, npc.nav, npc.actor, *other, cone)
        };
        Ok(Outcome {
            reading,
            validity,
            seen: reading.other.filter(visible).map(|other| (subject, other)),
        })
    }

    fn explain(&self, params: &ParamView<'_>, reading: &Reading) -> Option<String> {
        let whom = whom(&self.who, params, reading);
        Some(if reading.holds {
            format!("{whom} {}", at_distance(reading))
        } else {
            format!("{whom} not within {} px", reading.limit.round())
        })
    }
}

pub(super) struct Touching(Operand);

impl BuiltIn for Touching {
    fn read(arguments: &mut Arguments<'_>) -> Result<Self, Problem> {
        arguments.who(0).map(Self)
    }

    fn describe(&self, params: &Declarations) -> String {
        format!("touching {}", self.0.describe(params))
    }

    fn evaluate(&self, npc: &Npc<'_>) -> Result<Outcome, Problem> {
        let (world, subject) =
            (npc.world, bodies(&self.0, npc, "when.touching needs a body, not a place")?);
        let reach = |radius: f32| (world.radius(npc.actor) + radius + CONTACT) * npc.stretch(true);
        let touches = |other, distance| distance < reach(world.radius(other));
        let other = senses::nearest(
            world,
            npc.actor,
            &subject,
            reach(world.motion.largest_radius()),
            touches,
        );
        Ok(found(other, f32::INFINITY).valid(Validity::THIS_TICK))
    }

    fn explain(&self, params: &ParamView<'_>, reading: &Reading) -> Option<String> {
        Some(format!("{}touching {}", reading.not(), whom(&self.0, params, reading)))
    }
}

pub(super) struct Sees {
    who: Operand,
    range: Operand,
    angle: Operand,
}

impl Sees {
    /// The range is argument `index`, and the angle follows it.
    fn read_at(arguments: &mut Arguments<'_>, index: usize) -> Result<Self, Problem> {
        let who = arguments.who(0)?;
        Ok(Self {
            who,
            range: arguments.number_or(index, f64::INFINITY)?,
            angle: arguments.number_or(index + 1, 360.0)?,
        })
    }

    fn cone(&self, params: &ParamView<'_>, stretch: f32) -> Result<ViewCone, Problem> {
        Ok(ViewCone {
            range: self.range.number(params)? as f32 * stretch,
            angle: self.angle.number(params)? as f32,
        })
    }

    #[inline]
    fn look(&self, npc: &Npc<'_>, about: About, stretch: f32) -> Result<Outcome, Problem> {
        let cone = self.cone(&npc.params, stretch)?;
        let validity = validity(npc, &about, cone.range);
        Ok(match about {
            About::Bodies(subject) => {
                let seen = senses::sees(npc.world, npc.nav, npc.actor, &subject, cone);
                // One that is seen only by touch is past the range that its visibility gives.
                let scaled = seen.and_then(|(other, distance)| {
                    Some(cone.range * npc.world.visibility(other)).filter(|limit| distance < *limit)
                });
                let reading = found(seen, scaled.unwrap_or(cone.range));
                Outcome { reading, validity, seen: reading.other.map(|other| (subject, other)) }
            }
            About::Point(point) => {
                let distance = senses::sees_point(npc.world, npc.nav, npc.actor, point, cone);
                Reading::below(distance.map_or(f64::INFINITY, f64::from), cone.range.into())
                    .valid(validity)
            }
        })
    }
}

impl BuiltIn for Sees {
    fn read(arguments: &mut Arguments<'_>) -> Result<Self, Problem> {
        Self::read_at(arguments, 1)
    }

    fn describe(&self, params: &Declarations) -> String {
        format!("sees {}{}", self.who.describe(params), within(&self.range, params))
    }

    fn evaluate(&self, npc: &Npc<'_>) -> Result<Outcome, Problem> {
        self.look(npc, self.who.about(&npc.params)?, npc.stretch(true))
    }

    fn explain(&self, params: &ParamView<'_>, reading: &Reading) -> Option<String> {
        let whom = whom(&self.who, params, reading);
        Some(if reading.holds {
            format!("sees {whom} {}", at_distance(reading))
        } else {
            format!("does not see {whom}")
        })
    }

    fn looks(&self) -> bool {
        true
    }

    #[cfg(feature = "cli")]
    fn view_cone(&self, params: &ParamView<'_>) -> Option<ViewCone> {
        self.cone(params, 1.0).ok()
    }
}

pub(super) struct UnseenFor {
    sees: Sees,
    seconds: Operand,
}

impl BuiltIn for UnseenFor {
    #[cfg(feature = "cli")]
    fn view_cone(&self, params: &ParamView<'_>) -> Option<ViewCone> {
        self.sees.view_cone(params)
    }

    fn read(arguments: &mut Arguments<'_>) -> Result<Self, Problem> {
        Ok(Self { sees: Sees::read_at(arguments, 2)?, seconds: arguments.number(1)? })
    }

    fn describe(&self, params: &Declarations) -> String {
        format!("{} unseen for {} s", self.sees.who.describe(params), self.seconds.describe(params))
    }

    fn evaluate(&self, npc: &Npc<'_>) -> Result<Outcome, Problem> {
        let subject = bodies(&self.sees.who, npc, "when.unseen_for needs a body, not a place")?;
        // A transition with a `from` has been watching only since that state began.
        let began = npc.entered_from.unwrap_or_else(|| npc.world.get::<Life>(npc.actor).born);
        let since =
            senses::last_seen(npc.world, npc.actor, &subject).map_or(began, |(_, tick)| tick);
        let sight = self.sees.look(npc, About::Bodies(subject), npc.stretch(false))?;
        let mut reading = Reading::lasted(npc.world, since, self.seconds.number(&npc.params)?);
        reading.holds &= !sight.reading.holds;
        Ok(Outcome { reading, validity: Validity::THIS_TICK, seen: sight.seen })
    }

    fn explain(&self, params: &ParamView<'_>, reading: &Reading) -> Option<String> {
        let how = if reading.holds { "unseen for" } else { "seen in the last" };
        Some(format!("{} {how} {} s", self.sees.who.show(params), reading.limit))
    }

    fn looks(&self) -> bool {
        true
    }
}

pub(super) struct IsIn {
    /// With none, the NPC itself.
    who: Option<Operand>,
    area: Operand,
}

impl BuiltIn for IsIn {
    fn read(arguments: &mut Arguments<'_>) -> Result<Self, Problem> {
        let who = (arguments.count() > 1).then(|| arguments.who(0)).transpose()?;
        Ok(Self { area: arguments.area(who.is_some().into())?, who })
    }

    fn describe(&self, params: &Declarations) -> String {
        let who = self.who.as_ref().map(|who| who.describe(params) + " ").unwrap_or_default();
        format!("{who}in {}", self.area.describe(params))
    }

    fn evaluate(&self, npc: &Npc<'_>) -> Result<Outcome, Problem> {
        let world = npc.world;
        let area = self.area.value(&npc.params)?;
        if *area == Value::Nil {
            return Ok(Reading::of(false).valid(Validity::THIS_TICK));
        }
        let area = areas::read(&area, &world.map)?;
        let inside = |body| area.contains(&world.map.grid, world.position(body));
        let other = match &self.who {
            None => Some(npc.actor).filter(|actor| inside(*actor)),
            Some(who) => {
                let subject = bodies(who, npc, "when.is_in needs a body, then an area")?;
                senses::nearest_in(world, npc.actor, &subject, &area)
            }
        };
        Ok(Reading { other, ..Reading::of(other.is_some()) }.valid(Validity::THIS_TICK))
    }

    fn explain(&self, params: &ParamView<'_>, reading: &Reading) -> Option<String> {
        let who = self.who.as_ref().map(|who| whom(who, params, reading) + " ").unwrap_or_default();
        Some(format!("{who}{}in {}", reading.not(), self.area.show(params)))
    }
}

fn bodies(who: &Operand, npc: &Npc<'_>, if_a_place: &str) -> Result<Subject, Problem> {
    match who.about(&npc.params)? {
        About::Bodies(subject) => Ok(subject),
        About::Point(_) => Err(Problem::new(if_a_place)),
    }
}

/// The reading of a search that ended at `limit`.
fn found(body: Option<(Actor, f32)>, limit: f32) -> Reading {
    let distance = body.map_or(f64::INFINITY, |(_, distance)| distance.into());
    Reading { other: body.map(|(other, _)| other), ..Reading::below(distance, limit.into()) }
}

/// Of a condition on what lies within `range`.
fn validity(npc: &Npc<'_>, about: &About, range: f32) -> Validity {
    let world = npc.world;
    let is_beyond = |&player: &Actor| {
        let distance = world.position(player).distance(world.position(npc.actor));
        distance >= range * world.visibility(player).max(1.0)
    };
    let is_about_player = matches!(about, About::Bodies(Subject::Player));
    if range <= 0.0 || (is_about_player && world.roster.players().iter().all(is_beyond)) {
        Validity::while_player_is_beyond(range)
    } else {
        Validity::THIS_TICK
    }
}

fn within(range: &Operand, params: &Declarations) -> String {
    match range {
        Operand::Fixed(Value::Float(range)) if range.is_infinite() => String::new(),
        _ => format!(" within {}", range.describe(params)),
    }
}

/// The body that was found, or else what was looked for.
fn whom(who: &Operand, params: &ParamView<'_>, reading: &Reading) -> String {
    reading
        .other
        .map_or_else(|| who.show(params), |other| params.world.roster.id(other).to_string())
}

fn at_distance(&Reading { measured, limit, .. }: &Reading) -> String {
    let under = if limit.is_finite() { format!(" < {}", limit.round()) } else { String::new() };
    format!("at {} px{under}", measured.floor())
}
