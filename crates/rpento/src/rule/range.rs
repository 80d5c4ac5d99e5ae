//! Larger than Life and HROT: birth and survival by the count in a neighbourhood of any range.

use std::ops::RangeInclusive;

use crate::error::{Error, Result, excerpt};
use crate::topology::Topology;

const LONGEST_RANGE: u32 = 500;

#[derive(Clone, PartialEq, Eq)]
pub(crate) struct RangeRule {
    pub range: usize,
    shape: Shape,
    /// Whether a cell counts as its own neighbour.
    pub counts_centre: bool,
    pub birth: Vec<RangeInclusive<u32>>,
    pub survival: Vec<RangeInclusive<u32>>,
}

/// A rule as it was parsed, with its canonical name and its number of states.
pub(super) struct NamedRangeRule {
    pub name: String,
    pub states: usize,
    pub rule: RangeRule,
}

/// Which cells within the range are neighbours.
#[derive(Clone, PartialEq, Eq)]
enum Shape {
    Moore,
    VonNeumann,
    Circular,
    Euclidean,
    Checkerboard,
    AlignedCheckerboard,
    Cross,
    Saltire,
    Star,
    Hash,
    Hexagonal,
    Asterisk,
    Tripod,
    /// The square row by row, without its centre.
    Mask(Vec<bool>),
}

impl RangeRule {
    /// Whether the cell at `(dx, dy)` is a neighbour. The centre is not.
    pub fn sees(&self, dx: i32, dy: i32) -> bool {
        if (dx, dy) == (0, 0) {
            return false;
        }
        let range = self.range as i32;
        let is_on_an_axis = dx == 0 || dy == 0;
        let is_on_a_diagonal = dx.abs() == dy.abs();
        let distance_squared = dx * dx + dy * dy;
        match &self.shape {
            Shape::Moore => true,
            Shape::VonNeumann => dx.abs() + dy.abs() <= range,
            Shape::Circular => distance_squared <= range * range + range,
            Shape::Euclidean => distance_squared <= range * range,
            Shape::Checkerboard => (dx + dy) % 2 != 0,
            Shape::AlignedCheckerboard => (dx + dy) % 2 == 0,
            Shape::Cross => is_on_an_axis,
            Shape::Saltire => is_on_a_diagonal,
            Shape::Star => is_on_an_axis || is_on_a_diagonal,
            Shape::Hash => dx.abs() == 1 || dy.abs() == 1,
            Shape::Hexagonal => (dx - dy).abs() <= range,
            Shape::Asterisk => is_on_an_axis || dx == dy,
            Shape::Tripod => (dx == 0 && dy < 0) || (dy == 0 && dx < 0) || (dx == dy && dx > 0),
            Shape::Mask(mask) => {
                let place_in_square = (dy + range) * (2 * range + 1) + dx + range;
                let is_after_the_centre = (dy, dx) > (0, 0);
                mask[place_in_square as usize - usize::from(is_after_the_centre)]
            }
        }
    }

    /// The `(dx, dy)` of each neighbour.
    pub fn neighbours(&self) -> impl Iterator<Item = (i32, i32)> {
        let range = self.range as i32;
        let square = (-range..=range).flat_map(move |dy| (-range..=range).map(move |dx| (dx, dy)));
        square.filter(|&(dx, dy)| self.sees(dx, dy))
    }

    pub fn is_born(&self, count: u32) -> bool {
        self.birth.iter().any(|counts| counts.contains(&count))
    }

    /// Whether the centre is born or survives.
    pub fn lives(&self, alive: impl Fn(i32, i32) -> bool) -> bool {
        let count = self.neighbours().filter(|&(dx, dy)| alive(dx, dy)).count() as u32;
        if !alive(0, 0) {
            return self.is_born(count);
        }
        self.survival.iter().any(|counts| counts.contains(&(count + u32::from(self.counts_centre))))
    }

    /// Golly gives these rules only a plane or a torus, and raises a side below twice the range.
    pub(super) fn fit_grid(&self, grid: Topology) -> Result<Topology> {
        if grid.edges().is_none() {
            return Err(Error::invalid(format!(
                "grid {grid}: Larger than Life takes only :P or :T, with no shift"
            )));
        }
        if grid == Topology::INFINITE {
            return Ok(grid);
        }
        let raised = |side: Option<u64>| Some((side.unwrap_or(0) as i64).max(2 * self.range as i64));
        Ok(grid.resized(raised(grid.width()), raised(grid.height())))
    }

