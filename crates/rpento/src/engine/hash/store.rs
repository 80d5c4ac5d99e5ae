//! The memory behind the two tables, one of nodes and one of leaves.
//!
//! A node's record is four words. A memo is a result with a tag that says what it is the result of.
//!
//! ```text
//! word   0           1           2                 3
//!        [ NW | NE ] [ SW | SE ] [ result | tag ]  [ result | tag ]
//!        the key: four ids       full-speed memo   memo for the current step
//! ```
#![allow(unsafe_code)]

use std::sync::atomic::Ordering::Relaxed;

use super::table::{self, Table};
use super::{AtomicU32, AtomicU64, AtomicUsize};
use crate::control::Stop;
use crate::error::Result;
use crate::sys::{Buffer, Threads};

/// A record's number, with [`LEAF`] set for a leaf. [`EMPTY`] is empty space of any size.
pub(super) type Id = u32;
pub(super) const EMPTY: Id = 0;
pub(super) const LEAF: Id = 1 << 31;

pub(super) const NODE_WORDS: usize = 4;
pub(super) const FULL_MEMO: usize = 2;
pub(super) const STEP_MEMO: usize = 3;

/// Tag 0 is no memo at all, and tag 1 is a thread's notice that it is working on one.
pub(super) const BUSY: u64 = 1 << 32;
pub(super) const FULL_TAG: u32 = 2;

#[inline(always)]
pub(super) fn node_key([nw, ne, sw, se]: [Id; 4]) -> [u64; 2] {
    [u64::from(nw) | u64::from(ne) << 32, u64::from(sw) | u64::from(se) << 32]
}

#[inline(always)]
pub(super) fn children_in(record: &[AtomicU64]) -> [Id; 4] {
    let (north, south) = (record[0].load(Relaxed), record[1].load(Relaxed));
    [north as Id, (north >> 32) as Id, south as Id, (south >> 32) as Id]
}

#[inline(always)]
pub(super) fn memo(tag: u32, result: Id) -> u64 {
    u64::from(tag) << 32 | u64::from(result)
}

/// The result in `memo`, if it has this tag.
#[inline(always)]
pub(super) fn recall(memo: u64, tag: u32) -> Option<Id> {
    ((memo >> 32) as u32 == tag).then_some(memo as Id)
}

/// The key, of `count` words, of the record that `id` names. As plain words it can be loaded by vectors.
#[inline(always)]
pub(super) fn key_of<'a>(table: &Table<'a>, id: Id, count: usize) -> &'a [u64] {
    let record = &table.record(id & !LEAF)[..count];
    // SAFETY: `AtomicU64` is laid out like `u64`. An id from `intern` names a published key, which is not
    // written again while a `Table` borrows the shelf. `Shelf::index` runs while no record is written at all.
    unsafe { std::slice::from_raw_parts(record.as_ptr().cast(), record.len()) }
}

/// Owns one table.
pub(super) struct Shelf {
    pub records: Buffer<AtomicU64>,
    pub record_words: usize,
    key_words: usize,
    slots: Buffer<AtomicU32>,
    claimed: OwnLine,
    /// The records from here up to `unindexed.end` have no slot yet.
    unindexed: std::ops::Range<usize>,
}

/// Keeps a counter that is often written away from fields that are often read.
#[repr(align(128))]
struct OwnLine(AtomicUsize);

const SLOTS_PER_RECORD: usize = 2;

impl Shelf {
    pub const MOST_RECORDS: usize = LEAF as usize - 1;

    pub fn new(record_words: usize, key_words: usize, capacity: usize) -> Result<Self> {
        let (records, slots) =
            (Buffer::zeroed(capacity * record_words)?, Buffer::zeroed(capacity * SLOTS_PER_RECORD)?);
        Ok(Self {
            records,
            record_words,
            key_words,
            slots,
            claimed: OwnLine(AtomicUsize::new(1)),
            unindexed: 0..0,
        })
    }

