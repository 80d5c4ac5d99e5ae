//! Searching soups that are given, as patterns or as a stream of text, in place of those that are made from a seed.

use std::collections::BTreeSet;
use std::io::{self, Read};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;

use super::{Search, SearchJob};
use crate::analysis::Symmetry;
use crate::driver::{Job, TURN};
use crate::format::{Document, PatternText, Reader, split_stream};
use crate::sys::budget;
use crate::{Control, Error, Pattern, Result, Rule};

/// The most slots of a stream that are parsed at a time, and that wait for that.
const BATCH: usize = 2048;

/// A soup takes one slot, and another for each so many bytes of its text. That bounds the bytes as well as the soups.
const BYTES_PER_SLOT: usize = 1024;

/// No cell of a soup may be this far from its corner.
const FARTHEST: i64 = 1 << 40;

impl Search {
    /// A search of patterns that will be given to [`Self::run_on`]. They are numbered from 0, in the order given.
    /// It fails unless the rule has a range of up to 8.
    ///
    /// ```
    /// use rpento::analysis::Search;
    /// use rpento::{Control, Pattern, Rule};
    ///
    /// let mut search = Search::for_patterns(&Rule::LIFE)?;
    /// search.run_on(&["r-pentomino", "acorn"].map(|name| Pattern::builtin(name).unwrap()), &mut Control::new())?;
    /// assert_eq!(search.totals().longest_lived, [(1, 5206), (0, 1103)]);
    /// # Ok::<(), rpento::Error>(())
    /// ```
    pub fn for_patterns(rule: &Rule) -> Result<Self> {
        Ok(Self { given: Some(Default::default()), ..Self::new(rule, Symmetry::C1, "")? })
    }

    /// Runs `patterns` as the next soups, unless `control` stops it. It fails, and runs none, if one has another rule
    /// or a bounded grid, or if the search has a seed.
    pub fn run_on(&mut self, patterns: &[Pattern], control: &mut Control<'_>) -> Result<()> {
        let first = self.totals.soups;
        let soup = |(number, pattern)| {
            self.soup_of(pattern).map_err(|error| error.about(format_args!("soup {number}")))
        };
        let soups = (first..).zip(patterns).map(soup).collect::<Result<_>>()?;
        let mut job = SearchJob::new(self, None)?;
        job.give(soups)?;
        job.run(patterns.len() as u64, control)
    }

    /// The cells of `pattern`, if it can be a soup. They stay packed until it is run, since a list is far larger.
    fn soup_of(&self, pattern: &Pattern) -> Result<Pattern> {
        if *pattern.rule() != self.rule {
            return Err(Error::invalid(format!(
                "its rule is {}, and the search's is {}",
                pattern.rule(),
                self.rule
            ))
            .with_remedy("rule", "runs every soup under one rule"));
        } else if pattern.grid.is_bounded() {
            return Err(Error::invalid(
                "it has a bounded grid, and soups are searched on the infinite plane",
            )
            .with_remedy("rule", "with :P0,0 at its end takes the grids off"));
        } else if self.rule.alternates() && pattern.generation() % 2 != 0 {
            return Err(Error::invalid(format!(
                "it is at an odd generation, in which {} inverts the plane",
                self.rule
            )));
        }
        let population = pattern.population().to_length();
        budget::check(
            population.saturating_mul(4 * size_of::<crate::shape::Cell>()),
            "a list of a soup's cells",
        )?;
        if pattern.bounding_box().is_some_and(|rect| rect.width.max(rect.height) > FARTHEST) {
            return Err(Error::too_large("it is over 2^40 cells across"));
        }
        Ok(Pattern { cells: pattern.cells.clone(), ..Pattern::new() })
    }
}

/// One place in the queue from the thread that reads a stream.
enum Slot {
    Soup(PatternText),
    /// It follows a long soup, so that the queue is full sooner.
    Padding,
    Fault(Error),
}

/// RLEs one after another, or apgcodes a line each, read by a thread of their own so that a wait can be stopped.
pub struct SoupStream {
    slots: Receiver<Slot>,
    /// Those that have been received, and not yet parsed.
    waiting: Vec<PatternText>,
    /// What comes after them, if that is known: the end, or a fault.
    end: Option<Result<()>>,
    reader: Reader,
    /// What the reader has said of the soups that have been parsed. The caller takes them.
    pub warnings: Vec<String>,
}

