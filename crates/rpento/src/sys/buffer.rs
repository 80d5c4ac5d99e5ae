//! Zeroed, aligned memory that draws on the [`budget`], and whose allocation can fail.
#![allow(unsafe_code)]

use std::alloc::{Layout, alloc, alloc_zeroed, dealloc};
use std::ops::{Deref, DerefMut};
use std::ptr::NonNull;

use bytemuck::Zeroable;
use memmap2::MmapMut;

use crate::basics::{Error, ErrorKind, Result};
use crate::sys::budget;

const CACHE_LINE: usize = 64;
const SMALL_BLOCK: usize = 1024;
const HUGE_PAGE: usize = 2 << 20;

/// Like a `Box<[T]>` that starts as zeros on a cache line boundary.
///
/// A large one is mapped straight from the system. It then costs nothing until it is touched, uses huge pages
/// where there are any, and on Linux changes size without a copy. WebAssembly has only the heap.
pub(crate) struct Buffer<T> {
    start: NonNull<T>,
    len: usize,
    owner: Owner,
}

enum Owner {
    /// The start of the block, which may be a little before that of the elements.
    Heap(*mut u8, Layout),
    Map(MmapMut),
}

// SAFETY: a buffer owns its elements, as a `Box<[T]>` does.
unsafe impl<T: Send> Send for Buffer<T> {}
// SAFETY: as above.
unsafe impl<T: Sync> Sync for Buffer<T> {}

fn refused(bytes: usize) -> Error {
    Error::new(ErrorKind::OutOfMemory, format!("the system refused {} MiB of memory", bytes >> 20))
}

fn check_budget(bytes: usize) -> Result<()> {
    budget::check(bytes, format_args!("a further {} MiB of cells", bytes.div_ceil(1 << 20)))
}

/// A hint that saves most of the cost of touching `memory` for the first time, and most misses in the TLB.
pub(crate) fn prefer_huge_pages<T>(memory: &mut [T]) {
    #[cfg(target_os = "linux")]
    if size_of_val(memory) >= HUGE_PAGE {
        let start = memory.as_mut_ptr().cast::<u8>();
        let skipped = start.align_offset(4096);
        // SAFETY: the range is inside `memory`, and this advice does not change what it holds.
        unsafe {
            libc::madvise(
                start.add(skipped).cast(),
                (size_of_val(memory) - skipped) & !4095,
                libc::MADV_HUGEPAGE,
            )
        };
    }
    #[cfg(not(target_os = "linux"))]
    let _ = memory;
}

impl<T: Zeroable> Buffer<T> {
    pub fn zeroed(len: usize) -> Result<Self> {
        let mut buffer = Self::with_small_pages(len)?;
        if let Owner::Map(map) = &mut buffer.owner {
            prefer_huge_pages(map);
        }
        Ok(buffer)
    }

    /// For memory that is filled in many places at once, where huge pages would all become resident early.
    pub fn with_small_pages(len: usize) -> Result<Self> {
        const { assert!(align_of::<T>() <= CACHE_LINE && !std::mem::needs_drop::<T>()) };
        let bytes = len.saturating_mul(size_of::<T>()).max(1);
        check_budget(bytes)?;
        let (start, owner) = if bytes < HUGE_PAGE / 2 || cfg!(target_family = "wasm") {
            // We align it ourselves. glibc cannot reuse the aligned blocks that it is given back, so many short-lived
            // buffers would grow the heap to several times what is in use.
            let layout = Layout::array::<u8>(bytes.saturating_add(CACHE_LINE)).map_err(|_| refused(bytes))?;
            // It also keeps its quickest store of small blocks from those who ask for zeros.
            let is_small = bytes < SMALL_BLOCK;
            // SAFETY: the layout's size is not zero.
            let block = unsafe { if is_small { alloc(layout) } else { alloc_zeroed(layout) } };
            let block = NonNull::new(block).ok_or_else(|| refused(bytes))?.as_ptr();
            let start = block.map_addr(|address| address.next_multiple_of(CACHE_LINE));
            if is_small {
                // SAFETY: the block has a cache line to spare, and less than that has been skipped.
                unsafe { start.write_bytes(0, bytes) };
            }
            (start, Owner::Heap(block, layout))
        } else {
            let rounded = bytes.checked_next_multiple_of(HUGE_PAGE).ok_or_else(|| refused(bytes))?;
            let mut map = MmapMut::map_anon(rounded).map_err(|_| refused(bytes))?;
            budget::record(rounded as isize);
            (map.as_mut_ptr(), Owner::Map(map))
        };
        Ok(Self { start: NonNull::new(start.cast()).ok_or_else(|| refused(bytes))?, len, owner })
    }

