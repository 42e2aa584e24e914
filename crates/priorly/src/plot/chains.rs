//! The pictures that show whether chains can be trusted.

use priorly_infer::Draws;
use priorly_infer::diagnostics::VariableSummary;
use priorly_plot::{Colour, Plot, Series, rounded};

use super::bins::{Bins, Sorted, count, extremes};
use super::choice::Choice;
use super::distributions::{fill, histogram, with_interval};

/// With more chains than this, their colours repeat, so the legend doesn't name them.
const MOST_NAMED: usize = 8;
const MOST_LAGS: usize = 40;
const RANK_BINS: usize = 20;
/// A scatter plot has at most so many plain dots, and so many that mark trouble.
const MOST_DOTS: (usize, usize) = (1000, 300);

/// One variable's draws.
pub(super) struct Trace<'a> {
    pub variable: &'a VariableSummary,
    /// One chain after another.
    pub values: Vec<f64>,
    /// The draws in each chain.
    len: usize,
}

pub(super) fn traces<'a>(draws: &Draws, choice: &Choice<'a>) -> Vec<Trace<'a>> {
    let (rows, len) = (draws.select(&choice.places), draws.len().max(1));
    let column = |place: usize| {
        rows.iter().flat_map(|own| own.iter().skip(place).step_by(choice.len())).copied().collect()
    };
    choice
        .variables()
        .enumerate()
        .map(|(place, variable)| Trace { variable, values: column(place), len })
        .collect()
}

/// The places of the draws that diverged.
pub(super) fn divergent(draws: &Draws) -> Vec<usize> {
    (0..)
        .zip(draws.get("divergent__").unwrap_or_default())
        .filter(|pair| pair.1 != 0.0)
        .map(|pair| pair.0)
        .collect()
}

/// At most so many items, evenly spaced.
pub(super) fn spaced<T>(items: impl ExactSizeIterator<Item = T>, most: usize) -> impl Iterator<Item = T> {
    let stride = items.len().div_ceil(most).max(1);
    items.step_by(stride)
}

fn divergences(places: &[usize], point: impl Fn(usize) -> (f64, f64)) -> Option<Series> {
    let dots = Series::dots(spaced(places.iter().copied(), MOST_DOTS.1).map(point));
    (!places.is_empty()).then(|| dots.colour(Colour::RED).label("divergent"))
}

fn autocorrelations(chain: &[f64]) -> Vec<f64> {
    let [low, high] = extremes(chain.iter().copied());
    let mut centred: Vec<f64> = chain.iter().map(|value| (value - low) / (high - low)).collect();
    let mean = centred.iter().sum::<f64>() / chain.len() as f64;
    centred.iter_mut().for_each(|value| *value -= mean);
    let covariance = |lag: usize| centred.iter().zip(&centred[lag..]).map(|(a, b)| a * b).sum::<f64>();
    let variance = covariance(0);
    (0..chain.len().min(MOST_LAGS + 1)).map(|lag| covariance(lag) / variance).collect()
}

