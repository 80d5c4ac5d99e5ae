//! Arrays of every type and layout, against the values that they were made of.
#![allow(unsafe_code)]

use super::*;
use crate::simd::InstructionSet;
use crate::sys::Threads;
use crate::testing::Random;

const TYPES: [&str; 17] = [
    "|b1", "|u1", "|i1", "<u2", ">i2", "<i4", ">u4", "<i8", ">i8", "<u8", "<f2", ">f2", "<f4", ">f4", "<f8",
    ">f8", "<i2",
];

/// Boards in some bytes, with their axes in any order, any way round, and with gaps. The rest of the bytes are noise.
struct Strewn {
    bytes: Vec<u8>,
    element: Element,
    first: usize,
    /// The count, the height and the width.
    shape: [usize; 3],
    strides: [isize; 3],
}

impl Strewn {
    fn new(shape: [usize; 3], element: Element, random: &mut Random) -> Self {
        let (mut axes, is_plain) = ([2, 1, 0], random.below(3) == 0);
        if !is_plain && random.below(2) == 0 {
            random.shuffle(&mut axes);
        }
        // The first cell need not be aligned.
        let (mut first, mut span, mut strides) = (random.below(9), element.size(), [0; 3]);
        for axis in axes {
            let stride = span + if is_plain { 0 } else { random.pick(&[0, 0, 0, 1, 8]) };
            let is_reversed = !is_plain && random.below(5) == 0;
            strides[axis] = if is_reversed { -(stride as isize) } else { stride as isize };
            first += if is_reversed { stride * (shape[axis] - 1) } else { 0 };
            span = stride * shape[axis];
        }
        Self { bytes: vec![0xa5; span + 16], element, first, shape, strides }
    }

    fn value(&mut self, index: usize) -> &mut [u8] {
        let [_, height, width] = self.shape;
        let places = [index / width / height, index / width % height, index % width];
        let offset: isize =
            places.iter().zip(self.strides).map(|(&place, stride)| place as isize * stride).sum();
        &mut self.bytes[self.first.wrapping_add_signed(offset)..][..self.element.size()]
    }

    /// Writes a number as numpy would, with no help from the code that is being tested.
    fn set(&mut self, index: usize, number: f64) {
        let descr = self.element.to_string();
        let mut bytes = match &descr[1..] {
            "f8" => number.to_le_bytes(),
            "f4" => u64::from((number as f32).to_bits()).to_le_bytes(),
            "f2" => {
                let single = (number as f32).to_bits();
                let magnitude = if number == 0.0 { 0 } else { (single & 0x7fff_ffff) - (112 << 23) };
                u64::from(single >> 16 & 0x8000 | (magnitude >> 13).min(0x7e00)).to_le_bytes()
            }
            _ => (number as i64).to_le_bytes(),
        };
        let bytes = &mut bytes[..self.element.size()];
        if descr.starts_with('>') {
            bytes.reverse();
        }
        self.value(index).copy_from_slice(bytes);
    }

    fn view(&mut self) -> ArrayViewMut<'_> {
        let start = self.bytes.as_mut_ptr().wrapping_add(self.first);
        // SAFETY: each axis steps over all that the finer ones cover, and the bytes have room for the coarsest.
        unsafe { ArrayViewMut::from_raw_parts(start, self.element, &self.shape, &self.strides) }
    }

    fn pack(
        &mut self,
        states: usize,
        threads: usize,
        instructions: InstructionSet,
    ) -> crate::Result<PackedCells> {
        let [count, height, width] = self.shape;
        PackedCells::of(
            &self.view(),
            [count, width, height],
            states,
            |_| states,
            Threads::new(Some(threads)),
            instructions,
        )
    }
}

