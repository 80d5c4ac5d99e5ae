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
//! The time goes on waiting for memory, which can fetch ten things almost as soon as one. So the recursion takes a
//! *batch* of nodes through each stage together, and asks for all that a stage will need before it uses any of it.
//!
//! Threads share the work with no queue. Every thread runs the same recursion from the root. It claims a node's
//! [memo](super::memo) when it puts the node in a batch, and leaves until last any that is claimed already. Then it
//! *helps*: it goes into those nodes too, where it finds parts that nobody has started.
//!
//! [`reference::hashlife`](crate::reference::hashlife) is the same algorithm with none of this tuning. Read that first.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU64, AtomicUsize};

use super::leaf::{BATCH, BaseCases, LeafScratch, LeafShape};
use super::memo::{Halt, Memo, MemoState};
use super::store::{self, EMPTY, FULL_MEMO, FULL_TAG, Id, LEAF, NODE_WORDS, STEP_MEMO, Store};
use super::table::{self, NodeTable, Probe, ReservedIds};
use crate::basics::{Int, Result};
use crate::driver::Work;
use crate::driver::costs::Unit;
use crate::kernel::Plan;
use crate::simd::prefetch;
use crate::sys::descend;

/// A busy node this many levels above the leaves, or fewer, is soon done, and is waited for rather than helped with.
const TOO_SMALL_TO_SHARE: u32 = 3;

/// The number of generations being worked on.
pub(super) struct Leap {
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
pub(super) struct WorkerState {
    pub reserved_nodes: ReservedIds,
    pub reserved_leaves: ReservedIds,
    /// The nodes that were in use when the recursion unwound.
    pub in_progress: Vec<Id>,
    scratch: LeafScratch,
    requests: Box<[Request; 5 * BATCH]>,
}

impl WorkerState {
    pub fn new(plan: &Plan) -> Result<Self> {
        Ok(Self {
            reserved_nodes: 0..0,
            reserved_leaves: 0..0,
            in_progress: Vec::new(),
            scratch: LeafScratch::new(plan)?,
            requests: Box::new([Request::default(); _]),
        })
    }

    #[inline(always)]
    pub fn work(&mut self) -> &mut Work {
        &mut self.scratch.workspace.work
    }
}

/// A node to be found or made.
#[derive(Clone, Copy, Default)]
struct Request {
    key: [u64; 2],
    probe: Probe,
    /// Where in the caller's array its id goes.
    place: usize,
}

pub(super) struct Worker<'a> {
    nodes: NodeTable<'a>,
    leaves: NodeTable<'a>,
    state: &'a mut WorkerState,
    job: &'a Attempt<'a>,
    /// The step's lowest digits, up to this many, are 0.
    step_zeros: u32,
    /// How many of the state's requests are waiting.
    requested: usize,
    /// Whether it is counted in [`Attempt::idle`].
    is_idle: bool,
    /// The nodes finished since it last looked at its budget.
    computed: usize,
}

/// What all the workers on one attempt share.
pub(super) struct Attempt<'a> {
    pub plan: &'a Plan,
    pub shape: LeafShape,
    pub step: &'a Leap,
    /// The estimated seconds of work after which a worker pauses.
    pub budget: f64,
    /// Whether the tables are too large for the processor's caches.
    pub is_out_of_cache: bool,
    /// How many workers are following others, in search of work of their own.
    pub idle: AtomicUsize,
    pub halt: Halt,
}

type Interruptible<T> = Result<T, Interrupt>;

impl<'a> Worker<'a> {
    pub fn new(store: &'a Store, job: &'a Attempt<'a>, state: &'a mut WorkerState) -> Self {
        let (nodes, leaves) =
            (NodeTable { record_words: NODE_WORDS, ..store.nodes.table() }, store.leaves.table());
        let step_zeros = job.step.generations.trailing_zeros().unwrap_or(u32::MAX);
        Self { nodes, leaves, state, job, step_zeros, requested: 0, is_idle: false, computed: 0 }
    }

    /// The centre of `root` after the step, which must be less than a quarter of its side.
    pub fn advance(&mut self, root: Id, level: u32) -> Interruptible<Id> {
        let _halt = self.job.halt.on_drop();
        let mut result = [EMPTY];
        self.resolve(&[root], &mut result, level, self.partial(level))?;
        Ok(result[0])
    }

    /// The pace at which a node of this `level` does its part of the step.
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

