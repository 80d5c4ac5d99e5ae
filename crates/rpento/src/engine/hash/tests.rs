//! Streams of ships, fired past and into each other.

use std::collections::HashSet;

use crate::driver::costs::Unit;
use crate::driver::{Driver, Stop};
use crate::reference::{hashlife, set, streams};
use crate::testing::Random;
use crate::{Control, Engine, InstructionSet, Pattern, Rule, Universe, UniverseBuilder};

type Cells = HashSet<(i64, i64)>;

const GLIDER: &str = "bo$2bo$3o!";
/// The light, middle and heavy spaceships, going to the right.
const SPACESHIPS: [&str; 3] = ["o2bo$4bo$o3bo$b4o!", "2bo$o3bo$5bo$o4bo$b5o!", "2b2o$o4bo$6bo$o5bo$b6o!"];

fn cells_of(pattern: &Pattern) -> Cells {
    pattern.cells().map(|(x, y, _)| (x.to_i64().unwrap(), y.to_i64().unwrap())).collect()
}

/// So many ships at uneven gaps, each `phase` generations old. The first is `start` strides short of the origin.
fn stream(random: &mut Random, ship: &str, phase: usize, start: i64, count: usize) -> Cells {
    let first = cells_of(&ship.parse().unwrap());
    let cells = (0..phase).fold(first, |cells, _| set::step(&cells, &Rule::LIFE).unwrap());
    let ((dx, dy), mut behind, mut all) = (if ship == GLIDER { (1, 1) } else { (2, 0) }, start, Cells::new());
    for _ in 0..count {
        all.extend(cells.iter().map(|&(x, y)| (x - behind * dx, y - behind * dy)));
        behind += 9 + random.below(60) as i64;
    }
    all
}

/// Two streams face to face, the second so many `lanes` to the side. Then all is given so many quarter `turns`, and moved
/// by chance.
fn facing(random: &mut Random, [first, second]: [Cells; 2], lanes: i64, turns: usize) -> Cells {
    let (right, down) = (random.below(1024) as i64, random.below(1024) as i64);
    let both = first.into_iter().chain(second.into_iter().map(|(x, y)| (-x, lanes - y)));
    both.map(|cell| (0..turns).fold(cell, |(x, y), _| (-y, x))).map(|(x, y)| (x + right, y + down)).collect()
}

fn long_streams(seed: u64, ship: &str, count: usize) -> Pattern {
    let random = &mut Random::new(seed);
    let both = [0, 1].map(|phase| stream(random, ship, phase, -20 * count as i64, count));
    Pattern::from_cells(facing(random, both, 30, seed as usize))
}

fn run(builder: UniverseBuilder, start: &Pattern, generations: u64) -> Universe {
    let mut universe = builder.build(start.clone()).unwrap();
    universe.advance(generations).unwrap();
    universe
}

fn with(engine: Engine) -> UniverseBuilder {
    Universe::builder().engine(engine)
}

#[test]
fn streams_on_every_lane_direction_and_phase_equal_the_plain_hashlife() {
    let (random, mut proven, mut crashed) = (&mut Random::new(1), 0, 0);
    for (is_diagonal, lanes, phase) in [true, false]
        .into_iter()
        .flat_map(|kind| (-8..=14).flat_map(move |lane| (0..4).map(move |phase| (kind, lane, phase))))
    {
        // Two turns would only exchange the streams.
        for turns in 0..2 {
            let both = [random.below(4), phase].map(|phase| {
                let (ship, start) =
                    (if is_diagonal { GLIDER } else { random.pick(&SPACESHIPS) }, 40 + random.below(30));
                stream(random, ship, phase, start as i64, 2)
            });
            let (start, generations) = (facing(random, both, lanes, turns), random.pick(&[512, 512, 601]));
            let expected = hashlife::advance(&start, &Rule::LIFE, generations).unwrap();
            let builder =
                with(Engine::Stream).threads(1).instruction_set(random.pick(&InstructionSet::available()));
            let mut universe = run(builder, &Pattern::from_cells(start.clone()), generations);
            let case = format!("diagonal: {is_diagonal}, lanes {lanes}, phase {phase}, turns {turns}");
            assert!(cells_of(&universe.snapshot().unwrap()) == expected, "{case}");
            if let Some(plainly) = streams::advance(&start, &Rule::LIFE, generations).unwrap() {
                assert!(plainly == expected && universe.work().count(Unit::HashTwoWays) > 0, "{case}");
                proven += 1;
            }
            crashed += usize::from(expected.len() != start.len() && generations % 4 == 0);
        }
    }
    assert!(proven > 50 && crashed > 50, "{proven} were proven to pass, and {crashed} crashed");
}

