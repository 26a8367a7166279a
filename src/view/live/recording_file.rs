//! A recording's file, whose failures never stop the game.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use crate::output::{Kind, Output};
use crate::source::{Error, Result};

/// What cannot be written waits in memory, and is tried again at each flush. Clones share it.
#[derive(Clone)]
pub(super) struct RecordingFile(Rc<RefCell<Backlog>>);

struct Backlog {
    path: PathBuf,
    /// Absent until it has been created.
    file: Option<Box<dyn Write>>,
    waiting: VecDeque<u8>,
    /// Why any bytes wait.
    failure: Option<Error>,
}

impl Backlog {
    fn write_out(&mut self) -> Result<()> {
        let output = || Output::new(&self.path, Kind::Recording);
        let file = match &mut self.file {
            Some(file) => file,
            None => self.file.insert(Box::new(output()?.make_folder()?.create()?)),
        };
        while !self.waiting.is_empty() {
            let error = match file.write(self.waiting.as_slices().0) {
                Ok(0) => io::ErrorKind::WriteZero.into(),
                Ok(count) => {
                    self.waiting.drain(..count);
                    continue;
                }
                Err(error) => error,
            };
            return Err(output()?.failure(error));
        }
        Ok(())
    }
}

impl RecordingFile {
    /// The file is created at the first flush.
    pub fn new(path: &Path) -> Self {
        let backlog =
            Backlog { path: path.into(), file: None, waiting: VecDeque::new(), failure: None };
        Self(Rc::new(RefCell::new(backlog)))
    }

    pub fn path(&self) -> PathBuf {
        self.0.borrow().path.clone()
    }

    /// Why the last flush left something unwritten.
    pub fn failure(&self) -> Option<Error> {
        self.0.borrow().failure.clone()
    }

    /// Writes as much as it can of what waits.
    pub fn retry(&self) {
        let backlog = &mut *self.0.borrow_mut();
        backlog.failure = backlog.write_out().err();
    }
}

impl Write for RecordingFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.borrow_mut().waiting.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.retry();
        Ok(())
    }
}
