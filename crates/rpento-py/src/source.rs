//! Making a pattern from whatever Python gives: a path, a name, text, bytes or a matrix.

use std::path::PathBuf;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyString};
use rpento::Rule;
use rpento::format::{Document, Input, Reader};

use crate::array;
use crate::boards::Boards;
use crate::convert::{self, OrRaise, Shape};

/// Reads a `source` that is not a pattern already. A matrix is read under `rule`.
pub fn read(
    source: &Bound<'_, PyAny>,
    reader: &Reader,
    rule: &dyn Fn() -> PyResult<Rule>,
) -> PyResult<rpento::Pattern> {
    if source.is_instance_of::<PyString>() {
        from_string(source.py(), &source.extract::<String>()?, reader)
    } else if source.is_instance_of::<PyBytes>() {
        only_pattern(reader.read_input(Input::from_bytes(source.extract()?)).or_raise()?)
    } else if source.hasattr("__fspath__")? {
        let path: PathBuf = source.extract()?;
        only_pattern(source.py().detach(|| reader.open(&path)).or_raise_about(&path)?)
    } else if let Some(png) = array::as_png(source)? {
        read(&png, reader, rule)
    } else if array::is_sparse(source)? {
        converted(from_sparse(source, rule()?)?, reader)
    } else {
        converted(from_matrix(source, rule()?)?, reader)
    }
}

fn from_matrix(source: &Bound<'_, PyAny>, rule: Rule) -> PyResult<rpento::Pattern> {
    let boards = Boards::new(source, false)?;
    let Shape { ref leading, height, width } = *boards.shape();
    if !leading.is_empty() {
        return Err(PyValueError::new_err("a pattern is one board, not a batch"));
    }
    let rules = [rule];
    let read = |cells| rpento::Pattern::from_view(&cells, width, height, &rules[0]).or_raise();
    // The only `ValueError` here is for a value that is no state. In two or three columns, that may be a coordinate.
    match boards.view(leading, &rules).and_then(read) {
        Err(error) if matches!(width, 2 | 3) && error.is_instance_of::<PyValueError>(source.py()) => {
            let cause = error.value(source.py());
            Err(PyValueError::new_err(format!("{cause}; for coordinates, use Pattern.from_cells(cells)")))
        }
        outcome => outcome,
    }
}

/// Reads only the stored cells of one of scipy's matrices, since it may be far too large to lay out.
fn from_sparse(source: &Bound<'_, PyAny>, rule: Rule) -> PyResult<rpento::Pattern> {
    let [height, width] = source.getattr("shape")?.extract::<Vec<usize>>()?[..] else {
        return Err(PyValueError::new_err("a pattern is one board, of the shape (h, w)"));
    };
    // A cell that is stored twice has the sum of its values. Adding them up changes the matrix, hence the copy.
    let matrix = source.call_method1("tocoo", (true,))?;
    matrix.call_method0("sum_duplicates")?;
    let list = |name: &str| matrix.getattr(name)?.call_method0("tolist");
    let (rows, columns): (Vec<usize>, Vec<usize>) = (list("row")?.extract()?, list("col")?.extract()?);
    let (rules, mut entries) = ([rule], Vec::new());
    for ((y, x), value) in rows.into_iter().zip(columns).zip(list("data")?.extract::<Vec<f64>>()?) {
        let state = value as u8;
        if f64::from(state) != value || usize::from(state) >= rules[0].states() {
            let batch = rpento::Batch::new(1, width, height).rules(&rules);
            return Err(batch.bad_value(y.saturating_mul(width).saturating_add(x), value)).or_raise();
        }
        entries.push((x as i64, y as i64, state));
    }
    rpento::Pattern::from_entries(&entries, width as u64, height as u64, &rules[0]).or_raise()
}

fn only_pattern(documents: Vec<Document>) -> PyResult<rpento::Pattern> {
    let document = Document::only(documents).or_raise()?;
    for warning in &document.warnings {
        Python::attach(|py| convert::warn(py, warning))?;
    }
    Ok(document.pattern)
}

/// A file or a name if there is one, and otherwise the text of a pattern.
fn from_string(py: Python<'_>, text: &str, reader: &Reader) -> PyResult<rpento::Pattern> {
    let input = Input::from_string(text);
    let documents = py.detach(|| reader.read_input(input));
    only_pattern(match input {
        // The message is to name a file, but not to repeat a whole pattern.
        Input::Contents(_) => documents.or_raise()?,
        _ => documents.or_raise_about(text.as_ref())?,
    })
}

/// Gives `pattern` the rule of `reader`, and its grid if that has a suffix.
pub fn converted(pattern: rpento::Pattern, reader: &Reader) -> PyResult<rpento::Pattern> {
    only_pattern(vec![reader.convert(pattern).or_raise()?])
}
