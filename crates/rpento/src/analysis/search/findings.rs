//! A search's totals as they are shown, with names for its soups.

use indexmap::IndexMap;
use serde::Serialize;

use super::{Search, Symmetry};
use crate::analysis::object::RuleFacts;
use crate::analysis::{Census, kind};
use crate::format::{Document, Input, Reader};
use crate::{Rule, shape};

/// What a [`Search`] has found. Each soup is given by its [name](Search::soup_name).
#[derive(Debug, Serialize)]
pub struct Findings<'a> {
    pub(crate) seed: Option<&'a str>,
    pub(crate) soups: u64,
    pub(crate) rule: &'a Rule,
    pub(crate) symmetry: Option<Symmetry>,
    pub(crate) census: Census,
    pub(crate) objects: IndexMap<&'a str, Nature>,
    pub(crate) samples: IndexMap<&'a str, Vec<String>>,
    pub(crate) longest_lived: Vec<LongLived>,
    pub(crate) unsettled: u64,
    pub(crate) unsettled_samples: Vec<String>,
    pub(crate) notable: &'a Census,
    pub(crate) notable_samples: IndexMap<&'a str, Vec<String>>,
    pub(crate) explosive: bool,
    #[serde(skip)]
    pub(crate) are_only_finds: bool,
}

#[derive(Debug, Serialize)]
pub(crate) struct LongLived {
    pub soup: String,
    pub lifespan: u64,
}

/// What a code that holds cells says of its object.
#[derive(Debug, Serialize)]
pub(crate) struct Nature {
    pub period: u64,
    pub speed: Option<String>,
    /// The population of the phase that is in the code.
    pub cells: usize,
}

impl Nature {
    fn of(code: &str, facts: &RuleFacts) -> Option<Self> {
        let (kind, number) = code.strip_prefix('x')?.split_once('_')?.0.split_at_checked(1)?;
        let number = number.parse().ok()?;
        if kind == "s" {
            return Some(Self { period: 1, speed: None, cells: number as usize });
        }
        let documents =
            Reader::new().default_rule(facts.rule.clone()).read_input(Input::Contents(code.as_bytes()));
        let first = shape::cells_of(&documents.and_then(Document::only).ok()?.pattern)?;
        let mut speed = None;
        if kind == "q" {
            let last =
                (0..number as usize).fold(first.clone(), |cells, generation| facts.step(&cells, generation));
            speed = shape::displacement(&first, &last).and_then(|(dx, dy)| kind::speed(number, dx, dy));
        }
        Some(Self { period: number, speed, cells: first.len() })
    }
}

impl Findings<'_> {
    /// How many soups are shown for each code.
    pub const SAMPLES: usize = 3;
}

impl Search {
    /// The totals so far, to be serialised or [worded](crate::report::Report::of_search). With `are_only_finds`, the census
    /// has nothing but [what is rare](super::Totals::is_rare).
    pub fn findings(&self, are_only_finds: bool) -> Findings<'_> {
        let (totals, is_seeded) = (&self.totals, self.given.is_none());
        let name = |&soup: &u64| self.soup_name(soup);
        let first_soups =
            |code| (code, totals.samples_of(code).iter().take(Findings::SAMPLES).map(name).collect());
        let (mut census, mut samples) = (Census::default(), Vec::new());
        let (facts, mut objects) = (RuleFacts::new(&self.rule), IndexMap::new());
        for (code, count) in totals.census.iter() {
            if !are_only_finds || totals.is_rare(code) {
                objects.extend(Nature::of(code, &facts).map(|nature| (code, nature)));
                census.add(code, count);
                samples.push(first_soups(code));
            }
        }
        let long_lived = |(soup, lifespan): &(u64, u64)| LongLived { soup: name(soup), lifespan: *lifespan };
        Findings {
            seed: is_seeded.then_some(&self.seed),
            soups: totals.soups,
            rule: &self.rule,
            symmetry: is_seeded.then_some(self.symmetry),
            census,
            objects,
            samples: samples.into_iter().collect(),
            longest_lived: totals.longest_lived.iter().map(long_lived).collect(),
            unsettled: totals.unsettled,
            unsettled_samples: totals.unsettled_samples.iter().map(name).collect(),
            notable: &totals.notable,
            notable_samples: totals.notable_samples.keys().map(|code| first_soups(code)).collect(),
            explosive: self.is_explosive(),
            are_only_finds,
        }
    }
}
