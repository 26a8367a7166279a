//! Lua compares strings, and reads and writes numbers, through the C library, which follows the
//! locale that the host has set. So the thread has the "C" locale for as long as Lua runs.

use std::cell::Cell;
use std::marker::PhantomData;

thread_local! {
    static IS_HELD: Cell<bool> = const { Cell::new(false) };
}

/// Gives this thread the "C" locale until it is dropped. One inside another costs next to nothing,
/// so hold one round a batch of calls.
pub(crate) struct CLocale {
    outer: Option<system::Previous>,
    same_thread: PhantomData<*const ()>,
}

impl CLocale {
    #[inline]
    pub fn enter() -> Self {
        Self { outer: (!IS_HELD.replace(true)).then(system::enter), same_thread: PhantomData }
    }
}

impl Drop for CLocale {
    #[inline]
    fn drop(&mut self) {
        if let Some(previous) = &self.outer {
            system::leave(previous);
            IS_HELD.set(false);
        }
    }
}

#[cfg(all(unix, not(target_os = "emscripten")))]
mod system {
    use std::ptr;
    use std::sync::LazyLock;

    /// The address of a locale that is never freed.
    static C: LazyLock<usize> = LazyLock::new(|| {
        // SAFETY: the name ends in a zero, and there is no base locale to consume.
        let locale = unsafe { libc::newlocale(libc::LC_ALL_MASK, c"C".as_ptr(), ptr::null_mut()) };
        assert!(!locale.is_null(), "the C locale always exists");
        locale.expose_provenance()
    });

    pub struct Previous(libc::locale_t);

    pub fn enter() -> Previous {
        // SAFETY: the locale is valid for ever.
        Previous(unsafe { libc::uselocale(ptr::with_exposed_provenance_mut(*C)) })
    }

    pub fn leave(previous: &Previous) {
        // SAFETY: this thread was using that locale, so the host has not freed it.
        unsafe { libc::uselocale(previous.0) };
    }
}

#[cfg(windows)]
mod system {
    use std::ffi::{CStr, CString, c_int};

    const ENABLE_PER_THREAD_LOCALE: c_int = 1;

    unsafe extern "C" {
        fn _configthreadlocale(mode: c_int) -> c_int;
    }

    /// The thread's mode and the locale's name, unless that was "C".
    pub struct Previous(Option<(c_int, CString)>);

    pub fn enter() -> Previous {
        // SAFETY: a null name only asks, and the answer is copied before the next call replaces it.
        unsafe {
            let name = libc::setlocale(libc::LC_ALL, std::ptr::null());
            if name.is_null() || CStr::from_ptr(name) == c"C" {
                return Previous(None);
            }
            let name = CStr::from_ptr(name).to_owned();
            let mode = _configthreadlocale(ENABLE_PER_THREAD_LOCALE);
            libc::setlocale(libc::LC_ALL, c"C".as_ptr());
            Previous(Some((mode, name)))
        }
    }

    pub fn leave(previous: &Previous) {
        let Some((mode, name)) = &previous.0 else { return };
        // SAFETY: both are what the C library gave. -1 means that it has no locales for threads.
        unsafe {
            libc::setlocale(libc::LC_ALL, name.as_ptr());
            if *mode != -1 {
                _configthreadlocale(*mode);
            }
        }
    }
}

/// WebAssembly's C library is musl, which compares bytes and writes a point in every locale.
#[cfg(not(any(windows, all(unix, not(target_os = "emscripten")))))]
mod system {
    pub struct Previous;

    pub fn enter() -> Previous {
        Previous
    }

    pub fn leave(_: &Previous) {}
}
