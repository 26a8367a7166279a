//! Which file a path leads to, however it is spelt or linked.

use std::fs::{File, Metadata};
use std::io;
use std::path::{Component, Path, PathBuf};

/// The most symlinks that one path may lead through, as on Linux.
const MAX_LINKS: u32 = 40;

/// Equal for two paths that lead to one file, whether or not it exists yet.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Identity {
    #[cfg(unix)]
    Inode(u64, u64),
    Path(PathBuf),
}

impl Identity {
    pub fn of(path: &Path) -> Self {
        let resolved = resolve(path).unwrap_or_else(|_| path.into());
        let found = path.metadata().or_else(|_| resolved.metadata());
        found.ok().and_then(|found| system::inode(&found)).unwrap_or(Self::Path(resolved))
    }
}

/// Like `canonicalize`, but the file and its folders need not exist.
pub(super) fn resolve(path: &Path) -> io::Result<PathBuf> {
    fn follow(path: &Path, links: &mut u32) -> io::Result<PathBuf> {
        let mut resolved = PathBuf::new();
        for part in path.components() {
            match part {
                Component::ParentDir => _ = resolved.pop(),
                _ => resolved.push(part),
            }
            if let Ok(target) = resolved.read_link() {
                *links += 1;
                if *links > MAX_LINKS {
                    return Err(io::Error::other("its symlinks lead in a circle"));
                }
                resolved = follow(&resolved.with_file_name("").join(target), links)?;
            }
        }
        Ok(resolved)
    }
    follow(&std::path::absolute(path)?, &mut 0)
}

pub(super) use system::{as_stderr, as_stdout, copy_owner};

#[cfg(unix)]
mod system {
    use std::os::fd::AsFd;
    use std::os::unix::fs::{MetadataExt, fchown};

    use super::*;

    pub(super) fn inode(file: &Metadata) -> Option<Identity> {
        Some(Identity::Inode(file.dev(), file.ino()))
    }

    /// The process's standard output, if that is this file.
    pub fn as_stdout(file: &Metadata) -> Option<File> {
        duplicate(io::stdout(), file)
    }

    pub fn as_stderr(file: &Metadata) -> Option<File> {
        duplicate(io::stderr(), file)
    }

    fn duplicate(stream: impl AsFd, file: &Metadata) -> Option<File> {
        let stream = File::from(stream.as_fd().try_clone_to_owned().ok()?);
        (inode(&stream.metadata().ok()?) == inode(file)).then_some(stream)
    }

    /// As far as it is allowed: only root may give a file away.
    pub fn copy_owner(from: &Metadata, to: &File) {
        let _ = fchown(to, None, Some(from.gid()));
        let _ = fchown(to, Some(from.uid()), None);
    }
}

#[cfg(not(unix))]
mod system {
    use super::*;

    pub(super) fn inode(_: &Metadata) -> Option<Identity> {
        None
    }

    pub fn as_stdout(_: &Metadata) -> Option<File> {
        None
    }

    pub fn as_stderr(_: &Metadata) -> Option<File> {
        None
    }

    pub fn copy_owner(_: &Metadata, _: &File) {}
}
