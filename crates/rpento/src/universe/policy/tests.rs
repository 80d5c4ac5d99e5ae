//! The policy on made-up reports. No cell is stepped.

use super::*;
use crate::engine::Engine::{Dense, Hash, Tiled};

/// A run, to which each call adds a report.
struct Run {
    policy: Policy,
    outlook: Outlook,
    report: EngineReport,
}

/// A small pattern with so many generations `left`. Each of the `candidates` has a predicted rate, or 0 for none, and
/// takes a millisecond to move to.
fn run(left: f64, candidates: &[(Engine, f64)]) -> Run {
    let candidate = |&(engine, rate): &(Engine, f64)| Candidate {
        engine,
        predicted_rate: (rate > 0.0).then_some(rate),
        moving_seconds: 1e-3,
    };
    let candidates = candidates.iter().map(candidate).collect();
    Run {
        policy: Policy::default(),
        outlook: Outlook { left, highest_hash_rate: f64::INFINITY, candidates },
        report: EngineReport {
            engine: Dense,
            time: 0.0,
            age: 0.0,
            seconds: 0.0,
            rate: 0.0,
            area: 1e5,
            active_area: 1e4,
        },
    }
}

impl Run {
    /// What is chosen after `engine` has run for so many `seconds` at this `rate`.
    fn after(&mut self, engine: Engine, seconds: f64, rate: f64) -> Option<Choice> {
        let (time, age) = (self.report.time + seconds, self.report.age + seconds * rate);
        self.report = EngineReport { engine, time, age, seconds, rate, ..self.report };
        let mut outlook = self.outlook.clone();
        outlook.candidates.retain(|candidate| candidate.engine != engine);
        self.policy.review(self.report, &outlook)
    }
}

const TRIAL: Option<Choice> = Some((Hash, Reason::Trial));
const LOST: Option<Choice> = Some((Tiled, Reason::BudgetSpent));

/// Tiles have run at 10^5 generations a second, with `left` to go. Also gives what is chosen next.
fn in_tiles(left: f64, change: impl FnOnce(&mut Run)) -> (Run, Option<Choice>) {
    let mut run = run(left, &[(Tiled, 0.0), (Hash, 0.0)]);
    change(&mut run);
    assert_eq!(run.after(Tiled, 0.005, 1e5), None);
    let choice = run.after(Tiled, 0.005, 1e5);
    (run, choice)
}

#[test]
fn the_first_engine_is_the_fastest_predicted_unless_a_heavy_pattern_is_repetitive() {
    let all = run(1e4, &[(Dense, 1e3), (Tiled, 2e3), (Hash, 0.0)]).outlook;
    assert_eq!(first_choice(&all, 1e7, || false), (Tiled, Reason::Predicted));
    assert_eq!(first_choice(&all, 1e7, || true), (Hash, Reason::RepeatedParts));
    assert_eq!(first_choice(&all, 1e4, || unreachable!("it is not worth a look")).0, Tiled);
    assert_eq!(first_choice(&run(1e4, &[(Hash, 0.0)]).outlook, 1e7, || false), (Hash, Reason::OnlyOne));
}

#[test]
fn a_direct_engine_takes_over_only_for_a_clear_gain_that_repays_the_move() {
    let choice = |left, rate| run(left, &[(Tiled, rate)]).after(Dense, 0.1, 1e3);
    assert_eq!(choice(1e3, 2e3), Some((Tiled, Reason::Predicted)));
    assert_eq!(choice(1e3, 1.1e3), None);
    assert_eq!(choice(1.0, 2e3), None);
}

#[test]
fn a_wrong_prediction_is_not_acted_on_again_until_its_measurement_is_stale() {
    let mut run = run(1e6, &[(Tiled, 5e3)]);
    run.after(Tiled, 0.1, 500.0);
    assert_eq!(run.after(Dense, 0.1, 1e3), None);
    assert_eq!(run.after(Dense, 1.0, 1e3), Some((Tiled, Reason::Predicted)));
}

#[test]
fn hashlife_is_tried_only_if_it_could_repay_the_trial() {
    assert_eq!(in_tiles(1e6, |_| {}).1, TRIAL);
    assert_eq!(in_tiles(1e3, |_| {}).1, None);
    assert_eq!(in_tiles(1e6, |run| run.outlook.highest_hash_rate = 1e5).1, None);
}

#[test]
fn a_soup_is_left_to_calm_down_first() {
    let (mut run, choice) = in_tiles(1e6, |run| (run.report.area, run.report.active_area) = (1e7, 9e6));
    assert_eq!(choice, None);
    run.report.active_area = 1e5;
    assert_eq!(run.after(Tiled, 0.005, 1e5), TRIAL);
}

#[test]
fn hashlife_keeps_the_cells_while_it_wins_or_is_within_its_budget() {
    let choice = |seconds, rate| in_tiles(1e5, |_| {}).0.after(Hash, seconds, rate);
    assert_eq!(choice(0.5, 1e6), None);
    assert_eq!(choice(0.05, 1e4), None);
    assert_eq!(choice(0.2, 1e4), LOST);
    assert_eq!(choice(9.0, 9e4), None);
}

#[test]
fn after_a_lost_trial_the_next_waits_for_twice_the_budget() {
    let (mut run, _) = in_tiles(1e5, |_| {});
    assert_eq!(run.after(Hash, 0.2, 1e4), LOST);
    assert_eq!(run.after(Tiled, 1.0, 1e5), None);
    assert_eq!(run.after(Tiled, 1.0, 1e5), TRIAL);
}

#[test]
fn growth_excuses_hashlife_only_if_it_was_slowing_the_direct_engine() {
    let grown = |first_rate| {
        let mut run = run(1e5, &[(Tiled, 0.0)]);
        run.after(Tiled, 100.0 / first_rate, first_rate);
        run.after(Tiled, 0.001, 1e5);
        run.after(Hash, 0.001, 1e4);
        run.report.area *= 20.0;
        run.after(Hash, 0.5, 1e4)
    };
    assert_eq!(grown(3e5), None);
    assert_eq!(grown(1e5), LOST);
}

#[test]
fn a_close_rival_is_measured_again() {
    let choice = |seconds, rate| in_tiles(1e6, |_| {}).0.after(Hash, seconds, rate);
    assert_eq!(choice(0.5, 1.5e5), Some((Tiled, Reason::Stale)));
    assert_eq!(choice(0.02, 1.5e5), None);
    assert_eq!(choice(0.5, 3e5), None);
}
