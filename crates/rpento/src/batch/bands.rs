//! One generation of one large board of bytes, on several threads.
//!
//! Each band of rows is stepped as if it were a whole board, which is right but for its first and last row. Those
//! are mended from small boards of the four old rows around each seam.

use super::bytes::{Bytes, try_for_each};
use crate::sys::Threads;
use crate::{Edges, Result, Rule, matrix};

/// A band is about this many bytes, so that it stays in the cache while it is worked on.
const BAND_BYTES: usize = 256 << 10;

/// The cells are all 0 or 1.
pub(super) fn step(
    cells: &mut Bytes<'_>,
    width: usize,
    rule: &Rule,
    edges: Edges,
    threads: &Threads,
) -> Result<()> {
    let (height, band) = (cells.len() / width, (BAND_BYTES / width).max(32));
    let row = |seam: usize, offset: usize| (seam + 2 * height + offset - 2) % height * width;
    let is_on_the_board =
        |seam: usize, offset: usize| edges == Edges::Wrap || (2..height + 2).contains(&(seam + offset));
    let mut seams = Vec::from_iter((0..height).step_by(band).map(|seam| (seam, vec![0; 4 * width])));
    for (seam, rows) in &mut seams {
        for (offset, copy) in
            rows.chunks_mut(width).enumerate().filter(|(offset, _)| is_on_the_board(*seam, *offset))
        {
            let start = row(*seam, offset);
            copy.copy_from_slice(&cells.read(start..start + width));
        }
    }

    let step = |board: &mut [u8]| matrix::step_flat(board, width, board.len() / width, width, rule, edges);
    try_for_each(seams.iter_mut(), threads, |(_, rows)| step(rows))?;
    cells.change_pieces(band * width, threads, &|_, band| step(band))?;

    for (seam, rows) in &seams {
        for offset in [1, 2].into_iter().filter(|&offset| is_on_the_board(*seam, offset)) {
            cells.write(row(*seam, offset), &rows[offset * width..][..width]);
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_seams_do_not_show() {
        let width = BAND_BYTES / 32 + 5;
        for (height, edges) in [1, 2, 31, 32, 33, 34, 65]
            .into_iter()
            .flat_map(|height| [(height, Edges::Dead), (height, Edges::Wrap)])
        {
            let soup = crate::Pattern::soup(width as u64, height as u64, 1, 0.4).unwrap();
            let mut cells = soup.states_in(&crate::Rect::new(0, 0, width, height)).unwrap();
            let (mut expected, rule) = (cells.clone(), "B036/S23".parse().unwrap());
            matrix::step_flat(&mut expected, width, height, width, &rule, edges).unwrap();
            step(&mut Bytes::Borrowed(&mut cells), width, &rule, edges, &Threads::new(Some(3))).unwrap();
            assert!(cells == expected, "{height} {edges:?}");
        }
    }
}
