//! Just enough of each processor to run a kernel, so that the tests can try code that this one lacks the instructions for.
//!
//! The bytes are decoded by a library, and each instruction does what its maker's manual says. An instruction that is
//! not known here, a register that belongs to the caller, or an address outside the given memory makes the test fail.

use iced_x86::{Decoder, DecoderOptions, Mnemonic, OpKind, Register};
use yaxpeax_arch::{Decoder as _, U8Reader};
use yaxpeax_arm::armv8::a64::{InstDecoder, Opcode, Operand, SIMDSizeCode, ShiftStyle, SizeCode};

use super::code::Call;
use crate::simd::Target;

/// A narrower vector is the first words of one of these.
type EmulatedVector = [u64; 8];

/// What is in the registers and the frame at the start. A kernel must not depend on it.
const RUBBISH: u64 = 0x9e37_79b9_7f4a_7c15;

/// The cells start at address 0, and the frame here.
const FRAME_ADDRESS: u64 = 1 << 40;

struct Processor<'a> {
    general: [u64; 32],
    vectors: [EmulatedVector; 32],
    vector_bytes: usize,
    cells: &'a mut [u64],
    frame: Vec<u64>,
}

/// Runs the `code` of a kernel on some `cells`, with a frame of so many words.
pub(super) fn run(code: &[u8], target: Target, call: Call, cells: &mut [u64], frame_words: usize) {
    let (general, vectors, frame) = ([RUBBISH; 32], [[RUBBISH; 8]; 32], vec![RUBBISH; frame_words]);
    let mut processor = Processor { general, vectors, vector_bytes: target.vector_bytes(), cells, frame };
    let [start, step, plane_bytes] = [call.start, call.step, call.plane_words].map(|words| 8 * words as u64);
    let arguments = [start, start, step, plane_bytes, call.turns as u64, FRAME_ADDRESS];
    if target == Target::Neon {
        processor.general[..6].copy_from_slice(&arguments);
        processor.run_arm(code);
    } else {
        let registers =
            [Register::RDI, Register::RSI, Register::RDX, Register::RCX, Register::R8, Register::R9];
        registers
            .iter()
            .zip(arguments)
            .for_each(|(register, value)| processor.general[register.number()] = value);
        processor.run_x86(code, target);
    }
}

fn each_word(word: impl FnMut(usize) -> u64) -> EmulatedVector {
    std::array::from_fn(word)
}

/// In each `lane` of so many bytes, the bytes from `start` on of `low` followed by `high`.
fn extract(low: EmulatedVector, high: EmulatedVector, lane: usize, start: usize) -> EmulatedVector {
    let [low, high]: [[u8; 64]; 2] = bytemuck::cast([low, high]);
    bytemuck::cast::<[u8; 64], _>(std::array::from_fn(|byte| {
        if byte % lane + start < lane { low[byte + start] } else { high[byte + start - lane] }
    }))
}

