//! The text of a snapshot: what happened, what kept happening, and where everybody ended.
//! Each body and each crowd has a bounded share of it, however long the run and however large the
//! crowd. No limit is shared, since what one does would then change the lines of another.
//!
//! Like `[[expect]]`, it goes by the name of an event, whether the runtime or a script raised it.

use std::collections::BTreeMap;

use super::subjects::{Layout, LogSubject, LogSubjects};
use super::text;
use crate::scenario::{Origin, Scenario, SnapshotFilter, stands_for};
use crate::sim::Simulation;
use crate::source::Diagnostic;
use crate::value::{Name, Problem};
use crate::world::Event;
use crate::world::input::Input;

/// How often one body's repeats of one thing are listed before they are only counted: enough for
/// three rounds of four waypoints. A crowd's are listed once.
const MOST_REPEATS: u64 = 12;

/// The same for a named branch, which a looping tree takes far more often than a state is entered.
const MOST_BRANCH_REPEATS: u64 = 2;

/// For one subject.
const MOST_LINES: usize = 1000;

/// The most headlines of one subject that are counted apart, since scripts can invent any number of names.
const MOST_REPEAT_KEYS: usize = 2000;

/// Collisions and new paths would change every snapshot whenever movement is tuned.
const OMITTED_EVENTS: [&str; 2] = ["bumped", "repathed"];

/// The most ticks from a body's `arrived` to the `waypoint` that its script emits in answer. Of such
/// a pair, only the `waypoint` is listed.
const WAYPOINT_DELAY: u32 = 2;

/// Lines with the same subject and headline are repeats of each other.
type RepeatKey = (LogSubject, String);

struct LogLine {
    tick: u32,
    who: Name,
    key: RepeatKey,
    text: String,
}

#[derive(Default)]
struct Repeats {
    count: u64,
    listed: u64,
    last: u32,
}

/// How much of its limits a subject has used.
#[derive(Default)]
struct Share {
    lines: usize,
    keys: usize,
}

pub(super) struct SnapshotWriter {
    filter: SnapshotFilter,
    /// Each name of the filter's `who` that has not been in the world yet.
    unseen: Vec<Name>,
    subjects: LogSubjects,
    lines: Vec<LogLine>,
    repeats: BTreeMap<RepeatKey, Repeats>,
    shares: BTreeMap<LogSubject, Share>,
    /// `arrived` events that may yet turn out to be at a waypoint, by body.
    arrivals: BTreeMap<Name, (u32, Event)>,
}

impl SnapshotWriter {
    pub fn new(sim: &Simulation, layout: &Layout) -> Self {
        let filter = sim.scenario().snapshot.clone();
        Self {
            unseen: filter.who.iter().flatten().filter(|who| *who != "world").cloned().collect(),
            subjects: LogSubjects::of(sim, filter.clone(), layout),
            filter,
            lines: Vec::new(),
            repeats: BTreeMap::new(),
            shares: BTreeMap::new(),
            arrivals: BTreeMap::new(),
        }
    }

    /// Call before each step, with the inputs that it is about to be given.
    pub fn inputs(&mut self, sim: &Simulation, given: &[Input]) {
        let due = sim.scenario().inputs_at(sim.tick());
        for input in due.iter().map(|(_, input, _)| input).chain(given) {
            let (who, action, text) = text::input(input);
            if !self.ignores("input") {
                self.log(sim.tick(), &who, action, || text);
            }
        }
    }

    /// Call at the start and after each step.
    pub fn observe(&mut self, sim: &Simulation) {
        self.unseen.retain(|name| {
            sim.body(name).is_none() && !sim.events().iter().any(|it| stands_for(name, &it.who))
        });
        for event in
            sim.reported_events().filter(|event| !OMITTED_EVENTS.contains(&event.name.as_str()))
        {
            let arrival = self.arrivals.remove(&event.who).filter(|_| event.name != "waypoint");
            if let Some((tick, arrival)) = arrival {
                self.log_event(tick, &arrival);
            }
            if event.name == "arrived" {
                self.arrivals.insert(event.who.clone(), (sim.tick(), event.clone()));
            } else {
                self.log_event(sim.tick(), event);
            }
        }
        self.log_arrivals(|tick| tick + WAYPOINT_DELAY <= sim.tick());
    }

