//! Plots, figures and reports.

use std::path::PathBuf;

use priorly::plot::{self, Colour, Save, Series};
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use crate::arrays::{Array, elements};
use crate::errors::{Result, bad_input, guarded};
use crate::pmf::Pmf;

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct Style {
    label: Option<String>,
    colour: Option<String>,
    opacity: Option<f64>,
    width: Option<f64>,
    dashed: bool,
}

fn colour(name: &str) -> Result<Colour> {
    let hex = name.strip_prefix('#').filter(|digits| digits.len() == 6);
    Ok(match (name, hex.and_then(|digits| u32::from_str_radix(digits, 16).ok()).map(u32::to_be_bytes)) {
        (_, Some([_, red, green, blue])) => Colour(red, green, blue),
        ("blue", _) => Colour::BLUE,
        ("orange", _) => Colour::ORANGE,
        ("red", _) => Colour::RED,
        ("grey" | "gray", _) => Colour::GREY,
        ("black", _) => Colour::BLACK,
        _ => {
            return Err(bad_input(format!(
                "the colour is `{name}`, but must be blue, orange, red, grey, black or #rrggbb"
            )));
        }
    })
}

/// `change` with the setting, if there is one.
fn given<T, S>(subject: T, setting: Option<S>, change: impl FnOnce(T, S) -> T) -> T {
    if let Some(setting) = setting { change(subject, setting) } else { subject }
}

#[derive(FromPyObject)]
enum Points<'py> {
    Masses(PyRef<'py, Pmf>),
    Pairs(Array<'py>, Array<'py>),
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct Axes {
    title: Option<String>,
    log_x: bool,
    log_y: bool,
    x_range: Option<(f64, f64)>,
    y_range: Option<(f64, f64)>,
    x_names: Option<Vec<String>>,
}

#[pyclass(frozen, module = "priorly._native")]
pub(crate) struct Plot(plot::Plot);

#[pymethods]
impl Plot {
    #[new]
    fn new(x_label: String, y_label: String) -> Plot {
        Plot(plot::Plot::new(x_label, y_label))
    }

    #[staticmethod]
    fn of_pmf(name: &str, pmf: &Pmf) -> Result<Plot> {
        guarded(|| Ok(Plot(plot::pmf(name, &pmf.0))))
    }

    #[staticmethod]
    fn histogram(name: &str, sample: Array<'_>) -> Result<Plot> {
        guarded(|| Ok(Plot(plot::histogram(name, &elements(&sample)))))
    }

    fn with_axes(&self, axes: Axes) -> Plot {
        let plot = given(self.0.clone(), axes.title, plot::Plot::title);
        let plot = given(plot, axes.x_names, plot::Plot::x_names);
        let plot = given(plot, axes.x_range, |plot, (low, high)| plot.x_range(low, high));
        let plot = given(plot, axes.y_range, |plot, (low, high)| plot.y_range(low, high));
        let plot = if axes.log_x { plot.log_x() } else { plot };
        Plot(if axes.log_y { plot.log_y() } else { plot })
    }

    fn with_series(&self, kind: &str, points: Points<'_>, style: Style) -> Result<Plot> {
        guarded(|| {
            let pairs: Vec<(f64, f64)> = match &points {
                Points::Masses(pmf) => pmf.0.items().map(|(&value, mass)| (value, mass)).collect(),
                Points::Pairs(xs, ys) => elements(xs).into_iter().zip(elements(ys)).collect(),
            };
            let series = match (kind, &points) {
                ("line", Points::Masses(pmf)) => plot::curve(&pmf.0),
                ("line", _) => Series::line(pairs),
                ("dots", _) => Series::dots(pairs),
                _ => Series::bars(pairs),
            };
            let series = given(series, style.colour.as_deref().map(colour).transpose()?, Series::colour);
            let series = given(given(series, style.opacity, Series::opacity), style.width, Series::width);
            let series = given(series, style.label, Series::label);
            Ok(Plot(self.0.clone().with(if style.dashed { series.dashed() } else { series })))
        })
    }
}

#[pyclass(frozen, module = "priorly._native")]
pub(crate) struct Figure(pub plot::Figure);

#[pymethods]
impl Figure {
    #[new]
    fn new(plots: Vec<PyRef<'_, Plot>>, columns: usize, title: String) -> Result<Figure> {
        guarded(|| {
            Ok(Figure(plot::Figure::grid(columns, plots.iter().map(|own| own.0.clone())).title(title)))
        })
    }

    fn svg(&self, py: Python<'_>) -> Result<String> {
        py.detach(|| guarded(|| Ok(self.0.svg())))
    }

    fn png<'py>(&self, py: Python<'py>) -> Result<Bound<'py, PyBytes>> {
        Ok(PyBytes::new(py, &py.detach(|| guarded(|| Ok(self.0.png())))?))
    }

    fn save(&self, py: Python<'_>, path: PathBuf) -> Result<()> {
        py.detach(|| guarded(|| Ok(self.0.save(&path)?)))
    }
}

#[pyclass(frozen, module = "priorly._native")]
pub(crate) struct Report(pub plot::Report);

#[pymethods]
impl Report {
    fn html(&self) -> String {
        self.0.html()
    }

    fn save(&self, path: PathBuf) -> Result<()> {
        guarded(|| Ok(self.0.save(&path)?))
    }
}
