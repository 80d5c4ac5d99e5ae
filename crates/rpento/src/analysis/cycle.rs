//! Whether, and from when, a whole pattern repeats.
//!
//! Looking at every generation would be slow, and would waste HashLife. So this is Shanks's method. From a late
//! generation it takes √n *baby steps* of one generation, and then *giant steps* of √n. If the period is n or less,
//! some giant step lands on the same state as some baby step. Fingerprints suggest that, and cells confirm it.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::replayer::Replayer;
use crate::{Control, Int, Pattern, Result, UniverseBuilder};

/// The longest period of the first search. Each later one is for four times as long.
pub(super) const FIRST_REACH: u64 = 16;

/// States with more cells than this are compared by their populations, until that has misled so many times.
const LARGE_POPULATION: u64 = 100_000;
const MOST_FALSE_ALARMS: usize = 3;

/// Only the start and the period that [`Pattern::identify`] would give, looking as far as the `most` generations.
pub(crate) fn start_and_period(
    pattern: &Pattern,
    builder: &UniverseBuilder,
    most: u64,
    control: &mut Control<'_>,
) -> Result<Option<(u64, u64)>> {
    Ok(match find_cycle(&mut Replayer::new(pattern, builder, Some(most), control)?)? {
        CycleSearch::Repeats(repeat) => Some((repeat.start, repeat.period)),
        CycleSearch::NoRepeatWithin(_) => None,
    })
}

/// The `first` state of a cycle, which is at the generation `start`, and moves by `(dx, dy)` in a `period`.
pub(super) struct FirstCycle {
    pub first: Pattern,
    pub start: u64,
    pub period: u64,
    pub dx: i64,
    pub dy: i64,
}

pub(super) enum CycleSearch {
    Repeats(Box<FirstCycle>),
    NoRepeatWithin(u64),
}

/// Looks for a period of up to `reach` at the generation `reach`, with that four times as great each time.
pub(super) fn find_cycle(replayer: &mut Replayer<'_, '_>) -> Result<CycleSearch> {
    let (mut reach, most) = (0, replayer.most.max(1));
    while reach < most {
        reach = (4 * reach).clamp(FIRST_REACH.min(most), most);
        let population = replayer.population_at(reach.max(replayer.age()))?;
        if let Some(cycle) = look_for_a_cycle(replayer, reach)? {
            // That nothing is left is plain with no need to see it repeat, and a period that is asked for may be any length.
            let is_plain = cycle.first.population() == 0 && cycle.period <= 2 || replayer.period.is_some();
            return Ok(if cycle.start + if is_plain { 0 } else { cycle.period } <= replayer.most {
                CycleSearch::Repeats(cycle.into())
            } else {
                CycleSearch::NoRepeatWithin(replayer.most)
            });
        } else if replayer.is_too_many(&population) {
            break;
        }
    }
    Ok(CycleSearch::NoRepeatWithin(reach.min(replayer.most)))
}

/// The cycle, if the pattern is in one now, and that is no longer than `reach` or else is the one that is asked for.
pub(super) fn look_for_a_cycle(replayer: &mut Replayer<'_, '_>, reach: u64) -> Result<Option<FirstCycle>> {
    let (now, age) = (replayer.advance(0)?, replayer.age());
    let found = match replayer.period {
        Some(period) => check_period(replayer, &now, period)?,
        None => find_period(replayer, &now, reach)?,
    };
    let Some((period, (dx, dy))) = found else { return Ok(None) };
    let (first, start) = if age == 0 { (now, 0) } else { find_start(replayer, period, age)? };
    Ok(Some(FirstCycle { first, start, period, dx, dy }))
}

/// A period, and how far the pattern moves in it.
type Period = (u64, (i64, i64));

/// The least period, if the pattern repeats after this `multiple` of it.
fn check_period(replayer: &mut Replayer<'_, '_>, now: &Pattern, multiple: u64) -> Result<Option<Period>> {
    let later = replayer.advance(multiple)?;
    let Some(shift) = repeat(replayer, now, &later)? else { return Ok(None) };
    let mut least = (multiple, shift);
    for prime in prime_factors(multiple) {
        while least.0 % prime == 0 && least.1.0 % prime as i64 == 0 && least.1.1 % prime as i64 == 0 {
            let later = replayer.after(now, least.0 / prime)?;
            let Some(shift) = repeat(replayer, now, &later)? else { break };
            least = (least.0 / prime, shift);
        }
    }
    Ok(Some(least))
}

