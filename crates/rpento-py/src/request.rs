//! What `step`, `evolve`, `measure` and `settle` have in common: boards, with their options broadcast against them.

use numpy::PyUntypedArrayMethods;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use rpento::array::ArrayView;
use rpento::{Batch, Edges, Int, Rule, SolidRule};

use crate::array::{self, Array};
use crate::boards::Boards;
use crate::convert::{self, Axes, OrRaise, Seed};
use crate::spread::{Probability, Spread, Values};

/// All that is left to chance.
pub struct Chance {
    pub update_probability: Spread<Probability>,
    pub noise: Spread<Probability>,
    pub seed: Option<Seed>,
}

impl Chance {
    pub fn none() -> Self {
        Self {
            update_probability: Spread::one(Probability(1.0)),
            noise: Spread::one(Probability(0.0)),
            seed: None,
        }
    }

    pub fn is_none(&self) -> bool {
        let is_just =
            |spread: &Spread<Probability>, value| spread.shape.is_empty() && spread.values[0].0 == value;
        is_just(&self.update_probability, 1.0) && is_just(&self.noise, 0.0)
    }
}

/// What only an array can be asked to do, and a pattern cannot.
pub struct Extras<'py> {
    pub chance: Chance,
    pub fixed: Option<Bound<'py, PyAny>>,
    pub solid: Option<SolidRule>,
}

impl<'py> Extras<'py> {
    /// Also gives the `rule`, unless it was left out or is for three dimensions.
    #[inline]
    pub fn new(
        (rule, ndim): (Option<Bound<'py, PyAny>>, i64),
        chance: Chance,
        fixed: Option<Bound<'py, PyAny>>,
    ) -> PyResult<(Self, Option<Spread<Rule>>)> {
        match ndim {
            2 => Ok((Self { chance, fixed, solid: None }, rule.map(|rule| rule.extract()).transpose()?)),
            3 => {
                let solid = rule.map_or("B3/S23".into(), |rule| rule.to_string()).parse().or_raise()?;
                Ok((Self { chance, fixed, solid: Some(solid) }, None))
            }
            _ => Err(PyValueError::new_err(format!("ndim is 2 or 3, not {ndim}; for rows, use elementary"))),
        }
    }

    pub fn are_none(&self) -> bool {
        self.chance.is_none() && self.fixed.is_none() && self.solid.is_none()
    }
}

pub struct Request<'py> {
    pub boards: Boards<'py>,
    /// The leading axes of the result, and the two or three of each board.
    pub leading: Axes,
    pub sides: Axes,
    /// There is one of each for all the boards of the result, or one for each.
    rules: Values<Rule>,
    pub generations: Values<Int>,
    update_probabilities: Values<f64>,
    noises: Values<f64>,
    /// Whether the generations were given as an array.
    has_counts_for_each: bool,
    seed: u64,
    solid: Option<SolidRule>,
    /// It has the shape of one board, or that of the result.
    mask: Option<Array<'py>>,
}

impl<'py> Request<'py> {
    /// A board that is stepped `in_place` cannot be enlarged.
    pub fn new(
        board: &Bound<'py, PyAny>,
        in_place: bool,
        mut rules: Spread<Rule>,
        generations: Spread<Int>,
        Extras { chance, fixed, solid }: Extras<'py>,
    ) -> PyResult<Self> {
        let boards = Boards::new(board, in_place)?;
        let shape = boards.shape();
        let (mut own, mut sides) = (shape.leading.clone(), Axes::from_slice(&[shape.height, shape.width]));
        if solid.is_some() {
            let refusal = || {
                PyValueError::new_err(
                    "with ndim=3, a board has the shape (d, h, w), and a batch (..., d, h, w)",
                )
            };
            sides.insert(0, own.pop().ok_or_else(refusal)?);
        } else {
            boards.check_axes(&rules)?;
        }
        // One board with a list of its one rule has always given one board.
        if own.is_empty() && rules.shape[..] == [1] {
            rules.shape.clear();
        }
        let seed =
            if chance.is_none() { 0 } else { chance.seed.map_or_else(rpento::random_seed, |seed| seed.0) };
        let mut leading = own;
        rules.widen(&mut leading, in_place)?;
        generations.widen(&mut leading, in_place)?;
        chance.update_probability.widen(&mut leading, in_place)?;
        chance.noise.widen(&mut leading, in_place)?;
        let for_each_board = |spread: Spread<Probability>| {
            spread.for_each_board(&leading).map(|values| values.iter().map(|value| value.0).collect())
        };
        Ok(Self {
            mask: fixed.map(|fixed| mask_for(&fixed, &leading, &sides)).transpose()?,
            has_counts_for_each: !generations.shape.is_empty(),
            rules: rules.for_each_board(&leading)?,
            generations: generations.for_each_board(&leading)?,
            update_probabilities: for_each_board(chance.update_probability)?,
            noises: for_each_board(chance.noise)?,
            boards,
            leading,
            sides,
            seed,
            solid,
        })
    }

