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
        // Even a check that is asked for few boards tries enough of them to name the whole rule.
        let count = if bit == 12 { 1 } else { Checker::DEFAULT_COUNT };
        let verdict = Checker::new().count(count).unwrap().check(solution, &mut Control::new()).unwrap();
        assert_eq!((verdict.diagnosis, verdict.rule.as_ref()), (Some(Diagnosis::OtherRule), Some(&rule[0])));
        assert_eq!(verdict.cell.unwrap().neighbours, bit % 9);
        assert!(verdict.board.unwrap().concat().len() <= 9);
    }
}

#[test]
fn marks_that_are_miscounted_and_a_buffer_that_is_too_small_are_caught() {
    let check = |solution: &dyn Fn(&[Vec<i64>]) -> Rows| {
        Checker::new().check(|board| Ok(Answer::Board(solution(board))), &mut Control::new()).unwrap()
    };
    // The marks are 2 for a death and -1 for a birth.
    for was_alive in [|cell| cell == 1, |cell| cell != 0] as [fn(i64) -> bool; 2] {
        let solution = |before: &[Vec<i64>]| -> Rows {
            let mut board = before.to_vec();
            for (y, x) in (0..before.len()).flat_map(|y| (0..before[0].len()).map(move |x| (y, x))) {
                let rows = board.iter().take(y + 2).skip(y.saturating_sub(1));
                let square = rows.flat_map(|row| row.iter().take(x + 2).skip(x.saturating_sub(1)));
                let count = square.filter(|&&cell| was_alive(cell)).count() as i64 - board[y][x];
                board[y][x] =
                    [[0, -1], [2, 1]][board[y][x] as usize][(RIGHT.next)(board[y][x], count) as usize];
            }
            board.iter().map(|row| row.iter().map(|cell| cell & 1).collect()).collect()
        };
        assert_eq!(check(&solution).diagnosis, Some(Diagnosis::UpdatesAsItGoes));
    }
    assert!(
        !check(&|board| if board.concat().len() < 625 { RIGHT.step(board) } else { board.to_vec() }).passed
    );
}

#[test]
fn printed_answers_keep_their_marks_and_their_shape() {
    let read = |text: &str| Answer::from_output(text.as_bytes(), &[vec![0, 0], vec![0, 0]]);
    for text in
        ["[[2, -1], [0, 1]]\n", "2 -1 \r\n0 1 \r\n", "2 2\n2 -1\n0 1", "[[ 2 -1]\n [ 0  1]]", "2-1\n01\n"]
    {
        assert_eq!(read(text), Answer::Board(vec![vec![2, -1], vec![0, 1]]), "{text}");
    }
    for text in ["01\n00\n", "bo!", ". #\n. .", ".O\n..", "[[False, True], [False, False]]"] {
        assert_eq!(read(text), Answer::Board(vec![vec![0, 1], vec![0, 0]]), "{text}");
    }
    assert_eq!(read("[[0, 1, 1]]"), Answer::Board(vec![vec![0, 1, 1]]));
}
