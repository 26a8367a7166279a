//! Searches, fills and fields over terrain, paces and links cost what a plain Dijkstra's search
//! says, also after edits and after a grid is restored, and links add little work.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

use npcsim::map::{Cell, Grid, Link, Terrain, Tile, TileKind};
use npcsim::nav::{Agent, ExtraCost, Goal, LinkId, NavGrid, Search};

struct Dice(u64);

impl Dice {
    fn below(&mut self, bound: u32) -> u32 {
        self.0 =
            self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) as u32 % bound
    }

    fn cell(&mut self, grid: &Grid) -> Cell {
        Cell::new(self.below(grid.width()) as i32, self.below(grid.height()) as i32)
    }

    /// Most are floor if `rarity` is high.
    fn tile(&mut self, rarity: u32, fastest: f32) -> Tile {
        match self.below(rarity) {
            0..=2 => Tile::WALL,
            3 => Tile { name: "water".into(), ..Tile::WALL },
            4 => Tile { name: "grass".into(), cost: 0.5, ..Tile::FLOOR },
            5 => Tile { pace: 0.5, ..Tile::FLOOR },
            6 => Tile { pace: fastest, ..Tile::FLOOR },
            7 => Tile { end_only: true, ..Tile::FLOOR },
            _ => Tile::FLOOR,
        }
    }

    fn link(&mut self, grid: &Grid) -> Link {
        Link {
            both_ways: self.below(2) == 0,
            seconds: self.below(3) as f32,
            kind: ["", "stairs"][self.below(2) as usize].into(),
            ..Link::new(grid.centre(self.cell(grid)), grid.centre(self.cell(grid)))
        }
    }
}

/// A terrain as plain data: each kind with its cost, or with none if it is barred.
type Rules = &'static [(&'static str, Option<f32>)];

const TERRAINS: [Rules; 4] = [
    &[],
    &[("water", Some(0.0)), ("stairs", None)],
    &[("grass", None), ("stairs", Some(3.0))],
    &[("wall", Some(2.0)), ("floor", Some(1.0)), ("grass", Some(0.0))],
];

/// The steps from a cell for an agent one cell wide at 64 px/s, from the tiles and links alone.
fn plain_steps(nav: &NavGrid, rules: Rules, fastest: f64, from: Cell) -> Vec<(Cell, f64)> {
    let grid = nav.grid();
    let rule = |kind| rules.iter().find(|rule| rule.0 == kind).map(|rule| rule.1);
    let entering = |cell| {
        let tile = grid.tile(cell);
        let cost = rule(tile.kind_name()).unwrap_or((!tile.is_solid()).then_some(tile.cost))?;
        grid.contains(cell).then(|| f64::from(cost + 1.0 / tile.pace) - 1.0 / fastest)
    };
    let is_open = |cell| entering(cell).is_some() && !grid.tile(cell).end_only;
    let mut steps = Vec::new();
    for (dx, dy) in (0..9).map(|n| (n % 3 - 1, n / 3 - 1)).filter(|&step| step != (0, 0)) {
        if dx * dy == 0 || (is_open(from.offset(dx, 0)) && is_open(from.offset(0, dy))) {
            let (to, length) = (from.offset(dx, dy), f64::from(dx * dx + dy * dy).sqrt());
            steps.extend(entering(to).map(|cost| (to, length / fastest + cost)));
        }
    }
    for (_, link) in nav.links() {
        let [a, b] = [link.from, link.to].map(|end| grid.cell_at(end));
        let to = if a == from { b } else { a };
        if (a == from || (b == from && link.both_ways))
            && is_open(a)
            && is_open(b)
            && let Some(price) = link.kind.get().and_then(rule).unwrap_or(Some(0.0))
        {
            steps.push((to, f64::from(2.0 * link.seconds + price) + entering(to).unwrap()));
        }
    }
    steps
}

