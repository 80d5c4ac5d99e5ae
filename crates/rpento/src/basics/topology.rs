//! The shape of the grid, which is a policy for what lies beyond its edges.

use std::fmt;
use std::str::FromStr;

use crate::basics::error::{Error, Result, excerpt};
use crate::basics::geometry::Area;
use crate::basics::limits;

/// What a cell on the edge of a rectangular board sees beyond it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Edges {
    /// Dead cells.
    #[default]
    Dead,
    /// The opposite edge, as on a torus.
    Wrap,
}

/// The shape of the grid: the infinite plane, or a rectangle whose edges are dead or joined.
///
/// It parses from, and prints as, the suffix of a Golly rule string.
///
/// ```
/// use rpento::{Edges, Topology};
///
/// assert_eq!(":T64".parse::<Topology>()?, Topology::bounded(64, 64, Edges::Wrap)?);
/// assert_eq!("k30*,20".parse::<Topology>()?.to_string(), ":K30*,20");
/// assert_eq!(Topology::INFINITE.to_string(), "");
/// # Ok::<(), rpento::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Topology {
    /// `None` is infinite.
    width: Option<i64>,
    height: Option<i64>,
    seams: Seams,
}

/// How the edges are joined.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Seams {
    /// They are not joined, and beyond them is dead.
    None,
    /// Crossing the bottom edge moves a cell `shift_x` columns, and crossing the right edge `shift_y` rows.
    Torus { shift_x: i64, shift_y: i64 },
    /// Crossing the top or bottom mirrors x if `mirror_x`; otherwise crossing a side mirrors y.
    /// If it is `shifted`, the mirror image is also moved by one cell.
    Klein { mirror_x: bool, shifted: bool },
    /// Crossing the top or bottom mirrors x, and crossing a side mirrors y.
    CrossSurface,
    /// The top is joined to the left side, and the bottom to the right.
    Sphere,
}

const PLAIN_TORUS: Seams = Seams::Torus { shift_x: 0, shift_y: 0 };

/// Farther than any cell, yet near enough that sums of two coordinates do not overflow.
const FAR: i64 = 2 * limits::EXTENT;

impl Topology {
    /// The infinite plane.
    pub const INFINITE: Self = Self { width: None, height: None, seams: Seams::None };

    /// A rectangle of `width` by `height` cells. It fails if a side is over 2^60.
    pub fn bounded(width: u64, height: u64, edges: Edges) -> Result<Self> {
        if width.max(height) > limits::EXTENT as u64 {
            return Err(Error::too_large("a side of a bounded grid can be at most 2^60 cells"));
        }
        let seams = match edges {
            Edges::Dead => Seams::None,
            Edges::Wrap => PLAIN_TORUS,
        };
        Ok(Self { width: Some(width as i64), height: Some(height as i64), seams })
    }

    /// The number of columns, unless it is infinite.
    pub fn width(&self) -> Option<u64> {
        self.width.map(|side| side as u64)
    }

    /// The number of rows, unless it is infinite.
    pub fn height(&self) -> Option<u64> {
        self.height.map(|side| side as u64)
    }

    /// Whether both its sides are bounded.
    pub fn is_finite(&self) -> bool {
        self.width.is_some() && self.height.is_some()
    }

    /// What lies beyond any edges. There is no such simple answer for a grid with a shift or a twist.
    pub fn edges(&self) -> Option<Edges> {
        match self.seams {
            Seams::None => Some(Edges::Dead),
            PLAIN_TORUS => Some(Edges::Wrap),
            _ => None,
        }
    }

    pub(crate) fn has_dead_edges(&self) -> bool {
        self.seams == Seams::None
    }

    /// A twisted seam mirrors or turns what crosses it. The rule need not be symmetric, so a halo across
    /// such a seam is good for one generation only.
    pub(crate) fn is_twisted(&self) -> bool {
        !matches!(self.seams, Seams::None | Seams::Torus { .. })
    }

    /// The cells of the grid, counted from its corner.
    pub(crate) fn area(&self) -> Area {
        let span = |side: Option<i64>| side.map_or((-FAR, FAR), |side| (0, side));
        let ((left, right), (top, bottom)) = (span(self.width), span(self.height));
        Area { left, top, right, bottom }
    }

    /// Where Golly puts the corner: it centres every grid on (0, 0).
    pub(crate) fn centred_corner(&self) -> (i64, i64) {
        (-(self.width.unwrap_or(0) / 2), -(self.height.unwrap_or(0) / 2))
    }

    /// The same seams on a grid of another size.
    pub(crate) fn resized(&self, width: Option<i64>, height: Option<i64>) -> Self {
        Self { width, height, seams: self.seams }
    }

