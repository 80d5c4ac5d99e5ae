//! Running groups of cells alone, and holding them to the run of the whole pattern.

use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::analysis::object::{self, Object, RuleFacts};
use crate::analysis::split::split;
use crate::basics::Area;
use crate::driver::Stop;
use crate::engine::Setting;
use crate::engine::tiled::Tiled;
use crate::shape::{self, Cell, Surface};
use crate::{InstructionSet, Result};

/// Common groups are soon met again, so forgetting them all when they have this many cells costs little.
const MOST_CELLS_KNOWN: usize = 500_000;

/// What is asked of some cells that repeat when they are alone.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::analysis) enum Standard {
    Undisturbed,
    /// Nothing more, so they may be about to meet something.
    Any,
}

/// An object that a census would not split.
pub(in crate::analysis) struct Part {
    pub object: Object,
    pub apgcode: Arc<str>,
    /// Those of its first phase.
    pub bounds: Area,
    /// For each phase, the next states of all the cells that see it.
    next_states: Vec<Vec<Cell>>,
}

impl Part {
    fn new(object: Object, facts: &RuleFacts) -> Self {
        let next_states = |time: usize| {
            let next = Vec::from_iter(object.at(time as i64 + 1));
            let with_its_state = |(y, x)| Cell { x, y, state: shape::state_at(&next, x, y) };
            facts.viewers(&object.phases[time]).into_iter().map(with_its_state).collect()
        };
        let next_states = (0..object.period()).map(next_states).collect();
        Self {
            apgcode: object.apgcode(facts).into(),
            bounds: shape::bounds(&object.phases[0]),
            next_states,
            object,
        }
    }
}

/// A part in its first phase, with its own (0, 0) at `(x, y)`.
pub(in crate::analysis) struct Placed {
    pub part: Rc<Part>,
    pub x: i64,
    pub y: i64,
}

impl Placed {
    pub fn cells(&self) -> impl ExactSizeIterator<Item = Cell> {
        self.part.object.phases[0].iter().map(|cell| cell.shifted(self.x, self.y))
    }
}

/// What is known of a group, with its first cell at (0, 0), when it is alone.
enum Course {
    Repeats(Vec<Rc<Part>>),
    NeverRepeats,
    /// It was disturbed where it was met, and so followed no farther than these cells after 1, 4, 16 and so on generations.
    Begins(Vec<Vec<Cell>>),
}

pub(super) struct Follower<'a> {
    surface: &'a Surface,
    facts: RuleFacts,
    /// For a group alone on the plane, and for the whole on its grid.
    alone: Setting,
    whole: Setting,
    max_period: usize,
    standard: Standard,
    known: FxHashMap<Vec<Cell>, Course>,
    cells_known: usize,
    /// The whole after 1, 4, 16 and so on generations, as far as they have been needed.
    futures: Vec<Tiled>,
    pub stop: Stop<'a>,
}

impl<'a> Follower<'a> {
    pub fn new(surface: &'a Surface, max_period: u64, standard: Standard, stop: Stop<'a>) -> Self {
        let (rule, instructions) = (surface.pattern.rule(), InstructionSet::detect());
        Self {
            surface,
            facts: RuleFacts::new(rule),
            alone: Setting::on_the_plane(rule, instructions),
            whole: Setting::new(&surface.pattern, instructions, Some(1), usize::MAX),
            max_period: max_period.min(1 << 20) as usize,
            standard,
            known: FxHashMap::default(),
            cells_known: 0,
            futures: Vec::new(),
            stop,
        }
    }

    /// The parts of the sorted `cells`, if those repeat when they are alone.
    pub fn parts(&mut self, cells: &[Cell]) -> Result<Option<Vec<Placed>>> {
        let (first, (x, y)) = shape::at_origin(cells);
        match self.known.get(&first) {
            Some(Course::Repeats(parts)) => {
                return Ok(Some(parts.iter().map(|part| Placed { part: part.clone(), x, y }).collect()));
            }
            Some(Course::NeverRepeats) => return Ok(None),
            Some(Course::Begins(samples)) => {
                let mut pairs = samples.iter().zip(&self.futures);
                if !pairs.all(|(cells, real)| has(real, self.surface, cells, (x, y))) {
                    return Ok(None);
                }
            }
            None => {}
        }
        let course = self.follow(&first, (x, y))?;
        if self.cells_known > MOST_CELLS_KNOWN {
            (self.known, self.cells_known) = Default::default();
        }
        self.cells_known += first.len();
        if let Course::Begins(samples) = &course {
            self.cells_known += samples.iter().map(Vec::len).sum::<usize>();
        }
        self.known.insert(first, course);
        self.parts(cells)
    }

