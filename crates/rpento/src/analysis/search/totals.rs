//! What a search has found.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use crate::analysis::Census;
use crate::{Error, Result};

/// How many soups are kept for each code, as in a haul; of those that do not settle; and of the longest-lived.
pub(super) const SAMPLES: usize = 10;
const UNSETTLED_SAMPLES: usize = 100;
const LONGEST: usize = 5;

/// What some soups have left. Soups are given by their numbers.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Totals {
    /// How many have been run.
    pub soups: u64,
    /// The objects that they have left, and the `yl` and `zz_` codes of what grows in them.
    pub census: Census,
    /// For each apgcode, the first ten soups that left one.
    pub samples: BTreeMap<String, Vec<u64>>,
    /// How many did not settle. Each adds a code to the census: `yl` for a gun or a puffer, `zz_` for other growth, or
    /// else `PATHOLOGICAL`. Unless it explodes, it adds the rest of its ash too.
    pub unsettled: u64,
    /// The first hundred of those.
    pub unsettled_samples: Vec<u64>,
    /// The longest-lived, the longest first, each as its number and its lifespan.
    pub longest_lived: Vec<(u64, u64)>,
    /// Under Life, how many soups have each of Catagolue's codes for notable ones, such as `methuselah_25k`.
    pub notable: Census,
    /// For each of those codes, the first ten soups.
    pub notable_samples: BTreeMap<String, Vec<u64>>,
}

/// An object is rare if there is no more than one in this many soups.
const SOUPS_FOR_A_RARITY: u64 = 1000;

impl Totals {
    /// Whether an object has come up only once in these soups, or no more than once in a thousand.
    pub fn is_rare(&self, apgcode: &str) -> bool {
        self.census.get(apgcode) <= (self.soups / SOUPS_FOR_A_RARITY).max(1)
    }

    /// Adds the totals of other soups.
    pub(super) fn merge(&mut self, other: Self) {
        self.soups += other.soups;
        self.add_unsettled(other.unsettled, other.unsettled_samples);
        other.longest_lived.iter().for_each(|&(soup, lifespan)| self.note_lifespan(soup, lifespan));
        for (code, soups) in other.samples {
            self.add_objects(&code, other.census.get(&code), soups);
        }
        for (code, soups) in other.notable_samples {
            self.add_notable(&code, other.notable.get(&code), soups);
        }
    }

    pub(super) fn add_objects(&mut self, code: &str, count: u64, soups: Vec<u64>) {
        self.census.add(code, count);
        keep_the_first(self.samples.entry(code.into()).or_default(), soups, SAMPLES);
    }

    pub(super) fn add_notable(&mut self, code: &str, count: u64, soups: Vec<u64>) {
        self.notable.add(code, count);
        keep_the_first(self.notable_samples.entry(code.into()).or_default(), soups, SAMPLES);
    }

    /// The first soups with a `code` of either kind.
    pub(super) fn samples_of(&self, code: &str) -> &[u64] {
        self.samples.get(code).or(self.notable_samples.get(code)).map_or(&[], Vec::as_slice)
    }

    pub(super) fn add_unsettled(&mut self, count: u64, soups: Vec<u64>) {
        self.unsettled += count;
        keep_the_first(&mut self.unsettled_samples, soups, UNSETTLED_SAMPLES);
    }

    /// The numbers of all the soups that it names.
    pub(super) fn named_soups(&self) -> impl Iterator<Item = u64> {
        let lists =
            self.samples.values().chain(self.notable_samples.values()).chain([&self.unsettled_samples]);
        lists.flatten().copied().chain(self.longest_lived.iter().map(|&(soup, _)| soup))
    }

    /// A line for each total. Checkpoints store this, so each kind of line must stay as it is.
    ///
    /// ```text
    /// soups COUNT
    /// unsettled COUNT SOUP..
    /// lived SOUP LIFESPAN
    /// object APGCODE COUNT SOUP..
    /// notable CODE COUNT SOUP..
    /// ```
    pub(crate) fn to_text(&self) -> String {
        let mut text = format!(
            "soups {}\nunsettled {}{}\n",
            self.soups,
            self.unsettled,
            listed(&self.unsettled_samples)
        );
        text.extend(self.longest_lived.iter().map(|(soup, lifespan)| format!("lived {soup} {lifespan}\n")));
        for (kind, census) in [("object", &self.census), ("notable", &self.notable)] {
            text.extend(
                census
                    .iter()
                    .map(|(code, count)| format!("{kind} {code} {count}{}\n", listed(self.samples_of(code)))),
            );
        }
        text
    }

    /// Reads [`Self::to_text`], and passes over comments.
    pub(crate) fn from_text(text: &str) -> Result<Self> {
        let mut totals = Self::default();
        for (number, line) in (1..).zip(text.lines()) {
            let mut words = line.split(' ');
            let kind = words.next().unwrap_or("");
            let code = if matches!(kind, "object" | "notable") { words.next().unwrap_or("") } else { "" };
            match (kind, words.map(|word| word.parse().ok()).collect::<Option<Vec<u64>>>().as_deref()) {
                ("#", _) => {}
                ("soups", Some(&[count])) => totals.soups = count,
                ("unsettled", Some([count, soups @ ..])) => {
                    (totals.unsettled, totals.unsettled_samples) = (*count, soups.into())
                }
                ("lived", Some(&[soup, lifespan])) => totals.longest_lived.push((soup, lifespan)),
                ("object", Some([count, soups @ ..])) if !soups.is_empty() => {
                    totals.add_objects(code, *count, soups.into())
                }
                ("notable", Some([count, soups @ ..])) if !soups.is_empty() => {
                    totals.add_notable(code, *count, soups.into())
                }
                _ => return Err(Error::invalid("this is not a total of a search").on_line(number)),
            }
        }
        Ok(totals)
    }

    pub(super) fn note_lifespan(&mut self, soup: u64, lifespan: u64) {
        self.longest_lived.push((soup, lifespan));
        self.longest_lived.sort_by_key(|&(soup, lifespan)| (Reverse(lifespan), soup));
        self.longest_lived.truncate(LONGEST);
    }

    /// The lifespan that a soup needs to be among the longest-lived.
    pub(super) fn record_to_equal(&self) -> u64 {
        self.longest_lived.get(LONGEST - 1).map_or(0, |&(_, lifespan)| lifespan)
    }
}

/// The numbers of `soups`, each after a space.
fn listed(soups: &[u64]) -> String {
    String::from_iter(soups.iter().map(|soup| format!(" {soup}")))
}

fn keep_the_first(samples: &mut Vec<u64>, more: Vec<u64>, most: usize) {
    samples.extend(more);
    samples.sort_unstable();
    samples.dedup();
    samples.truncate(most);
}
