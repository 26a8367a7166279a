//! The game's functions and its reader of files, as C gives them.

use std::cell::RefCell;
use std::ffi::{CStr, c_char, c_void};
use std::io;

use npcsim::Value;

use crate::pointers::{self, c_string};
use crate::status::{Status, guard};

/// Answers a request by calling `npcsim_reply`, and returns true. If it returns false, its reply is
/// the message of an error. It runs on the thread of the call that led to it, and must not throw
/// or `longjmp`.
pub type Callback = Option<unsafe extern "C" fn(user: *mut c_void, request: *const c_char) -> bool>;

thread_local! {
    /// `Some` while a callback runs, with its reply so far.
    static REPLY: RefCell<Option<Option<Vec<u8>>>> = const { RefCell::new(None) };
}

/// Gives the reply of the callback that is running. The bytes are copied.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn npcsim_reply(bytes: *const c_void, size: usize) -> Status {
    guard(|| {
        // SAFETY: by the header's rule for pointers.
        let bytes = unsafe { pointers::slice(bytes.cast::<u8>(), size, "bytes") }?;
        let replied =
            REPLY.with_borrow_mut(|reply| reply.as_mut().map(|it| *it = Some(bytes.into())));
        replied.ok_or_else(|| Status::Refused.because("`npcsim_reply` is for use in a callback"))
    })
}

/// A callback with its `user`.
pub struct Closure(pub unsafe extern "C" fn(*mut c_void, *const c_char) -> bool, pub *mut c_void);

// SAFETY: it is called only within a call on its simulation, on the thread that the game chose.
unsafe impl Send for Closure {}
// SAFETY: the same, and two such calls never overlap.
unsafe impl Sync for Closure {}

impl Closure {
    fn call(&self, request: &CStr) -> Result<Option<Vec<u8>>, String> {
        // A callback may step another simulation, whose callbacks reply too.
        let outer = REPLY.replace(Some(None));
        // SAFETY: the game keeps its callbacks valid for as long as their simulation.
        let succeeded = unsafe { (self.0)(self.1, request.as_ptr()) };
        match (succeeded, REPLY.replace(outer).flatten()) {
            (true, reply) => Ok(reply),
            (false, Some(message)) => Err(String::from_utf8_lossy(&message).into()),
            (false, None) => Err("the game's callback failed".into()),
        }
    }

    pub fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        let absent = || io::Error::new(io::ErrorKind::NotFound, "no such file");
        self.call(&c_string(path)).map_err(io::Error::other)?.ok_or_else(absent)
    }

    pub fn answer(&self, arguments: &[Value]) -> Result<Value, String> {
        let reply = self.call(&pointers::to_json(&Value::List(arguments.into())))?;
        let answer = reply.map_or(Ok(Value::Nil), |reply| pointers::from_json(&reply));
        answer.map_err(|error| format!("the game's answer is not JSON: {error}"))
    }
}
