//! `check --calibrate`.

use crate::Folder;

/// Its density is a normal's, and its generator is given by DRAW.
const OWN: &str = "functions {
        real own_lpdf(real y, real mu) { return normal_lpdf(y | mu, 1); }
        real own_rng(real mu) { return DRAW; } }
    data { vector[6] y; } parameters { real mu; } model { mu ~ normal(0, 2); for (n in 1:6) y[n] ~ own(mu); }";

#[test]
fn a_sound_model_passes_on_any_number_of_threads() {
    let (folder, line) =
        (Folder::new(), "check world_cup.stan --data world_cup.json --calibrate 100 --seed 1 --json");
    let result = folder.run(&format!("{line} --plot ranks.svg")).json(0);
    assert!(result["calibration"]["passed"] == true && result["calibration"]["failed"] == 0);
    assert_eq!(result["calibration"]["variables"]["rate"]["ranks"].as_array().unwrap().len(), 100);
    assert_eq!(folder.run(&format!("{line} --threads 1")).json(0), result);
    assert!(folder.read("ranks.svg").contains("rank of the true value"));
}

#[test]
fn a_generator_that_disagrees_with_its_density_fails_and_says_how() {
    let folder = Folder::new();
    for (draw, lean) in [
        ("normal_rng(mu, 1)", None),
        ("normal_rng(mu + 0.4, 1)", Some("too high")),
        ("normal_rng(mu, 2.5)", Some("too narrow")),
    ] {
        let run =
            folder.write("m.stan", OWN.replace("DRAW", draw)).run("check m.stan --calibrate 150 --seed 1");
        let verdict = lean.map_or("It passes".to_owned(), |lean| {
            format!("`mu` is not calibrated: its posteriors are {lean}")
        });
        assert!(
            run.output.contains(&verdict) && run.code == if lean.is_some() { 3 } else { 0 },
            "{}{}",
            run.output,
            run.errors
        );
    }
}

#[test]
fn ties_are_broken_at_random_and_fits_that_fail_are_counted() {
    let folder = Folder::new();
    folder.write("m.stan", "data { real y; } parameters { int<lower=0, upper=1> k; } model { k ~ bernoulli(0.1); y ~ normal(k, 1); }");
    assert_eq!(
        folder.run("check m.stan --calibrate 100 --seed 1 --json").json(0)["calibration"]["passed"],
        true
    );
    folder.write("m.stan", r#"data { real y; } parameters { real x; } model { x ~ normal(0, 1); y ~ normal(x, 1); if (y > 1) reject("high"); }"#);
    let run = folder.run("check m.stan --calibrate 60 --seed 1");
    assert!(
        run.code == 3 && run.output.contains("of the 60 fits gave no draws"),
        "{}{}",
        run.output,
        run.errors
    );
    folder.run("check m.stan --calibrate 3").fails(2, "from 20 to 100000 fits, not 3");
}
