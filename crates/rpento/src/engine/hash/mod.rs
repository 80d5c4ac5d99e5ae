//! HashLife: a quadtree in which equal squares are one node, and each node remembers its future.
//!
//! [`recursion`] is the algorithm, [`table`] finds equal nodes, [`streams`] has shortcuts, and this file drives them.
//! A step that runs out of room or of time unwinds, and leaves the root as it was. The tables are then grown or collected
//! with no thread at work in them, and the step is tried again. What it had worked out is still remembered.

mod attempt;
mod builder;
mod collect;
mod convert;
mod leaf;
#[cfg(test)]
mod loom_tests;
mod memo;
mod overlay;
mod pacer;
mod recursion;
mod root;
mod store;
mod streams;
mod surround;
mod sync;
mod table;
#[cfg(test)]
mod tests;

pub(crate) use attempt::Streams;
use attempt::{Attempt, Interrupt, Leap, WorkerState};
use builder::NodeBuilder;
use leaf::LeafShape;
use pacer::{LONGEST_FIRST_STEP, Pacer};
use recursion::Worker;
use root::Root;
use rustc_hash::FxHashMap;
use store::{FULL_TAG, Id, Store};

use super::{Engine, Setting, Stepper, Turn};
use crate::basics::{Error, Int, Result, limits};
use crate::driver::costs::Unit;
use crate::driver::{Stop, Work};
use crate::pattern::Cells;
use crate::pattern::tree::{self, LEAF_LEVEL, NodeCache, Tree};

/// A step starts on one thread for this many estimated seconds, as most are over before a second thread could wake.
const ALONE_AT_FIRST: f64 = 3e-4;

/// Tables with more bytes in use than this are taken to be out of the processor's caches.
const CACHE_BYTES: usize = 8 << 20;

/// With fewer nodes than this in a batch, each mostly waits for the one before. A second thread then only gets in
/// the way, unless memory is what they wait for and it has large leaves to step meanwhile.
const FULL_BATCH: usize = 6;

/// In a step that is shorter than this, ships do not move far enough for a survey of them to pay.
const SHORTEST_STREAM_STEP: u32 = 128;

/// A collection forgets the surveys. If there have been this many for each batch, the next would only do them again.
const MOST_SURVEYS_PER_BATCH: usize = 16;

/// A pattern may be left in overlays only if it is sure to fit, once it is drawn, in this share of the memory. A square of
/// 64×64 that is far from the others takes about this many bytes, with its leaves and the nodes above it.
const UNDRAWN_SHARE: usize = 8;
const BYTES_FOR_A_LONE_SQUARE: usize = 2048;

pub(crate) struct Hash {
    store: Store,
    /// This changes to `Ignored` for good if there proves to be too little memory for the surveys.
    streams: Streams,
    may_have_overlays: bool,
    /// The squares surveyed and the batches worked out since the last collection.
    surveys_and_batches: (usize, usize),
    shape: LeafShape,
    /// One for each thread that has been used.
    workers: Vec<WorkerState>,
    root: Root,
    /// The generations for which the root's surroundings are good, if that is not for ever.
    good_for: Option<Int>,
    step: Leap,
    pacer: Pacer,
    /// Whether they were so when one thread last worked alone.
    has_full_batches: bool,
    /// It is still set after a worker has panicked, and so left its claims on the memos.
    is_in_an_attempt: bool,
    work: Work,
}

