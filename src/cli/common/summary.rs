//! How a run ended, for a person and for a program.

use serde::Serialize;
use serde_json::{Map, Value as Json, json};

use super::phrases::counted;
use crate::Result;
use crate::sim::{Body, Simulation};
use crate::testing::subjects::{Layout, LogSubjects};
use crate::testing::text;

/// About a screenful.
const MOST_LINES: usize = 60;

/// A body in JSON. Its numbers are widened, so that a reader of doubles gets them exactly.
#[derive(Serialize)]
pub(super) struct BodyJson<'a> {
    id: &'a str,
    x: f64,
    y: f64,
    radius: f64,
    facing: &'static str,
    angle: f64,
    state: &'a str,
    health: f64,
    status: &'static str,
}

impl<'a> From<Body<'a>> for BodyJson<'a> {
    fn from(body: Body<'a>) -> Self {
        Self {
            id: body.id,
            x: body.position.x.into(),
            y: body.position.y.into(),
            radius: body.radius.into(),
            facing: body.facing.name(),
            angle: body.heading.degrees().into(),
            state: body.state,
            health: body.health,
            status: body.status.name(),
        }
    }
}

pub(super) fn hex(checksum: u64) -> String {
    format!("{checksum:016x}")
}

/// The object that `--json` prints. A subcommand may add fields of its own.
pub(in crate::cli) fn summary_json(sim: &Simulation) -> Result<Map<String, Json>> {
    let stats = sim.stats();
    let fields = [
        ("ticks", json!(sim.tick())),
        ("seed", json!(sim.scenario().seed)),
        ("checksum", json!(hex(sim.full_checksum()?))),
        ("bodies", sim.bodies().map(|body| json!(BodyJson::from(body))).collect()),
        ("stats", json!({ "path_searches": stats.path_searches, "lua_calls": stats.lua_calls })),
    ];
    Ok(fields.into_iter().map(|(key, value)| (key.to_owned(), value)).collect())
}

/// Whole lines: the time, where everybody is, and the checksum.
pub(in crate::cli) fn summary_text(sim: &Simulation) -> Result<String> {
    let all = LogSubjects::of(sim, Default::default(), &Layout::default()).final_states(sim);
    let mut lines = all.split_inclusive('\n');
    let mut shown: String = lines.by_ref().take(MOST_LINES).collect();
    if let more @ 1.. = lines.count() {
        shown += &format!("  and {}; `--json` lists every body\n", counted(more, "more line"));
    }
    Ok(format!(
        "At {} with seed {}\n{shown}Checksum {}\n",
        text::moment(sim.tick(), sim.scenario()),
        sim.scenario().seed,
        hex(sim.full_checksum()?),
    ))
}
