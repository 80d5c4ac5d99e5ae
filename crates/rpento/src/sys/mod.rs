//! What the engines need from the operating system: memory, threads and stack.

mod buffer;
mod threads;

pub(crate) use buffer::{Buffer, prefer_huge_pages};
pub(crate) use threads::Threads;

/// Half of the memory that this process could get now. A cgroup's limit counts.
pub(crate) fn default_memory_limit() -> usize {
    static LIMIT: std::sync::OnceLock<usize> = std::sync::OnceLock::new();
    *LIMIT.get_or_init(|| {
        let available = available_memory().unwrap_or(4 << 30).min(cgroup_limit().unwrap_or(u64::MAX));
        usize::try_from(available / 2).unwrap_or(usize::MAX / 2)
    })
}

/// `sysinfo` would read the statistics of every CPU first, which is a good part of a small run.
#[cfg(target_os = "linux")]
fn available_memory() -> Option<u64> {
    let facts = std::fs::read_to_string("/proc/meminfo").ok()?;
    let kibibytes: u64 = facts.split_once("MemAvailable:")?.1.split_whitespace().next()?.parse().ok()?;
    Some(kibibytes << 10)
}

#[cfg(not(target_os = "linux"))]
fn available_memory() -> Option<u64> {
    let mut system = sysinfo::System::new();
    system.refresh_memory_specifics(sysinfo::MemoryRefreshKind::nothing().with_ram());
    Some(system.available_memory()).filter(|&bytes| bytes > 0)
}

/// The tightest memory limit on this process's cgroup and its ancestors, in version 1 or 2 of the interface.
fn cgroup_limit() -> Option<u64> {
    let memberships = std::fs::read_to_string("/proc/self/cgroup").ok()?;
    let limits = memberships.lines().filter_map(|line| {
        let (controllers, group) = line.split_once(':')?.1.split_once(":/")?;
        let (mount, file) = match controllers {
            "" => ("/sys/fs/cgroup", "memory.max"),
            "memory" => ("/sys/fs/cgroup/memory", "memory.limit_in_bytes"),
            _ => return None,
        };
        let folders =
            std::path::Path::new(group).ancestors().map(|group| std::path::Path::new(mount).join(group));
        folders
            .filter_map(|folder| std::fs::read_to_string(folder.join(file)).ok()?.trim().parse().ok())
            .min()
    });
    limits.min()
}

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
    if level.is_multiple_of(64) { stacker::maybe_grow(256 << 10, 4 << 20, work) } else { work() }
}
