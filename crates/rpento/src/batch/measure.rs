//! Counting the cells of each board of a batch as it goes.

use super::groups::BoardGroups;
use super::shape::BatchShape;
use super::{Batch, check_room};
use crate::array::{ArrayView, Cell, PackedCells};
use crate::driver::{Driver, Job};
use crate::kernel::{CellStatistic, Statistic};
use crate::{Control, Error, Int, Result, sys};

impl Batch<'_> {
    /// Each of the `statistics` of each board, at the start, after `every` generations and each multiple of that, and after
    /// `generations`. All the counts of the first board come first, and then all those of the next. Also gives how many
    /// each has. Births and deaths are 0 at the start.
    ///
    /// The cells are counted as packed bits, and no frame is held.
    ///
    /// ```
    /// use rpento::{Batch, Control, Statistic};
    ///
    /// let wanted = [Statistic::Population, Statistic::Deaths];
    /// let (series, frames) = Batch::new(1, 3, 1).measure(&[1, 1, 1], 2, 1, &wanted, &mut Control::new())?;
    /// assert_eq!((series, frames), (vec![vec![3, 1, 0], vec![0, 2, 1]], 3));
    /// # Ok::<(), rpento::Error>(())
    /// ```
    pub fn measure<T: Cell>(
        &self,
        cells: &[T],
        generations: impl Into<Int>,
        every: impl Into<Int>,
        statistics: &[Statistic],
        control: &mut Control<'_>,
    ) -> Result<(Vec<Vec<u64>>, usize)> {
        self.measure_view(&ArrayView::of(cells), generations.into(), every.into(), statistics, control)
    }

    /// As [`Self::measure`], for any array.
    pub fn measure_view(
        &self,
        cells: &ArrayView<'_>,
        generations: Int,
        every: Int,
        statistics: &[Statistic],
        control: &mut Control<'_>,
    ) -> Result<(Vec<Vec<u64>>, usize)> {
        let run = self.start(cells, &generations)?;
        let frames = Driver::new(&run, &generations)?.every(&every)?.frame_count();
        let bytes = &frames * self.count.saturating_mul(statistics.len()).max(1) * size_of::<u64>();
        check_room(bytes, format_args!("a series of {frames} counts for each board"))?;
        let frames = frames.to_length().max(1);
        let mut series = Vec::from_iter(statistics.iter().map(|_| vec![0; self.count * frames]));
        if !cells.is_empty() && !statistics.is_empty() {
            series.iter_mut().for_each(|counts| sys::prefer_huge_pages(counts));
            let mut groups =
                BoardGroups::new(&run.shape, 0, std::slice::from_ref(&generations), Some(&every));
            groups.measure(
                statistics.iter().copied().zip(series.iter_mut().map(Vec::as_mut_slice)),
                &every,
                frames,
            );
            let job = &mut Measuring { shape: run.shape, cells: run.cells, groups };
            Driver::new(job, generations + 1)?.finish(job, control)?;
        }
        Ok((series, frames))
    }

    /// Each of the `statistics` of each cell, as a share of the `generations`, which are 1 at least. No frame is held.
    ///
    /// ```
    /// use rpento::array::ArrayView;
    /// use rpento::{Batch, CellStatistic, Control};
    ///
    /// let (row, wanted) = (ArrayView::of(&[1, 1, 1]), [CellStatistic::Mean, CellStatistic::Activity]);
    /// let shares = Batch::new(1, 3, 1).measure_cells(&row, 4.into(), &wanted, &mut Control::new())?;
    /// assert_eq!(shares, [[0.0, 0.25, 0.0], [0.25; 3]]);
    /// # Ok::<(), rpento::Error>(())
    /// ```
    pub fn measure_cells(
        &self,
        cells: &ArrayView<'_>,
        generations: Int,
        statistics: &[CellStatistic],
        control: &mut Control<'_>,
    ) -> Result<Vec<Vec<f64>>> {
        let mut run = self.start(cells, &generations)?;
        if generations == 0 {
            return Err(Error::invalid("a share of the generations needs one of them at least"));
        }
        let bytes = Int::from(cells.len()) * statistics.len() * size_of::<f64>();
        check_room(bytes, format_args!("a share for each of {} cells", cells.len()))?;
        let mut shares = Vec::from_iter(statistics.iter().map(|_| vec![0.0; cells.len()]));
        if !cells.is_empty() && !statistics.is_empty() {
            // The shares are written in the order of the packed cells.
            run.cells.turn_upright()?;
            run.shape.is_sideways = false;
            let mut groups =
                BoardGroups::new(&run.shape, 0, std::slice::from_ref(&generations), Some(&1.into()));
            for (&statistic, shares) in statistics.iter().zip(&mut shares) {
                sys::prefer_huge_pages(shares);
                groups.measure_cells(statistic, shares, run.shape.cells_per_board());
            }
            let job = &mut Measuring { shape: run.shape, cells: run.cells, groups };
            Driver::new(job, generations + 1)?.finish(job, control)?;
        }
        Ok(shares)
    }
}

struct Measuring<'a> {
    shape: BatchShape<'a>,
    cells: PackedCells,
    groups: BoardGroups<'a>,
}

impl Job for Measuring<'_> {
    /// Even the start has to be counted, so until all is done it has not so much as reached that.
    fn reached(&self) -> Int {
        if self.groups.have_arrived() { self.groups.mean_generation() } else { Int::from(-1) }
    }

    fn take_turn(&mut self, _: &Int, control: &mut Control<'_>) -> Result<()> {
        self.groups.take_turn(&self.shape, &self.cells.boards, &self.cells.threads, control.stop())
    }

    fn progress(&self) -> Int {
        self.groups.mean_generation()
    }
}
