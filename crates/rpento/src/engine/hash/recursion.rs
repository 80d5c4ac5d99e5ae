//! Gosper's recursion, for one thread or many.
//!
//! The *result* of a node is its centre, half as wide, at a later time. It takes two stages. The node's sixteen
//! grandchildren make nine overlapping squares, whose results make four overlapping squares, whose results make
//! the answer:
//!
//! ```text
//! . . . .
//! . . . .   nine results    . . .   four results    . .
//! . . . .  ------------->   . . .  ------------->   . .
//! . . . .                   . . .
//! ```
//!
//! If both stages run at full speed, a node of side 2^k advances 2^(k-2) generations. For any smaller step, one
//! stage takes care of the step's highest binary digit and the other of the rest.
//!
//! Threads share the work with no queue. Every thread runs the same recursion from the root. It marks a large
//! node as busy before it starts on it, and leaves until last any that another thread has marked. Then it goes
//! into those too, where it finds parts that nobody has started.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::time::Instant;

use super::AtomicU64;
use super::leaf::{self, BaseCase, Bench, LeafShape};
use super::store::{self, BUSY, EMPTY, FULL_MEMO, FULL_TAG, Id, LEAF, NODE_WORDS, STEP_MEMO, Store};
use super::table::{self, Stock, Table};
use crate::int::Int;
use crate::kernel::Plan;
use crate::simd::prefetch;
use crate::sys::descend;

/// Nodes this many levels above the leaves, and larger ones, are shared among threads.
const SHARED_ABOVE_LEAVES: u32 = 4;

/// The number of generations being worked on.
pub(super) struct Step {
    pub generations: Int,
    /// Marks the memos that belong to this step.
    pub tag: u32,
    /// The parity of the generation that it starts from. If that is odd, and matters, the step is 1.
    pub parity: usize,
}

/// Why the recursion unwound early. The memos stay, so that trying again soon gets back to the same place.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Interrupt {
    Paused,
    TableFull,
}

/// How far a node of side 2^k is to be advanced.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Pace {
    /// 2^(k-2) generations.
    Full,
    /// The step, modulo 2^(k-2).
    Partial,
    /// Not at all.
    Still,
}

/// What a thread keeps between steps.
#[repr(align(128))]
pub(super) struct Kit {
    pub node_stock: Stock,
    pub leaf_stock: Stock,
    /// The nodes that were in use when a table filled up.
    pub in_progress: Vec<Id>,
    pub bench: Bench,
}

pub(super) struct Worker<'a> {
    nodes: Table<'a>,
    leaves: Table<'a>,
    kit: &'a mut Kit,
    job: &'a Job<'a>,
    /// The step's lowest digits, up to this many, are 0.
    step_zeros: u32,
    /// Threads try the parts of a node in different orders.
    backwards: bool,
    computed: u32,
}

/// What all the workers on one attempt share.
pub(super) struct Job<'a> {
    pub plan: &'a Plan,
    pub shape: LeafShape,
    pub step: &'a Step,
    pub pause: Instant,
    pub is_shared: bool,
    /// Set when any worker has been interrupted.
    pub halted: AtomicBool,
}

type Outcome<T> = Result<T, Interrupt>;

impl<'a> Worker<'a> {
    pub fn new(store: &'a Store, job: &'a Job<'a>, kit: &'a mut Kit, index: usize) -> Self {
        let (nodes, leaves) =
            (Table { record_words: NODE_WORDS, ..store.nodes.table() }, store.leaves.table());
        let step_zeros = job.step.generations.trailing_zeros().unwrap_or(u32::MAX);
        Self { nodes, leaves, kit, job, step_zeros, backwards: index % 2 == 1, computed: 0 }
    }

    /// The centre of `root` after the step, which must be less than a quarter of its side.
    pub fn advance(&mut self, root: Id, level: u32) -> Outcome<Id> {
        let outcome = self.results([root], level, self.partial(level));
        outcome.map(|[result]| result).inspect_err(|_| self.job.halted.store(true, Relaxed))
    }

    fn partial(&self, level: u32) -> Pace {
        if level - 2 <= self.step_zeros { Pace::Still } else { Pace::Partial }
    }

