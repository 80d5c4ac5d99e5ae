//! A rule, ready for a card: its circuits, and the kernels that have been made from them and checked.

use std::sync::{Arc, Mutex, MutexGuard};

use rustc_hash::FxHashMap;

use super::boards::GpuBoards;
use super::card::Card;
use super::count;
use super::kernel::GpuKernel;
use super::layout::{Demands, LaunchLayout};
use super::shader::{self, ShaderForm};
use crate::basics::random::Random;
use crate::basics::{Edges, Error, Int, Rect, Result};
use crate::circuit::{Basis, Circuit, CircuitSource, View};
use crate::driver::Stop;
use crate::engine::dense::Dense;
use crate::engine::{GpuTuning, Setting, Stepper, Turn};
use crate::kernel::Plan;
use crate::kernel::Statistic::{Births, Deaths, Population};
use crate::pattern::{Cells, Pattern};
use crate::rule::Rule;
use crate::simd::InstructionSet;
use crate::sys::Recent;

/// The seconds of search for a small circuit. A driver takes longer than this to compile it.
const EFFORT: f64 = 0.025;

/// NVIDIA's cards have an instruction for any gate of three inputs. The others all have a select.
const NVIDIA: u32 = 0x10de;

/// The programs that were made last, so that a call in a loop compiles nothing. A card is known by its address, which
/// its programs keep in use.
static RECENT: Recent<(usize, Rule, bool, Edges, GpuTuning), GpuProgram> = Recent::new();

pub(super) struct GpuProgram {
    card: Arc<Card>,
    rule: Rule,
    has_literal_b0: bool,
    edges: Edges,
    pub tuning: GpuTuning,
    /// One circuit, or two that take turns, starting at even generations.
    phases: Vec<Circuit>,
    kernels: Mutex<FxHashMap<ShaderForm, Arc<GpuKernel>>>,
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(|poisoned| poisoned.into_inner())
}

impl GpuProgram {
    pub fn of(card: &Arc<Card>, setting: &Setting) -> Result<Arc<Self>> {
        let (rule, has_literal_b0) = (&setting.rule, setting.plan.fills_space);
        let edges = setting.grid.topology.edges().unwrap_or_default();
        let tuning = setting.gpu_tuning.map_or_else(GpuTuning::from_environment, Ok)?;
        let key = (Arc::as_ptr(card).addr(), rule.clone(), has_literal_b0, edges, tuning);
        if let Some(known) = RECENT.get(&key) {
            return Ok(known);
        }

        let has_three_inputs = tuning.inputs.map_or(card.info.vendor == NVIDIA, |inputs| inputs == 3);
        let basis = if has_three_inputs { Basis::ThreeInputs } else { Basis::WithSelect };
        let circuits = View::phases(rule, has_literal_b0, false)
            .map(|view| CircuitSource::new(rule, view)?.circuit(basis, EFFORT));
        let phases = circuits.collect::<Option<_>>().ok_or_else(|| {
            Error::unsupported(format!("the gpu engine cannot run {rule}, whose circuit would be too large"))
        })?;
        let (card, rule, kernels) = (card.clone(), rule.clone(), Mutex::default());
        let program = Arc::new(Self { card, rule, has_literal_b0, edges, tuning, phases, kernels });
        RECENT.put(key, program.clone());
        Ok(program)
    }

    pub fn demands(&self) -> Demands {
        let of_each = self.phases.iter().map(shader::demands);
        of_each.max_by_key(|demands| demands.instructions).expect("there is a phase")
    }

    fn uses_subgroups(&self) -> bool {
        self.card.has_subgroups() && self.tuning.subgroups != Some(0)
    }

    /// The settings that are in effect with this `layout`, chosen or given.
    pub fn tuning_for(&self, layout: &LaunchLayout) -> GpuTuning {
        GpuTuning {
            generations: Some(layout.generations),
            words: Some(layout.lane_words),
            rows: Some(layout.band_rows),
            inputs: Some(if self.phases[0].basis == Basis::ThreeInputs { 3 } else { 2 }),
            subgroups: Some(self.uses_subgroups().into()),
            buffer: self.tuning.buffer,
        }
    }

