//! How threads share the *memo* in which a node remembers its result.
//!
//! A memo is one word. Its tag says which length of step the result is for:
//!
//! ```text
//! 63        32 31         0
//! [   tag     |  result   ]      tag 0: no memo      tag 1: busy, a thread is working on it
//! ```
//!
//! A thread that needs a result [claims](Memo::claim) the memo, works it out, and [publishes](Memo::publish) it. Others
//! that need the same result do something else, and in the end [wait](Halt::wait) for it. A claim is only a hint, and
//! not a lock: two threads may both claim a memo, and then both publish the same result, which only wastes work.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use super::sync::{AtomicBool, AtomicU64, spin_loop, yield_now};

/// The word of a memo that has been claimed.
pub(super) const BUSY: u64 = 1 << 32;

/// The lowest tag that a result can have.
pub(super) const FIRST_TAG: u32 = 2;

#[inline(always)]
pub(super) fn pack(tag: u32, result: u32) -> u64 {
    u64::from(tag) << 32 | u64::from(result)
}

#[inline(always)]
pub(super) fn tag_of(word: u64) -> u32 {
    (word >> 32) as u32
}

/// A node's memo, as it is seen by a step with this `tag`. A result with any other tag is as good as none.
#[derive(Clone, Copy)]
pub(super) struct Memo<'a> {
    pub word: &'a AtomicU64,
    pub tag: u32,
}

pub(super) enum MemoState {
    Known(u32),
    Busy,
    Unknown,
}

impl Memo<'_> {
    /// The result, if it is known. Whoever sees a result also sees the records that were written for it.
    #[inline(always)]
    pub fn recall(self) -> Option<u32> {
        let word = self.word.load(Acquire);
        (tag_of(word) == self.tag).then_some(word as u32)
    }

    /// As [`Self::recall`], and also says whether an unknown result is being worked on.
    #[inline(always)]
    pub fn state(self) -> MemoState {
        match self.word.load(Acquire) {
            word if tag_of(word) == self.tag => MemoState::Known(word as u32),
            BUSY => MemoState::Busy,
            _ => MemoState::Unknown,
        }
    }

    #[inline(always)]
    pub fn claim(self) {
        self.word.store(BUSY, Relaxed);
    }

    #[inline(always)]
    pub fn publish(self, result: u32) {
        self.word.store(pack(self.tag, result), Release);
    }

    /// Gives up a claim. If another thread has published the result meanwhile, that stays.
    #[inline(always)]
    pub fn abandon(self) {
        _ = self.word.compare_exchange(BUSY, 0, Relaxed, Relaxed);
    }
}

/// Tells the threads that one of them has left, whether it finished, paused or panicked. All of them then leave.
#[derive(Default)]
pub(super) struct Halt(AtomicBool);

/// Sets a [`Halt`] when it is dropped, which a panic does too.
pub(super) struct HaltOnDrop<'a>(&'a Halt);

impl Halt {
    pub fn on_drop(&self) -> HaltOnDrop<'_> {
        HaltOnDrop(self)
    }

    #[inline(always)]
    pub fn is_set(&self) -> bool {
        self.0.load(Relaxed)
    }

    /// Lets a moment pass before the next look at a busy memo, of which there have been so many `looks`.
    /// Gives false if it is no use waiting: a thread that has panicked will never publish what it claimed.
    #[must_use]
    pub fn wait(&self, looks: u32) -> bool {
        // Most waits are over in microseconds. A longer one means that the other thread has lost its core.
        if looks < 1000 {
            spin_loop();
        } else {
            yield_now();
        }
        !self.is_set()
    }
}

impl Drop for HaltOnDrop<'_> {
    fn drop(&mut self) {
        self.0.0.store(true, Relaxed);
    }
}
