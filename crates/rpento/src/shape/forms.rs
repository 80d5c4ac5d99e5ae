//! A whole pattern's orientations, and its canonical form.

use std::fmt::Write;

use super::{Cell, Orientation, Surface};
use crate::Pattern;
use crate::basics::Result;
use crate::driver::{Control, Stop};
use crate::pattern::Cells;
use crate::pattern::tree::Tree;

impl Pattern {
    /// The distinct ways to turn and mirror the cells that leave the rule unchanged: up to 8 on squares, and 12 on
    /// hexagons. Each is on the infinite plane, with the corner of its bounding box at (0, 0). The first is not turned.
    ///
    /// ```
    /// use rpento::Pattern;
    ///
    /// let count = |name| Ok::<_, rpento::Error>(Pattern::builtin(name).unwrap().orientations()?.len());
    /// assert_eq!([count("block")?, count("boat")?, count("eater1")?], [1, 4, 8]);
    /// # Ok::<(), rpento::Error>(())
    /// ```
    pub fn orientations(&self) -> Result<Vec<Self>> {
        let mut distinct = Vec::new();
        for orientation in Orientation::numbered_under(&self.rule) {
            let turned = self.at_the_origin(self.oriented(orientation, Stop::default())?)?;
            if !distinct.contains(&turned) {
                distinct.push(turned);
            }
        }
        Ok(distinct)
    }

    /// One of the [orientations](Self::orientations), which is the same however and wherever the pattern lay.
    /// It is the one with the least hash, in every release. Another phase of the same object has another form.
    ///
    /// ```
    /// use std::collections::HashSet;
    ///
    /// let eater = rpento::Pattern::builtin("eater1").unwrap();
    /// let forms = HashSet::from([eater.canonical()?, eater.rotated(1).shifted(7, -90).canonical()?]);
    /// assert_eq!(forms.len(), 1);
    /// # Ok::<(), rpento::Error>(())
    /// ```
    pub fn canonical(&self) -> Result<Self> {
        self.at_the_origin(self.least_orientation(Stop::default())?.1)
    }

    /// 32 hexadecimal digits that stand for the cells of the [canonical form](Self::canonical). They are the same on
    /// every platform and in every release.
    pub fn digest(&self) -> Result<String> {
        self.digest_with(&Control::new())
    }

    /// As [`Self::digest`], unless `control` stops it.
    pub fn digest_with(&self, control: &Control<'_>) -> Result<String> {
        let (hash, mut digits) = (self.least_orientation(control.stop())?.0, String::new());
        hash[..16].iter().for_each(|byte| _ = write!(digits, "{byte:02x}"));
        Ok(digits)
    }

    fn least_orientation(&self, stop: Stop<'_>) -> Result<([u8; 32], Tree)> {
        let as_a_tree = Self { cells: Cells::Tree(self.cells.to_tree(stop)?), ..self.clone() };
        let mut least: Option<([u8; 32], Tree)> = None;
        for orientation in Orientation::all_under(&self.rule) {
            let turned = as_a_tree.oriented(orientation, stop)?;
            let hash = turned.digest(stop)?;
            least = least.filter(|(least, _)| *least < hash).or(Some((hash, turned)));
        }
        Ok(least.expect("every rule allows the identity"))
    }

    /// The cells in another orientation, and at any position.
    fn oriented(&self, orientation: Orientation, stop: Stop<'_>) -> Result<Tree> {
        let Some(steps) = orientation.as_reflections() else {
            // A sixth of a turn is a shear, which no node of a quadtree survives.
            let (surface, mut cells) = (Surface::new(self)?, Vec::new());
            surface.check_population(size_of::<Cell>())?;
            surface.look(surface.area, &mut cells, stop)?;
            cells.iter_mut().for_each(|cell| *cell = orientation.apply(*cell));
            return super::to_cells(&cells).to_tree(stop);
        };
        steps.into_iter().try_fold(self.cells.to_tree(stop)?, |tree, step| {
            if step == Orientation::TRANSPOSITION { tree.transposed(stop) } else { tree.mirrored(stop) }
        })
    }

    fn at_the_origin(&self, tree: Tree) -> Result<Self> {
        let moved =
            tree.bounding_box().map_or_else(Tree::default, |bounds| tree.shifted(-bounds.x, -bounds.y));
        self.piece(Cells::Tree(moved))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::shape::{cells_of, to_cells};
    use crate::testing::{FAMILIES, Random};

    #[test]
    fn the_digest_and_the_form_are_those_of_every_orientation_and_of_no_other_pattern() {
        for case in 0..10 * FAMILIES {
            let random = &mut Random::new(case as u64);
            let (rule, [width, height]) =
                (random.rule_text(case), [(); 2].map(|()| random.pick(&[3, 31, 32, 33, 64, 65, 130])));
            let pattern = random.pattern(&rule, "", width, height).unwrap();
            let (cells, all) = (cells_of(&pattern).unwrap(), pattern.orientations().unwrap());
            let (digest, form) = (pattern.digest().unwrap(), pattern.canonical().unwrap());
            for orientation in Orientation::all_under(pattern.rule()) {
                let moved =
                    to_cells(&orientation.apply_to_all(&cells)).shifted(random.below(99), -(1i128 << 80));
                let turned = Pattern { cells: moved, ..pattern.clone() };
                assert_eq!(
                    (turned.digest().unwrap(), turned.canonical().unwrap()),
                    (digest.clone(), form.clone()),
                    "case {case}"
                );
                assert!(all.contains(&turned.orientations().unwrap()[0]), "case {case}");
            }
            if cells.len() > 1 {
                let fewer = Pattern { cells: to_cells(&cells[1..]), ..pattern.clone() };
                assert!(all.contains(&form) && fewer.digest().unwrap() != digest, "case {case}");
            }
        }
    }
}
