//! `predict`, `check` and `--step`.

use crate::{Folder, WORLD_CUP, assert_figures};

#[test]
fn predictions_come_from_saved_draws_on_new_data_or_from_the_prior() {
    let folder = Folder::new();
    folder.run(&format!("{WORLD_CUP} --draws 4000 --output draws.csv --json")).json(0);
    let predict = |options: &str| {
        folder.run(&format!("predict world_cup.stan --data world_cup.json --seed 1 --json {options}"))
    };
    // The posterior is gamma(3.3, 1 + 23 / 90).
    let rate = 1.0 + 23.0 / 90.0;
    let whole_game = predict("--from draws.csv --set minutes_left=90 --output new.csv").json(0);
    assert_figures(&whole_game, 0.03, &[("/variables/more_goals/mean", 3.3 / rate)]);
    assert_eq!(folder.run("summary new.csv --json").json(0)["variables"], whole_game["variables"]);
    let median_wait = 90.0 * rate * (2f64.powf(1.0 / 3.3) - 1.0);
    assert_figures(
        &predict("--from draws.csv --simulate").json(0),
        0.04,
        &[("/variables/minutes_between[2]/median", median_wait)],
    );
    assert_figures(&predict("--prior").json(0), 0.06, &[("/variables/rate/mean", 1.3)]);
    assert!(
        predict("--from draws.csv --log-lik").json(0)["variables"]["minutes_between_log_lik[1]"].is_object()
    );

    predict("--from draws.csv --output draws.csv").fails(2, "would replace draws.csv, which is an input");
    predict("--prior --draws 0").fails(2, "must make from 1 to");
    folder.write("other.csv", ".chain,speed\n1,2\n").write("negative.csv", ".chain,rate\n1,-2\n");
    predict("--from other.csv").fails(2, "the draws have no `rate`");
    predict("--from negative.csv").fails(2, "a draw of `rate` is -2");
}

#[test]
fn saved_draws_record_what_the_data_were_centred_by() {
    let folder = Folder::new();
    folder.write("line.stan", "data { vector[2] x; vector[2] y; } parameters { real b; } model { y ~ normal(b * (x - mean(x)), 1); }");
    folder.run("sample line.stan --set x=[1,2] --set y=[0,1] --seed 1 --output draws.csv --json").json(0);
    folder.run("predict line.stan --set x=[2,1] --from draws.csv --json").json(0);
    folder
        .run("predict line.stan --set x=[5,6] --from draws.csv")
        .fails(2, "`mean(x)` was 1.5 in the fit, but is 5.5 now");
}

#[test]
fn check_passes_the_examples_and_exits_3_on_a_problem() {
    let folder = Folder::new();
    for name in ["world_cup", "star_bins", "survival", "change_point", "yule_simon"] {
        let found = folder.run(&format!("check {name}.stan --data {name}.json --seed 1 --json")).json(0);
        assert!(
            found["problems"] == found["warnings"] && found["problems"].as_array().unwrap().is_empty(),
            "{found}"
        );
    }
    folder.write("lost.stan", folder.read("yule_simon.stan").replace("log(rho) + ", ""));
    assert_eq!(
        folder.run("check lost.stan --data yule_simon.json --json").json(3)["problems"][0]["line"],
        22
    );
    folder.write(
        "counts.stan",
        "data { array[2] int k; } parameters { real<lower=0> a; } model {\nk ~ poisson(a); }",
    );
    let outside = folder.run("check counts.stan --set k=[1,-4]");
    assert!(outside.code == 3 && outside.output.contains("line 2: `k[2]` is -4"), "{}", outside.output);
    folder.run("check counts.stan").fails(2, "the data have no `k`");
}

#[test]
fn steps_are_chosen_by_name_and_integers_are_checked() {
    let folder = Folder::new();
    let run = |command: &str, options: &str| {
        folder.run(&format!("{command} change_point.stan --data change_point.json --seed 1 {options}"))
    };
    let fit = run("sample", "--step early,late=slice --json").json(0);
    assert_eq!(
        fit["steps"],
        serde_json::json!({ "early": "slice", "late": "slice", "last_early_day": "gibbs" })
    );
    run("sample", "--step early=hmc").fails(2, "`hmc` is not one of nuts, metropolis, slice, gibbs");
    folder.write("point.json", "[2.5, 0, 0]");
    run("log-prob", "--at point.json")
        .fails(2, "`last_early_day` is 2.5, but must be a whole number from 1 to 99");
}
