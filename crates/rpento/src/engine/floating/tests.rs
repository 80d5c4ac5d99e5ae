//! The floating windows, held to the plain definition.

use super::{CENTRE, SoupBoard};
use crate::basics::Area;
use crate::kernel::Plan;
use crate::testing::{Random, plainly, world};
use crate::{InstructionSet, Pattern};

/// The sizes are around the widest rectangle, the width of a window, and the rows of a piece.
#[test]
fn a_board_steps_as_the_rule_is_defined() {
    let mut tried = 0;
    for case in 0..90 {
        let random = &mut Random::new(case as u64);
        let rule = random.rule_text([0, 0, 1, 2, 3, 4, 5, 11, 14][case % 9]);
        let [width, height] =
            [(); 2].map(|()| random.pick(&[1, 7, 43, 44, 45, 47, 48, 55, 56, 57, 64, 65, 100]));
        let start = Pattern { generation: 0.into(), ..random.pattern(&rule, "", width, height).unwrap() };
        if start.rule().states() > 2 {
            continue;
        }
        let (corner, is_by_steps) = (CENTRE - random.below(70) as i64, case % 4 > 0);
        let generations = if is_by_steps { 16 } else { 5 };
        let expected = Vec::from_iter(plainly(&start, generations).into_keys());
        for instructions in InstructionSet::available() {
            let plan = Plan::new(start.rule(), false, instructions);
            let mut board = SoupBoard::new(&plan).unwrap();
            board.restart(Area::new(corner, corner, width as i64, height as i64));
            world(&start).into_keys().for_each(|(y, x)| board.cells.set(corner + x, corner + y));
            if is_by_steps {
                (0..generations / 4).for_each(|_| board.step(&plan).unwrap())
            } else {
                (0..generations).for_each(|generation| board.step_once(&plan, generation).unwrap())
            }
            let found = Vec::from_iter(board.live_cells().map(|(x, y)| (y - corner, x - corner)));
            assert!(found == expected, "case {case}: {} on {instructions:?}", rule.0);
        }
        tried += 1;
    }
    assert!(tried > 70);
}
