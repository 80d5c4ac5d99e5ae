//! Running soups to the end, one after another, on one thread.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::ending::{Ash, Ending, Policy};
use super::quick::Quick;
use super::thorough::Thorough;
use super::totals::{SAMPLES, Totals};
use crate::analysis::ash::{AshContext, AshProver, PlacedCluster};
use crate::analysis::object::RuleFacts;
use crate::analysis::replayer::Replayer;
use crate::analysis::{Census, Settled, identify, lifespan};
use crate::driver::Stop;
use crate::engine::Setting;
use crate::{Control, InstructionSet, Pattern, Result, Rule, Universe};

/// The `(x, y)` of a soup's live cells.
pub(in crate::analysis) type Soup = Vec<(i64, i64)>;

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
pub(in crate::analysis) struct SoupRunner {
    setting: Setting,
    prover: AshProver,
    quick: Quick,
    thorough: Thorough,
}

impl SoupRunner {
    pub fn new(rule: &Rule, instructions: InstructionSet) -> Result<Self> {
        let setting = Setting::on_the_plane(rule, instructions);
        let (quick, thorough) = (Quick::new(&setting.plan)?, Thorough::new(&setting)?);
        Ok(Self { setting, prover: AshProver::for_a_search(RuleFacts::new(rule)), quick, thorough })
    }

    /// What becomes of a `soup` within the limits of a `policy`.
    pub(super) fn try_out(&mut self, soup: &Soup, policy: Policy, stop: Stop<'_>) -> Result<Ending> {
        let context = &mut AshContext { prover: &mut self.prover, setting: &self.setting, stop };
        match self.quick.settle(soup, context)? {
            Some(ash) => Ok(Ending::Settled(ash)),
            None => self.thorough.run(soup, policy, context),
        }
    }

    /// As [`Self::try_out`], except that no soup is called pathological if `lifespan` can settle it. That looks further,
    /// and for longer periods, but is too slow to use on the other soups.
    fn ending(&mut self, soup: &Soup, policy: Policy, stop: Stop<'_>) -> Result<Ending> {
        let ending = self.try_out(soup, policy, stop)?;
        if !ending.is_pathological() {
            return Ok(ending);
        }
        let rule = &self.setting.rule;
        let pattern = Pattern { rule: rule.clone(), ..Pattern::from_cells(soup.iter().copied()) };
        let (builder, control) = (&Universe::builder().threads(1), &mut Control::with_stop(stop));
        let prover = &mut AshProver::for_a_search(RuleFacts::new(rule));
        let fate = lifespan::lifespan(&mut Replayer::new(&pattern, builder, None, control)?, prover)?;
        let Some(settled) = fate.settled else { return Ok(ending) };
        let mut codes = Vec::new();
        if let Some(census) = &settled.census {
            for (code, count) in census.iter() {
                codes.extend(std::iter::repeat_n(Arc::from(code), count as usize));
            }
        } else {
            // It repeats as a whole and is too large to take apart, so it counts as one object.
            let identity = identify::identify(&mut Replayer::new(&pattern, builder, None, control)?)?;
            codes.extend(identity.cycle.and_then(|cycle| cycle.apgcode).map(Arc::from));
        }
        Ok(Ending::SettledLate(settled, codes))
    }

    /// The lifespan of one `soup`, if it settles, and its census, unless that is not wanted.
    pub fn fate(
        &mut self,
        soup: &Soup,
        is_wanted: impl Fn(&Census) -> bool,
        stop: Stop<'_>,
    ) -> Result<Option<(Option<u64>, Census)>> {
        let (ending, mut census) = (self.ending(soup, Policy::Usual, stop)?, Census::default());
        match &ending {
            Ending::Settled(ash) => census = Census::of(&ash.objects),
            Ending::SettledLate(_, codes) | Ending::Unsettled(codes) => {
                codes.iter().for_each(|code| census.add(code, 1))
            }
            Ending::Exploded(code) => census.add(code, 1),
        }
        Ok(match ending {
            _ if !is_wanted(&census) => None,
            Ending::Settled(ash) => Some((Some(self.find_lifespan(soup, &ash)?.lifespan), census)),
            Ending::SettledLate(settled, _) => Some((Some(settled.lifespan), census)),
            _ => Some((None, census)),
        })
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
            let mut count = |code: &Arc<str>| {
                let (count, samples) = objects.entry(code.clone()).or_default();
                *count += 1;
                if samples.len() < SAMPLES && samples.last() != Some(&number) {
                    samples.push(number);
                }
            };
            totals.soups += 1;
            match self.ending(&soup, policy, stop)? {
                Ending::Settled(ash) => {
                    ash.objects.iter().flat_map(|placed| &placed.cluster.parts).for_each(count);
                    if self.setting.rule == Rule::LIFE && may_be_notable(&ash) {
                        note_if_notable(&mut totals, number, &self.find_lifespan(&soup, &ash)?);
                    }
                    long_lived.extend((ash.generation >= record).then_some(RecordCandidate { number, ash }));
                }
                Ending::SettledLate(settled, codes) => {
                    codes.iter().for_each(count);
                    if self.setting.rule == Rule::LIFE {
                        note_if_notable(&mut totals, number, &settled);
                    }
                    totals.note_lifespan(number, settled.lifespan);
                }
                Ending::Unsettled(codes) => {
                    codes.iter().for_each(count);
                    totals.add_unsettled(1, vec![number]);
                }
                Ending::Exploded(code) => {
                    count(&code.into());
                    totals.add_unsettled(1, vec![number]);
                }
            }
            seconds = SECONDS_PER_KERNEL_SECOND * (self.kernel_seconds() - seconds_before)
                + SECONDS_FOR_ANY_SOUP * totals.soups as f64;
        }
        objects.into_iter().for_each(|(code, (count, samples))| totals.add_objects(&code, count, samples));
        self.quick.work().take();
        self.thorough.work().take();
        Ok(Results { totals, long_lived, seconds })
    }

    fn kernel_seconds(&mut self) -> f64 {
        self.quick.work().seconds() + self.thorough.work().seconds()
    }

    /// Finds the exact lifespan. Replays to 48 generations before the proof, then single-steps. If the soup had
    /// already settled there, retries from 8 times as far back. The peak that it gives is not the soup's.
    pub(super) fn find_lifespan(&mut self, soup: &Soup, ash: &Ash) -> Result<Settled> {
        let Self { setting, prover, quick, thorough } = self;
        let mut look_back = 48;
        loop {
            let start = ash.generation.saturating_sub(look_back) / 4 * 4;
            let cells = if ash.is_quick {
                quick.replay(soup, start, &mut AshContext { prover, setting, stop: Stop::default() })?
            } else {
                thorough.replay(soup, start, setting)?
            };
            let rest = thorough.find_lifespan(&cells, &ash.objects, ash.generation - start, setting)?;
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
    is_large || ash.generation >= if ash.objects.is_empty() { MESSLESS } else { METHUSELAH }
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
