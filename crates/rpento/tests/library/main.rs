//! The library, through its public face alone.

mod analysis;
mod archives;
mod boards;
mod censuses;
mod collisions;
mod exercise;
mod formats;
mod golly;
mod growth;
mod hashlife;
mod images;
mod infobox;
mod names;
mod nothing_dropped;
mod own_rules;
mod patterns;
mod pieces;
mod results;
mod rules;
mod searches;
mod tables;
mod traps;

use rpento::{Int, Pattern, Universe};

fn after(pattern: &Pattern, generations: impl Into<Int>) -> Pattern {
    let mut universe = Universe::new(pattern.clone()).unwrap();
    universe.advance(generations).unwrap();
    universe.into_pattern().unwrap()
}

fn cells(pattern: &Pattern) -> Vec<(i64, i64, u8)> {
    pattern.cells().map(|(x, y, state)| (x.to_i64().unwrap(), y.to_i64().unwrap(), state)).collect()
}

/// The cells alone, with their bounding box moved to (0, 0).
fn shape(pattern: &Pattern) -> Vec<(i64, i64, u8)> {
    pattern.bounding_box().map_or(Vec::new(), |rect| cells(&pattern.shifted(-rect.x, -rect.y)))
}

/// Seeded property tests, which leave no files behind.
fn seeded(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config { cases, rng_seed, failure_persistence: None, ..Default::default() }
}