/// The period, if the pattern is in a cycle now and that is no longer than `reach`.
fn find_period(replayer: &mut Replayer<'_, '_>, now: &Pattern, reach: u64) -> Result<Option<Period>> {
    // The bound keeps the baby steps in memory. Past it, there are more giant steps.
    let (stride, age) = ((reach.isqrt() + 1).min(1 << 20), replayer.age());
    // A large pattern's population is far quicker to find than its fingerprint, and tells most of its states apart.
    let mut false_alarms_left = if now.population() > LARGE_POPULATION { MOST_FALSE_ALARMS } else { 0 };
    'afresh: loop {
        let is_by_population = false_alarms_left > 0;
        let mut baby_steps: FxHashMap<u64, Vec<u64>> = FxHashMap::default();
        for time in (0..stride).chain((1..=reach.div_ceil(stride)).map(|giant| giant * stride)) {
            let key = if is_by_population {
                FxBuildHasher.hash_one(replayer.population_at(age + time)?)
            } else {
                fingerprint(&replayer.advance(age + time - replayer.age())?)
            };
            for earlier in baby_steps.get(&key).into_iter().flatten().rev() {
                let (state, later) = (replayer.advance(0)?, replayer.after(now, time - earlier)?);
                if let Some(shift) = repeat(replayer, now, &later)? {
                    return Ok(Some((time - earlier, shift)));
                }
                false_alarms_left = false_alarms_left.saturating_sub(1);
                if is_by_population && false_alarms_left == 0 {
                    replayer.universe.return_to(now);
                    continue 'afresh;
                }
                replayer.universe.return_to(&state);
            }
            if time < stride {
                baby_steps.entry(key).or_default().push(time);
            }
        }
        return Ok(None);
    }
}

/// Equal for two states if one repeats the other.
fn fingerprint(state: &Pattern) -> u64 {
    let (topology, bounds) = (state.topology(), state.bounding_box());
    let corner = bounds.map(|rect| (topology.width().map(|_| rect.x), topology.height().map(|_| rect.y)));
    FxBuildHasher.hash_one((state.cells.fingerprint(), corner))
}

/// How far `earlier` has moved, if `later` repeats it. Along a bounded side it must not have.
fn repeat(replayer: &Replayer<'_, '_>, earlier: &Pattern, later: &Pattern) -> Result<Option<(i64, i64)>> {
    let Some((dx, dy)) = earlier.cells.displacement(&later.cells, replayer.control.stop())? else {
        return Ok(None);
    };
    let is_in_step = !replayer.universe.setting().plan.alternates()
        || (later.generation() - earlier.generation()) % 2 == 0;
    let may_move = |shift: &Int, side: Option<u64>| *shift == 0 || side.is_none();
    let is_a_repeat =
        is_in_step && may_move(&dx, earlier.topology().width()) && may_move(&dy, earlier.topology().height());
    Ok(if is_a_repeat { dx.to_i64().zip(dy.to_i64()) } else { None })
}

/// The first state that repeats after `period`, and its generation, which is `latest` at most.
fn find_start(replayer: &mut Replayer<'_, '_>, period: u64, mut latest: u64) -> Result<(Pattern, u64)> {
    let (mut early, mut earliest) = (replayer.start.clone(), 0);
    let mut a_period_on = replayer.after(&early, period)?;
    if repeat(replayer, &early, &a_period_on)?.is_some() {
        return Ok((early, 0));
    }
    while latest - earliest > 1 {
        let half = (latest - earliest) / 2;
        let pair = (replayer.after(&early, half)?, replayer.after(&a_period_on, half)?);
        if repeat(replayer, &pair.0, &pair.1)?.is_some() {
            latest = earliest + half;
        } else {
            ((early, a_period_on), earliest) = (pair, earliest + half);
        }
    }
    Ok((replayer.after(&early, 1)?, latest))
}

/// Each prime that divides `number`, once, by trial division. No `u64` has more than 15.
pub(super) fn prime_factors(mut number: u64) -> Vec<u64> {
    let (mut primes, mut divisor) = (Vec::new(), 2);
    while divisor <= number / divisor {
        if number.is_multiple_of(divisor) {
            primes.push(divisor);
        }
        while number.is_multiple_of(divisor) {
            number /= divisor;
        }
        divisor += 1;
    }
    primes.extend((number > 1).then_some(number));
    primes
}
