//! The `Pattern` class.

use std::path::PathBuf;

use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::pyclass::CompareOp;
use pyo3::types::{PyBytes, PySlice, PyTuple};
use rpento::analysis::Finder;
use rpento::format::{Reader, Writer};
use rpento::render::{ImageFormat, Renderer};
use rpento::{Control, Int, Rect, Topology};

use crate::array;
use crate::boards::Boards;
use crate::convert::{self, Big, Count, OrRaise, Rectangle, rectangle};
use crate::pieces::{self, Matches};
use crate::results::result;
use crate::rule::{self, RuleArgument};
use crate::source::{self, converted};
use crate::watch::watch;

/// Cells on a grid, with their rule, generation, name and comments.
///
/// `source` is a path, a built-in name, an apgcode, a searched soup's name, the text or the bytes of a file in any
/// known format, a matrix as lists or an array, or another pattern. `rule` replaces its rule. `edges` is "dead",
/// "wrap" or "none"; a matrix has dead ones by default. `rules_folder` is a folder of .rule files.
///
/// What cannot be read for sure raises ValueError, which names the way on. `alive` is "black" or "white" for an image,
/// or a picture's character. `coordinates` reads two columns as x and y. `member` is one of a zip file's patterns.
/// `clip` lets a grid cut off cells, and `force` allows any other loss, such as that of a file that is cut short.
///
/// `p[x, y]` is a cell's state, and `p[x0:x1, y0:y1]` is a numpy array of those rows and columns.
/// `|`, `&`, `-`, `^` and `<=` treat patterns as sets of cells.
#[pyclass(module = "rpento", subclass, from_py_object)]
#[derive(Clone)]
pub struct Pattern(pub rpento::Pattern);

pub type Key<'py> = (Bound<'py, PyAny>, Bound<'py, PyAny>);

impl Pattern {
    pub fn look_up<'py>(&self, (x, y): Key<'py>) -> PyResult<Bound<'py, PyAny>> {
        if !x.is_instance_of::<PySlice>() && !y.is_instance_of::<PySlice>() {
            return Ok(self
                .0
                .get(x.extract::<Big>()?.0, y.extract::<Big>()?.0)
                .into_pyobject(x.py())?
                .into_any());
        }
        let whole = self.0.matrix_rect();
        // The first cell and how many there are. A missing end is that of the whole, and a negative one is a place.
        let span = |key: &Bound<'py, PyAny>, first: &Int, length: &Int| -> PyResult<(Int, Int)> {
            if !key.is_instance_of::<PySlice>() || !key.getattr("step")?.is_none() {
                return Err(PyTypeError::new_err("give two integers, or two slices with no step"));
            }
            let start =
                key.getattr("start")?.extract::<Option<Big>>()?.map_or(first.clone(), |start| start.0);
            let stop = key.getattr("stop")?.extract::<Option<Big>>()?.map_or(first + length, |stop| stop.0);
            Ok((start.clone(), (stop - start).max(Int::ZERO)))
        };
        let ((left, width), (top, height)) =
            (span(&x, &whole.x, &whole.width)?, span(&y, &whole.y, &whole.height)?);
        self.array_of(x.py(), &Rect::new(left, top, width, height))
    }

    fn array_of<'py>(&self, py: Python<'py>, rect: &Rect) -> PyResult<Bound<'py, PyAny>> {
        let [height, width] = [&rect.height, &rect.width].map(|side| side.to_f64() as usize);
        let states =
            array::detach_if_many(py, height.saturating_mul(width), || self.0.states_in(rect)).or_raise()?;
        array::of_values(py, states, &[height, width])
    }

    /// A second pattern, such as a needle. It has this one's rule, unless it states its own.
    fn piece(&self, source: &Bound<'_, PyAny>) -> PyResult<rpento::Pattern> {
        if source.is_instance_of::<Self>() {
            return Ok(source.extract::<Self>()?.0);
        }
        source::read(source, &Reader::new().default_rule(self.0.rule().clone()), &|| {
            Ok(self.0.rule().clone())
        })
    }

    pub fn compare(&self, Self(other): &Self, operator: CompareOp) -> bool {
        match operator {
            CompareOp::Eq => self.0 == *other,
            CompareOp::Ne => self.0 != *other,
            CompareOp::Le => self.0.is_subset(other),
            CompareOp::Ge => other.is_subset(&self.0),
            CompareOp::Lt => self.0.population() < other.population() && self.0.is_subset(other),
            CompareOp::Gt => self.0.population() > other.population() && other.is_subset(&self.0),
        }
    }

    /// `Pattern(source, rule=rule, edges=edges)`.
    pub fn of(
        source: Option<&Bound<'_, PyAny>>,
        rule: Option<&RuleArgument>,
        edges: Option<&str>,
    ) -> PyResult<Self> {
        Self::new(source, rule.cloned(), edges, None, None, None, false, None, false, false)
    }

    fn turned(&self, quarter_turns: i32, is_mirrored: bool, force: bool) -> PyResult<Self> {
        if !force {
            self.0.check_turn(quarter_turns, is_mirrored).or_raise()?;
        }
        self.0.turned(quarter_turns, is_mirrored, &Control::new()).map(Self).or_raise()
    }

    pub fn to_png<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyBytes>> {
        let mut png = Vec::new();
        py.detach(|| Renderer::new().grid_lines(true).picture(&self.0, ImageFormat::Png, &mut png))
            .or_raise()?;
        Ok(PyBytes::new(py, &png))
    }
}

