//! Proves that a search which is too long for one tick is spread over several, and changes nothing else.

use super::rig::{NPC, Rig, room, tile};
use crate::map::{Cell, Grid, Tile};
use crate::motion::{Slot, Status};
use crate::nav::{Goal, NavGrid, Route, Search, SlicedQuery};

const SIDE: i32 = 360;

/// Scattered pillars, and walls that a way from one side to the other must wind round. A hole in the
/// first, knocked out after loading, leaves a search with no landmarks to go by.
fn winding() -> Rig {
    let is_barrier =
        |x: i32, y: i32| x % 60 == 30 && (if x % 120 == 30 { y } else { SIDE - y }) > 9;
    let is_pillar = |x: i32, y: i32| x % 2 == 0 && y % 2 == 0 && x > 8 && (x * 7 + y * 3) % 5 < 4;
    let grid: Grid = room(SIDE, SIDE, |x, y| is_barrier(x, y) || is_pillar(x, y));
    let mut rig = Rig::new(grid);
    rig.set_tile(Cell::new(30, 21), '.');
    rig
}

fn far_walker(rig: &mut Rig) -> Slot {
    rig.walker(tile(3, 181), tile(SIDE - 3, 181), NPC)
}

fn ticks_to_set_off(rig: &mut Rig, slot: Slot, mut meddle: impl FnMut(&mut Rig)) -> u32 {
    let began = rig.tick;
    while rig.motion.status(slot) == Status::Planning {
        assert!(rig.tick < began + 60, "it never sets off");
        meddle(rig);
        rig.step();
    }
    assert_eq!(rig.motion.status(slot), Status::Walking);
    rig.tick - began
}

#[test]
fn slices_give_the_path_of_one_search_and_end_alike_however_they_are_asked_for() {
    let mut nav = winding().nav;
    let (from, to) = (Cell::new(3, 181), Cell::new(SIDE - 3, 181));
    let whole = nav.find_path(from, Goal::Cell(to), &Search::default());
    let query = SlicedQuery { from, to, agent: Default::default(), slice: 10_000 };
    let is_done =
        |nav: &mut NavGrid, slices| nav.find_path_in_slices(query, slices) != Route::GaveUp;
    let slices = (1..).find(|&slices| is_done(&mut nav, slices)).unwrap();
    assert!(slices > 10, "{slices}");
    assert_eq!(nav.find_path_in_slices(query, slices), whole);
    assert!(!is_done(&mut nav, slices - 1));
    let mut fresh = nav.clone();
    assert!(!is_done(&mut fresh, slices - 1) && is_done(&mut fresh, slices));

    nav.set_tile(Cell::new(90, 181), Tile::FLOOR).unwrap();
    let shorter = nav.find_path(from, Goal::Cell(to), &Search::default());
    assert_ne!(shorter, whole);
    assert_eq!(nav.find_path_in_slices(query, slices), shorter);
}

#[test]
fn a_long_search_holds_up_no_short_one_and_survives_a_load() {
    let [mut straight, mut resumed] = [winding(), winding()];
    let slot = far_walker(&mut straight);
    let near = straight.walker(tile(27, 31), tile(33, 31), NPC);
    // Finding that the first is long takes one tick's budget.
    straight.step();
    straight.step();
    assert_eq!(
        [slot, near].map(|it| straight.motion.status(it)),
        [Status::Planning, Status::Walking]
    );
    ticks_to_set_off(&mut straight, slot, |_| {});

    far_walker(&mut resumed);
    resumed.walker(tile(27, 31), tile(33, 31), NPC);
    ticks_to_set_off(&mut resumed, slot, |rig| {
        rig.nav = rig.nav.clone();
        rig.reload();
    });
    assert_eq!(straight.saved(), resumed.saved());
}

#[test]
fn a_long_search_ends_though_the_map_changes_on_every_tick() {
    let mut rig = winding();
    let slot = far_walker(&mut rig);
    let toggle = |rig: &mut Rig| rig.set_tile(Cell::new(5, 5), ['+', '/'][rig.tick as usize % 2]);
    assert!((2..8).contains(&ticks_to_set_off(&mut rig, slot, toggle)));
}

#[test]
fn a_new_order_drops_a_long_search() {
    let mut rig = winding();
    let slot = far_walker(&mut rig);
    rig.step();
    rig.send(slot, tile(6, 181));
    assert!(rig.finishes_within(70));
    assert_eq!((rig.at(slot), rig.arrivals()), (tile(6, 181), 1));
    assert!(rig.stays_still(0.5));
}
