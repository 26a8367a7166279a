//! Bodies fall, land and keep to their platforms, never enter a wall or each other, and carry on
//! bit for bit from a save.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::map::{Cell, Faces, Map, Tile, TileKind};
use crate::math::Vec2;
use crate::motion::tests::rig::NPC;
use crate::motion::{BodyDef, Motion, MotionEvent, Order, Slot, Status, Target};
use crate::nav::NavGrid;

const PLAYER: BodyDef = BodyDef { player: true, ..NPC };
const PACE: Order = Order::Pace { speed: 100.0 };

/// A ledge from x = 64 to 192 at y = 64, over a floor at y = 160.
const LEDGE: &str = "........\n........\n..####..\n........\n........\n########";

struct Scene {
    motion: Motion,
    nav: NavGrid,
    bodies: Vec<Slot>,
    events: Vec<MotionEvent>,
}

impl Scene {
    fn new(rows: &str) -> Self {
        let nav = NavGrid::new(Map::from_ascii(rows, 32.0).unwrap().grid().clone());
        Self {
            motion: Motion::new(60, Some(700.0), nav.grid()),
            nav,
            bodies: Vec::new(),
            events: Vec::new(),
        }
    }

    fn add(&mut self, x: f32, y: f32, definition: BodyDef, order: Order) -> Slot {
        let slot = self.motion.add(
            Vec2::new(x, y),
            Vec2::new(0.0, 1.0),
            definition,
            self.motion.default_mode(),
        );
        self.motion.set_order(slot, order);
        self.bodies.push(slot);
        slot
    }

    fn set_tile(&mut self, x: i32, y: i32, tile: Tile) {
        self.nav.set_tile(Cell::new(x, y), tile).unwrap();
        self.motion.tile_changed(Cell::new(x, y), &self.nav);
    }

    fn tick(&mut self) {
        self.motion.plan(&mut self.nav);
        self.motion.steer(&mut self.nav);
        self.motion.collide(&self.nav);
        for event in self.motion.drain_events().collect::<Vec<_>>() {
            if let MotionEvent::Fell(slot) = event {
                self.motion.remove(slot);
                self.bodies.retain(|&other| other != slot);
            }
            self.events.push(event);
        }
        for (index, &slot) in self.bodies.iter().enumerate() {
            let (at, radius) = (self.motion.position(slot), self.motion.definition(slot).radius);
            let wall = self.nav.grid().wall_in_circle(at, radius - 0.1);
            assert!(
                wall.is_none_or(|cell| !self.nav.grid().contains(Cell::new(0, cell.y))),
                "{at:?} is in {wall:?}"
            );
            for &other in &self.bodies[..index] {
                let theirs = self.motion.definition(other).radius;
                let depth = radius + theirs - at.distance(self.motion.position(other));
                assert!(
                    depth <= 0.05 * radius.min(theirs),
                    "{slot:?} and {other:?} overlap by {depth} at {at:?}"
                );
            }
        }
    }

    /// The corners of the rectangle in which a body moves, as left, top, right and bottom.
    fn watch(&mut self, slot: Slot, seconds: u32) -> [f32; 4] {
        (0..seconds * 60).fold(
            [f32::MAX, f32::MAX, f32::MIN, f32::MIN],
            |[left, top, right, bottom], _| {
                self.tick();
                let Vec2 { x, y } = self.motion.position(slot);
                [left.min(x), top.min(y), right.max(x), bottom.max(y)]
            },
        )
    }

    fn run(&mut self, seconds: u32) {
        (0..seconds * 60).for_each(|_| self.tick());
    }

    fn count(&self, event: MotionEvent) -> usize {
        self.events.iter().filter(|&&each| each == event).count()
    }
}

fn go_to(x: f32, y: f32) -> Order {
    Order::GoTo { to: Vec2::new(x, y), reach: 0.0, speed: 100.0, nearest: false }
}

