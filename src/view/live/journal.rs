//! All that went into a game, kept in memory, from which any of its ticks can be reached again.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::source::{Result, Sources};
use crate::{Input, Scenario, Simulation};

pub(super) enum Entry<'a> {
    Reload(&'a Sources),
    Step(&'a [Input]),
}

#[derive(Clone)]
pub(super) struct Journal {
    file: String,
    seed: u64,
    /// The scenario and its map, as they were at the start.
    files: BTreeMap<String, Arc<[u8]>>,
    /// The first scripts and those of each reload, with the tick from which they ran.
    versions: Vec<(u32, Sources)>,
    /// By the tick at which their step began.
    inputs: BTreeMap<u32, Vec<Input>>,
}

/// The scripts that `sim` has read, as it read them, and any others from disk.
pub(super) fn running_scripts(sim: &Simulation) -> Sources {
    let sources = &sim.scenario().sources;
    sources.with_scripts(sources.bundle().scripts)
}

impl Journal {
    /// `sim` is at its first tick.
    pub fn new(sim: &Simulation) -> Self {
        let Scenario { file, seed, sources, .. } = sim.scenario().clone();
        let versions = vec![(0, running_scripts(sim))];
        Self { file, seed, files: sources.bundle().files, versions, inputs: BTreeMap::new() }
    }

    pub fn add_step(&mut self, tick: u32, inputs: &[Input]) {
        if !inputs.is_empty() {
            self.inputs.insert(tick, inputs.to_vec());
        }
    }

    /// Notes the scripts that `sim` has first read since its last reload.
    pub fn update_scripts(&mut self, sim: &Simulation) {
        if let Some((_, newest)) = self.versions.last_mut() {
            *newest = running_scripts(sim);
        }
    }

    /// Has `scripts` run from `tick` on, or with `None`, in place of all others.
    pub fn switch_scripts(&mut self, tick: Option<u32>, scripts: Sources) {
        self.versions.retain(|(from, _)| Some(*from) <= tick);
        self.versions.push((tick.unwrap_or(0), scripts));
    }

    /// The inputs before `tick`, newest first.
    pub fn inputs_before(&self, tick: u32) -> impl Iterator<Item = &Input> {
        self.inputs.range(..tick).flat_map(|(_, inputs)| inputs).rev()
    }

    /// Those of the step that began at `tick`.
    pub fn inputs_at(&self, tick: u32) -> &[Input] {
        self.inputs.get(&tick).map_or(&[], Vec::as_slice)
    }

    /// What leads from [`Journal::start`] to the tick `end`.
    pub fn entries(&self, end: u32) -> impl Iterator<Item = Entry<'_>> {
        (0..=end).flat_map(move |tick| {
            let reloads = self.versions[1..].iter().filter(move |(from, _)| *from == tick);
            let step = (tick < end).then(|| Entry::Step(self.inputs_at(tick)));
            reloads.map(|(_, scripts)| Entry::Reload(scripts)).chain(step)
        })
    }

    /// The game at its first tick.
    pub fn start(&self) -> Result<Simulation> {
        Simulation::new(&self.scenario(&self.versions[0].1)?)
    }

    /// A copy of `sim` that runs other scripts.
    pub fn resume(&self, sim: &Simulation, scripts: &Sources) -> Result<Simulation> {
        Ok(Simulation::resume(&self.scenario(scripts)?, &sim.save()?)?.0)
    }

    fn scenario(&self, scripts: &Sources) -> Result<Scenario> {
        let files = self.files.iter();
        let sources = files.fold(scripts.afresh(), |all, (path, bytes)| all.with(path, bytes));
        Ok(Scenario::from_sources(sources, &self.file)?.with_seed(self.seed))
    }
}
