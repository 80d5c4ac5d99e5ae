//! Every engine against the plain definition, and against each other where that would take too long.

mod choices;

use std::sync::atomic::{AtomicBool, Ordering};

use crate::testing::{FAMILIES, GRIDS, Random, TABLES, World, plainly, world};
use crate::{
    Control, Edges, Engine, ErrorKind, InstructionSet, Int, Pattern, Topology, Universe, UniverseBuilder,
    reference,
};

const FAST: [Engine; 3] = [Engine::Dense, Engine::Tiled, Engine::Hash];

fn with(engine: Engine) -> UniverseBuilder {
    Universe::builder().engine(engine)
}

fn run(builder: UniverseBuilder, pattern: &Pattern, generations: impl Into<Int>) -> Pattern {
    let mut universe = builder.build(pattern.clone()).unwrap();
    universe.advance(generations).unwrap();
    universe.into_pattern().unwrap()
}

fn engines_for(pattern: &Pattern) -> Vec<Engine> {
    FAST.into_iter()
        .chain([Engine::Changes, Engine::Stream])
        .filter(|&engine| with(engine).build(pattern.clone()).is_ok())
        .collect()
}

fn soup(side: u64, seed: u64) -> Pattern {
    Pattern::soup(side, side, seed, 0.5).unwrap()
}

#[test]
fn every_family_on_every_grid_engine_and_instruction_set() {
    let sides = [1, 2, 3, 7, 8, 9, 16, 31, 32, 33, 40, 47, 48, 49, 56, 63, 64, 65, 97];
    for case in 0..3 * FAMILIES * GRIDS {
        let random = &mut Random::new(case as u64);
        let (width, height, rule) = (random.pick(&sides), random.pick(&sides), random.rule_text(case));
        let grid = random.grid(case / FAMILIES, width, height);
        let Some(start) = random.pattern(&rule, &grid, width.min(40), height.min(40)) else { continue };
        let generations = random.pick(if start.rule().range() > 1 { &[1, 2, 5, 7] } else { &[1, 9, 18, 37] });
        let expected = plainly(&start, generations);
        for engine in engines_for(&start) {
            for instructions in InstructionSet::available() {
                let result = run(with(engine).instruction_set(instructions), &start, generations);
                assert!(
                    world(&result) == expected,
                    "case {case}: {} on {engine} with {instructions:?}",
                    start.rule_string()
                );
            }
        }
    }
}

#[test]
fn the_engines_agree_over_long_runs() {
    for case in 0..FAMILIES * GRIDS {
        let random = &mut Random::new(1000 + case as u64);
        let (width, height, rule) = (60 + random.below(140), 60 + random.below(140), random.rule_text(case));
        let grid = random.grid(case / FAMILIES, width, height);
        let Some(start) = random.pattern(&rule, &grid, 20, 20) else { continue };
        let generations = (100 + random.below(200)) / start.rule().range();
        let expected = run(with(Engine::Dense).threads(1), &start, generations);
        for engine in engines_for(&start).into_iter().chain([Engine::Auto]) {
            let result = run(with(engine).threads(3), &start, generations);
            assert!(result == expected, "case {case}: {} on {engine}", start.rule_string());
        }
    }
}

