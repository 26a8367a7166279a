//! Sums up a moment as facts, each of which gives a value to one facet of the game: a body's state,
//! a key of its memory, the region that it stands in, the tile of a cell.
//!
//! Nothing here knows what a game is about. A fact is coarse enough to recur, so one that never
//! has is a sign of progress.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use crate::math::{Digest, Vec2};
use crate::motion::Status;
use crate::scenario::Scenario;
use crate::sim::{Body, Simulation};
use crate::value::{Name, Value};
use crate::world::Event;
use Rank::{Combination, Measure, Passing, Progress, Routine, Variant};

/// The side of a region, in tiles: about a small room. In a side view, a tile can decide a jump.
const REGION: f32 = 4.0;
const SIDE_VIEW_REGION: f32 = 1.0;

/// The most bodies that have facts of their own, in all and in one group. The rest are only counted.
const MOST_BODIES: usize = 48;
const MOST_OF_GROUP: usize = 4;

/// The most facts from one `memory`, and from the map's edits.
const MOST_VALUES: usize = 96;

/// Whole numbers up to this are told apart, so that a counter can be led up one at a time.
const EXACT_UP_TO: f64 = 128.0;

/// Into how many steps a meter's range is divided, coarsely for pairs and finely for leads.
const METER_STEPS: f64 = 10.0;
const FINE_METER_STEPS: f64 = 100.0;

/// Smaller numbers count as zero.
const NEGLIGIBLE: f64 = 1.0 / 64.0;

/// The events that come of merely walking about.
const ROUTINE_EVENTS: [&str; 3] = ["arrived", "bumped", "repathed"];

/// How much a new fact says of progress, from the most to the least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Rank {
    /// One lasting thing that a script or the map has come to, such as a state.
    Progress,
    /// A number with many values, which may be a score or only a clock. Its `value` is no hash,
    /// and rises with the number.
    Measure,
    /// One of many lasting values that have no order, such as the tile on which a crate rests.
    Variant,
    /// Several lasting things together.
    Combination,
    /// An event, or where a player has stopped.
    Passing,
    /// It changes all the time, as the region that a body is in does.
    Routine,
}

/// The facet and the value are hashes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Fact {
    pub facet: u64,
    pub value: u64,
    pub rank: Rank,
    /// The bits of the number that `value` rounds, by which a preview tells the least change.
    exact: u64,
}

impl Fact {
    fn measure(facet: Digest, rounded: f64, number: f64) -> Self {
        // The bits of a float are in its order once the sign is turned, or if negative, all of them.
        let bits = if rounded < 0.0 { !rounded.to_bits() } else { rounded.to_bits() | 1 << 63 };
        Self { exact: number.to_bits(), ..Measure.of(facet, word(bits)) }
    }

    pub fn number(self) -> f64 {
        f64::from_bits(self.exact)
    }

    /// Forgets the exact number, so that the fact can recur.
    pub fn blur(&mut self) {
        self.exact = 0;
    }
}

impl Rank {
    fn of(self, facet: Digest, value: Digest) -> Fact {
        Fact { facet: facet.0, value: value.0, rank: self, exact: 0 }
    }

    /// Whether there are too many such facts for one to be notable.
    pub fn is_common(self) -> bool {
        matches!(self, Measure | Variant | Routine)
    }
}

fn named(name: &str) -> Digest {
    Digest::default().text(name)
}

fn word(word: u64) -> Digest {
    Digest(word)
}

/// Small whole numbers exactly, and any other to one of eight steps in each doubling.
fn rounded(number: f64) -> f64 {
    match number.abs() {
        size if size < NEGLIGIBLE => 0.0,
        size if size <= EXACT_UP_TO && number.fract() == 0.0 => number,
        _ => f64::from_bits(number.to_bits() >> 49 << 49),
    }
}

fn rough(number: f64) -> Digest {
    Digest::default().float(rounded(number))
}

/// Which doubling a number lies in.
fn magnitude(number: u32) -> Digest {
    word(number.checked_ilog2().map_or(0, |log| log + 1).into())
}

pub(super) struct Observer {
    tile: Vec2,
    is_side_view: bool,
    /// The named place at or beside each tile.
    places: FxHashMap<(i32, i32), Digest>,
}

impl Observer {
    pub fn new(Scenario { map, gravity, .. }: &Scenario) -> Self {
        let is_side_view = gravity.is_some();
        let mut observer =
            Self { tile: map.places.tile_size, is_side_view, places: FxHashMap::default() };
        let beside = (-1..=1).flat_map(|dx| [(dx, -1), (dx, 0), (dx, 1)]);
        // A place's own tile comes last, to win over its neighbours' surroundings.
        for (dx, dy) in beside.chain([(0, 0)]) {
            for (name, place) in &map.places.named {
                let (x, y) = observer.square(place.point, 1.0);
                observer.places.insert((x + dx, y + dy), named(name));
            }
        }
        observer
    }

    fn square(&self, at: Vec2, tiles: f32) -> (i32, i32) {
        let along = |px: f32, tile: f32| (px / (tile * tiles)).floor() as i32;
        (along(at.x, self.tile.x), along(at.y, self.tile.y))
    }