    /// The grid with x and y exchanged.
    pub(crate) fn transposed(&self) -> Self {
        let seams = match self.seams {
            Seams::Torus { shift_x, shift_y } => Seams::Torus { shift_x: shift_y, shift_y: shift_x },
            Seams::Klein { mirror_x, shifted } => Seams::Klein { mirror_x: !mirror_x, shifted },
            symmetric => symmetric,
        };
        Self { width: self.height, height: self.width, seams }
    }

    /// The grid as a mirror shows it, from left to right. A torus's shift then goes the other way. The mirror image
    /// of a sphere, or of a Klein bottle with a shift, is no grid that can be written, and those stay as they are.
    pub(crate) fn mirrored(&self) -> Self {
        match self.seams {
            Seams::Torus { shift_x, shift_y } => {
                Self { seams: Seams::Torus { shift_x: -shift_x, shift_y: -shift_y }, ..*self }
            }
            _ => *self,
        }
    }

    /// Whether the grid can still be written once its `x`, its `y` or both run the other way.
    pub(crate) fn can_reverse(&self, x: bool, y: bool) -> bool {
        match self.seams {
            Seams::Sphere => x == y,
            Seams::Klein { shifted: true, mirror_x } => !if mirror_x { x } else { y },
            _ => true,
        }
    }

    /// The cell of the grid that is seen at `(u, v)`, or `None` if that place is dead. Both count from the
    /// grid's corner. Where the edges are joined, copies of the grid cover the whole plane, and those beyond a
    /// twisted seam are mirrored or turned.
    pub(crate) fn locate(&self, u: i64, v: i64) -> Option<(i64, i64)> {
        let grid = self.area();
        if grid.contains(u, v) {
            return Some((u, v));
        }
        let (width, height) = (grid.right, grid.bottom);
        // How many times each seam is crossed on the way to the grid.
        let crossings = |at: i64, side: Option<i64>| side.map_or(Some(0), |side| at.checked_div_euclid(side));
        let (across, down) = (crossings(u, self.width)?, crossings(v, self.height)?);
        // Crossing a twisted seam twice undoes the twist.
        let (is_odd_across, is_odd_down) = (across % 2 != 0, down % 2 != 0);
        let mirror = |at: i64, side: i64, is_mirrored: bool| if is_mirrored { side - 1 - at } else { at };
        let (u, v) = match self.seams {
            Seams::None => return None,
            Seams::Torus { shift_x, shift_y } => (u + down * shift_x, v + across * shift_y),
            Seams::Klein { mirror_x: true, shifted } => {
                (mirror(u, width - i64::from(shifted), is_odd_down), v)
            }
            Seams::Klein { mirror_x: false, shifted } => {
                (u, mirror(v, height - i64::from(shifted), is_odd_across))
            }
            Seams::Sphere if is_odd_across != is_odd_down => {
                (mirror(v, width, is_odd_down), mirror(u, height, is_odd_across))
            }
            Seams::CrossSurface | Seams::Sphere => {
                (mirror(u, width, is_odd_down), mirror(v, height, is_odd_across))
            }
        };
        let wrap = |at: i64, side: Option<i64>| side.map_or(at, |side| at.rem_euclid(side));
        Some((wrap(u, self.width), wrap(v, self.height)))
    }

    /// Splits `view` into pieces that each show one rectangle of the grid. `visit` is given that rectangle,
    /// and the place in `view` of its top-left cell. Dead places are left out.
    pub(crate) fn for_each_piece(&self, view: Area, mut visit: impl FnMut(Area, (i64, i64))) {
        let grid = self.area();
        if grid.width() == 0 || grid.height() == 0 {
            return;
        }
        if let Seams::Torus { shift_x, shift_y } = self.seams {
            // A shift in y is a shift in x on the transposed grid.
            if shift_y != 0 {
                let mut visit_transposed = |piece: Area, (y, x)| visit(piece.transposed(), (x, y));
                return self.transposed().for_each_piece_of_torus(
                    view.transposed(),
                    shift_y,
                    &mut visit_transposed,
                );
            }
            return self.for_each_piece_of_torus(view, shift_x, &mut visit);
        }
        if let Some(inside) = view.intersection(&grid) {
            visit(inside, (inside.left - view.left, inside.top - view.top));
        }
        if self.is_twisted() {
            // Only the ring of cells just outside the grid is given, and one cell at a time.
            let sides = [
                Area::new(-1, -1, grid.right + 2, 1),
                Area::new(-1, grid.bottom, grid.right + 2, 1),
                Area::new(-1, 0, 1, grid.bottom),
                Area::new(grid.right, 0, 1, grid.bottom),
            ];
            for side in sides.iter().filter_map(|side| side.intersection(&view)) {
                for v in side.top..side.bottom {
                    for u in side.left..side.right {
                        let (x, y) = self.locate(u, v).expect("a twisted grid has no dead edge");
                        visit(Area::new(x, y, 1, 1), (u - view.left, v - view.top));
                    }
                }
            }
        }
    }

