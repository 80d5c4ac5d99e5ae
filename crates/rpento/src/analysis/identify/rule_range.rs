//! The rules under which a pattern evolves just the same.
//!
//! A pattern puts only some of the 512 squares of 3×3 cells to its rule. A rule that agrees on those does the same to
//! it, whatever it says of the others. So the least such rule has only the births and survivals that the pattern uses,
//! and the greatest lacks only those that would spoil it.

use super::symmetry::is_isotropic_on_squares;
use crate::Result;
use crate::analysis::object::RuleFacts;
use crate::driver::Stop;
use crate::rule::{Map, Rule, SquareClasses};
use crate::shape::Cell;

/// The rules without B0 under which a pattern evolves just the same, as the least and the greatest of them. A rule is
/// in the range if it has every birth and survival of the least, and none that the greatest lacks.
///
/// ```
/// let glider = rpento::Pattern::builtin("glider").unwrap().identify()?.cycle.unwrap();
/// let (least, greatest) = glider.rule_range.unwrap().life_like.unwrap();
/// assert_eq!(format!("{least} to {greatest}"), "B3/S23 to B3678/S0235678");
/// # Ok::<(), rpento::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct RuleRange {
    /// Among the rules that only count neighbours. `None` if the pattern works in none of them.
    pub life_like: Option<(Rule, Rule)>,
    /// Among the isotropic rules, which are written with Hensel's letters.
    pub isotropic: (Rule, Rule),
}

impl RuleRange {
    /// The rules that take each of the sorted `phases` to the same next generation as the rule does. Where each phase
    /// lies does not matter. `None` unless that is itself an isotropic rule of two states and range 1, without B0.
    pub(super) fn of(
        facts: &RuleFacts,
        phases: impl IntoIterator<Item: AsRef<[Cell]>>,
        stop: Stop<'_>,
    ) -> Result<Option<Self>> {
        let rule = &facts.rule;
        let is_plain = rule.states() == 2 && rule.range() == 1 && !rule.has_b0();
        if !is_plain || !is_isotropic_on_squares(facts) {
            return Ok(None);
        }
        let mut is_seen = [false; 512];
        // Empty space is all around, and that is what rules out B0.
        is_seen[0] = true;
        for cells in phases {
            note_squares(cells.as_ref(), &mut is_seen, stop)?;
        }
        let seen = Map::from_fn(|square| is_seen[square]);
        let lives = Map::from_fn(|square| rule.next_state(|dx, dy| Map::cell(square, dx, dy).into()) == 1);
        let ends = |classes: SquareClasses| {
            let (needed, forbidden) = (classes.completed(seen & lives), classes.completed(seen & !lives));
            (needed & forbidden)
                .is_empty()
                .then(|| (Rule::from_isotropic(needed), Rule::from_isotropic(!forbidden)))
        };
        let life_like = ends(SquareClasses::ByCount);
        Ok(ends(SquareClasses::ByShape).map(|isotropic| Self { life_like, isotropic }))
    }
}

/// Notes each 3×3 square that holds any of the sorted `cells`. The squares are numbered as in a [`Map`].
fn note_squares(cells: &[Cell], is_seen: &mut [bool; 512], stop: Stop<'_>) -> Result<()> {
    let rows = Vec::from_iter(cells.chunk_by(|a, b| a.y == b.y));
    let row_at = |y: i64| rows.binary_search_by_key(&y, |row| row[0].y).map_or(&[][..], |index| rows[index]);
    let mut first_undone = i64::MIN;
    for row in &rows {
        stop.check()?;
        for y in first_undone.max(row[0].y - 1)..=row[0].y + 1 {
            slide_along([y - 1, y, y + 1].map(row_at), is_seen);
        }
        first_undone = row[0].y + 2;
    }
    Ok(())
}

/// Slides the square from left to right along three `rows`, and jumps over empty space.
fn slide_along(mut rows: [&[Cell]; 3], is_seen: &mut [bool; 512]) {
    const LEFT_TWO_COLUMNS: usize = 0b110_110_110;
    // `x` is the column that is about to enter the square on the right.
    let (mut square, mut x) = (0, 0);
    loop {
        if square == 0 {
            let Some(next) = rows.iter().filter_map(|row| Some(row.first()?.x)).min() else { return };
            x = next;
        }
        square = square << 1 & LEFT_TWO_COLUMNS;
        for (row, bit) in rows.iter_mut().zip([6, 3, 0]) {
            if row.first().is_some_and(|cell| cell.x == x) {
                square |= 1 << bit;
                *row = &row[1..];
            }
        }
        is_seen[square] = true;
        x += 1;
    }
}
