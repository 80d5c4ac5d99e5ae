//! Going through the cells of a view in order, a block at a time.
#![allow(unsafe_code)]

use std::fmt::Display;
use std::mem::MaybeUninit;
use std::ops::Range;

use super::vectors::{BLOCK_BYTES, Values};
use super::view::{ArrayView, Axis};
use crate::basics::Error;
use crate::reference;
use crate::simd::{InstructionSet, Task, Vector, prefetch_at};

/// An array of more bytes than this is taken to be outside the caches. To ask for its memory so far ahead then saves a
/// fifth of the time, where on a smaller one it would add a tenth.
const CACHED_BYTES: usize = 6 << 20;
const AHEAD: usize = 4096;

impl ArrayView<'_> {
    /// Its cells by rows, or by columns if it `is_sideways`.
    #[inline(always)]
    pub(super) fn runs(&self, is_sideways: bool) -> Runs<'_> {
        let inner = if is_sideways { [self.rows, self.columns] } else { [self.columns, self.rows] };
        let (mut run, mut outer) = (Axis { length: 1, stride: self.element.size() as isize }, Vec::new());
        for &axis in inner.iter().chain(self.leading.iter().rev()).filter(|axis| axis.length != 1) {
            let finer = outer.last_mut().unwrap_or(&mut run);
            if finer.length == 1 {
                *finer = axis;
            } else if finer.stride.checked_mul(finer.length as isize) == Some(axis.stride) {
                finer.length = finer.length.saturating_mul(axis.length);
            } else {
                outer.push(axis);
            }
        }
        Runs { view: self, len: self.len(), run, outer }
    }

    /// The error for the first cell that is no state, if it is boards of this `shape` that each have so many `states`.
    #[cold]
    pub(crate) fn fault(&self, shape: [usize; 3], states: impl Fn(usize) -> usize) -> Error {
        let (runs, size, mut bytes) = (self.runs(false), self.element.size(), [0; BLOCK_BYTES]);
        for start in (0..runs.len).step_by(BLOCK_BYTES / size) {
            let block = start..runs.len.min(start + BLOCK_BYTES / size);
            // SAFETY: the bytes have room for a block.
            unsafe { runs.copy(block.clone(), bytes.as_mut_ptr(), Direction::Out, InstructionSet::detect()) };
            for (index, bytes) in block.zip(bytes.chunks_exact(size)) {
                let value = self.element.decode(bytes);
                // These two are states of every rule. They are tested at once, since a branch on each would be a guess.
                if (value == 0.0) | (value == 1.0) {
                    continue;
                }
                let states = states(index / (shape[1] * shape[2]));
                if f64::from(value as u8) != value || value as usize >= states {
                    return not_a_state(shape, index, self.element.describe(bytes), states);
                }
            }
        }
        Error::invalid("the array changed while it was being read")
    }
}

/// The error for a `value` that is not one of so many `states`, at this `index` among all the cells of some boards.
pub(crate) fn not_a_state(
    [count, width, height]: [usize; 3],
    index: usize,
    value: impl Display,
    states: usize,
) -> Error {
    let (rows, column) = (index / width.max(1), index % width.max(1));
    let (board, row) = (rows / height.max(1), rows % height.max(1));
    let error = match states {
        2 => reference::not_a_cell(row, column, value),
        _ => Error::invalid(format!(
            "row {row}, column {column} (counting from 0): {value} is not a state from 0 to {}",
            states - 1
        )),
    };
    if count > 1 { Error::invalid(format!("board {board}, {error}")) } else { error }.at_cell(row, column)
}

/// A view whose axes have been merged wherever one carries on from another. A *run* is the cells along the finest that is
/// left. Most arrays are one run with no gaps, and are converted where they lie. Any other goes through a copy, a block at
/// a time.
pub(super) struct Runs<'a> {
    view: &'a ArrayView<'a>,
    len: usize,
    run: Axis,
    /// The other axes, finest first.
    outer: Vec<Axis>,
}

#[derive(Clone, Copy)]
enum Direction {
    /// From the array to a copy.
    Out,
    In,
}

