//! States, rows, events, timers and steps happen in the documented order.

use crate::{PROBE, Run, centre, input, player, send};

#[test]
fn an_event_goes_to_the_state_then_the_behaviour_then_the_rows() {
    let run = Run::new(
        &(PROBE.to_owned() + &send(0.5, "ping")),
        "return { initial = 'a', on = { ping = function() print('behaviour') end },
          states = { a = { on = { ping = function() print('state') end }, exit = function() print('exit') end },
                     b = { enter = function() print('enter') end, on = { ping = function() print('again') end } } },
          transitions = { { to = 'b', on = 'ping' } } }",
    )
    .play(1.0);
    assert_eq!(run.log(), ["state", "behaviour", "exit", "enter"]);
    assert_eq!(run.named("n", "state")[1].0, 31);
    assert_eq!(run.field("n", "state", "why"), ["start", "on ping"]);
}

#[test]
fn rows_are_tried_before_the_initial_state_is_entered() {
    let script =
        "return { initial = 'a', states = { a = { enter = function() print('a') end }, b = {} },
        transitions = { { to = 'b', when = when.near('player', 96) } } }";
    let run = Run::new(&(player(7, 5) + PROBE), script);
    assert_eq!((run.states("n"), run.log()), (vec!["b".to_owned()], vec![]));
    assert_eq!(run.field("n", "state", "why"), ["player at 64 px < 96"]);
}

#[test]
fn a_row_for_the_current_state_stays_unless_it_restarts() {
    for (restart, entries) in [(false, 1), (true, 3)] {
        let script = format!(
            "return {{ states = {{ a = {{}} }}, transitions = {{ {{ to = 'a', on = 'go', restart = {restart} }} }} }}"
        );
        let run =
            Run::new(&(PROBE.to_owned() + &send(0.1, "go") + &send(0.2, "go")), &script).play(1.0);
        assert_eq!(run.states("n").len(), entries);
    }
}

#[test]
fn a_held_state_is_left_only_by_an_event_or_a_row_that_names_it() {
    let script = "return { initial = 'idle', states = { idle = {}, talk = { hold = true } }, transitions = {
        { to = 'talk', on = 'hello' }, { from = 'talk', to = 'idle', when = when.after(1) }, { to = 'idle' } } }";
    let run = Run::new(&(PROBE.to_owned() + &send(0.5, "hello")), script).play(2.0);
    assert_eq!(run.states("n"), ["idle", "talk", "idle"]);
    assert!((91..=93).contains(&run.named("n", "state")[2].0));
}

#[test]
fn leaving_a_state_cancels_its_order_and_timers_but_not_the_behaviours() {
    let script = "return { initial = 'a', on = { arm = function(npc) npc:after(1, 'kept') end, kept = function() print('kept') end },
        states = { a = { enter = function(npc) npc:go_to('b') npc:after(0.5, 'leave') npc:after(1, 'stale') end }, b = {}, c = {} },
        transitions = { { from = 'a', to = 'b', on = 'leave' }, { to = 'c', on = 'stale' } } }";
    let run = Run::new(&(PROBE.to_owned() + &send(0.1, "arm")), script).play(3.0);
    assert_eq!((run.states("n"), run.log()), (vec!["a".into(), "b".into()], vec!["kept".into()]));
    assert!(run.at("n").distance(centre(5, 5)) < 55.0);
}

#[test]
fn an_undelivered_arrival_does_not_reach_the_next_state() {
    let script = "return { initial = 'a', on = { leave = function() return 'b' end },
        states = { a = { enter = function(npc) npc:go_to(npc) npc:emit('leave') end },
                   b = { on = { arrived = function() print('stale') end } } } }";
    let with_timer = script.replace("npc:emit('leave')", "npc:after(0, 'leave')");
    for script in [script, &with_timer] {
        let run = Run::new(PROBE, script).play(1.0);
        assert_eq!((run.states("n").len(), run.log()), (2, vec![]));
    }
}

#[test]
fn update_runs_at_the_think_rate_with_the_time_since_the_last() {
    let script = "return { states = { a = { update = function(npc, dt)
        npc.memory.sum = (npc.memory.sum or 0) + dt; npc:emit('sum', { drift = math.abs(npc.memory.sum - world.time) < 1e-9 }) end } } }";
    for (rate, thoughts) in [("", 40), ("think_rate = 5", 10), ("think_rate = 60", 120)] {
        let run = Run::new(&(PROBE.to_owned() + rate), script).play(2.0);
        assert_eq!(run.field("n", "sum", "drift"), vec!["true"; thoughts]);
    }
}