    /// Keeps the first `len` elements, and adds zeros if there were fewer. On failure nothing changes.
    pub fn resize(&mut self, len: usize) -> Result<()> {
        if len == self.len {
            return Ok(());
        }
        #[cfg(target_os = "linux")]
        if let Owner::Map(map) = &mut self.owner {
            let (old_bytes, bytes) = (self.len * size_of::<T>(), len.saturating_mul(size_of::<T>()));
            let rounded = bytes.max(1).checked_next_multiple_of(HUGE_PAGE).ok_or_else(|| refused(bytes))?;
            let mapped = map.len();
            if rounded > mapped {
                check_budget(rounded - mapped)?;
            }
            // SAFETY: the map is anonymous, so no file can be shorter than it, and `&mut self` shows that
            // nothing points into it while it moves.
            unsafe { map.remap(rounded, memmap2::RemapOptions::new().may_move(true)) }
                .map_err(|_| refused(bytes))?;
            budget::record(rounded as isize - mapped as isize);
            // What is cut off but still mapped must read as zeros if the buffer grows again.
            map[bytes.min(old_bytes)..old_bytes.min(rounded)].fill(0);
            self.start = NonNull::new(map.as_mut_ptr().cast()).expect("a map is never at address 0");
            self.len = len;
            return Ok(());
        }
        // To copy a large buffer so as to shrink it would need more memory for a moment, not less.
        if len < self.len && matches!(self.owner, Owner::Map(_)) {
            self.len = len;
            return Ok(());
        }
        let mut resized = Self::zeroed(len)?;
        let kept = len.min(self.len);
        resized[..kept].swap_with_slice(&mut self[..kept]);
        *self = resized;
        Ok(())
    }
}

impl<T> Deref for Buffer<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        // SAFETY: `start` points to `len` aligned elements that we own. Zeros are a valid `T: Zeroable`.
        unsafe { std::slice::from_raw_parts(self.start.as_ptr(), self.len) }
    }
}

impl<T> DerefMut for Buffer<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        // SAFETY: as in `deref`, and `&mut self` makes the access exclusive.
        unsafe { std::slice::from_raw_parts_mut(self.start.as_ptr(), self.len) }
    }
}

impl<T> Drop for Buffer<T> {
    fn drop(&mut self) {
        match &self.owner {
            // SAFETY: the block was allocated with this layout.
            Owner::Heap(block, layout) => unsafe { dealloc(*block, *layout) },
            Owner::Map(map) => budget::record(-(map.len() as isize)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn resizing_keeps_the_front_and_zeroes_the_rest() {
        let mut buffer = Buffer::<u64>::zeroed(0).unwrap();
        for len in [10, 5, 300_000, 200_000, 250_000, 1_000_000, 3, 9] {
            let kept = buffer.len().min(len);
            buffer.resize(len).unwrap();
            assert_eq!(buffer.as_ptr() as usize % CACHE_LINE, 0);
            assert!(
                buffer[..kept].iter().all(|&word| word == 7) && buffer[kept..].iter().all(|&word| word == 0)
            );
            buffer.fill(7);
        }
    }

    #[test]
    fn an_absurd_size_is_an_error() {
        assert_eq!(Buffer::<u64>::zeroed(usize::MAX / 4).err().unwrap().kind(), ErrorKind::OutOfMemory);
    }
}
