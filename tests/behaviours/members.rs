//! Every function and field that `types/` declares is used here, and gives the right values, as
//! many as declared and of the declared types. A member with no check fails.
//!
//! A check is one line: `member | Lua | what that gives`. Where the effect is what matters, it
//! goes on `| seconds | Lua | what that gives then`. Numbers are rounded to two places, a point
//! with `x` and `y` is shown as `(1, 2)`, a body as its id, and no values as `-`.

mod declared;
mod flock;
mod harness;
mod sharing;
mod written;

use std::collections::BTreeSet;

use self::declared::Declared;
use self::flock::FLOCK;
use self::harness::{printed, rows, run_checks};
use self::sharing::SHARING;
use self::written::{PINGED, WRITTEN};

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
Npc.path_segments | npc:path_segments({ tile = { 8, 1 } }) | nil, 'unreachable'
PathSegment.kind | npc:path_segments('p')[1].kind | 'walk'
PathSegment.points | npc:path_segments('p')[1].points | {(48, 48), (112, 48)}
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
WalkEnd.at | npc:go_to({ 48, 60 }, { reach = 20 }) | - | 1 | got(npc, 'arrived').at | (48, 48)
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
SearchOptions.stretch | cost('n', 'p', { stretch = true }) | 64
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

const WALKER: &str = "
Npc.platform | npc:platform() | (8, 120), (184, 120)
Npc.pace | npc:pace({ speed = 40 }) | - | 0.5 | npc.order, math.abs(npc.velocity.x) | 'pace', 40
Npc.jump | npc:jump() | - | 0.2 | npc.y < 90, npc:platform() | true, nil";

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