/// Overlays are made, opened where the streams run into things, read in between, and collected.
#[test]
fn streams_that_run_into_things_are_exact_on_any_threads_and_in_little_memory() {
    for (seed, ship, rule, threads, memory) in [
        (0, GLIDER, "B3/S23", 1, 1 << 30),
        (1, GLIDER, "B3/S23", 3, 3 << 20),
        (2, SPACESHIPS[0], "B3/S23", 2, 1 << 30),
        (3, SPACESHIPS[1], "B3/S23", 1, 1 << 20),
        (4, GLIDER, "B36/S23", 2, 1 << 30),
        (5, GLIDER, "B3/S2-i34q", 2, 4 << 20),
    ] {
        let mut start = long_streams(seed, ship, 150);
        start.set_rule(rule.parse().unwrap()).unwrap();
        // A stray cell spoils a ship at each end, and the rest run into its remains.
        let cells = cells_of(&start);
        for &(x, y) in cells.iter().min().into_iter().chain(cells.iter().max()) {
            start.set(x + 1, y + 1, 1 - u8::from(cells.contains(&(x + 1, y + 1)))).unwrap();
        }
        let mut streams = run(with(Engine::Stream).threads(threads).memory_limit(memory), &start, 0);
        let mut tiles = run(with(Engine::Tiled).threads(1), &start, 0);
        for generations in [1024, 3, 2000, 128] {
            streams.advance(generations).and_then(|()| tiles.advance(generations)).unwrap();
            assert!(streams.snapshot().unwrap() == tiles.snapshot().unwrap(), "seed {seed}");
        }
        assert!(streams.work().count(Unit::HashTwoWays) > 0, "seed {seed}");
    }
}

#[test]
fn auto_finds_long_streams_and_only_those() {
    let finds_streams = |start: &Pattern| {
        let (mut universe, mut is_found) = (run(with(Engine::Auto).threads(1), start, 0), false);
        let mut control = Control::new().on_decision(|decision| is_found |= decision.starts_with("stream"));
        universe.advance_with(1 << 17, &mut control).unwrap();
        drop(control);
        (is_found, cells_of(&universe.into_pattern().unwrap()))
    };
    let start = long_streams(1, GLIDER, 1000);
    assert!(
        finds_streams(&start)
            == (true, streams::advance(&cells_of(&start), &Rule::LIFE, 1 << 17).unwrap().unwrap())
    );
    assert!(!finds_streams(&Pattern::builtin("gosper-gun").unwrap()).0);
}

#[test]
fn surveys_that_do_not_fit_in_memory_are_given_up_and_not_begun_again() {
    let start = long_streams(2, GLIDER, 8000);
    let [mut plain, mut streams] = [Engine::Hash, Engine::Stream]
        .map(|engine| run(with(engine).threads(1).memory_limit(4 << 20), &start, 128));
    assert!(streams.work().seconds() < 3.0 * plain.work().seconds());
    assert!(streams.snapshot().unwrap() == plain.snapshot().unwrap());
}

/// Each stream repeats itself, and so is a small tree. Side by side they repeat only after the product of their periods.
#[test]
fn a_step_counts_only_once_its_streams_are_sure_to_fit_in_memory_side_by_side() {
    const MEMORY: usize = 4 << 20;
    let periodic = |period: i64| {
        let ship: Pattern = SPACESHIPS[0].parse().unwrap();
        (0..14).fold(ship, |all, doubling| all.union(&all.shifted(-(period << doubling), 0)).unwrap())
    };
    let start = periodic(32 * 61).union(&periodic(32 * 67).rotated(2).shifted(0, 40)).unwrap();
    let mut universe = run(with(Engine::Stream).threads(1).memory_limit(MEMORY), &start, 0);
    let mut driver = Driver::new(&universe, 1u64 << 25).unwrap();
    for _ in 0..12 {
        driver.poll(&mut universe, &mut Control::new()).unwrap();
        let now = universe.snapshot().unwrap();
        let (mut distinct, mut pending) =
            (HashSet::new(), vec![now.cells.to_tree(Stop::default()).unwrap().root.clone()]);
        while let Some(node) = pending.pop() {
            if distinct.insert(node.identity()) {
                pending.extend(node.children().iter().cloned());
            }
        }
        assert!(120 * distinct.len() < MEMORY && now.population() == start.population());
    }
    assert!(universe.work().count(Unit::HashTwoWays) > 0);
}
