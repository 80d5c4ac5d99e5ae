//! The file itself: its lock, and replacing it safely.

use std::fs::{self, File, TryLockError};
use std::io::{self, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::thread::JoinHandle;

use tempfile::TempPath;

use super::sum::Summing;
use crate::format::OutputFile;
use crate::large::FileShare;
use crate::sys::{self, Team};
use crate::{Error, Result};

const LOCK: &str = ".rpento-lock";
const TEMPORARY: &str = ".rpento-tmp";
const RECOUNT: &str = ".rpento-recount";

#[derive(Debug)]
pub(super) struct CheckpointFile {
    path: PathBuf,
    /// In a team only the leader has it. The system lets go of it when the process ends, however that happens.
    lock: Option<File>,
    /// The thread that syncs and renames the last save.
    settling: Option<JoinHandle<io::Result<()>>>,
}

fn beside(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

/// The lock is on a file of its own, since each save replaces the checkpoint.
fn lock(path: &Path) -> Result<File> {
    loop {
        let lock = File::options().create(true).truncate(false).write(true).open(beside(path, LOCK))?;
        match lock.try_lock() {
            Err(TryLockError::WouldBlock) => {
                return Err(Error::invalid("another process is using this checkpoint"));
            }
            // A job that cannot be guarded against a second process is better than no job at all.
            Err(TryLockError::Error(error)) if has_no_locks(&error) => return Ok(lock),
            Err(TryLockError::Error(error)) => return Err(error.into()),
            Ok(()) if was_deleted(&lock)? => {}
            Ok(()) => return Ok(lock),
        }
    }
}

/// Whether an `error` says that the file system has no locks. Lustre may give ENOSYS for that, and NFS ENOLCK.
fn has_no_locks(error: &io::Error) -> bool {
    #[cfg(unix)]
    if [libc::ENOLCK, libc::ENOTSUP].map(Some).contains(&error.raw_os_error()) {
        return true;
    }
    error.kind() == io::ErrorKind::Unsupported
}

impl CheckpointFile {
    pub fn new(path: &Path, is_leader: bool) -> Result<Self> {
        let path = OutputFile::target(path);
        if path.exists() && !path.is_file() {
            return Err(Error::invalid("a checkpoint must be an ordinary file"));
        }
        Ok(Self { lock: is_leader.then(|| lock(&path)).transpose()?, path, settling: None })
    }

    pub fn read(&self) -> Result<File> {
        Ok(File::open(&self.path)?)
    }

    pub fn path_of_a_recount(&self) -> PathBuf {
        beside(&self.path, RECOUNT)
    }

    /// Each member of the `team` writes its `share` of the file, or with none, the whole of it. The leader's has a blank
    /// checksum in its header.
    /// The error may be that of the save before.
    pub fn replace(
        &mut self,
        team: &dyn Team,
        share: Option<FileShare>,
        write: impl FnOnce(&mut dyn Write) -> Result<()>,
    ) -> Result<()> {
        let earlier = self.flush();
        let (path, temporary) = (self.path.clone(), beside(&self.path, TEMPORARY));
        let write_own_part = || {
            let mut file = File::options().write(true).open(&temporary)?;
            file.seek(SeekFrom::Start(share.map_or(0, |share| share.offset)))?;
            let mut sum = Summing::new(file);
            write(&mut sum)?;
            if !team.is_leader() {
                sum.out.sync_all()?;
            }
            Ok(sum)
        };
        let create = || -> Result<()> {
            File::create(&temporary)?;
            share.map_or(Ok(()), |share| share.prepare(&temporary))
        };
        let attempt = || -> Result<File> {
            team.agree(if team.is_leader() { create() } else { Ok(()) })?;
            team.agree(write_own_part())?.seal(team)
        };
        if !team.is_leader() {
            return attempt().map(drop);
        }
        let temporary = TempPath::try_from_path(&temporary)?;
        let file = attempt()?;
        self.settling =
            Some(std::thread::Builder::new().spawn(move || sys::replace(&file, temporary, &path, true))?);
        earlier
    }

    pub fn flush(&mut self) -> Result<()> {
        Ok(self
            .settling
            .take()
            .map_or(Ok(()), |thread| thread.join().expect("syncing and renaming do not panic"))?)
    }

    pub fn remove(mut self) -> Result<()> {
        // A last save that failed is of no importance now.
        let _ = self.flush();
        if self.lock.is_some() {
            // A process that was killed just as its recount caught up may have left that.
            let _ = fs::remove_file(self.path_of_a_recount());
        }
        match self.lock.as_ref().map_or(Ok(()), |_| fs::remove_file(&self.path)) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => Err(error.into()),
            _ => Ok(()),
        }
    }
}

/// Whether the lock's last holder deleted it between our opening it and our locking it.
fn was_deleted(lock: &File) -> io::Result<bool> {
    #[cfg(unix)]
    return Ok(std::os::unix::fs::MetadataExt::nlink(&lock.metadata()?) == 0);
    #[cfg(not(unix))]
    return lock.metadata().map(|_| false);
}

impl Drop for CheckpointFile {
    fn drop(&mut self) {
        if self.lock.is_none() {
            return;
        }
        let _ = self.flush();
        // A process that was killed may have left the first.
        let _ = fs::remove_file(beside(&self.path, TEMPORARY));
        if cfg!(unix) {
            let _ = fs::remove_file(beside(&self.path, LOCK));
        }
    }
}
