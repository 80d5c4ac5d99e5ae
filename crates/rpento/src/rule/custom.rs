//! Rules of one's own, from a function or a table.
//!
//! Each becomes a rule of a family that is there already, and so runs on the same circuits. One of two states gets its
//! usual spelling, such as `B36/S23`. One of more becomes a `@TREE`, which is named after a hash of its text.

use std::str::FromStr;

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use sha2::{Digest, Sha256};

use super::line::RuleLine;
use super::map::{CENTRE, HEXAGONAL, MOORE, Map, OFFSETS, VON_NEUMANN};
use super::tree_builder::{Sight, Transition, tree_of};
use super::{Diagram, Rule, RuleFile};
use crate::basics::{Error, Result, excerpt};

/// A function is asked about no more cases than these. It allows five states of eight neighbours.
const MOST_CASES: f64 = (1 << 21) as f64;

/// The cells that a cell sees.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Neighbourhood {
    /// All eight around it.
    #[default]
    Moore,
    /// The four that share a side with it.
    VonNeumann,
    /// The six that are not to its north-east or its south-west.
    Hexagonal,
}

impl Neighbourhood {
    fn square(self) -> usize {
        match self {
            Self::Moore => MOORE,
            Self::VonNeumann => VON_NEUMANN,
            Self::Hexagonal => HEXAGONAL,
        }
    }

    /// The `(dx, dy)` of each neighbour, in reading order.
    fn offsets(self) -> Vec<(i32, i32)> {
        OFFSETS.into_iter().filter(|&(dx, dy)| Map::cell(self.square(), dx, dy)).collect()
    }
}

impl FromStr for Neighbourhood {
    type Err = Error;

    /// Takes `moore`, `von-neumann` or `hexagonal`.
    fn from_str(text: &str) -> Result<Self> {
        match text.to_ascii_lowercase().replace(['-', '_', ' '], "").as_str() {
            "moore" => Ok(Self::Moore),
            "vonneumann" => Ok(Self::VonNeumann),
            "hexagonal" => Ok(Self::Hexagonal),
            _ => Err(Error::invalid(format!(
                "a neighbourhood is moore, von-neumann or hexagonal, not '{}'",
                excerpt(text)
            ))),
        }
    }
}

impl Rule {
    /// The rule under which a cell becomes `next(centre, neighbours)`. The neighbours are in reading order.
    ///
    /// The function is called once for each case. It fails at once if those are over 2^21, and at the first value that is
    /// no state. With more than two `states`, empty space must stay empty.
    ///
    /// ```
    /// use rpento::{Neighbourhood, Rule};
    ///
    /// let parity = Rule::from_function(2, Neighbourhood::VonNeumann, |_, around| around.iter().sum::<u8>() % 2)?;
    /// assert_eq!(parity.to_string(), "B13/S13V");
    /// # Ok::<(), rpento::Error>(())
    /// ```
    pub fn from_function<T: Into<i64>>(
        states: usize,
        neighbourhood: Neighbourhood,
        mut next: impl FnMut(u8, &[u8]) -> T,
    ) -> Result<Self> {
        check_states(states)?;
        let cases = (states as f64).powi(neighbourhood.offsets().len() as i32 + 1);
        check_cases(cases)
            .map_err(|error| error.and("if only the counts of the states matter, use from_counts"))?;
        Self::from_transition(states, neighbourhood, Sight::Arrangement, &mut |centre, around| {
            state_from(next(centre, around), states, || {
                format!("the centre {centre} with the neighbours {around:?}")
            })
        })
    }

    /// As [`Self::from_function`], from `next(centre, counts)`, where `counts[s]` is how many neighbours are in state s.
    /// Those are far fewer cases.
    pub fn from_counts<T: Into<i64>>(
        states: usize,
        neighbourhood: Neighbourhood,
        mut next: impl FnMut(u8, &[u8]) -> T,
    ) -> Result<Self> {
        check_states(states)?;
        // There are C(n + s - 1, n) ways to share n neighbours among s states.
        let ways = (1..=neighbourhood.offsets().len())
            .fold(1.0, |ways, n| ways * (n + states - 1) as f64 / n as f64);
        check_cases(ways * states as f64)
            .map_err(|error| error.and("a @TABLE in a .rule file can hold such a rule"))?;
        let mut counts = vec![0; states];
        Self::from_transition(states, neighbourhood, Sight::Counts, &mut |centre, around| {
            counts.fill(0);
            around.iter().for_each(|&state| counts[usize::from(state)] += 1);
            state_from(next(centre, &counts), states, || {
                format!("the centre {centre} with the counts {counts:?}")
            })
        })
    }

    /// The rule under which a cell becomes `table[centre][n]`, where n of its neighbours are in state 1. There is a row
    /// for each state. Rows of 9, 7 or 5 entries are for the Moore, the hexagonal and the von Neumann neighbourhood.
    pub fn from_table<T: Copy + Into<i64>>(table: &[impl AsRef<[T]>]) -> Result<Self> {
        let states = table.len();
        check_states(states).map_err(|error| error.about("a table has a row for each state"))?;
        let fits =
            |kind: &Neighbourhood| table.iter().all(|row| row.as_ref().len() == kind.offsets().len() + 1);
        let kinds = [Neighbourhood::Moore, Neighbourhood::Hexagonal, Neighbourhood::VonNeumann];
        let neighbourhood = kinds.into_iter().find(fits).ok_or_else(|| {
            Error::invalid(
                "the rows of a table all have 9, 7 or 5 entries, one for each count of live neighbours",
            )
        })?;
        Self::from_transition(states, neighbourhood, Sight::LiveCount, &mut |centre, around| {
            let live = usize::from(around.iter().sum::<u8>());
            state_from(table[usize::from(centre)].as_ref()[live], states, || {
                format!("the entry [{centre}][{live}]")
            })
        })
    }

