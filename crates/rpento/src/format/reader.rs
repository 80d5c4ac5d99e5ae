//! From a path, a name or a stream of bytes to documents.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use super::common::{Context, Document, Format, Packer, Text};
use super::rule_files::{EmbeddedRule, RuleFiles};
use super::{Unread, Writer, apgcode, clean, detect, hashsoup, pgm, png, raster, rle};
use crate::control::Stop;
use crate::error::{Error, ErrorKind, Result};
use crate::geometry::Rect;
use crate::int::Int;
use crate::pattern::{Pattern, check_states, soup};
use crate::rule::Rule;
use crate::topology::Topology;
use crate::{limits, sys};

/// Options for reading patterns.
///
/// Each way of reading gives a list that is never empty. It is longer than one only for text that holds several
/// boards in brackets or several summaries, and for a `.npy` array of more than two dimensions.
#[derive(Clone, Debug)]
pub struct Reader {
    rule: Option<String>,
    default_rule: Rule,
    clip: bool,
    folders: Vec<PathBuf>,
    remembered: Vec<(String, String)>,
    pub(crate) memory: Option<usize>,
    pub(crate) seed: u64,
    pub(crate) density: f64,
}

impl Default for Reader {
    fn default() -> Self {
        Self {
            rule: None,
            default_rule: Rule::LIFE,
            clip: false,
            folders: Vec::new(),
            remembered: Vec::new(),
            memory: None,
            seed: 0,
            density: 0.5,
        }
    }
}

impl Reader {
    /// The default options.
    pub fn new() -> Self {
        Self::default()
    }

    /// Replaces the input's rule. The input's grid stays, unless `rule` has a suffix such as `:T64,64`.
    /// A History or a Super pattern that is given a rule of two states keeps its live cells, the odd states.
    pub fn rule(mut self, rule: impl Into<String>) -> Self {
        self.rule = Some(rule.into());
        self
    }

    /// The rule of an input that states none, such as an apgcode or a matrix. The default is Life.
    pub fn default_rule(mut self, rule: Rule) -> Self {
        self.default_rule = rule;
        self
    }

    /// Lets a grid given to [`Self::rule`] cut off live cells, which is otherwise an error.
    pub fn clip(mut self, clip: bool) -> Self {
        self.clip = clip;
        self
    }

    /// Adds a folder of `.rule` files. A rule is looked for inside the pattern, in these folders, beside the
    /// pattern's file, and in an installed Golly, in that order.
    pub fn rules_folder(mut self, folder: impl Into<PathBuf>) -> Self {
        self.folders.push(folder.into());
        self
    }

    /// From now on, finds `rule` by its name, wherever its file came from.
    #[doc(hidden)]
    pub fn remember(&mut self, rule: &Rule) {
        if let Some(text) = rule.own_file() {
            self.remembered.retain(|(name, _)| *name != rule.to_string());
            self.remembered.push((rule.to_string(), text.to_owned()));
        }
    }

    /// Reads a `.rule` file. It gives `None` for anything else, such as a pattern that has its rule inside.
    #[doc(hidden)]
    pub fn read_rule(&self, bytes: &[u8]) -> Result<Option<Rule>> {
        let text = clean::to_text(bytes[..bytes.len().min(limits::RULE_FILE_BYTES + 1)].to_vec());
        let Some(text) = text.ok().filter(|text| text.trim_start().starts_with("@RULE")) else {
            return Ok(None);
        };
        if text.lines().any(|line| rle::header_in(line).is_some_and(|header| header.starts_line)) {
            return Ok(None);
        }
        let embedded = &rle::embedded_rules(text.trim_start());
        let files = RuleFiles { embedded, remembered: &self.remembered, folders: &self.folders };
        embedded.first().map(|rule| files.parse(rule.name)).transpose()
    }

    /// The most bytes that the cells may take. The default is half of what is available.
    pub fn memory_limit(mut self, bytes: usize) -> Self {
        self.memory = Some(bytes);
        self
    }

    /// The seed and the density for a `soup:WxH` given to [`Self::load`]. The defaults are 0 and 0.5.
    pub fn soup(mut self, seed: u64, density: f64) -> Self {
        (self.seed, self.density) = (seed, density);
        self
    }

