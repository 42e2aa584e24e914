//! `sample --by`.

use std::fmt::Write;

use crate::Folder;

const MODEL: &str =
    "data { int N; vector<lower=-50>[N] y; } parameters { real mu; } model { y ~ normal(mu, 1); }";

fn folder(table: &str) -> Folder {
    let folder = Folder::new();
    folder.write("m.stan", MODEL).write("d.csv", table);
    folder
}

#[test]
fn each_group_has_its_own_posterior_whatever_the_others_are() {
    let mut table = "Shop,y\n".to_owned();
    (0..80).for_each(|row| writeln!(table, "s{},{}", row % 20, row).unwrap());
    let folder = folder(&table);
    let all = folder.run("sample m.stan --data d.csv --by shop --seed 1 --json --report r.html").json(0);
    for group in 0..20 {
        let figure =
            |name: &str| all["groups"][format!("s{group}")]["variables"]["mu"][name].as_f64().unwrap();
        assert!(
            (figure("mean") - f64::from(30 + group)).abs() < 4.0 * figure("mcse_mean")
                && (figure("sd") - 0.5).abs() < 0.03
        );
    }
    folder.write("d.csv", "y;shop\n1,5;other\n7;s7\n27;s7\n47;s7\n67;s7\n");
    let few = folder.run("sample m.stan --data d.csv --by shop --seed 1 --json --threads 1").json(0);
    assert_eq!(few["groups"]["s7"], all["groups"]["s7"]);
}

#[test]
fn a_group_that_fails_is_named_and_the_rest_finish() {
    let folder = folder("shop,y\n=1+1,1\nblank,\nlow,-99\n=1+1,3\n");
    let run = folder.run("sample m.stan --data d.csv --by shop --seed 1 --output out.csv");
    run.fails(3, "blank: d.csv, line 3: `y` is missing");
    run.fails(3, "low: m.stan, line 1: `y[1]` is -99");
    assert!(run.output.contains("3 groups, seed 1: 1 pass the checks, 0 can't be trusted, and 2 failed"));
    let table = folder.read("out.csv");
    assert!(table.contains("\n'=1+1,mu,") && table.contains("\nblank,,,,,,,,,,,false,"), "{table}");

    folder.run("sample m.stan --data d.csv --by shops").fails(2, "did you mean `shop`");
    folder.run("sample m.stan --data d.csv --by shop --derive x=nu").fails(2, "no group could be fitted");
    folder
        .write("d.csv", "shop,y\na,1\n,2\n")
        .run("sample m.stan --data d.csv --by shop")
        .fails(2, "line 3: `shop` is missing");
}
