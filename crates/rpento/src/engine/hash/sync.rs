//! What the table and the memos take from the standard library. Their tests put loom's models in its place.

pub(super) use std::hint::spin_loop;
pub(super) use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64, AtomicUsize};
pub(super) use std::thread::yield_now;
