//! What a stored snapshot tells of its run, for the viewer to show when the run cannot be had again.

use std::collections::BTreeSet;

use super::text;
use super::verdict::{Line, Lines, Section, parse, points};
use crate::replay::{Remark, SnapshotGhost};

/// The events after which a body is gone.
const DEPARTURES: [&str; 3] = ["died", "fell", "despawned"];

/// The first difference between two snapshots, and what the old one says of each body that it names.
pub(crate) fn compare(
    old: &str,
    new: &str,
    tick_rate: u32,
) -> (Option<Remark>, Vec<SnapshotGhost>) {
    let texts = [old, new].map(|it| text::unaligned(it.trim_end()));
    let [old, new] = texts.each_ref().map(|it| Snapshot::read(it, tick_rate));
    let ghosts = old.subjects().into_iter().filter(|who| !text::is_crowd(who));
    let ghosts = ghosts.map(|who| old.ghost(who, &new));
    let ghosts = ghosts.filter(|it| !(it.states.is_empty() && it.places.is_empty()));
    (old.first_difference(&new), ghosts.collect())
}

struct Snapshot<'a> {
    lines: Lines<'a>,
    tick_rate: u32,
    last_tick: u32,
}

impl<'a> Snapshot<'a> {
    fn read(text: &'a str, tick_rate: u32) -> Self {
        let mut snapshot = Self { lines: parse(text), tick_rate, last_tick: 0 };
        let duration = text.split(' ').next().and_then(|it| it.parse().ok());
        snapshot.last_tick = snapshot.tick(duration);
        for lines in snapshot.lines.values_mut() {
            lines.sort_by(|a, b| a.time.unwrap_or(0.0).total_cmp(&b.time.unwrap_or(0.0)));
        }
        snapshot
    }

    /// The nearest, since times are rounded. A line without one is about the end.
    fn tick(&self, seconds: Option<f64>) -> u32 {
        seconds.map_or(self.last_tick, |it| (it * f64::from(self.tick_rate)).round() as u32)
    }

    fn subjects(&self) -> BTreeSet<&'a str> {
        self.lines.keys().map(|(_, who, _)| *who).collect()
    }

    fn of(&self, section: Section, who: &'a str) -> &[Line<'a>] {
        self.lines.get(&(section, who, false)).map_or(&[], Vec::as_slice)
    }

    fn ghost(&self, who: &'a str, new: &Self) -> SnapshotGhost {
        let now = new.places(who);
        let places = self.places(who).into_iter().filter(|it| !now.contains(it)).collect();
        let (until, lines) = (self.states_known_until(who), self.of(Section::Happenings, who));
        let states =
            lines.iter().filter_map(|it| Some((self.tick(it.time), state_after(it.text)?)));
        let states = states.filter(|(tick, _)| until.is_some_and(|until| *tick <= until));
        let states = states.map(|(tick, state)| (tick, state.into())).collect();
        SnapshotGhost { who: who.into(), states, until: until.unwrap_or(0), places }
    }

    /// Where a body arrived, and where it ended.
    fn places(&self, who: &'a str) -> Vec<(u32, [f64; 2])> {
        let arrivals = self.of(Section::Happenings, who).iter();
        let arrivals = arrivals.filter(|it| it.text.starts_with("arrived at ("));
        let ends = self.of(Section::Endings, who).iter().filter(|it| it.text.contains("  facing "));
        let place = |line: &Line<'_>| Some((self.tick(line.time), points(line.text).last()?));
        arrivals.chain(ends).filter_map(place).collect()
    }

    /// The tick up to which every switch is listed. Those of a crowd's member never all are.
    fn states_known_until(&self, who: &'a str) -> Option<u32> {
        let mut stems = self.lines.keys().filter_map(|(_, label, _)| label.strip_suffix('*'));
        let is_number = |it: &str| it.starts_with(|c: char| c.is_ascii_digit());
        if stems.any(|stem| who.strip_prefix(stem).is_some_and(is_number)) {
            return None;
        }
        let lines = self.of(Section::Happenings, who);
        let last_line = self.tick(lines.last()?.time);
        let unlisted = self.of(Section::Totals, who).iter().filter_map(|total| {
            let (switch, _) =
                total.text.split_once("  ").filter(|it| state_after(it.0).is_some())?;
            let listed = lines.iter().rfind(|it| without_reason(it.text) == switch);
            Some(listed.map_or(last_line, |it| self.tick(it.time)))
        });
        let stays = !self.of(Section::Endings, who).is_empty();
        Some(unlisted.min().unwrap_or(if stays { self.last_tick } else { last_line }))
    }

    /// Each subject's lines are compared apart, so that both of those quoted are about one body.
    fn first_difference(&self, new: &Self) -> Option<Remark> {
        let keys: BTreeSet<_> = self.lines.keys().chain(new.lines.keys()).collect();
        let differences = keys.into_iter().filter_map(|key @ &(section, who, _)| {
            let [was, now] = [self, new].map(|it| it.lines.get(key).map_or(&[][..], Vec::as_slice));
            let is_same = |(a, b): &(&Line<'_>, &Line<'_>)| (a.time, a.text) == (b.time, b.text);
            let same = was.iter().zip(now).take_while(is_same).count();
            let pair = [was.get(same), now.get(same)];
            let tick = pair.iter().flatten().map(|it| new.tick(it.time)).min()?;
            let [before, now] = pair.map(|line| match line {
                Some(Line { time: Some(time), text, .. }) if section == Section::Happenings => {
                    format!("{time:.2} s  {text}")
                }
                Some(line) => line.text.to_owned(),
                None => "nothing more".to_owned(),
            });
            let when = if section == Section::Endings { " at the end" } else { "" };
            let text =
                format!("The snapshots differ for `{who}`{when}\nbefore  {before}\nnow     {now}");
            Some(Remark { tick, who: Some(who.into()), text })
        });
        differences.min_by_key(|remark| remark.tick)
    }
}

fn without_reason(text: &str) -> &str {
    text.split_once(" (").map_or(text, |(switch, _)| switch)
}

/// The state that a line leaves its body in, if it changes. That of one who has left is empty.
fn state_after(text: &str) -> Option<&str> {
    let switch = without_reason(text);
    let (name, _) = switch.split_once(':').unwrap_or((switch, ""));
    if DEPARTURES.contains(&name) {
        return Some("");
    }
    let is_switch = name == switch && !name.starts_with("branch ");
    let to = name.strip_prefix("starts in ").or(name.split_once(" -> ").map(|(_, to)| to));
    to.filter(|_| is_switch)
}
