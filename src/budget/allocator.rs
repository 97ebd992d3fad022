//! The global allocator: mimalloc, with a count of what each thread may still take.

use std::alloc::{GlobalAlloc, Layout};
use std::cell::Cell;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use mimalloc::MiMalloc;

/// Far from both ends, since a thread may also free what others took.
const UNLIMITED: isize = isize::MAX / 2;
/// Only the arrays of a large input reach this size.
const LARGE_BLOCK: usize = 8 << 20;

#[global_allocator]
static ALLOCATOR: Counting = Counting;
static ABORTS: AtomicBool = AtomicBool::new(false);
/// How many threads are over their budget, plus how many jobs are cancelled. While it is 0, nothing has to stop.
pub(super) static ALARMS: AtomicUsize = AtomicUsize::new(0);

thread_local! {
    static LEFT: Cell<isize> = const { Cell::new(UNLIMITED) };
}

pub(super) fn allow(bytes: Option<usize>) {
    if LEFT.replace(bytes.map_or(UNLIMITED, usize::cast_signed)) < 0 {
        ALARMS.fetch_sub(1, Ordering::Relaxed);
    }
}

pub(super) fn is_exceeded() -> bool {
    LEFT.get() < 0
}

/// Ends the process as soon as this thread holds `bytes` more. For a child process, whose code has no checkpoints.
pub fn abort_beyond(bytes: usize) {
    allow(Some(bytes));
    ABORTS.store(true, Ordering::Relaxed);
}

#[inline(always)]
fn count(taken: usize, freed: usize) {
    let (before, after) = LEFT.with(|left| {
        let after = left.get().wrapping_sub_unsigned(taken).wrapping_add_unsigned(freed);
        (left.replace(after), after)
    });
    if (before < 0) != (after < 0) {
        cross_limit(after < 0);
    }
}

#[cold]
fn cross_limit(is_over: bool) {
    match is_over {
        true if ABORTS.load(Ordering::Relaxed) => std::process::abort(),
        true => ALARMS.fetch_add(1, Ordering::Relaxed),
        false => ALARMS.fetch_sub(1, Ordering::Relaxed),
    };
}

/// mimalloc keeps freed memory for a second, in which a large conversion would grow by every array that it has outgrown.
#[inline(always)]
fn release_if_large(freed: usize) {
    if freed >= LARGE_BLOCK {
        // SAFETY: it may be called at any time outside mimalloc itself.
        unsafe { libmimalloc_sys::mi_collect(true) }
    }
}

struct Counting;

// SAFETY: every call is passed on unchanged, and `count` neither allocates nor unwinds.
unsafe impl GlobalAlloc for Counting {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        count(layout.size(), 0);
        unsafe { MiMalloc.alloc(layout) }
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        count(layout.size(), 0);
        unsafe { MiMalloc.alloc_zeroed(layout) }
    }

    #[inline]
    unsafe fn realloc(&self, pointer: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        count(size, layout.size());
        let moved = unsafe { MiMalloc.realloc(pointer, layout, size) };
        release_if_large(layout.size());
        moved
    }

    #[inline]
    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        count(0, layout.size());
        unsafe { MiMalloc.dealloc(pointer, layout) };
        release_if_large(layout.size());
    }
}
