//! The circuits for History, Super and Investigator rules. Each follows its plain definition case by case.

use super::adders::Number;
use super::graph::{Circuit, Wire};
use super::logic::Logic;
use super::search::CircuitSearch;
use crate::rule::history::{
    ALIVE, BOUNDARY, CYCLING_LABELS, DEAD, FADING_LABEL, FIRST_COLOUR, FRAGILE_LABEL, MARKED_ALIVE,
    MARKED_DEAD, NO_TRAIL, SECOND_MARK_ALIVE, SECOND_MARK_DEAD, WAITING_LABEL, after_death, is_alive,
};
use crate::rule::investigator::{self, BREEDERS, CATALYSTS, KILLERS};
use crate::rule::{MarkedRule, OFFSETS, planes_for};

impl Circuit {
    /// The state of the cell at an `offset`, as a number.
    fn state(&mut self, offset: (i32, i32), states: usize) -> Number {
        Number { digits: self.cell(offset, 1, planes_for(states)), most: states as u32 - 1 }
    }

    /// Whether any neighbour is in a state that is `wanted`. It goes row by row, so that the rows can share gates.
    fn is_beside(&mut self, rule: &MarkedRule, states: usize, wanted: impl Fn(u8) -> bool) -> Wire {
        let rows = [-1, 0, 1].map(|row| {
            let mut offsets = Vec::from_iter(rule.neighbour_offsets().filter(|&(_, dy)| dy == row));
            offsets.sort_by_key(|&(dx, _)| dx == 0);
            let matches = Vec::from_iter(offsets.into_iter().map(|offset| {
                let state = self.state(offset, states);
                self.is_among(&state, |state| wanted(state as u8))
            }));
            self.any(&matches)
        });
        self.any(&rows)
    }

    /// The planes of the state of the first case whose condition holds. If none does, they stay as they are.
    fn first_case(&mut self, cases: &[(Wire, u8)], planes: &mut [Wire]) {
        for (digit, plane) in planes.iter_mut().enumerate() {
            for &(applies, state) in cases.iter().rev() {
                *plane = self.select(applies, Wire::constant(state >> digit & 1 == 1), *plane);
            }
        }
    }

    /// History and Super. History is small enough to be searched as a whole, once its neighbours have been looked at.
    pub(super) fn marked_rule(
        &mut self,
        rule: &MarkedRule,
        states: usize,
        search: &mut CircuitSearch,
    ) -> Vec<Wire> {
        let marks = search.with_share(0.4, |search| {
            search.improve_for_states(self.basis, states, 2, |part, planes, flags| {
                part.live_or_die(planes, flags[0], flags[1], states)
            })
        });
        // The odd states are alive, so plane 0 is all that the base rule sees.
        let alive = OFFSETS.map(|offset| self.cell(offset, 1, 1)[0]);
        let lives = self.lives(&rule.map, alive, search);
        let is_by_a_boundary = self.is_beside(rule, states, |state| state == BOUNDARY);
        let centre = self.state((0, 0), states);
        let mut planes = self.include(&marks, &[&centre.digits[..], &[lives, is_by_a_boundary]].concat());
        if states > usize::from(FIRST_COLOUR) {
            let cases = self.colours_and_labels(rule, &centre, lives, is_by_a_boundary);
            self.first_case(&cases, &mut planes);
        }
        planes
    }

    /// All that depends only on a cell's own state, on whether the base rule says that it `lives`, and on boundaries.
    fn live_or_die(&mut self, planes: &mut [Wire], lives: Wire, is_by_a_boundary: Wire, states: usize) {
        let next = |state: u8, lives: bool, is_by_a_boundary: bool| match state {
            BOUNDARY => BOUNDARY,
            SECOND_MARK_ALIVE | SECOND_MARK_DEAD | NO_TRAIL.. if is_by_a_boundary => DEAD,
            _ if is_alive(state) && lives && !is_by_a_boundary => state,
            _ if is_alive(state) => after_death(state),
            MARKED_DEAD if lives => MARKED_ALIVE,
            SECOND_MARK_DEAD if lives => SECOND_MARK_ALIVE,
            _ if lives => ALIVE,
            FADING_LABEL => DEAD,
            _ => state,
        };
        let case =
            Number { digits: [&[lives, is_by_a_boundary], &*planes].concat(), most: 4 * states as u32 - 1 };
        for (digit, plane) in planes.iter_mut().enumerate() {
            *plane = self.is_among(&case, |case| {
                next((case / 4) as u8, case & 1 != 0, case & 2 != 0) >> digit & 1 == 1
            });
        }
    }

