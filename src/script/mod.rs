//! Lua: its sandbox, its API, and the state machines that it describes. The only user of mlua.

mod api;
mod behaviour;
mod capabilities;
mod heap;
mod inspect;
mod machine;
mod mind;
mod params;
mod record;
mod spawn;
mod stage;
mod timers;
mod wings;

use mlua::Function;

pub(crate) use self::behaviour::{Outline, RowOutline, outline};
use self::heap::Heap;
pub(crate) use self::inspect::Watch;
pub(crate) use self::record::{ExactMinds, MindsRecord};
pub(crate) use self::sandbox::CLocale;
use self::sandbox::Sandbox;
pub(crate) use self::spawn::{Cast, Miscast, Naming};
pub(crate) use self::stage::{Settings, Stage};
use self::wings::Wings;
use crate::lua as sandbox;
use crate::source::{Result, Sources};
use crate::world::World;

/// A world, its minds, and the Lua that they run on.
pub(crate) struct Runtime {
    sandbox: Sandbox,
    /// Absent only while it is lent to Lua.
    stage: Option<Box<Stage>>,
    wings: Wings,
}

impl Runtime {
    pub fn new(world: World, sources: Sources, settings: Settings) -> Result<Self> {
        let (sandbox, wings) = (Sandbox::new(sources.clone())?, Wings::default());
        let point = sandbox.require("npcsim.point")?.and_then(|module| module.as_table().cloned());
        let point =
            point.ok_or_else(|| crate::Diagnostic::new("`npcsim.point` must return a table"))?;
        let heap = Heap::new(sandbox.lua(), point).map_err(internal)?;
        api::install(&sandbox, &wings, &heap)?;
        let stage = Stage::new(world, sources, settings, heap);
        Ok(Self { sandbox, stage: Some(Box::new(stage)), wings })
    }

    #[inline]
    pub fn stage(&self) -> &Stage {
        self.stage.as_ref().expect("the stage comes back after each call")
    }

    #[inline]
    pub fn stage_mut(&mut self) -> &mut Stage {
        self.stage.as_mut().expect("the stage comes back after each call")
    }

    #[inline]
    pub fn world(&self) -> &World {
        &self.stage().world
    }

    #[inline]
    pub fn world_mut(&mut self) -> &mut World {
        &mut self.stage_mut().world
    }

    /// Runs Lua with the stage in its reach.
    #[inline]
    fn lend<T>(&mut self, run: impl FnOnce(&Sandbox) -> T) -> T {
        self.wings.swap(&mut self.stage);
        let result = run(&self.sandbox);
        self.wings.swap(&mut self.stage);
        result
    }

    /// Blames the line on which a function starts.
    fn blame_function(&self, function: &Function, problem: crate::value::Problem) -> crate::Error {
        match self.sandbox.locate(function) {
            Some((module, line)) => self.sandbox.blame(&module, Some(line), problem).into(),
            None => problem.into(),
        }
    }
}

/// For mlua's errors outside any script, which only a lack of memory causes.
fn internal(error: mlua::Error) -> crate::Error {
    crate::Diagnostic::new(format!("Lua failed: {error}")).into()
}
