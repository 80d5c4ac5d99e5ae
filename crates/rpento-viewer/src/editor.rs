//! Editing a selection.

use rpento::{Int, Pattern, Rect};

use crate::grid::emptied;
use crate::protocol::{Edit, Outcome, read_place};

const LARGEST_FILL: u64 = 1 << 26;

/// A selection that has been lifted off the board. It *floats*: what it passes over comes back when it moves on.
#[derive(Clone)]
pub struct Selection {
    pub rect: Rect,
    /// On the infinite plane, so that it can move while the grid stays.
    piece: Pattern,
    under: Pattern,
}

/// The cells alone.
fn on_the_plane(pattern: &Pattern) -> Outcome<Pattern> {
    let mut plane = Pattern::new();
    plane.set_rule(pattern.rule().clone())?;
    Ok(plane.union(pattern)?)
}

impl Selection {
    /// The cells of `board` that are in `rect`.
    pub fn lift(board: &Pattern, rect: Rect) -> Outcome<Self> {
        let under = board.cleared(&rect)?;
        Ok(Self { rect, piece: on_the_plane(&board.difference(&under))?, under })
    }

    /// Holds `piece` over `board`, with its middle at `(x, y)`.
    pub fn hold(board: &Pattern, piece: &Pattern, (x, y): (Int, Int)) -> Outcome<Self> {
        let rect = piece.bounding_box().ok_or("there are no live cells to paste")?;
        let (left, top) = (x - &rect.width / 2, y - &rect.height / 2);
        Ok(Self { rect, piece: on_the_plane(piece)?, under: board.clone() }.with_corner(left, top))
    }

    /// The board with the selection put down on it.
    pub fn put_down(&self) -> Outcome<Pattern> {
        self.under.pasted(&self.piece).map_err(|error| match error.kind() {
            rpento::ErrorKind::Invalid => "that would put live cells off the board".into(),
            _ => error.into(),
        })
    }

    /// Its own cells, under the board's rule.
    pub fn alone(&self) -> Outcome<Pattern> {
        Ok(emptied(&self.under).union(&self.piece)?.cropped(&self.rect)?)
    }

    fn with_corner(self, x: Int, y: Int) -> Self {
        let piece = self.piece.shifted(&x - &self.rect.x, &y - &self.rect.y);
        Self { rect: Rect { x, y, ..self.rect }, piece, ..self }
    }

    pub fn edited(self, edit: &Edit) -> Outcome<Self> {
        let Rect { x, y, width, height } = self.rect.clone();
        // The library turns and reflects about the cell (0, 0). These are where that takes the rectangle's edges.
        let (opposite_x, opposite_y) = (-&x - &width + 1, -&y - &height + 1);
        Ok(match edit {
            Edit::Move(by) => {
                let (dx, dy) = read_place(by)?;
                self.with_corner(x + dx, y + dy)
            }
            Edit::Turn => {
                // The quotient is rounded towards zero, so the next turn undoes the rounding of this one.
                let slack = (&width - &height) / 2;
                let rect = Rect::new(opposite_y, &x, height, width);
                Self { rect, piece: self.piece.rotated(1), ..self }.with_corner(x + &slack, y - slack)
            }
            Edit::MirrorX => Self { piece: self.piece.reflected_x().shifted(x - opposite_x, 0), ..self },
            Edit::MirrorY => Self { piece: self.piece.reflected_y().shifted(0, y - opposite_y), ..self },
            Edit::Delete => Self { piece: Pattern::new(), ..self },
            Edit::Fill(seed) => {
                let sides =
                    if &width * &height <= LARGEST_FILL { width.to_u64().zip(height.to_u64()) } else { None };
                let (width, height) =
                    sides.ok_or("that is too large to fill; select at most 8,192 by 8,192 cells")?;
                let soup = Pattern::soup(width, height, (*seed).into(), 0.5)?;
                let piece = soup.shifted(x, y).cropped(&self.under.grid_around(&self.rect))?;
                Self { piece, under: self.under.cleared(&self.rect)?, ..self }
            }
        })
    }
}
