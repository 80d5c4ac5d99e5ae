//! Running a pattern: the public face of the engines.

mod auto;
mod cycles;
mod outlook;
mod policy;
mod running;
#[cfg(test)]
mod tests;

use std::fmt;
use std::sync::Arc;

use auto::Auto;
use cycles::CycleFinder;
use running::Running;

use crate::basics::{ErrorKind, Int, Result};
use crate::driver::{Control, Driver, Job, TURN, Work};
use crate::engine::{Engine, GpuTuning, Setting, Turn};
use crate::format::Summary;
use crate::kernel::Statistic;
use crate::pattern::Pattern;
use crate::simd::InstructionSet;
use crate::sys;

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
    setting: Arc<Setting>,
    engine: Engine,
    auto: Auto,
    cycles: CycleFinder,
    /// Where its driver is going.
    end: Int,
    /// Whether the last turn ended short of where it was going.
    is_paused: bool,
    /// All that the engines have done in advancing it, and in giving its cells.
    work: Work,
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
    gpu_tuning: Option<GpuTuning>,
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

    /// In place of `RPENTO_GPU_TUNING`.
    pub fn gpu_tuning(mut self, tuning: GpuTuning) -> Self {
        self.gpu_tuning = Some(tuning);
        self
    }

    /// Takes the pattern by value, so that a large board can be stepped where it lies.
    /// It fails if the engine cannot run the pattern's rule or grid.
    pub fn build(&self, mut pattern: Pattern) -> Result<Universe> {
        let instructions = self.instructions.unwrap_or_else(InstructionSet::detect);
        let memory = self.memory.unwrap_or_else(sys::default_memory_limit);
        let setting = Setting {
            gpu_tuning: self.gpu_tuning,
            ..Setting::new(&pattern, instructions, self.threads, memory)
        };
        self.engine.check(&setting)?;
        pattern.topology().height().map_or(Ok(()), |height| pattern.rule.check_height(height))?;
        let running = Running::Resting(std::mem::take(&mut pattern.cells));
        Ok(Universe {
            header: pattern,
            running,
            engine: self.engine,
            auto: Auto::default(),
            cycles: CycleFinder::new(&setting, self.engine),
            end: Int::ZERO,
            is_paused: false,
            work: Work::default(),
            setting: setting.into(),
        })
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
    /// After any error the universe is at a whole generation, which [`Self::generation`] gives, and can carry on, unless
    /// its GPU [was lost](ErrorKind::DeviceLost).
    /// To pause a run, or to look at it every so often, give the universe to a [`Driver`].
    pub fn advance_with(&mut self, generations: impl Into<Int>, control: &mut Control<'_>) -> Result<()> {
        Driver::new(self, generations)?.finish(self, control)
    }

    /// The pattern as it is now. The universe can carry on, and does not change the snapshot.
    ///
    /// A dense board is shared until either is changed. Other forms take time in proportion to their size in memory.
    pub fn snapshot(&mut self) -> Result<Pattern> {
        let (cells, work) = self.running.cells(&self.setting)?;
        // A look during a pause, such as for a checkpoint, comes when the clock says so, and must not sway a choice.
        if !self.is_paused {
            self.auto.record_reading(work.seconds());
            self.work += work;
        }
        Ok(Pattern { cells, ..self.header.clone() })
    }

    /// The pattern as it is now.
    pub fn into_pattern(mut self) -> Result<Pattern> {
        self.auto.spare = None;
        self.snapshot()
    }

    /// The number of cells whose state is not 0.
    pub fn population(&mut self) -> Result<Int> {
        match &mut self.running {
            Running::Gpu(gpu) => Ok(gpu.count(Statistic::Population)?[0].into()),
            Running::Tiled(tiled) => Ok(tiled.population().into()),
            _ => Ok(self.snapshot()?.population()),
        }
    }

    /// The smallest rectangle around the cells whose state is not 0, if there are any.
    pub fn bounding_box(&mut self) -> Result<Option<crate::Rect>> {
        match &mut self.running {
            Running::Gpu(gpu) => gpu.bounding_box(),
            _ => Ok(self.snapshot()?.bounding_box()),
        }
    }

    /// The population, the bounding box and the rest. Cells that are on a GPU are counted there.
    pub fn summary(&mut self) -> Result<Summary> {
        if !matches!(self.running, Running::Gpu(_)) {
            return Ok(Summary::of(&self.snapshot()?));
        }
        let (population, bounds) = (self.population()?, self.bounding_box()?);
        Ok(Summary::with_counts(&self.header, population, bounds))
    }

    /// Frees the memory of the engines, and keeps only the cells. The universe can carry on, but HashLife starts afresh.
    pub fn shrink(&mut self) -> Result<()> {
        self.auto = Auto::default();
        self.running.rest(&self.setting, &mut None).map(drop)
    }

    /// The state of a cell. To read many, take a [`Self::snapshot`].
    pub fn get(&mut self, x: impl Into<Int>, y: impl Into<Int>) -> Result<u8> {
        Ok(self.running.cells(&self.setting)?.0.get(&x.into(), &y.into()))
    }

    /// Sets the state of a cell, as [`Pattern::set`] does.
    pub fn set(&mut self, x: impl Into<Int>, y: impl Into<Int>, state: u8) -> Result<()> {
        self.cycles = CycleFinder::new(&self.setting, self.engine);
        let (cells, _) = self.running.rest(&self.setting, &mut self.auto.spare)?;
        let mut pattern = Pattern { cells: std::mem::take(cells), ..self.header.clone() };
        let outcome = pattern.set(x, y, state);
        *cells = pattern.cells;
        outcome
    }

    /// What the engines have done so far, in the units that `auto` chooses by.
    pub fn work(&self) -> &Work {
        &self.work
    }

    pub(crate) fn setting(&self) -> &Arc<Setting> {
        &self.setting
    }

    /// Replaces the cells and the generation with those of `state`, which has the same rule and grid.
    pub(crate) fn return_to(&mut self, state: &Pattern) {
        self.running.replace(state.cells.clone(), &self.setting, &mut self.auto.spare);
        self.cycles = CycleFinder::new(&self.setting, self.engine);
        self.header.generation = state.generation.clone();
    }

    /// Uses another engine from now on. It fails if that engine cannot run the rule or the grid.
    pub fn set_engine(&mut self, engine: Engine) -> Result<()> {
        engine.check(&self.setting)?;
        if engine == Engine::Auto {
            self.running.rest(&self.setting, &mut None)?;
        }
        self.engine = engine;
        self.auto = Auto::default();
        self.cycles = CycleFinder::new(&self.setting, engine);
        Ok(())
    }

    /// Skips as many whole cycles as fit in the `left` generations, if a cycle is known. Says whether it skipped any.
    fn skip_cycles(&mut self, left: &Int, control: &mut Control<'_>) -> Result<bool> {
        let Some(cycle) = self.cycles.found.as_ref().filter(|cycle| cycle.period <= *left) else {
            return Ok(false);
        };
        let skipped = cycle.skip(left, &mut self.running, &self.setting)?;
        let period = &cycle.period;
        control.explain(format_args!(
            "the pattern repeats after {period} generations, so {skipped} are skipped"
        ));
        self.header.generation += skipped;
        Ok(true)
    }

    /// Has an engine do one turn, of at most `left` generations.
    fn run_engine(&mut self, left: Int, control: &mut Control<'_>) -> Result<()> {
        let Self { header, running, setting, auto, cycles, .. } = self;
        let (is_auto, parity) = (self.engine == Engine::Auto, header.generation.parity());
        let left_in_all = (&self.end - &header.generation).max(left.clone());
        if is_auto {
            auto.choose(running, setting, left_in_all.to_f64(), parity, control)?;
        } else if running.engine() != Some(self.engine) {
            self.work += running.switch(self.engine, self.engine, setting, &mut None, control.stop())?;
            let place = if let Running::Gpu(gpu) = running {
                format!(", on {}", gpu.describe())
            } else {
                String::new()
            };
            control.explain(format_args!("{}, as asked{place}", self.engine));
        }

        let engine = running.engine();
        let most = cycles.until_next_look().map_or_else(|| left.clone(), |look| look.min(left.clone()));
        let budget = if is_auto { auto.budget().min(TURN) } else { TURN };
        let turn = match running.advance(setting, &Turn { parity, most: &most, budget, stop: control.stop() })
        {
            Ok(turn) => turn,
            Err(error) if is_auto => return auto.recover(error, running, setting, control),
            Err(error) => return Err(error),
        };
        if running.engine() != engine {
            control
                .explain(format_args!("stream, because much of the work is on ships that pass each other"));
        }
        let left = left_in_all - &turn.generations;
        header.clear_file_layout_hints();
        header.generation += &turn.generations;
        auto.record(&turn, left == 0);
        let looked = cycles.observe(&turn, &left, running, setting);
        self.work += turn.work;
        match looked {
            // The run can do without a look that there is no room for.
            Err(error) if error.kind() == ErrorKind::OutOfMemory => Ok(()),
            looked => looked,
        }
    }
}

impl Job for Universe {
    fn reached(&self) -> Int {
        self.generation().clone()
    }

    fn plan_for(&mut self, end: &Int) {
        self.end = end.clone();
    }

    fn take_turn(&mut self, until: &Int, control: &mut Control<'_>) -> Result<()> {
        let left = until - self.generation();
        if left > 0 && !self.skip_cycles(&left, control)? {
            self.run_engine(left, control)?;
        }
        self.is_paused = self.generation() < until;
        Ok(())
    }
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
