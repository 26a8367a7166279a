//! Conveniences for native functions, built on [`Frame`]'s few primitives.

use super::frozen::CONTENTS;
use super::item::{Item, Returned, StackIndex, whole};
use super::limits::{COPIED_PER_INSTRUCTION, TEXT};
use super::raw::{Frame, Operator};

impl Frame {
    /// Returns a scalar.
    #[inline]
    pub fn give<'a>(&self, item: impl Into<Item<'a>>) -> Result<Returned, String> {
        Ok(self.push(item).into())
    }

    /// Puts a scalar in a slot of the stack.
    pub(super) fn overwrite<'a>(&mut self, slot: StackIndex, item: impl Into<Item<'a>>) {
        let last = self.last();
        self.replace(slot, self.push(item));
        self.truncate(last);
    }

    /// Text, if it is UTF-8.
    #[inline]
    pub fn str(&self, slot: StackIndex) -> Option<&str> {
        str::from_utf8(self.bytes(slot)?).ok()
    }

    /// The table to read with [`Frame::raw_get`] and [`Frame::raw_field`]: the slot itself, or a
    /// frozen table's contents, which must be neither changed nor given to a script.
    /// Pushes up to two slots.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn contents(&self, table: StackIndex) -> StackIndex {
        let contents = self.metatable(table).map(|guard| self.raw_field(guard, CONTENTS));
        contents.filter(|&contents| self.is_table(contents)).unwrap_or(table)
    }

    /// Pushes a new list of scalars with a frozen metatable, which a save refers to by its name.
    /// Takes up to three slots, of which the list is the last.
    pub fn list_with<'a>(
        &self,
        items: impl ExactSizeIterator<Item = Item<'a>>,
        metatable: StackIndex,
    ) -> StackIndex {
        let (methods, list) = (self.contents(metatable), self.list(items));
        self.set_metatable(list, methods);
        list
    }

    /// Whether a module is loading. What it reads then must not depend on the run.
    #[inline]
    pub fn is_loading(&self) -> bool {
        self.meter().loading.get() > 0
    }

    /// Counts work against the call's limit. The amount must be the same in every run.
    #[inline]
    pub fn charge(&self, instructions: usize) -> Result<(), String> {
        if self.meter().spend(instructions as u64) { Ok(()) } else { Err("over the limit".into()) }
    }

    /// Counts the building of a string.
    #[inline]
    pub(super) fn charge_text(&self, bytes: usize) -> Result<(), String> {
        if bytes > TEXT {
            return Err(format!("this string would be over the limit of {} MiB", TEXT >> 20));
        }
        self.meter().check_memory(|| self.collect_garbage());
        self.charge(bytes / COPIED_PER_INSTRUCTION)
    }

    /// A field of the metatable, unless it is nil. Pushes up to two slots.
    #[inline]
    pub(super) fn metamethod(&self, slot: StackIndex, name: &str) -> Option<StackIndex> {
        Some(self.raw_field(self.metatable(slot)?, name)).filter(|&method| !self.is_nil(method))
    }

    /// Pushes the first result of a call; see [`Frame::call`].
    #[inline]
    pub(super) fn call_with(
        &mut self,
        function: StackIndex,
        args: &[StackIndex],
    ) -> Result<StackIndex, String> {
        let function = self.copy(function);
        args.iter().for_each(|&arg| _ = self.copy(arg));
        self.call(function)
    }

    /// Pushes the result of an operation, with metamethods.
    pub(super) fn operate(
        &mut self,
        operator: Operator,
        args: &[StackIndex],
    ) -> Result<StackIndex, String> {
        let function = self.operator(operator);
        args.iter().for_each(|&arg| _ = self.copy(arg));
        self.call(function)
    }

    /// Lua's message for an argument of the wrong type.
    #[cold]
    pub(super) fn expected(&self, number: usize, function: &str, wanted: &str) -> String {
        let given = self.item(self.arg(number)).type_name();
        let given = if number > self.count() { "no value" } else { given };
        bad_argument(number, function, &format!("{wanted} expected, got {given}"))
    }

    #[inline]
    pub(super) fn table_arg(&self, number: usize, function: &str) -> Result<StackIndex, String> {
        let slot = self.arg(number);
        if self.is_table(slot) { Ok(slot) } else { Err(self.expected(number, function, "table")) }
    }

    #[inline]
    pub(super) fn number_arg(&self, number: usize, function: &str) -> Result<f64, String> {
        self.coerce(self.arg(number)).ok_or_else(|| self.expected(number, function, "number"))
    }

    /// `None` if the argument is nil.
    #[inline]
    pub(super) fn integer_arg(&self, number: usize, function: &str) -> Result<Option<i64>, String> {
        match self.item(self.arg(number)) {
            Item::Nil => Ok(None),
            Item::Int(integer) => Ok(Some(integer)),
            _ => whole(self.number_arg(number, function)?).map(Some).ok_or_else(|| {
                bad_argument(number, function, "number has no integer representation")
            }),
        }
    }
}

pub(super) fn bad_argument(number: usize, function: &str, why: &str) -> String {
    format!("bad argument #{number} to '{function}' ({why})")
}
