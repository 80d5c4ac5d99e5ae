//! HashLife: a quadtree in which equal squares are one node, and each node remembers its future.
//!
//! [`recursion`] is the algorithm, [`table`] finds equal nodes, and this file drives the two. A step that
//! runs out of room or of time unwinds, and leaves the root as it was. The tables are then grown or collected with
//! no thread at work in them, and the step is tried again. What it had worked out is still remembered.

mod collect;
mod convert;
mod leaf;
#[cfg(test)]
mod loom_tests;
mod recursion;
mod store;
mod surround;
mod table;

use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64, AtomicUsize};
use std::time::{Duration, Instant};

use convert::Maker;
use leaf::{Bench, LeafShape};
use recursion::{Interrupt, Job, Kit, Step, Worker};
use rustc_hash::FxHashMap;
use store::{EMPTY, FULL_TAG, Id, Store};

use super::{Setting, Stepper, Turn};
use crate::control::Stop;
use crate::error::{Error, Result};
use crate::int::Int;
use crate::pattern::Cells;
use crate::pattern::tree::{self, LEAF_LEVEL, Tree};

pub(crate) struct Hash {
    store: Store,
    shape: LeafShape,
    /// One for each thread that has been used.
    kits: Vec<Kit>,
    root: Root,
    /// The generations for which the root's surroundings are good, if that is not for ever.
    good_for: Option<Int>,
    step: Step,
    pacer: Pacer,
}

#[derive(Clone, Default)]
struct Root {
    id: Id,
    level: u32,
    x: Int,
    y: Int,
}

/// Chooses the length of each step. One long step is the least work, but shows nothing until it is over.
#[derive(Default)]
struct Pacer {
    /// The generations done since the pattern was loaded, and the time that they took.
    done: Int,
    time: Duration,
    /// The next step is to be at most this, and `done` is to grow by the factor 2^`boldness`.
    next: Int,
    boldness: u32,
    /// The time spent on the step in progress.
    pending: Duration,
    /// The generations a second of the last whole step, and of the one before it.
    rates: [Option<f64>; 2],
    /// Whether memory was so short that the step in progress had to forget its results.
    starved: bool,
    /// The collections during the step in progress. One that starved it counts as sixteen.
    strain: u32,
}

impl Pacer {
    fn finish(&mut self, generations: &Int) {
        let took = std::mem::take(&mut self.pending);
        self.rates = [Some(generations.to_f64() / took.as_secs_f64().max(1e-7)), self.rates[0]];
        self.done += generations;
        self.time += took;
        self.strain = 0;
        if std::mem::take(&mut self.starved) || *generations < self.next {
            return;
        }
        // Steps that cost next to nothing grow ever faster, so that 10^1000 generations take few of them.
        let is_cheap = took < Duration::from_millis(1) || took < self.time / 16;
        self.boldness = if is_cheap { self.boldness + 1 + self.boldness / 8 } else { 2 };
        self.next = Int::power_of_two(self.next.bits() - 1 + self.boldness.min(2 + self.done.bits() / 16));
    }
}

impl Hash {
    /// An engine with no pattern yet.
    pub fn new(setting: &Setting) -> Result<Self> {
        // The rest is for the marks of a collection, and for the tree that a pattern comes and goes as.
        let budget = setting.memory / 8 * 7;
        let shape = LeafShape::new(
            &setting.plan,
            setting.grid.is_bounded() && setting.grid.topology.has_dead_edges(),
        );
        let mut hash = Self {
            store: Store::new(shape.words(), budget)?,
            shape,
            kits: Vec::new(),
            root: Root::default(),
            good_for: None,
            step: Step { generations: Int::ZERO, tag: FULL_TAG, parity: 0 },
            pacer: Pacer::default(),
        };
        hash.equip(1, setting)?;
        Ok(hash)
    }

    /// Replaces the pattern. All that the engine has learnt stays.
    pub fn load(&mut self, cells: &Cells, setting: &Setting, stop: Stop<'_>) -> Result<()> {
        if cells.bytes_as_tree() > setting.memory / 3 {
            return Err(too_large(setting));
        }
        self.pacer = Pacer { next: Int::power_of_two(self.shape.level), ..Pacer::default() };
        self.import(&cells.to_tree(), setting, stop)
    }

    pub fn bytes(&self) -> usize {
        self.store.bytes()
    }

    /// The generations a second just now. A step that is taking long counts against it.
    pub fn rate(&self) -> f64 {
        let at_best = self.step.generations.to_f64() / self.pacer.pending.as_secs_f64().max(1e-9);
        self.pacer.rates[0].map_or(at_best, |rate| rate.min(at_best))
    }

    /// Whether what it learns is starting to pay, or may still.
    pub fn is_speeding_up(&self) -> bool {
        self.pacer.rates[1].is_none_or(|earlier| self.rate() > 1.4 * earlier)
    }