    /// Reads what a user might type: the path of a file if there is one, and otherwise the name of a
    /// [built-in pattern](Pattern::builtin), an apgcode, `soup:WxH`, `hashsoup:SYMMETRY:TEXT`, or a pattern's own text.
    pub fn load(&self, source: impl AsRef<Path>) -> Result<Vec<Document>> {
        self.load_path(source.as_ref())
    }

    // Each generic method hands over at once to one that is not, so that the parsers are compiled only once.
    fn load_path(&self, path: &Path) -> Result<Vec<Document>> {
        let Some(name) = path.to_str().filter(|_| !path.exists() || path.is_dir()) else {
            return self.open(path);
        };
        let pattern = if let Some(size) = name.strip_prefix("soup:") {
            let (width, height) = soup_size(size)?;
            Pattern::soup_within(width, height, self.seed, self.density, self.memory())?
        } else if let Some(soup) = name.strip_prefix("hashsoup:") {
            hashsoup::read(soup, &self.context(&[])?)?
        } else if let Some(pattern) = Pattern::builtin(name) {
            pattern
        } else if apgcode::is_apgcode(name) || is_a_pattern_itself(name) && !path.is_dir() {
            return self.read(name.as_bytes());
        } else {
            return self.open(path);
        };
        Ok(vec![self.convert(pattern)?])
    }

    /// Gives a pattern that is already in memory this reader's [rule](Self::rule), as if it had just been read.
    ///
    /// ```
    /// use rpento::Pattern;
    /// use rpento::format::Reader;
    ///
    /// let marked: Pattern = "x = 4, y = 1, rule = LifeHistory\nABCF!".parse()?;
    /// let plain = Reader::new().rule("Life").convert(marked)?;
    /// assert_eq!(plain.pattern, "obo!".parse()?);
    /// assert!(plain.warnings[0].contains("boundary"));
    /// # Ok::<(), rpento::Error>(())
    /// ```
    pub fn convert(&self, pattern: Pattern) -> Result<Document> {
        self.finish(Document::new(pattern, Format::Rle), &self.context(&[])?)
    }

    /// All but the cells of a soup, or of a PBM or `.npy` file, which is given too. It is `None` for any other input.
    ///
    /// With a `scratch_folder` it also takes a table that may not fit in memory. That is read to its end and copied
    /// there, since nothing else gives its height.
    pub(crate) fn load_outline(
        &self,
        path: &Path,
        scratch_folder: Option<&Path>,
    ) -> Result<Option<(Document, Option<Unread>)>> {
        if path.is_file() {
            let reader = self.beside(path);
            // The rule is left until the format is known, since another format may have its file inside.
            let rule = || Ok(reader.context(&[])?.rule());
            let mut file = Unread::open(File::open(path)?, rule)?;
            if file.is_none()
                && let (Some(folder), Ok(rule)) = (scratch_folder, rule())
            {
                file = Unread::copy_table(File::open(path)?, rule, self.memory(), self.most_text(), folder)?;
            }
            let Some(file) = file else { return Ok(None) };
            return Ok(Some((reader.finish(file.outline.clone(), &reader.context(&[])?)?, Some(file))));
        }
        let size = path.to_str().and_then(|name| name.strip_prefix("soup:")).filter(|_| !path.exists());
        let Some((width, height)) = size.map(soup_size).transpose()? else { return Ok(None) };
        soup::check_density(self.density)?;
        Ok(Some((self.convert(Pattern::blank_matrix(Rect::new(0, 0, width, height)))?, None)))
    }

    /// This reader, with the folder of the file at `path` among those of the rules.
    fn beside(&self, path: &Path) -> Self {
        self.clone().rules_folder(path.parent().map(Path::to_owned).unwrap_or_default())
    }

    /// Reads a rule, looking for its file in this reader's folders, and its grid if it has a suffix.
    pub fn parse_rule(&self, text: &str) -> Result<(Rule, Option<Topology>)> {
        RuleFiles { embedded: &[], remembered: &self.remembered, folders: &self.folders }
            .parse_with_grid(text)
    }

