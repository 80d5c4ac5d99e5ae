//! The one memory budget of a whole process, such as the `rpento` command.
//!
//! Each engine plans for the limit that it is given, and so does each reader. But a job holds several things at once,
//! and an estimate is easily left out of new code. So the memory in use is also *measured*: [`CountingAllocator`]
//! counts all of the heap, and a `Buffer` counts what it maps. Two checks then cover everything:
//!
//! - A buffer is refused if it would overdraw the budget. Every board and every engine's table is one.
//! - The `Stop` that long loops poll fails once the budget is overdrawn. That catches the
//!   trees, lists and maps that grow a little at a time.
//!
//! There is no limit until [`set_limit`] is called, since a library cannot know what else its process is for.
#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::collections::HashMap;
use std::fmt::Display;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicIsize, AtomicUsize};

use crate::basics::{Error, Result};

/// What may be used beyond the limit, which is for cells: the rule, buffers for files, an ordinary file's text.
const ALLOWANCE: usize = 22 << 20;

static LIMIT: AtomicUsize = AtomicUsize::new(usize::MAX);

/// From now on, work that would take the process well past `bytes` fails with
/// [`ErrorKind::OutOfMemory`](crate::ErrorKind::OutOfMemory).
pub fn set_limit(bytes: usize) {
    LIMIT.store(bytes, Relaxed);
}

/// The bytes that something that can make do with less, such as a cache, may still take. It leaves half of the
/// allowance for what cannot.
pub fn room() -> usize {
    LIMIT.load(Relaxed).saturating_add(ALLOWANCE / 2).saturating_sub(in_use())
}

/// Fails unless `bytes` more would fit. `what` says what they are for.
#[inline]
pub fn check(bytes: usize, what: impl Display) -> Result<()> {
    let limit = LIMIT.load(Relaxed);
    if in_use().saturating_add(bytes) > limit.saturating_add(ALLOWANCE) {
        return Err(Error::over_memory(what, limit));
    }
    Ok(())
}

/// Fails if one more entry would make `map` double its table, and that would not fit. A large map is worth asking
/// about first, because the old table and the new one are both in use for a moment.
#[inline]
pub(crate) fn check_growth<K, V, S>(map: &HashMap<K, V, S>, what: &str) -> Result<()> {
    if map.len() < map.capacity() { Ok(()) } else { check(bytes_to_grow(map), what) }
}

/// The size of the table that `map` will move to when it is full.
pub(crate) fn bytes_to_grow<K, V, S>(map: &HashMap<K, V, S>) -> usize {
    map.capacity() * 2 * (size_of::<(K, V)>() + 1) / 7 * 8
}

// One counter would make all the threads queue for its cache line at each allocation. So each thread has a *shard* of
// the count, and touches the total only when its shard passes a multiple of 64 KiB.
const BLOCK_BITS: u32 = 16;
static BLOCKS_IN_USE: AtomicIsize = AtomicIsize::new(0);
static SHARDS: [Shard; 32] = [const { Shard(AtomicIsize::new(0)) }; 32];

#[repr(align(128))]
struct Shard(AtomicIsize);

fn in_use() -> usize {
    (BLOCKS_IN_USE.load(Relaxed).max(0) as usize) << BLOCK_BITS
}

/// Notes that the process has taken so many more bytes, or has given some back.
#[inline]
pub(crate) fn record(change: isize) {
    let before = own_shard().0.fetch_add(change, Relaxed);
    let blocks = (before.wrapping_add(change) >> BLOCK_BITS) - (before >> BLOCK_BITS);
    if blocks != 0 {
        BLOCKS_IN_USE.fetch_add(blocks, Relaxed);
    }
}

#[inline]
fn own_shard() -> &'static Shard {
    static THREADS: AtomicUsize = AtomicUsize::new(0);
    thread_local!(static SHARD: Cell<Option<&'static Shard>> = const { Cell::new(None) });
    SHARD.get().unwrap_or_else(|| {
        let shard = &SHARDS[THREADS.fetch_add(1, Relaxed) % SHARDS.len()];
        SHARD.set(Some(shard));
        shard
    })
}

/// The system's allocator, with a count of what is in use. It never refuses, as that would end the process.
#[derive(Debug)]
pub struct CountingAllocator;

/// The system's allocator keeps about 16 bytes beside each block, which is much of the cost of a small one.
#[inline]
fn footprint(layout: Layout) -> isize {
    (layout.size() as isize).saturating_add(16)
}

// SAFETY: each call is passed on to the system's allocator unchanged, and counting neither allocates nor panics.
unsafe impl GlobalAlloc for CountingAllocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller keeps the same contract with us.
        counted(unsafe { System.alloc(layout) }, footprint(layout))
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as above.
        counted(unsafe { System.alloc_zeroed(layout) }, footprint(layout))
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: as above.
        counted(unsafe { System.realloc(block, layout, size) }, size as isize - layout.size() as isize)
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        record(-footprint(layout));
        // SAFETY: as above.
        unsafe { System.dealloc(block, layout) }
    }
}

#[inline]
fn counted(block: *mut u8, change: isize) -> *mut u8 {
    if !block.is_null() {
        record(change);
    }
    block
}
