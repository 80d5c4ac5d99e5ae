//! Mark-compact garbage collection: mark what is reachable, then slide it down to the start of each table.

use std::sync::atomic::Ordering::Relaxed;

use super::memo::{self, Memo};
use super::store::{
    Arena, EMPTY, FULL_MEMO, FULL_TAG, Id, LEAF, NODE_WORDS, STEP_MEMO, Store, children_in, node_key,
};
use crate::basics::{Result, bits};
use crate::driver::Stop;
use crate::sys::Buffer;

/// Which records of one table are to be kept. Record 0 always is.
struct Marks {
    bits: Vec<u64>,
    count: usize,
}

impl Marks {
    fn new(arena: &Arena) -> Self {
        let mut bits = vec![0; arena.used().div_ceil(64)];
        bits[0] = 1;
        Self { bits, count: 1 }
    }

    /// Says whether the mark is new.
    fn insert(&mut self, number: u32) -> bool {
        let (word, bit) = (&mut self.bits[number as usize / 64], 1 << (number % 64));
        // Not `count += usize::from(is_new)`: rustc 1.95 drops that when it optimises a branch on `is_new`.
        if *word & bit != 0 {
            return false;
        }
        *word |= bit;
        self.count += 1;
        true
    }

    fn numbers(&self) -> impl Iterator<Item = usize> {
        self.bits
            .iter()
            .enumerate()
            .flat_map(|(index, &word)| bits::ones(word).map(move |bit| 64 * index + bit))
    }

    /// A record's new number is the count of marks before it.
    fn renumbering(&self) -> impl Fn(u32) -> Option<u32> {
        let before =
            self.bits.iter().scan(0, |sum, word| Some(std::mem::replace(sum, *sum + word.count_ones())));
        let before: Vec<u32> = before.collect();
        move |number| {
            let (word, bit) = (self.bits[number as usize / 64], number as usize % 64);
            (word >> bit & 1 == 1)
                .then(|| before[number as usize / 64] + (word & bits::low_mask(bit)).count_ones())
        }
    }
}

pub(super) struct Live {
    nodes: Marks,
    leaves: Marks,
}

impl Live {
    /// The numbers of nodes and of leaves.
    pub fn counts(&self) -> (usize, usize) {
        (self.nodes.count, self.leaves.count)
    }
}

impl Store {
    /// The results that `node` remembers. `step_tag` is that of the current step.
    pub fn results(&self, node: Id, step_tag: u32) -> impl Iterator<Item = Id> {
        let record = &self.nodes.records[node as usize * NODE_WORDS..];
        [(FULL_MEMO, FULL_TAG), (STEP_MEMO, step_tag)]
            .into_iter()
            .filter_map(|(word, tag)| Memo { word: &record[word], tag }.recall())
    }

    /// Marks `roots` and all below them. With a `step_tag`, their results are kept too, and the results' results.
    pub fn mark(
        &self,
        roots: impl IntoIterator<Item = Id>,
        step_tag: Option<u32>,
        stop: Stop<'_>,
    ) -> Result<Live> {
        let mut live = Live { nodes: Marks::new(&self.nodes), leaves: Marks::new(&self.leaves) };
        let mut pending = Vec::from_iter(roots);
        while let Some(id) = pending.pop() {
            if id & LEAF != 0 {
                live.leaves.insert(id & !LEAF);
            } else if live.nodes.insert(id) {
                pending.extend(self.children(id));
                pending.extend(step_tag.into_iter().flat_map(|tag| self.results(id, tag)));
                if live.nodes.count.is_multiple_of(1 << 16) {
                    stop.check()?;
                }
            }
        }
        Ok(live)
    }

    pub fn bytes_of(&self, live: &Live) -> usize {
        live.nodes.count * self.nodes.bytes_each() + live.leaves.count * self.leaves.bytes_each()
    }

    /// Drops all but `live`, renumbers `root`, and leaves `spare` bytes of room, shared between the two tables
    /// as they were used before.
    pub fn sweep(&mut self, live: &Live, root: &mut Id, spare: usize) -> Result<()> {
        let (new_node, new_leaf) = (live.nodes.renumbering(), live.leaves.renumbering());
        let renumber = |id: Id| {
            if id & LEAF == 0 { new_node(id) } else { new_leaf(id & !LEAF).map(|number| number | LEAF) }
        };
        self.nodes.notes = Buffer::zeroed(0)?;
        *root = renumber(*root).unwrap_or(EMPTY);

        let nodes = &self.nodes.records;
        for (new, old) in live.nodes.numbers().enumerate() {
            let (from, to) =
                (&nodes[old * NODE_WORDS..][..NODE_WORDS], &nodes[new * NODE_WORDS..][..NODE_WORDS]);
            let [north, south] = node_key(children_in(from).map(|child| renumber(child).unwrap_or(EMPTY)));
            // A memo stays if its result happens to be kept.
            let [full, step] = [FULL_MEMO, STEP_MEMO].map(|word| from[word].load(Relaxed)).map(|old| {
                let tag = memo::tag_of(old);
                match renumber(old as Id) {
                    Some(result) if tag >= FULL_TAG => memo::pack(tag, result),
                    _ => 0,
                }
            });
            to.iter().zip([north, south, full, step]).for_each(|(word, value)| word.store(value, Relaxed));
        }
        let (leaves, words) = (&self.leaves.records, self.leaves.record_words);
        for (new, old) in live.leaves.numbers().enumerate() {
            let pairs = leaves[new * words..][..words].iter().zip(&leaves[old * words..]);
            pairs.for_each(|(to, from)| to.store(from.load(Relaxed), Relaxed));
        }

        let in_use = |arena: &Arena| (arena.used() * arena.bytes_each()) as f64;
        let node_share =
            (in_use(&self.nodes) / (in_use(&self.nodes) + in_use(&self.leaves))).clamp(0.15, 0.85);
        // The room that is added is not touched yet, so it does not matter which table grows first.
        let arenas = [
            (&mut self.nodes, live.nodes.count, node_share),
            (&mut self.leaves, live.leaves.count, 1.0 - node_share),
        ];
        let outcomes = arenas.map(|(arena, count, share)| {
            let capacity = count + (spare as f64 * share) as usize / arena.bytes_each() + 16;
            arena.reshape(count, capacity.min(Arena::MOST_RECORDS))
        });
        outcomes.into_iter().collect()
    }
}
