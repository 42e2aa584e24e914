//! Some series on one pair of axes.

use crate::axis::Axis;
use crate::colour::Colour;
use crate::series::Series;

/// Some series on one pair of axes. A [`Figure`](crate::Figure) draws it.
#[derive(Clone, Debug)]
pub struct Plot {
    pub(crate) title: String,
    pub(crate) notes: Vec<String>,
    pub(crate) axes: [Axis; 2],
    pub(crate) series: Vec<Series>,
    pub(crate) height: Option<f64>,
    /// How many series have taken the next colour.
    coloured: usize,
}

impl Plot {
    /// An empty plot, with these labels on its axes.
    pub fn new(x_label: impl Into<String>, y_label: impl Into<String>) -> Plot {
        let axes = [Axis::new(x_label.into()), Axis::new(y_label.into())];
        Plot { title: String::new(), notes: Vec::new(), axes, series: Vec::new(), height: None, coloured: 0 }
    }

    /// Draws a series over those so far.
    pub fn with(mut self, mut series: Series) -> Plot {
        if series.colour.is_none() {
            series.colour = Some(Colour::nth(self.coloured));
            self.coloured += 1;
        }
        self.series.push(series);
        self
    }

    /// Draws each of some series in turn.
    pub fn with_all(self, series: impl IntoIterator<Item = Series>) -> Plot {
        series.into_iter().fold(self, Plot::with)
    }

    /// Sets its title.
    pub fn title(self, title: impl Into<String>) -> Plot {
        Plot { title: title.into(), ..self }
    }

    /// Adds a remark in small type, below the title.
    pub fn note(mut self, note: impl Into<String>) -> Plot {
        self.notes.push(note.into());
        self
    }

    /// Sets the height between its axes, in pixels.
    pub fn height(self, pixels: f64) -> Plot {
        Plot { height: pixels.is_finite().then(|| pixels.clamp(20.0, 1e4)), ..self }
    }

    /// Puts x on a logarithmic scale.
    pub fn log_x(mut self) -> Plot {
        self.axes[0].is_log = true;
        self
    }

    /// Puts y on a logarithmic scale.
    pub fn log_y(mut self) -> Plot {
        self.axes[1].is_log = true;
        self
    }

    /// Fixes the ends of the x axis. An infinite one still follows the data.
    pub fn x_range(mut self, low: f64, high: f64) -> Plot {
        self.axes[0].range = [low, high];
        self
    }

    /// Fixes the ends of the y axis. An infinite one still follows the data.
    pub fn y_range(mut self, low: f64, high: f64) -> Plot {
        self.axes[1].range = [low, high];
        self
    }

    /// Marks x = 0, 1 and so on with these names.
    pub fn x_names(mut self, names: impl IntoIterator<Item = impl Into<String>>) -> Plot {
        self.axes[0].names = names.into_iter().map(Into::into).collect();
        self
    }

    /// Marks y = 0, 1 and so on with these names, from the top down.
    pub fn y_names(mut self, names: impl IntoIterator<Item = impl Into<String>>) -> Plot {
        self.axes[1].names = names.into_iter().map(Into::into).collect();
        self
    }
}
