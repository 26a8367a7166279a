//! Each node of a tree follows its rule, and owns what it takes.

use npcsim::Value;

use crate::{PROBE, Run, centre, input, player, send, teleport};

/// `say` prints a word with the tick, and `fail` does so and fails.
const WORDS: &str = "local function say(word) return function() print(word .. '@' .. world.tick) end end \
    local function fail(word) return function() say(word)() return false end end ";

pub fn script(tree: &str) -> String {
    format!(
        "{WORDS} return {{ meters = {{ need = {{ start = 0.5 }} }}, states = {{ a = {{ tree = {tree},
           on = {{ done = say('done'), failed = say('failed'), ring = say('ring'),
             raise = function(npc) npc.memory.up = true end, lower = function(npc) npc.memory.up = nil end }} }} }} }}"
    )
}

/// `n` thinks on every tick.
fn play(toml: &str, tree: &str, seconds: f64) -> Run {
    Run::new(&format!("{PROBE}think_rate = 60\n{toml}"), &script(tree)).play(seconds)
}

#[track_caller]
fn check(toml: &str, tree: &str, log: &str) {
    assert_eq!(play(toml, tree, 2.0).log().join(" "), log, "{tree}");
}

#[test]
fn each_node_follows_its_rule() {
    for (tree, log) in [
        ("tree.sequence({ say('a'), step.wait(0.5), say('b') })", "a@0 b@30 done@31"),
        ("{ say('a'), fail('b'), say('c') }", "a@0 b@0 failed@1"),
        ("tree.sequence({})", "done@1"),
        ("tree.selector({ fail('a'), say('b'), say('c') })", "a@0 b@0 done@1"),
        ("tree.selector({ when.any(), fail('a') })", "a@0 failed@1"),
        ("tree.parallel({ { step.wait(1), say('a') }, say('b') })", "b@0 a@60 done@61"),
        (
            "tree.parallel({ { step.wait(1), say('a') }, { step.wait(0.5), fail('b') } })",
            "b@30 failed@31",
        ),
        (
            "tree.utility({ { 0.2, say('a') }, { meter.need, fail('b') }, { function() return 1 end, fail('c') } })",
            "c@0 b@0 a@0 done@1",
        ),
        (
            "tree.utility({ { 1, { step.wait(0.5), fail('a') } }, { 1, fail('b') } })",
            "a@30 b@30 failed@31",
        ),
        (
            "tree.random({ { 0, say('a') }, { 2, fail('b') }, { memory.unset, say('c') } })",
            "b@0 failed@1",
        ),
        ("tree.random({ { 0, say('a') } })", "failed@1"),
        ("tree.loop({ step.wait(0.75), fail('a') })", "a@45 a@90"),
        ("tree.times(3, say('a'))", "a@0 a@1 a@2 done@3"),
        ("tree.times(3, fail('a'))", "a@0 failed@1"),
        ("tree.times(0, say('a'))", "done@1"),
        ("tree.retry(2, { step.wait(0.5), fail('a') })", "a@30 a@60 failed@61"),
        ("tree.retry(9, say('a'))", "a@0 done@1"),
        ("tree.timeout(0.5, step.wait(1))", "failed@31"),
        ("{ tree.timeout(1, step.wait(0.5)), step.wait(1) }", "done@91"),
        ("tree.loop(tree.cooldown(0.5, { say('a'), step.wait(0.25) }))", "a@0 a@45 a@90"),
        ("tree.loop(tree.cooldown(9, { when.after(1), say('a') }))", "a@60"),
        ("tree.invert(tree.named('x', fail('a')))", "a@0 done@1"),
        ("function() return world.tick < 3 and 'running' or 0.5 end", "done@34"),
        ("tree.guard(when.none(when.after(1)), step.wait(9))", "failed@61"),
    ] {
        check("", tree, log);
    }
}

#[test]
fn a_step_fails_with_its_walk() {
    let (walk, gone) = (
        "step.walk('c')",
        "[[npc]]\nid = 'pal'\nat = 'a'\n[[input]]\ntime = 0\ndo = 'despawn'\nwho = 'pal'\n",
    );
    let ending = |toml: &str, tree: &str| {
        play(toml, tree, 4.0).log()[0].split('@').next().unwrap().to_owned()
    };
    let shut =
        "[[input]]\ntime = 0\ndo = 'set_tile'\nat = { area = [640, 288, 32, 96] }\ntile = '#'\n";
    assert_eq!(ending("", walk), "done");
    assert_eq!(ending(shut, "step.walk('b')"), "failed");
    assert_eq!(ending(&input(0.5, "do = 'stop'"), walk), "failed");
    assert_eq!(ending(&input(0.5, "do = 'walk_to'\nto = 'a'"), walk), "failed");
    assert_eq!(ending(gone, "{ step.wait(0.5), step.walk('pal') }"), "failed");
    let redirected = |order| {
        let other = format!("{{ step.wait(0.3), function(npc) npc:go_to({order}) return 3 end }}");
        ending("", &format!("tree.parallel({{ {walk}, {other} }})"))
    };
    assert_eq!(redirected("'a', { speed = 600 }"), "failed");
    assert_eq!(redirected("'c', { speed = 600 }"), "done");
}

