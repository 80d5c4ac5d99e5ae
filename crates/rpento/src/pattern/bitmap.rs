//! A rectangle of bits, row by row.

use crate::basics::{Area, Error, Result, bits};
use crate::simd::{InstructionSet, Task, Vector};
use crate::sys::Buffer;

/// Cell `(x, y)` is bit `y * stride + x`. Any bits between the rows and after the last one are 0.
pub(crate) struct Bitmap {
    width: usize,
    height: usize,
    stride: usize,
    words: Buffer<u64>,
}

impl Bitmap {
    /// Rows start on a word if that wastes little. Narrow rows follow each other with no gap.
    pub fn new(width: usize, height: usize) -> Result<Self> {
        Self::with_stride(width, height, Self::natural_stride(width), Buffer::zeroed)
    }

    /// Rows start on a word, whatever that wastes.
    pub fn aligned(width: usize, height: usize) -> Result<Self> {
        Self::with_stride(width, height, width.next_multiple_of(64), Buffer::zeroed)
    }

    /// Takes `words` whose rows are [`Self::natural_stride`] apart.
    pub fn from_words(width: usize, height: usize, mut words: Buffer<u64>) -> Result<Self> {
        Self::with_stride(width, height, Self::natural_stride(width), |len| words.resize(len).map(|()| words))
    }

    /// Copies rows that follow each other with no gap, from the bit `start` of `words`.
    pub fn from_bits(width: usize, height: usize, words: &[u64], start: usize) -> Result<Self> {
        let mut bitmap = Self::new(width, height)?;
        copy_rows((&mut bitmap.words, 0, bitmap.stride), (words, start, width), width, height);
        Ok(bitmap)
    }

    /// Cuts a bitmap of one row into rows of this `width`.
    pub fn folded(&self, width: usize, height: usize) -> Result<Self> {
        Self::from_bits(width, height, &self.words, 0)
    }

    pub fn natural_stride(width: usize) -> usize {
        if width < 2048 { width } else { width.next_multiple_of(64) }
    }

    fn with_stride(
        width: usize,
        height: usize,
        stride: usize,
        allocate: impl FnOnce(usize) -> Result<Buffer<u64>>,
    ) -> Result<Self> {
        let bits = stride
            .checked_mul(height)
            .ok_or_else(|| Error::too_large(format!("the board has over 2^{} cells", usize::BITS)))?;
        Ok(Self { width, height, stride, words: allocate(bits.div_ceil(64))? })
    }

    pub fn try_clone(&self) -> Result<Self> {
        let mut words = Buffer::zeroed(self.words.len())?;
        words.copy_from_slice(&self.words);
        Ok(Self { words, ..*self })
    }

    pub fn width(&self) -> usize {
        self.width
    }

    pub fn height(&self) -> usize {
        self.height
    }

