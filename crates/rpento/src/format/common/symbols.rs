//! Which symbol of a picture stands for a live cell, and which for a dead one.

use crate::basics::{Error, Result};

/// These are dead, and so is a blank.
const DEAD: &str = ".-_·";

/// The usual symbols for a live cell. Beside a dead one, a picture may mix them.
const ALIVE: &str = "Oo*Xx#1";

/// The symbols that some rows have, other than blanks.
#[derive(Clone, Default)]
pub struct Alphabet {
    marks: Vec<char>,
    pub has_blanks: bool,
}

impl Alphabet {
    /// This alphabet with more `marks`, unless no picture has them all.
    pub fn with(mut self, marks: impl IntoIterator<Item = char>) -> Option<Self> {
        for mark in marks {
            if !self.marks.contains(&mark) {
                self.marks.push(mark);
                let dead = self.marks.iter().filter(|mark| DEAD.contains(**mark)).count();
                let is_usual = dead <= 1 && self.live().all(|mark| ALIVE.contains(mark));
                if self.marks.len() > 2 && !is_usual || mark == char::REPLACEMENT_CHARACTER {
                    return None;
                }
            }
        }
        Some(self)
    }

    pub fn marks(&self) -> &[char] {
        &self.marks
    }

    pub fn dead(&self) -> Option<char> {
        self.marks.iter().copied().find(|mark| DEAD.contains(*mark))
    }

    fn live(&self) -> impl Iterator<Item = char> {
        self.marks.iter().copied().filter(|mark| !DEAD.contains(*mark))
    }

    /// Decides what each symbol means. The caller may have said which is `alive`.
    pub fn symbols(&self, alive: Option<&str>) -> Result<Symbols> {
        let listed = || Vec::from_iter(self.marks.iter().map(|mark| format!("'{mark}'"))).join(" and ");
        let unclear = |cause: String| Error::invalid(cause).with_remedy("alive", "says which one is alive");
        if let Some(alive) = alive {
            let dead = Vec::from_iter(self.marks.iter().filter(|mark| mark.to_string() != alive));
            return match (alive.parse(), &dead[..]) {
                (Ok(alive), [] | [_]) => {
                    Ok(Symbols { dead: dead.first().copied().copied(), alive, are_mixed: false })
                }
                _ => Err(unclear(format!("the symbols are {}", listed()))),
            };
        }
        let (dead, alive) = (self.dead(), self.live().next().unwrap_or('O'));
        let are_mixed = (dead.is_some() || self.has_blanks) && self.live().all(|mark| ALIVE.contains(mark));
        if self.marks.len() > 1 && !are_mixed && dead.is_none()
            || self.marks.len() == 2 && self.live().count() == 0
        {
            return Err(unclear(format!("the symbols are {}, and either may be the dead one", listed())));
        }
        Ok(Symbols { dead, alive, are_mixed })
    }
}

/// What the symbols of a picture mean.
#[derive(Clone, Copy)]
pub struct Symbols {
    /// `None` if the picture has no dead cells but blanks.
    pub dead: Option<char>,
    pub alive: char,
    /// Whether all the usual symbols for a live cell may stand for one.
    are_mixed: bool,
}

impl Symbols {
    pub fn state(&self, symbol: char) -> Option<u8> {
        let is_alive = symbol == self.alive || self.are_mixed && ALIVE.contains(symbol);
        (is_alive || Some(symbol) == self.dead).then_some(is_alive.into())
    }

    /// How a dead and a live cell are written back. A picture that has no symbol for a dead one gets this `blank`.
    pub fn spelling(&self, blank: &str) -> [String; 2] {
        [self.dead.map_or(blank.into(), String::from), self.alive.into()]
    }
}

/// Whether people often draw a cell with `symbol`.
pub fn is_usual(symbol: char) -> bool {
    DEAD.contains(symbol) || ALIVE.contains(symbol)
}