    /// Runs `first` alone, until it repeats or is seen to be disturbed at this `place`. Most groups in chaos soon are,
    /// which saves following them for a whole `max_period`.
    fn follow(&mut self, first: &[Cell], place: (i64, i64)) -> Result<Course> {
        let Self { surface, whole, futures, standard, stop, .. } = self;
        let (mut samples, mut is_undisturbed, mut cells_so_far) = (Vec::new(), Ok(true), 0);
        let is_hopeful = |generation: usize, alone: &Tiled| {
            if *standard == Standard::Undisturbed && generation == 1 << (2 * samples.len()) {
                let (cells, real) =
                    (object::sorted_cells(alone), future(futures, samples.len(), surface, whole, *stop));
                is_undisturbed = real.map(|real| has(real, surface, &cells, place));
                samples.push(cells);
            }
            cells_so_far += alone.population();
            matches!(is_undisturbed, Ok(true)) && cells_so_far <= object::MOST_CELLS_IN_ALL_PHASES
        };
        let period = object::period_alone(first, self.max_period, is_hopeful, &self.alone, *stop)?;
        let Some(period) = period else {
            return Ok(if is_undisturbed? { Course::NeverRepeats } else { Course::Begins(samples) });
        };
        let object = Object::record(first.to_vec(), period, &self.alone, self.stop)?;
        self.cells_known += object.phases.iter().map(Vec::len).sum::<usize>();
        let parts = split(&object, &self.facts, self.stop)?;
        Ok(Course::Repeats(parts.into_iter().map(|part| Rc::new(Part::new(part, &self.facts))).collect()))
    }

    /// Takes out those `candidates` that the whole does not leave alone for their next period.
    pub fn drop_the_disturbed(&self, mut candidates: Vec<&mut Option<Placed>>) -> Result<()> {
        if candidates.is_empty() || self.standard == Standard::Any {
            return Ok(());
        }
        let (mut real, mut time) = (Tiled::new(&self.surface.pattern.cells, &self.whole, self.stop)?, 0);
        while !candidates.is_empty() {
            self.stop.check()?;
            real.step(&self.whole, time % 2, 1)?;
            for candidate in &mut candidates {
                candidate.take_if(|Placed { part, x, y }| {
                    !has(&real, self.surface, &part.next_states[time], (*x, *y))
                });
            }
            time += 1;
            candidates.retain(|candidate| {
                candidate.as_ref().is_some_and(|placed| placed.part.object.period() > time)
            });
        }
        Ok(())
    }
}

/// The whole of a `surface` after 4 to this `power` generations. The `futures` are those for the lower powers.
fn future<'a>(
    futures: &'a mut Vec<Tiled>,
    power: usize,
    surface: &Surface,
    setting: &Setting,
    stop: Stop<'_>,
) -> Result<&'a Tiled> {
    while futures.len() <= power {
        let (mut real, mut time) = (Tiled::new(&surface.pattern.cells, setting, stop)?, 0);
        let end = 1 << (2 * futures.len());
        while time < end {
            stop.check()?;
            time += real.step(setting, time as usize % 2, end - time)?;
        }
        futures.push(real);
    }
    Ok(&futures[power])
}

/// Whether the `real` cells of a `surface` are seen to have the states of these `cells`, moved by `(dx, dy)`.
fn has(real: &Tiled, surface: &Surface, cells: &[Cell], (dx, dy): (i64, i64)) -> bool {
    if !surface.pattern.grid.is_bounded() {
        return real.has(cells.iter().map(|cell| (cell.x + dx, cell.y + dy, cell.state)));
    }
    let mut is_cut_off = false;
    let on_the_grid = cells.iter().filter_map(|cell| {
        let located = surface.locate(cell.shifted(dx, dy));
        is_cut_off |= located.is_none() && cell.state != 0;
        located
    });
    real.has(on_the_grid.map(|cell| (cell.x, cell.y, cell.state))) && !is_cut_off
}
