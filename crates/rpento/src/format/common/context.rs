//! What a parser is told beside its text: how to find a rule, which one replaces it, and how much memory there is.

use super::{Document, EmbeddedRule, Format};
use crate::basics::{Result, Topology};
use crate::format::rule_files::RuleFiles;
use crate::pattern::{Grid, Pattern};
use crate::rule::Rule;

#[derive(Clone)]
pub struct Context<'a> {
    pub files: RuleFiles<'a>,
    /// The rule that replaces the input's own.
    pub new_rule: Option<Rule>,
    /// The rule of an input that states none, unless it is replaced.
    pub default_rule: Rule,
    /// The grid that replaces the input's own. The parsers leave that to the reader.
    pub new_grid: Option<Topology>,
    /// The most bytes that the cells may take.
    pub memory: usize,
    /// Which colour or symbol the caller has said is alive.
    pub alive: Option<&'a str>,
    /// Whether the caller has said that two columns are coordinates.
    pub has_coordinates: bool,
    /// Whether an array of boards may be one document.
    pub keeps_arrays_whole: bool,
}

impl Context<'_> {
    /// A context in which every input is read under `rule`.
    pub fn under(rule: Rule, memory: usize) -> Self {
        Self {
            files: RuleFiles::default(),
            new_rule: Some(rule),
            default_rule: Rule::LIFE,
            new_grid: None,
            memory,
            alive: None,
            has_coordinates: false,
            keeps_arrays_whole: false,
        }
    }

    /// The rule of an input that states none.
    pub fn rule(&self) -> Rule {
        self.new_rule.as_ref().unwrap_or(&self.default_rule).clone()
    }

    /// The rule to read the cells under, for an input that states the rule `name`, and may have its `file`.
    pub fn rule_for(&self, name: &str, file: Option<EmbeddedRule<'_>>) -> Result<Rule> {
        let file = Vec::from_iter(file);
        let own = if file.is_empty() { self.files } else { RuleFiles { embedded: &file, ..self.files } };
        match &self.new_rule {
            None => own.parse(name),
            // The marks of a History or a Super pattern have to be read, for the reader to take them off.
            Some(new_rule) if new_rule.states() == 2 => match own.parse(name) {
                Ok(stated) if stated.base().is_some() => Ok(stated),
                _ => Ok(new_rule.clone()),
            },
            // A rule that is being replaced need not be one that we know.
            Some(new_rule) => Ok(new_rule.clone()),
        }
    }

    /// A document with no cells yet, for an input that has `stated` a rule and perhaps a grid, on some line.
    pub fn start(&self, format: Format, stated: Option<(usize, &str)>) -> Result<Document> {
        let mut document = Document::new(Pattern { rule: self.rule(), ..Pattern::new() }, format);
        let Some((line, text)) = stated.filter(|(_, text)| !text.trim().is_empty()) else {
            return Ok(document);
        };
        let (name, suffix) = text.split_once(':').unwrap_or((text, ""));
        document.has_own_rule = true;
        document.pattern.rule = self.rule_for(name, None).map_err(|error| error.on_line(line))?;
        let own_rule = Rule::from_notation(name.trim()).unwrap_or_default();
        match suffix.parse().and_then(|grid| place_grid(&mut document, grid, &own_rule, line)) {
            // A bad grid does not matter if it is about to be replaced.
            Err(error) if self.new_grid.is_none() => Err(error.on_line(line)),
            _ => Ok(document),
        }
    }
}

/// Gives `document` the grid that its file asks for on `line`. Like Golly, it enlarges one that is too small for `rule`.
pub fn place_grid(document: &mut Document, asked: Topology, rule: &Rule, line: usize) -> Result<()> {
    let grid = rule.fit_grid(asked)?;
    if grid != asked {
        document.warn(
            line,
            format_args!("as in Golly, the grid {asked} becomes {grid}, to be twice the rule's range"),
        );
    }
    document.pattern.grid = Grid::centred(grid);
    Ok(())
}
