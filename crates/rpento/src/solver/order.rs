//! An order for an oscillator or a ship, and the objects that have been found to fill it.

use std::sync::{Mutex, MutexGuard};
use std::time::Duration;

use rustc_hash::FxHashSet;

use crate::basics::{Rect, Result, limits};
use crate::driver::Stop;
use crate::pattern::Pattern;
use crate::rule::Rule;
use crate::shape::{self, Cell, Orientation};
use crate::universe::Universe;

/// The search waits while the caller has so many objects still to take.
const MOST_WAITING: usize = 1000;

pub(super) struct Order {
    pub period: usize,
    pub shift: (i64, i64),
    pub wants_all: bool,
    pub rule: Rule,
    the_box: Rect,
    orientations: Vec<Orientation>,
    found: Mutex<Found>,
}

#[derive(Default)]
struct Found {
    /// The canonical code of each.
    codes: FxHashSet<String>,
    waiting: Vec<Pattern>,
}

impl Order {
    pub fn new(
        period: u64,
        shift: (i64, i64),
        (width, height): (u64, u64),
        rule: &Rule,
        wants_all: bool,
    ) -> Self {
        Self {
            period: period.try_into().unwrap_or(usize::MAX),
            shift,
            wants_all,
            rule: rule.clone(),
            the_box: Rect::new(0, 0, width, height),
            orientations: Orientation::all_under(rule),
            found: Mutex::default(),
        }
    }

    /// Any period is a multiple of this. Where the background flashes, an odd generation is never like an even one.
    pub fn beat(&self) -> usize {
        if self.rule.alternates() { 2 } else { 1 }
    }

    /// The generations that the first phase may be at. A ship's envelope depends on the phase that it starts in, so where the
    /// background flashes, one may fit the box only from an odd generation.
    pub fn starts(&self) -> std::ops::Range<usize> {
        0..if self.shift == (0, 0) { 1 } else { self.beat() }
    }

    /// The generations at which a shorter period would show, each with how far the object would have moved. That period
    /// would divide this one, so it is enough to look after a prime's share of it.
    pub fn early_returns(&self) -> impl Iterator<Item = (usize, (i64, i64))> {
        let (beats, (dx, dy)) = (self.period / self.beat(), self.shift);
        let is_prime = |number: &usize| (2..*number).all(|divisor| !number.is_multiple_of(divisor));
        let primes = (2..=beats).filter(move |&parts| beats.is_multiple_of(parts)).filter(is_prime);
        let primes = primes.map(|parts| parts as i64).filter(move |parts| dx % parts == 0 && dy % parts == 0);
        primes.map(move |parts| (self.period / parts as usize, (dx / parts, dy / parts)))
    }

    /// Checks a solution, and keeps it for the caller unless the same object has been found before.
    pub fn deliver(&self, pattern: Pattern, stop: Stop<'_>) -> Result<()> {
        let phases = self.phases_of(&pattern)?;
        let code =
            shape::canonical_code(phases.iter().map(Vec::as_slice), &self.orientations, pattern.rule());
        while self.found().waiting.len() >= MOST_WAITING {
            stop.check()?;
            std::thread::sleep(Duration::from_millis(1));
        }
        let mut found = self.found();
        if found.codes.insert(code) {
            found.waiting.push(pattern);
        }
        Ok(())
    }

    /// The objects that have come since the last call.
    pub fn take(&self) -> Vec<Pattern> {
        std::mem::take(&mut self.found().waiting)
    }

    fn found(&self) -> MutexGuard<'_, Found> {
        self.found.lock().expect("no one panics while holding it")
    }

    /// Runs a solution, and gives its phases, but for any at which the background has flashed. It fails unless that is what
    /// was ordered.
    fn phases_of(&self, pattern: &Pattern) -> Result<Vec<Vec<Cell>>> {
        let mut universe = Universe::builder().threads(1).build(pattern.clone())?;
        let mut phases: Vec<Vec<Cell>> = Vec::new();
        for time in 0..=self.period {
            let phase = universe.snapshot()?;
            if !phase.bounding_box().is_some_and(|bounds| self.the_box.encloses(&bounds)) {
                break;
            }
            let cells =
                shape::cells_from(&phase, &self.the_box, limits::EXTENT).expect("they are in the box");
            match phases.first().and_then(|first| shape::displacement(first, &cells)) {
                Some(shift) if (time, shift) == (self.period, self.shift) => {
                    return Ok(phases
                        .into_iter()
                        .skip(pattern.generation().parity())
                        .step_by(self.beat())
                        .collect());
                }
                Some(_) if time.is_multiple_of(self.beat()) => break,
                _ => phases.push(cells),
            }
            universe.advance(1)?;
        }
        Err(super::failed_its_check())
    }
}
