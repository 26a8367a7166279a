//! Which part of a behaviour an order, a timer or a claim belongs to.

/// An active state, or a branch of its tree. Owners are numbered so that whatever lies within one
/// follows it: its branches from the root down, and then the states inside it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Owner {
    /// Of the state, in levels from the outermost.
    pub depth: u8,
    /// The branch's number in the state's tree, from 1, or 0 for the state itself.
    pub branch: u16,
}

impl Owner {
    pub const OUTERMOST: Self = Self::state(0);

    pub const fn state(depth: u8) -> Self {
        Self { depth, branch: 0 }
    }
}

/// An owner with all that lies within it, which end together.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Owners {
    first: Owner,
    last: Owner,
}

impl Owners {
    pub const ALL: Self = Self::state(0);

    /// The state at `depth`, its branches, and the states inside it.
    pub const fn state(depth: u8) -> Self {
        Self { first: Owner::state(depth), last: Owner { depth: u8::MAX, branch: u16::MAX } }
    }

    /// Some branches of the state at `depth`, from `first` to `last`.
    pub fn branches(depth: u8, first: u16, last: u16) -> Self {
        Self { first: Owner { depth, branch: first }, last: Owner { depth, branch: last } }
    }

    /// Whether no state is among them.
    pub fn are_branches(self) -> bool {
        self.first.branch != 0
    }

    pub fn contains(self, owner: Owner) -> bool {
        (self.first..=self.last).contains(&owner)
    }
}