impl Trace<'_> {
    fn chains(&self) -> std::slice::Chunks<'_, f64> {
        self.values.chunks(self.len)
    }

    /// A thin line for each chain.
    fn lines(&self, line: impl Fn(&[f64]) -> Vec<(f64, f64)>) -> impl Iterator<Item = Series> {
        self.chains().enumerate().map(move |(chain, values)| {
            let name =
                if self.chains().len() > MOST_NAMED { String::new() } else { format!("chain {}", chain + 1) };
            Series::line(line(values)).colour(Colour::nth(chain)).label(name)
        })
    }

    fn mixing(&self) -> String {
        let VariableSummary { rhat, ess_bulk, ess_tail, undefined, .. } = *self.variable;
        let effective = count(ess_bulk.min(ess_tail) as usize);
        undefined.map_or_else(
            || format!("R-hat {}, {effective} effective draws", rounded(rhat, -3)),
            |why| why.to_string(),
        )
    }

    pub(super) fn histogram(&self) -> Plot {
        let &VariableSummary { ref name, q5, median, q95, .. } = self.variable;
        with_interval(histogram(name, &self.values), name, [q5, median, q95])
    }

    pub(super) fn history(&self, divergent: &[usize]) -> Plot {
        let numbered = |values: &[f64]| (1..).map(f64::from).zip(values.iter().copied()).collect();
        let [foot, _] = extremes(self.values.iter().copied().filter(|value| value.is_finite()));
        Plot::new("draw", &self.variable.name)
            .note(self.mixing())
            .with_all(
                self.lines(numbered)
                    .map(|line| line.width(if self.len > 50 { 0.6 } else { 1.5 }).opacity(0.7)),
            )
            .with_all(
                divergences(divergent, |place| ((place % self.len + 1) as f64, foot))
                    .map(|own| own.width(5.0)),
            )
    }

    pub(super) fn autocorrelation(&self) -> Plot {
        let lines = self.lines(|values| (0..).map(f64::from).zip(autocorrelations(values)).collect());
        Plot::new("lag", "autocorrelation")
            .with(Series::horizontal(0.0).colour(Colour::GREY))
            .with_all(lines.map(|line| line.width(1.2).opacity(0.8)))
            .y_range(f64::NEG_INFINITY, 1.0)
    }

    /// For each chain, its share of each bin of ranks, as a multiple of an even share. Ties share their ranks.
    fn rank_shares(&self) -> Vec<[f64; RANK_BINS]> {
        let mut order: Vec<usize> = (0..self.values.len()).collect();
        order.sort_by(|&a, &b| self.values[a].total_cmp(&self.values[b]));
        let (mut shares, mut before) = (vec![[0.0; RANK_BINS]; self.chains().len()], 0);
        for ties in order.chunk_by(|&a, &b| self.values[a].total_cmp(&self.values[b]).is_eq()) {
            let [from, to] =
                [before, before + ties.len()].map(|rank| (rank * RANK_BINS) as f64 / order.len() as f64);
            for bin in from as usize..to.ceil() as usize {
                let share = (to.min(bin as f64 + 1.0) - from.max(bin as f64)) / (to - from);
                ties.iter().for_each(|&draw| {
                    shares[draw / self.len][bin] += share * RANK_BINS as f64 / self.len as f64
                });
            }
            before += ties.len();
        }
        shares
    }

    /// Vehtari and others' rank plot (2021).
    pub(super) fn ranks(&self) -> Plot {
        let (shares, total) = (self.rank_shares(), self.values.len() as f64);
        let (bins, tallest) =
            (Bins::new([0.0, total], RANK_BINS, false), extremes(shares.concat())[1].max(1.7));
        // Chains are listed from the top down, so a bar grows towards a lower y.
        let height = |chain: usize, share: f64| chain as f64 + 0.45 - 0.92 * share / tallest;
        let bars = shares.iter().enumerate().map(|(chain, own)| {
            let outline =
                bins.steps(*own).map(|(rank, share)| (rank, height(chain, 0.0), height(chain, share)));
            Series::band(outline).colour(Colour::nth(chain).paler(0.35)).opacity(1.0)
        });
        let even =
            Series::segments((0..shares.len()).map(|chain| [0.0, total].map(|x| (x, height(chain, 1.0)))));
        Plot::new("rank among all draws", "chain")
            .title(&self.variable.name)
            .note(self.mixing())
            .y_names((1..=shares.len()).map(|chain| chain.to_string()))
            .height((24.0 * shares.len() as f64).clamp(100.0, 600.0))
            .with_all(bars)
            .with(even.colour(Colour::BLACK).width(0.8).dashed().label("perfect mixing"))
    }

    /// The ends of its axis in a scatter plot, whether that is logarithmic, and what it leaves out.
    fn axis(&self, divergent: &[usize]) -> ([f64; 2], bool, Option<String>) {
        let sorted = Sorted::new(self.values.iter().copied());
        // A funnel's neck can be seen only on a log scale.
        let is_log = !divergent.is_empty()
            && sorted.quantile(0.0) > 0.0
            && self.variable.q95 > 10.0 * self.variable.q5;
        let range = extremes(divergent.iter().map(|&place| self.values[place]).chain(sorted.bulk()));
        let note = sorted.left_out(range, self.values.len()).filter(|_| !is_log);
        let margin = if note.is_some() { 0.04 * (range[1] - range[0]) } else { f64::INFINITY };
        (
            [range[0] - margin, range[1] + margin],
            is_log,
            note.map(|note| format!("{note} in {}", self.variable.name)),
        )
    }

    pub(super) fn against(&self, x: &Trace<'_>, divergent: &[usize]) -> Plot {
        let point = |place: usize| (x.values[place], self.values[place]);
        let (dots, is_few) = (spaced(0..self.values.len(), MOST_DOTS.0).map(point), self.values.len() < 200);
        let dots =
            Series::dots(dots).width(if is_few { 6.0 } else { 4.0 }).opacity(if is_few { 0.8 } else { 0.3 });
        let ((across, is_x_log, x_note), (up, is_y_log, y_note)) = (x.axis(divergent), self.axis(divergent));
        let mut plot = Plot::new(&x.variable.name, &self.variable.name).with(dots.label("draws"));
        plot =
            plot.with_all(divergences(divergent, point)).x_range(across[0], across[1]).y_range(up[0], up[1]);
        plot = if is_x_log { plot.log_x() } else { plot };
        x_note.into_iter().chain(y_note).fold(if is_y_log { plot.log_y() } else { plot }, Plot::note)
    }
}

