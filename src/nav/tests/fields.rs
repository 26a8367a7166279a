//! Fills and flow fields cost what Dijkstra says, and stay within their bounds.

use super::plain::Plain;
use super::{Chance, assert_close, drawn};
use crate::map::{Cell, Grid};
use crate::nav::{FlowField, NavGrid, Search};

/// Makes a random fill and a random field, and holds each against Dijkstra.
pub fn check_fields(nav: &mut NavGrid, options: &Search<'_>, chance: &mut Chance) {
    let plain = Plain::new(nav.grid(), options);
    let max_cost = chance.pick(&[None, None, Some(0.0), Some(3.0), Some(11.5)]);
    let bounded = |seeds: &[Cell], inward| {
        let mut costs = plain.costs(seeds, inward);
        costs.retain(|_, cost| max_cost.is_none_or(|max| *cost <= max + 1e-6));
        costs
    };

    let from = chance.cell(nav.grid());
    let fill = nav.flood_fill(from, max_cost, options);
    let expected = bounded(nav.start_cell(from, options.agent).as_slice(), false);
    assert_eq!((fill.reached_count(), fill.iter().len()), (expected.len(), expected.len()));
    assert!(fill.iter().is_sorted_by(|a, b| a.1 <= b.1));
    fill.iter().for_each(|(cell, cost)| assert_close(Some(cost), expected.get(&cell).copied()));
    nav.grid().cells().for_each(|at| assert_close(fill.cost_at(at), expected.get(&at).copied()));

    let goals: Vec<Cell> = (0..=chance.below(3)).map(|_| chance.cell(nav.grid())).collect();
    let field = nav.flow_field(&goals, max_cost, options);
    let seeds: Vec<Cell> =
        goals.iter().flat_map(|&goal| plain.arrivals(nav.grid(), goal)).collect();
    let expected = bounded(&seeds, true);
    assert_eq!(field.reached_count(), expected.len());
    nav.grid().cells().for_each(|at| assert_close(field.cost_at(at), expected.get(&at).copied()));
    for _ in 0..8 {
        let from = chance.cell(nav.grid());
        let way = field.follow_field(from);
        assert!(way.last().is_none_or(|end| way[0] == from && seeds.contains(end)));
        assert_close(plain.walk(&way).filter(|_| !way.is_empty()), field.cost_at(from));
    }
}

#[test]
fn fills_and_fields_on_random_maps_agree_with_dijkstra() {
    Chance::cases(80, |chance| {
        let (mut nav, options) = (NavGrid::new(chance.grid()), chance.options());
        check_fields(&mut nav, &options, chance);
    });
}

#[test]
fn a_bounded_field_does_only_the_work_and_takes_only_the_space_of_its_bound() {
    let mut nav = NavGrid::new(Grid::new(300, 300, 32.0).unwrap());
    let field = nav.flow_field(&[Cell::new(150, 150)], Some(2_f64.sqrt()), &Search::default());
    assert!(field.reached_count() == 9 && field.work() < 20 && field.work() == nav.last_work());
    assert!(postcard::to_stdvec(&field).unwrap().len() < 200);
}

#[test]
fn a_fill_that_gives_up_is_exact_as_far_as_it_got() {
    let (mut nav, from) = (drawn("..9.....|.#9#....|........|........"), Cell::new(0, 0));
    let whole = nav.flood_fill(from, None, &Search::default());
    let part = nav.flood_fill(from, None, &Search { budget: Some(10), ..Search::default() });
    assert!(part.gave_up() && !whole.gave_up() && part.reached_count() < 20);
    assert!(part.iter().eq(whole.iter().take(part.reached_count())));
}

#[test]
fn a_saved_field_is_the_same_and_a_damaged_one_is_refused_or_harmless() {
    let mut nav = drawn("..9.|.#>.|....");
    let field = nav.flow_field(&[Cell::new(3, 0)], None, &Search::default());
    let bytes = postcard::to_stdvec(&field).unwrap();
    let ways = |field: &FlowField| -> Vec<_> {
        nav.grid().cells().map(|cell| (field.follow_field(cell), field.cost_at(cell))).collect()
    };
    assert_eq!(ways(&postcard::from_bytes(&bytes).unwrap()), ways(&field));
    for (place, flip) in (0..bytes.len()).flat_map(|place| [(place, 0x11), (place, 0xFF)]) {
        let mut damaged = bytes.clone();
        damaged[place] ^= flip;
        if let Ok(field) = postcard::from_bytes(&damaged) {
            assert!(ways(&field).iter().all(|(way, _)| way.len() <= 64));
        }
    }
}
