//! Every function and field that `types/` declares is used here, and gives the right values, as
//! many as declared and of the declared types. A member with no check fails.
//!
//! A check is one line: `member | Lua | what that gives`. Where the effect is what matters, it
//! goes on `| seconds | Lua | what that gives then`. Numbers are rounded to two places, a point
//! with `x` and `y` is shown as `(1, 2)`, a body as its id, and no values as `-`.

use std::collections::{BTreeMap, BTreeSet};

use npcsim::{Scenario, Simulation, Sources};

use crate::PRELUDE;

/// `n` stands at (48, 48), `pal` at (112, 48), the player at (48, 144), and `far` behind the wall.
const ABOVE: &str = "
map.rows = '''
############
#n.p....#.f#
#.......#..#
#.......%..#
#P..kk..#..#
#...kk..+.b#
############
'''
player = { at = 'P' }
flock = [{ id = 'pack' }]
npc = [
  { id = 'n', at = 'n', behaviour = 'probe', tags = ['cat'], capabilities = ['ranged'], params = { waypoints = ['p', { at = 'b', dwell = 2 }] } },
  { id = 'pal', at = 'p', behaviour = 'probe', tags = ['cat'] },
  { id = 'far', at = 'f', behaviour = 'probe' },
]";

const INN: &str = "
map = { file = 'inn.tmx', solid_layers = [] }
player = { at = [16, 16] }
npc = [{ id = 'n', at = [48, 16], behaviour = 'probe' }]";

const INN_MAP: &str = "<map width='4' height='2' tilewidth='32' tileheight='32'><objectgroup>
<object name='mat' type='rug' x='64'><polygon points='0,0 8,0 8,8'/></object></objectgroup></map>";

const OBJECTS: &str = "
World.objects | world:objects('bed') | {}
MapObject.name | world:objects()[1].name | 'mat'
MapObject.place | world:objects()[1].place | 'mat'
MapObject.class | world:objects()[1].class | 'rug'
MapObject.room | world:objects()[1].room | 'inn'
MapObject.at | world:objects()[1].at | (64, 0)
MapObject.area | world:objects()[1].area | {area={64, 0, 8, 8}}
MapObject.points | world:objects()[1].points | {(64, 0), (72, 0), (72, 8)}
MapObject.properties | world:objects()[1].properties | {}
";

/// `npc` is `n`.
const BODY: &str = "
Npc.id | npc.id | 'n'
Npc.exists | npc.exists | true
Npc.x | pal.x | 112
Npc.y | pal.y | 48
Npc.position | pal.position | (112, 48)
Npc.velocity | npc:go_to({ 48, 98 }) | - | 0.25 | npc.velocity | (0, 100)
Npc.facing | npc.facing | 'down'
Npc.angle | npc.angle | 90
Npc.radius | npc.radius | 8
Npc.speed | npc.speed | 100
Npc.acceleration | npc.acceleration | nil
Npc.turn_rate | npc.turn_rate | nil
Npc.solid | npc.solid | true
Npc.passes | npc.passes | {}
Npc.immovable | npc.immovable | false
Npc.avoid | npc.avoid | true
Npc.terrain | npc.terrain | nil
Npc.opens_doors | npc.opens_doors | false
Npc.visibility | npc.visibility | 1
Npc.jump_height | npc.jump_height | 0
Npc.step_height | npc.step_height | 0
Npc.climbs | npc.climbs | false
Npc.max_drop | npc.max_drop | nil
Npc.flies | npc.flies | false
Npc.health | npc.health | 100
Npc.state | npc.state | 'ready'
Npc.state | player.state | nil
Npc.previous_state | npc.previous_state | 'new'
Npc.previous_state | player.previous_state | nil
Npc.state_time | npc.state_time | 0.1
Npc.state_time | player.state_time | nil
Npc.status | npc.status | 'standing'
Npc.order | npc.order | nil
Npc.order | npc:go_to('b') or npc.order | 'go_to'
Npc.post | npc.post | (48, 48)
Npc.post_facing | npc.post_facing | 90
Npc.tags | npc.tags | {'cat'}
Npc.think_rate | npc.think_rate | 20
Npc.think_rate | player.think_rate | nil
Npc.waypoint_count | npc.waypoint_count | 2
Npc.waypoint_count | player.waypoint_count | 0
Npc.params | npc.params | {size=3, waypoints={'p', {at='b', dwell=2}}}
Npc.memory | npc.memory | {}
Npc.scratch | npc.scratch | {}
Npc.has_scratch | npc.has_scratch | false
Npc.has_scratch | npc.scratch and npc.has_scratch | true
Npc.flock | npc.flock | nil
Npc.capabilities | npc.capabilities | {'ranged'}

