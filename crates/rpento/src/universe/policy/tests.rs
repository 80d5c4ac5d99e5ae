//! The policy on made-up reports. No cell is stepped.

use super::*;
use crate::engine::Engine::{Dense, Hash, Tiled};

/// A history, to which each call adds a report.
#[derive(Default)]
struct Past(Vec<EngineReport>);

impl Past {
    /// `engine` runs for so many `seconds` at this `rate`, on a small pattern that keeps its size.
    fn then(mut self, engine: Engine, seconds: f64, rate: f64) -> Self {
        let (time, age) = self.0.last().map_or((0.0, 0.0), |last| (last.time, last.age));
        self.0.push(EngineReport {
            engine,
            time: time + seconds,
            age: age + seconds * rate,
            seconds,
            moving_seconds: 0.0,
            rate,
            speedup: 1.0,
            step: 0.0,
            small_board_rate: None,
            area: 1e5,
            active_area: 1e4,
        });
        self
    }

    fn but(mut self, change: impl FnOnce(&mut EngineReport)) -> Self {
        change(self.0.last_mut().unwrap());
        self
    }

    fn next(&self, outlook: &Outlook) -> Option<Choice> {
        review(&self.0, outlook)
    }
}

/// Each of the `candidates` has a predicted rate, or 0 for none, and takes a millisecond to move to.
fn ahead(left: f64, candidates: &[(Engine, f64)]) -> Outlook {
    let candidate = |&(engine, rate): &(Engine, f64)| Candidate {
        engine,
        predicted_rate: (rate > 0.0).then_some(rate),
        moving_seconds: 1e-3,
    };
    Outlook { left, highest_hash_rate: f64::INFINITY, candidates: candidates.iter().map(candidate).collect() }
}

#[test]
fn the_first_engine_is_the_fastest_predicted_unless_a_heavy_pattern_is_repetitive() {
    let all = ahead(1e4, &[(Dense, 1e3), (Tiled, 2e3), (Hash, 0.0)]);
    assert_eq!(first_choice(&all, 1e7, || false), (Tiled, Reason::Predicted));
    assert_eq!(first_choice(&all, 1e7, || true), (Hash, Reason::RepeatedParts));
    assert_eq!(first_choice(&all, 1e4, || unreachable!("it is not worth a look")).0, Tiled);
    assert_eq!(first_choice(&ahead(1e4, &[(Hash, 0.0)]), 1e7, || false), (Hash, Reason::OnlyOne));
}

#[test]
fn a_direct_engine_takes_over_only_for_a_clear_gain_that_repays_the_move() {
    let past = Past::default().then(Dense, 0.1, 1e3);
    assert_eq!(past.next(&ahead(1e3, &[(Tiled, 2e3)])), Some((Tiled, Reason::Predicted)));
    assert_eq!(past.next(&ahead(1e3, &[(Tiled, 1.1e3)])), None);
    assert_eq!(past.next(&ahead(1.0, &[(Tiled, 2e3)])), None);
}

#[test]
fn tiles_keep_a_soup_that_is_calming_down() {
    let soup = |active_area| {
        let dense =
            Past::default().then(Dense, 0.1, 1.5e3).but(|last| (last.area, last.active_area) = (1e7, 1e6));
        dense.then(Tiled, 0.2, 1e3).but(|last| (last.area, last.active_area) = (1e7, active_area))
    };
    let outlook = ahead(1e4, &[(Dense, 1.5e3)]);
    assert_eq!(soup(5e5).next(&outlook), None);
    assert_eq!(soup(1e6).next(&outlook), Some((Dense, Reason::Predicted)));
}

#[test]
fn a_wrong_prediction_is_not_acted_on_again_until_its_measurement_is_stale() {
    let outlook = ahead(1e6, &[(Tiled, 5e3)]);
    let past = Past::default().then(Tiled, 0.1, 500.0).then(Dense, 0.1, 1e3);
    assert_eq!(past.next(&outlook), None);
    assert_eq!(past.then(Dense, 1.0, 1e3).next(&outlook), Some((Tiled, Reason::Predicted)));
}

#[test]
fn hashlife_is_tried_only_if_it_could_repay_the_trial() {
    let past = Past::default().then(Tiled, 0.001, 1e5).then(Tiled, 0.001, 1e5).then(Tiled, 0.001, 1e5);
    let long = ahead(1e6, &[(Hash, 0.0)]);
    assert_eq!(past.next(&long), Some((Hash, Reason::Trial)));
    assert_eq!(past.next(&ahead(1e3, &[(Hash, 0.0)])), None);
    assert_eq!(past.next(&Outlook { highest_hash_rate: 1e5, ..long }), None);
}