    /// Copies of a torus cover the plane in rows. Each row of copies is offset by `shift_x` from the one before, like
    /// bricks in a wall.
    fn for_each_piece_of_torus(&self, view: Area, shift_x: i64, visit: &mut impl FnMut(Area, (i64, i64))) {
        let grid = self.area();
        // The numbers of the copies that the cells `first..end` fall in, along one axis.
        let copies = |first: i64, end: i64, side: Option<i64>| {
            side.map_or(0..=0, |side| first.div_euclid(side)..=(end - 1).div_euclid(side))
        };
        for down in copies(view.top, view.bottom, self.height) {
            let row_of_copies = view.shifted(down * shift_x, -down * grid.bottom);
            for across in copies(row_of_copies.left, row_of_copies.right, self.width) {
                let moved = row_of_copies.shifted(-across * grid.right, 0);
                if let Some(piece) = moved.intersection(&grid) {
                    visit(piece, (piece.left - moved.left, piece.top - moved.top));
                }
            }
        }
    }
}

/// One side as written in a suffix: `30`, `30*`, `30+5` or `30*+1`.
#[derive(Clone, Copy)]
struct Side {
    length: i64,
    starred: bool,
    shift: i64,
}

impl Side {
    /// The shift, less any whole turns around the grid.
    fn reduced_shift(self) -> i64 {
        self.shift.checked_rem(self.length).unwrap_or(0)
    }

    fn parse(text: &str) -> Result<Self, String> {
        let (head, shift) = text.split_at(text.find(['+', '-']).unwrap_or(text.len()));
        let digits = head.strip_suffix('*').unwrap_or(head);
        let unreadable = || format!("'{}' is not a size", excerpt(text));
        if !digits.bytes().all(|byte| byte.is_ascii_digit()) {
            return Err(unreadable());
        }
        // As in Golly, a number that is left out is 0.
        let length = format!("0{digits}").parse().ok().filter(|&length| length <= limits::GRID_SIDE);
        Ok(Self {
            length: length.ok_or(format!("a side can be at most {}", limits::GRID_SIDE))?,
            starred: head.ends_with('*'),
            shift: if shift.len() < 2 { 0 } else { shift.parse().map_err(|_| unreadable())? },
        })
    }
}

fn parse_suffix(text: &str) -> Result<Topology, String> {
    let mut characters = text.chars();
    let Some(letter) = characters.next().map(|letter| letter.to_ascii_uppercase()) else {
        return Ok(Topology::INFINITE);
    };
    if !"PTKCS".contains(letter) {
        return Err(format!("unknown grid type {letter}; use P, T, K, C or S"));
    }
    let sides = characters.as_str();
    let sides = sides.strip_suffix(',').unwrap_or(sides);
    if !sides.contains(|c: char| c.is_ascii_digit()) {
        return Err(format!("the size is missing, as in :{letter}64"));
    }
    let (width, height) = match sides.split_once(',') {
        Some(_) if letter == 'S' => return Err("a sphere takes one size".into()),
        Some((width, height)) => (Side::parse(width)?, Side::parse(height)?),
        None => Side::parse(sides).map(|side| (side, Side { starred: false, shift: 0, ..side }))?,
    };
    check_sides(letter, width, height)?;
    let seams = match letter {
        'T' if width.length > 0 || height.length > 0 => {
            Seams::Torus { shift_x: width.reduced_shift(), shift_y: height.reduced_shift() }
        }
        'K' => {
            // As in Golly, any shift counts as a shift of 1, and only on a side of even length.
            let twisted = if width.starred { width } else { height };
            let shifted = twisted.reduced_shift() != 0 && twisted.length % 2 == 0;
            Seams::Klein { mirror_x: width.starred, shifted }
        }
        'C' => Seams::CrossSurface,
        'S' => Seams::Sphere,
        _ => Seams::None,
    };
    let finite = |side: Side| (side.length > 0).then_some(side.length);
    Ok(Topology { width: finite(width), height: finite(height), seams })
}

