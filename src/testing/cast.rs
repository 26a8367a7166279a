//! Who is told of by name and who as one of a crowd, and where they all ended.

use std::collections::{BTreeMap, BTreeSet};

use super::words;
use crate::math::Vec2;
use crate::sim::{Body, Simulation};
use crate::value::Name;

/// More bodies than this with numbered ids are a crowd.
const LARGEST_PARTY: usize = 8;

/// As many names, and as many crowds, as a reader can follow. The rest are one crowd.
const MOST_NAMED: usize = 40;
const MOST_CROWDS: usize = 20;

/// Whom a line is about.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Subject {
    One(Name),
    /// `rat_*`
    Crowd(Name),
    Others,
}

impl Subject {
    pub fn label(&self) -> String {
        match self {
            Self::One(id) => words::one_line(id),
            Self::Crowd(stem) => words::one_line(stem) + "*",
            Self::Others => "(others)".into(),
        }
    }
}

/// Sorts ids into subjects. An id keeps its subject, and the number of subjects is bounded.
pub(super) struct Cast {
    named: BTreeSet<Name>,
    crowds: BTreeSet<Name>,
}

/// `rat_` of `rat_12`, and `slime_` of `slime_1_2`.
fn stem(id: &str) -> Option<&str> {
    let word = id.trim_end_matches(|c: char| c.is_ascii_digit() || c == '_');
    let numbered = id.ends_with(|c: char| c.is_ascii_digit());
    numbered.then(|| &id[..word.len() + usize::from(id[word.len()..].starts_with('_'))])
}

impl Cast {
    pub fn of(sim: &Simulation) -> Self {
        let mut sizes: BTreeMap<&str, usize> = BTreeMap::new();
        for stem in sim.bodies().filter_map(|body| stem(body.id)) {
            *sizes.entry(stem).or_default() += 1;
        }
        let crowds = sizes.into_iter().filter(|(_, size)| *size > LARGEST_PARTY);
        let crowds = crowds.map(|(stem, _)| stem.into()).take(MOST_CROWDS).collect();
        let mut cast = Self { named: ["world".into(), "player".into()].into(), crowds };
        let flocks = sim.scenario().flocks.iter().map(|(flock, _)| &flock.id);
        let (numbered, plain): (Vec<_>, Vec<_>) =
            sim.bodies().map(|body| body.id).chain(flocks).partition(|id| stem(id).is_some());
        for id in plain.into_iter().chain(numbered) {
            cast.subject(id);
        }
        cast
    }

    pub fn subject(&mut self, id: &Name) -> Subject {
        let stem = stem(id);
        if self.named.contains(id) {
            return Subject::One(id.clone());
        }
        if let Some(crowd) = stem.and_then(|stem| self.crowds.get(stem)) {
            return Subject::Crowd(crowd.clone());
        }
        let party = || self.named.iter().filter(|other| self::stem(other) == stem).count();
        if self.named.len() < MOST_NAMED && (stem.is_none() || party() < LARGEST_PARTY) {
            self.named.insert(id.clone());
            return Subject::One(id.clone());
        }
        match stem {
            Some(stem) if self.crowds.len() < MOST_CROWDS => {
                self.crowds.insert(stem.into());
                Subject::Crowd(stem.into())
            }
            _ => Subject::Others,
        }
    }

    /// A line for each named body and each flock, then a paragraph for each crowd.
    pub fn ending(&mut self, sim: &Simulation) -> String {
        let mut rows = Vec::new();
        let mut crowds: BTreeMap<Subject, Vec<Body<'_>>> = BTreeMap::new();
        for body in sim.bodies() {
            match self.subject(body.id) {
                Subject::One(_) => rows.push(row(&body)),
                crowd => crowds.entry(crowd).or_default().push(body),
            }
        }
        for flock in sim.flocks().into_iter().take(MOST_NAMED) {
            let leader = flock.leader.map_or("no leader".into(), |id| format!("led by {id}"));
            let around = format!("around {}", words::point(flock.centre));
            rows.push([flock.id.into(), flock.state.into(), around, leader, String::new()]);
        }
        rows.iter_mut().flatten().for_each(|cell| *cell = words::one_line(cell));
        let crowds = crowds.iter().map(|(crowd, bodies)| summary(crowd, bodies));
        let text = words::columns(&rows) + &crowds.collect::<String>();
        if text.is_empty() { "  nobody\n".into() } else { text }
    }
}

fn row(body: &Body<'_>) -> [String; 5] {
    [
        body.id.to_string(),
        body.state.to_owned(),
        format!("at {}", words::point(body.position)),
        format!("facing {}", body.facing),
        format!("health {}", words::number(body.health)),
    ]
}

fn summary(crowd: &Subject, bodies: &[Body<'_>]) -> String {
    let mut states: BTreeMap<&str, Vec<Vec2>> = BTreeMap::new();
    for body in bodies {
        states.entry(body.state).or_default().push(body.position);
    }
    let mut text = format!("  {}, a crowd of {}\n", crowd.label(), bodies.len());
    for (state, points) in states {
        let mean = |of: &dyn Fn(&Vec2) -> f32| {
            (points.iter().map(|point| f64::from(of(point))).sum::<f64>() / points.len() as f64)
                as f32
        };
        let centre = Vec2::new(mean(&|point| point.x), mean(&|point| point.y));
        text += &format!(
            "    {} in {}, around {}, {} px from there on average\n",
            points.len(),
            words::one_line(state),
            words::point(centre),
            mean(&|point| point.distance(centre)).round(),
        );
    }
    text
}

/// Where everybody is now, with crowds in summary.
#[cfg(feature = "cli")]
pub(crate) fn ending(sim: &Simulation) -> String {
    Cast::of(sim).ending(sim)
}
