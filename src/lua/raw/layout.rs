//! The little that is used of Lua's private structures, as in `lstate.h` and `lobject.h` of the
//! pinned version.

use std::ffi::{c_int, c_uint, c_void};

use mlua::ffi::{self, lua_State};

pub(super) type Pointer = *const c_void;

/// The start of `lua_State`.
#[repr(C)]
struct Thread {
    _next: Pointer,
    _flags: [u8; 4],
    _calls: u16,
    top: *mut TaggedValue,
    global: *mut Global,
    call: *const CallInfo,
}

/// The start of `CallInfo`.
#[repr(C)]
struct CallInfo {
    function: *const TaggedValue,
}

/// The start of `global_State`.
#[repr(C)]
struct Global {
    _allocator: [Pointer; 2],
    _byte_counts: [usize; 4],
    _strings: Pointer,
    _string_counts: [c_int; 2],
    _registry_and_nil: [TaggedValue; 2],
    _seed: c_uint,
    _collector_settings: [u8; 11],
    newest_object: *mut ObjectHeader,
    _collector_lists: [Pointer; 17],
    _panic: Pointer,
    _main_thread: Pointer,
    _memory_message: Pointer,
    metamethod_names: [Pointer; 4],
}

/// The start of every collectable object.
#[repr(C)]
struct ObjectHeader {
    older: *mut ObjectHeader,
    tag: u8,
    marks: u8,
}

/// `TESTBIT`, the mark that only Lua's own tests use. It is clear in a new object, and the
/// collector leaves it alone.
const NUMBERED: u8 = 1 << 7;

#[repr(C)]
struct TaggedValue {
    payload: Payload,
    tag: u8,
}

/// Lua's `Value`. Only the member that the tag names has been written.
#[repr(C)]
#[derive(Clone, Copy)]
union Payload {
    bits: u64,
    pointer: Pointer,
}

/// An entry of a table's hash part.
#[repr(C)]
struct HashNode {
    value: Payload,
    value_tag: u8,
    key_tag: u8,
    _next: c_int,
    key: Payload,
}

/// The start of `Table`.
#[repr(C)]
struct TableHeader {
    _next: Pointer,
    _type_and_colour: [u8; 2],
    flags: u8,
    log_nodes: u8,
    array_limit: c_uint,
    array: *mut TaggedValue,
    nodes: *mut HashNode,
    _last_free: Pointer,
    metatable: Pointer,
}

/// The flag that says that the array's size is its limit rounded up to a power of two.
const LIMIT_IS_A_HINT: u8 = 1 << 7;

/// The tags of values. Those of a string or a table have the bit for collectable objects.
mod tag {
    pub const NIL: u8 = 0x00;
    pub const EMPTY: u8 = 0x10;
    pub const FALSE: u8 = 0x01;
    pub const INTEGER: u8 = 0x03;
    pub const FLOAT: u8 = 0x13;
    pub const SHORT_STRING: u8 = 0x44;
    pub const LONG_STRING: u8 = 0x54;
    pub const TABLE: u8 = 0x45;
    pub const LUA_CLOSURE: u8 = 0x46;
    pub const C_CLOSURE: u8 = 0x66;
    pub const COLLECTABLE: u8 = 0x40;
    /// The bits that give the basic type: nil, boolean, light userdata, number, then the objects.
    pub const TYPE: u8 = 0x0f;
}

/// A copy of a Lua value, which does not keep an object alive. Equal ones are the same to Lua.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct RawValue {
    pub tag: u8,
    /// A number's bits, an address, or zero.
    pub bits: u64,
}

/// What sort of thing a [`RawValue`] is.
pub(super) enum RawKind {
    /// Nil, a boolean, a number or a handle.
    Scalar,
    Text,
    Table,
    Other,
}

impl RawValue {
    pub const NIL: Self = Self { tag: tag::NIL, bits: 0 };