    /// Reads a file.
    pub fn open(&self, path: impl AsRef<Path>) -> Result<Vec<Document>> {
        let mut file = File::open(&path)?;
        let length = file.metadata().map_or(0, |metadata| metadata.len());
        self.beside(path.as_ref()).read_sized(&mut file, length)
    }

    /// Reads to the end of `input`.
    pub fn read(&self, mut input: impl Read) -> Result<Vec<Document>> {
        self.read_sized(&mut input, 0)
    }

    fn read_sized(&self, input: &mut dyn Read, length: u64) -> Result<Vec<Document>> {
        let (magic, mut input) = clean::peek(input)?;
        if !clean::is_gzip(&magic) {
            return self.read_plain(&magic, &mut input, length);
        }
        let inflate = || {
            let (magic, mut input) = clean::peek(clean::gunzip(input))?;
            let documents = self.read_plain(&magic, &mut input, 0)?;
            clean::read_to_the_checksum(input).map(|()| documents)
        };
        inflate().map_err(clean::explain_gzip)
    }

    fn read_plain(&self, magic: &[u8], input: &mut dyn Read, length: u64) -> Result<Vec<Document>> {
        let input = &mut BufReader::with_capacity(64 << 10, input);
        if raster::is_raster(magic) {
            return self.read_raster(magic, input);
        }
        let may_be_an_image = magic.starts_with(png::MAGIC) || magic.starts_with(pgm::BINARY_MAGIC);
        if !may_be_an_image {
            clean::refuse_binary(input.fill_buf()?)?;
        }
        let most = self.most_text();
        let bytes = if length > most as u64 { Vec::new() } else { self.read_bytes(input, length)? };
        if length.max(bytes.len() as u64) > most as u64 {
            return Ok(vec![self.read_long_text(&mut io::Cursor::new(bytes).chain(input))?]);
        }
        if may_be_an_image && let Some(image) = self.read_image(&bytes)? {
            return Ok(vec![image]);
        }
        let text = clean::to_text(bytes)?;
        // An editor may have given a plain bitmap a byte order mark or a blank line.
        let mut bitmap = text.trim_start().as_bytes();
        if bitmap.starts_with(b"P1") && raster::is_raster(bitmap) {
            return self.read_raster(bitmap, &mut bitmap);
        }
        if bitmap.starts_with(b"P2")
            && let Some(image) = self.read_image(bitmap)?
        {
            return Ok(vec![image]);
        }
        detect::read(Text::new(&text), &|embedded, parse| {
            let context = self.context(embedded)?;
            parse(&context)?.into_iter().map(|document| self.finish(document, &context)).collect()
        })
    }

    fn read_raster(&self, magic: &[u8], mut input: &mut dyn BufRead) -> Result<Vec<Document>> {
        let context = self.context(&[])?;
        raster::read(magic, &mut input, &context)?
            .into_iter()
            .map(|document| self.finish(document, &context))
            .collect()
    }

    /// `None` if the `bytes` are neither PNG nor PGM.
    fn read_image(&self, bytes: &[u8]) -> Result<Option<Document>> {
        // Text that is no image may have inside it the file of the rule that was asked for.
        if !bytes.starts_with(png::MAGIC) && !pgm::is_pgm(bytes) {
            return Ok(None);
        }
        let (context, read) =
            (self.context(&[])?, if bytes.starts_with(png::MAGIC) { png::read } else { pgm::read });
        self.finish(read(bytes, &context)?, &context).map(Some)
    }

    /// The most bytes of text that are held at once.
    fn most_text(&self) -> usize {
        // The fixed allowance keeps a small limit on cells from refusing an ordinary file.
        limits::TEXT_BYTES.min(self.memory().saturating_add(20 << 20))
    }

    /// Reads an input that is too long to hold, as only a table can be.
    fn read_long_text(&self, input: &mut dyn Read) -> Result<Document> {
        let context = self.context(&[])?;
        let Some(mut table) = detect::open_table(input, self.most_text(), context.rule())? else {
            return Err(match self.most_text() {
                limits::TEXT_BYTES => {
                    Error::too_large(format!("the input is over {} MiB", limits::TEXT_BYTES >> 20))
                }
                _ => Error::over_memory("the input", self.memory()),
            });
        };
        let mut packer = Packer::new(context.rule(), Some(table.width()), context.memory)?;
        while table.read_block(&mut packer)? {}
        self.finish(Document { pattern: packer.into_pattern()?, ..table.finish()? }, &context)
    }

