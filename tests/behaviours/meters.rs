//! Meters drift at their rates with no Lua call, and conditions follow them and memory.

use crate::{PROBE, Run, input, player, send, teleport};

fn level(run: &Run, name: &str) -> f64 {
    run.sim.meters("n").unwrap().get(name).unwrap().as_f64().unwrap()
}

fn switches(run: &Run) -> Vec<u32> {
    run.named("n", "state").iter().skip(1).map(|(tick, _)| *tick).collect()
}

#[test]
fn a_meter_follows_its_condition_and_stays_within_its_range() {
    let script = "return { initial = 'calm', states = { calm = {}, alert = {} },
        meters = { suspicion = { rate = 0.5, when = when.sees('player', 200), otherwise = -0.25 } },
        transitions = { { from = 'calm', to = 'alert', when = when.above(meter.suspicion, 0.75) },
                        { from = 'alert', to = 'calm', when = when.below(meter.suspicion, 0.25) } } }";
    let toml = format!("{}{PROBE}think_rate = 60\n{}", player(8, 5), teleport(3.0, 27, 10));
    let run = Run::new(&toml, script).play(2.5);
    assert_eq!(level(&run, "suspicion"), 1.0);
    let run = run.play(6.0);
    assert_eq!((switches(&run), level(&run, "suspicion")), (vec![91, 362], 0.0));
    assert_eq!(run.field("n", "state", "why")[1], "suspicion 0.758 > 0.75");
    assert_eq!(run.sim.stats().lua_calls, 0);
}

#[test]
fn a_state_changes_a_rate_while_it_is_active_and_a_param_can_set_one() {
    let script = "return { params = { pace = 0.1, first = 0.5 }, initial = 'work',
        meters = { tired = { start = param.first, rate = param.pace } },
        states = { work = {}, sleep = { meters = { tired = { rate = -0.3 } } } },
        transitions = { { to = 'sleep', on = 'bed' }, { to = 'work', on = 'up' } } }";
    let faster = input(3.0, "do = 'set'\nparams = { pace = 0.4 }");
    let mut run =
        Run::new(&(PROBE.to_owned() + &send(1.0, "bed") + &send(2.0, "up") + &faster), script);
    for expected in [0.6, 0.3, 0.4, 0.8] {
        run = run.play(1.0);
        assert!((level(&run, "tired") - expected).abs() < 0.02, "{}", level(&run, "tired"));
    }
}

#[test]
fn a_script_reads_writes_and_lists_meters_and_conditions_notice() {
    let script = "return { meters = { a = {}, b = { start = 0.5 } }, initial = 'low', states = { low = {}, high = {} },
        on = { poke = function(npc) npc.meters.a = npc.meters.b + 7 for name, value in pairs(npc.meters) do print(name, value) end end },
        transitions = { { to = 'high', when = when.above(meter.a, meter.b) } } }";
    let run = Run::new(&(PROBE.to_owned() + &send(1.0, "poke")), script).play(1.1);
    assert_eq!(run.log(), ["a\t1.0", "b\t0.5"]);
    assert_eq!(run.field("n", "state", "why"), ["start", "a 1 > b 0.5"]);
}

/// A function is asked at every thought, so it shows when a skipped condition should have held.
#[test]
fn skipping_thoughts_never_delays_a_comparison() {
    for (rate, other, think_rate) in
        [(0.013, 0.0, 60), (0.3, -0.07, 20), (0.11, 0.05, 7), (0.9, 0.0, 1)]
    {
        let ticks = |above: &str| {
            let script = format!(
                "return {{ meters = {{ a = {{ rate = {rate} }}, b = {{ start = 0.1, rate = {other} }} }},
                   states = {{ s = {{ tree = tree.loop(tree.selector({{
                     tree.guard({above}, function(npc) npc.meters.a, npc.meters.b = 0, 0.2 npc:emit('met') end), step.wait(99) }})) }} }} }}"
            );
            Run::new(&format!("{PROBE}think_rate = {think_rate}"), &script)
                .play(10.0)
                .named("n", "met")
        };
        let asked = ticks("function(npc) return npc.meters.a > npc.meters.b end");
        assert!(!asked.is_empty());
        assert_eq!(ticks("when.above(meter.a, meter.b)"), asked);
    }
}

#[test]
fn conditions_read_memory_and_every_reason_has_words() {
    for (condition, why) in [
        ("when.near(memory.home, 50)", "home at 32 px < 50"),
        ("when.near(memory.spot, memory.far)", "spot (a) at 135 px < 500"),
        ("when.sees(memory.foe)", "sees player at 96 px"),
        ("when.is_in(memory.room)", "in room"),
        ("when.above(memory.far, 3)", "far 500 > 3"),
        ("memory.home", "has home"),
        ("when.param(memory.spot, 'a')", "spot is \"a\""),
        ("when.named('rich', function(npc) return npc.memory.far end)", "rich"),
        ("when.none(when.named('poor', when.below(memory.far, 3)))", "not poor"),
        ("function(npc) return when.named('x', when.all(memory.far))(npc) end", "probe.lua:3"),
        ("when.all(when.after(0.5), when.none(memory.unset))", "after 0.5 s"),
    ] {
        let script = format!(
            "return {{ initial = 'a', states = {{ a = {{}}, b = {{}} }}, on = {{ learn = function(npc) npc.memory = {{ far = 500,
               home = {{ 208, 176 }}, spot = 'a', foe = world:get('player'), room = {{ area = {{ 0, 0, 300, 300 }} }} }} end }},
               transitions = {{ {{ to = 'b', when = {condition} }} }} }}"
        );
        let run = Run::new(&(player(8, 5) + PROBE + &send(0.5, "learn")), &script).play(0.6);
        assert_eq!(run.field("n", "state", "why"), ["start", why]);
        assert!(switches(&run)[0] >= 30, "{condition}");
    }
}

#[test]
fn mistakes_in_meters_and_memory_name_their_line() {
    for (table, words) in [
        ("meters = {\nm = { rat = 1 } }, states = { a = {} }", "`rate`"),
        ("meters = {\nm = { rate = 'fast' } }, states = { a = {} }", "`rate` of the meter m"),
        ("meters = {\nm = { start = 2 } }, states = { a = {} }", "from 0 to 1"),
        ("meters = {\nm = { otherwise = 1 } }, states = { a = {} }", "no `when`"),
        ("meters = {\nm = 0.5 }, states = { a = {} }", "a table such as"),
        (
            "meters = { m = {} }, states = { a = {\nmeters = { other = {} } } }",
            "unknown meter `other`",
        ),
        (
            "meters = { m = {} }, states = { a = {\nmeters = { m = { start = 1 } } } }",
            "unknown key `start`",
        ),
        (
            "meters = { m = {} }, states = { a = {\nenter = function(npc) npc.meters.m = 0 / 0 end } }",
            "finite",
        ),
        (
            "states = { a = {\nenter = function(npc) print(npc.meters.m) end } }",
            "unknown meter `m`",
        ),
        (
            "states = { a = { enter = function(npc) npc.memory.n = 'x' end,\ntree = when.below(memory.n, 1) } }",
            "memory.n: expected a number",
        ),
    ] {
        let error =
            Run::try_new(PROBE, &format!("return {{ {table} }}")).err().expect(table).to_string();
        assert!(error.contains(words) && error.contains("probe.lua:2"), "{table}: {error}");
    }
}
