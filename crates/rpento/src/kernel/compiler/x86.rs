//! A listing as x86-64 machine code, with AVX2 or AVX-512. The `iced-x86` crate knows the encodings.

use iced_x86::Register::{R8, R9, R10, RAX, RCX, RDI, RDX, RSI};
use iced_x86::{Code, Encoder, IcedError, Instruction as X86, MemoryOperand, Register as Name};

use super::machine::{Instruction, Listing, Operation, Place, Register};
use crate::circuit::gate::{self, AND, B_NOT_A, OR, XOR};
use crate::simd::Target;

// The arguments, where the System V calling convention puts them.
const SOURCE: Name = RDI;
const TARGET: Name = RSI;
const STEP: Name = RDX;
const PLANE_BYTES: Name = RCX;
const TURNS: Name = R8;
const FRAME: Name = R9;

const WARM_UP_TURNS: Name = R10;
/// How far the plane that was last used is from the first.
const PLANE_OFFSET: Name = RAX;

type Encoded = Result<(), IcedError>;

struct Assembler {
    target: Target,
    encoder: Encoder,
    /// The bytes so far.
    length: u64,
    /// The plane that [`PLANE_OFFSET`] is known to be set for, or else 0.
    plane: u8,
}

pub(super) fn assemble(listing: &Listing, target: Target) -> Option<Vec<u8>> {
    let mut assembler = Assembler { target, encoder: Encoder::new(64), length: 0, plane: 0 };
    assembler.function(listing).ok()?;
    Some(assembler.encoder.take_buffer())
}

/// Makes an instruction whose last operand is a [`Place`], perhaps followed by an immediate.
macro_rules! with_place {
    ($self:ident, $with:ident($($before:expr),*; $place:expr $(; $after:expr)?)) => {
        match $place {
            Place::Register(register) => X86::$with($($before,)* $self.vector(register) $(, $after)?),
            Place::Slot(slot) => X86::$with($($before,)* $self.slot(slot) $(, $after)?),
        }
    };
}

impl Assembler {
    fn push(&mut self, instruction: Result<X86, IcedError>) -> Encoded {
        self.length += self.encoder.encode(&instruction?, self.length)? as u64;
        Ok(())
    }

    fn function(&mut self, listing: &Listing) -> Encoded {
        if listing.warm_up_turns > 0 {
            self.push(X86::with2(Code::Mov_rm64_imm32, WARM_UP_TURNS, listing.warm_up_turns as i32))?;
            self.repeat(&listing.warm_up, &[SOURCE], WARM_UP_TURNS, listing.frame_slides)?;
        }
        self.repeat(&listing.main, &[SOURCE, TARGET], TURNS, listing.frame_slides)?;
        // Without this, the caller's instructions for narrow vectors would be slow.
        self.push(Ok(X86::with(Code::VEX_Vzeroupper)))?;
        self.push(Ok(X86::with(Code::Retnq)))
    }

    /// A loop that moves the `pointers` on, and counts `turns` down to 0.
    fn repeat(
        &mut self,
        body: &[Instruction],
        pointers: &[Name],
        turns: Name,
        frame_slides: bool,
    ) -> Encoded {
        let top = self.length;
        self.plane = 0;
        body.iter().try_for_each(|instruction| self.instruction(instruction))?;
        pointers.iter().try_for_each(|&pointer| self.push(X86::with2(Code::Add_r64_rm64, pointer, STEP)))?;
        if frame_slides {
            self.push(X86::with2(Code::Add_rm64_imm8, FRAME, self.target.vector_bytes() as i32))?;
        }
        self.push(X86::with1(Code::Dec_rm64, turns))?;
        self.push(X86::with_branch(Code::Jne_rel32_64, top))
    }

    /// The form of an instruction for this target.
    fn either(&self, avx2: Code, avx512: Code) -> Code {
        if self.target == Target::Avx2 { avx2 } else { avx512 }
    }

    fn vector(&self, register: Register) -> Name {
        (if self.target == Target::Avx2 { Name::YMM0 } else { Name::ZMM0 }) + u32::from(register)
    }

    fn slot(&self, slot: usize) -> MemoryOperand {
        MemoryOperand::with_base_displ(FRAME, (slot * self.target.vector_bytes()) as i64)
    }

    fn cells(&mut self, pointer: Name, plane: u8, byte: u8) -> Result<MemoryOperand, IcedError> {
        if plane != 0 && plane != std::mem::replace(&mut self.plane, plane) {
            self.push(X86::with3(Code::Imul_r64_rm64_imm8, PLANE_OFFSET, PLANE_BYTES, i32::from(plane)))?;
        }
        let index = if plane == 0 { Name::None } else { PLANE_OFFSET };
        Ok(MemoryOperand::with_base_index_scale_displ_size(
            pointer,
            index,
            1,
            byte.into(),
            (byte != 0).into(),
        ))
    }