    /// Reads to the end, or to one byte more than [`Self::most_text`].
    fn read_bytes(&self, input: &mut impl BufRead, length: u64) -> Result<Vec<u8>> {
        let most = self.most_text();
        let mut bytes = Vec::new();
        let _ = bytes.try_reserve_exact(length.min(most as u64) as usize + 1);
        sys::prefer_huge_pages(bytes.spare_capacity_mut());
        input.take(most as u64 + 1).read_to_end(&mut bytes).map_err(|error| match error.kind() {
            io::ErrorKind::OutOfMemory => {
                Error::new(ErrorKind::OutOfMemory, "the system refused the memory for the input")
            }
            _ => error.into(),
        })?;
        // Text from a pipe has been read into a buffer that grew by doubling.
        bytes.shrink_to(bytes.len() + 1);
        Ok(bytes)
    }

    /// What a parser needs to know, for an input that has these rule files inside it.
    fn context<'a>(&'a self, embedded: &'a [EmbeddedRule<'a>]) -> Result<Context<'a>> {
        let files = RuleFiles { embedded, remembered: &self.remembered, folders: &self.folders };
        let mut context = Context::new(files, self.rule.as_deref(), self.memory())?;
        context.default_rule = self.default_rule.clone();
        Ok(context)
    }

    /// Applies what holds for every format: the rule and the grid that were asked for.
    fn finish(&self, mut document: Document, context: &Context<'_>) -> Result<Document> {
        let Document { pattern, warnings, .. } = &mut document;
        if let Some(rule) = &context.new_rule {
            if pattern.rule.base().is_some() && rule.states() == 2 {
                let boundary = pattern.boundary_cells(Stop::default())?;
                warnings.extend((boundary > 0).then(|| {
                    format!(
                        "{rule} has no boundary, so state 6 is dropped from {boundary} of the cells, and what touched \
                         them will evolve differently"
                    )
                }));
                *pattern = pattern.without_marks(rule.clone(), Stop::default())?;
            }
            pattern.rule = rule.clone();
        }
        check_states(&pattern.cells, &pattern.rule)?;
        match context.new_grid {
            Some(grid) if self.clip => _ = pattern.clip_to_topology(grid)?,
            Some(grid) => pattern.set_topology(grid).map_err(|error| match error.kind() {
                ErrorKind::Invalid => Error::invalid(format!(
                    "{error}; use a larger grid, or cut them off with the command's --clip"
                )),
                _ => error,
            })?,
            None => {
                let (lost, grid) = (pattern.grid.clip(&mut pattern.cells)?, pattern.topology());
                warnings
                    .extend((lost > 0).then(|| {
                        format!("{lost} of the cells lie outside the grid {grid}, and are dropped")
                    }));
            }
        }
        if pattern.rule.is_one_dimensional() && pattern.topology().height() == Some(1) {
            warnings.push(format!(
                "{} draws each generation in the row below, and this board has only one row; add a dead row for each",
                pattern.rule
            ));
        }
        Ok(document)
    }

    pub(crate) fn memory(&self) -> usize {
        self.memory.unwrap_or_else(sys::default_memory_limit)
    }
}

/// Whether `source`, which names no file, is the text of a pattern rather than a mistyped path.
fn is_a_pattern_itself(source: &str) -> bool {
    let has_extension = Writer::for_path(source).is_ok() || source.ends_with(".txt");
    source.contains('\n') || source.contains(['[', '{', '!', '$']) && !has_extension
}

fn soup_size(text: &str) -> Result<(u64, u64)> {
    let side = |text: &str| text.parse::<Int>().ok()?.to_u64().filter(|&side| side > 0);
    let sides = text.split_once(['x', 'X', '×']).and_then(|(width, height)| side(width).zip(side(height)));
    sides.ok_or_else(|| Error::invalid("a soup's size is written like soup:640x480"))
}
