//! *Tiered compilation*: a rule starts in the interpreter, and earns more of the compiler's time the longer it runs.
//!
//! Each tier costs a fraction of the time that has gone into the rule already, so a short run pays nothing, and a long
//! one gets the smallest circuit. Which tier runs never changes a cell, nor the work that is counted.

use std::sync::OnceLock;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};

use super::code::Code;
use super::layout::CellLayout;
use crate::circuit::{Circuit, CircuitSource};
use crate::simd::Target;

/// For each tier: the nanoseconds of compiled work after which it is made, and the seconds of search that it is given.
const TIERS: [(u64, f64); 3] = [(40_000, 0.0002), (25_000_000, 0.0015), (500_000_000, 0.025)];

/// A thread adds its work to the shared count when it has this many nanoseconds of it.
const REPORTED_AT: u64 = 10_000;

pub(crate) struct Compiler {
    source: CircuitSource,
    range: usize,
    target: Target,
    /// The nanoseconds that the work so far takes when it is compiled.
    spent: AtomicU64,
    tiers: Vec<Tier>,
}

struct Tier {
    after: u64,
    effort: f64,
    /// There is none if it would be no smaller than an earlier tier's.
    circuit: Once<Option<Circuit>>,
    kernels: [Once<Option<Code>>; CellLayout::COUNT],
}

/// A value that is made by the first thread to want it. No other waits: it carries on without.
struct Once<T> {
    is_claimed: AtomicBool,
    value: OnceLock<T>,
}

impl<T> Default for Once<T> {
    fn default() -> Self {
        Self { is_claimed: AtomicBool::new(false), value: OnceLock::new() }
    }
}

impl<T> Once<T> {
    fn get_or_make(&self, make: impl FnOnce() -> T) -> Option<&T> {
        if self.is_claimed.swap(true, Relaxed) {
            self.value.get()
        } else {
            Some(self.value.get_or_init(make))
        }
    }
}

impl Compiler {
    /// If it `is_eager`, it compiles before any work has been done.
    pub fn new(source: CircuitSource, range: usize, target: Target, is_eager: bool) -> Self {
        let tier =
            |&(after, effort)| Tier { after, effort, circuit: Once::default(), kernels: Default::default() };
        let tiers =
            Vec::from_iter(TIERS.iter().take(if source.is_searched() { TIERS.len() } else { 1 }).map(tier));
        let spent = AtomicU64::new(if is_eager { TIERS[0].0 } else { 0 });
        Self { source, range, target, spent, tiers }
    }

    /// Takes note of work. `unreported` belongs to the thread, so that threads seldom write to the same memory.
    #[inline(always)]
    pub fn note(&self, nanoseconds: u64, unreported: &mut u64) {
        *unreported += nanoseconds;
        if *unreported >= REPORTED_AT {
            self.spent.fetch_add(std::mem::take(unreported), Relaxed);
        }
    }

    /// The best kernel for a `layout` that has been earned. A new one is used only if it `is_right`.
    #[inline(always)]
    pub fn code(&self, layout: CellLayout, is_right: &dyn Fn(&Code) -> bool) -> Option<&Code> {
        let spent = self.spent.load(Relaxed);
        for (index, tier) in self.tiers.iter().enumerate().rev().filter(|(_, tier)| spent >= tier.after) {
            let made = tier.kernels[layout.index()].value.get();
            if let Some(Some(code)) = made.or_else(|| self.compile(index, layout, is_right)) {
                return Some(code);
            }
        }
        None
    }

    /// Makes a kernel of the tier with this `index`, unless another thread is at work on that.
    #[cold]
    fn compile(
        &self,
        index: usize,
        layout: CellLayout,
        is_right: &dyn Fn(&Code) -> bool,
    ) -> Option<&Option<Code>> {
        let tier = &self.tiers[index];
        let circuit = tier.circuit.get_or_make(|| self.search(index))?;
        let compile = || Code::new(circuit.as_ref()?, self.range, layout, self.target).filter(is_right);
        tier.kernels[layout.index()].get_or_make(compile)
    }

    /// The circuit for the tier with this `index`, unless an earlier one has one as small.
    fn search(&self, index: usize) -> Option<Circuit> {
        let circuit = self.source.circuit(self.target.basis(), self.tiers[index].effort)?;
        let mut earlier = self.tiers[..index].iter().filter_map(|tier| tier.circuit.value.get()?.as_ref());
        earlier.all(|earlier| circuit.cost() < earlier.cost()).then_some(circuit)
    }
}