    pub fn count(&self) -> usize {
        self.leading.iter().fold(1, |count, &side| side.saturating_mul(count))
    }

    /// The shape of a result that has these `frames` for each board.
    pub fn shape_with(&self, frames: &[usize]) -> Axes {
        self.leading.iter().chain(frames).chain(&self.sides).copied().collect()
    }

    /// Whether broadcasting has made no more boards.
    pub fn keeps_its_axes(&self) -> bool {
        self.leading_with_any_depth() == self.boards.shape().leading
    }

    fn leading_with_any_depth(&self) -> Axes {
        self.leading.iter().chain(&self.sides[..self.sides.len() - 2]).copied().collect()
    }

    /// The one count of generations that a series of frames needs.
    pub fn generations_for_all(&self) -> PyResult<Int> {
        if self.has_counts_for_each { Err(no_frames_for_each()) } else { Ok(self.generations[0].clone()) }
    }

    /// The cells that are fixed, for [`Self::batch`].
    pub fn mask(&self) -> PyResult<Option<ArrayView<'_>>> {
        self.mask.as_ref().map(|mask| mask.view(None)).transpose()
    }

    pub fn batch<'a>(
        &'a self,
        edges: Edges,
        mask: &'a Option<ArrayView<'a>>,
        threads: Option<i64>,
    ) -> PyResult<Batch<'a>> {
        let shape = self.boards.shape();
        let mut batch = match self.solid {
            Some(rule) => Batch::solid(self.count(), [shape.width, shape.height, self.sides[0]], rule),
            None => Batch::new(self.count(), shape.width, shape.height).rules(&self.rules),
        };
        batch = mask.iter().fold(batch, Batch::fixed);
        batch = convert::thread_count(threads)?.into_iter().fold(batch, Batch::threads);
        Ok(batch
            .edges(edges)
            .update_probabilities(&self.update_probabilities)
            .noises(&self.noises)
            .seed(self.seed))
    }

    /// The cells of the boards, as many times over as broadcasting calls for.
    pub fn view(&self) -> PyResult<ArrayView<'_>> {
        self.boards.view(&self.leading_with_any_depth(), &self.rules)
    }
}

/// The argument `fixed`, for boards that have these `leading` axes and these `sides`.
fn mask_for<'py>(fixed: &Bound<'py, PyAny>, leading: &[usize], sides: &[usize]) -> PyResult<Array<'py>> {
    let mut mask = if array::is_plain(fixed) { fixed.clone() } else { array::from_anything(fixed)? };
    let (own, whole) = (mask.cast::<numpy::PyUntypedArray>()?.shape().to_vec(), [leading, sides].concat());
    if own != sides && own != whole {
        let refusal = |_| {
            PyValueError::new_err(format!(
                "fixed has the shape {own:?}, which does not broadcast to {whole:?}"
            ))
        };
        mask = fixed.py().import("numpy")?.call_method1("broadcast_to", (mask, &whole)).map_err(refusal)?;
    }
    Ok(Array::new(&mask, false)?.expect("it is an array"))
}

pub fn no_frames_for_each() -> PyErr {
    PyValueError::new_err("a series of frames needs one count of generations, and not one for each board")
}