    #[inline(always)]
    fn memo(&self, node: Id, pace: Pace) -> Memo<'a> {
        let (word, tag) =
            if pace == Pace::Full { (FULL_MEMO, FULL_TAG) } else { (STEP_MEMO, self.job.step.tag) };
        Memo { word: &self.record(node)[word], tag }
    }

    /// Asks for the node with these children. [`Self::deliver`] will put it at `place`, unless it is empty.
    #[inline(always)]
    fn request(&mut self, children: [Id; 4], place: usize) {
        let key = store::node_key(children);
        let probe = self.nodes.start_probe(table::hash(&key));
        self.state.requests[self.requested] = Request { key, probe, place };
        self.requested += usize::from(key != [0; 2]);
    }

    fn deliver(&mut self, nodes: &mut [Id]) -> Interruptible<()> {
        let table = NodeTable { record_words: NODE_WORDS, ..self.nodes };
        let requests = &mut self.state.requests[..std::mem::take(&mut self.requested)];
        requests.iter_mut().for_each(|request| table.prefetch_record(&mut request.probe));
        for Request { key, probe, place } in requests {
            nodes[*place] =
                table.intern(key, *probe, &mut self.state.reserved_nodes).ok_or(Interrupt::TableFull)?;
        }
        Ok(())
    }

    /// Gives each of `nodes` its result, from its memo if it can. `results` start as empty.
    fn resolve(&mut self, nodes: &[Id], results: &mut [Id], level: u32, pace: Pace) -> Interruptible<()> {
        if pace == Pace::Still {
            return nodes
                .chunks(BATCH)
                .zip(results.chunks_mut(BATCH))
                .try_for_each(|(nodes, results)| self.compute(nodes, results, level, pace));
        }
        // A bit for each node whose result is still wanted.
        let mut unknown = 0u128;
        for (&node, result) in nodes.iter().zip(&mut *results).rev() {
            let recalled = self.memo(node, pace).recall();
            *result = recalled.unwrap_or(EMPTY);
            unknown = unknown << 1 | u128::from(recalled.is_none() & (node != EMPTY));
        }
        if unknown == 0 {
            return Ok(());
        }
        self.work_out(nodes, results, unknown, level, pace)
            .inspect_err(|_| self.state.in_progress.extend(nodes))
    }

    /// Works out the results of the `nodes` that have a bit in `unknown`, a batch at a time.
    fn work_out(
        &mut self,
        nodes: &[Id],
        results: &mut [Id],
        mut unknown: u128,
        level: u32,
        pace: Pace,
    ) -> Interruptible<()> {
        let can_share = level - self.job.shape.level > TOO_SMALL_TO_SHARE;
        let (mut is_helping, mut waits) = (false, 0u32);
        while unknown != 0 {
            let idle = if can_share && !is_helping {
                self.job.idle.load(Relaxed) - usize::from(self.is_idle)
            } else {
                0
            };
            // If other workers are looking for something to do, some of the nodes are left for them.
            let most =
                if idle == 0 { BATCH } else { (unknown.count_ones() as usize).div_ceil(idle + 1).min(BATCH) };
            let (mut batch, mut places, mut count, mut unseen) = ([EMPTY; BATCH], [0; BATCH], 0, unknown);
            while unseen != 0 && count < most {
                let place = unseen.trailing_zeros() as usize;
                unseen &= unseen - 1;
                let memo = self.memo(nodes[place], pace);
                match memo.state() {
                    MemoState::Known(result) => results[place] = result,
                    MemoState::Busy if !is_helping => continue,
                    MemoState::Busy | MemoState::Unknown => {
                        if !is_helping {
                            memo.claim();
                        }
                        (batch[count], places[count]) = (nodes[place], place as u8);
                        count += 1;
                    }
                }
                unknown &= !(1 << place);
            }
            if count == 0 {
                // All that is left is claimed by others.
                is_helping = can_share;
                waits = waits.saturating_add(1);
                if unknown != 0 && !self.wait(waits) {
                    return Err(Interrupt::Paused);
                }
                continue;
            }
            self.set_idle(is_helping);
            let mut found = [EMPTY; BATCH];
            let outcome = self.compute(&batch[..count], &mut found[..count], level, pace);
            for ((node, result), place) in batch.into_iter().zip(found).zip(places).take(count) {
                match outcome {
                    Ok(()) => self.memo(node, pace).publish(result),
                    Err(_) if is_helping => {}
                    Err(_) => self.memo(node, pace).abandon(),
                }
                results[usize::from(place)] = result;
            }
            outcome?;
            is_helping = false;

            // Only finished nodes are counted, so that every attempt gets somewhere before it pauses.
            self.computed += count;
            if self.computed >= 64 {
                self.computed = 0;
                if self.job.halt.is_set() || self.state.work().seconds() >= self.job.budget {
                    return Err(Interrupt::Paused);
                }
            }
        }
        Ok(())
    }

    #[cold]
    fn wait(&mut self, looks: u32) -> bool {
        self.state.work().add(Unit::Wait, 1);
        self.job.halt.wait(looks)
    }

    #[inline(always)]
    fn set_idle(&mut self, is_idle: bool) {
        match (std::mem::replace(&mut self.is_idle, is_idle), is_idle) {
            (false, true) => _ = self.job.idle.fetch_add(1, Relaxed),
            (true, false) => _ = self.job.idle.fetch_sub(1, Relaxed),
            _ => {}
        }
    }

    /// The results of one batch, with no look at their own memos. `results` start as empty.
    #[inline(always)]
    fn compute(&mut self, batch: &[Id], results: &mut [Id], level: u32, pace: Pace) -> Interruptible<()> {
        let (work, is_base_case) = (self.state.work(), level - self.job.shape.level == 1);
        match pace {
            _ if is_base_case => work.add(Unit::HashBaseCase, batch.len()),
            Pace::Still => work.add(Unit::HashCentre, batch.len()),
            _ => work.add(Unit::HashNode, batch.len()),
        }
        work.add(Unit::HashBatch, 1);
        work.add(Unit::HashCacheMiss, batch.len() * usize::from(self.job.is_out_of_cache));
        if is_base_case {
            self.base_cases(batch, results, pace)
        } else {
            descend(level, || self.two_stages(batch, results, level, pace))
        }
    }

    fn two_stages(&mut self, batch: &[Id], results: &mut [Id], level: u32, pace: Pace) -> Interruptible<()> {
        for &node in batch {
            self.children(node).into_iter().for_each(|child| prefetch(&self.record(child)[0]));
        }
        let (first, second) = match (pace, self.partial(level - 1)) {
            (Pace::Still, _) => return self.centres(batch, results),
            (Pace::Full, _) => (Pace::Full, Pace::Full),
            // Standing still comes first where it can: it is cheaper nine times than advancing is.
            (Pace::Partial, Pace::Still) => (Pace::Still, Pace::Full),
            (Pace::Partial, rest) if self.job.step.generations.bit(level - 3) => (Pace::Full, rest),
            (Pace::Partial, rest) => (Pace::Still, rest),
        };
        let (nines, fours) =
            (&mut [EMPTY; 9 * BATCH][..9 * batch.len()], &mut [EMPTY; 4 * BATCH][..4 * batch.len()]);
        self.overlapping_nines(batch, nines)?;
        let halfway = &mut [EMPTY; 9 * BATCH][..nines.len()];
        self.resolve(nines, halfway, level - 1, first)?;

        let quarters = &mut [EMPTY; 4 * BATCH][..fours.len()];
        let mut second_stage = || {
            self.overlapping_fours(halfway, fours)?;
            self.resolve(fours, quarters, level - 1, second)?;
            self.parents(quarters, results)
        };
        second_stage().inspect_err(|_| self.state.in_progress.extend(&*nines))
    }

    // A browser gives a worker a small stack. So there, what follows is kept out of the frames that recurse.

    /// The middle of each node, at half its side.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    #[cfg_attr(target_family = "wasm", inline(never))]
    fn centres(&mut self, batch: &[Id], centres: &mut [Id]) -> Interruptible<()> {
        for (place, &node) in batch.iter().enumerate() {
            let [nw, ne, sw, se] = self.children(node);
            self.request(
                [self.children(nw)[3], self.children(ne)[2], self.children(sw)[1], self.children(se)[0]],
                place,
            );
        }
        self.deliver(centres)
    }

    /// The nine squares of half its side that overlap in each node.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    #[cfg_attr(target_family = "wasm", inline(never))]
    fn overlapping_nines(&mut self, batch: &[Id], nines: &mut [Id]) -> Interruptible<()> {
        for (index, (&node, nine)) in batch.iter().zip(nines.as_chunks_mut::<9>().0).enumerate() {
            [nine[0], nine[2], nine[6], nine[8]] = self.children(node);
            let [a, b, c, d] = [
                self.children(nine[0]),
                self.children(nine[2]),
                self.children(nine[6]),
                self.children(nine[8]),
            ];
            self.request([a[1], b[0], a[3], b[2]], 9 * index + 1);
            self.request([a[2], a[3], c[0], c[1]], 9 * index + 3);
            self.request([a[3], b[2], c[1], d[0]], 9 * index + 4);
            self.request([b[2], b[3], d[0], d[1]], 9 * index + 5);
            self.request([c[1], d[0], c[3], d[2]], 9 * index + 7);
        }
        self.deliver(nines)
    }

    /// The four squares of two by two that overlap in each three by three.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    #[cfg_attr(target_family = "wasm", inline(never))]
    fn overlapping_fours(&mut self, nines: &[Id], fours: &mut [Id]) -> Interruptible<()> {
        for (index, nine) in nines.as_chunks::<9>().0.iter().enumerate() {
            for (quarter, at) in [0, 1, 3, 4].into_iter().enumerate() {
                self.request([nine[at], nine[at + 1], nine[at + 3], nine[at + 4]], 4 * index + quarter);
            }
        }
        self.deliver(fours)
    }

    /// The node that each four quarters make.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    #[cfg_attr(target_family = "wasm", inline(never))]
    fn parents(&mut self, quarters: &[Id], parents: &mut [Id]) -> Interruptible<()> {
        for (index, &four) in quarters.as_chunks::<4>().0.iter().enumerate() {
            self.request(four, index);
        }
        self.deliver(parents)
    }

    /// The results of nodes whose children are leaves.
    #[cfg_attr(target_family = "wasm", inline(never))]
    fn base_cases(&mut self, batch: &[Id], results: &mut [Id], pace: Pace) -> Interruptible<()> {
        let Attempt { plan, shape, step, .. } = *self.job;
        let generations = match pace {
            Pace::Full => 1 << (shape.level - 1),
            Pace::Partial => {
                (0..shape.level - 1).map(|digit| usize::from(step.generations.bit(digit)) << digit).sum()
            }
            Pace::Still => 0,
        };
        self.state.work().add(Unit::HashLeafWord, batch.len() * shape.words());
        let mut cases = [[EMPTY; 4]; BATCH];
        for (case, &node) in cases.iter_mut().zip(batch) {
            *case = self.children(node);
            case.iter()
                .for_each(|leaf| self.leaves.record(leaf & !LEAF).iter().step_by(8).for_each(prefetch));
        }
        let (cases, scratch) = (&cases[..batch.len()], &mut self.state.scratch);
        plan.instructions.run(BaseCases {
            plan,
            shape,
            leaves: self.leaves,
            cases,
            parity: step.parity,
            generations,
            scratch,
        });
        // The commonest length is spelt out, so that its loops are unrolled.
        if shape.words() == 16 {
            self.intern_leaves(results, 16)
        } else {
            self.intern_leaves(results, shape.words())
        }
    }

    #[inline(always)]
    fn intern_leaves(&mut self, results: &mut [Id], words: usize) -> Interruptible<()> {
        let (table, WorkerState { scratch, reserved_leaves, .. }) =
            (NodeTable { record_words: words, ..self.leaves }, &mut *self.state);
        let probes = &mut [Probe::default(); BATCH][..results.len()];
        for (probe, key) in probes.iter_mut().zip(&scratch.results[..]) {
            *probe = table.start_probe(table::hash(&key[..words]));
        }
        probes.iter_mut().for_each(|probe| table.prefetch_record(probe));
        for ((result, probe), key) in results.iter_mut().zip(probes).zip(&scratch.results[..]) {
            *result = intern_leaf(table, &key[..words], *probe, reserved_leaves)?;
        }
        Ok(())
    }
}

#[inline(always)]
pub(super) fn intern_leaf(
    leaves: NodeTable<'_>,
    key: &[u64],
    probe: Probe,
    reserved: &mut ReservedIds,
) -> Interruptible<Id> {
    if key.iter().fold(0, |any, word| any | word) == 0 {
        return Ok(EMPTY);
    }
    leaves.intern(key, probe, reserved).map(|number| number | LEAF).ok_or(Interrupt::TableFull)
}