    /// The two-state rule with these 512 `entries`, in the order of a MAP rule: the cells of the 3×3 square, in reading
    /// order, are the binary digits of the index from the highest down.
    pub fn from_map<T: Copy + Into<i64>>(entries: &[T]) -> Result<Self> {
        if entries.len() != 512 {
            return Err(Error::invalid(format!("a MAP rule has 512 entries, not {}", entries.len())));
        }
        for (index, &entry) in entries.iter().enumerate() {
            state_from(entry, 2, || format!("the entry [{index}]"))?;
        }
        Ok(Self::usually_spelt(Map::from_fn(|square| entries[square].into() == 1), Neighbourhood::Moore))
    }

    fn from_transition(
        states: usize,
        neighbourhood: Neighbourhood,
        sight: Sight,
        transition: &mut Transition<'_>,
    ) -> Result<Self> {
        let tree = tree_of(states, &neighbourhood.offsets(), sight, transition)?;
        let diagram = Diagram::parse(&Vec::from_iter(
            tree.lines().zip(1..).map(|(text, number)| RuleLine { number, text }),
        ))?;
        if states == 2 {
            let lives = |square| diagram.next_state(|dx, dy| Map::cell(square, dx, dy).into()) == 1;
            return Ok(Self::usually_spelt(Map::from_fn(lives), neighbourhood));
        }
        if let state @ 1.. = diagram.next_state(|_, _| 0) {
            return Err(Error::unsupported(format!(
                "a 0 among 0s becomes {state}, and with more than two states empty space must stay empty; give the \
                 number 0 to a state that stays as it is among its own kind"
            )));
        }
        let hash = String::from_iter(Sha256::digest(&tree)[..6].iter().map(|byte| format!("{byte:02x}")));
        RuleFile::new(&format!("@TREE\n{tree}"))?.to_rule(&format!("Custom-{hash}"), false)
    }

    /// The rule whose table is `map`, in the shortest notation that can say it.
    fn usually_spelt(map: Map, neighbourhood: Neighbourhood) -> Self {
        let side = |centre: usize| {
            let squares = (0..512).filter(|&square| square & CENTRE == centre && map.get(square));
            let counts = Vec::from_iter(squares.map(|square| (square & neighbourhood.square()).count_ones()));
            String::from_iter((0..9).filter(|count| counts.contains(count)).map(|count| count.to_string()))
        };
        let suffix = match neighbourhood {
            Neighbourhood::Moore => "",
            Neighbourhood::VonNeumann => "V",
            Neighbourhood::Hexagonal => "H",
        };
        let by_counts = Self::from_notation(&format!("B{}/S{}{suffix}", side(0), side(CENTRE)));
        // Hensel's letters name classes of squares, so they are right only if they read back as the same table.
        let by_letters = || Self::from_notation(&Self::from_isotropic(map).to_string());
        let is_right = |rule: &Self| rule.deciding_map() == Some(map);
        by_counts.ok().filter(is_right).or_else(|| by_letters().ok().filter(is_right)).unwrap_or_else(|| {
            let bytes = map.0.map(|word| word.reverse_bits().to_be_bytes());
            Self::from_notation(&format!("MAP{}", STANDARD_NO_PAD.encode(bytes.as_flattened())))
                .expect("any 512 bits are a MAP rule")
        })
    }

    /// A rule file that does what this rule does. Its title may be missing.
    pub(crate) fn to_file(&self) -> Result<RuleFile> {
        if let Some(text) = self.file() {
            return RuleFile::new(text);
        }
        if self.range() > 1 || check_cases((self.states() as f64).powi(9)).is_err() || self.has_b0() {
            return Err(Error::unsupported(format!(
                "{self} cannot be a rule file, and needs none; give it by that name"
            )));
        }
        let tree = tree_of(
            self.states(),
            &Neighbourhood::Moore.offsets(),
            Sight::Arrangement,
            &mut |centre, around| {
                let square = [&around[..4], &[centre], &around[4..]].concat();
                Ok(self.next_state(|dx, dy| square[(3 * dy + dx + 4) as usize]))
            },
        )?;
        RuleFile::new(&format!("\nThis is the rule {self}.\n\n@TREE\n{tree}"))
    }
}

fn check_states(states: usize) -> Result<()> {
    if (2..=256).contains(&states) {
        return Ok(());
    }
    Err(Error::invalid(format!("a rule has from 2 to 256 states, not {states}")))
}

fn check_cases(cases: f64) -> Result<()> {
    if cases <= MOST_CASES {
        return Ok(());
    }
    Err(Error::too_large(format!(
        "the function has {cases:.0} cases, and the most that are tried is {MOST_CASES}"
    )))
}

/// Fails unless the `value` for some `case` is one of so many `states`.
fn state_from(value: impl Into<i64>, states: usize, case: impl FnOnce() -> String) -> Result<u8> {
    match value.into() {
        value if (0..states as i64).contains(&value) => Ok(value as u8),
        value => Err(Error::invalid(format!(
            "{} gives {value}, which is not a state from 0 to {}",
            case(),
            states - 1
        ))),
    }
}