    /// Reads lower-case `text` that has no spaces.
    pub(super) fn parse(text: &str) -> Result<NamedRangeRule> {
        let items: Vec<&str> = text.split(',').collect();
        // Kellie Evans's notation is five bare numbers, as in `5,34,45,34,58`.
        if let [range, b_low, b_high, s_low, s_high] = items[..]
            && !range.starts_with('r')
        {
            return Self::parse(&format!("r{range},c0,m1,s{s_low}..{s_high},b{b_low}..{b_high},nm"));
        }
        // An item with no label continues the list before it.
        let mut fields: Vec<(char, Vec<&str>)> = Vec::new();
        for item in items {
            match (item.chars().next().filter(char::is_ascii_alphabetic), fields.last_mut()) {
                (Some(label), _) if "rcmsbn".contains(label) => fields.push((label, vec![&item[1..]])),
                (None, Some(('s' | 'b' | 'n', list))) => list.push(item),
                _ => return Err(Error::invalid(format!("unexpected '{}'", excerpt(item)))),
            }
        }
        let field =
            |wanted: char| fields.iter().find(|(label, _)| *label == wanted).map(|(_, list)| &list[..]);
        let required = |label: char| {
            field(label).ok_or_else(|| Error::invalid(format!("{} is missing", label.to_ascii_uppercase())))
        };
        let range = number(required('r')?[0], 1..=LONGEST_RANGE, "the range")? as usize;
        let states = number(required('c')?[0], 0..=256, "the number of states")? as usize;
        let middle = field('m').map(|list| number(list[0], 0..=1, "M")).transpose()?;
        let shape_text = field('n').map_or("m", |list| list[0]);
        let mut rule = Self {
            range,
            shape: Shape::parse(shape_text, range)?,
            counts_centre: middle == Some(1),
            birth: Vec::new(),
            survival: Vec::new(),
        };
        // Golly lets the counts of the LtL notation go one higher, whether or not the centre counts.
        let most = rule.neighbours().count() as u32 + u32::from(middle.is_some());
        rule.birth = counts(required('b')?, most)?;
        rule.survival = counts(required('s')?, most)?;
        if states > 2 && rule.is_born(0) {
            return Err(Error::invalid("B0 needs two states"));
        }
        let name = rule.name(if states > 2 { states } else { 0 }, middle, &shape_text.to_ascii_uppercase());
        Ok(NamedRangeRule { name, states: states.max(2), rule })
    }

    /// Golly's canonical spelling. `middle` is the M field, which Larger than Life has and HROT lacks.
    fn name(&self, states: usize, middle: Option<u32>, shape: &str) -> String {
        let spell = |list: &[RangeInclusive<u32>]| {
            let spans = list.iter().map(|span| match (span.start(), span.end()) {
                (low, high) if middle.is_some() => format!("{low}..{high}"),
                (low, high) if low == high => format!("{low}"),
                (low, high) => format!("{low}-{high}"),
            });
            spans.collect::<Vec<_>>().join(",")
        };
        let range = self.range;
        let (survival, birth) = (spell(&self.survival), spell(&self.birth));
        match middle {
            Some(middle) => format!("R{range},C{states},M{middle},S{survival},B{birth},N{shape}"),
            None if shape == "M" => format!("R{range},C{states},S{survival},B{birth}"),
            None => format!("R{range},C{states},S{survival},B{birth},N{shape}"),
        }
    }
}

impl Shape {
    /// Reads what follows `N`, in lower case.
    fn parse(text: &str, range: usize) -> Result<Self> {
        match text.as_bytes() {
            [b'l'] | [b'@', .., b'l'] => {
                Err(Error::unsupported("triangular neighbourhoods are not supported"))
            }
            [b'g'] | [b'w', ..] => Err(Error::unsupported("weighted neighbourhoods are not supported")),
            b"m" => Ok(Self::Moore),
            b"n" => Ok(Self::VonNeumann),
            b"c" => Ok(Self::Circular),
            b"2" => Ok(Self::Euclidean),
            b"b" => Ok(Self::Checkerboard),
            b"d" => Ok(Self::AlignedCheckerboard),
            b"+" => Ok(Self::Cross),
            b"x" => Ok(Self::Saltire),
            b"*" => Ok(Self::Star),
            b"#" => Ok(Self::Hash),
            b"h" => Ok(Self::Hexagonal),
            b"a" => Ok(Self::Asterisk),
            b"3" => Ok(Self::Tripod),
            [b'@', ..] => {
                // The square has 4r(r + 1) cells around its centre, and a digit holds four.
                let length = range * (range + 1);
                let digits: Option<Vec<u32>> =
                    text[1..].trim_end_matches('h').chars().map(|c| c.to_digit(16)).collect();
                let digits = digits.filter(|digits| digits.len() == length);
                let digits =
                    digits.ok_or_else(|| Error::invalid(format!("N@ takes {length} hexadecimal digits")))?;
                Ok(Self::Mask(
                    digits.iter().flat_map(|digit| [8, 4, 2, 1].map(|bit| digit & bit != 0)).collect(),
                ))
            }
            _ => {
                Err(Error::invalid(format!("unknown neighbourhood N{}", excerpt(&text.to_ascii_uppercase()))))
            }
        }
    }
}

fn number(text: &str, allowed: RangeInclusive<u32>, what: &str) -> Result<u32> {
    text.parse().ok().filter(|value| allowed.contains(value)).ok_or_else(|| {
        Error::invalid(format!(
            "{what} must be {} to {}, not '{}'",
            allowed.start(),
            allowed.end(),
            excerpt(text)
        ))
    })
}

/// Reads items such as `5`, `6-9` and `34..58` as sorted spans that do not touch.
fn counts(items: &[&str], most: u32) -> Result<Vec<RangeInclusive<u32>>> {
    let mut spans = Vec::new();
    for item in items.iter().filter(|item| !item.is_empty()) {
        let (low, high) = item.split_once("..").or_else(|| item.split_once('-')).unwrap_or((item, item));
        let low = number(low, 0..=most, "a count")?;
        spans.push((low, number(high, low..=most, "the end of a span")?));
    }
    spans.sort_unstable();
    let mut merged: Vec<RangeInclusive<u32>> = Vec::new();
    for (low, high) in spans {
        match merged.last_mut() {
            Some(last) if low <= last.end() + 1 => *last = *last.start()..=high.max(*last.end()),
            _ => merged.push(low..=high),
        }
    }
    Ok(merged)
}
