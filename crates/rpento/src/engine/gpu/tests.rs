//! These need an adapter. Debian's `mesa-vulkan-drivers` has one that runs on any CPU.

use std::sync::Arc;

use super::Gpu;
use super::card::Card;
use super::program::GpuProgram;
use super::shader::ShaderForm;
use crate::driver::Stop;
use crate::engine::{GpuTuning, Setting, Stepper, Turn};
use crate::testing::{FAMILIES, Random, plainly, world};
use crate::{
    Batch, Control, Device, Edges, Engine, ErrorKind, InstructionSet, Int, Pattern, Rule, Statistic, Universe,
};

fn on_the_card(pattern: &Pattern, tuning: &str) -> crate::Result<Universe> {
    Universe::builder().engine(Engine::Gpu).gpu_tuning(tuning.parse().unwrap()).build(pattern.clone())
}

fn life(random: &mut Random, grid: char, width: usize, height: usize) -> Pattern {
    random.pattern(&("B3/S23".into(), String::new()), &format!(":{grid}{width},{height}"), 0, 0).unwrap()
}

fn setting(pattern: &Pattern, tuning: &str) -> Setting {
    let gpu_tuning = Some(tuning.parse().unwrap());
    Setting { gpu_tuning, ..Setting::new(pattern, InstructionSet::detect(), Some(1), usize::MAX) }
}

/// The counts are asked for first, so that they come from the card.
#[track_caller]
fn assert_runs_plainly(mut universe: Universe, pattern: &Pattern, generations: usize, case: &str) {
    universe.advance(generations).unwrap();
    let counted = (universe.population().unwrap(), universe.bounding_box().unwrap());
    let result = universe.into_pattern().unwrap();
    let case = format!("{} with {case}, {generations} generations", pattern.rule_string());
    assert!(world(&result) == plainly(pattern, generations), "{case}");
    assert_eq!(counted, (result.population(), result.bounding_box()), "{case}");
}

#[test]
fn the_adapter_has_subgroups_so_that_both_kinds_of_team_are_tested() {
    let card = Card::shared().unwrap();
    assert!(card.has_subgroups() || !card.is_software());
}

#[test]
fn every_family_equals_its_definition() {
    let mut runs = [0; FAMILIES];
    for case in 0..4 * FAMILIES {
        let (random, round) = (&mut Random::new(case as u64), case / FAMILIES);
        let (width, height) = (random.pick(&[1, 5, 31, 32, 33, 70, 130]), random.pick(&[1, 2, 9, 40]));
        let (rule, grid) = (random.rule_text(case), format!(":{}{width},{height}", ["P", "T"][round % 2]));
        let pattern = random.pattern(&rule, &grid, 0, 0).unwrap();
        let tuning = format!("subgroups={},inputs={},generations=2,words=1", round / 2, 2 + random.below(2));
        match on_the_card(&pattern, &tuning) {
            Ok(universe) => assert_runs_plainly(universe, &pattern, random.pick(&[4, 6]), &tuning),
            Err(error) => {
                let reason =
                    if pattern.rule().range() > 1 { "range is over 1" } else { "circuit would be too large" };
                assert!(error.to_string().contains(reason), "{error}");
                continue;
            }
        }
        runs[case % FAMILIES] += 1;
    }
    // Those that are left are the families of long range.
    assert!((0..FAMILIES).all(|family| runs[family] > 0 || [9, 10, 13].contains(&family)), "{runs:?}");
}

#[test]
fn sizes_around_each_word_team_and_workgroup_equal_the_definition() {
    let least = Card::shared().unwrap().info.subgroup_min_size as usize;
    let random = &mut Random::new(1);
    for (subgroups, team) in [(1, least), (0, 128)] {
        for (words, generations) in [(1, 16), (2, 8), (3, 2), (4, 4)] {
            // A board of so many words fills the lanes exactly, with its margins.
            let filling = |lanes: usize| 32 * (lanes * words).saturating_sub(2).max(1);
            let edges = [32, 64, filling(team - 2), filling(128 / team * (team - 2))];
            for width in edges.into_iter().flat_map(|edge| [edge - 1, edge, edge + 1]).chain([1, 2, 17]) {
                for grid in ['P', 'T'] {
                    let height = if width > 999 { 3 } else { random.pick(&[1, 2, 7, 8, 9, 17, 33]) };
                    let rows = random.pick(&[1, 8, 16]);
                    let tuning =
                        format!("subgroups={subgroups},words={words},generations={generations},rows={rows}");
                    let pattern = life(random, grid, width, height);
                    assert_runs_plainly(
                        on_the_card(&pattern, &tuning).unwrap(),
                        &pattern,
                        generations,
                        &tuning,
                    );
                }
            }
        }
    }
}

