//! The checks of claims, spots and vectors.

use super::ABOVE;
use super::harness::run_checks;

/// `sit(options)` spawns three who `step.use` one seat with those options. `sitting()` counts those
/// who have got there.
pub const SHARING: &str = "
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

#[test]
fn claims_spots_and_vectors_give_what_is_declared() {
    run_checks(ABOVE, SHARING);
}