    pub fn area(&self) -> Area {
        Area::new(0, 0, self.width as i64, self.height as i64)
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.words[..])
    }

    pub fn as_bytes_mut(&mut self) -> &mut [u8] {
        bytemuck::cast_slice_mut(&mut self.words)
    }

    pub fn is_aligned(&self) -> bool {
        self.stride.is_multiple_of(64)
    }

    /// The rows of an aligned bitmap.
    pub fn rows_mut(&mut self) -> impl Iterator<Item = &mut [u64]> {
        assert!(self.is_aligned());
        self.words.chunks_exact_mut((self.stride / 64).max(1))
    }

    /// 64 cells of row `y` from column `x`, which is inside. Those past the row's end are 0.
    #[inline(always)]
    pub fn read(&self, x: usize, y: usize) -> u64 {
        bits::read(&self.words, y * self.stride + x) & bits::low_mask(self.width - x)
    }

    /// Replaces up to `count` cells from `(x, y)`, stopping at the row's end.
    #[inline(always)]
    pub fn write(&mut self, x: usize, y: usize, count: usize, cells: u64) {
        bits::write(&mut self.words, y * self.stride + x, count.min(self.width - x), cells);
    }

    /// Sets the cells from `(x, y)` whose bits are set in `cells`. They must all be inside.
    #[inline(always)]
    pub fn add(&mut self, x: usize, y: usize, cells: u64) {
        let start = y * self.stride + x;
        let spread = u128::from(cells) << (start % 64);
        self.words[start / 64] |= spread as u64;
        if let Some(next) = self.words.get_mut(start / 64 + 1) {
            *next |= (spread >> 64) as u64;
        }
    }

    /// Copies row `y` to bit `start` of `words`.
    #[inline(always)]
    pub fn copy_row_to(&self, y: usize, words: &mut [u64], start: usize) {
        bits::copy(words, start, &self.words, y * self.stride, self.width);
    }

    /// Replaces the cells from `(x, y)` with `words`, stopping at the row's end.
    #[inline(always)]
    pub fn write_words(&mut self, x: usize, y: usize, words: &[u64]) {
        bits::copy(&mut self.words, y * self.stride + x, words, 0, (64 * words.len()).min(self.width - x));
    }

    /// Copies `area` of `source` so that its top-left cell lands on `(x, y)`.
    pub fn paste(&mut self, source: &Self, area: Area, (x, y): (i64, i64)) {
        source.copy_to(area, &mut self.words, y as usize * self.stride + x as usize, self.stride);
    }

    /// Copies `area` to the bit `start` of `words`, in which the rows are `stride` bits apart.
    pub fn copy_to(&self, area: Area, words: &mut [u64], start: usize, stride: usize) {
        let from = (&self.words[..], area.top as usize * self.stride + area.left as usize, self.stride);
        copy_rows((words, start, stride), from, area.width() as usize, area.height() as usize);
    }

    pub fn population(&self) -> u64 {
        struct Count<'a>(&'a [u64]);
        impl Task for Count<'_> {
            type Output = u64;
            #[inline(always)]
            fn run<V: Vector>(self) -> u64 {
                let mut total = 0;
                for word in self.0 {
                    total += u64::from(word.count_ones());
                }
                total
            }
        }
        InstructionSet::detect().run(Count(&self.words))
    }

    pub fn bounding_box(&self) -> Option<Area> {
        let first = self.words.iter().position(|&word| word != 0)?;
        let last = self.words.iter().rposition(|&word| word != 0)?;
        let top = (64 * first + self.words[first].trailing_zeros() as usize) / self.stride;
        let bottom = (64 * last + self.words[last].ilog2() as usize) / self.stride + 1;
        // Each row is searched only outside what the rows before it have covered.
        let (mut left, mut right) = (self.width, 0);
        for y in top..bottom {
            let occupied =
                |word: usize| Some((64 * word, self.read(64 * word, y))).filter(|&(_, cells)| cells != 0);
            if let Some((x, cells)) = (0..left.div_ceil(64)).find_map(occupied) {
                left = left.min(x + cells.trailing_zeros() as usize);
            }
            if let Some((x, cells)) = (right / 64..self.width.div_ceil(64)).rev().find_map(occupied) {
                right = right.max(x + cells.ilog2() as usize + 1);
            }
            if (left, right) == (0, self.width) {
                break;
            }
        }
        Some(Area { left: left as i64, top: top as i64, right: right as i64, bottom: bottom as i64 })
    }

    /// Whether two bitmaps of one size have the same cells.
    pub fn same_cells(&self, other: &Self) -> bool {
        if self.stride == other.stride {
            return self.words[..] == other.words[..];
        }
        (0..self.height).all(|y| (0..self.width).step_by(64).all(|x| self.read(x, y) == other.read(x, y)))
    }

    /// A copy with x and y exchanged.
    pub fn transposed(&self) -> Result<Self> {
        let mut result = Self::new(self.height, self.width)?;
        self.transpose_rows(0..self.height, &mut result);
        Ok(result)
    }

    /// An aligned bitmap with x and y exchanged. A tall bitmap gives its memory back as it goes, so the two
    /// are never both whole. On failure it is unchanged.
    pub fn transpose(&mut self) -> Result<()> {
        let stride = self.height.next_multiple_of(64);
        let mut result = Self::with_stride(self.height, self.width, stride, Buffer::with_small_pages)?;
        let band = ((32 << 20) / self.stride.max(1)).next_multiple_of(64).max(64);
        for top in (0..self.height).step_by(band).rev() {
            self.transpose_rows(top..self.height.min(top + band), &mut result);
            // Failing to shrink costs only memory.
            let _ = self.words.resize(top * self.stride / 64);
        }
        *self = result;
        Ok(())
    }

    fn transpose_rows(&self, rows: std::ops::Range<usize>, result: &mut Self) {
        if self.stride == 1 {
            return bits::copy(&mut result.words, rows.start, &self.words, rows.start, rows.len());
        }
        for top in rows.step_by(64) {
            for left in (0..self.width).step_by(64) {
                let mut square = [0; 64];
                for (y, row) in (top..self.height).zip(&mut square) {
                    *row = self.read(left, y);
                }
                bits::transpose(&mut square);
                for (x, column) in (left..self.width).zip(square) {
                    result.write(top, x, 64, column);
                }
            }
        }
    }
}

/// Each side is some words, the bit at which its first row starts, and the bits from one row to the next.
fn copy_rows(to: (&mut [u64], usize, usize), from: (&[u64], usize, usize), width: usize, height: usize) {
    struct CopyRows<'a>((&'a mut [u64], usize, usize), (&'a [u64], usize, usize), usize, usize);
    impl Task for CopyRows<'_> {
        type Output = ();
        #[inline(always)]
        fn run<V: Vector>(self) {
            let Self((to, to_start, to_stride), (from, from_start, from_stride), width, height) = self;
            for y in 0..height {
                bits::copy(to, to_start + y * to_stride, from, from_start + y * from_stride, width);
            }
        }
    }
    // Rows with no gaps between them are one long row.
    let (width, height) =
        if (to.2, from.2) == (width, width) { (width * height, 1) } else { (width, height) };
    InstructionSet::detect().run(CopyRows(to, from, width, height));
}
