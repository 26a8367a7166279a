//! A run is the same whatever C locale the host has set, and leaves that locale as it was.

use npcsim::{Scenario, Simulation, Sources};

use crate::{CASES, Run};

/// Each of these has another result in German. The last line is for the lexer.
const CHECKS: &str = r#"
assert("B" < "a" and "z" < "é")
assert(0.5 .. "" == "0.5" and tostring(2.0) == "2.0" and ("%.1f %s"):format(0.5, 1.5) == "0.5 1.5")
assert(tonumber("0,5") == nil and tonumber("0.5") == 1 / 2 and not pcall(math.floor, "0,5"))
local list = { "a", "B", ("c"):rep(999) } table.sort(list) assert(list[1] == "B")
assert(0.5ZEROS == 1 / 2)"#;

#[test]
#[ignore = "it needs a German locale and changes the whole process: run .ci/locale"]
fn the_host_s_locale_changes_nothing() {
    let checks = CHECKS.replace("ZEROS", &"0".repeat(300));
    let probe =
        format!("{checks} return {{ states = {{ a = {{ update = function() {checks} end }} }} }}");
    let scene = "map.rows = '.a.'\nnpc = [{ at = 'a', behaviour = 'probe' }]";
    let sources = Sources::new().with("scene.toml", scene).with("probe.lua", probe);
    let scenario = Scenario::from_sources(sources, "scene.toml").unwrap();
    let case = CASES.iter().find(|case| case.name.ends_with("/dialect.toml")).unwrap();
    let (earlier, _) = (Simulation::new(&scenario).unwrap(), &*case.plain);

    let host = mlua::Lua::new();
    host.load("assert(os.setlocale('de_DE.UTF-8'))").exec().unwrap();
    for mut sim in [earlier, Simulation::new(&scenario).unwrap()] {
        (0..30).try_for_each(|_| sim.step(&[])).unwrap();
    }
    case.assert_matches(0, &Run::to_the_end(Simulation::new(&case.scenario()).unwrap()));
    host.load("assert(tostring(0.5) == '0,5' and 'a' < 'B')").exec().unwrap();
}
