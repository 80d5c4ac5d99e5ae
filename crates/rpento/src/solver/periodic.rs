//! Oscillators and ships to order.

use std::io::Write;
use std::ops::ControlFlow;
use std::sync::Arc;

use rpento_sat::Formula;

use super::cycle::Cycle;
use super::lattice;
use super::member::Resources;
use super::order::Order;
use super::placement::Placement;
use super::portfolio::Portfolio;
use crate::basics::{Error, Int, Result, limits};
use crate::driver::{Control, Stop};
use crate::pattern::Pattern;
use crate::rule::Rule;

/// A search for an oscillator or a ship of exactly one period, on the infinite plane.
///
/// It stays in a box for a whole period, from its first phase to the return of that phase. So a glider needs 4×4. The box
/// has its corner at (0, 0).
///
/// ```
/// use rpento::Control;
/// use rpento::solver::PeriodicSearch;
///
/// let glider = PeriodicSearch::new(4, 4, 4).moving(1, 1).find(&mut Control::new())?.unwrap();
/// assert_eq!(glider.population(), 5);
/// assert_eq!(PeriodicSearch::new(3, 5, 5).find(&mut Control::new())?, None);
/// # Ok::<(), rpento::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct PeriodicSearch {
    period: u64,
    size: (u64, u64),
    shift: (i64, i64),
    symmetry: String,
    rule: Rule,
    resources: Resources,
}

impl PeriodicSearch {
    /// A search for an oscillator of this `period` under Life, in a box of `width` by `height` cells, on all the cores.
    pub fn new(period: u64, width: u64, height: u64) -> Self {
        let (symmetry, resources) = ("C1".into(), Resources::default());
        Self { period, size: (width, height), shift: (0, 0), symmetry, rule: Rule::LIFE, resources }
    }

    /// Looks for a ship, which moves so far to the right and down in a period.
    pub fn moving(self, dx: i64, dy: i64) -> Self {
        Self { shift: (dx, dy), ..self }
    }

    /// A symmetry that every phase must have at least: `C1` (none), `C2`, `C4`, `D2-`, `D2|`, `D2\`, `D2/`, `D4+`, `D4x` or
    /// `D8`. A name of Catagolue's, such as `D2_+1`, also says whether the centre is on a cell.
    pub fn symmetry(self, name: impl Into<String>) -> Self {
        Self { symmetry: name.into(), ..self }
    }

    /// Any two-state rule of range 1.
    pub fn rule(self, rule: Rule) -> Self {
        Self { rule, ..self }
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

    /// One such object, or `None` if it is proven that there is none. Progress counts steps of the search, whose end is not
    /// known.
    pub fn find(&self, control: &mut Control<'_>) -> Result<Option<Pattern>> {
        let mut found = None;
        self.search(false, control, |pattern| {
            found = Some(pattern);
            Ok(())
        })?;
        Ok(found)
    }

    /// Calls `visit` with each distinct one as it is found. Two are the same if one is a phase of the other, moved, or turned
    /// in a way that leaves the rule unchanged. An object may be made of several that do not touch.
    pub fn for_each(
        &self,
        control: &mut Control<'_>,
        visit: impl FnMut(Pattern) -> Result<()>,
    ) -> Result<()> {
        self.search(true, control, visit)
    }

    /// Writes the clauses of the search in the DIMACS format, for another solver. Before them is a comment
    /// `c cell X Y VARIABLE` for each cell of the first phase. If the object can lie in several ways, each has cells of its
    /// own, which are followed by `c if VARIABLE`, and count only if that is true.
    pub fn write_dimacs(&self, out: &mut dyn Write, control: &Control<'_>) -> Result<()> {
        let (order, stop) = (self.order(false), control.stop());
        let (mut formula, mut comments, mut selectors) = (Formula::default(), String::new(), Vec::new());
        match &self.problems(&order, stop)?[..] {
            [problem] => problem.describe(&mut formula, &mut comments, stop)?,
            problems => {
                for problem in problems {
                    let selector =
                        formula.optionally(|formula| problem.describe(formula, &mut comments, stop))?;
                    comments += &format!("c if {selector}\n");
                    selectors.push(selector);
                }
                formula.add(selectors);
            }
        }
        super::write_dimacs(&comments, &formula, out, stop)
    }

    fn search(
        &self,
        wants_all: bool,
        control: &mut Control<'_>,
        mut visit: impl FnMut(Pattern) -> Result<()>,
    ) -> Result<()> {
        let (order, stop) = (self.order(wants_all), control.stop());
        Portfolio::new(self.problems(&order, stop)?, self.resources).run(stop, |steps, _| {
            control.report(&steps.into(), &Int::ZERO);
            for pattern in order.take() {
                visit(pattern)?;
                if !wants_all {
                    return Ok(ControlFlow::Break(()));
                }
            }
            Ok(ControlFlow::Continue(()))
        })
    }

    pub(super) fn order(&self, wants_all: bool) -> Arc<Order> {
        Arc::new(Order::new(self.period, self.shift, self.size, &self.rule, wants_all))
    }

    /// One for each way in which the object could lie. There are none if it is plainly impossible.
    pub(super) fn problems(&self, order: &Arc<Order>, stop: Stop<'_>) -> Result<Vec<Cycle>> {
        let Self { period, size: (width, height), shift: (dx, dy), .. } = *self;
        lattice::check_rule(&self.rule)?;
        if period == 0 || width == 0 || height == 0 {
            return Err(Error::invalid("the period and the sides of the box must be 1 or more"));
        } else if period == 1 && (dx, dy) == (0, 0) {
            return Err(Error::invalid(
                "what has period 1 and does not move is a still life, and not an oscillator",
            ));
        }
        let side = |side: u64| side.min(limits::EXTENT as u64) as i64;
        let placements = Placement::all(&self.symmetry, (side(width), side(height)), &self.rule)?;
        let fits = |placement: &Placement| {
            let has_room =
                dx.unsigned_abs() < placement.width as u64 && dy.unsigned_abs() < placement.height as u64;
            has_room && placement.allows((dx, dy)) && period.is_multiple_of(order.beat() as u64)
        };
        let mut problems = Vec::new();
        for placement in placements.into_iter().filter(fits) {
            for start in order.starts() {
                problems.push(Cycle::new(order.clone(), placement, start, self.resources, stop)?);
            }
        }
        Ok(problems)
    }
}
