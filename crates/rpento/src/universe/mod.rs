//! Running a pattern: the public face of the engines.

mod cycles;
mod estimates;
mod pilot;
mod running;
#[cfg(test)]
mod tests;

use std::fmt;
use std::time::{Duration, Instant};

use cycles::CycleFinder;
use pilot::Pilot;
use running::Running;

use crate::control::Control;
use crate::engine::{Engine, Setting, Turn};
use crate::error::{Error, Result};
use crate::int::Int;

use crate::pattern::Pattern;
use crate::simd::InstructionSet;
use crate::sys;

/// How long an engine works before the run looks at its [`Control`].
pub(crate) const TURN: Duration = Duration::from_millis(40);

/// A pattern that is being run.
///
/// ```
/// use rpento::{Pattern, Universe};
///
/// let mut universe = Universe::new(Pattern::builtin("r-pentomino").unwrap())?;
/// universe.advance(1103)?;
/// assert_eq!(universe.snapshot()?.population(), 116);
/// universe.advance(10u128.pow(30))?;
/// assert_eq!(universe.into_pattern()?.population(), 116);
/// # Ok::<(), rpento::Error>(())
/// ```
pub struct Universe {
    /// All of the pattern but its cells.
    header: Pattern,
    running: Running,
    setting: Setting,
    engine: Engine,
    pilot: Pilot,
}

/// Options for a [`Universe`]. None of them changes a result.
///
/// ```
/// use rpento::{Engine, Pattern, Universe};
///
/// let soup = Pattern::soup(256, 256, 7, 0.5)?;
/// let universe = Universe::builder().engine(Engine::Tiled).threads(2).memory_limit(64 << 20).build(soup)?;
/// # Ok::<(), rpento::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct UniverseBuilder {
    engine: Engine,
    threads: Option<usize>,
    memory: Option<usize>,
    instructions: Option<InstructionSet>,
}

impl UniverseBuilder {
    /// The default is [`Engine::Auto`].
    pub fn engine(mut self, engine: Engine) -> Self {
        self.engine = engine;
        self
    }

    /// The most threads to use. The default is `RPENTO_THREADS`, or else every core that the process may use.
    pub fn threads(mut self, count: usize) -> Self {
        self.threads = Some(count);
        self
    }

    /// The most bytes that the cells and the engines' tables may take. The default is half of what is available.
    pub fn memory_limit(mut self, bytes: usize) -> Self {
        self.memory = Some(bytes);
        self
    }

    /// The default is [`InstructionSet::detect`].
    pub fn instruction_set(mut self, instructions: InstructionSet) -> Self {
        self.instructions = Some(instructions);
        self
    }

    /// Takes the pattern by value, so that a large board can be stepped where it lies.
    /// It fails if the engine cannot run the pattern's rule or grid.
    pub fn build(&self, mut pattern: Pattern) -> Result<Universe> {
        let instructions = self.instructions.unwrap_or_else(InstructionSet::detect);
        let setting = Setting::new(
            &pattern,
            instructions,
            self.threads,
            self.memory.unwrap_or_else(sys::default_memory_limit),
        );
        self.engine.check(&setting)?;
        let running = Running::Resting(std::mem::take(&mut pattern.cells));
        Ok(Universe { header: pattern, running, setting, engine: self.engine, pilot: Pilot::default() })
    }
}

impl Universe {
    /// A universe with the default options.
    pub fn new(pattern: Pattern) -> Result<Self> {
        Self::builder().build(pattern)
    }

    /// Options for a universe.
    pub fn builder() -> UniverseBuilder {
        UniverseBuilder::default()
    }

    /// The generation that the cells are at.
    pub fn generation(&self) -> &Int {
        &self.header.generation
    }

    /// Advances by exactly `generations`.
    pub fn advance(&mut self, generations: impl Into<Int>) -> Result<()> {
        self.advance_with(generations, &mut Control::new())
    }

    /// Advances by exactly `generations`, unless `control` or the memory limit stops the run.
    ///
    /// After any error the universe is at a whole generation, which [`Self::generation`] gives, and can carry on.
    pub fn advance_with(&mut self, generations: impl Into<Int>, control: &mut Control<'_>) -> Result<()> {
        let generations = generations.into();
        Self::check_forwards(&generations)?;
        let target = self.generation() + generations;
        let mut cycles = CycleFinder::new(&self.setting, self.engine == Engine::Auto);
        while *self.generation() < target {
            control.stop().check()?;
            self.take_turn(&target, &mut cycles, control)?;
            control.report(self.generation(), &target);
        }
        Ok(())
    }

