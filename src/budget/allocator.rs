//! The global allocator: mimalloc, with a count of what each thread may still take.

use std::alloc::{GlobalAlloc, Layout};
use std::cell::Cell;
use std::sync::atomic::{AtomicBool, Ordering};

use mimalloc::MiMalloc;

/// Far from both ends, since a thread may also free what others took.
const UNLIMITED: isize = isize::MAX / 2;
/// Only the arrays of a large input reach this size.
const LARGE_BLOCK: usize = 4 << 20;

#[global_allocator]
static ALLOCATOR: Counting = Counting;
static ABORTS: AtomicBool = AtomicBool::new(false);

thread_local! {
    static LEFT: Cell<isize> = const { Cell::new(UNLIMITED) };
}

pub(super) fn allow(bytes: Option<usize>) {
    LEFT.set(bytes.map_or(UNLIMITED, usize::cast_signed));
}

#[inline(always)]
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
    let left = LEFT.get().wrapping_sub_unsigned(taken).wrapping_add_unsigned(freed);
    LEFT.set(left);
    if taken > 0 && left < 0 && ABORTS.load(Ordering::Relaxed) {
        std::process::abort();
    }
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