/// Words, vectors, panels, chunks of rows, bands, the short torus and the board that is turned on its side.
#[test]
fn dense_boards_equal_the_copy_algorithm_around_every_boundary() {
    let around =
        |edges: &[usize]| edges.iter().flat_map(|&edge| [edge - 1, edge, edge + 1]).collect::<Vec<_>>();
    let wide = around(&[2, 64, 448, 512, 960, 2048, 8128, 8192, 16256])
        .into_iter()
        .flat_map(|width| [(width, 1), (width, 5)]);
    let tall = around(&[2, 32, 48, 64, 128, 192, 256])
        .into_iter()
        .flat_map(|height| [(1, height), (3, height), (70, height)]);
    let random = &mut Random::new(2);
    for (width, height) in
        wide.chain(tall).chain([(1, 9000), (2, 9001), (63, 700), (65, 700), (1500, 200), (8200, 140)])
    {
        for edges in [Edges::Dead, Edges::Wrap] {
            let rule = if random.below(2) == 0 { crate::Rule::LIFE } else { random.counts_rule(true) };
            let (mut board, generations) = (
                random.board(width, height),
                random.pick(&[1, 31, 32, 33, 66]).min(4_000_000 / (width * height)),
            );
            let mut start = Pattern::from_rows(&board).unwrap();
            start.set_rule(rule.clone()).and_then(|()| start.bound(edges)).unwrap();
            (0..generations).for_each(|_| reference::copy::step(&mut board, &rule, edges).unwrap());
            let expected = Pattern::from_rows(&board).unwrap();
            for instructions in InstructionSet::available() {
                let result = run(with(Engine::Dense).instruction_set(instructions), &start, generations);
                assert!(
                    result.cells == expected.cells,
                    "{rule} {width}x{height} {edges:?} {generations} {instructions:?}"
                );
            }
        }
    }
}

/// Rows are woven from 16 words and 24 generations on, and sweeps are deeper from a side of 4096. Those of a torus are
/// rings if they are whole vectors, up to 8192 cells.
#[test]
fn woven_rows_and_rings_equal_the_step_in_place_around_every_boundary() {
    let random = &mut Random::new(6);
    let widths =
        [128, 256, 512, 960, 1024, 1088, 1152, 1408, 1472, 4096, 7936, 8000, 8064, 8192, 8704, 16000];
    for width in widths.into_iter().flat_map(|edge| [edge - 1, edge, edge + 1]) {
        for (edges, height) in
            [(Edges::Dead, random.pick(&[1, 23, 24, 25])), (Edges::Wrap, random.pick(&[50, 128, 129]))]
        {
            let rule = if random.below(2) == 0 { crate::Rule::LIFE } else { random.counts_rule(true) };
            let mut start = Pattern::soup(width, height, width, 0.4).unwrap();
            start.bound(edges).and_then(|()| start.set_rule(rule.clone())).unwrap();
            let (mut rows, generations) = (start.to_rows().unwrap(), random.pick(&[24, 25, 63, 64, 65, 90]));
            (0..generations).for_each(|_| crate::matrix::step_rows(&mut rows, &rule, edges).unwrap());
            let expected = Pattern::from_rows(&rows).unwrap();
            for instructions in InstructionSet::available() {
                let result = run(with(Engine::Dense).instruction_set(instructions), &start, generations);
                assert!(
                    result.cells == expected.cells,
                    "{rule} {width}x{height} {edges:?} {generations} {instructions:?}"
                );
            }
        }
    }
}

/// A compiled kernel has a layout of its own for each narrow row, for woven rows, and for rings.
#[test]
fn compiled_rules_equal_the_interpreter_at_every_width_of_row() {
    let widths = (1..=13).chain([16, 17, 24, 32]).flat_map(|words| [64 * words - 1, 64 * words]);
    for (case, width) in widths.enumerate() {
        let random = &mut Random::new(3000 + case as u64);
        let (family, kind) = (random.pick(&[1, 2, 3, 4, 6, 7, 9, 10, 11, 12, 13]), 1 + random.below(2));
        let (rule, grid) = (random.rule_text(family), random.grid(kind, width, 41));
        let start = random.pattern(&rule, &grid, 0, 0).unwrap();
        let generations = if start.rule().range() > 1 { 3 } else { 33 };
        let [first, others @ ..] = &InstructionSet::available()[..] else {
            unreachable!("there is one at least")
        };
        let on = |instructions| run(with(Engine::Dense).instruction_set(instructions), &start, generations);
        let expected = on(*first);
        for &instructions in others {
            assert!(on(instructions) == expected, "{} with {instructions:?}", start.rule_string());
        }
    }
}