/// Some boards with sides around those that fill a vector, a word and a block.
fn some_boards(case: usize, random: &mut Random) -> (Strewn, usize, Vec<u8>) {
    let element = Element::parse(TYPES[case % TYPES.len()]).unwrap();
    let width =
        random.pick(&[1, 2, 7, 8, 9, 15, 16, 17, 31, 33, 63, 64, 65, 127, 129, 200, 1023, 1100, 2049]);
    let height = if width > 200 { random.pick(&[1, 3, 17]) } else { random.pick(&[1, 2, 5, 64, 67]) };
    let shape = [if width * height > 999 { 1 } else { random.pick(&[1, 2, 9]) }, height, width];
    let states = random.pick(&[2, 2, 2, 3, 4, 5, 100, 256]).min(element.states());
    let cells = Vec::from_iter((0..shape.iter().product()).map(|_| random.below(states) as u8));
    let mut array = Strewn::new(shape, element, random);
    cells.iter().enumerate().for_each(|(index, &state)| array.set(index, state.into()));
    (array, states, cells)
}

#[test]
fn states_come_from_any_array_and_go_to_any_other_with_nothing_else_touched() {
    for case in 0..12 * TYPES.len() {
        let random = &mut Random::new(case as u64);
        let (mut from, states, cells) = some_boards(case, random);
        // These are other spellings of dead and alive.
        let at = random.below(cells.len());
        match (&from.element.to_string()[1..2], cells[at]) {
            ("f", 0) if random.below(2) == 0 => from.set(at, -0.0),
            ("b", 1) => from.set(at, 255.0),
            _ => {}
        }
        let element = Element::parse(random.pick(&TYPES)).filter(|element| element.states() >= states);
        let mut expected = Strewn::new(from.shape, element.unwrap_or(from.element), random);
        let blank = expected.bytes.clone();
        cells.iter().enumerate().for_each(|(index, &state)| expected.set(index, state.into()));
        for instructions in InstructionSet::available().into_iter().filter(|set| !set.compiles_at_once()) {
            let mut to = Strewn { bytes: blank.clone(), ..expected };
            let packed = from.pack(states, 1, instructions).unwrap();
            packed.write_to(&mut to.view()).unwrap();
            assert!(to.bytes == expected.bytes, "case {case} with {instructions:?}");
            assert!(packed.to_vec().unwrap() == cells, "case {case} with {instructions:?}");
        }
    }
}

#[test]
fn a_value_that_is_no_state_is_refused_with_its_place() {
    for case in 0..12 * TYPES.len() {
        let random = &mut Random::new(case as u64);
        let (mut array, states, cells) = some_boards(case, random);
        let number = match &array.element.to_string()[1..] {
            "b1" => continue,
            "u1" if states == 256 => continue,
            "u1" => states as f64,
            "i1" => -1.0,
            kind if kind.starts_with('f') => random.pick(&[0.5, 1.5, -1.0, states as f64, f64::NAN]),
            kind if kind.starts_with('i') => random.pick(&[-1.0, -256.0, 257.0, states as f64]),
            _ => random.pick(&[256.0, 257.0, states as f64]),
        };
        let anywhere = random.below(cells.len());
        let (at, [count, height, width]) = (random.pick(&[0, anywhere, cells.len() - 1]), array.shape);
        array.set(at, number);
        let board = if count > 1 { format!("board {}, ", at / width / height) } else { String::new() };
        let place = format!(
            "{board}row {}, column {} (counting from 0): {number} is",
            at / width % height,
            at % width
        );
        for instructions in InstructionSet::available().into_iter().filter(|set| !set.compiles_at_once()) {
            let message = array.pack(states, 1, instructions).unwrap_err().to_string();
            assert!(message.starts_with(&place), "case {case} with {instructions:?}: {message}, not {place}");
        }
    }
}

#[test]
fn the_parts_that_threads_take_meet_exactly() {
    let random = &mut Random::new(1);
    for _ in 0..4 {
        let mut array = Strewn::new([1, 601, 1001], Element::parse("<i8").unwrap(), random);
        let cells = Vec::from_iter((0..601 * 1001).map(|_| random.below(3) as u8));
        cells.iter().enumerate().for_each(|(index, &state)| array.set(index, state.into()));
        let (packed, before) = (array.pack(3, 3, InstructionSet::detect()).unwrap(), array.bytes.clone());
        array.bytes.fill(0xa5);
        packed.write_to(&mut array.view()).unwrap();
        assert!(array.bytes == before && packed.to_vec().unwrap() == cells);
        array.set(cells.len() - 1, 7.0);
        assert_eq!(array.pack(3, 3, InstructionSet::detect()).unwrap_err().cell(), Some((600, 1000)));
    }
}
