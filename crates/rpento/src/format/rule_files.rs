//! Finding a rule by its name, among Golly's `.rule` files.

use std::fs::File;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::str::FromStr;

use super::{OutputFile, clean};
use crate::basics::{Error, ErrorKind, Result, Topology, excerpt, limits};
use crate::rule::{Rule, RuleFile};
use crate::sys::Recent;

/// Where Golly keeps a user's own rules, under the home folder.
const PERSONAL_FOLDERS: [&str; 3] =
    [".golly/Rules", "Library/Application Support/Golly/Rules", "AppData/Roaming/Golly/Rules"];

/// Where Golly keeps the rules that come with it.
const SUPPLIED_FOLDERS: [&str; 3] =
    ["/usr/share/golly/Rules", "/usr/local/share/golly/Rules", "/Applications/Golly/Rules"];

/// A rule file that is inside a pattern's file.
#[derive(Clone, Copy)]
pub struct EmbeddedRule<'a> {
    pub name: &'a str,
    pub text: &'a str,
}

/// Where a rule may be found by its name, in order. Golly's own folders come after these.
#[derive(Clone, Copy, Default)]
pub struct RuleFiles<'a> {
    pub embedded: &'a [EmbeddedRule<'a>],
    /// The texts of files that came earlier and are not on any disk, by their names.
    pub remembered: &'a [(String, String)],
    pub folders: &'a [PathBuf],
}

/// A file that has the name that is looked for.
struct CandidateFile {
    /// Where it is, for messages.
    place: String,
    file: Result<RuleFile>,
    /// Whether it is one of those that come with Golly.
    is_supplied: bool,
}

impl RuleFiles<'_> {
    /// Reads a rule that has no grid suffix.
    ///
    /// A notation such as `B3/S23` always means the same. A nickname such as `Fredkin` gives way to the user's own
    /// file of that name, unless that only spells the same rule out. It never gives way to one that comes with
    /// Golly, so it means the same whether or not that is installed.
    pub fn parse(&self, text: &str) -> Result<Rule> {
        let name = text.trim();
        let built_in = match Rule::from_notation(name) {
            Ok(built_in) => built_in,
            Err(fault) => {
                return self
                    .find(name, &SUPPLIED_FOLDERS)?
                    .ok_or_else(|| self.with_a_suggestion(name, fault));
            }
        };
        let own = if Rule::is_a_nickname(name) { self.find(name, &[])? } else { None };
        Ok(own.filter(|own| !own.acts_like(&built_in)).unwrap_or(built_in))
    }

    /// The `fault` of a rule that was not found, or else a question, if its `name` is nearly that of another.
    fn with_a_suggestion(&self, name: &str, fault: Error) -> Error {
        let folders = self.own_folders().chain(SUPPLIED_FOLDERS.map(PathBuf::from));
        let files = folders.filter_map(|folder| folder.read_dir().ok()).flatten().flatten();
        let mut on_the_disk = Vec::from_iter(
            files.filter_map(|file| Some(file.file_name().to_str()?.strip_suffix(".rule")?.to_owned())),
        );
        on_the_disk.sort_unstable();
        let others = self.in_memory().map(|rule| rule.name.to_owned()).chain(on_the_disk);
        match Rule::nearest_name(name, others.filter(|other| is_a_file_name(other) && other != name)) {
            Some(nearest) if fault.kind() != ErrorKind::Unsupported => Error::invalid(format!(
                "unknown rule {}: did you mean {nearest}? If not, its .rule file is needed",
                excerpt(name)
            )),
            _ => fault,
        }
    }

    fn in_memory(&self) -> impl Iterator<Item = EmbeddedRule<'_>> {
        let remembered = self.remembered.iter().map(|(name, text)| EmbeddedRule { name, text });
        self.embedded.iter().copied().chain(remembered)
    }

    /// The folders that were given, and then those where Golly keeps a user's own rules.
    fn own_folders(&self) -> impl Iterator<Item = PathBuf> {
        let personal = PERSONAL_FOLDERS.iter().filter_map(|folder| Some(std::env::home_dir()?.join(folder)));
        self.folders.iter().cloned().chain(personal)
    }

    /// Reads a rule that the caller has given, and its grid if it has a suffix. Unlike one that a pattern names, it may be
    /// the path of a `.rule` file.
    pub fn parse_with_grid(&self, text: &str) -> Result<(Rule, Option<Topology>)> {
        if let Some((stem, rest)) = text.rsplit_once(".rule")
            && (rest.is_empty() || rest.starts_with(':'))
        {
            let rule = Rule::open(format!("{stem}.rule"))
                .map_err(|error| error.about(format_args!("{stem}.rule")))?;
            return Ok((rule, rest.strip_prefix(':').map(str::parse).transpose()?));
        }
        let Some((name, suffix)) = text.split_once(':') else { return Ok((self.parse(text)?, None)) };
        let rule = self.parse(name)?;
        let grid = suffix.parse()?;
        let in_golly = rule.fit_grid(grid)?;
        if in_golly != grid {
            return Err(Error::invalid(format!(
                "under this rule Golly takes {grid} for {in_golly}, with sides of twice the range; give that grid, or \
                 give edges in place of a suffix"
            )));
        }
        Ok((rule, Some(grid)))
    }

    /// The first file of this `name` that defines a rule. An earlier file may give only colours, and
    /// then the rule takes those.
    fn find(&self, name: &str, supplied_folders: &[&str]) -> Result<Option<Rule>> {
        if !is_a_file_name(name) {
            return Ok(None);
        }
        let embedded = self.in_memory().filter(|rule| rule.name == name);
        let embedded = embedded.map(|rule| CandidateFile {
            place: format!("the embedded rule {name}"),
            file: RuleFile::new(rule.text),
            is_supplied: false,
        });
        let own = self.own_folders().map(|folder| (folder, false));
        let folders = own.chain(supplied_folders.iter().map(|folder| (PathBuf::from(folder), true)));
        let on_the_disk = folders.filter_map(|(folder, is_supplied)| {
            let path = folder.join(format!("{name}.rule"));
            path.is_file().then(|| CandidateFile {
                place: path.display().to_string(),
                file: read(&path),
                is_supplied,
            })
        });

        let mut colours_only: Option<(String, RuleFile)> = None;
        for CandidateFile { place, file, is_supplied } in embedded.chain(on_the_disk) {
            let mut file = file.map_err(|fault| fault.about(&place))?;
            if file.has_definition() {
                if let Some((_, colours)) = &colours_only {
                    file.add_colours_of(colours);
                }
                let is_supplied = is_supplied && colours_only.is_none();
                return file.to_rule(name, is_supplied).map(Some).map_err(|fault| fault.about(place));
            }
            colours_only.get_or_insert((place, file));
        }
        match colours_only {
            Some((place, _)) if !Rule::is_built_in(name) => Err(Error::invalid(
                "there is no @TABLE or @TREE section, here or in another file of this name",
            )
            .about(place)),
            _ => Ok(None),
        }
    }
}

