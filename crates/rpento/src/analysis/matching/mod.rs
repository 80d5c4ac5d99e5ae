//! Finding a small pattern, the *needle*, in a large one, and replacing it.
//!
//! | File | Job |
//! |---|---|
//! | [`needle`] | its phases and orientations, each with the dead cells around it |
//! | [`scan`] | finding those in a quadtree |
//! | [`hits`] | a quadtree of what has been found |
//! | [`stamp`] | drawing cells at each hit |
//! | [`edges`] | what a bounded grid adds to all that |

mod edges;
mod hits;
mod needle;
mod scan;
mod stamp;
#[cfg(test)]
mod tests;

use hits::{Hit, Hits, NEAR_LEVEL};
pub(super) use needle::as_an_object;
use needle::{Variant, as_an_object_or_a_gun};

use crate::driver::Stop;
use crate::pattern::Cells;
use crate::pattern::tree::{SetOperation, Tree};
use crate::shape::{self, Cell, Orientation, Surface};
use crate::sys::budget;
use crate::{Control, Error, Int, Pattern, Rect, Result, Rule};

/// The most live cells of a needle or of its replacement, and the farthest that one may be from the needle's corner.
const MOST_CELLS: usize = 1_000_000;
const FARTHEST: i64 = 1 << 40;

/// The most matches that are listed one by one.
const MOST_LISTED: usize = 10_000_000;

/// A needle, and the options for [`Pattern::find`].
///
/// ```
/// use rpento::analysis::Finder;
/// use rpento::{Control, Pattern};
///
/// let (blinker, pair): (Pattern, Pattern) = ("3o!".parse()?, "3o3bo$6bo$6bo!".parse()?);
/// assert_eq!(*pair.find(&blinker)?.count(), 2);
/// assert_eq!(*Finder::new(&blinker).exact(true).find_in(&pair, &Control::new())?.count(), 1);
/// # Ok::<(), rpento::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Finder {
    needle: Pattern,
    is_exact: bool,
}

/// One place where a needle is.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub struct Match {
    /// The top row of its cells.
    pub y: Int,
    /// The leftmost column of its cells.
    pub x: Int,
    /// The generations by which the needle has been advanced.
    pub phase: u64,
    /// 0 to 3 clockwise quarter turns, plus 4 if the needle is first mirrored in x. On hexagons, it is plus 8 for each
    /// sixth of a turn after that.
    pub orientation: u8,
}

/// All the places where a needle is in a pattern. They may be far too many to list.
pub struct Matches {
    pattern: Pattern,
    /// The rule under which the needle evolves.
    rule: Rule,
    /// The rectangle around the needle. The cells of its phases are counted from that corner.
    needle: Rect,
    variants: Vec<Variant>,
    hits: Hits,
    /// On a bounded grid: its surface, and the hits that touch its edges.
    edges: Option<(Surface, Vec<Hit>)>,
    count: Int,
}

impl Finder {
    /// Only the cells and the rule of the `needle` matter, and not its grid.
    pub fn new(needle: &Pattern) -> Self {
        Self { needle: needle.clone(), is_exact: false }
    }

    /// Looks for the needle only as it is given, and in no other phase or orientation.
    pub fn exact(mut self, is_exact: bool) -> Self {
        self.is_exact = is_exact;
        self
    }

    /// As [`Pattern::find`], unless `control` stops it.
    pub fn find_in(&self, pattern: &Pattern, control: &Control<'_>) -> Result<Matches> {
        let (stop, needle) = (control.stop(), &self.needle);
        let bounds = needle.bounding_box().ok_or_else(|| Error::invalid("the needle has no live cells"))?;
        let (cells, rule) =
            (cells_of_a_piece(&bounds, needle, "the needle")?, rule_of(needle, "the needle", pattern)?);
        let searched = if rule == *pattern.rule() {
            pattern.clone()
        } else {
            pattern.without_marks(rule.clone(), stop)?
        };

        let is_inverted = |pattern: &Pattern| rule.alternates() && pattern.generation().parity() == 1;
        let has_phases = !self.is_exact && !pattern.has_literal_b0();
        if has_phases && (is_inverted(pattern) || is_inverted(needle)) {
            return Err(super::object::odd_generation(&rule));
        }
        let object = if has_phases { as_an_object_or_a_gun(&cells, &rule, stop)? } else { None };
        let (phases, loose) = object
            .map_or_else(|| (vec![cells.clone()], Vec::new()), |(object, loose)| (object.phases, loose));
        let mut orientations = Orientation::numbered_under(&rule);
        orientations.truncate(if self.is_exact { 1 } else { usize::MAX });
        let mut variants = needle::variants(&cells, (&phases, &loose), &orientations, &rule, stop)?;

        let (tree, edges) = if pattern.grid.is_bounded() {
            let surface = Surface::new(&searched)?;
            let area = surface.area;
            variants.retain(|one| one.bounds.width() <= area.width() && one.bounds.height() <= area.height());
            let hits = edges::hits_at_the_edges(&surface, &variants, &rule, stop)?;
            (edges::framed(&surface, stop)?, Some((surface, hits)))
        } else {
            (searched.cells.to_tree(stop)?, None)
        };
        let hits = scan::scan(&tree, &variants, &rule, stop)?;
        let count = hits.count() + edges.as_ref().map_or(0, |(_, hits)| hits.len());
        Ok(Matches { pattern: pattern.clone(), rule, needle: bounds, variants, hits, edges, count })
    }
}

