//! What the handles stand for.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::{CString, c_char};
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, TryLockError};

use npcsim::host::Session;
use npcsim::{Checkpoint, Sources};

use crate::pointers::c_string;
use crate::status::{Failure, Outcome, Status, guard};

/// A simulation. 0 is never one.
pub type SimId = u32;
/// A body or a flock of one simulation. 0 is never one, and none is given twice, except that a
/// rollback forgets those that came later.
pub type BodyId = u32;
/// A checkpoint of one simulation. 0 is never one.
pub type CheckpointId = u32;

/// A session, with the memory that its results point into.
pub struct Entry {
    pub session: Session,
    pub files: Sources,
    pub checkpoints: BTreeMap<CheckpointId, Checkpoint>,
    pub kept: Kept,
    pub answers: Answers,
}

/// Results that last until the simulation changes.
#[derive(Default)]
pub struct Kept {
    /// `None` until they are asked for.
    pub events: Option<crate::events::EventList>,
    /// A set, so that a paused game can ask for the same names on every frame.
    texts: BTreeSet<CString>,
}

impl Kept {
    pub fn text(&mut self, text: &str) -> *const c_char {
        let text = c_string(text);
        if !self.texts.contains(&text) {
            self.texts.insert(text.clone());
        }
        self.texts.get(&text).map_or(std::ptr::null(), |kept| kept.as_ptr())
    }
}

/// Results that last until the next of their type.
#[derive(Default)]
pub struct Answers {
    pub json: CString,
    pub bytes: Vec<u8>,
    pub points: Vec<npcsim::Vec2>,
    pub bodies: Vec<BodyId>,
}

impl Entry {
    /// The session, for a call after which earlier results are out of date.
    pub fn change(&mut self) -> &mut Session {
        self.kept = Kept::default();
        &mut self.session
    }

    /// A body that is in the world.
    pub fn body(&self, body: BodyId) -> Outcome<npcsim::Body<'_>> {
        let found = self.session.sim().body(npcsim::BodyId::from_bits(body));
        found.ok_or_else(|| stale("body", body))
    }
}

/// `None` once it has been destroyed, for a call that found it just before.
type Slot = Arc<Mutex<Option<Entry>>>;

static SIMS: Mutex<BTreeMap<SimId, Slot>> = Mutex::new(BTreeMap::new());

fn sims() -> MutexGuard<'static, BTreeMap<SimId, Slot>> {
    SIMS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Adds an item under a new handle. Simulations and checkpoints share one count, so that neither
/// is taken for the other, and a number comes round again only after four billion more.
pub fn insert<T>(items: &mut BTreeMap<u32, T>, item: T) -> u32 {
    static NEXT: AtomicU32 = AtomicU32::new(1);
    loop {
        let handle = NEXT.fetch_add(1, Ordering::Relaxed);
        if handle != 0 && !items.contains_key(&handle) {
            items.insert(handle, item);
            return handle;
        }
    }
}

pub fn stale(noun: &str, handle: u32) -> Failure {
    Status::BadHandle.because(format!("no {noun} has the handle {handle}"))
}

pub fn add(entry: Entry) -> SimId {
    insert(&mut sims(), Arc::new(Mutex::new(Some(entry))))
}

pub fn remove(sim: SimId) -> Outcome {
    with_slot(sim, &mut |slot| slot.take().map(drop).ok_or_else(|| stale("simulation", sim)))?;
    let mut sims = sims();
    sims.remove(&sim);
    if sims.is_empty() {
        // An empty map keeps a block, which a game's leak checker would report.
        *sims = BTreeMap::new();
    }
    Ok(())
}

fn with_slot(sim: SimId, call: &mut dyn FnMut(&mut Option<Entry>) -> Outcome) -> Outcome {
    let slot = sims().get(&sim).cloned().ok_or_else(|| stale("simulation", sim))?;
    let mut entry = match slot.try_lock() {
        Ok(entry) => entry,
        // A panic in mid-step has stopped the simulation, which is then safe to read or restore.
        Err(TryLockError::Poisoned(poisoned)) => poisoned.into_inner(),
        Err(TryLockError::WouldBlock) => {
            let why =
                "the simulation is in another call: a callback or a second thread cannot use it";
            return Err(Status::Busy.because(why));
        }
    };
    call(&mut entry)
}

/// The body of every exported function that takes a simulation.
pub fn with(sim: SimId, call: impl FnOnce(&mut Entry) -> Outcome) -> Status {
    let mut call = Some(call);
    guard(|| {
        with_slot(sim, &mut |slot| match (slot, call.take()) {
            (Some(entry), Some(call)) => call(entry),
            _ => Err(stale("simulation", sim)),
        })
    })
}
