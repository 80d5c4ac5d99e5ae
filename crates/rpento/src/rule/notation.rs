//! Rule strings, such as `B3/S23`, `345/2/4` and `LifeHistory`: every rule that needs no file.

use base64::Engine as _;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};

use super::hensel::Conditions;
use super::map::{CENTRE, Counts, HEXAGONAL, MOORE, Map, OFFSETS, VON_NEUMANN};
use super::range::{NamedRangeRule, RangeRule};
use super::{Definition, Family, MarkedRule, Representation, Rule, investigator, names};
use crate::basics::{Error, Result, Topology, excerpt};

/// The families that are written as a two-state rule and a suffix, with their numbers of states.
const SUFFIXES: [(&str, usize); 3] = [("History", 7), ("Super", 26), ("Investigator", investigator::STATES)];

impl Rule {
    /// The rules that are known by name.
    pub fn named() -> impl Iterator<Item = (&'static str, Self)> {
        names::NAMES.iter().map(|(name, spelling)| {
            (*name, Self::from_notation(spelling).expect("the named rules are valid"))
        })
    }

    /// A placeholder with as many states, which needs no file and has no B0. Stored cells are labelled with it when
    /// the real rule is stored apart from them.
    pub(crate) fn stand_in(&self) -> Self {
        if self.states() == 2 {
            return Self::LIFE;
        }
        Self::from_notation(&format!("/2/{}", self.states()))
            .expect("a Generations rule may have any number of states")
    }

    /// Reads a rule that needs no file. It has no grid suffix.
    pub(crate) fn from_notation(text: &str) -> Result<Self> {
        parse(text)
    }

    /// Whether `text` is a rule that needs no file, with or without a grid suffix.
    pub(crate) fn is_built_in(text: &str) -> bool {
        let (name, suffix) = text.split_once(':').unwrap_or((text, ""));
        suffix.parse::<Topology>().is_ok() && parse(name.trim()).is_ok()
    }

    /// Whether `text` reaches a built-in rule only through a name, such as `Fredkin`, that a rule file could have too.
    /// `LifeHistory` and `LifeSuper` are not nicknames: they are how those rules are written.
    pub(crate) fn is_a_nickname(text: &str) -> bool {
        let lower = text.to_ascii_lowercase();
        match SUFFIXES.iter().find_map(|(suffix, _)| lower.strip_suffix(&suffix.to_ascii_lowercase())) {
            Some("life") => lower == "lifeinvestigator",
            base => names::spelling(base.unwrap_or(text)).is_some() || wolfram_number(&lower).is_some(),
        }
    }

    /// Of the built-in names and these `others`, the one that `text` is most likely a misspelling of.
    pub(crate) fn nearest_name(text: &str, others: impl Iterator<Item = String>) -> Option<String> {
        let with_suffixes = SUFFIXES.iter().map(|(suffix, _)| format!("Life{suffix}"));
        names::nearest(
            text,
            names::NAMES.iter().map(|(name, _)| name.to_string()).chain(with_suffixes).chain(others),
        )
    }
}

fn parse(text: &str) -> Result<Rule> {
    let compact: String = names::spelling(text).unwrap_or(text).split_whitespace().collect();
    let lower = compact.to_ascii_lowercase();
    let named = |cause: String| format!("rule {}: {cause}", excerpt(text));
    if ["jvn29", "nobili32", "hutton32"].contains(&lower.as_str()) {
        return Err(Error::unsupported(named("Golly's built-in JvN rules are not supported".into())));
    }
    if let Some(number) = wolfram_number(&lower) {
        return wolfram(number).map(|parsed| parsed.rule).map_err(|cause| Error::invalid(named(cause)));
    }
    for (suffix, states) in SUFFIXES {
        let Some(base) = lower.strip_suffix(&suffix.to_ascii_lowercase()) else { continue };
        let base = names::spelling(base).unwrap_or(&compact[..base.len()]);
        if !is_notation(&base.to_ascii_lowercase()) {
            break;
        }
        return marked(base, suffix, states).map_err(|cause| Error::invalid(named(cause)));
    }
    if !is_notation(&lower) {
        let advice = "write it like B3/S23, or supply its .rule file";
        return Err(Error::invalid(format!("unknown rule {}: {advice}", excerpt(text))));
    }
    if lower.starts_with(['b', 's']) && ["l", "le", "lv", "li", "lo"].iter().any(|end| lower.ends_with(end)) {
        return Err(Error::unsupported(named("triangular neighbourhoods are not supported".into())));
    }
    let long_range = if is_long_range(&lower) { Some(lower) } else { lifelib_range(&lower) };
    if let Some(long_range) = long_range {
        let NamedRangeRule { name, states, rule } = RangeRule::parse(&long_range)
            .map_err(|fault| fault.about(format_args!("rule {}", excerpt(text))))?;
        return Ok(Rule::from_definition(Definition::new(name, states, Family::Range(rule))));
    }
    let parsed = on_the_square(&compact, true).map_err(|cause| misspelt_suffix(&compact).unwrap_or(cause));
    parsed.map(|parsed| parsed.rule).map_err(|cause| Error::invalid(named(cause)))
}

