//! The text of a snapshot: what happened, what kept happening, and where everybody ended.
//! Its size is bounded, however long the run and however large the crowd.

use std::collections::BTreeMap;

use super::cast::{Cast, Subject};
use super::words;
use crate::scenario::Scenario;
use crate::sim::Simulation;
use crate::value::Name;
use crate::world::Event;
use crate::world::input::Input;

/// How often one body's repeats of one thing are listed before they are only counted: enough for
/// three rounds of four waypoints. A crowd's are listed once.
const MOST_REPEATS: u64 = 12;

const MOST_LINES: usize = 1000;

/// The most sorts of thing that are counted apart. Scripts can invent names without end.
const MOST_SORTS: usize = 2000;

/// How bodies jostle and plan is no part of a design, and would change every snapshot whenever
/// movement is tuned.
const UNTOLD: [&str; 2] = ["bumped", "repathed"];

/// A script that hears `arrived` says `waypoint` within this many ticks. One line tells of both.
const ECHO_TICKS: u32 = 2;

/// Whose it is and its headline: what repeats are counted by.
type Sort = (Subject, String);

struct Line {
    tick: u32,
    who: Name,
    sort: Sort,
    text: String,
}

#[derive(Default)]
struct Repeats {
    count: u64,
    listed: u64,
    last: u32,
}

pub(super) struct Story {
    cast: Cast,
    lines: Vec<Line>,
    sorts: BTreeMap<Sort, Repeats>,
    /// `arrived` events that may yet turn out to be at a waypoint, by body.
    arrivals: BTreeMap<Name, (u32, Event)>,
}

impl Story {
    pub fn new(sim: &Simulation) -> Self {
        let (lines, sorts, arrivals) = Default::default();
        Self { cast: Cast::of(sim), lines, sorts, arrivals }
    }

    /// Call before each step, with the inputs that it is about to be given.
    pub fn inputs(&mut self, sim: &Simulation, given: &[Input]) {
        let due = sim.scenario().inputs_at(sim.tick());
        for input in due.iter().map(|(_, input, _)| input).chain(given) {
            let (who, action, text) = words::input(input);
            self.tell(sim.tick(), &who, action, || text);
        }
    }

    /// Call at the start and after each step.
    pub fn observe(&mut self, sim: &Simulation) {
        for event in sim.reported_events().filter(|event| !UNTOLD.contains(&event.name.as_str())) {
            let arrival = self.arrivals.remove(&event.who).filter(|_| event.name != "waypoint");
            if let Some((tick, arrival)) = arrival {
                self.tell_event(tick, &arrival);
            }
            if event.name == "arrived" {
                self.arrivals.insert(event.who.clone(), (sim.tick(), event.clone()));
            } else {
                self.tell_event(sim.tick(), event);
            }
        }
        self.tell_arrivals(|tick| tick + ECHO_TICKS <= sim.tick());
    }

    fn tell_arrivals(&mut self, is_due: impl Fn(u32) -> bool) {
        let due: Vec<_> = self.arrivals.extract_if(.., |_, (tick, _)| is_due(*tick)).collect();
        for (_, (tick, arrival)) in due {
            self.tell_event(tick, &arrival);
        }
    }

    fn tell_event(&mut self, tick: u32, event: &Event) {
        self.tell(tick, &event.who, words::headline(event), || words::event(event));
    }

    fn tell(&mut self, tick: u32, who: &Name, headline: String, text: impl FnOnce() -> String) {
        let mut sort = (self.cast.subject(who), headline);
        if self.sorts.len() >= MOST_SORTS && !self.sorts.contains_key(&sort) {
            sort = (Subject::Others, "other events".into());
        }
        let most = if matches!(sort.0, Subject::One(_)) { MOST_REPEATS } else { 1 };
        let repeats = self.sorts.entry(sort.clone()).or_default();
        repeats.count += 1;
        repeats.last = tick;
        if repeats.listed < most && self.lines.len() < MOST_LINES {
            repeats.listed += 1;
            self.lines.push(Line { tick, who: who.clone(), sort, text: text() });
        }
    }

    pub fn finish(mut self, sim: &Simulation) -> String {
        self.tell_arrivals(|_| true);
        self.lines.sort_by_key(|line| line.tick);
        let scenario = sim.scenario();
        let sections = [
            ("What happened", self.timeline(scenario)),
            ("Too often to list", self.totals(scenario)),
            ("At the end", self.cast.ending(sim)),
        ];
        let sections = sections.iter().filter(|(_, body)| !body.is_empty());
        let sections: String = sections.map(|(title, body)| format!("\n{title}\n{body}")).collect();
        format!("{} s with seed {}\n{sections}", words::number(sim.time()), scenario.seed)
    }

    fn timeline(&self, scenario: &Scenario) -> String {
        let row = |line: &Line| {
            let (subject, _) = &line.sort;
            let more = match subject {
                Subject::One(_) => String::new(),
                _ if self.sorts[&line.sort].count == 1 => String::new(),
                crowd => format!(" [and more of {}]", crowd.label()),
            };
            let time = format!("{:>6}", words::seconds(line.tick, scenario));
            [time, words::one_line(&line.who), line.text.clone() + &more]
        };
        words::columns(&self.lines.iter().map(row).collect::<Vec<_>>())
    }

    fn totals(&self, scenario: &Scenario) -> String {
        let unlisted = self.sorts.iter().filter(|(_, repeats)| repeats.count > repeats.listed);
        let rows = unlisted.map(|((subject, headline), repeats)| {
            let last = words::seconds(repeats.last, scenario);
            let total = format!("{} in all, the last at {last}", repeats.count);
            [subject.label(), words::one_line(headline), total]
        });
        words::columns(&rows.collect::<Vec<_>>())
    }
}
