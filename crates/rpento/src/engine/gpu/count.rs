//! Counting the cells where they are, so that only a few numbers have to leave the card.

use wgpu::BufferUsages;

use super::boards::GpuBoards;
use super::card;
use crate::basics::{Area, Error, Result};
use crate::kernel::Statistic;

const SOURCE: &str = concat!(include_str!("slab.wgsl"), include_str!("count.wgsl"));

// These are as in `count.wgsl`.
const WORKGROUP: usize = 128;
const BAND_ROWS: usize = 256;

pub(super) struct GpuCounts {
    /// For each board.
    population: Vec<u64>,
    births: Vec<u64>,
    deaths: Vec<u64>,
    /// Around the live cells of the first board.
    pub bounds: Option<Area>,
}

impl GpuCounts {
    pub fn of(&self, statistic: Statistic) -> Result<&[u64]> {
        match statistic {
            Statistic::Population => Ok(&self.population),
            Statistic::Births => Ok(&self.births),
            Statistic::Deaths => Ok(&self.deaths),
            Statistic::State(_) => Err(Error::unsupported("a GPU does not count each state")),
        }
    }
}

/// Births and deaths are those of the last round.
pub(super) fn count(GpuBoards { card, layout, slabs, round, .. }: &GpuBoards) -> Result<GpuCounts> {
    let pipeline = match card.counter.get() {
        Some(pipeline) => pipeline,
        None => card.compile(SOURCE, None).map(|pipeline| card.counter.get_or_init(|| pipeline))?,
    };
    let (length, none) = (4 + 3 * layout.boards, vec![0; layout.boards]);
    let mut counts = GpuCounts { population: none.clone(), births: none.clone(), deaths: none, bounds: None };
    for (slab, rows) in slabs.iter().zip(&layout.slabs) {
        let totals = card.buffer(length, BufferUsages::STORAGE | BufferUsages::COPY_SRC)?;
        let buffers = [&slab.description, &slab.sides[round.side], &slab.sides[1 - round.side], &totals];
        let bindings = card.bind(&card.checked(|| pipeline.get_bind_group_layout(0))?, &buffers)?;
        card.run(|encoder| {
            let mut pass = encoder.begin_compute_pass(&Default::default());
            pass.set_pipeline(pipeline);
            pass.set_bind_group(0, &bindings, &[]);
            let lanes = rows.len().div_ceil(BAND_ROWS) * layout.boards * layout.words;
            card::dispatch(&mut pass, lanes.div_ceil(WORKGROUP));
        })?;

        let totals = card.read(&totals, 0, length)?;
        let series = [&mut counts.population, &mut counts.births, &mut counts.deaths];
        for (sums, parts) in series.into_iter().zip(totals[4..].chunks(layout.boards)) {
            sums.iter_mut().zip(parts).for_each(|(sum, &part)| *sum += u64::from(part));
        }
        let [left, top, right, bottom] = [!totals[0], !totals[1], totals[2], totals[3]].map(i64::from);
        if right > 0 {
            let (above, first) = (counts.bounds, rows.start as i64);
            counts.bounds = Some(Area {
                left: above.map_or(left, |above| above.left.min(left)),
                top: above.map_or(first + top, |above| above.top),
                right: above.map_or(right, |above| above.right.max(right)),
                bottom: first + bottom,
            });
        }
    }
    Ok(counts)
}
