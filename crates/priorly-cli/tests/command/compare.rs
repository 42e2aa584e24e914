//! `compare`.

use crate::{Folder, assert_figures};

const MEAN: &str =
    "data { int N; vector[N] y; real s; } parameters { real mu; } model { y ~ normal(mu, s); }";

fn fit(folder: &Folder, name: &str, y: &[f64], sd: f64) {
    let data = format!("--set N={} --set y={} --set s={sd}", y.len(), format!("{y:?}").replace(' ', ""));
    folder
        .write("m.stan", MEAN)
        .run(&format!("sample m.stan {data} --seed 1 --draws 2000 --log-lik --json --output {name}"))
        .json(0);
}

/// With a flat prior, the others predict a normal about their mean.
fn exact(y: &[f64], sd: f64) -> Vec<f64> {
    let (others, total) = (y.len() as f64 - 1.0, y.iter().sum::<f64>());
    let variance = sd * sd * (1.0 + 1.0 / others);
    y.iter()
        .map(|own| {
            -0.5 * ((own - (total - own) / others).powi(2) / variance
                + (std::f64::consts::TAU * variance).ln())
        })
        .collect()
}

#[test]
fn scores_match_leaving_each_row_out_exactly() {
    let (folder, y) = (Folder::new(), Vec::from_iter((0..30).map(|row| 1.4 * f64::from(row).sin())));
    fit(&folder, "wide.csv", &y, 3.0);
    fit(&folder, "right.parquet", &y, 1.0);
    let result = folder.run("compare wide.csv right.parquet --json --plot c.png --report c.html").json(0);
    let (right, wide) = (exact(&y, 1.0), exact(&y, 3.0));
    let gaps: Vec<f64> = wide.iter().zip(&right).map(|(wide, right)| wide - right).collect();
    let gap: f64 = gaps.iter().sum();
    assert_figures(
        &result,
        3e-3,
        &[
            ("/models/0/elpd", right.iter().sum()),
            ("/models/1/elpd_diff", gap),
            ("/models/1/se_diff", gaps.iter().map(|own| (own - gap / 30.0).powi(2)).sum::<f64>().sqrt()),
        ],
    );
    assert!(result["models"][0]["name"] == "right" && result["models"][0]["se_diff"] == 0.0);
    assert_eq!(result["warnings"].as_array().unwrap().len(), 0);
    assert!(folder.read("c.html").contains("right predicts best, by over twice"));
}

#[test]
fn a_row_that_sways_the_fit_is_named_and_other_data_are_refused() {
    let folder = Folder::new();
    fit(&folder, "a.csv", &[0.0, 1.0, -1.0, 40.0, 0.5], 1.0);
    folder.run("compare a.csv").fails(0, "for y_log_lik[4] (");
    fit(&folder, "b.csv", &[0.0, 1.0, -1.0, 40.0, 0.6], 1.0);
    folder.run("compare a.csv b.csv").fails(2, "their observed values differ");
    fit(&folder, "c.csv", &[0.0, 1.0], 1.0);
    folder.run("compare a.csv c.csv").fails(2, "they have 5 and 2 observations");
    folder.run(&format!("{} --output d.csv", crate::WORLD_CUP));
    folder.run("compare d.csv").fails(2, "sample with `--log-lik`");
    folder.run(
        "predict m.stan --from b.csv --set N=5 --set y=[0,1,-1,40,0.6] --set s=1 --log-lik --output e.csv",
    );
    folder.run("compare a.csv e.csv").fails(2, "their observed values differ");
}
