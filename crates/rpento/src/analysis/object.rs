//! Something that repeats, with all its phases, and its name.

use super::meetings::Velocity;
use crate::basics::{Area, Error, Result};
use crate::driver::Stop;
use crate::engine::Setting;
use crate::engine::tiled::Tiled;
use crate::rule::Rule;
use crate::shape::{self, Cell, Orientation, wechsler};

/// Past these, an object's code gives only its kind, as in `ov_p30`.
const LONGEST_SIDE: i64 = 1000;
pub(super) const MOST_CELLS_IN_ALL_PHASES: usize = 1_000_000;

/// Catagolue's own limits, which a search keeps to: the cells of a phase's rectangle with a border around it, and
/// the characters of its code after the prefix.
const CATAGOLUES_AREA: i64 = 40_000;
const CATAGOLUES_LENGTH: usize = 1280;

/// Whether a phase that is within these `bounds` is small enough for Catagolue to give it a code.
fn fits_catagolue(bounds: Area) -> bool {
    (bounds.width() + 2).saturating_mul(bounds.height() + 2) <= CATAGOLUES_AREA
}

/// Whether `code` is that of an object that is large enough for Catagolue's limits to matter.
pub(super) fn is_large(code: &str) -> bool {
    let Some((_, data)) = code.strip_prefix('x').and_then(|rest| rest.split_once('_')) else {
        return code.starts_with("ov_");
    };
    let places = wechsler::decode(data, usize::MAX).unwrap_or_default().into_keys();
    let bounds = places.map(|(x, y)| Area::new(x, y, 1, 1)).reduce(|all, one| all.hull(&one));
    data.len() > CATAGOLUES_LENGTH || !bounds.is_none_or(fits_catagolue)
}

/// Fails if the memory budget has no room to work on an object with so many `cells` in all its phases. Splitting it
/// and finding its code each make a few copies of them.
pub(super) fn check_room(cells: usize) -> Result<()> {
    crate::sys::budget::check(cells.saturating_mul(3 * size_of::<Cell>()), "a list of an object's cells")
}

/// The refusal of something that can be done only at an even generation of this `rule`.
pub(super) fn odd_generation(rule: &Rule) -> Error {
    Error::unsupported(format!("{rule} inverts the plane at odd generations, and this needs an even one"))
}

/// What the analysis needs to know of a rule.
pub(super) struct RuleFacts {
    pub rule: Rule,
    /// 2 if the stored cells are inverted at odd generations, so that only even ones can be compared. Otherwise 1.
    pub parity_period: usize,
    pub orientations: Vec<Orientation>,
    /// The `(dx, dy)` of the cells that a cell sees.
    pub neighbourhood: Vec<(i32, i32)>,
}

impl RuleFacts {
    pub fn new(rule: &Rule) -> Self {
        let parity_period = if rule.alternates() { 2 } else { 1 };
        Self {
            rule: rule.clone(),
            parity_period,
            orientations: Orientation::all_under(rule),
            neighbourhood: rule.neighbourhood(),
        }
    }

    /// The sorted `(y, x)` of the cells that see one of `cells`.
    pub fn viewers(&self, cells: &[Cell]) -> Vec<(i64, i64)> {
        let viewers = |&Cell { x, y, .. }: &Cell| {
            self.neighbourhood.iter().map(move |&(dx, dy)| (y - i64::from(dy), x - i64::from(dx)))
        };
        let mut places: Vec<_> = cells.iter().flat_map(viewers).collect();
        places.sort_unstable();
        places.dedup();
        places
    }

    /// The sorted `cells` of this `generation`, one generation later.
    pub fn step(&self, cells: &[Cell], generation: usize) -> Vec<Cell> {
        let next = |(y, x): (i64, i64)| {
            let around = |dx, dy| shape::state_at(cells, x + i64::from(dx), y + i64::from(dy));
            Cell { y, x, state: self.rule.next_stored_state(generation, around) }
        };
        self.viewers(cells).into_iter().map(next).filter(|cell| cell.state != 0).collect()
    }