#[test]
fn nested_states_enter_outside_in_and_keep_the_outer_order() {
    let script = "local function say(word) return function() print(word) end end
        return { initial = 'out', transitions = { { to = 'rest', on = 'stop' }, { from = 'out', to = 'out' } }, states = {
          rest = {},
          out = { initial = 'one', exit = say('exit out'), enter = function(npc) print('out') npc:go_to('b') end,
            states = { one = { enter = say('one'), exit = say('exit one') }, two = { enter = say('two'), exit = say('exit two') } },
            transitions = { { from = 'one', to = 'two', when = when.after(0.5) } } } } }";
    let run = Run::new(&(PROBE.to_owned() + &send(2.0, "stop")), script).play(3.0);
    assert_eq!(run.states("n"), ["out.one", "out.two", "rest"]);
    assert_eq!(run.log(), ["out", "one", "exit one", "two", "exit two", "exit out"]);
    assert!(run.at("n").distance(centre(5, 5)) > 170.0);
}

#[test]
fn steps_wait_for_walks_and_waits_and_resume_after_an_interruption() {
    let script = "return { initial = 'errand', states = {
          errand = { resume = true, steps = { step.walk('a'), step.wait(1), function() print(world.tick) end, step.walk('c'), step.face('left') } },
          talk = {}, home = {} },
        transitions = { { to = 'talk', on = 'hello' }, { to = 'errand', on = 'bye' }, { to = 'home', on = 'done' } } }";
    let run =
        Run::new(&(PROBE.to_owned() + &send(3.0, "hello") + &send(4.0, "bye")), script).play(8.0);
    assert_eq!(run.states("n"), ["errand", "talk", "errand", "home"]);
    assert_eq!(run.log(), [(run.named("n", "arrived")[0].0 + 61).to_string()]);
    assert_eq!((run.at("n"), run.sim.body("n").unwrap().facing.name()), (centre(2, 10), "left"));
}

#[test]
fn repeating_an_order_from_update_arrives_once() {
    let script =
        "return { states = { a = { update = function(npc) npc:go_to({ tile = { 7, 5 } }) end } } }";
    let run = Run::new(PROBE, script).play(3.0);
    assert_eq!((run.named("n", "arrived").len(), run.at("n")), (1, centre(7, 5)));
}

#[test]
fn repeating_a_hopeless_order_searches_again_only_when_the_map_changes() {
    let script = "return { states = { a = { update = function(npc) npc:go_to('b') end } } }";
    let gate = |time, tile| {
        format!(
            "[[input]]\ntime = {time}\ndo = 'set_tile'\nat = {{ area = [640, 288, 32, 96] }}\ntile = '{tile}'\n"
        )
    };
    let run = Run::new(&(PROBE.to_owned() + &gate(0, '+') + &gate(2, '/')), script).play(13.0);
    assert_eq!((run.named("n", "unreachable").len(), run.at("n")), (1, centre(27, 2)));
}

#[test]
fn extend_puts_new_rows_first_and_runs_both_handlers() {
    let script = "return npcsim.extend('standard', { params = { waypoints = { 'a' } },
        states = { cower = {}, patrol = npcsim.extend(states.patrol, { on = { arrived = function() print('here') end } }) },
        transitions = { { to = 'cower', when = when.health_below(50) } } })";
    let damage = "[[input]]\ntime = 3\ndo = 'damage'\nwho = 'n'\namount = 60\n";
    let run = Run::new(&(PROBE.to_owned() + damage), script).play(4.0);
    assert_eq!(
        (run.states("n"), run.log()),
        (vec!["patrol".into(), "cower".into()], vec!["here".into()])
    );
    assert_eq!(run.named("n", "waypoint").len(), 1);
}