    fn instruction(&mut self, instruction: &Instruction) -> Encoded {
        let store = self.either(Code::VEX_Vmovdqu_ymmm256_ymm, Code::EVEX_Vmovdqu64_zmmm512_k1z_zmm);
        let encoded = match *instruction {
            Instruction::Compute { operation, result, ref operands } => {
                self.compute(operation, self.vector(result), operands)
            }
            Instruction::Save { register, slot } => X86::with2(store, self.slot(slot), self.vector(register)),
            Instruction::Store { register, plane } => {
                X86::with2(store, self.cells(TARGET, plane, 0)?, self.vector(register))
            }
        };
        self.push(encoded)
    }

    fn compute(&mut self, operation: Operation, result: Name, operands: &[Place]) -> Result<X86, IcedError> {
        let load = self.either(Code::VEX_Vmovdqu_ymm_ymmm256, Code::EVEX_Vmovdqu64_zmm_k1z_zmmm512);
        let xor = self.either(Code::VEX_Vpxor_ymm_ymm_ymmm256, Code::EVEX_Vpxorq_zmm_k1z_zmm_zmmm512b64);
        let ternary = Code::EVEX_Vpternlogq_zmm_k1z_zmm_zmmm512b64_imm8;
        let operand = |index: usize| self.vector(operands[index].register());
        // These take the higher of their two operands first.
        let across =
            |code: Code, count: u8| X86::with4(code, result, operand(1), operand(0), u32::from(count));
        match operation {
            Operation::Load { plane, byte } => X86::with2(load, result, self.cells(SOURCE, plane, byte)?),
            Operation::Constant(false) => X86::with3(xor, result, result, result),
            Operation::Constant(true) if self.target == Target::Avx2 => {
                X86::with3(Code::VEX_Vpcmpeqq_ymm_ymm_ymmm256, result, result, result)
            }
            Operation::Constant(true) => X86::with4(ternary, result, result, result, 0xffu32),
            Operation::Copy => with_place!(self, with2(load, result; operands[0])),
            Operation::Gate(table) if operands.len() == 3 => {
                // The instruction's table has its first operand as the highest bit of the index.
                let table = u32::from(gate::reordered(table, [2, 1, 0]));
                with_place!(self, with4(ternary, result, operand(1); operands[2]; table))
            }
            Operation::Gate(table) => {
                let code = match table {
                    AND => {
                        self.either(Code::VEX_Vpand_ymm_ymm_ymmm256, Code::EVEX_Vpandq_zmm_k1z_zmm_zmmm512b64)
                    }
                    OR => {
                        self.either(Code::VEX_Vpor_ymm_ymm_ymmm256, Code::EVEX_Vporq_zmm_k1z_zmm_zmmm512b64)
                    }
                    B_NOT_A => self
                        .either(Code::VEX_Vpandn_ymm_ymm_ymmm256, Code::EVEX_Vpandnq_zmm_k1z_zmm_zmmm512b64),
                    XOR => xor,
                    _ => unreachable!("the allocator gives no other gate of two inputs"),
                };
                with_place!(self, with3(code, result, operand(0); operands[1]))
            }
            // An addition can run on more of the processor's ports than a shift can.
            Operation::ShiftUp(1) => {
                let add =
                    self.either(Code::VEX_Vpaddq_ymm_ymm_ymmm256, Code::EVEX_Vpaddq_zmm_k1z_zmm_zmmm512b64);
                X86::with3(add, result, operand(0), operand(0))
            }
            Operation::ShiftUp(bits) => {
                let code =
                    self.either(Code::VEX_Vpsllq_ymm_ymm_imm8, Code::EVEX_Vpsllq_zmm_k1z_zmmm512b64_imm8);
                X86::with3(code, result, operand(0), u32::from(bits))
            }
            Operation::ShiftDown(bits) => {
                let code =
                    self.either(Code::VEX_Vpsrlq_ymm_ymm_imm8, Code::EVEX_Vpsrlq_zmm_k1z_zmmm512b64_imm8);
                X86::with3(code, result, operand(0), u32::from(bits))
            }
            Operation::Funnel(bits) => X86::with4(
                Code::EVEX_Vpshrdq_zmm_k1z_zmm_zmmm512b64_imm8,
                result,
                operand(0),
                operand(1),
                u32::from(bits),
            ),
            // 0x03 takes the high half of the last operand, and then the low half of the one before it.
            Operation::AlignWords(_) if self.target == Target::Avx2 => {
                across(Code::VEX_Vperm2i128_ymm_ymm_ymmm256_imm8, 0x03)
            }
            Operation::AlignWords(words) => across(Code::EVEX_Valignq_zmm_k1z_zmm_zmmm512b64_imm8, words),
            Operation::AlignBytes(bytes) => across(
                self.either(
                    Code::VEX_Vpalignr_ymm_ymm_ymmm256_imm8,
                    Code::EVEX_Vpalignr_zmm_k1z_zmm_zmmm512_imm8,
                ),
                bytes,
            ),
        }
    }
}
