//! Running many soups to the end, and totalling what they leave.

use std::cmp::Reverse;
use std::hash::{BuildHasher, RandomState};
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use super::dish::{Contender, Dish};
use super::{Symmetry, Totals};
use crate::control::Stop;
use crate::sys::Threads;
use crate::{Control, Error, Pattern, Result, Rule};

/// A search of Catagolue's 16×16 soups. Soup number `i`, from 0, is the [`Pattern::hashsoup`] of the seed followed by
/// `i` in decimal. The totals depend on nothing but the rule, the symmetry, the seed and the number of soups.
///
/// ```
/// use rpento::Rule;
/// use rpento::analysis::{Search, Symmetry};
///
/// let mut search = Search::new(&Rule::LIFE, Symmetry::C1, "rpento")?;
/// search.run(100)?;
/// assert!(search.totals().census.get("xs4_33") > 500);
///
/// let (soup, lifespan) = search.totals().longest_lived[0];
/// assert_eq!(search.soup(soup).lifespan()?.settled.unwrap().lifespan, lifespan);
/// # Ok::<(), rpento::Error>(())
/// ```
pub struct Search {
    rule: Rule,
    symmetry: Symmetry,
    seed: String,
    threads: Threads,
    dishes: Vec<Dish>,
    totals: Totals,
}

impl Search {
    /// A `seed` that ends in a digit gets a `_`, so that the seeds 1 and 11 share no soups.
    /// It fails unless the rule has two states and a range of 1.
    pub fn new(rule: &Rule, symmetry: Symmetry, seed: &str) -> Result<Self> {
        if rule.states() > 2 || rule.range() > 1 {
            return Err(Error::unsupported(format!(
                "a search needs a two-state rule of range 1, not {rule}"
            )));
        }
        let seed = format!("{seed}{}", if seed.ends_with(|c: char| c.is_ascii_digit()) { "_" } else { "" });
        Ok(Self {
            rule: rule.clone(),
            symmetry,
            seed,
            threads: Threads::new(None),
            dishes: Vec::new(),
            totals: Totals::default(),
        })
    }

    /// Twelve random letters, for a seed that nobody has searched.
    pub fn random_seed() -> String {
        // The standard library keys its hash maps from the system's randomness, but a forked child keeps the keys.
        let (keys, process) = (RandomState::new(), std::process::id());
        (0..12).map(|place| char::from(b'a' + (keys.hash_one((process, place)) % 26) as u8)).collect()
    }

    /// The most threads to use. The default is `RPENTO_THREADS`, or else every core that the process may use.
    pub fn threads(mut self, count: usize) -> Self {
        self.threads = Threads::new(Some(count));
        self
    }

    /// The seed, with its `_` if it got one.
    pub fn seed(&self) -> &str {
        &self.seed
    }

    /// The soup with this number, under the search's rule.
    pub fn soup(&self, number: u64) -> Pattern {
        Pattern {
            rule: self.rule.clone(),
            ..Pattern::hashsoup(self.symmetry, &format!("{}{number}", self.seed))
        }
    }

    /// The same soup as text that [`Reader::load`](crate::format::Reader::load) takes, such as `hashsoup:C1:rpento17`.
    pub fn soup_name(&self, number: u64) -> String {
        format!("hashsoup:{}:{}{number}", self.symmetry, self.seed)
    }

    /// What the soups run so far have left.
    pub fn totals(&self) -> &Totals {
        &self.totals
    }

    /// Runs the next `soups` soups.
    pub fn run(&mut self, soups: u64) -> Result<()> {
        self.run_with(soups, &mut Control::new())
    }

    /// As [`Self::run`], unless `control` stops it. Progress is in soups. After a stop the totals are those of
    /// a shorter search, and it can carry on.
    pub fn run_with(&mut self, soups: u64, control: &mut Control<'_>) -> Result<()> {
        let end = self.totals.soups.saturating_add(soups).min(1 << 62);
        while self.dishes.len() < self.threads.count().min(soups.try_into().unwrap_or(usize::MAX)) {
            self.dishes.push(Dish::new(&self.rule)?);
        }
        let mut contenders = Vec::new();
        let mut outcome = Ok(());
        while self.totals.soups < end && outcome.is_ok() {
            outcome =
                control.stop().check().and_then(|()| self.take_turn(end, &mut contenders, control.stop()));
            if contenders.len() > 1000 {
                self.rank(std::mem::take(&mut contenders))?;
            }
            control.report(&self.totals.soups.into(), &end.into());
        }
        self.rank(contenders).and(outcome)
    }

    /// A turn counts only if every soup that was taken is finished, so the soups run have no gaps.
    fn take_turn(&mut self, end: u64, contenders: &mut Vec<Contender>, stop: Stop<'_>) -> Result<()> {
        let (next, pause) = (AtomicU64::new(self.totals.soups), Instant::now() + Duration::from_millis(100));
        let take = || Some(next.fetch_add(1, Ordering::Relaxed)).filter(|&soup| soup < end);
        let mut jobs = Vec::from_iter(self.dishes.iter_mut().map(|dish| (dish, Ok(Default::default()))));
        self.threads.for_each(&mut jobs, |(dish, outcome)| {
            let soups =
                (0..).map_while(|done| if done == 0 || Instant::now() < pause { take() } else { None });
            let soups = soups.map(|soup| (soup, self.symmetry.soup(&format!("{}{soup}", self.seed))));
            *outcome = dish.run(soups, self.totals.record_to_equal(), stop);
        });
        for (totals, more) in jobs.into_iter().map(|(_, outcome)| outcome).collect::<Result<Vec<_>>>()? {
            self.totals.merge(totals);
            contenders.extend(more);
        }
        Ok(())
    }

    /// Finds the exact lifespans of those soups that could be among the longest-lived, the likeliest first.
    fn rank(&mut self, mut contenders: Vec<Contender>) -> Result<()> {
        contenders.sort_unstable_by_key(|contender| Reverse(contender.age));
        for group in contenders.chunks(self.dishes.len().max(1)) {
            let hopeful = group.iter().filter(|contender| contender.age >= self.totals.record_to_equal());
            let mut jobs = Vec::from_iter(
                self.dishes.iter_mut().zip(hopeful).map(|(dish, contender)| (dish, contender, Ok(0))),
            );
            self.threads
                .for_each(&mut jobs, |(dish, contender, lifespan)| *lifespan = dish.lifespan(contender));
            for (_, contender, lifespan) in jobs {
                self.totals.note_lifespan(contender.soup, lifespan?);
            }
        }
        Ok(())
    }
}

impl std::fmt::Debug for Search {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Search")
            .field("rule", &self.rule)
            .field("next", &self.soup_name(self.totals.soups))
            .finish_non_exhaustive()
    }
}