/// The number in a lower-case name such as `rule30`.
fn wolfram_number(name: &str) -> Option<&str> {
    name.strip_prefix("rule").filter(|number| number.parse::<u8>().is_ok())
}

/// Whether lower-case `text` is in one of Golly's notations for a longer range. Those have commas, and no slash.
fn is_long_range(text: &str) -> bool {
    text.contains(',') && !text.contains('/') && !text.starts_with(['b', 's'])
}

/// One side of a B/S rule without the commas and the ranges that people type, as in `2,3` and `1-5`.
fn plain_counts(text: &str) -> Result<String, String> {
    let text = text.replace("..", "-");
    let mut plain = String::new();
    for item in text.trim_end_matches(',').split(',') {
        let has_two_digits = item.as_bytes().windows(2).any(|pair| pair.iter().all(u8::is_ascii_digit));
        let has_a_range =
            item.split('-').skip(1).any(|after| after.starts_with(|c: char| c.is_ascii_digit()));
        match *item.as_bytes() {
            [low @ b'0'..=b'9', b'-', high @ b'0'..=b'9'] if low <= high => {
                plain.extend((low..=high).map(char::from))
            }
            _ if has_a_range || has_two_digits && item != text.trim_end_matches(',') => {
                return Err(format!("'{}' is neither one count nor a range such as 1-5", excerpt(item)));
            }
            _ => plain += item,
        }
    }
    Ok(plain)
}

/// A question, if a `text` that is no rule ends in something like `History`.
fn misspelt_suffix(text: &str) -> Option<String> {
    let ending = text.rsplit(|c: char| !c.is_alphabetic()).next()?;
    let suffix = names::nearest(ending, SUFFIXES.iter().map(|(suffix, _)| suffix.to_string()))?;
    Some(format!("did you mean {suffix} at its end?"))
}

/// Golly's spelling of a long-range rule in one of lifelib's, either of which may start with `g` and the states.
///
/// - `r5b34t45s34t58` has a span of counts for birth and one for survival, in which the centre counts.
/// - `r2b000060s000fe0z` has a bit for each count from 1 up, in hexadecimal. A `z` adds survival on 0.
fn lifelib_range(text: &str) -> Option<String> {
    let (states, rest) = text.split_once('r')?;
    let states: u32 = if states.is_empty() { 0 } else { states.strip_prefix('g')?.parse().ok()? };
    let (range, rest) = rest.split_once('b')?;
    let range: u16 = range.parse().ok()?;
    let (birth, survival) = rest.split_once('s')?;
    if birth.contains('t') && survival.contains('t') {
        let [birth, survival] = [birth, survival].map(|span| span.replace('t', ".."));
        return Some(format!("r{range},c{states},m1,s{survival},b{birth},nm"));
    }
    let listed = |hexadecimal: &str| -> Option<String> {
        let digits: Vec<u32> = hexadecimal.chars().rev().map(|c| c.to_digit(16)).collect::<Option<_>>()?;
        let counts = (0..4 * digits.len()).filter(|bit| digits[bit / 4] >> (bit % 4) & 1 == 1);
        (digits.len() == usize::from(range) * (usize::from(range) + 1))
            .then(|| counts.map(|bit| format!(",{}", bit + 1)).collect())
    };
    let (survival, zero) = survival.strip_suffix('z').map_or((survival, ""), |rest| (rest, "0"));
    Some(format!("r{range},c{states},s{zero}{},b{}", listed(survival)?, listed(birth)?))
}

/// Whether lower-case `text` starts like a notation and not like a name. It decides which error is given.
fn is_notation(text: &str) -> bool {
    match text.as_bytes() {
        [b'm', b'a', b'p', ..] | [b'0'..=b'9' | b'/', ..] | [b'b' | b's'] | [b'b', b's', ..] => true,
        [b's', b'b', rest @ ..] => rest.first().is_none_or(u8::is_ascii_digit),
        [b'b' | b's', next, ..] => next.is_ascii_digit() || *next == b'/',
        [b'r' | b'w' | b'g', next, ..] => next.is_ascii_digit(),
        _ => false,
    }
}

