//! What a command does about its outputs, besides writing them.

use std::collections::BTreeMap;
use std::fs::{self, Metadata};
use std::path::{Path, PathBuf};

use super::identity::{self, Identity};
use super::{Output, Target, unwritable};
use crate::source::Result;

impl Output {
    /// Whether it goes to the pipe or the file that `println!` does.
    pub fn is_stdout(&self) -> bool {
        let found = self.path.metadata();
        found.is_ok_and(|it| !is_device(&it) && identity::as_stdout(&it).is_some())
    }

    pub fn check_folder(&self) -> Result<()> {
        match self.folder()? {
            Some(folder) if !folder.is_dir() => Err(self.failure("its folder does not exist")),
            _ => Ok(()),
        }
    }

    pub fn make_folder(&self) -> Result<&Self> {
        let made = self.folder()?.map_or(Ok(()), fs::create_dir_all);
        made.map(|()| self).map_err(|error| self.failure(error))
    }

    /// Removes what an earlier run wrote, if anything.
    pub fn remove(&self) -> Result<()> {
        let Target::File(_, Some(_)) = self.target()? else { return Ok(()) };
        fs::remove_file(&self.path).map_err(|error| self.failure(error))
    }

    fn folder(&self) -> Result<Option<PathBuf>> {
        let Target::File(path, _) = self.target()? else { return Ok(None) };
        Ok(path.parent().map(Path::to_owned))
    }
}

/// Refuses an output that is the same file as another, or as an input of the same command.
pub(crate) fn check_apart<'a>(
    outputs: impl IntoIterator<Item = &'a Path>,
    inputs: impl IntoIterator<Item = &'a Path>,
) -> Result<()> {
    let read = inputs.into_iter().map(|path| (Identity::of(path), ("reads", path)));
    let mut uses: BTreeMap<_, _> = read.collect();
    let is_shared = |path: &Path| path.metadata().is_ok_and(|found| is_device(&found));
    for path in outputs.into_iter().filter(|path| !is_shared(path)) {
        if let Some((verb, other)) = uses.insert(Identity::of(path), ("also writes", path)) {
            let cause = format!("this command {verb} `{}` for something else", other.display());
            return Err(unwritable(path, cause).map(|it| it.help("give each a file of its own")));
        }
    }
    Ok(())
}

/// A terminal or `/dev/null`, say: nobody reads back what goes there.
fn is_device(file: &Metadata) -> bool {
    #[cfg(unix)]
    return std::os::unix::fs::FileTypeExt::is_char_device(&file.file_type());
    #[cfg(not(unix))]
    return !file.is_file();
}
