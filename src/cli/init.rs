//! `npcsim init`.

use std::io::Write;
use std::path::{Path, PathBuf};

use super::common::{self, shell_word};
use super::status::{CommandResult, CommandStatus};
use crate::output::{COPY_NOTICE, Kind, Output};
use crate::{Diagnostic, Error, Result, Sources, testing};

const SCENARIO: &str = "scenarios/guard.toml";
const SNAPSHOT: &str = "snapshots/guard.snap";

/// The example, whose test passes only if all of it is written.
const EXAMPLE: [(&str, &str); 2] = [
    ("scripts/guard.lua", include_str!("templates/guard.lua")),
    (SCENARIO, include_str!("templates/guard.toml")),
];

/// What tells editors about this release's API and keys.
const TYPES: &[(&str, &str)] = &[
    ("types/npcsim.lua", include_str!("../../types/npcsim.lua")),
    ("types/behaviour.lua", include_str!("../../types/behaviour.lua")),
    ("types/world.lua", include_str!("../../types/world.lua")),
    ("types/flock.lua", include_str!("../../types/flock.lua")),
    ("types/scenario.schema.json", include_str!("../../types/scenario.schema.json")),
];

/// Where an editor finds what `require("npcsim")` gives.
const BUILT_IN: &str = "types/built-in";

/// Files that a game's folder may have already.
const SETTINGS: [(&str, &str); 3] = [
    (".luarc.json", include_str!("templates/luarc.json")),
    (".taplo.toml", include_str!("templates/taplo.toml")),
    (".gitignore", include_str!("templates/gitignore")),
];

/// Start a project: a behaviour, a scenario, its snapshot, and types for editors.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  npcsim init my-game
  npcsim init . --types")]
pub(super) struct Args {
    /// The folder, which is made if need be. No file in it is replaced
    dir: PathBuf,
    /// Write only the Lua types and the JSON Schema, over those of an earlier release
    #[arg(long)]
    types: bool,
}

pub(super) fn run(args: Args, out: &mut dyn Write) -> CommandResult {
    let dir = &args.dir;
    if args.types {
        write_types(dir)?;
        writeln!(out, "Wrote {}", dir.join("types").display())?;
        return Ok(CommandStatus::Success);
    }
    refuse_existing_project(dir)?;
    let mut report = String::new();
    for (name, text) in EXAMPLE.iter().chain(&SETTINGS) {
        let path = dir.join(name);
        if path.exists() {
            report += &format!("  kept   {name}, which was there already\n");
        } else {
            Output::new(path, Kind::Template)?.make_folder()?.write(text)?;
            report += &format!("  wrote  {name}\n");
        }
    }
    write_types(dir)?;
    for case in testing::discover([dir.join(SCENARIO)])? {
        common::write_snapshot(&case, &testing::snapshot(&case.path)?)?;
    }
    let cd =
        if dir == Path::new(".") { String::new() } else { format!("  cd {}\n", shell_word(dir)) };
    writeln!(
        out,
        "{report}  wrote  types/\n  wrote  {SNAPSHOT}\n\nNext:\n{cd}  npcsim test\n  npcsim play {SCENARIO}"
    )?;
    Ok(CommandStatus::Success)
}

/// Writes none of them if any is in the place of a file of the user's own.
fn write_types(dir: &Path) -> Result<()> {
    let (built_ins, mut files) = (Sources::new(), Vec::new());
    for (name, text) in TYPES {
        files.push((Output::new(dir.join(name), Kind::Types)?, (*text).to_owned()));
    }
    for name in built_ins.script_names() {
        let path = dir.join(BUILT_IN).join(name.replace('.', "/") + ".lua");
        let text = built_ins.script(&name)?.map(|script| script.text).unwrap_or_default();
        files.push((Output::new(path, Kind::Types)?, format!("{COPY_NOTICE}{text}")));
    }
    files.iter().try_for_each(|(output, text)| output.make_folder()?.write(text))
}

fn refuse_existing_project(dir: &Path) -> Result<()> {
    let types = TYPES.iter().map(|(name, _)| *name).chain([BUILT_IN]);
    let names = EXAMPLE.iter().map(|(name, _)| *name).chain(types).chain([SNAPSHOT]);
    let taken = names.map(|name| dir.join(name)).find(|path| path.exists());
    taken.map_or(Ok(()), |path| {
        let exists = Diagnostic::new(format!("`{}` exists already", path.display()));
        Err(Error::from(exists.help("choose another folder, or add `--types` to update this one")))
    })
}
