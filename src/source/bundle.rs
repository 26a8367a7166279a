//! Files from a folder, from memory or from a game's asset store. Each is read once and kept, so
//! that a recording holds exactly what the run used.

use std::collections::BTreeMap;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use serde::{Deserialize, Serialize};

use super::folder::unreadable;
use super::{Diagnostic, Result, builtin};

/// The first bytes of a recording and of a save.
pub(crate) const RECORDING_MAGIC: [u8; 8] = *b"npcsimRC";
pub(crate) const SAVE_MAGIC: &[u8] = b"npcsim save\n";

/// The largest file that is read, in bytes.
const MAX_FILE: u64 = 512 << 20;

type Reader = dyn Fn(&str) -> io::Result<Vec<u8>> + Send + Sync;

/// A Lua module or behaviour.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Script {
    /// Where it came from, for messages. Scripts never see this.
    pub file: String,
    pub text: Arc<str>,
}

impl Script {
    pub fn is_built_in(&self) -> bool {
        self.file.starts_with(BUILT_IN)
    }
}

/// What stands for a folder in the name of a built-in script's file.
const BUILT_IN: &str = "<built-in>";

/// Everything that has been read.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Bundle {
    /// By path from the scenario's folder.
    pub files: BTreeMap<String, Arc<[u8]>>,
    /// By the name given to `require` or `behaviour`.
    pub scripts: BTreeMap<String, Script>,
}

/// The scripts that count as used at one moment. Cheap to clone.
#[derive(Clone, Default)]
pub(crate) struct UsedScripts(Arc<BTreeMap<String, Script>>);

/// What clones of [`Sources`] share.
#[derive(Default)]
struct Used {
    files: BTreeMap<String, Arc<[u8]>>,
    scripts: UsedScripts,
    /// Every script that has been read, so that one used again after a rollback has the same text.
    read_scripts: BTreeMap<String, Script>,
}

/// Where a scenario, its map and its scripts come from. Clones share what has been read.
///
/// Paths are relative to the scenario's folder and use `/`.
#[derive(Clone, Default)]
pub struct Sources {
    /// The scenario's folder, if the files are on disk.
    folder: Option<PathBuf>,
    /// The scenario's folder among the files of `reader` and `given`. Empty, or ends in `/`.
    base: String,
    reader: Option<Arc<Reader>>,
    /// Files given by the host.
    given: BTreeMap<String, Arc<[u8]>>,
    /// A folder from which scripts are looked for, before they are from the scenario's own.
    script_base: Option<String>,
    /// A folder whose scripts win over all others.
    edited_scripts: Option<PathBuf>,
    /// Scripts to use where no file is found, ahead of the built-ins.
    stored_scripts: Arc<BTreeMap<String, Script>>,
    /// Scripts that were read before a fork, and are not read again.
    pinned_scripts: Arc<BTreeMap<String, Script>>,
    /// Scripts that hide any file of the same name.
    fixed_scripts: Arc<BTreeMap<String, Script>>,
    used: Arc<Mutex<Used>>,
}

impl Sources {
    /// No files but the built-in scripts. Add some with [`Sources::with`].
    pub fn new() -> Self {
        Self::default()
    }

    /// The files in and around a folder on disk.
    pub fn folder(folder: impl Into<PathBuf>) -> Self {
        Self { folder: Some(folder.into()), ..Self::default() }
    }

    /// Files from a game's own store. `read` reports an absent one as
    /// [`NotFound`](io::ErrorKind::NotFound).
    pub fn reader(read: impl Fn(&str) -> io::Result<Vec<u8>> + Send + Sync + 'static) -> Self {
        Self { reader: Some(Arc::new(read)), ..Self::default() }
    }

    /// Adds a file, which hides any other at that path.
    #[must_use]
    pub fn with(self, path: &str, contents: impl AsRef<[u8]>) -> Self {
        let mut sources = self.afresh();
        sources.given.insert(join(&self.base, path), contents.as_ref().into());
        sources
    }

    /// The same files, for a scenario that lies in `folder` among them.
    #[must_use]
    pub fn within(&self, folder: &str) -> Self {
        let base = join(&self.base, folder);
        let base = if base.is_empty() || base.ends_with('/') { base } else { base + "/" };
        Self { base, folder: self.folder.as_ref().map(|it| it.join(folder)), ..self.afresh() }
    }

    /// The files of a recording, and no others.
    pub(crate) fn stored(bundle: Bundle) -> Self {
        Self { given: bundle.files, stored_scripts: Arc::new(bundle.scripts), ..Self::default() }
    }

    /// The same, but a script that exists in `folder` is taken from there.
    #[must_use]
    pub(crate) fn with_scripts_from(&self, folder: &Path) -> Self {
        Self { edited_scripts: Some(folder.into()), ..self.afresh() }
    }

    /// The same places, but these scripts win over all others, even [`afresh`](Self::afresh).
    #[must_use]
    #[cfg(feature = "cli")]
    pub(crate) fn with_scripts(&self, scripts: BTreeMap<String, Script>) -> Self {
        Self { fixed_scripts: Arc::new(scripts), ..self.afresh() }
    }

