//! The answer about a tail, as JSON.

use priorly::tail::{
    Answer, Chances, Comparison, Conclusion, Estimate, Family, FamilyFit, Question, ScanRow, Sizes,
};
use serde_json::{Map, Value, json};

fn chances(Chances { one, any }: Chances) -> Value {
    json!({ "one": one, "any": any })
}

fn family(fit: &FamilyFit) -> (String, Value) {
    let g_test = fit.g_test.map(|own| {
        json!({ "g_squared": own.g_squared, "degrees_of_freedom": own.degrees_of_freedom, "simulated": own.is_simulated })
    });
    let mut result = json!({
        "log_evidence": fit.log_evidence,
        "log_evidence_wide": fit.log_evidence_wide,
        "p_value": fit.p_value,
        "g_test": g_test,
    });
    for &Estimate { name, mean, sd, q5, q95, mle } in &fit.parameters {
        result[name] = json!({ "mean": mean, "sd": sd, "q5": q5, "q95": q95, "mle": mle });
    }
    if let Some(exceed) = fit.exceed {
        result["exceed"] = chances(exceed);
        result["exceed"]["at_mle"] = json!(fit.exceed_at_mle.map(chances));
    }
    (fit.family.name().to_owned(), result)
}

fn comparison(tail: &Comparison) -> Value {
    json!({
        "xmin": tail.xmin,
        "n_tail": tail.count,
        "winner": tail.winner().map(Family::name),
        "families": tail.fits.iter().map(family).collect::<Map<_, _>>(),
    })
}

fn scan_row(&ScanRow { xmin, count, alpha, standard_error, distance, p_value }: &ScanRow) -> Value {
    json!({ "xmin": xmin, "n_tail": count, "alpha": alpha, "se": standard_error, "ks_distance": distance, "p_value": p_value })
}

fn exceed(size: f64, answer: &Answer) -> Value {
    let range = |pick: fn(Chances) -> f64| {
        answer.exceed_range().map(|[low, high]| json!({ "low": pick(low), "high": pick(high) }))
    };
    let families = answer.fitting().into_iter().filter_map(|(tail, fit)| {
        let mut own = chances(fit.exceed?);
        own["xmin"] = json!(tail.xmin);
        Some((fit.family.name().to_owned(), own))
    });
    json!({ "size": size, "one": range(|own| own.one), "any": range(|own| own.any), "families": families.collect::<Map<_, _>>() })
}

/// What the command prints with `--json`.
pub fn as_json(question: &Question, sizes: &Sizes, answer: &Answer) -> Value {
    let (conclusion, rival) = match answer.conclusion {
        Conclusion::PowerLaw => ("power_law", None),
        Conclusion::Rival(family) => ("rival", Some(family.name())),
        Conclusion::NoPowerLaw => ("no_power_law", None),
        Conclusion::TooFew => ("too_few", None),
        Conclusion::Untested => ("untested", None),
    };
    let mut result = comparison(&answer.tail);
    for fit in &answer.tail.fits {
        result["families"][fit.family.name()]["fits_from"] = json!(answer.fits_from.get(&fit.family));
    }
    if let Some(alpha) = result.pointer_mut("/families/power_law/alpha") {
        alpha["with_xmin"] = json!(answer.alpha_with_xmin.map(|[q5, q95]| json!({ "q5": q5, "q95": q95 })));
    }
    let chosen = answer.scan.iter().find(|row| row.xmin == answer.tail.xmin);
    let rest = [
        ("verdict", json!(answer.verdict)),
        ("conclusion", json!(conclusion)),
        ("rival", json!(rival)),
        ("exceed", json!(question.exceed.map(|size| exceed(size, answer)))),
        ("ks_distance", json!(chosen.map(|row| row.distance))),
        ("lower", answer.lower.iter().map(comparison).collect()),
        ("scan", answer.scan.iter().map(scan_row).collect()),
        ("n", json!(sizes.count())),
        ("set_aside", json!({ "not_positive": sizes.not_positive(), "above_xmax": answer.above_xmax })),
        ("discrete", json!(sizes.is_discrete())),
        ("trusted", json!(answer.is_trusted())),
        ("seed", json!(answer.seed)),
        ("warnings", answer.failures.iter().chain(&answer.warnings).cloned().collect()),
    ];
    rest.into_iter().for_each(|(name, value)| result[name] = value);
    result
}