    #[inline(always)]
    fn record(&self, node: Id) -> &'a [AtomicU64] {
        &self.nodes.records[node as usize * NODE_WORDS..][..NODE_WORDS]
    }

    #[inline(always)]
    fn children(&self, node: Id) -> [Id; 4] {
        store::children_in(self.record(node))
    }

    /// Where the memo for `pace` is, and its tag.
    #[inline(always)]
    fn memo(&self, node: Id, pace: Pace) -> (&'a AtomicU64, u32) {
        let (word, tag) =
            if pace == Pace::Full { (FULL_MEMO, FULL_TAG) } else { (STEP_MEMO, self.job.step.tag) };
        (&self.record(node)[word], tag)
    }

    /// The nodes with these children. The look-ups overlap, so that they wait for memory together.
    #[inline(always)]
    pub fn join<const N: usize>(&mut self, families: [[Id; 4]; N]) -> Outcome<[Id; N]> {
        let table = Table { record_words: NODE_WORDS, ..self.nodes };
        let keys = families.map(store::node_key);
        let hashes = keys.map(|key| table::hash(&key));
        if N > 1 {
            hashes.iter().for_each(|&hash| table.prefetch_slot(hash));
            hashes.iter().for_each(|&hash| table.prefetch_record(hash));
        }
        let mut nodes = [EMPTY; N];
        for index in (0..N).filter(|&index| keys[index] != [0; 2]) {
            nodes[index] = table
                .intern(&keys[index], hashes[index], &mut self.kit.node_stock)
                .ok_or(Interrupt::TableFull)?;
        }
        Ok(nodes)
    }

    #[inline(always)]
    fn results<const N: usize>(&mut self, nodes: [Id; N], level: u32, pace: Pace) -> Outcome<[Id; N]> {
        let mut results = [EMPTY; N];
        // A bit for each node whose result has to be worked out.
        let mut unknown = 0u64;
        for (index, &node) in nodes.iter().enumerate() {
            let (memo, tag) = self.memo(node, pace);
            let recalled = store::recall(memo.load(Acquire), tag).filter(|_| pace != Pace::Still);
            results[index] = recalled.unwrap_or(EMPTY);
            unknown |= u64::from(recalled.is_none() & (node != EMPTY)) << index;
        }
        if unknown != 0
            && let Err(interrupt) = self.work_out(&nodes, unknown, level, pace, &mut results)
        {
            if interrupt == Interrupt::TableFull {
                self.kit.in_progress.extend(nodes);
            }
            return Err(interrupt);
        }
        Ok(results)
    }

    fn work_out(
        &mut self,
        nodes: &[Id],
        unknown: u64,
        level: u32,
        pace: Pace,
        results: &mut [Id],
    ) -> Outcome<()> {
        let above_leaves = level - self.job.shape.level;
        if above_leaves == 1 {
            return self.base_cases(nodes, unknown, pace, results);
        }
        for index in crate::bits::ones(unknown) {
            self.children(nodes[index]).into_iter().for_each(|child| prefetch(&self.record(child)[0]));
        }
        if self.job.is_shared && above_leaves >= SHARED_ABOVE_LEAVES && pace != Pace::Still {
            return self.share_out(nodes, unknown, level, pace, results);
        }
        for index in crate::bits::ones(unknown) {
            results[index] = self.result(nodes[index], level, pace)?;
        }
        Ok(())
    }

    fn share_out(
        &mut self,
        nodes: &[Id],
        mut unknown: u64,
        level: u32,
        pace: Pace,
        results: &mut [Id],
    ) -> Outcome<()> {
        let backwards = self.backwards;
        let order = (0..nodes.len()).map(|index| if backwards { nodes.len() - 1 - index } else { index });
        // The smallest shared nodes have no parts to help with, and are soon done, so those are waited for.
        let can_help = level - self.job.shape.level > SHARED_ABOVE_LEAVES;
        for round in 0u32.. {
            for index in order.clone() {
                if unknown >> index & 1 == 0 {
                    continue;
                }
                let (memo, tag) = self.memo(nodes[index], pace);
                let seen = memo.load(Acquire);
                let is_ours = store::recall(seen, tag).is_none()
                    && seen != BUSY
                    && memo.compare_exchange(seen, BUSY, Relaxed, Relaxed).is_ok();
                if is_ours || store::recall(seen, tag).is_some() || (round > 0 && can_help) {
                    let outcome = self.result(nodes[index], level, pace);
                    if is_ours && outcome.is_err() {
                        let _ = memo.compare_exchange(BUSY, 0, Relaxed, Relaxed);
                    }
                    results[index] = outcome?;
                    unknown &= !(1 << index);
                }
            }
            if unknown == 0 {
                break;
            }
            if round < 1000 { std::hint::spin_loop() } else { std::thread::yield_now() }
        }
        Ok(())
    }

    /// The result of a node whose children are not leaves.
    fn result(&mut self, node: Id, level: u32, pace: Pace) -> Outcome<Id> {
        let (memo, tag) = self.memo(node, pace);
        if let Some(result) = store::recall(memo.load(Acquire), tag).filter(|_| pace != Pace::Still) {
            return Ok(result);
        }
        let [nw, ne, sw, se] = self.children(node);
        let [a, b, c, d] = [nw, ne, sw, se].map(|child| self.children(child));
        let middle = [a[3], b[2], c[1], d[0]];
        let (first, second) = match (pace, self.partial(level - 1)) {
            (Pace::Still, _) => return self.join([middle]).map(|[centre]| centre),
            (Pace::Full, _) => (Pace::Full, Pace::Full),
            // Standing still comes first where it can: it is cheaper nine times than advancing is.
            (Pace::Partial, Pace::Still) => (Pace::Still, Pace::Full),
            (Pace::Partial, rest) if self.job.step.generations.bit(level - 3) => (Pace::Full, rest),
            (Pace::Partial, rest) => (Pace::Still, rest),
        };
        let result = descend(level, || {
            let [north, west, centre, east, south] = self.join([
                [a[1], b[0], a[3], b[2]],
                [a[2], a[3], c[0], c[1]],
                middle,
                [b[2], b[3], d[0], d[1]],
                [c[1], d[0], c[3], d[2]],
            ])?;
            let nine = self.results([nw, north, ne, west, centre, east, sw, south, se], level - 1, first)?;
            let four =
                self.join([0, 1, 3, 4].map(|at| [nine[at], nine[at + 1], nine[at + 3], nine[at + 4]]))?;
            let quarters = self.results(four, level - 1, second)?;
            self.join([quarters])
        })?[0];
        memo.store(store::memo(tag, result), Release);

        // Only finished nodes are counted, so that every attempt gets somewhere before it pauses.
        self.computed = self.computed.wrapping_add(1);
        if self.computed.is_multiple_of(32)
            && (self.job.halted.load(Relaxed) || Instant::now() >= self.job.pause)
        {
            return Err(Interrupt::Paused);
        }
        Ok(result)
    }

    /// The results of nodes whose children are leaves.
    fn base_cases(&mut self, nodes: &[Id], unknown: u64, pace: Pace, results: &mut [Id]) -> Outcome<()> {
        let Job { plan, shape, step, .. } = *self.job;
        let (words, full_speed) = (shape.words(), 1 << (shape.level - 1));
        let generations = match pace {
            Pace::Full => full_speed,
            Pace::Partial => {
                (0..shape.level - 1).map(|digit| usize::from(step.generations.bit(digit)) << digit).sum()
            }
            Pace::Still => 0,
        };
        for index in crate::bits::ones(unknown) {
            for leaf in self.children(nodes[index]) {
                self.leaves.record(leaf & !LEAF).iter().step_by(8).for_each(prefetch);
            }
        }
        // All are computed before any is looked up, which gives the slots time to arrive from memory.
        let mut hashes = [0; 9];
        for index in crate::bits::ones(unknown) {
            let leaves = self.children(nodes[index]).map(|leaf| store::key_of(&self.leaves, leaf, words));
            let Bench { room, results } = &mut self.kit.bench;
            let result = &mut results[index];
            plan.instructions.run(BaseCase {
                plan,
                shape,
                leaves,
                parity: step.parity,
                generations,
                room,
                result,
            });
            hashes[index] =
                if words == 16 { table::hash(&result[..16]) } else { table::hash(&result[..words]) };
            self.leaves.prefetch_slot(hashes[index]);
        }
        crate::bits::ones(unknown).for_each(|index| self.leaves.prefetch_record(hashes[index]));
        for index in crate::bits::ones(unknown) {
            let key: &[u64; leaf::LONGEST] = &self.kit.bench.results[index];
            // The commonest length is spelt out, so that its loops are unrolled.
            results[index] = match words {
                16 => intern_leaf(
                    Table { record_words: 16, ..self.leaves },
                    &key[..16],
                    hashes[index],
                    &mut self.kit.leaf_stock,
                )?,
                _ => intern_leaf(self.leaves, &key[..words], hashes[index], &mut self.kit.leaf_stock)?,
            };
            if pace != Pace::Still {
                let (memo, tag) = self.memo(nodes[index], pace);
                memo.store(store::memo(tag, results[index]), Release);
            }
        }
        Ok(())
    }
}

#[inline(always)]
pub(super) fn intern_leaf(leaves: Table<'_>, key: &[u64], hash: u64, stock: &mut Stock) -> Outcome<Id> {
    if key.iter().fold(0, |any, word| any | word) == 0 {
        return Ok(EMPTY);
    }
    leaves.intern(key, hash, stock).map(|number| number | LEAF).ok_or(Interrupt::TableFull)
}
