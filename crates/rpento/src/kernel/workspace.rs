//! What one thread needs in order to run the kernels.

use super::compiler::Frame;
use super::lower::Kernel;
use super::quads::QuadCache;
use crate::basics::Result;
use crate::driver::Work;
use crate::sys::Buffer;

pub(crate) struct Workspace {
    /// Room for intermediate values.
    pub(super) scratch: Buffer<u64>,
    pub(super) frame: Frame,
    pub(super) quads: QuadCache,
    /// The work that the [compiler](super::compiler) has not been told of yet.
    pub(super) unreported: u64,
    /// What the thread has done. The engines add their own units.
    pub work: Work,
}

impl Workspace {
    /// Enough for any of the `kernels` to step up to `rows` rows of `row_bits` in one call.
    pub(super) fn for_kernels<'a>(
        kernels: impl Iterator<Item = &'a Kernel>,
        row_bits: usize,
        rows: usize,
    ) -> Result<Self> {
        let words = kernels.map(|kernel| kernel.workspace_words(row_bits, rows)).max().unwrap_or(0);
        Ok(Self {
            scratch: Buffer::zeroed(words)?,
            frame: Frame::default(),
            quads: QuadCache::default(),
            unreported: 0,
            work: Work::default(),
        })
    }
}
