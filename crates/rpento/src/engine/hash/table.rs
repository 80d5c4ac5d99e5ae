//! *Hash-consing*: a lock-free set of records, which gives equal keys equal numbers.
//!
//! Records lie in one array, in about the order they were made, and are found through a second array of slots
//! by linear probing. A slot is 0 while free. The bits that a record's number does not need hold part of its
//! key's hash, so that a probe seldom has to fetch the wrong record:
//!
//! ```text
//! 31        number_bits           0
//! [ fingerprint | record number   ]
//! ```
//!
//! A thread writes a record in full and then publishes it with one compare-and-swap on a free slot. Nothing is
//! ever removed while threads are at work, so a published key never changes.

use std::ops::Range;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use super::sync::{AtomicU32, AtomicU64, AtomicUsize};
use crate::simd::prefetch;

/// A view of the table that any number of threads may use at once.
#[derive(Clone, Copy)]
pub(super) struct NodeTable<'a> {
    /// Each record starts with its key, which is not all zeros. Record 0, and any that is unused, is all zeros.
    pub records: &'a [AtomicU64],
    pub record_words: usize,
    /// There are more slots than records, so every probe ends.
    pub slots: &'a [AtomicU32],
    pub number_bits: u32,
    /// The records below this belong to some thread.
    pub claimed: &'a AtomicUsize,
}

/// The unused records that one thread has claimed.
pub(super) type ReservedIds = Range<usize>;

/// A search in progress. It is made in three parts, so that many can wait for memory together.
#[derive(Clone, Copy, Default)]
pub(super) struct Probe {
    hash: u64,
    slot: usize,
}

/// Records are claimed a batch at a time, so that threads seldom meet.
const BATCH: usize = 256;

#[inline(always)]
pub(super) fn hash(key: &[u64]) -> u64 {
    let fold = |a: u64, b: u64| {
        let product = u128::from(a) * u128::from(b);
        product as u64 ^ (product >> 64) as u64
    };
    let (mut sum, mut salt) = (0u64, 0x243f_6a88_85a3_08d3u64);
    for pair in key.chunks(2) {
        sum = sum.wrapping_add(fold(pair[0] ^ salt, pair.get(1).unwrap_or(&0) ^ salt.rotate_left(29)));
        salt = salt.wrapping_add(0x9e37_79b9_7f4a_7c15);
    }
    fold(sum, 0xbf58_476d_1ce4_e5b9)
}

impl<'a> NodeTable<'a> {
    #[inline(always)]
    pub fn record(&self, number: u32) -> &'a [AtomicU64] {
        &self.records[number as usize * self.record_words..][..self.record_words]
    }

    #[inline(always)]
    fn first_slot(&self, hash: u64) -> usize {
        ((u128::from(hash) * self.slots.len() as u128) >> 64) as usize
    }

    #[inline(always)]
    fn next_slot(&self, slot: usize) -> usize {
        if slot + 1 == self.slots.len() { 0 } else { slot + 1 }
    }

    /// The number in `entry`, if its fingerprint is that of `hash`.
    #[inline(always)]
    fn candidate(&self, entry: u32, hash: u64) -> Option<u32> {
        let number = entry ^ (hash as u32) << self.number_bits;
        (number >> self.number_bits == 0).then_some(number)
    }

    /// Starts to fetch the first slot.
    #[inline(always)]
    pub fn start_probe(&self, hash: u64) -> Probe {
        let slot = self.first_slot(hash);
        prefetch(&self.slots[slot]);
        Probe { hash, slot }
    }

    /// Goes on to the first slot that is free or has the right fingerprint, and starts to fetch its record.
    #[inline(always)]
    pub fn prefetch_record(&self, probe: &mut Probe) {
        loop {
            let entry = self.slots[probe.slot].load(Relaxed);
            if let Some(number) = if entry == 0 { Some(0) } else { self.candidate(entry, probe.hash) } {
                return self.record(number).iter().step_by(8).for_each(prefetch);
            }
            probe.slot = self.next_slot(probe.slot);
        }
    }

    /// The number of the record with this key, made if need be. `None` if there is no room to make it.
    #[inline(always)]
    pub fn intern(
        &self,
        key: &[u64],
        Probe { hash, mut slot }: Probe,
        reserved: &mut ReservedIds,
    ) -> Option<u32> {
        loop {
            let entry = self.slots[slot].load(Acquire);
            if entry == 0 {
                if reserved.start == reserved.end {
                    *reserved = self.claim()?;
                }
                let number = reserved.start as u32;
                self.record(number).iter().zip(key).for_each(|(word, &value)| word.store(value, Relaxed));
                if self.publish(slot, number, hash) {
                    reserved.start += 1;
                    return Some(number);
                }
                // Another thread took the slot, perhaps for this very key. Put the record back and look again.
                self.record(number).iter().for_each(|word| word.store(0, Relaxed));
                continue;
            }
            if let Some(number) = self.candidate(entry, hash)
                && self
                    .record(number)
                    .iter()
                    .zip(key)
                    .fold(0, |any, (word, value)| any | word.load(Relaxed) ^ value)
                    == 0
            {
                return Some(number);
            }
            slot = self.next_slot(slot);
        }
    }

    #[inline(always)]
    fn publish(&self, slot: usize, number: u32, hash: u64) -> bool {
        self.slots[slot]
            .compare_exchange(0, (hash as u32) << self.number_bits | number, Release, Relaxed)
            .is_ok()
    }

    #[cold]
    fn claim(&self) -> Option<ReservedIds> {
        let capacity = self.records.len() / self.record_words;
        let end = |start: usize| capacity.min(start + BATCH.min(capacity / 64 + 1));
        let start = self
            .claimed
            .fetch_update(Relaxed, Relaxed, |start| (start < capacity).then(|| end(start)))
            .ok()?;
        Some(start..end(start))
    }

    /// Gives a slot to a record whose key is known to be new.
    #[inline(always)]
    pub fn index(&self, number: u32, Probe { hash, mut slot }: Probe) {
        while self.slots[slot].load(Relaxed) != 0 || !self.publish(slot, number, hash) {
            slot = self.next_slot(slot);
        }
    }
}