impl SoupStream {
    /// The soups of the input that `open` gives, as `reader` reads them. Opening is left to the thread too, since a named
    /// pipe does not open until something writes to it.
    pub fn new<R: Read>(
        open: impl FnOnce() -> io::Result<R> + Send + 'static,
        reader: Reader,
    ) -> Result<Self> {
        let (sender, slots) = mpsc::sync_channel(BATCH);
        std::thread::Builder::new().spawn(move || {
            let send = |part: PatternText| {
                let padding = part.bytes() / BYTES_PER_SLOT;
                sender.send(Slot::Soup(part)).is_ok()
                    && (0..padding).all(|_| sender.send(Slot::Padding).is_ok())
            };
            if let Err(error) = open().map_err(Error::from).and_then(|input| split_stream(input, send)) {
                _ = sender.send(Slot::Fault(error));
            }
        })?;
        Ok(Self { slots, waiting: Vec::new(), end: None, reader, warnings: Vec::new() })
    }

    /// Waits for the first soup, and gives its rule. There is none if the stream is empty.
    pub fn first_rule(&mut self, control: &Control<'_>) -> Result<Option<Rule>> {
        while self.waiting.is_empty() && self.end.is_none() {
            control.check()?;
            self.receive();
        }
        self.waiting.first().map(|part| Ok(part.read(&self.reader)?.pattern.rule().clone())).transpose()
    }

    /// Takes all that has come, after waiting a moment if nothing has.
    fn receive(&mut self) {
        let mut slots_taken: usize = self.waiting.iter().map(|part| 1 + part.bytes() / BYTES_PER_SLOT).sum();
        while self.end.is_none() && slots_taken < BATCH {
            let patience =
                if self.waiting.is_empty() { Duration::from_secs_f64(TURN) } else { Duration::ZERO };
            match self.slots.recv_timeout(patience) {
                Ok(Slot::Soup(part)) => {
                    slots_taken += 1 + part.bytes() / BYTES_PER_SLOT;
                    self.waiting.push(part);
                }
                Ok(Slot::Padding) => {}
                Ok(Slot::Fault(error)) => self.end = Some(Err(error)),
                Err(RecvTimeoutError::Disconnected) => self.end = Some(Ok(())),
                Err(RecvTimeoutError::Timeout) => break,
            }
        }
    }
}

impl SearchJob<'_> {
    /// Parses the next soups of a `stream`, up to `most` of them, and says how many there now are to run. That is 0
    /// if none has come yet, and `None` at the end. A fault is given once the soups before it have been.
    pub fn take_from(&mut self, stream: &mut SoupStream, most: u64) -> Result<Option<u64>> {
        stream.receive();
        if stream.waiting.is_empty() {
            return stream.end.take().map_or(Ok(Some(0)), |end| end.map(|()| None));
        }
        let (search, count) = (self.search(), (stream.waiting.len() as u64).min(most) as usize);
        let parts = Vec::from_iter(stream.waiting.drain(..count));
        let reader = &stream.reader.clone().default_rule(search.rule.clone());
        let shares = parts.chunks(count.div_ceil(search.threads.count()).max(1));
        let mut jobs = Vec::from_iter(shares.map(|parts| (parts, Vec::new())));
        search.threads.for_each(&mut jobs, |(parts, soups)| {
            soups.extend(parts.iter().map(|part| {
                let Document { pattern, warnings, .. } = part.read(reader)?;
                let soup = search.soup_of(&pattern).map_err(|error| error.on_line(part.line()))?;
                Ok((soup, warnings, part.line()))
            }));
        });
        let mut soups = Vec::new();
        for soup in jobs.into_iter().flat_map(|(_, soups)| soups) {
            match soup {
                Ok((soup, warnings, line)) => {
                    soups.push(soup);
                    stream.warnings.extend(
                        warnings.iter().map(|warning| format!("in the soup at line {line}: {warning}")),
                    );
                }
                Err(error) => {
                    (stream.waiting, stream.end) = (Vec::new(), Some(Err(error)));
                    break;
                }
            }
        }
        let count = soups.len() as u64;
        self.give(soups).map(|()| Some(count))
    }

    /// Makes `soups` the next ones, and forgets the earlier ones that no total can name.
    fn give(&mut self, soups: Vec<Pattern>) -> Result<()> {
        self.catch_up()?;
        let named = BTreeSet::from_iter(self.search().totals.named_soups());
        let next = self.reached().to_u64().expect("soups are counted in 64 bits");
        let given = self.search.given.as_mut();
        let given = given.ok_or_else(|| Error::invalid("this search makes its own soups, from its seed"))?;
        given.retain(|number, _| named.contains(number));
        given.extend((next..).zip(soups));
        Ok(())
    }
}
