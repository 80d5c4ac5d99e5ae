//! Larger than Life and HROT: birth and survival by the count in a neighbourhood of any range.

use std::ops::RangeInclusive;

use super::{Family, Rule};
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

#[derive(Clone, PartialEq, Eq)]
enum Shape {
    /// The character after `N`, in lower case.
    Letter(char),
    /// The square row by row, without its centre.
    Mask(Vec<bool>),
}

impl RangeRule {
    /// Whether the cell at `(i, j)` is a neighbour. The centre is not.
    pub fn sees(&self, i: i32, j: i32) -> bool {
        let r = self.range as i32;
        let (axes, diagonals) = (i == 0 || j == 0, i.abs() == j.abs());
        match &self.shape {
            _ if (i, j) == (0, 0) => false,
            Shape::Letter('n') => i.abs() + j.abs() <= r,
            Shape::Letter('c') => i * i + j * j <= r * r + r,
            Shape::Letter('2') => i * i + j * j <= r * r,
            Shape::Letter('b') => (i + j) % 2 != 0,
            Shape::Letter('d') => (i + j) % 2 == 0,
            Shape::Letter('+') => axes,
            Shape::Letter('x') => diagonals,
            Shape::Letter('*') => axes || diagonals,
            Shape::Letter('#') => i.abs() == 1 || j.abs() == 1,
            Shape::Letter('h') => (i - j).abs() <= r,
            Shape::Letter('a') => axes || i == j,
            Shape::Letter('3') => (i == 0 && j < 0) || (j == 0 && i < 0) || (i == j && i > 0),
            Shape::Letter(_) => true,
            Shape::Mask(mask) => {
                mask[((j + r) * (2 * r + 1) + i + r) as usize - usize::from((j, i) > (0, 0))]
            }
        }
    }

    /// The `(dx, dy)` of each neighbour.
    pub fn neighbours(&self) -> impl Iterator<Item = (i32, i32)> {
        let r = self.range as i32;
        (-r..=r).flat_map(move |j| (-r..=r).map(move |i| (i, j))).filter(|&(i, j)| self.sees(i, j))
    }

    pub fn is_born(&self, count: u32) -> bool {
        self.birth.iter().any(|counts| counts.contains(&count))
    }

    /// Whether the centre is born or survives.
    pub fn lives(&self, alive: impl Fn(i32, i32) -> bool) -> bool {
        let count = self.neighbours().filter(|&(i, j)| alive(i, j)).count() as u32;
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
        let side = |side: Option<u64>| Some((side.unwrap_or(0) as i64).max(2 * self.range as i64));
        Ok(if grid == Topology::INFINITE {
            grid
        } else {
            grid.resized(side(grid.width()), side(grid.height()))
        })
    }

    /// Reads lower-case `text` that has no spaces.
    pub(super) fn parse(text: &str) -> Result<Rule> {
        let items: Vec<&str> = text.split(',').collect();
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
        let field = |label: char| fields.iter().find(|field| field.0 == label).map(|field| &field.1[..]);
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
        Ok(Rule::new(name, states.max(2), Family::Range(rule)))
    }

    fn name(&self, states: usize, middle: Option<u32>, shape: &str) -> String {
        let spell = |list: &[RangeInclusive<u32>]| {
            let spans = list.iter().map(|span| match (span.start(), span.end()) {
                (low, high) if middle.is_some() => format!("{low}..{high}"),
                (low, high) if low == high => format!("{low}"),
                (low, high) => format!("{low}-{high}"),
            });
            spans.collect::<Vec<_>>().join(",")
        };
        let (range, survival, birth) = (self.range, spell(&self.survival), spell(&self.birth));
        match middle {
            Some(middle) => format!("R{range},C{states},M{middle},S{survival},B{birth},N{shape}"),
            None if shape == "M" => format!("R{range},C{states},S{survival},B{birth}"),
            None => format!("R{range},C{states},S{survival},B{birth},N{shape}"),
        }
    }
}

impl Shape {
    fn parse(text: &str, range: usize) -> Result<Self> {
        let triangular = || Error::unsupported("triangular neighbourhoods are not supported");
        match text.as_bytes() {
            [b'l'] | [b'@', .., b'l'] => Err(triangular()),
            [b'g'] | [b'w', ..] => Err(Error::unsupported("weighted neighbourhoods are not supported")),
            [letter] if b"mnc2bd+x*#ha3".contains(letter) => Ok(Self::Letter(char::from(*letter))),
            [b'@', ..] => {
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
    spans.dedup_by(|later, earlier| {
        let touches = later.0 <= earlier.1 + 1;
        if touches {
            earlier.1 = earlier.1.max(later.1);
        }
        touches
    });
    Ok(spans.into_iter().map(|(low, high)| low..=high).collect())
}
