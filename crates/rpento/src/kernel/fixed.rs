//! *Fixed* cells keep their state. They are stepped like any others, and a mask then takes the old state back.

use crate::simd::{InstructionSet, Task, Vector};

/// The `next` state, or the state `now` for the cells that are in any `fixed` mask, from the word `at` on.
#[inline(always)]
pub(super) fn unless_fixed<V: Vector>(next: V, now: V, fixed: Option<&[u64]>, at: usize) -> V {
    match fixed {
        Some(mask) => V::load(&mask[at..]).select(now, next),
        None => next,
    }
}

/// Gives the `cells` of a plane that are `fixed` their `last` states.
#[inline(always)]
pub(super) fn hold(cells: &mut [u64], last: &[u64], fixed: &[u64], instructions: InstructionSet) {
    struct Hold<'a>(&'a mut [u64], &'a [u64], &'a [u64]);
    impl Task for Hold<'_> {
        type Output = ();
        #[inline(always)]
        fn run<V: Vector>(self) {
            let [last, fixed] = [self.1, self.2].map(|words| words.chunks_exact(V::LANES));
            for ((cells, last), fixed) in self.0.chunks_exact_mut(V::LANES).zip(last).zip(fixed) {
                V::load(fixed).select(V::load(last), V::load(cells)).store(cells);
            }
        }
    }
    instructions.run(Hold(cells, last, fixed));
}
