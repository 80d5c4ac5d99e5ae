//! The cells, in whichever engine has them now.

use crate::basics::{Int, Result};
use crate::driver::costs::Unit;
use crate::driver::{Stop, Work};
use crate::engine::changes::Changes;
use crate::engine::dense::Dense;
use crate::engine::gpu::Gpu;
use crate::engine::hash::{Hash, Streams};
use crate::engine::textbook::Textbook;
use crate::engine::tiled::Tiled;
use crate::engine::{Engine, Setting, Stepper, Turn};
use crate::pattern::Cells;
use crate::sys;

pub(super) enum Running {
    /// In no engine.
    Resting(Cells),
    Dense(Box<Dense>),
    Tiled(Box<Tiled>),
    Hash(Box<Hash>),
    Changes(Box<Changes>),
    Gpu(Box<Gpu>),
    Textbook(Engine, Box<Textbook>),
}

/// A hash engine that is not in use, kept for what it has learnt.
pub(super) type SpareHash = Option<Box<Hash>>;

/// What an engine did in one turn.
pub(super) struct TurnReport {
    pub generations: Int,
    pub work: Work,
}

impl Running {
    pub fn engine(&self) -> Option<Engine> {
        match self {
            Self::Resting(_) => None,
            Self::Dense(_) => Some(Engine::Dense),
            Self::Tiled(_) => Some(Engine::Tiled),
            Self::Hash(hash) => Some(hash.engine()),
            Self::Changes(_) => Some(Engine::Changes),
            Self::Gpu(_) => Some(Engine::Gpu),
            Self::Textbook(engine, _) => Some(*engine),
        }
    }

    /// The engine, or else the cells at rest.
    fn stepper(&mut self) -> Result<&mut dyn Stepper, &mut Cells> {
        match self {
            Self::Resting(cells) => Err(cells),
            Self::Dense(engine) => Ok(&mut **engine),
            Self::Tiled(engine) => Ok(&mut **engine),
            Self::Hash(engine) => Ok(&mut **engine),
            Self::Changes(engine) => Ok(&mut **engine),
            Self::Gpu(engine) => Ok(&mut **engine),
            Self::Textbook(_, engine) => Ok(&mut **engine),
        }
    }

    pub fn advance(&mut self, setting: &Setting, turn: &Turn<'_>) -> Result<TurnReport> {
        let Ok(engine) = self.stepper() else { unreachable!("an engine is chosen before each turn") };
        let outcome = engine.advance(setting, turn);
        let work = engine.work().take();
        Ok(TurnReport { generations: outcome?, work })
    }

    /// The cells now, and the work that it took to get them.
    pub fn cells(&mut self, setting: &Setting) -> Result<(Cells, Work)> {
        match self.stepper() {
            Ok(engine) => Ok((engine.cells(setting)?, engine.work().take())),
            Err(cells) => Ok((cells.clone(), Work::default())),
        }
    }

    /// Puts these `cells` at rest in the place of the engine, which is freed.
    pub fn replace(&mut self, cells: Cells, setting: &Setting, spare: &mut SpareHash) {
        match std::mem::replace(self, Self::Resting(cells)) {
            Self::Hash(hash) if hash.bytes() <= setting.memory / 16 => *spare = Some(hash),
            Self::Tiled(tiled) if tiled.bytes() > setting.memory / 16 => {
                drop(tiled);
                sys::return_freed_memory();
            }
            _ => {}
        }
    }

    /// Takes the cells out of their engine, and frees it. Also gives the work that this took.
    pub fn rest(&mut self, setting: &Setting, spare: &mut SpareHash) -> Result<(&mut Cells, Work)> {
        let (cells, work) = self.cells(setting)?;
        self.replace(cells, setting, spare);
        Ok((self.stepper().err().expect("the cells are at rest"), work))
    }

    /// Hands the cells to `engine`, which is not `Auto`, and gives the work of the move. On failure they are left at rest.
    /// The user has `asked` for that engine, or for `Auto`.
    pub fn switch(
        &mut self,
        engine: Engine,
        asked: Engine,
        setting: &Setting,
        spare: &mut SpareHash,
        stop: Stop<'_>,
    ) -> Result<Work> {
        let (cells, mut work) = self.rest(setting, spare)?;
        let was_large = cells.bytes() > setting.memory / 16;
        *self = match engine {
            Engine::Dense => Self::Dense(Dense::new(cells, setting)?.into()),
            Engine::Tiled => Self::Tiled(Tiled::new(cells, setting, stop)?.into()),
            Engine::Hash | Engine::Stream => {
                let streams = match asked {
                    Engine::Stream => Streams::Used,
                    Engine::Auto if Engine::Stream.can_run(setting) => Streams::Sampled,
                    _ => Streams::Ignored,
                };
                let new = || Hash::new(setting, streams).map(Box::new);
                let mut hash = spare.take().map_or_else(new, Ok)?;
                hash.load(cells, setting, stop)?;
                Self::Hash(hash)
            }
            Engine::Changes => Self::Changes(Changes::new(cells, setting)?.into()),
            Engine::Gpu => Self::Gpu(Gpu::new(cells, 1, setting, stop)?.into()),
            textbook => Self::Textbook(textbook, Textbook::new(textbook, cells, setting)?.into()),
        };
        work.add(Unit::NewEngine, 1);
        if was_large {
            sys::return_freed_memory();
        }
        work += self.stepper().map_or_else(|_| Work::default(), |engine| engine.work().take());
        Ok(work)
    }
}