/// The rule in the file of this `name` that an installed Golly finds, even if a built-in rule has the name too.
pub(crate) fn supplied_rule(name: &str) -> Option<Rule> {
    RuleFiles::default().find(name, &SUPPLIED_FOLDERS).ok()?
}

/// A name comes from a pattern file, so it must not be able to point outside the folders.
fn is_a_file_name(name: &str) -> bool {
    let is_plain = |c: char| c.is_alphanumeric() || "-_+.,()=".contains(c);
    !name.is_empty() && !name.starts_with('.') && name.chars().all(is_plain)
}

fn read(path: &Path) -> Result<RuleFile> {
    let mut bytes = Vec::new();
    File::open(path)?.take(limits::RULE_FILE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    RuleFile::new(&clean::to_text(bytes)?.0)
}

/// The name of the rule in the file at `path`, unless a pattern could not refer to it by that.
fn name_for(path: &Path) -> Option<&str> {
    let is_a_notation = |name: &str| Rule::is_built_in(name) && !Rule::is_a_nickname(name);
    path.file_stem()?.to_str().filter(|name| is_a_file_name(name) && !is_a_notation(name))
}

impl Rule {
    /// Reads a `.rule` file. As in Golly, the rule has the name of the file.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        read(path.as_ref())?.to_rule(name_for(path.as_ref()).unwrap_or("Unnamed"), false)
    }

    /// Writes a `.rule` file that Golly runs. One that is there already is replaced only once the new one is whole.
    ///
    /// Some rules that Golly knows by their spelling cannot be written: those with B0, a longer range, or over five states.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        let name = name_for(path).filter(|_| path.extension().is_some_and(|extension| extension == "rule"));
        let name = name.ok_or_else(|| {
            Error::invalid(
                "a rule's file is named like Forest.rule, with no space, and not like the spelling of a rule",
            )
        })?;
        let renamed = self.to_file()?.to_rule(name, false)?;
        let mut file = OutputFile::create(path)?;
        writeln!(file, "{}", renamed.file().expect("it was made from a file"))?;
        file.commit()
    }
}

impl FromStr for Rule {
    type Err = Error;

    /// Text that ends in `.rule` is a path. A name is looked up among the `.rule` files of an installed Golly.
    /// [`Reader::rules_folder`](crate::format::Reader::rules_folder) looks elsewhere too.
    fn from_str(text: &str) -> Result<Self> {
        // A loop that steps a small board names its rule each time, and to parse that takes longer than the step.
        static RECENT: Recent<String, Rule> = Recent::new();
        if let Some(rule) = RECENT.get(text) {
            return Ok(Rule::clone(&rule));
        }
        let (rule, None) = RuleFiles::default().parse_with_grid(text)? else {
            return Err(Error::invalid(format!(
                "rule {}: give the grid after the colon separately",
                excerpt(text)
            )));
        };
        // A user's own file may be edited.
        if rule.own_file().is_none() {
            RECENT.put(text.into(), rule.clone().into());
        }
        Ok(rule)
    }
}
