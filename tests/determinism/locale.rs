//! A host's C locale is refused, not obeyed.

use npcsim::Simulation;

use crate::CASES;

#[test]
#[ignore = "it needs a German locale and changes the whole process: run .ci/locale"]
fn a_locale_that_changes_lua_is_refused_at_the_start_and_in_mid_run() {
    let host = mlua::Lua::new();
    let set = |locale: &str, category: &str| {
        host.load("assert(os.setlocale(...))").call::<()>((locale, category)).unwrap();
    };
    let case = CASES.iter().find(|case| case.name.ends_with("/dialect.toml")).unwrap();
    for category in ["collate", "numeric"] {
        let mut running = Simulation::new(&case.scenario()).unwrap();
        set("de_DE.UTF-8", category);
        let at_start = Simulation::new(&case.scenario()).map(drop);
        let later = (0..2000).try_for_each(|_| running.step(&[]));
        set("C", "all");
        for result in [at_start, later] {
            assert!(result.unwrap_err().to_string().contains("setlocale"), "{category}");
        }
    }
}
