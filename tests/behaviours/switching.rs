//! What a switch of state enters, when it is not made, and what it leaves alone.

use crate::{PROBE, Run, centre, input, player, send};

#[test]
fn entering_a_nested_state_tries_its_rows_before_its_initial() {
    let script = "return { initial = 'calm', states = { calm = {}, fight = {
          enter = function(npc) npc.memory.bag = { arrows = npc.memory.bag and 0 or 1 } end,
          initial = 'melee', states = { melee = { enter = function() print('draws') end }, shoot = {} },
          transitions = {
            { to = 'shoot', when = when.named('armed', function(npc) return npc.memory.bag.arrows > 0 end) } } } },
        transitions = { { to = 'fight', on = 'alarm' }, { to = 'calm', on = 'peace' } } }";
    let toml = [PROBE, &send(0.2, "alarm"), &send(0.4, "peace"), &send(0.6, "alarm")].concat();
    let run = Run::new(&toml, script).play(1.0);
    assert_eq!(run.states("n"), ["calm", "fight.shoot", "calm", "fight.melee"]);
    assert_eq!(run.field("n", "state", "why")[1], "on alarm, armed");
    assert_eq!(run.log(), ["draws"]);
}

#[test]
fn a_body_that_has_died_changes_state_only_on_that_event() {
    let script = |rows: &str| {
        format!(
            "return {{ initial = 'a', states = {{ a = {{}}, reel = {{}}, dead = {{}} }},
               on = {{ damaged = function() print('ouch') return 'reel' end }}, transitions = {{ {rows} }} }}"
        )
    };
    let toml = PROBE.to_owned() + &input(0.1, "do = 'damage'\namount = 500");
    let run = Run::new(&toml, &script("{ to = 'reel', on = 'damaged' }")).play(0.5);
    assert_eq!((run.states("n"), run.log()), (vec!["a".into()], vec!["ouch".into()]));
    let run = Run::new(&toml, &script("{ to = 'dead', on = 'died' }")).play(0.5);
    assert_eq!(run.states("n"), ["a", "dead"]);

    let script = "return { initial = 'a',
        states = { a = { update = function(npc) npc.health = 0 return 'b' end }, b = {} } }";
    assert_eq!(Run::new(PROBE, script).play(0.5).states("n"), ["a"]);
}

#[test]
fn a_player_goes_on_obeying_an_input_through_a_switch() {
    let script = "return { initial = 'a', states = { a = {}, b = {} },
        transitions = { { to = 'b', when = when.after(0.3) } } }";
    let after = |keys: &str| {
        let toml = format!("{}behaviour = 'probe'\n[[input]]\ntime = 0\n{keys}\n", player(2, 5));
        Run::new(&toml, script).play(2.0)
    };
    let run = after("do = 'walk_to'\nto = { tile = [7, 5] }");
    assert_eq!((run.at("player"), run.named("player", "arrived").len()), (centre(7, 5), 1));
    assert_eq!(run.states("player"), ["a", "b"]);
    assert!(after("do = 'move'\ndirection = [1, 0]").at("player").x > centre(8, 5).x);
}

#[test]
fn an_update_with_a_condition_costs_no_lua_call_while_that_does_not_hold() {
    let state = "{ update = npcsim.only_when(when.after(0.9), function() print('late') end) }";
    let play = |state: &str| {
        let script = format!("return {{ states = {{ a = {state} }} }}");
        let run = Run::new(&format!("{PROBE}think_rate = 60"), &script).play(1.0);
        (run.log().len(), run.sim.stats().lua_calls)
    };
    assert_eq!(play(state), (7, 7));
    // An `update` that is added to it has no such condition.
    assert_eq!(
        play(&format!("npcsim.extend({state}, {{ update = function() print() end }})")),
        (67, 60)
    );
}

#[test]
fn a_reason_has_the_values_of_tests_that_were_answered_long_before() {
    let script = "return { params = { nerve = 7 }, initial = 'a', states = { a = {}, b = {} },
        transitions = { { to = 'b', when = when.all(when.above(param.nerve, 5),
          when.none(when.health_below(20)), when.after(0.5)) } } }";
    let run = Run::new(PROBE, script).play(1.0);
    assert_eq!(run.field("n", "state", "why")[1], "nerve 7 > 5, health 100 not < 20, after 0.5 s");
}

#[test]
fn a_test_that_was_answered_is_tried_again_once_its_param_changes() {
    let script = "return { params = { bold = false }, initial = 'a', states = { a = {}, b = {} },
        transitions = { { to = 'b', when = when.all(when.after(0.1), when.param('bold')) } } }";
    let toml = [PROBE, &input(0.5, "do = 'set'\nparams = { bold = true }")].concat();
    let run = Run::new(&toml, script).play(1.0);
    assert_eq!(run.states("n"), ["a", "b"]);
    assert!((30..35).contains(&run.named("n", "state")[1].0));
}