#[test]
fn a_board_in_several_buffers_equals_the_definition() {
    let random = &mut Random::new(2);
    for (rule, planes) in [("B3/S23", 1), ("/2/3", 2), ("B013/S2", 1)] {
        for (subgroups, grid) in [(0, 'P'), (0, 'T'), (1, 'P'), (1, 'T')] {
            // A row of a plane is 12 bytes, so a buffer holds 8 rows.
            let tuning = format!("subgroups={subgroups},generations=4,buffer={}", 96 * planes);
            for height in [7, 8, 9, 15, 16, 17, 41] {
                let pattern = random
                    .pattern(&(rule.into(), String::new()), &format!(":{grid}70,{height}"), 0, 0)
                    .unwrap();
                assert_runs_plainly(
                    on_the_card(&pattern, &tuning).unwrap(),
                    &pattern,
                    random.pick(&[5, 12]),
                    &tuning,
                );
            }
        }
    }
    let thin = life(random, 'T', 70, 5);
    assert_runs_plainly(on_the_card(&thin, "buffer=12").unwrap(), &thin, 9, "a row to a buffer");
    assert_eq!(on_the_card(&thin, "buffer=8").unwrap().advance(1).unwrap_err().kind(), ErrorKind::TooLarge);
}

#[test]
fn a_large_board_equals_the_dense_engine_with_the_default_tuning() {
    for edges in [Edges::Dead, Edges::Wrap] {
        let mut soup = Pattern::soup(8200, 4200, 5, 0.4).unwrap();
        soup.bound(edges).unwrap();
        let mut both = [Engine::Gpu, Engine::Dense]
            .map(|engine| Universe::builder().engine(engine).build(soup.clone()).unwrap());
        let [gpu, dense] = both.each_mut().map(|universe| {
            universe.advance(9).unwrap();
            (universe.population().unwrap(), universe.bounding_box().unwrap(), universe.snapshot().unwrap())
        });
        assert!(gpu == dense);
    }
}

#[test]
fn the_tallest_bands_of_a_narrow_torus_equal_the_definition() {
    let random = &mut Random::new(6);
    for (rule, width) in [("B3/S23", 1), ("/2/3", 40), ("B3/S23/C256", 3)] {
        let pattern =
            random.pattern(&(rule.into(), String::new()), &format!(":T{width},4096"), 0, 0).unwrap();
        assert_runs_plainly(on_the_card(&pattern, "rows=4096,words=4").unwrap(), &pattern, 2, "tall bands");
    }
}

#[test]
fn a_turn_that_ends_between_two_slabs_leaves_a_whole_generation() {
    let (random, stop) = (&mut Random::new(3), Stop::default());
    let pattern = life(random, 'T', 70, 30);
    let setting = setting(&pattern, "generations=4,buffer=96");
    let (mut gpu, mut done, mut short_turns) = (Gpu::new(&pattern.cells, 1, &setting, stop).unwrap(), 0, 0);
    while done < 12 {
        // With no budget, a turn is one launch. The rounds change in length, so some are begun again.
        let most = &Int::from(random.pick(&[1, 9, 9, 9, 9, 9]));
        let generations =
            gpu.advance(&setting, &Turn { parity: 0, most, budget: 0.0, stop }).unwrap().to_length();
        (done, short_turns) = (done + generations, short_turns + usize::from(generations == 0));
        let now = Pattern { cells: gpu.cells(&setting).unwrap(), ..pattern.clone() };
        assert!(world(&now) == plainly(&pattern, done));
    }
    assert!(short_turns > 0);
}

