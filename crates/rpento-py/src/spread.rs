//! Arguments that may be one value or an array of them, and numpy's *broadcasting* of those against the boards.

use pyo3::exceptions::{PyMemoryError, PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyByteArray, PyBytes, PyDict, PyFloat, PyInt, PySet, PyString};
use rpento::{Int, Rule};
use smallvec::SmallVec;

use crate::convert::{Axes, Big, OrRaise};
use crate::rule;

/// numpy allows no more axes than this.
const MOST_AXES: usize = 64;

/// There is usually just one.
pub type Values<T> = SmallVec<[T; 1]>;

/// The `values` of an array of this `shape`, row by row. One value has no axes.
#[derive(Clone)]
pub struct Spread<T> {
    pub shape: Axes,
    pub values: Values<T>,
    /// Whether it was given as one integer from 0 to 255.
    pub is_a_byte: bool,
    /// Whether any value was given as a string or a `Rule`.
    has_text: bool,
}

/// What a [`Spread`] can hold.
pub trait Value: Clone {
    /// The plural, for messages.
    const NAME: &str;
    fn of(object: &Bound<'_, PyAny>) -> PyResult<Self>;

    /// Fails if an array of these was most likely meant as something else.
    fn check(_values: &Spread<Self>) -> PyResult<()> {
        Ok(())
    }
}

impl Value for Rule {
    const NAME: &str = "rules";
    fn of(object: &Bound<'_, PyAny>) -> PyResult<Self> {
        match object.cast::<PyString>() {
            Ok(text) => text.to_str()?.parse().or_raise(),
            Err(_) => match rule::as_a_rule(object)? {
                Some(rule) => Ok(rule),
                None => Self::from_number(rule_number(object, "a Rule, a string or an integer")?).or_raise(),
            },
        }
    }

    /// One rule is often written as a table of 0s and 1s, as `([3], [2, 3])`, as `(3, 23)` or as `("B3", "S23")`.
    fn check(Spread { values: rules, has_text, .. }: &Spread<Self>) -> PyResult<()> {
        let number =
            |rule: &Self| (0..=8).position(|number| Self::from_number(number).is_ok_and(|own| own == *rule));
        let is_a_range = || rules.iter().enumerate().all(|(index, rule)| number(rule) == Some(index));
        let is_a_table =
            !has_text && rules.len() > 1 && rules.iter().all(|rule| number(rule).is_some()) && !is_a_range();
        let is_two_halves = matches!(&rules[..], [birth, survival] if birth.to_string().ends_with("/S") && survival.to_string().starts_with("B/S"));
        let ends_as_life_does =
            !has_text && rules.len() == 2 && Self::from_number(23).is_ok_and(|own| own == rules[1]);
        if is_a_table || is_two_halves || ends_as_life_does {
            return Err(PyValueError::new_err(
                "this looks like the table or the counts of one rule, and a list gives a rule to each board; write \
                 the rule like 'B3/S23'",
            ));
        }
        Ok(())
    }
}

/// The number of an elementary rule.
impl Value for u8 {
    const NAME: &str = "rules";
    fn of(object: &Bound<'_, PyAny>) -> PyResult<Self> {
        let number = rule_number(object, "an integer from 0 to 255")?;
        let rule = number.to_u64().and_then(|number| number.try_into().ok());
        rule.ok_or_else(|| {
            PyValueError::new_err(format!("an elementary rule is from 0 to 255, not {number}"))
        })
    }

    fn check(rules: &Spread<Self>) -> PyResult<()> {
        if rules.shape[..] == [8] && rules.values.iter().all(|&rule| rule <= 1) {
            return Err(PyValueError::new_err(
                "this looks like the table of one rule; give its number, such as 30",
            ));
        }
        Ok(())
    }
}

fn rule_number(object: &Bound<'_, PyAny>, wanted: &str) -> PyResult<Int> {
    let is_a_number = !object.is_instance_of::<PyBool>() && !object.is_instance_of::<PyFloat>();
    let number = if is_a_number { object.extract::<Big>().ok() } else { None };
    number
        .map(|number| number.0)
        .ok_or_else(|| PyTypeError::new_err(format!("a rule is {wanted}, not a {}", object.get_type())))
}

impl Value for Int {
    const NAME: &str = "counts of generations";
    fn of(object: &Bound<'_, PyAny>) -> PyResult<Self> {
        Ok(object.extract::<Big>()?.0)
    }
}

impl Value for f64 {
    const NAME: &str = "densities";
    fn of(object: &Bound<'_, PyAny>) -> PyResult<Self> {
        object.extract()
    }
}

#[derive(Clone, Copy, PartialEq)]
pub struct Probability(pub f64);

impl Value for Probability {
    const NAME: &str = "probabilities";
    fn of(object: &Bound<'_, PyAny>) -> PyResult<Self> {
        object.extract().map(Self)
    }
}

impl<T: Value> Spread<T> {
    pub fn one(value: T) -> Self {
        Self { shape: Axes::new(), values: [value].into(), is_a_byte: false, has_text: false }
    }

