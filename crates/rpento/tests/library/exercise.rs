//! The checker, on solutions that are written as students write them.

use rpento::exercise::{Answer, Checker, Diagnosis, Rows, Verdict};
use rpento::{Control, Edges};

/// The parts of a solution. Each mistake changes one of them.
#[derive(Clone, Copy)]
struct Solution {
    /// Where it reads, given an index and the length of that side.
    index: fn(isize, isize) -> Option<isize>,
    /// What it writes, given a cell and its count.
    next: fn(i64, i64) -> i64,
    margin: usize,
    has_a_copy: bool,
}

const RIGHT: Solution = Solution {
    index: |index, length| (0..length).contains(&index).then_some(index),
    next: |cell, count| (count == 3 || count == 2 && cell == 1).into(),
    margin: 0,
    has_a_copy: true,
};

impl Solution {
    fn step(self, before: &[Vec<i64>]) -> Rows {
        let (mut board, height, width) = (before.to_vec(), before.len(), before[0].len());
        for y in self.margin..height - self.margin {
            for x in self.margin..width - self.margin {
                let read = if self.has_a_copy { before } else { &board };
                let at = |place: isize| {
                    let row = (self.index)(y as isize + place / 3 - 1, height as isize)?;
                    let column = (self.index)(x as isize + place % 3 - 1, width as isize)?;
                    Some(read[row as usize][column as usize])
                };
                board[y][x] =
                    (self.next)(read[y][x], [0, 1, 2, 3, 5, 6, 7, 8].into_iter().filter_map(at).sum());
            }
        }
        board
    }

    fn verdict(self, checker: &Checker) -> Verdict {
        checker.check(|board| Ok(Answer::Board(self.step(board))), &mut Control::new()).unwrap()
    }
}

#[test]
fn each_classic_mistake_is_named_on_a_small_board() {
    use Diagnosis::*;
    let torus = Solution { index: |index, length| Some(index.rem_euclid(length)), ..RIGHT };
    assert!(
        RIGHT.verdict(&Checker::new()).passed && torus.verdict(&Checker::new().edges(Edges::Wrap)).passed
    );
    assert_eq!(RIGHT.verdict(&Checker::new().edges(Edges::Wrap)).diagnosis, Some(DoesNotWrap));
    for (solution, diagnosis) in [
        (Solution { has_a_copy: false, ..RIGHT }, Some(UpdatesAsItGoes)),
        (torus, Some(Wraps)),
        (
            Solution { index: |index, length| (index < length).then(|| index.rem_euclid(length)), ..RIGHT },
            Some(Wraps),
        ),
        (Solution { margin: 1, ..RIGHT }, Some(SkipsTheBorder)),
        (
            Solution { index: |index, length| (1..length).contains(&index).then_some(index), ..RIGHT },
            Some(SkipsTheBorder),
        ),
        (Solution { next: |cell, count| (RIGHT.next)(cell, count + cell), ..RIGHT }, Some(CountsItself)),
        (Solution { next: |cell, count| cell + 2 * (RIGHT.next)(cell, count), ..RIGHT }, Some(LeavesMarks)),
        (
            Solution { next: |cell, count| (RIGHT.next)(cell, count) * (2 * cell - 1), ..RIGHT },
            Some(LeavesMarks),
        ),
        (Solution { has_a_copy: false, ..torus }, None),
    ] {
        let verdict = solution.verdict(&Checker::new());
        assert_eq!((verdict.passed, verdict.diagnosis), (false, diagnosis), "{verdict}");
        let board = verdict.board.unwrap();
        assert!(board.concat().len() <= 12, "{board:?}");
        assert_eq!((verdict.expected, verdict.got), (Some(RIGHT.step(&board)), Some(solution.step(&board))));
    }
}

#[test]
fn every_wrong_entry_of_the_rule_is_found() {
    for bit in 0..18 {
        let rule = [rpento::Rule::from_number(6152 ^ (1 << bit)).unwrap()];
        let solution = |board: &[Vec<i64>]| {
            let mut cells = board.concat();
            rpento::Batch::new(1, board[0].len(), board.len()).rules(&rule).advance(
                &mut cells,
                1,
                &mut Control::new(),
            )?;
            Ok(Answer::Board(cells.chunks(board[0].len()).map(Vec::from).collect()))
        };
        let verdict = Checker::new().check(solution, &mut Control::new()).unwrap();
        assert_eq!((verdict.diagnosis, verdict.rule.as_ref()), (Some(Diagnosis::OtherRule), Some(&rule[0])));
        assert_eq!(verdict.cell.unwrap().neighbours, bit % 9);
        assert!(verdict.board.unwrap().concat().len() <= 9);
    }
}

#[test]
fn printed_answers_keep_their_marks_and_their_shape() {
    let read = |text: &str| Answer::from_output(text.as_bytes(), &[vec![0, 0], vec![0, 0]]);
    for text in ["[[2, -1], [0, 1]]\n", "2 -1 \r\n0 1 \r\n", "2 2\n2 -1\n0 1", "[[ 2 -1]\n [ 0  1]]"] {
        assert_eq!(read(text), Answer::Board(vec![vec![2, -1], vec![0, 1]]), "{text}");
    }
    for text in ["01\n00\n", "bo!", ".O\n..", "[[False, True], [False, False]]"] {
        assert_eq!(read(text), Answer::Board(vec![vec![0, 1], vec![0, 0]]), "{text}");
    }
    assert_eq!(read("[[0, 1, 1]]"), Answer::Board(vec![vec![0, 1, 1]]));
}