    fn equip(&mut self, threads: usize, setting: &Setting) -> Result<()> {
        while self.kits.len() < threads {
            self.kits.push(Kit {
                node_stock: 0..0,
                leaf_stock: 0..0,
                in_progress: Vec::new(),
                bench: Bench::new(&setting.plan)?,
                requests: Box::new([Default::default(); _]),
            });
        }
        Ok(())
    }

    /// On failure the root is as it was.
    fn import(&mut self, tree: &Tree, setting: &Setting, stop: Stop<'_>) -> Result<()> {
        let (tree, good_for) = surround::surround(tree, setting);
        let (mut known, mut collections) = (FxHashMap::default(), 0);
        loop {
            self.store.reindex(&setting.threads, stop)?;
            match Maker::new(&self.store, &mut self.kits[0], self.shape)
                .import(&tree.root, tree.level, &mut known)
            {
                Ok(id) => {
                    (self.root, self.good_for) =
                        (Root { id, level: tree.level, x: tree.x, y: tree.y }, good_for);
                    return Ok(());
                }
                Err(_) if self.store.grow() => {}
                Err(_) if collections == 2 => return Err(too_large(setting)),
                Err(_) => {
                    self.keep_only_the_root(self.store.budget, stop)?;
                    (known, collections) = (FxHashMap::default(), collections + 1);
                }
            }
        }
    }

    fn export(&mut self, setting: &Setting) -> Result<Tree> {
        // The tree is a second copy of the pattern. If the tables leave no room for it, they give way.
        if 3 * self.store.bytes() > setting.memory {
            let tree_bytes = self.tree_bytes(Stop::default())?;
            if self.store.bytes() + tree_bytes > setting.memory {
                self.keep_only_the_root(setting.memory.saturating_sub(tree_bytes) / 2, Stop::default())?;
            }
        }
        let Root { id, level, x, y } = self.root.clone();
        let tree = Tree {
            root: convert::export(&self.store, self.shape, id, level, &mut FxHashMap::default()),
            level,
            x,
            y,
        };
        Ok(if self.good_for.is_some() {
            tree.clipped(&setting.grid.rect_around(&tree.frame()))
        } else {
            tree
        })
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
        for kit in &mut self.kits {
            (kit.node_stock, kit.leaf_stock) = (0..0, 0..0);
            kit.in_progress.clear();
        }
        self.store.sweep(live, &mut self.root.id, bytes.saturating_sub(self.store.bytes_of(live)))
    }

    /// Makes room in a full table, giving up as little as it can.
    fn make_room(&mut self, setting: &Setting, stop: Stop<'_>) -> Result<()> {
        if self.store.grow() {
            return Ok(());
        }
        let (budget, tag) = (self.store.budget, self.step.tag);
        let in_use: Vec<Id> =
            self.kits.iter().flat_map(|kit| &kit.in_progress).copied().chain([self.root.id]).collect();
        // Best is to keep all that the nodes in use remember, and next best only their own results.
        let mut live = self.store.mark(in_use.clone(), Some(tag), stop)?;
        if self.store.bytes_of(&live) > budget / 2 {
            let results = in_use.iter().flat_map(|&node| self.store.results(node, tag));
            live = self.store.mark(results.chain(in_use.clone()), None, stop)?;
            self.pacer.starved = true;
            self.pacer.strain += 15;
        }
        self.pacer.strain += 1;
        // A step that keeps forgetting may take exponential time, so a shorter one is tried while there is one.
        let patience = if self.step.generations <= 1 { 1024 } else { 128 };
        let is_stuck = self.store.bytes_of(&live) > budget / 4 * 3 || self.pacer.strain > patience;
        if is_stuck {
            live = self.store.mark([self.root.id], None, stop)?;
            self.pacer.next = Int::power_of_two(self.step.generations.bits().saturating_sub(3));
            (self.pacer.starved, self.pacer.strain) = (true, 0);
        }
        self.sweep(&live, budget)?;
        if is_stuck && self.step.generations <= 1 || self.tree_bytes(stop)? > setting.memory / 3 * 2 {
            return Err(too_large(setting));
        }
        Ok(())
    }