/// A History, a Super or an Investigator rule, given the text of its `base` rule.
fn marked(base: &str, suffix: &str, states: usize) -> Result<Rule, String> {
    if is_long_range(&base.to_ascii_lowercase()) {
        return Err(format!("{suffix} cannot be added to a Larger than Life or HROT rule"));
    }
    let SquareRule { rule: base, neighbours, .. } = on_the_square(base, false)?;
    let map = match (base.counts(), base.family()) {
        (Some(counts), _) => counts.into(),
        (_, Some(Family::Map(map))) if base.states() == 2 => *map,
        _ => return Err(format!("{suffix} needs a two-state rule")),
    };
    if base.alternates() {
        return Err(format!("{suffix} with B0 needs survival when every neighbour is alive"));
    }
    let name = if base == Rule::LIFE { format!("Life{suffix}") } else { format!("{base}{suffix}") };
    // Under B0 the background is alive, and Golly stores the cells that differ from it, which are the dead ones.
    let map = map.inverted(base.has_b0(), base.has_b0());
    let marked = MarkedRule { map, neighbours };
    Ok(Rule::from_definition(if states == investigator::STATES {
        Definition::new(name, states, Family::Investigator(marked))
    } else {
        Definition { base: Some(base), ..Definition::new(name, states, Family::Marked(marked)) }
    }))
}

/// A rule on the 3×3 square, and how it was written.
struct SquareRule {
    rule: Rule,
    /// The eight, six or four cells that it was written for, as a square.
    neighbours: usize,
}

impl SquareRule {
    /// It is a Generations rule if it was written with a number of `states`.
    fn from_map(name: String, map: Map, neighbours: usize, states: Option<usize>) -> Self {
        let definition = Definition {
            is_written_for_hexagons: neighbours == HEXAGONAL,
            is_generations: states.is_some(),
            ..Definition::new(name, states.unwrap_or(2), Family::Map(map))
        };
        Self { rule: Rule::from_definition(definition), neighbours }
    }
}

/// Reads a rule on the 3×3 square. `stands_alone` is false for the base of a History or Super rule.
fn on_the_square(text: &str, stands_alone: bool) -> Result<SquareRule, String> {
    let lower = text.to_ascii_lowercase();
    let parsed = if lower.starts_with("map") {
        base64_map(&text[3..], stands_alone)?
    } else if let Some(number) = lower.strip_prefix('w') {
        wolfram(number)?
    } else {
        birth_and_survival(&lower)?
    };
    if parsed.rule.is_generations() && parsed.rule.has_b0() {
        return Err("a Generations rule cannot have B0".into());
    }
    Ok(parsed)
}

fn state_count(text: &str) -> Result<usize, String> {
    let count = text.trim_start_matches(['c', 'g']).parse().ok().filter(|count| (2..=256).contains(count));
    count.ok_or_else(|| format!("the number of states must be 2 to 256, not '{}'", excerpt(text)))
}

/// Reads a lower-case rule such as `b3/s23`, `23/3`, `b2-as12`, `345/2/4` or `b2/s34h`.
fn birth_and_survival(text: &str) -> Result<SquareRule, String> {
    let (text, neighbourhood, ending) = match (text.strip_suffix('h'), text.strip_suffix('v')) {
        (Some(rest), _) => (rest, HEXAGONAL, "H"),
        (_, Some(rest)) => (rest, VON_NEUMANN, "V"),
        _ => (text, MOORE, ""),
    };
    // Start a new part at each of b, s and g, none of which is a Hensel letter.
    let mut separated = String::new();
    for character in text.replace('_', "/").chars() {
        if "bsg".contains(character) && !separated.is_empty() && !separated.ends_with('/') {
            separated.push('/');
        }
        separated.push(character);
    }
    // Survival, birth and states, which is their order when they have no labels.
    let mut slots: [Option<&str>; 3] = [None; 3];
    let (labelled, bare): (Vec<_>, Vec<_>) =
        separated.split('/').partition(|part| part.starts_with(['s', 'b', 'c', 'g']));
    for part in labelled {
        let slot = ['s', 'b'].iter().position(|&label| part.starts_with(label)).unwrap_or(2);
        if slots[slot].replace(&part[1..]).is_some() {
            return Err(format!("'{}' comes twice", part[..1].to_ascii_uppercase()));
        }
    }
    if !separated.contains(['/', 'b', 's']) {
        return Err("expected birth and survival counts, as in B3/S23".into());
    }
    for part in bare {
        *slots.iter_mut().find(|slot| slot.is_none()).ok_or("too many slashes")? = Some(part);
    }
    let conditions =
        |slot: Option<&str>| Conditions::parse(&plain_counts(slot.unwrap_or(""))?, neighbourhood);
    let [survival, birth, states] = slots;
    let birth = conditions(birth)?;
    let survival = conditions(survival)?;
    let states = states.map(state_count).transpose()?;
    if states.is_none()
        && neighbourhood == MOORE
        && let (Some(birth), Some(survival)) = (birth.as_counts(), survival.as_counts())
    {
        let rule = Rule(Representation::Counts(Counts { birth, survival }));
        return Ok(SquareRule { rule, neighbours: MOORE });
    }
    let (born, survives) = (birth.squares(), survival.squares());
    let map =
        Map::from_fn(|square| if square & CENTRE == 0 { born } else { survives }.get(square & neighbourhood));
    let (birth, survival) = (birth.canonical(), survival.canonical());
    let name = match states {
        Some(states) => format!("{survival}/{birth}/{states}{ending}"),
        None => format!("B{birth}/S{survival}{ending}"),
    };
    Ok(SquareRule::from_map(name, map, neighbourhood, states))
}

