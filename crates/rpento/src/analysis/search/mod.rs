//! Running many soups to the end, and totalling what they leave.
//!
//! | File | Job |
//! |---|---|
//! | [`job`], [`given`] | sharing out the soups, which are made from a seed or given |
//! | [`runner`] | one thread's soups |
//! | [`ending`], [`totals`], [`findings`], [`haul`] | what has been found |
//!
//! How a soup is run to its end is in [`settle`](super::settle).

mod ending;
mod findings;
mod given;
mod haul;
mod job;
mod runner;
#[cfg(test)]
mod tests;
mod totals;

use std::collections::BTreeMap;

pub(super) use ending::Ending;
pub use findings::Findings;
pub use given::SoupStream;
pub use job::SearchJob;
use runner::Soup;
pub(super) use runner::SoupRunner;
pub use totals::Totals;

use super::Symmetry;
use super::growth::codes::PATHOLOGICAL;
use super::object;
use super::settle::Policy;
use crate::engine::tiled::LONGEST_RANGE;
use crate::shape::{self, Cell, wechsler};
use crate::sys::{self, Threads};
use crate::{Error, Pattern, Result, Rule};

/// The most cells across of a given soup that is named by its cells.
const WIDEST_IN_A_NAME: u64 = 256;

/// A search of Catagolue's 16×16 soups. Soup number `i`, from 0, is the [`Pattern::hashsoup`] of the seed followed by
/// `i` in decimal. Under a rule that is not isotropic on squares, it is turned to lie as lifelib's does. The totals
/// depend on nothing but the rule, the symmetry, the seed and the number of soups.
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
    /// Whether its soups must lie as lifelib's do.
    layout_matters: bool,
    seed: String,
    /// In a search of given soups: those that are yet to be run, and those that the totals name.
    given: Option<BTreeMap<u64, Pattern>>,
    /// There is none until the rule has been tried.
    policy: Option<Policy>,
    asked_threads: Option<usize>,
    threads: Threads,
    /// One for each thread that has been used.
    runners: Vec<SoupRunner>,
    totals: Totals,
}

impl Search {
    /// A `seed` that ends in a digit gets a `_`, so that the seeds 1 and 11 share no soups.
    /// It fails unless the rule has a range of up to 8, and the `symmetry` too.
    pub fn new(rule: &Rule, symmetry: Symmetry, seed: &str) -> Result<Self> {
        let search = Self::with_any_symmetry(rule, symmetry, seed)?;
        symmetry.check(rule)?;
        Ok(search)
    }

    /// As [`Self::new`], for a search that is under way. An older checkpoint may have a symmetry that its rule lacks.
    pub(crate) fn with_any_symmetry(rule: &Rule, symmetry: Symmetry, seed: &str) -> Result<Self> {
        if rule.range() > LONGEST_RANGE {
            return Err(Error::unsupported(format!(
                "a search needs a range of up to {LONGEST_RANGE}, not {rule}"
            )));
        } else if let Some(base) = rule.base() {
            return Err(Error::unsupported(format!(
                "the trails of {rule} never settle; search under {base}"
            )));
        }
        let seed = format!("{seed}{}", if seed.ends_with(|c: char| c.is_ascii_digit()) { "_" } else { "" });
        Ok(Self {
            rule: rule.clone(),
            symmetry,
            layout_matters: Symmetry::layout_matters_to(rule),
            seed,
            given: None,
            policy: None,
            asked_threads: None,
            threads: Threads::new(None),
            runners: Vec::new(),
            totals: Totals::default(),
        })
    }

    /// Twelve random letters, for a seed that nobody has searched.
    pub fn random_seed() -> String {
        let seed = sys::random_seed();
        (0..12).map(|place| char::from(b'a' + (seed / 26u64.pow(place) % 26) as u8)).collect()
    }