    fn region(&self, at: Vec2) -> Digest {
        let (x, y) = self.square(at, if self.is_side_view { SIDE_VIEW_REGION } else { REGION });
        word(x as u64).word(y as u64)
    }

    /// That an event happened, with those of its data that are names or flags.
    pub fn event(sim: &Simulation, event: &Event) -> Fact {
        let who = event.handle.and_then(|it| sim.body(it)).map_or(&event.who, |body| body.group);
        let data = event.data.as_table().into_iter().flat_map(|table| table.iter());
        let data = data.filter(|(key, value)| {
            matches!(value, Value::Text(_) | Value::Bool(_))
                && (event.from_script || matches!(key.as_str(), "from" | "to" | "state" | "name"))
        });
        let value = data.fold(Digest::default(), |all, (key, value)| value.digest(all.text(key)));
        let is_routine = !event.from_script && ROUTINE_EVENTS.contains(&event.name.as_str());
        let rank = if is_routine { Routine } else { Passing };
        rank.of(named(who).text("event").text(&event.name), value)
    }

    /// Whether the last step had a switch or a script's event.
    pub fn is_eventful(sim: &Simulation) -> bool {
        sim.reported_events().any(|event| event.from_script || event.name == "state")
    }

    /// The named place on which a body stands still.
    fn place(&self, body: &Body<'_>) -> Option<Digest> {
        let place = self.places.get(&self.square(body.position, 1.0)).copied();
        place.filter(|_| body.velocity == Vec2::ZERO)
    }

    fn storey(&self, body: &Body<'_>) -> Option<Fact> {
        let stands = self.is_side_view && body.status != Status::Falling && body.velocity.y == 0.0;
        let storey = word(self.square(body.position, 1.0).1 as u64);
        stands.then(|| Progress.of(named(body.id).text("storey"), storey))
    }

    /// What follows from merely where the players are.
    pub fn whereabouts(&self, sim: &Simulation, players: &[Name], facts: &mut Vec<Fact>) {
        let (mut stands, mut on_places) = (Digest::default(), 0);
        for (index, body) in sim.bodies().enumerate() {
            let (place, is_player) = (self.place(&body), players.contains(body.id));
            on_places += u32::from(place.is_some());
            if is_player {
                facts.push(Passing.of(named(body.id).text("place"), place.unwrap_or_default()));
                facts.extend(self.storey(&body));
            }
            if is_player || index < MOST_BODIES {
                stands = stands.word(place.unwrap_or_default().0);
            }
        }
        facts.push(Passing.of(named("stands"), stands));
        facts.push(Passing.of(named("on places"), rough(on_places.into())));
    }

    /// All else that holds now, in no order.
    pub fn facts(&self, sim: &Simulation, players: &[Name], facts: &mut Vec<Fact>) {
        // Each of these sums up everybody, since a lock may need several things at once.
        let [mut states, mut memories, mut others_stand] = [Digest::default(); 3];
        let mut census: BTreeMap<(&Name, &str), u32> = BTreeMap::new();
        let mut followed: BTreeMap<&Name, usize> = BTreeMap::new();
        let mut count = 0;
        let player = players.first().and_then(|id| sim.body(id)).map(|body| body.position);
        for body in sim.bodies() {
            let of_group = followed.entry(body.group).or_default();
            if body.id != body.group {
                *census.entry((body.group, body.state)).or_default() += 1;
            }
            if (count >= MOST_BODIES || *of_group >= MOST_OF_GROUP) && !players.contains(body.id) {
                continue;
            }
            (count, *of_group) = (count + 1, *of_group + 1);
            if !players.contains(body.id) {
                let (who, place) = (named(body.id), self.place(&body).unwrap_or_default());
                facts.push(Progress.of(who.text("place"), place));
                facts.extend(self.storey(&body));
                others_stand = others_stand.word(place.0);
                // One that has walked there is wherever its script has sent it, which says little.
                if body.velocity == Vec2::ZERO && body.status == Status::Standing {
                    let (x, y) = self.square(body.position, 1.0);
                    facts.push(Variant.of(who.text("rests at"), word(x as u64).word(y as u64)));
                }
            }
            self.body(&body, player, facts);
            memories = memories.word(self.mind(sim, body.id, body.state, facts).0);
            states = states.text(body.state);
        }
        for flock in sim.flocks().into_iter().take(MOST_BODIES) {
            facts.push(Routine.of(named(&flock.id).text("region"), self.region(flock.centre)));
            memories = memories.word(self.mind(sim, &flock.id, &flock.state, facts).0);
            states = states.text(&flock.state);
        }
        for ((group, state), count) in census {
            facts.push(Progress.of(named(group).text("census").text(state), rough(count.into())));
        }
        memories = memories.word(self.memory(named("world"), &sim.world_memory(), facts).0);
        let wholes = [
            (Combination, "states", states),
            (Combination, "memories", memories),
            (Combination, "others stand", others_stand),
            (Progress, "bodies", rough(sim.bodies().len() as f64)),
        ];
        facts.extend(wholes.map(|(rank, name, value)| rank.of(named(name), value)));
        Self::map(sim, facts);
    }