Npc.go_to | npc:go_to({ 48, 98 }) | - | 1 | npc.position, npc.status | (48, 98), 'arrived'
Npc.follow | npc:follow('player') | - | 2 | npc.order, npc:distance_to(player) < 20 | 'follow', true
Npc.flee_from | pal:flee_from(npc) | - | 3 | pal:distance_to(npc) >= 160 | true
Npc.keep_away | pal:keep_away({ 92, 48 }) | - | 2 | pal.x >= 140, pal.x < 160 | true, true
Npc.face | npc:face(pal) | - | 0.1 | npc.facing, npc.angle | 'right', 0
Npc.steer | npc:steer({ seek = { 48, 100 } }) | - | 0.3 | npc.order, npc.x, npc.y > 55 | 'steer', 48, true
Npc.stop | npc:go_to('b') or npc:stop() | - | 0.5 | npc.order, npc.position | nil, (48, 48)
Npc.move | npc:move('down', { speed = 40 }) | - | 0.5 | npc.order, npc.velocity | 'move', (0, 40)
Npc.sweep | npc:sweep(80, 2) | - | 0.5 | npc.angle | 130
Npc.push | npc:push({ 0, 100 }, 0.2) | - | 0.5 | npc.position | (48, 68)
Npc.teleport | npc:teleport({ 80, 80 }) | - | 0 | npc.position, npc.post | (80, 80), (80, 80)
Npc.nudge | npc:nudge(5, 7) | - | 0 | npc.position | (53, 55)
Npc.repath | npc:go_to('k') or npc:repath() | - | 3 | npc:is_in('k') | true
Npc.distance_to | npc:distance_to(pal) | 64
Npc.distance_to | npc:distance_to('nobody') | inf
Npc.sees | npc:sees(pal) | true
Npc.sees | npc:sees(pal, 60) | false
Npc.sees | npc:sees(pal, 100, 90) | false
Npc.sees | npc:sees('b') | false
Npc.sees | npc:sees({ 48, 100 }) | true
Npc.sees | npc:sees({ tag = 'cat' }) | true, pal
Npc.sees | far:sees({ tag = 'cat' }) | false, nil
Npc.last_seen | npc:sees(pal) and npc:last_seen(pal) | (112, 48)
Npc.last_seen | npc:last_seen(far) | nil
Npc.unseen_for | npc:sees(pal) and npc:unseen_for(pal) | 0 | 0.5 | npc:unseen_for(pal) | 0.5
Npc.unseen_for | npc:unseen_for(far) | inf
Npc.nearby | npc:nearby(100) | {pal, player}
Npc.nearby | npc:nearby(100, 'cat') | {pal}
Npc.is_in | npc:is_in({ area = { 32, 32, 32, 32 } }) | true
Npc.is_in | npc:is_in('k') | false
Npc.in_state | npc:in_state('ready') | true
Npc.in_state | npc:in_state('new') | false
Npc.has_tag | npc:has_tag('cat') | true
Npc.has_tag | far:has_tag('cat') | false
Npc.meters | npc.meters | {calm=0.25}
Npc.meets | npc:meets(when.near('pal', 65)) | true
Npc.meets | npc:meets(when.near('pal', 63)) | false
Npc.path | npc:path() | {}
Npc.path | npc:path('p') | {(48, 48), (80, 48), (112, 48)}, 64
Npc.path | npc:path({ tile = { 8, 1 } }) | nil, 'unreachable'
Npc.waypoint | npc:waypoint(1) | (112, 48)
Npc.waypoint | npc:waypoint(2) | (336, 176, dwell=2)
Npc.waypoint | npc:waypoint(3) | nil
Npc.random_place | npc:random_place({ area = { 79, 79, 0.002, 0.002 } }) | (79, 79)
Npc.random_place | npc:random_place(false) | nil
Npc.after | npc:after(0.25, 'ping', 7) | - | 0.5 | got(npc, 'ping') | 7, 0.35
Npc.cancel | npc:after(0.25, 'ping', 7) or npc:cancel('ping') | - | 0.5 | got(npc, 'ping') | -
Npc.emit | npc:emit('ping', { 7 }) | - | 0.1 | got(npc, 'ping') | {7}, 0.12
Npc.send | npc:send(far, 'ping', npc) | - | 0.1 | got(far, 'ping') | n, 0.12
Npc.broadcast | npc:broadcast(100, 'ping', 7) | - | 0.1 | (got(pal, 'ping')), got(far, 'ping') | 7
Npc.choose | npc:choose({ tag = 'cat' }) | pal, false
Npc.choose | npc:follow(pal) or npc:choose({ tag = 'cat' }) | pal, true
Npc.choose | npc:choose('player', 50) | nil, false
Npc.noise | npc:noise(100, 'cough') | - | 0.1 | got(pal, 'heard').data | 'cough'
Npc.hurt | npc:hurt(pal, 30) | - | 0.1 | pal.health | 70
Npc.noise | npc:noise(100) | - | 0.1 | got(pal, 'heard').distance, got(far, 'heard') | 64
Npc.set_tag | npc:set_tag('wet') or npc:set_tag('cat', false) | - | 0 | npc.tags | {'wet'}
Npc.join | npc:join('pack') | - | 0.1 | npc.flock, npc.flock:members() | pack, {n}
Npc.leave | npc:join('pack') or npc:leave() | - | 0.1 | npc.flock | nil
Npc.fall_in | npc:join('pack') or npc:fall_in() | - | 0.1 | npc.order | 'flock'

WalkOptions.speed | npc:go_to({ 48, 98 }, { speed = 40 }) | - | 0.5 | npc.velocity | (0, 40)
WalkOptions.reach | npc:go_to({ 48, 108 }, { reach = 30 }) | - | 2 | math.abs(npc.y - 78) < 2 | true
WalkOptions.nearest | pal:go_to('f', { nearest = true }) | - | 3 | pal.position, pal.status | (240, 48), 'unreachable'
AwayOptions.speed | pal:keep_away({ 102, 48 }, { speed = 10 }) | - | 1 | math.abs(pal.x - 122) < 1 | true
AwayOptions.distance | pal:flee_from(npc, { distance = 50 }) | - | 1 | pal.position | (112, 48)
WalkEnd.to | npc:go_to({ 48, 60 }) | - | 1 | got(npc, 'arrived').to | (48, 60)
WalkEnd.input | npc:go_to({ 48, 60 }) | - | 1 | got(npc, 'arrived').input | nil
Condition.op | when.near('pal', 9).op | 'near'
Kind.default | npcsim.kind.amount(3).default | 3
Kind.choices | npcsim.kind.choice('a', 'b').choices | {'a', 'b'}";