impl Rule {
    /// The two-state rule whose table is `map`, which must be isotropic, under its usual name.
    pub(crate) fn from_isotropic(map: Map) -> Self {
        if let Some(counts) = map.as_counts() {
            return Self(Representation::Counts(counts));
        }
        let side = |centre: usize| Conditions::from_fn(|neighbours| map.get(neighbours | centre)).canonical();
        SquareRule::from_map(format!("B{}/S{}", side(0), side(CENTRE)), map, MOORE, None).rule
    }
}

/// Reads what follows `MAP`: a truth table in base 64, and perhaps a number of states.
fn base64_map(text: &str, stands_alone: bool) -> Result<SquareRule, String> {
    const DECODER: GeneralPurpose = GeneralPurpose::new(
        &base64::alphabet::STANDARD,
        GeneralPurposeConfig::new()
            .with_decode_allow_trailing_bits(true)
            .with_decode_padding_mode(DecodePaddingMode::Indifferent),
    );
    // Tables for eight, six and four neighbours have 512, 128 and 32 bits, and a character holds six.
    let is_whole = |digits: &str| [86, 22, 6].contains(&digits.trim_end_matches('=').len());
    // The slash before a number of states is also a base64 digit, so the length has to decide.
    let (digits, states) = match text.rsplit_once('/') {
        _ if is_whole(text) => (text, None),
        Some((digits, states)) if is_whole(digits) => (digits, Some(state_count(states)?)),
        _ => return Err("MAP takes 86, 22 or 6 base64 characters".into()),
    };
    let digits = digits.trim_end_matches('=');
    let bytes = DECODER.decode(digits).map_err(|_| "MAP takes only the characters A-Z, a-z, 0-9, + and /")?;
    let neighbours = match digits.len() {
        6 => VON_NEUMANN,
        22 => HEXAGONAL,
        _ => MOORE,
    };
    let mut cells: Vec<_> =
        OFFSETS.into_iter().filter(|&(dx, dy)| Map::cell(neighbours | CENTRE, dx, dy)).collect();
    if neighbours == HEXAGONAL && states.is_none() && stands_alone {
        // Golly reads plain two-state hexagonal maps with the rows from the bottom up.
        cells.sort_by_key(|&(_, dy)| -dy);
    }
    let map = Map::from_fn(|square| {
        let index =
            cells.iter().fold(0, |index, &(dx, dy)| index << 1 | usize::from(Map::cell(square, dx, dy)));
        bytes[index / 8] >> (7 - index % 8) & 1 == 1
    });
    let name = states.map_or_else(|| format!("MAP{digits}"), |states| format!("MAP{digits}/{states}"));
    Ok(SquareRule::from_map(name, map, neighbours, states))
}

/// A one-dimensional rule, drawn downward: live cells stay, and the row above decides births.
fn wolfram(number: &str) -> Result<SquareRule, String> {
    let number = number.parse::<u8>().ok().filter(|number| number % 2 == 0);
    let number = number.ok_or("W takes an even number from 0 to 254")?;
    let row_above = |square: usize| square >> 6;
    let map = Map::from_fn(|square| square & CENTRE != 0 || number >> row_above(square) & 1 == 1);
    Ok(SquareRule::from_map(format!("W{number}"), map, MOORE, None))
}
