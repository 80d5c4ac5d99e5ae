//! The checksum. It is a CRC, because those of the parts of a file can be combined into that of the whole.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::ops::Range;

use crc32fast::Hasher;

use crate::sys::Team;
use crate::{Error, Result};

/// The header is within this many bytes of the start.
pub(super) const LONGEST_HEADER: usize = 1 << 16;

/// The CRC-32 of a file is taken with this line in it, and then replaces its zeros.
pub(super) const BLANK_CHECKSUM: &str = "checksum: 00000000";
const DIGITS: usize = 8;

pub(super) fn damaged(cause: impl std::fmt::Display) -> Error {
    Error::invalid(format!("the checkpoint is damaged: {cause}; move it away to start again"))
}

/// Where the checksum's digits are in the `start` of a file.
fn place_in(start: &[u8]) -> Option<Range<usize>> {
    let label = &BLANK_CHECKSUM.as_bytes()[..BLANK_CHECKSUM.len() - DIGITS];
    let first = memchr::memmem::find(start, label)? + label.len();
    (first + DIGITS <= start.len()).then_some(first..first + DIGITS)
}

/// Checks a `file`, of which `start` has been read already. Each member of the `team` reads a share of the rest.
pub(super) fn verify(mut start: Vec<u8>, mut file: File, team: &dyn Team) -> Result<()> {
    let place = place_in(&start).ok_or_else(|| damaged("it has no checksum"))?;
    let stated = Vec::from_iter(start.splice(place, [b'0'; DIGITS]));
    let rest = file.metadata()?.len().saturating_sub(start.len() as u64);
    let share = rest.div_ceil(team.size() as u64);
    file.seek(SeekFrom::Start(start.len() as u64 + share * team.rank() as u64))?;

    let mut sum = Summing::new(io::sink());
    sum.write_all(if team.is_leader() { &start } else { &[] })?;
    io::copy(&mut io::BufReader::with_capacity(1 << 18, file.take(share)), &mut sum)?;
    if sum.of_all(team)?.as_bytes() == stated { Ok(()) } else { Err(damaged("its checksum is wrong")) }
}

/// Takes the checksum of what is written through it, and keeps the start.
pub(super) struct Summing<W> {
    pub out: W,
    hasher: Hasher,
    length: u64,
    start: Vec<u8>,
}

impl<W> Summing<W> {
    pub fn new(out: W) -> Self {
        Self { out, hasher: Hasher::new(), length: 0, start: Vec::new() }
    }

    /// The checksum of what the members have written, one after another.
    fn of_all(&self, team: &dyn Team) -> Result<String> {
        let mut whole = Hasher::new();
        for [crc, length] in team.gather_numbers([self.hasher.clone().finalize().into(), self.length])? {
            whole.combine(&Hasher::new_with_initial_len(crc as u32, length));
        }
        Ok(format!("{:08x}", whole.finalize()))
    }
}

impl Summing<File> {
    /// Has the leader fill in the checksum.
    pub fn seal(mut self, team: &dyn Team) -> Result<File> {
        let checksum = self.of_all(team)?;
        if team.is_leader() {
            let place = place_in(&self.start)
                .ok_or_else(|| Error::too_large("the checkpoint's header is too long"))?;
            self.out.seek(SeekFrom::Start(place.start as u64))?;
            self.out.write_all(checksum.as_bytes())?;
        }
        Ok(self.out)
    }
}

impl<W: Write> Write for Summing<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let written = &bytes[..self.out.write(bytes)?];
        self.hasher.update(written);
        self.length += written.len() as u64;
        self.start.extend(&written[..written.len().min(LONGEST_HEADER - self.start.len())]);
        Ok(written.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}
