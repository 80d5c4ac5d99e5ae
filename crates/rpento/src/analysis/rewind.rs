//! Moving a salvo of ships back in time.

use super::objects::{self, Placed, Standard};
use crate::shape::{self, Surface};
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
            return Err(super::object::odd_generation(self.rule()));
        }
        if let Some(base) = self.rule().base() {
            return Err(Error::unsupported(format!(
                "the trails of {} cannot be rewound; give the pattern the rule {base}, which takes them off",
                self.rule()
            )));
        }
        let surface = Surface::new(self)?;
        let (parts, rest) = objects::take_apart(&surface, LONGEST_PERIOD, Standard::Any, control.stop())?;
        if rest > 0 {
            return Err(Error::invalid(format!(
                "only ships, still lifes and oscillators can be rewound, and {rest} of the cells are no part of one"
            )));
        }
        let refusal = |what: &str| Error::invalid(format!("in the last {generations} generations, {what}"));
        let earlier = parts
            .iter()
            .flat_map(|Placed { part, x, y }| part.object.at(-back).map(|cell| cell.shifted(*x, *y)));
        let cells = surface
            .rolled_up(earlier)
            .ok_or_else(|| refusal("an object would have met another, or an edge"))?;
        let cells = shape::to_cells(&cells).shifted(&surface.x, &surface.y);
        let mut earlier =
            Self { cells, generation: (self.generation() - back).max(Int::ZERO), ..self.clone() };
        earlier.clear_file_layout_hints();

        // Objects that have met do not come out as they would have alone. HashLife makes this quick for any time.
        let mut universe = Universe::new(earlier.clone())?;
        universe.advance_with(back, &mut control.limits())?;
        if universe.into_pattern()?.cells.equals(&self.cells, control.stop())? {
            Ok(earlier)
        } else {
            Err(refusal("some of the objects would have met"))
        }
    }
}