/// A small pattern's block follows it about, gets wider and narrower, and gives way to a board when it has grown.
#[test]
fn a_small_pattern_on_the_plane_moves_grows_and_dies_as_it_does_in_tiles() {
    let sizes = [(3, 3), (40, 5), (47, 20), (48, 2), (49, 9), (110, 30), (5, 500), (700, 4), (2100, 3)];
    for case in 0..3 * FAMILIES {
        let random = &mut Random::new(4000 + case as u64);
        let (rule, (width, height)) = (random.rule_text(case), random.pick(&sizes));
        let start = random.pattern(&rule, "", width, height).unwrap();
        let other = if start.rule().range() > 8 { Engine::Auto } else { Engine::Tiled };
        let instructions = random.pick(&InstructionSet::available());
        let mut small = with(Engine::Dense).instruction_set(instructions).build(start.clone()).unwrap();
        let mut other = with(other).build(start.clone()).unwrap();
        for generations in [1, 11, 13, 2, 150].map(|count: usize| count.div_ceil(start.rule().range())) {
            small.advance(generations).and_then(|()| other.advance(generations)).unwrap();
            assert!(
                small.snapshot().unwrap() == other.snapshot().unwrap(),
                "case {case}: {}",
                start.rule_string()
            );
        }
    }
    let glider = Pattern::builtin("glider").unwrap();
    for start in (0..4).map(|turns| glider.rotated(turns)) {
        assert_eq!(run(with(Engine::Dense), &start, 40_001), run(with(Engine::Hash), &start, 40_001));
    }
}

/// A count takes a byte up to 255 cells, and two up to 65,535. A full neighbourhood has the highest count.
#[test]
fn counts_do_not_overflow_at_the_ranges_where_they_widen() {
    for range in [7usize, 8, 127, 128] {
        let (side, cells) = (2 * range + 1, (2 * range + 1).pow(2));
        let mut start = Pattern::soup(side as u64 + 2, side as u64 + 90, 0, 1.0).unwrap();
        // Only a cell whose whole square is alive survives, and nothing is born.
        start
            .set_rule(format!("R{range},C0,M1,S{cells}..{cells},B{cells}..{cells},NM").parse().unwrap())
            .unwrap();
        for instructions in InstructionSet::available() {
            let result = run(with(Engine::Dense).instruction_set(instructions), &start, 1);
            assert_eq!(result.population(), 3 * 91, "{range} {instructions:?}");
            assert_eq!(result.bounding_box(), Some(crate::Rect::new(range, range, 3, 91)));
        }
    }
}

/// The kernels skip empty rows, and cells beside which nothing has changed, so noise alone would not test them.
#[test]
fn a_few_cells_in_much_space_follow_their_definition() {
    for case in 0..60 {
        let random = &mut Random::new(7000 + case);
        let (rule, grid) = (
            random.rule_text([9, 10, TABLES, TABLES][case as usize % 4]),
            random.pick(&["", ":P70,90", ":T70,90"]),
        );
        let Some(noise) = random.pattern(&rule, grid, 70, 90) else { continue };
        let corner = noise.matrix_rect();
        let patch = |y: i64| crate::Rect::new(&corner.x, &corner.y + y, 14, 9);
        let mut start = Pattern { cells: Default::default(), ..noise.clone() };
        for (x, y, state) in [0, 60].into_iter().flat_map(|y| noise.cells_in(&patch(y))) {
            start.set(x, y, state).unwrap();
        }
        let generations = if start.rule().range() > 1 { 2 } else { 9 };
        let expected = plainly(&start, generations);
        for engine in engines_for(&start) {
            for instructions in InstructionSet::available() {
                let result = run(with(engine).instruction_set(instructions), &start, generations);
                assert!(
                    world(&result) == expected,
                    "case {case}: {} on {engine} with {instructions:?}",
                    start.rule_string()
                );
            }
        }
    }
}

