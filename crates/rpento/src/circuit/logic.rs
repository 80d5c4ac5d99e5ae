//! Boolean logic that serves both for building a circuit and for plain words.

use std::ops::Not;

use super::gate::{self, AND, OR, SELECT, TruthTable, XOR};

pub(crate) trait Logic {
    /// A wire, or 64 cells.
    type Signal: Copy + Not<Output = Self::Signal>;
    const FALSE: Self::Signal;

    fn gate(&mut self, table: TruthTable, operands: [Self::Signal; 3]) -> Self::Signal;

    #[inline(always)]
    fn and(&mut self, a: Self::Signal, b: Self::Signal) -> Self::Signal {
        self.gate(AND, [a, b, Self::FALSE])
    }

    #[inline(always)]
    fn or(&mut self, a: Self::Signal, b: Self::Signal) -> Self::Signal {
        self.gate(OR, [a, b, Self::FALSE])
    }

    #[inline(always)]
    fn xor(&mut self, a: Self::Signal, b: Self::Signal) -> Self::Signal {
        self.gate(XOR, [a, b, Self::FALSE])
    }

    #[inline(always)]
    fn select(
        &mut self,
        condition: Self::Signal,
        then: Self::Signal,
        otherwise: Self::Signal,
    ) -> Self::Signal {
        self.gate(SELECT, [condition, then, otherwise])
    }

    #[inline(always)]
    fn any(&mut self, signals: &[Self::Signal]) -> Self::Signal {
        signals.iter().fold(Self::FALSE, |any, &signal| self.or(any, signal))
    }

    /// Whether the binary digits in `planes` spell `state`, given that they spell a number below `states`.
    #[inline(always)]
    fn equals(&mut self, planes: &[Self::Signal], state: usize, states: usize) -> Self::Signal {
        if state >= states {
            return Self::FALSE;
        }
        planes.iter().enumerate().rfold(!Self::FALSE, |so_far, (digit, &plane)| {
            if state >> digit & 1 == 1 {
                self.and(so_far, plane)
            } else if state | 1 << digit < states {
                self.and(so_far, !plane)
            } else {
                // No state has this digit as well as those of `state`, so it need not be looked at.
                so_far
            }
        })
    }

    /// The ageing of Generations rules. A cell in state 0 or 1 that `lives` becomes 1, and any other that is
    /// not 0 counts up, modulo `states`.
    #[inline(always)]
    fn age(&mut self, planes: &mut [Self::Signal], lives: Self::Signal, states: usize) {
        if states == 2 {
            planes[0] = lives;
            return;
        }
        let (is_dying, is_oldest) = (self.any(&planes[1..]), self.equals(planes, states - 1, states));
        let will_be_alive = self.and(lives, !is_dying);
        let mut carry = self.and(planes[0], !will_be_alive);
        planes[0] = self.select(is_dying, !planes[0], lives);
        for plane in &mut planes[1..] {
            (*plane, carry) = (self.xor(*plane, carry), self.and(*plane, carry));
        }
        // The oldest cells have now counted up to `states`, and must lose its digits.
        for (_, plane) in planes.iter_mut().enumerate().filter(|(digit, _)| states >> digit & 1 == 1) {
            *plane = self.and(*plane, !is_oldest);
        }
    }
}

/// [`Logic`] on 64 cells at once.
pub(crate) struct Words;

impl Logic for Words {
    type Signal = u64;
    const FALSE: u64 = 0;

    #[inline(always)]
    fn gate(&mut self, table: TruthTable, operands: [u64; 3]) -> u64 {
        gate::apply(table, operands)
    }
}