const WORLD: &str = "
World.tick | world.tick | 6
World.time | world.time | 0.1
World.tick_rate | world.tick_rate | 60
World.memory | world.memory | {}
World.width | world.width | 384
World.height | world.height | 224
World.cell_size | world.cell_size | 32
World.get | world:get('pal') | pal
World.get | world:get('nobody') | nil
World.tagged | world:tagged('cat') | {n, pal}
World.bodies | world:bodies() | {player, n, pal, far}
World.nearby | world:nearby('p', 70) | {pal, n}
World.point | world:point({ tile = { 2, 3 } }) | (80, 112)
World.tile | world:tile('b') | {breakable=false, cost=0, door=false, end_only=false, kind='floor', ladder=false, locked=false, one_way=false, opaque=false, open=false, pace=1, see_through=false, solid=false, symbol='.'}
World.link | world:link('n', 'f') | 1 | 0 | cost('n', 'f') < 1 | true
World.unlink | world:unlink(world:link('n', 'f')) | true
World.unlink | world:unlink(1) | false
LinkOptions.both_ways | world:link('n', 'f', { both_ways = false }) and cost('f', 'n') | 'unreachable'
LinkOptions.seconds | world:link('n', 'f', { seconds = 2 }) and cost('n', 'f') | 200
LinkOptions.kind | world:link('n', 'f', { kind = 'door' }) and cost('n', 'f', { terrain = { door = false } }) | 'unreachable'
World.set_tile | world:set_tile('b', '#') | - | 0 | world:tile('b').solid | true
World.send | world:send(far, 'ping', 7) | - | 0.1 | got(far, 'ping') | 7, 0.12
World.raycast | world:raycast(npc, 'f') | (104, 48), pal
World.raycast | world:raycast(npc, 'f', { tag = 'dog' }) | (256, 48), nil
World.raycast | world:raycast(npc, { 80, 80 }) | nil
World.noise | world:noise('b', 200) | - | 0.1 | got(far, 'heard').distance | 128
World.spawn | world:spawn({ at = 'b' }) | 'n_1' | 0 | world:get('n_1').position | (336, 176)
World.spawn | world:spawn({ id = 'cub', count = 2 }) | {'cub_1', 'cub_2'}
World.despawn | world:despawn(pal) | - | 0.1 | world:get('pal') | nil
World.find_path | world:find_path('n', 'p') | {(48, 48), (80, 48), (112, 48)}, 64
World.find_path | world:find_path('n', function(_, y) return y > 50 end) | {(48, 48), (48, 80)}, 32
World.find_path | world:find_path('n', { tile = { 8, 1 } }) | nil, 'unreachable'
World.straighten_path | world:straighten_path({ { 48, 48 }, { 80, 80 }, { 112, 48 } }) | {(48, 48), (80, 48), (112, 48)}, 64
World.simplify_path | world:simplify_path((world:find_path('n', 'p'))) | {(48, 48), (112, 48)}
World.flood_fill | world:flood_fill('n', { max_cost = 40 }) | {(48, 48), (48, 80), (80, 48)}, {0, 32, 32}
World.nearest_open | world:nearest_open({ 48, 16 }, 40) | (48, 48)
World.nearest_open | world:nearest_open('n', 40, function() end) | nil
World.steps | world:steps('n') | {(80, 48), (80, 80), (48, 80)}, {32, 45.25, 32}
World.flow_field | world:flow_field({ 'p', 'b' }) | {goals={(112, 48), (336, 176)}, options={}}
World.step_at | world:step_at(world:flow_field('p'), 'n') | (80, 48)
World.step_at | world:step_at(world:flow_field('p'), 'p') | nil
World.cost_at | world:cost_at(world:flow_field('p'), 'n') | 64
World.cost_at | world:cost_at(world:flow_field('p'), { 0, 0 }) | nil
World.follow_field | world:follow_field(world:flow_field('p'), 'n') | {(48, 48), (80, 48), (112, 48)}
World.line_of_sight | world:line_of_sight('n', 'p') | true
World.line_of_sight | world:line_of_sight('n', 'f') | false

FlowField.goals | world:flow_field('p').goals | {(112, 48)}
Tile.symbol | world:tile({ tile = { 8, 3 } }).symbol | '%'
Tile.solid | world:tile({ tile = { 8, 3 } }).solid | true
Tile.kind | world:tile({ tile = { 8, 3 } }).kind | 'wall'
Tile.opaque | world:set_tile('b', { see_through = false }) or world:tile('b').opaque | true
Tile.pace | world:set_tile('b', { pace = 0.5 }) or world:tile('b').pace | 0.5
Tile.ladder | world:set_tile('b', { ladder = true }) or world:tile('b').ladder | true
Tile.door | world:tile({ tile = { 8, 5 } }).door | true
Tile.open | world:set_tile('b', '/') or world:tile('b').open | true
Tile.breakable | world:tile({ tile = { 8, 3 } }).breakable | true
Tile.one_way | world:set_tile('b', '=') or world:tile('b').one_way | {'up'}
Tile.cost | world:set_tile('b', { cost = 2.5 }) or world:tile('b').cost | 2.5
Tile.end_only | world:set_tile('b', { end_only = true }) or world:tile('b').end_only | true
Tile.locked | world:set_tile('b', { door = true, locked = true }) or world:tile('b').locked | true
Tile.see_through | world:set_tile('b', { solid = true, see_through = true }) or world:tile('b').see_through | true

