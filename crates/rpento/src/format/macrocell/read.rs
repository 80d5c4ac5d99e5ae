//! Reading a macrocell file.

use super::position::corner;
use crate::basics::{Error, Loss, Result, excerpt, limits};
use crate::format::common::{Context, Document, Format, Text, integer};
use crate::pattern::tree::{self, LEAF_LEVEL, Node, Square, Tree};
use crate::pattern::{Cells, Pattern, no_such_state};
use crate::rule::Rule;
use crate::sys::budget;

/// A line of the file. Those smaller than a tree's leaf are only painted when a leaf is made of them.
enum NodeLine {
    /// 2×2 states.
    States([u8; 4]),
    /// 8×8 bits, a row to a byte.
    Bits([u8; 8]),
    Small(u32, [u32; 4]),
    Large(u32, Node),
}

struct Entries<'a> {
    /// Node 1 comes first.
    list: Vec<NodeLine>,
    /// For each entry, whether a later one has it as a child.
    is_child: Vec<bool>,
    rule: &'a Rule,
    bytes: usize,
}

impl Entries<'_> {
    fn level(&self, number: u32) -> u32 {
        match self.list[number as usize - 1] {
            NodeLine::States(_) => 1,
            NodeLine::Bits(_) => 3,
            NodeLine::Small(level, _) | NodeLine::Large(level, _) => level,
        }
    }

    fn push(&mut self, line: &str) -> Result<()> {
        let entry = if line.starts_with(['.', '*', '$']) { Self::bits(line)? } else { self.branch(line)? };
        self.bytes += 2 * size_of::<NodeLine>();
        self.list.push(entry);
        self.is_child.push(false);
        Ok(())
    }

    fn bits(line: &str) -> Result<NodeLine> {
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
        Ok(NodeLine::Bits(rows))
    }

    fn branch(&mut self, line: &str) -> Result<NodeLine> {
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
            1 => NodeLine::States(children.map(|state| state as u8)),
            2..LEAF_LEVEL => NodeLine::Small(level, children),
            LEAF_LEVEL => {
                self.bytes += tree::bytes_per_leaf(self.rule.planes());
                NodeLine::Large(level, self.leaf(&NodeLine::Small(level, children)))
            }
            _ => {
                self.bytes += 80;
                NodeLine::Large(level, Node::branch(children.map(|child| self.node(child))))
            }
        })
    }

    fn node(&self, number: u32) -> Node {
        match number.checked_sub(1).map(|index| &self.list[index as usize]) {
            Some(NodeLine::Large(_, node)) => node.clone(),
            Some(small) => self.leaf(small),
            None => Node::EMPTY,
        }
    }

    /// A leaf with `entry` in its top-left corner.
    fn leaf(&self, entry: &NodeLine) -> Node {
        let mut planes = vec![[0; 32]; self.rule.planes()];
        self.paint(entry, 0, 0, &mut planes);
        Node::leaf(planes)
    }

    fn paint(&self, entry: &NodeLine, x: usize, y: usize, planes: &mut [Square]) {
        match entry {
            NodeLine::Bits(bytes) => {
                planes[0][y..].iter_mut().zip(bytes).for_each(|(row, &byte)| *row |= u32::from(byte) << x)
            }
            NodeLine::States(states) => {
                for (digit, plane) in planes.iter_mut().enumerate() {
                    (0..4).for_each(|at| {
                        plane[y + at / 2] |= u32::from(states[at] >> digit & 1) << (x + at % 2)
                    });
                }
            }
            NodeLine::Small(level, children) => {
                for (at, &child) in children.iter().enumerate().filter(|(_, child)| **child != 0) {
                    self.paint(
                        &self.list[child as usize - 1],
                        x + ((at % 2) << (level - 1)),
                        y + ((at / 2) << (level - 1)),
                        planes,
                    );
                }
            }
            NodeLine::Large(..) => unreachable!("the children of a small entry are smaller"),
        }
    }
}

pub const TITLE: &str = "[M2]";

/// What follows a two-letter `tag` such as `#R`. The blank after the tag may be missing if the value `is_plain`,
/// and so cannot be the rest of a word in a comment.
fn value_of<'a>(line: &'a str, tag: &str, is_plain: fn(&str) -> bool) -> Option<&'a str> {
    line.strip_prefix(tag).filter(|value| value.starts_with([' ', '\t']) || is_plain(value)).map(str::trim)
}

fn rule_in(line: &str) -> Option<&str> {
    value_of(line, "#R", Rule::is_built_in)
}

pub fn read(text: Text<'_>, context: &Context<'_>) -> Result<Document> {
    let lines = text.lines().skip(1).map(|(number, line)| (number, line.trim()));
    let mut own_lines = lines.clone().take_while(|(_, line)| !line.starts_with(TITLE));
    let stated_rule = own_lines.find_map(|(number, line)| Some((number, rule_in(line)?)));
    read_into(context.start(Format::Macrocell, stated_rule)?, text, context.memory)
}

/// Adds the cells, the generation and the comments of a file to a `document` that has its rule and its grid.
pub fn read_into(mut document: Document, text: Text<'_>, memory: usize) -> Result<Document> {
    let rule = document.pattern.rule.clone();
    let mut entries = Entries { list: Vec::new(), is_child: Vec::new(), rule: &rule, bytes: 0 };
    let (mut has_frames, mut last_line) = (false, text.first_line);
    for (number, line) in text.lines().skip(1).map(|(number, line)| (number, line.trim())) {
        if line.starts_with(TITLE) {
            document.skip_second_pattern(number);
            break;
        } else if line.starts_with("#FRAME") {
            if !std::mem::replace(&mut has_frames, true) {
                document.warn(number, "the file has a timeline; as in Golly, the pattern is its last node");
                document.has_surroundings = true;
            }
        } else if line.starts_with('#') {
            read_remark(line, &mut document.pattern).map_err(|error| error.on_line(number))?;
        } else if entries.list.len() == limits::TREE_NODES {
            return Err(Error::too_large(format!("the file has over {} nodes", limits::TREE_NODES)));
        } else if entries.bytes > memory {
            return Err(Error::over_memory("the pattern", memory));
        } else if !line.is_empty() {
            budget::check(0, "the pattern")?;
            entries.push(line).map_err(|error| error.on_line(number))?;
            last_line = number;
        }
    }
    // The root comes last, so a file that has lost its end is still a tree. But other nodes are then left over.
    if !has_frames && entries.is_child.iter().filter(|is_child| !**is_child).count() > 1 {
        document.lose(
            Loss::CutShort,
            last_line,
            "some nodes are not part of this last one, so the file seems to be cut short",
        );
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
