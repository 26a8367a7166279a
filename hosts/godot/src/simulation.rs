//! `NpcSimulation`: a [`Session`] for GDScript.

use std::cell::RefCell;
use std::collections::BTreeMap;

use godot::global::Error as Code;
use godot::prelude::*;
use npcsim::host::{Level, Session};
use npcsim::{Checkpoint, ErrorKind, Game, Name, Value, Vec2};

use crate::convert::{self, Pairs, packed, to_value, vector};
use crate::files::{self, Files};

struct Failure(Code, String);

impl From<npcsim::Error> for Failure {
    fn from(error: npcsim::Error) -> Self {
        let code = match error.kind() {
            ErrorKind::Refused => Code::ERR_INVALID_PARAMETER,
            ErrorKind::Stopped => Code::ERR_SCRIPT_FAILED,
            ErrorKind::Damaged => Code::ERR_FILE_CORRUPT,
            ErrorKind::Io => Code::ERR_FILE_CANT_READ,
            ErrorKind::Unsavable => Code::ERR_CANT_CREATE,
            _ => Code::ERR_INVALID_DATA,
        };
        Self(code, error.to_string())
    }
}

impl From<String> for Failure {
    fn from(message: String) -> Self {
        Self(Code::ERR_INVALID_PARAMETER, message)
    }
}

/// One moment of an `NpcSimulation`, for its `restore`.
#[derive(GodotClass)]
#[class(no_init)]
pub struct NpcCheckpoint {
    moment: Checkpoint,
}

/// A simulation with no nodes. A call that fails prints the error, keeps it for `last_error`, and
/// returns its code or an empty value.
// Every call takes `&self`, so that one made by a game function in mid-step gets a plain error.
#[derive(GodotClass)]
#[class(init)]
pub struct NpcSimulation {
    /// Whether errors go to the debugger.
    #[var]
    #[init(val = true)]
    print_errors: bool,
    session: RefCell<Option<Session>>,
    files: RefCell<Files>,
    functions: RefCell<BTreeMap<Name, Callable>>,
    /// What the running game function has given to `reject`.
    rejection: RefCell<Option<String>>,
    last_error: RefCell<String>,
    /// The names of events, each made once.
    kinds: RefCell<BTreeMap<Name, GString>>,
    last_handles: convert::Numbers,
    last_states: convert::Numbers,
    base: Base<RefCounted>,
}

#[godot_api]
impl NpcSimulation {
    /// Adds a file from memory, which hides any other at that path.
    #[func]
    fn add_file(&self, path: String, contents: PackedByteArray) {
        self.files.borrow_mut().add(&path, contents.to_vec());
    }

    /// Has `function` answer the scripts' `game.NAME(...)`.
    #[func]
    fn provide(&self, name: String, function: Callable) {
        self.functions.borrow_mut().insert(name.into(), function);
        if self.is_loaded() {
            self.ask_or_default(|session| Ok(session.sim_mut().set_game(self.game())));
        }
    }

    /// Within a provided function, makes it an error in the script that asked.
    #[func]
    fn reject(&self, message: String) {
        self.rejection.replace(Some(message));
    }

    /// Starts a level: the path of a scenario, or a dictionary of its keys. A `seed` that is not
    /// negative replaces its own. After an error, any earlier level goes on.
    #[func]
    fn load(&self, level: Variant, #[opt(default = -1)] seed: i64) -> Code {
        let loaded = || {
            let (mut session, level) = (self.borrow_session()?, to_value(&level)?);
            let (root, path) = files::split(level.as_str().unwrap_or_default());
            let level = level.as_str().map_or(Level::Data(&level), |_| Level::File(path));
            let sources = self.files.borrow().under(root);
            *session = Some(Session::load(&sources, level, seed.try_into().ok(), self.game())?);
            self.files.borrow_mut().set_root(root);
            Ok(())
        };
        self.code(loaded())
    }

    /// Whether a level has been loaded.
    #[func]
    fn is_loaded(&self) -> bool {
        self.session.try_borrow().map_or(true, |session| session.is_some())
    }

    /// Keeps an input, such as `{"do": "walk_to", "who": "guard", "to": Vector2(80, 48)}`, for the next step.
    #[func]
    fn push(&self, input: Variant) -> Code {
        self.act(|session| Ok(session.push_data(&to_value(&input)?)?))
    }

