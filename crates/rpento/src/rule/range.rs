//! Larger than Life and HROT: birth and survival by the *total* of a neighbourhood of any range.
//!
//! The total is the number of live cells, unless the rule gives weights to places or to states.

use std::ops::RangeInclusive;

use super::weights::{Weights, hexadecimal};
use crate::basics::{Error, Result, Topology, excerpt};

const LONGEST_RANGE: u32 = 500;
const LONGEST_GAUSSIAN_RANGE: usize = 50;

#[derive(Clone, PartialEq, Eq)]
pub(crate) struct RangeRule {
    pub range: usize,
    shape: RangeShape,
    /// Whether a cell counts as its own neighbour.
    counts_centre: bool,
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
enum RangeShape {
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
    /// The weights rise evenly from each side towards the centre.
    Gaussian,
    Weighted(Weights),
}

impl RangeRule {
    /// lifelib's spelling of the range, the births and the survivals, if it has one. See `lifelib_range`, which reads it.
    pub fn lifelibs_name(&self) -> Option<String> {
        let (range, most) = (self.range, 4 * (self.range * (self.range + 1)) as u32);
        let centre = u32::from(self.counts_centre);
        let has = |spans: &[RangeInclusive<u32>], total: u32| spans.iter().any(|span| span.contains(&total));
        let births = Vec::from_iter((0..=most).filter(|&count| has(&self.birth, count)));
        let survivals = Vec::from_iter((0..=most).filter(|&count| has(&self.survival, count + centre)));
        let span = |counts: &[u32], plus: u32| {
            let (first, last) = (counts.first()?, counts.last()?);
            ((last - first) as usize + 1 == counts.len()).then(|| format!("{}t{}", first + plus, last + plus))
        };
        let hexadecimal = |counts: &[u32]| {
            let digit = |place: u32| {
                (0..4).filter(|bit| counts.contains(&(4 * place + bit + 1))).map(|bit| 1 << bit).sum()
            };
            String::from_iter((0..most / 4).rev().filter_map(|place| char::from_digit(digit(place), 16)))
        };
        if self.shape != RangeShape::Moore || births.contains(&0) {
            None
        } else if let Some((birth, survival)) = span(&births, 0).zip(span(&survivals, 1)) {
            Some(format!("r{range}b{birth}s{survival}"))
        } else {
            let zero = if survivals.contains(&0) { "z" } else { "" };
            Some(format!("r{range}b{}s{}{zero}", hexadecimal(&births), hexadecimal(&survivals)))
        }
    }

    /// What the cell at `(dx, dy)` is multiplied by in the total. It is 0 for one that is not a neighbour.
    pub fn weight(&self, dx: i32, dy: i32) -> i32 {
        let (range, is_centre) = (self.range as i32, (dx, dy) == (0, 0));
        if dx.abs() > range || dy.abs() > range {
            return 0;
        }
        let place_in_square = ((dy + range) * (2 * range + 1) + dx + range) as usize;
        let for_the_middle = i32::from(is_centre && self.counts_centre);
        let is_on_an_axis = dx == 0 || dy == 0;
        let is_on_a_diagonal = dx.abs() == dy.abs();
        let distance_squared = dx * dx + dy * dy;
        i32::from(match &self.shape {
            RangeShape::Weighted(weights) => return weights.of_cells[place_in_square],
            RangeShape::Gaussian => return (range + 1 - dx.abs()) * (range + 1 - dy.abs()) + for_the_middle,
            _ if is_centre => return for_the_middle,
            RangeShape::Moore => true,
            RangeShape::VonNeumann => dx.abs() + dy.abs() <= range,
            RangeShape::Circular => distance_squared <= range * range + range,
            RangeShape::Euclidean => distance_squared <= range * range,
            RangeShape::Checkerboard => (dx + dy) % 2 != 0,
            RangeShape::AlignedCheckerboard => (dx + dy) % 2 == 0,
            RangeShape::Cross => is_on_an_axis,
            RangeShape::Saltire => is_on_a_diagonal,
            RangeShape::Star => is_on_an_axis || is_on_a_diagonal,
            RangeShape::Hash => dx.abs() == 1 || dy.abs() == 1,
            RangeShape::Hexagonal => (dx - dy).abs() <= range,
            RangeShape::Asterisk => is_on_an_axis || dx == dy,
            RangeShape::Tripod => (dx == 0 && dy < 0) || (dy == 0 && dx < 0) || (dx == dy && dx > 0),
            RangeShape::Mask(mask) => {
                let is_after_the_centre = (dy, dx) > (0, 0);
                mask[place_in_square - usize::from(is_after_the_centre)]
            }
        })
    }

    /// What a cell counts for in each state, if the rule says. Otherwise state 1 counts for 1, and the rest for 0.
    pub fn state_weights(&self) -> Option<&[u8]> {
        match &self.shape {
            RangeShape::Weighted(weights) => weights.of_states.as_deref(),
            _ => None,
        }
    }