    /// The same, for a scenario whose `scripts_from` is `base`.
    #[must_use]
    pub(crate) fn with_script_base(self, base: Option<&str>) -> Self {
        Self { script_base: base.filter(|it| !it.is_empty()).map(|it| format!("{it}/")), ..self }
    }

    /// The same places with nothing read yet, so that edits are seen.
    #[must_use]
    pub(crate) fn afresh(&self) -> Self {
        Self { used: Arc::default(), pinned_scripts: Arc::default(), ..self.clone() }
    }

    /// The same files, for one run, whose bundle will hold only the scripts that it loads.
    #[must_use]
    pub(crate) fn fork(&self) -> Self {
        let Bundle { files, scripts } = self.bundle();
        let mut pinned = self.pinned_scripts.clone();
        Arc::make_mut(&mut pinned).extend(scripts);
        let used = Arc::new(Mutex::new(Used { files, ..Used::default() }));
        Self { used, pinned_scripts: pinned, ..self.clone() }
    }

    /// How many scripts have been read.
    pub(crate) fn script_count(&self) -> usize {
        self.used().scripts.0.len()
    }

    pub(crate) fn used_scripts(&self) -> UsedScripts {
        self.used().scripts.clone()
    }

    /// Makes these the scripts that count as used, for a rollback.
    pub(crate) fn set_used_scripts(&self, scripts: UsedScripts) {
        self.used().scripts = scripts;
    }

    /// Everything read so far.
    pub(crate) fn bundle(&self) -> Bundle {
        let used = self.used();
        Bundle { files: used.files.clone(), scripts: (*used.scripts.0).clone() }
    }

    /// A path as the user would type it, for messages.
    pub(crate) fn display(&self, path: &str) -> String {
        match &self.folder {
            Some(folder) => join(&format!("{}/", folder.join(".").display()), path),
            None if self.base.is_empty() => path.to_owned(),
            None => join(&self.base, path),
        }
    }

    pub(crate) fn bytes(&self, path: &str) -> Result<Arc<[u8]>> {
        let path = join("", path);
        if let Some(bytes) = self.used().files.get(&path) {
            return Ok(bytes.clone());
        }
        let bytes = self.fetch(&path).map_err(|error| unreadable(self.display(&path), &error))?;
        self.used().files.insert(path, bytes.clone());
        Ok(bytes)
    }

    /// A file as text; see [`decode`].
    pub(crate) fn text(&self, path: &str) -> Result<String> {
        decode(&self.bytes(path)?, &self.display(path))
    }

    /// The module `name`: beside the scenario, else in the nearest `scripts/` folder at or above
    /// it, else built in. A dot or a slash in the name stands for a folder, and `NAME/init.lua`
    /// may stand for `NAME.lua`.
    pub(crate) fn script(&self, name: &str) -> Result<Option<Script>> {
        if let Some(script) = self.used().scripts.0.get(name) {
            return Ok(Some(script.clone()));
        }
        let Some(script) = self.find_script(name)? else { return Ok(None) };
        let mut used = self.used();
        used.read_scripts.insert(name.into(), script.clone());
        Arc::make_mut(&mut used.scripts.0).insert(name.into(), script.clone());
        Ok(Some(script))
    }

    fn find_script(&self, name: &str) -> Result<Option<Script>> {
        if let Some(script) = self.used().read_scripts.get(name) {
            return Ok(Some(script.clone()));
        }
        let parts: Vec<&str> = name.split(['.', '/']).collect();
        if parts.iter().any(|part| part.is_empty() || part.contains(['\\', ':', '\0'])) {
            return Ok(None);
        }
        let stem = parts.join("/");
        let pinned = self.fixed_scripts.get(name).or(self.pinned_scripts.get(name)).cloned();
        let found = if pinned.is_some() { pinned } else { self.script_file(&stem)? };
        Ok(found.or_else(|| {
            self.stored_scripts.get(name).cloned().or_else(|| {
                let (_, text) = builtin::SCRIPTS.iter().find(|(path, _)| *path == stem)?;
                let text = text.replace("\r\n", "\n").into();
                Some(Script { file: format!("{BUILT_IN}/{stem}.lua"), text })
            })
        }))
    }

