//! Running soups to the end, one after another, on one thread.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::ending::Ending;
use super::totals::{SAMPLES, Totals};
use crate::analysis::object::{Catalogue, PlacedCluster, Run};
use crate::analysis::replayer::Replayer;
use crate::analysis::settle::{self, Ash, GivenUp, Policy, Proof, Quick, SoupCourse};
use crate::analysis::{Analyser, Census, Settled};
use crate::driver::Stop;
use crate::engine::{Setting, Stepper};
use crate::shape::{self, Cell};
use crate::{Control, InstructionSet, Pattern, Result, Rule, Universe};

/// A soup's cells, in any order. One may come more than once.
pub(crate) type Soup = Vec<Cell>;

/// Catagolue notes a Life soup that lasts this long, or dies out wholly after this long, or ends with so many cells.
const METHUSELAH: u64 = 25_000;
const MESSLESS: u64 = 500;
const MEGASIZED: u64 = 3000;

/// Only the kernel counts its work. All else that a soup needs takes about this many times as long.
const SECONDS_PER_KERNEL_SECOND: f64 = 2.0;
const SECONDS_FOR_ANY_SOUP: f64 = 5e-6;

/// A soup whose lifespan may be a record, and has yet to be found.
pub(super) struct RecordCandidate {
    pub number: u64,
    pub ash: Ash,
    pub is_quick: bool,
}

/// What one turn of one thread has found.
#[derive(Default)]
pub(super) struct Results {
    pub totals: Totals,
    pub long_lived: Vec<RecordCandidate>,
    /// The estimated seconds that it took.
    pub seconds: f64,
}

/// What one thread keeps from one soup to the next.
pub(crate) struct SoupRunner {
    pub catalogue: Catalogue,
    /// There is a fast path only for two states and a range of 1.
    pub(super) quick: Option<Quick>,
    run: Run,
}

impl SoupRunner {
    pub fn new(rule: &Rule, instructions: InstructionSet) -> Result<Self> {
        let setting = Arc::new(Setting::on_the_plane(rule, instructions));
        let quick =
            (rule.states() == 2 && rule.range() == 1).then(|| Quick::new(&setting.plan)).transpose()?;
        Ok(Self { quick, run: Run::of([], &setting)?, catalogue: Catalogue::new(setting).for_a_search() })
    }

    /// What becomes of a `soup` within the limits of a `policy`.
    pub(super) fn try_out(&mut self, soup: &Soup, policy: Policy, stop: Stop<'_>) -> Result<Ending> {
        let Self { catalogue, quick, run } = self;
        if let Some(quick) = quick
            && let Some(ash) = quick.settle(soup, catalogue, stop)?
        {
            return Ok(Ending::Settled(ash, true));
        }
        let mut course = SoupCourse::new(soup, policy, run, stop)?;
        Ok(match (settle::settle(&mut course, catalogue, stop)?, course.given_up) {
            (Some(Proof::Settles(ash)), _) => Ending::Settled(ash, false),
            (Some(Proof::Grows(forecast, _)), _) => Ending::Unsettled(forecast.codes(catalogue, stop)?),
            (None, Some(GivenUp::Unsettled(codes))) => Ending::Unsettled(codes),
            (None, Some(GivenUp::Exploded(code))) => Ending::Exploded(code),
            (None, None) => unreachable!("a soup's course says why it ends"),
        })
    }

    /// As [`Self::try_out`], except that no soup is called pathological if `lifespan` can settle it. That looks further,
    /// and for longer periods, but is too slow to use on the other soups.
    pub fn ending(&mut self, soup: &Soup, policy: Policy, stop: Stop<'_>) -> Result<Ending> {
        let ending = self.try_out(soup, policy, stop)?;
        if !ending.is_pathological() {
            return Ok(ending);
        }
        let pattern = Pattern {
            cells: shape::to_cells(soup),
            rule: self.catalogue.facts.rule.clone(),
            ..Pattern::new()
        };
        let (builder, control) = (Universe::builder().threads(1), &mut Control::with_stop(stop));
        let fate =
            settle::lifespan(&mut Replayer::new(&pattern, &builder, None, control)?, &mut self.catalogue)?;
        let Some(settled) = fate.settled else { return Ok(ending) };
        let mut codes = Vec::new();
        if let Some(census) = &settled.census {
            for (code, count) in census.iter() {
                codes.extend(std::iter::repeat_n(Arc::from(code), count as usize));
            }
        } else {
            // It repeats as a whole and is too large to take apart, so it counts as one object.
            let identity = Analyser::new().universe_options(builder).identify(&pattern, control)?;
            codes.extend(identity.cycle.and_then(|cycle| cycle.apgcode).map(Arc::from));
        }
        Ok(Ending::SettledLate(settled, codes))
    }

    /// Gives `count` each code that an `ending` adds to a census.
    fn for_each_code(
        &mut self,
        ending: &Ending,
        stop: Stop<'_>,
        mut count: impl FnMut(&Arc<str>),
    ) -> Result<()> {
        match ending {
            Ending::Settled(ash, _) => {
                for placed in &ash.objects {
                    self.catalogue.codes(&placed.cluster, stop)?.iter().for_each(&mut count);
                }
            }
            Ending::SettledLate(_, codes) | Ending::Unsettled(codes) => codes.iter().for_each(count),
            Ending::Exploded(code) => count(&(*code).into()),
        }
        Ok(())
    }

