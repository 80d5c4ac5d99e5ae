//! What the population says of a pattern whose growth is not proven.

use super::codes::{self, FIRST_SAMPLE, PATHOLOGICAL, SAMPLE_GAP, SAMPLES};
use super::describe::Growth;
use crate::analysis::replayer::Replayer;
use crate::{Pattern, Result};

/// A pattern that has run for less than this, without exploding, is not said to grow just from a fit.
/// Many that settle in the end grow for tens of thousands of generations.
const SHORTEST_FIT: u64 = 60_000;

/// The estimated seconds of work after which a fit makes do with the samples that it has.
const FIT_SECONDS: f64 = 1.0;

/// The population has been seen to rise by the same in each `period` from some `state` on, which gives it this `yl` code.
pub(crate) struct LinearSpell {
    pub state: Pattern,
    pub period: u64,
    pub code: String,
}

/// Fits a pattern that has been run as far as it may be, unless no code holds over the whole of a long run.
pub(crate) fn fit(replayer: &mut Replayer<'_, '_>, spell: Option<LinearSpell>) -> Result<Option<Growth>> {
    let (start, population) = (replayer.start.clone(), replayer.universe.population()?);
    let is_too_short = replayer.most < SHORTEST_FIT && !replayer.is_too_many(&population);
    if is_too_short || start.grid.is_bounded() || replayer.period.is_some() {
        return Ok(None);
    }
    let linear_code = match spell {
        Some(spell) if goes_on(&spell, replayer)? => Some(spell.code),
        _ => None,
    };
    let mut populations = vec![(0, start.population().to_f64())];
    let (work, early) = (replayer.universe.work().clone(), (1..FIRST_SAMPLE / 64).map(|sample| 64 * sample));
    replayer.universe.return_to(&start);
    for age in early.chain((0..SAMPLES as u64).map(|sample| FIRST_SAMPLE + SAMPLE_GAP * sample)) {
        if replayer.is_past_the_limit(age) || replayer.universe.work().seconds_since(&work) > FIT_SECONDS {
            break;
        }
        populations.push((age, replayer.population_at(age)?.to_f64()));
    }
    let code = linear_code.unwrap_or_else(|| codes::fitted_code(&populations).into());
    Ok((code != PATHOLOGICAL && codes::holds(&code, &populations))
        .then(|| Growth::of_another_kind(code, false)))
}

/// Whether a linear `spell` lasts for as long as a fit does. It is looked at after twice as many periods each time.
fn goes_on(spell: &LinearSpell, replayer: &mut Replayer<'_, '_>) -> Result<bool> {
    let (first, work) = (spell.state.population(), replayer.universe.work().clone());
    replayer.universe.return_to(&spell.state);
    let age = replayer.age();
    let (rise, mut periods) = (replayer.population_at(age + spell.period)? - &first, 2);
    while periods * spell.period <= 2 * SAMPLE_GAP * SAMPLES as u64
        && !replayer.is_past_the_limit(age + periods * spell.period)
        && replayer.universe.work().seconds_since(&work) < FIT_SECONDS / 2.0
    {
        if replayer.population_at(age + periods * spell.period)? != &first + &rise * periods {
            return Ok(false);
        }
        periods *= 2;
    }
    Ok(true)
}