    /// Cells that are farther apart than this, along either axis, have no neighbour in common.
    pub fn reach(&self) -> i64 {
        2 * self.rule.range() as i64
    }
}

pub(super) struct Object {
    /// One period, from an even generation. Each is sorted, and none is empty at an even generation.
    pub phases: Vec<Vec<Cell>>,
    /// How far it moves in a period.
    pub dx: i64,
    pub dy: i64,
}

impl Object {
    /// The object that goes through `phases`, if the first comes round again among them.
    pub fn among(phases: &[Vec<Cell>], facts: &RuleFacts) -> Option<Self> {
        let mut repeats = (facts.parity_period..phases.len()).step_by(facts.parity_period);
        let (period, (dx, dy)) =
            repeats.find_map(|period| Some((period, shape::displacement(&phases[0], &phases[period])?)))?;
        Some(Self { phases: phases[..period].to_vec(), dx, dy })
    }

    /// The object that starts as `first`, which is known to have this `period`.
    pub fn record(first: Vec<Cell>, period: usize, setting: &Setting, stop: Stop<'_>) -> Result<Self> {
        check_room(first.len())?;
        let mut tiled = Tiled::new(&shape::to_cells(&first), setting, stop)?;
        let mut phases = vec![first];
        for generation in 0..period {
            stop.check()?;
            tiled.step(setting, generation % 2, 1)?;
            phases.push(sorted_cells(&tiled));
        }
        let last = phases.pop().expect("there is a first phase");
        let (dx, dy) = shape::displacement(&phases[0], &last).expect("the cells have been seen to repeat");
        Ok(Self { phases, dx, dy })
    }

    pub fn period(&self) -> usize {
        self.phases.len()
    }

    pub fn velocity(&self) -> Velocity {
        Velocity { period: self.period(), dx: self.dx, dy: self.dy }
    }

    pub fn moves(&self) -> bool {
        (self.dx, self.dy) != (0, 0)
    }

    /// The cells `time` generations after the first phase, or before it, as if nothing had ever disturbed them.
    pub fn at(&self, time: i64) -> impl ExactSizeIterator<Item = Cell> {
        let (laps, phase) = (time.div_euclid(self.period() as i64), time.rem_euclid(self.period() as i64));
        self.phases[phase as usize].iter().map(move |cell| cell.shifted(laps * self.dx, laps * self.dy))
    }

    /// A rectangle that always holds the object, if it glides along at the object's mean velocity.
    pub fn moving_bounds(&self) -> Area {
        let period = self.period() as i64;
        let phases = (0..).zip(&self.phases).filter(|(_, cells)| !cells.is_empty());
        let rectangles = phases.map(|(time, cells)| {
            shape::bounds(cells).shifted(-time * self.dx / period, -time * self.dy / period)
        });
        // The divisions above were rounded.
        rectangles.reduce(|all, one| all.hull(&one)).expect("an object has cells").grown(self.moves().into())
    }

    /// The shortest code over all phases and orientations, and of those the first in ASCII order.
    pub fn apgcode(&self, facts: &RuleFacts) -> String {
        let (kind, number) = kind_in_a_code(self.period() as u64, self.moves(), self.phases[0].len().into());
        // A turn of hexagons changes the size of the rectangle around them, which must not change the code.
        let side = |orientation: &Orientation| {
            let moving_bounds = self.oriented(*orientation).moving_bounds();
            moving_bounds.width().max(moving_bounds.height())
        };
        if self.phases.iter().map(Vec::len).sum::<usize>() > MOST_CELLS_IN_ALL_PHASES
            || facts.orientations.iter().all(|orientation| side(orientation) > LONGEST_SIDE)
        {
            return format!("ov_{kind}{number}");
        }
        let phases = self.phases.iter().step_by(facts.parity_period).map(Vec::as_slice);
        format!("x{kind}{number}_{}", shape::canonical_code(phases, &facts.orientations))
    }

