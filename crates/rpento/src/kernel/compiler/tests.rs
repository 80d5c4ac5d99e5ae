//! The machine code for every target against the plain definition, whatever processor the tests run on.

use super::code::{self, Call, Code, Frame};
use super::emulator;
use super::layout::{CellLayout, WIDEST_NARROW_ROW};
use super::tiers::Compiler;
use crate::Rule;
use crate::basics::bits;
use crate::circuit::{CircuitSource, View};
use crate::kernel::Spacing;
use crate::simd::{InstructionSet, Target};
use crate::testing::{FAMILIES, Random, bit_planes};

const TARGETS: [Target; 4] =
    [Target::Avx2, Target::Avx512 { funnel: false }, Target::Avx512 { funnel: true }, Target::Neon];

/// Those that a rule of this `range` may be given.
fn layouts(range: usize) -> Vec<CellLayout> {
    let mut layouts = vec![CellLayout::Columns(Spacing::Packed), CellLayout::Squares(64)];
    layouts.extend((1..=WIDEST_NARROW_ROW).map(CellLayout::Narrow));
    if range == 1 {
        layouts.extend([Spacing::Woven, Spacing::Sliced].map(CellLayout::Columns));
        layouts.extend([16, 32].map(CellLayout::Squares));
    }
    layouts
}

/// Runs one call in the emulator, and on this processor too if it can. Says whether the rule has a circuit.
fn check(rule: &Rule, layout: CellLayout, target: Target, random: &mut Random) -> bool {
    let Some(circuit) =
        CircuitSource::new(rule, View::default()).and_then(|source| source.circuit(target.basis(), 0.0002))
    else {
        return false;
    };
    let (range, planes, lanes) = (rule.range(), rule.planes(), target.vector_bytes() / 8);
    let (step, row_bits, cell_bits) = match layout {
        CellLayout::Columns(spacing) => (3 * lanes, 3 * 64 * lanes, spacing.bits(lanes)),
        CellLayout::Narrow(words) => (lanes, 64 * words, 1),
        CellLayout::Squares(side) => (lanes, side, 1),
    };
    let is_squares = matches!(layout, CellLayout::Squares(_));
    let turns = 1 + random.below(3) + if is_squares { 2 * range * row_bits / 64 / lanes + 1 } else { 0 };
    let plane_words = (turns + 3) * step + 2 * range * row_bits / 64 + 3;
    let call = Call { start: random.below(3), step, plane_words, turns };

    let states = random.states(rule, 64 * plane_words);
    let (before, mut after) = (bit_planes(&states, planes), bit_planes(&states, planes));
    let (bytes, needs) = code::assemble(&circuit, range, layout, target).unwrap();
    // It is given only the memory that it is known to need, which is what makes a real call safe.
    let (cell_words, frame_words) = needs.words_for(call);
    emulator::run(&bytes, target, call, &mut after[..cell_words], frame_words);

    let context = format!("{rule} as {layout:?} for {target:?}");
    let mut real = InstructionSet::available()
        .iter()
        .any(|set| set.compiles_for() == Some(target))
        .then(|| before.clone());
    if let Some(real) = &mut real {
        Code::new(&circuit, range, layout, target).unwrap().run(call, real, &mut Frame::default());
    }
    for word in 0..plane_words {
        let planes_of = |words: &[u64]| Vec::from_iter(words[word..].iter().step_by(plane_words).copied());
        let found = Vec::from_iter([&after].into_iter().chain(&real).map(|words| planes_of(words)));
        if !word.checked_sub(call.start).is_some_and(|word| word % step < lanes && word / step < turns) {
            assert!(
                found.iter().all(|found| *found == planes_of(&before)),
                "{context} writes to word {word}"
            );
            continue;
        }
        for bit in 64 * word..64 * (word + 1) {
            let (x, y) = (bit % row_bits, (bit - 64 * call.start) / row_bits);
            let corner = match layout {
                CellLayout::Squares(side) if y < 2 * range || x < range || x >= side - range => continue,
                CellLayout::Squares(side) => bit - 2 * range * side - range,
                _ => bit,
            };
            let from_the_corner = |offset: i32| (offset + range as i32) as usize;
            let expected = rule.next_state(|dx, dy| {
                states[corner + from_the_corner(dy) * row_bits + from_the_corner(dx) * cell_bits]
            });
            assert!(
                found.iter().all(|found| bits::state(found, bit % 64) == expected),
                "{context} at bit {bit}"
            );
        }
    }
    true
}

#[test]
fn every_family_for_every_target() {
    let mut checked = 0;
    for case in 0..6 * FAMILIES {
        let random = &mut Random::new(case as u64);
        let rule = random.rule(case);
        for target in TARGETS {
            let layout = random.pick(&layouts(rule.range()));
            checked += usize::from(check(&rule, layout, target, random));
        }
    }
    assert!(checked > 20 * FAMILIES, "only {checked} rules have circuits");
}

#[test]
fn every_layout_for_every_target() {
    let random = &mut Random::new(1);
    for rule in ["B3/S2-i34q", "345/2/4", "R2,C0,M1,S4..12,B4..8,NM", "R5,C3,M0,S20..40,B18..30,NC"] {
        let rule: Rule = rule.parse().unwrap();
        for layout in layouts(rule.range()) {
            assert!(TARGETS.into_iter().all(|target| check(&rule, layout, target, random)));
        }
    }
}

/// A compiler for this processor, if there is one for it.
fn compiler(rule: &str, is_eager: bool) -> Option<Compiler> {
    let target = InstructionSet::available().into_iter().find_map(InstructionSet::compiles_for)?;
    Some(Compiler::new(
        CircuitSource::new(&rule.parse().unwrap(), View::default()).unwrap(),
        1,
        target,
        is_eager,
    ))
}

#[test]
fn code_is_made_only_when_it_has_been_earned_and_used_only_if_it_passes_its_check() {
    let Some(compiler) = compiler("B3/S2-i34q", false) else { return };
    let (layout, other_layout) = (CellLayout::Narrow(1), CellLayout::Narrow(3));
    assert!(compiler.code(layout, &|_| true).is_none());
    compiler.note(1_000_000, &mut 0);
    assert!(compiler.code(layout, &|_| true).is_some());
    assert!(compiler.code(layout, &|_| panic!("it is checked once")).is_some());
    assert!(compiler.code(other_layout, &|_| false).is_none());
    assert!(compiler.code(other_layout, &|_| true).is_none());
}

#[test]
#[cfg(target_os = "linux")]
fn no_memory_is_both_writable_and_executable() {
    let Some(compiler) = compiler("B36/S23", true) else { return };
    assert!(compiler.code(CellLayout::Squares(64), &|_| true).is_some());
    let maps = std::fs::read_to_string("/proc/self/maps").unwrap();
    // Memory that belongs to no file has no sixth field.
    let anonymous =
        maps.lines().map(|line| Vec::from_iter(line.split_whitespace())).filter(|fields| fields.len() == 5);
    let permissions = Vec::from_iter(anonymous.map(|fields| fields[1]));
    assert!(permissions.contains(&"r-xp") && !permissions.contains(&"rwxp"), "{maps}");
}