impl Hash {
    /// An engine with no pattern yet.
    pub fn new(setting: &Setting, streams: Streams) -> Result<Self> {
        // The rest is for the marks of a collection, and for the tree that a pattern comes and goes as.
        let most_bytes = setting.memory / 8 * 7;
        let shape = LeafShape::new(setting);
        let mut hash = Self {
            store: Store::new(shape.words(), most_bytes)?,
            streams,
            may_have_overlays: streams == Streams::Used,
            surveys_and_batches: (0, 0),
            shape,
            workers: Vec::new(),
            root: Root::default(),
            good_for: None,
            step: Leap { generations: Int::ZERO, tag: FULL_TAG, parity: 0 },
            pacer: Pacer::default(),
            has_full_batches: false,
            is_in_an_attempt: false,
            work: Work::of(Unit::NewTables, 1),
        };
        hash.store.nodes.has_notes = streams != Streams::Ignored;
        hash.add_workers(1, setting)?;
        Ok(hash)
    }

    /// Which of the two engines it is: one that samples for streams becomes the second when it finds them.
    pub fn engine(&self) -> Engine {
        if self.may_have_overlays { Engine::Stream } else { Engine::Hash }
    }

    /// Replaces the pattern. All that the engine has learnt stays.
    pub fn load(&mut self, cells: &Cells, setting: &Setting, stop: Stop<'_>) -> Result<()> {
        if cells.bytes_as_tree() > setting.memory / 3 {
            return Err(too_large(setting));
        }
        if let Cells::Board(_) = cells {
            self.work += cells.work_to_read();
        }
        self.pacer = self.pacer.restarted(Int::power_of_two(self.shape.level));
        // A short step puts every ship in a new place in its squares, which all have to be surveyed again.
        if self.streams == Streams::Used {
            self.skip_the_short_steps();
        }
        self.import(&cells.to_tree(stop)?, setting, stop)
    }

    /// Short steps soon show how this engine compares with another, but each goes through the whole tree.
    pub fn skip_the_short_steps(&mut self) {
        self.pacer = self.pacer.restarted(LONGEST_FIRST_STEP.into());
    }

    /// In cells.
    pub fn leaf_side(setting: &Setting) -> usize {
        1 << LeafShape::new(setting).level
    }

    pub fn bytes(&self) -> usize {
        self.store.bytes()
    }

    /// The rate that it could reach if it remembered everything. A torus has to be given a new border again and again.
    pub fn highest_rate(setting: &Setting) -> f64 {
        let topology = setting.grid.topology;
        if setting.grid.is_bounded() && !topology.has_dead_edges() {
            surround::border_depth(topology) as f64 / Unit::Surround.seconds(1.0)
        } else {
            f64::INFINITY
        }
    }

    /// The generations in an estimated second just now.
    pub fn rate(&self) -> f64 {
        self.pacer.rate(&self.step.generations)
    }

    /// About the cells, live or dead, of the squares of 64×64 that have any live ones.
    pub fn occupied_area(&self) -> f64 {
        self.root.occupied_area(&self.store)
    }

    /// The width and height of a box around the leaves, if they are few and close together.
    pub fn size_if_small(&self) -> Option<(f64, f64)> {
        self.root.size_if_small(&self.store, self.shape.level)
    }

    fn is_out_of_cache(&self) -> bool {
        self.store.bytes_in_use() > CACHE_BYTES
    }

    fn add_workers(&mut self, threads: usize, setting: &Setting) -> Result<()> {
        while self.workers.len() < threads {
            self.workers.push(WorkerState::new(self.workers.len(), &setting.plan)?);
        }
        Ok(())
    }

    /// On failure the root is as it was.
    fn import(&mut self, tree: &Tree, setting: &Setting, stop: Stop<'_>) -> Result<()> {
        let (tree, good_for) = surround::surround(tree, setting, stop)?;
        let (mut known, mut collections) = (FxHashMap::default(), 0);
        loop {
            self.store.reindex(&setting.threads, stop, &mut self.work)?;
            let builder = &mut NodeBuilder::new(&self.store, &mut self.workers[0], self.shape);
            let outcome = convert::import(builder, &tree.root, tree.level, &mut known);
            self.work += self.workers[0].work().take();
            match outcome {
                Ok(id) => {
                    self.work.add(Unit::TreeLeaf, known.len() / 2);
                    if good_for.is_some() {
                        self.work.add(Unit::Surround, 1);
                        self.work.add(Unit::SurroundedNode, known.len());
                    }
                    self.root = Root { id, level: tree.level, x: tree.x, y: tree.y };
                    self.good_for = good_for;
                    return Ok(());
                }
                Err(_) if self.store.grow() => {}
                Err(_) if collections == 2 => return Err(too_large(setting)),
                Err(_) => {
                    self.keep_only_the_root(self.store.budget(), stop)?;
                    (known, collections) = (FxHashMap::default(), collections + 1);
                }
            }
        }
    }

