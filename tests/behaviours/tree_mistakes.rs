//! A mistake in a tree is found when it loads, and blamed on its own line.

use crate::trees::script;
use crate::{PROBE, Run};

#[test]
fn mistakes_are_found_when_loading_at_their_own_line() {
    for (node, words) in [
        ("tree.sequnce({})", "there is no `tree.sequnce`"),
        ("tree.sequence(step.wait(1), step.wait(1))", "too many arguments"),
        ("tree.sequence(step.wait(1))", "must be a list"),
        ("tree.selector({ step.wait(1), nil, step.wait(1) })", "no nil"),
        ("tree.parallel({ 'walk' })", "not a string"),
        ("tree.loop()", "needs a node"),
        ("tree.times(1.5, step.wait(1))", "whole number"),
        ("tree.timeout(-1, step.wait(1))", "tree.timeout: expected a number from 0"),
        ("tree.cooldown(param.pause, step.wait(1))", "unknown param `pause`"),
        ("tree.guard(true, step.wait(1))", "a function or a condition"),
        ("tree.guard(when.near('player'), step.wait(1))", "when.near: expected a number"),
        ("tree.guard(when.near(meter.need, 5), step.wait(1))", "a meter is a number"),
        ("tree.guard(when.near('plyer', 5), step.wait(1))", "`player`"),
        ("tree.utility({ { meter.nead, step.wait(1) } })", "did you mean `need`"),
        ("tree.utility({ step.wait(1) })", "entry 1 of `tree.utility` must be a pair"),
        ("tree.random({ { -1, step.wait(1) } })", "tree.random: expected a number from 0"),
        ("tree.named(step.wait(1), 'x')", "a name in quotes"),
        ("when.named(when.any(), 'x')", "the name comes first"),
        ("step.wait('long')", "a number of seconds"),
        ("step.walk()", "step.walk: expected"),
        ("step.face(param.where)", "unknown param `where`"),
        ("step.await(5)", "step.await: expected text"),
        ("step.walk('a', { sped = 5 })", "`speed`"),
        ("step.walk('a', { sped = meter.need })", "`speed`"),
        ("step.walk('a', { speed = param.run })", "unknown param `run`"),
        ("step.follow('player', { reach = -1 })", "step.follow"),
        ("step.follow('plyer')", "`player`"),
        ("step.use('a', 1, { speed = 'fast' })", "step.use"),
        ("step.use('a', { queue = true })", "step.use"),
        ("step.use('a', 1, { capacity = 0 })", "from 1 to"),
        ("step.wait_until(5)", "a function or a condition"),
        ("'walk'", "not a string"),
        ("step.wait", "`step.wait(2)`"),
        ("step.use", "add the brackets"),
        ("2.5", "not a number"),
        ("{ step.wait(1), true }", "not a boolean"),
        ("misspelt, step.wait(1)", "no nil"),
    ] {
        let tree = format!(
            "tree.sequence({{ step.wait(9), tree.guard(when.near('player', 9), step.wait(1)),\n\n{node},\n}})"
        );
        let error = Run::try_new(PROBE, &script(&tree)).err().expect(node).to_string();
        assert!(error.contains(words) && error.contains("scripts/probe.lua:3"), "{node}: {error}");
    }
}

#[test]
fn a_plain_value_is_blamed_on_its_own_line_wherever_its_list_stands() {
    // Each mistake is on the third line.
    for (top, tree) in [
        (
            "local x = { 'eat' }\nlocal meal = { function(a, b) local c, d = a, b end,\n'eat' }",
            "tree.loop(meal)",
        ),
        ("local meal = { step.wait(1),\nstep.wait(1),\neet,\nstep.wait(1) }", "tree.loop(meal)"),
        ("", "tree.utility({ { 1, step.wait(1) },\n{ 1,\n'rest' } })"),
        ("", "tree.utility({\n{ 1, step.wait(1) },\n{ meter.nead, step.wait(1) } })"),
        ("", "tree.random({\n{ 1, step.wait(1) },\n{ -1, step.wait(1) } })"),
        ("", "tree.random({\n{ 1, step.wait(1) },\n{ step.wait(1) } })"),
        ("", "tree.guard(when.all(\nwhen.after(1),\ntrue), step.wait(1))"),
        ("", "tree.timeout(\n1,\n'wait')"),
    ] {
        let error = Run::try_new(PROBE, &format!("{top} {}", script(tree))).err().expect(tree);
        assert!(error.to_string().contains("scripts/probe.lua:3"), "{top} {tree}: {error}");
    }
}

#[test]
fn trees_that_cannot_be_run_are_refused() {
    for (state, words) in [
        ("{ tree = step.wait(1), steps = {} }", "not both"),
        ("{ tree = tree.loop(step.wait(1)), resume = true }", "`resume` needs"),
        ("{ tree = (function() local t = {} t[1] = t return t end)() }", "32 deep"),
        (
            "{ tree = (function() local t = {} for _ = 1, 30 do t = { t, t } end return t end)() }",
            "nodes",
        ),
        ("{ tree = function() return step.wait(1) end }", "nothing would run"),
        ("{ tree = tree.utility({ { function() return 0 / 0 end, {} } }) }", "finite number"),
    ] {
        let error = Run::try_new(PROBE, &format!("return {{ states = {{ a = {state} }} }}")).err();
        let error = error.expect(state).to_string();
        assert!(error.contains(words), "{state}: {error}");
    }
}
