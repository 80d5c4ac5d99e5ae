//! The `Universe` class.

use std::time::Instant;

use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyDict, PyTuple};
use rpento::driver::{Driver, Event};
use rpento::{Engine, Int};

use crate::convert::{self, Big, OrRaise, Rectangle};
use crate::pattern::{Key, Pattern};
use crate::rule::RuleArgument;
use crate::watch::{check_progress, watch};

/// A pattern that is being run. It keeps what its engine has learnt from one `advance` to the next.
///
/// `source`, `rule` and `edges` are those of `Pattern`. `engine` is "auto", "dense", "tiled", "hash", "stream", "changes",
/// "gpu" or a textbook one, and `memory` is in bytes. Neither of those changes a result, and nor does `threads`.
#[pyclass(module = "rpento")]
pub struct Universe {
    inner: rpento::Universe,
    /// The options are kept for pickling.
    engine: String,
    threads: Option<i64>,
    memory: Option<usize>,
}

#[pymethods]
impl Universe {
    #[new]
    #[pyo3(signature = (source=None, *, rule=None, edges=None, engine="auto", threads=None, memory=None))]
    fn new(
        source: Option<&Bound<'_, PyAny>>,
        rule: Option<RuleArgument>,
        edges: Option<&str>,
        engine: &str,
        threads: Option<i64>,
        memory: Option<usize>,
    ) -> PyResult<Self> {
        let mut builder = convert::builder(threads)?.engine(engine.parse::<Engine>().or_raise()?);
        if let Some(bytes) = memory {
            builder = builder.memory_limit(bytes);
        }
        Ok(Self {
            inner: builder.build(Pattern::of(source, rule.as_ref(), edges)?.0).or_raise()?,
            engine: engine.into(),
            threads,
            memory,
        })
    }

    /// Advance by exactly this many generations.
    ///
    /// After Ctrl-C, a MemoryError, or a TimeoutError from `time_limit` seconds, the universe is at a whole
    /// generation and can carry on. `progress` is called with the generations done since its last call, and may
    /// look at the universe.
    #[pyo3(signature = (generations=Big::one(), *, time_limit=None, progress=None))]
    #[pyo3(text_signature = "($self, generations=1, *, time_limit=None, progress=None)")]
    fn advance(
        this: &Bound<'_, Self>,
        generations: Big,
        time_limit: Option<f64>,
        progress: Option<Bound<'_, PyAny>>,
    ) -> PyResult<()> {
        let (py, started) = (this.py(), Instant::now());
        let Some(progress) = progress else {
            let universe = &mut this.try_borrow_mut()?.inner;
            return watch(py, time_limit, None, Int::ZERO, |control| {
                universe.advance_with(generations.0, control)
            });
        };
        check_progress(&progress)?;
        // The callback is called between turns, when the universe is not borrowed.
        let mut driver = Driver::new(&this.try_borrow()?.inner, generations.0).or_raise()?;
        loop {
            let mut borrowed = this.try_borrow_mut()?;
            let (before, universe) = (borrowed.inner.generation().clone(), &mut borrowed.inner);
            let time_left = time_limit.map(|seconds| seconds - started.elapsed().as_secs_f64());
            let event = watch(py, time_left, None, Int::ZERO, |control| driver.poll(universe, control));
            let done = universe.generation() - before;
            drop(borrowed);
            if done > 0 {
                progress.call1((Big(done),))?;
            }
            py.check_signals()?;
            if event? == Event::Done {
                return Ok(());
            }
        }
    }

    /// The pattern as it is now. It does not change with the universe.
    fn snapshot(&mut self, py: Python<'_>) -> PyResult<Pattern> {
        py.detach(|| self.inner.snapshot()).map(Pattern).or_raise()
    }

    /// The generation that the cells are at.
    #[getter]
    fn generation(&self) -> Big {
        Big(self.inner.generation().clone())
    }

    /// The number of cells whose state is not 0.
    #[getter]
    fn population(&mut self, py: Python<'_>) -> PyResult<Big> {
        py.detach(|| self.inner.population()).map(Big).or_raise()
    }

    /// The (x, y, width, height) around the live cells, or None if there are none.
    #[getter]
    fn bbox(&mut self, py: Python<'_>) -> PyResult<Option<Rectangle>> {
        Ok(py.detach(|| self.inner.bounding_box()).or_raise()?.map(convert::rectangle))
    }

    /// The states of a bounded grid, or else of the bounding box, as a numpy array of uint8.
    #[pyo3(name = "to_numpy")]
    fn array<'py>(&mut self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        self.snapshot(py)?.to_numpy(py)
    }

    #[pyo3(signature = (dtype=None, copy=None))]
    fn __array__<'py>(
        &mut self,
        py: Python<'py>,
        dtype: Option<Bound<'py, PyAny>>,
        copy: Option<bool>,
    ) -> PyResult<Bound<'py, PyAny>> {
        self.snapshot(py)?.__array__(py, dtype, copy)
    }

    fn __getitem__<'py>(&mut self, py: Python<'py>, key: Key<'py>) -> PyResult<Bound<'py, PyAny>> {
        self.snapshot(py)?.look_up(key)
    }

    fn __setitem__(&mut self, key: (Big, Big), state: u8) -> PyResult<()> {
        self.inner.set(key.0.0, key.1.0, state).or_raise()
    }

    fn __repr__(&self) -> String {
        format!("<rpento.Universe at generation {}>", self.inner.generation())
    }

    fn _repr_png_<'py>(&mut self, py: Python<'py>) -> PyResult<Bound<'py, PyBytes>> {
        self.snapshot(py)?.to_png(py)
    }

    fn __reduce__<'py>(&mut self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        let options = PyDict::new(py);
        options.set_item("engine", &self.engine)?;
        options.set_item("threads", self.threads)?;
        options.set_item("memory", self.memory)?;
        let arguments = (py.get_type::<Self>(), (self.snapshot(py)?,), options);
        (py.import("copyreg")?.getattr("__newobj_ex__")?, arguments).into_pyobject(py)
    }
}
