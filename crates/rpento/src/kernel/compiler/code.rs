//! Machine code in executable memory, and the checked call into it.
#![allow(unsafe_code)]

use super::body::LoopBody;
use super::layout::CellLayout;
use super::machine::{Instruction, Listing, Operation};
use super::registers;
use crate::circuit::Circuit;
use crate::simd::Target;
use crate::sys::Executable;

/// The arguments are those of a [`Listing`]. On x86 the convention is named, as Windows has another by default.
#[cfg(target_arch = "x86_64")]
type Function = unsafe extern "sysv64" fn(*const u64, *mut u64, usize, usize, usize, *mut u64);
#[cfg(not(target_arch = "x86_64"))]
type Function = unsafe extern "C" fn(*const u64, *mut u64, usize, usize, usize, *mut u64);

/// A kernel for this processor.
pub(crate) struct Code {
    memory: Executable,
    needs: Needs,
}

/// A kernel's scratch memory. It grows to what the kernels ask for, which is a few kilobytes.
#[derive(Default)]
pub(crate) struct Frame(Vec<CacheLine>);

#[derive(Clone, Copy, Default)]
#[repr(C, align(64))]
struct CacheLine([u64; 8]);

/// The memory that a kernel touches, as read from its instructions. All are in words.
#[derive(Clone, Copy)]
pub(super) struct Needs {
    lanes: usize,
    planes: usize,
    /// How far past a pointer a turn reads.
    reach: usize,
    warm_up_turns: usize,
    frame: usize,
    /// What each turn adds to that.
    frame_per_turn: usize,
}

/// One call of a kernel on some planes of cells. All but the turns are in words.
#[derive(Clone, Copy)]
pub(crate) struct Call {
    /// Where the first turn reads, and where the first result goes.
    pub start: usize,
    /// From one turn to the next.
    pub step: usize,
    pub plane_words: usize,
    /// The results that are wanted, a vector each.
    pub turns: usize,
}

pub(super) fn assemble(
    circuit: &Circuit,
    range: usize,
    layout: CellLayout,
    target: Target,
) -> Option<(Vec<u8>, Needs)> {
    let listing = registers::allocate(LoopBody::new(circuit, range, layout, target), target);
    let bytes = match target {
        #[cfg(any(target_arch = "x86_64", test))]
        Target::Avx2 | Target::Avx512 { .. } => super::x86::assemble(&listing, target),
        #[cfg(any(target_arch = "aarch64", test))]
        Target::Neon => super::arm::assemble(&listing),
        #[allow(unreachable_patterns)]
        _ => None,
    };
    Some((bytes?, Needs::of(&listing, target)))
}

impl Needs {
    fn of(listing: &Listing, target: Target) -> Self {
        let lanes = target.vector_bytes() / 8;
        let touched = listing.instructions().filter_map(|instruction| match *instruction {
            Instruction::Compute { operation: Operation::Load { plane, byte }, .. } => Some((plane, byte)),
            Instruction::Store { plane, .. } => Some((plane, 0)),
            _ => None,
        });
        let (last_plane, last_byte) =
            touched.fold((0, 0), |most, (plane, byte)| (plane.max(most.0), byte.max(most.1)));
        Self {
            lanes,
            planes: usize::from(last_plane) + 1,
            reach: usize::from(last_byte).div_ceil(8) + lanes,
            warm_up_turns: listing.warm_up_turns,
            frame: listing.slots * lanes,
            frame_per_turn: if listing.frame_slides { lanes } else { 0 },
        }
    }

    /// The words of cells, and of frame, that a call may touch. They saturate, and so are never too few.
    #[inline(always)]
    pub fn words_for(&self, call: Call) -> (usize, usize) {
        let turns = call.turns.saturating_add(self.warm_up_turns);
        let last_plane = call.plane_words.saturating_mul(self.planes - 1).saturating_add(call.start);
        let last_turn = call.step.saturating_mul(turns.saturating_sub(1)).saturating_add(last_plane);
        (
            last_turn.saturating_add(self.reach),
            self.frame_per_turn.saturating_mul(turns).saturating_add(self.frame),
        )
    }
}

impl Code {
    /// There is none if the system refuses executable memory. The `target` must be one that this processor has.
    pub(super) fn new(circuit: &Circuit, range: usize, layout: CellLayout, target: Target) -> Option<Self> {
        let (bytes, needs) = assemble(circuit, range, layout, target)?;
        Some(Self { memory: Executable::new(&bytes)?, needs })
    }

    pub fn lanes(&self) -> usize {
        self.needs.lanes
    }

    #[inline(always)]
    pub fn run(&self, call: Call, cells: &mut [u64], Frame(frame): &mut Frame) {
        let (cell_words, frame_words) = self.needs.words_for(call);
        assert!(call.turns > 0 && cell_words <= cells.len());
        if 8 * frame.len() < frame_words {
            frame.resize(frame_words.div_ceil(8), CacheLine::default());
        }
        let start = cells[call.start..].as_mut_ptr();
        // SAFETY: the memory holds a function of this type, for a target that the processor has. It has no branch but
        // those of its two counted loops, and uses only registers that its convention lets it. It touches only the
        // words that `Needs` found in its listing, and those have just been checked against the cells and the frame.
        unsafe {
            let function = std::mem::transmute::<*const u8, Function>(self.memory.as_ptr());
            function(
                start,
                start,
                8 * call.step,
                8 * call.plane_words,
                call.turns,
                frame.as_mut_ptr().cast(),
            );
        }
    }
}
