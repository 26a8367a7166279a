//! The checks of a flock's members.

use super::harness::run_checks;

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
pub const FLOCK: &str = "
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

#[test]
fn a_flocks_members_give_what_is_declared() {
    run_checks(YARD, FLOCK);
}