    /// # Safety
    /// The tag and the payload are those of one value.
    #[inline(always)]
    unsafe fn read(tag: u8, payload: *const Payload) -> Self {
        // SAFETY: only the member that the tag names is read.
        let bits = unsafe {
            match tag {
                tag::INTEGER | tag::FLOAT => (*payload).bits,
                _ if tag & tag::TYPE <= tag::FALSE => 0,
                _ => (*payload).pointer.expose_provenance() as u64,
            }
        };
        Self { tag, bits }
    }

    #[inline(always)]
    pub fn kind(self) -> RawKind {
        match self.tag {
            tag if tag & tag::TYPE <= tag::INTEGER => RawKind::Scalar,
            tag::SHORT_STRING | tag::LONG_STRING => RawKind::Text,
            tag::TABLE => RawKind::Table,
            _ => RawKind::Other,
        }
    }

    /// An object's address.
    #[inline(always)]
    pub fn address(self) -> usize {
        self.bits as usize
    }

    /// `None` for all but a table or a closure.
    #[inline(always)]
    pub fn object(self) -> Option<Object> {
        matches!(self.tag, tag::TABLE | tag::LUA_CLOSURE | tag::C_CLOSURE)
            .then(|| Object(std::ptr::with_exposed_provenance_mut(self.address())))
    }

    #[inline(always)]
    fn header(self) -> *const TableHeader {
        debug_assert_eq!(self.tag, tag::TABLE);
        std::ptr::with_exposed_provenance(self.address())
    }
}

/// A table or a closure, which this does not keep alive.
#[derive(Clone, Copy)]
pub(super) struct Object(*mut ObjectHeader);

impl Object {
    #[inline(always)]
    pub fn address(self) -> usize {
        self.0.addr()
    }

    /// # Safety
    /// It has not been freed, and its state is locked.
    #[inline(always)]
    pub unsafe fn is_numbered(self) -> bool {
        // SAFETY: the caller's promise.
        unsafe { (*self.0).marks & NUMBERED != 0 }
    }

    /// # Safety
    /// As for [`Self::is_numbered`].
    #[inline(always)]
    pub unsafe fn mark_numbered(self) {
        // SAFETY: the caller's promise.
        unsafe { (*self.0).marks |= NUMBERED }
    }
}

/// Newest first, with garbage that has yet to be freed. Only a table with `__gc` is ever missing.
///
/// # Safety
/// `state` is open and locked, and the collector does not run while the iterator is used.
pub(super) unsafe fn tables_and_closures(state: *mut lua_State) -> impl Iterator<Item = Object> {
    // SAFETY: the list `allgc` ends in null, and an object leaves it before it is freed.
    unsafe {
        let present = |object: *mut ObjectHeader| (!object.is_null()).then_some(object);
        let newest = (*(*state.cast::<Thread>()).global).newest_object;
        std::iter::successors(present(newest), move |&object| present((*object).older))
            .map(|it| RawValue {
                tag: (*it).tag | tag::COLLECTABLE,
                bits: it.expose_provenance() as u64,
            })
            .filter_map(RawValue::object)
    }
}

/// # Safety
/// `state` is open and locked, and has a free slot. An object is alive, and of this state.
#[inline(always)]
pub(super) unsafe fn push(state: *mut lua_State, value: RawValue) {
    let payload = match value.tag {
        tag::INTEGER | tag::FLOAT => Payload { bits: value.bits },
        _ => Payload { pointer: std::ptr::with_exposed_provenance(value.address()) },
    };
    // SAFETY: this is what `lua_pushvalue` does. A write to the stack needs no collector barrier.
    unsafe {
        let top = &mut (*state.cast::<Thread>()).top;
        top.write(TaggedValue { payload, tag: value.tag });
        *top = top.add(1);
    }
}

