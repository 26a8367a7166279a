//! `[[expect]]`: what a scenario says should happen.

use std::ops::RangeInclusive;

use super::time::{seconds, tick_at};
use crate::value::fields::{self, Fields};
use crate::value::{Name, Problem, Table, Value};

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Expectation {
    pub assertion: Assertion,
    /// The ticks that it is about, if not the whole run.
    pub between: Option<RangeInclusive<u32>>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Assertion {
    That {
        lua: String,
        when: When,
    },
    Event {
        name: Name,
        /// A body, a group or a flock.
        who: Option<Name>,
        /// Only events that carry these values count.
        data: Table,
        count: RangeInclusive<u64>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum When {
    End,
    Eventually,
    Always,
    Never,
}

pub(super) const WHENS: [(&str, When); 4] = [
    ("end", When::End),
    ("eventually", When::Eventually),
    ("always", When::Always),
    ("never", When::Never),
];

impl Expectation {
    pub(super) fn read(f: &mut Fields<'_>, tick_rate: u32, duration: Option<f64>) -> Option<Self> {
        let between = f.optional("between", |value| window(value, duration));
        let between = between.map(|(from, to)| tick_at(from, tick_rate)..=tick_at(to, tick_rate));
        let about_events = ["event", "who", "count"].iter().any(|key| f.has(key)) && !f.has("that");
        let assertion = if about_events { read_event(f) } else { read_that(f) };
        Some(Self { assertion: assertion?, between })
    }
}

fn read_that(f: &mut Fields<'_>) -> Option<Assertion> {
    let when = f.optional("when", |value| fields::choice(value, "`when`", &WHENS));
    for key in ["event", "who", "data", "count", "at_least", "at_most"] {
        let problem = Problem::new(format!("`{key}` does not go with `that`"));
        f.refuse(key, problem.help("count events in an [[expect]] of their own"));
    }
    if !f.has("that") {
        f.optional("event", fields::name);
    }
    let lua = f.required("that", fields::text)?.to_owned();
    Some(Assertion::That { lua, when: when.unwrap_or(When::End) })
}

fn read_event(f: &mut Fields<'_>) -> Option<Assertion> {
    let problem = Problem::new("`when` does not go with `event`");
    f.refuse("when", problem.help("use `between` for the time, and `count = 0` for never"));
    let mut number = |key| f.optional(key, |value| fields::whole(value, 0..=u64::from(u32::MAX)));
    let count = match (number("count"), number("at_least"), number("at_most")) {
        (None, None, None) => 1..=u64::MAX,
        (None, least, most) => least.unwrap_or(0)..=most.unwrap_or(u64::MAX),
        (Some(exact), ..) => exact..=exact,
    };
    if f.has("count") && (f.has("at_least") || f.has("at_most")) {
        let problem = Problem::new("`count` is exact, so it takes no `at_least` or `at_most`");
        f.report(problem.under("count"));
    }
    if count.is_empty() {
        f.report(Problem::new("`at_least` is more than `at_most`").under("at_least"));
    }
    let who = f.optional("who", fields::name);
    let data = f.optional("data", fields::table).unwrap_or_default();
    Some(Assertion::Event { name: f.required("event", fields::name)?, who, data, count })
}

fn window(value: &Value, duration: Option<f64>) -> Result<(f64, f64), Problem> {
    let Some([from, to]) = value.as_list() else {
        return Err(fields::expected("[from, to] in seconds", value));
    };
    let (from, to) = (seconds(from)?, seconds(to)?);
    match duration {
        _ if from > to => {
            Err(Problem::new("this ends before it starts").help(format!("write [{to}, {from}]")))
        }
        Some(end) if from > end => {
            Err(Problem::new(format!("the scenario ends at {end} s, before this starts"))
                .help("`between` is in seconds"))
        }
        _ => Ok((from, to)),
    }
}
