//! What the engines need from the operating system: memory, threads, stack, the time and chance.

mod available;
pub mod budget;
mod buffer;
mod clock;
#[cfg_attr(target_family = "wasm", path = "no_executable.rs")]
mod executable;
mod recent;
mod replace;
mod team;
mod threads;

pub use available::default_memory_limit;
pub(crate) use buffer::{Buffer, prefer_huge_pages};
pub(crate) use clock::{Deadline, Stopwatch};
pub(crate) use executable::Executable;
pub(crate) use recent::Recent;
pub(crate) use replace::replace;
pub(crate) use team::Solo;
pub use team::Team;
pub(crate) use threads::Threads;

/// Asks the allocator to give back the small blocks that have been freed, which otherwise count against a
/// memory limit while the next engine maps memory of its own.
#[allow(unsafe_code)]
pub(crate) fn return_freed_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: it takes no pointer, and glibc allows it at any time on any thread.
    unsafe {
        libc::malloc_trim(0);
    }
}

/// Runs one level of a recursion over a quadtree, which may be thousands of levels deep, on a fresh stack if
/// this one is nearly used up.
#[inline(always)]
pub(crate) fn descend<T>(level: u32, work: impl FnOnce() -> T) -> T {
    if level.is_multiple_of(64) { with_stack(256 << 10, 4 << 20, work) } else { work() }
}

#[cfg(not(target_family = "wasm"))]
pub(crate) use stacker::maybe_grow as with_stack;

/// WebAssembly cannot change stacks. There, trees are kept to [`DEEPEST_TREE`](crate::basics::limits::DEEPEST_TREE) instead.
#[cfg(target_family = "wasm")]
#[inline(always)]
pub(crate) fn with_stack<T>(_least_left: usize, _fresh_size: usize, work: impl FnOnce() -> T) -> T {
    work()
}

/// A seed that differs each time, even in a forked process.
pub fn random_seed() -> u64 {
    #[cfg(not(target_family = "wasm"))]
    if let Ok(seed) = getrandom::u64() {
        return seed;
    }
    // WebAssembly has no source of chance of its own.
    web_time::UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos() as u64
}