fn dijkstra(from: Cell, mut steps: impl FnMut(Cell) -> Vec<(Cell, f64)>) -> BTreeMap<Cell, f64> {
    let (mut costs, mut open) = (BTreeMap::new(), BinaryHeap::from([Reverse((0, from))]));
    while let Some(Reverse((bits, cell))) = open.pop() {
        let cost = f64::from_bits(bits);
        if costs.contains_key(&cell) {
            continue;
        }
        costs.insert(cell, cost);
        open.extend(
            steps(cell).into_iter().map(|(to, step)| Reverse(((cost + step).to_bits(), to))),
        );
    }
    costs
}

#[track_caller]
fn assert_same(found: Option<f64>, plain: Option<f64>, case: &str) {
    let is_near = found.zip(plain).is_some_and(|(a, b)| (a - b).abs() < 0.005);
    assert!(is_near || (found, plain) == (None, None), "{case}: {found:?}, not {plain:?}");
}

fn compare(nav: &mut NavGrid, dice: &mut Dice, seed: u64) {
    let (rules, width) = (TERRAINS[dice.below(4) as usize], 1 + u8::from(dice.below(4) == 0));
    let terrain = rules.iter().fold(Terrain::PLAIN, |terrain, &(kind, cost)| match cost {
        Some(cost) => terrain.with_cost(kind, cost).unwrap(),
        None => terrain.with_barred(kind),
    });
    let agent = Agent { terrain, width, ..Agent::default() }.at_speed(64.0);
    let free = |_| ExtraCost::NONE;
    let search = Search { extra_cost: (dice.below(4) == 0).then_some(&free), ..Search::by(agent) };
    let grid = nav.grid().clone();
    let Some(from) = nav.start_cell(dice.cell(&grid), agent) else { return };
    let fastest = grid.cells().map(|cell| f64::from(grid.tile(cell).pace)).fold(1.0, f64::max);
    let under = |cell: Cell| {
        (0..4).map(move |n| cell.offset(n % 2, n / 2)).take(usize::from(width * width))
    };
    let is_end = |cell| under(cell).any(|it| grid.tile(it).end_only);
    let steps = |nav: &mut NavGrid, cell| match width {
        _ if cell != from && is_end(cell) => Vec::new(),
        1 => plain_steps(nav, rules, fastest, cell),
        _ => nav.steps(cell, &search).collect(),
    };
    let plain = dijkstra(from, |cell| steps(nav, cell));
    let fill = nav.flood_fill(from, None, &search);
    grid.cells().for_each(|cell| {
        assert_same(fill.cost_at(cell), plain.get(&cell).copied(), &format!("seed {seed}, fill"));
    });
    for _ in 0..6 {
        let to = dice.cell(&grid);
        // A wide agent need only cover a goal that it cannot stand on.
        if width > 1 && (nav.start_cell(to, agent) != Some(to) || is_end(to)) {
            continue;
        }
        let (best, case) = (plain.get(&to).copied(), format!("seed {seed}, {from:?} to {to:?}"));
        let path = nav.find_path(from, Goal::Cell(to), &search).path();
        assert_same(path.as_ref().map(|path| path.cost()), best, &case);
        assert_eq!(nav.connected(from, to, agent), best.is_some(), "{case}");
        let custom = Goal::Custom { test: &|cell| cell == to, estimate: None };
        assert_same(nav.find_path(from, custom, &search).path().map(|it| it.cost()), best, &case);
        let is_near = |cell: &Cell| (cell.x - to.x).pow(2) + (cell.y - to.y).pow(2) <= 4;
        let nearest = plain.iter().filter(|it| is_near(it.0)).map(|it| *it.1).reduce(f64::min);
        let within = nav.find_path(from, Goal::Within { cell: to, reach: 2.0 }, &search).path();
        assert_same(within.map(|it| it.cost()), nearest, &format!("{case}, within 2"));
        let field = nav.flow_field(&[to], None, &search);
        assert_same(field.cost_at(from), best, &format!("{case}, field"));
        let Some(path) = path else { continue };
        let straight = nav.straighten_path(path.corners(), &search).unwrap();
        for cells in [path.cells().collect(), field.follow_field(from), straight.cells().collect()]
        {
            let step = |pair: &[Cell]| {
                let all = steps(nav, pair[0]).into_iter().filter(|step| step.0 == pair[1]);
                all.map(|step| step.1).fold(f64::INFINITY, f64::min)
            };
            assert_eq!((cells[0], cells[cells.len() - 1]), (from, to), "{case}");
            assert_same(Some(cells.windows(2).map(step).sum()), best, &format!("{case}, steps"));
        }
    }
}

