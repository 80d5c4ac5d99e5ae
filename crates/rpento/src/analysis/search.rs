//! Running many soups to the end, and totalling what they leave.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use rustc_hash::FxHashMap;

use super::ash::{Examiner, Specimen, Verdict};
use super::object::Physics;
use super::{Census, Symmetry, lifespan};
use crate::control::Stop;
use crate::engine::Setting;
use crate::engine::tiled::Tiled;
use crate::pattern::Cells;
use crate::sys::Threads;
use crate::{Control, Error, ErrorKind, InstructionSet, Pattern, Result, Rule};

/// A soup is given up after this many generations, or cell updates, or when this many cells are awake at once.
/// None of these depends on the machine, so neither do the totals.
const MOST_GENERATIONS: u64 = 100_000;
const MOST_WORK: f64 = 3e10;
const MOST_AWAKE: f64 = 1e6;

/// How many soups are kept for each object and for those that do not settle, and how many of the longest-lived.
const SAMPLES: usize = 3;
const LONGEST: usize = 10;

/// What some soups have left. Soups are given by their numbers.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Totals {
    /// How many have been run.
    pub soups: u64,
    /// The objects that those which settled have left.
    pub census: Census,
    /// For each apgcode, the first few soups that left one.
    pub samples: BTreeMap<String, Vec<u64>>,
    /// How many did not settle within the limits. Nothing of theirs is in the census.
    pub unsettled: u64,
    /// The first few of those.
    pub unsettled_samples: Vec<u64>,
    /// The longest-lived, the longest first, each as its number and its lifespan.
    pub longest_lived: Vec<(u64, u64)>,
}

impl Totals {
    /// Adds the totals of other soups.
    fn merge(&mut self, other: Self) {
        self.soups += other.soups;
        self.unsettled += other.unsettled;
        other.census.iter().for_each(|(code, count)| self.census.add(code, count));
        other
            .samples
            .into_iter()
            .for_each(|(code, soups)| keep_the_first(self.samples.entry(code).or_default(), soups));
        keep_the_first(&mut self.unsettled_samples, other.unsettled_samples);
        self.longest_lived.extend(other.longest_lived);
        self.longest_lived.sort_by_key(|&(soup, lifespan)| (std::cmp::Reverse(lifespan), soup));
        self.longest_lived.truncate(LONGEST);
    }
}

fn keep_the_first(samples: &mut Vec<u64>, more: Vec<u64>) {
    samples.extend(more);
    samples.sort_unstable();
    samples.truncate(SAMPLES);
}

