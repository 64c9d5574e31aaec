//! A global allocator that counts, for each thread, allocations and bytes held.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

#[derive(Clone, Copy)]
pub struct Usage {
    pub allocations: u64,
    pub peak_bytes: isize,
    held_bytes: isize,
}

const NONE: Usage = Usage { allocations: 0, peak_bytes: 0, held_bytes: 0 };

thread_local! {
    // Constant and without a destructor, so that using it never allocates.
    static USAGE: Cell<Usage> = const { Cell::new(NONE) };
}

/// What `job` took from the heap.
pub fn usage(job: impl FnOnce()) -> Usage {
    USAGE.set(NONE);
    job();
    USAGE.get()
}

fn count(allocations: u64, bytes: isize) {
    let old = USAGE.get();
    let held_bytes = old.held_bytes + bytes;
    let peak_bytes = old.peak_bytes.max(held_bytes);
    USAGE.set(Usage { allocations: old.allocations + allocations, peak_bytes, held_bytes });
}

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

// SAFETY: each method hands its arguments unchanged to `System`, whose contract is the same, and `count` neither
// allocates nor unwinds.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        count(1, layout.size() as isize);
        // SAFETY: as above.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        count(0, -(layout.size() as isize));
        // SAFETY: as above.
        unsafe { System.dealloc(block, layout) }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        count(1, size as isize - layout.size() as isize);
        // SAFETY: as above.
        unsafe { System.realloc(block, layout, size) }
    }
}
