use std::collections::{BTreeSet, HashMap};
use std::sync::atomic::AtomicU64;
use std::time::Duration;

use crate::driver::Stop;
use crate::shape::Surface;
use crate::solver::lattice::{Lattice, Tables};
use crate::solver::local_search::LocalSearch;
use crate::solver::member::Resources;
use crate::solver::region::Region;
use crate::solver::reversal::Reversal;
use crate::solver::{Finding, PredecessorSearch};
use crate::testing::{GRIDS, Random, World, plainly, world};
use crate::{Control, Edges, ErrorKind, InstructionSet, Pattern, Rect, Rule, Universe, shape};

/// A pattern of a two-state family, on a grid of this kind.
fn two_state_pattern(random: &mut Random, grid: usize, sides: &[usize]) -> Pattern {
    loop {
        let (family, [width, height]) =
            (random.pick(&[0, 1, 2, 3, 4, 5, 9, 11, 13, 14]), [(); 2].map(|()| random.pick(sides)));
        let (rule, grid) = (random.rule_text(family), random.grid(grid, width, height));
        if let Some(pattern) = random.pattern(&rule, &grid, width, height)
            && (pattern.rule().states(), pattern.rule().range()) == (2, 1)
            && Universe::new(pattern.clone()).is_ok()
        {
            return pattern;
        }
    }
}

fn evolved(pattern: &Pattern, generations: usize) -> Pattern {
    let mut universe = Universe::new(pattern.clone()).unwrap();
    universe.advance(generations).unwrap();
    universe.into_pattern().unwrap()
}

/// The cells of `rect`, by rows, are the bits of `bits`.
fn with_bits(model: &Pattern, rect: &Rect, bits: usize) -> Pattern {
    let [x, y, width] = [&rect.x, &rect.y, &rect.width].map(|number| number.to_i64().unwrap());
    let cell = |bit: usize| shape::Cell { x: x + bit as i64 % width, y: y + bit as i64 / width, state: 1 };
    Pattern {
        cells: shape::to_cells(&Vec::from_iter(crate::basics::bits::ones(bits as u64).map(cell))),
        ..model.clone()
    }
}

#[test]
fn what_has_a_predecessor_gets_one_under_every_rule_and_on_every_grid() {
    for case in 0..20 * GRIDS {
        let random = &mut Random::new(case as u64);
        let (start, generations) =
            (two_state_pattern(random, case, &[1, 2, 3, 4, 5]), random.pick(&[0, 1, 1, 2]));
        let target = evolved(&start, generations);
        // On an infinite grid, the start may lie outside the margin.
        let search = PredecessorSearch::new().threads(1 + case % 3);
        let is_within = target
            .bounding_box()
            .zip(start.bounding_box())
            .is_some_and(|(own, other)| own.grown(generations).encloses(&other));
        match search.find(&target, generations as u64, &mut Control::new()).unwrap() {
            Finding::Found(found) => {
                assert_eq!(plainly(&found, generations), world(&target), "case {case}");
                assert_eq!(
                    (found.generation(), found.topology()),
                    (start.generation(), start.topology()),
                    "case {case}"
                );
            }
            other => {
                assert!(other == Finding::None && !is_within && !target.topology().is_finite(), "case {case}")
            }
        }
    }
}

/// The least population among the predecessors of each pattern that has any in `rect`.
fn by_brute_force(model: &Pattern, rect: &Rect, generations: usize) -> HashMap<World, u32> {
    let mut fewest = HashMap::new();
    for bits in 0..1usize << rect.area().to_length() {
        let least = fewest.entry(plainly(&with_bits(model, rect, bits), generations)).or_insert(u32::MAX);
        *least = bits.count_ones().min(*least);
    }
    fewest
}

fn population(pattern: Option<&Pattern>) -> Option<u32> {
    pattern.map(|pattern| pattern.population().to_length() as u32)
}

#[test]
fn each_encoding_proves_none_and_the_fewest_on_every_finite_grid() {
    let mut answers = BTreeSet::new();
    for (case, grid) in [1, 2, 5, 6, 7, 8].repeat(4).into_iter().enumerate() {
        let random = &mut Random::new(case as u64);
        let (model, generations) = (two_state_pattern(random, grid, &[2, 3, 3]), 1 + case / 6 % 2);
        let rect = model.matrix_rect();
        let fewest = by_brute_force(&model, &rect, generations);
        for trial in 0..8 {
            let mut target = with_bits(&model, &rect, random.below(1 << rect.area().to_length()));
            target = if trial < 4 { evolved(&target, generations) } else { target };
            target.set_generation(model.generation() + generations);
            let problem = Reversal::new(
                &target,
                generations as u64,
                Region::Grid(0),
                true,
                Resources::default(),
                Stop::default(),
            )
            .unwrap();
            let (lattice, steps) = (problem.lattice(Stop::default()).unwrap(), AtomicU64::new(0));
            assert!(problem.cdcl(&lattice, &super::member(2 * trial, &steps)).unwrap()(u64::MAX).unwrap());
            let expected = fewest.get(&world(&target)).copied();
            assert_eq!(population(problem.best().as_ref()), expected, "case {case}, trial {trial}");
            answers.insert(expected.is_some());
        }
    }
    assert_eq!(answers.len(), 2);
}