#[test]
fn hashlife_keeps_the_cells_while_it_wins_or_is_within_its_allowance() {
    let (outlook, start) = (ahead(1e5, &[(Tiled, 0.0)]), || Past::default().then(Tiled, 0.01, 1e5));
    assert_eq!(start().then(Hash, 0.5, 1e6).next(&outlook), None);
    assert_eq!(start().then(Hash, 0.02, 1e4).next(&outlook), None);
    assert_eq!(start().then(Hash, 0.1, 1e4).next(&outlook), Some((Tiled, Reason::AllowanceSpent)));
    assert_eq!(start().then(Hash, 0.1, 1e4).but(|last| last.speedup = 2.0).next(&outlook), None);
}

#[test]
fn growth_excuses_hashlife_only_if_it_was_slowing_the_direct_engine() {
    let outlook = ahead(1e5, &[(Tiled, 0.0)]);
    let grown = |first_rate| {
        let direct = Past::default().then(Tiled, 100.0 / first_rate, first_rate).then(Tiled, 0.001, 1e5);
        direct.then(Hash, 0.001, 1e4).then(Hash, 0.15, 1e4).but(|last| last.area *= 20.0)
    };
    assert_eq!(grown(3e5).next(&outlook), None);
    assert_eq!(grown(1e5).next(&outlook), Some((Tiled, Reason::AllowanceSpent)));
}

#[test]
fn hashlife_may_overspend_while_it_is_close_and_gaining_but_not_for_ever() {
    let outlook = ahead(1e5, &[(Tiled, 0.0)]);
    let behind =
        |seconds| Past::default().then(Tiled, 0.01, 1e5).then(Hash, 0.001, 6e4).then(Hash, seconds, 6e4);
    let lost = Some((Tiled, Reason::AllowanceSpent));
    assert_eq!(behind(0.3).next(&outlook), lost);
    assert_eq!(behind(0.3).but(|last| last.speedup = 1.3).next(&outlook), None);
    assert_eq!(behind(0.3).but(|last| last.area *= 1.2).next(&outlook), None);
    assert_eq!(behind(1.0).but(|last| last.speedup = 1.3).next(&outlook), lost);
}

#[test]
fn a_step_that_would_overspend_is_given_up_at_its_start() {
    let outlook = ahead(1e5, &[(Tiled, 0.0)]);
    let before =
        |step| Past::default().then(Tiled, 0.01, 1e5).then(Hash, 0.02, 1e4).but(|last| last.step = step);
    assert_eq!(before(64.0).next(&outlook), None);
    assert_eq!(before(1024.0).next(&outlook), Some((Tiled, Reason::AllowanceSpent)));
}

#[test]
fn hashlife_has_to_beat_a_small_board_and_not_just_a_slow_spell() {
    let outlook = ahead(1e5, &[(Tiled, 0.0), (Dense, 1e6)]);
    let steady = || Past::default().then(Tiled, 0.01, 1e5).then(Hash, 0.05, 1e5);
    assert_eq!(steady().next(&outlook), None);
    let shrunk = steady().but(|last| last.small_board_rate = Some(1e6));
    assert_eq!(shrunk.next(&outlook), Some((Dense, Reason::AllowanceSpent)));
    let after_a_spell = Past::default().then(Tiled, 0.02, 1e6).then(Tiled, 0.01, 1e5).then(Hash, 0.1, 1e5);
    assert_eq!(after_a_spell.next(&outlook), Some((Tiled, Reason::AllowanceSpent)));
}

#[test]
fn after_a_lost_trial_the_next_must_be_earned() {
    let outlook = ahead(1e5, &[(Hash, 0.0)]);
    let past = Past::default().then(Tiled, 0.01, 1e5).then(Hash, 0.1, 1e4).then(Tiled, 0.1, 1e5);
    assert_eq!(past.next(&outlook), None);
    assert_eq!(past.then(Tiled, 10.0, 1e5).next(&outlook), Some((Hash, Reason::Trial)));
}

#[test]
fn a_small_pattern_is_probed_again_when_it_is_much_older() {
    let outlook = ahead(1e5, &[(Hash, 0.0)]);
    let later =
        |seconds| Past::default().then(Tiled, 0.01, 1e5).then(Hash, 0.1, 1e4).then(Tiled, seconds, 1e5);
    assert_eq!(later(0.2).next(&outlook), None);
    let small =
        Outlook { candidates: vec![Candidate { moving_seconds: 1e-5, ..outlook.candidates[0] }], ..outlook };
    assert_eq!(later(0.05).next(&small), None);
    assert_eq!(later(0.2).next(&small), Some((Hash, Reason::Trial)));
}

#[test]
fn a_close_rival_is_measured_again_and_gives_way_if_it_only_ties() {
    let close = || Past::default().then(Tiled, 0.01, 1e5).then(Hash, 0.5, 1.5e5);
    assert_eq!(close().next(&ahead(1e6, &[(Tiled, 0.0)])), Some((Tiled, Reason::Doubt)));
    let outlook = ahead(1e6, &[(Hash, 0.0)]);
    assert_eq!(close().then(Tiled, 0.01, 1.55e5).next(&outlook), Some((Hash, Reason::Measured)));
}
