//! What `step`, `evolve`, `measure` and `settle` have in common: boards, with their options broadcast against them.

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use rpento::array::ArrayView;
use rpento::{Batch, Edges, Int, Rule};

use crate::boards::Boards;
use crate::convert::{self, Axes, Seed};
use crate::spread::{Spread, Values};

/// All that is left to chance.
#[derive(Clone, Copy)]
pub struct Chance {
    pub update_probability: f64,
    pub noise: f64,
    pub seed: Option<Seed>,
}

impl Chance {
    pub const NONE: Self = Self { update_probability: 1.0, noise: 0.0, seed: None };

    pub fn is_none(&self) -> bool {
        (self.update_probability, self.noise) == (1.0, 0.0)
    }
}

pub struct Request<'py> {
    pub boards: Boards<'py>,
    /// The leading axes of the result.
    pub leading: Axes,
    /// There is one of each for all the boards of the result, or one for each.
    rules: Values<Rule>,
    pub generations: Values<Int>,
    /// Whether the generations were given as an array.
    has_counts_for_each: bool,
}

impl<'py> Request<'py> {
    /// A board that is stepped `in_place` cannot be enlarged.
    pub fn new(
        board: &Bound<'py, PyAny>,
        in_place: bool,
        mut rules: Spread<Rule>,
        generations: Spread<Int>,
    ) -> PyResult<Self> {
        let boards = Boards::new(board, in_place)?;
        let own = &boards.shape().leading;
        boards.check_axes(&rules)?;
        // One board with a list of its one rule has always given one board.
        if own.is_empty() && rules.shape[..] == [1] {
            rules.shape.clear();
        }
        let with_the_rules = rules.broadcast_with(own)?;
        let leading = generations.broadcast_with(&with_the_rules)?;
        if in_place && leading != *own {
            let fault = "need evolve, since step cannot change the shape of";
            return Err(if with_the_rules == *own {
                generations.refusal(own, fault)
            } else {
                rules.refusal(own, fault)
            });
        }
        let has_counts_for_each = !generations.shape.is_empty();
        let (rules, generations) = (rules.for_each_board(&leading)?, generations.for_each_board(&leading)?);
        Ok(Self { boards, leading, rules, generations, has_counts_for_each })
    }

    pub fn count(&self) -> usize {
        self.leading.iter().fold(1, |count, &side| side.saturating_mul(count))
    }

    /// The one count of generations that a series of frames needs.
    pub fn generations_for_all(&self) -> PyResult<Int> {
        if self.has_counts_for_each { Err(no_frames_for_each()) } else { Ok(self.generations[0].clone()) }
    }

    pub fn batch(&self, edges: Edges, chance: Chance, threads: Option<i64>) -> PyResult<Batch<'_>> {
        let shape = self.boards.shape();
        let mut batch = Batch::new(self.count(), shape.width, shape.height).rules(&self.rules).edges(edges);
        if !chance.is_none() {
            let seed = chance.seed.map_or_else(rpento::random_seed, |seed| seed.0);
            batch = batch.update_probability(chance.update_probability).noise(chance.noise).seed(seed);
        }
        if let Some(count) = convert::thread_count(threads)? {
            batch = batch.threads(count);
        }
        Ok(batch)
    }

    /// The cells of the boards, as many times over as broadcasting calls for.
    pub fn view(&self) -> PyResult<ArrayView<'_>> {
        self.boards.view(&self.leading, &self.rules)
    }
}

pub fn no_frames_for_each() -> PyErr {
    PyValueError::new_err("a series of frames needs one count of generations, and not one for each board")
}
