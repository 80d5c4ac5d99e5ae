//! Memory that holds machine code.
//!
//! It is written once and can then only be run. Most systems let memory change from the one use to the other. macOS's
//! hardened runtime allows that too, but kills the process when the code is run. There the memory must be asked for as
//! executable from the start, which `region` does with `MAP_JIT` on ARM. A process that may not compile code is then
//! refused at once, and keeps to the interpreter.
#![allow(unsafe_code)]

use region::{Allocation, Protection};

pub(crate) struct Executable(Allocation);

// SAFETY: it owns its mapping, and nothing writes to that once it has been made.
unsafe impl Send for Executable {}
// SAFETY: as above.
unsafe impl Sync for Executable {}

impl Executable {
    /// A copy of `code`. There is none if the system refuses executable memory.
    pub fn new(code: &[u8]) -> Option<Self> {
        let at_first =
            if cfg!(target_os = "macos") { Protection::READ_WRITE_EXECUTE } else { Protection::READ_WRITE };
        let mut memory = region::alloc(code.len(), at_first).ok()?;
        let start = memory.as_mut_ptr::<u8>();

        // SAFETY: the mapping is new, writable, and at least as long as the code. No reference to it exists.
        // Memory from `MAP_JIT` cannot be given another protection. Each thread has a switch instead, which says
        // whether it may write to such memory or run it, and this thread runs none before it is switched back.
        #[cfg(all(target_os = "macos", target_arch = "aarch64"))]
        unsafe {
            libc::pthread_jit_write_protect_np(0);
            start.copy_from_nonoverlapping(code.as_ptr(), code.len());
            libc::pthread_jit_write_protect_np(1);
        }
        // SAFETY: the mapping is new, writable, and at least as long as the code. No reference to it exists.
        #[cfg(not(all(target_os = "macos", target_arch = "aarch64")))]
        unsafe {
            start.copy_from_nonoverlapping(code.as_ptr(), code.len());
            region::protect(start, code.len(), Protection::READ_EXECUTE).ok()?;
        }

        // ARM fetches instructions through a cache that does not see what has been written as data.
        #[cfg(target_arch = "aarch64")]
        // SAFETY: the range is within a live mapping.
        unsafe { clear_cache::clear_cache(start.cast_const(), start.cast_const().add(code.len())) }
            .then_some(())?;
        Some(Self(memory))
    }

    /// Where the code starts.
    #[inline(always)]
    pub fn as_ptr(&self) -> *const u8 {
        self.0.as_ptr()
    }
}