    pub fn table(&self) -> Table<'_> {
        let number_bits = (self.capacity() - 1).ilog2() + 1;
        Table {
            records: &self.records,
            record_words: self.record_words,
            slots: &self.slots,
            number_bits,
            claimed: &self.claimed.0,
        }
    }

    pub fn capacity(&self) -> usize {
        self.records.len() / self.record_words
    }

    pub fn used(&self) -> usize {
        self.claimed.0.load(Relaxed)
    }

    pub fn bytes_each(&self) -> usize {
        self.record_words * size_of::<u64>() + SLOTS_PER_RECORD * size_of::<u32>()
    }

    pub fn bytes(&self) -> usize {
        self.capacity() * self.bytes_each()
    }

    /// Keeps the first `used` records, and makes room for `capacity`. The table cannot be searched until
    /// [`Self::reindex`] has finished, which after a failure here it will try to make possible.
    pub fn reshape(&mut self, used: usize, capacity: usize) -> Result<()> {
        self.slots = Buffer::zeroed(0)?;
        self.unindexed = 1..used;
        if used < self.used() {
            self.records.resize(used * self.record_words)?;
        }
        *self.claimed.0.get_mut() = used;
        self.records.resize(capacity.max(2) * self.record_words)
    }

    /// Finds a slot for each record. It may be stopped, and carries on when it is called again.
    pub fn reindex(&mut self, threads: &Threads, stop: Stop<'_>) -> Result<()> {
        const SHARE: usize = 1 << 15;
        if self.slots.is_empty() {
            self.slots = Buffer::zeroed(self.capacity() * SLOTS_PER_RECORD)?;
        }
        while !self.unindexed.is_empty() {
            stop.check()?;
            let end = self.unindexed.end.min(self.unindexed.start + 32 * SHARE);
            let mut shares: Vec<_> = (self.unindexed.start..end)
                .step_by(SHARE)
                .map(|start| start..end.min(start + SHARE))
                .collect();
            threads.for_each(&mut shares, |share| self.index(share.clone()));
            self.unindexed.start = end;
        }
        Ok(())
    }

    fn index(&self, numbers: std::ops::Range<usize>) {
        let table = self.table();
        let mut batch = Vec::with_capacity(32);
        for first in numbers.clone().step_by(32) {
            for number in first as u32..numbers.end.min(first + 32) as u32 {
                let key = key_of(&table, number, self.key_words);
                if key.iter().any(|&word| word != 0) {
                    batch.push((number, table.start_probe(table::hash(key))));
                }
            }
            batch.drain(..).for_each(|(number, probe)| table.index(number, probe));
        }
    }
}

pub(super) struct Store {
    pub nodes: Shelf,
    pub leaves: Shelf,
    /// The most bytes that the two may take.
    pub budget: usize,
}

impl Store {
    pub fn new(leaf_words: usize, budget: usize) -> Result<Self> {
        let capacity = |words: usize| (budget / 8).min(1 << 20).div_ceil(8 * words).max(64);
        let nodes = Shelf::new(NODE_WORDS, 2, capacity(NODE_WORDS))?;
        Ok(Self { nodes, leaves: Shelf::new(leaf_words, leaf_words, capacity(leaf_words))?, budget })
    }

    pub fn bytes(&self) -> usize {
        self.nodes.bytes() + self.leaves.bytes()
    }

    pub fn children(&self, node: Id) -> [Id; 4] {
        children_in(&self.nodes.records[node as usize * NODE_WORDS..])
    }

    /// Enlarges whichever table is full, keeping every id. Says whether the budget and the system allowed it.
    pub fn grow(&mut self) -> bool {
        let spare = self.budget.saturating_sub(self.bytes());
        let is_fuller = |a: &Shelf, b: &Shelf| {
            a.used() as u64 * b.capacity() as u64 >= b.used() as u64 * a.capacity() as u64
        };
        let shelf = if is_fuller(&self.nodes, &self.leaves) { &mut self.nodes } else { &mut self.leaves };
        // Untouched records cost nothing, but the slots are all touched soon.
        let (old, factor) = (shelf.capacity(), if shelf.bytes() < 256 << 20 { 4 } else { 2 });
        let new = (old * factor).min(old + spare * 3 / 4 / shelf.bytes_each()).min(Shelf::MOST_RECORDS);
        if new < old + old / 4 {
            return false;
        }
        let is_granted = shelf.reshape(shelf.used(), new).is_ok();
        if !is_granted {
            self.budget = self.bytes();
        }
        is_granted
    }

    pub fn reindex(&mut self, threads: &Threads, stop: Stop<'_>) -> Result<()> {
        self.nodes.reindex(threads, stop)?;
        self.leaves.reindex(threads, stop)
    }
}
