//! The scenes and scripts of the planted bugs.

use npcsim::testing::FindingKind;

/// Three halls, with six plates, and a door `g` that stands open.
const HALLS: &str = "
[map]
rows = '''
##############################
#a.......#....e....#........b#
#........g.........#.........#
#........#.........#.........#
#........#....P....#...n.....#
#........#.........#.........#
#........#...................#
#........#.........#.........#
#c.......#....f....#........d#
##############################
'''
";

/// Two steps up to a ledge, each as high as a jump.
const LEDGES: &str = "gravity = 900
[map]
rows = '''
####################
#..................#
#..................#
#...............t..#
#.............######
#..................#
#........###.......#
#P....n............#
####################
'''
";

/// A ladder, one-way floors and a pit, with nothing named but the start.
const CAVERN: &str = "gravity = 900
[map]
rows = '''
########################
#......................#
#......................#
#......................#
#####..===..===..###|###
#...................|..#
#...................|..#
#...................|..#
#.P.n..........===..|..#
#########..#############
#########..#############
########################
'''
";

pub const PRELUDE: &str = "local npcsim = require('npcsim')
local when, step, tree, meter = npcsim.when, npcsim.step, npcsim.tree, npcsim.meter
local function on(place, who) return world:get(who or 'player'):distance_to(place) < 30 end
local function at(place) return function() return on(place) end end
local boom = { enter = function(npc) npc:emit('boom') end }
local function each_thought(update, meters) return { meters = meters, states = { only = { update = update } } } end
local function in_turn(tests)
  local states, rows = { ['s' .. #tests + 1] = boom }, {}
  for i, test in ipairs(tests) do states['s' .. i], rows[i] = {}, { from = 's' .. i, to = 's' .. i + 1, when = test } end
  return { initial = 's1', states = states, transitions = rows }
end
local function tile(x, y) return { tile = { x, y } } end
";

pub struct Bug {
    pub name: &'static str,
    pub map: &'static str,
    /// They are wanderers, which the hunt takes over from.
    pub players: &'static str,
    /// The behaviour of `n`, after the prelude.
    pub lua: &'static str,
    pub tables: &'static str,
    pub kind: FindingKind,
    /// The budget in which the hunt must find it.
    pub most_ticks: u64,
    /// Shrinking may leave one more.
    pub inputs_needed: usize,
}

const BUG: Bug = Bug {
    name: "",
    map: HALLS,
    players: "[player]\nat = 'P'\nbehaviour = 'wanderer'",
    lua: "",
    tables: "",
    kind: FindingKind::Expectation,
    most_ticks: 360_000,
    inputs_needed: 0,
};

pub const BUGS: &[Bug] = &[
    Bug {
        name: "states: six plates in order",
        lua: "local order, states, rows = { 'c', 'b', 'f', 'a', 'd', 'e' }, { s7 = boom }, {}
            for i, plate in ipairs(order) do
              states['s' .. i] = {}
              rows[#rows + 1] = { from = 's' .. i, to = 's' .. i + 1, when = at(plate) }
              if i > 1 and i < 6 then rows[#rows + 1] = { from = 's' .. i, to = 's1', when = at(order[i + 1]) } end
            end
            return { initial = 's1', states = states, transitions = rows }",
        most_ticks: 4_000,
        inputs_needed: 6,
        ..BUG
    },
    Bug {
        name: "memory: six keys in any order",
        lua: "return each_thought(function(npc)
              local count = 0
              for plate in ('abcdef'):gmatch('.') do
                npc.memory[plate] = npc.memory[plate] or on(plate)
                count = count + (npc.memory[plate] and 1 or 0)
              end
              if count == 6 then npc:emit('boom') end
            end)",
        inputs_needed: 6,
        ..BUG
    },
    Bug {
        name: "world memory: eight laps, beside a clock",
        lua: "return each_thought(function(npc)
              local all = world.memory
              all.clock, all.laps = world.time, all.laps or 0
              if on(all.laps % 2 == 0 and 'e' or 'f') then all.laps = all.laps + 1 end
              if all.laps == 8 then npc:emit('boom') end
            end)",
        inputs_needed: 8,
        ..BUG
    },
    Bug {
        name: "the map: four levers, each of which needs the last",
        lua: "return each_thought(function(npc)
              for i, lever in ipairs({ 'd', 'a', 'b', 'c' }) do
                local wall = { tile = { 10 + i, 0 } }
                if world:tile(wall).solid then return on(lever) and world:set_tile(wall, '.') or nil end
              end
              npc:emit('boom')
            end)",
        inputs_needed: 4,
        ..BUG
    },
    Bug {
        name: "positions: three bodies on three plates",
        lua: "return each_thought(function(npc)
              if on('a', 'cat') and on('d', 'dog') and on('e') then npc:emit('boom') end
            end)",
        tables: "[[npc]]\nid = 'cat'\nat = 'c'\n[[npc]]\nid = 'dog'\nat = 'b'\n[hunt]\nmoves = [
            { do = 'walk_to', who = 'cat', to = 'a' }, { do = 'walk_to', who = 'cat', to = 'f' },
            { do = 'walk_to', who = 'dog', to = 'd' }, { do = 'walk_to', who = 'dog', to = 'c' }]",
        inputs_needed: 3,
        ..BUG
    },
    Bug {
        name: "a timer: twelve seconds on one plate",
        lua: "return { initial = 'off', states = { off = {}, held = {}, boom = boom }, transitions = {
              { from = 'off', to = 'held', when = at('d') },
              { from = 'held', to = 'off', when = function() return not on('d') end },
              { from = 'held', to = 'boom', when = when.after(12) } } }",
        inputs_needed: 1,
        ..BUG
    },
    Bug {
        name: "an error: a noise in a search, with the door shut",
        lua: "return { initial = 'post', states = { post = {}, chase = {}, search = { on = {
              heard = function(npc) if world:tile('g').solid then npc:go_to(npc.memory.nowhere) end end } } },
            transitions = { { to = 'chase', when = when.sees('player', 90) },
              { from = 'chase', to = 'search', when = when.unseen_for('player', 1, 90) },
              { from = 'search', to = 'post', when = when.after(1) } } }",
        tables: "[hunt]\nmoves = [{ do = 'noise', at = 'b', range = 999 },
            { do = 'set_tile', at = 'g', tile = '+' }, { do = 'set_tile', at = 'g', tile = '/' }]",
        kind: FindingKind::ScriptError,
        inputs_needed: 3,
        ..BUG
    },
    Bug {
        name: "a counter: a stock of twenty runs out",
        lua: "return { states = { shop = {} }, on = { buy = function(npc)
              npc.memory.stock = (npc.memory.stock or 20) - 1
            end, deliver = function(npc) npc.memory.stock = 20 end } }",
        tables: "[[expect]]\nthat = '(world:get(\"n\").memory.stock or 0) >= 0'\nwhen = 'always'
            [hunt]\nmoves = [{ do = 'send', who = 'n', event = 'buy' }, { do = 'send', who = 'n', event = 'deliver' }]",
        most_ticks: 1_000,
        inputs_needed: 21,
        ..BUG
    },
    Bug {
        name: "a flicker: two ranges overlap, once it is roused",
        lua: "local function away() return world:get('player'):distance_to('n') end
            return { initial = 'asleep', states = { asleep = {}, wary = {}, calm = {}, cross = {} }, transitions = {
              { from = 'asleep', to = 'wary', when = at('c') }, { from = 'wary', to = 'calm', when = at('a') },
              { from = 'calm', to = 'cross', when = function() return away() < 60 end },
              { from = 'cross', to = 'calm', when = function() return away() > 45 end } } }",
        kind: FindingKind::Flickered,
        inputs_needed: 3,
        ..BUG
    },
    Bug {
        name: "a stall: torn between two errands",
        lua: "return each_thought(function(npc)
              local memory = npc.memory
              memory.east = memory.east or on('a')
              memory.west = memory.west or memory.east and on('c')
              if memory.west then npc:go_to(world.time % 0.2 < 0.1 and { 900, 144 } or { 660, 144 }) end
            end)",
        kind: FindingKind::Stalled,
        inputs_needed: 2,
        ..BUG
    },
    Bug {
        name: "a race: corner to corner before a gate falls",
        lua: "return { initial = 'shut', states = { shut = {}, open = {}, boom = boom }, transitions = {
              { from = 'shut', to = 'open', when = at('a') }, { from = 'open', to = 'boom', when = at('d') },
              { from = 'open', to = 'shut', when = when.after(6.5) } } }",
        inputs_needed: 2,
        ..BUG
    },
    Bug {
        name: "a side view: a ledge two jumps up",
        map: LEDGES,
        lua: "return each_thought(function(npc) if on('t') then npc:emit('boom') end end)",
        inputs_needed: 4,
        ..BUG
    },
    Bug {
        name: "a meter: suspicion fills in one corner",
        lua: "return each_thought(function(npc) if npc.meters.doubt > 0.95 then npc:emit('boom') end end,
              { doubt = { rate = 0.08, when = at(tile(21, 1)), otherwise = -0.2 } })",
        most_ticks: 1_000,
        inputs_needed: 1,
        ..BUG
    },
    Bug {
        name: "meters: three that drain, all high at once",
        lua: "local function well(place) return { rate = 0.5, when = at(place), otherwise = -0.03 } end
            return each_thought(function(npc)
              if math.min(npc.meters.x, npc.meters.y, npc.meters.z) > 0.65 then npc:emit('boom') end
            end, { x = well('a'), y = well('c'), z = well('f') })",
        most_ticks: 20_000,
        inputs_needed: 3,
        ..BUG
    },
    Bug {
        name: "a meter: nudged up by twelve trips",
        lua: "return each_thought(function(npc)
              local level = npc.meters.anger
              if on(npc.memory.south and 'f' or 'e') then npc.memory.south, npc.meters.anger = not npc.memory.south, level + 0.02 end
              if level > 0.23 then npc:emit('boom') end
            end, { anger = {} })",
        most_ticks: 2_000,
        inputs_needed: 12,
        ..BUG
    },
    Bug {
        name: "memory: gold in hundreds, by ten trips",
        lua: "return each_thought(function(npc)
              local gold = npc.memory.gold or 1000
              if on(gold % 500 == 0 and 'a' or 'c') then npc.memory.gold = gold + 250 end
              if gold == 3500 then npc:emit('boom') end
            end)",
        most_ticks: 2_000,
        inputs_needed: 10,
        ..BUG
    },
    Bug {
        name: "memory: a fraction, halved by eight trips",
        lua: "return each_thought(function(npc)
              local memory = npc.memory
              if on(memory.south and 'd' or 'b') then memory.south, memory.price = not memory.south, (memory.price or 9.9) / 2 end
              if (memory.price or 1) < 0.05 then npc:emit('boom') end
            end)",
        inputs_needed: 8,
        ..BUG
    },
    Bug {
        name: "memory: a code, kept as text",
        lua: "return each_thought(function(npc)
              local code = npc.memory.code or ''
              for plate in ('abcdef'):gmatch('.') do
                if on(plate) and code:sub(-1) ~= plate then npc.memory.code = (code .. plate):sub(-3) end
              end
              if code == 'dab' then npc:emit('boom') end
            end)",
        inputs_needed: 3,
        ..BUG
    },
    Bug {
        name: "scratch: six plates in order",
        lua: "return each_thought(function(npc)
              local done = npc.scratch.done or 0
              if done == 6 then npc:emit('boom')
              elseif on(('cbfade'):sub(done + 1, done + 1)) then npc.scratch.done = done + 1 end
            end)",
        inputs_needed: 6,
        ..BUG
    },
    Bug {
        name: "a tree: seven steps with no names",
        lua: "local steps = {}
            for plate in ('cbfadec'):gmatch('.') do steps[#steps + 1] = function() return on(plate) or 'running' end end
            steps[#steps + 1] = step.emit('boom')
            return { states = { only = { tree = steps } } }",
        inputs_needed: 7,
        ..BUG
    },
    Bug {
        name: "states: four spots that have no names",
        lua: "return in_turn({ at(tile(4, 4)), at(tile(27, 5)), at(tile(11, 8)), at(tile(21, 1)) })",
        most_ticks: 4_000,
        inputs_needed: 4,
        ..BUG
    },
    Bug {
        name: "the map: a tunnel dug tile by tile",
        lua: "return each_thought(function(npc)
              for x = 1, 8 do
                if world:tile(tile(x, 0)).solid then
                  return on(tile(x, x % 2 * 4 + 2)) and world:set_tile(tile(x, 0), '.') or nil
                end
              end
              npc:emit('boom')
            end)",
        inputs_needed: 8,
        ..BUG
    },
    Bug {
        name: "positions: a crate pushed into a corner",
        lua: "return each_thought(function(npc)
              local player = world:get('player')
              local dx, dy = npc.x - player.x, npc.y - player.y
              if npc:distance_to(player) < 28 then
                local across = math.abs(dx) > math.abs(dy)
                local to = { npc.x + (across and (dx > 0 and 32 or -32) or 0), npc.y + (across and 0 or (dy > 0 and 32 or -32)) }
                if not world:tile(to).solid then npc:teleport(to) end
              end
              if npc:distance_to('d') < 20 then npc:emit('boom') end
            end)",
        most_ticks: 40_000,
        inputs_needed: 4,
        ..BUG
    },
    Bug {
        name: "positions: two pets led to two plates",
        lua: "return each_thought(function(npc)
              if npc.id == 'n' then return on('a', 'cat') and on('d', 'dog') and npc:emit('boom') or nil end
              if on(npc.id == 'cat' and 'a' or 'd', npc.id) then npc:stop()
              elseif npc:distance_to('player') < 60 then npc:follow('player') end
            end)",
        tables: "[[npc]]\nid = 'cat'\nat = 'b'\nbehaviour = 'bug'\nspeed = 120
            [[npc]]\nid = 'dog'\nat = 'c'\nbehaviour = 'bug'\nspeed = 120",
        inputs_needed: 4,
        ..BUG
    },
    Bug {
        name: "two players: three pairs of plates",
        lua: "local function pair(mine, theirs) return function() return on(mine) and on(theirs, 'ally') end end
            return in_turn({ pair('a', 'd'), pair('b', 'c'), pair('f', 'e') })",
        players: "[[player]]\nid = 'player'\nat = 'P'\nbehaviour = 'wanderer'
            [[player]]\nid = 'ally'\nat = 'e'\nbehaviour = 'wanderer'",
        most_ticks: 3_000,
        inputs_needed: 6,
        ..BUG
    },
    Bug {
        name: "a side view: a ladder, three gaps and a pit",
        map: CAVERN,
        players: "[player]\nat = 'P'\nbehaviour = 'wanderer'\nclimbs = true\njump_height = 70",
        lua: "return in_turn({ at(tile(22, 3)), at(tile(2, 3)), at(tile(9, 10)) })",
        most_ticks: 1_500,
        inputs_needed: 3,
        ..BUG
    },
    Bug {
        name: "shallow: one plate",
        lua: "return in_turn({ at('d') })",
        most_ticks: 300,
        inputs_needed: 1,
        ..BUG
    },
    Bug {
        name: "shallow: two plates in order",
        lua: "return in_turn({ at('a'), at('d') })",
        most_ticks: 600,
        inputs_needed: 2,
        ..BUG
    },
    Bug {
        name: "shallow: three plates in order",
        lua: "return in_turn({ at('c'), at('b'), at('f') })",
        most_ticks: 1_200,
        inputs_needed: 3,
        ..BUG
    },
    Bug {
        name: "shallow: a spot that has no name",
        lua: "return in_turn({ at(tile(28, 4)) })",
        most_ticks: 450,
        inputs_needed: 1,
        ..BUG
    },
    Bug {
        name: "shallow: an error when it is touched",
        lua: "return { initial = 'calm', states = { calm = {}, hit = { enter = function(npc) npc:go_to(npc.memory.home) end } },
              transitions = { { to = 'hit', when = when.touching('player') } } }",
        kind: FindingKind::ScriptError,
        inputs_needed: 1,
        ..BUG
    },
    Bug {
        name: "shallow: it sees the player come and go four times",
        lua: "local near = when.sees('player', 90)
            local far = when.none(when.near('player', 200))
            return in_turn({ near, far, near, far, near, far, near, far })",
        most_ticks: 250,
        inputs_needed: 8,
        ..BUG
    },
    Bug {
        name: "shallow: a meter fills beside it",
        lua: "return each_thought(function(npc) if npc.meters.doubt > 0.95 then npc:emit('boom') end end,
              { doubt = { rate = 0.2, when = when.near('player', 100), otherwise = -0.3 } })",
        most_ticks: 300,
        inputs_needed: 1,
        ..BUG
    },
];