    /// How many steps to take after a frame of so many seconds.
    #[func]
    fn advance(&self, delta: f64) -> u32 {
        self.ask_or_default(|session| Ok(session.advance(delta)))
    }

    /// From 0 to 1: how far the present lies between the last two ticks, after `advance`.
    #[func]
    fn blend(&self) -> f32 {
        self.ask_or_default(|session| Ok(session.blend()))
    }

    /// Advances one tick.
    #[func]
    fn step(&self) -> Code {
        self.act(|session| Ok(session.step()?))
    }

    /// Whether a script's error has stopped the run. Only `restore`, `resume` or `load` gets it going.
    #[func]
    fn is_stopped(&self) -> bool {
        self.ask_or_default(|session| Ok(session.sim().is_stopped()))
    }

    /// How many steps have been taken.
    #[func]
    fn tick(&self) -> u32 {
        self.ask_or_default(|session| Ok(session.sim().tick()))
    }

    /// Two runs that agree on it have not diverged.
    #[func]
    fn checksum(&self) -> i64 {
        self.ask_or_default(|session| Ok(session.sim().checksum() as i64))
    }

    /// A slower checksum, which covers the scripts' memory too.
    #[func]
    fn full_checksum(&self) -> i64 {
        self.ask_or_default(|session| Ok(session.sim().full_checksum()? as i64))
    }

    /// Answers a question such as `{"ask": "tags", "who": "guard"}`.
    #[func]
    fn ask(&self, question: Variant) -> Variant {
        self.ask_or_default(|session| {
            let question = to_value(&question)?;
            Ok(convert::answer(&question, &session.ask(&question)?))
        })
    }

    /// Every body's handle, in ascending order, which is also that of the other arrays.
    #[func]
    fn handles(&self) -> PackedInt32Array {
        self.ask_or_default(|session| Ok(self.last_handles.of(session.arrays().handles())))
    }

    /// Every body's id. It is far slower than the other arrays.
    #[func]
    fn ids(&self) -> PackedStringArray {
        self.ask_or_default(|it| Ok(it.sim().bodies().map(|it| it.id.as_str().into()).collect()))
    }

    /// Every body's centre, from where it was a tick ago at a `blend` of 0, to where it is at 1.
    #[func]
    fn positions(&self, #[opt(default = 1.0)] blend: f32) -> PackedVector2Array {
        self.ask_or_default(|session| Ok(packed(session.arrays().between(blend), vector)))
    }

    /// Every body's velocity, in px/s.
    #[func]
    fn velocities(&self) -> PackedVector2Array {
        self.ask_or_default(|session| Ok(vectors(session.arrays().velocities())))
    }

    /// The way that every body faces, as a vector of any length.
    #[func]
    fn headings(&self) -> PackedVector2Array {
        self.ask_or_default(|session| Ok(vectors(session.arrays().headings())))
    }

    /// Every body's health.
    #[func]
    fn health(&self) -> PackedFloat64Array {
        self.ask_or_default(|session| Ok(session.arrays().health().into()))
    }

    /// Every body's state, as an index into `state_names`.
    #[func]
    fn states(&self) -> PackedInt32Array {
        self.ask_or_default(|session| Ok(self.last_states.of(session.arrays().states())))
    }

    /// The names that `states` has stood for so far. Until the next `load`, the list only grows.
    #[func]
    fn state_names(&self) -> PackedStringArray {
        self.ask_or_default(|it| Ok(packed(it.arrays().state_names(), |it| it.as_str().into())))
    }

    /// The name of each event of the last step, or `script` for any that a script emitted.
    #[func]
    fn event_kinds(&self) -> PackedStringArray {
        let kind = |event: &npcsim::Event| {
            let name =
                if event.from_script { Name::new_static("script") } else { event.name.clone() };
            let mut kinds = self.kinds.borrow_mut();
            kinds.entry(name).or_insert_with_key(|name| name.as_str().into()).clone()
        };
        self.ask_or_default(|session| Ok(packed(session.sim().events(), kind)))
    }

    /// The handle that each of those events is about, or 0 for the world.
    #[func]
    fn event_handles(&self) -> PackedInt32Array {
        self.ask_or_default(|session| Ok(packed(session.sim().events(), convert::handle_of)))
    }

    /// The whole of one of those events: `who`, `handle`, `name`, `data` and `from_script`.
    #[func]
    fn event(&self, index: i64) -> VarDictionary {
        self.ask_or_default(|session| {
            let event = usize::try_from(index).ok().and_then(|it| session.sim().events().get(it));
            Ok(convert::event(event.ok_or_else(|| format!("there is no event {index}"))?))
        })
    }

