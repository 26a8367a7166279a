//! An edited grid answers as a fresh one does, and a restored one does the same work too.

use super::fields::check_fields;
use super::paths::check_paths;
use super::{Chance, drawn, tile};
use crate::map::{Cell, Tile};
use crate::nav::{Goal, NavEdits, NavGrid};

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
                assert_eq!(nav.rough_clearance(cell), fresh.rough_clearance(cell));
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
