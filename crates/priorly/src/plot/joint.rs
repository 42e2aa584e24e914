//! The joint density of two variables, as the smallest regions that hold some shares of the mass.

use priorly_plot::{Colour, Plot, Series};

use super::bins::{Bins, Sorted, are_whole, around};

const CELLS: usize = 120;
/// Each region's share of the mass, and how pale it is.
const REGIONS: [(f64, f64); 4] = [(0.95, 0.82), (0.8, 0.58), (0.5, 0.3), (0.2, 0.0)];
/// Draws that are spread over more cells are noisier, and are smoothed once more for each so many.
const CELLS_PER_PASS: usize = 600;

fn cells(draws: &[f64]) -> Bins {
    let sorted = Sorted::new(draws.iter().copied());
    let [low, q5, q95, high] = [0.0005, 0.05, 0.95, 0.9995].map(|probability| sorted.quantile(probability));
    let fence = around(q5, q95, 2.0);
    Bins::new([low.max(fence[0]), high.min(fence[1])], CELLS, are_whole(draws))
}

/// How many of the fullest cells hold this `mass`, and the count in the last of them.
fn fullest(counts: &[f64], mut mass: f64) -> Option<(usize, f64)> {
    Sorted::new(counts.iter().copied()).0.into_iter().rev().enumerate().find(|&(_, count)| {
        mass -= count;
        mass <= 0.0
    })
}

/// Averages each cell with its neighbours along an axis of `len` cells that lie `stride` apart.
fn smoothed(counts: &[f64], len: usize, stride: usize) -> Vec<f64> {
    let average = |cell: usize| {
        let place = cell / stride % len;
        let sides = [
            if place > 0 { cell - stride } else { cell },
            if place + 1 < len { cell + stride } else { cell },
        ];
        0.5 * counts[cell] + 0.25 * (counts[sides[0]] + counts[sides[1]])
    };
    (0..counts.len()).map(average).collect()
}

/// The cells along each axis, and the draws in each, with y changing fastest.
fn tally(draws: [&[f64]; 2]) -> ([Bins; 2], Vec<f64>) {
    let [across, up] = draws.map(cells);
    let mut counts = vec![0.0; across.count * up.count];
    let places =
        draws[0].iter().zip(draws[1]).filter_map(|(&x, &y)| Some(across.of(x)? * up.count + up.of(y)?));
    places.for_each(|cell| counts[cell] += 1.0);
    let spread = fullest(&counts, 0.9 * draws[0].len() as f64).map_or(0, |own| own.0);
    for _ in 0..=spread / CELLS_PER_PASS {
        for (bins, stride) in [(across, up.count), (up, 1)].into_iter().filter(|own| !own.0.is_whole) {
            counts = smoothed(&counts, bins.count, stride);
        }
    }
    ([across, up], counts)
}

pub(super) fn plot(names: [&str; 2], draws: [&[f64]; 2]) -> Plot {
    let (axes, counts) = tally(draws);
    let [xs, ys] = axes.map(|bins| bins.centres().collect::<Vec<_>>());
    let region = |(share, paleness): (f64, f64)| {
        let level = fullest(&counts, share * draws[0].len() as f64)?.1 * (1.0 - 1e-9);
        let label = format!("{:.0}% of the mass", 100.0 * share);
        Some(Series::region(&xs, &ys, &counts, level).colour(Colour::BLUE.paler(paleness)).label(label))
    };
    Plot::new(names[0], names[1]).with_all(REGIONS.into_iter().filter_map(region))
}

#[cfg(test)]
mod tests {
    use priorly_infer::{GridSettings, Infer};
    use priorly_model::Model;
    use priorly_model::distributions::normal;

    use super::*;

    #[test]
    fn regions_have_the_areas_of_a_normal_s_ellipses() {
        let mut model = Model::new();
        let x = model.param("x", normal(3, 2)).unwrap();
        model.param("y", normal(x, 0.5)).unwrap();
        let chosen = GridSettings { seed: Some(1), ..GridSettings::default() };
        for settings in [chosen.clone(), chosen.range("x", -7.0, 13.0, 171).range("y", -8.0, 14.0, 203)] {
            let draws = model.grid(&settings).unwrap().draws(&["x", "y"], usize::MAX).unwrap();
            let ([across, up], counts) = tally([&draws[0], &draws[1]]);
            for (share, _) in REGIONS {
                let area = fullest(&counts, share * draws[0].len() as f64).unwrap().0 as f64
                    * across.width
                    * up.width;
                // The covariance's determinant is 1.
                let exact = -2.0 * std::f64::consts::PI * (1.0 - share).ln();
                assert!((area / exact - 1.0).abs() < 0.1, "{share} of the mass covers {area}, not {exact}");
            }
        }
    }
}