#[test]
fn on_the_plane_the_margin_is_exact_and_nothing_is_left_outside() {
    let rect = Rect::new(-1, -1, 4, 3);
    for (rule, generations) in [("B3/S23", 1), ("B3/S23", 2), ("B2-a/S12", 2), ("B026/S1", 1), ("B2/S34H", 2)]
    {
        let mut model = Pattern::new();
        model.set_rule(rule.parse().unwrap()).unwrap();
        let mut target = with_bits(&model, &Rect::new(0, 0, 2, 1), 0b11);
        target.set_generation(generations);
        let found = PredecessorSearch::new()
            .margin(1)
            .fewest(true)
            .find(&target, generations as u64, &mut Control::new())
            .unwrap();
        let expected = by_brute_force(&model, &rect, generations).get(&world(&target)).copied();
        assert_eq!(population(found.pattern()), expected, "{rule}");
    }
}

/// Compares "none" and the fewest cells with brute force, on 4×4 boards that are given as the bits of numbers.
fn compare_on_4_by_4(rule: &str, edges: Edges, choose: impl FnOnce(&[usize]) -> Vec<usize>) {
    let rule: Rule = rule.parse().unwrap();
    let next = |bits: usize| {
        let alive = |x: i32, y: i32| {
            let is_on_the_board = edges == Edges::Wrap || (0..4).contains(&x) && (0..4).contains(&y);
            u8::from(is_on_the_board && bits >> (y.rem_euclid(4) * 4 + x.rem_euclid(4)) & 1 == 1)
        };
        (0..16)
            .map(|cell| usize::from(rule.next_state(|dx, dy| alive(cell % 4 + dx, cell / 4 + dy))) << cell)
            .sum()
    };
    let (successors, mut fewest): (Vec<usize>, _) = ((0..1 << 16).map(next).collect(), vec![None; 1 << 16]);
    for (bits, &successor) in successors.iter().enumerate() {
        fewest[successor] = Some(bits.count_ones().min(fewest[successor].unwrap_or(16)));
    }
    let board = |&bits: &usize| {
        let mut board =
            Pattern::from_states(&Vec::from_iter((0..16).map(|cell| (bits >> cell & 1) as u8)), 4, 4, &rule)
                .unwrap();
        board.bound(edges).unwrap();
        (board, 1)
    };
    let chosen = choose(&successors);
    for wants_fewest in [false, true] {
        let search = PredecessorSearch::new().fewest(wants_fewest);
        let findings =
            search.find_each(&Vec::from_iter(chosen.iter().map(board)), &mut Control::new()).unwrap();
        for (&bits, finding) in chosen.iter().zip(findings.each) {
            let Finding::Found(found) = finding else {
                assert_eq!((finding, fewest[bits]), (Finding::None, None), "{rule} {edges:?} {bits:#x}");
                continue;
            };
            let found = found
                .to_rows()
                .unwrap()
                .concat()
                .iter()
                .rfold(0, |bits, &cell| bits << 1 | usize::from(cell));
            assert_eq!(successors[found], bits, "{rule} {edges:?}");
            assert!(!wants_fewest || Some(found.count_ones()) == fewest[bits], "{rule} {edges:?} {bits:#x}");
        }
    }
}

#[test]
fn a_sample_of_4_by_4_boards_agrees_with_brute_force() {
    let random = &mut Random::new(33);
    for rule in ["B3/S23", "B2ci3ai4c8/S02ae3eijkq4iz5ar6i7e", "B013/S12"] {
        for edges in [Edges::Dead, Edges::Wrap] {
            // Most boards have no predecessor, so half of the sample is chosen from those that do.
            compare_on_4_by_4(rule, edges, |successors| {
                (0..20).flat_map(|_| [random.below(1 << 16), random.pick(successors)]).collect()
            });
        }
    }
}

#[test]
#[ignore = "it takes a quarter of an hour; `scripts/test --full` runs it"]
fn every_4_by_4_board_agrees_with_brute_force() {
    for edges in [Edges::Dead, Edges::Wrap] {
        compare_on_4_by_4("B3/S23", edges, |_| (0..1 << 16).collect());
    }
}