#[test]
fn a_loop_over_a_walk_that_is_over_is_quiet_until_the_body_is_moved() {
    let away = input(3.0, "do = 'teleport'\nto = { tile = [5, 5] }");
    let occupied = "[[npc]]\nid = 'pal'\nat = 'c'\nimmovable = true\n";
    let shut =
        "[[input]]\ntime = 0\ndo = 'set_tile'\nat = { area = [640, 288, 32, 96] }\ntile = '#'\n";
    for (toml, place, event, count) in [
        ("", 'c', "arrived", 1),
        (&away, 'c', "arrived", 2),
        (occupied, 'c', "arrived", 1),
        (shut, 'b', "unreachable", 1),
    ] {
        for round in
            [format!("step.walk('{place}')"), format!("{{ step.walk('{place}'), step.wait(0.1) }}")]
        {
            let run = play(toml, &format!("tree.loop({round})"), 7.0);
            assert_eq!(run.named("n", event).len(), count, "{toml} {round}");
        }
    }
}

#[test]
fn a_step_follows_somebody_until_it_has_caught_up() {
    let follow = "{ step.follow('player', { reach = 40, speed = memory.speed }), say('there'), step.wait(9) }";
    let run = play(&(player(10, 5) + &teleport(2.0, 5, 2)), follow, 1.5);
    assert!(run.log().len() == 1 && run.at("n").distance(centre(10, 5)) < 43.0);
    assert_eq!(run.sim.stats().lua_calls, 2);
    // The order stands for as long as the sequence does.
    assert!(run.play(3.0).at("n").distance(centre(5, 2)) < 43.0);

    let dies = "[[input]]\ntime = 0.5\ndo = 'despawn'\nwho = 'player'\n";
    let shut =
        "[[input]]\ntime = 0\ndo = 'set_tile'\nat = { area = [640, 288, 32, 96] }\ntile = '#'\n";
    for toml in [player(18, 5) + dies, player(25, 5) + shut] {
        let log = play(&toml, "step.follow('player')", 1.0).log();
        assert!(log.len() == 1 && log[0].starts_with("failed"), "{toml}: {log:?}");
    }
    check("", "step.follow(memory.nobody)", "failed@1");
}

#[test]
fn a_step_waits_until_a_condition_holds() {
    check(&send(0.5, "raise"), "{ step.wait_until(memory.up), say('a') }", "a@31 done@32");
    check("", "{ step.wait_until(when.all()), say('a') }", "a@0 done@1");
    let run = play(
        &(player(18, 5) + &teleport(1.0, 6, 5)),
        "step.wait_until(when.near('player', 64))",
        2.0,
    );
    assert_eq!((run.log(), run.sim.stats().lua_calls), (vec!["done@62".into()], 1));
}

#[test]
fn an_earlier_guard_interrupts_when_it_comes_to_hold() {
    let flags = send(0.5, "raise") + &send(1.0, "lower") + &send(1.5, "raise");
    let with = |first| format!("tree.selector({{ {first}, {{ say('work'), step.wait(9) }} }})");
    let held = with("tree.named('x', tree.guard(memory.up, { say('wave'), step.wait(9) }))");
    check(&flags, &held, "work@0 wave@31 work@61 wave@91");
    // One that fails while it holds does not interrupt again until it has ceased to hold.
    check(&flags, &with("tree.guard(memory.up, fail('no'))"), "work@0 no@31 work@31 no@91 work@91");
    let cooling = with("tree.guard(memory.up, tree.cooldown(1, say('hit')))");
    check(
        &send(0.5, "raise"),
        &format!("tree.loop({cooling})"),
        "work@0 hit@31 work@31 hit@91 work@91",
    );
}

#[test]
fn a_branch_loses_its_order_and_its_timers_and_leaves_those_of_others() {
    let busy = "function(npc) npc:after(1, 'ring') npc:go_to('b') return 9 end";
    let run = play("", &format!("{{ tree.invert(tree.timeout(0.5, {busy})), step.wait(9) }}"), 2.0);
    assert!(run.log().is_empty() && run.at("n").distance(centre(5, 5)) < 55.0);
    let outer = "function(npc) npc:after(1, 'ring') npc:follow('player') end";
    let run = play(
        &player(18, 5),
        &format!("{{ {outer}, tree.times(2, step.wait(0.1)), step.wait(9) }}"),
        2.0,
    );
    assert!(run.log() == ["ring@60"] && run.at("n").distance(centre(5, 5)) > 150.0);
}

