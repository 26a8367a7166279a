//! `require`: each module runs once, and a history lets a fresh state reach the same constants.

use std::collections::BTreeMap;

use mlua::{Function, Value};
use serde::{Deserialize, Serialize};

use super::call_site::CallSite;
use super::freeze::Unfrozen;
use super::limits::{FUEL, NESTED_MODULES, UsageMeter};
use super::report::internal;
use super::rewrite::{self, Compiled};
use super::undo_log::SandboxChange;
use super::{Sandbox, contents, lock};
use crate::source::{Diagnostic, Error, Result};
use crate::value::Problem;

/// The globals that `require` gives, unless the project has a module of the same name.
const STANDARD: [&str; 7] = ["_G", "math", "os", "package", "string", "table", "utf8"];

/// The modules that were asked for from outside any other module, in order.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct LoadHistory {
    /// Each name, and whether it loaded. One that failed may have loaded others first.
    loads: Vec<(String, bool)>,
    /// How many came before the first freeze, if there has been one.
    first_batch: Option<u32>,
}

impl LoadHistory {
    pub fn from_parts(loads: Vec<(String, bool)>, first_batch: Option<u32>) -> Self {
        Self { loads, first_batch }
    }

    pub fn into_parts(self) -> (Vec<(String, bool)>, Option<u32>) {
        (self.loads, self.first_batch)
    }
}

#[derive(Default)]
pub(super) struct Modules {
    /// A failure is kept too, so that asking again has no new effects. Nil is one that a script has
    /// taken out of `package.loaded`.
    loaded: BTreeMap<String, Result<Value>>,
    /// Those that are running, outermost first.
    running: Vec<String>,
    unfrozen: Unfrozen,
    history: LoadHistory,
    /// Whether a history is being replayed, during which `print` is silent.
    pub replaying: bool,
}

impl Modules {
    /// Sets or forgets what `require` gives for a name.
    pub fn set_loaded(&mut self, name: &str, result: Option<&Result<Value>>) {
        match result {
            Some(result) => self.loaded.insert(name.into(), result.clone()),
            None => self.loaded.remove(name),
        };
    }

    pub fn push_history(&mut self, name: &str, loaded: bool) {
        self.history.loads.push((name.into(), loaded));
    }

    pub fn pop_history(&mut self) {
        self.history.loads.pop();
    }

    /// Whether the first batch of modules has been frozen.
    pub fn is_frozen(&self) -> bool {
        self.history.first_batch.is_some()
    }
}

impl Sandbox {
    /// Adds a native module for `require`, or a global. It is frozen with the rest.
    pub fn provide(&self, name: &str, value: Value, global: bool) -> Result<()> {
        if global {
            let table = self.lua().globals();
            let key = Value::String(self.lua().create_string(name).map_err(internal)?);
            let old = contents(&table).raw_get(&key).map_err(internal)?;
            self.commit(SandboxChange::Field { table, key, old, new: value.clone() })?;
        } else {
            let old = lock(&self.0.modules).loaded.get(name).cloned();
            self.commit(SandboxChange::Module { name: name.into(), old, new: Ok(value.clone()) })?;
        }
        let mut modules = lock(&self.0.modules);
        modules.unfrozen.provided.push((name.into(), value));
        let frozen = modules.is_frozen();
        drop(modules);
        if frozen { self.freeze() } else { Ok(()) }
    }

    /// What a module returns; `None` if there is no such script. After the first
    /// [`freeze`](Self::freeze), a new module is frozen as soon as it has loaded.
    pub fn require(&self, name: &str) -> Result<Option<Value>> {
        self.with_own_budget(|| self.find_or_load(name))
    }

    /// Runs `work` on a budget of its own, though passing it stops the caller too.
    ///
    /// A resumed run has loaded already what the first run loads in mid-call. The caller must be
    /// left in the same state either way, so its count and the call cache are reset in both.
    fn with_own_budget<R>(&self, work: impl FnOnce() -> Result<R>) -> Result<R> {
        let reset = |spent| {
            self.0.vm.refuel();
            self.0.call_cache.clear().map_err(internal)?;
            Ok::<_, Error>(self.0.vm.meter(|meter| meter.swap_spent(spent)))
        };
        let spent = reset(0)?;
        let result = work();
        let halted = self.0.vm.meter(UsageMeter::is_halted);
        reset(if halted { u64::MAX } else { spent.saturating_add(FUEL.into()) })?;
        result
    }

    fn find_or_load(&self, name: &str) -> Result<Option<Value>> {
        let modules = lock(&self.0.modules);
        if let Some(known) = modules.loaded.get(name).filter(|it| !matches!(it, Ok(Value::Nil))) {
            return known.clone().map(Some);
        }
        if let Some(first) = modules.running.iter().position(|running| running == name) {
            let circle = modules.running[first..].join("` requires `");
            let problem =
                Problem::new(format!("modules go round in a circle: `{circle}` requires `{name}`"));
            return Err(problem.help("move one `require` into the function that needs it").into());
        }
        if modules.running.len() == NESTED_MODULES {
            let message = format!("modules require each other more than {NESTED_MODULES} deep");
            return Err(Problem::new(message).into());
        }
        drop(modules);
        // A resumed run loads it before it has the state that libraries keep.
        self.without_library_state(|| self.load(name)).map_err(internal)?
    }

