//! Places in scripts, as Lua writes them in messages.

/// A line at which a function of a script is running.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct CallSite {
    pub module: String,
    pub line: usize,
    pub name: Option<String>,
}

impl CallSite {
    /// `None` for native functions and the sandbox's own Lua.
    pub fn new(chunk: &str, line: i32, name: Option<String>) -> Option<Self> {
        let module = chunk.strip_prefix('=')?.strip_suffix(".lua")?.to_owned();
        Some(Self { module, line: line.try_into().ok()?, name })
    }

    /// What Lua calls a module's code. It holds no folder, since scripts can read it in errors.
    pub fn chunk(module: &str) -> String {
        format!("={module}.lua")
    }

    /// What Lua puts before a message raised here.
    pub fn prefix(&self) -> String {
        format!("{}.lua:{}: ", self.module, self.line)
    }
}

/// Splits Lua's `chunk:line: message`.
pub(super) fn split_prefix(text: &str) -> Option<(&str, usize, &str)> {
    let (chunk, rest) = text.split_once(':')?;
    let (line, message) = rest.split_once(": ")?;
    Some((chunk, line.parse().ok()?, message))
}
