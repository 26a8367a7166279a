//! Which layer and rule made each cell of an editor's map what it is.

use std::fmt;

/// Why some cells are not floor.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Cause {
    /// Empty for the space that lies in no room.
    pub layer: String,
    pub rule: String,
    /// The standard character of the tile that it makes.
    pub symbol: char,
}

impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.layer.as_str() {
            "" => f.write_str(&self.rule),
            layer => write!(f, "the layer `{layer}`, by {}", self.rule),
        }
    }
}

/// Empty for other kinds of map. Where several layers make a cell solid, the lowest is its cause.
#[derive(Clone, Debug, Default)]
pub(super) struct Causes {
    pub list: Vec<Cause>,
    /// For each distinct stack of layers that some cell has, its cause as an index into `list`.
    pub by_mix: Vec<Option<usize>>,
    /// Indices into `by_mix`, row by row.
    pub cells: Vec<u16>,
}

impl Causes {
    pub fn of(&self, index: usize) -> Option<&Cause> {
        Some(&self.list[self.by_mix[usize::from(*self.cells.get(index)?)]?])
    }

    /// Each cause with the number of its cells.
    #[cfg(any(test, feature = "cli"))]
    pub fn tally(&self) -> Vec<(&Cause, usize)> {
        let mut tally: Vec<_> = self.list.iter().map(|cause| (cause, 0)).collect();
        for cause in self.cells.iter().filter_map(|&mix| self.by_mix[usize::from(mix)]) {
            tally[cause].1 += 1;
        }
        tally.retain(|(_, count)| *count > 0);
        tally
    }
}
