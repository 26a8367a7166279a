//! A way in stretches is legal, arrives, costs little more than the cheapest, and depends only on the
//! map as it is now.

use super::{Chance, distance, tile};
use crate::map::{Cell, Grid, Link, Tile};
use crate::nav::{Agent, Goal, NavGrid, Noise, Search, upkeep};

impl Chance {
    /// Lanes one cell wide, with one way between any two cells. `side` is odd.
    fn maze(&mut self, side: u32) -> Grid {
        let mut grid = Grid::from_fn(side, side, 32.0, |_| Tile::WALL).unwrap();
        let mut trail = vec![Cell::new(1, 1)];
        while let Some(&at) = trail.last() {
            grid.set(at, Tile::FLOOR).unwrap();
            let is_new = |cell| grid.contains(cell) && grid.tile(cell).is_solid();
            let ways = [(1, 0), (-1, 0), (0, 1), (0, -1)].into_iter();
            let ways: Vec<_> = ways.filter(|(x, y)| is_new(at.offset(2 * x, 2 * y))).collect();
            if ways.is_empty() {
                trail.pop();
            } else {
                let (x, y) = self.pick(&ways);
                grid.set(at.offset(x, y), Tile::FLOOR).unwrap();
                trail.push(at.offset(2 * x, 2 * y));
            }
        }
        grid
    }

    /// Specks of every sort, or a maze with holes and specks, and perhaps links.
    fn large_map(&mut self) -> NavGrid {
        let is_maze = self.below(2) == 0;
        let mut grid = if is_maze { self.maze(201) } else { Grid::new(330, 210, 32.0).unwrap() };
        let symbols = self.pick(&[".#", ".###19", "..###+/%Xo>12h$"]).as_bytes();
        for _ in 0..if is_maze { 600 } else { self.pick(&[3_000, 25_000]) } {
            grid.set(self.cell(&grid), tile(self.pick(symbols))).unwrap();
        }
        let mut nav = NavGrid::new(grid);
        for _ in 0..self.pick(&[0, 0, 30]) {
            self.link(&mut nav);
        }
        nav
    }

    fn link(&mut self, nav: &mut NavGrid) {
        let [from, to] = [(); 2].map(|()| nav.grid().centre(self.cell(nav.grid())));
        let both_ways = self.below(2) == 0;
        // One with an end in a wall is refused.
        _ = nav.add_link(Link {
            both_ways,
            seconds: self.pick(&[0.0, 9.0]),
            ..Link::new(from, to)
        });
    }

    fn connected_pair(&mut self, nav: &mut NavGrid, agent: Agent) -> Option<(Cell, Cell)> {
        (0..100).find_map(|_| {
            let (from, to) = (self.cell(nav.grid()), self.cell(nav.grid()));
            let is_apart = distance(from, to) > 4.0;
            (is_apart && nav.fits(from, agent) && nav.connected(from, to, agent))
                .then_some((from, to))
        })
    }
}

/// Every cell of the way, and its cost. `meddle` is called after each stretch.
fn walk(
    nav: &mut NavGrid,
    (from, to): (Cell, Cell),
    agent: Agent,
    mut meddle: impl FnMut(&mut NavGrid),
) -> (Vec<Cell>, f64) {
    let (mut cells, mut cost, mut itinerary) = (vec![from], 0.0, None);
    for _ in 0..2_000 {
        let at = cells[cells.len() - 1];
        let stretch = nav.find_stretch(at, to, agent, itinerary.as_ref()).unwrap();
        assert_eq!(stretch.path.corners()[0], at);
        for cell in stretch.path.cells().skip(1) {
            let steps = nav.steps(cells[cells.len() - 1], &Search::by(agent));
            cost += steps.filter(|it| it.0 == cell).map(|it| it.1).reduce(f64::min).unwrap();
            cells.push(cell);
        }
        if stretch.beyond.is_none() {
            return (cells, cost);
        }
        itinerary = Some(stretch.itinerary);
        meddle(nav);
    }
    panic!("it never gets from {from:?} to {to:?}");
}

#[test]
fn stretches_through_a_maze_enter_no_dead_end() {
    Chance::cases(2, |chance| {
        let (mut nav, agent) = (NavGrid::new(chance.maze(301)), Agent::default());
        for _ in 0..5 {
            let (from, to) = chance.connected_pair(&mut nav, agent).unwrap();
            let only = nav.find_path(from, Goal::Cell(to), &Search::by(agent)).path().unwrap();
            let (cells, _) =
                walk(&mut nav, (from, to), agent, |nav| assert!(nav.last_work() < 4_000));
            assert!(cells.into_iter().eq(only.cells()));
        }
    });
}

#[test]
fn stretches_are_legal_and_arrive_for_little_more_than_the_least_cost() {
    Chance::cases(10, |chance| {
        let (mut nav, agent) = (chance.large_map(), chance.agent());
        let mut ratios = Vec::new();
        for _ in 0..8 {
            let Some((from, to)) = chance.connected_pair(&mut nav, agent) else { continue };
            let best = nav.find_path(from, Goal::Cell(to), &Search::by(agent)).path().unwrap();
            let (cells, cost) = walk(&mut nav, (from, to), agent, |_| {});
            assert!(distance(cells[cells.len() - 1], to) <= 0.75 * f64::from(agent.width.max(1)));
            ratios.push((cost + 30.0) / (best.cost() + 30.0));
        }
        ratios.sort_by(f64::total_cmp);
        assert!(ratios.get(ratios.len() / 2).is_none_or(|&median| median < 1.2), "{ratios:?}");
    });
}