#[test]
fn a_walker_lands_and_turns_at_ledges_walls_and_the_maps_edges() {
    for (rows, left, right) in [
        (LEDGE, 72.0, 184.0),
        (&LEDGE.replace(".####.", ".====."), 72.0, 184.0),
        ("........\n#....#..\n########", 40.0, 152.0),
        ("........\n........\n########", 8.0, 248.0),
    ] {
        let mut scene = Scene::new(rows);
        let slot = scene.add(100.0, -20.0, NPC, PACE);
        scene.tick();
        assert_eq!(scene.motion.status(slot), Status::Falling);
        scene.run(1);
        assert_eq!(scene.watch(slot, 6), [left, 56.0, right, 56.0]);
        let ends = (Vec2::new(left, 56.0), Vec2::new(right, 56.0));
        assert_eq!(scene.motion.platform_ends(slot, &scene.nav), Some(ends));
        assert_eq!(scene.motion.facing(slot).x, scene.motion.velocity(slot).x.signum());
    }
}

#[test]
fn a_tall_walker_turns_at_a_low_ceiling_and_a_wide_one_stays_on_a_narrow_platform() {
    let mut scene = Scene::new(".....#..\n........\n########");
    let tall = scene.add(60.0, 44.0, BodyDef { radius: 20.0, ..NPC }, PACE);
    assert_eq!(scene.watch(tall, 4), [20.0, 44.0, 140.0, 44.0]);
    let mut scene = Scene::new("...\n...\n.#.");
    let wide = scene.add(50.0, 44.0, BodyDef { radius: 20.0, ..NPC }, PACE);
    assert_eq!(scene.watch(wide, 1), [50.0, 44.0, 50.0, 44.0]);
}

#[test]
fn a_one_way_face_lets_a_walker_through_and_closes_behind_it() {
    let mut scene = Scene::new("........\n########");
    scene.set_tile(4, 0, Tile::of(TileKind::OneWay(Faces { right: true, ..Faces::default() })));
    let slot = scene.add(20.0, 24.0, NPC, PACE);
    scene.run(3);
    assert_eq!(scene.watch(slot, 4), [168.0, 24.0, 248.0, 24.0]);
}

#[test]
fn walkers_that_meet_both_turn_and_only_meeting_another_kind_of_body_is_a_bump() {
    let mut scene = Scene::new("........\n########");
    let (a, b) = (scene.add(60.0, 24.0, NPC, PACE), scene.add(201.0, 24.0, NPC, PACE));
    scene.motion.set_facing(b, Vec2::new(-1.0, 0.0));
    scene.run(1);
    assert_eq!((scene.motion.facing(a).x, scene.motion.facing(b).x), (-1.0, 1.0));
    assert_eq!(scene.events, []);
    scene.motion.set_order(b, Order::Stand);
    scene.run(3);
    assert_eq!(scene.events.len(), 2);
    assert_eq!(scene.count(MotionEvent::Bumped { who: a, other: b }), 1);
}

#[test]
fn walkers_share_a_platform_whatever_their_sizes_and_a_boxed_in_one_does_not_flicker() {
    for radii in [[8.0; 4], [15.0, 2.0, 15.0, 6.0]] {
        let mut scene = Scene::new("........\n########");
        for (x, radius) in [30.0, 90.0, 150.0, 210.0].into_iter().zip(radii) {
            scene.add(x, 16.0, BodyDef { radius, ..NPC }, Order::Pace { speed: x });
        }
        scene.run(1);
        let [left, _, right, _] = scene.watch(scene.bodies[1], 6);
        assert!(right - left > 30.0);
    }
    let mut scene = Scene::new("#.#\n###");
    let slot = scene.add(48.0, 16.0, BodyDef { radius: 16.0, ..NPC }, PACE);
    for _ in 0..5 {
        scene.tick();
        assert_eq!(scene.motion.facing(slot).x, 1.0);
    }
}

#[test]
fn a_body_over_nothing_falls_out_once() {
    let mut scene = Scene::new("...\n...");
    let slot = scene.add(48.0, 16.0, NPC, PACE);
    scene.run(2);
    assert_eq!(scene.events, [MotionEvent::Fell(slot)]);
}