#[test]
fn large_boards_are_the_same_on_any_number_of_threads() {
    for (width, height) in [(1031, 1100), (1024, 1100), (17000, 301), (70000, 9), (9, 70000)] {
        for edges in [Edges::Dead, Edges::Wrap] {
            // The in-place step shares nothing with the dense engine but the kernel.
            let mut start = Pattern::soup(width, height, 3, 0.4).unwrap();
            start.bound(edges).unwrap();
            let mut rows = start.to_rows().unwrap();
            (0..40).for_each(|_| crate::matrix::step_rows(&mut rows, start.rule(), edges).unwrap());
            let expected = Pattern::from_rows(&rows).unwrap();
            for (threads, instructions) in [1, 2, 3, 7]
                .into_iter()
                .flat_map(|threads| InstructionSet::available().into_iter().map(move |set| (threads, set)))
            {
                let result =
                    run(with(Engine::Dense).threads(threads).instruction_set(instructions), &start, 40);
                assert!(result.cells == expected.cells, "{width}x{height} {edges:?} on {threads} threads");
            }
        }
    }
}

#[test]
fn every_family_is_the_same_on_a_board_turned_on_its_side_or_cut_into_parts() {
    for case in 0..2 * FAMILIES * GRIDS {
        let random = &mut Random::new(5000 + case as u64);
        let ((width, height), rule) =
            (if case < FAMILIES * GRIDS { (19, 150) } else { (8300, 19) }, random.rule_text(case));
        let grid = random.grid(case / FAMILIES, width, height);
        let is_worth_it = width < 100 || [1, 2].contains(&(case / FAMILIES % GRIDS));
        let Some(start) = is_worth_it.then(|| random.pattern(&rule, &grid, 20, 20)).flatten() else {
            continue;
        };
        let result = run(with(Engine::Dense).threads(3), &start, 2);
        assert!(world(&result) == plainly(&start, 2), "case {case}: {}", start.rule_string());
    }
}

#[test]
fn a_very_long_range_is_the_same_as_its_definition() {
    let random = &mut Random::new(4);
    for (rule, grid) in [
        ("R33,C0,M1,S700..1500,B700..900,NM", ":T70,67"),
        ("R40,C3,M0,S300..900,B300..600,NN", ":P90,80"),
        ("R12,C0,S30-130,B40-90,NH", ":T70,30"),
        ("R20,C0,S10-60,B15-30,N*", ":P50,66"),
        ("R16,C0,S9000-60000,B9000-20000,NG", ":T40,40"),
        ("R31,C0,M1,S600..1500,B600..900,NM", ":T130,64"),
    ] {
        let start = random.pattern(&(rule.into(), String::new()), grid, 0, 0).unwrap();
        let expected = plainly(&start, 2);
        for instructions in InstructionSet::available() {
            let result = run(with(Engine::Auto).instruction_set(instructions), &start, 2);
            assert!(!expected.is_empty() && world(&result) == expected, "{rule} with {instructions:?}");
        }
    }
}

#[test]
fn the_textbook_engines_agree_with_the_fast_ones() {
    let mut start = soup(30, 1);
    assert_eq!(run(with(Engine::Set), &start, 60), run(with(Engine::Hash), &start, 60));
    for (edges, engines) in [
        (Edges::Dead, &[Engine::Copy, Engine::Sign, Engine::PlusTwo, Engine::Set][..]),
        (Edges::Wrap, &[Engine::Copy, Engine::Sign, Engine::PlusTwo]),
    ] {
        start.bound(edges).unwrap();
        engines.iter().for_each(|&engine| {
            assert_eq!(run(with(engine), &start, 60), run(with(Engine::Dense), &start, 60))
        });
    }
}

#[test]
fn any_split_of_a_run_with_any_switches_gives_the_same_cells() {
    for case in 0..4 * GRIDS {
        let random = &mut Random::new(2000 + case as u64);
        let rule = (random.pick(&["B3/S23", "B36/S23", "B03/S23", "345/2/4"]).into(), String::new());
        let grid = random.grid(case, 150, 110);
        let start = random.pattern(&rule, &grid, 50, 50).unwrap();
        let (mut universe, engines, mut total) =
            (Universe::new(start.clone()).unwrap(), engines_for(&start), 0);
        for _ in 0..12 {
            if random.below(3) > 0 {
                universe.set_engine(random.pick(&engines)).unwrap();
            }
            let generations = random.pick(&[0, 1, 1, 2, 3, 8, 8, 15, 64, 101]);
            universe.advance(generations).unwrap();
            total += generations;
        }
        let result = universe.into_pattern().unwrap();
        assert_eq!(*result.generation(), start.generation() + total);
        assert!(result == run(with(Engine::Dense), &start, total), "case {case}: {}", start.rule_string());
    }
}