    fn export(&mut self, setting: &Setting) -> Result<Tree> {
        // The tree is a second copy of the pattern. If the tables leave no room for it, they give way.
        let memory = setting.memory.min(self.store.bytes().saturating_add(crate::sys::budget::room()));
        if 3 * self.store.bytes() > memory {
            let undrawn = if self.may_have_overlays { setting.memory / UNDRAWN_SHARE } else { 0 };
            let tree_bytes = self.tree_bytes(Stop::default())? + undrawn;
            if self.store.bytes() + tree_bytes > memory {
                self.keep_only_the_root(memory.saturating_sub(tree_bytes) / 2, Stop::default())?;
            }
        }
        let Root { id, level, x, y } = self.root.clone();
        let (known, unions) = (&mut NodeCache::new(Stop::default()), &mut NodeCache::new(Stop::default()));
        let builder = NodeBuilder::new(&self.store, &mut self.workers[0], self.shape);
        let tree = Tree { root: convert::export(&builder, id, level, known, unions)?, level, x, y };
        self.work.add(Unit::TreeLeaf, known.len() + unions.len());
        match self.good_for {
            Some(_) => tree.clipped(&setting.grid.rect_around(&tree.frame()), Stop::default()),
            None => Ok(tree),
        }
    }

    /// About what the root takes as a [`Tree`].
    fn tree_bytes(&self, stop: Stop<'_>) -> Result<usize> {
        let (nodes, leaves) = self.store.mark([self.root.id], None, stop)?.counts();
        let large_leaves = if self.shape.level == LEAF_LEVEL { leaves } else { nodes / 2 };
        Ok(nodes * 120 + large_leaves * tree::bytes_per_leaf(self.shape.planes))
    }

    /// Leaves the tables with about `bytes` in all.
    fn keep_only_the_root(&mut self, bytes: usize, stop: Stop<'_>) -> Result<()> {
        let live = self.store.mark([self.root.id], None, stop)?;
        self.sweep(&live, bytes)
    }

    fn sweep(&mut self, live: &collect::Live, bytes: usize) -> Result<()> {
        for state in &mut self.workers {
            (state.reserved_nodes, state.reserved_leaves) = (0..0, 0..0);
            state.in_progress.clear();
        }
        let (nodes, leaves) = live.counts();
        // Each has been marked, and is now moved.
        self.work.add(Unit::HashRecord, 3 * (nodes + leaves));
        self.store.sweep(live, &mut self.root.id, bytes.saturating_sub(self.store.bytes_of(live)))
    }

