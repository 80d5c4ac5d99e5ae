//! Golly's macrocell files: a quadtree, a node on each line, children before parents.
//!
//! The root's top-left cell is at (-2^(k-1), 1 - 2^(k-1)) for a root of level k. The 1 is not a slip.

use std::io::Write;

use rustc_hash::FxHashMap;

use super::common::{Context, Document, Format, Text, integer, tidy};
use crate::error::{Error, Result, excerpt};
use crate::geometry::Rect;
use crate::int::Int;
use crate::limits;
use crate::pattern::tree::{self, LEAF_LEVEL, Node, Square, Tree};
use crate::pattern::{Cells, Pattern, no_such_state};
use crate::rule::{Family, Rule};
use crate::sys::descend;

fn corner(level: u32) -> (Int, Int) {
    let half = Int::power_of_two(level - 1);
    (-&half, -half + 1)
}

/// A line of the file. Those smaller than a tree's leaf are only painted when a leaf is made of them.
enum Entry {
    /// 2×2 states.
    States([u8; 4]),
    /// 8×8 bits, a row to a byte.
    Bits([u8; 8]),
    Small(u32, [u32; 4]),
    Large(u32, Node),
}

struct Entries<'a> {
    /// Node 1 comes first.
    list: Vec<Entry>,
    /// For each entry, whether a later one has it as a child.
    is_child: Vec<bool>,
    rule: &'a Rule,
    bytes: usize,
}

impl Entries<'_> {
    fn level(&self, number: u32) -> u32 {
        match self.list[number as usize - 1] {
            Entry::States(_) => 1,
            Entry::Bits(_) => 3,
            Entry::Small(level, _) | Entry::Large(level, _) => level,
        }
    }

    fn push(&mut self, line: &str) -> Result<()> {
        let entry = if line.starts_with(['.', '*', '$']) { Self::bits(line)? } else { self.branch(line)? };
        self.bytes += 2 * size_of::<Entry>();
        self.list.push(entry);
        self.is_child.push(false);
        Ok(())
    }

    fn bits(line: &str) -> Result<Entry> {
        let (mut rows, mut x, mut y) = ([0; 8], 0, 0);
        for byte in line.bytes() {
            match byte {
                b'$' => (x, y) = (0, y + 1),
                b'.' | b'*' if x < 8 && y < 8 => {
                    (rows[y], x) = (rows[y] | u8::from(byte == b'*') << x, x + 1)
                }
                _ => {
                    return Err(Error::invalid(
                        "a leaf is at most 8 rows of 8 cells, written with . * and $",
                    ));
                }
            }
        }
        Ok(Entry::Bits(rows))
    }

    fn branch(&mut self, line: &str) -> Result<Entry> {
        let mut words = line.split_ascii_whitespace().map(str::parse::<u32>);
        let mut next = || words.next()?.ok();
        let (Some(level @ 1..), Some(nw), Some(ne), Some(sw), Some(se), None) =
            (next(), next(), next(), next(), next(), next())
        else {
            return Err(Error::invalid(format!(
                "expected a level and four nodes, but found '{}'",
                excerpt(line)
            )));
        };
        let children = [nw, ne, sw, se];
        if level > limits::TREE_LEVELS {
            return Err(Error::too_large(format!(
                "level {level} is over the limit of {}",
                limits::TREE_LEVELS
            )));
        }
        for child in children.into_iter().filter(|&child| child != 0) {
            match level {
                1 if child as usize >= self.rule.states() => {
                    return Err(no_such_state(child as usize, self.rule));
                }
                1 => {}
                _ if child as usize > self.list.len() => {
                    return Err(Error::invalid(format!("node {child} is not defined yet")));
                }
                _ if self.level(child) != level - 1 => {
                    return Err(Error::invalid(format!(
                        "node {child} has level {}, where {} is needed",
                        self.level(child),
                        level - 1
                    )));
                }
                _ => self.is_child[child as usize - 1] = true,
            }
        }
        Ok(match level {
            1 => Entry::States(children.map(|state| state as u8)),
            2..LEAF_LEVEL => Entry::Small(level, children),
            LEAF_LEVEL => {
                self.bytes += tree::bytes_per_leaf(self.rule.planes());
                Entry::Large(level, self.leaf(&Entry::Small(level, children)))
            }
            _ => {
                self.bytes += 80;
                Entry::Large(level, Node::branch(children.map(|child| self.node(child))))
            }
        })
    }

    fn node(&self, number: u32) -> Node {
        match number.checked_sub(1).map(|index| &self.list[index as usize]) {
            Some(Entry::Large(_, node)) => node.clone(),
            Some(small) => self.leaf(small),
            None => Node::EMPTY,
        }
    }

    /// A leaf with `entry` in its top-left corner.
    fn leaf(&self, entry: &Entry) -> Node {
        let mut planes = vec![[0; 32]; self.rule.planes()];
        self.paint(entry, 0, 0, &mut planes);
        Node::leaf(planes)
    }

    fn paint(&self, entry: &Entry, x: usize, y: usize, planes: &mut [Square]) {
        match entry {
            Entry::Bits(bytes) => {
                planes[0][y..].iter_mut().zip(bytes).for_each(|(row, &byte)| *row |= u32::from(byte) << x)
            }
            Entry::States(states) => {
                for (digit, plane) in planes.iter_mut().enumerate() {
                    (0..4).for_each(|at| {
                        plane[y + at / 2] |= u32::from(states[at] >> digit & 1) << (x + at % 2)
                    });
                }
            }
            Entry::Small(level, children) => {
                for (at, &child) in children.iter().enumerate().filter(|(_, child)| **child != 0) {
                    self.paint(
                        &self.list[child as usize - 1],
                        x + ((at % 2) << (level - 1)),
                        y + ((at / 2) << (level - 1)),
                        planes,
                    );
                }
            }
            Entry::Large(..) => unreachable!("the children of a small entry are smaller"),
        }
    }
}