/// Betancourt's energy plot (2016), unless the draws have no energies to judge.
pub(super) fn energy(draws: &Draws, e_bfmi: &[f64]) -> Option<Plot> {
    let (energies, [lowest, _]) = (draws.get("energy__")?, extremes(e_bfmi.iter().copied()));
    let mean = energies.iter().sum::<f64>() / energies.len() as f64;
    let levels = Sorted::new(energies.iter().map(|energy| energy - mean));
    let pairs = energies.chunks(draws.len().max(1)).flat_map(|chain| chain.windows(2));
    let jumps = Sorted::new(pairs.map(|pair| pair[1] - pair[0]));
    let bins = Bins::new(extremes([levels.bulk(), jumps.bulk()].concat()), 60, false);
    let heights = |own: &Sorted| {
        let scale = own.0.len() as f64 * bins.width;
        bins.counts(&own.0).into_iter().map(move |count| count / scale)
    };
    let plot = Plot::new("energy", "density")
        .title(format!("The lowest E-BFMI of any chain is {lowest:.2}"))
        .with(bins.series(heights(&levels)).colour(fill()).label("energy, less its mean"))
        .with(
            Series::line(bins.steps(heights(&jumps)))
                .colour(Colour::BLACK)
                .label("change from one draw to the next"),
        );
    lowest.is_finite().then_some(plot.height(240.0))
}

/// Every variable's R-hat against its effective draws.
pub(super) fn mixing(choice: &Choice<'_>) -> Plot {
    let point = |own: &VariableSummary| (own.ess_bulk.min(own.ess_tail), own.rhat);
    let mut points: Vec<(f64, f64)> = choice.variables().map(point).collect();
    // Of those that would be drawn on top of each other, one is enough.
    let spot = |&(effective, rhat): &(f64, f64)| {
        [50.0 * effective.ln(), 50.0 * (rhat - 0.99).ln()].map(|own| own as i32)
    };
    points.sort_by_key(spot);
    points.dedup_by_key(|point| spot(point));
    let limit = |rule: Series| rule.colour(Colour::RED).dashed().label("the usual limits");
    Plot::new("effective draws, in the bulk or the tails", "R-hat")
        .log_x()
        .height(240.0)
        .with(Series::dots(points).width(5.0).opacity(0.5).label("a variable"))
        .with_all([Series::horizontal(1.01), Series::vertical(400.0)].map(limit))
}

#[cfg(test)]
mod tests {
    use priorly_infer::diagnostics::Summary;
    use priorly_model::{Column, Role};

    use super::*;

    #[test]
    fn tied_ranks_are_shared_evenly() {
        let column = Column { name: "k".to_owned(), role: Role::Integer };
        let draws =
            Draws::new(Vec::new(), vec![column], vec![vec![0.0, 0.0, 0.0, 1.0], vec![1.0, 0.0, 1.0, 1.0]]);
        let summary = Summary::of(&draws, Some(1)).unwrap();
        let shares = traces(&draws, &Choice::all(&summary.variables))[0].rank_shares();
        // The first chain has three of the four zeros, which fill the lower half of the ranks.
        let expected = [[1.5; 10], [0.5; 10], [0.5; 10], [1.5; 10]].concat();
        assert!(shares.concat().iter().zip(expected).all(|(own, exact)| (own - exact).abs() < 1e-12));
    }

    #[test]
    fn autocorrelations_are_the_usual_biased_estimates() {
        // By hand: the deviations are −1.5, −0.5, 0.5 and 1.5, whose squares sum to 5.
        let found = autocorrelations(&[1e200, 2e200, 3e200, 4e200]);
        assert!(found.iter().zip([1.0, 0.25, -0.3, -0.45]).all(|(own, exact)| (own - exact).abs() < 1e-12));
    }
}
