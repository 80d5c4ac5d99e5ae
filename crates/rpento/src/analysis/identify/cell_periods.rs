//! Which cells of an oscillator have its full period, for its *strict volatility*.
//!
//! A cell's own period divides the oscillator's. If it is shorter, it also divides the oscillator's period over one of
//! its prime factors. So a cell has the full period if it fails to repeat after each of those few times.

use rustc_hash::FxHashMap;

use crate::Result;
use crate::analysis::cycle::prime_factors;
use crate::driver::Stop;
use crate::shape::Cell;
use crate::sys::budget;

/// How many cells take all of the sorted `phases` to repeat. There must be more than one phase.
pub(super) fn count_with_full_period(phases: &[Vec<Cell>], stop: Stop<'_>) -> Result<usize> {
    let primes = prime_factors(phases.len() as u64);
    // Each place has a bit for each prime, which is set once the cell there has failed to repeat.
    let mut failures: FxHashMap<(i64, i64), u16> = FxHashMap::default();
    for (bit, &prime) in primes.iter().enumerate() {
        for (time, cells) in phases.iter().enumerate() {
            stop.check()?;
            // The phases are a ring, so a cell that differs at all does so at some time when it is alive.
            let later = &phases[(time + phases.len() / prime as usize) % phases.len()];
            for cell in cells.iter().filter(|cell| later.binary_search(cell).is_err()) {
                budget::check_growth(&failures, "a map of an oscillator's cells")?;
                *failures.entry((cell.x, cell.y)).or_default() |= 1 << bit;
            }
        }
    }
    Ok(failures.values().filter(|bits| bits.count_ones() as usize == primes.len()).count())
}
