//! What the states of a rule are called.

use super::{Family, Rule, RuleFile};

/// Those of History, with which Super starts too.
const MARKS: [&str; 7] =
    ["dead", "alive", "once alive", "marked, alive", "marked, dead", "starting, alive", "boundary"];

impl Rule {
    /// A name for each state, from the `@NAMES` of the rule's file or else from its family. It may be empty.
    ///
    /// ```
    /// assert_eq!("/2/3".parse::<rpento::Rule>()?.state_names(), ["dead", "alive", "dying"]);
    /// # Ok::<(), rpento::Error>(())
    /// ```
    pub fn state_names(&self) -> Vec<String> {
        let file = self.file().and_then(|text| RuleFile::new(text).ok());
        let listed = file.as_ref().map(RuleFile::state_names).unwrap_or_default();
        let usual = |state: usize| match self.family() {
            Some(Family::Marked(_)) => MARKS.get(state).copied().unwrap_or(MARKS[4 - state % 2]),
            Some(Family::Map(_) | Family::Range(_)) => ["dead", "alive", "dying"][state.min(2)],
            _ => "",
        };
        let name =
            |state| listed.iter().find(|(own, _)| *own == state).map_or(usual(state), |(_, name)| name);
        (0..self.states()).map(|state| name(state).to_owned()).collect()
    }
}