#[test]
fn sleeping_tiles_wake_when_a_glider_arrives_or_the_step_changes() {
    let start = soup(200, 5);
    let mut tiled = with(Engine::Tiled).build(start.clone()).unwrap();
    let mut dense = with(Engine::Dense).build(start).unwrap();
    for generations in [1600, 1, 1, 7, 800, 3, 8, 8, 2] {
        tiled.advance(generations).and_then(|()| dense.advance(generations)).unwrap();
        assert!(tiled.snapshot().unwrap() == dense.snapshot().unwrap());
    }
}

/// The rectangle's margin is 16 cells or more, and its rows are whole words.
#[test]
fn the_list_of_changes_follows_the_definition_past_its_fence() {
    for case in 0..48 {
        let random = &mut Random::new(8000 + case);
        let (rule, width) = (random.rule_text(TABLES), random.pick(&[1, 3, 21, 22, 23, 64, 65]));
        let (start, generations) =
            (random.pattern(&rule, "", width, 3).unwrap(), random.pick(&[15, 16, 17, 45]));
        let expected = plainly(&start, generations);
        for instructions in InstructionSet::available() {
            let result = run(with(Engine::Changes).instruction_set(instructions), &start, generations);
            assert!(world(&result) == expected, "case {case} with {instructions:?}");
        }
    }
}

#[test]
fn a_crawler_goes_each_way_until_the_list_of_changes_is_out_of_memory() {
    for (seen_from, (dx, dy)) in ["0,1,0,0,0", "0,0,1,0,0", "0,0,0,1,0", "0,0,0,0,1"].into_iter().zip([
        (0i64, 1i64),
        (-1, 0),
        (0, -1),
        (1, 0),
    ]) {
        // The head is state 1, and leaves a trail of state 2.
        let table = format!(
            "n_states:3\nneighborhood:vonNeumann\nsymmetries:none\n{seen_from},1\n\
            var a={{0,2}}\nvar b=a\nvar c=a\nvar d=a\n1,a,b,c,d,2"
        );
        let start: Pattern =
            format!("x = 1, y = 1, rule = Crawler\nA!\n@RULE Crawler\n@TABLE\n{table}").parse().unwrap();
        let after = |steps: i64| {
            World::from_iter((0..=steps).map(|step| ((step * dy, step * dx), 1 + u8::from(step < steps))))
        };
        let limited = |engine| with(engine).memory_limit(1 << 20);
        let mut universe = limited(Engine::Changes).build(start.clone()).unwrap();
        assert_eq!(universe.advance(10_000).unwrap_err().kind(), ErrorKind::OutOfMemory);
        let reached = universe.generation().to_i64().unwrap();
        assert!(reached > 100 && world(&universe.snapshot().unwrap()) == after(reached));
        universe.set_engine(Engine::Auto).and_then(|()| universe.advance(3000 - reached)).unwrap();
        assert!(world(&universe.snapshot().unwrap()) == after(3000));
        assert!(world(&run(limited(Engine::Auto), &start, 3000)) == after(3000));
    }
}

#[test]
fn hashlife_is_exact_while_it_collects_garbage() {
    for (seed, rule, memory) in [
        (1, "B3/S23", 400 << 10),
        (2, "B3/S23", 2 << 20),
        (3, "B3/S23:P300,300", 1 << 20),
        (4, "B3/S2-i34q", 1 << 20),
    ] {
        let start = crate::format::Reader::new()
            .rule(rule)
            .soup(seed, 0.5)
            .load("soup:150x150")
            .unwrap()
            .remove(0)
            .pattern;
        let expected = run(with(Engine::Tiled), &start, 3000);
        for threads in [1, 2, 5] {
            assert!(
                run(with(Engine::Hash).memory_limit(memory).threads(threads), &start, 3000) == expected,
                "{rule} on {threads}"
            );
        }
    }
}

