//! How a call ends: a status, and a message for the thread.

use std::cell::RefCell;
use std::ffi::{CString, c_char};
use std::panic::{AssertUnwindSafe, catch_unwind};

use npcsim::ErrorKind;

use crate::pointers::c_string;

/// How a call ended. After any but `NPCSIM_OK`, `npcsim_message` says why.
#[repr(u32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Ok,
    /// A scenario, a map or a script is wrong.
    Invalid,
    /// An input, a question or a checkpoint was refused. Nothing has changed.
    Refused,
    /// A step failed half-way, as on a script's error. Only a restore or a resume lets it go on.
    Stopped,
    /// A `memory` holds what a save or a checkpoint cannot. The run can go on.
    Unsavable,
    /// A save is damaged or cut short.
    Damaged,
    /// A file cannot be read.
    Io,
    /// A handle is 0, or what it stood for is gone.
    BadHandle,
    /// A pointer is null, text is not UTF-8 or not JSON, or an index or a key does not exist.
    BadArgument,
    /// The simulation is in another call: on another thread, or the one that led to this callback.
    Busy,
    /// A bug in npcsim. Other simulations are unharmed.
    Panic,
}

pub struct Failure {
    pub status: Status,
    pub message: String,
}

pub type Outcome<T = ()> = Result<T, Failure>;

impl Status {
    pub fn because(self, message: impl Into<String>) -> Failure {
        Failure { status: self, message: message.into() }
    }
}

impl From<npcsim::Error> for Failure {
    fn from(error: npcsim::Error) -> Self {
        let status = match error.kind() {
            ErrorKind::Refused => Status::Refused,
            ErrorKind::Stopped => Status::Stopped,
            ErrorKind::Unsavable => Status::Unsavable,
            ErrorKind::Damaged => Status::Damaged,
            ErrorKind::Io => Status::Io,
            _ => Status::Invalid,
        };
        status.because(error.to_string())
    }
}

thread_local! {
    static MESSAGE: RefCell<Option<CString>> = const { RefCell::new(None) };
}

/// The body of every exported function. It keeps a panic from reaching C.
pub fn guard(call: impl FnOnce() -> Outcome) -> Status {
    let failure = match catch_unwind(AssertUnwindSafe(call)) {
        Ok(Ok(())) => return Status::Ok,
        Ok(Err(failure)) => failure,
        Err(panic) => {
            let text = panic.downcast_ref::<String>().map(String::as_str);
            let text = text.or(panic.downcast_ref::<&str>().copied()).unwrap_or("no message");
            Status::Panic.because(format!("a bug in npcsim: {text}"))
        }
    };
    // It is gone if the call comes from a handler that runs as the thread ends.
    _ = MESSAGE.try_with(|message| message.replace(Some(c_string(&failure.message))));
    failure.status
}

/// Why this thread's last failed call failed, with the file, the line and the likely fix. It is
/// never null, and lasts until another call fails.
#[unsafe(no_mangle)]
pub extern "C" fn npcsim_message() -> *const c_char {
    let last = MESSAGE.try_with(|message| message.borrow().as_ref().map(|text| text.as_ptr()));
    last.ok().flatten().unwrap_or(c"".as_ptr())
}

/// The release, such as "0.2.0".
#[unsafe(no_mangle)]
pub extern "C" fn npcsim_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_a_status_and_a_message() {
        assert_eq!(guard(|| panic!("index {} is too large", 3)), Status::Panic);
        assert_eq!(MESSAGE.take().unwrap(), c"a bug in npcsim: index 3 is too large");
    }
}