#[test]
fn searches_fills_and_fields_match_dijkstra_through_edits() {
    for seed in 0..60 {
        let mut dice = Dice(seed);
        let (rarity, fastest) =
            ([10, 24, 200][seed as usize % 3], if seed % 5 == 0 { 2.0 } else { 1.0 });
        let (width, height) = (6 + dice.below(36), 4 + dice.below(24));
        let grid = Grid::from_fn(width, height, 32.0, |_| dice.tile(rarity, fastest)).unwrap();
        let mut nav = NavGrid::new(grid.clone());
        for _ in 0..5 {
            for _ in 0..dice.below(6) {
                _ = nav.add_link(dice.link(&grid));
            }
            compare(&mut nav, &mut dice, seed);
            let doomed = nav.links().nth(dice.below(6) as usize);
            if let Some((id, link)) = doomed {
                assert_eq!(nav.remove_link(id), Some(link));
            }
            for _ in 0..dice.below(5) {
                nav.set_tile(dice.cell(&grid), dice.tile(12, fastest)).unwrap();
            }
        }
        let mut restored = NavGrid::restore(grid.clone(), &nav.edits()).unwrap();
        let (from, goal) = (dice.cell(&grid), Goal::Cell(dice.cell(&grid)));
        let [old, new] = [&mut nav, &mut restored]
            .map(|nav| (nav.find_path(from, goal, &Search::default()), nav.last_work()));
        assert_eq!(old, new, "seed {seed}");
        compare(&mut restored, &mut dice, seed);
    }
}

#[test]
fn a_hundred_links_among_pillars_at_most_double_the_work() {
    check_work(|dice, _| dice.below(10) == 0);
}

#[test]
fn a_hundred_links_among_rooms_at_most_double_the_work() {
    check_work(|dice, Cell { x, y }| (x % 16 == 0 || y % 16 == 0) && dice.below(12) > 0);
}

#[test]
fn a_hundred_links_in_a_maze_at_most_double_the_work() {
    check_work(|_, Cell { x, y }| {
        let opens_left =
            y < 8 || (x >= 8 && Dice(((x / 8 * 977 + y / 8) as u64).pow(2)).below(2) == 0);
        if opens_left { y % 8 == 0 } else { x % 8 == 0 }
    });
}

#[test]
fn a_hundred_links_on_open_ground_at_most_double_the_work() {
    check_work(|_, _| false);
}

/// Enough links that no end's distances cover the map, among walls and doors that come and go.
#[test]
fn paths_through_many_links_cost_what_a_fill_says_and_their_work_has_no_history() {
    for seed in 0..12 {
        let mut dice = Dice(seed);
        let rarity = [9, 30, 5000][seed as usize % 3];
        let grid = Grid::from_fn(70, 60, 32.0, |_| dice.tile(rarity, 1.0)).unwrap();
        let mut nav = NavGrid::new(grid.clone());
        for round in 0..6 {
            for _ in 0..dice.below(30) {
                _ = nav.add_link(dice.link(&grid));
            }
            let (doomed, link) = nav.links().last().unwrap_or((LinkId(1), dice.link(&grid)));
            nav.remove_link(LinkId(1 + dice.below(doomed.0)));
            let end = grid.cell_at(link.to);
            let door = [Tile::of(TileKind::ClosedDoor), grid.tile(end)];
            nav.set_tile(end, door[round % 2]).unwrap();
            let mut fresh = NavGrid::restore(grid.clone(), &nav.edits()).unwrap();
            let agent = Agent { width: 1 + u8::from(seed % 4 == 3), ..Agent::default() };
            let search = Search::by(agent.at_speed([100.0, 100.0, 37.0][round % 3]));
            let from = dice.cell(&grid);
            let fill = nav.flood_fill(from, None, &search);
            let goals: Vec<(Cell, f64)> = fill.iter().collect();
            for &(to, cost) in goals.iter().step_by(goals.len() / 25 + 1) {
                let [old, new] = [&mut nav, &mut fresh]
                    .map(|nav| (nav.find_path(from, Goal::Cell(to), &search), nav.last_work()));
                assert_eq!(old, new, "seed {seed}");
                let path = old.0.path().unwrap();
                let again = nav.straighten_path(path.corners(), &search).unwrap();
                assert_same(Some(again.cost()), Some(path.cost()), &format!("seed {seed}, steps"));
                if agent.width == 1 || !grid.tile(to).end_only && path.corners().last() == Some(&to)
                {
                    assert_same(Some(path.cost()), Some(cost), &format!("seed {seed}, {to:?}"));
                }
            }
        }
    }
}