    /// Resizes the root, about its centre, to the smallest that can take the step and lose nothing.
    fn fit_root(&mut self) -> Result<(), Interrupt> {
        let Self { store, root, step, .. } = self;
        let maker = &mut Maker::new(store, &mut self.kits[0], self.shape);
        // The pattern must lie in the middle quarter of the side, and the step be at most an eighth of it.
        let lowest = ((&step.generations - 1).bits() + 3).max(LEAF_LEVEL + 3);
        let is_within = |id: Id, depth: u32| {
            (0..4).all(|at| {
                let inward = |node: Id| {
                    Some(store.children(node))
                        .filter(|parts| (0..4).all(|part| part == 3 - at || parts[part] == EMPTY))
                };
                (0..depth).try_fold(store.children(id)[at], |node, _| Some(inward(node)?[3 - at])).is_some()
            })
        };
        while root.level > lowest && is_within(root.id, 3) {
            let id = maker.join_with(|_, at| Ok(store.children(store.children(root.id)[at])[3 - at]))?;
            *root = root.centre(id);
        }
        while root.level < lowest || !is_within(root.id, 2) {
            let children = store.children(root.id);
            let id = maker.join_with(|maker, at| {
                maker.join(std::array::from_fn(|part| if part == 3 - at { children[at] } else { EMPTY }))
            })?;
            let half = Int::power_of_two(root.level - 1);
            *root = Root { id, level: root.level + 1, x: &root.x - &half, y: &root.y - &half };
        }
        Ok(())
    }

    /// Works on the step with `threads` threads until `pause`.
    fn attempt(&mut self, setting: &Setting, threads: usize, pause: Instant) -> Result<(), Interrupt> {
        self.fit_root()?;
        let (store, root) = (&self.store, &self.root);
        let job = &Job {
            plan: &setting.plan,
            shape: self.shape,
            step: &self.step,
            pause,
            idle: Default::default(),
            halted: AtomicBool::new(false),
        };
        self.kits.iter_mut().for_each(|kit| kit.in_progress.clear());
        let mut workers: Vec<_> =
            self.kits[..threads].iter_mut().map(|kit| (kit, Err(Interrupt::Paused))).collect();
        setting.threads.for_each(&mut workers, |(kit, outcome)| {
            *outcome = Worker::new(store, job, kit).advance(root.id, root.level);
        });
        let outcomes = workers.iter().map(|worker| worker.1);
        let id = outcomes.clone().find(Result::is_ok).or(outcomes.max()).unwrap_or(Err(Interrupt::Paused))?;
        self.root = self.root.centre(id);
        Ok(())
    }

    /// One attempt at one step of up to `most` generations. Gives its length, or 0 if it is not finished.
    fn try_step(&mut self, setting: &Setting, turn: &Turn<'_>, parity: usize, most: &Int) -> Result<Int> {
        let mut renewing = Duration::ZERO;
        if self.good_for == Some(Int::ZERO) {
            let started = Instant::now();
            let tree = self.export(setting)?;
            self.import(&tree, setting, turn.stop)?;
            // On a small torus this is most of the cost, so the rate must show it.
            renewing = started.elapsed();
        }
        let parity = if setting.plan.alternates() { parity } else { 0 };
        let longest =
            [Some(&self.pacer.next), Some(most), self.good_for.as_ref()].into_iter().flatten().min();
        let generations = longest.filter(|_| parity == 0).map_or(1.into(), Int::from);
        if (&generations, parity) != (&self.step.generations, self.step.parity) {
            if self.step.tag == u32::MAX {
                self.forget_steps();
            }
            self.step = Step { generations, parity, tag: self.step.tag + 1 };
        }

        // A step starts on one thread, as most are over before a second could wake.
        let started = Instant::now();
        let (threads, pause) = match setting.threads.count() {
            all if all == 1 || self.pacer.pending > Duration::ZERO => (all, turn.pause),
            _ => (1, turn.pause.min(started + Duration::from_micros(300))),
        };
        self.equip(threads, setting)?;
        self.store.reindex(&setting.threads, turn.stop)?;
        let outcome = self.attempt(setting, threads, pause);
        if outcome == Err(Interrupt::TableFull) {
            self.make_room(setting, turn.stop)?;
        }
        self.pacer.pending += renewing + started.elapsed();
        if outcome.is_err() {
            return Ok(Int::ZERO);
        }
        self.pacer.finish(&self.step.generations);
        self.good_for.iter_mut().for_each(|left| *left -= &self.step.generations);
        Ok(self.step.generations.clone())
    }

    /// Frees the step tags for use again.
    fn forget_steps(&mut self) {
        self.store
            .nodes
            .records
            .chunks_mut(store::NODE_WORDS)
            .for_each(|record| *record[store::STEP_MEMO].get_mut() = 0);
        self.step.tag = FULL_TAG;
    }
}

impl Root {
    /// `id`, as the middle of this root.
    fn centre(&self, id: Id) -> Self {
        let quarter = Int::power_of_two(self.level - 2);
        Self { id, level: self.level - 1, x: &self.x + &quarter, y: &self.y + &quarter }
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
            if done == *turn.most || Instant::now() >= turn.pause {
                return Ok(done);
            }
        }
    }

    fn cells(&mut self, setting: &Setting) -> Result<Cells> {
        self.export(setting).map(Cells::Tree)
    }
}
