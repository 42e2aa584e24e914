//! `--derive` and `--interval`.

use crate::{Folder, assert_figures};

const TEST: &str = "ab_test.stan --data ab_test.json --seed 1 --json";
const QUANTITIES: &str =
    "--derive better=b>a --derive loss=fmax(a-b,0) --derive lost=loss*10000 --interval 0.5";
/// From SciPy's quadrature and quantiles of Beta(301, 9701) and Beta(346, 9656).
const EXACT: [(&str, f64); 5] = [
    ("/variables/better/mean", 0.9640926601),
    ("/variables/loss/mean", 3.56975699e-05),
    ("/variables/lost/mean", 0.356975699),
    ("/variables/a/interval/0", 0.0289253092),
    ("/variables/a/interval/1", 0.0312285189),
];

#[test]
fn an_ab_test_needs_no_edit_to_its_model() {
    let folder = Folder::new();
    let grid = folder.run(&format!("grid {TEST} {QUANTITIES}")).json(0);
    assert_figures(&grid, 2e-3, &EXACT);
    assert_figures(&grid, 1e-5, &[EXACT[0], EXACT[3], EXACT[4]]);

    let fit = folder.run(&format!("sample {TEST} {QUANTITIES} --draws 5000")).json(0);
    assert_figures(&fit, 2e-3, &EXACT[3..]);
    for (pointer, exact) in &EXACT[..3] {
        let error = fit.pointer(&pointer.replace("mean", "mcse_mean")).unwrap().as_f64().unwrap();
        assert_figures(&fit, 4.0 * error / exact, &[(pointer, *exact)]);
    }
    folder.run(&format!("sample {TEST} --draws 5000 --output draws.csv")).json(0);
    assert_eq!(
        folder.run(&format!("summary draws.csv --json {QUANTITIES}")).json(0)["variables"],
        fit["variables"]
    );
    assert!(folder.run("summary draws.csv --interval 0.95").output.contains("2.5%"));
}

#[test]
fn an_expression_may_use_labels_vectors_and_data() {
    let folder = Folder::new();
    let quantities = "--derive gap=attack[North]-attack[Hill] --derive net=attack-defence --json";
    let fit = folder
        .run(&format!(
            "sample teams.stan --data teams.csv --seed 1 --output draws.csv --derive n=N --derive back=reverse(attack) {quantities}"
        ))
        .json(0);
    let mean = |name: &str| fit["variables"][name]["mean"].as_f64().unwrap();
    assert_figures(
        &fit,
        1e-9,
        &[
            ("/variables/gap/mean", mean("attack[North]") - mean("attack[Hill]")),
            ("/variables/net[East]/mean", mean("attack[East]") - mean("defence[East]")),
            ("/variables/back[1]/mean", mean("attack[West]")),
            ("/variables/n/mean", folder.read("teams.csv").lines().count() as f64 - 1.0),
        ],
    );
    let saved = folder.run("summary draws.csv --json --derive again=attack[North]-attack[Hill]").json(0);
    assert_figures(&saved, 1e-12, &[("/variables/again/mean", mean("gap"))]);
}

#[test]
fn a_bad_expression_is_named() {
    let folder = Folder::new();
    for (options, message) in [
        ("--derive x=b>c", "the expression for `x` has `c`, which is neither"),
        ("--derive x=fmax(a)", "the expression for `x`, line 1"),
        ("--derive x=a+", "the expression for `x` is unfinished"),
        ("--derive x=a,b", "must have one value"),
        ("--derive a=b", "already has a variable called `a`"),
        ("--derive 2x=b", "`2x` can't name a variable"),
        ("--derive b>a", "NAME=EXPR"),
        ("--interval 95", "such as 0.95, not 95"),
    ] {
        ["sample", "grid"]
            .iter()
            .for_each(|command| folder.run(&format!("{command} {TEST} {options}")).fails(2, message));
    }
}
