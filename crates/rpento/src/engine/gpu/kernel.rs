//! A shader that the driver has compiled.

use super::card::Card;
use super::shader::{self, ShaderForm};
use crate::basics::Result;
use crate::circuit::Circuit;

/// The lanes in a workgroup, as in `slab.wgsl`. Every size of subgroup divides it.
const WORKGROUP: usize = 128;

pub(super) struct GpuKernel {
    pub pipeline: wgpu::ComputePipeline,
    /// The lanes of a workgroup that are sure not to be a halo.
    pub writers: usize,
}

impl GpuKernel {
    pub fn new(card: &Card, phases: &[Circuit], form: ShaderForm) -> Result<Self> {
        let pipeline = card.compile(&shader::source(phases, form), Some(&card.step_bindings))?;
        let teams = if form.uses_subgroups { WORKGROUP / card.info.subgroup_min_size as usize } else { 1 };
        Ok(Self { pipeline, writers: WORKGROUP - 2 * teams })
    }
}
