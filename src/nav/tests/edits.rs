//! An edited grid answers as a fresh one does, and a restored one does the same work too.

use super::fields::check_fields;
use super::paths::check_paths;
use super::{Chance, drawn, tile};
use crate::map::{Cell, Grid, Tile};
use crate::nav::{Goal, NavEdits, NavGrid, Search, upkeep};

/// Some runs only close doors and add obstacles, which leaves the landmarks in use.
fn edit(nav: &mut NavGrid, symbols: &[u8], chance: &mut Chance) {
    for _ in 0..chance.pick(&[1, 3, 20]) {
        let cell = chance.cell(nav.grid());
        if symbols.contains(&b'.') || nav.grid().tile(cell) == Tile::FLOOR {
            nav.set_tile(cell, tile(chance.pick(symbols))).unwrap();
        }
    }
}

#[test]
fn an_edited_grid_gives_the_same_cells_as_a_fresh_one() {
    Chance::cases(30, |chance| {
        let (mut nav, options) = (NavGrid::new(chance.grid()), chance.options());
        let symbols = chance.pick(&["#+9", "..#", "...#+/%>1$"]).as_bytes();
        nav.prepare(&options);
        for _ in 0..3 {
            edit(&mut nav, symbols, chance);
            let mut fresh = NavGrid::new(nav.grid().clone());
            let table = |nav: &mut NavGrid| nav.step_table(&options).nodes().to_vec();
            assert!(table(&mut nav) == table(&mut fresh));
            for cell in nav.grid().cells() {
                assert_eq!(nav.clearance(cell), fresh.clearance(cell));
                assert_eq!(
                    nav.ground(Default::default()).rough_clearance(cell),
                    fresh.ground(Default::default()).rough_clearance(cell)
                );
            }
            for _ in 0..20 {
                let (from, cell) = (chance.cell(nav.grid()), chance.cell(nav.grid()));
                let goal = Goal::Within { cell, reach: chance.pick(&[0.0, 3.0]) };
                assert_eq!(
                    nav.find_path(from, goal, &options),
                    fresh.find_path(from, goal, &options)
                );
            }
            check_paths(&mut nav, &options, chance);
        }
        check_fields(&mut nav, &options, chance);
    });
}

#[test]
fn a_restored_grid_gives_the_same_results_for_the_same_work() {
    Chance::cases(30, |chance| {
        let (original, options) = (chance.grid(), chance.options());
        let symbols = chance.pick(&["#+9", "...#+/%>1$"]).as_bytes();
        let mut nav = NavGrid::new(original.clone());
        nav.prepare(&options);
        edit(&mut nav, symbols, chance);
        check_paths(&mut nav, &options, chance);
        let saved: NavEdits =
            postcard::from_bytes(&postcard::to_stdvec(&nav.edits()).unwrap()).unwrap();
        let mut restored = NavGrid::restore(original, &saved).unwrap();
        for _ in 0..30 {
            let (from, to) = (chance.cell(nav.grid()), chance.cell(nav.grid()));
            let [ours, theirs] = [&mut nav, &mut restored].map(|nav| {
                let route = nav.find_path(from, Goal::Cell(to), &options);
                (route, nav.last_work(), nav.revision(), nav.searches())
            });
            assert_eq!(ours, theirs);
        }
        check_paths(&mut restored, &options, chance);
        check_fields(&mut restored, &options, chance);
    });
}

#[test]
fn edits_hold_only_the_cells_that_differ() {
    let (mut nav, door) = (drawn(".+."), Cell::new(1, 0));
    for symbol in "/+/+/".bytes() {
        nav.set_tile(door, tile(symbol)).unwrap();
    }
    assert_eq!(nav.edits().tiles(), [(door, tile(b'/'))]);
    nav.set_tile(door, tile(b'+')).unwrap();
    assert!(nav.set_tile(Cell::new(3, 0), Tile::WALL).is_err());
    assert_eq!((nav.edits().tiles().len(), nav.revision()), (0, 6));
}

#[test]
fn a_grid_rolled_back_to_any_edits_is_as_a_new_one_with_them() {
    Chance::cases(16, |chance| {
        let (original, options) = (chance.grid(), chance.options());
        let symbols = chance.pick(&["#+9", "...#+/%>1$"]).as_bytes();
        let mut nav = NavGrid::new(original.clone());
        // Each round branches from one of these, so the next may be earlier, later or a sibling.
        let mut history = vec![nav.edits()];
        for _ in 0..8 {
            edit(&mut nav, symbols, chance);
            nav.find_path(chance.cell(&original), Goal::Cell(chance.cell(&original)), &options);
            history.push(nav.edits());
            let edits = &history[chance.below(history.len() as u32) as usize];
            nav.roll_back(edits);
            assert!(nav.edits() == *edits && !nav.roll_back(edits));
            let mut fresh = NavGrid::restore(original.clone(), edits).unwrap();
            assert_eq!(nav.last_work(), fresh.last_work());
            for _ in 0..8 {
                let (from, to) = (chance.cell(&original), chance.cell(&original));
                let [ours, theirs] = [&mut nav, &mut fresh].map(|nav| {
                    let route = (nav.find_path(from, Goal::Cell(to), &options), nav.last_work());
                    let field = nav.flow_field(&[to], Some(12.0), &options);
                    let ray = nav.raycast(original.centre(from), original.centre(to));
                    let connected = nav.connected(from, to, options.agent);
                    (route, field.follow_field(from), nav.last_work(), ray, connected, nav.edits())
                });
                assert_eq!(ours, theirs);
            }
        }
    });
}

/// The entries of tables repaired when a door in a hut is opened and then rolled back, with a
/// search after each. If `has_gap`, the hut has a second way in.
fn upkeep_of_a_door(width: u32, has_gap: bool) -> usize {
    let [door, gap, inside] = [150, 160, 155].map(|x| Cell::new(x, 20));
    let at = |cell: Cell| match cell {
        _ if cell == door => tile(b'+'),
        _ if cell == gap && has_gap => Tile::FLOOR,
        _ if cell.x.abs_diff(inside.x).max(cell.y.abs_diff(inside.y)) == 5 => Tile::WALL,
        _ => Tile::FLOOR,
    };
    let mut nav = NavGrid::new(Grid::from_fn(width, 64, 32.0, at).unwrap());
    let options = Search::default();
    nav.prepare(&options);
    let before = nav.edits();
    let can_enter = |nav: &mut NavGrid| {
        nav.prepare(&options);
        nav.find_path(Cell::new(0, 0), Goal::Cell(inside), &options).path().is_some()
    };
    upkeep::during(|| {
        nav.set_tile(door, tile(b'/')).unwrap();
        assert!(can_enter(&mut nav) && nav.edits().tiles().len() == 1);
        assert!(nav.roll_back(&before));
        assert_eq!(can_enter(&mut nav), has_gap);
    })
}

#[test]
fn a_door_and_its_rollback_rebuild_no_table() {
    assert_eq!(upkeep_of_a_door(320, true), upkeep_of_a_door(1280, true));
    // Where the door parts a region, each search numbers the 15 added blocks of 64 x 64 again.
    assert_eq!(upkeep_of_a_door(320, false) + 2 * 15, upkeep_of_a_door(1280, false));
}
