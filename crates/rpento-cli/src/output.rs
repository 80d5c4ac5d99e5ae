//! Where the results of `rpento run` go.

use std::fs::File;
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

use rpento::format::{Document, Format, OutputFile, Stack, Writer};
use rpento::large::LargeBoard;
use rpento::{Pattern, Topology, Universe};

use crate::arguments::Run;
use crate::failure::{Failure, Outcome, tell};
use crate::partial::{self, Partials};
use crate::signals::{self, Interruptible};
use crate::{input, overwriting, summary};

pub struct Output<'a> {
    arguments: &'a Run,
    path: Option<&'a Path>,
    /// One for each document. There are none if only summaries are wanted.
    writers: Vec<Writer>,
    /// With an array of several boards to write, those so far. Its header needs their number.
    stack: Option<Stack<File>>,
    /// The results for the file, which is written once they are all there.
    results: Vec<Pattern>,
    has_printed: bool,
    /// What stopped runs have left for the same file.
    pub partials: Partials,
    quiet: bool,
}

impl<'a> Output<'a> {
    /// Finds any reason why the result could not be written, before the time is spent on it.
    pub fn new(arguments: &'a Run, documents: &[Document], quiet: bool) -> Outcome<Self> {
        let path = arguments.output_file();
        let mut output = Self {
            arguments,
            path,
            writers: Vec::new(),
            stack: None,
            results: Vec::new(),
            has_printed: false,
            partials: Partials::default(),
            quiet,
        };
        if arguments.json && path.is_none() {
            if arguments.writing.to.is_some() || arguments.output.is_some() {
                return Err(Failure::usage(
                    "--json prints a summary instead of the pattern; add -o FILE to get both",
                ));
            }
            return Ok(output);
        }
        output.writers = documents
            .iter()
            .map(|document| {
                Ok(choose_writer(arguments, path, document)?
                    .cxrle(!arguments.writing.no_cxrle)
                    .force(arguments.reading.force))
            })
            .collect::<Outcome<_>>()?;
        let (writer, Document { pattern, format: source, .. }) = (&output.writers[0], &documents[0]);
        let format = writer.format();

        if format.is_matrix()
            && input::is_soup(arguments.input.as_deref())
            && pattern.topology() == Topology::INFINITE
            && arguments.reading.edges.is_none()
        {
            return Err(Failure::usage(
                "a soup lies on the infinite plane; to write it as a matrix, add --edges dead, wrap or none",
            ));
        }
        if documents.len() > 1
            && !matches!(format, Format::Json | Format::Npy)
            && (path.is_some() || writer.is_binary())
        {
            return Err(Failure::usage(format!(
                "the input has {} boards, and only json and npy can hold more than one",
                documents.len()
            )));
        }
        if path.is_none() && writer.is_binary() && io::stdout().is_terminal() {
            return Err(Failure::usage(format!(
                "{format} is binary; write it to a file with -o, or choose text with --to"
            )));
        }
        let mut result = pattern.clone();
        result.set_generation(arguments.target(pattern.generation())?);
        writer.check(&result)?;
        let has_frames = arguments.every.is_some();
        if format == Format::Npy && (has_frames || Stack::<File>::is_needed_for(documents)) {
            if pattern.topology().width().and(pattern.topology().height()).is_none() {
                return Err(Failure::usage(
                    "an array of boards needs a finite grid; add --edges dead or wrap",
                ));
            }
            let folder = arguments.output_folder();
            let scratch = folder.map_or_else(tempfile::tempfile, tempfile::tempfile_in)?;
            output.stack = Some(Stack::new(scratch, documents, has_frames));
        } else if has_frames && path.is_some() && !arguments.json {
            return Err(Failure::usage(
                "--every with -o needs a .npy file, or --json for the summaries on the way",
            ));
        }
        if let Some(path) = path.filter(|path| path.is_dir() || !OutputFile::is_stream(path)) {
            let input = arguments.input.as_deref();
            overwriting::check_input(path, input, &arguments.reading, &documents[0], writer)?;
            OutputFile::create(path).map_err(|error| Failure::from(error).about(path.display()))?;
            output.partials = Partials::beside(path, input);
        }
        let is_two_state = matches!(format, Format::Cells | Format::Life106 | Format::Pbm);
        if is_two_state && pattern.rule().states() > 2 && !quiet {
            tell(format_args!("warning: {format} holds two states, so a result with more will be refused"));
        }
        // Someone who keeps boards in a format with no rule is used to giving the rule again.
        if (source.holds_rule() || format.holds_rule())
            && !quiet
            && let Some(omission) = writer.omission(pattern)
        {
            tell(format_args!("warning: {omission}"));
        }
        Ok(output)
    }