SearchOptions.radius | cost('k', 'b', { radius = 30, opens_doors = true }) | 'unreachable'
SearchOptions.opens_doors | cost('k', 'b', { opens_doors = false }), type(cost('k', 'b', { opens_doors = true })) | 'unreachable', 'number'
SearchOptions.breaches | type(cost('k', 'b', { opens_doors = false, breaches = true })) | 'number'
SearchOptions.near_wall_cost | cost('n', 'p', { near_wall_cost = true }) > 64 | true
SearchOptions.terrain | cost('n', 'f', { terrain = { wall = 0 } }) | 288
SearchOptions.speed | world:link('n', 'f', { seconds = 2 }) and cost('n', 'f', { speed = 30 }) | 60
SearchOptions.reach | cost('n', 'p', { reach = 32 }) | 32
SearchOptions.max_cost | #world:flood_fill('n', { max_cost = 50 }) | 4
SearchOptions.budget | cost('n', 'f', { budget = 1, opens_doors = true }) | 'gave_up'
SearchOptions.extra_cost | cost('n', 'p', { extra_cost = function() return 1 end }) | 128
SearchOptions.end_only | cost('n', 'p', { end_only = function(x) return x == 80 end }) | 'unreachable'
SearchOptions.estimate | cost('n', function(x) return x > 100 end, { estimate = function(x) asked.x = x return 0 end }), asked.x ~= nil | 64, true";

const SIDE: &str = "
gravity = 700
map.rows = '''
......
......
......
......
######
'''
npc = [{ id = 'n', at = [80, 120], behaviour = 'probe' }]";

/// `n` stands on a one-way floor, above a ledge from which the next is too far.
const LEDGES: &str = "
gravity = 700
map.rows = '''
............
==..........
............
##........##
'''
npc = [{ id = 'n', at = [16, 24], behaviour = 'probe', jump_height = 20 }]";

const JUMPER: &str = "
Npc.drop | npc:drop() | - | 1 | npc.y | 88
WalkEnd.why | npc:go_to({ 368, 88 }) | - | 0.2 | got(npc, 'unreachable').why | 'too_wide'
WalkEnd.gap_from | npc:go_to({ 368, 88 }) | - | 0.2 | got(npc, 'unreachable').gap_from | (56, 88)
WalkEnd.gap_to | npc:go_to({ 368, 88 }) | - | 0.2 | got(npc, 'unreachable').gap_to | (328, 88)";

/// `sit(options)` spawns three who `step.use` one seat with those options. `sitting()` counts those
/// who have got there.
const SHARING: &str = "
Npc.claim | npc:claim('k') | (144, 144)
Npc.claim | pal:claim('P') and npc:claim('P') | nil
Npc.release | pal:claim('P') and pal:release('P') | - | 0.1 | npc:claim('P') | (48, 144)
ClaimOptions.capacity | pal:claim('P', { capacity = 2 }) and npc:claim('P', { capacity = 2 }) | (48, 144)
ClaimOptions.queue | pal:claim('P') and npc:claim('P', { queue = true }) or pal:release() | nil | 0.1 | got(npc, 'claimed').what | (48, 144)
ClaimOptions.line | pal:claim('k') and pal:claim(pal) and npc:claim(pal, { line = true }) | nil | 0.1 | npc.order | 'go_to'
UseOptions.capacity | sit('capacity = 2') | - | 2 | sitting() | 2
UseOptions.queue | sit('queue = true') | - | 9 | sitting() | 3
UseOptions.speed | sit('speed = 5') | - | 2 | sitting() | 0
UseOptions.reach | sit('speed = 5, reach = 200') | - | 0.2 | sitting() | 1
Npc.find_spot | npc:find_spot({ away_from = npc, distance = 20 }) | (48, 80)
SpotOptions.distance | npc:distance_to(npc:find_spot({ distance = 90 })) >= 90 | true
SpotOptions.within | npc:find_spot({ distance = 90, within = 50 }) | nil
SpotOptions.away_from | pal:distance_to(npc:find_spot({ away_from = pal, distance = 100 })) >= 100 | true
SpotOptions.hidden_from | npc:find_spot({ hidden_from = pal }), npc:find_spot({ hidden_from = far }) | nil, (48, 48)
SpotOptions.in_sight_of | npc:find_spot({ in_sight_of = far }), npc:find_spot({ in_sight_of = pal }) | nil, (48, 48)
SpotOptions.score | npc:find_spot({ score = function(x, y) return x + y end }) | (240, 176)
Vector.[integer] | (pal.position - npc)[1] | 64
Vector.x | (pal.position - npc).x | 64
Vector.y | (pal.position * 2).y | 96
Vector.length | npc.position:length() | 67.88
Vector.unit | npc.position:unit() | (0.71, 0.71)
Vector.angle | npc.position:angle() | 45";