    fn body(&self, body: &Body<'_>, player: Option<Vec2>, facts: &mut Vec<Fact>) {
        let (who, at) = (named(body.id), body.position);
        let tiles_away = player.map_or(0.0, |player| player.distance(at) / self.tile.x);
        facts.extend([
            Routine.of(who.text("region"), self.region(at)),
            Routine.of(who.text("status"), named(body.status.name())),
            Progress.of(who.text("health"), rough(body.health)),
            Routine.of(who.text("distance"), magnitude(tiles_away as u32)),
        ]);
    }

    /// Returns a hash of its memory.
    fn mind(&self, sim: &Simulation, id: &Name, state: &str, facts: &mut Vec<Fact>) -> Digest {
        let who = named(id);
        let Some(ticks) = sim.ticks_in_state(id) else { return Digest::default() };
        let params = Value::from(sim.params(id).unwrap_or_default()).digest(Digest::default());
        let tags = sim.tags(id).unwrap_or_default();
        facts.extend([
            Progress.of(who.text("state"), named(state)),
            Routine
                .of(who.text("time in").text(state), magnitude(ticks / sim.scenario().tick_rate)),
            Progress.of(who.text("settings"), tags.iter().fold(params, |all, tag| all.text(tag))),
        ]);
        let (meters, mut total) = (sim.meters(id).unwrap_or_default(), 0.0);
        let finely =
            |facet, level: f64| Fact::measure(facet, (level * FINE_METER_STEPS).floor(), level);
        for (name, level) in meters.iter() {
            let level = level.as_f64().unwrap_or_default();
            let step = level * METER_STEPS;
            facts.push(Passing.of(who.text("meter").text(name), word(step as u64)));
            facts.push(finely(who.text("level").text(name), level));
            total += level;
        }
        if meters.len() > 1 {
            facts.push(finely(who.text("meters"), total / meters.len() as f64));
        }
        if let Some((scratch, nodes)) = sim.inner_progress(id) {
            self.value(who.text("scratch"), &scratch, facts.len() + MOST_VALUES, facts);
            let [mut branch, mut rounds] = [named(state); 2];
            for &(node, count) in &nodes {
                (branch, rounds) = (branch.word(node.into()), rounds.word(count.into()));
            }
            if !nodes.is_empty() {
                facts.push(Progress.of(who.text("branch"), branch));
                facts.push(Variant.of(who.text("rounds"), rounds));
            }
        }
        self.memory(who, &sim.memory(id).unwrap_or_default(), facts)
    }

    /// Returns a hash of its facts, but for the common ones.
    fn memory(&self, who: Digest, memory: &Value, facts: &mut Vec<Fact>) -> Digest {
        let first = facts.len();
        self.value(who.text("memory"), memory, first + MOST_VALUES, facts);
        let telling = facts[first..].iter().filter(|it| !it.rank.is_common());
        telling.fold(Digest::default(), |all, it| all.word(it.facet).word(it.value))
    }

    fn value(&self, facet: Digest, value: &Value, limit: usize, facts: &mut Vec<Fact>) {
        if facts.len() >= limit {
            return;
        }
        // How much a table holds is often the measure of progress: keys found, guards alerted.
        let is_set = |item: &&Value| **item != Value::Bool(false);
        let summary = match value {
            // Two whole numbers are more likely a short list than a point.
            Value::List(items)
                if items.iter().all(|it| matches!(it, Value::Float(_))) && items.len() == 2 =>
            {
                return facts
                    .push(Routine.of(facet, self.region(value.as_vec2().unwrap_or_default())));
            }
            Value::List(items) => {
                for (item, index) in items.iter().zip(0..) {
                    self.value(facet.word(index), item, limit, facts);
                }
                rough(items.iter().filter(is_set).count() as f64)
            }
            Value::Table(table) => {
                table
                    .iter()
                    .for_each(|(key, item)| self.value(facet.text(key), item, limit, facts));
                rough(table.iter().map(|(_, item)| item).filter(is_set).count() as f64)
            }
            // These are often times and distances.
            Value::Float(number) => {
                return facts.push(Fact::measure(facet, rounded(*number), *number));
            }
            Value::Int(number) if (*number as f64).abs() > EXACT_UP_TO => {
                return facts.push(Fact::measure(facet, *number as f64, *number as f64));
            }
            _ => value.digest(Digest::default()),
        };
        facts.push(Progress.of(facet, summary));
    }

    fn map(sim: &Simulation, facts: &mut Vec<Fact>) {
        let edits = sim.edited_tiles();
        let mut whole = Digest::default();
        for (index, (cell, tile)) in edits.iter().enumerate() {
            let facet = named("cell").word(cell.x as u64).word(cell.y as u64);
            let value = word(tile.symbol().into()).word(tile.locked.into()).float(tile.cost.into());
            facts.extend((index < MOST_VALUES).then_some(Progress.of(facet, value)));
            whole = whole.word(facet.0).word(value.0);
        }
        facts.extend([
            Combination.of(named("map"), whole),
            Progress.of(named("edits"), rough(edits.len() as f64)),
        ]);
    }
}
