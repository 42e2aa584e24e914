//! The tables of the answer about a tail.

use priorly_plot::{Table, Text, rounded, significant};

use crate::plot::tables::leading_place;
use crate::tail::{Answer, Comparison, Estimate, FamilyFit, ScanRow, Sizes};

/// A size as it was given, unless that takes many digits.
pub(super) fn size(value: f64) -> String {
    Some(value.to_string()).filter(|exact| exact.len() <= 12).unwrap_or_else(|| significant(value, 7))
}

pub(super) fn p_value(p_value: Option<f64>) -> String {
    p_value.map_or("-".to_owned(), |own| if own < 0.001 { "<0.001".to_owned() } else { format!("{own:.3}") })
}

fn chance(value: f64) -> String {
    if value > 0.0 && value < 1e-3 { format!("{value:.2e}") } else { significant(value, 3) }
}

fn describe(sizes: &Sizes, answer: &Answer) -> String {
    let kind = match (sizes.is_binned(), sizes.is_discrete()) {
        (true, _) => "in bins",
        (false, true) => "taken as discrete",
        (false, false) => "taken as continuous",
    };
    let aside = [(sizes.not_positive(), "zero or negative"), (answer.above_xmax, "beyond xmax")];
    let aside =
        aside.iter().filter(|own| own.0 > 0).map(|(count, why)| format!(" Set aside as {why}: {count}."));
    format!("{} items, {kind}.{} Seed {}.", sizes.count(), aside.collect::<String>(), answer.seed)
}

fn scan(answer: &Answer, is_binned: bool) -> Table {
    let row = |row: &ScanRow| {
        let mark = if row.xmin == answer.tail.xmin { " *" } else { "" };
        let mut cells = vec![format!("{}{mark}", size(row.xmin)), row.count.to_string()];
        cells.extend([row.alpha, row.standard_error].map(|value| rounded(value, -3)));
        cells.push(rounded(row.distance, -4));
        cells.extend(is_binned.then(|| p_value(row.p_value)));
        cells
    };
    let header = &["xmin", "items", "α", "se", "KS distance", "p"][..5 + usize::from(is_binned)];
    Table::new(header, answer.scan.iter().map(row)).caption("The likeliest power law from each xmin:")
}

fn parameter(&Estimate { name, mean, sd, q5, q95, mle }: &Estimate) -> [String; 4] {
    let place = leading_place(sd, q5, mean, q95) - 1;
    let mle = mle.map_or("none finite".to_owned(), |mle| {
        if mle.abs() < 10f64.powi(place + 1) { significant(mle, 2) } else { rounded(mle, place) }
    });
    [name.to_owned(), rounded(mean, place), rounded(sd, place), mle]
}

fn families(tail: &Comparison) -> Table {
    let best =
        |evidence: fn(&FamilyFit) -> f64| tail.fits.iter().map(evidence).fold(f64::NEG_INFINITY, f64::max);
    let (best, best_wide) = (best(|fit| fit.log_evidence), best(|fit| fit.log_evidence_wide));
    let rows = tail.fits.iter().flat_map(|fit| {
        let mut lead = [
            fit.family.name().to_owned(),
            p_value(fit.p_value),
            rounded(fit.log_evidence - best, -1),
            rounded(fit.log_evidence_wide - best_wide, -1),
        ];
        fit.parameters.iter().map(move |own| [std::mem::take(&mut lead), parameter(own)].concat())
    });
    let header = ["family", "p", "log Bayes factor", "wider priors", "parameter", "mean", "sd", "MLE"];
    let winner = match tail.winner() {
        Some(family) => format!(", {family} wins"),
        None if tail.fits.len() > 1 => ", no family wins".to_owned(),
        None => String::new(),
    };
    Table::new(&header, rows).caption(format!("From {} up ({} items){winner}:", size(tail.xmin), tail.count))
}

pub(super) fn exceed(target: f64, sizes: &Sizes, answer: &Answer) -> Option<Table> {
    let range = answer.exceed_range();
    let shown = range.map_or_else(
        || answer.tail.fits.iter().map(|fit| (&answer.tail, fit)).collect(),
        |_| answer.fitting(),
    );
    let row = |(tail, fit): (&Comparison, &FamilyFit)| {
        let (own, at_mle) = (fit.exceed?, fit.exceed_at_mle.map_or("-".to_owned(), |own| chance(own.any)));
        Some(vec![fit.family.name().to_owned(), size(tail.xmin), chance(own.one), chance(own.any), at_mle])
    };
    let rows: Vec<Vec<String>> = shown.into_iter().filter_map(row).collect();
    let lead = match range.map(|ends| ends.map(|own| chance(own.any))) {
        Some([low, high]) if low == high => format!("is {low}"),
        Some([low, high]) => format!("is between {low} and {high}, by the family"),
        None => "is unknown, since none of these families fits".to_owned(),
    };
    (!rows.is_empty()).then(|| {
        let caption =
            format!("The chance that any of {} more items reaches {} {lead}:", sizes.count(), size(target));
        Table::new(&["family", "from", "one item", "any", "any, at the MLE"], rows).caption(caption)
    })
}

/// The data, the scan of xmin, and the families on each tail.
pub(super) fn fits(sizes: &Sizes, answer: &Answer) -> Text {
    let allowing = answer.alpha_with_xmin.map(|[low, high]| {
        format!(
            "Allowing for the choice of xmin, the power law's α has a 90% interval of {low:.3} to {high:.3}."
        )
    });
    Text::default()
        .paragraph(describe(sizes, answer))
        .tables([scan(answer, sizes.is_binned()), families(&answer.tail)])
        .paragraphs(allowing)
        .tables(answer.lower.iter().map(families))
}
