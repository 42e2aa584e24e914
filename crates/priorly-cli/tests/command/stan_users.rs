//! CmdStan's files, and the settings that its users expect.

use crate::{Folder, WORLD_CUP};

const MATRIX: &str = "parameters { matrix[2, 3] z; } model { for (i in 1:2) for (j in 1:3) z[i, j] ~ normal(10 * i + j, 0.01); }";

#[test]
fn stan_csv_is_in_column_major_order_and_reads_back() {
    let folder = Folder::new();
    folder.write("matrix.stan", MATRIX);
    folder.run("sample matrix.stan --seed 1 --chains 9 --stan-csv out --json").json(0);
    let fit = folder.run("sample matrix.stan --seed 2 --stan-csv out --json").json(0);
    let text = folder.read("out/matrix_8.csv");
    let mut rows = text.lines().filter(|line| !line.starts_with('#'));
    assert!(rows.next().unwrap().ends_with("energy__,z.1.1,z.2.1,z.1.2,z.2.2,z.1.3,z.2.3"));
    assert!((rows.next().unwrap().split(',').nth(8).unwrap().parse::<f64>().unwrap() - 21.0).abs() < 0.1);
    assert!(
        text.contains("# id = 8\n")
            && text.contains("num_samples = 500\n")
            && !folder.path("out/matrix_9.csv").exists()
    );
    assert_eq!(folder.run("summary out --json").json(0)["variables"]["z[2,1]"], fit["variables"]["z[2,1]"]);
}

#[test]
fn saved_warm_up_is_left_out_and_errors_keep_their_lines() {
    let folder = Folder::new();
    let file = |last: &str| {
        format!("# save_warmup = true\nlp__,a.1\n0,99\n# Adaptation terminated\n# 1\n0,1\n0,{last}\n# \n")
    };
    folder.write("good.csv", file("3")).write("bad.csv", file("x"));
    assert_eq!(folder.run("summary good.csv --json").json(3)["variables"]["a[1]"]["mean"], 2.0);
    folder.run("summary bad.csv").fails(2, "line 7: `a[1]` is \"x\"");
}

#[test]
fn initial_values_choose_the_mode() {
    let folder = Folder::new();
    folder.write("modes.stan", "parameters { real<lower=0> a; real b; } model { b ~ std_normal(); target += log_mix(0.5, normal_lpdf(a | 1, 0.1), normal_lpdf(a | 500, 0.1)); }");
    let start = |json: &str| {
        folder.write("start.json", json).run("sample modes.stan --seed 1 --init start.json --json")
    };
    assert!(
        (start(r#"{"a": 499.9, "other": 1}"#).json(0)["variables"]["a"]["mean"].as_f64().unwrap() - 500.0)
            .abs()
            < 0.1
    );
    start(r#"{"a": -1}"#).fails(2, "`a` is -1, but must be at least 0 as an initial value");
    start(r#"{"a": 0}"#).fails(2, "the initial value of `a` is on a bound");
    start(r#"{"b": [1, 2]}"#).fails(2, "its initial value has size 2");
    start(r#"{"c": 1}"#).fails(2, "has none of the unknowns, which are: a, b");
}

#[test]
fn the_target_the_depth_and_thinning_are_obeyed() {
    let folder = Folder::new();
    let column = |options: &str, name: &str| -> Vec<f64> {
        folder.run(&format!("{WORLD_CUP} --chains 1 --output draws.csv {options}"));
        let text = folder.read("draws.csv");
        let position = text.lines().next().unwrap().split(',').position(|own| own == name).unwrap();
        text.lines().skip(1).map(|line| line.split(',').nth(position).unwrap().parse().unwrap()).collect()
    };
    let all = column("--draws 300 --target-accept 0.95", "rate");
    assert!(
        column("--draws 100 --target-accept 0.95 --thin 3", "rate").iter().eq(all.iter().skip(2).step_by(3))
    );
    assert!(column("--draws 300 --target-accept 0.99", "accept_stat__").iter().sum::<f64>() > 0.97 * 300.0);
    assert!(column("--draws 300 --max-depth 1", "n_leapfrog__").iter().all(|&steps| steps == 1.0));
    folder.run(&format!("{WORLD_CUP} --target-accept 1")).fails(2, "between 0 and 1, not 1");
}

#[test]
fn includes_and_tuples_go_in_and_come_back() {
    let folder = Folder::new();
    std::fs::create_dir(folder.path("parts")).unwrap();
    folder
        .write("parts/outer.stan", "#include inner.stan")
        .write("parts/inner.stan", "data { array[2] tuple(real, vector[2]) d; }")
        .write("m.stan", "#include outer.stan\nparameters { tuple(real, vector[2]) p; } model { p.1 ~ normal(d[2].1, 0.01); p.2 ~ normal(d[1].2, 0.01); }")
        .write("d.json", r#"{"d": [{"1": 1, "2": [2, 3]}, {"1": 4, "2": [5, 6]}]}"#)
        .write("short.json", r#"{"d": [{"1": 1, "2": [2, 3]}, {"1": 4}]}"#);
    let fit = folder
        .run("sample m.stan --include-paths parts --data d.json --seed 1 --stan-csv out --json")
        .json(0);
    assert!(folder.read("out/m_1.csv").contains("energy__,p:1,p:2.1,p:2.2\n"));
    let read = folder.run("summary out --json").json(0);
    for (name, mean) in [("p.1", 4.0), ("p.2[2]", 3.0)] {
        assert!((fit["variables"][name]["mean"].as_f64().unwrap() - mean).abs() < 1e-3);
        assert_eq!(fit["variables"][name]["median"], read["variables"][name]["median"]);
    }
    for (line, message) in [
        ("sample m.stan --data d.json", "m.stan, line 1: outer.stan is neither beside the model"),
        ("sample m.stan --include-paths parts --data short.json", "`d.2` is missing"),
    ] {
        let run = folder.run(line);
        assert!(run.code == 2 && run.errors.contains(message), "{}", run.errors);
    }
}

#[test]
fn prints_show_the_first_draws_and_a_fatal_error_ends_the_run() {
    let folder = Folder::new();
    let model = |more: &str| {
        format!(
            "parameters {{ real x; }} model {{ x ~ std_normal(); }} generated quantities {{ int k = 0; while (bernoulli_rng(0.5)) k += 1; {more} }}"
        )
    };
    folder
        .write("print.stan", model(r#"if (k > 3) print("k is ", k);"#))
        .write("stop.stan", model(r#"if (x > 2) fatal_error("x is ", x);"#));
    let [one, two] =
        [1, 2].map(|threads| folder.run(&format!("sample print.stan --seed 1 --threads {threads}")));
    assert_eq!(
        (one.errors.matches("print: k is ").count(), &one.errors, &one.output),
        (10, &two.errors, &two.output)
    );
    let stopped = folder.run("sample stop.stan --seed 1");
    assert!(
        stopped.code == 2 && stopped.errors.contains("line 1: fatal error: x is 2."),
        "{}",
        stopped.errors
    );
}
