//! Bit-slicing across boards: many small boards at once, one to each bit of a vector.
//!
//! ```text
//!                  bit 0     bit 1     bit 2
//! cell (x, y)      board 0   board 1   board 2  ..
//! cell (x + 1, y)  board 0   board 1   board 2  ..
//! ```
//!
//! A cell's neighbours are then whole vectors, so nothing is shifted, no bit is wasted on a halo, and each board
//! can have a B/S rule of its own.

use super::circuit::{Circuit, Life, Polynomial, Trio};
use super::step::count_circuit;
use crate::costs::Unit;
use crate::error::Result;
use crate::rule::Counts;
use crate::simd::{InstructionSet, Task, Vector};
use crate::sys::Buffer;
use crate::work::Work;

pub(crate) struct Sliced {
    /// A vector for each cell, with a border of one cell all round.
    cells: Buffer<u64>,
    width: usize,
    height: usize,
    /// One for each board.
    rules: Vec<Counts>,
    wraps: bool,
    instructions: InstructionSet,
}

impl Sliced {
    /// `boards` are 0s and 1s, one board after another. There is a rule for each, and no more than a vector has bits.
    pub fn new(
        boards: &[u8],
        width: usize,
        height: usize,
        rules: Vec<Counts>,
        wraps: bool,
        instructions: InstructionSet,
    ) -> Result<Self> {
        let cells = Buffer::zeroed((width + 2) * (height + 2) * instructions.bits() / 64)?;
        let mut sliced = Self { cells, width, height, rules, wraps, instructions };
        let mut bytes = vec![0; width * height];
        for (index, eight) in boards.chunks(8 * width * height).enumerate() {
            bytes.fill(0);
            for board in eight.chunks(width * height).rev() {
                bytes.iter_mut().zip(board).for_each(|(byte, cell)| *byte = *byte << 1 | cell);
            }
            sliced.visit_bytes(index, &mut bytes, |inside, outside| *inside = *outside);
        }
        Ok(sliced)
    }

    /// The reverse of [`Self::new`].
    pub fn write_to(mut self, boards: &mut [u8]) {
        let mut bytes = vec![0; self.width * self.height];
        for (index, eight) in boards.chunks_mut(8 * bytes.len()).enumerate() {
            self.visit_bytes(index, &mut bytes, |inside, outside| *outside = *inside);
            for (bit, board) in eight.chunks_mut(bytes.len()).enumerate() {
                board.iter_mut().zip(&bytes).for_each(|(cell, byte)| *cell = byte >> bit & 1);
            }
        }
    }

    /// Pairs byte `index` of each cell's vector with that cell's place in `bytes`.
    fn visit_bytes(&mut self, index: usize, bytes: &mut [u8], visit: impl Fn(&mut u8, &mut u8)) {
        let size = self.instructions.bits() / 8;
        let index = if cfg!(target_endian = "big") { index ^ 7 } else { index };
        let rows = bytemuck::cast_slice_mut::<_, u8>(&mut self.cells)
            .chunks_exact_mut((self.width + 2) * size)
            .skip(1);
        for (row, bytes) in rows.zip(bytes.chunks_exact_mut(self.width)) {
            row[size..]
                .chunks_exact_mut(size)
                .zip(bytes)
                .for_each(|(vector, byte)| visit(&mut vector[index], byte));
        }
    }

    /// The work of one generation.
    pub fn work_per_generation(&self) -> Work {
        let (mut work, lanes) = (Work::default(), self.instructions.bits() / 64);
        let costliest = self.rules.iter().copied().find(|&rule| rule != Counts::LIFE).unwrap_or(Counts::LIFE);
        count_circuit(&mut work, Unit::RowVector, costliest, self.cells.len(), lanes);
        work
    }

    pub fn advance(&mut self, generations: usize) -> Result<()> {
        let spare = Buffer::zeroed(self.cells.len())?;
        self.instructions.run(Advance { sliced: self, spare, generations });
        Ok(())
    }
}

struct Advance<'a> {
    sliced: &'a mut Sliced,
    spare: Buffer<u64>,
    generations: usize,
}

impl Task for Advance<'_> {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(self) {
        if self.sliced.rules.iter().all(|&rule| rule == Counts::LIFE) {
            self.with::<V>(Life);
        } else {
            let circuit = Polynomial::for_each_bit(&self.sliced.rules);
            self.with::<V>(circuit);
        }
    }
}

impl Advance<'_> {
    #[inline(always)]
    fn with<V: Vector>(mut self, circuit: impl Circuit<V>) {
        let Sliced { cells, width, height, wraps, .. } = self.sliced;
        let (width, height, stride) = (*width, *height, (*width + 2) * V::LANES);
        for _ in 0..self.generations {
            if *wraps {
                for row in cells.chunks_exact_mut(stride) {
                    V::load(&row[width * V::LANES..]).store(row);
                    V::load(&row[V::LANES..]).store(&mut row[(width + 1) * V::LANES..]);
                }
                cells.copy_within(height * stride..(height + 1) * stride, 0);
                cells.copy_within(stride..2 * stride, (height + 1) * stride);
            }
            // Walks along each row, with the sums of the two columns before still in registers.
            for (y, next) in self.spare.chunks_exact_mut(stride).skip(1).take(height).enumerate() {
                let rows = [
                    &cells[y * stride..][..stride],
                    &cells[(y + 1) * stride..][..stride],
                    &cells[(y + 2) * stride..][..stride],
                ];
                let (mut first, mut second) = (column::<V>(rows, 0), column::<V>(rows, 1));
                for x in (1..width).step_by(2) {
                    let (third, fourth) = (column(rows, x + 1), column(rows, x + 2));
                    let [left, right] = circuit.next_two([first, second, third, fourth]);
                    left.store(&mut next[x * V::LANES..]);
                    right.store(&mut next[(x + 1) * V::LANES..]);
                    (first, second) = (third, fourth);
                }
                if width % 2 == 1 {
                    circuit
                        .next(second.middle, [first, second, column(rows, width + 1)])
                        .store(&mut next[width * V::LANES..]);
                }
            }
            std::mem::swap(cells, &mut self.spare);
        }
    }
}

#[inline(always)]
fn column<V: Vector>([above, row, below]: [&[u64]; 3], x: usize) -> Trio<V> {
    Trio::new(V::load(&above[x * V::LANES..]), V::load(&row[x * V::LANES..]), V::load(&below[x * V::LANES..]))
}