#[test]
fn a_walker_adapts_to_tiles_that_change() {
    let mut scene = Scene::new(LEDGE);
    let slot = scene.add(80.0, 56.0, NPC, PACE);
    scene.tick();
    scene.set_tile(6, 2, Tile::PLATFORM);
    assert_eq!(scene.watch(slot, 4), [72.0, 56.0, 216.0, 56.0]);
    (2..7).for_each(|x| scene.set_tile(x, 2, Tile::FLOOR));
    scene.run(1);
    assert_eq!(scene.watch(slot, 6), [8.0, 152.0, 248.0, 152.0]);
    (0..8).for_each(|x| scene.set_tile(x, 4, Tile::WALL));
    assert_eq!(scene.watch(slot, 6), [8.0, 120.0, 248.0, 120.0]);
}

#[test]
fn the_player_jumps_through_a_one_way_platform_but_not_through_a_ceiling_nor_from_the_air() {
    for (tile, ends_at) in [('=', 24.0), ('#', 88.0)] {
        let mut scene = Scene::new(&format!("...\n.{tile}.\n...\n###"));
        let player = scene.add(48.0, 88.0, PLAYER, Order::Stand);
        scene.motion.jump(player, 350.0);
        scene.tick();
        scene.motion.jump(player, 900.0);
        let [_, top, ..] = scene.watch(player, 2);
        assert!(top >= 88.0 - 350.0 * 350.0 / 1400.0 - 0.01);
        assert_eq!(scene.motion.position(player).y, ends_at);
    }
}

#[test]
fn the_player_walks_off_a_ledge_and_an_npc_does_not() {
    for (definition, ends_at, ending) in
        [(PLAYER, [240.0, 152.0], Status::Arrived), (NPC, [184.0, 56.0], Status::Unreachable)]
    {
        let mut scene = Scene::new(LEDGE);
        let slot = scene.add(100.0, 56.0, definition, go_to(240.0, 144.0));
        scene.run(3);
        assert_eq!(
            (scene.motion.position(slot), scene.motion.status(slot)),
            (ends_at.into(), ending)
        );
        assert_eq!(scene.events.len(), 1);
    }
}

#[test]
fn a_goal_in_the_air_means_the_ground_under_it() {
    for (x, ending) in [(30.0, Status::Arrived), (100.0, Status::Unreachable)] {
        let mut scene = Scene::new(LEDGE);
        let slot = scene.add(50.0, 152.0, NPC, go_to(x, 20.0));
        scene.run(1);
        assert_eq!(scene.motion.status(slot), ending);
    }
}

#[test]
fn chasing_and_fleeing_stop_at_the_ledge() {
    let mut scene = Scene::new(LEDGE);
    let player = scene.add(240.0, 152.0, PLAYER, Order::Stand);
    let from = Target::Body(player);
    let chaser = scene.add(
        140.0,
        56.0,
        NPC,
        Order::Follow { who: player, reach: 0.0, speed: 145.0, nearest: false },
    );
    let coward = scene.add(110.0, 56.0, NPC, Order::Flee { from, distance: 900.0, speed: 180.0 });
    scene.run(2);
    assert_eq!(scene.motion.position(chaser), Vec2::new(184.0, 56.0));
    assert_eq!(scene.motion.position(coward), Vec2::new(72.0, 56.0));
}

#[test]
fn a_chaser_touches_its_quarry_without_pushing_and_a_walk_past_a_body_is_blocked() {
    let mut scene = Scene::new("........\n########");
    let player = scene.add(120.0, 24.0, PLAYER, Order::Stand);
    let chaser = scene.add(
        20.0,
        24.0,
        NPC,
        Order::Follow { who: player, reach: 0.0, speed: 145.0, nearest: false },
    );
    let walker = scene.add(200.0, 24.0, NPC, go_to(20.0, 24.0));
    scene.run(3);
    assert_eq!(scene.motion.status(walker), Status::Stuck);
    scene.run(3);
    assert_eq!([player, chaser].map(|slot| scene.motion.position(slot).x), [120.0, 104.0]);
    assert_eq!(scene.count(MotionEvent::Bumped { who: chaser, other: player }), 1);
    assert_eq!(scene.count(MotionEvent::Blocked(walker)), 1);
}

