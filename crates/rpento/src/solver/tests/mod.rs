//! Each search is held to brute force, or to the rule's plain definition.

mod periodic;
mod predecessor;

use std::sync::atomic::AtomicU64;

use super::member::Member;
use crate::driver::Stop;

/// A member that works to the end with no company.
fn member(number: usize, steps: &AtomicU64) -> Member<'_> {
    Member {
        number,
        is_alone: true,
        turns: None,
        seed: number as u64,
        memory: usize::MAX,
        stop: Stop::default(),
        steps,
    }
}