/// The sorted cells of a `piece`, counted from the corner of the `needle`. `name` says what the piece is.
fn cells_of_a_piece(needle: &Rect, piece: &Pattern, name: &str) -> Result<Vec<Cell>> {
    budget::check(2 * size_of::<Cell>() * piece.population().clamp_to(0, MOST_CELLS as i64) as usize, name)?;
    let cells =
        if piece.population() <= MOST_CELLS { shape::cells_from(piece, needle, FARTHEST) } else { None };
    cells.ok_or_else(|| {
        Error::too_large(format!(
            "{name} may have a million cells, within 2^40 of the needle's corner, and no more"
        ))
    })
}

/// The rule under which a `piece` evolves in `pattern`. One with no marks stands for live cells in any marked state.
fn rule_of(piece: &Pattern, name: &str, pattern: &Pattern) -> Result<Rule> {
    let (own, wanted) = (piece.rule(), pattern.rule());
    let is_like = |rule: &Rule| own == rule || own.acts_like(rule);
    match wanted.base() {
        Some(base) if is_like(base) || is_like(wanted) && piece.cells.state_beyond(2).is_none() => {
            Ok(base.clone())
        }
        _ if is_like(wanted) => Ok(wanted.clone()),
        _ => Err(Error::invalid(format!(
            "{name} is under the rule {own}, and the pattern is under {wanted}; give both the same rule"
        ))),
    }
}

impl Matches {
    /// How many there are. One set of cells counts once.
    pub fn count(&self) -> &Int {
        &self.count
    }

    /// Each of them, by rows from the top. It fails if there are over ten million.
    pub fn list(&self) -> Result<Vec<Match>> {
        if self.count > MOST_LISTED {
            return Err(Error::too_large(format!("{} matches are too many to list one by one", self.count)));
        }
        let count = self.count.to_length();
        budget::check(count * (size_of::<Match>() * 3 / 2 + size_of::<Hit>()), "a list of the matches")?;
        let at_the_corner = |hit: Hit| Hit { x: hit.x + self.variants[hit.variant].bounds.left, ..hit };
        let placed = |hit: Hit, (x, y)| {
            let Variant { phase, orientation, .. } = self.variants[hit.variant];
            Match { x, y, phase: phase as u64, orientation: orientation.number() }
        };
        let mut matches = Vec::with_capacity(count);
        for (id, x, y) in self.hits.near_nodes() {
            let mut hits = Vec::new();
            self.hits.for_each(id, NEAR_LEVEL, (0, 0), &mut |hit| {
                hits.push(at_the_corner(hit));
                Ok(())
            })?;
            // Machine integers sort far more quickly, and leave the last sort only a few runs to merge.
            hits.sort_unstable();
            matches.extend(hits.into_iter().map(|hit| placed(hit, (&x + hit.x, &y + hit.y))));
        }
        if let Some((surface, hits)) = &self.edges {
            let corners = hits.iter().copied().map(at_the_corner);
            matches.extend(corners.map(|hit| placed(hit, surface.place(hit.x, hit.y))));
        }
        matches.sort();
        Ok(matches)
    }

