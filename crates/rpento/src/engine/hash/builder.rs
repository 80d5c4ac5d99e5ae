//! One thread's way to find or make nodes: one at a time, or many together so that their waits for memory overlap.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use super::attempt::{Interrupt, Interruptible, Request, WorkerState};
use super::leaf::{BATCH, LONGEST, LeafShape};
use super::store::{self, EMPTY, Id, LEAF, NODE_WORDS, Store};
use super::table::{self, NodeTable, Probe, ReservedIds};
use crate::driver::costs::Unit;
use crate::pattern::tree::Square;

pub(super) struct NodeBuilder<'a> {
    nodes: NodeTable<'a>,
    pub leaves: NodeTable<'a>,
    pub state: &'a mut WorkerState,
    pub shape: LeafShape,
    /// How many of the state's requests are waiting.
    requested: usize,
}

impl<'a> NodeBuilder<'a> {
    pub fn new(store: &'a Store, state: &'a mut WorkerState, shape: LeafShape) -> Self {
        Self { nodes: store.nodes.table(), leaves: store.leaves.table(), state, shape, requested: 0 }
    }

    /// The table of nodes, with the length of its records as a constant.
    #[inline(always)]
    fn table(&self) -> NodeTable<'a> {
        NodeTable { record_words: NODE_WORDS, ..self.nodes }
    }

    #[inline(always)]
    pub fn record(&self, node: Id) -> &'a [AtomicU64] {
        self.table().record(node)
    }

    #[inline(always)]
    pub fn children(&self, node: Id) -> [Id; 4] {
        store::children_in(self.record(node))
    }

    /// The node that has these `children`.
    pub fn join(&mut self, children: [Id; 4]) -> Interruptible<Id> {
        let (table, key) = (self.table(), store::node_key(children));
        if key == [0; 2] {
            return Ok(EMPTY);
        }
        self.state.work().add(Unit::HashRecord, 1);
        table
            .intern(&key, table.start_probe(table::hash(&key)), &mut self.state.reserved_nodes)
            .ok_or(Interrupt::TableFull)
    }

    pub fn join_with(
        &mut self,
        mut child: impl FnMut(&mut Self, usize) -> Interruptible<Id>,
    ) -> Interruptible<Id> {
        let children = [child(self, 0)?, child(self, 1)?, child(self, 2)?, child(self, 3)?];
        self.join(children)
    }

    /// The leaf that has these `words`.
    pub fn leaf(&mut self, words: &[u64; LONGEST]) -> Interruptible<Id> {
        let key = &words[..self.shape.words()];
        self.state.work().add(Unit::HashRecord, 2 + key.len() / 4);
        intern_leaf(
            self.leaves,
            key,
            self.leaves.start_probe(table::hash(key)),
            &mut self.state.reserved_leaves,
        )
    }

    pub fn words_of(&self, leaf: Id) -> [u64; LONGEST] {
        let mut words = [0; LONGEST];
        words
            .iter_mut()
            .zip(self.leaves.record(leaf & !LEAF))
            .for_each(|(word, stored)| *word = stored.load(Relaxed));
        words
    }

    /// The node of this `level` whose top-left cell is `(x, y)` in `planes`.
    pub fn cut(&mut self, planes: &[Square], (x, y): (usize, usize), level: u32) -> Interruptible<Id> {
        if level == self.shape.level {
            return self.leaf(&self.shape.cut(planes, x, y));
        }
        let half = 1 << (level - 1);
        self.join_with(|builder, at| builder.cut(planes, (x + at % 2 * half, y + at / 2 * half), level - 1))
    }

    /// The reverse of [`Self::cut`], for as many planes as are given.
    pub fn paste(&self, node: Id, planes: &mut [Square], (x, y): (usize, usize), level: u32) {
        if node == EMPTY {
            return;
        } else if level == self.shape.level {
            return self.shape.paste(&self.words_of(node), planes, x, y);
        }
        let half = 1 << (level - 1);
        for (at, child) in self.children(node).into_iter().enumerate() {
            self.paste(child, planes, (x + at % 2 * half, y + at / 2 * half), level - 1);
        }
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
        let table = self.table();
        let requests = &mut self.state.requests[..std::mem::take(&mut self.requested)];
        requests.iter_mut().for_each(|request| table.prefetch_record(&mut request.probe));
        for Request { key, probe, place } in requests {
            nodes[*place] =
                table.intern(key, *probe, &mut self.state.reserved_nodes).ok_or(Interrupt::TableFull)?;
        }
        Ok(())
    }

    // A browser gives a worker a small stack. So there, what follows is kept out of the frames of the recursion.

    /// The middle of each node, at half its side.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    #[cfg_attr(target_family = "wasm", inline(never))]
    pub fn centres(&mut self, batch: &[Id], centres: &mut [Id]) -> Interruptible<()> {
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
    pub fn overlapping_nines(&mut self, batch: &[Id], nines: &mut [Id]) -> Interruptible<()> {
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
    pub fn overlapping_fours(&mut self, nines: &[Id], fours: &mut [Id]) -> Interruptible<()> {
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
    pub fn parents(&mut self, quarters: &[Id], parents: &mut [Id]) -> Interruptible<()> {
        for (index, &four) in quarters.as_chunks::<4>().0.iter().enumerate() {
            self.request(four, index);
        }
        self.deliver(parents)
    }

    /// The leaves, of so many `words`, that the base cases have left in the scratch.
    #[inline(always)]
    pub fn intern_leaves(&mut self, results: &mut [Id], words: usize) -> Interruptible<()> {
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
fn intern_leaf(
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
