//! The *haul*: the totals of a search, in the file that Catagolue takes from apgsearch.

use std::cmp::Reverse;
use std::fmt::Write;
use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use flate2::bufread::MultiGzDecoder;
use md5::{Digest, Md5};

use super::Search;
use crate::format::{Format, OutputFile, Writer};
use crate::{Error, Loss, Result};

/// The root and the symmetry of a search of given soups.
const GIVEN: &str = "stdin";

const SAMPLES_TITLE: &str = "@SAMPLE_SOUPIDS\n";

/// A haul's heading is within this many bytes of its start.
const LONGEST_HEADING: u64 = 1 << 16;

impl Search {
    /// The totals as the text of a haul. rpento sends it nowhere.
    ///
    /// ```
    /// use rpento::Rule;
    /// use rpento::analysis::{Search, Symmetry};
    ///
    /// let mut search = Search::new(&Rule::LIFE, Symmetry::C1, "rpento")?;
    /// search.run(38)?;
    /// assert!(search.haul().contains("@RULE b3s23\n@SYMMETRY C1\n@NUM_SOUPS 38\n"));
    /// # Ok::<(), rpento::Error>(())
    /// ```
    pub fn haul(&self) -> String {
        let totals = &self.totals;
        let mut entries = Vec::from_iter(totals.census.iter().chain(totals.notable.iter()));
        entries.sort_by_key(|&(_, count)| Reverse(count));

        let [root, rule, symmetry] = self.heading().map(|(_, value)| value);
        let mut text = format!(
            "@VERSION rpento-{}\n@MD5 {:032x}\n@ROOT {root}\n@RULE {rule}\n@SYMMETRY {symmetry}\n@NUM_SOUPS {}\n@NUM_OBJECTS {}\n",
            env!("CARGO_PKG_VERSION"),
            u128::from_be_bytes(Md5::digest(&root).into()),
            totals.soups,
            entries.iter().map(|(_, count)| count).sum::<u64>(),
        );
        text += "\n@CENSUS TABLE\n";
        entries.iter().for_each(|(code, count)| _ = writeln!(text, "{code} {count}"));
        text += "\n";
        text += SAMPLES_TITLE;
        entries.iter().for_each(|(code, _)| _ = writeln!(text, "{}", self.samples_line(code)));
        text
    }

    /// The lines of a haul that say which search it is from.
    fn heading(&self) -> [(&'static str, String); 3] {
        let (root, symmetry) = match self.given {
            Some(_) => (GIVEN.into(), GIVEN.into()),
            None => (self.seed.clone(), self.symmetry.to_string()),
        };
        [("@ROOT", root), ("@RULE", self.rule.lifelibs_name()), ("@SYMMETRY", symmetry)]
    }

    /// A `code`, and then the soups that left it.
    fn samples_line(&self, code: &str) -> String {
        let soups = self.totals.samples_of(code).iter();
        soups.fold(code.into(), |line, &soup| format!("{line} {}", self.name_in_a_haul(soup)))
    }

    /// Catagolue makes a soup from the root followed by this. For a given soup it is `-` and the runs of its RLE.
    fn name_in_a_haul(&self, number: u64) -> String {
        let rle =
            self.small_given_soup(number).map(|soup| Writer::new(Format::Rle).cxrle(false).to_text(soup));
        match rle {
            Some(Ok(rle)) => format!("-{}", String::from_iter(rle.lines().skip(1))),
            _ => number.to_string(),
        }
    }

    /// Fails if the file at `path` is a haul that has something which this search's will lack after so many `soups`.
    /// That is so if it is from another search, or from more soups.
    pub fn check_can_replace_haul(&self, path: &Path, soups: u64) -> Result<()> {
        let Some(earlier) = read_haul(path)? else { return Ok(()) };
        let refusal = |cause: String| Err(Error::refusing(Loss::Overwritten, cause));
        for (name, ours) in self.heading() {
            let theirs = field(&earlier, name).unwrap_or("missing");
            if theirs != ours {
                return refusal(format!(
                    "this is the haul of another search: its {name} is {theirs}, not {ours}"
                ));
            }
        }
        let earlier_soups = field(&earlier, "@NUM_SOUPS").and_then(|count| count.parse().ok()).unwrap_or(0);
        if earlier_soups > soups {
            return refusal(format!("this haul has {earlier_soups} soups, and the new one has only {soups}"));
        }
        // All searches of given soups have one root. They are told apart by their first samples, once there are as many.
        if self.given.is_some() && self.totals.soups >= earlier_soups {
            let mut lines = earlier.split_once(SAMPLES_TITLE).map_or("", |(_, lines)| lines).lines();
            let is_kept =
                |line: &str| self.samples_line(line.split(' ').next().unwrap_or(line)).starts_with(line);
            if !lines.all(is_kept) {
                return refusal("this is the haul of other soups".into());
            }
        }
        Ok(())
    }
}

/// The text of the haul at `path`, which may be gzipped. `None` if there is no file, or it is something else.
fn read_haul(path: &Path) -> Result<Option<String>> {
    if !path.exists() || OutputFile::is_stream(path) {
        return Ok(None);
    }
    let mut file = BufReader::new(File::open(path)?);
    let is_gzip = file.fill_buf()?.starts_with(&[0x1f, 0x8b]);
    let mut input: Box<dyn Read> = if is_gzip { Box::new(MultiGzDecoder::new(file)) } else { Box::new(file) };
    let mut bytes = Vec::new();
    input.by_ref().take(LONGEST_HEADING).read_to_end(&mut bytes)?;
    if field(&String::from_utf8_lossy(&bytes), "@NUM_SOUPS").is_none() {
        return Ok(None);
    }
    input.read_to_end(&mut bytes)?;
    Ok(Some(String::from_utf8_lossy(&bytes).into_owned()))
}

/// What follows a `name` such as `@ROOT` on its line of a `haul`.
fn field<'a>(haul: &'a str, name: &str) -> Option<&'a str> {
    haul.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(' '))
}