#[test]
fn a_step_can_wait_for_an_event_that_nothing_else_listens_for() {
    let tree = "{ step.await('one'), say('a'), function() return step.await('two') end, say('b') }";
    let toml = send(0.25, "two") + &send(0.5, "one") + &send(1.0, "two");
    check(&toml, tree, "a@31 b@61 done@62");
    check("", "{ step.emit('own'), step.await('own') }", "done@2");
}

#[test]
fn a_list_among_steps_is_a_sequence_and_the_steps_go_on_after_it_fails() {
    let steps = "fail('a'), { fail('b'), say('never') }, step.wait(0.5), say('c')";
    let script = format!(
        "{WORDS} return {{ states = {{ a = {{ steps = {{ {steps} }}, on = {{ done = say('done') }} }} }} }}"
    );
    assert_eq!(Run::new(PROBE, &script).play(1.0).log(), ["a@0", "b@0", "c@30", "done@31"]);
}

#[test]
fn a_step_that_names_a_state_is_not_run_again_on_resuming() {
    let script = format!(
        "{WORDS} return {{ initial = 'a', transitions = {{ {{ to = 'a', on = 'back' }} }}, states = {{ running = {{}},
           a = {{ resume = true, enter = step.emit('in'), steps = {{ say('a'), function() return 'running' end, say('b') }} }} }} }}"
    );
    let run = Run::new(&(PROBE.to_owned() + &send(0.5, "back")), &script).play(1.0);
    assert_eq!((run.log().join(" "), run.named("n", "in").len()), ("a@0 b@31".into(), 2));
}

#[test]
fn a_cooldown_outlasts_its_state() {
    let script = format!(
        "{WORDS} return {{ states = {{ a = {{ tree = tree.cooldown(1, say('a')) }} }},
           transitions = {{ {{ to = 'a', on = {{ 'done', 'failed' }}, restart = true }} }} }}"
    );
    assert_eq!(Run::new(PROBE, &script).play(2.5).log(), ["a@0", "a@60", "a@120"]);
}

#[test]
fn random_follows_its_weights() {
    let run = play(
        "",
        "tree.loop(tree.random({ { 1, step.emit('rare') }, { 3, step.emit('often') } }))",
        20.0,
    );
    let (rare, often) = (run.named("n", "rare").len(), run.named("n", "often").len());
    assert!(rare + often == 1201 && (250..350).contains(&rare), "{rare} and {often}");
}

#[test]
fn named_branches_are_reported_with_why_they_were_chosen() {
    let tree = "tree.loop(tree.selector({
        tree.named('greet', tree.guard(when.near('player', 100), step.wait(9))),
        tree.named('never', { when.any(), step.wait(9) }),
        tree.named('live', tree.utility({ { 0.1, step.wait(9) }, { meter.need, tree.named('eat', step.wait(0.1)) } })) }))";
    let run = play(&(player(18, 5) + &teleport(0.5, 7, 5)), tree, 1.0);
    assert_eq!(run.field("n", "branch", "name"), ["live > eat", "greet"]);
    assert_eq!(run.field("n", "branch", "why"), ["best score, need 0.5", "player at 64 px < 100"]);
    assert_eq!(run.sim.stats().lua_calls, 0);
}

#[test]
fn a_branch_has_its_own_reason_and_not_that_of_an_outer_choice() {
    let tree = "tree.utility({ { 0.5, tree.named('out', { step.wait(0.1), tree.named('next', step.wait(0.1)),
        tree.selector({ { when.above(meter.need, 0.2), tree.named('talk', step.wait(0.1)) } }),
        tree.selector({ tree.named('sit', step.wait(0.1)) }) }) } })";
    let why = play("", tree, 1.0).field("n", "branch", "why");
    assert_eq!(why, ["best score, 0.5", "", "need 0.5 > 0.2", "first choice"]);
}

#[test]
fn a_host_can_ask_for_the_tree_and_its_running_nodes() {
    let tree =
        "tree.utility({ { 0.1, step.wait(9) }, { meter.need, tree.named('eat', step.wait(2)) } })";
    let sim = play("", tree, 0.1).sim;
    let column = |all: Option<Value>, key| -> Vec<String> {
        let nodes = all.unwrap().get("a").unwrap().as_list().unwrap().to_vec();
        nodes.iter().map(|it| it.get(key).map(Value::to_string).unwrap_or_default()).collect()
    };
    assert_eq!(column(sim.trees("n"), "depth"), ["0", "1", "1", "2"]);
    assert_eq!(column(sim.trees("n"), "label")[2], "\"(need) eat\"");
    assert_eq!(column(sim.trees("n"), "name"), ["", "", "\"eat\"", ""]);
    assert_eq!(column(sim.branches("n"), "node"), ["0", "2", "3"]);
    assert_eq!(column(sim.branches("n"), "why"), ["", "\"best score, need 0.5\"", ""]);
    assert_eq!((sim.trees("nobody"), sim.branches("nobody")), (None, None));
}
