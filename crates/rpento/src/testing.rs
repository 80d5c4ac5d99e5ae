//! Seeded random rules, grids and patterns, and the plain definition that the engines are held to.

use std::collections::{BTreeMap, BTreeSet};

pub(crate) use crate::basics::random::Random;
use crate::format::Reader;
use crate::{Pattern, Rule};

impl Random {
    pub fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())].clone()
    }

    pub fn board(&mut self, width: usize, height: usize) -> Vec<Vec<i32>> {
        (0..height).map(|_| (0..width).map(|_| self.below(2) as i32).collect()).collect()
    }

    fn digits(&mut self, first: usize, last: usize) -> String {
        (first..=last).filter(|_| self.below(5) < 2).map(|digit| digit.to_string()).collect()
    }

    pub fn counts_rule(&mut self, may_have_b0: bool) -> Rule {
        format!("B{}/S{}", self.digits(usize::from(!may_have_b0), 8), self.digits(0, 8)).parse().unwrap()
    }

    /// Counts from `first` up, each with some of the `letters` that it can have. Those are given up to the middle count.
    fn lettered(&mut self, first: usize, letters: &[&str]) -> String {
        let (mut text, last) = (String::new(), 2 * (letters.len() - 1));
        for count in first..=last {
            let chosen: String =
                letters[count.min(last - count)].chars().filter(|_| self.below(2) == 0).collect();
            if self.below(2) == 0 {
                text +=
                    &format!("{count}{}{chosen}", if chosen.is_empty() { "" } else { self.pick(&["", "-"]) });
            }
        }
        text
    }

    fn hensel(&mut self, first: usize) -> String {
        self.lettered(first, &["", "ce", "aceikn", "aceijknqry", "aceijknqrtwyz"])
    }

    fn callahan(&mut self, first: usize) -> String {
        self.lettered(first, &["", "", "omp", "omp"])
    }

    fn hexadecimal(&mut self, length: usize, digits: &str) -> String {
        (0..length).map(|_| char::from(self.pick(digits.as_bytes()))).collect()
    }

    /// The base of a History, Super or Investigator rule.
    fn base_rule(&mut self) -> String {
        match self.below(5) {
            0 => format!("B2{}/S{}H", self.digits(3, 6), self.digits(0, 6)),
            1 => format!("B2{}/S{}V", self.digits(1, 4), self.digits(0, 4)),
            2 => format!("B2{}/S{}", self.digits(3, 8), self.digits(0, 8)),
            3 => format!("B{}/S{}H", self.callahan(1), self.callahan(0)),
            _ => format!("B{}/S{}", self.hensel(1), self.hensel(0)),
        }
    }

    fn weighted_rule(&mut self) -> String {
        let (range, states) = (self.pick(&[1usize, 1, 2, 3, 4]), self.pick(&[2, 2, 3, 5]));
        let cells = (2 * range + 1).pow(2);
        // The first cell makes sure that the totals can be as high as the lists ask. From 9 up, a digit is negative.
        let of_cells = match self.below(4) {
            0 => return format!("R{range},C{states},S3-{},B4-{},NG", cells, cells + 1),
            1 => format!("7{}", self.hexadecimal(cells - 1, "00112")),
            2 => format!("7{}", self.hexadecimal(cells - 1, "0001239a")),
            _ => String::from_iter(
                (0..cells).map(|at| if at == 0 { "4f" } else { self.pick(&["00", "01", "02", "13", "82"]) }),
            ),
        };
        let of_states = if self.below(2) == 0 {
            format!(",01{}", self.hexadecimal(states - 2, "0123"))
        } else {
            String::new()
        };
        format!("R{range},C{states},S0,2-4,7,B1,3,5-6,NW{of_cells}{of_states}")
    }

    fn base64(&mut self, length: usize) -> String {
        let alphabet = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
        // The first bit is B0.
        (0..length).map(|at| char::from(alphabet[self.below(if at == 0 { 32 } else { 64 })])).collect()
    }

    /// The text of a rule from the family with this number, and the rule file that it needs, if any.
    pub fn rule_text(&mut self, family: usize) -> (String, String) {
        let states = self.pick(&[3, 4, 5, 9, 17, 256]);
        let text = match family % FAMILIES {
            0 => "B3/S23".into(),
            1 => self.counts_rule(false).to_string(),
            2 => format!("B0{}/S{}", self.digits(1, 8), self.digits(0, 8)),
            3 => format!("B{}{}/S{}", self.pick(&["", "", "0"]), self.hensel(2), self.hensel(0)),
            4 => match self.below(3) {
                0 => format!("B{}/S{}H", self.digits(0, 6), self.digits(0, 6)),
                1 => format!("B{}/S{}V", self.digits(0, 4), self.digits(0, 4)),
                _ => format!("W{}", 2 * self.below(128)),
            },
            5 => {
                let length = self.pick(&[86, 22, 6]);
                format!("MAP{}{}", self.base64(length), self.pick(&["", "", "/3"]))
            }
            6 => format!("{}/{}/{states}", self.hensel(0), self.hensel(2)),
            7 => self.base_rule() + "History",
            8 => self.base_rule() + "Super",
            9 => {
                let range = self.pick(&[1, 2, 3, 4, 5, 8, 9]);
                let quarter = (2 * range + 1) * (2 * range + 1) / 4;
                let (states, middle) = (self.pick(&[0, 0, states]), self.below(2));
                let birth = if states == 0 && self.below(4) == 0 { 0 } else { quarter };
                format!(
                    "R{range},C{states},M{middle},S{quarter}..{},B{birth}..{},NM",
                    self.pick(&[2, 4]) * quarter + 1,
                    quarter * 3 / 2
                )
            }
            10 => {
                let shape =
                    self.pick(&["N", "C", "2", "B", "D", "+", "X", "*", "#", "H", "A", "3", "@9b5e27"]);
                let range = if shape.starts_with('@') { 2 } else { 2 + self.below(3) };
                format!("R{range},C{},S0,2-4,6,B2,4-5,N{shape}", self.pick(&[2, 4]))
            }
            11 => match self.below(3) {
                0 => format!("{}/{}/{states}H", self.callahan(0), self.callahan(1)),
                _ => format!("B{}/S{}H", self.callahan(0), self.callahan(0)),
            },
            12 => self.base_rule() + "Investigator",
            13 => self.weighted_rule(),
            _ => return ("Tangle".into(), self.table()),
        };
        (text, String::new())
    }

    /// A rule from the family with this number.
    pub fn rule(&mut self, family: usize) -> Rule {
        let text = self.rule_text(family);
        self.pattern(&text, "", 0, 0).unwrap().rule().clone()
    }

    /// So many cells of a `rule`. The density varies along them, so that every count of neighbours occurs.
    pub fn states(&mut self, rule: &Rule, count: usize) -> Vec<u8> {
        let state = |index: usize| match self.below(8) {
            dice if dice > index / 61 % 7 => 0,
            _ if self.below(4) > 0 => 1,
            _ => self.below(rule.states()) as u8,
        };
        Vec::from_iter((0..count).map(state))
    }

    /// Small tables become circuits, and large ones are looked up.
    fn table(&mut self) -> String {
        let (neighbourhood, ring, symmetry) = self.pick(&[
            ("Moore", 8, "rotate4reflect"),
            ("Moore", 8, "none"),
            ("Moore", 8, "permute"),
            ("vonNeumann", 4, "rotate4"),
            ("hexagonal", 6, "rotate3"),
            ("oneDimensional", 2, "none"),
        ]);
        let states = self.pick(&[2, 3, 5, 11]);
        let all: Vec<String> = (0..states).map(|state| state.to_string()).collect();
        let mut text = format!(
            "@RULE Tangle\n@TABLE\nn_states:{states}\nneighborhood:{neighbourhood}\nsymmetries:{symmetry}\n"
        );
        text.extend((0..=ring).map(|place| format!("var v{place}={{{}}}\n", all.join(","))));
        text += &format!("{}0\n", "0,".repeat(ring + 1));
        for _ in 0..self.pick(&[4, 40]) {
            let mut terms: Vec<String> = (0..=ring).map(|place| format!("v{place}")).collect();
            for _ in 0..3 {
                terms[self.below(ring + 1)] = self.pick(&all);
            }
            text += &format!("{},{}\n", terms.join(","), self.pick(&all));
        }
        text
    }

    /// A grid suffix of the kind with this number, with about these sides.
    pub fn grid(&mut self, kind: usize, width: usize, height: usize) -> String {
        let shift = self.pick(&["+1", "-2", "+7"]);
        match kind % GRIDS {
            0 => String::new(),
            1 => format!(":P{width},{height}"),
            2 => format!(":T{width},{height}"),
            3 => self.pick(&[format!(":P0,{height}"), format!(":P{width},0")]),
            4 => self.pick(&[format!(":T0,{height}"), format!(":T{width},0")]),
            5 => self.pick(&[format!(":T{width}{shift},{height}"), format!(":T{width},{height}{shift}")]),
            6 => self.pick(&[
                format!(":K{width}*,{height}"),
                format!(":K{width}*+1,{height}"),
                format!(":K{width},{height}*+1"),
            ]),
            7 => format!(":C{width},{height}"),
            _ => format!(":S{}", width.min(height)),
        }
    }

    /// Noise that fills a finite side of the grid, and is `width` or `height` long on an infinite one.
    /// `None` if the rule cannot have that grid.
    pub fn pattern(
        &mut self,
        (rule, file): &(String, String),
        grid: &str,
        width: usize,
        height: usize,
    ) -> Option<Pattern> {
        let text = format!("x = 0, y = 0, rule = {rule}{grid}\n!\n{file}");
        let empty = match Reader::new().read(text.as_bytes()) {
            Err(error) if error.to_string().contains("takes only :P or :T") => return None,
            documents => documents.unwrap().remove(0).pattern,
        };
        let (topology, states) = (empty.topology(), empty.rule().states());
        let (width, height) = (
            topology.width().map_or(width, |side| side as usize),
            topology.height().map_or(height, |side| side as usize),
        );
        let (mut builder, sparseness) = (crate::pattern::tree::TreeBuilder::default(), self.pick(&[2, 3, 6]));
        for (x, y) in (0..height).flat_map(|y| (0..width).map(move |x| (x, y))) {
            let state = if self.below(sparseness) > 0 {
                0
            } else if self.below(2) == 0 {
                1
            } else {
                self.below(states)
            };
            crate::basics::bits::ones(state as u64)
                .for_each(|plane| builder.paste(x as i64, y as i64, plane, &[1]));
        }
        let cells = crate::pattern::Cells::Tree(
            builder.finish(&empty.grid.x, &empty.grid.y, crate::driver::Unlimited).unwrap(),
        );
        Some(Pattern { cells, generation: self.below(2).into(), ..empty })
    }
}

