//! A squad attacks its target wherever that stands, and whatever its members are like.

use super::*;

fn assert_every_pack_attacks(at: Vec2, build: impl Fn(Scene) -> Scene) {
    for (pack, params) in PACKS.into_iter().zip([HUNTS, CLEVER].into_iter().cycle()) {
        let mut run = build(Scene::of(24, pack, params).player_at(at)).play(10.0);
        assert!(run.hurts_within(2.0), "{pack:?} does not attack at {at:?}");
    }
}

#[test]
fn in_a_corner() {
    assert_every_pack_attacks(centre(22, 1), |scene| scene);
    assert_every_pack_attacks(centre(1, 17) + Vec2::new(-7.0, 7.0), |scene| scene);
}

#[test]
fn in_a_doorway_and_just_behind_it() {
    for x in [WALL, WALL + 1] {
        assert_every_pack_attacks(centre(x, 7), |scene| scene.split(&[(7, '.')]));
    }
}

#[test]
fn in_a_niche_and_in_a_dead_end() {
    for y in [5, 3] {
        let dig = |scene: Scene| scene.block(1..23, 1..6).paint(12..13, y..6, '.');
        assert_every_pack_attacks(centre(12, y), dig);
    }
}

#[test]
fn between_pillars() {
    let pillars = |scene: Scene| scene.block(14..15, 9..10).block(15..16, 8..9);
    assert_every_pack_attacks(centre(15, 9), pillars);
}

#[test]
fn in_a_swamp() {
    let swamp = |scene: Scene| scene.paint(12..22, 2..17, '~').water("cost = 20");
    assert_every_pack_attacks(centre(17, 9), swamp);
}

#[test]
fn a_wide_member_strikes_into_a_niche_that_it_does_not_fit() {
    let scene = Scene::new(24, 2, HUNTS).and("radius = 22").split(&[(9, '.')]).block(17..18, 9..10);
    assert!(scene.player_at(centre(WALL, 9)).play(8.0).hurts_within(2.0));
}

#[test]
fn wide_members_strike_under_a_small_leader() {
    let scene = Scene::new(24, 3, HUNTS).and("radius = 24");
    let keys = "flock = 'pack'\nradius = 3\nhealth = 1000\nparams = { damage = 0 }";
    let mut run = scene.npc("imp", (2, 2), keys).play(12.0);
    let health = run.sim.body("player").unwrap().health;
    assert!(run.until(14.0).sim.body("player").unwrap().health < health);
}

#[test]
fn a_faster_pack_strikes_a_target_that_runs() {
    for count in [1, 8] {
        let scene = Scene::of(70, Pack { count, radius: 8, speed: 200, tick_rate: 30 }, HUNTS);
        let scene = scene.player_at(centre(9, 9)).input(0.0, "do = 'move'\ndirection = [1, 0]");
        let mut run = scene.play(7.0);
        assert!(run.hurts_within(2.0) && run.hurts_within(2.0), "a pack of {count}");
    }
}

#[test]
fn narrow_members_go_in_where_a_wide_one_does_not_fit() {
    for depth in [1, 2, 5] {
        let scene =
            Scene::new(28, 5, HUNTS).block(WALL..27, 1..18).paint(WALL..WALL + depth, 9..10, '.');
        let scene = scene.paint(WALL + depth - 1..WALL + depth, 7..10, '.');
        let scene = scene.player_at(centre(WALL + depth - 1, 7)).npc(
            "ogre",
            (4, 4),
            "flock = 'pack'\nradius = 22",
        );
        assert!(scene.play(12.0).hurts_within(2.0), "at depth {depth}");
    }
}
