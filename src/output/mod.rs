//! Every file that npcsim writes goes through [`Output`], which replaces only a file of the same
//! kind, follows symlinks, and writes into a pipe or a device.

#[cfg(feature = "cli")]
mod commands;
mod identity;
mod kept;
mod kind;

use std::fmt::Display;
use std::fs::{self, File, Metadata};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use crate::source::{Diagnostic, Error, ErrorKind, Result};
pub(crate) use kind::{FINDING_NOTICE, Kind};
#[cfg(feature = "cli")]
pub(crate) use {commands::check_apart, kept::snapshot_source, kind::COPY_NOTICE};

/// A path at which a file of one kind may be written.
pub(crate) struct Output {
    /// As it was given.
    path: PathBuf,
    kind: Kind,
}

/// What is at an output's path.
enum Target {
    /// A plain file, or none yet, at this path without symlinks.
    File(PathBuf, Option<Metadata>),
    /// Standard output or error. Opening it again would empty a file that it is redirected to.
    Standard(File),
    /// A pipe, a device, or an open file that has no name.
    Stream,
}

impl Output {
    /// Refuses a path at which writing would lose something. It writes nothing, so call it before
    /// the work. Writing checks again.
    pub fn new(path: impl Into<PathBuf>, kind: Kind) -> Result<Self> {
        let output = Self { path: path.into(), kind };
        output.target().map(|_| output)
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Empties it, for writing bit by bit.
    pub fn create(&self) -> Result<File> {
        self.open(self.target()?).map_err(|error| self.failure(error))
    }

    /// A plain file is replaced whole or not at all, and keeps its permissions.
    pub fn write(&self, contents: impl AsRef<[u8]>) -> Result<()> {
        let written = match self.target()? {
            Target::File(path, old) => replace(&path, old.as_ref(), contents.as_ref()),
            stream => self.open(stream).and_then(|mut file| file.write_all(contents.as_ref())),
        };
        written.map_err(|error| self.failure(error))
    }

    pub fn failure(&self, cause: impl Display) -> Error {
        unwritable(&self.path, cause)
    }

    fn open(&self, target: Target) -> io::Result<File> {
        match target {
            Target::File(path, _) => File::create(path),
            Target::Standard(file) => Ok(file),
            Target::Stream => File::create(&self.path),
        }
    }

    fn target(&self) -> Result<Target> {
        let failed = |error| self.failure(error);
        let resolved = identity::resolve(&self.path).map_err(failed)?;
        // The system's own links, such as `/dev/stdout`, can lead to what has no path.
        let found = self.path.metadata().map(|found| (found, &self.path));
        let (found, path) = match found.or_else(|_| Ok((resolved.metadata()?, &resolved))) {
            _ if self.path.to_string_lossy().ends_with(std::path::is_separator) => {
                return Err(self.refusal("it is the name of a folder"));
            }
            Ok(found) => found,
            Err(error) if io::Error::kind(&error) == io::ErrorKind::NotFound => {
                return Ok(Target::File(resolved, None));
            }
            Err(error) => return Err(failed(error)),
        };
        if let Some(file) = identity::as_stdout(&found).or_else(|| identity::as_stderr(&found)) {
            return Ok(Target::Standard(file));
        } else if found.is_dir() {
            return Err(self.refusal("it is a folder"));
        } else if !found.is_file() {
            return Ok(Target::Stream);
        }
        // Asking to write finds a read-only file, which a rename would replace.
        let (file, mut head) = (File::options().read(true).write(true).open(path), Vec::new());
        file.and_then(|file| file.take(kind::HEAD).read_to_end(&mut head)).map_err(failed)?;
        self.check_replaceable(&resolved, &head)?;
        Ok(if resolved.exists() { Target::File(resolved, Some(found)) } else { Target::Stream })
    }

    fn check_replaceable(&self, resolved: &Path, head: &[u8]) -> Result<()> {
        let (wanted, source) = (self.kind.name(), kind::source_name(resolved));
        let cause = match Kind::of(head) {
            // Of the files that npcsim reads, only a module can be empty.
            None if head.is_empty() && source != Some(kind::SCRIPT) => return Ok(()),
            Some(Kind::Recording) if self.kind == Kind::Recording => {
                let given = std::path::absolute(&self.path).map_err(|it| self.failure(it))?;
                if !(kept::is_test(resolved)? || (given != resolved && kept::is_test(&given)?)) {
                    return Ok(());
                }
                "it is a recording that is kept as a test".to_owned()
            }
            Some(kind) if kind == self.kind => return Ok(()),
            other => match other.map(Kind::name).or(source) {
                Some(found) => format!("it is {found}, not {wanted}"),
                None => format!("it holds something other than {wanted}"),
            },
        };
        let help = "write to another path, or if that file is no longer wanted, delete it first";
        Err(unwritable(&self.path, cause).map(|it| it.help(help)))
    }

    fn refusal(&self, cause: &str) -> Error {
        let help = format!("give the path of a file, for {}", self.kind.name());
        unwritable(&self.path, cause).map(|it| it.help(&help))
    }
}

fn unwritable(path: &Path, cause: impl Display) -> Error {
    let message = format!("cannot write `{}`: {cause}", path.display());
    Error::from(Diagnostic::new(message)).of_kind(ErrorKind::Io)
}

/// Writes a new file beside `path`, and renames it over that once it is on the disk.
fn replace(path: &Path, old: Option<&Metadata>, contents: &[u8]) -> io::Result<()> {
    let mut number = 0_u64;
    let (temporary, mut file) = loop {
        let temporary = path.with_file_name(format!(".npcsim-{number}.tmp"));
        match File::create_new(&temporary) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => number += 1,
            created => break (temporary, created?),
        }
    };
    let fill_and_rename = || {
        if let Some(old) = old {
            identity::copy_owner(old, &file);
            file.set_permissions(old.permissions())?;
        }
        file.write_all(contents)?;
        file.sync_all()?;
        drop(file);
        fs::rename(&temporary, path)
    };
    fill_and_rename().inspect_err(|_| _ = fs::remove_file(&temporary))
}
