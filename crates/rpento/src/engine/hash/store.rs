//! The memory behind the two tables, one of nodes and one of leaves.
//!
//! A node's record is four words. Two hold its children, and two hold [memos](super::memo) of its results.
//!
//! ```text
//! word   0           1           2                 3
//!        [ NW | NE ] [ SW | SE ] [ result | tag ]  [ result | tag ]
//!        the key: four ids       full-speed memo   memo for the current step
//! ```
#![allow(unsafe_code)]

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU32, AtomicU64, AtomicUsize};

use super::memo;
use super::table::{self, NodeTable};
use crate::basics::Result;
use crate::driver::costs::Unit;
use crate::driver::{Stop, Work};
use crate::sys::{Buffer, Threads, budget};

/// A record's number, with [`LEAF`] set for a leaf. [`EMPTY`] is empty space of any size.
pub(super) type Id = u32;
pub(super) const EMPTY: Id = 0;
pub(super) const LEAF: Id = 1 << 31;

/// It is no square's id. As a last child, it marks a record that is not a node: an [overlay](super::overlay), or a memo of
/// [streams](super::streams).
pub(super) const NO_CHILD: Id = LEAF;

pub(super) const NODE_WORDS: usize = 4;
pub(super) const FULL_MEMO: usize = 2;
pub(super) const STEP_MEMO: usize = 3;

/// The tag of a full-speed memo. Each length of step takes a new tag, from the next one up.
pub(super) const FULL_TAG: u32 = memo::FIRST_TAG;

#[inline(always)]
pub(super) fn node_key([nw, ne, sw, se]: [Id; 4]) -> [u64; 2] {
    [u64::from(nw) | u64::from(ne) << 32, u64::from(sw) | u64::from(se) << 32]
}

#[inline(always)]
pub(super) fn children_in(record: &[AtomicU64]) -> [Id; 4] {
    let (north, south) = (record[0].load(Relaxed), record[1].load(Relaxed));
    [north as Id, (north >> 32) as Id, south as Id, (south >> 32) as Id]
}

/// The two layers, if these are the `children` of an overlay.
#[inline(always)]
pub(super) fn layers_in(children: [Id; 4]) -> Option<[Id; 2]> {
    (children[2] == NO_CHILD).then_some([children[0], children[1]])
}

/// The key, of `count` words, of the record that `id` names. As plain words it can be loaded by vectors.
///
/// # Safety
///
/// Nothing may write to that record while the slice lives. That holds for [`EMPTY`] and for any id that has been
/// *published*: one that [`NodeTable::intern`] has returned, on this thread or on one whose node or memo we read it from.
/// It does not hold for a made-up id, which may name a record that another thread is still filling in.
#[inline(always)]
pub(super) unsafe fn key_of<'a>(table: &NodeTable<'a>, id: Id, count: usize) -> &'a [u64] {
    let record = &table.record(id & !LEAF)[..count];
    // SAFETY: `AtomicU64` is laid out like `u64`, and the caller has ruled out any write.
    unsafe { std::slice::from_raw_parts(record.as_ptr().cast(), record.len()) }
}

/// Owns one table.
pub(super) struct Arena {
    pub records: Buffer<AtomicU64>,
    pub record_words: usize,
    key_words: usize,
    slots: Buffer<AtomicU32>,
    /// One for each record if the table `has_notes`, for what [streams](super::streams) find out. A collection clears them.
    pub notes: Buffer<AtomicU32>,
    pub has_notes: bool,
    claimed: CacheLinePadded,
    /// The records from here up to `unindexed.end` have no slot yet.
    unindexed: std::ops::Range<usize>,
}

/// Keeps a counter that is often written away from fields that are often read.
#[repr(align(128))]
struct CacheLinePadded(AtomicUsize);

const SLOTS_PER_RECORD: usize = 2;

impl Arena {
    pub const MOST_RECORDS: usize = LEAF as usize - 1;

    pub fn new(record_words: usize, key_words: usize, capacity: usize) -> Result<Self> {
        let (records, slots) =
            (Buffer::zeroed(capacity * record_words)?, Buffer::zeroed(capacity * SLOTS_PER_RECORD)?);
        Ok(Self {
            records,
            record_words,
            key_words,
            slots,
            notes: Buffer::zeroed(0)?,
            has_notes: false,
            claimed: CacheLinePadded(AtomicUsize::new(1)),
            unindexed: 0..0,
        })
    }