    /// Finds the partial results that the run has now passed, if it has just this `pattern`.
    pub fn look_for_partials(&mut self, pattern: &Pattern) {
        if let ([writer], None) = (&self.writers[..], &self.stack) {
            self.partials.look(pattern.generation(), |out| writer.write(pattern, out));
        }
    }

    /// The same for a `board`. A team would have to read each file together, and leaves them all alone.
    pub fn look_for_large_partials(&mut self, board: &LargeBoard<'_>) {
        if let ([writer], false) = (&self.writers[..], self.arguments.mpi) {
            self.partials.look(board.generation(), |out| board.write(writer, out));
        }
    }

    /// Shows a state of document number `index` on the way. It is complete unless the run was stopped there.
    pub fn show(&mut self, index: usize, pattern: &Pattern, is_complete: bool) -> Outcome {
        if self.arguments.json {
            summary::print(&summary::of(pattern, is_complete), pattern, self.arguments.cells)?;
        }
        match (&mut self.stack, self.writers.get(index)) {
            (Some(stack), _) => stack.push(pattern)?,
            (None, Some(writer)) if self.path.is_none() => {
                let mut out = Interruptible::new(io::stdout().lock());
                if std::mem::replace(&mut self.has_printed, true)
                    && matches!(writer.format(), Format::Csv | Format::Cells)
                {
                    writeln!(out)?;
                }
                writer.write(pattern, out)?;
            }
            _ => {}
        }
        Ok(())
    }

    /// As [`Self::show`], if a summary is enough and the cells are on a GPU, where they then stay. Says whether it did.
    pub fn show_counts(&self, universe: &mut Universe, is_last: bool) -> Outcome<bool> {
        let is_written = self.stack.is_some() || is_last && self.path.is_some();
        let is_enough = self.arguments.json && !self.arguments.cells && !is_written;
        let Some(header) = universe.header_if_on_a_gpu().filter(|_| is_enough) else { return Ok(false) };
        let summary = summary::of_counted(&header, universe.population()?, universe.bounding_box()?, true);
        summary::print(&summary, &header, false).map(|()| true)
    }

    /// Takes the last state of the next document.
    pub fn keep(&mut self, pattern: Pattern) {
        // A picture that is printed is for people to look at.
        if !self.quiet
            && let Some(writer) = self.writers.first()
            && (self.path.is_some() || writer.format() != Format::Cells)
            && let Some(trouble) = writer.trouble_in_golly(&pattern)
        {
            tell(format_args!("warning: {trouble}"));
        }
        self.results.extend(self.path.map(|_| pattern));
    }

    pub fn last_result(&self) -> Option<&Pattern> {
        self.results.last()
    }

    /// Writes the file, if one is wanted, and gives its name. That of an unfinished run is never the one asked for.
    pub fn finish(mut self, is_complete: bool) -> Outcome<Option<PathBuf>> {
        let Some(output) = self.path else {
            return self.write_all(&mut io::stdout().lock(), is_complete).map(|()| None);
        };
        let path = self.final_name(output, is_complete);
        write_file(&path, |file| self.write_all(file, is_complete))?;
        self.partials.remove_stale(output, &path);
        Ok(Some(path))
    }

    fn final_name(&self, output: &Path, is_complete: bool) -> PathBuf {
        if is_complete || OutputFile::is_stream(output) {
            return output.to_owned();
        }
        self.partials.free_name(output, self.arguments.reading.force)
    }

    /// As [`Self::new`], for a board that is never whole in memory.
    pub fn for_large(arguments: &'a Run, board: &LargeBoard<'_>, quiet: bool) -> Outcome<Self> {
        if arguments.every.is_some() && !arguments.json {
            return Err(Failure::usage(
                "on a board that is never whole in memory, --every gives summaries; add --json",
            ));
        }
        let mut output = Self::new(arguments, std::slice::from_ref(board.outline()), quiet)?;
        if output.stack.take().is_some() {
            return Err(Failure::usage(
                "a board that is never whole in memory cannot be stacked in a .npy file; write a .pbm",
            ));
        }
        output
            .writers
            .iter()
            .try_for_each(|writer| board.check_output(writer, output.path))
            .map_err(|error| Failure::usage(error).and("choose one with -o"))?;
        Ok(output)
    }