#[test]
fn a_cancelled_run_equals_a_plain_run_to_the_generation_it_reports() {
    // This rule never settles, so no engine can finish.
    let start = Pattern { rule: "B34/S34".parse().unwrap(), ..soup(64, 1) };
    for engine in FAST.into_iter().chain([Engine::Auto, Engine::Set]) {
        let (mut universe, cancel) = (with(engine).build(start.clone()).unwrap(), AtomicBool::new(false));
        let mut control = Control::new().cancel_flag(&cancel).on_progress(|progress| {
            cancel.store(*progress.generation > 20, Ordering::Relaxed);
        });
        assert_eq!(universe.advance_with(1u64 << 60, &mut control).unwrap_err().kind(), ErrorKind::Cancelled);
        let reached = universe.generation().clone();
        assert!(
            reached > 20 && universe.snapshot().unwrap() == run(with(Engine::Dense), &start, &reached),
            "{engine}"
        );
        universe.advance(5).unwrap();
        assert!(universe.snapshot().unwrap() == run(with(Engine::Dense), &start, reached + 5), "{engine}");
    }
}

#[test]
fn a_pattern_that_outgrows_the_memory_stops_at_a_whole_generation() {
    let start = Pattern { rule: "B2/S".parse().unwrap(), ..soup(32, 1) };
    for engine in FAST.into_iter().chain([Engine::Auto, Engine::Set]) {
        let mut universe = with(engine).memory_limit(300 << 10).build(start.clone()).unwrap();
        assert_eq!(universe.advance(100_000).unwrap_err().kind(), ErrorKind::OutOfMemory, "{engine}");
        let reached = universe.generation().clone();
        assert!(
            reached > 0 && universe.into_pattern().unwrap() == run(with(Engine::Dense), &start, reached),
            "{engine}"
        );
    }
}

#[test]
fn astronomical_runs_are_exact() {
    let (glider, far) = (Pattern::builtin("glider").unwrap(), "1e30".parse::<Int>().unwrap());
    assert_eq!(run(with(Engine::Auto), &glider, &far), glider.shifted(&far / 4, &far / 4));
    let farthest: Int = "4e998".parse().unwrap();
    assert_eq!(run(with(Engine::Hash), &glider, &farthest), glider.shifted(&farthest / 4, &farthest / 4));

    let gun =
        run(with(Engine::Auto), &Pattern::builtin("gosper-gun").unwrap(), "3e25".parse::<Int>().unwrap());
    assert_eq!(gun.population(), "5e24".parse::<Int>().unwrap() + 36);

    let blinkers = |cells: [(i64, i64); 3]| {
        Pattern::from_cells(cells.into_iter().flat_map(|(x, y)| [(x, y), (x + 10i64.pow(15), y)]))
    };
    for engine in [Engine::Auto, Engine::Tiled, Engine::Hash] {
        let result = run(with(engine), &blinkers([(-1, 0), (0, 0), (1, 0)]), 10u64.pow(18) + 1);
        assert_eq!(result, blinkers([(0, -1), (0, 0), (0, 1)]));
    }
    assert_eq!(
        run(with(Engine::Auto), &soup(100, 2), 10u64.pow(18)),
        run(with(Engine::Hash), &soup(100, 2), 10u64.pow(18))
    );
}

#[test]
fn a_bounded_board_that_repeats_jumps_ahead() {
    for (case, grid) in
        [":T40,40", ":P40,30", ":T23,17", ":K20*,24", ":S18", ":T30+3,20"].into_iter().enumerate()
    {
        let start = Random::new(case as u64).pattern(&("B3/S23".into(), String::new()), grid, 0, 0).unwrap();
        let settled = run(with(Engine::Dense), &start, 20_000);
        let mut universe = with(Engine::Dense).build(settled.clone()).unwrap();
        let period = (1..10_000u64)
            .find(|_| universe.advance(1).is_ok() && universe.snapshot().unwrap() == settled)
            .unwrap();
        let far = 10u64.pow(18) + 7;
        assert_eq!(
            run(with(Engine::Auto), &start, far),
            run(with(Engine::Dense), &settled, (far - 20_000) % period),
            "{grid}"
        );
    }
}

