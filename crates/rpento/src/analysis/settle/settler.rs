//! The loop that settles a pattern.
//!
//! A proof costs as much as hundreds of generations, so it waits for a hint. How the pattern is stepped in between, what
//! counts as a hint and when to give up depend on who is asking. Those are a [`Course`].

use super::ash::{self, Doubt, Effort};
use crate::analysis::growth::{self, Forecast, Hunt, Trend};
use crate::analysis::object::{Catalogue, PlacedCluster};
use crate::basics::{ErrorKind, Result};
use crate::driver::Stop;
use crate::shape::Cell;

pub(crate) trait Course {
    /// Runs on until a proof is worth trying, given what the `last` look showed. There is no look if it is time to give up.
    fn next_look(&mut self, last: Option<Failure>, catalogue: &mut Catalogue) -> Result<Option<Look>>;
}

/// The sorted `cells` of a pattern at an `age` at which the generation is even if that matters, and the proofs to try.
pub(crate) struct Look {
    pub cells: Vec<Cell>,
    pub age: u64,
    pub for_growth: Option<Hunt>,
    pub for_ash: Option<Effort>,
}

/// A look that has proven nothing.
pub(crate) struct Failure {
    pub look: Look,
    pub trend: Option<Trend>,
    pub doubt: Option<Doubt>,
}

/// What a pattern has been proven to leave.
pub(crate) struct Ash {
    pub objects: Vec<PlacedCluster>,
    /// The age at which they are as given, which the lifespan is not over.
    pub age: u64,
}

pub(crate) enum Proof {
    Settles(Ash),
    /// With the age that is the forecast's time 0.
    Grows(Forecast, u64),
}

/// What becomes of the pattern that takes this `course`, unless that is given up.
pub(crate) fn settle(
    course: &mut dyn Course,
    catalogue: &mut Catalogue,
    stop: Stop<'_>,
) -> Result<Option<Proof>> {
    let mut last = None;
    while let Some(look) = course.next_look(last.take(), catalogue)? {
        let (cells, mut trend, mut doubt) = (&look.cells, None, None);
        if let Some(hunt) = look.for_growth {
            let finding = catalogue
                .with_threads(cells.len(), |catalogue| growth::examine(cells, hunt, catalogue, stop));
            match finding {
                Ok(Ok(forecast)) if forecast.grows() => {
                    let age = look.age + forecast.delay as u64;
                    return Ok(Some(Proof::Grows(forecast, age)));
                }
                Ok(finding) => trend = finding.err(),
                // There may be another kind of answer, for which the memory is enough.
                Err(error) if error.kind() == ErrorKind::OutOfMemory => {}
                Err(error) => return Err(error),
            }
        }
        if let Some(effort) = look.for_ash.filter(|_| !matches!(trend, Some(Trend::Linear(_)))) {
            let verdict =
                catalogue.with_threads(cells.len(), |catalogue| ash::examine(cells, effort, catalogue, stop));
            match verdict? {
                Ok((objects, later)) => {
                    return Ok(Some(Proof::Settles(Ash { objects, age: look.age + later })));
                }
                Err(cause) => doubt = Some(cause),
            }
        }
        last = Some(Failure { look, trend, doubt });
    }
    Ok(None)
}