impl Processor<'_> {
    fn memory(&mut self, address: u64) -> &mut [u8] {
        let words = if address < FRAME_ADDRESS { &mut *self.cells } else { &mut self.frame[..] };
        &mut bytemuck::cast_slice_mut(words)[(address % FRAME_ADDRESS) as usize..][..self.vector_bytes]
    }

    fn load(&mut self, address: u64) -> EmulatedVector {
        let (mut vector, memory) = ([RUBBISH; 8], self.memory(address));
        bytemuck::cast_slice_mut(&mut vector)[..memory.len()].copy_from_slice(memory);
        vector
    }

    fn store(&mut self, address: u64, vector: EmulatedVector) {
        let memory = self.memory(address);
        memory.copy_from_slice(&bytemuck::cast_slice(&vector)[..memory.len()]);
    }

    fn run_x86(&mut self, code: &[u8], target: Target) {
        use Mnemonic::*;
        let listing = Vec::from_iter(Decoder::new(64, code, DecoderOptions::NONE));
        let (mut next, mut is_zero) = (0, false);
        loop {
            let instruction = listing[next];
            next += 1;
            let register = |operand: u32| instruction.op_register(operand).number();
            let index = instruction.memory_index();
            let address = self.general[instruction.memory_base().number()]
                .wrapping_add(if index == Register::None { 0 } else { self.general[index.number()] })
                .wrapping_add(instruction.memory_displacement64());
            // Each operand's value. A number is in every word.
            let [a, b, c, d] = [0, 1, 2, 3].map(|operand| match instruction.op_kind(operand) {
                _ if operand >= instruction.op_count() => [0; 8],
                OpKind::Register if instruction.op_register(operand).is_gpr64() => {
                    [self.general[register(operand)]; 8]
                }
                OpKind::Register => {
                    assert_eq!(instruction.op_register(operand).size(), self.vector_bytes);
                    self.vectors[register(operand)]
                }
                OpKind::Memory => self.load(address),
                OpKind::NearBranch64 => [instruction.near_branch64(); 8],
                _ => [instruction.immediate(operand); 8],
            });
            let is_evex = code[instruction.ip() as usize] == 0x62;
            assert!(!is_evex || target != Target::Avx2);
            let result = match instruction.mnemonic() {
                Ret => return,
                Vzeroupper => continue,
                Jne if is_zero => continue,
                Jne => {
                    next = listing.iter().position(|instruction| instruction.ip() == a[0]).unwrap();
                    continue;
                }
                Mov | Vmovdqu | Vmovdqu64 => b,
                Add => [a[0] + b[0]; 8],
                Dec => [a[0] - 1; 8],
                Imul => [b[0] * c[0]; 8],
                Vpand | Vpandq => each_word(|i| b[i] & c[i]),
                Vpandn | Vpandnq => each_word(|i| !b[i] & c[i]),
                Vpor | Vporq => each_word(|i| b[i] | c[i]),
                Vpxor | Vpxorq => each_word(|i| b[i] ^ c[i]),
                Vpaddq => each_word(|i| b[i].wrapping_add(c[i])),
                Vpcmpeqq => each_word(|i| if b[i] == c[i] { !0 } else { 0 }),
                Vpsllq => each_word(|i| b[i] << c[0]),
                Vpsrlq => each_word(|i| b[i] >> c[0]),
                Vpshrdq if target == Target::Avx512 { funnel: true } => {
                    each_word(|i| b[i] >> d[0] | c[i] << (64 - d[0]))
                }
                Vpternlogq => each_word(|i| {
                    let is = |word: u64, bit: usize| if bit == 0 { !word } else { word };
                    let rows = crate::basics::bits::ones(d[0]);
                    rows.fold(0, |any, row| any | is(a[i], row & 4) & is(b[i], row & 2) & is(c[i], row & 1))
                }),
                Vperm2i128 => each_word(|i| {
                    let half = (d[0] >> (4 * (i / 2 % 2)) & 15) as usize;
                    [b, c][half / 2][half % 2 * 2 + i % 2]
                }),
                Valignq => extract(c, b, 64, 8 * d[0] as usize),
                Vpalignr => extract(c, b, 16, d[0] as usize),
                other => panic!("{other:?} is not expected for {target:?}"),
            };
            if instruction.op0_kind() == OpKind::Memory {
                self.store(address, result);
            } else if instruction.op0_register().is_gpr64() {
                assert!(
                    matches!(register(0), 0..=2 | 6..=11),
                    "{:?} is the caller's",
                    instruction.op0_register()
                );
                (self.general[register(0)], is_zero) = (result[0], result[0] == 0);
            } else {
                self.vectors[register(0)] = result;
            }
        }
    }

    fn run_arm(&mut self, code: &[u8]) {
        use Opcode::*;
        let decode = |bytes| InstDecoder::default().decode(&mut U8Reader::new(bytes)).unwrap();
        let (listing, mut next) = (Vec::from_iter(code.chunks(4).map(decode)), 0usize);
        loop {
            let instruction = listing[next];
            next += 1;
            let is_a_shift = matches!(instruction.opcode, SHL | USHR);
            // Each operand's value. A number or an address is in every word.
            let [a, b, c, d] = instruction.operands.map(|operand| match operand {
                Operand::Nothing => [0; 8],
                Operand::Register(SizeCode::X, x) | Operand::RegisterOrSP(SizeCode::X, x) => {
                    [self.general[usize::from(x)]; 8]
                }
                Operand::RegShift(ShiftStyle::LSL, bits, SizeCode::X, x) => {
                    [self.general[usize::from(x)] << bits; 8]
                }
                Operand::RegPreIndex(x, offset, false) => {
                    [self.general[usize::from(x)].wrapping_add_signed(offset.into()); 8]
                }
                Operand::SIMDRegister(SIMDSizeCode::Q, v) => self.vectors[usize::from(v)],
                Operand::SIMDRegisterElements(SIMDSizeCode::Q, v, lane)
                    if !is_a_shift || lane == SIMDSizeCode::D =>
                {
                    self.vectors[usize::from(v)]
                }
                Operand::Imm16(value) => [value.into(); 8],
                Operand::Immediate(value) => [value.into(); 8],
                Operand::ImmShift(value, bits) => [u64::from(value) << bits; 8],
                Operand::PCOffset(bytes) => [(next - 1).wrapping_add_signed(bytes as isize / 4) as u64; 8],
                _ => panic!("{instruction} has an operand that is not expected"),
            });
            let result = match instruction.opcode {
                RET if a[0] == RUBBISH => return,
                CBNZ => {
                    next = if a[0] == 0 { next } else { b[0] as usize };
                    continue;
                }
                STR => {
                    self.store(b[0], a);
                    continue;
                }
                LDR | LDUR => self.load(b[0]),
                MOVZ => b,
                ADD => [b[0] + c[0]; 8],
                SUB => [b[0] - c[0]; 8],
                AND => each_word(|i| b[i] & c[i]),
                BIC => each_word(|i| b[i] & !c[i]),
                ORR => each_word(|i| b[i] | c[i]),
                ORN => each_word(|i| b[i] | !c[i]),
                EOR => each_word(|i| b[i] ^ c[i]),
                BSL => each_word(|i| a[i] & b[i] | !a[i] & c[i]),
                BIT => each_word(|i| c[i] & b[i] | !c[i] & a[i]),
                BIF => each_word(|i| c[i] & a[i] | !c[i] & b[i]),
                SHL => each_word(|i| b[i] << c[0]),
                USHR => each_word(|i| b[i] >> c[0]),
                EXT => extract(b, c, 16, d[0] as usize),
                _ => panic!("{instruction} is not expected"),
            };
            match instruction.operands[0] {
                Operand::Register(_, x @ 0..=17) | Operand::RegisterOrSP(_, x @ 0..=17) => {
                    self.general[usize::from(x)] = result[0]
                }
                Operand::SIMDRegister(_, v @ (0..=7 | 16..))
                | Operand::SIMDRegisterElements(_, v @ (0..=7 | 16..), _) => {
                    self.vectors[usize::from(v)] = result
                }
                _ => panic!("{instruction} writes to a register of the caller's"),
            }
        }
    }
}
