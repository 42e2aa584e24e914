//! Plots in rows and columns, under one title and one legend.

use crate::font::wrapped;
use crate::panel::Panel;
use crate::plot::Plot;
use crate::scene::{HEADING, Scene};
use crate::{legend, png, svg};

/// The room around a figure, and between its rows.
const MARGIN: f64 = 12.0;

/// Plots in rows and columns, ready to be drawn. The same figure gives the same bytes on every machine.
#[derive(Clone, Debug)]
pub struct Figure {
    title: String,
    columns: usize,
    plots: Vec<Option<Plot>>,
}

impl From<Plot> for Figure {
    fn from(plot: Plot) -> Figure {
        Figure::grid(1, [plot])
    }
}

impl Figure {
    /// Plots in rows of so many, from the top left. `None` leaves a place empty.
    pub fn grid(columns: usize, plots: impl IntoIterator<Item = impl Into<Option<Plot>>>) -> Figure {
        let plots: Vec<Option<Plot>> = plots.into_iter().map(Into::into).collect();
        Figure { title: String::new(), columns: columns.min(plots.len()).max(1), plots }
    }

    /// Sets the title above all its plots.
    pub fn title(self, title: impl Into<String>) -> Figure {
        Figure { title: title.into(), ..self }
    }

    /// It as SVG, which can also stand in an HTML page. Its text stays text.
    pub fn svg(&self) -> String {
        svg::write(&self.scene())
    }

    /// It as PNG, at twice its size in pixels.
    pub fn png(&self) -> Vec<u8> {
        png::write(&self.scene())
    }

    pub(crate) fn scene(&self) -> Scene {
        let (cell, height) = match (self.columns, self.plots.len()) {
            (1, 0..=1) => (680.0, 320.0),
            (1, _) => (680.0, 180.0),
            (2, _) => (450.0, 240.0),
            _ => (320.0, 160.0),
        };
        let room = self.columns as f64 * cell;
        let mut scene = Scene { size: [room + 2.0 * MARGIN, 0.0], items: Vec::new() };
        let mut y = scene.write_lines(wrapped(&self.title, HEADING, room), [MARGIN; 2], HEADING);
        y = legend::draw(
            &mut scene,
            self.plots.iter().flatten().flat_map(|plot| &plot.series),
            [MARGIN, y],
            room,
        );
        y = (y + if y > MARGIN { MARGIN / 2.0 } else { 0.0 }).ceil();

        let panel = |plot| Panel::new(plot, [cell, plot.height.unwrap_or(height)]);
        let panels: Vec<Option<Panel<'_>>> = self.plots.iter().map(|plot| plot.as_ref().map(panel)).collect();
        let in_column = |column: usize| panels.iter().skip(column).step_by(self.columns).flatten();
        let margins: Vec<f64> =
            (0..self.columns).map(|column| in_column(column).map(Panel::left).fold(0.0, f64::max)).collect();
        for row in panels.chunks(self.columns) {
            let row = row.iter().enumerate().filter_map(|(column, panel)| Some((column, panel.as_ref()?)));
            y += row.clone().map(|(column, panel)| panel.top(margins[column])).fold(0.0, f64::max);
            for (column, panel) in row.clone() {
                panel.draw(&mut scene, [MARGIN + column as f64 * cell + margins[column], y], margins[column]);
            }
            y += row.map(|(_, panel)| panel.depth()).fold(0.0, f64::max) + MARGIN;
        }
        scene.size[1] = y.ceil();
        scene
    }
}

#[cfg(test)]
mod tests;