    /// The `(dx, dy)` of each cell within the range, row by row.
    pub fn square(&self) -> impl Iterator<Item = (i32, i32)> + Clone + use<> {
        let range = self.range as i32;
        (-range..=range).flat_map(move |dy| (-range..=range).map(move |dx| (dx, dy)))
    }

    /// The `(dx, dy)` of each neighbour. The centre is not one.
    pub fn neighbours(&self) -> impl Iterator<Item = (i32, i32)> {
        self.square().filter(|&(dx, dy)| (dx, dy) != (0, 0) && self.weight(dx, dy) != 0)
    }

    /// Whether the centre is born or survives, given the state at each `(dx, dy)`. A negative total is in no list.
    pub fn lives(&self, at: impl Fn(i32, i32) -> u8) -> bool {
        let value = |state: u8| {
            self.state_weights().map_or((state == 1).into(), |of| i32::from(of[usize::from(state)]))
        };
        let total: i32 = self.square().map(|(dx, dy)| self.weight(dx, dy) * value(at(dx, dy))).sum();
        let list = if at(0, 0) == 1 { &self.survival } else { &self.birth };
        u32::try_from(total).is_ok_and(|total| list.iter().any(|span| span.contains(&total)))
    }

    /// Whether a cell is born in empty space.
    pub fn has_b0(&self) -> bool {
        // Only a weight for state 0 makes it worth going through all the cells.
        if self.state_weights().is_some() { self.lives(|_, _| 0) } else { self.lists_birth_on_zero() }
    }

    fn lists_birth_on_zero(&self) -> bool {
        self.birth.iter().any(|span| span.contains(&0))
    }

    /// The highest total that Golly lets the lists have. `has_middle` says that the notation has an M field.
    fn highest_total(&self, has_middle: bool) -> u32 {
        let of_the_shape = match self.shape {
            RangeShape::Gaussian => (self.range as u32 + 1).pow(4),
            RangeShape::Weighted(Weights { ref of_cells, ref of_states }) => {
                let heaviest = of_states.iter().flatten().max().map_or(1, |&weight| weight.into());
                heaviest * of_cells.iter().map(|&weight| weight.max(0) as u32).sum::<u32>()
            }
            _ => self.neighbours().count() as u32,
        };
        // With that field they may go one higher, whether or not the centre counts.
        of_the_shape + u32::from(has_middle)
    }

    /// Golly runs a B0 rule by turning its lists round. That is the rule on the inverted cells only if each live
    /// cell adds to the total, and nothing else does.
    fn check_b0(&self, states: usize) -> Result<()> {
        let has_negative_weights = || self.square().any(|(dx, dy)| self.weight(dx, dy) < 0);
        if states > 2 && self.lists_birth_on_zero() {
            Err(Error::invalid("B0 needs two states"))
        } else if self.state_weights().is_some() && (self.has_b0() || self.lists_birth_on_zero()) {
            Err(Error::unsupported(
                "weights for the states are not supported with B0, or with birth in empty space",
            ))
        } else if self.has_b0() && has_negative_weights() {
            Err(Error::unsupported("B0 is not supported with negative weights"))
        } else {
            Ok(())
        }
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
                // The weights of the states may start with a letter, as they are hexadecimal.
                (_, Some(('n', list))) if list.len() == 1 && list[0].starts_with('w') => list.push(item),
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
        let shape_text = match field('n') {
            Some(list) if list[0].starts_with('w') => list.join(","),
            list => list.map_or("m", |list| list[0]).to_owned(),
        };
        let mut rule = Self {
            range,
            shape: RangeShape::parse(&shape_text, range, states.max(2))?,
            counts_centre: middle == Some(1),
            birth: Vec::new(),
            survival: Vec::new(),
        };
        let most = rule.highest_total(middle.is_some());
        rule.birth = counts(required('b')?, most)?;
        rule.survival = counts(required('s')?, most)?;
        rule.check_b0(states)?;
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

impl RangeShape {
    /// Reads what follows `N`, in lower case.
    fn parse(text: &str, range: usize, states: usize) -> Result<Self> {
        match text.as_bytes() {
            [b'l'] | [b'@' | b'w', .., b'l'] => {
                Err(Error::unsupported("triangular neighbourhoods are not supported"))
            }
            b"g" if range > LONGEST_GAUSSIAN_RANGE => {
                Err(Error::invalid(format!("NG takes a range of up to {LONGEST_GAUSSIAN_RANGE}")))
            }
            b"g" => Ok(Self::Gaussian),
            [b'w', ..] => Weights::parse(text[1..].trim_end_matches('h'), range, states).map(Self::Weighted),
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
                let digits =
                    hexadecimal(text[1..].trim_end_matches('h')).filter(|digits| digits.len() == length);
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
