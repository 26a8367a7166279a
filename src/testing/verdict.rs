//! Whether two snapshots differ only in timing, or tell another story.
//!
//! It goes by their text alone, since that is all that is kept of the old run.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use regex_lite::Regex;

use super::text::{self, ENDINGS, HAPPENINGS, TOTALS, unaligned};

/// How a snapshot has changed. Each holds a sentence for the reader.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Change {
    /// Each body has the same events in the same order, and ends in the same state. Only times,
    /// places and distances moved, and the sentence gives the largest shift.
    Timing(String),
    /// Anything else. The sentence gives the first event that differs.
    Story(String),
}

impl Change {
    /// Compares the texts of two snapshots. `None` if only the widths of their columns differ.
    pub fn between(old: &str, new: &str) -> Option<Self> {
        let [old, new] = [old, new].map(|text| unaligned(text.trim_end()));
        if old == new {
            return None;
        }
        let (old, new) = (parse(&old), parse(&new));
        Some(match first_difference(&old, &new) {
            Some(difference) => Self::Story(difference),
            None => Self::Timing(largest_shift(&old, &new)),
        })
    }
}

/// In the order in which a difference in them is worth telling.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Section {
    Happenings,
    Totals,
    Endings,
    Unknown,
}

pub(super) struct Line<'a> {
    /// In seconds: when it happened, or last happened.
    pub time: Option<f64>,
    pub text: &'a str,
    /// The text without its times, places and distances.
    story: String,
}

/// Each subject's lines in each section, and apart from those, its inputs. They come at set times,
/// so an event that shifts past one is no new story.
pub(super) type Lines<'a> = BTreeMap<(Section, &'a str, bool), Vec<Line<'a>>>;

const NUMBER: &str = r"-?\d+(?:\.\d+)?";

fn pattern(text: &str) -> Regex {
    Regex::new(&text.replace('N', NUMBER)).expect("the pattern is valid")
}

/// What may move without changing the story. Any other number, such as an amount, may not.
static MEASURES: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"\(N, N\)|\[N, N\]|, N px from there|, the last at N|\bfacing \w+|",
        r"\b(?:\w+_)?(?:x|y|at|angle|distance|length|speed|time|seconds|tick) = N",
    ))
});
static POINTS: LazyLock<Regex> = LazyLock::new(|| pattern(r"\((N), (N)\)"));
static NUMBERS: LazyLock<Regex> = LazyLock::new(|| pattern("N"));
/// A switch or a branch, and the reason for it, which quotes the distances and times that a condition measured.
static SWITCH: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^(starts in .+?|branch .+?|[^:]+? -> .+?) (\(.*\))$"));

fn story(text: &str) -> String {
    match SWITCH.captures(text) {
        Some(parts) => format!("{} {}", &parts[1], NUMBERS.replace_all(&parts[2], "_")),
        None => MEASURES.replace_all(text, "_").into_owned(),
    }
}

pub(super) fn parse(snapshot: &str) -> Lines<'_> {
    let (mut lines, mut section, mut crowd) = (Lines::new(), Section::Unknown, "");
    // The first line gives the duration and the seed, which are no part of the story.
    for row in snapshot.lines().skip(1).filter(|row| !row.is_empty()) {
        if !row.starts_with(' ') {
            section = match row {
                HAPPENINGS => Section::Happenings,
                TOTALS => Section::Totals,
                ENDINGS => Section::Endings,
                _ => Section::Unknown,
            };
            if section != Section::Unknown {
                continue;
            }
        }
        let (first, rest) = row.trim().split_once("  ").unwrap_or((row.trim(), ""));
        let (subject, time, text) = match section {
            Section::Happenings => {
                let (who, text) = rest.split_once("  ").unwrap_or(("", rest));
                let (text, who) = text::of_crowd(text).unwrap_or((text, who));
                (who, first.parse().ok(), text)
            }
            Section::Totals => {
                (first, rest.rsplit(' ').next().and_then(|it| it.parse().ok()), rest)
            }
            Section::Endings if row.starts_with("    ") => (crowd, None, row.trim()),
            Section::Endings if rest.is_empty() => {
                crowd = first.split_once(", ").map_or("", |(label, _)| label);
                (crowd, None, first.split_once(", ").map_or(first, |(_, size)| size))
            }
            Section::Endings => (first, None, rest),
            Section::Unknown => ("", None, row),
        };
        let is_input = section == Section::Happenings && text.starts_with("input ");
        lines.entry((section, subject, is_input)).or_default().push(Line {
            time,
            text,
            story: story(text),
        });
    }
    // A crowd's lines are about different bodies, so their order is a matter of timing.
    for (_, lines) in lines.iter_mut().filter(|((_, subject, _), _)| text::is_crowd(subject)) {
        lines.sort_by(|a, b| a.story.cmp(&b.story));
    }
    lines
}

