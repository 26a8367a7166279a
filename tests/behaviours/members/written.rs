//! The checks of a behaviour's own fields.

use super::harness::{printed, rows};

/// What a script writes and the runtime reads: `member | a behaviour's fields | what it prints`.
/// It gets the event `ping` at 0.1 s and at 0.3 s.
pub const WRITTEN: &str = "
Behaviour.params | params = { size = 3 }, states = { a = { enter = function(npc) print(npc.params.size) end } } | 3
Behaviour.initial | initial = 'b', states = { a = A, b = B } | b
Behaviour.states | states = { outer = { states = { a = A } } } | outer.a
Behaviour.transitions | initial = 'a', states = { a = A, b = B }, transitions = { { to = 'b', on = 'ping' } } | a b
Behaviour.on | states = { a = {} }, on = { ping = function(_, data) print(data.n) end } | 1 2
State.enter | initial = 'a', states = { a = { enter = function() return 'b' end }, b = B } | b
State.update | initial = 'a', states = { a = { update = function(_, dt) print(dt > 0 and dt <= 0.05) return 'b' end }, b = B } | true b
State.exit | initial = 'a', states = { a = { exit = say('out') }, b = B }, transitions = { { to = 'b', on = 'ping' } } | out b
State.steps | states = { a = { steps = { say(1), say(2) }, on = { done = say('done') } } } | 1 2 done
State.tree | states = { a = { tree = npcsim.tree.invert(say(1)), on = { failed = say('failed') } } } | 1 failed
Behaviour.meters | meters = { m = {} }, states = { a = { enter = function(npc) print(npc.meters.m) end } } | 0.0
Meter.start | meters = { m = { start = 0.5 } }, states = { a = { enter = function(npc) print(npc.meters.m) end } } | 0.5
Meter.rate | meters = { m = { rate = 2 } }, states = { a = { steps = { step.wait(0.25), function(npc) print(npc.meters.m) end } } } | 0.5
Meter.when | meters = { m = { rate = 2, when = when.any() } }, states = { a = { steps = { step.wait(0.25), function(npc) print(npc.meters.m) end } } } | 0.0
Meter.otherwise | meters = { m = { when = when.any(), otherwise = 1 } }, states = { a = { steps = { step.wait(0.25), function(npc) print(npc.meters.m) end } } } | 0.25
State.resume | states = { a = { resume = true, steps = { say(1), step.wait(9) } } }, transitions = { { to = 'a', on = 'ping', restart = true } } | 1
State.hold | initial = 'a', states = { a = { hold = true, enter = say('a') }, b = B }, transitions = { { to = 'b', when = later } } | a
State.applies | initial = 'a', states = { a = A, b = LATE }, transitions = { { to = 'b', when = LATE.applies } } | a b
Row.to | initial = 'a', states = { a = A, b = B, c = B }, transitions = { { to = 'c', when = later } } | a c
Row.from | initial = 'a', states = { a = A, b = B, c = B }, transitions = { { from = 'b', to = 'c' } } | a
Row.on | initial = 'a', states = { a = A, b = B, c = B }, transitions = { { to = 'c', on = 'pong' }, { to = 'b', on = { 'ping' } } } | a b
Row.when | initial = 'a', states = { a = A, b = B, c = B }, transitions = { { to = 'c', when = function() end }, { to = 'b', when = later } } | a b
Row.restart | states = { a = A }, transitions = { { to = 'a', on = 'ping', restart = true } } | a a a";

pub const PINGED: &str = "
map.rows = 'n.'
npc = [{ id = 'm', at = 'n', behaviour = 'probe' }]
input = [
  { time = 0.1, do = 'send', who = 'm', event = 'ping', data = { n = 1 } },
  { time = 0.3, do = 'send', who = 'm', event = 'ping', data = { n = 2 } },
]";

#[test]
fn the_fields_of_a_behaviour_do_what_is_declared() {
    let names = "local function say(text) return function() print(text) end end
        local function later() return world.time > 0.2 end
        local function tell(npc) print(npc.state) end
        local A, B, LATE = { enter = tell }, { enter = tell }, { enter = tell, applies = later }";
    let mut wrong = Vec::new();
    for row in rows(WRITTEN) {
        let found = printed(PINGED, &format!("{names} return {{ {} }}", row[1]), 0.5);
        wrong.extend((found.join(" ") != row[2]).then_some((row[0], found)));
    }
    assert_eq!(wrong, []);
}
