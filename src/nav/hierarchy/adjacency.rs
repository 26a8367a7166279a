//! The edges of numbered nodes, in one list.

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Adjacency<T> {
    /// Where the edges of each node end.
    ends: Vec<u32>,
    /// Each with its other end and its cost.
    edges: Vec<(T, u32)>,
}

impl<T> Default for Adjacency<T> {
    fn default() -> Self {
        Self { ends: Vec::new(), edges: Vec::new() }
    }
}

impl<T: Copy + Ord> Adjacency<T> {
    /// The cheapest edge between each pair, for so many nodes. It empties `edges`.
    pub fn cheapest(count: usize, edges: &mut Vec<(u32, T, u32)>) -> Self {
        edges.sort_unstable();
        edges.dedup_by_key(|edge| (edge.0, edge.1));
        let end = |number| edges.partition_point(|edge| edge.0 <= number) as u32;
        let ends = (0..count as u32).map(end).collect();
        Self { ends, edges: edges.drain(..).map(|(_, to, cost)| (to, cost)).collect() }
    }

    pub fn clear(&mut self) {
        self.ends.clear();
        self.edges.clear();
    }

    /// Adds an edge to the node after the last that was [ended](Self::end_node).
    #[inline]
    pub fn push(&mut self, to: T, cost: u32) {
        self.edges.push((to, cost));
    }

    #[inline]
    pub fn end_node(&mut self) {
        self.ends.push(self.edges.len() as u32);
    }

    #[inline]
    pub fn of(&self, number: usize) -> &[(T, u32)] {
        let start = number.checked_sub(1).map_or(0, |before| self.ends[before]);
        &self.edges[start as usize..self.ends[number] as usize]
    }
}