#[test]
fn a_glider_goes_round_a_huge_torus() {
    for (width, height) in
        [(1_000_000_000, 1_000_000_000), (999_999_937, 1_000_000_007), (1000, 1_000_000_000)]
    {
        let mut start = Pattern::builtin("glider").unwrap();
        start.set_topology(Topology::bounded(width, height, Edges::Wrap).unwrap()).unwrap();
        let moved = 250_000_000_000_000_123u64;
        let wrapped = |at: Int, side: u64| ((at + moved + side / 2) % side - side / 2).to_i64().unwrap();
        let expected =
            Pattern::from_cells(start.cells().map(|(x, y, _)| (wrapped(x, width), wrapped(y, height))));
        assert!(run(with(Engine::Auto), &start, 4 * moved).cells == expected.cells, "{width} by {height}");
    }
}

#[test]
fn a_glider_becomes_a_block_in_the_corner_of_a_huge_plane() {
    let in_the_corner = |side: u64, engine: Engine, generations: u64| {
        let mut start = Pattern::builtin("glider").unwrap();
        start.set_topology(Topology::bounded(side, side, Edges::Dead).unwrap()).unwrap();
        run(with(engine), &start, generations).shifted(-Int::from(side / 2), -Int::from(side / 2)).cells
    };
    let expected = in_the_corner(20, Engine::Dense, 100);
    assert!(
        expected.population() == 4 && in_the_corner(1_000_000_000, Engine::Auto, 10u64.pow(18)) == expected
    );
}

#[test]
fn a_snapshot_does_not_change_with_the_universe() {
    let mut start = soup(128, 9);
    start.bound(Edges::Wrap).unwrap();
    for engine in FAST {
        let mut universe = with(engine).build(start.clone()).unwrap();
        universe.advance(10).unwrap();
        let snapshot = universe.snapshot().unwrap();
        let mut edited = snapshot.clone();
        for (x, y) in [(5, 5), (6, 5), (127, 0)] {
            let state = 1 - universe.get(x, y).unwrap();
            universe.set(x, y, state).and_then(|()| edited.set(x, y, state)).unwrap();
        }
        universe.advance(10).unwrap();
        assert!(
            world(&snapshot) == plainly(&start, 10)
                && world(&universe.snapshot().unwrap()) == plainly(&edited, 10)
        );
    }
}

#[test]
fn an_engine_that_cannot_run_something_says_so() {
    let file = "@RULE Fade\n@TABLE\nn_states:2\nneighborhood:oneDimensional\nsymmetries:none\n1,0,0,0";
    let pattern = |rule: &str| format!("x = 1, y = 1, rule = {rule}\no!\n{file}").parse::<Pattern>().unwrap();
    let cases = [
        (Engine::Set, "B03/S23"),
        (Engine::Sign, "B3/S23"),
        (Engine::Copy, "/2/3:P9,9"),
        (Engine::Hash, "B3/S23:S9"),
        (Engine::Hash, "5,34,45,34,58"),
        (Engine::Stream, "B03/S23"),
        (Engine::Stream, "B3/S23:T9,9"),
        (Engine::Stream, "/2/3"),
        (Engine::Changes, "B3/S2-i34q"),
        (Engine::Changes, "Fade:T9,9"),
    ];
    for (engine, rule) in cases {
        assert_eq!(
            with(engine).build(pattern(rule)).unwrap_err().kind(),
            ErrorKind::Unsupported,
            "{engine} {rule}"
        );
    }
    assert_eq!(Universe::new(pattern("Life")).unwrap().advance(-1).unwrap_err().kind(), ErrorKind::Invalid);
}
