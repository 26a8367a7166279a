//! What is used of Lua's private structures, as in `lstate.h` and `lobject.h` of the pinned
//! version. Reading them directly halves the cost of a native function.

mod stack;
mod tables;

use std::ffi::{c_int, c_uint, c_void};

use mlua::ffi::{lua_Alloc, lua_State};

use super::super::item::Item;
pub(super) use stack::{pop, push, read, replace, set_top, top};
pub(in crate::lua) use tables::ArraySlot;
pub(super) use tables::{
    Lookup, extend_array, get, get_text, metatable, overwrite, plain_list, truncate, visit_entries,
    visit_entries_while,
};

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
    function: *mut TaggedValue,
}

/// The start of `global_State`.
#[repr(C)]
struct Global {
    allocate: lua_Alloc,
    allocator_data: *mut c_void,
    _bytes_paid_for: isize,
    /// Bytes allocated that the collector has yet to work for.
    debt: isize,
    _estimates: [usize; 2],
    _strings: Pointer,
    _string_counts: [c_int; 2],
    _registry_and_nil: [TaggedValue; 2],
    seed: c_uint,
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

/// `TString`.
#[repr(C)]
struct Text {
    _next: Pointer,
    _flags: [u8; 3],
    short_length: u8,
    hash: c_uint,
    long_length: usize,
    bytes: [u8; 0],
}

/// `CClosure`.
#[repr(C)]
struct CClosure {
    _next: Pointer,
    _type_and_colour: [u8; 2],
    upvalue_count: u8,
    _grey_list_and_code: [Pointer; 2],
    upvalues: [TaggedValue; 0],
}

/// The start of `LClosure`.
#[repr(C)]
struct LuaClosure {
    _next: Pointer,
    _type_colour_and_count: [u8; 3],
    _grey_list_and_code: [Pointer; 2],
    first_upvalue: *const Upvalue,
}

/// The start of `UpVal`.
#[repr(C)]
struct Upvalue {
    _next: Pointer,
    _type_and_colour: [u8; 2],
    value: *mut TaggedValue,
}

/// `TESTBIT`, the mark that only Lua's own tests use. It is clear in a new object, and the
/// collector leaves it alone.
const NUMBERED: u8 = 1 << 7;
/// `BLACKBIT`. The collector must be told when an object with this mark is given another.
const BLACK: u8 = 1 << 5;

/// Bytes in the longest string of which Lua keeps a single copy.
pub(in super::super) const SHORT_TEXT: usize = 40;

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
    next: c_int,
    key: Payload,
}

/// The start of `Table`.
#[repr(C)]
struct TableHeader {
    _next: Pointer,
    _tag: u8,
    marks: u8,
    flags: u8,
    log_nodes: u8,
    array_limit: c_uint,
    array: *mut TaggedValue,
    nodes: *mut HashNode,
    /// Null if there is no hash part.
    last_free: Pointer,
    metatable: Pointer,
}

/// The flag that says that the array's size is its limit rounded up to a power of two.
const LIMIT_IS_A_HINT: u8 = 1 << 7;

