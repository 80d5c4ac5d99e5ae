//! Zip files, as Golly has them: a pattern with its rules, and perhaps scripts and notes. No member goes to the disk.

use std::io::{Cursor, Read};

use zip::ZipArchive;

use super::common::looks_like_cells;
use crate::basics::{Error, Result, excerpt};

pub(super) const MAGIC: &[u8] = b"PK\x03\x04";

/// Members with these extensions are never patterns.
const OTHER_FILES: [&str; 10] = ["lua", "py", "pl", "html", "htm", "pdf", "colors", "icons", "table", "tree"];

/// These count as patterns only if no other member does.
const MOST_OFTEN_NOTES: [&str; 6] = ["txt", "md", "png", "gif", "jpg", "bmp"];

pub(super) struct Archive {
    zip: ZipArchive<Cursor<Vec<u8>>>,
    names: Vec<String>,
    /// The bytes that may still be unpacked.
    room: usize,
}

impl Archive {
    pub fn new(bytes: Vec<u8>, room: usize) -> Result<Self> {
        let zip = ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?;
        // macOS adds a hidden twin for each file.
        let is_a_file = |name: &String| !name.ends_with('/') && !file_name(name).starts_with('.');
        let names = zip.file_names().flatten().map(String::from).filter(is_a_file).collect();
        Ok(Self { zip, names, room })
    }

    /// The name and the bytes of each rule file.
    pub fn rules(&mut self) -> Result<Vec<(String, Vec<u8>)>> {
        let rule = |name: &String| Some((file_name(name).strip_suffix(".rule")?.to_owned(), name.clone()));
        let files = Vec::from_iter(self.names.iter().filter_map(rule));
        files.into_iter().map(|(rule, name)| Ok((rule, self.unpack(&name)?))).collect()
    }

    /// The name of the member that is `wanted`, or else of the only pattern.
    pub fn choose(&mut self, wanted: Option<&str>) -> Result<String> {
        let has_extension = |name: &str, list: &[&str]| {
            list.iter().any(|known| name.to_lowercase().ends_with(&format!(".{known}")))
        };
        let mut names = self.names.clone();
        match wanted {
            Some(wanted) if self.names.iter().any(|name| name == wanted) => return Ok(wanted.into()),
            Some(wanted) => names.retain(|name| file_name(name) == wanted),
            None => names.retain(|name| !has_extension(name, &OTHER_FILES) && !self.is_a_rule(name)),
        }
        let is_a_note = |name: &String| {
            has_extension(name, &MOST_OFTEN_NOTES)
                || ["readme", "license"].contains(&name.to_lowercase().as_str())
        };
        let patterns =
            Vec::from_iter(names.iter().filter(|name| !is_a_note(name) || self.has_rows(name)).cloned());
        if !patterns.is_empty() {
            names = patterns;
        }
        let cause = match (names.len(), wanted) {
            (1, _) => return Ok(names.remove(0)),
            (0, None) => return Err(Error::invalid("the zip file has no pattern, and scripts are not run")),
            (0, Some(wanted)) => format!("the zip file has no member '{}'", excerpt(wanted)),
            (count, _) => format!("the zip file has {count} patterns"),
        };
        Err(Error::invalid(cause).with_remedy("member", "names the one to read"))
    }

    /// A rule's file starts with a section such as `@RULE`, and so does its source in the language Nutshell.
    fn is_a_rule(&mut self, name: &str) -> bool {
        let mut start = [0; 2];
        let is_read = self.zip.by_name(name).is_ok_and(|mut member| member.read_exact(&mut start).is_ok());
        name.ends_with(".rule") || is_read && matches!(start, [b'@', b'A'..=b'Z'])
    }

    /// Whether a member starts with two rows of cells, whatever its extension.
    fn has_rows(&mut self, name: &str) -> bool {
        let mut start = Vec::new();
        let is_read =
            self.zip.by_name(name).is_ok_and(|member| member.take(4096).read_to_end(&mut start).is_ok());
        let text = String::from_utf8_lossy(&start);
        is_read && text.lines().take(3).filter(|line| looks_like_cells(line)).count() >= 2
    }

    pub fn unpack(&mut self, name: &str) -> Result<Vec<u8>> {
        let member = self.zip.by_name(name).map_err(damaged)?;
        // The size that a member states is checked first, and is also all that is read.
        let size = usize::try_from(member.size()).unwrap_or(usize::MAX);
        let room = self.room.checked_sub(size);
        self.room =
            room.ok_or_else(|| Error::over_memory(format_args!("the text of {}", excerpt(name)), self.room))?;
        let mut bytes = Vec::with_capacity(size + 1);
        member.take(size as u64 + 1).read_to_end(&mut bytes).map_err(damaged)?;
        if bytes.len() == size { Ok(bytes) } else { Err(damaged("a member is not as long as it says")) }
    }

    /// Adds the names of the members to an `error`.
    pub fn list_members(&self, error: Error) -> Error {
        const MOST: usize = 40;
        let more = if self.names.len() > MOST { ", and more" } else { "" };
        error.and(format_args!(
            "its members are {}{more}",
            self.names[..self.names.len().min(MOST)].join(", ")
        ))
    }
}

fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

fn damaged(fault: impl std::fmt::Display) -> Error {
    Error::invalid(format!("the zip archive cannot be read: {fault}"))
}
