//! The engines. Each holds the cells in its own structure, and all give the same result.

pub(crate) mod changes;
pub(crate) mod dense;
pub(crate) mod hash;
pub(crate) mod textbook;
pub(crate) mod tiled;

use std::fmt;
use std::str::FromStr;
use std::time::Instant;

use crate::control::Stop;
use crate::error::{Error, Result, excerpt};
use crate::int::Int;
use crate::kernel::Plan;
use crate::pattern::{Cells, Grid, Pattern};
use crate::rule::Rule;
use crate::simd::InstructionSet;
use crate::sys::Threads;

/// A way to run a pattern. The choice changes the speed and the memory used, never the result.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Engine {
    /// Moves between `Dense`, `Tiled`, `Hash` and `Changes` as the pattern changes, and skips whole cycles.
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
}

const NAMES: [(Engine, &str); 9] = [
    (Engine::Auto, "auto"),
    (Engine::Dense, "dense"),
    (Engine::Tiled, "tiled"),
    (Engine::Hash, "hash"),
    (Engine::Changes, "changes"),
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
        let (plan, topology) = (&setting.plan, setting.grid.topology);
        let is_textbook = matches!(self, Self::Copy | Self::Sign | Self::PlusTwo | Self::Set);
        let obstacle = match self {
            _ if plan.fills_space && !topology.is_finite() => "a literal B0 rule on an infinite grid",
            _ if is_textbook && setting.rule.counts().is_none() => "a rule that is not B/S",
            Self::Auto | Self::Dense => return Ok(()),
            Self::Tiled | Self::Hash if plan.fills_space => "a B0 rule on a matrix, where it is literal",
            Self::Tiled if plan.range > tiled::LONGEST_RANGE => "a rule whose range is over 8",
            Self::Hash if plan.range > 1 => "a rule whose range is over 1",
            Self::Hash if topology.is_twisted() => "a Klein bottle, cross-surface or sphere",
            Self::Changes if plan.lookup().is_none() => "a rule that is not from a rule file",
            Self::Changes if setting.grid.is_bounded() => "a bounded grid",
            Self::Tiled | Self::Hash | Self::Changes => return Ok(()),
            Self::Set if setting.rule.has_b0() => "a B0 rule",
            Self::Set if !topology.has_dead_edges() => "a grid whose edges are joined",
            Self::Set => return Ok(()),
            _ if !topology.is_finite() => "an infinite grid; give it edges",
            _ if topology.edges().is_none() => "a grid with a shift or a twist",
            _ if setting.rule.has_b0() && !plan.fills_space => "a B0 rule except on a matrix",
            _ => return Ok(()),
        };
        Err(Error::unsupported(format!("the {self} engine cannot run {obstacle}")))
    }
}

/// What stays the same for a whole run.
pub(crate) struct Setting {
    pub rule: Rule,
    pub plan: Plan,
    pub grid: Grid,
    pub threads: Threads,
    /// The most bytes that the cells may take, in all their forms together.
    pub memory: usize,
}

impl Setting {
    pub fn new(
        pattern: &Pattern,
        instructions: InstructionSet,
        threads: Option<usize>,
        memory: usize,
    ) -> Self {
        Self {
            plan: Plan::new(&pattern.rule, pattern.has_literal_b0(), instructions),
            rule: pattern.rule.clone(),
            grid: pattern.grid.clone(),
            threads: Threads::new(threads),
            memory,
        }
    }
}

/// One turn of work for an engine.
pub(crate) struct Turn<'a> {
    /// The parity of the current generation, which some B0 rules depend on.
    pub parity: usize,
    /// Advance by no more than this, which is positive.
    pub most: &'a Int,
    /// Return at about this time, having done something.
    pub pause: Instant,
    /// For long jobs that cannot pause, but can be given up.
    pub stop: Stop<'a>,
}

impl Turn<'_> {
    /// Calls `step(parity, most)` until the turn is over, and adds up the generations that it reports.
    /// A failure after some progress is held back. It will happen again at the start of the next turn.
    fn repeat(&self, mut step: impl FnMut(usize, u64) -> Result<u64>) -> Result<Int> {
        let (most, mut done) = (self.most.to_u64().unwrap_or(u64::MAX), 0);
        while done < most && (done == 0 || Instant::now() < self.pause) {
            match step((self.parity + (done % 2) as usize) % 2, most - done) {
                Ok(generations) => done += generations,
                Err(error) if done == 0 => return Err(error),
                Err(_) => break,
            }
        }
        Ok(done.into())
    }
}

pub(crate) trait Stepper: Send {
    /// Gives the number of generations done, which may be 0. After an error the cells are as they were.
    fn advance(&mut self, setting: &Setting, turn: &Turn<'_>) -> Result<Int>;

    /// The cells now. The engine can carry on afterwards.
    fn cells(&mut self, setting: &Setting) -> Result<Cells>;
}