    /// What only Super has: the cases in which the states of the neighbours overrule [`Self::live_or_die`].
    fn colours_and_labels(
        &mut self,
        rule: &MarkedRule,
        centre: &Number,
        lives: Wire,
        is_by_a_boundary: Wire,
    ) -> Vec<(Wire, u8)> {
        let states = centre.most as usize + 1;
        let is = |circuit: &mut Self, wanted: &dyn Fn(u8) -> bool| {
            circuit.is_among(centre, |state| wanted(state as u8))
        };
        let has_parent = |circuit: &mut Self, wanted: &dyn Fn(u8) -> bool| {
            circuit.is_beside(rule, states, |state| is_alive(state) && wanted(state))
        };
        let is_label = is(self, &|state| state >= NO_TRAIL);
        let is_erased = self.and(is_label, is_by_a_boundary);
        let can_inherit = is(self, &|state| {
            !is_alive(state) && ![MARKED_DEAD, BOUNDARY, SECOND_MARK_DEAD].contains(&state)
        });
        let (is_born, stays_dead) = (self.and(lives, can_inherit), self.and(!lives, !is_erased));
        let is_born = self.and(is_born, !is_erased);

        // A newborn cell inherits a colour that no other parent disputes.
        let live_states = Vec::from_iter((ALIVE..states as u8).step_by(2));
        let parents = Vec::from_iter(
            live_states.iter().map(|&wanted| self.is_beside(rule, states, |state| state == wanted)),
        );
        let parent = |state: u8| parents[usize::from(state / 2)];
        let (mut has_one_colour, mut has_two_colours) = (Wire::FALSE, Wire::FALSE);
        for &state in live_states.iter().filter(|&&state| state != MARKED_ALIVE && state != SECOND_MARK_ALIVE)
        {
            let is_another = self.and(has_one_colour, parent(state));
            has_two_colours = self.or(has_two_colours, is_another);
            has_one_colour = self.or(has_one_colour, parent(state));
        }
        let is_undisputed = self.and(is_born, !has_two_colours);
        let mut cases = Vec::new();
        for &colour in live_states.iter().filter(|&&state| state >= FIRST_COLOUR) {
            // Each group of colours overrules one kind of mark, and not the other.
            let stronger_mark = if colour < NO_TRAIL { MARKED_ALIVE } else { SECOND_MARK_ALIVE };
            let may_inherit = self.and(is_undisputed, !parent(stronger_mark));
            cases.push((self.and(may_inherit, parent(colour)), colour));
        }
        let has_any_parent = has_parent(self, &|_| true);
        let inherits_a_trail = has_parent(self, &|state| state < NO_TRAIL && state != SECOND_MARK_ALIVE);
        let inherits_no_trail = self.and(has_any_parent, !inherits_a_trail);
        cases.push((self.and(is_born, inherits_no_trail), NO_TRAIL));

        // A label that stays dead may change.
        let [first, second, third] = CYCLING_LABELS;
        let [by_fading, by_first, by_second, by_third] = [FADING_LABEL, first, second, third]
            .map(|label| self.is_beside(rule, states, |state| state == label));
        let is_disturbed = self.or(has_any_parent, by_fading);
        let joins_the_cycle = self.or(is_disturbed, by_first);
        for (label, cause, next) in [
            (FRAGILE_LABEL, is_disturbed, FADING_LABEL),
            (WAITING_LABEL, joins_the_cycle, first),
            (first, by_second, second),
            (third, by_first, first),
            (second, by_third, third),
        ] {
            let has_the_label = is(self, &|state| state == label);
            let changes = self.and(has_the_label, cause);
            cases.push((self.and(changes, stays_dead), next));
        }
        cases
    }

    pub(super) fn investigator_rule(&mut self, rule: &MarkedRule, search: &mut CircuitSearch) -> Vec<Wire> {
        let states = investigator::STATES;
        let centre = self.state((0, 0), states);
        let (is_alive, is_fixed) = (centre.digits[0], self.any(&centre.digits[1..]));
        // The two kinds of neighbour are picked between before they are counted, so that one circuit does for both.
        let alive = OFFSETS.map(|offset| {
            let state = self.state(offset, states);
            let [for_birth, for_survival] = [false, true].map(|is_for_survival| {
                self.is_among(&state, |state| investigator::counts_as_alive(state as u8, is_for_survival))
            });
            self.select(is_alive, for_survival, for_birth)
        });
        let lives = self.lives(&rule.map, alive, search);
        let [by_a_killer, by_a_breeder, by_a_catalyst, by_a_live_cell] =
            [&KILLERS[..], &BREEDERS, &CATALYSTS, &[ALIVE]]
                .map(|set| self.is_beside(rule, states, |state| set.contains(&state)));
        let is_held_back = self.and(by_a_catalyst, !by_a_live_cell);
        let (survives, is_born_as_usual) = (self.and(lives, !by_a_killer), self.and(lives, !is_held_back));
        let is_born = self.or(is_born_as_usual, by_a_breeder);
        let will_be_alive = self.select(is_alive, survives, is_born);

        let blinked =
            |digit: usize| move |state: u32| investigator::after_blinking(state as u8) >> digit & 1 == 1;
        let mut planes =
            Vec::from_iter((0..centre.digits.len()).map(|digit| self.is_among(&centre, blinked(digit))));
        planes[0] = self.select(is_fixed, planes[0], will_be_alive);
        planes
    }
}
