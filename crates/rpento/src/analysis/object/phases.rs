//! Something that repeats, with all its phases, and its code.

use super::facts::RuleFacts;
use super::meetings::Velocity;
use crate::basics::{Area, Result};
use crate::shape::{self, Cell, Orientation, wechsler};

/// Past these, an object's code gives only its kind, as in `ov_p30`.
const LONGEST_SIDE: i64 = 1000;
pub(crate) const MOST_CELLS_IN_ALL_PHASES: usize = 1_000_000;

/// Catagolue's own limits, which a search keeps to: the cells of a phase's rectangle with a border around it, and
/// the characters of its code after the prefix.
const CATAGOLUES_AREA: i64 = 40_000;
const CATAGOLUES_LENGTH: usize = 1280;

/// Whether a phase that is within these `bounds` is small enough for Catagolue to give it a code.
fn fits_catagolue(bounds: Area) -> bool {
    (bounds.width() + 2).saturating_mul(bounds.height() + 2) <= CATAGOLUES_AREA
}

/// Whether `code` is that of an object that is large enough for Catagolue's limits to matter.
pub(crate) fn is_large(code: &str) -> bool {
    let Some((_, data)) = code.strip_prefix('x').and_then(|rest| rest.split_once('_')) else {
        return code.starts_with("ov_");
    };
    let places = wechsler::decode(data, usize::MAX).unwrap_or_default().into_keys();
    let bounds = places.map(|(x, y)| Area::new(x, y, 1, 1)).reduce(|all, one| all.hull(&one));
    data.len() > CATAGOLUES_LENGTH || !bounds.is_none_or(fits_catagolue)
}

/// Fails if the memory budget has no room to work on an object with so many `cells` in all its phases. Splitting it
/// and finding its code each make a few copies of them.
pub(crate) fn check_room(cells: usize) -> Result<()> {
    crate::sys::budget::check(cells.saturating_mul(3 * size_of::<Cell>()), "a list of an object's cells")
}

pub(crate) struct Object {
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

    pub fn period(&self) -> usize {
        self.phases.len()
    }

    /// The cells in all its phases.
    pub fn size(&self) -> usize {
        self.phases.iter().map(Vec::len).sum()
    }

    pub fn velocity(&self) -> Velocity {
        Velocity { period: self.period(), dx: self.dx, dy: self.dy }
    }

    pub fn moves(&self) -> bool {
        (self.dx, self.dy) != (0, 0)
    }

    /// The cells `time` generations after the first phase, or before it, as if nothing had ever disturbed them.
    pub fn at(&self, time: i64) -> impl ExactSizeIterator<Item = Cell> + Clone {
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
        if self.size() > MOST_CELLS_IN_ALL_PHASES
            || facts.orientations.iter().all(|orientation| side(orientation) > LONGEST_SIDE)
        {
            return format!("ov_{kind}{number}");
        }
        let phases = self.phases.iter().step_by(facts.parity_period).map(Vec::as_slice);
        format!("x{kind}{number}_{}", shape::canonical_code(phases, &facts.orientations, &facts.rule))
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
            let code = shape::canonical_code(
                phases.into_iter().map(Vec::as_slice),
                &facts.orientations,
                &facts.rule,
            );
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
            wechsler::encode(self.phases[start].iter().map(|&cell| orientation.apply(cell)), &facts.rule)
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

/// The letter and the number in an object's code.
pub(crate) fn kind_in_a_code(period: u64, moves: bool, population: crate::Int) -> (char, crate::Int) {
    match (moves, period) {
        (true, _) => ('q', period.into()),
        (false, 1) => ('s', population),
        (false, _) => ('p', period.into()),
    }
}
