//! The game's files, through Godot's own file system, so that they are found in an exported pack.

use std::collections::BTreeMap;
use std::io;

use godot::classes::FileAccess;
use godot::classes::file_access::ModeFlags;
use npcsim::Sources;

const PROJECT: &str = "res://";

pub struct Files {
    /// Such as `res://`: what comes before the level's path, and so before every other.
    root: String,
    /// By their whole paths.
    given: BTreeMap<String, Vec<u8>>,
}

impl Default for Files {
    fn default() -> Self {
        Self { root: PROJECT.into(), given: BTreeMap::new() }
    }
}

/// A path's root, and the rest of it. A path of the system's own has no root.
pub fn split(path: &str) -> (&str, &str) {
    match path.find("://") {
        Some(at) => path.split_at(at + "://".len()),
        None if std::path::Path::new(path).has_root() => ("", path),
        None => (PROJECT, path),
    }
}

impl Files {
    pub fn add(&mut self, path: &str, contents: Vec<u8>) {
        self.given.insert(<[_; 2]>::from(split(path)).concat(), contents);
    }

    /// Says where the running level came from, for [`Self::of_the_level`].
    pub fn set_root(&mut self, root: &str) {
        self.root = root.into();
    }

    pub fn of_the_level(&self) -> Sources {
        self.under(&self.root)
    }

    pub fn under(&self, root: &str) -> Sources {
        let prefix = root.to_owned();
        let stored = Sources::reader(move |path| read(&format!("{prefix}{path}")));
        let given = self.given.iter().map(|(path, contents)| (split(path), contents));
        given
            .filter(|((its_root, _), _)| *its_root == root)
            .fold(stored, |all, ((_, path), contents)| all.with(path, contents))
    }
}

fn read(path: &str) -> io::Result<Vec<u8>> {
    if !FileAccess::file_exists(path) {
        return Err(io::Error::new(io::ErrorKind::NotFound, "no such file"));
    }
    let unreadable = || io::Error::other(format!("{:?}", FileAccess::get_open_error()));
    let mut file = FileAccess::open(path, ModeFlags::READ).ok_or_else(unreadable)?;
    let length = file.get_length() as i64;
    Ok(file.get_buffer(length).to_vec())
}