    /// As [`Self::finish`].
    pub fn finish_large(self, board: &LargeBoard<'_>, is_complete: bool) -> Outcome<Option<PathBuf>> {
        let path = self.path.map(|path| self.final_name(path, is_complete));
        match (self.writers.first(), &path) {
            (None, _) => {}
            (Some(writer), None) => board.write(writer, Interruptible::new(io::stdout().lock()))?,
            (Some(writer), Some(path)) if self.arguments.mpi => {
                board.save(writer, path).map_err(|error| Failure::from(error).about(path.display()))?
            }
            (Some(writer), Some(path)) => {
                write_file(path, |file| Ok(board.write(writer, Interruptible::new(file))?))?
            }
        }
        if let Some((output, path)) = self.path.zip(path.as_deref()) {
            self.partials.remove_stale(output, path);
        }
        Ok(path)
    }

    fn write_all(&mut self, out: &mut impl Write, is_complete: bool) -> Outcome {
        let out = &mut Interruptible::new(out);
        if let Some(stack) = self.stack.take() {
            return Ok(stack.write(is_complete, out)?);
        }
        // One board to a line would not be JSON.
        let is_list = self.results.len() > 1 && self.path.is_some_and(|path| Writer::for_path(path).is_ok());
        for (index, (pattern, writer)) in self.results.iter().zip(&self.writers).enumerate() {
            out.write_all(if !is_list {
                b""
            } else if index == 0 {
                b"["
            } else {
                b","
            })?;
            writer.write(pattern, &mut *out)?;
        }
        Ok(out.write_all(if is_list { b"]\n" } else { b"" })?)
    }
}

/// Puts what `write` writes at `path`, once it has all succeeded.
pub fn write_file(path: &Path, write: impl FnOnce(&mut OutputFile) -> Outcome) -> Outcome {
    let attempt = || -> Outcome {
        // To open a named pipe is to wait for its reader.
        let mut file = if OutputFile::is_stream(path) && signals::exit_status() == 0 {
            signals::ending_the_program(|| OutputFile::create(path))??
        } else {
            OutputFile::create(path)?
        };
        write(&mut file)?;
        Ok(file.commit()?)
    };
    attempt().map_err(|failure| failure.about(path.display()))
}

fn choose_writer(arguments: &Run, path: Option<&Path>, document: &Document) -> Outcome<Writer> {
    let like_the_input = Writer::like(document);
    let Some(path) = path.filter(|_| arguments.writing.to.is_none()) else {
        return Ok(arguments.writing.to.map_or(like_the_input, Writer::new));
    };
    let extension =
        |path: &Path| path.extension().map(|extension| extension.to_string_lossy().to_lowercase());
    let is_like_the_input =
        arguments.input.as_deref().is_some_and(|input| extension(input) == extension(path));
    match Writer::for_path(path) {
        // A .json file must be JSON, whatever brackets came in.
        Ok(writer)
            if is_like_the_input
                && writer.format() == like_the_input.format()
                && writer.format() != Format::Json =>
        {
            Ok(like_the_input)
        }
        Ok(writer) => Ok(writer),
        Err(_) if is_like_the_input && document.format == Format::Image => Err(Failure::usage(
            "an image is read but not written; `rpento render` draws one, and .pbm holds a board",
        )
        .about(path.display())),
        Err(_) if is_like_the_input || matches!(extension(path).as_deref(), None | Some("txt")) => {
            Ok(like_the_input)
        }
        Err(error) => Err(Failure::usage(error).about(path.display()).and("or name one with --to")),
    }
}

/// Whether the result, or that of a stopped run, could be written over `other`.
pub fn could_replace(output: &Path, other: &Path) -> bool {
    // Some file systems ignore case.
    let place = |path: &Path| OutputFile::target(path).into_os_string().to_ascii_lowercase();
    [output, &partial::name(output, 1)].into_iter().any(|path| place(path) == place(other))
}

/// Waits until a file that has been written would outlast a power cut.
pub fn sync(path: &Path) -> io::Result<()> {
    if path.is_file() && !OutputFile::is_stream(path) {
        File::options().write(true).open(path)?.sync_all()?;
        // Not every system lets a folder be opened.
        let _ = OutputFile::target(path).parent().map(|folder| File::open(folder)?.sync_all());
    }
    Ok(())
}
