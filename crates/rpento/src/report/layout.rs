//! A report, and its layout as plain text.

use std::fmt::{self, Display};
use std::ops::Deref;

use serde::{Serialize, Serializer};
use thousands::Separable;

use crate::analysis::{Census, common_name};

/// An answer for people to read. Its parts come in this order, and any may be empty.
#[derive(Default, Serialize)]
pub struct Report<'a> {
    /// A label and a value in each row.
    pub facts: Vec<(&'static str, String)>,
    /// What could not be found out.
    pub remark: Option<String>,
    /// Those that have any rows.
    pub tables: Vec<Table<'a>>,
}

/// Columns under their titles. A row is made only when it is wanted, since a pattern may have millions of objects.
pub struct Table<'a> {
    titles: &'static [&'static str],
    length: usize,
    row: Box<dyn Fn(usize) -> Vec<String> + 'a>,
}

impl<'a> Report<'a> {
    pub(super) fn add(&mut self, label: &'static str, value: impl Display) {
        self.facts.push((label, value.to_string()));
    }

    pub(super) fn add_if_known(&mut self, label: &'static str, value: Option<impl Display>) {
        self.facts.extend(value.map(|value| (label, value.to_string())));
    }

    /// Adds a table with a `row` for each of the `items`, unless there are none.
    pub(super) fn add_table<T, const N: usize>(
        &mut self,
        titles: &'static [&'static str; N],
        items: impl Deref<Target = [T]> + 'a,
        row: impl Fn(&T) -> [String; N] + 'a,
    ) {
        if !items.is_empty() {
            let (length, row) = (items.len(), Box::new(move |index: usize| row(&items[index]).into()));
            self.tables.push(Table { titles, length, row });
        }
    }

    pub(super) fn add_census(&mut self, census: &'a Census) {
        self.add_table(&["count", "apgcode", "name"], Vec::from_iter(census.iter()), |&(code, count)| {
            [grouped(count), code.into(), common_name(code).unwrap_or("").into()]
        });
    }
}

impl Display for Report<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let width = self.facts.iter().map(|(label, _)| label.len() + 2).max().unwrap_or(0);
        for (label, value) in &self.facts {
            writeln!(f, "{}", format!("{label:width$}{value}").trim_end())?;
        }
        if let Some(remark) = &self.remark {
            writeln!(f, "{}{remark}", if self.facts.is_empty() { "" } else { "\n" })?;
        }
        self.tables.iter().try_for_each(|table| write!(f, "\n{table}"))
    }
}

impl Table<'_> {
    /// The titles, and then each row.
    pub fn rows(&self) -> impl Iterator<Item = Vec<String>> {
        let titles = self.titles.iter().map(|title| title.to_string()).collect();
        [titles].into_iter().chain((0..self.length).map(&self.row))
    }
}

/// The first column, which holds numbers, is set to the right.
impl Display for Table<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // In a long table a rare long entry sticks out, rather than push all the others apart.
        let widest = if self.length >= 24 { 30 } else { 48 };
        let mut widths = vec![0; self.titles.len()];
        for row in self.rows() {
            for (width, text) in widths.iter_mut().zip(row) {
                if text.len() <= widest {
                    *width = text.len().max(*width);
                }
            }
        }
        for row in self.rows() {
            let rest = String::from_iter(
                row.iter().zip(&widths).skip(1).map(|(text, width)| format!("  {text:width$}")),
            );
            writeln!(f, "{:>width$}{}", row[0], rest.trim_end(), width = widths[0])?;
        }
        Ok(())
    }
}

impl Serialize for Table<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.rows())
    }
}

/// A number, with commas between the thousands if it has over four digits.
pub fn grouped(number: impl Display) -> String {
    let digits = number.to_string();
    if digits.len() > 4 { digits.separate_with_commas() } else { digits }
}

/// A census on one line.
pub(super) fn listed(census: &Census) -> String {
    let part =
        |(code, count): (&str, u64)| format!("{} x {}", grouped(count), common_name(code).unwrap_or(code));
    Vec::from_iter(census.iter().map(part)).join(", ")
}
