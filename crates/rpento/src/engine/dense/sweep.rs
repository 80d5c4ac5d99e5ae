//! One sweep: all the parts of a board, on all the threads.

use std::sync::Mutex;

use super::layout::SweepLayout;
use super::part::{Scratch, SweepPart};
use crate::basics::{Result, Topology};
use crate::driver::costs::Unit;
use crate::driver::{Stop, Work};
use crate::engine::Setting;
use crate::kernel::Plan;
use crate::pattern::Bitmap;

/// What is kept from one sweep to the next while their depth is the same.
pub(super) struct Sweeper {
    pub layout: SweepLayout,
    parts: Vec<SweepPart>,
    /// One for each thread that can be at work.
    scratch: Mutex<Vec<Scratch>>,
}

impl Sweeper {
    pub fn new(layout: SweepLayout, plan: &Plan, setting: &Setting) -> Result<Self> {
        let parts = layout
            .areas()
            .map(|area| SweepPart::new(area, &layout, plan.planes))
            .collect::<Result<Vec<_>>>()?;
        let scratch = (0..parts.len().min(setting.threads.count()))
            .map(|_| Scratch::new(&layout, plan))
            .collect::<Result<_>>()?;
        Ok(Self { layout, parts, scratch: Mutex::new(scratch) })
    }

    /// Gives the work that it took. If there is a `stop` and it fails, the `planes` are left half done.
    pub fn sweep(
        &mut self,
        planes: &mut [Bitmap],
        plan: &Plan,
        topology: Topology,
        parity: usize,
        setting: &Setting,
        stop: Option<Stop<'_>>,
    ) -> Result<Work> {
        let Self { layout, parts, scratch } = self;
        let scratch = &*scratch;
        setting.threads.for_each(parts, |part| part.save_halo(planes, topology));

        // Each part gets its own piece of each row, plane after plane, and so can touch nothing else.
        let mut jobs: Vec<_> = parts
            .iter()
            .map(|part| (part, Vec::with_capacity(part.height() * planes.len()), Ok(())))
            .collect();
        for plane in planes {
            let mut rows = plane.rows_mut();
            for band in jobs.chunks_mut(layout.panels) {
                for row in rows.by_ref().take(layout.band_rows) {
                    band.iter_mut()
                        .zip(row.chunks_mut(layout.panel_words))
                        .for_each(|(job, piece)| job.1.push(piece));
                }
            }
        }
        let unused_scratch = || scratch.lock().expect("nothing panics while it holds the lock");
        setting.threads.for_each(&mut jobs, |(part, rows, outcome)| {
            let mut scratch = unused_scratch().pop().expect("there is one for each thread");
            *outcome = part.advance(rows, layout, plan, parity, &mut scratch, stop);
            unused_scratch().push(scratch);
        });

        jobs.into_iter().try_for_each(|(.., outcome)| outcome)?;

        let mut work = layout.overhead(plan.planes);
        unused_scratch().iter_mut().for_each(|scratch| work += scratch.workspace.work.take());
        let threads = parts.len().min(setting.threads.count());
        let mut share = work.shared_by(threads);
        share.add(Unit::Fork, if threads > 1 { 2 } else { 0 });
        Ok(share)
    }
}
