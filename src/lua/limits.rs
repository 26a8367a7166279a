//! What a script may use, and the meter that counts it.

use std::cell::Cell;
use std::time::{Duration, Instant};

/// Lua instructions for one call or one module's loading: about 30 ms, so a hundred times what a
/// heavy callback needs. Library functions add their own work, in the same unit.
pub(super) const INSTRUCTIONS: u64 = 10_000_000;
/// Instructions that rewritten code counts by itself before it reports to the meter: few enough
/// to notice memory running away.
pub(super) const FUEL: u32 = 200;
/// Tokens of source text that make about one instruction.
pub(super) const TOKENS_PER_INSTRUCTION: usize = 3;
/// Bytes that are copied in about the time of one instruction, generously.
pub(super) const COPIED_PER_INSTRUCTION: usize = 512;
/// Bytes that are examined one by one in about the time of one instruction.
pub(super) const SCANNED_PER_INSTRUCTION: usize = 8;
/// Instructions that take about as long as putting one key in order.
pub(super) const SORTING_COST: usize = 4;

/// A few instructions, such as `==` on long strings, take time that cannot be counted. A call is
/// stopped when it has lost this much to them.
const STALL: Duration = Duration::from_secs(4);
/// The time that an instruction may take and lose nothing: a thousand times the usual.
const SLOW_INSTRUCTION: Duration = Duration::from_micros(3);
/// The most that is lost between two looks at the clock, so that a debugger's pause is forgiven.
const LONGEST_PAUSE: Duration = Duration::from_secs(1);
/// Instructions between two looks at the clock.
const CLOCK_STEP: u64 = 1000;

/// Bytes from which a block's growth is timed.
const LARGE_BLOCK: usize = 64 << 10;
/// Bytes in a slot of Lua's stack.
const SLOT: usize = 16;
/// The least time in which filling a block is slow, however small the block.
const SLOW_FILLING: Duration = Duration::from_millis(200);

/// Bytes of live Lua data, for all scripts together.
pub(super) const MEMORY: usize = 512 << 20;
/// Bytes in use at which garbage is collected to see whether [`MEMORY`] is passed. The margin
/// keeps a nearly full heap from being collected over and over.
const MEMORY_CHECKED: usize = MEMORY + MEMORY / 8;
/// Bytes in use beyond which an allocation is refused outright.
const MEMORY_REFUSED: usize = 2 * MEMORY;
/// Bytes in one string built by the library or by `..`.
pub(super) const TEXT: usize = 64 << 20;

/// Modules that may be loading at once, each of which takes some of the thread's stack.
pub(super) const NESTED_MODULES: usize = 32;
/// Tables on the shortest way from a save's roots to any table in it.
pub(super) const SAVED_DEPTH: u32 = 10_000;
/// Bytes of Lua data in a save.
pub(super) const SAVED_BYTES: usize = 256 << 20;
/// Values in one piece of plain data, counting a shared table each time it appears.
pub(super) const DATA_VALUES: usize = 1_000_000;
/// Bytes of text in one piece of plain data.
pub(super) const DATA_BYTES: usize = 16 << 20;
/// Calls shown in a traceback.
pub(super) const TRACED_CALLS: usize = 12;

#[derive(Clone, Copy)]
struct Growth {
    when: Instant,
    /// The block's new size, and the instructions spent by then.
    size: usize,
    spent: u64,
    was_slow: bool,
}

/// The running call's budget, and the state's memory.
#[derive(Default)]
pub(super) struct UsageMeter {
    spent: Cell<u64>,
    /// Calls in progress.
    depth: Cell<u32>,
    /// Modules that are loading.
    pub loading: Cell<usize>,
    used: Cell<usize>,
    granting: Cell<bool>,
    /// The size last refused, unless Lua then collected garbage and got it after all.
    refused: Cell<Option<usize>>,
    out_of_memory: Cell<bool>,
    /// When the running call last looked at the clock, what it had spent, and the time lost so far.
    clock: Cell<Option<(Instant, u64, Duration)>>,
    /// The last growth of a large block.
    growth: Cell<Option<Growth>>,
    stalled: Cell<bool>,
    panicked: Cell<bool>,
    cache_used: Cell<bool>,
}

impl UsageMeter {
    pub fn new(used: usize) -> Self {
        Self { used: used.into(), ..Self::default() }
    }

    /// Whether this is an outermost call, which gets a fresh budget.
    #[inline]
    pub fn begin_call(&self) -> bool {
        let outermost = self.depth.replace(self.depth.get() + 1) == 0;
        if outermost {
            self.spent.set(0);
            self.clock.set(None);
            self.growth.set(None);
        }
        outermost
    }

    #[inline]
    pub fn end_call(&self) {
        self.depth.set(self.depth.get() - 1);
    }

    /// Whether the call may go on.
    #[inline]
    pub fn spend(&self, instructions: u64) -> bool {
        self.spent.set(self.spent.get().saturating_add(instructions));
        !self.is_halted()
    }

    /// Sets the instructions spent, and returns the old figure.
    pub fn swap_spent(&self, spent: u64) -> u64 {
        self.spent.replace(spent)
    }

    #[inline]
    pub fn is_halted(&self) -> bool {
        self.spent.get() > INSTRUCTIONS || self.is_exhausted()
    }

