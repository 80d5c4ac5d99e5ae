//! Putting a finished file in the place of another, so that a crash leaves one or the other whole.

use std::fs::{self, File};
use std::io;
use std::path::Path;

use tempfile::TempPath;

/// Renames the `file` at `temporary` to `target`, or removes it if that fails. If it `is_durable`, the new file
/// outlasts a power cut.
pub(crate) fn replace(
    file: &File,
    mut temporary: TempPath,
    target: &Path,
    is_durable: bool,
) -> io::Result<()> {
    // If the power fails just after the rename, the new data must be on the disk, as the old is gone.
    if is_durable || target.exists() {
        file.sync_all()?;
    }
    // On Windows this can replace a file that is still being read, which `tempfile`'s own renaming cannot.
    fs::rename(&temporary, target)?;
    temporary.disable_cleanup(true);
    if is_durable {
        // Not every system lets a folder be opened.
        let _ = target.parent().map(|folder| File::open(folder)?.sync_all());
    }
    Ok(())
}