fn renderer(
    scale: Option<f64>,
    region: Option<Rectangle>,
    margin: u64,
    theme: &str,
    grid: bool,
) -> PyResult<Renderer> {
    let mut renderer = Renderer::new().margin(margin).theme(theme.parse().or_raise()?).grid_lines(grid);
    if let Some(scale) = scale {
        renderer = renderer.scale(scale);
    }
    if let Some((x, y, width, height)) = region {
        renderer = renderer.region(Rect::new(x.0, y.0, width.0, height.0));
    }
    Ok(renderer)
}

fn image_format(name: &str) -> PyResult<ImageFormat> {
    ImageFormat::for_path(format!("image.{name}")).or_raise()
}

#[pymethods]
impl Pattern {
    #[new]
    #[pyo3(signature = (source=None, *, rule=None, edges=None, rules_folder=None, alive=None, symbols=None, coordinates=false, member=None, clip=false, force=false))]
    #[expect(clippy::too_many_arguments, reason = "they are Python's keywords")]
    fn new(
        source: Option<&Bound<'_, PyAny>>,
        rule: Option<RuleArgument>,
        edges: Option<&str>,
        rules_folder: Option<PathBuf>,
        alive: Option<String>,
        symbols: Option<&str>,
        coordinates: bool,
        member: Option<String>,
        clip: bool,
        force: bool,
    ) -> PyResult<Self> {
        let reader =
            rule::reader(rule.as_ref(), rules_folder).coordinates(coordinates).clip(clip).force(force);
        let reader =
            symbols.map(str::parse).transpose().or_raise()?.into_iter().fold(reader, Reader::symbols);
        let reader = &member.into_iter().fold(alive.into_iter().fold(reader, Reader::alive), Reader::member);
        let mut pattern = match source {
            None => converted(rpento::Pattern::new(), reader)?,
            Some(source) if source.is_instance_of::<Self>() => {
                converted(source.extract::<Self>()?.0, reader)?
            }
            Some(source) if coordinates && Boards::new(source, false).is_ok() => {
                let pairs =
                    source.py().import("numpy").and_then(|numpy| numpy.call_method1("asarray", (source,)));
                Self::from_cells(pairs.as_ref().unwrap_or(source), rule)?.0
            }
            Some(source) => source::read(source, reader, &|| reader.rule_if_unstated().or_raise())?,
        };
        match edges {
            None => Ok(()),
            Some("none") => pattern.set_topology(Topology::INFINITE),
            Some(name) => pattern.bound(convert::edges(name)?),
        }
        .or_raise()?;
        Ok(Self(pattern))
    }

