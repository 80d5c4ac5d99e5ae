//! Cells as packed rows.

use std::ops::Range;
use std::sync::Arc;

use super::Bitmap;
use crate::basics::random::random;
use crate::basics::{Area, Error, Int, Rect, Result};
use crate::kernel::FlatBoards;

/// A bitmap for each plane, placed on the grid. Clones share the bitmaps until one of them is changed.
#[derive(Clone)]
pub(crate) struct Board {
    planes: Arc<Vec<Bitmap>>,
    pub x: Int,
    pub y: Int,
}

impl Board {
    /// `planes` are one or more bitmaps of one size. The top-left cell is (0, 0).
    pub fn new(planes: Vec<Bitmap>) -> Self {
        Self { planes: Arc::new(planes), x: Int::ZERO, y: Int::ZERO }
    }

    /// The same, with its top-left cell at `(x, y)`.
    pub fn at(self, x: Int, y: Int) -> Self {
        Self { x, y, ..self }
    }

    /// An empty board that covers `rect`, unless it would take more than `memory` bytes.
    pub fn blank(rect: &Rect, planes: usize, memory: usize) -> Result<Self> {
        let fits = Self::bytes_for(rect, planes) <= memory;
        let side = |side: &Int| usize::try_from(side.to_i64()?).ok();
        let Some((width, height)) = side(&rect.width).zip(side(&rect.height)).filter(|_| fits) else {
            return Err(Error::over_memory(
                format_args!("a board of {} by {} cells", rect.width, rect.height),
                memory,
            ));
        };
        let planes = (0..planes).map(|_| Bitmap::new(width, height)).collect::<Result<_>>()?;
        Ok(Self { planes: Arc::new(planes), x: rect.x.clone(), y: rect.y.clone() })
    }

    /// Those of some flat `boards` that have these `numbers`, one below the other.
    pub fn from_flat(boards: &FlatBoards, numbers: Range<usize>, planes: usize) -> Result<Self> {
        let (height, start) = (numbers.len() * boards.height, numbers.start * boards.area());
        let bitmap = |plane| Bitmap::from_bits(boards.width, height, boards.plane(plane), start);
        Ok(Self::new((0..planes).map(bitmap).collect::<Result<_>>()?))
    }

    pub fn bytes_for(rect: &Rect, planes: usize) -> Int {
        rect.area() * planes / 8
    }

    /// What a reader needs for it, with the rows and the planes rounded up to words.
    pub fn bytes_with_padding(rect: &Rect, planes: usize) -> Int {
        let stride = Bitmap::natural_stride(rect.width.clamp_to(0, (usize::MAX / 4) as i64) as usize);
        (&rect.height * stride + 63) / 64 * 8 * planes
    }

    /// A copy of `area`, counted from the corner, as a board at (0, 0). What lies beyond this one is dead.
    pub fn cut(&self, area: Area) -> Result<Self> {
        let mut copy =
            Self::blank(&Rect::new(0, 0, area.width(), area.height()), self.planes.len(), usize::MAX)?;
        if let Some(shared) = area.intersection(&self.area()) {
            copy.paste(self, shared, (shared.left - area.left, shared.top - area.top))?;
        }
        Ok(copy)
    }

    /// [`Bitmap::paste`] in each plane that both have.
    pub fn paste(&mut self, source: &Self, area: Area, place: (i64, i64)) -> Result<()> {
        self.planes_mut()?.iter_mut().zip(source.planes()).for_each(|(to, from)| to.paste(from, area, place));
        Ok(())
    }

    /// A copy with x and y exchanged, at (0, 0).
    pub fn transposed(&self) -> Result<Self> {
        Ok(Self::new(self.planes.iter().map(Bitmap::transposed).collect::<Result<_>>()?))
    }

    /// A hash that is a sum over the words, so the digests of strips that start on words add up to that of the
    /// whole. Checkpoints store it, so it must never change.
    pub fn digest(&self) -> u64 {
        let [left, top] = [&self.x, &self.y].map(|at| at.clamp_to(0, i64::MAX) as u64);
        let mut sum = 0u64;
        for (plane, bitmap) in (0..).zip(self.planes()) {
            for y in 0..bitmap.height() {
                let row = random(plane, top + y as u64);
                for x in (0..bitmap.width()).step_by(64) {
                    let cells = bitmap.read(x, y);
                    sum =
                        sum.wrapping_add(if cells == 0 { 0 } else { random(row ^ (left + x as u64), cells) });
                }
            }
        }
        sum
    }

    pub fn planes(&self) -> &[Bitmap] {
        &self.planes
    }

    /// Copies the bitmaps first if they are shared.
    pub fn planes_mut(&mut self) -> Result<&mut Vec<Bitmap>> {
        if Arc::get_mut(&mut self.planes).is_none() {
            self.planes = Arc::new(self.planes.iter().map(Bitmap::try_clone).collect::<Result<_>>()?);
        }
        Ok(Arc::get_mut(&mut self.planes).expect("the bitmaps are no longer shared"))
    }

    /// The board's own cells, counted from its corner.
    pub fn area(&self) -> Area {
        self.planes[0].area()
    }

    pub fn rect(&self) -> Rect {
        Rect::from(self.area()).shifted(&self.x, &self.y)
    }

    pub fn bytes(&self) -> usize {
        self.planes.iter().map(Bitmap::bytes).sum()
    }

    /// The part of `rect` that is on the board, counted from the board's corner.
    pub fn overlap(&self, rect: &Rect) -> Option<Area> {
        self.area().clip(&rect.shifted(-&self.x, -&self.y))
    }

    /// [`Bitmap::read`] in each plane.
    #[inline]
    pub fn read(&self, x: usize, y: usize) -> [u64; 8] {
        let mut words = [0; 8];
        words.iter_mut().zip(self.planes()).for_each(|(word, plane)| *word = plane.read(x, y));
        words
    }

    pub fn population(&self) -> u64 {
        if let [only] = self.planes() {
            return only.population();
        }
        let occupied = |x, y| self.read(x, y).iter().fold(0, |any, word| any | word).count_ones();
        let row = |y| (0..self.planes[0].width()).step_by(64).map(|x| u64::from(occupied(x, y))).sum::<u64>();
        (0..self.planes[0].height()).map(row).sum()
    }

    pub fn bounding_box(&self) -> Option<Rect> {
        let boxes = self.planes.iter().filter_map(Bitmap::bounding_box).map(Rect::from);
        Some(boxes.reduce(|all, one| all.hull(&one))?.shifted(&self.x, &self.y))
    }
}
