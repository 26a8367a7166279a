//! Open ground as a graph whose vertices each have room for one body.
//!
//! The vertices lie where chosen rows and columns of cells cross. These are at least a body's width
//! apart, so one that moves along an edge touches nobody on another vertex. For bodies no wider than
//! a cell, every cell is a vertex.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::solver::{Neighbours, Vertex, distances};
use crate::map::{Cell, Grid};
use crate::math::Vec2;

const STEPS: [(i32, i32); 4] = [(1, 0), (0, 1), (-1, 0), (0, -1)];

/// The most cells that are looked at, which bounds the work for wide bodies.
const MOST_CELLS: usize = 1 << 13;

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Lattice {
    /// By vertex: the point at which a body stands, and the edges.
    pub points: Vec<Vec2>,
    pub graph: Arc<[Neighbours]>,
    /// The least distance between two vertices, in px.
    pub pitch: f32,
    /// The chosen columns and rows in order, each with its place in px.
    lines: [Vec<(i32, f32)>; 2],
    /// Sorted.
    vertices: Vec<(Cell, Vertex)>,
}

impl Lattice {
    /// The nearest `size` vertices to `start`, for bodies up to `width` cells wide. `point` is where
    /// such a body stands on a cell that `is_open`.
    pub fn new(
        grid: &Grid,
        (start, size): (Cell, usize),
        width: u8,
        point: impl Fn(Cell) -> Vec2,
        is_open: impl FnMut(Cell) -> bool,
    ) -> Self {
        let width = usize::from(width);
        let (region, open) = flood(start, (size * width * width).min(MOST_CELLS), is_open);
        let lines = [0, 1].map(|axis| {
            let place = |line| (line, <[f32; 2]>::from(point(Cell::new(line, line)))[axis]);
            choose_lines(&region, &open, axis, width).into_iter().map(place).collect::<Vec<_>>()
        });
        let is_crossing = |cell: &Cell| {
            let is_on = |(lines, at): (&Vec<(i32, f32)>, i32)| {
                lines.binary_search_by_key(&at, |line| line.0).is_ok()
            };
            lines.iter().zip([cell.x, cell.y]).all(is_on)
        };
        let mut cells = Vec::from_iter(region.iter().copied().find(is_crossing));
        let mut vertices = FxHashMap::from_iter(cells.iter().map(|&cell| (cell, 0)));
        let mut graph = Vec::new();
        while let Some(&cell) = cells.get(graph.len()) {
            let mut neighbours = Neighbours::new();
            for (x, y) in STEPS {
                let ray = (1..).map(|count| cell.offset(x * count, y * count));
                let Some(next) = ray.take_while(|it| open.contains(it)).find(is_crossing) else {
                    continue;
                };
                if cells.len() < size && !vertices.contains_key(&next) {
                    vertices.insert(next, cells.len() as Vertex);
                    cells.push(next);
                }
                neighbours.extend(vertices.get(&next).copied());
            }
            graph.push(neighbours);
        }
        let points = cells.iter().copied().map(point).collect();
        let mut vertices = Vec::from_iter(cells.into_iter().zip(0..));
        vertices.sort_unstable();
        Self {
            points,
            graph: graph.into(),
            pitch: width as f32 * grid.cell_size(),
            lines,
            vertices,
        }
    }

    pub fn len(&self) -> usize {
        self.points.len()
    }

    /// Whether a loaded one names only vertices that it has.
    pub fn is_valid(&self) -> bool {
        let mut named = self.graph.iter().flatten().chain(self.vertices.iter().map(|it| &it.1));
        self.graph.len() == self.len() && named.all(|&it| usize::from(it) < self.len())
    }

    pub fn point(&self, vertex: Vertex) -> Vec2 {
        self.points[usize::from(vertex)]
    }

    /// The vertices on a shortest way from one to another, without those two.
    pub fn between(&self, from: Vertex, to: Vertex) -> Vec<Vertex> {
        if from == to {
            return Vec::new();
        }
        let left = distances(&self.graph, to, |_| true);
        let onward = |&at: &Vertex| {
            let ways = self.graph[usize::from(at)].iter().copied();
            ways.min_by_key(|&it| left[usize::from(it)]).filter(|&next| next != to)
        };
        std::iter::successors(onward(&from), onward).collect()
    }

    /// The nearest of the vertices round a point, of those whose own point `is_joined` to it.
    pub fn vertex_near(&self, at: Vec2, is_joined: impl Fn(Vec2) -> bool) -> Option<Vertex> {
        let [columns, rows] = [(&self.lines[0], at.x), (&self.lines[1], at.y)].map(|(all, at)| {
            let first = all.partition_point(|line| line.1 <= at - self.pitch);
            &all[first..all.partition_point(|line| line.1 < at + self.pitch).max(first)]
        });
        let cells = rows.iter().flat_map(|y| columns.iter().map(|x| Cell::new(x.0, y.0)));
        let gap = |&vertex: &Vertex| self.point(vertex).distance_squared(at);
        cells
            .filter_map(|cell| self.vertices.binary_search_by_key(&cell, |it| it.0).ok())
            .map(|index| self.vertices[index].1)
            .filter(|&vertex| is_joined(self.point(vertex)))
            .min_by(|a, b| gap(a).total_cmp(&gap(b)))
    }
}

/// The nearest `count` open cells, nearest first and as a set.
fn flood(
    start: Cell,
    count: usize,
    mut is_open: impl FnMut(Cell) -> bool,
) -> (Vec<Cell>, FxHashSet<Cell>) {
    let (mut region, mut open, mut done) = (vec![start], FxHashSet::from_iter([start]), 0);
    while let Some(&cell) = region.get(done) {
        for next in STEPS.map(|(x, y)| cell.offset(x, y)) {
            if region.len() < count && !open.contains(&next) && is_open(next) {
                open.insert(next);
                region.push(next);
            }
        }
        done += 1;
    }
    (region, open)
}

/// The columns (`axis` 0) or rows, at least `width` apart, that are worth most together. A cell is
/// worth more the narrower the ground is there, and the nearer it is, so they run along the lanes.
fn choose_lines(region: &[Cell], open: &FxHashSet<Cell>, axis: usize, width: usize) -> Vec<i32> {
    let line = |cell: &Cell| [cell.x, cell.y][axis];
    let first = region.iter().map(line).min().unwrap_or(0);
    let count = region.iter().map(|cell| (line(cell) - first) as usize + 1).max().unwrap_or(0);
    let along =
        |cell: Cell, by: i32| if axis == 0 { cell.offset(by, 0) } else { cell.offset(0, by) };
    let mut worth = vec![0.0; count];
    for (rank, &cell) in region.iter().enumerate() {
        if !open.contains(&along(cell, -1)) {
            let run = (0..).take_while(|&by| open.contains(&along(cell, by))).count();
            let each = 1.0 / (run * run * (rank + 16 * width * width)) as f64;
            worth[(line(&cell) - first) as usize..][..run].iter_mut().for_each(|it| *it += each);
        }
    }
    // The most that the lines from each one on can be worth.
    let mut best = vec![0.0_f64; count + width];
    for index in (0..count).rev() {
        best[index] = best[index + 1].max(worth[index] + best[index + width]);
    }
    let (mut chosen, mut index) = (Vec::new(), 0);
    while index < count {
        let is_taken = best[index] == worth[index] + best[index + width];
        chosen.extend(is_taken.then_some(first + index as i32));
        index += if is_taken { width } else { 1 };
    }
    chosen
}