    /// A pattern on the infinite plane, from the (x, y) or (x, y, state) of each live cell.
    #[staticmethod]
    #[pyo3(signature = (cells, *, rule=None))]
    fn from_cells(cells: &Bound<'_, PyAny>, rule: Option<RuleArgument>) -> PyResult<Self> {
        let (mut near, mut others) = (Vec::new(), Vec::new());
        for (index, cell) in cells.try_iter()?.enumerate() {
            let numbers: Vec<Big> = cell?.extract()?;
            match Vec::from_iter(numbers.iter().map(|number| number.0.to_i64()))[..] {
                [Some(x), Some(y)] | [Some(x), Some(y), Some(1)] => near.push((x, y)),
                [_, _] => others.push((numbers, 1)),
                [_, _, Some(state @ 0..256)] => others.push((numbers, state as u8)),
                _ => {
                    return Err(PyValueError::new_err(format!(
                        "cell {index} (counting from 0) is not (x, y) or (x, y, state)"
                    )));
                }
            }
        }
        let mut pattern = converted(rpento::Pattern::from_cells(near), &rule::reader(rule.as_ref(), None))?;
        others
            .iter()
            .try_for_each(|(place, state)| pattern.set(&place[0].0, &place[1].0, *state))
            .or_raise()?;
        Ok(Self(pattern))
    }

    /// The number of cells whose state is not 0.
    #[getter]
    fn population(&self) -> Big {
        Big(self.0.population())
    }

    /// The generation that the pattern is at.
    #[getter]
    fn generation(&self) -> Big {
        Big(self.0.generation().clone())
    }

    /// The rule in Golly's spelling, with the grid's suffix.
    #[getter]
    fn rule(&self) -> String {
        self.0.rule_string()
    }

    /// The (x, y, width, height) around the live cells, or None if there are none.
    #[getter]
    fn bbox(&self) -> Option<Rectangle> {
        self.0.bounding_box().map(rectangle)
    }

    /// The name, or None.
    #[getter]
    fn name(&self) -> Option<&str> {
        self.0.name()
    }

    #[setter]
    fn set_name(&mut self, name: Option<String>) {
        self.0.set_name(name);
    }

