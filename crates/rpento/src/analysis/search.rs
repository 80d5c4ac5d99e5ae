//! Running many soups to the end, and totalling what they leave.

use std::hash::{BuildHasher, RandomState};

use super::object::{Object, RuleFacts};
use super::soup_runner::SoupRunner;
use super::{Symmetry, Totals};
use crate::sys::Threads;
use crate::{Error, Pattern, Result, Rule};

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
    pub(super) rule: Rule,
    pub(super) symmetry: Symmetry,
    pub(super) seed: String,
    pub(super) asked_threads: Option<usize>,
    pub(super) threads: Threads,
    /// One for each thread that has been used.
    pub(super) runners: Vec<SoupRunner>,
    pub(super) totals: Totals,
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
            runners: Vec::new(),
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
            let facts = RuleFacts::new(&self.rule);
            totals.rename(|code| Some(Object::from_apgcode(code, &facts)?.apgcode(&facts)));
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
}

impl std::fmt::Debug for Search {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Search")
            .field("rule", &self.rule)
            .field("next", &self.soup_name(self.totals.soups))
            .finish_non_exhaustive()
    }
}