pub(super) const TITLE: &str = "[M2]";

/// What follows a two-letter `tag` such as `#R`. The blank after the tag may be missing if the value `is_plain`,
/// and so cannot be the rest of a word in a comment.
fn value_of<'a>(line: &'a str, tag: &str, is_plain: fn(&str) -> bool) -> Option<&'a str> {
    line.strip_prefix(tag).filter(|value| value.starts_with([' ', '\t']) || is_plain(value)).map(str::trim)
}

fn rule_in(line: &str) -> Option<&str> {
    value_of(line, "#R", Rule::is_built_in)
}

pub(super) fn read(text: Text<'_>, context: &Context<'_>) -> Result<Document> {
    let lines = text.lines().skip(1).map(|(number, line)| (number, line.trim()));
    let mut own_lines = lines.clone().take_while(|(_, line)| !line.starts_with(TITLE));
    let stated_rule = own_lines.find_map(|(number, line)| Some((number, rule_in(line)?)));
    read_into(context.start(Format::Macrocell, stated_rule)?, text, context.memory)
}

/// Adds the cells, the generation and the comments of a file to a `document` that has its rule and its grid.
pub(super) fn read_into(mut document: Document, text: Text<'_>, memory: usize) -> Result<Document> {
    let rule = document.pattern.rule.clone();
    let mut entries = Entries { list: Vec::new(), is_child: Vec::new(), rule: &rule, bytes: 0 };
    let (mut has_frames, mut last_line) = (false, text.first_line);
    for (number, line) in text.lines().skip(1).map(|(number, line)| (number, line.trim())) {
        if line.starts_with(TITLE) {
            document.warn_of_second_pattern(number);
            break;
        } else if line.starts_with("#FRAME") {
            if !std::mem::replace(&mut has_frames, true) {
                document.warn(number, "the file has a timeline, and only its last node is read");
            }
        } else if line.starts_with('#') {
            read_remark(line, &mut document.pattern).map_err(|error| error.on_line(number))?;
        } else if entries.list.len() == limits::TREE_NODES {
            return Err(Error::too_large(format!("the file has over {} nodes", limits::TREE_NODES)));
        } else if entries.bytes > memory {
            return Err(Error::over_memory("the pattern", memory));
        } else if !line.is_empty() {
            entries.push(line).map_err(|error| error.on_line(number))?;
            last_line = number;
        }
    }
    // The root comes last, so a file that has lost its end is still a tree. But other nodes are then left over.
    if !has_frames && entries.is_child.iter().filter(|is_child| !**is_child).count() > 1 {
        document.warn(last_line, "some nodes are not part of this last one, so the file may be cut short");
    }
    if let last @ 1.. = entries.list.len() as u32 {
        let (level, root) = (entries.level(last), entries.node(last));
        let (x, y) = corner(level);
        let root = if level > LEAF_LEVEL {
            root
        } else {
            Node::branch([root, Node::EMPTY, Node::EMPTY, Node::EMPTY])
        };
        document.pattern.cells = Cells::Tree(Tree { root, level: level.max(LEAF_LEVEL + 1), x, y });
    }
    Ok(document)
}

fn read_remark(line: &str, pattern: &mut Pattern) -> Result<()> {
    if let Some(generation) = value_of(line, "#G", |value| integer(value).is_ok()) {
        pattern.generation = integer(generation)?;
    } else if let Some(name) = value_of(line, "#N", |_| false) {
        pattern.add_comment(&format!("Name: {name}"));
    } else if rule_in(line).is_none() {
        let is_tagged = ["#C", "#D"].iter().any(|tag| value_of(line, tag, str::is_empty).is_some());
        pattern.add_comment(&line[if is_tagged { 2 } else { 1 }..]);
    }
    Ok(())
}

