//! What rpento stores for itself: the bytes of a pickle, and the cells of a checkpoint. No editor or forum has touched
//! these, and every later release must read them alike, so they are never cleaned and no rule file is looked for.
//!
//! A pickle has all of a pattern, which no exchange format does: where its grid is, how it reads B0, and its rule's file.
//!
//! ```text
//! rpento pattern 1
//! PLACEMENT GRID-X GRID-Y GRID      GRID is a suffix, or `dead W H`, or `wrap W H`, or nothing
//! X Y WIDTH HEIGHT                  the size that the input stated, or nothing
//! RULE
//! the cells, generation, name and comments, as a macrocell file on the plane under a stand-in rule
//! the rule's file, if it has one, after a line with only a form feed
//! ```

use std::io::{self, BufReader, BufWriter, Read, Write};

use super::common::{Context, Document, Format, Text, integer};
use super::{Writer, clean, macrocell, raster};
use crate::basics::{Edges, Error, Rect, Result, Topology};
use crate::pattern::{Cells, Grid, Pattern, Placement, check_states};
use crate::rule::{Rule, RuleFile};
use crate::sys;

const TITLE: &str = "rpento pattern ";
const PLACEMENTS: [(Placement, &str); 3] =
    [(Placement::Fixed, "fixed"), (Placement::Loose, "loose"), (Placement::Matrix, "matrix")];
const BEFORE_THE_RULE: &str = "\x0c\n";

impl Pattern {
    /// Everything about the pattern, for [`Self::from_bytes`] in this or any later release. It is for sending a
    /// pattern to another process. To share one with people, [`Self::save`] it.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let Grid { topology, x, y } = &self.grid;
        let spell = |Rect { x, y, width, height }: &Rect| format!("{x} {y} {width} {height}");
        let stated_size = self.stated_size.as_ref().map_or(String::new(), spell);
        let grid = match (topology.edges(), topology.width().zip(topology.height())) {
            (Some(edges), Some((width, height))) => {
                format!("{} {width} {height}", if edges == Edges::Dead { "dead" } else { "wrap" })
            }
            _ => topology.to_string(),
        };
        let placement = PLACEMENTS
            .iter()
            .find(|(placement, _)| *placement == self.placement)
            .map_or("", |(_, name)| name);
        let stand_in = Self { rule: self.rule.stand_in(), grid: Grid::default(), ..self.clone() };
        let cells = Writer::new(Format::Macrocell).to_text(&stand_in)?;
        Ok(format!(
            "{TITLE}1\n{placement} {x} {y} {grid}\n{stated_size}\n{}\n{cells}{BEFORE_THE_RULE}{}",
            self.rule,
            self.rule.file().unwrap_or("")
        )
        .into())
    }

    /// The reverse of [`Self::to_bytes`].
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let damaged = || Error::invalid("these are not the bytes of a pattern");
        let text =
            str::from_utf8(bytes).ok().and_then(|text| text.strip_prefix(TITLE)).ok_or_else(damaged)?;
        let [version, place, stated_size, rule, rest] =
            Vec::from_iter(text.splitn(5, '\n')).try_into().map_err(|_| damaged())?;
        if version != "1" {
            return Err(Error::unsupported("the pattern was stored by a later version of rpento"));
        }
        let (cells, file) = rest.split_once(BEFORE_THE_RULE).ok_or_else(damaged)?;
        let words = Vec::from_iter(place.split(' '));
        let [placement, x, y, ref grid @ ..] = words[..] else { return Err(damaged()) };
        let side = |text: &str| text.parse().map_err(|_| damaged());
        let topology = match grid {
            [edges, width, height] => Topology::bounded(
                side(width)?,
                side(height)?,
                if *edges == "dead" { Edges::Dead } else { Edges::Wrap },
            )?,
            _ => grid.concat().parse()?,
        };
        let stated_size = match &stated_size.split_whitespace().map(integer).collect::<Result<Vec<_>>>()?[..]
        {
            [] => None,
            [x, y, width, height] if *width >= 0 && *height >= 0 => Some(Rect::new(x, y, width, height)),
            _ => return Err(damaged()),
        };
        let rule = if file.is_empty() {
            Rule::from_notation(rule)?
        } else {
            RuleFile::new(file)?.to_rule(rule, false)?
        };
        let pattern = Self {
            stated_size,
            grid: Grid::new(topology, integer(x)?, integer(y)?),
            placement: PLACEMENTS.iter().find(|(_, name)| *name == placement).ok_or_else(damaged)?.0,
            ..read_tree(cells, &rule, sys::default_memory_limit())?
        };
        check_states(&pattern.cells, &pattern.rule)?;
        if pattern.grid.holds(&pattern.cells) { Ok(pattern) } else { Err(damaged()) }
    }
}

/// Reads a macrocell file as being under `rule` and on the plane, whatever it says.
fn read_tree(text: &str, rule: &Rule, memory: usize) -> Result<Pattern> {
    if !text.starts_with(macrocell::TITLE) {
        return Err(Error::invalid("the cells are not a macrocell file"));
    }
    let blank = Document::new(Pattern { rule: rule.clone(), ..Pattern::new() }, Format::Macrocell);
    Ok(macrocell::read_into(blank, Text::new(text), memory)?.pattern)
}

/// Writes a macrocell file of any pattern. A [`Writer`] refuses some that the file's rule line cannot describe,
/// but a checkpoint takes its rule and its grid from its job.
pub(crate) fn write_checkpoint_tree(pattern: &Pattern, out: &mut dyn Write) -> Result<()> {
    let out = &mut BufWriter::with_capacity(64 << 10, out);
    macrocell::write(&pattern.centred(), out)?;
    Ok(out.flush()?)
}

/// The cells of a checkpoint of a run under `rule` on `topology`, counted from the corner of the grid.
pub(crate) fn read_checkpoint_cells(input: impl Read, rule: &Rule, topology: Topology) -> Result<Cells> {
    let (magic, input) = clean::peek(input)?;
    // The job has held these cells once already.
    let (input, memory) = (&mut BufReader::with_capacity(64 << 10, input), usize::MAX / 4);
    let documents = raster::read(&magic, input, &Context::under(rule.stand_in(), memory))?;
    if !documents.is_empty() {
        let document = Document::only(documents)?;
        return Ok(document.pattern.cells);
    }
    let grid = Grid::centred(topology);
    Ok(read_tree(&io::read_to_string(input)?, rule, memory)?.cells.shifted(-grid.x, -grid.y))
}
