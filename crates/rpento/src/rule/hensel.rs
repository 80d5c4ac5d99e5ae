//! One side of a B/S rule, such as `23` or, with Alan Hensel's letters for shapes, `2-a34q`.

use super::map::{MOORE, Map};

/// For 1 to 4 neighbours, each letter in alphabetical order with one of its shapes, row by row.
const SHAPES: [&[(char, usize)]; 4] = [
    &[('c', 0b100_000_000), ('e', 0b010_000_000)],
    &[
        ('a', 0b110_000_000),
        ('c', 0b101_000_000),
        ('e', 0b010_100_000),
        ('i', 0b000_101_000),
        ('k', 0b100_001_000),
        ('n', 0b001_000_100),
    ],
    &[
        ('a', 0b110_100_000),
        ('c', 0b101_000_100),
        ('e', 0b010_101_000),
        ('i', 0b111_000_000),
        ('j', 0b011_100_000),
        ('k', 0b010_001_100),
        ('n', 0b101_100_000),
        ('q', 0b011_000_100),
        ('r', 0b100_101_000),
        ('y', 0b100_001_100),
    ],
    &[
        ('a', 0b111_100_000),
        ('c', 0b101_000_101),
        ('e', 0b010_101_010),
        ('i', 0b101_101_000),
        ('j', 0b010_101_100),
        ('k', 0b110_001_100),
        ('n', 0b111_000_100),
        ('q', 0b011_001_100),
        ('r', 0b110_101_000),
        ('t', 0b100_101_100),
        ('w', 0b011_100_100),
        ('y', 0b101_001_100),
        ('z', 0b001_101_100),
    ],
];

/// Five to seven neighbours take the letters of three to one, with the neighbours inverted.
fn shapes(count: usize) -> &'static [(char, usize)] {
    match count {
        0 | 8 => &[],
        _ => SHAPES[count.min(8 - count) - 1],
    }
}

/// The place in `shapes(count)` of the letter for these neighbours.
fn letter_index(neighbours: usize) -> usize {
    let count = neighbours.count_ones() as usize;
    let mut turned = if count > 4 { neighbours ^ MOORE } else { neighbours };
    for turn in 0..8 {
        if let Some(index) = shapes(count).iter().position(|&(_, shape)| shape == turned) {
            return index;
        }
        // Two mirrors, used in turn, visit all eight symmetries of the square.
        let before = turned;
        turned = if turn % 2 == 0 {
            Map::square(|dx, dy| Map::cell(before, -dx, dy))
        } else {
            Map::square(|dx, dy| Map::cell(before, dy, dx))
        };
    }
    // The counts 0 and 8 have one shape each, and no letter.
    0
}

/// The set of all the shapes of this count, with a bit for each.
fn all_letters(count: usize) -> u16 {
    (1 << shapes(count).len().max(1)) - 1
}

/// The sets of letters that follow one count, without and with a `-` before them.
#[derive(Clone, Copy, Default)]
struct Listed {
    kept: u16,
    left_out: u16,
}

/// For each count, the set of its shapes that meet the condition. Bit `i` stands for `shapes(count)[i]`.
#[derive(Clone, Copy, Default)]
pub(super) struct Conditions([u16; 9]);

impl Conditions {
    /// Reads lower-case `text`, in a neighbourhood of `most` cells.
    ///
    /// A count may come more than once. As in Golly, its letters then make one list, so `2-a2-c` is `2-ac`.
    pub fn parse(text: &str, most: u32) -> Result<Self, String> {
        let mut lists = [None::<Listed>; 9];
        let mut rest = text;
        while let Some(first) = rest.chars().next() {
            let count = first.to_digit(10).ok_or_else(|| format!("expected a count, found '{first}'"))?;
            if count > most {
                return Err(format!("count {count} is above {most} neighbours"));
            }
            let count = count as usize;
            let after_count = &rest[1..];
            rest = after_count.trim_start_matches(|c: char| !c.is_ascii_digit());
            let letters = &after_count[..after_count.len() - rest.len()];
            if !letters.is_empty() && most != 8 {
                return Err("letters need the Moore neighbourhood; use a MAP rule".into());
            }
            let listed = lists[count].get_or_insert_default();
            let (list, letters) = match letters.strip_prefix('-') {
                Some(letters) => (&mut listed.left_out, letters),
                None => (&mut listed.kept, letters),
            };
            for letter in letters.chars() {
                let index = shapes(count).iter().position(|&(known, _)| known == letter);
                *list |= 1 << index.ok_or_else(|| format!("'{letter}' cannot follow the count {count}"))?;
            }
        }
        let mut conditions = Self::default();
        for (count, lists) in lists.into_iter().enumerate() {
            conditions.0[count] = match lists {
                None => 0,
                Some(Listed { kept: 0, left_out }) => all_letters(count) & !left_out,
                Some(Listed { kept, left_out: 0 }) => kept,
                Some(_) => return Err(format!("the count {count} has letters both with and without a -")),
            };
        }
        Ok(conditions)
    }

    /// The set of counts, if no letters are needed to spell the conditions.
    pub fn as_counts(&self) -> Option<u16> {
        let mut counts = 0;
        for (count, &letters) in self.0.iter().enumerate() {
            if letters == all_letters(count) {
                counts |= 1 << count;
            } else if letters != 0 {
                return None;
            }
        }
        Some(counts)
    }

    /// `neighbours` is a square whose centre is clear.
    pub fn are_met_by(&self, neighbours: usize) -> bool {
        self.0[neighbours.count_ones() as usize] >> letter_index(neighbours) & 1 == 1
    }

    /// Golly's spelling, which lists the letters that are present or those that are absent, whichever is shorter.
    pub fn canonical(&self) -> String {
        let mut text = String::new();
        for (count, &set) in self.0.iter().enumerate().filter(|(_, set)| **set != 0) {
            let spell = |present: bool| -> String {
                let letters = shapes(count).iter().enumerate();
                letters
                    .filter(|(index, _)| (set >> index & 1 == 1) == present)
                    .map(|(_, (letter, _))| letter)
                    .collect()
            };
            text += &match (spell(true), spell(false)) {
                (_, absent) if absent.is_empty() => format!("{count}"),
                (present, absent) if present.len() <= absent.len() + 1 => format!("{count}{present}"),
                (_, absent) => format!("{count}-{absent}"),
            };
        }
        text
    }
}
