//! Small blocks that Lua has freed, kept for its next requests. Its collector frees in bursts,
//! which the system's allocator is slow at, and a table such as `{ x, y }` takes two blocks.

use std::cell::RefCell;

/// Bytes in the largest block that is kept.
const LARGEST: usize = 256;
/// Bytes that are kept in all: the garbage of some tens of thousands of small calls.
const MOST: usize = 32 << 20;

pub(super) struct Pool(RefCell<Blocks>);

struct Blocks {
    /// Addresses, by the size of their blocks.
    by_size: [Vec<usize>; LARGEST + 1],
    bytes: usize,
}

impl Pool {
    pub fn new() -> Self {
        Self(RefCell::new(Blocks { by_size: std::array::from_fn(|_| Vec::new()), bytes: 0 }))
    }

    #[inline]
    pub fn take(&self, size: usize) -> Option<usize> {
        let blocks = &mut *self.0.borrow_mut();
        let address = blocks.by_size.get_mut(size)?.pop()?;
        blocks.bytes -= size;
        Some(address)
    }

    /// Whether the block was kept.
    #[inline]
    pub fn keep(&self, address: usize, size: usize) -> bool {
        let blocks = &mut *self.0.borrow_mut();
        let has_room = size <= LARGEST && blocks.bytes < MOST;
        if has_room {
            blocks.by_size[size].push(address);
            blocks.bytes += size;
        }
        has_room
    }

    /// Hands over every block's address and size.
    pub fn drain(&self, mut free: impl FnMut(usize, usize)) {
        let blocks = &mut *self.0.borrow_mut();
        for (size, list) in blocks.by_size.iter_mut().enumerate() {
            list.drain(..).for_each(|address| free(address, size));
        }
        blocks.bytes = 0;
    }
}
