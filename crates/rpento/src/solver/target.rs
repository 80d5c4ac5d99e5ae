//! One pattern whose predecessor is wanted, and the regions in which it is sought.
//!
//! A sparse pattern usually has a predecessor close by, and that is a far smaller problem. So that is tried first, and the
//! whole region only if it has none.

use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use super::member::Member;
use super::portfolio::Problem;
use super::reversal::Reversal;
use crate::basics::Result;
use crate::driver::Control;
use crate::pattern::Pattern;

pub(super) struct Target {
    near: Option<Reversal>,
    has_none_near: AtomicBool,
    /// `None` if it is too large. Then to be settled with no predecessor proves nothing.
    whole: Option<Reversal>,
}

impl Target {
    pub fn new(near: Option<Reversal>, whole: Option<Reversal>) -> Self {
        Self { near, has_none_near: false.into(), whole }
    }

    pub fn best(&self) -> Option<Pattern> {
        self.near.iter().chain(&self.whole).find_map(Reversal::best)
    }
}

impl Problem for Target {
    fn bytes(&self) -> usize {
        self.near.iter().chain(&self.whole).map(Reversal::bytes).max().unwrap_or(0)
    }

    fn attempt(&self, member: &Member<'_>) -> Result<bool> {
        if let Some(near) = &self.near {
            // When one member has proven that there is none, they all move on.
            let is_needless = || self.has_none_near.load(SeqCst) || member.stop.check().is_err();
            let stop = Control::new().cancel_when(&is_needless).stop();
            match near.attempt(&Member { stop, ..*member }) {
                Ok(true) if near.best().is_none() => self.has_none_near.store(true, SeqCst),
                Err(_) if self.has_none_near.load(SeqCst) => {}
                outcome => return outcome,
            }
        }
        self.whole.as_ref().map_or(Ok(true), |whole| whole.attempt(member))
    }
}
