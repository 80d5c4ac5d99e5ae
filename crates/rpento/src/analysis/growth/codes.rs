//! Catagolue's codes for patterns that grow. They come from the population alone.

use std::ops::Range;

use md5::{Digest, Md5};

/// The code of something that neither settles nor is seen to grow.
pub(crate) const PATHOLOGICAL: &str = "PATHOLOGICAL";
const REPLICATOR: &str = "zz_REPLICATOR";
pub(crate) const LINEAR: &str = "zz_LINEAR";
pub(crate) const EXPLOSIVE: &str = "zz_EXPLOSIVE";

/// Catagolue fits this many populations, so many generations apart, from a first generation.
pub(super) const SAMPLES: usize = 8000;
pub(super) const SAMPLE_GAP: u64 = 128;
pub(super) const FIRST_SAMPLE: u64 = 4800;

/// The sum of the populations grows as the first power of the generation if the population does not grow at all.
const LEAST_POWER: f64 = 1.15;

/// In a shorter run than this, a soup's own first burst is too much of what is fitted.
const SHORTEST_STEADY_RUN: u64 = 8192;

/// The least period over which the `populations` always rise by the same as they did in the period before, if they
/// cover three of it, and the sum of those rises from each generation of a period.
pub(super) fn period_of_the_rise(populations: &[i64]) -> Option<(usize, i64)> {
    // Any irregularity is most likely in the earliest generations, so it is found soonest from there.
    let is_linear = |&period: &usize| {
        let rise = |i: usize| populations[i + period] - populations[i];
        (0..populations.len() - 2 * period).all(|i| rise(i + period) == rise(i))
    };
    let period = (1..=populations.len() / 3).find(is_linear)?;
    Some((period, (0..period).map(|i| populations[i + period] - populations[i]).sum()))
}

/// The `yl` code of a pattern with these `populations`, one for each generation, if they grow linearly.
pub(super) fn linear_code(populations: &[i64]) -> Option<String> {
    let (period, _) = period_of_the_rise(populations).filter(|&(_, rise)| rise > 0)?;
    let rise = |i: usize, over: usize| populations[i + over] - populations[i];
    let subperiod =
        (1..=period).find(|&shift| (0..period).all(|i| rise(i + shift, period) == rise(i, period)))?;
    // Catagolue's sums are of 32 bits, and wrap round.
    let moment = |power: u32| {
        (0..period).fold(0i32, |sum, i| sum.wrapping_add((rise(i, subperiod) as i32).wrapping_pow(power)))
    };
    let digest = u128::from_be_bytes(Md5::digest(format!("{}#{}", moment(2), moment(3))).into());
    Some(format!("yl{period}_{subperiod}_{}_{digest:032x}", moment(1)))
}

/// The code of a pattern that grows in some other way, given its population at some rising generations from 0 on.
///
/// The sum of the populations so far is fitted to a power of the generation. Catagolue's fit needs a million
/// generations. With fewer, the power is taken from the later ones.
pub(crate) fn fitted_code(populations: &[(u64, f64)]) -> &'static str {
    let late = Vec::from_iter(populations.iter().filter(|(generation, _)| *generation >= FIRST_SAMPLE));
    let is_whole = late.len() == SAMPLES && late[1].0 - late[0].0 == SAMPLE_GAP;
    let recent_power = recent_power(populations);
    let whole_power = is_whole.then(|| whole_power(&late)).flatten();
    let steady_power = if whole_power.is_none() { steady_power(populations) } else { None };
    match whole_power.or(steady_power).unwrap_or(recent_power) {
        // A long start would pass Catagolue's test for growth, even if it had then stopped.
        _ if recent_power < LEAST_POWER => PATHOLOGICAL,
        ..1.65 => REPLICATOR,
        ..2.1 => LINEAR,
        // That estimate is rough, so it is rounded to the nearer whole power.
        ..2.5 if steady_power.is_some() => LINEAR,
        // A short run cannot tell the last two apart, and what is costly to run is nearly always chaos.
        2.9.. if is_whole => "zz_QUADRATIC",
        _ => EXPLOSIVE,
    }
}

/// Whether a run with these `populations` bears out a `code`.
///
/// A *sawtooth* passes Catagolue's tests, though it comes back again and again to where it began. So does a replicator, but
/// its code says as much, and its mean rises with each doubling of the generation.
pub(super) fn holds(code: &str, populations: &[(u64, f64)]) -> bool {
    let (first, mut highest_gain) = (populations[0].1, 0f64);
    let mut late = populations.iter().filter(|(generation, _)| *generation >= FIRST_SAMPLE);
    let falls_back = late.any(|(_, population)| {
        highest_gain = highest_gain.max(population - first);
        // A small gain may be no more than the swing of a machine's own cycle.
        highest_gain > 100f64.max(first / 4.0) && population - first < highest_gain / 8.0
    });
    !falls_back || code == REPLICATOR && last_means(populations).is_some_and(|means| means.is_sorted())
}

