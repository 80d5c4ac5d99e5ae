//! What a collision is to make.

use crate::analysis::{Analyser, Census, Finder, Kind};
use crate::basics::excerpt;
use crate::driver::Stop;
use crate::format::{Document, Input, Reader};
use crate::{Control, Error, Pattern, Result, Rule, Topology, Universe};

#[derive(Clone, Debug)]
pub(super) enum Wanted {
    Text(String),
    Pattern(Box<Pattern>),
}

pub(super) struct Product {
    census: Census,
    /// Several objects that keep pace with each other make a *constellation*.
    constellation: Option<Finder>,
    is_clean: bool,
}

impl Product {
    pub fn new(wanted: &Wanted, is_clean: bool, rule: &Rule, stop: Stop<'_>) -> Result<Self> {
        let mut product = Self { census: Census::default(), constellation: None, is_clean };
        let mut pattern = match wanted {
            // The codes of what grows hold no cells to read.
            Wanted::Text(code)
                if ["yl", "zz_", "ov_", "PATHOLOGICAL"].iter().any(|prefix| code.starts_with(prefix)) =>
            {
                product.census.add(code, 1);
                return Ok(product);
            }
            Wanted::Text(text) => {
                let documents =
                    Reader::new().default_rule(rule.clone()).read_input(Input::from_bytes(text.as_bytes()));
                documents.and_then(Document::only).map_err(|error| error.about(excerpt(text)))?.pattern
            }
            Wanted::Pattern(pattern) => Pattern::clone(pattern),
        };
        pattern.set_topology(Topology::INFINITE)?;
        pattern.set_rule(rule.clone())?;
        let identity = Analyser::new().identify(&pattern, &mut Control::with_stop(stop))?;
        match (identity.parts().cloned(), identity.growth) {
            (_, Some(growth)) => product.census.add(&growth.apgcode, 1),
            (Some(census), None) => product.census = census,
            (None, None) if identity.kind == Kind::Empty && is_clean => {}
            (None, None) if identity.kind == Kind::Empty => {
                return Err(Error::invalid("what is to be made dies out")
                    .with_remedy("clean", "lists those that leave nothing"));
            }
            (None, None) => {
                return Err(Error::invalid(format!(
                    "what is to be made does not settle into objects under {rule}"
                )));
            }
        }
        if let Some(repeat) = identity.repeat
            && product.census.iter().map(|(_, count)| count).sum::<u64>() > 1
        {
            product.constellation = Some(Finder::new(&after(&pattern, repeat.start, stop)?));
        }
        Ok(product)
    }

    pub fn is_counted_in(&self, census: &Census) -> bool {
        if self.is_clean {
            return *census == self.census;
        }
        self.census.iter().all(|(code, count)| census.get(code) >= count)
    }

    /// Whether a `collision` that leaves the right objects after its `lifespan` has them in the right places.
    pub fn is_arranged_in(&self, collision: &Pattern, lifespan: Option<u64>, stop: Stop<'_>) -> Result<bool> {
        // By then no ship that is leaving still touches it.
        const CLEAR: u64 = 256;
        let (Some(finder), Some(lifespan)) = (&self.constellation, lifespan) else {
            return Ok(self.constellation.is_none());
        };
        Ok(*finder.find_in(&after(collision, lifespan + CLEAR, stop)?, &Control::with_stop(stop))?.count()
            > 0)
    }
}

fn after(pattern: &Pattern, generations: u64, stop: Stop<'_>) -> Result<Pattern> {
    let mut universe = Universe::builder().threads(1).build(pattern.clone())?;
    universe.advance_with(generations, &mut Control::with_stop(stop))?;
    universe.into_pattern()
}
