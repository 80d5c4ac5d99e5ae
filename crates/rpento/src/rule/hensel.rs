//! One side of a B/S rule, such as `23` or, with Alan Hensel's letters for shapes, `2-a34q`.
//!
//! Hexagons have letters too, by Paul Callahan, from chemistry: *ortho*, *meta* and *para*.

use super::map::{CENTRE, HEXAGONAL, MOORE, Map};
use super::{Family, Rule};
use crate::basics::bits;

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

/// The same for 2 and 3 of six neighbours, in the order of their usual spelling.
const HEXAGONAL_SHAPES: [&[(char, usize)]; 2] = [
    &[('o', 0b110_000_000), ('m', 0b100_001_000), ('p', 0b100_000_001)],
    &[('o', 0b110_001_000), ('m', 0b110_000_001), ('p', 0b100_001_010)],
];

/// The letters for `count` live cells of a `neighbourhood`, which is given as a square. Past half of the cells they
/// are the letters for the dead ones.
fn shapes(neighbourhood: usize, count: usize) -> &'static [(char, usize)] {
    match (neighbourhood, count.min(neighbourhood.count_ones() as usize - count)) {
        (MOORE, fewer @ 1..) => SHAPES[fewer - 1],
        (HEXAGONAL, fewer @ 2..) => HEXAGONAL_SHAPES[fewer - 2],
        _ => &[],
    }
}

/// A `shape` in each of its orientations. Two mirrors, used in turn, visit all the symmetries of a square or a hexagon.
pub(super) fn orientations(neighbourhood: usize, shape: usize) -> impl Iterator<Item = usize> {
    (0..12).scan(shape, move |shape, turn| {
        let before = *shape;
        *shape = Map::square(|dx, dy| match (turn % 2, neighbourhood) {
            (0, _) => Map::cell(before, dy, dx),
            (_, MOORE) => Map::cell(before, -dx, dy),
            _ => dx * dy >= 0 && Map::cell(before, dy - dx, dy),
        });
        Some(before)
    })
}

/// The set of all the shapes of this count, with a bit for each. A count with no letters has one shape.
fn all_letters(neighbourhood: usize, count: usize) -> u16 {
    (1 << shapes(neighbourhood, count).len().max(1)) - 1
}

/// The sets of letters that follow one count, without and with a `-` before them.
#[derive(Clone, Copy, Default)]
struct Listed {
    kept: u16,
    left_out: u16,
}

pub(super) struct Conditions {
    /// As a square.
    neighbourhood: usize,
    /// For each count, the set of its shapes that meet the condition. Bit `i` stands for the `i`th of [`shapes`].
    letters: [u16; 9],
}