    /// The present moment, for `restore`, or null after an error.
    #[func]
    fn checkpoint(&self) -> Option<Gd<NpcCheckpoint>> {
        self.ask_or_default(|it| {
            Ok(Some(Gd::from_object(NpcCheckpoint { moment: it.sim().checkpoint()? })))
        })
    }

    /// Rolls back, and drops the inputs that were pushed.
    #[func]
    fn restore(&self, checkpoint: Option<Gd<NpcCheckpoint>>) -> Code {
        self.act(|session| {
            let checkpoint = checkpoint.ok_or_else(|| "the checkpoint is null".to_owned())?;
            Ok(session.restore(&checkpoint.bind().moment)?)
        })
    }

    /// The present moment, for `resume`, or no bytes after an error.
    #[func]
    fn save(&self) -> PackedByteArray {
        self.ask_or_default(|session| Ok(session.sim().save()?.into()))
    }

    /// Goes on from a save of the level that is loaded. Notes for the user are warnings.
    #[func]
    fn resume(&self, save: PackedByteArray) -> Code {
        self.act(|session| Ok(session.resume(save.as_slice()).map(warn)?))
    }

    /// Reads the scripts again, and carries on. After an error the old scripts stay.
    #[func]
    fn reload_scripts(&self) -> Code {
        let sources = self.files.borrow().of_the_level();
        self.act(|session| Ok(session.reload(&sources).map(warn)?))
    }

    /// Begins a recording, which follows rollbacks and reloads.
    #[func]
    fn record(&self) -> Code {
        self.act(|session| Ok(session.record()?))
    }

    /// Ends the recording, and gives the bytes of a file for `npcsim replay`.
    #[func]
    fn finish_recording(&self) -> PackedByteArray {
        self.ask_or_default(|session| Ok(session.finish_recording()?.into()))
    }

    /// The latest error, with its file, line and cause.
    #[func]
    fn last_error(&self) -> String {
        self.last_error.borrow().clone()
    }
}

impl NpcSimulation {
    fn borrow_session(&self) -> Result<std::cell::RefMut<'_, Option<Session>>, Failure> {
        let busy = "a game function cannot use the simulation that calls it";
        self.session.try_borrow_mut().map_err(|_| Failure(Code::ERR_BUSY, busy.into()))
    }

    fn with<T>(&self, run: impl FnOnce(&mut Session) -> Result<T, Failure>) -> Result<T, Failure> {
        let unloaded = || Failure(Code::ERR_UNCONFIGURED, "no level has been loaded".into());
        run(self.borrow_session()?.as_mut().ok_or_else(unloaded)?)
    }

    fn act(&self, run: impl FnOnce(&mut Session) -> Result<(), Failure>) -> Code {
        self.code(self.with(run))
    }

    fn ask_or_default<T: Default>(
        &self,
        run: impl FnOnce(&mut Session) -> Result<T, Failure>,
    ) -> T {
        self.with(run).map_err(|failure| self.code(Err(failure))).unwrap_or_default()
    }

    fn code(&self, outcome: Result<(), Failure>) -> Code {
        let Err(Failure(code, message)) = outcome else { return Code::OK };
        if self.print_errors {
            godot_error!("{message}");
        }
        self.last_error.replace(message);
        code
    }

    /// A `Callable` is not `Send`, so each function finds its own through this object's id.
    fn game(&self) -> Game {
        let owner = self.base().instance_id();
        self.functions.borrow().keys().cloned().fold(Game::new(), |game, name| {
            game.function(name.clone(), move |arguments| {
                Gd::<Self>::from_instance_id(owner).bind().answer(&name, arguments)
            })
        })
    }

    fn answer(&self, name: &Name, arguments: &[Value]) -> Result<Value, String> {
        let function = self.functions.borrow()[name].clone();
        if !function.is_valid() {
            return Err("its Callable is not valid, as when its object has been freed".into());
        }
        self.rejection.take();
        let answer = function.callv(&convert::to_array(arguments, Pairs::Arrays));
        self.rejection.take().map_or_else(|| to_value(&answer), Err)
    }
}

fn vectors(points: &[Vec2]) -> PackedVector2Array {
    packed(points, |&point| vector(point))
}

fn warn(notes: Vec<String>) {
    notes.iter().for_each(|note| godot_warn!("{note}"));
}
