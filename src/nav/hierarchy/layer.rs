//! What a level of the hierarchy is made from: the cells, or the level below it.

use crate::map::Cell;
use crate::nav::cost::{self, STRAIGHT};
use crate::nav::direction::Dir;
use crate::nav::tables::step_table::StepTable;
use crate::nav::window::Window;

/// The hierarchy's unit of cost, in a path's units: about 1/32 of a straight step.
pub(super) const UNIT: u64 = STRAIGHT / 32;

/// A cell or a cluster. A cluster borrows the name of a cell of its block, so that the block that
/// holds either is found in the same way at every level.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Node(u32);

impl Node {
    #[inline]
    pub fn at(cell: Cell) -> Self {
        Self((cell.y as u32) << 16 | cell.x as u32)
    }

    /// The one with this number in a block whose side is `1 << bits`.
    #[inline]
    pub fn numbered(block: Cell, number: u32, bits: u32) -> Self {
        let (x, y) = ((number & ((1 << bits) - 1)) as i32, (number >> bits) as i32);
        Self::at(Cell::new(block.x << bits | x, block.y << bits | y))
    }

    #[inline]
    pub fn cell(self) -> Cell {
        Cell::new((self.0 & 0xFFFF) as i32, (self.0 >> 16) as i32)
    }

    #[inline]
    pub fn block(self, bits: u32) -> Cell {
        Cell::new(self.cell().x >> bits, self.cell().y >> bits)
    }

    #[inline]
    pub fn number(self, bits: u32) -> usize {
        let (Cell { x, y }, mask) = (self.cell(), (1 << bits) - 1);
        ((y & mask) << bits | x & mask) as usize
    }
}

/// What a level needs to know of a node.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Site {
    /// The cell from which its edges are measured.
    pub centre: Node,
    /// The cost of a straight step there.
    pub step: u32,
    /// Whether a link may end in it.
    pub is_linked: bool,
}

/// A graph whose edges cost the same both ways. A node has a parent in the level above, unless it
/// leads nowhere.
pub(super) trait Layer {
    /// Visits the nodes of the blocks in a window of cells.
    fn each_node(&self, steps: &StepTable, window: Window, visit: impl FnMut(Node));

    fn site(&self, steps: &StepTable, node: Node) -> Site;

    fn each_edge(&self, steps: &StepTable, node: Node, visit: impl FnMut(Node, u32));

    /// Whether it has an edge or a link.
    fn leads_on(&self, steps: &StepTable, node: Node) -> bool;

    /// The parent's number in its block.
    fn parent(&self, steps: &StepTable, node: Node) -> u32;

    fn set_parent(&mut self, steps: &StepTable, node: Node, number: u32);
}

/// The open cells. A step pays half the cost of the cell at either end.
#[derive(Clone, Default)]
pub(super) struct Cells {
    parents: Vec<u16>,
}

impl Cells {
    pub fn new(steps: &StepTable) -> Self {
        Self { parents: vec![0; steps.layout().len()] }
    }
}

impl Layer for Cells {
    #[inline]
    fn each_node(&self, steps: &StepTable, window: Window, visit: impl FnMut(Node)) {
        window.cells().filter(|&cell| steps.node_at(cell).is_open()).map(Node::at).for_each(visit);
    }

    #[inline]
    fn site(&self, steps: &StepTable, node: Node) -> Site {
        let index = steps.layout().index(node.cell());
        let step = ((STRAIGHT + u64::from(steps.cost(index))) / UNIT) as u32;
        Site { centre: node, step, is_linked: steps.nodes()[index].is_linked() }
    }

    #[inline]
    fn each_edge(&self, steps: &StepTable, node: Node, mut visit: impl FnMut(Node, u32)) {
        let index = steps.layout().index(node.cell());
        let own = u64::from(steps.cost(index));
        for dir in Dir::each(steps.nodes()[index].moves()) {
            let other = u64::from(steps.cost(steps.layout().go(index, dir, 1)));
            let units = cost::step(dir) + (own + other) / 2;
            visit(Node::at(dir.go(node.cell(), 1)), (units / UNIT) as u32);
        }
    }

    #[inline]
    fn leads_on(&self, steps: &StepTable, node: Node) -> bool {
        let node = steps.node_at(node.cell());
        node.is_open() && (node.moves() != 0 || node.is_linked())
    }

    #[inline]
    fn parent(&self, steps: &StepTable, node: Node) -> u32 {
        self.parents[steps.layout().index(node.cell())].into()
    }

    #[inline]
    fn set_parent(&mut self, steps: &StepTable, node: Node, number: u32) {
        self.parents[steps.layout().index(node.cell())] = number as u16;
    }
}