impl Runs<'_> {
    /// Packs the `cells`, which start on a word, to the start of the `planes`. Says whether all are states that those can
    /// hold.
    pub fn pack(&self, cells: Range<usize>, planes: &mut [&mut [u64]], instructions: InstructionSet) -> bool {
        let (mut copy, mut next) = (MaybeUninit::<Block>::uninit(), cells.start);
        while next < cells.end {
            let (values, is_a_copy) = self.first_block(next..cells.end, &mut copy);
            // SAFETY: the values are inside the view, or are a copy that is filled first.
            unsafe {
                if is_a_copy {
                    self.copy(next..next + values.count, values.start, Direction::Out, instructions);
                }
                if !values.pack(planes, (next - cells.start) / 64, instructions) {
                    return false;
                }
            }
            next += values.count;
        }
        true
    }

    /// Sets the `cells`, which start on a word, to those at the same place in the `planes`.
    ///
    /// # Safety
    ///
    /// The view is that of an `ArrayViewMut`, and no other call is at work on the same cells.
    pub unsafe fn unpack(&self, cells: Range<usize>, planes: &[&[u64]], instructions: InstructionSet) {
        let (mut copy, mut next) = (MaybeUninit::<Block>::uninit(), cells.start);
        while next < cells.end {
            let (values, is_a_copy) = self.first_block(next..cells.end, &mut copy);
            // SAFETY: the values are inside the view, which may be written, or are a copy.
            unsafe {
                values.unpack(planes, next / 64, instructions);
                if is_a_copy {
                    self.copy(next..next + values.count, values.start, Direction::In, instructions);
                }
            }
            next += values.count;
        }
    }

    /// Where the first of the `cells` are to be converted, and whether that is in the `copy`. Unless they are the last,
    /// they fill whole words.
    #[inline(always)]
    fn first_block(&self, cells: Range<usize>, copy: &mut MaybeUninit<Block>) -> (Values, bool) {
        assert!(cells.end <= self.len);
        let (ArrayView { start, element, .. }, Axis { stride, .. }) = (self.view, self.run);
        let (element, size) = (*element, element.size());
        let count = cells.len().min(BLOCK_BYTES >> size.ilog2());
        if stride == size as isize && self.outer.is_empty() {
            (
                Values { start: start.wrapping_add(cells.start * size), count, element, ahead: self.ahead() },
                false,
            )
        } else {
            (Values { start: copy.as_mut_ptr().cast(), count, element, ahead: 0 }, true)
        }
    }

    #[inline(always)]
    fn ahead(&self) -> usize {
        if self.len.saturating_mul(self.view.element.size()) > CACHED_BYTES { AHEAD } else { 0 }
    }

    /// Copies the cells of a `block` to or from a `copy` that has no gaps.
    ///
    /// # Safety
    ///
    /// The copy has room for them, and what is copied to can be written.
    unsafe fn copy(
        &self,
        block: Range<usize>,
        copy: *mut u8,
        direction: Direction,
        instructions: InstructionSet,
    ) {
        instructions.run(CopyRuns { runs: self, block, copy, direction });
    }

    #[inline(always)]
    fn start_of_run(&self, mut number: usize) -> *mut u8 {
        let Some((coarsest, others)) = self.outer.split_last() else { return self.view.start };
        // The place along each axis is a digit of the number.
        let mut offset = 0;
        for axis in others {
            offset += (number % axis.length) as isize * axis.stride;
            number /= axis.length;
        }
        self.view.start.wrapping_offset(offset + number as isize * coarsest.stride)
    }
}

#[repr(align(64))]
struct Block(#[expect(dead_code, reason = "it is reached through a pointer")] [u8; BLOCK_BYTES]);

/// The work of [`Runs::copy`], with the same promises.
struct CopyRuns<'a> {
    runs: &'a Runs<'a>,
    block: Range<usize>,
    copy: *mut u8,
    direction: Direction,
}

impl Task for CopyRuns<'_> {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(self) {
        let Self { runs, block, copy, direction } = self;
        let (size, Axis { length, stride }, ahead) = (runs.view.element.size(), runs.run, runs.ahead());
        let (mut number, mut along, mut done) = (block.start / length, block.start % length, 0);
        while done < block.len() {
            let count = (length - along).min(block.len() - done);
            let own = (runs.start_of_run(number).wrapping_offset(along as isize * stride), stride);
            let copied = (copy.wrapping_add(done * size), size as isize);
            let (from, to) = match direction {
                Direction::Out => (own, copied),
                Direction::In => (copied, own),
            };
            // SAFETY: the cells are of one run, and the copy has room for them.
            unsafe {
                match size {
                    _ if stride == size as isize => copy_bytes::<V>(
                        from.0,
                        to.0,
                        count * size,
                        (ahead > 0).then(|| own.0.wrapping_add(ahead).cast_const()),
                    ),
                    1 => copy_strided::<u8>(from, to, count),
                    2 => copy_strided::<u16>(from, to, count),
                    4 => copy_strided::<u32>(from, to, count),
                    _ => copy_strided::<u64>(from, to, count),
                }
            }
            (number, along, done) = (number + 1, 0, done + count);
        }
    }
}

/// A row is often so short that to call `memcpy` would take longer than this does. It asks for as many bytes `to_fetch`.
///
/// # Safety
///
/// `count` bytes can be read at the one place, and written at the other.
#[inline(always)]
unsafe fn copy_bytes<V: Vector>(from: *const u8, to: *mut u8, count: usize, to_fetch: Option<*const u8>) {
    // SAFETY: each vector ends within the bytes. The last overlaps the one before.
    unsafe {
        let Some(last) = count.checked_sub(size_of::<V>()) else {
            return from.copy_to_nonoverlapping(to, count);
        };
        for at in (0..last).step_by(size_of::<V>()) {
            to_fetch.inspect(|start| prefetch_at(start.wrapping_add(at)));
            to.add(at).cast::<V>().write_unaligned(from.add(at).cast::<V>().read_unaligned());
        }
        to.add(last).cast::<V>().write_unaligned(from.add(last).cast::<V>().read_unaligned());
    }
}

/// `from` and `to` are each a start and a stride.
///
/// # Safety
///
/// `count` values can be read at the one, and written at the other.
#[inline(never)]
unsafe fn copy_strided<T>(from: (*mut u8, isize), to: (*mut u8, isize), count: usize) {
    for index in 0..count as isize {
        // SAFETY: the caller has promised it.
        unsafe {
            to.0.offset(index * to.1)
                .cast::<T>()
                .write_unaligned(from.0.offset(index * from.1).cast::<T>().read_unaligned())
        };
    }
}
