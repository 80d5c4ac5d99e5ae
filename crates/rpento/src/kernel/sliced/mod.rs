//! Bit-slicing across boards: many small boards at once, one to each bit of a vector.
//!
//! ```text
//!                  bit 0     bit 1     bit 2
//! cell (x, y)      board 0   board 1   board 2  ..
//! cell (x + 1, y)  board 0   board 1   board 2  ..
//! ```
//!
//! A cell's neighbours are then whole vectors, so nothing is shifted, no bit is wasted on a halo, and each board
//! can have a B/S rule of its own. To any other rule the boards are one [`Block`], whose cells are a vector apart.

mod boards;
mod counting;

use std::ops::Range;
use std::sync::Arc;

pub(crate) use boards::Slots;

use super::block::{Block, RowForm, Spacing};
use super::counts::{Coefficients, CountsCircuit, Life, Polynomial, Trio};
use super::fixed::{hold, unless_fixed};
use super::flat::FlatBoards;
use super::plan::Plan;
use super::statistic::Planes;
use super::step::count_by_hand;
use super::workspace::Workspace;
use crate::basics::{Result, bits};
use crate::driver::Work;
use crate::driver::costs::Unit;
use crate::rule::Counts;
use crate::simd::{InstructionSet, Task, Vector};
use crate::sys::Buffer;

pub(crate) enum SlicedRules {
    /// One for each slot.
    OneForEach(Vec<Counts>),
    /// It must [take any spacing](Plan::takes_any_spacing).
    Shared(Arc<Plan>),
}

pub(crate) struct Sliced {
    /// In each plane, a vector for each cell, with a border of one cell all round.
    cells: Buffer<u64>,
    /// Room for another generation, once that is needed. After [`Self::step_keeping_the_last`] it has the one before.
    last: Buffer<u64>,
    /// One more plane, of the cells that keep their state, if any do.
    fixed: Option<Buffer<u64>>,
    width: usize,
    height: usize,
    planes: usize,
    rules: SlicedRules,
    /// Those of the rules, if each board has its own.
    coefficients: Coefficients,
    wraps: bool,
    instructions: InstructionSet,
    /// For a shared plan, and for counting.
    workspace: Option<Workspace>,
    scratch: [Vec<u64>; 2],
}

impl Sliced {
    /// Takes the `boards` that have these `numbers`, which are no more than a vector has bits. The other slots are empty.
    pub fn new(
        boards: &FlatBoards,
        numbers: Range<usize>,
        rules: SlicedRules,
        wraps: bool,
        instructions: InstructionSet,
    ) -> Result<Self> {
        let FlatBoards { width, height, .. } = *boards;
        let planes = if let SlicedRules::Shared(plan) = &rules { plan.planes } else { 1 };
        let cells =
            Buffer::zeroed(planes * (width + 2) * (height + 2) * instructions.bits() / 64 + Block::SLACK)?;
        let mut coefficients = Coefficients::default();
        if let SlicedRules::OneForEach(rules) = &rules {
            coefficients = Coefficients::of(rules);
        }
        let (last, workspace, scratch) = (Buffer::zeroed(0)?, None, Default::default());
        let slice =
            |mask| Self::new(mask, numbers.clone(), SlicedRules::OneForEach(Vec::new()), wraps, instructions);
        let fixed = boards.fixed.as_deref().map(slice).transpose()?.map(|mask| mask.cells);
        let mut sliced = Self {
            cells,
            last,
            fixed,
            width,
            height,
            planes,
            rules,
            coefficients,
            wraps,
            instructions,
            workspace,
            scratch,
        };
        instructions.run(Slice { sliced: &mut sliced, boards, numbers });
        Ok(sliced)
    }

    /// The boards in the first `count` slots.
    pub fn to_flat(&self, count: usize) -> Result<FlatBoards> {
        let mut boards = FlatBoards::new(count, self.width, self.height, self.planes)?;
        self.instructions.run(Unslice { sliced: self, boards: &mut boards });
        Ok(boards)
    }

    fn row_words(&self) -> usize {
        (self.width + 2) * self.instructions.bits() / 64
    }

    fn plane_words(&self) -> usize {
        self.row_words() * (self.height + 2)
    }

    /// Where the vector of each cell of a board starts, in the first plane.
    fn places(&self) -> Vec<usize> {
        let (lanes, row_words) = (self.instructions.bits() / 64, self.row_words());
        Vec::from_iter(
            (1..=self.height).flat_map(|y| (1..=self.width).map(move |x| y * row_words + x * lanes)),
        )
    }

