//! Advancing a part of a board as if it were the whole.
//!
//! That is wrong at the cuts, but the fault spreads by only the rule's range in a generation. So a window with a
//! halo of `range × generations` cells around the part that is wanted gives that part exactly.

use std::time::Instant;

use crate::control::Stop;
use crate::engine::dense::Dense;
use crate::engine::{Setting, Stepper, Turn};
use crate::error::Result;
use crate::int::Int;
use crate::pattern::{Board, Cells, Grid};
use crate::topology::Topology;
use crate::universe::TURN;

/// Advances `window`, which is at the generation `start`, with the kind of edges that `setting` has.
/// `watch` is called between turns, and can give the work up.
pub(super) fn advance(
    window: Board,
    start: &Int,
    generations: i64,
    setting: &mut Setting,
    mut watch: impl FnMut() -> Result<()>,
) -> Result<Board> {
    let (area, rect) = (window.area(), window.rect());
    let topology: Topology = setting.grid.topology.resized(Some(area.width()), Some(area.height()));
    setting.grid = Grid::new(topology, window.x.clone(), window.y.clone());
    let mut dense = Dense::new(&mut Cells::Board(window), setting)?;
    let (mut now, end) = (start.clone(), start + generations);
    while now < end {
        watch()?;
        let turn = Turn {
            parity: now.parity(),
            most: &(&end - &now),
            pause: Instant::now() + TURN,
            stop: Stop::default(),
        };
        now += dense.advance(setting, &turn)?;
    }
    dense.cells(setting)?.to_board(&rect, setting.plan.planes, usize::MAX)
}