    /// The comments, a line each.
    #[getter]
    fn comments<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        PyTuple::new(py, self.0.comments())
    }

    #[setter]
    fn set_comments(&mut self, comments: Vec<String>) {
        self.0.set_comments(comments);
    }

    /// The (x, y) of each live cell, by rows. Under a rule of more than two states, (x, y, state).
    fn cells<'py>(&self, py: Python<'py>) -> PyResult<Vec<Bound<'py, PyTuple>>> {
        self.0.check_listable().or_raise()?;
        let has_states = self.0.rule().states() > 2;
        let cell = |(x, y, state)| {
            py.check_signals().and_then(|()| {
                if has_states {
                    (Big(x), Big(y), state).into_pyobject(py)
                } else {
                    (Big(x), Big(y)).into_pyobject(py)
                }
            })
        };
        self.0.cells().map(cell).collect()
    }

    /// The states of a bounded grid, or else of the bounding box, as a numpy array of uint8.
    pub fn to_numpy<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        self.array_of(py, &self.0.matrix_rect())
    }

    /// The pattern as "rle", "cells", "life106", "mc", "json" or "csv". RLE has its position only with `cxrle`.
    ///
    /// With `symbols`, such as ".L#", it is a picture with one of those for each state.
    #[pyo3(signature = (format="rle", *, cxrle=true, force=false, symbols=None))]
    fn to_text(
        &self,
        py: Python<'_>,
        format: &str,
        cxrle: bool,
        force: bool,
        symbols: Option<&str>,
    ) -> PyResult<String> {
        let writer = match symbols {
            Some(symbols) => symbols.parse().map(Writer::in_symbols),
            None => format.parse().map(Writer::new),
        };
        let writer = writer.or_raise()?.cxrle(cxrle).force(force);
        let text = py.detach(|| writer.to_text(&self.0)).or_raise()?;
        // Someone who asks for bare cells expects no rule with them.
        if writer.format().holds_rule()
            && let Some(omission) = writer.omission(&self.0)
        {
            convert::warn(py, omission)?;
        }
        Ok(text)
    }

    /// Write a file in the format of its extension. An old file is replaced only once the new one is whole.
    ///
    /// Cells that the format would give back as their opposites, as under a B0 rule, need `force`.
    #[pyo3(signature = (path, *, force=false))]
    fn save(&self, py: Python<'_>, path: PathBuf, force: bool) -> PyResult<()> {
        let writer = Writer::for_path(&path).or_raise_about(&path)?.force(force);
        writer.check(&self.0).or_raise_about(&path)?;
        for warning in writer.omission(&self.0).into_iter().chain(writer.trouble_in_golly(&self.0)) {
            convert::warn(py, warning)?;
        }
        py.detach(|| writer.save(&self.0, &path)).or_raise_about(&path)
    }

    /// The pattern after this many generations. To go on in many steps, a `Universe` is faster.
    #[pyo3(signature = (generations=Big::one(), *, threads=None, time_limit=None, progress=None))]
    #[pyo3(text_signature = "($self, generations=1, *, threads=None, time_limit=None, progress=None)")]
    fn evolved(
        &self,
        py: Python<'_>,
        generations: Big,
        threads: Option<i64>,
        time_limit: Option<f64>,
        progress: Option<Py<PyAny>>,
    ) -> PyResult<Self> {
        let mut universe = convert::builder(threads)?.build(self.0.clone()).or_raise()?;
        watch(py, time_limit, progress, self.0.generation().clone(), |control| {
            universe.advance_with(generations.0, control).and_then(|()| universe.into_pattern())
        })
        .map(Self)
    }

    /// A copy in which (x, y) has gone to (x + dx, y + dy).
    fn shifted(&self, dx: Big, dy: Big) -> Self {
        Self(self.0.shifted(dx.0, dy.0))
    }

    /// A copy turned clockwise about the cell (0, 0).
    ///
    /// A turn or a reflection that changes which cells are neighbours, as a quarter turn of hexagons does, needs `force`.
    #[pyo3(signature = (quarter_turns=1, *, force=false))]
    fn rotated(&self, quarter_turns: i32, force: bool) -> PyResult<Self> {
        self.turned(quarter_turns, false, force)
    }

    /// A copy in which (x, y) has gone to (-x, y).
    #[pyo3(signature = (*, force=false))]
    fn reflected_x(&self, force: bool) -> PyResult<Self> {
        self.turned(0, true, force)
    }

    /// A copy in which (x, y) has gone to (x, -y).
    #[pyo3(signature = (*, force=false))]
    fn reflected_y(&self, force: bool) -> PyResult<Self> {
        self.turned(2, true, force)
    }

    /// A copy in which (x, y) has gone to (y, x).
    fn transposed(&self) -> Self {
        Self(self.0.transposed())
    }

    /// The cells of a rectangle, where they are, on the infinite plane. A slice would be an array, with walls around it.
    fn cropped(&self, x: Big, y: Big, w: Big, h: Big) -> PyResult<Self> {
        self.0.cropped(&Rect::new(x.0, y.0, w.0, h.0)).map(Self).or_raise()
    }

    /// A copy without the cells of a rectangle.
    fn cleared(&self, x: Big, y: Big, w: Big, h: Big) -> PyResult<Self> {
        self.0.cleared(&Rect::new(x.0, y.0, w.0, h.0)).map(Self).or_raise()
    }

    /// A copy with `other` on top of it, with the corner of that at (x, y).
    fn pasted(&self, other: &Bound<'_, PyAny>, x: Big, y: Big) -> PyResult<Self> {
        let other = self.piece(other)?;
        let own = other.matrix_rect();
        self.0.pasted(&other.shifted(x.0 - own.x, y.0 - own.y)).map(Self).or_raise()
    }

    /// The ships as they were so many generations ago. It raises ValueError if any two objects would have met.
    #[pyo3(signature = (n, *, time_limit=None))]
    fn rewound(&self, py: Python<'_>, n: Big, time_limit: Option<f64>) -> PyResult<Self> {
        watch(py, time_limit, None, Int::ZERO, |control| self.0.rewound_with(n.0, control)).map(Self)
    }

    /// The groups of cells that touch, each where it is.
    #[pyo3(signature = (*, time_limit=None))]
    fn components(&self, py: Python<'_>, time_limit: Option<f64>) -> PyResult<Vec<Self>> {
        Ok(watch(py, time_limit, None, Int::ZERO, |control| self.0.components_with(control))?
            .into_iter()
            .map(Self)
            .collect())
    }

    /// Each distinct way to turn and mirror it that the rule allows, with its corner at (0, 0).
    fn orientations(&self, py: Python<'_>) -> PyResult<Vec<Self>> {
        Ok(py.detach(|| self.0.orientations()).or_raise()?.into_iter().map(Self).collect())
    }

    /// A `FrozenPattern` that is the same however and wherever this one lies.
    fn canonical<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        let form = py.detach(|| self.0.canonical()).or_raise()?;
        py.import("rpento")?.call_method1("FrozenPattern", (Self(form),))
    }

    /// 32 hexadecimal digits that ignore position and orientation, and are the same in every release.
    #[pyo3(signature = (*, time_limit=None))]
    fn digest(&self, py: Python<'_>, time_limit: Option<f64>) -> PyResult<String> {
        watch(py, time_limit, None, Int::ZERO, |control| self.0.digest_with(control))
    }

    /// Say where each still life, oscillator and ship is, even while the rest is active.
    #[pyo3(signature = (*, max_period=256, time_limit=None))]
    fn objects<'py>(
        &self,
        py: Python<'py>,
        max_period: u64,
        time_limit: Option<f64>,
    ) -> PyResult<Bound<'py, PyAny>> {
        pieces::objects(
            py,
            watch(py, time_limit, None, Int::ZERO, |control| self.0.objects_with(max_period, control))?,
        )
    }

    /// Find `needle` wherever the cells that touch it are dead: in each phase and orientation, unless it is `exact`.
    #[pyo3(signature = (needle, *, exact=false, time_limit=None))]
    fn find(
        &self,
        py: Python<'_>,
        needle: &Bound<'_, PyAny>,
        exact: bool,
        time_limit: Option<f64>,
    ) -> PyResult<Matches> {
        let needle = self.piece(needle)?;
        let finder = Finder::new(&needle).exact(exact);
        let found = watch(py, time_limit, None, Int::ZERO, |control| finder.find_in(&self.0, control))?;
        Ok(Matches { found, question: (self.clone(), Self(needle), exact).into_pyobject(py)?.unbind() })
    }

    /// A copy with `new`, turned alike, in the place of each `old`. The two line up by their own coordinates.
    #[pyo3(signature = (old, new, *, exact=false, time_limit=None))]
    fn replace(
        &self,
        old: &Bound<'_, PyAny>,
        new: &Bound<'_, PyAny>,
        exact: bool,
        time_limit: Option<f64>,
    ) -> PyResult<Self> {
        let (matches, new) = (self.find(old.py(), old, exact, time_limit)?.found, self.piece(new)?);
        watch(old.py(), time_limit, None, Int::ZERO, |control| matches.replaced_by(&new, control)).map(Self)
    }

    /// Find whether the whole pattern, sooner or later, repeats, settles or grows. A `period` checks only that one, and
    /// its divisors.
    #[pyo3(signature = (*, period=None, max_generations=None, threads=None, time_limit=None, progress=None))]
    fn identify<'py>(
        &self,
        py: Python<'py>,
        period: Option<Count>,
        max_generations: Option<Count>,
        threads: Option<i64>,
        time_limit: Option<f64>,
        progress: Option<Py<PyAny>>,
    ) -> PyResult<Bound<'py, PyAny>> {
        let analyser = convert::analyser(max_generations, threads)?;
        let analyser = period.into_iter().fold(analyser, |analyser, Count(period)| analyser.period(period));
        let identity =
            watch(py, time_limit, progress, Int::ZERO, |control| analyser.identify(&self.0, control))?;
        result!(py, "Identity", rule: self.rule(), ..&identity)
    }

    /// Find when the pattern settles into periodic objects and escaping ships, and count them.
    #[pyo3(signature = (*, max_generations=None, threads=None, time_limit=None, progress=None))]
    fn lifespan<'py>(
        &self,
        py: Python<'py>,
        max_generations: Option<Count>,
        threads: Option<i64>,
        time_limit: Option<f64>,
        progress: Option<Py<PyAny>>,
    ) -> PyResult<Bound<'py, PyAny>> {
        let analyser = convert::analyser(max_generations, threads)?;
        let fate = watch(py, time_limit, progress, Int::ZERO, |control| analyser.lifespan(&self.0, control))?;
        result!(py, "Fate", rule: self.rule(), ..&fate)
    }

    /// Draw the pattern as "png" or "svg". The `Image` shows itself in a notebook, and can be saved.
    ///
    /// `scale` is pixels a cell: a whole number, or 1/2, 1/4 and so on. `region` is (x, y, width, height).
    #[pyo3(signature = (format="png", *, scale=None, region=None, margin=0, theme="light", grid=false))]
    #[expect(clippy::too_many_arguments, reason = "they are Python's keywords")]
    fn render<'py>(
        &self,
        py: Python<'py>,
        format: &str,
        scale: Option<f64>,
        region: Option<Rectangle>,
        margin: u64,
        theme: &str,
        grid: bool,
    ) -> PyResult<Bound<'py, PyAny>> {
        let (renderer, kind, mut data) =
            (renderer(scale, region, margin, theme, grid)?, image_format(format)?, Vec::new());
        py.detach(|| renderer.picture(&self.0, kind, &mut data)).or_raise()?;
        result!(py, "Image", format: format.to_lowercase(), data: PyBytes::new(py, &data))
    }

    /// As `render`, for a "gif" or an "apng" of the next generations, with both ends included.
    ///
    /// With `loop` in place of `generations`, it is exactly one period, and plays for ever without a jump.
    #[pyo3(signature = (generations=None, format="gif", *, r#loop=false, every=Big::one(), fps=12.5, follow=false, scale=None, region=None, margin=0, theme="light", grid=false, time_limit=None, progress=None))]
    #[pyo3(
        text_signature = "($self, generations=None, format='gif', *, loop=False, every=1, fps=12.5, follow=False, scale=None, region=None, margin=0, theme='light', grid=False, time_limit=None, progress=None)"
    )]
    #[expect(clippy::too_many_arguments, reason = "they are Python's keywords")]
    fn animate<'py>(
        &self,
        py: Python<'py>,
        generations: Option<Big>,
        format: &str,
        r#loop: bool,
        every: Big,
        fps: f64,
        follow: bool,
        scale: Option<f64>,
        region: Option<Rectangle>,
        margin: u64,
        theme: &str,
        grid: bool,
        time_limit: Option<f64>,
        progress: Option<Py<PyAny>>,
    ) -> PyResult<Bound<'py, PyAny>> {
        let (renderer, kind, mut data) = (
            renderer(scale, region, margin, theme, grid)?.follow(follow).frames_per_second(fps),
            image_format(format)?,
            Vec::new(),
        );
        if generations.is_some() == r#loop {
            return Err(PyTypeError::new_err("give either the generations or loop=True"));
        }
        watch(py, time_limit, progress, Int::ZERO, |control| match generations {
            Some(generations) => {
                renderer.animation(&self.0, generations.0, every.0, kind, &mut data, control)
            }
            None => renderer.looped(&self.0, every.0, kind, &mut data, control),
        })?;
        result!(py, "Image", format: format.to_lowercase(), data: PyBytes::new(py, &data))
    }

    fn __getitem__<'py>(&self, key: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyAny>> {
        // In lifelib, one index is a number of generations.
        if key.extract::<Big>().is_ok() {
            return Err(PyTypeError::new_err(
                "a cell is p[x, y]; for the pattern n generations on, use p.evolved(n)",
            ));
        }
        self.look_up(key.extract()?)
    }

    fn __setitem__(&mut self, key: (Big, Big), state: u8) -> PyResult<()> {
        self.0.set(key.0.0, key.1.0, state).or_raise()
    }

    fn __contains__(&self, key: (Big, Big)) -> bool {
        self.0.get(key.0.0, key.1.0) != 0
    }

    fn __iter__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, pyo3::types::PyIterator>> {
        self.cells(py)?.into_pyobject(py)?.try_iter()
    }

    fn __bool__(&self) -> bool {
        self.0.bounding_box().is_some()
    }

    fn __or__(&self, other: &Self) -> PyResult<Self> {
        self.0.union(&other.0).map(Self).or_raise()
    }

    fn __and__(&self, other: &Self) -> Self {
        Self(self.0.intersection(&other.0))
    }

    fn __sub__(&self, other: &Self) -> Self {
        Self(self.0.difference(&other.0))
    }

    fn __xor__(&self, other: &Self) -> PyResult<Self> {
        self.0.difference(&other.0).union(&other.0.difference(&self.0)).map(Self).or_raise()
    }

    #[pyo3(signature = (dtype=None, copy=None))]
    pub fn __array__<'py>(
        &self,
        py: Python<'py>,
        dtype: Option<Bound<'py, PyAny>>,
        copy: Option<bool>,
    ) -> PyResult<Bound<'py, PyAny>> {
        if copy == Some(false) {
            return Err(PyValueError::new_err(
                "a pattern's cells are packed, so an array of them is always a copy",
            ));
        }
        let array = self.to_numpy(py)?;
        match dtype {
            Some(dtype) => array.call_method1("astype", (dtype,)),
            None => Ok(array),
        }
    }

    fn __richcmp__(&self, other: &Self, operator: CompareOp) -> bool {
        self.compare(other, operator)
    }

    fn __str__(&self) -> String {
        self.0.to_string()
    }

    fn __repr__(&self) -> String {
        format!(
            "<rpento.Pattern of {} cells under {} at generation {}>",
            self.0.population(),
            self.rule(),
            self.0.generation()
        )
    }

    fn _repr_png_<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyBytes>> {
        self.to_png(py)
    }

    fn __copy__(&self) -> Self {
        self.clone()
    }

    fn __reduce__<'py>(this: &Bound<'py, Self>) -> PyResult<Bound<'py, PyTuple>> {
        let (py, pattern) = (this.py(), this.borrow().0.clone());
        let state = PyBytes::new(py, &py.detach(|| pattern.to_bytes()).or_raise()?);
        (py.import("copyreg")?.getattr("__newobj__")?, (this.get_type(),), state).into_pyobject(py)
    }

    fn __setstate__(&mut self, state: &[u8]) -> PyResult<()> {
        self.0 = rpento::Pattern::from_bytes(state).or_raise()?;
        Ok(())
    }
}