    /// Makes room in a full table, giving up as little as it can.
    fn make_room(&mut self, setting: &Setting, stop: Stop<'_>) -> Result<()> {
        if self.store.grow() {
            return Ok(());
        }
        let (budget, tag) = (self.store.budget(), self.step.tag);
        let in_use: Vec<Id> =
            self.workers.iter().flat_map(|state| &state.in_progress).copied().chain([self.root.id]).collect();
        // Best is to keep all that the nodes in use remember, and next best only their own results.
        let mut live = self.store.mark(in_use.clone(), Some(tag), stop)?;
        let drops_memos = self.store.bytes_of(&live) > budget / 2;
        if drops_memos {
            let results = in_use.iter().flat_map(|&node| self.store.results(node, tag));
            live = self.store.mark(results.chain(in_use.clone()), None, stop)?;
        }
        let is_thrashing = self.pacer.note_collection(&self.step.generations, drops_memos);
        let is_stuck = is_thrashing || self.store.bytes_of(&live) > budget / 4 * 3;
        if is_stuck {
            live = self.store.mark([self.root.id], None, stop)?;
            self.pacer.shorten(&self.step.generations);
        }
        let (surveys, batches) = std::mem::take(&mut self.surveys_and_batches);
        if is_stuck || surveys / MOST_SURVEYS_PER_BATCH > batches {
            self.streams = Streams::Ignored;
        }
        self.sweep(&live, budget)?;
        if is_stuck && self.step.generations <= 1 || self.tree_bytes(stop)? > setting.memory / 3 * 2 {
            return Err(too_large(setting));
        }
        Ok(())
    }

    /// Works on the step with so many `threads`, each for up to `budget` estimated seconds.
    fn attempt(&mut self, setting: &Setting, threads: usize, budget: f64) -> Result<(), Interrupt> {
        if std::mem::replace(&mut self.is_in_an_attempt, true) {
            self.store.clear_memos(|word| word == memo::BUSY);
        }
        let builder = &mut NodeBuilder::new(&self.store, &mut self.workers[0], self.shape);
        let outcome = self
            .root
            .fit(&self.step.generations, builder)
            .and_then(|()| self.run_workers(setting, threads, budget));
        self.is_in_an_attempt = false;

        // The attempt has taken as long as its busiest worker.
        let shares = self.workers.iter_mut().map(|state| {
            let work = state.work().take();
            state.sampling.any_due_at -= work.seconds();
            state.sampling.long_due_at -= work.seconds();
            work
        });
        let longest = shares.max_by(|a, b| a.seconds().total_cmp(&b.seconds())).unwrap_or_default();
        if threads == 1 {
            let nodes = longest.count(Unit::HashNode) + longest.count(Unit::HashBaseCase);
            self.has_full_batches = nodes >= FULL_BATCH * longest.count(Unit::HashBatch);
        }
        let (surveys, batches) = &mut self.surveys_and_batches;
        *surveys = surveys.saturating_add(longest.count(Unit::HashSurvey));
        *batches = batches.saturating_add(longest.count(Unit::HashBatch));
        self.work += longest;
        self.work.add(Unit::HashLevel, self.root.level as usize);
        self.work.add(Unit::Fork, if threads > 1 { 10 } else { 0 });
        self.root = self.root.centre(outcome?);
        Ok(())
    }

    /// The result of the root, if any worker gets so far. Otherwise, the most serious reason why not.
    fn run_workers(&mut self, setting: &Setting, threads: usize, budget: f64) -> Result<Id, Interrupt> {
        let (store, root) = (&self.store, &self.root);
        let job = &Attempt {
            plan: &setting.plan,
            shape: self.shape,
            step: &self.step,
            budget,
            is_out_of_cache: self.is_out_of_cache(),
            streams: if self.step.generations < SHORTEST_STREAM_STEP {
                Streams::Ignored
            } else {
                self.streams
            },
            may_have_overlays: self.may_have_overlays,
            most_undrawn_area: (setting.memory / UNDRAWN_SHARE / BYTES_FOR_A_LONE_SQUARE) as f64 * 4096.0,
            idle: Default::default(),
            halt: Default::default(),
        };
        self.workers.iter_mut().for_each(|state| state.in_progress.clear());
        let mut workers: Vec<_> =
            self.workers[..threads].iter_mut().map(|state| (state, Err(Interrupt::Paused))).collect();
        setting.threads.for_each(&mut workers, |(state, outcome)| {
            *outcome = Worker::new(store, job, state).advance(root.id, root.level);
        });
        let outcomes = workers.iter().map(|(_, outcome)| *outcome);
        outcomes.clone().find(Result::is_ok).or(outcomes.max()).unwrap_or(Err(Interrupt::Paused))
    }