impl Conditions {
    /// Reads lower-case `text`, for the cells of a `neighbourhood`.
    ///
    /// A count may come more than once. As in Golly, its letters then make one list, so `2-a2-c` is `2-ac`.
    pub fn parse(text: &str, neighbourhood: usize) -> Result<Self, String> {
        let most = neighbourhood.count_ones();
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
            if !letters.is_empty() && most == 4 {
                return Err("four neighbours have no letters; use a MAP rule".into());
            }
            let listed = lists[count].get_or_insert_default();
            let (list, letters) = match letters.strip_prefix('-') {
                Some(letters) => (&mut listed.left_out, letters),
                None => (&mut listed.kept, letters),
            };
            for letter in letters.chars() {
                let index = shapes(neighbourhood, count).iter().position(|&(known, _)| known == letter);
                *list |= 1 << index.ok_or_else(|| format!("'{letter}' cannot follow the count {count}"))?;
            }
        }
        let mut conditions = Self { neighbourhood, letters: [0; 9] };
        for (count, lists) in lists.into_iter().enumerate() {
            conditions.letters[count] = match lists {
                None => 0,
                Some(Listed { kept: 0, left_out }) => all_letters(neighbourhood, count) & !left_out,
                Some(Listed { kept, left_out: 0 }) => kept,
                Some(_) => return Err(format!("the count {count} has letters both with and without a -")),
            };
        }
        Ok(conditions)
    }

    /// The conditions on eight neighbours that `is_met` describes. It is asked about one orientation of each shape.
    pub fn from_fn(is_met: impl Fn(usize) -> bool) -> Self {
        Self::on_neighbourhood(MOORE, is_met)
    }

    /// The same for the cells of any `neighbourhood`.
    fn on_neighbourhood(neighbourhood: usize, is_met: impl Fn(usize) -> bool) -> Self {
        let (most, mut letters) = (neighbourhood.count_ones() as usize, [0; 9]);
        for (count, set) in letters[..=most].iter_mut().enumerate() {
            let inversion = if 2 * count > most { neighbourhood } else { 0 };
            *set = match shapes(neighbourhood, count) {
                // Any cells will do, if they are the right number.
                [] => is_met(bits::ones(neighbourhood as u64).take(count).map(|cell| 1 << cell).sum()).into(),
                shapes => {
                    shapes.iter().rfold(0, |set, (_, shape)| set << 1 | u16::from(is_met(shape ^ inversion)))
                }
            };
        }
        Self { neighbourhood, letters }
    }

    /// The set of counts, if no letters are needed to spell the conditions.
    pub fn as_counts(&self) -> Option<u16> {
        let mut counts = 0;
        for (count, letters) in self.listed() {
            if letters != all_letters(self.neighbourhood, count) {
                return None;
            }
            counts |= 1 << count;
        }
        Some(counts)
    }

    /// Each count that can meet the conditions, with its set of shapes.
    fn listed(&self) -> impl Iterator<Item = (usize, u16)> + use<> {
        self.letters.into_iter().enumerate().filter(|&(_, letters)| letters != 0)
    }

    /// The squares that meet the conditions, of those whose only live cells are in the neighbourhood.
    pub fn squares(&self) -> Map {
        let neighbourhood = self.neighbourhood;
        let mut is_met = [false; 512];
        for (count, letters) in self.listed() {
            if letters == all_letters(neighbourhood, count) {
                let squares = (0..512usize).filter(|square| square.count_ones() as usize == count);
                squares.for_each(|square| is_met[square] = true);
                continue;
            }
            let inversion = if 2 * count > neighbourhood.count_ones() as usize { neighbourhood } else { 0 };
            for letter in bits::ones(letters.into()) {
                let (_, shape) = shapes(neighbourhood, count)[letter];
                orientations(neighbourhood, shape).for_each(|turned| is_met[turned ^ inversion] = true);
            }
        }
        Map::from_fn(|square| is_met[square])
    }

    /// Golly's spelling, which lists the letters that are present or those that are absent, whichever is shorter.
    pub fn canonical(&self) -> String {
        let mut text = String::new();
        for (count, set) in self.listed() {
            let spell = |present: bool| -> String {
                let letters = shapes(self.neighbourhood, count).iter().enumerate();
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

impl Rule {
    /// The one name that lifelib and Catagolue have for a rule, however it was written. One for which they have none, such
    /// as a `MAP` that is not isotropic, keeps its own.
    pub(crate) fn lifelibs_name(&self) -> String {
        let name = match self.family() {
            Some(Family::Range(rule)) if rule.range > 1 => rule.lifelibs_name(),
            _ if self.states() == 2 || self.has_ages() => self.isotropic_name(),
            _ => None,
        };
        match name {
            Some(name) if self.has_ages() => format!("g{}{name}", self.states()),
            Some(name) => name,
            None if self.file().is_some() => lifelibs_name_for_a_file(&self.to_string()),
            None => self.to_string(),
        }
    }

    /// lifelib's spelling of the births and survivals of a rule of range 1, if it is isotropic.
    fn isotropic_name(&self) -> Option<String> {
        let map = Map::from_fn(|square| self.next_state(|dx, dy| Map::cell(square, dx, dy).into()) == 1);
        let neighbourhood = if self.is_hexagonal() { HEXAGONAL } else { MOORE };
        let sides = [0, CENTRE].map(|centre| {
            Conditions::on_neighbourhood(neighbourhood, |neighbours| map.get(neighbours | centre))
        });
        // Letters can describe only an isotropic rule. For any other they would be those of a different rule.
        let [born, survives] = sides.each_ref().map(Conditions::squares);
        let described = Map::from_fn(|square| {
            if square & CENTRE == 0 { born } else { survives }.get(square & neighbourhood)
        });
        if described != map {
            return None;
        }
        let name = format!("b{}s{}", sides[0].canonical(), sides[1].canonical());
        if neighbourhood == MOORE {
            return Some(name);
        }
        // Two of the three letters are as long as a `-` and the third, and on hexagons lifelib prefers that.
        Some(name.replace("om", "-p").replace("op", "-m").replace("mp", "-o") + "h")
    }
}

/// lifelib's names are in lower case, after a list of where the capitals were. So `MyRule` is `x2xmyrule`.
fn lifelibs_name_for_a_file(name: &str) -> String {
    let capitals =
        name.char_indices().rev().filter(|&(place, letter)| place > 0 && letter.is_ascii_uppercase());
    let places = String::from_iter(capitals.map(|(place, _)| format!("x{place}")));
    format!("{places}x{}", name.to_ascii_lowercase())
}
