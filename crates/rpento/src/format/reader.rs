//! From a path, a name or a stream of bytes to documents.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use super::archive::{self, Archive};
use super::common::{Context, Document, Format, Packer, StateSymbols, Text, is_white_alive};
use super::rule_files::{EmbeddedRule, RuleFiles};
use super::{CHECKPOINT_TITLE, Input, Unread, clean, detect, hashsoup, pgm, png, raster, rle, state_picture};
use crate::basics::{Error, ErrorKind, Int, Loss, Rect, Result, Topology, limits};
use crate::driver::Stop;
use crate::pattern::tree::SetOperation;
use crate::pattern::{Cells, Pattern, check_states, soup};
use crate::rule::Rule;
use crate::sys;

/// Options for reading patterns.
///
/// Each way of reading gives a list that is never empty. It is longer than one only for text that holds several
/// boards in brackets or several summaries, and for a `.npy` array of more than two dimensions.
#[derive(Clone, Debug)]
pub struct Reader {
    rule: Option<String>,
    parsed_rule: Option<Rule>,
    symbols: Option<StateSymbols>,
    default_rule: Rule,
    clip: bool,
    force: bool,
    alive: Option<String>,
    member: Option<String>,
    has_coordinates: bool,
    keeps_arrays_whole: bool,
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
            parsed_rule: None,
            symbols: None,
            default_rule: Rule::LIFE,
            clip: false,
            force: false,
            alive: None,
            member: None,
            has_coordinates: false,
            keeps_arrays_whole: false,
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
        (self.rule, self.parsed_rule) = (Some(rule.into()), None);
        self
    }

    /// As [`Self::rule`], for a rule that has been read or made already.
    pub fn under(mut self, rule: Rule) -> Self {
        (self.rule, self.parsed_rule) = (None, Some(rule));
        self
    }

    /// The rule of an input that states none, which is the one that was asked for if any was.
    pub fn rule_if_unstated(&self) -> Result<Rule> {
        Ok(self.context(&[])?.rule())
    }

    /// Reads a picture in these `symbols`. Other formats are read as usual.
    pub fn symbols(mut self, symbols: StateSymbols) -> Self {
        self.symbols = Some(symbols);
        self
    }

    /// The rule of an input that states none, such as an apgcode or a matrix. The default is Life.
    pub fn default_rule(mut self, rule: Rule) -> Self {
        self.default_rule = rule;
        self
    }

    /// Lets the input's grid, or one given to [`Self::rule`], cut off live cells. That is otherwise an error.
    pub fn clip(mut self, clip: bool) -> Self {
        self.clip = clip;
        self
    }

    /// Allows every other [`Loss`], such as that of a file that is cut short. Each becomes a warning.
    ///
    /// ```
    /// use rpento::Loss;
    /// use rpento::format::Reader;
    ///
    /// let half_a_glider = "x = 3, y = 3\nbo$2bo$";
    /// assert_eq!(Reader::new().load(half_a_glider).unwrap_err().loss(), Some(Loss::CutShort));
    /// assert_eq!(Reader::new().force(true).load(half_a_glider)?[0].pattern.population(), 2);
    /// # Ok::<(), rpento::Error>(())
    /// ```
    pub fn force(mut self, force: bool) -> Self {
        self.force = force;
        self
    }

    /// Says what is alive: `black` or `white` in an image, or a character in a picture.
    pub fn alive(mut self, what: impl Into<String>) -> Self {
        self.alive = Some(what.into());
        self
    }

    /// Names the pattern to take from a zip file that holds several.
    pub fn member(mut self, name: impl Into<String>) -> Self {
        self.member = Some(name.into());
        self
    }

    /// Reads two columns, or a list of pairs, as the x and y of live cells.
    pub fn coordinates(mut self, has_coordinates: bool) -> Self {
        self.has_coordinates = has_coordinates;
        self
    }

    /// Lets a `.npy` array of many boards be one document, which takes far less time and memory than one for each. Its
    /// pattern is the first board, and [`Document::board`] gives the others.
    pub fn whole_arrays(mut self, are_kept_whole: bool) -> Self {
        self.keeps_arrays_whole = are_kept_whole;
        self
    }

    /// Adds a folder of `.rule` files. A rule is looked for inside the pattern, in these folders, beside the
    /// pattern's file, and in an installed Golly, in that order.
    pub fn rules_folder(mut self, folder: impl Into<PathBuf>) -> Self {
        self.folders.push(folder.into());
        self
    }

    /// From now on, finds `rule` by its name, wherever its file came from.
    pub fn remember(&mut self, rule: &Rule) {
        if let Some(text) = rule.own_file() {
            self.remembered.retain(|(name, _)| *name != rule.to_string());
            self.remembered.push((rule.to_string(), text.to_owned()));
        }
    }

    /// Reads a `.rule` file. It gives `None` for anything else, such as a pattern that has its rule inside.
    pub fn read_rule(&self, bytes: &[u8]) -> Result<Option<Rule>> {
        let text = clean::to_text(bytes[..bytes.len().min(limits::RULE_FILE_BYTES + 1)].to_vec());
        let Some(text) =
            text.ok().map(|(text, _)| text).filter(|text| text.trim_start().starts_with("@RULE"))
        else {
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
    /// [built-in pattern](Pattern::builtin), an apgcode, `soup:WxH`, `hashsoup:[RULE:]SYMMETRY:TEXT`, or a pattern's own text.
    pub fn load(&self, source: impl AsRef<Path>) -> Result<Vec<Document>> {
        self.read_input(Input::from_string(&source))
    }

    /// Reads an input of any kind.
    pub fn read_input(&self, input: Input<'_>) -> Result<Vec<Document>> {
        let pattern = match input {
            Input::StandardInput => return self.read(io::stdin().lock()),
            Input::File(path) => return self.open(path),
            Input::Contents(bytes) => return self.read(bytes).map_err(|error| suggest_a_name(bytes, error)),
            Input::Builtin(name) => {
                let pattern = Pattern::builtin(name)
                    .ok_or_else(|| Error::invalid("there is no such built-in pattern"))?;
                Pattern { rule: self.default_rule.clone(), ..pattern }
            }
            Input::Soup(size) => {
                let (width, height) = soup_size(size)?;
                Pattern::soup_within(width, height, self.seed, self.density, self.memory())?
            }
            Input::Hashsoup(soup) => hashsoup::read(soup, &self.context(&[])?)?,
        };
        Ok(vec![self.convert(pattern)?])
    }

    /// Gives a pattern that is already in memory this reader's [rule](Self::rule), as if it had just been read.
    ///
    /// ```
    /// use rpento::Pattern;
    /// use rpento::format::Reader;
    ///
    /// let marked: Pattern = "x = 4, y = 1, rule = LifeHistory\nABCD!".parse()?;
    /// let plain = Reader::new().rule("Life").convert(marked)?;
    /// assert_eq!(plain.pattern, "obo!".parse()?);
    /// # Ok::<(), rpento::Error>(())
    /// ```
    pub fn convert(&self, pattern: Pattern) -> Result<Document> {
        self.settle(self.finish(Document::new(pattern, Format::Rle), &self.context(&[])?)?)
    }

    /// All but the cells of a soup, or of a PBM or `.npy` file, which is given too. It is `None` for any other input.
    ///
    /// With a `scratch_folder` it also takes a table that may not fit in memory. That is read to its end and copied
    /// there, since nothing else gives its height.
    pub(crate) fn load_outline(
        &self,
        input: Input<'_>,
        scratch_folder: Option<&Path>,
    ) -> Result<Option<(Document, Option<Unread>)>> {
        if let Input::File(path) = input
            && path.is_file()
            && self.alive.is_none()
            && self.symbols.is_none()
            && !self.has_coordinates
        {
            let reader = self.beside(path);
            // The rule is left until the format is known, since another format may have its file inside.
            let mut file = Unread::open(File::open(path)?, || Ok(reader.context(&[])?.rule()))?;
            if file.is_none()
                && let (Some(folder), Ok(context)) = (scratch_folder, reader.context(&[]))
            {
                file = Unread::copy_table(File::open(path)?, &context, self.most_text(), folder)?;
            }
            let Some(mut file) = file else { return Ok(None) };
            file.is_forced = self.force;
            let outline = self.settle(reader.finish(file.outline.clone(), &reader.context(&[])?)?)?;
            return Ok(Some((outline, Some(file))));
        }
        let Input::Soup(size) = input else { return Ok(None) };
        let (width, height) = soup_size(size)?;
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
        let documents = if magic.starts_with(archive::MAGIC) {
            self.read_archive(self.read_bytes(&mut input, length)?)
        } else {
            self.read_file(&mut input, length)
        };
        documents?.into_iter().map(|document| self.settle(document)).collect()
    }

    fn settle(&self, mut document: Document) -> Result<Document> {
        document.settle_losses(self.force)?;
        Ok(document)
    }

    fn read_archive(&self, bytes: Vec<u8>) -> Result<Vec<Document>> {
        // A workbook is a zip file too.
        if infer::get(&bytes).is_some_and(|kind| kind.extension() != "zip") {
            return Err(clean::binary(&bytes));
        }
        let room = self.most_text().checked_sub(bytes.len()).ok_or_else(|| self.too_long())?;
        // A member is copied as it is read.
        let mut archive = Archive::new(bytes, room / 2)?;
        let mut read = || {
            let (name, mut reader) = (archive.choose(self.member.as_deref())?, self.clone());
            for (rule, file) in archive.rules()? {
                reader.remembered.insert(0, (rule, clean::to_text(file)?.0));
            }
            let bytes = archive.unpack(&name)?;
            let mut documents =
                reader.read_file(&mut &bytes[..], bytes.len() as u64).map_err(|error| error.about(name))?;
            documents[0].has_surroundings = true;
            Ok(documents)
        };
        read().map_err(|error| archive.list_members(error))
    }

    fn read_file(&self, input: &mut dyn Read, length: u64) -> Result<Vec<Document>> {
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
            if self.symbols.is_some() {
                return Err(self.too_long());
            }
            return Ok(vec![self.read_long_text(&mut io::Cursor::new(bytes).chain(input))?]);
        }
        if may_be_an_image && let Some(image) = self.read_image(&bytes)? {
            return Ok(vec![image]);
        }
        let (text, is_damaged) = clean::to_text(bytes)?;
        if is_damaged { self.read_damaged_text(&text) } else { self.read_text(&text) }
    }

    /// Reads a `text` in which some bytes were not UTF-8. Those may be in comments and in prose, but not among cells.
    fn read_damaged_text(&self, text: &str) -> Result<Vec<Document>> {
        let lines = || clean::damaged_lines(Text::new(text));
        let refusal = |line| match clean::refuse_noise(text) {
            Ok(()) => Error::invalid("this is not valid UTF-8; save the file in that encoding").on_line(line),
            Err(binary) => binary,
        };
        let mut outside_comments = lines().filter(|(_, line)| !line.trim_start().starts_with(['#', '!']));
        if let Some((number, _)) = outside_comments
            .clone()
            .find(|(_, line)| !line.contains(|c: char| c.is_alphabetic() && !"OX".contains(c)))
        {
            return Err(refusal(number));
        }
        let mut documents = self
            .read_text(text)
            .map_err(|error| outside_comments.next().map_or(error, |(line, _)| refusal(line)))?;
        if let Some((number, _)) =
            lines().find(|(number, _)| documents[0].losses.iter().any(|(_, line, _)| *line == Some(*number)))
        {
            return Err(refusal(number));
        }
        let first = lines().next().map_or(1, |(number, _)| number);
        documents[0].warn(first, "some of the text around the cells is not valid UTF-8, and is lost");
        documents[0].has_surroundings = true;
        Ok(documents)
    }

    fn read_text(&self, text: &str) -> Result<Vec<Document>> {
        let Some(symbols) = &self.symbols else { return self.detect_and_read(text) };
        let in_symbols = self
            .context(&[])
            .and_then(|context| self.finish(state_picture::read(text, symbols, &context)?, &context));
        in_symbols.map(|document| vec![document]).or_else(|fault| match self.detect_and_read(text) {
            // The symbols may be meant only for the output, but a picture in others would be a guess.
            Ok(documents) if documents[0].format != Format::Cells => Ok(documents),
            Err(other) if !symbols.make_up_most_of(text) => Err(other),
            _ => Err(fault),
        })
    }

    fn detect_and_read(&self, text: &str) -> Result<Vec<Document>> {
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
        detect::read(Text::new(text), &|embedded, parse| {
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
        let mut table =
            detect::open_table(input, self.most_text(), &context)?.ok_or_else(|| self.too_long())?;
        let mut packer = Packer::for_input(&context, Some(table.width()))?;
        while table.read_block(&mut packer)? {}
        self.finish(Document { symbols: packer.symbols(), ..table.finish(packer.into_pattern()?)? }, &context)
    }

    fn too_long(&self) -> Error {
        match self.most_text() {
            limits::TEXT_BYTES => {
                Error::too_large(format!("the input is over {} MiB", limits::TEXT_BYTES >> 20))
            }
            _ => Error::over_memory("the input", self.memory()),
        }
    }

    /// Reads to the end, or to one byte more than [`Self::most_text`].
    fn read_bytes(&self, input: &mut impl Read, length: u64) -> Result<Vec<u8>> {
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
        let (new_rule, new_grid) =
            self.rule.as_ref().map(|text| files.parse_with_grid(text)).transpose()?.unzip();
        Ok(Context {
            files,
            new_rule: new_rule.or_else(|| self.parsed_rule.clone()),
            default_rule: self.default_rule.clone(),
            new_grid: new_grid.flatten(),
            memory: self.memory(),
            alive: self.alive.as_deref(),
            has_coordinates: self.has_coordinates,
            keeps_arrays_whole: self.keeps_arrays_whole,
        })
    }

    /// Applies what holds for every format: the rule and the grid that were asked for, and what is alive.
    fn finish(&self, mut document: Document, context: &Context<'_>) -> Result<Document> {
        let (format, stop) = (document.format, Stop::default());
        if format.is_matrix() && self.has_coordinates {
            return Err(Error::invalid(
                "coordinates are read from two columns of text, or from a list of pairs",
            ));
        } else if format == Format::Pbm && is_white_alive(context)? == Some(true) {
            let Pattern { cells, .. } = &document.pattern;
            let inverse = cells.to_tree(stop)?.combine_with_rect(
                &document.pattern.matrix_rect(),
                1,
                SetOperation::Xor,
                stop,
            )?;
            document.pattern.cells = Cells::Tree(inverse);
        } else if matches!(format, Format::Json | Format::Npy)
            && document.symbols.is_none()
            && context.alive == Some("0")
        {
            return Err(Error::invalid("in a matrix of numbers, 0 is always dead"));
        }
        if format.is_matrix()
            && document.pattern.comments.first().is_some_and(|line| line.starts_with(CHECKPOINT_TITLE))
        {
            document.pattern.comments.clear();
            document.has_surroundings = true;
            if context.new_rule.is_none() {
                document.lose(
                    Loss::Skipped,
                    None,
                    "this is a checkpoint, whose rule and edges have to be given again",
                );
            }
        }
        // These are read but not written, and each has more than its cells: colours, tags, an order.
        document.has_surroundings |=
            matches!(format, Format::Image | Format::Mcell | Format::Coordinates | Format::Summary);

        if let Some(rule) = &context.new_rule {
            if document.pattern.rule.base().is_some() && rule.states() == 2 {
                let boundary = document.pattern.boundary_cells(stop)?;
                if boundary > 0 {
                    let cause = format!(
                        "{boundary} of the cells are a boundary, which {rule} lacks, so what touches them would evolve differently"
                    );
                    document.lose(Loss::Meaning, None, cause);
                }
                document.pattern = document.pattern.without_marks(rule.clone(), stop)?;
                document.has_surroundings = true;
            }
            document.pattern.rule = rule.clone();
        }
        let pattern = &mut document.pattern;
        check_states(&pattern.cells, &pattern.rule)?;
        let lost = match context.new_grid {
            Some(grid) => pattern.clip_to_topology(grid)?,
            None => pattern.grid.clip(&mut pattern.cells)?,
        };
        if lost > 0 && !self.clip {
            let cause = format!("{lost} of the live cells lie outside the grid {}", pattern.topology());
            return Err(Error::refusing(Loss::OutsideTheGrid, cause));
        }
        Ok(document)
    }

    pub(crate) fn memory(&self) -> usize {
        self.memory.unwrap_or_else(sys::default_memory_limit)
    }
}

/// Adds to the `error` of some `bytes` that are no pattern, if they are nearly the name of one.
fn suggest_a_name(bytes: &[u8], error: Error) -> Error {
    let word = str::from_utf8(bytes.trim_ascii()).ok().filter(|word| word.len() < 64);
    match word.and_then(Pattern::nearest_builtin_name) {
        Some(name) => error.and(format_args!("did you mean {name}?")),
        None => error,
    }
}

fn soup_size(text: &str) -> Result<(u64, u64)> {
    let side = |text: &str| text.parse::<Int>().ok()?.to_u64().filter(|&side| side > 0);
    let sides = text.split_once(['x', 'X', '×']).and_then(|(width, height)| side(width).zip(side(height)));
    sides.ok_or_else(|| Error::invalid("a soup's size is written like soup:640x480"))
}