    /// The estimated seconds for one generation.
    pub fn seconds_per_generation(&self) -> f64 {
        match &self.rules {
            SlicedRules::Shared(plan) => self.plane_words() as f64 * plan.seconds_per_word,
            SlicedRules::OneForEach(rules) => {
                let (mut work, lanes) = (Work::default(), self.instructions.bits() / 64);
                let costliest =
                    rules.iter().copied().find(|&rule| rule != Counts::LIFE).unwrap_or(Counts::LIFE);
                count_by_hand(&mut work, Unit::RowVector, costliest, self.plane_words(), lanes);
                work.seconds()
            }
        }
    }

    pub fn advance(&mut self, generations: usize) -> Result<()> {
        if self.fixed.is_some() && matches!(self.rules, SlicedRules::Shared(_)) {
            return (0..generations).try_for_each(|_| self.step_keeping_the_last());
        }
        self.instructions.run(SlicedAdvance { sliced: self, generations })
    }

    /// Advances by one generation, and keeps the one before.
    pub fn step_keeping_the_last(&mut self) -> Result<()> {
        // A B/S rule goes from one buffer to the other, and so keeps it anyway. It holds its own fixed cells too.
        if let SlicedRules::OneForEach(_) = self.rules {
            return self.advance(1);
        }
        self.last.resize(self.cells.len())?;
        self.last.copy_from_slice(&self.cells);
        self.instructions.run(SlicedAdvance { sliced: self, generations: 1 })?;
        self.hold_the_fixed();
        Ok(())
    }

    /// Gives the fixed cells back the states that they had before the last step.
    fn hold_the_fixed(&mut self) {
        let Some(fixed) = &self.fixed else { return };
        let plane_words = self.plane_words();
        for (cells, last) in
            self.cells.chunks_exact_mut(plane_words).zip(self.last.chunks(plane_words)).take(self.planes)
        {
            hold(cells, last, fixed, self.instructions);
        }
    }

    /// The cells now, and before [`Self::step_keeping_the_last`].
    pub fn generations(&self) -> [Planes<'_>; 2] {
        [&self.cells, &self.last].map(|words| Planes {
            words,
            count: self.planes,
            stride: self.plane_words(),
        })
    }

    /// The first `count` boards of a `plane` that is laid out as its own are. Its cells are lost.
    pub fn unslice(&mut self, plane: &[u64], count: usize) -> Result<FlatBoards> {
        self.cells[..plane.len()].copy_from_slice(plane);
        self.planes = 1;
        self.to_flat(count)
    }
}

/// Slicing is a transposition: 64 cells of each of 64 boards become 64 boards of each of 64 cells.
struct Slice<'a> {
    sliced: &'a mut Sliced,
    boards: &'a FlatBoards,
    numbers: Range<usize>,
}

impl Task for Slice<'_> {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(self) {
        let Self { sliced, boards, numbers } = self;
        let (all_places, plane_words) = (sliced.places(), sliced.plane_words());
        for plane in 0..sliced.planes {
            let (from, to) = (boards.plane(plane), &mut sliced.cells[plane * plane_words..]);
            for (first_cell, places) in (0..).step_by(64).zip(all_places.chunks(64)) {
                for (lane, first_board) in numbers.clone().step_by(64).enumerate() {
                    let mut square = [0; 64];
                    for (word, board) in square.iter_mut().zip(first_board..numbers.end) {
                        *word = bits::read(from, board * all_places.len() + first_cell);
                    }
                    bits::transpose(&mut square);
                    places.iter().zip(&square).for_each(|(place, &word)| to[place + lane] = word);
                }
            }
        }
    }
}

struct Unslice<'a> {
    sliced: &'a Sliced,
    boards: &'a mut FlatBoards,
}

impl Task for Unslice<'_> {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(self) {
        let Self { sliced, boards } = self;
        let (all_places, plane_words, count) = (sliced.places(), sliced.plane_words(), boards.count);
        for plane in 0..sliced.planes {
            let (from, to) = (&sliced.cells[plane * plane_words..], boards.plane_mut(plane));
            for (first_cell, places) in (0..).step_by(64).zip(all_places.chunks(64)) {
                for (lane, first_board) in (0..count).step_by(64).enumerate() {
                    let mut square = [0; 64];
                    square.iter_mut().zip(places).for_each(|(word, place)| *word = from[place + lane]);
                    bits::transpose(&mut square);
                    for (&word, board) in square.iter().zip(first_board..count) {
                        bits::write(to, board * all_places.len() + first_cell, places.len(), word);
                    }
                }
            }
        }
    }
}

struct SlicedAdvance<'a> {
    sliced: &'a mut Sliced,
    generations: usize,
}

