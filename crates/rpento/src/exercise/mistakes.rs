//! The classic mistakes. Each has a model, which makes that mistake on purpose. It is a suspect for as long as it gives
//! every answer that the solution gives.

use std::collections::BTreeMap;

use super::task::{Task, cell, has_the_shape_of, places, size};
use super::verdict::{Culprit, Diagnosis};
use super::{Answer, Rows};
use crate::{Edges, Rule};

#[derive(Clone, Copy)]
enum Mistake {
    UpdatesByRows,
    UpdatesByColumns,
    UpdatesBackwards,
    MissesTheDying,
    CountsTheNewborn,
    Torus,
    NegativeIndices,
    WrapsSideways,
    WrapsUpAndDown,
    RowsRunOn,
    DeadEdges,
    KeepsTheBorder,
    ClearsTheBorder,
    StartsLate,
    StopsEarly,
    MissesTheFirst,
    MissesTheLast,
    MissesTheBorder,
    CountsItself,
}

/// Each model, with its diagnosis and what is said of it. If several fit, the first is named.
const MISTAKES: [(Mistake, Diagnosis, &str); 19] = {
    use Diagnosis::{DoesNotWrap, SkipsTheBorder, UpdatesAsItGoes, Wraps};
    const AS_IT_GOES: &str = "It updates as it goes, so a cell sees the new states of the neighbours that came before it. \
                              Keep the old states readable until the end, in a copy or under marks.";
    [
        (Mistake::UpdatesByRows, UpdatesAsItGoes, AS_IT_GOES),
        (Mistake::UpdatesByColumns, UpdatesAsItGoes, AS_IT_GOES),
        (Mistake::UpdatesBackwards, UpdatesAsItGoes, AS_IT_GOES),
        (
            Mistake::MissesTheDying,
            UpdatesAsItGoes,
            "It sees deaths as it goes. A cell that is marked to die was alive, and must still be counted.",
        ),
        (
            Mistake::CountsTheNewborn,
            UpdatesAsItGoes,
            "It sees births as it goes. A cell that is marked to be born was dead, and must not be counted.",
        ),
        (Mistake::Torus, Wraps, "It wraps each edge round to the opposite one. Beyond an edge all is dead."),
        (
            Mistake::NegativeIndices,
            Wraps,
            "It wraps at the top and the left, where the index -1 reaches the last row or column.",
        ),
        (Mistake::WrapsSideways, Wraps, "It wraps the left and right edges round to each other."),
        (Mistake::WrapsUpAndDown, Wraps, "It wraps the top and bottom edges round to each other."),
        (Mistake::RowsRunOn, Wraps, "It wraps the end of each row round to the start of the next."),
        (Mistake::DeadEdges, DoesNotWrap, "It takes the edges for dead, and they should wrap."),
        (
            Mistake::KeepsTheBorder,
            SkipsTheBorder,
            "It skips the border, and leaves those cells as they were.",
        ),
        (Mistake::ClearsTheBorder, SkipsTheBorder, "It skips the border, and leaves those cells dead."),
        (
            Mistake::MissesTheFirst,
            SkipsTheBorder,
            "It skips neighbours in the first row and column. Index 0 is inside.",
        ),
        (Mistake::MissesTheLast, SkipsTheBorder, "It skips neighbours in the last row and column."),
        (Mistake::MissesTheBorder, SkipsTheBorder, "It skips neighbours that are on the border."),
        (
            Mistake::CountsItself,
            Diagnosis::CountsItself,
            "It counts each live cell among its own neighbours.",
        ),
        (
            Mistake::StartsLate,
            SkipsTheBorder,
            "It skips the first row and column, and leaves them as they were.",
        ),
        (
            Mistake::StopsEarly,
            SkipsTheBorder,
            "It skips the last row and column, and leaves them as they were.",
        ),
    ]
};

impl Mistake {
    /// The answer of a solution that makes this mistake and no other.
    fn answer(self, task: &Task, before: &[Vec<i64>]) -> Rows {
        let (mut seen, mut board, mut order) =
            (before.to_vec(), before.to_vec(), Vec::from_iter(places(before)));
        match self {
            Self::UpdatesByColumns => order.sort_unstable(),
            Self::UpdatesBackwards => order.reverse(),
            _ => {}
        }
        for (x, y) in order {
            let next = self.next_state(task, &seen, x, y).into();
            board[y as usize][x as usize] = next;
            // This is what the cells that come later will see.
            let cell = &mut seen[y as usize][x as usize];
            match self {
                Self::UpdatesByRows | Self::UpdatesByColumns | Self::UpdatesBackwards => *cell = next,
                Self::MissesTheDying => *cell &= next,
                Self::CountsTheNewborn => *cell |= next,
                _ => {}
            }
        }
        board
    }

