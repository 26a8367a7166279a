//! Paths are legal and cheapest, whatever the goal and the rules.

use std::cell::RefCell;

use super::plain::{Plain, square};
use super::{Chance, assert_close, distance, drawn, tile};
use crate::map::{Cell, Grid, Tile};
use crate::nav::{Agent, ExtraCost, Goal, NavGrid, Path, Route, Search, simplify_path};

const CORNER: Cell = Cell::new(0, 0);

/// Asks for several paths from one random start, and holds each against Dijkstra.
pub fn check_paths(nav: &mut NavGrid, options: &Search<'_>, chance: &mut Chance) {
    let plain = Plain::new(nav.grid(), options);
    let from = chance.cell(nav.grid());
    let Some(start) = nav.start_cell(from, options.agent) else { return };
    let costs = plain.costs(&[start], false);
    for _ in 0..12 {
        let (to, reach) = (chance.cell(nav.grid()), chance.pick(&[0.0, 0.0, 0.0, 1.0, 1.5, 5.0]));
        let arrivals = plain.arrivals(nav.grid(), to);
        let test = |cell| distance(cell, to) <= reach || arrivals.contains(&cell);
        let estimate = |cell| distance(cell, to) - reach - 2.0;
        let goal = match chance.below(8) {
            0 => Goal::Custom { test: &test, estimate: None },
            1 => Goal::Custom { test: &test, estimate: Some(&estimate) },
            _ if reach == 0.0 => Goal::Cell(to),
            _ => Goal::Within { cell: to, reach },
        };
        let ends = costs.iter().filter(|&(&cell, _)| test(cell));
        let cheapest = ends.map(|(_, &cost)| cost).reduce(f64::min);
        let path = nav.find_path(from, goal, options).path();
        assert_close(path.as_ref().map(Path::cost), cheapest);
        if reach == 0.0 && options.end_only.is_none() {
            assert_eq!(nav.connected(from, to, options.agent), path.is_some());
        }
        if let Some(path) = path {
            let cells: Vec<Cell> = path.cells().collect();
            assert!(cells[0] == start && test(cells[cells.len() - 1]));
            assert_close(plain.walk(&cells), cheapest);
            assert_eq!(simplify_path(&cells), path.corners());
        }
    }
}

fn cost(nav: &mut NavGrid, from: Cell, to: Cell, agent: Agent) -> Option<f64> {
    nav.find_path(from, Goal::Cell(to), &Search::by(agent)).path().map(|path| path.cost())
}

#[test]
fn paths_on_random_maps_agree_with_dijkstra() {
    Chance::cases(150, |chance| {
        let (mut nav, options) = (NavGrid::new(chance.grid()), chance.options());
        check_paths(&mut nav, &options, chance);
    });
}

#[test]
fn a_wild_estimate_still_gives_a_legal_path_at_its_true_cost() {
    Chance::cases(60, |chance| {
        let (mut nav, options) = (NavGrid::new(chance.grid()), chance.options());
        let plain = Plain::new(nav.grid(), &options);
        let (from, to) = (chance.cell(nav.grid()), chance.cell(nav.grid()));
        let wild = |cell: Cell| match (cell.x * 7 + cell.y * 3) % 23 {
            0 => f64::NAN,
            1 => f64::INFINITY,
            some => f64::from(some - 5) + 4.0 * distance(cell, to),
        };
        let test = |cell| cell == to;
        let mut find =
            |estimate| nav.find_path(from, Goal::Custom { test: &test, estimate }, &options).path();
        let (path, cheapest) = (find(Some(&wild)), find(None));
        assert_eq!(path.is_some(), cheapest.is_some());
        if let Some(path) = path {
            assert_close(plain.walk(&path.cells().collect::<Vec<_>>()), Some(path.cost()));
        }
    });
}

