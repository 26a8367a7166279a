//! Small blocks that Lua has freed, kept for its next requests. Its collector frees in bursts,
//! which the system's allocator is slow at, and a table such as `{ x, y }` takes two blocks.

use std::cell::RefCell;

/// Lua's tables, arrays and closures are all multiples of this many bytes.
const GRAIN: usize = 8;
/// Bytes in the largest block that is kept.
const LARGEST: usize = 256;
/// Blocks of one size that are kept: the garbage of some tens of thousands of small calls.
const MOST: usize = 1 << 16;

/// Addresses, by the size of their blocks.
pub(super) struct Pool(RefCell<[Vec<usize>; LARGEST / GRAIN + 1]>);

impl Pool {
    pub fn new() -> Self {
        Self(RefCell::new(std::array::from_fn(|_| Vec::new())))
    }

    #[inline]
    fn with<R>(&self, size: usize, work: impl FnOnce(&mut Vec<usize>) -> Option<R>) -> Option<R> {
        let mut lists = self.0.borrow_mut();
        work(lists.get_mut(size / GRAIN).filter(|_| size.is_multiple_of(GRAIN))?)
    }

    #[inline]
    pub fn take(&self, size: usize) -> Option<usize> {
        self.with(size, Vec::pop)
    }

    /// Whether the block was kept.
    #[inline]
    pub fn keep(&self, address: usize, size: usize) -> bool {
        self.with(size, |list| (list.len() < MOST).then(|| list.push(address))).is_some()
    }

    /// Hands over every block's address and size.
    pub fn drain(&self, mut free: impl FnMut(usize, usize)) {
        for (grains, list) in self.0.borrow_mut().iter_mut().enumerate() {
            list.drain(..).for_each(|address| free(address, grains * GRAIN));
        }
    }
}
