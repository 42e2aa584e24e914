use crate::{Folder, assert_figures};

const WORLD_CUP: &str = "grid world_cup.stan --data world_cup.json --seed 1";

#[test]
fn the_examples_give_their_exact_answers() {
    let folder = Folder::new();
    let result = folder.run(&format!("{WORLD_CUP} --json")).json(0);
    assert_figures(
        &result,
        1e-7,
        &[
            ("/variables/rate/mean", 2.6283185840707963),
            ("/variables/rate/sd", 1.4468417621350844),
            ("/variables/five_or_more/mean", 0.08843077987935449),
            ("/log_evidence", 0.3442654977417459),
        ],
    );
    let [mean, error] =
        ["mean", "mcse_mean"].map(|key| result["variables"]["more_goals"][key].as_f64().unwrap());
    assert!((mean - 1.9566371681415928).abs() < 4.0 * error && error < 0.01);

    let result = folder.run("grid star_bins.stan --data star_bins.json --json").json(0);
    assert_figures(
        &result,
        1e-7,
        &[("/variables/rho/mean", 1.6003319203), ("/variables/rho/sd", 0.0017344515)],
    );
    assert_figures(&result, 5e-13, &[("/log_evidence", -1739195.685806)]);
}

#[test]
fn a_range_gives_the_notebook_s_answers_and_says_what_it_cuts_off() {
    let run = Folder::new().run(&format!("{WORLD_CUP} --range rate=0:8:101 --json"));
    let expected = [
        ("/variables/rate/mean", 2.6029902257702706),
        ("/variables/rate/sd", 1.3912148130819348),
        ("/log_evidence", 0.3532194517339105),
    ];
    assert_figures(&run.json(0), 1e-12, &expected);
    assert_eq!(run.json(0)["variables"]["rate"]["marginal"]["masses"][0], 0.0);
    assert!(
        run.errors.contains("the grid cuts off the posterior of `rate`: about 0.4% of it may lie above 8"),
        "{}",
        run.errors
    );
}

#[test]
fn threads_change_no_byte() {
    let folder = Folder::new();
    folder.write("m.stan", "parameters { real a; real<lower=0> b; } model { a ~ normal(0, 5); b ~ gamma(2, 1); [1, 3, 4] ~ student_t(3, a, b); } generated quantities { real y = normal_rng(a, b); }");
    let outputs = [1, 3, 16]
        .map(|threads| folder.run(&format!("grid m.stan --seed 1 --json --threads {threads}")).json(0));
    assert!(outputs.iter().all(|output| *output == outputs[0]));
}

#[test]
fn bad_ranges_and_too_many_unknowns_exit_2() {
    let folder = Folder::new();
    let cases = [
        ("rate=0:8", "NAME=LOW:HIGH:POINTS"),
        ("rat=0:8:9", "the unknowns are: rate"),
        ("rate=8:0:9", "must rise"),
        ("rate=0:8:99999999999", "points"),
        ("rate=-1:8:9", "beyond its declared bound of 0"),
        ("rate=0:8:9 --range rate=0:9:9", "more than one range"),
        ("rate=0:0:1", "0 at every point of the grid"),
    ];
    cases
        .iter()
        .for_each(|(range, message)| folder.run(&format!("{WORLD_CUP} --range {range}")).fails(2, message));
    let run =
        folder.write("m.stan", "parameters { vector[5] x; } model { x ~ std_normal(); }").run("grid m.stan");
    run.fails(2, "the model has 5 unknowns, but a grid can have at most 4\nhelp: use `sample`");
}

#[test]
fn an_improper_posterior_exits_3_and_an_improper_prior_has_no_evidence() {
    let folder = Folder::new();
    folder
        .write("m.stan", "parameters { real x; } model { target += log_inv_logit(x); }")
        .run("grid m.stan")
        .fails(3, "probably improper");
    let result = folder
        .write("m.stan", "parameters { real x; } model { 2 ~ normal(x, 1); }")
        .run("grid m.stan --json")
        .json(0);
    assert!(
        result["log_evidence"].is_null()
            && result["no_evidence_reason"].as_str().unwrap().contains("the prior is probably improper")
    );
}