#[test]
fn a_condition_follows_a_param_and_tags_and_areas() {
    let script = "return { params = { range = 10 }, initial = 'a', states = { a = {}, b = {}, c = {} }, transitions = {
        { from = 'a', to = 'b', when = when.sees({ tag = 'prey' }, param.range) }, { from = 'b', to = 'c', when = when.is_in('mouse', 'k') } } }";
    let toml = "[[npc]]\nid = 'mouse'\nat = 'c'\ntags = ['prey']\n\
        [[input]]\ntime = 1\ndo = 'set'\nwho = 'n'\nparams = { range = 500 }\n\
        [[input]]\ntime = 2\ndo = 'teleport'\nwho = 'mouse'\nto = { tile = [6, 9] }\n";
    let run = Run::new(&(PROBE.to_owned() + toml), script).play(3.0);
    assert_eq!(
        run.field("n", "state", "why"),
        ["start", "sees mouse at 186 px < 500", "mouse in k"]
    );
    assert!((61..=63).contains(&run.named("n", "state")[1].0));
}

#[test]
fn an_npc_far_from_the_player_sleeps_and_takes_up_its_walk_on_waking() {
    let script = "return { states = { a = { enter = function(npc) npc:go_to('c') end } } }";
    let wake = "[[input]]\ntime = 3\ndo = 'teleport'\nto = 'a'\n";
    let run = Run::new(&format!("sleep_distance = 300\n{}{PROBE}{wake}", player(27, 10)), script)
        .play(3.0);
    assert!(run.at("n").distance(centre(5, 5)) < 6.0);
    assert_eq!(run.play(3.0).at("n"), centre(2, 10));
}

#[test]
fn a_script_error_can_freeze_one_npc_alone() {
    let script = "return { states = { a = { update = function(npc) npc:go_to('b') assert(world.tick < 30, 'oops') end } } }";
    let other = "[[npc]]\nid = 'other'\nat = 'a'\nparams = { waypoints = ['c'] }\n";
    let run = Run::new(&format!("on_script_error = 'freeze'\n{PROBE}{other}"), script).play(4.0);
    assert_eq!(run.field("n", "script_error", "message"), ["oops"]);
    assert!(run.at("n").distance(centre(5, 5)) < 60.0);
    assert_eq!(run.at("other"), centre(2, 10));
}

#[test]
fn after_times_the_state_that_the_row_names() {
    let script = "return { initial = 'out', transitions = { { from = 'out', to = 'z', when = when.after(1) } }, states = { z = {},
        out = { initial = 'a', states = { a = {}, b = {} }, transitions = {
            { from = 'a', to = 'b', when = when.after(0.4) }, { from = 'b', to = 'a', when = when.after(0.4) } } } } }";
    assert_eq!(Run::new(PROBE, script).play(1.2).states("n"), ["out.a", "out.b", "out.a", "z"]);
}

#[test]
fn the_end_of_a_cancelled_follow_is_not_pinned_on_the_next_walk() {
    let script = "return { initial = 'a', transitions = { { to = 'b', on = 'go' } }, states = {
        a = { enter = function(npc) npc:follow('player') end },
        b = { enter = function(npc) npc:go_to('c') end, on = { unreachable = function() print('stale') end } } } }";
    let despawn = "[[input]]\ntime = 0.5\ndo = 'despawn'\n";
    let run = Run::new(&(player(15, 5) + PROBE + despawn + &send(0.5, "go")), script).play(4.0);
    assert_eq!((run.log(), run.at("n")), (vec![], centre(2, 10)));
    assert!(run.named("n", "unreachable").iter().all(|(_, data)| data.get("to").is_none()));
}

#[test]
fn every_exit_runs_from_the_inside_out_however_a_body_leaves() {
    let script = |enter: &str| {
        format!(
            "return {{ on = {{ despawned = function() print('despawned') end }}, states = {{ outer = {{
               exit = function(npc) print('outer') end,
               states = {{ inner = {{ enter = function(npc) npc:after(0.1, 'go') end,
                 on = {{ go = function(npc) {enter} end }},
                 exit = function(npc) print('inner') npc:emit('gave_back') end }} }} }} }} }}"
        )
    };
    let ways = [
        (input(0.2, "do = 'damage'\namount = 500"), "", "died"),
        (input(0.2, "do = 'despawn'"), "", "despawned"),
        (String::new(), "world:despawn(npc)", "despawned"),
        (String::new(), "npc.health = 0 world:despawn(npc)", "died"),
    ];
    for (inputs, lua, event) in ways {
        let run = Run::new(&format!("{PROBE}{inputs}"), &script(lua)).play(0.5);
        let heard = if event == "despawned" { &["despawned"][..] } else { &[] };
        assert_eq!(run.log(), [heard, &["inner", "outer"]].concat(), "{inputs}{lua}");
        assert_eq!((run.named("n", event).len(), run.named("n", "gave_back").len()), (1, 1));
        assert_eq!(run.named("n", "despawned").len() + run.named("n", "died").len(), 1);
        assert!(run.sim.body("n").is_none());
    }
}