/// Fails if the type of grid that has this `letter` cannot have these sides.
fn check_sides(letter: char, width: Side, height: Side) -> Result<(), &'static str> {
    let stars = u8::from(width.starred) + u8::from(height.starred);
    if stars > u8::from(letter == 'K') {
        return Err("a * goes on one side of a Klein bottle");
    }
    let has_shift = width.shift != 0 || height.shift != 0;
    let has_infinite_side = width.length == 0 || height.length == 0;
    if has_infinite_side && (has_shift || !matches!(letter, 'P' | 'T')) {
        return Err("only a plane, or a torus with no shift, can have an infinite side");
    }
    let has_two_shifts = width.reduced_shift() != 0 && height.reduced_shift() != 0;
    if has_two_shifts || (has_shift && !matches!(letter, 'T' | 'K')) {
        return Err("a shift goes on one side of a torus or a Klein bottle");
    }
    let untwisted = if width.starred { height } else { width };
    if letter == 'K' && untwisted.shift != 0 {
        return Err("a Klein bottle's shift goes on the side with the *");
    }
    Ok(())
}

impl FromStr for Topology {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let compact: String = text.split_whitespace().collect();
        let suffix = compact.strip_prefix(':').unwrap_or(&compact);
        parse_suffix(suffix).map_err(|cause| Error::invalid(format!("grid :{}: {cause}", excerpt(suffix))))
    }
}

impl fmt::Display for Topology {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (w, h) = (self.width.unwrap_or(0), self.height.unwrap_or(0));
        let signed = |shift: i64| if shift == 0 { String::new() } else { format!("{shift:+}") };
        match self.seams {
            _ if *self == Self::INFINITE => Ok(()),
            Seams::None => write!(f, ":P{w},{h}"),
            Seams::Torus { shift_x, shift_y } => write!(f, ":T{w}{},{h}{}", signed(shift_x), signed(shift_y)),
            Seams::Klein { mirror_x: true, shifted } => write!(f, ":K{w}*{},{h}", signed(shifted.into())),
            Seams::Klein { mirror_x: false, shifted } => write!(f, ":K{w},{h}*{}", signed(shifted.into())),
            Seams::CrossSurface => write!(f, ":C{w},{h}"),
            Seams::Sphere => write!(f, ":S{w}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn suffixes_print_in_canonical_form() {
        let cases = [
            ("t20", ":T20,20"),
            ("T0,0", ""),
            ("P0,7", ":P0,7"),
            ("T10+13,5", ":T10+3,5"),
            ("T10,5-2", ":T10,5-2"),
            ("K8,6", ":K8,6*"),
            ("K8*+3,6", ":K8*+1,6"),
            ("K7*+1,6", ":K7*,6"),
            ("s9", ":S9"),
            ("T20+,20", ":T20,20"),
            ("K20*-,9", ":K20*,9"),
            ("T20,", ":T20,20"),
            ("T,20", ":T0,20"),
            ("T20+20,20+3", ":T20,20+3"),
        ];
        for (text, canonical) in cases {
            assert_eq!(text.parse::<Topology>().unwrap().to_string(), canonical);
        }
    }

    #[test]
    fn impossible_grids_are_refused() {
        for text in
            ["Q5", "T", "T5+1,5+1", "T0+1,5", "P5+1,5", "K5*,5*", "K5+1,6*", "C0,5", "S5,5", "T2000000001"]
        {
            assert!(text.parse::<Topology>().is_err(), "{text}");
        }
    }

    #[test]
    fn pieces_agree_with_locate_on_every_grid_and_its_transpose() {
        for text in
            ["P4,3", "T4,3", "T4+1,3", "T4,3-2", "T0,3", "T4,0", "P0,3", "K4*+1,3", "K4,3*", "C4,3", "S3"]
        {
            let grid: Topology = text.parse().unwrap();
            let size = |side: Option<i64>| side.unwrap_or(5);
            let view = Area::new(0, 0, size(grid.width), size(grid.height)).grown(if grid.is_twisted() {
                1
            } else {
                9
            });
            let mut seen = std::collections::HashMap::new();
            grid.for_each_piece(view, |piece, (left, top)| {
                for (x, y) in (0..piece.width()).flat_map(|x| (0..piece.height()).map(move |y| (x, y))) {
                    let place = (view.left + left + x, view.top + top + y);
                    assert_eq!(seen.insert(place, (piece.left + x, piece.top + y)), None);
                }
            });
            for (u, v) in (view.left..view.right).flat_map(|u| (view.top..view.bottom).map(move |v| (u, v))) {
                assert_eq!(seen.get(&(u, v)).copied(), grid.locate(u, v), "{text} at {u},{v}");
                assert_eq!(grid.transposed().locate(v, u).map(|(y, x)| (x, y)), grid.locate(u, v));
            }
        }
    }
}
