//! From a path, a name or a stream of bytes to documents.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use super::{Document, Format, Text, Unread, apgcode, detect, raster};
use crate::error::{Error, ErrorKind, Result, excerpt};
use crate::geometry::Rect;
use crate::int::Int;
use crate::pattern::{Pattern, check_states, soup};
use crate::rule::{Rule, RuleFiles};
use crate::topology::Topology;
use crate::{limits, sys, text};

pub(super) const GZIP_MAGIC: &[u8] = &[0x1f, 0x8b];

/// Options for reading patterns.
///
/// Each way of reading gives a list that is never empty. It is longer than one only for text that holds several
/// boards in brackets.
#[derive(Clone, Debug)]
pub struct Reader {
    rule: Option<String>,
    clip: bool,
    folders: Vec<PathBuf>,
    pub(crate) memory: Option<usize>,
    pub(crate) seed: u64,
    pub(crate) density: f64,
}

impl Default for Reader {
    fn default() -> Self {
        Self { rule: None, clip: false, folders: Vec::new(), memory: None, seed: 0, density: 0.5 }
    }
}

impl Reader {
    /// The default options.
    pub fn new() -> Self {
        Self::default()
    }

    /// Replaces the input's rule. The input's grid stays, unless `rule` has a suffix such as `:T64,64`.
    pub fn rule(mut self, rule: impl Into<String>) -> Self {
        self.rule = Some(rule.into());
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
    /// [built-in pattern](Pattern::builtin), an apgcode, `soup:WxH`, or `hashsoup:SYMMETRY:TEXT`.
    pub fn load(&self, source: impl AsRef<Path>) -> Result<Vec<Document>> {
        let path = source.as_ref();
        let Some(name) = path.to_str().filter(|_| !path.exists() || path.is_dir()) else {
            return self.open(path);
        };
        let mut document = if let Some(size) = name.strip_prefix("soup:") {
            let (width, height) = soup_size(size)?;
            Document::new(
                Pattern::soup_within(width, height, self.seed, self.density, self.memory())?,
                Format::Rle,
            )
        } else if let Some(soup) = name.strip_prefix("hashsoup:") {
            let (symmetry, text) = soup
                .split_once(':')
                .ok_or_else(|| Error::invalid("a searched soup is written like hashsoup:C1:rpento17"))?;
            Document::new(Pattern::hashsoup(symmetry.parse()?, text), Format::Rle)
        } else if let Some(pattern) = Pattern::builtin(name) {
            Document::new(pattern, Format::Rle)
        } else if apgcode::is_apgcode(name) {
            apgcode::read(name, self)?
        } else {
            return self.open(path);
        };
        document.pattern.set_rule(self.choose_rule(None, None)?.0)?;
        self.finish(vec![document], None)
    }

    /// All but the cells of a soup, or of a PBM or `.npy` file, which is given too. It is `None` for any other input.
    pub(crate) fn load_outline(&self, path: &Path) -> Result<Option<(Document, Option<Unread>)>> {
        let reader = self.beside(path);
        let (outline, file) = if path.is_file() {
            // Another format may have the file of its rule inside it.
            let Ok((rule, _)) = reader.choose_rule(None, None) else { return Ok(None) };
            let Some(file) = Unread::open(File::open(path)?, rule)? else { return Ok(None) };
            (file.outline.clone(), Some(file))
        } else if let Some(size) =
            path.to_str().and_then(|name| name.strip_prefix("soup:")).filter(|_| !path.exists())
        {
            let (width, height) = soup_size(size)?;
            soup::check_density(self.density)?;
            let pattern = Pattern {
                rule: self.choose_rule(None, None)?.0,
                ..Pattern::blank_matrix(Rect::new(0, 0, width, height))
            };
            (Document::new(pattern, Format::Rle), None)
        } else {
            return Ok(None);
        };
        Ok(Some((reader.finish(vec![outline], None)?.remove(0), file)))
    }

    /// This reader, with the folder of the file at `path` among those of the rules.
    fn beside(&self, path: &Path) -> Self {
        self.clone().rules_folder(path.parent().map(Path::to_owned).unwrap_or_default())
    }

    /// Reads a rule, looking for its file in this reader's folders, and its grid if it has a suffix.
    pub fn parse_rule(&self, text: &str) -> Result<(Rule, Option<Topology>)> {
        Rule::parse_with_grid(text, &RuleFiles { embedded: None, folders: &self.folders })
    }

    /// Reads a file.
    pub fn open(&self, path: impl AsRef<Path>) -> Result<Vec<Document>> {
        let file = File::open(&path)?;
        let length = file.metadata().map_or(0, |metadata| metadata.len());
        self.beside(path.as_ref()).read_sized(file, length)
    }

    /// Reads to the end of `input`.
    pub fn read(&self, input: impl Read) -> Result<Vec<Document>> {
        self.read_sized(input, 0)
    }

    fn read_sized(&self, input: impl Read, length: u64) -> Result<Vec<Document>> {
        let (magic, input) = peek(input)?;
        if !magic.starts_with(GZIP_MAGIC) {
            return self.read_plain(&magic, input, length);
        }
        let inflate = || {
            let (magic, mut input) = peek(flate2::read::MultiGzDecoder::new(input))?;
            let documents = self.read_plain(&magic, &mut input, 0)?;
            // The checksum comes last, and a binary format stops reading before it.
            io::copy(&mut input.take(limits::TEXT_BYTES as u64), &mut io::sink())?;
            Ok(documents)
        };
        inflate().map_err(explain_gzip)
    }

    fn read_plain(&self, magic: &[u8], input: impl Read, length: u64) -> Result<Vec<Document>> {
        let input = &mut BufReader::with_capacity(64 << 10, input);
        if let Some(document) = raster::read(magic, input, self)? {
            return self.finish(vec![document], None);
        }
        let text = text::decode(self.read_text(input, length)?)?;
        // An editor may have given a plain bitmap a byte order mark or a blank line.
        let mut bitmap = text.trim_start().as_bytes();
        if bitmap.starts_with(b"P1")
            && let Some(document) = raster::read(bitmap, &mut bitmap, self)?
        {
            return self.finish(vec![document], None);
        }
        let documents = detect::read(Text { body: &text, first_line: 1 }, self)?;
        self.finish(documents, embedded_rules(&text))
    }

    fn read_text(&self, input: &mut impl BufRead, length: u64) -> Result<Vec<u8>> {
        let start = input.fill_buf()?;
        if start.contains(&0) && encoding_rs::Encoding::for_bom(start).is_none() {
            return Err(text::binary());
        }
        // The fixed allowance keeps a small limit on cells from refusing an ordinary file.
        let most = limits::TEXT_BYTES.min(self.memory().saturating_add(24 << 20));
        let mut bytes = Vec::new();
        let _ = bytes.try_reserve_exact(length.min(most as u64) as usize + 1);
        sys::prefer_huge_pages(bytes.spare_capacity_mut());
        input.take(most as u64 + 1).read_to_end(&mut bytes).map_err(|error| match error.kind() {
            io::ErrorKind::OutOfMemory => {
                Error::new(ErrorKind::OutOfMemory, "the system refused the memory for the input")
            }
            _ => error.into(),
        })?;
        match bytes.len() {
            len if len > limits::TEXT_BYTES => {
                Err(Error::too_large(format!("the text is over {} MiB", limits::TEXT_BYTES >> 20)))
            }
            len if len > most => Err(Error::over_memory("the input", self.memory())),
            _ => Ok(bytes),
        }
    }

    /// Applies what holds for every format.
    fn finish(&self, mut documents: Vec<Document>, embedded: Option<&str>) -> Result<Vec<Document>> {
        let grid = match &self.rule {
            Some(rule) if rule.contains(':') => {
                Rule::parse_with_grid(rule, &RuleFiles { embedded, folders: &self.folders })?.1
            }
            _ => None,
        };
        for Document { pattern, warnings, .. } in &mut documents {
            check_states(&pattern.cells, &pattern.rule)?;
            if grid.is_none() {
                let lost = pattern.grid.clip(&mut pattern.cells)?;
                if lost > 0 {
                    warnings.push(format!(
                        "{lost} of the cells lie outside the grid {}, and are dropped",
                        pattern.topology()
                    ));
                }
            }
            match grid {
                Some(grid) if self.clip => _ = pattern.clip_to_topology(grid)?,
                Some(grid) => pattern.set_topology(grid).map_err(|error| match error.kind() {
                    ErrorKind::Invalid => Error::invalid(format!(
                        "{error}; use a larger grid, or cut them off with the command's --clip"
                    )),
                    _ => error,
                })?,
                None => {}
            }
        }
        Ok(documents)
    }

    pub(crate) fn memory(&self) -> usize {
        self.memory.unwrap_or_else(sys::default_memory_limit)
    }

    /// The rule to use, given what the input states, and the input's own grid.
    pub(super) fn choose_rule(
        &self,
        stated: Option<(usize, &str)>,
        embedded: Option<&str>,
    ) -> Result<(Rule, Topology)> {
        let files = RuleFiles { embedded, folders: &self.folders };
        let own = match stated.filter(|(_, text)| !text.trim().is_empty()) {
            Some((line, text)) => Rule::parse_with_grid(text, &files).map_err(|error| error.on_line(line)),
            None => Ok((Rule::LIFE, None)),
        };
        let Some(replacement) = &self.rule else {
            return own.map(|(rule, grid)| (rule, grid.unwrap_or(Topology::INFINITE)));
        };
        let (rule, new_grid) = Rule::parse_with_grid(replacement, &files)?;
        // A rule that is being replaced need not be one that we know.
        let grid = match (own, stated.and_then(|(_, text)| text.split_once(':'))) {
            (Ok((_, grid)), _) => grid,
            (Err(_), Some((_, suffix))) if new_grid.is_none() => Some(suffix.parse()?),
            (Err(_), _) => None,
        };
        Ok((rule, grid.unwrap_or(Topology::INFINITE)))
    }
}

/// The rule files that follow a pattern.
pub(super) fn embedded_rules(text: &str) -> Option<&str> {
    let starts_a_line = |&at: &usize| text[..at].trim_end_matches([' ', '\t']).ends_with(['\n', '!']);
    memchr::memmem::find_iter(text.as_bytes(), "@RULE").find(starts_a_line).map(|at| &text[at..])
}

fn soup_size(text: &str) -> Result<(u64, u64)> {
    let side = |text: &str| text.parse::<Int>().ok()?.to_u64().filter(|&side| side > 0);
    let sides = text.split_once(['x', 'X', '×']).and_then(|(width, height)| side(width).zip(side(height)));
    sides.ok_or_else(|| Error::invalid("a soup's size is written like soup:640x480"))
}

pub(super) fn explain_gzip(error: Error) -> Error {
    match error.io_error().map(io::Error::kind) {
        Some(io::ErrorKind::UnexpectedEof) => Error::invalid("the gzip data ends early"),
        Some(io::ErrorKind::InvalidInput | io::ErrorKind::InvalidData) => {
            Error::invalid(format!("bad gzip data: {error}"))
        }
        _ => error,
    }
}

/// The first few bytes, and the whole input again.
pub(super) fn peek(mut input: impl Read) -> Result<(Vec<u8>, impl Read)> {
    let mut magic = Vec::new();
    input.by_ref().take(16).read_to_end(&mut magic)?;
    Ok((magic.clone(), io::Cursor::new(magic).chain(input)))
}

/// Reads a whole number of any size, as a file writes it.
pub(super) fn integer(text: &str) -> Result<Int> {
    if let Ok(small) = text.parse::<i64>() {
        return Ok(small.into());
    }
    if !text.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b',' | b'-' | b'+')) {
        return Err(Error::invalid(format!("'{}' is not a whole number", excerpt(text))));
    }
    Int::parse_up_to(text, limits::DIGITS_IN_A_FILE)
}
