//! Where the cells of a large board come from, an area at a time.

use crate::basics::{Area, Result, Topology};
use crate::format::{Raster, STRIP_CELLS};
use crate::pattern::{Bitmap, Board, Cells, soup};

/// Places count from the corner of the grid.
pub(super) enum BoardSource {
    File(Box<Raster>),
    Soup { seed: u64, density: f64 },
    Cells(Cells),
}

impl BoardSource {
    /// The cells that are seen in `view`, which may reach beyond the edges.
    pub fn window(&self, view: Area, topology: Topology, planes: usize) -> Result<Board> {
        let mut window =
            Board::blank(&Area::new(0, 0, view.width(), view.height()).into(), planes, usize::MAX)?;
        let mut pieces = Vec::new();
        topology.for_each_piece(view, |piece, place| pieces.push((piece, place)));
        for (piece, (x, y)) in pieces {
            for strip in self.strips(piece) {
                let wanted = strip.intersection(&piece).expect("each strip has some of the piece");
                let place = (x + wanted.left - piece.left, y + wanted.top - piece.top);
                window.paste(&self.read(strip, planes)?, wanted.shifted(-strip.left, -strip.top), place)?;
            }
        }
        Ok(window)
    }

    /// Covers `area` with strips that lie along a file's lines, and start on a word.
    fn strips(&self, area: Area) -> impl Iterator<Item = Area> {
        let by_columns = matches!(self, Self::File(raster) if raster.is_by_columns());
        let turn = move |area: Area| if by_columns { area.transposed() } else { area };
        let lines = turn(area);
        Area { left: lines.left / 64 * 64, ..lines }.strips(STRIP_CELLS).map(turn)
    }

    fn read(&self, strip: Area, planes: usize) -> Result<Board> {
        match self {
            Self::File(raster) => raster.read(strip),
            &Self::Soup { seed, density } => {
                let mut bitmap = Bitmap::new(strip.width() as usize, strip.height() as usize)?;
                soup::fill(&mut bitmap, (strip.left as u64, strip.top as u64), seed, density);
                Ok(Board::new(vec![bitmap]))
            }
            Self::Cells(cells) => cells.clipped(&strip.into())?.to_board(&strip.into(), planes, usize::MAX),
        }
    }
}