    fn load(&self, name: &str) -> Result<Option<Value>> {
        let Some(loader) = self.find_loader(name)? else { return Ok(None) };

        lock(&self.0.modules).running.push(name.into());
        let result = loader.and_then(|loader| self.run_module(name, &loader));
        let mut modules = lock(&self.0.modules);
        modules.running.pop();
        let is_outermost = modules.running.is_empty();
        drop(modules);

        self.set_module(name, result.clone())?;
        if is_outermost {
            self.commit(SandboxChange::History { name: name.into(), loaded: result.is_ok() })?;
            if lock(&self.0.modules).is_frozen() {
                self.freeze()?;
            }
        }
        result.map(Some)
    }

    /// The function in `package.preload`, or else the script, which may fail to compile.
    fn find_loader(&self, name: &str) -> Result<Option<Result<Function>>> {
        if let Ok(Value::Function(loader)) = contents(&self.0.freezer.preload).raw_get(name) {
            return Ok(Some(Ok(loader)));
        }
        Ok(self.0.sources.script(name)?.map(|script| {
            let Compiled { function, reads_globals_only } = self
                .compile(&CallSite::chunk(name), &script.text)
                .map_err(|(line, problem)| self.blame(name, line, problem))?;
            lock(&self.0.modules).unfrozen.readers.extend(reads_globals_only);
            Ok(function)
        }))
    }

    fn run_module(&self, name: &str, loader: &Function) -> Result<Value> {
        Ok(match self.while_loading(|| self.call(loader, name))? {
            Value::Nil => self.loaded_module(name).unwrap_or(Value::Boolean(true)),
            value => value,
        })
    }

    fn while_loading<R>(&self, work: impl FnOnce() -> R) -> R {
        self.0.vm.meter(|meter| meter.loading.update(|count| count + 1));
        let result = work();
        self.0.vm.meter(|meter| meter.loading.update(|count| count - 1));
        result
    }

    /// Sets what `require` gives for a name. The next freeze takes it in.
    pub(super) fn set_module(&self, name: &str, new: Result<Value>) -> Result<()> {
        let mut modules = lock(&self.0.modules);
        modules.unfrozen.modules.extend(new.iter().map(|value| (name.into(), value.clone())));
        let old = modules.loaded.get(name).cloned();
        drop(modules);
        self.commit(SandboxChange::Module { name: name.into(), old, new })
    }

    pub(super) fn loaded_module(&self, name: &str) -> Option<Value> {
        lock(&self.0.modules).loaded.get(name)?.clone().ok().filter(|value| !value.is_nil())
    }

    pub(super) fn standard_module(&self, name: &str) -> Option<Value> {
        let name = STANDARD.into_iter().find(|standard| *standard == name)?;
        contents(&self.lua().globals()).raw_get(name).ok()
    }

    /// The names that `package.loaded` may have.
    pub(super) fn module_names(&self) -> Vec<String> {
        lock(&self.0.modules).loaded.keys().cloned().chain(STANDARD.map(String::from)).collect()
    }

    fn compile(&self, chunk: &str, text: &str) -> Result<Compiled, rewrite::CompileError> {
        let compiled = rewrite::compile(self.lua(), chunk, text, &self.0.operators, true)?;
        self.0.vm.connect(&compiled.function, rewrite::FUEL).map_err(rewrite::compile_error)?;
        Ok(compiled)
    }

    /// Ends a batch of loading: all that modules and globals reach becomes constant.
    pub fn freeze(&self) -> Result<()> {
        let mut modules = lock(&self.0.modules);
        let count = modules.history.loads.len() as u32;
        modules.history.first_batch.get_or_insert(count);
        let batch = std::mem::take(&mut modules.unfrozen);
        drop(modules);
        let freeze = || self.0.freezer.freeze(self.lua(), batch).map_err(internal);
        self.with_own_budget(|| self.while_loading(freeze))
    }

    pub fn history(&self) -> LoadHistory {
        lock(&self.0.modules).history.clone()
    }

    /// Loads the same modules in the same batches. One whose script is gone is passed over.
    pub fn replay(&self, history: &LoadHistory) -> Result<()> {
        let load = |loads: &[(String, bool)]| {
            loads.iter().try_for_each(|(name, loaded)| match self.require(name) {
                Err(error) if *loaded => Err(error),
                _ => Ok(()),
            })
        };
        let count = history.first_batch.map_or(usize::MAX, |count| count as usize);
        let (first, later) = history.loads.split_at(count.min(history.loads.len()));
        lock(&self.0.modules).replaying = true;
        let result = load(first)
            .and_then(|()| history.first_batch.map_or(Ok(()), |_| self.freeze()))
            .and_then(|()| load(later));
        lock(&self.0.modules).replaying = false;
        result
    }

    /// A function that evaluates one Lua expression.
    pub fn expression(&self, text: &str) -> Result<Function, Problem> {
        let compile = |text: String| self.compile("=expression", &text).map_err(|(_, why)| why);
        compile(format!("return {text}"))?;
        Ok(compile(format!("return ({text}\n)"))?.function)
    }

    /// What a script's `require` does.
    pub(super) fn require_for_script(&self, name: &str) -> Result<Value> {
        self.require(name)?.or_else(|| self.standard_module(name)).ok_or_else(|| {
            let help = super::advice::removed(name).map(String::from);
            let problem = Problem::unknown("module", name, self.0.sources.script_names());
            Diagnostic::from(Problem { help: help.or(problem.help), ..problem }).into()
        })
    }
}
