//! What the text around a board says of its rule, its edges and its size, as in `{"rule": "B2/S", "board": ...}`.
//! A setting is obeyed or refused. To pass over one would run the board wrongly.

use std::collections::HashSet;
use std::ops::Range;

use super::{Context, Document, Format, Text};
use crate::basics::{Edges, Loss, Result, Topology, excerpt};
use crate::rule::Rule;
use crate::sys::budget;

const RULE_KEYS: [&str; 3] = ["rule", "rules", "rulestring"];
const EDGE_KEYS: [&str; 7] = ["edges", "boundary", "wrap", "wraparound", "torus", "toroidal", "periodic"];
const WIDTH_KEYS: [&str; 4] = ["width", "w", "cols", "columns"];
const HEIGHT_KEYS: [&str; 3] = ["height", "h", "rows"];

/// These take a flat list of numbers.
const SHAPE_KEYS: [&str; 2] = ["size", "shape"];
const BIRTH_KEYS: [&str; 3] = ["b", "birth", "born"];
const SURVIVAL_KEYS: [&str; 3] = ["s", "survival", "survive"];

/// Under any key of an object, these ask for a torus.
const TORUS_VALUES: [&str; 4] = ["wrap", "torus", "toroidal", "periodic"];

/// In an object, a key that has one of these in it is most likely about the rule or the edges.
const STEMS: [&str; 9] = ["rule", "birth", "born", "surviv", "neighbo", "edge", "wrap", "boundar", "topolog"];

/// A `key: value` or a `key = value`.
pub struct StatedSetting<'a> {
    key: String,
    value: &'a str,
    line: usize,
    /// The braces around it, or else the whole text. It is about the boards in there.
    pub scope: Range<usize>,
}

/// The settings in `text`, in the order in which their scopes start.
pub fn find(text: Text<'_>) -> Result<Vec<StatedSetting<'_>>> {
    let mut settings: Vec<StatedSetting<'_>> = Vec::new();
    if memchr::memchr2(b':', b'=', text.body.as_bytes()).is_none() {
        return Ok(settings);
    }
    // Each open brace has its offset, and the indices of its own settings.
    let (mut open, mut line) = (Vec::<(usize, Vec<usize>)>::new(), text.first_line);
    for (at, byte) in text.body.bytes().enumerate() {
        match byte {
            b'\n' => line += 1,
            b'{' => open.push((at, Vec::new())),
            b'}' => {
                open.pop().into_iter().flat_map(|(_, own)| own).for_each(|own| settings[own].scope.end = at)
            }
            b':' | b'=' => {
                let before = text.body[..at].trim_end_matches([' ', '"', '\'']);
                let name = before.rsplit(|c: char| !c.is_ascii_alphabetic() && c != '_').next().unwrap_or("");
                let key = name.to_ascii_lowercase().replace('_', "");
                let key =
                    key.strip_prefix("is").filter(|rest| is_about_the_edges(rest)).unwrap_or(&key).to_owned();
                if let Some(value) = value_of(&key, &text.body[at + 1..], byte == b':' && !open.is_empty()) {
                    budget::check(2 * size_of_val(&settings[..]), "the list of settings")?;
                    open.last_mut().into_iter().for_each(|(_, own)| own.push(settings.len()));
                    let start = open.last().map_or(0, |(start, _)| *start);
                    settings.push(StatedSetting { key, value, line, scope: start..text.body.len() });
                }
            }
            _ => {}
        }
    }
    settings.sort_by_key(|setting| setting.scope.start);
    Ok(settings)
}

/// The value at the start of `rest`, if `key` is a setting. Outside an object, the same words are also used in prose
/// and for a program's variables, so there the value has to be a literal.
fn value_of<'a>(key: &str, rest: &'a str, is_in_an_object: bool) -> Option<&'a str> {
    let rest = rest.trim_start_matches([' ', '\t']);
    let quoted =
        rest.strip_prefix(['"', '\'']).and_then(|inside| inside.split(&rest[..1]).next()?.lines().next());
    if is_in_an_object && [&SHAPE_KEYS[..], &BIRTH_KEYS, &SURVIVAL_KEYS].concat().contains(&key) {
        let length = rest.bytes().skip(1).take_while(|byte| b"0123456789, \n".contains(byte)).count();
        // A longer list is a board.
        if rest.starts_with('[') && rest[1 + length..].starts_with(']') && length < 100 {
            return Some(&rest[..length + 2]);
        }
    }
    let is_size = WIDTH_KEYS.contains(&key) || HEIGHT_KEYS.contains(&key);
    let is_like_a_setting = is_size
        || STEMS.iter().any(|stem| key.contains(stem))
        || key != "name" && quoted.is_some_and(|value| TORUS_VALUES.contains(&value));
    let is_a_setting =
        RULE_KEYS.contains(&key) || is_about_the_edges(key) || is_in_an_object && is_like_a_setting;
    if !is_a_setting || rest.starts_with("null") || rest.starts_with("None") {
        return None;
    }
    if quoted.is_some() {
        return if is_size { None } else { quoted };
    }
    // A rule's name may have spaces, and a long range has commas, so the longest reading is tried first.
    let phrase =
        rest.char_indices().take(200).find(|(_, c)| "\n;)}".contains(*c)).map_or("", |(end, _)| &rest[..end]);
    let phrase = phrase.trim_end_matches([',', ' ', '\t', '"']);
    let word = rest.split([' ', '\t', '\n', ',', ';', ')', '}', '"', '=']).next().unwrap_or("");
    if RULE_KEYS.contains(&key) && Rule::is_built_in(phrase) {
        Some(phrase)
    } else if is_size {
        word.parse::<u64>().is_ok().then_some(word)
    } else {
        let is_literal = word.contains(|c: char| c.is_ascii_digit()) || edges_in(word).is_some();
        (is_in_an_object || is_literal || Rule::is_built_in(word)).then_some(word)
    }
}