impl Task for SlicedAdvance<'_> {
    type Output = Result<()>;

    #[inline(always)]
    fn run<V: Vector>(self) -> Result<()> {
        match &self.sliced.rules {
            SlicedRules::OneForEach(rules) if rules.iter().all(|&rule| rule == Counts::LIFE) => {
                self.by_hand::<V>(Life)
            }
            SlicedRules::OneForEach(_) => {
                let circuit = Polynomial::for_each_bit(&self.sliced.coefficients);
                self.by_hand::<V>(circuit)
            }
            SlicedRules::Shared(plan) => {
                let plan = plan.clone();
                self.step_as_a_block::<V>(&plan)
            }
        }
    }
}

/// Gives the border of one `plane` the cells of the opposite edge.
#[inline(always)]
fn wrap<V: Vector>(plane: &mut [u64], width: usize, height: usize) {
    let stride = (width + 2) * V::LANES;
    for row in plane.chunks_exact_mut(stride).take(height + 1) {
        V::load(&row[width * V::LANES..]).store(row);
        V::load(&row[V::LANES..]).store(&mut row[(width + 1) * V::LANES..]);
    }
    plane.copy_within(height * stride..(height + 1) * stride, 0);
    plane.copy_within(stride..2 * stride, (height + 1) * stride);
}

impl SlicedAdvance<'_> {
    #[inline(always)]
    fn step_as_a_block<V: Vector>(self, plan: &Plan) -> Result<()> {
        let (stride, plane_words) = (self.sliced.row_words(), self.sliced.plane_words());
        let Sliced { ref mut cells, ref mut workspace, width, height, wraps, .. } = *self.sliced;
        let workspace = match workspace {
            Some(workspace) => workspace,
            None => workspace.insert(plan.workspace(0, 0)?),
        };
        let form = RowForm { spacing: Spacing::Sliced, ring_words: None };
        for _ in 0..self.generations {
            if wraps {
                cells
                    .chunks_exact_mut(plane_words)
                    .take(plan.planes)
                    .for_each(|plane| wrap::<V>(plane, width, height));
            }
            plan.step_block(
                0,
                &mut Block { words: cells, row_bits: 64 * stride, plane_words, form },
                0..height,
                workspace,
            );
            // The cells have drifted up and to the left, over the border. They are moved back, and it is cleared.
            for plane in cells.chunks_exact_mut(plane_words).take(plan.planes) {
                plane.copy_within(..height * stride - 2 * V::LANES, stride + V::LANES);
                plane[..stride].fill(0);
                for row in plane.chunks_exact_mut(stride) {
                    V::splat(0).store(row);
                    V::splat(0).store(&mut row[stride - V::LANES..]);
                }
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn by_hand<V: Vector>(self, circuit: impl CountsCircuit<V>) -> Result<()> {
        let Sliced { ref mut cells, last: ref mut spare, ref fixed, width, height, wraps, .. } = *self.sliced;
        if spare.len() != cells.len() {
            *spare = Buffer::zeroed(cells.len())?;
        }
        let stride = (width + 2) * V::LANES;
        for _ in 0..self.generations {
            if wraps {
                wrap::<V>(cells, width, height);
            }
            // Walks along each row, with the sums of the two columns before still in registers.
            for (y, next) in spare.chunks_exact_mut(stride).skip(1).take(height).enumerate() {
                let rows = [
                    &cells[y * stride..][..stride],
                    &cells[(y + 1) * stride..][..stride],
                    &cells[(y + 2) * stride..][..stride],
                ];
                let fixed = fixed.as_ref().map(|fixed| &fixed[(y + 1) * stride..][..stride]);
                let (mut first, mut second) = (column::<V>(rows, 0), column::<V>(rows, 1));
                for x in (1..width).step_by(2) {
                    let (third, fourth) = (column(rows, x + 1), column(rows, x + 2));
                    let [left, right] = circuit.next_two([first, second, third, fourth]);
                    unless_fixed(left, second.middle, fixed, x * V::LANES).store(&mut next[x * V::LANES..]);
                    unless_fixed(right, third.middle, fixed, (x + 1) * V::LANES)
                        .store(&mut next[(x + 1) * V::LANES..]);
                    (first, second) = (third, fourth);
                }
                if width % 2 == 1 {
                    let last = circuit.next(second.middle, [first, second, column(rows, width + 1)]);
                    unless_fixed(last, second.middle, fixed, width * V::LANES)
                        .store(&mut next[width * V::LANES..]);
                }
            }
            std::mem::swap(cells, spare);
        }
        Ok(())
    }
}

#[inline(always)]
fn column<V: Vector>([above, row, below]: [&[u64]; 3], x: usize) -> Trio<V> {
    Trio::new(V::load(&above[x * V::LANES..]), V::load(&row[x * V::LANES..]), V::load(&below[x * V::LANES..]))
}
