//! The old run of a test that has not passed in this checkout, from the files that git has.

use std::collections::BTreeSet;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::baseline::Baseline;
use crate::Sources;
use crate::testing::subjects::Layout;
use crate::testing::test_run::TestRun;
use crate::testing::{Case, Change};

/// A commit whose files give `snapshot`, and their run. It tries the commit that is checked out,
/// and then the last that changed the snapshot.
pub(super) fn baseline(
    case: &Case,
    test_run: &TestRun,
    snapshot: &str,
) -> Option<(String, Baseline)> {
    let folder = std::path::absolute(&case.path).ok()?.parent()?.to_owned();
    let file = std::path::absolute(&case.snapshot).ok()?;
    let latest = ["rev-list", "-1", "--abbrev-commit", "HEAD", "--"];
    let mut commits = vec![git_line(&folder, &latest)?];
    let of_snapshot = [&latest[..], &[file.file_name()?.to_str()?]].concat();
    commits.extend(git_line(file.parent()?, &of_snapshot).filter(|it| !it.is_empty()));
    commits.dedup();
    commits.into_iter().find_map(|commit| {
        let old = test_run.on_files(files_of(folder.clone(), commit.clone())?).ok()?;
        let (report, sim) = old.report(&Layout::of(snapshot)).ok()?;
        let is_same = Change::between(snapshot, &report.snapshot).is_none();
        is_same.then(|| (commit, Baseline::of(&sim, snapshot)))
    })
}

/// The files in and around `folder`, as they are in a commit.
fn files_of(folder: PathBuf, commit: String) -> Option<Sources> {
    let within = git_line(&folder, &["rev-parse", "--show-prefix"])?;
    // Most paths that are asked for are places where a script might be, and is not.
    let listing = git(&folder, &["ls-tree", "-r", "-z", "--name-only", "--full-tree", &commit])?;
    let paths: BTreeSet<Vec<u8>> = listing.split(|byte| *byte == 0).map(Vec::from).collect();
    let read = move |path: &str| {
        let blob = || git(&folder, &["cat-file", "blob", &format!("{commit}:{path}")]);
        paths.contains(path.as_bytes()).then(blob).flatten().ok_or(ErrorKind::NotFound.into())
    };
    Some(Sources::reader(read).within(&within))
}

/// What git prints, if it is installed and succeeds. A partial clone is told to download nothing.
fn git(folder: &Path, arguments: &[&str]) -> Option<Vec<u8>> {
    let mut git = Command::new("git");
    git.current_dir(folder).env("GIT_NO_LAZY_FETCH", "1").arg("--literal-pathspecs");
    git.args(arguments).output().ok().filter(|it| it.status.success()).map(|it| it.stdout)
}

fn git_line(folder: &Path, arguments: &[&str]) -> Option<String> {
    Some(String::from_utf8(git(folder, arguments)?).ok()?.trim_end_matches('\n').to_owned())
}