/// # Safety
/// `state` is open and locked, and the running function has a value on top that is not to be
/// closed.
#[inline(always)]
pub(super) unsafe fn pop(state: *mut lua_State) -> RawValue {
    // SAFETY: the slot below the top holds that value.
    unsafe {
        let top = &mut (*state.cast::<Thread>()).top;
        *top = top.sub(1);
        RawValue::read((**top).tag, &raw const (**top).payload)
    }
}

/// A table's metatable, or nil.
///
/// # Safety
/// `table` is a live table of a locked state.
#[inline(always)]
pub(super) unsafe fn metatable(table: RawValue) -> RawValue {
    // SAFETY: the caller's promise.
    match unsafe { (*table.header()).metatable }.expose_provenance() {
        0 => RawValue::NIL,
        address => RawValue { tag: tag::TABLE, bits: address as u64 },
    }
}

/// Visits the key, the value and the value's tag of each entry that is set.
///
/// # Safety
/// `table` is a live table of a locked state, and `visit` does not resize it.
#[inline(always)]
unsafe fn visit_slots(table: RawValue, mut visit: impl FnMut(RawValue, RawValue, *mut u8)) {
    // SAFETY: the sizes are those of `luaH_realasize` and `sizenode`. A set entry's key is alive.
    unsafe {
        let header = table.header();
        let mut length = (*header).array_limit as usize;
        if (*header).flags & LIMIT_IS_A_HINT != 0 && length > 0 {
            length = length.next_power_of_two();
        }
        for index in 0..length {
            let slot = (*header).array.add(index);
            if (*slot).tag & tag::TYPE != tag::NIL {
                let key = RawValue { tag: tag::INTEGER, bits: index as u64 + 1 };
                let value = RawValue::read((*slot).tag, &raw const (*slot).payload);
                visit(key, value, &raw mut (*slot).tag);
            }
        }
        for index in 0..1_usize << (*header).log_nodes {
            let node = (*header).nodes.add(index);
            if (*node).value_tag & tag::TYPE != tag::NIL {
                let key = RawValue::read((*node).key_tag, &raw const (*node).key);
                let value = RawValue::read((*node).value_tag, &raw const (*node).value);
                visit(key, value, &raw mut (*node).value_tag);
            }
        }
    }
}

/// Visits each key and value, as `lua_next` would at several times the cost.
///
/// # Safety
/// `table` is a live table of a locked state, and `visit` adds no key to it.
#[inline(always)]
pub(super) unsafe fn visit_entries(table: RawValue, mut visit: impl FnMut(RawValue, RawValue)) {
    // SAFETY: the caller's promise.
    unsafe {
        visit_slots(
            table,
            #[inline(always)]
            |key, value, _| visit(key, value),
        )
    }
}

/// Removes all but the first `kept` entries, in the order of [`visit_entries`].
///
/// # Safety
/// `table` is a live table of a locked state.
pub(super) unsafe fn truncate(table: RawValue, mut kept: usize) {
    // SAFETY: this is all that Lua does to remove an entry.
    unsafe {
        visit_slots(table, |_, _, tag| match kept.checked_sub(1) {
            Some(fewer) => kept = fewer,
            None => *tag = tag::EMPTY,
        });
    }
}

/// `lua_gettop`, inlined: a frame checks it at every push, and a call would cost a callback 3%.
///
/// # Safety
/// `state` is open and locked.
#[inline(always)]
pub(super) unsafe fn top(state: *mut lua_State) -> c_int {
    // SAFETY: both pointers lie in the stack, with the running function below the top.
    unsafe {
        let thread = state.cast::<Thread>();
        let top = (*thread).top.offset_from_unsigned((*(*thread).call).function) as c_int - 1;
        debug_assert_eq!(top, ffi::lua_gettop(state));
        top
    }
}

/// The start of the array `tmname`.
///
/// # Safety
/// `state` is open and locked.
pub(super) unsafe fn metamethod_names(state: *mut lua_State) -> *mut [Pointer; 4] {
    // SAFETY: every thread points to its global state.
    unsafe { &raw mut (*(*state.cast::<Thread>()).global).metamethod_names }
}
