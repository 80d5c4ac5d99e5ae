//! A listing as 64-bit ARM machine code, with NEON. The `aarchmrs-instructions` crate, which is generated from Arm's
//! own specification, knows the encodings. Its functions take an instruction's fields from the highest bits down, so
//! the result's register comes last.

use aarchmrs_instructions::A64::control::branch_reg::RET_64R_branch_reg::RET_64R_branch_reg as ret;
use aarchmrs_instructions::A64::control::compbranch::CBNZ_64_compbranch::CBNZ_64_compbranch as cbnz;
use aarchmrs_instructions::A64::dpimm::addsub_imm::ADD_64_addsub_imm::ADD_64_addsub_imm as add_immediate;
use aarchmrs_instructions::A64::dpimm::addsub_imm::SUB_64_addsub_imm::SUB_64_addsub_imm as sub_immediate;
use aarchmrs_instructions::A64::dpimm::movewide::MOVZ_64_movewide::MOVZ_64_movewide as movz;
use aarchmrs_instructions::A64::dpreg::addsub_shift::ADD_64_addsub_shift::ADD_64_addsub_shift as add;
use aarchmrs_instructions::A64::ldst::ldst_pos::LDR_Q_ldst_pos::LDR_Q_ldst_pos as ldr;
use aarchmrs_instructions::A64::ldst::ldst_pos::STR_Q_ldst_pos::STR_Q_ldst_pos as str;
use aarchmrs_instructions::A64::ldst::ldst_unscaled::LDUR_Q_ldst_unscaled::LDUR_Q_ldst_unscaled as ldur;
use aarchmrs_instructions::A64::simd_dp::asimdext::EXT_asimdext_only::EXT_asimdext_only as ext;
use aarchmrs_instructions::A64::simd_dp::asimdsame::{
    AND_asimdsame_only::AND_asimdsame_only as and, BIC_asimdsame_only::BIC_asimdsame_only as bic,
    BIF_asimdsame_only::BIF_asimdsame_only as bif, BIT_asimdsame_only::BIT_asimdsame_only as bit,
    BSL_asimdsame_only::BSL_asimdsame_only as bsl, EOR_asimdsame_only::EOR_asimdsame_only as eor,
    ORN_asimdsame_only::ORN_asimdsame_only as orn, ORR_asimdsame_only::ORR_asimdsame_only as orr,
};
use aarchmrs_instructions::A64::simd_dp::asimdshf::SHL_asimdshf_R::SHL_asimdshf_R as shl;
use aarchmrs_instructions::A64::simd_dp::asimdshf::USHR_asimdshf_R::USHR_asimdshf_R as ushr;

use super::machine::{Instruction, Listing, Operation, Place, Register};
use crate::circuit::gate::{self, AND, B_NOT_A, OR, XOR};

// The arguments, where the calling convention puts them.
const SOURCE: u32 = 0;
const TARGET: u32 = 1;
const STEP: u32 = 2;
const PLANE_BYTES: u32 = 3;
const TURNS: u32 = 4;
const FRAME: u32 = 5;

const WARM_UP_TURNS: u32 = 9;
/// The address of a plane other than the first.
const PLANE: u32 = 10;
const RETURN_ADDRESS: u32 = 30;

/// The field that asks for a vector of 128 bits, and not of 64.
const WHOLE: u32 = 1;

/// A slot's number has to fit in a field of twelve bits.
const MOST_SLOTS: usize = 1 << 12;

/// Adds one instruction, given the values of its fields.
macro_rules! emit {
    ($self:ident, $instruction:ident($($field:expr),*)) => {{
        let instruction = $instruction($($field.into()),*);
        $self.bytes.extend(instruction.0)
    }};
}

struct Assembler {
    bytes: Vec<u8>,
}

pub(super) fn assemble(listing: &Listing) -> Option<Vec<u8>> {
    if listing.slots > MOST_SLOTS {
        return None;
    }
    let mut assembler = Assembler { bytes: Vec::new() };
    if listing.warm_up_turns > 0 {
        emit!(assembler, movz(0u32, listing.warm_up_turns as u32, WARM_UP_TURNS));
        assembler.repeat(&listing.warm_up, &[SOURCE], WARM_UP_TURNS, listing.frame_slides);
    }
    assembler.repeat(&listing.main, &[SOURCE, TARGET], TURNS, listing.frame_slides);
    emit!(assembler, ret(RETURN_ADDRESS));
    Some(assembler.bytes)
}