    /// One attempt at one step of up to `most` generations. Gives its length, or 0 if it is not finished.
    fn try_step(&mut self, setting: &Setting, turn: &Turn<'_>, parity: usize, most: &Int) -> Result<Int> {
        let seconds_before = self.work.seconds();
        // On a small torus this is most of the cost, so it counts as a part of the step.
        if self.good_for == Some(Int::ZERO) {
            let tree = self.export(setting)?;
            self.import(&tree, setting, turn.stop)?;
        }
        let parity = if setting.plan.alternates() { parity } else { 0 };
        let longest =
            [Some(&self.pacer.longest_step), Some(most), self.good_for.as_ref()].into_iter().flatten().min();
        let generations = if parity == 0 { longest.map_or(1.into(), Int::from) } else { 1.into() };
        if let Some(levels) = limits::DEEPEST_TREE
            && self.root.level.max(generations.bits()).saturating_add(4) > levels
        {
            return Err(Error::too_large(format!(
                "that is too far for a browser, whose stack holds {levels} levels of a quadtree"
            )));
        }
        if (&generations, parity) != (&self.step.generations, self.step.parity) {
            if self.step.tag == u32::MAX {
                self.forget_steps();
            }
            self.step = Leap { generations, parity, tag: self.step.tag + 1 };
        }

        let left = turn.budget - self.work.seconds();
        let is_worth_sharing =
            self.has_full_batches || self.is_out_of_cache() && self.shape.level == LEAF_LEVEL;
        let (threads, budget) = match setting.threads.count() {
            all if all == 1 || self.pacer.seconds_in_step > 0.0 && is_worth_sharing => (all, left),
            // Each attempt has to find its way down the tree again, so they get longer.
            _ => (1, left.min(ALONE_AT_FIRST.max(self.pacer.seconds_in_step / 2.0))),
        };
        self.add_workers(threads, setting)?;
        self.store.reindex(&setting.threads, turn.stop, &mut self.work)?;
        let outcome = self.attempt(setting, threads, budget);
        match outcome {
            Err(Interrupt::TableFull) => self.make_room(setting, turn.stop)?,
            Err(Interrupt::FoundStreams) => (self.streams, self.may_have_overlays) = (Streams::Used, true),
            Err(Interrupt::Paused) | Ok(()) => {}
        }
        self.pacer.seconds_in_step += self.work.seconds() - seconds_before;
        if outcome.is_err() {
            return Ok(Int::ZERO);
        }
        self.pacer.finish_step(&self.step.generations);
        self.good_for.iter_mut().for_each(|left| *left -= &self.step.generations);
        Ok(self.step.generations.clone())
    }

    /// Frees the step tags for use again.
    fn forget_steps(&mut self) {
        self.store.clear_memos(|word| memo::tag_of(word) != FULL_TAG);
        self.step.tag = FULL_TAG;
    }
}

fn too_large(setting: &Setting) -> Error {
    Error::over_memory("the pattern, as a quadtree,", setting.memory)
}

impl Stepper for Hash {
    fn advance(&mut self, setting: &Setting, turn: &Turn<'_>) -> Result<Int> {
        let mut done = Int::ZERO;
        loop {
            match self.try_step(setting, turn, turn.parity ^ usize::from(done.bit(0)), &(turn.most - &done)) {
                Ok(generations) => done += generations,
                Err(error) if done == 0 => return Err(error),
                Err(_) => return Ok(done),
            }
            if done == *turn.most || self.work.seconds() >= turn.budget {
                return Ok(done);
            }
        }
    }

    fn cells(&mut self, setting: &Setting) -> Result<Cells> {
        self.export(setting).map(Cells::Tree)
    }

    fn work(&mut self) -> &mut Work {
        &mut self.work
    }
}