/// The tags of values. Those of a string or a table have the bit for collectable objects.
mod tag {
    pub const NIL: u8 = 0x00;
    pub const EMPTY: u8 = 0x10;
    pub const FALSE: u8 = 0x01;
    pub const TRUE: u8 = 0x11;
    pub const HANDLE: u8 = 0x02;
    pub const INTEGER: u8 = 0x03;
    pub const FLOAT: u8 = 0x13;
    pub const SHORT_STRING: u8 = 0x44;
    pub const LONG_STRING: u8 = 0x54;
    pub const TABLE: u8 = 0x45;
    pub const LUA_CLOSURE: u8 = 0x46;
    pub const C_FUNCTION: u8 = 0x16;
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
                _ if tag & tag::TYPE <= tag::FALSE => 0,
                _ if size_of::<Pointer>() == size_of::<u64>() => (*payload).bits,
                tag::INTEGER | tag::FLOAT => (*payload).bits,
                _ => (*payload).pointer.expose_provenance() as u64,
            }
        };
        Self { tag, bits }
    }

    #[inline(always)]
    pub fn integer(number: i64) -> Self {
        Self { tag: tag::INTEGER, bits: number as u64 }
    }

    #[inline(always)]
    pub fn table(address: Pointer) -> Self {
        Self { tag: tag::TABLE, bits: address.expose_provenance() as u64 }
    }

    /// `None` for text, which needs memory. An item that is no scalar gives nil.
    #[inline(always)]
    pub fn of(item: Item<'_>) -> Option<Self> {
        let (tag, bits) = match item {
            Item::Bool(flag) => (if flag { tag::TRUE } else { tag::FALSE }, 0),
            Item::Int(number) => (tag::INTEGER, number as u64),
            Item::Float(number) => (tag::FLOAT, number.to_bits()),
            Item::Handle(id) => (tag::HANDLE, id as u64),
            Item::Text(_) => return None,
            _ => return Some(Self::NIL),
        };
        Some(Self { tag, bits })
    }

    /// # Safety
    /// If it is a string, that stays alive for `'a`.
    #[inline(always)]
    pub unsafe fn item<'a>(self) -> Item<'a> {
        match self.tag {
            tag::FALSE => Item::Bool(false),
            tag::TRUE => Item::Bool(true),
            tag::INTEGER => Item::Int(self.bits as i64),
            tag::FLOAT => Item::Float(f64::from_bits(self.bits)),
            // SAFETY: the caller's promise. Lua never moves or changes a string.
            tag::SHORT_STRING | tag::LONG_STRING => unsafe {
                let (text, is_short) = (self.text(), self.tag == tag::SHORT_STRING);
                let length =
                    if is_short { (*text).short_length.into() } else { (*text).long_length };
                Item::Text(std::slice::from_raw_parts((&raw const (*text).bytes).cast(), length))
            },
            tag::HANDLE => Item::Handle(self.address()),
            tag::TABLE => Item::Table(self.address()),
            tag::LUA_CLOSURE | tag::C_FUNCTION | tag::C_CLOSURE => Item::Function(self.address()),
            _ if self.is_nil() => Item::Nil,
            _ => Item::Other(self.address()),
        }
    }

    /// What `lua_type` gives.
    #[inline(always)]
    pub fn lua_type(self) -> c_int {
        (self.tag & tag::TYPE).into()
    }

    #[inline(always)]
    pub fn is_nil(self) -> bool {
        self.tag & tag::TYPE == tag::NIL
    }

    #[inline(always)]
    pub fn is_table(self) -> bool {
        self.tag == tag::TABLE
    }

    #[inline(always)]
    pub fn is_native_closure(self) -> bool {
        self.tag == tag::C_CLOSURE
    }

    /// # Safety
    /// `slot` is one of Lua's, and this is all that Lua would do to put the value there.
    #[inline(always)]
    unsafe fn write(self, slot: *mut TaggedValue) {
        let payload = match self.tag {
            tag::INTEGER | tag::FLOAT => Payload { bits: self.bits },
            _ => Payload { pointer: std::ptr::with_exposed_provenance(self.address()) },
        };
        // SAFETY: the caller's promise.
        unsafe { ((*slot).payload, (*slot).tag) = (payload, self.tag) };
    }

    #[inline(always)]
    fn text(self) -> *const Text {
        std::ptr::with_exposed_provenance(self.address())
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
    fn header(self) -> *mut TableHeader {
        debug_assert_eq!(self.tag, tag::TABLE);
        std::ptr::with_exposed_provenance_mut(self.address())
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

/// The start of the array `tmname`.
///
/// # Safety
/// `state` is open and locked.
pub(super) unsafe fn metamethod_names(state: *mut lua_State) -> *mut [Pointer; 4] {
    // SAFETY: every thread points to its global state.
    unsafe { &raw mut (*(*state.cast::<Thread>()).global).metamethod_names }
}

/// What the state's hash of text starts from.
///
/// # Safety
/// `state` is open and locked.
#[inline(always)]
pub(super) unsafe fn seed(state: *mut lua_State) -> u32 {
    // SAFETY: every thread points to its global state.
    unsafe { (*(*state.cast::<Thread>()).global).seed }
}

/// # Safety
/// `function` is the address of a live Lua function of a locked state, which has an upvalue.
#[inline(always)]
pub(super) unsafe fn set_first_upvalue(function: usize, number: i64) {
    let function = std::ptr::with_exposed_provenance::<LuaClosure>(function);
    // SAFETY: the caller's promise. A number needs no barrier.
    unsafe { RawValue::integer(number).write((*(*function).first_upvalue).value) }
}