    fn push(&mut self, object: &Bound<'_, PyAny>) -> PyResult<()> {
        self.has_text |= object.is_instance_of::<PyString>() || object.is_instance_of::<rule::Rule>();
        self.is_a_byte = self.values.is_empty()
            && !object.is_instance_of::<PyFloat>()
            && !self.has_text
            && object.extract::<u8>().is_ok();
        self.values.push(T::of(object)?);
        Ok(())
    }

    /// Adds the values of `object`, which is at this `depth`, and gives its shape.
    fn gather(&mut self, object: &Bound<'_, PyAny>, depth: usize) -> PyResult<Axes> {
        let is_one = object.is_instance_of::<PyInt>()
            || object.is_instance_of::<PyString>()
            || object.is_instance_of::<PyFloat>()
            || object.is_instance_of::<rule::Rule>()
            || object.is_instance_of::<PyBytes>()
            || object.is_instance_of::<PyByteArray>();
        // To go through a dict would give only its keys, and a set has no order.
        let is_one = is_one || object.is_instance_of::<PyDict>() || object.is_instance_of::<PySet>();
        let Some(parts) = (!is_one && depth < MOST_AXES).then(|| object.try_iter().ok()).flatten() else {
            self.push(object)?;
            return Ok(Axes::new());
        };
        if object.hasattr("ravel")? {
            for value in object.call_method0("ravel")?.call_method0("tolist")?.try_iter()? {
                self.push(&value?)?;
            }
            return Ok(object.getattr("shape")?.extract::<Vec<usize>>()?.into());
        }
        let (mut count, mut inner) = (0, None);
        for part in parts {
            object.py().check_signals()?;
            let shape = self.gather(&part?, depth + 1)?;
            if *inner.get_or_insert_with(|| shape.clone()) != shape {
                return Err(PyValueError::new_err(format!("the {} are ragged, and have no shape", T::NAME)));
            }
            count += 1;
        }
        Ok([count].into_iter().chain(inner.unwrap_or_default()).collect())
    }

    /// The shape that comes of broadcasting it against the `leading` axes of some boards.
    pub fn broadcast_with(&self, leading: &[usize]) -> PyResult<Axes> {
        if self.shape.is_empty() {
            return Ok(Axes::from_slice(leading));
        }
        let axes = leading.len().max(self.shape.len());
        let side =
            |shape: &[usize], axis: usize| (axis + shape.len()).checked_sub(axes).map_or(1, |own| shape[own]);
        let both = |axis| match (side(leading, axis), side(&self.shape, axis)) {
            (1, side) | (side, 1) => Some(side),
            (a, b) => (a == b).then_some(a),
        };
        (0..axes)
            .map(both)
            .collect::<Option<_>>()
            .ok_or_else(|| self.refusal(leading, "do not broadcast against"))
    }

    /// Broadcasts the `leading` axes against it, which must leave them as they are if the boards are changed `in_place`.
    #[inline]
    pub fn widen(&self, leading: &mut Axes, in_place: bool) -> PyResult<()> {
        if self.shape.is_empty() {
            return Ok(());
        }
        let wider = self.broadcast_with(leading)?;
        if in_place && wider != *leading {
            return Err(self.refusal(leading, "need evolve, since step cannot change the shape of"));
        }
        *leading = wider;
        Ok(())
    }

    fn refusal(&self, leading: &[usize], fault: &str) -> PyErr {
        let (count, name, shape) = (self.values.len(), T::NAME, &self.shape);
        PyValueError::new_err(format!(
            "{count} {name}, of the shape {shape:?}, {fault} boards whose leading axes are {leading:?}"
        ))
    }

    /// One value for all the boards that have these `leading` axes, or else one for each.
    pub fn for_each_board(self, leading: &[usize]) -> PyResult<Values<T>> {
        if self.values.len() == 1 { Ok(self.values) } else { repeated(self.values, &self.shape, leading) }
    }
}

impl<'py, T: Value> FromPyObject<'_, 'py> for Spread<T> {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        let mut spread =
            Self { shape: Axes::new(), values: Values::new(), is_a_byte: false, has_text: false };
        spread.shape = spread.gather(&object, 0)?;
        if !spread.shape.is_empty() {
            T::check(&spread)?;
        }
        Ok(spread)
    }
}

/// Broadcasts an array of the shape `from` to the shape `to`.
fn repeated<T: Clone>(values: Values<T>, from: &[usize], to: &[usize]) -> PyResult<Values<T>> {
    let count = to.iter().fold(1, |count: usize, &side| count.saturating_mul(side));
    if count == values.len() {
        return Ok(values);
    }
    if count.saturating_mul(size_of::<T>()) > rpento::default_memory_limit() {
        return Err(PyMemoryError::new_err(format!(
            "boards whose leading axes are {to:?} do not fit in memory"
        )));
    }
    let mut all = Values::with_capacity(count);
    for index in 0..count {
        // From the last axis on, each place is a digit of the index. An axis of length 1 has only the place 0.
        let (mut rest, mut source, mut stride) = (index, 0, 1);
        for (&own, &side) in from.iter().rev().zip(to.iter().rev()) {
            (source, stride, rest) = (source + rest % side % own * stride, stride * own, rest / side);
        }
        all.push(values[source].clone());
    }
    Ok(all)
}
