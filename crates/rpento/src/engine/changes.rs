//! The engine for a rule file under which few cells change at a time, as when a turmite or a worm crawls about.
//!
//! The other engines step a whole tile or leaf for the sake of one cell. This one keeps a byte for each cell of a
//! rectangle around the pattern, and a list of the cells that are about to change. A generation makes those changes,
//! and then looks up only the cells that can see one:
//!
//! ```text
//! # # # # # # #
//! # . . ? . . #      X has just changed, and each ? is looked up
//! # . ? X ? . #      # is the fence. Once it sees a change, the rectangle is made anew.
//! # . . ? . . #
//! # # # # # # #
//! ```

use super::{Setting, Stepper, Turn};
use crate::array::ArrayViewMut;
use crate::basics::{Error, Int, Rect, Result};
use crate::driver::Work;
use crate::driver::costs::Unit;
use crate::kernel::Lookup;
use crate::pattern::{Board, Cells};
use crate::simd::{Task, Vector};
use crate::sys::Buffer;

const ASLEEP: u8 = 0;
const AWAKE: u8 = 1;
const FENCE: u8 = 2;

/// A state, a mark, and at worst a place in both lists, which may be half empty.
const BYTES_PER_CELL: usize = 2 + 2 * (size_of::<u32>() + size_of::<(u32, u8)>());

/// About how many changes are made in one step of a turn.
const BATCH: usize = 256;

/// A cell's *place* is its number in `rect`, row by row.
pub(crate) struct Changes {
    rect: Rect,
    /// A multiple of 64.
    width: usize,
    states: Buffer<u8>,
    marks: Buffer<u8>,
    /// What to add to a cell's place to reach each of the cells that see it.
    neighbours: Vec<isize>,
    awake: Vec<u32>,
    /// The places and new states that make the next generation, unless the fence has been reached.
    pending: Vec<(u32, u8)>,
    has_reached_the_fence: bool,
    work: Work,
}

impl Changes {
    pub fn new(cells: &Cells, setting: &Setting) -> Result<Self> {
        let (rect, lookup) = (Self::rect_for(cells), lookup(setting));
        if rect.area() > (setting.memory / BYTES_PER_CELL).min(u32::MAX as usize) {
            let what = format_args!("a list of changes for {} by {} cells", rect.width, rect.height);
            return Err(Error::over_memory(what, setting.memory));
        }
        let [width, area] = [&rect.width, &rect.area()].map(|count| count.to_length());
        let (mut states, mut marks) = (Buffer::zeroed(area)?, Buffer::zeroed(area)?);
        cells.packed(&rect, setting.rule.states(), Some(1))?.write_to(&mut ArrayViewMut::of(&mut states))?;
        marks[..width].fill(FENCE);
        marks[area - width..].fill(FENCE);
        marks.chunks_mut(width).for_each(|row| (row[0], row[width - 1]) = (FENCE, FENCE));
        let neighbours =
            lookup.offsets().iter().map(|&(dx, dy)| -(dy as isize * width as isize + dx as isize));
        let mut engine = Self {
            rect,
            width,
            states,
            marks,
            neighbours: neighbours.collect(),
            awake: Vec::new(),
            pending: Vec::new(),
            has_reached_the_fence: false,
            work: Work::of(Unit::ListWord, area / 64),
        };
        // Empty space stays empty, so it is as if just the live cells had changed.
        for first in (0..area).step_by(64) {
            let states = &engine.states[first..][..64];
            if states != [0; 64] {
                let live = (first as u32..).zip(states).filter(|(_, state)| **state != 0);
                engine.pending.extend(live.map(|(place, state)| (place, *state)));
            }
        }
        engine.step(lookup);
        Ok(engine)
    }

    /// The rectangle that [`Self::new`] would take. Its margin grows with it, so that it is seldom made anew.
    pub fn rect_for(cells: &Cells) -> Rect {
        let Rect { x, y, width, height } = cells.bounding_box().unwrap_or_else(|| Rect::new(0, 0, 0, 0));
        let (beside, above) = (&width / 4 + 16, &height / 4 + 16);
        Rect::new(x - &beside, y - &above, (width + beside * 2 + 63) / 64 * 64, height + above * 2)
    }

