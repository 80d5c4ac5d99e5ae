//! What came before a pattern.

use std::io::Write;
use std::ops::ControlFlow;

use super::counted;
use super::lattice;
use super::member::Resources;
use super::portfolio::Portfolio;
use super::region::Region;
use super::reversal::Reversal;
use super::target::Target;
use crate::basics::{Error, Int, Result};
use crate::driver::Control;
use crate::pattern::Pattern;

/// A search for a pattern that becomes exactly another, after so many generations.
///
/// A pattern on a bounded grid stays on it. On the plane the search keeps within a [margin](Self::margin).
///
/// ```
/// use rpento::solver::{Finding, PredecessorSearch};
/// use rpento::{Control, Pattern};
///
/// let block = Pattern::builtin("block").unwrap();
/// let found = PredecessorSearch::new().fewest(true).find(&block, 1, &mut Control::new())?;
/// assert_eq!(found.pattern().unwrap().population(), 3);
///
/// let lonely = Pattern::from_rows(&[[1, 0]])?;
/// assert!(matches!(PredecessorSearch::new().find(&lonely, 1, &mut Control::new())?, Finding::None));
/// # Ok::<(), rpento::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default)]
pub struct PredecessorSearch {
    margin: Option<u64>,
    fewest: bool,
    ends_at_none: bool,
    resources: Resources,
}

/// What is known of one pattern's predecessors.
#[derive(Clone, Debug, PartialEq)]
pub enum Finding {
    /// Here is one. If the fewest cells were asked for, it is proven that none within the bounds has fewer.
    Found(Pattern),
    /// It is proven that there is none within the [bounds](PredecessorSearch::bounds).
    None,
    /// The search for the fewest cells was stopped, and this predecessor had the fewest by then.
    BestSoFar(Pattern),
    /// The search was stopped before it knew, or would have been too large.
    Unknown,
}

impl Finding {
    /// The predecessor, if there is one.
    pub fn pattern(&self) -> Option<&Pattern> {
        match self {
            Self::Found(pattern) | Self::BestSoFar(pattern) => Some(pattern),
            Self::None | Self::Unknown => None,
        }
    }
}

/// The answer of [`PredecessorSearch::find_each`].
#[derive(Debug)]
#[non_exhaustive]
pub struct Findings {
    /// One for each pattern.
    pub each: Vec<Finding>,
    /// What stopped the search of the first that is [`Finding::BestSoFar`] or [`Finding::Unknown`], or refused it
    /// as too large.
    pub stopped_by: Option<Error>,
}

impl PredecessorSearch {
    /// A search for any predecessor, on all the cores.
    pub fn new() -> Self {
        Self::default()
    }

    /// How many cells a predecessor may reach past the pattern's bounding box. By default it is the number of generations
    /// along an infinite side, and the whole grid along a bounded one.
    pub fn margin(self, cells: u64) -> Self {
        Self { margin: Some(cells), ..self }
    }

    /// Whether to find the one with the fewest live cells. To prove that takes far longer than to find one.
    pub fn fewest(self, fewest: bool) -> Self {
        Self { fewest, ..self }
    }

    /// Whether [`Self::find_each`] ends once it knows which target is the first to get no predecessor. Later ones
    /// may then be unknown, although nothing stopped the search.
    pub fn end_at_none(self, ends: bool) -> Self {
        Self { ends_at_none: ends, ..self }
    }

    /// The most threads to use. With one, a seed always gives the same answer.
    pub fn threads(mut self, count: usize) -> Self {
        self.resources.threads = Some(count);
        self
    }

    /// The most memory to use. The default is [`default_memory_limit`](crate::default_memory_limit).
    pub fn memory_limit(mut self, bytes: usize) -> Self {
        self.resources.memory = Some(bytes);
        self
    }

    /// Another seed may give another answer, and take another time. The default is 0.
    pub fn seed(mut self, seed: u64) -> Self {
        self.resources.seed = seed;
        self
    }

    /// Searches so many `generations` back from `target`. A stop is an error, unless there is a [`Finding::BestSoFar`].
    /// Progress counts steps of the search, whose end is not known.
    pub fn find(&self, target: &Pattern, generations: u64, control: &mut Control<'_>) -> Result<Finding> {
        let Findings { mut each, stopped_by } = self.find_each(&[(target.clone(), generations)], control)?;
        match (each.remove(0), stopped_by) {
            (Finding::Unknown, Some(error)) => Err(error),
            (finding, _) => Ok(finding),
        }
    }

