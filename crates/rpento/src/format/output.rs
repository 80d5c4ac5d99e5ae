//! Writing a file without ever risking the one that is there.

use std::ffi::OsString;
use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use flate2::write::GzEncoder;
use same_file::Handle;
use tempfile::TempPath;

use crate::basics::Result;
use crate::sys;

/// A file that is written beside its target, and takes its place on [`Self::commit`]. Dropping it leaves the
/// target as it was. A name that ends in `.gz` is gzipped.
///
/// A [stream](Self::is_stream) is written to directly.
#[derive(Debug)]
pub struct OutputFile {
    /// The temporary file and the target. It is dropped first, so that the file goes while it is still locked.
    pending: Option<(TempPath, PathBuf)>,
    sink: Sink,
}

#[derive(Debug)]
enum Sink {
    Plain(File),
    Gzip(Box<GzEncoder<File>>),
}

impl OutputFile {
    /// Starts a file for `path`. A symbolic link is followed, and an existing file's permissions are kept.
    pub fn create(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let existing = fs::metadata(path).ok();
        let (file, pending) = if let Some(descriptor) = descriptor_at(path) {
            (open_descriptor(descriptor, path)?, None)
        } else if Self::is_stream(path) {
            (File::options().write(true).open(path)?, None)
        } else {
            let target = Self::target(path);
            if existing.is_some() {
                // A rename would succeed where the user may not write.
                File::options().write(true).open(&target)?;
            }
            let folder =
                target.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
            fs::metadata(folder)?;
            let (file, temporary) = create_temporary(folder, &target)?;
            if let Some(metadata) = existing {
                file.set_permissions(metadata.permissions())?;
            }
            (file, Some((temporary, target)))
        };
        let sink = if is_gzip(path) {
            Sink::Gzip(GzEncoder::new(file, flate2::Compression::default()).into())
        } else {
            Sink::Plain(file)
        };
        Ok(Self { sink, pending })
    }

    /// Removes the new file for `path` that a process has left behind by being killed, if there is one.
    pub fn remove_leftover(path: &Path) {
        let path = temporary_path(path);
        if path.symlink_metadata().is_ok_and(|metadata| metadata.is_file())
            && let Ok(file) = File::options().write(true).open(&path)
            && lock(&file, &path)
        {
            let _ = fs::remove_file(&path);
        }
    }

    /// The file that is replaced, beside which the new one is written.
    pub fn target(path: &Path) -> PathBuf {
        let end = links_from(path).last().unwrap_or_default();
        match (folder_of(&end), end.file_name()) {
            (Some(folder), Some(name)) => folder.join(name),
            _ => end,
        }
    }

    /// Whether `path` is not a file to replace: it is a device, a pipe, or something that this process has open
    /// already, such as `/dev/stdout`. That last may well lead to an ordinary file, which has other output in it.
    pub fn is_stream(path: &Path) -> bool {
        path.exists() && !path.is_file() || descriptor_at(path).is_some()
    }

    /// Whether other processes could write parts of the new file.
    pub(crate) fn can_be_shared(path: &Path) -> bool {
        !is_gzip(path) && !Self::is_stream(path)
    }

    /// The name of the new file until it is committed.
    pub(crate) fn temporary_name(&self) -> &str {
        self.pending.as_ref().and_then(|(temporary, _)| temporary.file_name()?.to_str()).unwrap_or("")
    }

    /// Puts the finished file in place.
    pub fn commit(self) -> Result<()> {
        let file = match self.sink {
            Sink::Plain(file) => file,
            Sink::Gzip(encoder) => encoder.finish()?,
        };
        if let Some((temporary, target)) = self.pending {
            sys::replace(&file, temporary, &target, false)?;
        }
        Ok(())
    }
}

/// A new file for `target`, in its `folder`. It is named after the target and is locked, so that if the process is
/// killed, the next one finds it unlocked and removes it. If that name is in use, or locks do not work there, it gets
/// a random name.
fn create_temporary(folder: &Path, target: &Path) -> io::Result<(File, TempPath)> {
    let create = |path: &Path| File::options().write(true).create_new(true).open(path);
    let path = temporary_path(target);
    OutputFile::remove_leftover(target);
    match create(&path) {
        Ok(file) if lock(&file, &path) => return Ok((file, TempPath::try_from_path(path)?)),
        Ok(file) if matches!(file.try_lock(), Err(TryLockError::Error(_))) => fs::remove_file(&path)?,
        _ => {}
    }
    Ok(tempfile::Builder::new().prefix(".rpento-").suffix(".tmp").make_in(folder, create)?.into_parts())
}

fn temporary_path(target: &Path) -> PathBuf {
    let mut name = OsString::from(".");
    name.extend([target.file_name().unwrap_or_default(), ".rpento-tmp".as_ref()]);
    target.with_file_name(name)
}

/// Locks `file`, and says whether it is still the one at `path`. Another process may have removed it just before.
fn lock(file: &File, path: &Path) -> bool {
    let own = file.try_clone().and_then(Handle::from_file);
    file.try_lock().is_ok() && own.is_ok_and(|own| Handle::from_path(path).is_ok_and(|named| own == named))
}

/// `path`, and then where each symbolic link leads. The last need not exist yet.
/// It stops after 40, in case the links form a loop.
fn links_from(path: &Path) -> impl Iterator<Item = PathBuf> {
    let next = |link: &PathBuf| Some(link.parent()?.join(fs::read_link(link).ok()?));
    std::iter::successors(Some(path.to_owned()), next).take(40)
}

/// The folder that `path` is in, with no links on the way to it.
fn folder_of(path: &Path) -> Option<PathBuf> {
    std::path::absolute(path).ok()?.parent()?.canonicalize().ok()
}

/// The number of the file descriptor that `path` is a name for, as `/dev/stdout` is for 1.
fn descriptor_at(path: &Path) -> Option<u32> {
    links_from(path).find_map(|link| {
        let number = link.file_name()?.to_str()?.parse().ok()?;
        (folder_of(&link)? == Path::new("/dev/fd").canonicalize().ok()?).then_some(number)
    })
}

/// Opening a descriptor by its name would start at the top of its file, and overwrite earlier output. A duplicate of
/// the descriptor shares its position, so standard output and standard error are duplicated.
fn open_descriptor(descriptor: u32, path: &Path) -> io::Result<File> {
    #[cfg(unix)]
    use std::os::fd::AsFd;
    match descriptor {
        #[cfg(unix)]
        1 => io::stdout().as_fd().try_clone_to_owned().map(File::from),
        #[cfg(unix)]
        2 => io::stderr().as_fd().try_clone_to_owned().map(File::from),
        _ => File::options().append(true).open(path),
    }
}

fn is_gzip(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gz"))
}

impl Write for OutputFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match &mut self.sink {
            Sink::Plain(file) => file.write(bytes),
            Sink::Gzip(encoder) => encoder.write(bytes),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        match &mut self.sink {
            Sink::Plain(file) => file.flush(),
            // Flushing would end a deflate block early, for nothing: nobody reads before the commit.
            Sink::Gzip(_) => Ok(()),
        }
    }
}
