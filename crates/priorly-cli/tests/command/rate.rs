use crate::{Folder, assert_figures};

const GERMANY: &str = "rate --events 11,23 --now 23 --period 90 --prior 1.3,1";
const LEARNING: &str = "rate --now 23 --period 90 --json --history past.csv";

#[test]
fn the_world_cup_s_exact_answers() {
    let result = Folder::new().run(&format!("{GERMANY} --versus '' --json")).json(0);
    assert_figures(
        &result,
        1e-12,
        &[
            ("/posterior/shape", 3.3),
            ("/posterior/rate", 113.0 / 90.0),
            ("/rate/mean", 2.6283185840707963),
            ("/rate/sd", 1.4468417621350844),
            ("/remaining/mean", 1.9566371681415928),
            ("/plug_in/mean", 1.9566371681415928),
        ],
    );
    for (forecast, exact) in [("remaining", 0.08843077987935449), ("plug_in", 0.0488254818063817)] {
        let five_or_more: f64 =
            result[forecast]["pmf"].as_array().unwrap()[5..].iter().map(|mass| mass.as_f64().unwrap()).sum();
        assert!((five_or_more - exact).abs() < 1e-14, "{five_or_more}");
    }
    for (outcome, rounded) in [("win", 0.930254), ("draw", 0.041797), ("lose", 0.027950)] {
        assert!(
            (result["outcome"][outcome].as_f64().unwrap() - rounded).abs() < 5e-7,
            "{}",
            result["outcome"]
        );
    }
}

#[test]
fn the_table_shows_both_forecasts() {
    let output = Folder::new().run(GERMANY).output;
    let row = output
        .lines()
        .map(|line| line.split_whitespace().collect::<Vec<_>>())
        .find(|cells| cells.first() == Some(&"5"))
        .unwrap();
    assert_eq!((row[2], row[4]), ("0.088", "0.049"));
}

#[test]
fn quiet_time_counts_and_a_posterior_serves_as_the_next_prior() {
    let folder = Folder::new();
    let first = folder.run("rate --events 5,5,1 --now 30 --period 10 --horizon 0 --prior 2,1 --json").json(0);
    assert_eq!(
        (first["posterior"].to_string(), first["remaining"]["pmf"].to_string()),
        (r#"{"shape":5.0,"rate":4.0}"#.to_owned(), "[1.0]".to_owned())
    );
    let later = folder.run("rate --count 4000 --now 20 --period 10 --horizon 50 --prior 5,4 --json").json(0);
    assert_figures(&later, 1e-10, &[("/remaining/mean", 5.0 * 4005.0 / 6.0)]);
    let over = folder.run("rate --events 11 --versus 3 --now 90 --period 90 --prior 1.3,1 --json").json(0);
    assert_eq!(over["outcome"]["draw"], 1.0);
}

#[test]
fn a_history_gives_its_maximum_likelihood_prior_however_it_was_saved() {
    let folder = Folder::new();
    // The root of the likelihood equation for these ten counts, by mpmath.
    let expected = [("/prior/shape", 0.9654062258912313), ("/prior/rate", 0.9654062258912313 / 2.9)];
    let savings = [
        "home,away\n0,7\n1,0\n2,9\n0,3\n5,2\n",
        "Season one\r\n\r\nteam; Home ;AWAY\r\nA;0;7,0\r\nB;1;0\r\n;;\r\nC;2;9\r\nD;0;3\r\nE;5;2",
    ];
    for text in savings {
        assert_figures(
            &folder.write("past.csv", text).run(&format!("{LEARNING} --column home --column away")).json(0),
            1e-9,
            &expected,
        );
    }
    for text in ["goals\n0\n7\n1\n0\n2\n9\n0\n3\n5\n2\n", "0\n7\n1\n0\n2\n9\n0\n3\n5\n2\n"] {
        assert_figures(&folder.write("past.csv", text).run(LEARNING).json(0), 1e-9, &expected);
    }
}

#[test]
fn a_history_with_no_extra_spread_has_its_shape_capped() {
    let folder = Folder::new();
    for (text, total, periods) in [("n\n2\n1\n2\n3\n", 8.0, 4.0), ("n\n4\n", 4.0, 1.0)] {
        let run = folder.write("past.csv", text).run(LEARNING);
        assert_figures(
            &run.json(0),
            1e-14,
            &[("/prior/shape", total + 0.5), ("/prior/rate", (total + 0.5) * periods / total)],
        );
        assert!(run.errors.contains("capped"));
    }
}

#[test]
fn bad_input_is_named() {
    let folder = Folder::new();
    let options = [
        (
            "--events 11,24 --now 23 --period 90 --prior 1,1",
            "the time of event 2 is 24, but must be from 0 to the present time, 23",
        ),
        ("--versus -1 --now 23 --period 90 --prior 1,1", "opponent's event 1 is -1"),
        ("--events 11,x --now 23 --period 90 --prior 1,1", "\"x\" is not a number"),
        ("--now 23 --period 90 --prior 0,1", "the prior's shape is 0"),
        ("--now 23 --period 90 --prior 1,-2", "the prior's rate is -2"),
        ("--now 23 --period 90 --prior 1.3", "a shape and a rate"),
        ("--now 23 --period 0 --prior 1,1", "the period is 0"),
        ("--now 100 --period 90 --prior 1,1", "unless there is a horizon"),
        ("--now 1 --period 1 --horizon 1e12 --prior 1,1", "use a shorter horizon"),
        ("--now 23 --period 90", "--prior"),
    ];
    options.iter().for_each(|(options, message)| folder.run(&format!("rate {options}")).fails(2, message));
    let histories = [
        ("day,goals\n1,0\n2,0\n", "all 0"),
        ("day,goals\n1,3\n2,\n", "past.csv, line 3: `goals` is missing"),
        ("day,goals\n1,2.7\n", "line 2: `goals` is \"2.7\", but must be a whole number"),
        ("day;goals\n1;1.000\n", "either thousands or decimals"),
        ("day,goals\n1,3\nTotal,3\n", "line 3: this row is labelled \"Total\""),
        ("day,gaols\n1,3\n", "did you mean `gaols`?"),
        ("goals,goals\n1,3\n", "two columns called `goals`"),
    ];
    histories.iter().for_each(|(text, message)| {
        folder.write("past.csv", text).run(&format!("{LEARNING} --column goals")).fails(2, message)
    });
}
