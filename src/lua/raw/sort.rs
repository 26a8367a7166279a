//! A merge sort that asks a Lua function, with one protected call for all its comparisons.
//!
//! A script can see which comparisons are made, and may answer them inconsistently. The standard
//! library's sort promises nothing about the first and may panic at the second.

use std::ffi::c_int;
use std::ptr;

use mlua::ffi::{self, lua_State};
use smallvec::{SmallVec, smallvec};

use super::super::item::{Item, StackIndex};
use super::Frame;
use super::layout::{self, RawValue};

/// Indices of a list. A short one needs no allocation.
pub(in super::super) type Order = SmallVec<[i64; 16]>;

/// Two lists of the same length. The first holds the indices, and the second is room to merge them.
type Lists<'a> = [&'a mut [i64]; 2];

impl Frame {
    /// The indices of a list's first `count` items, in the stable order that `less` gives. An `Err`
    /// is as from [`Frame::call`].
    pub(in super::super) fn sorted_by(
        &mut self,
        list: StackIndex,
        count: usize,
        less: StackIndex,
    ) -> Result<Order, String> {
        assert!(self.is_table(list));
        let (mut order, mut spare): (Order, Order) =
            ((1..=count as i64).collect(), smallvec![0; count]);
        let mut lists: Lists<'_> = [&mut order, &mut spare];
        // SAFETY: there is a free slot, and a function with no upvalues needs no memory.
        let function = self.grow(|state| unsafe { ffi::lua_pushcfunction(state, sort) });
        self.push(Item::Handle(ptr::from_mut(&mut lists).expose_provenance()));
        self.copy(list);
        self.copy(less);
        self.call(function)?;
        Ok(Order::from_slice(lists[0]))
    }
}

/// Takes the address of the [`Lists`], a table and a function. No script can reach it.
unsafe extern "C-unwind" fn sort(state: *mut lua_State) -> c_int {
    // SAFETY: `sorted_by` gave these arguments, and does not use the lists until this returns.
    let (lists, table, function) = unsafe {
        let address = layout::read(state, 1).address();
        let lists = &mut *ptr::with_exposed_provenance_mut::<Lists<'_>>(address);
        (lists, layout::read(state, 2), layout::read(state, 3))
    };
    // SAFETY: the arguments keep both objects alive, and a C function has room for three values.
    // Lua may raise, since nothing here or in `merge_sort` has a destructor.
    merge_sort(lists, |a, b| unsafe {
        layout::push(state, function);
        for index in [a, b] {
            let item = layout::get(table, RawValue::integer(index));
            layout::push(state, item.unwrap_or(RawValue::NIL));
        }
        ffi::lua_call(state, 2, 1);
        layout::pop(state).item().is_truthy()
    });
    0
}

#[inline]
fn merge_sort([items, merged]: &mut Lists<'_>, mut less: impl FnMut(i64, i64) -> bool) {
    let mut width = 1;
    while width < items.len() {
        for (pair, merged) in items.chunks(2 * width).zip(merged.chunks_mut(2 * width)) {
            let middle = width.min(pair.len());
            let (mut left, mut right) = (0, middle);
            for place in merged {
                let is_right =
                    left == middle || (right < pair.len() && less(pair[right], pair[left]));
                *place = pair[if is_right { right } else { left }];
                (left, right) = (left + usize::from(!is_right), right + usize::from(is_right));
            }
        }
        std::mem::swap(items, merged);
        width *= 2;
    }
}