#[test]
fn many_tiles_set_at_once_give_the_grid_that_would_be_loaded_with_them() {
    for seed in 0..8 {
        let mut dice = Dice(seed);
        let grid = Grid::from_fn(140, 70, 32.0, |_| dice.tile(400, 1.0)).unwrap();
        let search = Search::by(Agent { width: 1 + seed as u8 % 2, ..Agent::default() });
        let mut nav = NavGrid::new(grid.clone());
        nav.prepare(&search);
        let (corner, tile) = (dice.cell(&grid), [Tile::WALL, Tile::FLOOR][seed as usize / 4]);
        let block = grid.cells().filter(|it| it.x.abs_diff(corner.x) < 40 && it.y < corner.y);
        let mut tiles: Vec<(Cell, Tile)> = block.map(|cell| (cell, tile)).collect();
        tiles.extend((0..40).map(|_| (dice.cell(&grid), dice.tile(10, 1.0))));
        nav.set_tiles(tiles.iter().copied()).unwrap();
        let last: BTreeMap<Cell, Tile> = tiles.into_iter().collect();
        let tile = |cell| last.get(&cell).copied().unwrap_or(grid.tile(cell));
        let mut loaded = NavGrid::new(Grid::from_fn(140, 70, 32.0, tile).unwrap());
        let from = dice.cell(&grid);
        let [ours, theirs] = [&mut nav, &mut loaded].map(|nav| {
            let fill = nav.flood_fill(from, None, &search);
            let of =
                |it| (nav.clearance(it), fill.cost_at(it), nav.connected(from, it, search.agent));
            (grid.cells().map(of).collect::<Vec<_>>(), fill.work())
        });
        assert!(ours == theirs, "seed {seed}");
    }
    let mut nav = NavGrid::new(Grid::new(4, 4, 32.0).unwrap());
    assert!(nav.set_tiles([(Cell::new(1, 1), Tile::WALL), (Cell::new(9, 1), Tile::WALL)]).is_err());
    assert!(!nav.connected(Cell::new(0, 0), Cell::new(1, 1), Agent::default()));
}

fn check_work(is_wall: fn(&mut Dice, Cell) -> bool) {
    let mut dice = Dice(1);
    let tile = |cell| if is_wall(&mut dice, cell) { Tile::WALL } else { Tile::FLOOR };
    let grid = Grid::from_fn(512, 512, 32.0, tile).unwrap();
    let mut nav = NavGrid::new(grid.clone());
    let queries: Vec<_> = (0..40).map(|_| (dice.cell(&grid), dice.cell(&grid))).collect();
    let work = |nav: &mut NavGrid| -> u32 {
        let one = |&(from, to)| {
            nav.find_path(from, Goal::Cell(to), &Search::default());
            nav.last_work()
        };
        queries.iter().map(one).sum()
    };
    let without = work(&mut nav);
    while nav.links().len() < 100 {
        _ = nav.add_link(dice.link(&grid));
    }
    let with = work(&mut nav);
    assert!(with <= 2 * without, "{with} against {without}");
}
