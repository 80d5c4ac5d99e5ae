//! The names of the engines, and what each can run.

use std::fmt;
use std::str::FromStr;

use super::gpu::Gpu;
use super::setting::Setting;
use super::tiled;
use crate::basics::{Error, Result, excerpt};

/// A way to run a pattern. The choice changes the speed and the memory used, never the result.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Engine {
    /// Moves between `Dense`, `Tiled`, `Hash`, `Stream` and `Changes` as the pattern changes, and skips whole cycles.
    #[default]
    Auto,
    /// Rows of packed bits: for busy boards. It runs every rule on every grid.
    Dense,
    /// A sparse set of tiles that sleep when quiet: for chaos in open space. The rule's range is at most 8.
    Tiled,
    /// HashLife: for regular patterns and huge generation counts. The range is 1, and the grid has no twist.
    Hash,
    /// [`reference::copy`](crate::reference::copy).
    Copy,
    /// [`reference::sign`](crate::reference::sign).
    Sign,
    /// [`reference::plus_two`](crate::reference::plus_two).
    PlusTwo,
    /// [`reference::set`](crate::reference::set).
    Set,
    /// A list of the cells that are about to change: for turmites and the like. It runs rule files on the plane.
    Changes,
    /// A graphics card, with the `gpu` feature: for large, busy boards. The range is 1, and the grid is finite, with dead or
    /// wrapped edges. `Auto` never chooses it.
    Gpu,
    /// HashLife that advances streams of ships apart, where it can prove that they never touch: for self-constructing
    /// machines. It runs two-state rules of range 1 on the plane, without B0.
    Stream,
}

/// The adapter that [`Engine::Gpu`] runs on, or why there is none.
pub fn gpu_adapter() -> Result<String> {
    Gpu::adapter()
}

const NAMES: [(Engine, &str); 11] = [
    (Engine::Auto, "auto"),
    (Engine::Dense, "dense"),
    (Engine::Tiled, "tiled"),
    (Engine::Hash, "hash"),
    (Engine::Stream, "stream"),
    (Engine::Changes, "changes"),
    (Engine::Gpu, "gpu"),
    (Engine::Copy, "copy"),
    (Engine::Sign, "sign"),
    (Engine::PlusTwo, "plus-two"),
    (Engine::Set, "set"),
];

impl FromStr for Engine {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        NAMES.iter().find(|(_, name)| text.eq_ignore_ascii_case(name)).map(|(engine, _)| *engine).ok_or_else(
            || {
                Error::invalid(format!(
                    "unknown engine '{}'; use {}",
                    excerpt(text),
                    NAMES.map(|(_, name)| name).join(", ")
                ))
            },
        )
    }
}

impl fmt::Display for Engine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(NAMES.iter().find(|(engine, _)| engine == self).map_or("", |(_, name)| name))
    }
}

impl Engine {
    /// Fails, with the reason, if this engine cannot run this rule on this grid.
    pub(crate) fn check(self, setting: &Setting) -> Result<()> {
        match self.obstacle(setting) {
            Some(obstacle) => Err(Error::unsupported(format!("the {self} engine cannot run {obstacle}"))),
            None if self == Self::Gpu => Gpu::check(setting),
            None => Ok(()),
        }
    }

    pub(crate) fn can_run(self, setting: &Setting) -> bool {
        self.obstacle(setting).is_none()
    }

    fn obstacle(self, setting: &Setting) -> Option<&'static str> {
        let (plan, topology) = (&setting.plan, setting.grid.topology);
        let is_textbook = matches!(self, Self::Copy | Self::Sign | Self::PlusTwo | Self::Set);
        Some(match self {
            _ if plan.fills_space && !topology.is_finite() => {
                "an infinite grid in which every dead cell is born"
            }
            _ if is_textbook && setting.rule.counts().is_none() => "a rule that is not B/S",
            Self::Auto | Self::Dense => return None,
            Self::Tiled | Self::Hash if plan.fills_space => "a B0 rule on a matrix",
            Self::Tiled if plan.range > tiled::LONGEST_RANGE => "a rule whose range is over 8",
            Self::Hash | Self::Stream | Self::Gpu if plan.range > 1 => "a rule whose range is over 1",
            Self::Hash if topology.is_twisted() => "a Klein bottle, cross-surface or sphere",
            Self::Changes if plan.lookup().is_none() => "a rule that is not from a rule file",
            Self::Changes | Self::Stream if setting.grid.is_bounded() => "a bounded grid",
            Self::Stream if plan.planes > 1 => "a rule of more than two states",
            Self::Set | Self::Stream if setting.rule.has_b0() => "a B0 rule",
            Self::Tiled | Self::Hash | Self::Stream | Self::Changes => return None,
            Self::Set if !topology.has_dead_edges() => "a grid whose edges are joined",
            Self::Set => return None,
            _ if !topology.is_finite() => "an infinite grid; give it edges",
            _ if topology.edges().is_none() => "a grid with a shift or a twist",
            Self::Gpu => return None,
            _ if setting.rule.has_b0() && !plan.fills_space => "a B0 rule except on a matrix",
            _ => return None,
        })
    }
}