/// A search of Catagolue's 16×16 soups. Soup number `i`, from 0, is the [`Pattern::hashsoup`] of the seed followed by
/// `i` in decimal. The totals depend on nothing but the rule, the symmetry, the seed and the number of soups.
///
/// ```
/// use rpento::Rule;
/// use rpento::analysis::{Search, Symmetry};
///
/// let mut search = Search::new(&Rule::LIFE, Symmetry::C1, "rpento")?;
/// search.run(100)?;
/// let (commonest, _) = search.totals().census.iter().next().unwrap();
/// assert_eq!(commonest, "xs4_33");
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
        while self.totals.soups < end {
            control.stop().check()?;
            // A soup that is taken is finished, so there are never gaps.
            let (next, pause) =
                (AtomicU64::new(self.totals.soups), Instant::now() + Duration::from_millis(50));
            let take = || Some(next.fetch_add(1, Ordering::Relaxed)).filter(|&soup| soup < end);
            let mut jobs = Vec::from_iter(self.dishes.iter_mut().map(|dish| (dish, Ok(Totals::default()))));
            self.threads.for_each(&mut jobs, |(dish, totals)| {
                let soups = std::iter::successors(take(), |_| (Instant::now() < pause).then(take).flatten());
                *totals = dish.run(
                    soups.map(|soup| (soup, self.symmetry.soup(&format!("{}{soup}", self.seed)))),
                    &self.totals,
                );
            });
            let totals = jobs.into_iter().map(|(_, totals)| totals).collect::<Result<Vec<_>>>()?;
            totals.into_iter().for_each(|totals| self.totals.merge(totals));
            control.report(&self.totals.soups.into(), &end.into());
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

/// One thread's place to grow soups in.
struct Dish {
    setting: Setting,
    tiled: Tiled,
    examiner: Examiner,
}

impl Dish {
    fn new(rule: &Rule) -> Result<Self> {
        let setting = Setting::new(
            &Pattern { rule: rule.clone(), ..Pattern::new() },
            InstructionSet::detect(),
            Some(1),
            256 << 20,
        );
        let tiled = Tiled::new(&Cells::default(), &setting, Stop::default())?;
        Ok(Self { setting, tiled, examiner: Examiner::new(Physics::new(rule)) })
    }

    /// `soups` come in order, and after those of `earlier`.
    fn run(&mut self, soups: impl Iterator<Item = (u64, [u64; 32])>, earlier: &Totals) -> Result<Totals> {
        let (mut totals, mut objects) =
            (Totals::default(), FxHashMap::<Arc<str>, (u64, Vec<u64>)>::default());
        for (soup, rows) in soups {
            totals.soups += 1;
            self.sow(&rows)?;
            let Some((ash, age)) = self.settle()? else {
                totals.merge(Totals { unsettled: 1, unsettled_samples: vec![soup], ..Totals::default() });
                continue;
            };
            for code in ash.iter().flat_map(|specimen| &specimen.species.parts) {
                let (count, samples) = objects.entry(code.clone()).or_default();
                *count += 1;
                if samples.len() < SAMPLES && samples.last() != Some(&soup) {
                    samples.push(soup);
                }
            }
            // The lifespan is at most the age, and is found only if it might be among the longest.
            if [earlier, &totals]
                .iter()
                .all(|totals| totals.longest_lived.get(LONGEST - 1).is_none_or(|&(_, last)| age > last))
            {
                self.sow(&rows)?;
                let lifespan =
                    lifespan::pinpoint(&mut self.tiled, &self.setting, 0, &ash, age, Stop::default())?
                        .lifespan;
                totals.merge(Totals { longest_lived: vec![(soup, lifespan)], ..Totals::default() });
            }
        }
        for (code, (count, samples)) in objects {
            totals.census.add(&code, count);
            totals.samples.insert(code.to_string(), samples);
        }
        Ok(totals)
    }

    /// Replaces the cells with a soup, in the middle of a tile.
    fn sow(&mut self, rows: &[u64; 32]) -> Result<()> {
        self.tiled.restart(4, 40, rows)
    }

    /// The ash, and the generation at which it was proven.
    fn settle(&mut self) -> Result<Option<(Vec<Specimen>, u64)>> {
        match self.try_to_settle() {
            Err(error) if error.kind() == ErrorKind::OutOfMemory => Ok(None),
            outcome => outcome,
        }
    }

    /// The hint that a soup may be ash is that as many cells change in each step as 12 generations before.
    fn try_to_settle(&mut self) -> Result<Option<(Vec<Specimen>, u64)>> {
        let Self { setting, tiled, examiner } = self;
        let (mut age, mut work, mut last_heat, mut steady) = (0, 0.0, usize::MAX, 0);
        // For longer periods there is a look at each doubling of the age, unless the soup is growing.
        let (mut next_look, mut next_long_look, mut last_population) = (0, 1024, 0);
        while age < MOST_GENERATIONS && work < MOST_WORK && tiled.awake_area() < MOST_AWAKE {
            for _ in 0..3 {
                age += tiled.step(setting, age as usize % 2, 4)?;
            }
            work += 12.0 * tiled.awake_area();
            let (births, deaths) = tiled.turnover();
            steady = if births + deaths == last_heat { steady + 1 } else { 0 };
            last_heat = births + deaths;
            let mut horizon = if (last_heat == 0 || steady >= 3) && age >= next_look { 16 } else { 0 };
            if age >= next_long_look {
                let mut population = 0;
                tiled.for_each_cell(|_, _, _| population += 1);
                if population < last_population + last_population / 8 && age > 1024 + 16 {
                    horizon = horizon.max(age as usize * 16 / population.max(256));
                }
                (next_long_look, last_population) = (2 * age, population + 16);
            }
            if horizon == 0 {
                continue;
            }
            if age % 2 == 1 {
                age += tiled.step(setting, 1, 1)?;
            }
            let (verdict, filmed) = examiner.examine(tiled, setting, horizon, Stop::default())?;
            next_look = match verdict {
                Verdict::Ash(ash) => return Ok(Some((ash, age))),
                Verdict::Meeting(wait) => age.saturating_add(wait.max(12 * steady)),
                Verdict::Unproven => age + 12 * steady,
            };
            age += filmed;
        }
        Ok(None)
    }
}