#[test]
fn small_traps_are_avoided() {
    let root = std::f64::consts::SQRT_2;
    for (drawing, to, expected) in [
        (".+|+.", (1, 1), None),
        (".+|..", (1, 1), Some(2.0)),
        (".1.|...", (2, 1), Some(1.0 + root)),
        (".9.|...", (2, 0), Some(2.0 * root)),
        (".>.|###", (2, 0), None),
        (".>.|...", (2, 0), Some(4.0)),
        ("..>", (2, 0), Some(2.0)),
        (">>", (1, 0), Some(1.0)),
        ("...", (0, 0), Some(0.0)),
        ("..#", (2, 0), None),
        ("...", (3, 0), None),
        ("#..", (2, 0), Some(1.0)),
        ("##", (1, 0), None),
    ] {
        let to = Cell::new(to.0, to.1);
        assert_close(cost(&mut drawn(drawing), CORNER, to, Agent::default()), expected);
    }
}

#[test]
fn an_agent_passes_only_what_it_can_open_and_fit_through() {
    let opener = Agent { opens_doors: true, ..Agent::default() };
    let breacher = Agent { breaches: true, ..Agent::default() };
    for (drawing, passes) in [(".+.", [true, false]), (".X.", [false; 2]), (".%.", [false, true])] {
        let through = |agent| drawn(drawing).connected(CORNER, Cell::new(2, 0), agent);
        assert_eq!([opener, breacher].map(through), passes, "{drawing}");
    }
    let mut nav = drawn(".......|...#...|.......|.......");
    let across = |radius| cost(&mut nav, CORNER, Cell::new(6, 0), Agent::of(radius, 32.0));
    let [narrow, wide, too_wide] = [16.0, 24.0, 40.0].map(across);
    assert!(narrow == Some(6.0) && wide > narrow && too_wide.is_none());
}

#[test]
fn a_breach_costs_what_the_agent_says_and_is_made_only_if_that_is_cheapest() {
    let mut nav = drawn(".%.|.#.|...");
    let mut across = |breach_cost| {
        let agent = Agent { breaches: true, breach_cost, ..Agent::default() };
        cost(&mut nav, CORNER, Cell::new(2, 0), agent)
    };
    assert_eq!([0, 3, 9].map(&mut across), [2.0, 5.0, 6.0].map(Some));
}

#[test]
fn a_budget_gives_up_but_a_walled_off_goal_fails_at_once() {
    let comb = |cell: Cell| cell.x == 97 || (cell.x % 2 == 1 && cell.y != cell.x % 4 * 5);
    let grid =
        Grid::from_fn(100, 20, 32.0, |cell| if comb(cell) { Tile::WALL } else { Tile::FLOOR });
    let mut nav = NavGrid::new(grid.unwrap());
    let mut ask = |x, budget| {
        let options = Search { budget, ..Search::default() };
        (nav.find_path(CORNER, Goal::Cell(Cell::new(x, 0)), &options), nav.last_work())
    };
    let (found, work) = ask(96, None);
    assert_eq!(found.name(), "found");
    assert_eq!(ask(96, Some(work)).0, found);
    assert_eq!(ask(96, Some(work - 1)).0, Route::GaveUp);
    assert!(ask(96, Some(20)).1 < 40);
    assert!(matches!(ask(98, Some(5)), (Route::Unreachable, 0..=5)));
}

#[test]
fn the_dearest_tiles_add_up_without_overflow() {
    let mut nav = NavGrid::new(Grid::from_fn(4096, 1, 32.0, |_| tile(b'$')).unwrap());
    let dearest = |_| ExtraCost::new(10_000.0).unwrap();
    let options = Search { extra_cost: Some(&dearest), near_wall_cost: true, ..Search::default() };
    let path = nav.find_path(CORNER, Goal::Cell(Cell::new(4095, 0)), &options).path();
    assert_close(path.map(|path| path.cost()), Some(4095.0 * 20_002.4));
}

#[test]
fn a_negative_or_meaningless_cost_is_refused() {
    for cost in [-0.5, f32::NAN, f32::INFINITY] {
        assert!(ExtraCost::new(cost).is_err());
        assert!(drawn(".").set_tile(CORNER, Tile { cost, ..Tile::FLOOR }).is_err());
    }
}