    fn next_state(self, task: &Task, board: &[Vec<i64>], x: i32, y: i32) -> u8 {
        let ((width, height), own) = (size(board), cell(board, x, y));
        let is_on_the_border = x == 0 || y == 0 || x == width - 1 || y == height - 1;
        match (self, task.rule.counts()) {
            (Self::KeepsTheBorder, _) if is_on_the_border => own,
            (Self::ClearsTheBorder, _) if is_on_the_border => 0,
            (Self::StartsLate, _) if x == 0 || y == 0 => own,
            (Self::StopsEarly, _) if x == width - 1 || y == height - 1 => own,
            (Self::CountsItself, Some(counts)) => {
                counts.lives(own == 1, (task.live_neighbours(board, x, y) + own).into()).into()
            }
            _ => task.rule.next_state(|dx, dy| {
                if (dx, dy) == (0, 0) { own } else { self.neighbour(task, board, x + dx, y + dy) }
            }),
        }
    }

    /// The state that it sees at a place that may be beyond an edge.
    fn neighbour(self, task: &Task, board: &[Vec<i64>], x: i32, y: i32) -> u8 {
        let (width, height) = size(board);
        let (is_first, is_last) = (x == 0 || y == 0, x == width - 1 || y == height - 1);
        let from_the_end = |index: i32, length: i32| if index < 0 { index + length } else { index };
        match self {
            Self::Torus => cell(board, x.rem_euclid(width), y.rem_euclid(height)),
            Self::NegativeIndices => cell(board, from_the_end(x, width), from_the_end(y, height)),
            Self::WrapsSideways => cell(board, x.rem_euclid(width), y),
            Self::WrapsUpAndDown => cell(board, x, y.rem_euclid(height)),
            Self::RowsRunOn => cell(board, x.rem_euclid(width), y + x.div_euclid(width)),
            Self::DeadEdges => cell(board, x, y),
            Self::MissesTheFirst | Self::MissesTheBorder if is_first => 0,
            Self::MissesTheLast | Self::MissesTheBorder if is_last => 0,
            _ => task.at(board, x, y),
        }
    }
}

/// The explanations that fit all the answers so far.
pub(super) struct Suspects<'a> {
    task: &'a Task,
    mistakes: Vec<(Mistake, Diagnosis, &'static str)>,
    /// The value given to a cell, by its state and the right next one. `None` once that has varied.
    marks: Option<BTreeMap<(u8, u8), i64>>,
    /// The value given to a cell, by its state and its count of live neighbours. `None` once that has varied.
    counts: Option<BTreeMap<(u8, u8), i64>>,
}

impl<'a> Suspects<'a> {
    pub fn new(task: &'a Task) -> Self {
        let mut mistakes = MISTAKES.to_vec();
        // Where the edges should wrap, to wrap only some of them is not to wrap too much.
        mistakes.retain(|&(_, diagnosis, _)| task.edges == Edges::Dead || diagnosis != Diagnosis::Wraps);
        Self { task, mistakes, marks: Some(BTreeMap::new()), counts: Some(BTreeMap::new()) }
    }

    /// Clears each suspect that would not have given this `answer` to this `board`.
    pub fn hear(&mut self, board: &[Vec<i64>], answer: &Answer) {
        let Answer::Board(answer) = answer else { return };
        self.mistakes.retain(|(mistake, ..)| mistake.answer(self.task, board) == *answer);
        if !has_the_shape_of(board, answer) {
            (self.marks, self.counts) = (None, None);
            return;
        }
        let expected = self.task.answer(board);
        for (x, y) in places(board) {
            let (own, value) = (cell(board, x, y), answer[y as usize][x as usize]);
            let neighbours = self.task.live_neighbours(board, x, y);
            for (table, key) in [(&mut self.marks, cell(&expected, x, y)), (&mut self.counts, neighbours)] {
                table.take_if(|table| *table.entry((own, key)).or_insert(value) != value);
            }
        }
    }

    /// The first suspect that is left. Some answer must have been wrong.
    pub fn culprit(&self) -> Option<Culprit> {
        if let Some(&(_, diagnosis, words)) = self.mistakes.first() {
            return Some(Culprit { diagnosis, words: words.into(), rule: None });
        }
        let is_a_state = |value: &i64| matches!(value, 0 | 1);
        if let Some(marks) = &self.marks
            && !marks.values().all(is_a_state)
        {
            let words =
                "It leaves its marks on the board. A second pass has to turn each into 0 or 1.".into();
            return Some(Culprit { diagnosis: Diagnosis::LeavesMarks, words, rule: None });
        }

        let table = self.counts.as_ref().filter(|table| table.values().all(is_a_state))?;
        let mut number = 0;
        for (own, neighbours) in (0..2).flat_map(|own| (0..9).map(move |neighbours| (own, neighbours))) {
            number |= table.get(&(own, neighbours))? << (9 * own + neighbours);
        }
        let rule = Rule::from_number(number).ok()?;
        let words = if table.iter().all(|(&(own, _), &value)| value == i64::from(own)) {
            "It gives each board back unchanged. A new board may have been made, and never copied into the old one."
                .into()
        } else {
            format!(
                "It counts the neighbours rightly, but computes the rule {rule} and not {}.",
                self.task.rule
            )
        };
        Some(Culprit { diagnosis: Diagnosis::OtherRule, words, rule: Some(rule) })
    }
}