/// The pattern's grid must be centred.
pub(super) fn write(pattern: &Pattern, out: &mut dyn Write) -> Result<()> {
    let bounds = pattern.bounding_box().unwrap_or_else(|| Rect::new(0, 0, 0, 0));
    let reach = [-&bounds.x, bounds.right(), -&bounds.y + 1, bounds.bottom() - 1]
        .into_iter()
        .fold(Int::from(1), Int::max);
    let level = ((reach - 1).bits() + 1).max(LEAF_LEVEL + 1);
    if level > limits::TREE_LEVELS {
        return Err(Error::too_large(format!(
            "the cells are over 2^{} from the origin",
            limits::TREE_LEVELS - 1
        )));
    }
    writeln!(out, "[M2] (rpento)\n#R {}", pattern.rule_string())?;
    if pattern.generation != 0 {
        writeln!(out, "#G {}", pattern.generation)?;
    }
    pattern.name.iter().try_for_each(|name| writeln!(out, "#N {}", tidy(name)))?;
    pattern.comment_lines(false).try_for_each(|line| writeln!(out, "#C {line}"))?;
    let (x, y) = corner(level);
    let tree = pattern.cells.to_tree().reframed(x, y, level);
    // Golly's algorithms for rule files take only the 2×2 form, even with two states.
    let as_bits = pattern.rule.states() == 2
        && !matches!(pattern.rule.family(), Some(Family::Table(_) | Family::Tree(_)));
    let mut lines =
        Lines { out, as_bits, count: 0, by_node: FxHashMap::default(), by_content: FxHashMap::default() };
    lines.node(&tree.root, level).map(drop)
}

/// Writes each distinct node once, and gives its number.
struct Lines<'a> {
    out: &'a mut dyn Write,
    as_bits: bool,
    count: u32,
    by_node: FxHashMap<usize, u32>,
    /// By level and children. Level 0 stands for 8×8 bits.
    by_content: FxHashMap<(u32, [u32; 4]), u32>,
}

impl Lines<'_> {
    fn node(&mut self, node: &Node, level: u32) -> Result<u32> {
        if let Some(number) = self.by_node.get(&node.identity()).copied().or(node.is_empty().then_some(0)) {
            return Ok(number);
        }
        let number = match level {
            LEAF_LEVEL => self.square(node.planes(), 0, 0, level)?,
            _ => descend(level, || {
                self.branch(level, |lines, at| lines.node(&node.children()[at], level - 1))
            })?,
        };
        self.by_node.insert(node.identity(), number);
        Ok(number)
    }

    fn branch(&mut self, level: u32, mut child: impl FnMut(&mut Self, usize) -> Result<u32>) -> Result<u32> {
        let children @ [nw, ne, sw, se] =
            [child(self, 0)?, child(self, 1)?, child(self, 2)?, child(self, 3)?];
        self.line(level, children, |out| writeln!(out, "{level} {nw} {ne} {sw} {se}"))
    }

    fn square(&mut self, planes: &[Square], x: usize, y: usize, level: u32) -> Result<u32> {
        if level == 0 {
            return Ok(planes.iter().rfold(0, |state, plane| state << 1 | plane[y] >> x & 1));
        }
        if level > 3 || !self.as_bits {
            let half = 1 << (level - 1);
            return self.branch(level, |lines, at| {
                lines.square(planes, x + at % 2 * half, y + at / 2 * half, level - 1)
            });
        }
        let rows: [u8; 8] = std::array::from_fn(|row| (planes[0][y + row] >> x) as u8);
        let word = u64::from_le_bytes(rows);
        self.line(0, [word as u32, (word >> 32) as u32, 0, 0], |out| {
            let mut text = Vec::with_capacity(80);
            for row in &rows[..8 - word.leading_zeros() as usize / 8] {
                text.extend(
                    (0..8 - row.leading_zeros()).map(|x| b".*"[usize::from(row >> x & 1)]).chain([b'$']),
                );
            }
            text.push(b'\n');
            out.write_all(&text)
        })
    }

    fn line(
        &mut self,
        level: u32,
        content: [u32; 4],
        write: impl FnOnce(&mut dyn Write) -> std::io::Result<()>,
    ) -> Result<u32> {
        if content == [0; 4] {
            return Ok(0);
        }
        let number = *self.by_content.entry((level, content)).or_insert(self.count + 1);
        if number > self.count {
            self.count = number;
            write(self.out)?;
        }
        Ok(number)
    }
}