    pub(crate) fn check_forwards(generations: &Int) -> Result<()> {
        if *generations < 0 {
            return Err(Error::invalid(format!(
                "cannot advance by {generations} generations: time runs one way"
            )));
        }
        Ok(())
    }

    fn take_turn(&mut self, target: &Int, cycles: &mut CycleFinder, control: &mut Control<'_>) -> Result<()> {
        let Self { header, running, setting, pilot, .. } = self;
        let (left, is_auto, stop) =
            (target - &header.generation, self.engine == Engine::Auto, control.stop());
        let parity = header.generation.parity();
        if is_auto {
            pilot.steer(running, setting, &left, parity, control)?;
        } else if running.engine() != Some(self.engine) {
            running.switch(self.engine, setting, &mut None, stop)?;
            control.explain(&format!("{}, as asked", self.engine));
        }

        let most = cycles.until_next_look().map_or(left.clone(), |until| until.min(left));
        let started = Instant::now();
        let pause = started + if is_auto { pilot.patience().min(TURN) } else { TURN };
        let done = match running.advance(setting, &Turn { parity, most: &most, pause, stop }) {
            Ok(done) => done,
            Err(error) if is_auto => return pilot.recover(error, running, setting, control),
            Err(error) => return Err(error),
        };
        pilot.record(&done, started.elapsed(), running);
        header.forget_the_source();
        header.generation += &done;

        if let Some((period, skipped)) =
            cycles.observe(&done, started.elapsed(), &(target - &header.generation), running, setting)?
        {
            control.explain(&format!(
                "the pattern repeats after {period} generations, so {skipped} are skipped"
            ));
            header.generation += skipped;
        }
        Ok(())
    }

    /// The pattern as it is now. The universe can carry on, and does not change the snapshot.
    ///
    /// A dense board is shared until either is changed. Other forms take time in proportion to their size in memory.
    pub fn snapshot(&mut self) -> Result<Pattern> {
        Ok(Pattern { cells: self.running.cells(&self.setting)?, ..self.header.clone() })
    }

    /// The pattern as it is now.
    pub fn into_pattern(mut self) -> Result<Pattern> {
        self.pilot = Pilot::default();
        self.snapshot()
    }

    /// The state of a cell. To read many, take a [`Self::snapshot`].
    pub fn get(&mut self, x: impl Into<Int>, y: impl Into<Int>) -> Result<u8> {
        Ok(self.running.cells(&self.setting)?.get(&x.into(), &y.into()))
    }

    /// Sets the state of a cell, as [`Pattern::set`] does.
    pub fn set(&mut self, x: impl Into<Int>, y: impl Into<Int>, state: u8) -> Result<()> {
        let cells = self.running.rest(&self.setting, &mut self.pilot.spare)?;
        let mut pattern = Pattern { cells: std::mem::take(cells), ..self.header.clone() };
        let outcome = pattern.set(x, y, state);
        *cells = pattern.cells;
        outcome
    }

    pub(crate) fn setting(&self) -> &Setting {
        &self.setting
    }

    /// Replaces the cells and the generation with those of `state`, which has the same rule and grid.
    pub(crate) fn return_to(&mut self, state: &Pattern) {
        if let Running::Hash(hash) =
            std::mem::replace(&mut self.running, Running::Resting(state.cells.clone()))
        {
            self.pilot.spare = Some(hash).filter(|hash| hash.bytes() <= self.setting.memory / 16);
        }
        self.header.generation = state.generation.clone();
    }

    /// Uses another engine from now on. It fails if that engine cannot run the rule or the grid.
    pub fn set_engine(&mut self, engine: Engine) -> Result<()> {
        engine.check(&self.setting)?;
        (self.engine, self.pilot) = (engine, Pilot::default());
        Ok(())
    }
}

/// The frames in a film of `generations` that has both ends, and one at each multiple of `every`.
pub(crate) fn frame_count(generations: &Int, every: &Int) -> Result<Int> {
    Universe::check_forwards(generations)?;
    if *every < 1 {
        return Err(Error::invalid(format!("frames are 1 or more generations apart, not {every}")));
    }
    Ok((generations + every - 1) / every + 1)
}

impl fmt::Debug for Universe {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Universe")
            .field("rule", &self.header.rule_string())
            .field("generation", self.generation())
            .field("engine", &self.engine)
            .finish_non_exhaustive()
    }
}
