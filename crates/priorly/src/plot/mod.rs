//! Figures, tables and reports.
//!
//! Each kind of result has a [`View`], which gives its tables, its main figure and its report, and has methods for
//! its other figures. [`pmf`], [`histogram`], [`curve`], [`bars`] and [`density`] draw distributions.
//!
//! ```
//! use priorly::distributions::normal;
//! use priorly::plot::{SampleView, Save, View};
//! use priorly::{Infer, Model, Settings};
//!
//! # let folder = tempfile::tempdir().unwrap();
//! # let folder = folder.path();
//! let mut model = Model::new();
//! model.param("mu", normal(0, 1))?;
//! let fit = model.sample(&Settings::seeded(1))?;
//!
//! let view = SampleView::of(&fit);
//! println!("{}", view.text());
//! view.figure()?.save(folder.join("fit.png"))?;
//! view.report()?.save(folder.join("fit.html"))?;
//! # Ok::<(), priorly::Error>(())
//! ```

mod bins;
mod calibration;
mod chains;
mod choice;
mod comparison;
mod distributions;
mod grid;
mod groups;
mod intervals;
mod joint;
mod prediction;
mod rate;
mod sample;
mod save;
mod tables;
mod tail;

pub use calibration::CalibrationView;
pub use comparison::ComparisonView;
pub use distributions::{bars, curve, density, histogram, pmf};
pub use grid::GridView;
pub use groups::GroupsView;
pub use prediction::PredictionView;
pub use priorly_plot::{Cell, Colour, Figure, Plot, Report, Series, Table, Text};
pub use rate::RateView;
pub use sample::SampleView;
pub use save::Save;
pub use tables::{data_table, mode_text};
pub use tail::TailView;

use crate::error::Error;

/// The ways to show a result to a person.
pub trait View {
    /// Its tables and its verdict, as the command prints them.
    fn text(&self) -> Text;

    /// Its main figure.
    fn figure(&self) -> Result<Figure, Error>;

    /// The answer, whether to trust it, and all its figures. More sections can be added.
    fn report(&self) -> Result<Report, Error>;
}

/// So many plots in rows that are as full as can be.
fn tiled(plots: Vec<Plot>) -> Figure {
    Figure::grid(if plots.len() == 4 { 2 } else { 3 }, plots)
}

/// A plot for each pair of so many variables, as a triangle, unless there is no pair.
fn triangle(count: usize, plot: impl Fn(usize, usize) -> Plot) -> Option<Figure> {
    let places = (1..count).flat_map(|row| (0..count - 1).map(move |column| (column, row)));
    let plots = places
        .map(|(column, row)| (column < row).then(|| plot(column, row).height(140.0 + 480.0 / count as f64)));
    (count > 1).then(|| Figure::grid(count - 1, plots))
}
