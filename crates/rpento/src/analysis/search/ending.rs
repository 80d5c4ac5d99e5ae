//! What can become of a soup.

use std::sync::Arc;

use crate::analysis::Settled;
use crate::analysis::ash::PlacedCluster;
use crate::analysis::growth::codes::PATHOLOGICAL;

/// What a soup has been proven to leave.
pub(super) struct Ash {
    pub objects: Vec<PlacedCluster>,
    /// The generation at which they are as given, which the lifespan is not over.
    pub generation: u64,
    /// Whether the [quick](super::quick) way was enough, and so can replay it.
    pub is_quick: bool,
}

/// When a soup is given up, and what is then counted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Policy {
    Usual,
    /// For a rule in which most soups explode. It gives up sooner.
    Explosive,
}

impl Policy {
    /// The cell updates in all, and the cells awake at once, past which a soup has exploded.
    pub fn limits(self) -> (f64, f64) {
        if self == Self::Explosive { (1e9, 1e5) } else { (3e10, 1e6) }
    }
}

pub(super) enum Ending {
    Settled(Ash),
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
            Self::Settled(_) | Self::SettledLate(..) => false,
            Self::Unsettled(codes) => codes.iter().any(|code| &**code == PATHOLOGICAL),
            Self::Exploded(code) => *code == PATHOLOGICAL,
        }
    }
}
