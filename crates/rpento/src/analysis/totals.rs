//! What a search has found.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::Census;
use crate::{Error, Result};

/// How many soups are kept for each object, of those that do not settle, and of the longest-lived.
pub(super) const SAMPLES: usize = 3;
const UNSETTLED_SAMPLES: usize = 100;
const LONGEST: usize = 5;

/// What some soups have left. Soups are given by their numbers.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Totals {
    /// How many have been run.
    pub soups: u64,
    /// The objects that they have left.
    pub census: Census,
    /// For each apgcode, the first few soups that left one.
    pub samples: BTreeMap<String, Vec<u64>>,
    /// How many did not settle. One that is still going after 60,000 generations, such as a switch engine, adds
    /// the periodic objects that it has then to the census. One that explodes adds nothing.
    pub unsettled: u64,
    /// The first hundred of those.
    pub unsettled_samples: Vec<u64>,
    /// The longest-lived, the longest first, each as its number and its lifespan.
    pub longest_lived: Vec<(u64, u64)>,
}

impl Totals {
    /// Adds the totals of other soups.
    pub(super) fn merge(&mut self, other: Self) {
        self.soups += other.soups;
        self.unsettled += other.unsettled;
        other.longest_lived.iter().for_each(|&(soup, lifespan)| self.note_lifespan(soup, lifespan));
        other.census.iter().for_each(|(code, count)| self.census.add(code, count));
        other
            .samples
            .into_iter()
            .for_each(|(code, soups)| keep_the_first(self.samples.entry(code).or_default(), soups, SAMPLES));
        keep_the_first(&mut self.unsettled_samples, other.unsettled_samples, UNSETTLED_SAMPLES);
    }

    /// Gives each object the code that `new_code` gives for it, if any. Those that get the same one are merged.
    pub(super) fn rename(&mut self, new_code: impl Fn(&str) -> Option<String>) {
        let (census, mut samples) = (std::mem::take(&mut self.census), std::mem::take(&mut self.samples));
        for (old, count) in census.iter() {
            let code = new_code(old).unwrap_or_else(|| old.into());
            self.census.add(&code, count);
            keep_the_first(
                self.samples.entry(code).or_default(),
                samples.remove(old).unwrap_or_default(),
                SAMPLES,
            );
        }
    }

    /// A line for each total. Checkpoints store this, so it must never change.
    ///
    /// ```text
    /// soups COUNT
    /// unsettled COUNT SOUP..
    /// lived SOUP LIFESPAN
    /// object APGCODE COUNT SOUP..
    /// ```
    pub(crate) fn to_text(&self) -> String {
        let listed = |soups: &[u64]| String::from_iter(soups.iter().map(|soup| format!(" {soup}")));
        let mut text = format!(
            "soups {}\nunsettled {}{}\n",
            self.soups,
            self.unsettled,
            listed(&self.unsettled_samples)
        );
        text.extend(self.longest_lived.iter().map(|(soup, lifespan)| format!("lived {soup} {lifespan}\n")));
        text.extend(
            self.census
                .iter()
                .map(|(code, count)| format!("object {code} {count}{}\n", listed(&self.samples[code]))),
        );
        text
    }

    /// Reads [`Self::to_text`], and passes over comments.
    pub(crate) fn from_text(text: &str) -> Result<Self> {
        let mut totals = Self::default();
        for (number, line) in (1..).zip(text.lines()) {
            let mut words = line.split(' ');
            let kind = words.next().unwrap_or("");
            let code = if kind == "object" { words.next().unwrap_or("") } else { "" };
            match (kind, words.map(|word| word.parse().ok()).collect::<Option<Vec<u64>>>().as_deref()) {
                ("#", _) => {}
                ("soups", Some(&[count])) => totals.soups = count,
                ("unsettled", Some([count, soups @ ..])) => {
                    (totals.unsettled, totals.unsettled_samples) = (*count, soups.into())
                }
                ("lived", Some(&[soup, lifespan])) => totals.longest_lived.push((soup, lifespan)),
                ("object", Some([count, soups @ ..])) if !soups.is_empty() => {
                    totals.census.add(code, *count);
                    totals.samples.insert(code.into(), soups.into());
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

fn keep_the_first(samples: &mut Vec<u64>, more: Vec<u64>, most: usize) {
    samples.extend(more);
    samples.sort_unstable();
    samples.dedup();
    samples.truncate(most);
}
