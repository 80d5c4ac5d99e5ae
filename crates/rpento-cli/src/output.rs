//! Where the results of `rpento run` go.

use std::fs::File;
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

use rpento::format::{CellList, Document, Format, Input, NpyStack, OutputFile, Summary, Writer};
use rpento::large::LargeBoard;
use rpento::{Pattern, Rect, Topology, Universe};

use crate::arguments::Run;
use crate::batches::Results;
use crate::failure::{Failure, Outcome, tell};
use crate::job::Board;
use crate::overwriting;
use crate::partial::{self, Partials};
use crate::print::{self, Joined};
use crate::signals::{self, Interruptible};

/// It is chosen once, before the run. Then it is shown each frame, and is given each board at its end.
pub struct Output<'a> {
    arguments: &'a Run,
    path: Option<&'a Path>,
    /// One for each document. There are none if only summaries are wanted.
    writers: Vec<Writer>,
    /// How many boards there are, and how many of those are finished.
    boards: usize,
    pub finished: usize,
    /// With an array of several boards to write, those so far. Its header needs their number.
    stack: Option<NpyStack<File>>,
    /// With a list of boards to write to the file, those before the last.
    listed: Vec<Pattern>,
    has_printed: bool,
    /// What stopped runs have left for the same file.
    pub partials: Partials,
    /// Whether this is the one rank that prints.
    pub is_leader: bool,
    quiet: bool,
}

