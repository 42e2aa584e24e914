use crate::{Folder, WORLD_CUP};

#[test]
fn the_examples_give_their_exact_answers() {
    let folder = Folder::new();
    let stars = "sample star_bins.stan --data star_bins.json --seed 1";
    let cases = [
        (WORLD_CUP, "rate", 2.6283185840707963),
        (WORLD_CUP, "five_or_more", 0.0884307798793545),
        (WORLD_CUP, "more_goals", 1.9566371681415928),
        (stars, "rho", 1.6003319203),
    ];
    for (command, name, exact) in cases {
        let result = folder.run(&format!("{command} --json")).json(0);
        let [mean, error] = ["mean", "mcse_mean"].map(|key| result["variables"][name][key].as_f64().unwrap());
        assert!((mean - exact).abs() < 4.0 * error && error < 0.05 * exact, "{name} is {mean} ± {error}");
    }
}

#[test]
fn the_table_is_plain_text_and_the_seed_is_reported() {
    let folder = Folder::new();
    let run = folder.run("sample world_cup.stan --data world_cup.json");
    let lines: Vec<Vec<&str>> = run.output.lines().map(|line| line.split_whitespace().collect()).collect();
    assert_eq!(
        lines[0],
        [
            "variable",
            "mean",
            "mcse",
            "sd",
            "5%",
            "median",
            "95%",
            "ess_bulk",
            "ess_tail",
            "rhat",
            "histogram"
        ]
    );
    assert!(lines[1][0] == "rate" && !run.output.contains('\x1b') && !run.errors.contains('\x1b'));
    let seed = run.output.split("seed ").nth(1).unwrap().split(',').next().unwrap();
    assert_eq!(
        folder.run(&format!("sample world_cup.stan --data world_cup.json --seed {seed}")).output,
        run.output
    );
}