const WALKER: &str = "
Npc.platform | npc:platform() | (8, 120), (184, 120)
Npc.pace | npc:pace({ speed = 40 }) | - | 0.5 | npc.order, math.abs(npc.velocity.x) | 'pace', 40
Npc.jump | npc:jump() | - | 0.2 | npc.y < 90, npc:platform() | true, nil";

/// The only way from the flock to `b` is the gap at (272, 112), too narrow for two abreast.
const YARD: &str = "
map.rows = '''
##############
#.......#....#
#.a.c...#....#
#............#
#.......#....#
#.P.....#..b.#
##############
'''
player = { at = 'P' }
flock = [{ id = 'n', behaviour = 'probe' }]
npc = [
  { id = 'ann', at = 'a', flock = 'n', radius = 10, capabilities = ['ranged'] },
  { id = 'bob', at = 'c', flock = 'n', radius = 10, capabilities = ['ranged', 'trick'], health = 200 },
]";

/// `npc` is the flock.
const FLOCK: &str = "
Npc.position | npc.position | (112, 80)
Npc.flock | ann.flock | n
Npc.capabilities | npc.capabilities | {'ranged', 'trick'}
Flock.size | npc.size | 2
Flock.leader | npc.leader | bob
Flock.target | npc.target | nil
Flock.target | npc:set_target(player) or npc.target | player
Flock.target_at | npc.target_at | nil
Flock.target_at | npc:set_target(player) or npc.target_at | (80, 176)
Flock.target_age | npc.target_age | inf
Flock.target_age | npc:set_target(player) | - | 0.5 | npc.target_age | 0.5
Flock.activity | npc.activity | nil
Flock.activity | npc:search('a') and npc.activity | 'search'
Flock.progress | npc:travel('b') and npc.progress | 'starting' | 0.5 | npc.progress | 'running'
Flock.distance | npc.distance | inf
Flock.members | npc:members() | {ann, bob}
Flock.holders | npc:holders('trick') | {bob}
Flock.holders | npc:holders('ranged', 'b') | {bob, ann}
Flock.elect | npc:elect(ann) | - | 0 | npc.leader | ann
Flock.set_election_delay | npc:hurt(bob, 200) or npc:set_election_delay(0.5) | - | 0.4 | npc.leader | nil
Flock.set_election_delay | npc:hurt(bob, 200) or npc:set_election_delay(0.5) | - | 0.7 | npc.leader | ann
Flock.look_for | npc:look_for('player') | player | 0 | npc.target | player
Flock.look_for | npc:look_for('player', 50) | nil
Flock.set_target | npc:set_target(player) or npc:set_target(nil) | - | 0 | npc.target | nil
Flock.travel | npc:travel('b') | 'starting' | 7 | npc.progress, npc:distance_to('b') < 32 | 'complete', true
Flock.surround | npc:surround(player) | 'starting' | 4 | #player:nearby(40) | 2
Flock.search | npc:search('b', { radius = 64 }) | 'starting' | 0.5 | npc.activity, npc.progress | 'search', 'running'
Flock.halt | npc:travel('b') and npc:halt() | - | 0.5 | npc.activity, npc.position | nil, (112, 80)
Flock.obstacles | npc:obstacles() | {}
Flock.rush | gather() and npc:rush(1) | - | 0 | npc.activity | 'travel'
Flock.rush | npc:after(3, 'rush') or gather() | 'starting' | 9 | npc.progress | 'complete'
Flock.density | npc:density('P') | 1
Flock.density | npc:density({ 0, 0 }) | inf
Flock.clearest_heading | npc:clearest_heading({ 200, 80 }, 40) | 0
Flock.clearest_heading | npc:clearest_heading(npc.position) | nil

TaskOptions.speed | npc:travel('b', { speed = 20 }) | 'starting' | 1 | math.abs(npc.x - 130) < 8 | true
TaskOptions.flank | npc:travel('b', { flank = true }) | 'starting' | 7 | npc.progress | 'complete'
TaskOptions.gather | npc:travel('b', { gather = true }) | 'starting' | 5 | npc.progress, bob.x < 256 | 'running', true
TaskOptions.breachers | world:set_tile({ 272, 112 }, '%') or npc:travel('b', { breachers = { bob } }) | 'starting' | 1 | obstacle().kind | 'wall'
TravelOptions.formation | npc:travel({ 200, 112 }, { formation = 'line' }) | 'starting' | 4 | math.abs(ann.y - bob.y) > math.abs(ann.x - bob.x) | true
SpreadOptions.radius | npc:surround({ 144, 112 }, { radius = 50 }) | 'starting' | 4 | math.abs(ann:distance_to({ 144, 112 }) - 50) < 8 | true

Obstacle.party | gather() | 'starting' | 0.5 | obstacle().party | 1
Obstacle.at | gather() | 'starting' | 0.5 | obstacle().at | (272, 112)
Obstacle.from | gather() | 'starting' | 0.5 | obstacle().from | (240, 112)
Obstacle.width | gather() | 'starting' | 0.5 | obstacle().width | 32
Obstacle.distance | gather() | 'starting' | 0.1 | math.abs(obstacle().distance - bob:distance_to(obstacle().at)) < 20 | true
Obstacle.gathered | gather() | 'starting' | 4 | obstacle().gathered | true
Obstacle.waited | gather() | 'starting' | 4 | obstacle().waited > 3, obstacle().waited <= 4 | true, true
Obstacle.early | gather() | 'starting' | 4 | obstacle().early | false
Situation.kind | gather() | 'starting' | 0.5 | obstacle().kind | 'chokepoint'
Situation.at | attack() | - | 0.5 | world.memory.acted.at | (80, 176)
Situation.from | attack() | - | 0.5 | world.memory.acted.from | nil
Situation.target | attack() | - | 0.5 | world.memory.acted.target | player
Situation.[string] | attack() | - | 0.5 | world.memory.acted.calls | 2
Capability.check | require('capabilities.trick').check | function | 0 | #tactics.offers(npc, { kind = 'door' }) | 0
Capability.act | require('capabilities.trick').act | function
Offer.member | offer().member | bob
Offer.capability | offer().capability | 'trick'
Offer.help | offer().help | 50
Offer.place | offer().place | 2";