    /// Whether no call can succeed any more.
    #[inline]
    pub fn is_exhausted(&self) -> bool {
        self.is_out_of_memory() || self.is_stalled() || self.has_panicked()
    }

    pub fn note_panic(&self) {
        self.panicked.set(true);
    }

    #[inline]
    pub fn has_panicked(&self) -> bool {
        self.panicked.get()
    }

    /// Once true, always true.
    #[inline]
    pub fn is_stalled(&self) -> bool {
        self.stalled.get()
    }

    pub fn check_clock(&self, now: impl FnOnce() -> Instant) {
        let spent = self.spent.get();
        let Some((then, spent_then, lost)) = self.clock.get() else {
            return self.clock.set(Some((now(), spent, Duration::ZERO)));
        };
        let instructions = spent.abs_diff(spent_then).min(INSTRUCTIONS);
        if instructions >= CLOCK_STEP {
            let (now, allowed) = (now(), SLOW_INSTRUCTION * instructions as u32);
            let lost = lost + (now - then).saturating_sub(allowed).min(LONGEST_PAUSE);
            self.clock.set(Some((now, spent, lost)));
            self.stalled.set(self.stalled.get() || lost >= STALL);
        }
    }

    /// Whether a block may grow, as far as time goes.
    ///
    /// In a circle of `__call` that was made under a computed key, Lua runs no instruction, and
    /// does nothing that can be seen but fill its stack ever more slowly. So a call has stalled
    /// when a block fills slowly twice running, and no instruction is counted meanwhile.
    #[inline]
    pub fn allows_growth(&self, old: usize, new: usize) -> bool {
        new < LARGE_BLOCK || new <= old || self.granting.get() || self.time_growth(old, new)
    }

    #[cold]
    fn time_growth(&self, old: usize, size: usize) -> bool {
        let (when, spent) = (Instant::now(), self.spent.get());
        let allowed = SLOW_FILLING.max(SLOW_INSTRUCTION * (old / SLOT) as u32);
        let last = self.growth.get().filter(|last| last.size == old && last.spent == spent);
        let slow = last.filter(|last| !self.is_idle() && when - last.when > allowed);
        self.stalled.set(self.is_stalled() || slow.is_some_and(|last| last.was_slow));
        self.growth.set(Some(Growth { when, size, spent, was_slow: slow.is_some() }));
        !self.is_stalled()
    }

    /// Once true, always true.
    #[inline]
    pub fn is_out_of_memory(&self) -> bool {
        self.out_of_memory.get() || self.refused.get().is_some()
    }

    pub fn used(&self) -> usize {
        self.used.get()
    }

    /// Whether a block may change its size.
    #[inline]
    pub fn resize(&self, old: usize, new: usize) -> bool {
        let used = (self.used.get() - old).saturating_add(new);
        if new > old {
            if used > MEMORY_REFUSED && !self.granting.get() {
                self.out_of_memory.set(self.is_out_of_memory());
                self.refused.set(Some(new));
                return false;
            }
            if let Some(refused) = self.refused.take() {
                self.out_of_memory.set(self.out_of_memory.get() || refused != new);
            }
        }
        self.used.set(used);
        true
    }

    /// Runs `work` with no allocation refused. The next check still sees what it took.
    #[inline]
    pub fn granting<R>(&self, work: impl FnOnce() -> R) -> R {
        let before = self.granting.replace(true);
        let result = work();
        self.granting.set(before);
        result
    }

    #[inline]
    pub fn check_memory(&self, collect_garbage: impl FnOnce()) {
        if self.used.get() > MEMORY_CHECKED && !self.is_out_of_memory() {
            collect_garbage();
            self.out_of_memory.set(self.used.get() > MEMORY);
        }
    }

    /// Notes that the running call has used the call cache, which must not outlast it.
    pub fn note_cache_used(&self) {
        self.cache_used.set(true);
    }

    /// Whether no call is in progress.
    #[inline]
    pub fn is_idle(&self) -> bool {
        self.depth.get() == 0
    }

    /// Whether the outermost call has ended, and the call cache must be cleared.
    #[inline]
    pub fn take_cache_used(&self) -> bool {
        self.is_idle() && self.cache_used.take()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Whether a call is stopped whose lots of instructions take these times, in milliseconds.
    fn stalls(lots: impl IntoIterator<Item = u64>) -> bool {
        let (meter, mut now) = (UsageMeter::new(0), Instant::now());
        meter.begin_call();
        for milliseconds in lots {
            now += Duration::from_millis(milliseconds);
            meter.spend(CLOCK_STEP);
            meter.check_clock(|| now);
        }
        meter.is_stalled()
    }

    #[test]
    fn slow_instructions_stop_a_call_but_a_slow_machine_or_a_pause_does_not() {
        assert!(stalls([50; 100]));
        assert!(!stalls([2; 9000]));
        assert!(!stalls([0, 0, 3_600_000, 0, 3_600_000, 0]));
    }

    #[test]
    fn a_refused_block_is_final_unless_it_is_granted_after_a_collection() {
        let meter = UsageMeter::new(MEMORY_REFUSED);
        assert!(!meter.resize(0, 100) && meter.resize(MEMORY, 0) && meter.resize(0, 100));
        assert!(!meter.is_out_of_memory());
        assert!(!meter.resize(0, MEMORY_REFUSED) && meter.resize(0, 100));
        assert!(meter.is_out_of_memory());
    }
}
