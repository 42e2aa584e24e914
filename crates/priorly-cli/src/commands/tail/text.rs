//! The answer about a tail, for a person.

use priorly::tail::{Answer, Comparison, Estimate, FamilyFit, Question, ScanRow, Sizes};

use crate::table::{leading_place, rounded, significant, table};

/// A size as it was given, unless that takes many digits.
fn size(value: f64) -> String {
    Some(value.to_string()).filter(|exact| exact.len() <= 12).unwrap_or_else(|| significant(value, 7))
}

fn p_value(p_value: Option<f64>) -> String {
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

fn scan(answer: &Answer, is_binned: bool) -> String {
    let row = |row: &ScanRow| {
        let mark = if row.xmin == answer.tail.xmin { " *" } else { "" };
        let mut cells = vec![format!("{}{mark}", size(row.xmin)), row.count.to_string()];
        cells.extend([row.alpha, row.standard_error].map(|value| rounded(value, -3)));
        cells.push(rounded(row.distance, -4));
        cells.extend(is_binned.then(|| p_value(row.p_value)));
        cells
    };
    let header = &["xmin", "items", "α", "se", "KS distance", "p"][..5 + usize::from(is_binned)];
    format!("The likeliest power law from each xmin:\n{}", table(header, answer.scan.iter().map(row)))
}

fn parameter(&Estimate { name, mean, sd, q5, q95, mle }: &Estimate) -> [String; 4] {
    let place = leading_place(sd, q5, mean, q95) - 1;
    let mle = mle.map_or("none finite".to_owned(), |mle| {
        if mle.abs() < 10f64.powi(place + 1) { significant(mle, 2) } else { rounded(mle, place) }
    });
    [name.to_owned(), rounded(mean, place), rounded(sd, place), mle]
}

fn families(tail: &Comparison) -> String {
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
    format!("From {} up ({} items){winner}:\n{}", size(tail.xmin), tail.count, table(&header, rows))
}

fn exceed(target: f64, sizes: &Sizes, answer: &Answer) -> Option<String> {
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
        let rows = table(&["family", "from", "one item", "any", "any, at the MLE"], rows.into_iter());
        format!(
            "The chance that any of {} more items reaches {} {lead}:\n{rows}",
            sizes.count(),
            size(target)
        )
    })
}

pub(super) fn as_text(question: &Question, sizes: &Sizes, answer: &Answer) -> String {
    let mut paragraphs =
        vec![describe(sizes, answer), scan(answer, sizes.is_binned()), families(&answer.tail)];
    paragraphs.extend(answer.alpha_with_xmin.map(|[low, high]| {
        format!(
            "Allowing for the choice of xmin, the power law's α has a 90% interval of {low:.3} to {high:.3}."
        )
    }));
    paragraphs.extend(answer.lower.iter().map(families));
    paragraphs.extend(question.exceed.and_then(|target| exceed(target, sizes, answer)));
    paragraphs.push(answer.verdict.replace(". ", ".\n"));
    paragraphs.join("\n\n")
}