const TRICK: &str = "return {
  check = function(_, situation) return situation.kind == 'target' and 50 or nil end,
  act = function(_, situation)
    situation.calls, world.memory.acted = (situation.calls or 0) + 1, situation
    return situation.calls == 2 and 'complete' or 'running'
  end,
}";

/// What a script writes and the runtime reads: `member | a behaviour's fields | what it prints`.
/// It gets the event `ping` at 0.1 s and at 0.3 s.
const WRITTEN: &str = "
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

const PINGED: &str = "
map.rows = 'n.'
npc = [{ id = 'm', at = 'n', behaviour = 'probe' }]
input = [
  { time = 0.1, do = 'send', who = 'm', event = 'ping', data = { n = 1 } },
  { time = 0.3, do = 'send', who = 'm', event = 'ping', data = { n = 2 } },
]";

/// Shows values, and says whether one is of a LuaCATS type. `ALIASES` and `CLASSES` come before it.
const INSPECTOR: &str = r#"
local function is_body(value)
  return type(value) == 'userdata' and select(2, pcall(function() return value.exists end)) == true
end

local function show(value)
  if is_body(value) then return value.id end
  if type(value) == 'string' then return "'" .. value .. "'" end
  if type(value) == 'number' then return (('%.2f'):format(value + 0.0):gsub('%.?0*$', '')) end
  if type(value) == 'function' then return 'function' end
  if type(value) ~= 'table' and type(value) ~= 'userdata' then return tostring(value) end
  local parts = {}
  for key, item in pairs(value) do
    parts[#parts + 1] = (type(key) == 'string' and key .. '=' or '') .. show(item)
  end
  local is_point = type(value) == 'table' and value.x and value.x == value[1] and value.y == value[2]
  return (is_point and '(%s)' or '{%s}'):format(table.concat(parts, ', '))
end

local function split(text, separator)
  local parts, depth = { '' }, 0
  for c in text:gmatch('.') do
    depth = depth + (c:find('[({<]') and 1 or c:find('[)}>]') and -1 or 0)
    if c == separator and depth == 0 then parts[#parts + 1] = '' else parts[#parts] = parts[#parts] .. c end
  end
  return parts
end

local function fits(value, kind)
  local function all(items, test)
    for key, item in pairs(items) do if not test(item, key) then return false end end
    return true
  end
  local function has(field, key)
    if key:sub(1, 1) ~= '[' then return fits(value[key], field) end
    return all(value, function(item, own) return not fits(own, key:sub(2, -2)) or fits(item, field) end)
  end
  local choices = split(kind, '|')
  if kind:find('^fun%(') then return type(value) == 'function' end
  if #choices > 1 then return not all(choices, function(choice) return not fits(value, choice) end) end
  if kind:find('%?$') then return value == nil or fits(value, kind:sub(1, -2)) end
  if kind:find('%[%]$') then
    return type(value) == 'table' and all(value, function(item, key) return fits(key, 'integer') and fits(item, kind:sub(1, -3)) end)
  end
  if kind:find('^%(') then return fits(value, kind:sub(2, -2)) end
  if kind:find('^"') then return value == kind:sub(2, -2) end
  if kind:find('^{') then
    return type(value) == 'table' and all(split(kind:sub(2, -2), ','), function(pair)
      local key, field = pair:match('^ *(.-): (.-) *$')
      return has(field, key)
    end)
  end
  if kind:find('^table<') then return (pcall(pairs, value)) end
  if kind == 'npcsim.Npc' then return is_body(value) end
  if kind == 'npcsim.Flock' then return is_body(value) and pcall(function() return value.size end) end
  if ALIASES[kind] then return fits(value, ALIASES[kind]) end
  if CLASSES[kind] then return type(value) == 'table' and all(CLASSES[kind], has) end
  if kind == 'integer' then return math.type(value) == 'integer' end
  return kind == 'any' or type(value) == kind
end

local function report(kinds, ...)
  local shown = {}
  for index = 1, select('#', ...) do shown[index] = show((select(index, ...))) end
  local text = #shown > 0 and table.concat(shown, ', ') or '-'
  for index = 1, kinds and math.max(#kinds, #shown) or 0 do
    if not (kinds[index] and fits((select(index, ...)), kinds[index])) then
      text = ('%s, but value %d is declared as %s'):format(text, index, kinds[index] or 'absent')
    end
  end
  print(text)
end"#;

/// `n` runs `FIRST` at 0.1 s, and `SECOND` after `SECONDS`. Everybody keeps the events that they get.
const PROBE: &str = "
local function sit(options)
  world:spawn({ at = 'k', count = 3, behaviour = 'sit' .. #options })
end
local function sitting()
  return world.memory.sitting or 0
end
local tactics = require('npcsim.flock.tactics')
local function keep(event)
  return function(npc, data) npc.memory[event] = { data, world.time } end
end
local function got(body, event) return table.unpack(body.memory[event] or {}) end
local function cost(...) return (select(2, world:find_path(...))) end
local function check(npc, is_first)
  local player, pal, far = world:get('player'), world:get('pal'), world:get('far')
  local ann, bob, asked = world:get('ann'), world:get('bob'), {}
  local function gather() return npc:travel('b', { gather = true }) end
  local function obstacle()
    assert(fits(npc:obstacles(), 'npcsim.Obstacle[]'), 'an obstacle is not as declared')
    return npc:obstacles()[1]
  end
  local function attack() npc:set_target(player) tactics.attack(npc) end
  local function offer() return tactics.offers(npc, { kind = 'target', target = player })[1] end
  if is_first then report(FIRST) npc:after(SECONDS, 'second') else report(SECOND) end
end
return {
  params = { size = 3, waypoints = npcsim.kind.route() },
  meters = { calm = { start = 0.25 } },
  initial = 'new',
  states = {
    new = { enter = function() return 'ready' end },
    ready = { enter = function(npc) if npc.id == 'n' then npc:after(0.1, 'first') end end },
  },
  on = {
    first = function(npc) check(npc, true) end, second = function(npc) check(npc, false) end,
    ping = keep('ping'), claimed = keep('claimed'), unreachable = keep('unreachable'), heard = keep('heard'), arrived = keep('arrived'),
    rush = function(flock) flock:rush(1) end,
  },
}";

/// What the files in `types/` say.
#[derive(Default)]
struct Declared {
    aliases: BTreeMap<&'static str, &'static str>,
    /// Each class's fields with their types, inherited ones first.
    classes: BTreeMap<&'static str, Vec<(&'static str, &'static str)>>,
    /// By `Class.name`: whether it is a function, and the types of what it gives.
    members: BTreeMap<String, (bool, Vec<&'static str>)>,
}

/// A type, without the name or the comment that follows it.
fn leading_type(text: &str) -> &str {
    let mut depth = 0;
    let end = text.find(|c| {
        depth += i32::from("({<".contains(c)) - i32::from(")}>".contains(c));
        c == ' ' && depth == 0
    });
    &text[..end.unwrap_or(text.len())]
}

impl Declared {
    fn read() -> Self {
        let text = [include_str!("../../types/npcsim.lua"), include_str!("../../types/flock.lua")];
        let (mut all, mut class, mut returns) = (Self::default(), "", Vec::new());
        let member = |class: &str, name| format!("{}.{name}", class.trim_start_matches("npcsim."));
        for (word, rest) in text.into_iter().flat_map(str::lines).flat_map(|it| it.split_once(' '))
        {
            let (name, after) = rest.split_once(' ').unwrap_or((rest, ""));
            match word {
                "---@alias" => _ = all.aliases.insert(name, leading_type(after)),
                "---@class" => {
                    class = name.trim_end_matches(':');
                    let inherited = all.classes.get(after).cloned().unwrap_or_default();
                    all.classes.entry(class).or_insert(inherited);
                }
                "---@field" => {
                    all.classes.entry(class).or_default().push((name, leading_type(after)));
                    all.members.insert(member(class, name), (false, vec![leading_type(after)]));
                }
                "---@return" => returns.push(leading_type(rest)),
                "function" => {
                    let name = name.split([':', '.', '(']).nth(1).unwrap();
                    all.members.insert(member(class, name), (true, std::mem::take(&mut returns)));
                }
                _ => {}
            }
        }
        all
    }

    fn as_lua(&self) -> String {
        let pair = |(key, kind): (&str, &str)| format!("[{key:?}] = {kind:?}, ");
        let aliases: String = self.aliases.clone().into_iter().map(pair).collect();
        let class = |(name, fields): (_, &Vec<_>)| {
            format!("[{name:?}] = {{ {} }}, ", fields.iter().copied().map(pair).collect::<String>())
        };
        let classes: String = self.classes.iter().map(class).collect();
        format!("local ALIASES, CLASSES = {{ {aliases} }}, {{ {classes} }}\n{INSPECTOR}")
    }

    /// Arguments for `report`. The types apply if `lua` ends by using the member.
    fn judged(&self, member: &str, lua: &str) -> Option<String> {
        let ((is_function, kinds), name) = (&self.members[member], member.split_once('.')?.1);
        let last = lua.rsplit(" or ").next()?.rsplit(" and ").next()?;
        let uses = match is_function {
            true => last.split('(').next()?.ends_with(&format!(":{name}")),
            false => last.ends_with(&format!(".{name}")),
        };
        let kinds: String = kinds.iter().map(|kind| format!("{kind:?}, ")).collect();
        // `or` and `and` would cut a call's values down to one.
        let before = lua[..lua.len() - last.len()].trim_end().trim_end_matches("or");
        let before = if before.is_empty() { "nil" } else { before.trim_end_matches("and") };
        uses.then(|| format!("{{ {kinds} }}, select(2, ({before}), {last})"))
    }
}

fn rows(table: &str) -> impl Iterator<Item = Vec<&str>> {
    table.lines().filter(|line| !line.is_empty()).map(|line| line.split(" | ").collect())
}

/// What a behaviour prints in so many seconds, or else its error.
fn printed(toml: &str, script: &str, seconds: f64) -> Vec<String> {
    let sources = sitter(script)
        .with("scene.toml", toml)
        .with("inn.tmx", INN_MAP)
        .with("scripts/probe.lua", format!("{PRELUDE}{script}"))
        .with("scripts/capabilities/trick.lua", TRICK);
    let play = || {
        let mut sim = Simulation::new(&Scenario::from_sources(sources, "scene.toml")?)?;
        let mut events = sim.events().to_vec();
        while sim.time() < seconds {
            sim.step(&[])?;
            events.extend_from_slice(sim.events());
        }
        let logs = events.iter().filter(|event| event.name == "log");
        Ok(logs.flat_map(|event| event.data.get("text")?.as_str().map(String::from)).collect())
    };
    play().unwrap_or_else(|error: npcsim::Error| vec![error.to_string()])
}

fn run_checks(toml: &str, table: &str) {
    let (declared, mut wrong) = (Declared::read(), String::new());
    let inspector = declared.as_lua();
    for row in rows(table) {
        let (member, first, seconds, second, expected) = match row[..] {
            [member, lua, gives] => (member, lua, "0", "", [gives, "-"]),
            [member, lua, gives, seconds, later, then] => {
                (member, lua, seconds, later, [gives, then])
            }
            _ => panic!("this is not a check: {row:?}"),
        };
        let arguments = |lua: &str| match lua {
            "" => "nil".to_owned(),
            _ => declared.judged(member, lua).unwrap_or(format!("nil, {lua}")),
        };
        let script = PROBE.replace("FIRST", &arguments(first)).replace("SECONDS", seconds);
        let script = inspector.clone() + &script.replace("SECOND", &arguments(second));
        let found = printed(toml, &script, 0.2 + seconds.parse::<f64>().unwrap());
        if found != expected {
            wrong += &format!("{}\n    gave {}\n", row.join(" | "), found.join(" | "));
        }
    }
    assert!(wrong.is_empty(), "\n{wrong}");
}

#[test]
fn every_declared_member_has_a_check_that_uses_it() {
    let declared = Declared::read();
    let uses = |row: &Vec<&str>| {
        let (class, name) = row[0].split_once('.').unwrap();
        let is_written = class.ends_with("Options") || WRITTEN.contains(&format!("{} |", row[0]));
        // `obstacle()` checks the type of every field.
        let is_used = |lua: &&str| match is_written || class == "Obstacle" {
            true => lua.contains(&format!("{name} = ")) || lua.contains(&format!(".{name}")),
            false => name.starts_with('[') || declared.judged(row[0], lua).is_some(),
        };
        row[1..].iter().any(is_used)
    };
    let all =
        [OBJECTS, BODY, WORLD, WALKER, JUMPER, SHARING, FLOCK, WRITTEN].into_iter().flat_map(rows);
    let checked: BTreeSet<&str> = all.filter(uses).map(|row| row[0]).collect();
    let unchecked = declared.members.keys().filter(|member| !checked.contains(member.as_str()));
    assert_eq!(Vec::from_iter(unchecked), [""; 0]);
}

#[test]
fn a_value_of_another_type_or_count_than_declared_is_caught() {
    let inspector = Declared::read().as_lua();
    for arguments in [
        "{ 'integer' }, 1.0",
        "{ 'npcsim.Point' }, nil",
        "{ 'npcsim.Point?' }, { 'a', 'b' }",
        "{ 'npcsim.Status' }, 'idle'",
        "{ 'npcsim.Npc[]' }, { 'n' }",
        "{ 'npcsim.Flock' }, npc",
        "{ 'npcsim.Tile' }, { symbol = '.' }",
        "{ 'number', 'number' }, 1",
        "{}, nil",
    ] {
        let state = format!("{{ enter = function(npc) report({arguments}) end }}");
        let found =
            printed(PINGED, &format!("{inspector} return {{ states = {{ a = {state} }} }}"), 0.0);
        assert!(found[0].contains(", but value"), "{arguments}: {found:?}");
    }
}

#[test]
fn a_jumpers_members_give_what_is_declared() {
    run_checks(LEDGES, JUMPER);
}

#[test]
fn claims_spots_and_vectors_give_what_is_declared() {
    run_checks(ABOVE, SHARING);
}

#[test]
fn a_bodys_members_give_what_is_declared() {
    run_checks(ABOVE, BODY);
}

#[test]
fn the_worlds_members_give_what_is_declared() {
    run_checks(ABOVE, WORLD);
}

#[test]
fn the_members_of_a_maps_objects_give_what_is_declared() {
    run_checks(INN, OBJECTS);
}

#[test]
fn the_members_for_a_side_view_give_what_is_declared() {
    run_checks(SIDE, WALKER);
}

#[test]
fn a_flocks_members_give_what_is_declared() {
    run_checks(YARD, FLOCK);
}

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

/// The behaviour that a check's `sit` spawns.
fn sitter(script: &str) -> Sources {
    let options =
        script.split("sit('").nth(1).and_then(|rest| rest.split('\'').next()).unwrap_or("");
    let lua = format!(
        "{PRELUDE} return {{ states = {{ a = {{
            steps = {{ step.use({{ 208, 80 }}, 1, {{ {options} }}), step.walk('k') }},
            on = {{ arrived = function(npc, walk)
                if walk.to.x == 208 and walk.to.y == 80 then world.memory.sitting = (world.memory.sitting or 0) + 1 end
            end }} }} }} }}"
    );
    Sources::new().with(&format!("scripts/sit{}.lua", options.len()), lua)
}
