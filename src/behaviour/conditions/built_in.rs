//! What every built-in condition must provide, and what it is given.

use super::operand::Arguments;
use super::validity::Validity;
use crate::behaviour::params::{Declarations, ParamView};
use crate::nav::NavGrid;
use crate::value::Problem;
use crate::world::{Actor, Subject, World};

/// A distance holds on up to this multiple while its transition leads to an active state, so that
/// a body on the threshold does not make the state flicker.
const HYSTERESIS: f32 = 1.1;

pub(crate) trait BuiltIn: Send + Sync {
    /// From the arguments of `when.NAME`.
    fn read(arguments: &mut Arguments<'_>) -> Result<Self, Problem>
    where
        Self: Sized;

    /// In words, for a diagram: `sees player within chase_distance`.
    fn describe(&self, params: &Declarations) -> String;

    fn evaluate(&self, npc: &Npc<'_>) -> Result<Outcome, Problem>;

    /// What it found, for a snapshot: `sees player at 94 px < 160`. `None` for what would only
    /// clutter the explanation.
    fn explain(&self, params: &ParamView<'_>, reading: &Reading) -> Option<String>;

    /// Whether it keeps watch for somebody, and so keeps `last_seen` up to date.
    fn looks(&self) -> bool {
        false
    }

    /// The cone for a viewer to draw.
    #[cfg(feature = "cli")]
    fn view_cone(&self, _params: &ParamView<'_>) -> Option<crate::world::senses::ViewCone> {
        None
    }
}

/// The NPC for which a condition is evaluated, and the transition that asks.
pub(crate) struct Npc<'a> {
    pub actor: Actor,
    pub world: &'a World,
    pub nav: &'a NavGrid,
    pub params: ParamView<'a>,
    /// Whether any condition of its behaviour [looks](BuiltIn::looks).
    pub looks: bool,
    /// The tick on which it entered its innermost state, if it has started.
    pub entered: Option<u32>,
    /// The same for the state that the transition names in `from`, if it names one.
    pub entered_from: Option<u32>,
    /// Whether the transition leads to an active state.
    pub staying: bool,
    /// The outcome that would make the transition match, which is false inside a `none`.
    pub wanted: bool,
}

impl Npc<'_> {
    /// The multiple of a distance to use. `holds_nearer`: the condition holds within the distance.
    pub(super) fn stretch(&self, holds_nearer: bool) -> f32 {
        if self.staying && self.wanted == holds_nearer { HYSTERESIS } else { 1.0 }
    }
}

pub(crate) struct Outcome {
    pub reading: Reading,
    pub validity: Validity,
    /// Whom the NPC saw, for it to remember, and what it was looking for.
    pub seen: Option<(Subject, Actor)>,
}

/// Whether a condition holds, and what is needed to say why.
#[derive(Clone, Copy, Default)]
pub(crate) struct Reading {
    pub holds: bool,
    pub other: Option<Actor>,
    pub measured: f64,
    pub limit: f64,
}

impl Reading {
    pub fn of(holds: bool) -> Self {
        Self { holds, ..Self::default() }
    }

    pub(super) fn below(measured: f64, limit: f64) -> Self {
        Self { holds: measured < limit, other: None, measured, limit }
    }

    /// Whether so many seconds have passed since a tick.
    pub(super) fn lasted(world: &World, since: u32, seconds: f64) -> Self {
        let holds = world.time.tick().saturating_sub(since) >= world.time.ticks(seconds);
        Self { limit: seconds, ..Self::of(holds) }
    }

    pub fn valid(self, validity: Validity) -> Outcome {
        Outcome { reading: self, validity, seen: None }
    }

    /// The word that negates an explanation, if it needs one.
    pub fn not(&self) -> &'static str {
        if self.holds { "" } else { "not " }
    }
}