impl<'a> Output<'a> {
    /// Finds any reason why the result could not be written, before the time is spent on it.
    /// A `large` board has its outline as the one document.
    pub fn new(
        arguments: &'a Run,
        documents: &[Document],
        large: Option<&LargeBoard<'_>>,
        quiet: bool,
    ) -> Outcome<Self> {
        if large.is_some() && arguments.every.is_some() && !arguments.json {
            return Err(Failure::usage(
                "on a board that is never whole in memory, --every gives summaries; add --json",
            ));
        }
        let path = arguments.output_file();
        let mut output = Self {
            arguments,
            path,
            writers: Vec::new(),
            boards: documents.iter().map(Document::board_count).sum(),
            finished: 0,
            stack: None,
            listed: Vec::new(),
            has_printed: false,
            partials: Partials::default(),
            is_leader: true,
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
            && matches!(arguments.input(), Input::Soup(_))
            && pattern.topology() == Topology::INFINITE
            && arguments.reading.edges.is_none()
        {
            return Err(Failure::usage(
                "a soup lies on the infinite plane; to write it as a matrix, add --edges dead, wrap or none",
            ));
        }
        if output.boards > 1
            && !matches!(format, Format::Json | Format::Npy)
            && (path.is_some() || writer.is_binary())
        {
            return Err(Failure::usage(format!(
                "the input has {} boards, and only json and npy can hold more than one",
                output.boards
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
        if let Some(board) = large {
            board
                .check_output(writer, path)
                .map_err(|error| Failure::usage(error).and("choose one with -o"))?;
        }
        let has_frames = arguments.every.is_some();
        if format == Format::Npy && (has_frames || NpyStack::<File>::is_needed_for(documents)) {
            if large.is_some() {
                return Err(Failure::usage(
                    "a board that is never whole in memory cannot be stacked in a .npy file; write a .pbm",
                ));
            } else if pattern.topology().width().and(pattern.topology().height()).is_none() {
                return Err(Failure::usage(
                    "an array of boards needs a finite grid; add --edges dead or wrap",
                ));
            }
            let folder = arguments.output_folder();
            let scratch = folder.map_or_else(tempfile::tempfile, tempfile::tempfile_in)?;
            output.stack = Some(NpyStack::new(scratch, documents, has_frames));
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
        if pattern.rule().states() > writer.most_states() && !quiet {
            let most = writer.most_states();
            let most = if most == 2 { "two".into() } else { most.to_string() };
            tell(format_args!(
                "warning: {format} holds {most} states, so a result with more will be refused"
            ));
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

    /// That of the current board. A whole array has one for all.
    pub fn writer(&self) -> Option<&Writer> {
        self.writers.get(self.finished).or(self.writers.first())
    }

    pub fn is_at_the_last_board(&self) -> bool {
        self.finished + 1 == self.boards
    }

    /// Finds the partial results that the run has now passed, if it has just this `board`. A team would have to read each
    /// file together, and leaves them all alone.
    pub fn look_for_partials(&mut self, board: &mut impl Board) {
        if let ([writer], 1, None, false) = (&self.writers[..], self.boards, &self.stack, self.arguments.mpi)
        {
            self.partials.look(&board.reached(), |out| board.write(writer, out));
        }
    }

    /// Shows a frame of the current `board`. A summary that is cut off, by a closed pipe or a signal, must not cost the file.
    pub fn show_frame(&mut self, board: &mut impl Board) -> Outcome {
        match self.show(board, true) {
            Err(failure) if self.path.is_some() && !failure.is_a_fault() && !failure.is_at_a_limit() => {
                let _ = writeln!(io::stdout());
                Ok(())
            }
            shown => shown,
        }
    }

    /// Shows a state of the current `board`. It is complete unless the run was stopped there.
    fn show(&mut self, board: &mut impl Board, is_complete: bool) -> Outcome {
        if let Some(stack) = &mut self.stack {
            board.pattern()?.iter().try_for_each(|pattern| stack.push(pattern))?;
        } else if let (Some(writer), None) = (self.writer(), self.path) {
            let mut out = Interruptible::new(io::stdout().lock());
            if self.has_printed && matches!(writer.format(), Format::Csv | Format::Cells) {
                writeln!(out)?;
            }
            if self.arguments.every.is_some() {
                self.say_where(board, writer.format(), &mut out)?;
            }
            let written = board.write(writer, &mut out);
            self.has_printed = true;
            written?;
        }
        if self.arguments.json { self.print_summary(board, is_complete) } else { Ok(()) }
    }

    /// On the plane a frame is cut to its live cells, so a ship would seem to stand still in a `format` with no position.
    /// A picture can say where it is in a comment. A matrix has none, so for that it is said on standard error.
    fn say_where(&self, board: &mut impl Board, format: Format, out: &mut dyn Write) -> Outcome {
        if (format == Format::Cells || format.is_matrix() && !self.quiet)
            && let Some(pattern) = board.pattern()?
            && !pattern.topology().is_finite()
        {
            let (generation, Rect { x, y, .. }) = (pattern.generation(), pattern.matrix_rect());
            let place = format!("generation {generation}, with its top left at x = {x}, y = {y}");
            if format == Format::Cells { writeln!(out, "!{place}")? } else { tell(place) }
        }
        Ok(())
    }

    fn print_summary(&self, board: &mut impl Board, is_complete: bool) -> Outcome {
        let pattern = if self.arguments.cells { board.pattern()? } else { None };
        let mut summary = pattern.as_ref().map(Summary::of).map_or_else(|| board.summary(), Ok)?;
        summary.complete = is_complete;
        if self.is_leader {
            print::json(Joined { result: summary, more: pattern.as_ref().map(CellList::of).transpose()? })?;
        }
        Ok(())
    }

    /// Takes boards that were run together. The last board of the input is not among them.
    pub fn take_all(&mut self, results: &Results) -> Outcome {
        if let (Some(stack), false) = (&mut self.stack, self.arguments.json) {
            stack.push_stacked(&results.stacked()?, results.count * results.frames.len())?;
            self.finished += results.count;
            return Ok(());
        }
        let (builder, last) = (Universe::builder().threads(1), results.frames.len() - 1);
        for board in 0..results.count {
            for frame in 0..last {
                self.show_frame(&mut builder.build(results.pattern(board, frame)?)?)?;
            }
            self.finish(&mut builder.build(results.pattern(board, last)?)?, true)?;
        }
        Ok(())
    }

    /// Takes the last state of the current `board`. If no more will come, it writes the file and gives its name.
    /// That of an unfinished run is never the one asked for.
    pub fn finish(&mut self, board: &mut impl Board, is_complete: bool) -> Outcome<Option<PathBuf>> {
        self.finish_board(board, is_complete, is_complete)
    }

    /// As [`Self::finish`], where the summary of a `board` may differ from the state of the whole. The output ends here
    /// unless it `is_whole` so far.
    pub fn finish_board(
        &mut self,
        board: &mut impl Board,
        is_complete: bool,
        is_whole: bool,
    ) -> Outcome<Option<PathBuf>> {
        if !self.writers.is_empty() {
            board.shrink()?;
        }
        match self.show(board, is_complete) {
            // The file is still wanted if only the reader of the summaries has gone.
            Err(closed) if closed.status == 0 && self.path.is_some() => {}
            // That the run was stopped matters more than that its state could not be shown.
            Err(unshown) if !is_whole => tell(unshown),
            shown => shown?,
        }
        self.warn_about_golly(board)?;
        if is_whole && !self.is_at_the_last_board() {
            if self.path.is_some() && self.stack.is_none() {
                self.listed.extend(board.pattern()?);
            }
            self.finished += 1;
            return Ok(None);
        }

        let Some(output) = self.path else {
            let stack = self.stack.take();
            let mut out = Interruptible::new(io::stdout().lock());
            return Ok(stack.map_or(Ok(()), |stack| stack.write(is_whole, &mut out)).map(|()| None)?);
        };
        let path = if is_whole || OutputFile::is_stream(output) {
            output.to_owned()
        } else {
            self.partials.free_name(output, self.arguments.reading.force)
        };
        if self.arguments.mpi {
            board
                .save_together(&self.writers[0], &path)
                .map_err(|error| Failure::from(error).about(path.display()))?;
        } else {
            write_file(&path, |file| self.write_all(board, is_whole, &mut Interruptible::new(file)))?;
        }
        self.partials.remove_stale(output, &path);
        Ok(Some(path))
    }

    fn warn_about_golly(&self, board: &mut impl Board) -> Outcome {
        // A picture that is printed is for people to look at.
        if !self.quiet
            && let Some(writer) = self.writer()
            && (self.path.is_some() || writer.format() != Format::Cells)
            && let Some(trouble) = board.pattern()?.and_then(|pattern| writer.trouble_in_golly(&pattern))
        {
            tell(format_args!("warning: {trouble}"));
        }
        Ok(())
    }

    /// Writes the boards that have been kept, and then the `last`.
    fn write_all(&mut self, last: &mut impl Board, is_complete: bool, out: &mut dyn Write) -> Outcome {
        if let Some(stack) = self.stack.take() {
            return Ok(stack.write(is_complete, out)?);
        }
        // One board to a line would not be JSON.
        let is_a_list =
            !self.listed.is_empty() && self.path.is_some_and(|path| Writer::for_path(path).is_ok());
        let [open, comma, close] = if is_a_list { ["[", ",", "]\n"] } else { [""; 3] };
        out.write_all(open.as_bytes())?;
        for (pattern, writer) in self.listed.iter().zip(self.writers.iter().cycle()) {
            writer.write(pattern, &mut *out)?;
            out.write_all(comma.as_bytes())?;
        }
        last.write(self.writer().expect("a file has a writer"), out)?;
        Ok(out.write_all(close.as_bytes())?)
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
    let named = arguments.writing.to.or_else(|| Some(Writer::for_path(path?).ok()?.format()));
    let has_a_plain_name = path.and_then(Path::extension).is_none_or(|extension| extension == "txt");
    if let Some(symbols) = &arguments.reading.symbols
        && named.map_or(has_a_plain_name, |format| format == Format::Cells)
    {
        return Ok(Writer::in_symbols(symbols.clone()));
    }
    let like_the_input = Writer::like(document);
    if let Some(format) = arguments.writing.to {
        return Ok(Writer::new(format));
    }
    let Some(path) = path else { return Ok(like_the_input) };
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