/// Catagolue's fit of its `samples`, unless that finds no growth.
fn whole_power(samples: &[&(u64, f64)]) -> Option<f64> {
    let log_sums = Vec::from_iter(samples.iter().scan(1.0, |sum, (_, population)| {
        *sum += population;
        Some(f64::ln(*sum))
    }));
    let log_counts = Vec::from_iter((1..=samples.len()).map(|count| (count as f64).ln()));
    let log_generations = Vec::from_iter(samples.iter().map(|&&(generation, _)| (generation as f64).ln()));
    (slope(&log_counts, &log_sums) >= LEAST_POWER).then(|| slope(&log_generations, &log_sums))
}

/// The power of the generation by which the sum of the populations has grown since a quarter of the way.
/// Only the cells beyond the first population count, or a large gun would seem hardly to grow.
fn recent_power(populations: &[(u64, f64)]) -> f64 {
    let (first, end) = (populations[0].1, populations[populations.len() - 1].0);
    let gain_until =
        |last: u64| 1.0 + integral(populations, 0..last, |population| (population - first).max(0.0));
    let quarter =
        populations.iter().map(|&(generation, _)| generation).find(|&generation| 4 * generation >= end);
    match quarter.filter(|&quarter| 0 < quarter && quarter < end) {
        Some(quarter) => (gain_until(end) / gain_until(quarter)).log(end as f64 / quarter as f64),
        None => 0.0,
    }
}

/// The same power, from how the mean population rises over the last four doublings of the generation. Only differences
/// count, so the ash that lies around a replicator does not blur it. There is none unless the run is long, and rises.
fn steady_power(populations: &[(u64, f64)]) -> Option<f64> {
    let [first, second, third, fourth] = last_means(populations)?;
    (third > first && fourth > second).then(|| 1.0 + ((fourth - second) / (third - first)).log2())
}

/// The mean population in each of the last four doublings of the generation, if the run is long.
fn last_means(populations: &[(u64, f64)]) -> Option<[f64; 4]> {
    let end = Some(populations[populations.len() - 1].0).filter(|&end| end >= SHORTEST_STEADY_RUN)?;
    Some([16, 8, 4, 2].map(|part| {
        integral(populations, end / part..2 * end / part, |population| population) / (end / part) as f64
    }))
}

/// The sum of a `value` of the population over some `generations`, by the trapezoid rule.
fn integral(populations: &[(u64, f64)], generations: Range<u64>, value: impl Fn(f64) -> f64) -> f64 {
    let trapezoid = |pair: &[(u64, f64)]| {
        let width = pair[1].0.min(generations.end).saturating_sub(pair[0].0.max(generations.start));
        width as f64 * (value(pair[0].1) + value(pair[1].1)) / 2.0
    };
    populations.windows(2).map(trapezoid).sum()
}

/// That of the least-squares line.
fn slope(xs: &[f64], ys: &[f64]) -> f64 {
    let mean = xs.iter().sum::<f64>() / xs.len() as f64;
    let covariance: f64 = xs.iter().zip(ys).map(|(x, y)| (x - mean) * y).sum();
    covariance / xs.iter().map(|x| (x - mean).powi(2)).sum::<f64>()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_power_gets_its_code_from_either_fit() {
        let cases = [
            (0.0, PATHOLOGICAL, PATHOLOGICAL),
            (0.58, "zz_REPLICATOR", "zz_REPLICATOR"),
            (1.0, "zz_LINEAR", "zz_LINEAR"),
            (1.6, "zz_EXPLOSIVE", "zz_EXPLOSIVE"),
            (2.0, "zz_QUADRATIC", "zz_EXPLOSIVE"),
        ];
        for (power, whole, short) in cases {
            let generations =
                [0].into_iter().chain((0..SAMPLES as u64).map(|i| FIRST_SAMPLE + SAMPLE_GAP * i));
            let populations = Vec::from_iter(
                generations.map(|generation| (generation, 9.0 * (generation as f64).powf(power))),
            );
            assert_eq!(
                (fitted_code(&populations), fitted_code(&populations[..500])),
                (whole, short),
                "{power}"
            );
        }
    }
}