    /// The names of the scripts within reach, for suggestions.
    pub(crate) fn script_names(&self) -> Vec<String> {
        let in_folder = |sub: &'static str| {
            let files = self.script_folders().flat_map(move |at| self.file_names(&(at + sub)));
            files.filter_map(move |file| Some(format!("{sub}{}", file.strip_suffix(".lua")?)))
        };
        let built_in = builtin::SCRIPTS.iter().map(|(path, _)| (*path).to_owned());
        let paths = ["", "capabilities/"].into_iter().flat_map(in_folder).chain(built_in);
        let mut names: Vec<String> = paths.map(|path| path.replace('/', ".")).collect();
        names.extend(self.stored_scripts.keys().cloned());
        names.sort();
        names.dedup();
        names
    }

    /// The names of the files in the same folder as the file `beside`, sorted.
    pub(crate) fn file_names(&self, beside: &str) -> Vec<String> {
        let here = join(beside, "");
        let listings = self.folder.iter().flat_map(|root| root.join(".").join(&here).read_dir());
        let on_disk =
            listings.flatten().flatten().flat_map(|entry| entry.file_name().into_string());
        let here = join(&self.base, &here);
        let given = self.given.keys().filter(|path| join(path, "") == here);
        let given = given.filter_map(|path| Some(path.rsplit('/').next()?.to_owned()));
        let mut names: Vec<String> = on_disk.chain(given).collect();
        names.sort();
        names.dedup();
        names
    }

    fn script_folders(&self) -> impl Iterator<Item = String> {
        self.script_base.iter().cloned().chain([String::new()]).flat_map(|base| {
            let folder = self.folder.as_ref().map(|folder| folder.join(".").join(&base));
            let absolute = folder.and_then(|folder| folder.canonicalize().ok());
            let depth = self.base.matches('/').count();
            let levels = absolute.map_or(1 + depth, |folder| folder.ancestors().count());
            let above = (0..levels).map(|up| "../".repeat(up) + "scripts/");
            std::iter::once(String::new()).chain(above).map(move |path| format!("{base}{path}"))
        })
    }

    fn script_file(&self, stem: &str) -> Result<Option<Script>> {
        let files = || [format!("{stem}.lua"), format!("{stem}/init.lua")];
        let edited = self.edited_scripts.iter().flat_map(|at| files().map(|file| at.join(file)));
        let edited = edited.map(|path| (path.display().to_string(), read_file(&path)));
        let nearby = self.script_folders().flat_map(|at| files().map(|file| format!("{at}{file}")));
        let nearby = nearby.map(|path| (self.display(&path), self.fetch(&path)));
        for (file, read) in edited.chain(nearby) {
            match read {
                Ok(bytes) => return Ok(Some(Script { text: decode(&bytes, &file)?.into(), file })),
                Err(error) if is_absent(&error) => {}
                Err(error) => return Err(unreadable(&file, &error)),
            }
        }
        Ok(None)
    }

    fn fetch(&self, path: &str) -> io::Result<Arc<[u8]>> {
        let whole = if self.base.is_empty() { path.into() } else { join(&self.base, path) };
        match (self.given.get(&whole), &self.reader, &self.folder) {
            (Some(bytes), ..) => Ok(bytes.clone()),
            (_, Some(read), _) => read(&whole).map(Arc::from),
            (_, _, Some(folder)) => read_file(&folder.join(path)),
            _ => Err(io::Error::new(io::ErrorKind::NotFound, "no such file")),
        }
    }

    fn used(&self) -> MutexGuard<'_, Used> {
        self.used.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl std::fmt::Debug for Sources {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Sources").field("folder", &self.folder).finish_non_exhaustive()
    }
}

fn read_file(path: &Path) -> io::Result<Arc<[u8]>> {
    let file = std::fs::File::open(path)?;
    let size = file.metadata()?.len();
    let mut bytes = Vec::new();
    if size > MAX_FILE || file.take(MAX_FILE + 1).read_to_end(&mut bytes)? as u64 > MAX_FILE {
        return Err(io::Error::other(format!("it is over the limit of {} MiB", MAX_FILE >> 20)));
    }
    Ok(bytes.into())
}

fn is_absent(error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory)
}

/// UTF-8 as text, without a byte-order mark and with `\n` ending each line.
fn decode(bytes: &[u8], file: &str) -> Result<String> {
    let refusal = |what, help| Diagnostic::new(what).in_file(file).help(help);
    if bytes.starts_with(SAVE_MAGIC) {
        let help = "resume it with its scenario: `npcsim run SCENARIO --resume FILE`";
        return Err(refusal("this is a save, not text", help).into());
    } else if bytes.starts_with(&RECORDING_MAGIC) {
        return Err(refusal("this is a recording, not text", "use `npcsim replay FILE`").into());
    }
    let text = str::from_utf8(bytes).map_err(|error| {
        let at = error.valid_up_to();
        Diagnostic::new("this file is not UTF-8 text")
            .in_file(file)
            .at(&String::from_utf8_lossy(bytes), at..at + 3)
            .help("save it with the encoding UTF-8")
    })?;
    Ok(text.trim_start_matches('\u{feff}').replace("\r\n", "\n"))
}

/// The path of `relative` as seen from the folder of the file `from`, without `.` or inner `..`.
pub(crate) fn join(from: &str, relative: &str) -> String {
    let (from, relative) = (from.replace('\\', "/"), relative.replace('\\', "/"));
    let absolute = relative.starts_with('/') || Path::new(&relative).is_absolute();
    let folder = if absolute { "" } else { &from[..from.rfind('/').map_or(0, |at| at + 1)] };
    let whole = format!("{folder}{relative}");
    let mut parts: Vec<&str> = Vec::new();
    for part in whole.split('/').filter(|part| !matches!(*part, "" | ".")) {
        if part == ".." && parts.last().is_some_and(|last| *last != "..") {
            parts.pop();
        } else {
            parts.push(part);
        }
    }
    format!("{}{}", if whole.starts_with('/') { "/" } else { "" }, parts.join("/"))
}