    fn log_arrivals(&mut self, is_due: impl Fn(u32) -> bool) {
        let due: Vec<_> = self.arrivals.extract_if(.., |_, (tick, _)| is_due(*tick)).collect();
        for (_, (tick, arrival)) in due {
            self.log_event(tick, &arrival);
        }
    }

    fn log_event(&mut self, tick: u32, event: &Event) {
        if !self.ignores(&event.name) {
            self.log(tick, &event.who, text::headline(event), || text::event(event));
        }
    }

    fn ignores(&self, name: &str) -> bool {
        self.filter.ignore.iter().any(|ignored| ignored == name)
    }

    fn log(&mut self, tick: u32, who: &Name, headline: String, text: impl FnOnce() -> String) {
        if !self.filter.shows(who) {
            return;
        }
        let mut key = (self.subjects.subject(who), headline);
        let share = self.shares.entry(key.0.clone()).or_default();
        if share.keys >= MOST_REPEAT_KEYS && !self.repeats.contains_key(&key) {
            key.1 = "other events".into();
        }
        let own = if key.1.starts_with("branch ") { MOST_BRANCH_REPEATS } else { MOST_REPEATS };
        let most = if matches!(key.0, LogSubject::One(_)) { own } else { 1 };
        let repeats = self.repeats.entry(key.clone()).or_default();
        share.keys += usize::from(repeats.count == 0);
        repeats.count += 1;
        repeats.last = tick;
        if repeats.listed < most && share.lines < MOST_LINES {
            share.lines += 1;
            repeats.listed += 1;
            self.lines.push(LogLine { tick, who: who.clone(), key, text: text() });
        }
    }

    /// A name in `[snapshot] who` that nobody had, which would hide whatever its body did.
    pub fn typos(&self, sim: &Simulation) -> impl Iterator<Item = Diagnostic> {
        let is_absent = |name: &&Name| !sim.bodies().any(|body| stands_for(name, body.id));
        self.unseen.iter().filter(is_absent).map(|name| {
            let problem = Problem::unknown_of_many("body", name, sim.bodies().map(|body| body.id));
            sim.scenario().blame(&Origin::Top, problem.under("who").under("snapshot"))
        })
    }

    pub fn finish(mut self, sim: &Simulation) -> String {
        self.log_arrivals(|_| true);
        self.lines.sort_by_key(|line| line.tick);
        let scenario = sim.scenario();
        let sections = [
            (text::HAPPENINGS, self.listed_lines(scenario)),
            (text::TOTALS, self.totals(scenario)),
            (text::ENDINGS, self.subjects.final_states(sim)),
        ];
        let sections = sections.iter().filter(|(_, body)| !body.is_empty());
        let sections: String = sections.map(|(title, body)| format!("\n{title}\n{body}")).collect();
        let sections = text::unaligned(&sections);
        format!("{} s with seed {}\n{sections}", text::number(sim.time()), scenario.seed)
    }

    fn listed_lines(&self, scenario: &Scenario) -> String {
        let row = |line: &LogLine| {
            let (subject, _) = &line.key;
            let more = match subject {
                LogSubject::One(_) => String::new(),
                _ if self.repeats[&line.key].count == 1 => String::new(),
                crowd => format!(" [and more of {}]", crowd.label()),
            };
            let time = format!("{:>6}", text::seconds(line.tick, scenario));
            [time, text::one_line(&line.who), line.text.clone() + &more]
        };
        text::columns(&self.lines.iter().map(row).collect::<Vec<_>>())
    }

    fn totals(&self, scenario: &Scenario) -> String {
        let unlisted = self.repeats.iter().filter(|(_, repeats)| repeats.count > repeats.listed);
        let rows = unlisted.map(|((subject, headline), repeats)| {
            let last = text::seconds(repeats.last, scenario);
            let total = format!("{} in all, the last at {last}", repeats.count);
            [subject.label(), text::one_line(headline), total]
        });
        text::columns(&rows.collect::<Vec<_>>())
    }
}
