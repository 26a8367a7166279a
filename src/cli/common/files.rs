//! Paths that the user gave, and files written to them.

use std::io::Write;
use std::path::{Path, PathBuf};

use crate::output::{self, Kind, Output};
use crate::testing::Case;
use crate::{Result, Sources};

/// The output of a flag that may be absent.
pub(in crate::cli) fn output(path: &Option<PathBuf>, kind: Kind) -> Result<Option<Output>> {
    path.as_ref().map(|path| Output::new(path, kind)).transpose()
}

/// Where a command's own text goes: `out`, or standard error if one of `outputs` is standard output.
pub(in crate::cli) fn text_stream<'a, 'b>(
    outputs: impl IntoIterator<Item = &'b Output>,
    out: &'a mut dyn Write,
) -> Box<dyn Write + 'a> {
    match outputs.into_iter().any(Output::is_stdout) {
        true => Box::new(anstream::stderr()),
        false => Box::new(out),
    }
}

/// A path as one word of a command that the user can paste into a shell.
pub(in crate::cli) fn shell_word(path: &Path) -> String {
    let text = path.display().to_string();
    let text = if text.starts_with('-') { format!("./{text}") } else { text };
    quoted(text, cfg!(windows))
}

/// For a POSIX shell, or on Windows for PowerShell, and for `cmd` too where one form serves both.
fn quoted(text: String, on_windows: bool) -> String {
    let plain_signs = if on_windows { r"_-./\:" } else { "_-./" };
    let is_plain = |c: char| c.is_alphanumeric() || plain_signs.contains(c);
    if text.chars().all(is_plain) {
        text
    } else if !on_windows {
        format!("'{}'", text.replace('\'', r"'\''"))
    } else if text.chars().all(|c| is_plain(c) || " '&()+,;=#@~[]{}".contains(c)) {
        format!("\"{text}\"")
    } else {
        // PowerShell takes the curly quotes for plain ones.
        let doubled = |c| std::iter::repeat_n(c, 1 + usize::from("'‘’‚‛".contains(c)));
        format!("'{}'", text.chars().flat_map(doubled).collect::<String>())
    }
}

/// Where a Lua file's modules come from, and its name among them: its path under the nearest
/// `scripts/` folder, if it is in one.
pub(in crate::cli) fn locate_script(path: &Path) -> Result<(Sources, String)> {
    let folder = path.ancestors().skip(1).find(|folder| folder.ends_with("scripts"));
    let folder = folder.or(path.parent()).unwrap_or(Path::new(""));
    let inner = path.strip_prefix(folder).unwrap_or(path);
    let sources = Sources::folder(folder);
    // Without this, a file that does not exist would be taken for the built-in of that name.
    sources.bytes(&inner.to_string_lossy())?;
    let name = inner.with_extension("").to_string_lossy().replace(std::path::is_separator, ".");
    Ok((sources, name))
}

/// Writes insta's format: a header, which comparisons ignore, then the text.
pub(in crate::cli) fn write_snapshot(case: &Case, text: &str) -> Result<()> {
    let text = format!("---\n{}\n---\n{text}", output::snapshot_source(&case.path));
    Output::new(&case.snapshot, Kind::Snapshot)?.make_folder()?.write(text)
}

#[cfg(test)]
mod tests {
    use super::quoted;

    #[test]
    fn a_path_is_quoted_for_the_platform_s_shell() {
        let both = |text: &str| [false, true].map(|on_windows| quoted(text.into(), on_windows));
        assert_eq!(both("a/b.toml"), ["a/b.toml", "a/b.toml"]);
        assert_eq!(both(r"C:\a.toml"), [r"'C:\a.toml'", r"C:\a.toml"]);
        assert_eq!(both("it's mine"), [r"'it'\''s mine'", "\"it's mine\""]);
        assert_eq!(both("$it's"), [r"'$it'\''s'", "'$it''s'"]);
    }
}
