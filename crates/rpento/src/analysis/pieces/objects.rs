//! Saying what is where, in a pattern of which a part may still be active.
//!
//! An *object* is some cells that repeat when they are alone, and that nothing disturbs in their next period: each cell
//! that sees them goes on just as it would if they were alone.

use std::sync::Arc;

use serde::{Serialize, Serializer};

use crate::analysis::object::{self, Catalogue, PlacedCluster, Separator, Standard, Velocity};
use crate::analysis::{Census, common_name};
use crate::basics::Area;
use crate::driver::Stop;
use crate::engine::{Setting, tiled};
use crate::shape::{Places, Surface};
use crate::sys::budget;
use crate::{Control, Error, InstructionSet, Int, Pattern, Rect, Result};

/// An object that lies across a seam is seen whole if it goes no farther than this past it.
const MARGIN: i64 = 64;

/// About what a cell takes, with its share of the lists.
const BYTES_PER_CELL: usize = 80;

/// The answer of [`Pattern::objects`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Objects {
    /// How many there are of each object.
    pub census: Census,
    /// Each of them, by rows from the top.
    pub objects: Vec<PlacedObject>,
    /// The population of all the rest.
    pub unidentified: Int,
}

/// A still life, an oscillator or a ship, in its place.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct PlacedObject {
    /// Its code, as in a [`Census`].
    #[serde(flatten, serialize_with = "code_and_name")]
    pub apgcode: Arc<str>,
    /// The rectangle around the cells that it has now. Across a seam, that goes past the edge of the grid.
    #[serde(flatten)]
    pub bounds: Rect,
    /// The generations in which it repeats.
    pub period: u64,
    /// How far it moves to the right in a period.
    pub dx: i64,
    /// How far it moves down in a period.
    pub dy: i64,
}

fn code_and_name<S: Serializer>(apgcode: &str, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map([("apgcode", Some(apgcode)), ("name", common_name(apgcode))])
}

impl PlacedObject {
    /// The common name, if the object has one.
    pub fn name(&self) -> Option<&'static str> {
        common_name(&self.apgcode)
    }
}

impl Pattern {
    /// Finds each still life, oscillator and ship that nothing will disturb in its next period, even while the rest is
    /// active. It finds periods of up to 256, in objects of up to 2000 cells. A History or a Super pattern is judged by its
    /// live cells, unless it has a boundary.
    ///
    /// ```
    /// let found = rpento::Pattern::builtin("gosper-gun").unwrap().objects()?;
    /// assert_eq!((found.census.get("xs4_33"), found.unidentified), (2, 28.into()));
    /// assert_eq!(found.objects[0].bounds, rpento::Rect::new(34, 2, 2, 2));
    /// # Ok::<(), rpento::Error>(())
    /// ```
    pub fn objects(&self) -> Result<Objects> {
        self.objects_with(Separator::USUAL_LONGEST_PERIOD as u64, &Control::new())
    }

    /// As [`Self::objects`], with periods of up to `max_period`, unless `control` stops it.
    pub fn objects_with(&self, max_period: u64, control: &Control<'_>) -> Result<Objects> {
        let stop = control.stop();
        let surface = match self.rule().base() {
            Some(base) if self.boundary_cells(stop)? == 0 => {
                Surface::new(&self.without_marks(base.clone(), stop)?)?
            }
            _ => Surface::new(self)?,
        };
        let catalogue = &mut Catalogue::under(surface.pattern.rule());
        let (parts, unidentified) = take_apart(&surface, max_period, Standard::Undisturbed, catalogue, stop)?;
        budget::check(2 * parts.len() * size_of::<PlacedObject>(), "a list of the objects")?;
        let (mut census, mut objects) = (Census::default(), Vec::with_capacity(parts.len()));
        for placed in parts {
            let (bounds, Velocity { period, dx, dy }) = (placed.bounds_at(0), placed.velocity());
            let (x, y) = surface.place(bounds.left, bounds.top);
            let apgcode = catalogue.codes(&placed.cluster, stop)?[0].clone();
            census.add(&apgcode, 1);
            let bounds = Rect::new(x, y, bounds.width(), bounds.height());
            objects.push(PlacedObject { apgcode, bounds, period: period as u64, dx, dy });
        }
        objects.sort_by(|a, b| (&a.bounds.y, &a.bounds.x).cmp(&(&b.bounds.y, &b.bounds.x)));
        Ok(Objects { census, objects, unidentified })
    }
}

/// The objects of a `surface`, and the population of the rest.
pub(super) fn take_apart(
    surface: &Surface,
    max_period: u64,
    standard: Standard,
    catalogue: &mut Catalogue,
    stop: Stop<'_>,
) -> Result<(Vec<PlacedCluster>, Int)> {
    let (pattern, area) = (&surface.pattern, surface.area);
    if pattern.rule().range() > tiled::LONGEST_RANGE || pattern.has_literal_b0() {
        return Err(Error::unsupported(format!(
            "objects can be told apart only for a range of up to {}, and where empty space stays empty",
            tiled::LONGEST_RANGE
        )));
    } else if pattern.rule().alternates() && pattern.generation().parity() == 1 {
        return Err(object::odd_generation(pattern.rule()));
    }
    let population = surface.check_population(BYTES_PER_CELL)?;

    let (has_seams, mut cells) = (!pattern.topology().has_dead_edges(), Vec::new());
    let [across, down] = [area.width(), area.height()].map(|side| MARGIN.min(side) * i64::from(has_seams));
    let view = Area::new(-across, -down, area.width() + 2 * across, area.height() + 2 * down);
    surface.look(view, &mut cells, stop)?;
    cells.sort_unstable();

    let whole =
        (pattern.cells.clone(), Setting::new(pattern, InstructionSet::detect(), Some(1), usize::MAX).into());
    let longest_period = max_period.min(1 << 20) as usize;
    let mut objects =
        Separator::new(&cells, whole, longest_period, standard, catalogue, stop).separate()?.objects;
    if has_seams {
        // An object near a seam is there twice. One copy may have been cut short, so the larger ones are taken first.
        objects.sort_by_key(|placed| std::cmp::Reverse(placed.at(0).len()));
        let mut taken = Places::default();
        objects.retain(|placed| {
            let is_on_the_grid = placed.at(0).any(|cell| area.contains(cell.x, cell.y));
            let cells = if is_on_the_grid { surface.rolled_up(placed.at(0)) } else { None };
            let cells = cells.filter(|cells| cells.iter().all(|cell| !taken.contains(cell.x, cell.y)));
            cells.inspect(|cells| cells.iter().for_each(|cell| _ = taken.insert(cell.x, cell.y))).is_some()
        });
    }
    let identified: usize = objects.iter().map(|placed| placed.at(0).len()).sum();
    Ok((objects, (population - identified).into()))
}
