//! Processes that share one job.

use std::io;

use crate::basics::{Error, ErrorKind, Result};

/// The link between the processes, or *members*, that share a [`LargeBoard`](crate::large::LargeBoard) or a
/// [search](crate::analysis::SearchJob). The `rpento` command implements it on MPI.
///
/// Every member makes the same calls in the same order, on the thread that it gave the team to. A member that
/// meets an error of its own makes no more calls. The others' next [`Self::gather`] must then fail, and all
/// their later calls too, so that nobody waits for ever.
pub trait Team {
    /// This member's number, from 0. Member 0 is the leader.
    fn rank(&self) -> usize;

    /// How many members there are.
    fn size(&self) -> usize;

    /// The name of this member's machine. Those on one machine share its cores and its memory.
    fn host(&self) -> String;

    /// Gives every member the `bytes` of each, in the order of their ranks.
    fn gather(&self, bytes: &[u8]) -> io::Result<Vec<Vec<u8>>>;

    /// Sends `bytes` to the member `to`, and replaces them with as many from the member `from`.
    /// No member fails between a [`Self::gather`] and the calls of this that follow it.
    fn pass(&self, bytes: &mut [u8], to: usize, from: usize) -> io::Result<()>;
}

/// A team of one.
pub(crate) struct Solo;

impl Team for Solo {
    fn rank(&self) -> usize {
        0
    }

    fn size(&self) -> usize {
        1
    }

    fn host(&self) -> String {
        String::new()
    }

    fn gather(&self, bytes: &[u8]) -> io::Result<Vec<Vec<u8>>> {
        Ok(vec![bytes.into()])
    }

    fn pass(&self, _: &mut [u8], _: usize, _: usize) -> io::Result<()> {
        Ok(())
    }
}

/// The kinds of error that travel between members, by their places here. Any other arrives as the first.
const KINDS: [ErrorKind; 7] = {
    use ErrorKind::*;
    [Io, Invalid, Unsupported, TooLarge, OutOfMemory, TimeLimit, Cancelled]
};

impl dyn Team + '_ {
    pub(crate) fn is_leader(&self) -> bool {
        self.rank() == 0
    }

    pub(crate) fn gather_text(&self, text: &str) -> Result<Vec<String>> {
        Ok(self.gather(text.as_bytes())?.iter().map(|bytes| String::from_utf8_lossy(bytes).into()).collect())
    }

    pub(crate) fn gather_numbers<const N: usize>(&self, numbers: [u64; N]) -> Result<Vec<[u64; N]>> {
        let decode =
            |bytes: &Vec<u8>| std::array::from_fn(|index| u64::from_le_bytes(bytes.as_chunks().0[index]));
        Ok(self.gather(numbers.map(u64::to_le_bytes).as_flattened())?.iter().map(decode).collect())
    }

    /// Gives every member the error of the first that has one. Unlike an error of one member alone, this leaves
    /// the team able to carry on.
    pub(crate) fn agree<T>(&self, outcome: Result<T>) -> Result<T> {
        let code = |error: &Error| KINDS.iter().position(|&kind| kind == error.kind()).unwrap_or(0);
        let report = outcome.as_ref().err().map_or(String::new(), |error| format!("{}{error}", code(error)));
        match self.gather_text(&report)?.iter().enumerate().find(|(_, report)| !report.is_empty()) {
            Some((rank, report)) if rank != self.rank() => {
                Err(Error::new(KINDS[usize::from(report.as_bytes()[0] - b'0')], &report[1..]))
            }
            _ => outcome,
        }
    }

    /// How many members have the same `label` as this one and are on its machine, itself included.
    pub(crate) fn count_alike(&self, label: &str) -> Result<usize> {
        let own = format!("{}\n{label}", self.host());
        Ok(self.gather_text(&own)?.iter().filter(|other| **other == own).count())
    }
}