/// The bit planes of some `states`, one after another.
pub fn bit_planes(states: &[u8], planes: usize) -> Vec<u64> {
    let word = |plane: usize, cells: &[u8]| {
        cells.iter().rfold(0, |word, state| word << 1 | u64::from(state >> plane & 1))
    };
    Vec::from_iter((0..planes).flat_map(|plane| states.chunks(64).map(move |cells| word(plane, cells))))
}

pub const FAMILIES: usize = 15;
pub const TABLES: usize = FAMILIES - 1;
pub const GRIDS: usize = 9;

/// The state at each `(y, x)` that is not dead.
pub type World = BTreeMap<(i64, i64), u8>;

pub fn world(pattern: &Pattern) -> World {
    pattern.cells().map(|(x, y, state)| ((y.to_i64().unwrap(), x.to_i64().unwrap()), state)).collect()
}

/// The cells after `generations`, by the definitions of the rule and the grid and nothing else.
pub fn plainly(pattern: &Pattern, generations: usize) -> World {
    let (rule, topology, range) = (pattern.rule(), pattern.topology(), pattern.rule().range() as i64);
    let (left, top) = (pattern.grid.x.to_i64().unwrap(), pattern.grid.y.to_i64().unwrap());
    // Under Golly's convention the stored cells are those that differ from the background.
    let background = |generation: usize| {
        u8::from(rule.has_b0() && !pattern.has_literal_b0() && (rule.has_smax() || generation % 2 == 1))
    };
    let (mut cells, first) = (world(pattern), pattern.generation().to_u64().unwrap() as usize);
    for generation in first..first + generations {
        let span = |side: Option<u64>, corner: i64, used: BTreeSet<i64>| match side {
            Some(side) => corner..corner + side as i64,
            None => used.first().unwrap_or(&0) - range..used.last().unwrap_or(&0) + range + 1,
        };
        let columns = span(topology.width(), left, cells.keys().map(|cell| cell.1).collect());
        let rows = span(topology.height(), top, cells.keys().map(|cell| cell.0).collect());
        let stored = |x: i64, y: i64| {
            topology.locate(x - left, y - top).and_then(|(u, v)| cells.get(&(v + top, u + left)).copied())
        };
        let seen_row = |y| {
            (columns.start - range..columns.end + range)
                .map(|x| stored(x, y).unwrap_or(0) ^ background(generation))
                .collect()
        };
        let seen: Vec<Vec<u8>> = (rows.start - range..rows.end + range).map(seen_row).collect();
        let places = rows.clone().flat_map(|y| columns.clone().map(move |x| (y, x)));
        let next = places.map(|(y, x)| {
            let at = |dx: i32, dy: i32| {
                seen[(y - rows.start + range + i64::from(dy)) as usize]
                    [(x - columns.start + range + i64::from(dx)) as usize]
            };
            ((y, x), rule.next_state(at) ^ background(generation + 1))
        });
        cells = next.filter(|&(_, state)| state != 0).collect();
    }
    cells
}