#[test]
fn threads_change_no_byte() {
    let folder = Folder::new();
    folder.write(
        "mixed.stan",
        "transformed data { matrix[300, 3] X; array[300] int g; for (i in 1:300) { g[i] = i % 7 + 1; for (j in 1:3) X[i, j] = normal_rng(1, 1); } }
         parameters { vector[3] b; vector[7] u; real<lower=0, upper=1> memory; cholesky_factor_corr[2] L; }
         model {
           vector[300] level = X * b + u[g];
           for (t in 2:300) level[t] += memory * tanh(level[t - 1]);
           sin(X[:, 1]) ~ student_t(5, level, 1); b ~ std_normal(); u ~ std_normal(); u[1:2] ~ multi_normal_cholesky([0, 0]', L);
         }
         generated quantities { array[7] real again = normal_rng(u, 1); }",
    );
    let results = [1, 2, 3, 8, 16].map(|threads| {
        let run = folder.run(&format!("sample mixed.stan --seed 5 --draws 150 --warmup 100 --json --threads {threads} --output draws.csv"));
        (run.output, folder.read("draws.csv"))
    });
    assert!(results[0].1.lines().count() == 1201 && results.iter().all(|result| *result == results[0]));
}

#[test]
fn saved_draws_reload_bit_for_bit() {
    let folder = Folder::new();
    folder.write("m.stan", "parameters { matrix[1, 2] z; } model { z[1] ~ normal(0, 1e-30); } generated quantities { real big = z[1, 1] * 1e300, c = 2; }");
    let sampled = folder.run("sample m.stan --seed 1 --json --output draws.csv").json(0);
    let header = ".chain,.iteration,lp__,accept_stat__,stepsize__,treedepth__,n_leapfrog__,divergent__,energy__,\"z[1,1]\",\"z[1,2]\",big,c\n1,1,";
    assert!(folder.read("draws.csv").starts_with(header));
    let reloaded = folder.run("summary draws.csv --json").json(0);
    assert_eq!((&sampled["variables"], &sampled["e_bfmi"]), (&reloaded["variables"], &reloaded["e_bfmi"]));
    assert_eq!(reloaded["variables"]["c"]["undefined"], "every draw is the same");
}

#[test]
fn an_untrusted_fit_writes_its_results_and_exits_3_even_without_a_summary() {
    let folder = Folder::new();
    let run = folder.run(&format!("{WORLD_CUP} --draws 20 --no-summary --output draws.csv"));
    run.fails(3, "fewer than 400 effective draws of rate");
    assert!(!run.output.contains("rate") && folder.read("draws.csv").lines().count() == 161);
    folder.run("summary draws.csv").fails(3, "fewer than 400 effective draws of");
}

#[test]
fn a_restart_discards_the_earlier_draws_from_the_file() {
    let folder = Folder::new();
    folder.write("wall.stan", "parameters { real x; } model { x ~ exponential(1); }");
    let result = folder.run("sample wall.stan --seed 1 --draws 300 --json --output draws.csv").json(3);
    assert!(result["warnings"].to_string().contains("restarted"));
    assert_eq!(folder.run("summary draws.csv --json").json(3)["variables"], result["variables"]);
}

#[cfg(unix)]
#[test]
fn a_pipe_gets_only_the_draws_that_are_kept() {
    let folder = Folder::new();
    folder.write("wall.stan", "parameters { real x; } model { x ~ exponential(1); }");
    let run = folder.run("sample wall.stan --seed 1 --draws 300 --no-summary --output /dev/stdout");
    run.fails(3, "restarted");
    assert_eq!(run.output.lines().filter(|line| line.starts_with("1,")).count(), 300);
}

#[test]
fn bad_options_exit_2() {
    let folder = Folder::new();
    let cases = [
        ("--chians 4", "'--chains'"),
        ("--chains 0", "chains, not 0"),
        ("--draws 0", "draws can't be 0"),
        ("--draws 99999999999", "past the limit"),
        ("--set minutes_lft=3", "did you mean `minutes_left`?"),
        ("--set minutes_left=-3", "`minutes_left` is -3, but must be at least 0 (in --set)"),
        ("--set N", "NAME=VALUE"),
        ("--data absent.json", "can't read absent.json"),
        ("--data world_cup.json", "`N` is given twice"),
        ("--output absent/draws.csv", "can't write absent/draws.csv"),
        ("--output world_cup.json", "which is an input"),
    ];
    cases
        .iter()
        .for_each(|(options, message)| folder.run(&format!("{WORLD_CUP} {options}")).fails(2, message));
}

#[test]
fn a_failed_start_names_its_line_and_leaves_an_earlier_file_alone() {
    let folder = Folder::new();
    folder
        .write("draws.csv", "precious")
        .write("m.stan", "parameters { real<lower=0> s; }\nmodel { 1 ~ normal(0, -s); }");
    folder
        .run("sample m.stan --seed 1 --output draws.csv")
        .fails(2, "m.stan, line 2: no starting point was found in 200 tries; at the first, `-s` is -");
    assert_eq!(folder.read("draws.csv"), "precious");
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_exits_1() {
    let folder = Folder::new();
    let done =
        folder.command(WORLD_CUP).stdout(std::fs::File::create("/dev/full").unwrap()).output().unwrap();
    assert!(
        done.status.code() == Some(1)
            && String::from_utf8_lossy(&done.stderr).contains("can't write the result")
    );
    folder.run(&format!("{WORLD_CUP} --output /dev/full")).fails(1, "can't write /dev/full");
}

#[cfg(unix)]
#[test]
fn ctrl_c_leaves_readable_draws_beside_an_earlier_file() {
    use std::process::{Command, Stdio};

    let folder = Folder::new();
    folder.write("draws.csv", "precious");
    let mut command = folder.command(&format!("{WORLD_CUP} --draws 5000000 --output draws.csv"));
    let mut child = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    let has_draws = || {
        std::fs::read_dir(folder.path("."))
            .unwrap()
            .any(|entry| entry.unwrap().metadata().unwrap().len() > 100_000)
    };
    while !has_draws() && child.try_wait().unwrap().is_none() {
        std::thread::sleep(std::time::Duration::from_millis(5));
    }
    Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap();
    assert_eq!(child.wait().unwrap().code(), Some(130));
    assert_eq!(folder.read("draws.csv"), "precious");
    assert_eq!(folder.run("summary draws.interrupted.csv --json").json(0)["chains"], 8);
}