    /// The cells of the rectangle, live or dead.
    pub fn area(&self) -> f64 {
        self.states.len() as f64
    }

    /// The estimated seconds for a generation in which so many cells change.
    pub fn seconds_per_generation(changes: f64, setting: &Setting) -> f64 {
        let lookup = lookup(setting);
        let mut for_one_cell = Work::of(Unit::ListedCell, 1);
        lookup.count_cells(&mut for_one_cell, 1);
        // Changes come in clumps, and so share about half of the cells that see them.
        let woken = changes * lookup.offsets().len() as f64 / 2.0;
        Unit::ListGeneration.seconds(1.0) + woken * for_one_cell.seconds()
    }

    /// Makes the pending changes, and finds the next.
    fn step(&mut self, lookup: &Lookup) {
        for (place, state) in self.pending.drain(..) {
            self.states[place as usize] = state;
            for &offset in &self.neighbours {
                let neighbour = (place as usize).wrapping_add_signed(offset);
                match self.marks[neighbour] {
                    ASLEEP => {
                        self.marks[neighbour] = AWAKE;
                        self.awake.push(neighbour as u32);
                    }
                    FENCE => self.has_reached_the_fence = true,
                    _ => {}
                }
            }
        }
        self.work.add(Unit::ListGeneration, 1);
        self.work.add(Unit::ListedCell, self.awake.len());
        lookup.count_cells(&mut self.work, self.awake.len());
        for place in self.awake.drain(..) {
            self.marks[place as usize] = ASLEEP;
            let state = lookup.next_state(&self.states[place as usize - self.width - 1..], self.width);
            if state != self.states[place as usize] {
                self.pending.push((place, state));
            }
        }
    }

    /// Advances by up to `most` generations, and says by how many.
    fn run_batch(&mut self, setting: &Setting, most: u64) -> Result<u64> {
        if self.has_reached_the_fence {
            // The old rectangle stays until the new one is whole, but its lists are of no more use.
            (self.awake, self.pending) = Default::default();
            let mut larger = Self::new(&self.cells(setting)?, setting)?;
            larger.work += self.work.take();
            *self = larger;
        }
        let (lookup, mut done, mut changes) = (lookup(setting), 0, 0);
        while done < most && changes < BATCH && !self.has_reached_the_fence {
            if self.pending.is_empty() {
                return Ok(most);
            }
            changes += self.pending.len();
            self.step(lookup);
            done += 1;
        }
        Ok(done)
    }
}

fn lookup(setting: &Setting) -> &Lookup {
    setting.plan.lookup().expect("the engine was checked against the rule")
}

impl Stepper for Changes {
    fn advance(&mut self, setting: &Setting, turn: &Turn<'_>) -> Result<Int> {
        turn.repeat(self, |engine, _, most| engine.run_batch(setting, most))
    }

    fn cells(&mut self, setting: &Setting) -> Result<Cells> {
        let board = Board::blank(&self.rect, setting.plan.planes, setting.memory)?;
        self.work.add(Unit::ListWord, self.states.len() / 64);
        setting.plan.instructions.run(Pack { states: &self.states, board }).map(Cells::Board)
    }

    fn work(&mut self) -> &mut Work {
        &mut self.work
    }
}

/// Fills a blank board from a byte for each of its cells.
struct Pack<'a> {
    states: &'a [u8],
    board: Board,
}

impl Task for Pack<'_> {
    type Output = Result<Board>;

    #[inline(always)]
    fn run<V: Vector>(mut self) -> Result<Board> {
        for (digit, plane) in self.board.planes_mut()?.iter_mut().enumerate() {
            for (word, &(mut states)) in plane.rows_mut().flatten().zip(self.states.as_chunks::<64>().0) {
                states.iter_mut().for_each(|state| *state >>= digit);
                *word = V::pack_bytes(&states);
            }
        }
        Ok(self.board)
    }
}
