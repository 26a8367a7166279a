//! Proves that nothing done to an immovable body moves the player, and that a restored body keeps
//! its momentum.

use super::rig::{NPC, PLAYER, Rig, TILE, open_room};
use crate::map::Cell;
use crate::math::Vec2;
use crate::motion::{BodyDef, Order};

#[test]
fn an_immovable_body_never_moves_the_player() {
    for (gravity, radius) in [None, Some(700.0)].into_iter().flat_map(|it| [(it, 2.0), (it, 14.0)])
    {
        for way in ["teleport", "spawn", "nudge", "door", "report"] {
            let mut rig = Rig::with_gravity(open_room(12, 5), 60, gravity);
            rig.checks_overlap = false;
            rig.checks_speed = false;
            let home = Vec2::new(5.0 * TILE + 15.0, 4.0 * TILE - 15.0);
            let definition = BodyDef { radius, immovable: true, ..NPC };
            let player = rig.add(home, BodyDef { radius: 15.0, ..PLAYER });
            let mut rock =
                rig.add(Vec2::new(5.0 * TILE - radius - 1.0, 4.0 * TILE - radius), definition);
            rig.run(0.5);
            match way {
                "teleport" => rig.motion.teleport(rock, home, &rig.nav),
                "spawn" => rock = rig.add(home, definition),
                "nudge" => rig.motion.nudge(rock, home - rig.at(rock), &rig.nav),
                "door" => rig.set_tile(Cell::new(4, 3), '+'),
                _ => rig.motion.report(rock, home, &rig.nav),
            }
            for _ in 0..60 {
                rig.step();
                assert_eq!(rig.at(player), home, "{way}, radius {radius}, {gravity:?}");
            }
            let is_apart = rig.at(rock).distance(home) >= 15.0 + 0.95 * radius;
            assert!(is_apart || way == "report", "{way}, radius {radius}, {gravity:?}");
        }
    }
}

#[test]
fn a_jump_goes_on_from_its_position_velocity_and_order() {
    let pace = Order::Pace { speed: 100.0 };
    let held = Order::Move { velocity: Vec2::new(-80.0, 0.0) };
    let walk =
        Order::GoTo { to: Vec2::new(500.0, 216.0), reach: 0.0, speed: 100.0, nearest: false };
    for (order, ticks) in [Order::Stand, pace, held, walk].iter().flat_map(|it| [(it, 5), (it, 40)])
    {
        let [mut steady, mut resumed] =
            [(); 2].map(|()| Rig::with_gravity(open_room(20, 8), 60, Some(700.0)));
        let slot = steady.add(Vec2::new(300.0, 216.0), NPC);
        steady.motion.set_order(slot, order.clone());
        steady.motion.jump(slot, 350.0);
        (0..ticks).for_each(|_| steady.step());
        let copy = resumed.add(steady.at(slot), NPC);
        resumed.motion.set_facing(copy, steady.motion.facing(slot));
        resumed.motion.set_order(copy, order.clone());
        resumed.motion.set_velocity(copy, steady.motion.velocity(slot));
        for _ in 0..70 {
            assert_eq!(resumed.motion.status(copy), steady.motion.status(slot));
            steady.step();
            resumed.step();
            assert_eq!(resumed.at(copy), steady.at(slot), "{order:?} after {ticks} ticks");
        }
    }
}
