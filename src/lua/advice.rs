//! The advice in error messages that names the game's API. Nothing else in the sandbox knows of it.

pub(super) const CONSTANT: &str = "keep what changes in `npc.memory` or `world.memory`, or in a \
    `local` of the callback; to start from a constant table, copy it. A library that keeps state \
    of its own goes in a folder, such as `scripts/lib/`";
pub(super) const TOO_MUCH_WORK: &str =
    "look for a loop that never ends, or spread the work over several ticks";
pub(super) const PLAIN_DATA: &str = "use numbers, text, true or false, bodies, and tables of those";
pub(super) const UNORDERED: &str = "this table has one of the runtime's functions as a key, and it \
    has no order that is the same in every run; use its name, or a function of your own";
pub(super) const NO_OS: &str =
    "scripts have no clock or environment; `world.time` is the time in the game";
/// How a path shows a key that is a handle.
pub(super) const HANDLE_KEY: &str = "[a body]";
pub(super) const NO_SEED: &str =
    "scripts cannot set the seed: each NPC's numbers follow from the scenario's `seed`";
pub(super) const RANDOM_WHILE_LOADING: &str = "cannot draw a random number while a script is \
    loading; call `math.random` in a callback, and keep the result in `npc.memory`";

/// Globals that scripts do without, and what to do instead.
const REMOVED: [(&[&str], &str); 6] = [
    (
        &["io", "dofile", "loadfile"],
        "scripts cannot use files; put data in a module and `require` it",
    ),
    (&["load", "loadstring"], "scripts load code with `require` alone"),
    (&["coroutine"], "a coroutine cannot be saved; give the state a list of `steps` instead"),
    (&["debug"], "scripts have no debug library; an error already gives its traceback"),
    (&["collectgarbage"], "the collector's timing differs between runs, so scripts cannot see it"),
    (&["warn"], "use `print`, which makes a `log` event"),
];

/// What to do without a part of the standard library.
pub(super) fn removed(name: &str) -> Option<&'static str> {
    REMOVED.iter().find(|(names, _)| names.contains(&name)).map(|(_, help)| *help)
}
