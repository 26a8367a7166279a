//! Saving, rolling back, reloading and recording.

use std::ffi::{c_char, c_void};

use npcsim::Value;

use crate::pointers::{self, Out, required};
use crate::registry::{self, CheckpointId, Entry, SimId, stale, with};
use crate::sim::{File, add_files};
use crate::status::Status;

/// A save or a recording.
#[repr(C)]
pub struct Bytes {
    pub bytes: *const c_void,
    pub size: usize,
}

fn keep(entry: &mut Entry, bytes: Vec<u8>) -> Bytes {
    entry.answers.bytes = bytes;
    Bytes { bytes: entry.answers.bytes.as_ptr().cast(), size: entry.answers.bytes.len() }
}

fn give_notes(entry: &mut Entry, notes: Vec<String>, out: Out<*const c_char>) {
    let notes = Value::List(notes.into_iter().map(Value::from).collect());
    entry.answers.json = pointers::to_json(&notes);
    if let Some(out) = out {
        out.write(entry.answers.json.as_ptr());
    }
}

/// Gives the whole state, for another process or a later release.
#[unsafe(no_mangle)]
pub extern "C" fn npcsim_save(sim: SimId, save: Out<Bytes>) -> Status {
    with(sim, |entry| {
        let (save, bytes) = (required(save, "save")?, entry.session.sim().save()?);
        save.write(keep(entry, bytes));
        Ok(())
    })
}

/// Goes on from a save, with this simulation's scenario and functions. It is refused while
/// recording. `notes`, which may be null, gets a JSON list of texts for the user that say what no
/// longer fits; it is empty if the run goes on bit for bit.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn npcsim_resume(
    sim: SimId,
    bytes: *const c_void,
    size: usize,
    notes: Out<*const c_char>,
) -> Status {
    with(sim, |entry| {
        // SAFETY: by the header's rule for pointers.
        let save = unsafe { pointers::slice(bytes.cast::<u8>(), size, "bytes") }?;
        let said = entry.change().resume(save)?;
        give_notes(entry, said, notes);
        Ok(())
    })
}

/// Reads the scripts again, and carries on with the same states and memory. `files` replace those
/// of the same paths, and may be none. An error changes nothing. `notes` is as for `npcsim_resume`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn npcsim_reload(
    sim: SimId,
    files: *const File,
    file_count: usize,
    notes: Out<*const c_char>,
) -> Status {
    with(sim, |entry| {
        // SAFETY: by the header's rule for pointers.
        let files = unsafe { add_files(&entry.files, files, file_count) }?;
        let said = entry.change().reload(&files)?;
        entry.files = files;
        give_notes(entry, said, notes);
        Ok(())
    })
}

/// Copies the state in memory, cheaply enough for every tick. Release it when it is not needed.
#[unsafe(no_mangle)]
pub extern "C" fn npcsim_checkpoint(sim: SimId, checkpoint: Out<CheckpointId>) -> Status {
    with(sim, |entry| {
        let (out, taken) = (required(checkpoint, "checkpoint")?, entry.session.sim().checkpoint()?);
        out.write(registry::insert(&mut entry.checkpoints, taken));
        Ok(())
    })
}

/// Goes to a checkpoint, any number of times, and drops the inputs that were pushed. One from
/// before a resume or a reload is refused, and while recording, one that is not in the recording.
#[unsafe(no_mangle)]
pub extern "C" fn npcsim_restore(sim: SimId, checkpoint: CheckpointId) -> Status {
    with(sim, |Entry { session, checkpoints, kept, .. }| {
        let found = checkpoints.get(&checkpoint).ok_or_else(|| stale("checkpoint", checkpoint))?;
        *kept = Default::default();
        Ok(session.restore(found)?)
    })
}

/// Frees a checkpoint.
#[unsafe(no_mangle)]
pub extern "C" fn npcsim_release(sim: SimId, checkpoint: CheckpointId) -> Status {
    with(sim, |entry| {
        let removed = entry.checkpoints.remove(&checkpoint);
        removed.map(drop).ok_or_else(|| stale("checkpoint", checkpoint))
    })
}

/// Begins a recording in memory, from the present tick. It follows rollbacks and reloads.
#[unsafe(no_mangle)]
pub extern "C" fn npcsim_record(sim: SimId) -> Status {
    with(sim, |entry| Ok(entry.session.record()?))
}

/// Ends the recording, and gives the bytes of a file for `npcsim replay`.
#[unsafe(no_mangle)]
pub extern "C" fn npcsim_finish_recording(sim: SimId, recording: Out<Bytes>) -> Status {
    with(sim, |entry| {
        let (out, bytes) = (required(recording, "recording")?, entry.session.finish_recording()?);
        out.write(keep(entry, bytes));
        Ok(())
    })
}