    pub fn census(&mut self, ending: &Ending, stop: Stop<'_>) -> Result<Census> {
        let mut census = Census::default();
        self.for_each_code(ending, stop, |code| census.add(code, 1)).map(|()| census)
    }

    /// Takes numbered `soups`, which come in order, until the estimated seconds that it has taken are `enough`. It keeps
    /// those that may have lived for `record` generations.
    pub(super) fn run(
        &mut self,
        mut soups: impl Iterator<Item = (u64, Soup)>,
        policy: Policy,
        record: u64,
        mut enough: impl FnMut(f64) -> bool,
        stop: Stop<'_>,
    ) -> Result<Results> {
        let Results { mut totals, mut long_lived, mut seconds } = Results::default();
        // For each apgcode, how many there are, and the first soups that left one.
        let mut objects = FxHashMap::<Arc<str>, (u64, Vec<u64>)>::default();
        let seconds_before = self.kernel_seconds();
        while !enough(seconds) {
            let Some((number, soup)) = soups.next() else { break };
            let count = |code: &Arc<str>| {
                let (count, samples) = objects.entry(code.clone()).or_default();
                *count += 1;
                if samples.len() < SAMPLES && samples.last() != Some(&number) {
                    samples.push(number);
                }
            };
            totals.soups += 1;
            let (ending, is_life) =
                (self.ending(&soup, policy, stop)?, self.catalogue.facts.rule == Rule::LIFE);
            self.for_each_code(&ending, stop, count)?;
            match ending {
                Ending::Settled(ash, is_quick) => {
                    if is_life && may_be_notable(&ash) {
                        note_if_notable(&mut totals, number, &self.find_lifespan(&soup, &ash, is_quick)?);
                    }
                    long_lived.extend((ash.age >= record).then_some(RecordCandidate {
                        number,
                        ash,
                        is_quick,
                    }));
                }
                Ending::SettledLate(settled, _) => {
                    if is_life {
                        note_if_notable(&mut totals, number, &settled);
                    }
                    totals.note_lifespan(number, settled.lifespan);
                }
                Ending::Unsettled(_) | Ending::Exploded(_) => totals.add_unsettled(1, vec![number]),
            }
            seconds = SECONDS_PER_KERNEL_SECOND * (self.kernel_seconds() - seconds_before)
                + SECONDS_FOR_ANY_SOUP * totals.soups as f64;
        }
        objects.into_iter().for_each(|(code, (count, samples))| totals.add_objects(&code, count, samples));
        self.quick.iter_mut().for_each(|quick| _ = quick.work().take());
        self.run.tiled.work().take();
        Ok(Results { totals, long_lived, seconds })
    }

    fn kernel_seconds(&mut self) -> f64 {
        self.quick.as_mut().map_or(0.0, |quick| quick.work().seconds()) + self.run.tiled.work().seconds()
    }

    /// Finds the exact lifespan. Replays to 48 generations before the proof, then single-steps. If the soup had
    /// already settled there, retries from 8 times as far back. The peak that it gives is not the soup's.
    pub fn find_lifespan(&mut self, soup: &Soup, ash: &Ash, is_quick: bool) -> Result<Settled> {
        let (Self { catalogue, quick, run }, stop) = (self, Stop::default());
        let mut look_back = 48;
        loop {
            let start = ash.age.saturating_sub(look_back) / 4 * 4;
            match quick {
                Some(quick) if is_quick => run.restart(quick.replay(soup, start, catalogue, stop)?)?,
                _ => run.restart(soup.iter().copied()).and_then(|()| run.advance(start as usize, stop))?,
            }
            let rest = settle::find_lifespan(run, &ash.objects, ash.age - start, stop)?;
            if rest.lifespan > 0 || start == 0 {
                return Ok(Settled { lifespan: start + rest.lifespan, ..rest });
            }
            look_back *= 8;
        }
    }
}

/// Whether it is worth finding the exact lifespan of a soup that becomes `ash`, to see if it is notable.
fn may_be_notable(ash: &Ash) -> bool {
    let most_cells =
        |placed: &PlacedCluster| placed.cluster.object.phases.iter().map(Vec::len).max().unwrap_or(0);
    let is_large = ash.objects.iter().map(most_cells).sum::<usize>() as u64 >= MEGASIZED;
    is_large || ash.age >= if ash.objects.is_empty() { MESSLESS } else { METHUSELAH }
}

/// Adds Catagolue's codes for what is notable about the Life soup with this `number`.
fn note_if_notable(totals: &mut Totals, number: u64, settled: &Settled) {
    let (lifespan, population) = (settled.lifespan, settled.population.to_u64().unwrap_or(u64::MAX));
    let codes = [
        (lifespan >= METHUSELAH).then(|| format!("methuselah_{}k", lifespan / 1000)),
        (lifespan >= MESSLESS && population == 0).then(|| format!("messless_{}h", lifespan / 100)),
        (population >= MEGASIZED).then(|| format!("megasized_{}h", population / 100)),
    ];
    codes.iter().flatten().for_each(|code| totals.add_notable(code, 1, vec![number]));
}
