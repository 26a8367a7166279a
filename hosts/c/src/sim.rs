//! Making, stepping and destroying a simulation.

use std::ffi::{c_char, c_void};

use npcsim::host::{Level, Session};
use npcsim::{Game, Sources};

use crate::callbacks::{Callback, Closure};
use crate::pointers::{self, Out, required};
use crate::registry::{self, Entry, SimId, with};
use crate::status::{Outcome, Status, guard};

/// A file in memory. It is copied.
#[repr(C)]
pub struct File {
    /// Such as "levels/yard.toml".
    pub path: *const c_char,
    pub bytes: *const c_void,
    pub size: usize,
}

/// What scripts call as `game.NAME(...)`. Its request is the arguments as a JSON list, and its reply
/// is JSON, or none for nil. Each answer is recorded, so a replay needs no game.
#[repr(C)]
pub struct Function {
    pub name: *const c_char,
    pub call: Callback,
    pub user: *mut c_void,
}

/// What a simulation is made of. Start from zeros, and set `path` or `json`.
#[repr(C)]
pub struct Def {
    /// The scenario's TOML file. Its map and its scripts are found from its folder.
    pub path: *const c_char,
    /// Or else the scenario itself, as a JSON object with the keys of that file.
    pub json: *const c_char,
    /// Files in memory. With neither these nor `read`, files come from the disk.
    pub files: *const File,
    pub file_count: usize,
    /// Reads any other file, now or in a later call. Its request is the path, and it makes no reply
    /// if there is no such file.
    pub read: Callback,
    pub read_user: *mut c_void,
    pub functions: *const Function,
    pub function_count: usize,
    /// Replaces the scenario's seed, unless it is null.
    pub seed: *const u64,
}

/// Where a run stands.
#[repr(C)]
pub struct Info {
    /// Two runs that agree on it have not diverged.
    pub checksum: u64,
    /// Game time, in seconds.
    pub time: f64,
    /// How many steps have been taken.
    pub tick: u32,
    /// Ticks in a second.
    pub tick_rate: u32,
    /// How many steps the scenario lasts, or 0 if it has no duration.
    pub duration: u32,
    /// From 0 up to 1: how far from `previous` towards `position` to draw, after `npcsim_advance`.
    pub blend: f32,
    /// Whether a step has failed half-way.
    pub is_stopped: bool,
    pub is_recording: bool,
}

/// `sources`, with `count` more files.
pub unsafe fn add_files(sources: &Sources, files: *const File, count: usize) -> Outcome<Sources> {
    // SAFETY: by the header's rule for pointers.
    unsafe {
        pointers::slice(files, count, "files")?.iter().try_fold(sources.clone(), |all, file| {
            let bytes = pointers::slice(file.bytes.cast::<u8>(), file.size, "bytes")?;
            Ok(all.with(pointers::text(file.path, "path")?, bytes))
        })
    }
}

unsafe fn game(def: &Def) -> Outcome<Game> {
    // SAFETY: by the header's rule for pointers.
    let functions = unsafe { pointers::slice(def.functions, def.function_count, "functions") }?;
    functions.iter().try_fold(Game::new(), |game, function| {
        let closure = Closure(required(function.call, "call")?, function.user);
        // SAFETY: the same.
        let name = unsafe { pointers::text(function.name, "name") }?;
        Ok(game.function(name, move |arguments| closure.answer(arguments)))
    })
}

unsafe fn load(def: &Def) -> Outcome<Entry> {
    let store = match def.read.map(|read| Closure(read, def.read_user)) {
        Some(reader) => Sources::reader(move |path| reader.read(path)),
        None if def.file_count == 0 => Sources::folder(""),
        None => Sources::new(),
    };
    // SAFETY: by the header's rule for pointers.
    unsafe {
        let data;
        let level = match (def.path.is_null(), def.json.is_null()) {
            (false, true) => Level::File(pointers::text(def.path, "path")?),
            (true, false) => {
                data = pointers::json(def.json, "json")?;
                Level::Data(&data)
            }
            _ => return Err(Status::BadArgument.because("set either `path` or `json`")),
        };
        let files = add_files(&store, def.files, def.file_count)?;
        let session = Session::load(&files, level, def.seed.as_ref().copied(), game(def)?)?;
        let (checkpoints, kept, answers) = Default::default();
        Ok(Entry { session, files, checkpoints, kept, answers })
    }
}

/// Loads a scenario, places its bodies and enters their first states. On failure `*sim` is 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn npcsim_create(def: Option<&Def>, sim: Out<SimId>) -> Status {
    guard(|| {
        let sim = required(sim, "sim")?.write(0);
        // SAFETY: by the header's rule for pointers.
        *sim = registry::add(unsafe { load(required(def, "def")?) }?);
        Ok(())
    })
}

/// Frees a simulation, with its checkpoints, its recording and all that it has returned.
#[unsafe(no_mangle)]
pub extern "C" fn npcsim_destroy(sim: SimId) -> Status {
    guard(|| registry::remove(sim))
}

/// Gives how many steps to take after a frame of so many seconds, of which 0.25 count at most.
#[unsafe(no_mangle)]
pub extern "C" fn npcsim_advance(sim: SimId, seconds: f64, steps: Out<u32>) -> Status {
    with(sim, |entry| {
        required(steps, "steps")?.write(entry.session.advance(seconds));
        Ok(())
    })
}

/// Advances one tick, and uses up the inputs that were pushed.
#[unsafe(no_mangle)]
pub extern "C" fn npcsim_step(sim: SimId) -> Status {
    with(sim, |entry| Ok(entry.change().step()?))
}

/// Gives the tick, the checksum and more.
#[unsafe(no_mangle)]
pub extern "C" fn npcsim_info(sim: SimId, info: Out<Info>) -> Status {
    with(sim, |Entry { session, .. }| {
        let sim = session.sim();
        required(info, "info")?.write(Info {
            checksum: sim.checksum(),
            time: sim.time(),
            tick: sim.tick(),
            tick_rate: sim.scenario().tick_rate(),
            duration: sim.scenario().ticks().unwrap_or_default(),
            blend: session.blend(),
            is_stopped: sim.is_stopped(),
            is_recording: session.is_recording(),
        });
        Ok(())
    })
}

/// Gives the checksum with every `memory`, param and timer folded in, as `npcsim run` prints it.
/// It costs about as much as a save.
#[unsafe(no_mangle)]
pub extern "C" fn npcsim_full_checksum(sim: SimId, checksum: Out<u64>) -> Status {
    with(sim, |entry| {
        required(checksum, "checksum")?.write(entry.session.sim().full_checksum()?);
        Ok(())
    })
}
