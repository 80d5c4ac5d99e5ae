//! Progress, a time limit and snapshots: `cargo run --release --example watch_a_long_run`.

use std::time::Duration;

use rpento::{Control, ErrorKind, Pattern, Rect, Universe};

fn main() -> rpento::Result<()> {
    let mut universe = Universe::new(Pattern::soup(2000, 2000, 1, 0.5)?)?;
    let start = universe.snapshot()?;
    let mut control = Control::new()
        .time_limit(Duration::from_secs(2))
        .on_decision(|decision| println!("{decision}"))
        .on_progress(|progress| eprint!("generation {}\r", progress.generation));
    match universe.advance_with(10u128.pow(18), &mut control) {
        // A run that is stopped rests at a whole generation.
        Err(error) if error.kind() == ErrorKind::TimeLimit => println!("out of time"),
        outcome => outcome?,
    }
    let end = universe.into_pattern()?;
    println!("generation {}: {} cells, from {}", end.generation(), end.population(), start.population());
    println!("{} are in the top-left 100×100", end.cells_in(&Rect::new(0, 0, 100, 100)).count());
    Ok(())
}
