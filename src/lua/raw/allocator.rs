//! Lua's allocator: mlua's own, behind the meter and a pool.

use std::ffi::c_void;
use std::ptr::{self, with_exposed_provenance_mut as pointer};

use mlua::ffi::{self, lua_State};

use super::pool::Pool;
use super::{VmData, vm_data};

pub(super) struct Allocator {
    /// mlua's allocator, and the address of its argument.
    inner: ffi::lua_Alloc,
    argument: usize,
    pool: Pool,
}

impl Allocator {
    /// # Safety
    /// `state` is open and locked.
    pub unsafe fn of(state: *mut lua_State) -> Self {
        let mut argument = ptr::null_mut();
        // SAFETY: this only reads the state.
        let inner = unsafe { ffi::lua_getallocf(state, &mut argument) };
        Self { inner, argument: argument.expose_provenance(), pool: Pool::new() }
    }
}

/// # Safety
/// As for [`vm_data`].
pub(super) unsafe fn install(state: *mut lua_State) {
    // SAFETY: the `VmData` outlives the state, and `allocate` hands older blocks to their
    // allocator.
    unsafe { ffi::lua_setallocf(state, allocate, ptr::from_ref(vm_data(state)).cast_mut().cast()) }
}

/// Puts mlua's allocator back, since mlua frees its data only if it finds it in place.
///
/// # Safety
/// As for [`vm_data`].
pub(super) unsafe fn uninstall(state: *mut lua_State) {
    // SAFETY: every block came from the inner allocator, and Lua has freed those in the pool.
    unsafe {
        let Allocator { inner, argument, pool } = &vm_data(state).allocator;
        ffi::lua_setallocf(state, *inner, pointer(*argument));
        pool.drain(|block, size| _ = inner(pointer(*argument), pointer(block), size, 0));
    }
}

unsafe extern "C" fn allocate(
    data: *mut c_void,
    block: *mut c_void,
    old: usize,
    new: usize,
) -> *mut c_void {
    // SAFETY: `install` gave this pointer.
    let VmData { meter, allocator, .. } = unsafe { &*data.cast::<VmData>() };
    let Allocator { inner, argument, pool } = allocator;
    if block.is_null() {
        if new == 0 || !meter.resize(0, new) {
            return ptr::null_mut();
        } else if let Some(block) = pool.take(new) {
            return pointer(block);
        }
    } else if new == 0 {
        meter.resize(old, 0);
        if pool.keep(block.expose_provenance(), old) {
            return ptr::null_mut();
        }
    } else if !meter.allows_growth(old, new) || !meter.resize(old, new) {
        return ptr::null_mut();
    } else if let Some(moved) = pool.take(new) {
        // SAFETY: the blocks are apart and have these sizes, and the old one is not used again.
        unsafe {
            ptr::copy_nonoverlapping(block.cast::<u8>(), pointer(moved), old.min(new));
            if !pool.keep(block.expose_provenance(), old) {
                inner(pointer(*argument), block, old, 0);
            }
        }
        return pointer(moved);
    }
    // SAFETY: Lua's request is passed on unchanged, and the pool reuses a block only at its size.
    unsafe { inner(pointer(*argument), block, old, new) }
}