    /// The kernel for so many `generations`, of which the first has this `parity`.
    pub fn kernel(&self, generations: usize, lane_words: usize, parity: usize) -> Result<Arc<GpuKernel>> {
        let (wraps, uses_subgroups) = (self.edges == Edges::Wrap, self.uses_subgroups());
        let form =
            ShaderForm { generations, lane_words, parity: parity % self.phases.len(), wraps, uses_subgroups };
        let mut kernels = locked(&self.kernels);
        if let Some(kernel) = kernels.get(&form) {
            return Ok(kernel.clone());
        }
        let checked = |form: ShaderForm| {
            let kernel = Arc::new(GpuKernel::new(&self.card, &self.phases, form)?);
            self.check(&kernel, form).map(|()| kernel)
        };
        // A driver has some freedom in how it fills its subgroups, and none over a workgroup's memory.
        let kernel = match checked(form) {
            Err(_) if uses_subgroups && self.tuning.subgroups.is_none() => {
                checked(ShaderForm { uses_subgroups: false, ..form })?
            }
            kernel => kernel?,
        };
        Ok(kernels.entry(form).or_insert(kernel).clone())
    }

    /// There are many drivers, and a wrong cell must come from none. So each kernel is first held to the dense engine, on
    /// noise that takes several slabs and workgroups, and so is the shader that counts.
    pub fn check(&self, kernel: &Arc<GpuKernel>, form: ShaderForm) -> Result<()> {
        const WIDTH: usize = 1333;
        const HEIGHT: usize = 97;
        let random = &mut Random::new(1);
        let mut state = || [0, 0, 1, random.below(self.rule.states()) as u8][random.below(4)];
        let states = Vec::from_iter((0..WIDTH * HEIGHT).map(|_| state()));
        let mut noise = Pattern::from_states(&states, WIDTH, HEIGHT, &self.rule)?;
        noise.bound(self.edges)?;
        let (rect, instructions) = (noise.matrix_rect(), InstructionSet::detect());

        let buffer = Some(4 * WIDTH.div_ceil(32) * self.rule.planes() * HEIGHT.div_ceil(3));
        let tuning =
            GpuTuning { words: Some(form.lane_words), rows: Some(2), buffer, ..GpuTuning::default() };
        let layout = LaunchLayout::new(noise.grid.topology, 1, self.demands(), &tuning, &self.card)?;
        let (board, slabs) = (noise.cells.to_board(&rect, layout.planes, usize::MAX)?, layout.slabs.len());
        let mut boards = GpuBoards::upload(&self.card, layout, &board, Stop::default())?;
        let mut round = boards.round;
        let launches =
            Vec::from_iter((0..slabs).map(|_| (round.launch(form.generations, slabs), kernel.clone())));
        boards.run(&launches, round)?;

        let plan = Plan::new(&self.rule, self.has_literal_b0, instructions);
        let setting = Setting { plan, ..Setting::new(&noise, instructions, Some(1), usize::MAX) };
        let mut dense = Dense::new(&mut noise.cells, &setting)?;
        let (most, stop) = (&form.generations.into(), Stop::default());
        dense.advance(&setting, &Turn { parity: form.parity, most, budget: f64::INFINITY, stop })?;
        let (expected, counts) = (dense.cells(&setting)?, count::count(&boards)?);
        let (population, births, deaths) =
            (counts.of(Population)?[0], counts.of(Births)?[0], counts.of(Deaths)?[0]);
        let is_right = Cells::Board(boards.download(&rect, usize::MAX)?).equals(&expected, stop)?
            && (Int::from(population), counts.bounds.map(Rect::from))
                == (expected.population(), expected.bounding_box())
            && population + deaths == board.population() + births;
        if !is_right {
            return Err(Error::unsupported(format!(
                "{} gave wrong cells in a check of {}",
                self.card, self.rule
            )));
        }
        Ok(())
    }
}
