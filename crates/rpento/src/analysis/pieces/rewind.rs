//! Moving a salvo of ships back in time.

use super::objects;
use crate::analysis::common_name;
use crate::analysis::object::{self, Catalogue, PlacedCluster, Standard, cells_at};
use crate::basics::Area;
use crate::pattern::Cells;
use crate::pattern::tree::SetOperation;
use crate::shape::{self, Cell, Surface};
use crate::{Control, Error, Int, Pattern, Result, Universe};

/// The longest period of a ship, or of anything else, that can be rewound.
const LONGEST_PERIOD: u64 = 4096;

impl Pattern {
    /// The pattern so many `generations` earlier, if it is only ships, still lifes and oscillators that have left each
    /// other alone in all that time. It fails if they would have met, or if any cell is no part of such an object.
    /// The number of the generation goes back no farther than 0.
    ///
    /// ```
    /// use rpento::Pattern;
    ///
    /// let glider = Pattern::builtin("glider").unwrap();
    /// assert_eq!(glider.rewound(40)?, glider.shifted(-10, -10));
    /// let past_a_block = glider.union(&Pattern::builtin("block").unwrap().shifted(-6, -6))?;
    /// assert!(past_a_block.rewound(40).is_err());
    /// # Ok::<(), rpento::Error>(())
    /// ```
    pub fn rewound(&self, generations: impl Into<Int>) -> Result<Self> {
        self.rewound_with(generations, &mut Control::new())
    }

    /// As [`Self::rewound`], unless `control` stops it.
    pub fn rewound_with(&self, generations: impl Into<Int>, control: &mut Control<'_>) -> Result<Self> {
        self.rewind(generations.into(), control)
    }

    fn rewind(&self, generations: Int, control: &mut Control<'_>) -> Result<Self> {
        let Some(back) = generations.to_i64().filter(|back| (0..=1 << 56).contains(back)) else {
            return Err(Error::invalid(format!(
                "a pattern can be rewound by 0 to 2^56 generations, not {generations}"
            )));
        };
        if self.rule().alternates() && back % 2 == 1 {
            return Err(object::odd_generation(self.rule()));
        }
        if let Some(base) = self.rule().base() {
            return Err(Error::unsupported(format!(
                "the trails of {} cannot be rewound; give the pattern the rule {base}, which takes them off",
                self.rule()
            )));
        }
        let surface = Surface::new(self)?;
        let catalogue = &mut Catalogue::under(self.rule());
        let (objects, rest) =
            objects::take_apart(&surface, LONGEST_PERIOD, Standard::Any, catalogue, control.stop())?;
        if rest > 0 {
            return Err(Error::invalid(format!(
                "only ships, still lifes and oscillators can be rewound, and {rest} of the cells are no part of one"
            )));
        }
        let past = Past { surface, objects };
        let Some(earlier) = past.if_it_leads_to_now(back, control)? else {
            return Err(past.refusal(back, catalogue, control)?);
        };
        let cells = earlier.cells.shifted(&past.surface.x, &past.surface.y);
        let mut earlier =
            Self { cells, generation: (self.generation() - back).max(Int::ZERO), ..self.clone() };
        earlier.clear_file_layout_hints();
        Ok(earlier)
    }
}

/// The objects of a pattern, as if each had always gone on alone.
struct Past {
    surface: Surface,
    objects: Vec<PlacedCluster>,
}

impl Past {
    /// The pattern so far `back`, unless objects overlap then, or one is past a dead edge.
    fn at(&self, back: i64) -> Option<Pattern> {
        let cells = self.surface.rolled_up(cells_at(&self.objects, -back))?;
        Some(Pattern { cells: shape::to_cells(&cells), ..self.surface.pattern.clone() })
    }

    /// Objects that have met do not come out as they would have alone. HashLife makes this quick for any time.
    fn if_it_leads_to_now(&self, back: i64, control: &mut Control<'_>) -> Result<Option<Pattern>> {
        let Some(earlier) = self.at(back) else { return Ok(None) };
        let now = run(earlier.clone(), back, control)?;
        Ok(now.cells.equals(&self.surface.pattern.cells, control.stop())?.then_some(earlier))
    }

    /// Says which objects would have met, where and when, given that some would have within so far `back`.
    fn refusal(&self, mut back: i64, catalogue: &mut Catalogue, control: &mut Control<'_>) -> Result<Error> {
        let (step, mut farthest) = (catalogue.facts.parity_period as i64, 0);
        while back - farthest > step {
            let middle = (farthest + back) / (2 * step) * step;
            *if self.if_it_leads_to_now(middle, control)?.is_some() { &mut farthest } else { &mut back } =
                middle;
        }
        // The meeting is where a step from there goes wrong, or else where an object has no room.
        let (surface, cells) = (&self.surface, Vec::from_iter(cells_at(&self.objects, -back)));
        let mut taken = shape::Places::default();
        let mut has_no_room =
            |cell: &Cell| surface.locate(*cell).is_none_or(|cell| !taken.insert(cell.x, cell.y));
        let place = match self.at(back).zip(self.at(farthest)) {
            Some((earlier, expected)) => {
                let [real, expected] =
                    [run(earlier, step, control)?, expected].map(|one| one.cells.to_tree(control.stop()));
                let cells = Cells::Tree(real?.combine(&expected?, SetOperation::Xor, control.stop())?);
                Pattern { cells, ..Pattern::new() }
                    .cells()
                    .next()
                    .and_then(|(x, y, _)| x.to_i64().zip(y.to_i64()))
            }
            None => cells.iter().find(|cell| has_no_room(cell)).map(|cell| (cell.x, cell.y)),
        };
        let (x, y) = place.unwrap_or_default();
        let near = Area::new(x, y, 1, 1).grown(step * catalogue.facts.reach() / 2);
        let mut names = Vec::new();
        for placed in &self.objects {
            let mut seen = placed.at(-back).flat_map(|cell| [Some(cell), surface.locate(cell)]).flatten();
            if names.len() < 4 && seen.any(|cell| near.contains(cell.x, cell.y)) {
                let (code, now) =
                    (&catalogue.codes(&placed.cluster, control.stop())?[0], placed.bounds_at(0));
                let (x, y) = surface.place(now.left, now.top);
                names.push(format!("the {} at ({x}, {y})", common_name(code).unwrap_or(code)));
            }
        }
        if names.len() < 2 {
            names.push(
                if surface.pattern.topology().has_dead_edges() { "an edge" } else { "what is across a seam" }
                    .into(),
            );
        }
        let (x, y) = surface.place(x, y);
        Ok(Error::invalid(format!(
            "{} would have met near ({x}, {y}), {back} generations ago; the pattern can be rewound by {farthest} at most",
            names.join(" and ")
        )))
    }
}

fn run(pattern: Pattern, generations: i64, control: &mut Control<'_>) -> Result<Pattern> {
    let mut universe = Universe::new(pattern)?;
    universe.advance_with(generations, &mut control.limits())?;
    universe.into_pattern()
}