#[test]
fn an_edited_grid_gives_the_same_stretches_as_a_fresh_one_for_the_same_work() {
    Chance::cases(6, |chance| {
        let (mut nav, agent) = (chance.large_map(), chance.agent());
        for _ in 0..3 {
            nav.find_stretch(Cell::new(1, 1), Cell::new(9, 9), agent, None);
            for _ in 0..chance.pick(&[1, 40]) {
                let Cell { x, y } = chance.cell(nav.grid());
                let cell = Cell::new(chance.pick(&[x, x / 32 * 32]), y);
                nav.set_tile(cell, tile(chance.pick(b"..#+9>"))).unwrap();
            }
            chance.link(&mut nav);
            let oldest = nav.links().next().filter(|_| chance.below(2) == 0);
            oldest.and_then(|(id, _)| nav.remove_link(id));
            let mut fresh = NavGrid::restore(nav.grid().clone(), &nav.edits()).unwrap();
            for _ in 0..20 {
                let (from, to) = (chance.cell(nav.grid()), chance.cell(nav.grid()));
                let [ours, theirs] = [&mut nav, &mut fresh]
                    .map(|nav| (nav.find_stretch(from, to, agent, None), nav.last_work()));
                assert_eq!(ours, theirs);
            }
        }
    });
}

#[test]
fn a_walk_arrives_though_the_map_changes_after_each_stretch() {
    Chance::cases(6, |chance| {
        let (mut nav, agent) = (chance.large_map(), Agent::default());
        let Some(ends) = chance.connected_pair(&mut nav, agent) else { return };
        let (cells, _) = walk(&mut nav, ends, agent, |nav| {
            let cell = chance.cell(nav.grid());
            nav.set_tile(cell, Tile { cost: 7.0, ..nav.grid().tile(cell) }).unwrap();
        });
        assert_eq!(cells.last(), Some(&ends.1));
    });
}

#[test]
fn stretches_go_round_by_a_far_bridge_and_cross_very_costly_ground_only_if_they_must() {
    let lava = |Cell { x, y }| tile(if (200..203).contains(&x) && y > 2 { b'$' } else { b'.' });
    let mut nav = NavGrid::new(Grid::from_fn(400, 400, 32.0, lava).unwrap());
    let (ends, agent) = ((Cell::new(150, 390), Cell::new(250, 390)), Agent::default());
    assert!(walk(&mut nav, ends, agent, |_| {}).1 < 1_000.0);
    nav.set_tiles((0..3).map(|y| (Cell::new(201, y), Tile::WALL))).unwrap();
    assert!(walk(&mut nav, ends, agent, |nav| assert!(nav.last_work() < 100_000)).1 < 31_000.0);
}

#[test]
fn an_edit_makes_little_of_the_hierarchy_again() {
    let mut nav = NavGrid::new(Grid::new(512, 512, 32.0).unwrap());
    let find = |nav: &mut NavGrid| {
        _ = nav.find_stretch(Cell::new(1, 1), Cell::new(500, 9), Agent::default(), None)
    };
    find(&mut nav);
    nav.set_tile(Cell::new(80, 80), Tile::WALL).unwrap();
    assert!(upkeep::during(|| find(&mut nav)) < 8_000);
}

#[test]
fn the_nearest_reachable_cell_to_a_far_goal_is_found_without_reading_all_between() {
    let wall = |Cell { x, y }| if x == 20 + y / 9 { Tile::WALL } else { Tile::FLOOR };
    let mut nav = NavGrid::new(Grid::from_fn(700, 500, 32.0, wall).unwrap());
    for to in [Cell::new(690, 250), Cell::new(80, 3), Cell::new(300, 900)] {
        let found = nav.nearest_reachable(Cell::new(1, 1), to, Agent::default());
        assert!(nav.last_work() < 20_000);
        let reached = nav.grid().cells().filter(|cell| cell.x < 20 + cell.y / 9);
        assert_eq!(found, reached.min_by(|a, b| distance(*a, to).total_cmp(&distance(*b, to))));
    }
}

#[test]
fn a_noise_on_a_large_map_goes_as_far_as_on_a_small_one_and_builds_no_table_of_it_all() {
    let ground = |Cell { x, y }| if (x * 7 + y * y) % 5 == 0 { Tile::WALL } else { Tile::FLOOR };
    for source in [Cell::new(3, 4), Cell::new(60, 55), Cell::new(61, 55)] {
        let [small, large] = [100, 400].map(|side| {
            let mut nav = NavGrid::new(Grid::from_fn(side, side, 32.0, ground).unwrap());
            let mut noise = Noise::new(nav.grid().centre(source), 400.0, 32.0);
            let points = (0..6400).map(|it| nav.grid().centre(Cell::new(it % 80, it / 80)));
            let (points, mut heard): (Vec<_>, Vec<_>) = (points.collect(), Vec::new());
            let built = upkeep::during(|| {
                heard.extend(points.iter().map(|&it| noise.distance_to(it, &mut nav)))
            });
            (heard, built)
        });
        assert!(small.0 == large.0 && large.1 < 10_000);
    }
}
