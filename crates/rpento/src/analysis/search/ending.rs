//! What becomes of a soup.

use std::sync::Arc;

use crate::analysis::Settled;
use crate::analysis::growth::codes::PATHOLOGICAL;
use crate::analysis::settle::Ash;

pub(crate) enum Ending {
    /// With whether the fast path was enough, and so can replay it.
    Settled(Ash, bool),
    /// It took the whole of [`lifespan`](crate::Pattern::lifespan) to settle it, and these are the codes of its ash.
    SettledLate(Settled, Vec<Arc<str>>),
    /// With the codes of what it is, or has in it.
    Unsettled(Vec<Arc<str>>),
    Exploded(&'static str),
}

impl Ending {
    /// Whether the soup has been seen neither to settle nor to grow.
    pub fn is_pathological(&self) -> bool {
        match self {
            Self::Settled(..) | Self::SettledLate(..) => false,
            Self::Unsettled(codes) => codes.iter().any(|code| &**code == PATHOLOGICAL),
            Self::Exploded(code) => *code == PATHOLOGICAL,
        }
    }
}