#[test]
fn a_batch_is_stepped_and_measured_as_on_the_cpu() {
    let (random, control) = (&mut Random::new(4), &mut Control::new());
    let statistics = [Statistic::Population, Statistic::Births, Statistic::Deaths];
    for rule in ["B3/S23", "345/2/4", "B013/S2"] {
        let rules: [Rule; 1] = [rule.parse().unwrap()];
        for (count, width, height) in [(1, 70, 9), (7, 32, 8), (300, 5, 3), (129, 33, 2), (3, 0, 4)] {
            for edges in [Edges::Dead, Edges::Wrap] {
                let cells = random.states(&rules[0], count * width * height);
                let [gpu, cpu] = [Device::Gpu, Device::Cpu].map(|device| {
                    let batch = Batch::new(count, width, height).rules(&rules).edges(edges).device(device);
                    (
                        batch.record(&cells, 7, 4, control).unwrap(),
                        batch.measure(&cells, 7, 3, &statistics, control).unwrap(),
                    )
                });
                assert!(gpu == cpu, "{count} of {width} by {height} under {rule}, {edges:?}");
            }
        }
    }
}

#[test]
fn what_it_cannot_run_is_refused_by_name() {
    for (rule, reason) in [
        ("B3/S23", "an infinite grid"),
        ("B3/S23:T0,9", "an infinite grid"),
        ("B3/S23:K9*,9", "a shift or a twist"),
        ("B3/S23:T9+1,9", "a shift or a twist"),
        ("R2,C0,M1,S5..9,B6..9,NM:T9,9", "range is over 1"),
    ] {
        let pattern = format!("x = 1, y = 1, rule = {rule}\no!").parse().unwrap();
        assert!(on_the_card(&pattern, "").unwrap_err().to_string().contains(reason), "{rule}");
    }
    let (batch, rules) = (Batch::new(2, 3, 1).device(Device::Gpu), [Rule::LIFE, "Seeds".parse().unwrap()]);
    let (cells, control) = (&mut [1; 6], &mut Control::new());
    for (outcome, reason) in [
        (batch.rules(&rules).advance(cells, 1, control), "one rule"),
        (batch.noise(0.5).advance(cells, 1, control), "chance"),
        (batch.advance_each(cells, &[1.into(), 2.into()], control), "one count"),
        (batch.settle(cells, 9, control).map(drop), "settle"),
    ] {
        assert!(outcome.unwrap_err().to_string().contains(reason));
    }
    assert_eq!(cells, &[1; 6]);
    for text in ["words=5", "generations=3", "speed=1", "rows"] {
        assert!(text.parse::<GpuTuning>().is_err());
    }
}

#[test]
fn a_kernel_that_gives_wrong_cells_fails_its_check() {
    let card = Card::shared().unwrap();
    let [life, high_life] = ["B3/S23", "B36/S23"].map(|rule| {
        let pattern = format!("x = 1, y = 1, rule = {rule}:T9,9\no!").parse().unwrap();
        GpuProgram::of(&card, &setting(&pattern, "subgroups=0")).unwrap()
    });
    let form = ShaderForm { generations: 1, lane_words: 1, parity: 0, wraps: true, uses_subgroups: false };
    let error = life.check(&high_life.kernel(1, 1, 0).unwrap(), form).unwrap_err();
    assert!(error.to_string().contains("wrong cells"));
}

#[test]
fn a_lost_device_is_an_error_from_then_on() {
    // It has a device of its own, since the other tests are using the shared one.
    let (card, pattern) = (Arc::new(Card::open().unwrap()), life(&mut Random::new(5), 'T', 40, 5));
    let (setting, stop) = (setting(&pattern, ""), Stop::default());
    let turn = Turn { parity: 0, most: &1.into(), budget: 1.0, stop };
    let mut gpu = Gpu::on(&card, &pattern.cells, 1, &setting, stop).unwrap();
    gpu.advance(&setting, &turn).unwrap();
    card.device.destroy();
    let outcomes =
        [gpu.advance(&setting, &turn).map(drop), gpu.cells(&setting).map(drop), gpu.bounding_box().map(drop)];
    assert_eq!(outcomes.map(|outcome| outcome.unwrap_err().kind()), [ErrorKind::DeviceLost; 3]);
}
