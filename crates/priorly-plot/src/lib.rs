//! Figures, tables and reports, which need no system fonts and know nothing of models.
//!
//! A [`Plot`] is some [`Series`] on a pair of axes, and a [`Figure`] lays out plots as SVG or PNG. A [`Text`] is
//! paragraphs and [`Table`]s for a terminal, and a [`Report`] puts all of these in one HTML file.
//!
//! ```
//! use priorly_plot::{Figure, Plot, Series};
//!
//! let plot = Plot::new("stars", "repositories")
//!     .log_x()
//!     .log_y()
//!     .with(Series::line([(1.0, 1e6), (30.0, 3e4), (1000.0, 9e2)]).label("2013"));
//! assert!(Figure::from(plot).svg().contains(">repositories</text>"));
//! ```

mod axis;
mod clip;
mod colour;
mod contour;
mod figure;
mod font;
mod legend;
mod marks;
mod number;
mod panel;
mod plot;
mod png;
mod report;
mod scene;
mod series;
mod svg;
mod text;
mod ticks;

pub use colour::Colour;
pub use figure::Figure;
pub use number::{grouped, rounded, significant};
pub use plot::Plot;
pub use report::Report;
pub use series::Series;
pub use text::{Cell, Table, Text};
