//! The instructions of an imaginary vector machine. Each is one instruction on every real target that is given it.
// Where there is no real target, as in WebAssembly, nothing reads them.
#![cfg_attr(not(any(target_arch = "x86_64", target_arch = "aarch64")), allow(dead_code))]

use crate::circuit::Basis;
use crate::circuit::gate::TruthTable;
use crate::simd::Target;

/// What the compiler needs to know of a target.
impl Target {
    pub(in crate::kernel) fn basis(self) -> Basis {
        match self {
            Self::Avx2 => Basis::TwoInputs,
            Self::Avx512 { .. } => Basis::ThreeInputs,
            Self::Neon => Basis::WithSelect,
        }
    }

    pub(super) fn vector_bytes(self) -> usize {
        match self {
            Self::Avx2 => 32,
            Self::Avx512 { .. } => 64,
            Self::Neon => 16,
        }
    }

    /// NEON has eight more, which a function must leave as it found them.
    pub(super) fn registers(self) -> usize {
        match self {
            Self::Avx2 => 16,
            Self::Avx512 { .. } => 32,
            Self::Neon => 24,
        }
    }

    /// Whether the last operand of a gate may be in memory.
    pub(super) fn has_memory_operands(self) -> bool {
        self != Self::Neon
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Operation {
    /// The vector of a plane that starts so many bytes after the source pointer.
    Load {
        plane: u8,
        byte: u8,
    },
    /// All zeros or all ones.
    Constant(bool),
    Copy,
    /// With three operands, the result overwrites the first.
    Gate(TruthTable),
    /// Each word by so many bits.
    ShiftUp(u8),
    ShiftDown(u8),
    /// Each word of the first operand, shifted down, with the bottom of the second's shifted in at its top.
    Funnel(u8),
    /// The vector that starts so many words into the two operands, laid end to end.
    AlignWords(u8),
    /// The same in bytes, and for each 16 bytes of the operands separately.
    AlignBytes(u8),
}

pub(super) type Register = u8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Place {
    Register(Register),
    /// A vector of the *frame*, which is the kernel's scratch memory.
    Slot(usize),
}

impl Place {
    /// For an operand that cannot be in memory.
    pub fn register(self) -> Register {
        match self {
            Self::Register(register) => register,
            Self::Slot(_) => {
                unreachable!("only a copy or a gate reads the frame, and only as its last operand")
            }
        }
    }
}

#[derive(Clone, Debug)]
pub(super) enum Instruction {
    Compute {
        operation: Operation,
        result: Register,
        operands: Vec<Place>,
    },
    Save {
        register: Register,
        slot: usize,
    },
    /// To a plane, at the target pointer.
    Store {
        register: Register,
        plane: u8,
    },
}

/// A kernel, as two loops. Each turn of either moves the source pointer on by a step.
///
/// Its arguments are the source, the target, the step and the distance between planes in bytes, the turns of the
/// main loop, and the frame.
pub(super) struct Listing {
    /// It fills the delays with the first rows, and has no result.
    pub warm_up: Vec<Instruction>,
    pub warm_up_turns: usize,
    /// It also moves the target pointer on.
    pub main: Vec<Instruction>,
    pub slots: usize,
    /// Whether each turn moves the frame on by a vector.
    pub frame_slides: bool,
}

impl Listing {
    pub fn instructions(&self) -> impl Iterator<Item = &Instruction> {
        self.warm_up.iter().chain(&self.main)
    }
}
