//! Running many soups to the end, and totalling what they leave.

use std::cmp::Reverse;
use std::hash::{BuildHasher, RandomState};
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use super::dish::{Contender, Dish};
use super::object::{Object, Physics};
use super::{Symmetry, Totals};
use crate::control::Stop;
use crate::sys::Threads;
use crate::team::Team;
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
    asked_threads: Option<usize>,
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
            asked_threads: None,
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
        (self.asked_threads, self.threads) = (Some(count), Threads::new(Some(count)));
        self
    }

    /// Carries on from the `totals` of the same search.
    pub(crate) fn with_totals(self, mut totals: Totals) -> Self {
        // Totals that were stored may have a hexagonal object under up to three codes, each the best of only the
        // four orientations that squares have too.
        if self.rule.is_hexagonal() {
            let physics = Physics::new(&self.rule);
            totals.rename(|code| Some(Object::from_apgcode(code, &physics)?.apgcode(&physics)));
        }
        Self { totals, ..self }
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
        self.run_range(self.totals.soups..self.end_after(soups), control)
    }

    /// As [`Self::run_with`], with the soups shared out among a `team`, all of whose members call this with the same
    /// rule and symmetry. It carries on the leader's search, and each ends with the leader's seed and all the totals.
    #[doc(hidden)]
    pub fn run_in(&mut self, team: &dyn Team, soups: u64, control: &mut Control<'_>) -> Result<()> {
        self.threads = Threads::new(Some(Threads::count_in(team, self.asked_threads)?));
        self.seed = team.gather_text(&self.seed)?.swap_remove(0);
        let [start, end] = team.gather_numbers([self.totals.soups, self.end_after(soups)])?[0];
        let before = std::mem::take(&mut self.totals);
        let outcome = self.run_shares(team, start..end, control);
        // After a failure some soups are missing, and the totals stay as they were.
        let mut own = std::mem::replace(&mut self.totals, before);
        let stop = outcome?;
        if team.is_leader() {
            own.merge(self.totals.clone());
        }
        let mut all = Totals::default();
        for text in team.gather_text(&own.to_text())? {
            all.merge(Totals::from_text(&text)?);
        }
        self.totals = all;
        stop.map_or(Ok(()), Err)
    }

    /// In each round a member asks for as many soups as it can run in about half a second. It gives the cause of a stop.
    fn run_shares(
        &mut self,
        team: &dyn Team,
        mut soups: Range<u64>,
        control: &mut Control<'_>,
    ) -> Result<Option<Error>> {
        let mut wish = self.threads.count() as u64;
        while !soups.is_empty() {
            if let Err(stop) = team.agree(control.stop().check()) {
                return Ok(Some(stop));
            }
            let wishes = team.gather_numbers([wish])?;
            let asked_by = |members: usize| u128::from(wishes[..members].as_flattened().iter().sum::<u64>());
            let given = asked_by(team.size()).min((soups.end - soups.start).into());
            let first_of =
                |rank: usize| soups.start + (asked_by(rank) * given / asked_by(team.size())) as u64;
            let (share, started) = (first_of(team.rank())..first_of(team.rank() + 1), Instant::now());
            let outcome = self.run_range(share, &mut Control::new());
            wish = ((wish as f64 * 0.5 / started.elapsed().as_secs_f64()) as u64)
                .clamp(1, (4 * wish).min(1 << 32));
            team.agree(outcome)?;
            soups.start = first_of(team.size());
            control.report(&soups.start.into(), &soups.end.into());
        }
        Ok(None)
    }

    fn end_after(&self, soups: u64) -> u64 {
        self.totals.soups.saturating_add(soups).min(1 << 62)
    }

    fn run_range(&mut self, mut soups: Range<u64>, control: &mut Control<'_>) -> Result<()> {
        while (self.dishes.len() as u64) < (soups.end - soups.start).min(self.threads.count() as u64) {
            self.dishes.push(Dish::new(&self.rule)?);
        }
        let mut contenders = Vec::new();
        let mut outcome = Ok(());
        while !soups.is_empty() && outcome.is_ok() {
            outcome = control
                .stop()
                .check()
                .and_then(|()| self.take_turn(&mut soups, &mut contenders, control.stop()));
            if contenders.len() > 1000 {
                self.rank(std::mem::take(&mut contenders))?;
            }
            control.report(&soups.start.into(), &soups.end.into());
        }
        self.rank(contenders).and(outcome)
    }

    /// A turn counts only if every soup that was taken is finished, so the soups run have no gaps.
    fn take_turn(
        &mut self,
        soups: &mut Range<u64>,
        contenders: &mut Vec<Contender>,
        stop: Stop<'_>,
    ) -> Result<()> {
        let (next, pause) = (AtomicU64::new(soups.start), Instant::now() + Duration::from_millis(100));
        let take = || Some(next.fetch_add(1, Ordering::Relaxed)).filter(|&soup| soup < soups.end);
        let mut jobs = Vec::from_iter(self.dishes.iter_mut().map(|dish| (dish, Ok(Default::default()))));
        self.threads.for_each(&mut jobs, |(dish, outcome)| {
            let soups =
                (0..).map_while(|done| if done == 0 || Instant::now() < pause { take() } else { None });
            let soups = soups.map(|soup| (soup, self.symmetry.soup(&format!("{}{soup}", self.seed))));
            *outcome = dish.run(soups, self.totals.record_to_equal(), stop);
        });
        for (totals, more) in jobs.into_iter().map(|(_, outcome)| outcome).collect::<Result<Vec<_>>>()? {
            soups.start += totals.soups;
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