#[test]
fn local_search_knows_when_it_is_right_and_moves_alike_on_each_instruction_set() {
    let mut right = 0;
    for case in 0..5 * GRIDS {
        let random = &mut Random::new(case as u64);
        let (start, generations) =
            (two_state_pattern(random, case, &[1, 2, 4, 7, 9]), random.pick(&[1, 1, 2, 3, 6]));
        let (target, surface) = (evolved(&start, generations), Surface::new(&start).unwrap());
        let area = surface.area;
        let mut lattice = Lattice::of_area(surface, area);
        (0..generations).for_each(|_| _ = lattice.grow(Stop::default()).unwrap());
        let states = lattice.states_of(&target).unwrap();
        let guess = |instructions| {
            let mut search = LocalSearch::new(
                &lattice,
                Tables::of(&start),
                (&states, generations),
                1,
                instructions,
                Stop::default(),
            )
            .unwrap();
            for step in 0..300 {
                if search.is_right() { search.thin(step % lattice.len(), 0.3) } else { search.repair() }
            }
            (search.guess(), search.is_right())
        };
        let guesses = BTreeSet::from_iter(InstructionSet::available().into_iter().map(guess));
        let [(guess, is_right)] = &Vec::from_iter(guesses)[..] else {
            panic!("case {case} has several guesses")
        };
        assert_eq!(
            plainly(&lattice.pattern_of(guess), generations) == world(&target),
            *is_right,
            "case {case}"
        );
        right += usize::from(*is_right);
    }
    assert!(right > 2 * GRIDS, "{right}");
}

#[test]
fn a_sparse_pattern_is_solved_near_its_cells_unless_it_needs_more_room() {
    let glider = Pattern::builtin("glider").unwrap();
    let mut on_a_torus = glider.clone();
    on_a_torus.set_topology(":T1000000,1000000".parse().unwrap()).unwrap();
    for target in [glider.union(&glider.shifted(1u64 << 40, -77)).unwrap(), on_a_torus] {
        assert_eq!(evolved(&target.predecessor(2).unwrap().unwrap(), 2), target);
    }
    // Under this rule each cell is the XOR of the two beside it, so the predecessor fills the gap.
    let rule =
        Rule::from_map(&Vec::from_iter((0..512).map(|square| (square >> 5 ^ square >> 3) & 1))).unwrap();
    let mut ends = Pattern::from_cells([(0, 0), (100, 0)]);
    ends.set_rule(rule).unwrap();
    assert_eq!(ends.predecessor(1).unwrap().unwrap().population(), 50);
}

#[test]
fn one_thread_and_a_seed_give_one_answer() {
    let mut soup = Pattern::soup(14, 14, 1, 0.4).unwrap();
    soup.bound(Edges::Wrap).unwrap();
    let target = evolved(&soup, 5);
    let find =
        |seed| PredecessorSearch::new().threads(1).seed(seed).find(&target, 1, &mut Control::new()).unwrap();
    assert!(find(1) == find(1) && find(1) != find(2));
}

#[test]
fn a_limit_is_never_taken_for_a_proof() {
    let mut soup = Pattern::soup(40, 40, 1, 0.4).unwrap();
    soup.bound(Edges::Wrap).unwrap();
    let (hard, lonely) = (evolved(&soup, 5), Pattern::from_rows(&[[1, 0]]).unwrap());
    let search = PredecessorSearch::new().threads(1);
    let error = search.find(&hard, 5, &mut Control::new().time_limit(Duration::from_millis(20))).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::TimeLimit);
    assert_eq!(
        search.memory_limit(1 << 20).find(&hard, 1, &mut Control::new()).unwrap_err().kind(),
        ErrorKind::OutOfMemory
    );
    assert_eq!(
        search.find(&lonely, u64::MAX, &mut Control::new()).unwrap_err().kind(),
        ErrorKind::OutOfMemory
    );

    // It is stopped as soon as the two easy ones are settled, although they come after the hard one.
    let is_done = std::sync::atomic::AtomicBool::new(false);
    let mut control = Control::new()
        .cancel_flag(&is_done)
        .on_progress(|now| is_done.store(*now.generation == 2, std::sync::atomic::Ordering::Relaxed));
    let mut smaller = Pattern::soup(16, 16, 1, 0.4).unwrap();
    smaller.bound(Edges::Wrap).unwrap();
    let targets = [(evolved(&smaller, 5), 5), (lonely, 1), (Pattern::builtin("block").unwrap(), 1)];
    let findings = search.find_each(&targets, &mut control).unwrap();
    assert!(matches!(findings.each[..], [Finding::Unknown, Finding::None, Finding::Found(_)]));
    assert_eq!(findings.stopped_by.unwrap().kind(), ErrorKind::Cancelled);
}