    pub fn table(&self) -> NodeTable<'_> {
        let number_bits = (self.capacity() - 1).ilog2() + 1;
        NodeTable {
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
        self.record_words * size_of::<u64>()
            + (SLOTS_PER_RECORD + usize::from(self.has_notes)) * size_of::<u32>()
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
    pub fn reindex(&mut self, threads: &Threads, stop: Stop<'_>, work: &mut Work) -> Result<()> {
        const SHARE: usize = 1 << 15;
        if self.slots.is_empty() {
            self.slots = Buffer::zeroed(self.capacity() * SLOTS_PER_RECORD)?;
        }
        if self.has_notes {
            self.notes.resize(self.capacity())?;
        }
        while !self.unindexed.is_empty() {
            stop.check()?;
            let end = self.unindexed.end.min(self.unindexed.start + 32 * SHARE);
            let mut shares: Vec<_> = (self.unindexed.start..end)
                .step_by(SHARE)
                .map(|start| start..end.min(start + SHARE))
                .collect();
            threads.for_each(&mut shares, |share| self.index(share.clone()));
            work.add(Unit::HashRecord, (end - self.unindexed.start) / shares.len().min(threads.count()));
            self.unindexed.start = end;
        }
        Ok(())
    }

    fn index(&self, numbers: std::ops::Range<usize>) {
        let table = self.table();
        let mut batch = Vec::with_capacity(32);
        for first in numbers.clone().step_by(32) {
            for number in first as u32..numbers.end.min(first + 32) as u32 {
                // SAFETY: `reindex` has the arena to itself, and its threads write only slots.
                let key = unsafe { key_of(&table, number, self.key_words) };
                if key.iter().any(|&word| word != 0) {
                    batch.push((number, table.start_probe(table::hash(key))));
                }
            }
            batch.drain(..).for_each(|(number, probe)| table.index(number, probe));
        }
    }
}

pub(super) struct Store {
    pub nodes: Arena,
    pub leaves: Arena,
    /// The most bytes that the two may take, if the process has room for them.
    most_bytes: usize,
}

impl Store {
    pub fn new(leaf_words: usize, most_bytes: usize) -> Result<Self> {
        let capacity = |words: usize| (most_bytes / 8).min(1 << 20).div_ceil(8 * words).max(64);
        let nodes = Arena::new(NODE_WORDS, 2, capacity(NODE_WORDS))?;
        Ok(Self { nodes, leaves: Arena::new(leaf_words, leaf_words, capacity(leaf_words))?, most_bytes })
    }

    pub fn bytes(&self) -> usize {
        self.nodes.bytes() + self.leaves.bytes()
    }

    pub fn bytes_in_use(&self) -> usize {
        self.nodes.used() * self.nodes.bytes_each() + self.leaves.used() * self.leaves.bytes_each()
    }

    /// The most bytes that the two tables may take now.
    pub fn budget(&self) -> usize {
        self.most_bytes.min(self.bytes().saturating_add(budget::room()))
    }

    /// Clears each memo for which `is_stale` is true.
    pub fn clear_memos(&mut self, is_stale: impl Fn(u64) -> bool) {
        let used = self.nodes.used();
        for record in self.nodes.records.chunks_mut(NODE_WORDS).take(used) {
            let memos = record[FULL_MEMO..].iter_mut().map(AtomicU64::get_mut);
            memos.filter(|word| is_stale(**word)).for_each(|word| *word = 0);
        }
    }

    pub fn children(&self, node: Id) -> [Id; 4] {
        children_in(&self.nodes.records[node as usize * NODE_WORDS..])
    }

    /// Calls `visit` with the number and the id of each child that is not empty, in each layer of `node`.
    pub fn for_each_child(&self, node: Id, visit: &mut impl FnMut(usize, Id)) {
        let children = self.children(node);
        match layers_in(children) {
            Some(layers) => layers.into_iter().for_each(|layer| self.for_each_child(layer, visit)),
            None => (0..4).filter(|&at| children[at] != EMPTY).for_each(|at| visit(at, children[at])),
        }
    }

    /// Enlarges whichever table is full, keeping every id. Says whether the budget and the system allowed it.
    pub fn grow(&mut self) -> bool {
        let spare = self.budget().saturating_sub(self.bytes());
        let is_fuller = |a: &Arena, b: &Arena| {
            a.used() as u64 * b.capacity() as u64 >= b.used() as u64 * a.capacity() as u64
        };
        let arena = if is_fuller(&self.nodes, &self.leaves) { &mut self.nodes } else { &mut self.leaves };
        // Untouched records cost nothing, but the slots are all touched soon.
        let (old, factor) = (arena.capacity(), if arena.bytes() < 256 << 20 { 4 } else { 2 });
        let new = (old * factor).min(old + spare / 4 * 3 / arena.bytes_each()).min(Arena::MOST_RECORDS);
        if new < old + old / 4 {
            return false;
        }
        let is_granted = arena.reshape(arena.used(), new).is_ok();
        if !is_granted {
            self.most_bytes = self.bytes();
        }
        is_granted
    }

    pub fn reindex(&mut self, threads: &Threads, stop: Stop<'_>, work: &mut Work) -> Result<()> {
        self.nodes.reindex(threads, stop, work)?;
        self.leaves.reindex(threads, stop, work)
    }
}