#[test]
fn exit_runs_when_a_body_falls_out_of_the_world() {
    let pit = "[[input]]\ntime = 0\ndo = 'set_tile'\nat = { tile = [5, 12] }\ntile = '.'\n";
    let script = "return { states = { a = { exit = function() print('left') end } } }";
    let run = Run::new(&format!("gravity = 900\n{PROBE}{pit}"), script).play(2.0);
    assert_eq!((run.named("n", "fell").len(), run.log()), (1, vec!["left".to_owned()]));
}

/// The tick on which each state is entered, given the outer state's keys and the two waits.
fn nested_steps(outer: &str, inner_wait: f64, rows: &str) -> Vec<(u32, String)> {
    let script = format!(
        "return {{ initial = 'shift', transitions = {{ {rows} }}, states = {{ home = {{}},
           shift = {{ initial = 'greet', {outer}
             states = {{ serve = {{}}, greet = {{ steps = {{ step.wait({inner_wait}) }} }} }} }} }} }}"
    );
    let run = Run::new(PROBE, &script).play(3.0);
    run.named("n", "state").iter().map(|(tick, _)| *tick).zip(run.states("n")).skip(1).collect()
}

#[test]
fn done_belongs_to_the_state_whose_steps_ended() {
    let own = "steps = { step.wait(1) },";
    let (serve, home) = (|tick| (tick, "shift.serve".to_owned()), |tick| (tick, "home".to_owned()));
    let named = "{ from = 'shift', to = 'home', on = 'done' }, { from = 'greet', to = 'serve', on = 'done' }";
    let unnamed = "{ to = 'home', on = 'done' }, { to = 'serve', on = 'done' }";
    for rows in [named, unnamed] {
        assert_eq!(nested_steps(own, 0.5, rows), [serve(31), home(61)], "{rows}");
    }
    let inner_alone = "{ from = 'greet', to = 'serve', on = 'done' }";
    assert_eq!(nested_steps(own, 2.0, inner_alone), [serve(121)]);
    let handler = "on = { done = function() return 'home' end },";
    assert_eq!(nested_steps(&format!("{own}{handler}"), 0.5, ""), [home(61)]);
    // With no steps of its own, it hears its child's.
    assert_eq!(nested_steps(handler, 0.5, ""), [home(31)]);
    assert_eq!(nested_steps("", 0.5, named), [home(31)]);
}

#[test]
fn a_mistake_in_a_ready_made_step_is_blamed_on_the_line_that_wrote_it() {
    let mistakes = [
        ("step.walk('nowhere')", "unknown place or body `nowhere`"),
        ("step.walk('a', { sped = 1 })", "sped"),
        ("step.walk(param.nothing)", "unknown param `nothing`"),
        ("step.face('nowhere')", "nowhere"),
        ("step.wait('long')", "expected a number of seconds"),
        ("step.emit('state')", "only the runtime emits"),
    ];
    for (step, words) in mistakes {
        let script = format!("return {{ states = {{ a = {{ steps = {{\n\n{step},\n}} }} }} }}");
        let error = Run::try_new(PROBE, &script).err().unwrap();
        let first = &error.diagnostics()[0];
        assert!(first.message.contains(words) && !first.message.contains(".lua"), "{error}");
        assert!(error.to_string().contains("scripts/probe.lua:3"), "{error}");
    }
}

#[test]
fn a_wrong_state_from_an_extended_callback_is_blamed_on_the_users_line() {
    let script = "return { states = { a = npcsim.extend(states.idle, {\n\nenter = function() return 'nap' end }) } }";
    let error = Run::try_new(PROBE, script).err().unwrap().to_string();
    assert!(error.contains("unknown state `nap`") && error.contains("probe.lua:3"), "{error}");
}