    /// The same for several `targets`, each with its generations. The easy ones are settled first, and a stop keeps all that
    /// has been found. With more than one, progress counts those that are settled.
    pub fn find_each(&self, targets: &[(Pattern, u64)], control: &mut Control<'_>) -> Result<Findings> {
        targets.iter().try_for_each(|(target, _)| self.check(target))?;
        // Each has the reason why its whole region is too large, if it is.
        let (mut problems, mut refusals) = (Vec::new(), Vec::new());
        for (target, generations) in targets {
            let reversal = |region| {
                Reversal::new(target, *generations, region, self.fewest, self.resources, control.stop())
            };
            let near = self.near(target, *generations).and_then(|region| reversal(region).ok());
            let (whole, refusal) = match reversal(self.whole(*generations)) {
                Ok(whole) => (Some(whole), None),
                Err(refusal) => (None, Some(refusal)),
            };
            if let Err(stop) = control.check() {
                return Ok(Findings { each: vec![Finding::Unknown; targets.len()], stopped_by: Some(stop) });
            }
            problems.push(Target::new(near, whole));
            refusals.push(refusal);
        }

        let (portfolio, mut found) = (Portfolio::new(problems, self.resources), 0);
        let outcome = portfolio.run(control.stop(), |steps, open| {
            match targets.len() {
                1 => control.report(&steps.into(), &Int::ZERO),
                all => control.report(&(all - open).into(), &all.into()),
            }
            while self.ends_at_none && found < targets.len() && portfolio.is_settled(found) {
                if portfolio.problems[found].best().is_none() {
                    return Ok(ControlFlow::Break(()));
                }
                found += 1;
            }
            Ok(ControlFlow::Continue(()))
        });

        let (mut each, mut stop, mut stopped_by) = (Vec::new(), outcome.err(), None);
        for (index, (problem, refusal)) in portfolio.problems.iter().zip(refusals).enumerate() {
            let is_settled = portfolio.is_settled(index);
            let finding = match problem.best() {
                Some(pattern) if self.fewest && !is_settled => Finding::BestSoFar(pattern),
                Some(pattern) => Finding::Found(pattern),
                None if is_settled && refusal.is_none() => Finding::None,
                None => Finding::Unknown,
            };
            if stopped_by.is_none() && matches!(finding, Finding::BestSoFar(_) | Finding::Unknown) {
                stopped_by = if is_settled { refusal } else { stop.take() };
            }
            each.push(finding);
        }
        Ok(Findings { each, stopped_by })
    }

    /// Writes the clauses of the search in the DIMACS format, for another solver. Before them is a comment
    /// `c cell X Y VARIABLE` for each cell of the predecessor. They do not ask for the fewest cells.
    pub fn write_dimacs(
        &self,
        target: &Pattern,
        generations: u64,
        out: &mut dyn Write,
        control: &Control<'_>,
    ) -> Result<()> {
        self.check(target)?;
        let (region, stop) = (self.whole(generations), control.stop());
        Reversal::new(target, generations, region, false, self.resources, stop)?.write_dimacs(out, stop)
    }

    /// Where the search looks, in words such as "within 2 cells of its bounding box".
    pub fn bounds(&self, target: &Pattern, generations: u64) -> String {
        let (grid, cells) = (target.topology(), counted(self.margin.unwrap_or(generations), "cell"));
        match (grid.width().or(grid.height()), self.margin) {
            (None, _) => format!("within {cells} of its bounding box"),
            (Some(_), Some(_)) => format!("within {cells} of its bounding box, on the grid {grid}"),
            (Some(_), None) if grid.is_finite() => format!("anywhere on its grid, {grid}"),
            (Some(_), None) => format!("within {cells} of its bounding box along the grid {grid}"),
        }
    }

    fn whole(&self, generations: u64) -> Region {
        self.margin.map_or(Region::Grid(generations), Region::Box)
    }

    /// The surroundings of the live cells, if they are a small part of the whole region.
    fn near(&self, target: &Pattern, generations: u64) -> Option<Region> {
        const CELLS_PER_LIVE_CELL: u64 = 24;
        let is_sparse = target.population() * CELLS_PER_LIVE_CELL < target.matrix_rect().area();
        let default = if target.topology().is_finite() { generations.saturating_add(2) } else { generations };
        let margin = self.margin.unwrap_or(default).min(generations.saturating_add(2));
        (is_sparse && !self.fewest && !target.has_literal_b0()).then_some(Region::Near(margin))
    }

    fn check(&self, target: &Pattern) -> Result<()> {
        lattice::check_rule(target.rule())?;
        target.topology().height().map_or(Ok(()), |height| target.rule().check_height(height))?;
        if self.margin.is_some() && target.has_literal_b0() {
            return Err(Error::unsupported(format!(
                "on a matrix {} gives birth in empty space, so a predecessor takes the whole grid, and has no margin",
                target.rule()
            )));
        }
        Ok(())
    }
}

impl Pattern {
    /// A pattern that becomes this one after so many `generations`, or `None` if it is proven that there is none within the
    /// default bounds of a [`PredecessorSearch`].
    pub fn predecessor(&self, generations: u64) -> Result<Option<Self>> {
        Ok(PredecessorSearch::new().find(self, generations, &mut Control::new())?.pattern().cloned())
    }
}
