//! Which bodies a snapshot lists by id and which it sums up as a crowd, and their final states.

use std::collections::{BTreeMap, BTreeSet};

use super::text;
use crate::math::Vec2;
use crate::scenario::SnapshotFilter;
use crate::sim::{Body, Simulation};
use crate::value::Name;
use crate::world::DIRECTOR;

/// More bodies than this whose ids differ only in their numbers are a crowd.
const CROWD_THRESHOLD: usize = 8;

/// Whom a line is about.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum LogSubject {
    One(Name),
    /// `rat_*`
    Crowd(Name),
}

impl LogSubject {
    pub fn label(&self) -> String {
        match self {
            Self::One(id) => text::one_line(id),
            Self::Crowd(stem) => text::one_line(stem) + "*",
        }
    }
}

/// The ids in a stored snapshot, by which a group keeps its layout when it grows or shrinks.
#[derive(Default)]
pub(crate) struct Layout {
    /// Each with whether a line of its own stands for more of a crowd.
    ids: BTreeMap<Name, bool>,
}

impl Layout {
    #[cfg(feature = "cli")]
    pub fn of(snapshot: &str) -> Self {
        let mut ids = BTreeMap::new();
        for row in snapshot.lines() {
            // An id comes first, or after a time.
            let cells = row.split("  ").map(str::trim).filter(|cell| !cell.is_empty());
            for id in cells.take(2) {
                *ids.entry(id.into()).or_default() |= text::of_crowd(row).is_some();
            }
        }
        Self { ids }
    }

    /// `group` are the ids with one stem at the start.
    fn is_crowd(&self, group: &[&Name]) -> bool {
        let known: Vec<bool> = group.iter().filter_map(|id| self.ids.get(*id).copied()).collect();
        let is_listed = 2 * known.len() > group.len();
        known.contains(&true) || (group.len() > CROWD_THRESHOLD && !is_listed)
    }
}

/// Sorts ids into subjects. An id keeps its subject, which depends only on the ids with its stem.
pub(crate) struct LogSubjects {
    /// Those with numbered ids that are no part of a crowd.
    named: BTreeSet<Name>,
    /// For each stem, how many more of its ids may be named.
    room: BTreeMap<Name, usize>,
    filter: SnapshotFilter,
}

/// `rat_` of `rat_12`, and `slime_` of `slime_1_2`.
fn stem(id: &str) -> Option<&str> {
    let word = id.trim_end_matches(|c: char| c.is_ascii_digit() || c == '_');
    let numbered = id.ends_with(|c: char| c.is_ascii_digit());
    numbered.then(|| &id[..word.len() + usize::from(id[word.len()..].starts_with('_'))])
}

impl LogSubjects {
    /// Of those whom `filter` shows.
    pub fn of(sim: &Simulation, filter: SnapshotFilter, layout: &Layout) -> Self {
        let mut groups: BTreeMap<&str, Vec<&Name>> = BTreeMap::new();
        for id in sim.bodies().map(|body| body.id).filter(|id| filter.shows(id)) {
            stem(id).into_iter().for_each(|stem| groups.entry(stem).or_default().push(id));
        }
        let (mut named, mut room) = (BTreeSet::new(), BTreeMap::new());
        for (stem, group) in groups {
            if layout.is_crowd(&group) {
                room.insert(stem.into(), 0);
            } else {
                room.insert(stem.into(), CROWD_THRESHOLD.saturating_sub(group.len()));
                named.extend(group.into_iter().cloned());
            }
        }
        let flocks = sim.scenario().flocks.iter().map(|(flock, _)| &flock.id);
        let all: Vec<_> = flocks.filter(|id| filter.shows(id)).collect();
        let mut subjects = Self { named, room, filter };
        for id in all {
            subjects.subject(id);
        }
        subjects
    }

    pub(super) fn subject(&mut self, id: &Name) -> LogSubject {
        if let Some(stem) = stem(id).filter(|_| !self.named.contains(id)) {
            let room = self.room.entry(stem.into()).or_insert(CROWD_THRESHOLD);
            if *room == 0 {
                return LogSubject::Crowd(stem.into());
            }
            *room -= 1;
            self.named.insert(id.clone());
        }
        LogSubject::One(id.clone())
    }

    /// A line for each named body and each flock, then a paragraph for each crowd.
    pub fn final_states(&mut self, sim: &Simulation) -> String {
        let mut rows = Vec::new();
        let mut crowds: BTreeMap<LogSubject, Vec<Body<'_>>> = BTreeMap::new();
        let filter = self.filter.clone();
        for body in sim.bodies().filter(|body| filter.shows(body.id)) {
            match self.subject(body.id) {
                LogSubject::One(_) => rows.push(row(&body)),
                crowd => crowds.entry(crowd).or_default().push(body),
            }
        }
        for flock in sim.flocks().into_iter().filter(|it| filter.shows(&it.id)) {
            let leader = flock.leader.map_or("no leader".into(), |id| format!("led by {id}"));
            let around = format!("around {}", text::point(flock.centre));
            rows.push([flock.id.into(), flock.state.into(), around, leader, String::new()]);
        }
        if let Some(state) = sim.director_state().filter(|_| filter.shows(DIRECTOR)) {
            rows.push([DIRECTOR, state, "", "", ""].map(String::from));
        }
        rows.iter_mut().flatten().for_each(|cell| *cell = text::one_line(cell));
        let crowds = crowds.iter().map(|(crowd, bodies)| summary(crowd, bodies));
        let text = text::columns(&rows) + &crowds.collect::<String>();
        if text.is_empty() { "  nobody\n".into() } else { text }
    }
}

fn row(body: &Body<'_>) -> [String; 5] {
    [
        body.id.to_string(),
        body.state.to_owned(),
        format!("at {}", text::point(body.position)),
        format!("facing {}", body.facing),
        format!("health {}", text::number(body.health)),
    ]
}

fn summary(crowd: &LogSubject, bodies: &[Body<'_>]) -> String {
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
            text::one_line(state),
            text::point(centre),
            mean(&|point| point.distance(centre)).round(),
        );
    }
    text
}