pub fn is_about_the_edges(key: &str) -> bool {
    EDGE_KEYS.contains(&key)
}

fn edges_in(value: &str) -> Option<Edges> {
    match value.to_ascii_lowercase().as_str() {
        "wrap" | "torus" | "toroidal" | "periodic" | "true" | "yes" | "1" => Some(Edges::Wrap),
        "dead" | "fill" | "zero" | "false" | "no" | "0" => Some(Edges::Dead),
        _ => None,
    }
}

/// A document with no cells that has the rule and the grid of the `settings`, and the context to read cells in.
pub fn start<'a>(settings: &[StatedSetting<'_>], context: &Context<'a>) -> Result<(Document, Context<'a>)> {
    let rule = settings.iter().rfind(|setting| setting.is_a_rule());
    let start = context.start(Format::Json, rule.map(|setting| (setting.line, setting.value)))?;
    let context = Context { default_rule: start.pattern.rule.clone(), ..context.clone() };
    Ok((start, context))
}

/// Applies the `settings` to a `board` that was read in the context of [`start`], which also gave the `grid`.
pub fn apply(settings: &[StatedSetting<'_>], grid: Topology, board: &mut Document) -> Result<()> {
    let rect = board.pattern.matrix_rect();
    if grid != Topology::INFINITE {
        board.pattern.set_topology(grid)?;
    }
    for setting in settings {
        let StatedSetting { key, value, .. } = setting;
        let is_obeyed = match key.as_str() {
            key if WIDTH_KEYS.contains(&key) => rect.width.to_string() == *value,
            key if HEIGHT_KEYS.contains(&key) => rect.height.to_string() == *value,
            key if SHAPE_KEYS.contains(&key) => {
                let (width, height) = (rect.width.to_string(), rect.height.to_string());
                let sides = Vec::from_iter(numbers_in(value));
                sides == [&width, &height] || sides == [&height, &width]
            }
            key if BIRTH_KEYS.contains(&key) || SURVIVAL_KEYS.contains(&key) => {
                let half = String::from_iter(key[..1].to_uppercase().lines().chain(numbers_in(value)));
                board.pattern.rule.to_string().split('/').any(|own| own == half)
            }
            "edges" if *value == "none" => board.pattern.set_topology(Topology::INFINITE).is_ok(),
            // `"wrap": true` is clear, but `"edges": true` is not.
            "edges" | "boundary" if matches!(*value, "true" | "True" | "false" | "False" | "1") => false,
            key if is_about_the_edges(key) || TORUS_VALUES.contains(value) => {
                let is_placed = board.format.is_matrix() || board.pattern.stated_size.is_some();
                is_placed && edges_in(value).is_some_and(|edges| board.pattern.bound(edges).is_ok())
            }
            _ => settings.iter().rfind(|last| last.is_a_rule()).is_some_and(|last| last.value == *value),
        };
        if !is_obeyed {
            setting.refuse(board);
        }
    }
    Ok(())
}

fn numbers_in(list: &str) -> impl Iterator<Item = &str> {
    list.split(|c: char| !c.is_ascii_digit()).filter(|number| !number.is_empty())
}

/// Notes a rule such as `B36/S23` that the `text` mentions in no setting, if none of its `boards` is under that.
/// A line that starts with `!` is a pattern's own comment, which may well speak of other rules.
pub fn refuse_other_rules(text: Text<'_>, boards: &mut [Document], context: &Context<'_>) {
    if context.new_rule.is_some() || memchr::memmem::find(text.body.as_bytes(), b"/S").is_none() {
        return;
    }
    let own = HashSet::<String>::from_iter(boards.iter().map(|board| board.pattern.rule.to_string()));
    for (number, line) in text.lines().filter(|(_, line)| !line.starts_with('!')) {
        for word in line.split(|c: char| !c.is_ascii_alphanumeric() && !"/-".contains(c)) {
            if word.starts_with('B')
                && word.contains("/S")
                && word.parse::<Rule>().is_ok_and(|rule| !own.contains(&rule.to_string()))
            {
                let cause =
                    format_args!("the text mentions {}; to run that, write it after 'rule ='", excerpt(word));
                return boards[0].lose(Loss::Skipped, number, cause);
            }
        }
    }
}

impl StatedSetting<'_> {
    fn is_a_rule(&self) -> bool {
        let is_a_list_or_a_number = self.value.starts_with(['[', '{']) || self.value.parse::<u64>().is_ok();
        RULE_KEYS.contains(&self.key.as_str()) && !is_a_list_or_a_number && !self.value.is_empty()
    }

    pub fn refuse(&self, board: &mut Document) {
        let (key, value) = (excerpt(&self.key), excerpt(self.value));
        board.lose(
            Loss::Skipped,
            self.line,
            format_args!("the setting {key} = {value} cannot be applied to the board"),
        );
    }
}
