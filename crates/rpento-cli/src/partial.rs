//! The files in which stopped runs leave their results: `out.partial.rle` for `out.rle`, then `out.partial.2.rle`.
//!
//! Such a file may hold hours of work, or may be another job's. So it is replaced or removed only once it is *stale*:
//! this run has passed through a state that would be written as the very same bytes.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};

use rpento::Int;
use rpento::format::OutputFile;

/// So many names are looked at for the results of earlier runs.
const MOST_EARLIER: usize = 16;

#[derive(Default)]
pub struct Partials {
    /// Those that are not known to be stale, each with its generation if its format holds that.
    earlier: Vec<(PathBuf, Option<Int>)>,
    stale: Vec<PathBuf>,
}

impl Partials {
    /// Those for this `output`, but for one that is the run's `input`.
    pub fn beside(output: &Path, input: Option<&Path>) -> Self {
        let is_the_input =
            |path: &Path| input.is_some_and(|input| same_file::is_same_file(input, path).unwrap_or(false));
        let paths = (1..=MOST_EARLIER)
            .map(|number| name(output, number))
            .filter(|path| path.is_file() && !is_the_input(path));
        Self { earlier: paths.map(|path| (path.clone(), generation_in(&path))).collect(), stale: Vec::new() }
    }

    /// The generations at which it is worth looking, in order.
    pub fn generations(&self) -> Vec<Int> {
        let mut generations =
            Vec::from_iter(self.earlier.iter().filter_map(|(_, generation)| generation.clone()));
        generations.sort();
        generations
    }

    /// Finds those that hold what `write` writes for the state at this `generation`.
    pub fn look(&mut self, generation: &Int, mut write: impl FnMut(&mut dyn Write) -> rpento::Result<()>) {
        let mut is_the_same = |path: &Path| {
            let Ok(mut comparison) = open(path).map(Comparison) else { return false };
            write(&mut comparison).is_ok() && comparison.0.fill_buf().is_ok_and(<[u8]>::is_empty)
        };
        let stale = self.earlier.extract_if(.., |(path, own)| {
            own.as_ref().is_none_or(|own| own == generation) && is_the_same(path)
        });
        self.stale.extend(stale.map(|(path, _)| path));
    }

    /// Where a stopped run puts its result.
    pub fn free_name(&self, output: &Path, is_forced: bool) -> PathBuf {
        let is_free =
            |path: &PathBuf| is_forced || path.symlink_metadata().is_err() || self.stale.contains(path);
        (1..).map(|number| name(output, number)).find(is_free).expect("a folder has only so many files")
    }

    /// Removes the stale ones, now that a later result is `written` for the `output`.
    pub fn remove_stale(&self, output: &Path, written: &Path) {
        // One that cannot be removed does no harm.
        self.stale.iter().filter(|path| *path != written).for_each(|path| _ = std::fs::remove_file(path));
        OutputFile::remove_leftover(&name(output, 1));
    }
}

/// `out.rle.gz` becomes `out.partial.rle.gz`, and then `out.partial.2.rle.gz`.
pub fn name(output: &Path, number: usize) -> PathBuf {
    let partial = if number == 1 { "partial".into() } else { format!("partial.{number}") };
    match output.extension() {
        Some(last) if last.eq_ignore_ascii_case("gz") => {
            let mut name = name(&output.with_extension(""), number).into_os_string();
            name.extend([".".as_ref(), last]);
            name.into()
        }
        Some(last) => output.with_extension(format!("{partial}.{}", last.display())),
        None => output.with_extension(partial),
    }
}

fn open(path: &Path) -> io::Result<BufReader<Box<dyn Read>>> {
    let (file, is_gzip) =
        (File::open(path)?, path.extension().is_some_and(|last| last.eq_ignore_ascii_case("gz")));
    Ok(BufReader::new(if is_gzip { Box::new(flate2::read::GzDecoder::new(file)) } else { Box::new(file) }))
}

/// The generation that an RLE or a macrocell file of ours states, in its first three lines.
fn generation_in(path: &Path) -> Option<Int> {
    let mut lines = open(path).ok()?.take(8192).lines().take(3).map_while(Result::ok);
    lines
        .find_map(|line| line.strip_prefix("#G ").or_else(|| Some(line.split_once(" Gen=")?.1))?.parse().ok())
}

/// A writer that fails as soon as its bytes are not the next ones of a file.
struct Comparison(BufReader<Box<dyn Read>>);

impl Write for Comparison {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let there = self.0.fill_buf()?;
        let length = there.len().min(bytes.len());
        if there[..length] != bytes[..length] {
            return Err(io::Error::other("the file is another one"));
        }
        self.0.consume(length);
        Ok(length)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