    /// As [`Self::apgcode`], but of only those phases that are within Catagolue's limits. With none it is an `ov_` code.
    pub fn catagolues_code(&self, facts: &RuleFacts) -> String {
        let (kind, number) = kind_in_a_code(self.period() as u64, self.moves(), self.phases[0].len().into());
        let fits = |cells: &&Vec<Cell>| {
            // A character of a code holds five cells at most.
            cells.len() <= 5 * CATAGOLUES_LENGTH
                && facts
                    .orientations
                    .iter()
                    .any(|one| fits_catagolue(shape::bounds(&one.apply_to_all(cells))))
        };
        let phases = Vec::from_iter(self.phases.iter().step_by(facts.parity_period).filter(fits));
        if !phases.is_empty() {
            let code = shape::canonical_code(phases.into_iter().map(Vec::as_slice), &facts.orientations);
            if code.len() <= CATAGOLUES_LENGTH {
                return format!("x{kind}{number}_{code}");
            }
        }
        format!("ov_{kind}{number}")
    }

    /// A phase and an orientation in which the object is the same, whichever it has now.
    pub fn standard_position(&self, facts: &RuleFacts) -> (i64, Orientation) {
        let starts = (0..self.period()).step_by(facts.parity_period);
        let fewest = starts.clone().map(|start| self.phases[start].len()).min();
        let starts = starts.filter(|&start| Some(self.phases[start].len()) == fewest);
        let choices =
            starts.flat_map(|start| facts.orientations.iter().map(move |&orientation| (start, orientation)));
        let code = |&(start, orientation): &(usize, Orientation)| {
            wechsler::encode(self.phases[start].iter().map(|&cell| orientation.apply(cell)))
        };
        let (start, orientation) = choices.min_by_key(code).expect("an object has a phase");
        (start as i64, orientation)
    }

    /// The same object, with the phase that it has at `start` for its first.
    pub fn starting_at(&self, start: i64) -> Self {
        let phases = (start..start + self.period() as i64).map(|time| self.at(time).collect()).collect();
        Self { phases, ..*self }
    }

    /// The same object, turned or mirrored.
    pub fn oriented(&self, orientation: Orientation) -> Self {
        let Cell { x: dx, y: dy, .. } = orientation.apply(Cell { x: self.dx, y: self.dy, state: 1 });
        Self { phases: self.phases.iter().map(|cells| orientation.apply_to_all(cells)).collect(), dx, dy }
    }
}

/// The period of the sorted cells `first` on their own, unless that is over `longest`, or they are given up
/// before they repeat. `is_hopeful` is shown them at each generation. They start at an even one if that matters.
pub(super) fn period_alone(
    first: &[Cell],
    longest: usize,
    mut is_hopeful: impl FnMut(usize, &Tiled) -> bool,
    setting: &Setting,
    stop: Stop<'_>,
) -> Result<Option<usize>> {
    check_room(first.len())?;
    let (mut tiled, mut population) = (Tiled::new(&shape::to_cells(first), setting, stop)?, first.len());
    for generation in 1..=longest {
        stop.check()?;
        tiled.step(setting, (generation - 1) % 2, 1)?;
        let (births, deaths) = tiled.turnover();
        population = population + births - deaths;
        if !is_hopeful(generation, &tiled) {
            break;
        }
        let is_unchanged = births + deaths == 0 && tiled.changed_cells() == 0;
        let is_comparable = generation.is_multiple_of(2) || !setting.plan.alternates();
        let may_repeat = is_comparable && population == first.len();
        if may_repeat && shape::displacement(first, &sorted_cells(&tiled)).is_some() {
            return Ok(Some(generation));
        }
        if is_comparable && (population == 0 || is_unchanged && !setting.plan.alternates()) {
            break;
        }
    }
    Ok(None)
}

pub(super) fn sorted_cells(tiled: &Tiled) -> Vec<Cell> {
    let mut cells = Vec::new();
    tiled.for_each_cell(|x, y, state| cells.push(Cell { x, y, state }));
    cells.sort_unstable();
    cells
}

/// The letter and the number in an object's code.
pub(super) fn kind_in_a_code(period: u64, moves: bool, population: crate::Int) -> (char, crate::Int) {
    match (moves, period) {
        (true, _) => ('q', period.into()),
        (false, 1) => ('s', population),
        (false, _) => ('p', period.into()),
    }
}
