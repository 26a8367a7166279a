//! Any callback gives the same checksum twice, or the same error, and never breaks the library.

#![no_main]

use npcsim_fuzz::{lua_samples, run, scripted, seed, shown};

libfuzzer_sys::fuzz_target!(init: seed(lua_samples()), |body: &str| {
    let module = format!(
        "local function body(npc, ...) {body}\nend
        local function enter(npc)
          local results = table.pack(body(npc))
          for index = 1, results.n do npc.memory[index] = tostring(results[index]) end
        end
        return {{ initial = 'a', states = {{ a = {{ enter = enter }} }} }}"
    );
    if mlua::Lua::new().load(&module).into_function().is_ok() {
        let [first, second] = [(); 2].map(|()| shown(scripted(&module).and_then(run)));
        assert_eq!(first, second);
    }
});
