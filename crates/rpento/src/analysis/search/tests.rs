//! The quick way, held to the plain definition and to the thorough way.

use super::bitmap::CENTRE;
use super::board::SoupBoard;
use super::ending::{Ending, Policy};
use super::runner::{Soup, SoupRunner};
use super::thorough::Thorough;
use crate::analysis::ash::{self, AshContext, AshProver};
use crate::analysis::object::RuleFacts;
use crate::analysis::{Census, Search, Symmetry, Totals};
use crate::basics::Area;
use crate::driver::Stop;
use crate::engine::Setting;
use crate::kernel::Plan;
use crate::testing::{Random, plainly, world};
use crate::{InstructionSet, Pattern, Rule};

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
            let found =
                Vec::from_iter(board.live_cells().iter().map(|cell| (cell.y - corner, cell.x - corner)));
            assert!(found == expected, "case {case}: {} on {instructions:?}", rule.0);
        }
        tried += 1;
    }
    assert!(tried > 70);
}

/// If it has settled, the census and the cells at a late generation. Also says whether the quick way was enough.
fn outcome(ending: Ending) -> (Option<(Census, Soup)>, bool) {
    let Ending::Settled(ash) = ending else { return (None, false) };
    let late = ash::cells_at(&ash.objects, 100_000 - ash.generation as i64);
    let mut cells = Vec::from_iter(late.map(|cell| (cell.x, cell.y)));
    cells.sort_unstable();
    (Some((Census::of(&ash.objects), cells)), ash.is_quick)
}

/// Gives how many of the `soups` the quick way settled.
fn compare(rule: &Rule, instructions: InstructionSet, soups: impl Iterator<Item = Soup>) -> usize {
    let mut runner = SoupRunner::new(rule, instructions).unwrap();
    let (setting, prover) =
        (&Setting::on_the_plane(rule, instructions), &mut AshProver::new(RuleFacts::new(rule)));
    let mut thorough = Thorough::new(setting).unwrap();
    let is_quick = |soup: &Soup| {
        let stop = Stop::default();
        let (first, is_quick) = outcome(runner.try_out(soup, Policy::Usual, stop).unwrap());
        let (second, _) =
            outcome(thorough.run(soup, Policy::Usual, &mut AshContext { prover, setting, stop }).unwrap());
        assert!(first == second, "{rule} {soup:?}");
        is_quick
    };
    soups.filter(is_quick).count()
}

#[test]
fn both_ways_leave_the_same_ash() {
    let soups = |symmetry: &str, count: usize| {
        let symmetry: Symmetry = symmetry.parse().unwrap();
        (0..count).map(move |number| symmetry.soup(&format!("both{number}")))
    };
    for (rule, symmetry, count) in [
        ("Life", "C1", 600),
        ("Life", "D8_1", 100),
        ("Life", "1x256", 50),
        ("B3/S2-i34q", "C1", 150),
        ("B2/S34H", "C1", 100),
        ("B017/S01", "C1", 20),
    ] {
        let quick = compare(&rule.parse().unwrap(), InstructionSet::detect(), soups(symmetry, count));
        assert!(100 * quick >= 90 * count, "{rule} {symmetry}: {quick}");
    }
    for instructions in InstructionSet::available() {
        for rule in ["Life", "B3678/S34678"] {
            assert_eq!(compare(&rule.parse().unwrap(), instructions, soups("C1", 12)), 12);
        }
    }
}

/// Each ship is far enough from its target to be taken off the board, and then hits it, grazes it or misses it.
#[test]
fn a_ship_is_put_back_for_whatever_it_meets() {
    let cells = |name: &str, turns: i32, (x, y): (i64, i64)| {
        let pattern = Pattern::builtin(name).unwrap().rotated(turns).shifted(x, y);
        Vec::from_iter(world(&pattern).into_keys().map(|(y, x)| (x, y)))
    };
    for (ship, place) in [("glider", (-90, -90)), ("lwss", (150, 0))] {
        for (target, turns) in
            [("block", 0), ("blinker", 0), ("pentadecathlon", 1), ("r-pentomino", 0), ("glider", 2)]
        {
            let soups =
                (-16..=16).map(|lane| [cells(ship, 0, place), cells(target, turns, (0, lane))].concat());
            assert!(compare(&Rule::LIFE, InstructionSet::detect(), soups) > 28, "{ship} at {target}");
        }
    }
}

#[test]
fn totals_of_format_2_are_kept_unless_a_code_may_have_changed() {
    let search = Search::new(&Rule::LIFE, Symmetry::C1, "a").unwrap();
    let (long, wide) =
        (format!("xs1281_{}", "1".repeat(1281)), format!("xs2_1{}{}1", "z".repeat(40), "yz".repeat(6)));
    for (code, is_kept) in [
        ("xs4_33", true),
        ("zz_LINEAR", true),
        ("PATHOLOGICAL", false),
        ("ov_p30", false),
        (&long, false),
        (&wide, false),
    ] {
        let totals = Totals::from_text(&format!("soups 1\nobject {code} 1 0\n")).unwrap();
        assert_eq!(
            [1, 2, 3].map(|format| search.agrees_with(&totals, format)),
            [false, is_kept, true],
            "{code}"
        );
    }
}
