//! Estimates for choosing between the tile engine and the others.

use super::shape::{GROUP_ROWS, HEIGHT, TileShape, bytes_per_tile};
use super::visit::WINDOW_GROUPS;
use crate::basics::random::random;
use crate::basics::{Result, bits};
use crate::driver::costs::Unit;
use crate::engine::Setting;
use crate::kernel::{Plan, Stack, Workspace};
use crate::pattern::Board;
use crate::simd::{Task, Vector};

/// How much of a pattern is changing.
#[derive(Clone, Copy)]
pub(crate) struct Activity {
    /// The share of its area that the tile engine would keep awake.
    pub share: f64,
    /// The estimated seconds that the kernel takes for one step of a window of such cells.
    seconds_per_window: f64,
}

impl Activity {
    /// For a pattern that has not been looked at.
    pub fn guessed(share: f64, plan: &Plan) -> Self {
        let words = 64 * TileShape::new(plan).generations;
        Self { share, seconds_per_window: words as f64 * plan.seconds_per_word }
    }

    /// The estimated seconds for a generation of so many cells, live or dead, in tiles.
    pub fn seconds_per_generation(self, area: f64, setting: &Setting) -> f64 {
        let Setting { plan, grid, threads, .. } = setting;
        let (shape, planes) = (TileShape::new(plan), plan.planes as f64);
        let awake = area * self.share / (GROUP_ROWS * shape.width()) as f64;
        // Each run of awake groups has a halo, which matters less as the runs get longer.
        let gathered = awake * (1.7 - 0.5 * self.share);
        // Compiled code steps only the part of a window that is in use.
        let windows = gathered / WINDOW_GROUPS as f64;
        let windows = if plan.is_compiled() { windows.max(0.5) } else { windows.ceil() };
        let edges: u64 =
            grid.topology.width().into_iter().chain(grid.topology.height()).map(|side| side / 28).sum();
        let border_runs = (edges as f64 * self.share.sqrt()).min(2.0 * windows);
        let shared = windows * self.seconds_per_window
            + Unit::TileGroup.seconds(gathered * planes)
            + Unit::BorderRun.seconds(border_runs * planes);
        let unshared =
            Unit::TileStep.seconds(1.0) + Unit::TileVisit.seconds(awake / (6.0 + 26.0 * self.share));
        let generations = if grid.topology.is_twisted() { 1 } else { shape.generations };
        let jobs = (awake as usize / groups_per_job(plan)).clamp(1, threads.count());
        (unshared + shared / jobs as f64) / generations as f64
    }
}

/// The fewest awake groups that are worth giving to a thread.
pub(super) fn groups_per_job(plan: &Plan) -> usize {
    let for_the_kernel = (GROUP_ROWS * TileShape::new(plan).generations) as f64 * plan.seconds_per_word;
    (Unit::Fork.seconds(0.5) / (Unit::TileGroup.seconds(plan.planes as f64) + for_the_kernel)) as usize + 1
}

/// The tiles that cover a board. A thin one takes far more area in tiles than it has itself.
pub(crate) struct Cover {
    pub area: f64,
    /// The share of their groups that have any of the board in them.
    pub used: f64,
}

impl Cover {
    pub fn of((width, height): (f64, f64), plan: &Plan) -> Self {
        let round_up = |side: f64, unit: usize| (side.max(1.0) / unit as f64).ceil() * unit as f64;
        Self {
            area: round_up(width, TileShape::new(plan).width()) * round_up(height, HEIGHT),
            used: round_up(height, GROUP_ROWS) / round_up(height, HEIGHT),
        }
    }
}

/// About the memory that so many cells, live or dead, take as tiles.
pub(crate) fn bytes_for_area(area: f64, plan: &Plan) -> f64 {
    area / TileShape::new(plan).cells_per_tile() as f64 * bytes_per_tile(plan) as f64
}

/// Steps windows at scattered places of a `board`, as the tile engine would, and counts the groups that it would wake.
pub(crate) fn sample_activity(board: &Board, plan: &Plan, parity: usize) -> Result<Activity> {
    let shape = TileShape::new(plan);
    let groups = shape.width() / GROUP_ROWS;
    let (width, height) = (board.area().width() as u64, board.area().height() as u64);
    let samples = (width * height / (16 << 10)).clamp(8, 256);
    let workspace = &mut plan.workspace(64, 64)?;
    let mut awake = 0;
    for sample in 0..samples {
        let place = |key: u64, side: u64| (random(key, sample) % side.saturating_sub(63).max(1)) as usize;
        let (left, top) = (place(1, width), place(2, height));
        let mut before = vec![[0; 64]; plan.planes + 1];
        for (window, plane) in before.iter_mut().zip(board.planes()) {
            (top..plane.height()).zip(window).for_each(|(y, row)| *row = plane.read(left, y));
        }
        let mut after = before.clone();
        let generations = shape.generations;
        let drift =
            plan.instructions.run(StepWindow { plan, parity, generations, windows: &mut after, workspace });

        let mut changed = 0u64;
        for (before, after) in before.iter().zip(&after).take(plan.planes) {
            let rows = before.iter().zip(&after[drift..]).skip(shape.halo).take(shape.width());
            for (y, (old, new)) in rows.enumerate() {
                changed |= u64::from((old ^ new) & shape.own_bits() != 0) << (y / GROUP_ROWS);
            }
        }
        awake += ((changed | changed << 1 | changed >> 1) & bits::low_mask(groups)).count_ones();
    }
    Ok(Activity {
        share: f64::from(awake) / (samples as usize * groups) as f64,
        seconds_per_window: workspace.work.seconds() / samples as f64,
    })
}

/// Gives the rows by which the picture has drifted.
pub(super) struct StepWindow<'a> {
    pub plan: &'a Plan,
    pub parity: usize,
    pub generations: usize,
    pub windows: &'a mut [[u64; 64]],
    pub workspace: &'a mut Workspace,
}

impl Task for StepWindow<'_> {
    type Output = usize;

    #[inline(always)]
    fn run<V: Vector>(self) -> usize {
        let stack = Stack { windows: self.windows, side: 64, height: 64, inside: None };
        self.plan.step_stack::<V>(self.parity, self.generations, stack, self.workspace)
    }
}
