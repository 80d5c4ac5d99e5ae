//! The checkpoint of a search is text: the header, and then the totals.

use std::io;
use std::path::Path;

use super::{Checkpoint, CheckpointHeader, LATEST_FORMAT, Recount, damaged, describe};
use crate::analysis::{Search, Symmetry, Totals};
use crate::sys::Solo;
use crate::{Error, Result, Rule};

impl Checkpoint {
    /// Takes hold of `path` for a search of `soups` soups in all. Gives the search, with the totals that were saved.
    /// With no `seed` it has the one that was saved, or else a random one. A search that runs until it is stopped has
    /// `u64::MAX` soups.
    ///
    /// If the totals are from a release that may have counted differently, the search starts again from its seed.
    /// [`Self::soups_to_recount`] tells of that.
    ///
    /// ```
    /// use rpento::Rule;
    /// use rpento::analysis::Symmetry;
    /// use rpento::checkpoint::Checkpoint;
    ///
    /// # let folder = tempfile::tempdir()?;
    /// # let path = folder.path().join("search.txt");
    /// let (mut checkpoint, mut search) = Checkpoint::for_search(&path, &Rule::LIFE, Symmetry::C1, None, 30)?;
    /// while search.totals().soups < 30 {
    ///     search.run(10)?;
    ///     checkpoint.save_search(&search)?;
    /// }
    /// checkpoint.remove()?;
    /// # Ok::<(), rpento::Error>(())
    /// ```
    pub fn for_search(
        path: impl AsRef<Path>,
        rule: &Rule,
        symmetry: Symmetry,
        seed: Option<&str>,
        soups: u64,
    ) -> Result<(Self, Search)> {
        if seed.is_some_and(|seed| seed.contains(char::is_control)) {
            return Err(Error::invalid("a seed that is saved cannot hold control characters"));
        }
        let job = vec![
            ("kind", "search".into()),
            ("rule", describe(rule)),
            ("symmetry", symmetry.to_string()),
            ("end", soups.to_string()),
        ];
        let (mut checkpoint, header) = Self::open(path.as_ref(), job, &Solo)?;
        let Some(header) = header else {
            let seed = seed.map_or_else(Search::random_seed, String::from);
            return Ok((checkpoint, Search::new(rule, symmetry, &seed)?));
        };
        let saved_seed = header.get("seed")?;
        let search = Search::with_any_symmetry(rule, symmetry, seed.unwrap_or(saved_seed))?;
        check_seed(&header, &search)?;
        let mut totals = checkpoint.read_totals()?;
        if !search.agrees_with(&totals, header.format().unwrap_or(LATEST_FORMAT)) {
            let path = checkpoint.store.path_of_a_recount();
            let about_that_file = |error: Error| error.about(path.display());
            let (meanwhile, header) =
                Self::open(&path, checkpoint.job.clone(), &Solo).map_err(about_that_file)?;
            let soups = std::mem::take(&mut totals).soups;
            if let Some(header) = header {
                totals = check_seed(&header, &search)
                    .and_then(|()| meanwhile.read_totals())
                    .map_err(about_that_file)?;
            }
            checkpoint.recount = Some(Box::new(Recount { soups, checkpoint: meanwhile }));
        }
        Ok((checkpoint, search.with_totals(totals)))
    }

    /// If the search is being counted again, how many soups the file has. It is kept until the search has as many.
    pub fn soups_to_recount(&self) -> Option<u64> {
        self.recount.as_ref().map(|recount| recount.soups)
    }

    /// Saves the search that this checkpoint is for.
    pub fn save_search(&mut self, search: &Search) -> Result<()> {
        self.check_kind("search")?;
        let soups = search.totals().soups;
        if let Some(recount) = &mut self.recount
            && soups < recount.soups
        {
            return if soups == 0 { Ok(()) } else { recount.checkpoint.save_search(search) };
        }
        let header = self.header(LATEST_FORMAT, ("seed", search.seed().into()));
        let text =
            String::from_iter(header.iter().map(|line| format!("# {line}\n"))) + &search.totals().to_text();
        self.store.replace(&Solo, None, |out| Ok(out.write_all(text.as_bytes())?))?;
        if self.recount.is_some() {
            // The count so far is given up only once this save is on the disk.
            self.store.flush()?;
        }
        self.recount.take().map_or(Ok(()), |recount| recount.checkpoint.remove())
    }

    fn read_totals(&self) -> Result<Totals> {
        Totals::from_text(&io::read_to_string(self.store.read()?)?).map_err(damaged)
    }
}

fn check_seed(header: &CheckpointHeader, search: &Search) -> Result<()> {
    let (saved, wanted) = (header.get("seed")?, search.seed());
    if saved != wanted {
        return Err(Error::invalid(format!(
            "the checkpoint is from another job: its seed is {saved}, not {wanted}"
        )));
    }
    Ok(())
}