    /// As [`Pattern::replace`], for these matches, unless `control` stops it.
    pub fn replaced_by(&self, new: &Pattern, control: &Control<'_>) -> Result<Pattern> {
        let (stop, name) = (control.stop(), "the replacement");
        let cells = cells_of_a_piece(&self.needle, new, name)?;
        // Nothing at all is the same under every rule.
        let rule = if cells.is_empty() { self.rule.clone() } else { rule_of(new, name, &self.pattern)? };
        let has_later_phases = self.variants.iter().any(|variant| variant.phase > 0);
        let object = if has_later_phases { as_an_object_or_a_gun(&cells, &rule, stop)? } else { None };
        let stamp = |Variant { phase, orientation, anchor: (x, y), .. }: &Variant| {
            stop.check().and_then(|()| budget::check(2 * size_of_val(&cells[..]), name))?;
            let cells = object
                .as_ref()
                .map_or_else(|| cells.clone(), |(object, _)| object.at(*phase as i64).collect());
            Ok(cells.into_iter().map(|cell| orientation.apply(cell).shifted(-x, -y)).collect())
        };
        let pasted = self.draw(&self.variants.iter().map(stamp).collect::<Result<Vec<_>>>()?, stop)?;
        let erased =
            self.draw(&Vec::from_iter(self.variants.iter().map(|variant| variant.cells.clone())), stop)?;

        let mut tree = self.pattern.cells.to_tree(stop)?;
        for (cells, operation) in [
            (&erased, SetOperation::Difference),
            (&pasted, SetOperation::Difference),
            (&pasted, SetOperation::Union),
        ] {
            tree = tree.combine(cells, operation, stop)?;
        }
        let mut replaced = Pattern { cells: Cells::Tree(tree), ..self.pattern.clone() };
        replaced.clear_file_layout_hints();
        Ok(replaced)
    }

    /// Draws at each match the one of the `stamps` that is for its variant.
    fn draw(&self, stamps: &[Vec<Cell>], stop: Stop<'_>) -> Result<Tree> {
        let all_cells = stamps.iter().chain(self.variants.iter().map(|variant| &variant.cells)).flatten();
        let reach = all_cells.map(|cell| cell.x.abs().max(cell.y.abs())).max().unwrap_or(0);
        let in_the_middle = || stamp::stamp(&self.hits, stamps, reach, stop);
        let Some((surface, hits)) = &self.edges else { return in_the_middle() };
        let count: usize = hits.iter().map(|hit| stamps[hit.variant].len()).sum();
        budget::check(2 * count * size_of::<Cell>(), "a list of the cells to paste")?;
        let cells =
            hits.iter().flat_map(|hit| stamps[hit.variant].iter().map(|cell| cell.shifted(hit.x, hit.y)));
        let at_the_edges = shape::overlaid(cells.collect(), stop)?.shifted(&surface.x, &surface.y);
        surface.wrapped(&at_the_edges.combine(&in_the_middle()?, SetOperation::Union, stop)?, stop)
    }
}

impl std::fmt::Debug for Matches {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Matches").field("count", &self.count).finish_non_exhaustive()
    }
}

impl Pattern {
    /// Finds the cells of `needle`, wherever every other cell that touches one of them is dead. It is looked for in each
    /// orientation that leaves the rule unchanged, and in each phase if it is a still life, an oscillator, a ship or a gun.
    /// The time taken follows the distinct parts of the pattern, and not its population.
    ///
    /// It fails if the needle has no cells, or another rule. In a History or a Super pattern, a needle of two states
    /// finds live cells, whatever their marks.
    ///
    /// ```
    /// use rpento::{Pattern, Universe};
    ///
    /// let mut gun = Universe::new(Pattern::builtin("gosper-gun").unwrap())?;
    /// gun.advance(30_000_000_000_000u64)?;
    /// let gliders = gun.snapshot()?.find(&Pattern::builtin("glider").unwrap())?;
    /// assert_eq!(*gliders.count(), 1_000_000_000_000u64);
    /// # Ok::<(), rpento::Error>(())
    /// ```
    pub fn find(&self, needle: &Self) -> Result<Matches> {
        Finder::new(needle).find_in(self, &Control::new())
    }

    /// [Finds](Self::find) every `old`, erases them all, and then pastes `new` for each, turned alike. The two line up
    /// by their own coordinates. If `new` repeats too, it is advanced by the phase of the match.
    ///
    /// It fails if that would put a cell past a dead edge.
    pub fn replace(&self, old: &Self, new: &Self) -> Result<Self> {
        self.find(old)?.replaced_by(new, &Control::new())
    }
}