#[test]
fn extreme_arguments_get_an_answer() {
    let cells = [i32::MIN, -1, 0, i32::MAX].map(|far| Cell::new(far, far));
    let mut nav = drawn("...|.#.|...");
    for (from, cell) in cells.iter().flat_map(|&a| cells.map(|b| (a, b))) {
        for (reach, width) in [f64::NAN, -1.0, 0.0, 1e300].into_iter().zip([1, 255, 2, 1]) {
            let options = Search::by(Agent { width, ..Agent::default() });
            let route = nav.find_path(from, Goal::Within { cell, reach }, &options);
            assert_eq!(route.path().is_some(), reach > 1.0);
            let field = nav.flow_field(&[cell], Some(reach), &options);
            assert_eq!(field.reached_count() > 0, reach > 1.0 && cell == CORNER);
            assert_eq!(field.step_at(from), None);
            assert_eq!(
                nav.straighten_path(&[from, cell], &Search::default()).is_ok(),
                [from, cell] == [CORNER; 2]
            );
        }
    }
}

#[test]
fn a_closure_is_asked_about_each_cell_once() {
    let asked = RefCell::new(Vec::new());
    let end_only = |cell| {
        assert!(!asked.borrow().contains(&cell));
        asked.borrow_mut().push(cell);
        false
    };
    let options = Search { end_only: Some(&end_only), ..Search::default() };
    let route = drawn("..#..|..#..|.....").find_path(CORNER, Goal::Cell(Cell::new(4, 0)), &options);
    assert!(route.path().is_some() && asked.borrow().len() > 5);
}

#[test]
fn steps_are_the_legal_ones_and_a_straightened_walk_is_no_dearer() {
    Chance::cases(100, |chance| {
        let (mut nav, options) = (NavGrid::new(chance.grid()), chance.options());
        let plain = Plain::new(nav.grid(), &options);
        let Some(mut at) = nav.start_cell(chance.cell(nav.grid()), options.agent) else { return };
        let mut walk = vec![at];
        for _ in 0..60 {
            let steps: Vec<(Cell, f64)> = nav.steps(at, &options).collect();
            assert_eq!(steps.len(), square(at, 1, 1).filter_map(|to| plain.step(at, to)).count());
            steps.iter().for_each(|&(to, cost)| assert_close(Some(cost), plain.step(at, to)));
            if !steps.is_empty() {
                walk.push(chance.pick(&steps).0);
                if plain.walk(&walk).is_none() {
                    assert!(nav.straighten_path(&walk, &options).is_err());
                    walk.pop();
                }
                at = walk[walk.len() - 1];
            }
        }
        let path = nav.straighten_path(&walk, &options).unwrap();
        let cells: Vec<Cell> = path.cells().collect();
        assert_eq!((cells[0], cells[cells.len() - 1]), (walk[0], at));
        assert_close(plain.walk(&cells), Some(path.cost()));
        assert!(path.cost() <= plain.walk(&walk).unwrap() + 1e-4);
        assert!(path.corners().len() <= simplify_path(&walk).len());
    });
}

#[test]
fn a_staircase_is_straightened_to_one_turn() {
    let stairs = [(0, 0), (1, 0), (2, 1), (3, 1), (4, 2), (5, 2)].map(|(x, y)| Cell::new(x, y));
    let corners = |drawing| {
        drawn(drawing).straighten_path(&stairs, &Search::default()).unwrap().corners().to_vec()
    };
    assert_eq!(corners("......|......|......"), [stairs[0], Cell::new(2, 2), stairs[5]]);
    assert_eq!(corners("......|>.....|......"), [stairs[0], Cell::new(3, 0), stairs[5]]);
}

#[test]
fn the_nearest_open_cell_is_truly_the_nearest() {
    Chance::cases(200, |chance| {
        let nav = NavGrid::new(chance.grid());
        let from = chance.cell(nav.grid()).offset(-6, 3);
        let (radius, rarity) = (chance.pick(&[0.0, 2.5, 7.0, 1e9]), chance.pick(&[1, 23, 101]));
        let filter = |cell: Cell| (cell.x * 13 + cell.y * 29) % rarity == 0;
        let open = nav.grid().cells().filter(|&cell| !nav.grid().tile(cell).is_solid());
        let expected = open
            .filter(|&cell| filter(cell) && distance(cell, from) <= radius)
            .min_by_key(|&cell| distance(cell, from).to_bits());
        assert_eq!(nav.nearest_open(from, radius, filter), expected);
    });
}