fn first_difference(old: &Lines<'_>, new: &Lines<'_>) -> Option<String> {
    let keys: BTreeSet<_> = old.keys().chain(new.keys()).collect();
    let differences = keys.into_iter().filter_map(|key @ &(section, who, _)| {
        let [old, new] = [old, new].map(|lines| lines.get(key).map_or(&[][..], Vec::as_slice));
        let same = old.iter().zip(new).take_while(|(old, new)| old.story == new.story).count();
        let (was, now) = (old.get(same), new.get(same));
        let time = [was, now].into_iter().flatten().filter_map(|it| it.time).reduce(f64::min);
        let quoted = |line: &Line<'_>| match line.time.filter(|_| section == Section::Happenings) {
            Some(time) => format!("`{}` at {time:.2} s", line.text),
            None => format!("`{}`", line.text),
        };
        let has = if section == Section::Endings { "ends with" } else { "has" };
        let what = match (was.map(quoted), now.map(quoted)) {
            (Some(was), Some(now)) => format!("{has} {now} in place of {was}"),
            (None, Some(now)) => format!("now {has} {now}"),
            (Some(was), None) => format!("no longer {has} {was}"),
            (None, None) => return None,
        };
        let who = if who.is_empty() { "the snapshot" } else { who };
        Some((section, time.unwrap_or_default(), format!("{who} {what}")))
    });
    let first = differences.min_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
    first.map(|(.., sentence)| sentence)
}

/// For snapshots whose lines pair up.
fn largest_shift(old: &Lines<'_>, new: &Lines<'_>) -> String {
    let (mut seconds, mut px) = ((0.0, String::new()), (0.0, String::new()));
    for (((section, who, _), old), new) in old.iter().zip(new.values()) {
        for (was, now) in old.iter().zip(new) {
            let end = if *section == Section::Endings { " at the end" } else { "" };
            let line = || format!("{who}{end}: `{}`", now.text);
            let shift = now.time.zip(was.time).map_or(0.0, |(now, was)| now - was);
            if shift.abs() > seconds.0 {
                let way = if shift > 0.0 { "later" } else { "earlier" };
                seconds = (shift.abs(), format!("{:.2} s {way} ({})", shift.abs(), line()));
            }
            for (from, to) in points(was.text).zip(points(now.text)) {
                let distance = libm::hypot(to[0] - from[0], to[1] - from[1]);
                if distance > px.0 {
                    px = (distance, format!("{distance:.0} px ({})", line()));
                }
            }
        }
    }
    let shifts: Vec<String> = [seconds.1, px.1].into_iter().filter(|it| !it.is_empty()).collect();
    match shifts.is_empty() {
        true => "no event moved in time or place".into(),
        false => format!("the largest shift is {}", shifts.join(" and ")),
    }
}

pub(super) fn points(text: &str) -> impl Iterator<Item = [f64; 2]> {
    POINTS.captures_iter(text).map(|point| [1, 2].map(|it| point[it].parse().unwrap_or_default()))
}