/// The vector registers 8 to 15 belong to the caller.
fn vector(register: Register) -> u32 {
    u32::from(if register < 8 { register } else { register + 8 })
}

impl Assembler {
    /// A loop that moves the `pointers` on, and counts `turns` down to 0.
    fn repeat(&mut self, body: &[Instruction], pointers: &[u32], turns: u32, frame_slides: bool) {
        let top = self.bytes.len();
        body.iter().for_each(|instruction| self.instruction(instruction));
        pointers.iter().for_each(|&pointer| emit!(self, add(0u32, STEP, 0u32, pointer, pointer)));
        if frame_slides {
            emit!(self, add_immediate(0u32, 16u32, FRAME, FRAME));
        }
        emit!(self, sub_immediate(0u32, 1u32, turns, turns));
        emit!(self, cbnz((top as i32 - self.bytes.len() as i32) / 4, turns));
    }

    /// The register with the address of a `plane`, given the `pointer` into the first.
    fn plane(&mut self, pointer: u32, plane: u8) -> u32 {
        crate::basics::bits::ones(plane.into()).fold(pointer, |so_far, power| {
            emit!(self, add(0u32, PLANE_BYTES, power as u32, so_far, PLANE));
            PLANE
        })
    }

    fn instruction(&mut self, instruction: &Instruction) {
        match *instruction {
            Instruction::Compute { operation, result, ref operands } => {
                self.compute(operation, vector(result), operands)
            }
            Instruction::Save { register, slot } => emit!(self, str(slot as u32, FRAME, vector(register))),
            Instruction::Store { register, plane } => {
                let address = self.plane(TARGET, plane);
                emit!(self, str(0u32, address, vector(register)));
            }
        }
    }

    fn compute(&mut self, operation: Operation, result: u32, operands: &[Place]) {
        let operand = |index: usize| vector(operands[index].register());
        match operation {
            Operation::Load { plane, byte } => {
                let address = self.plane(SOURCE, plane);
                emit!(self, ldur(byte, address, result));
            }
            Operation::Constant(false) => emit!(self, eor(WHOLE, result, result, result)),
            Operation::Constant(true) => emit!(self, orn(WHOLE, result, result, result)),
            Operation::Copy => match operands[0] {
                Place::Register(_) => emit!(self, orr(WHOLE, operand(0), operand(0), result)),
                Place::Slot(slot) => emit!(self, ldr(slot as u32, FRAME, result)),
            },
            // There is a select that overwrites each of the three operands.
            Operation::Gate(table) if operands.len() == 3 => {
                let gate::Select { condition, then, otherwise, .. } =
                    gate::as_select(table).expect("it is in the basis");
                match (condition, then) {
                    (0, _) => emit!(self, bsl(WHOLE, operand(otherwise), operand(then), result)),
                    (_, 0) => emit!(self, bif(WHOLE, operand(condition), operand(otherwise), result)),
                    _ => emit!(self, bit(WHOLE, operand(condition), operand(then), result)),
                }
            }
            Operation::Gate(AND) => emit!(self, and(WHOLE, operand(0), operand(1), result)),
            Operation::Gate(OR) => emit!(self, orr(WHOLE, operand(0), operand(1), result)),
            Operation::Gate(XOR) => emit!(self, eor(WHOLE, operand(0), operand(1), result)),
            Operation::Gate(B_NOT_A) => emit!(self, bic(WHOLE, operand(0), operand(1), result)),
            // Seven bits, in two fields, say both that the lanes are words and how far they are shifted.
            Operation::ShiftUp(bits) => {
                emit!(self, shl(WHOLE, (64 + bits) / 8, (64 + bits) % 8, operand(0), result))
            }
            Operation::ShiftDown(bits) => {
                emit!(self, ushr(WHOLE, (128 - bits) / 8, (128 - bits) % 8, operand(0), result))
            }
            Operation::AlignBytes(bytes) => emit!(self, ext(WHOLE, operand(1), bytes, operand(0), result)),
            Operation::Gate(_) | Operation::Funnel(_) | Operation::AlignWords(_) => {
                unreachable!("NEON is never given {operation:?}")
            }
        }
    }
}