#[test]
fn a_walker_that_opens_doors_goes_through_all_but_locked_ones() {
    let mut scene = Scene::new("...+....\n########");
    scene.set_tile(6, 0, Tile { locked: true, ..Tile::of(TileKind::ClosedDoor) });
    let slot = scene.add(20.0, 24.0, BodyDef { opens_doors: true, ..NPC }, PACE);
    assert_eq!(scene.watch(slot, 5), [8.0, 24.0, 184.0, 24.0]);
    assert_eq!(scene.events, [MotionEvent::DoorOpened { who: slot, cell: Cell::new(3, 0) }]);
}

#[test]
fn bodies_placed_or_dropped_on_each_other_all_reach_the_ground() {
    let mut scene = Scene::new("........\n........\n........\n########");
    let player = scene.add(120.0, 88.0, PLAYER, Order::Stand);
    for y in [88.0, 88.0, 88.0] {
        scene.add(120.0, y, NPC, Order::Stand);
    }
    scene.add(8.0, 88.0, NPC, Order::Stand);
    scene.add(8.0, 20.0, NPC, Order::Stand);
    scene.run(3);
    assert!(scene.bodies.iter().all(|&slot| scene.motion.position(slot).y == 88.0));
    assert_eq!(scene.motion.position(player).x, 120.0);
}

#[test]
fn a_body_that_its_host_moves_does_not_fall_until_the_reports_stop() {
    let mut scene = Scene::new(LEDGE);
    let player = scene.add(20.0, 20.0, PLAYER, Order::Stand);
    for _ in 0..10 {
        scene.motion.report(player, Vec2::new(20.0, 30.0), &scene.nav);
        scene.tick();
        assert_eq!(scene.motion.position(player).y, 30.0);
    }
    scene.run(1);
    assert_eq!(scene.motion.position(player).y, 152.0);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(6), ..ProptestConfig::with_cases(24) })]

    #[test]
    fn a_jumping_crowd_on_changing_ground_keeps_apart_and_resumes_exactly(
        tiles in "(a|b|c|d|e|#|=){96}",
        crowd in prop::collection::vec((0.0f32..512.0, 0.0f32..190.0, 3.0f32..22.0, 0..4), 1..14),
        happenings in prop::collection::vec((0..16, 0..7, 0..14usize, 100.0f32..600.0), 16),
    ) {
        let rows: Vec<&str> = (0..6).map(|y| &tiles[16 * y..16 * (y + 1)]).chain(["#######..#######"]).collect();
        let mut scenes = [(); 2].map(|()| Scene::new(&rows.join("\n")));
        for scene in &mut scenes {
            for &(x, y, radius, order) in &crowd {
                let order = [PACE, PACE, go_to(y, x), Order::Move { velocity: Vec2::new(x - 256.0, 0.0) }][order as usize].clone();
                scene.add(x, y, BodyDef { radius, ..NPC }, order);
            }
        }
        for &(x, y, who, speed) in &happenings {
            for scene in &mut scenes {
                scene.set_tile(x, y, [Tile::FLOOR, Tile::PLATFORM][who % 2]);
                scene.bodies.get(who).into_iter().for_each(|&slot| scene.motion.jump(slot, speed));
                (0..15).for_each(|_| scene.tick());
            }
            let [steady, resumed] = &mut scenes;
            let save = postcard::to_stdvec(&resumed.motion).unwrap();
            prop_assert_eq!(&save, &postcard::to_stdvec(&steady.motion).unwrap());
            resumed.motion = postcard::from_bytes(&save).unwrap();
            resumed.motion.restore(&mut resumed.nav).unwrap();
        }
    }
}