    /// The most threads to use. The default is `RPENTO_THREADS`, or else every core that the process may use.
    pub fn threads(mut self, count: usize) -> Self {
        (self.asked_threads, self.threads) = (Some(count), Threads::new(Some(count)));
        self
    }

    /// Carries on from the `totals` of the same search.
    pub(crate) fn with_totals(self, totals: Totals) -> Self {
        Self { totals, ..self }
    }

    /// Whether these `totals`, from a checkpoint of this `format`, are sure to be what the same soups give now.
    ///
    /// Format 1 had no codes for growth. Format 2 had soups that did not lie as lifelib's do, other limits for `ov_`
    /// codes, soups that were called pathological too soon, and other objects counted beside what is not proven to grow.
    pub(crate) fn agrees_with(&self, totals: &Totals, format: u32) -> bool {
        let is_in_doubt = |(code, _): (&str, u64)| {
            code == PATHOLOGICAL || code.starts_with("zz_") || object::is_large(code)
        };
        match format {
            ..=1 => false,
            2 => !self.layout_matters && !totals.census.iter().any(is_in_doubt),
            _ => true,
        }
    }

    /// Whether most soups explode under this rule. It is known once the search has begun, from 16 soups that are always
    /// the same. Each soup is then given up much sooner.
    pub fn is_explosive(&self) -> bool {
        self.policy == Some(Policy::Explosive)
    }

    /// The rule under which its soups run.
    pub fn rule(&self) -> &Rule {
        &self.rule
    }

    /// The seed, with its `_` if it got one.
    pub fn seed(&self) -> &str {
        &self.seed
    }

    /// The soup with this number, under the search's rule. Of given soups, only those that the totals name are kept,
    /// and any other is empty.
    pub fn soup(&self, number: u64) -> Pattern {
        Pattern { cells: shape::to_cells(&self.cells_of(number)), rule: self.rule.clone(), ..Pattern::new() }
    }

    fn cells_of(&self, number: u64) -> Soup {
        let Some(given) = &self.given else { return self.soup_for(&format!("{}{number}", self.seed)) };
        given.get(&number).and_then(shape::cells_of).unwrap_or_default()
    }

    fn soup_for(&self, text: &str) -> Soup {
        let places =
            if self.layout_matters { self.symmetry.lifelibs_soup(text) } else { self.symmetry.soup(text) };
        places.into_iter().map(|(x, y)| Cell { x, y, state: 1 }).collect()
    }

    /// The given soup with this number, if it is small enough for a name to hold its cells.
    fn small_given_soup(&self, number: u64) -> Option<&Pattern> {
        let soup = self.given.as_ref()?.get(&number)?;
        soup.bounding_box().is_none_or(|rect| rect.width.max(rect.height) <= WIDEST_IN_A_NAME).then_some(soup)
    }

    /// The same soup as text that [`Reader::load`](crate::format::Reader::load) takes, with its rule unless that is Life.
    ///
    /// | Soup | Under Life | Under HighLife |
    /// |---|---|---|
    /// | From a seed | `hashsoup:C1:rpento17` | `hashsoup:B36/S23:C1:rpento17` |
    /// | Given | `xs0_271` | `hashsoup:B36/S23:stdin:xs0_271` |
    ///
    /// A given soup that is over 256 cells across would make too long a name, and gets only its number, as in `soup 17`.
    pub fn soup_name(&self, number: u64) -> String {
        let rule = if self.rule == Rule::LIFE { String::new() } else { format!("{}:", self.rule) };
        if self.given.is_none() {
            return format!("hashsoup:{rule}{}:{}{number}", self.symmetry, self.seed);
        }
        let Some(cells) = self.small_given_soup(number).and_then(shape::cells_of) else {
            return format!("soup {number}");
        };
        let code = format!("xs0_{:0>1}", wechsler::encode(cells.into_iter(), &self.rule));
        if rule.is_empty() { code } else { format!("hashsoup:{rule}stdin:{code}") }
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
