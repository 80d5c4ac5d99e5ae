//! Identify and Lifespan. They cannot pause, so a host runs them apart from the session, where it can stop them.

use rpento::analysis::Analyser;
use rpento::report::Report;
use rpento::{Control, Pattern, UniverseBuilder};

use crate::protocol::Outcome;

/// All that is needed to analyse a pattern.
pub struct Question {
    /// What is asked about.
    pub pattern: Pattern,
    /// The limits to keep to.
    pub builder: UniverseBuilder,
}

impl Question {
    /// A [`Report`] as JSON. The `topic` is `identify` or `lifespan`.
    pub fn answer(self, topic: &[u8], control: &mut Control<'_>) -> Outcome<Vec<u8>> {
        let (analyser, start) = (Analyser::new().universe_options(self.builder), self.pattern.generation());
        Ok(match topic {
            b"identify" => {
                serde_json::to_vec(&Report::of_identity(&analyser.identify(&self.pattern, control)?, start))?
            }
            b"lifespan" => {
                serde_json::to_vec(&Report::of_fate(&analyser.lifespan(&self.pattern, control)?, start))?
            }
            _ => return Err("bad request: there is no such question".into()),
        })
    }
}
