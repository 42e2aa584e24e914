//! `tail`.

use super::{Folder, assert_figures};

const QUICK: &str = "--family power_law --bootstrap 0 --json";

/// Evenly spread quantiles of a power law with α = 2.5, one to a line.
fn quantiles(count: u32) -> String {
    (0..count)
        .map(|rank| format!("{}\n", ((f64::from(rank) + 0.5) / f64::from(count)).powf(-1.0 / 1.5)))
        .collect()
}

#[test]
fn the_stars_in_json_and_in_words() {
    let line = "tail github_stars.csv --at-least --family power_law,lognormal --exceed 72000 --seed 1";
    let (result, text) =
        (Folder::new().run(&format!("{line} --json")).json(0), Folder::new().run(line).output);
    let exact = [
        ("/xmin", 1024.0),
        ("/n_tail", 872.0),
        ("/set_aside/not_positive", 1033762.0),
        ("/families/power_law/alpha/mean", 2.6716452076),
        ("/families/power_law/beta/mean", -1.6716452076),
        ("/families/power_law/alpha/sd", 0.0598293628),
        ("/families/power_law/log_evidence", -792.857374),
        ("/families/lognormal/fits_from", 256.0),
        ("/lower/0/families/lognormal/mu/mle", 3.8338929),
        ("/lower/0/families/lognormal/sigma/mle", 1.6093762),
    ];
    assert_figures(&result, 1e-6, &exact);
    assert_figures(
        &result,
        1e-2,
        &[("/exceed/any/high", 0.513), ("/lower/0/families/lognormal/exceed/at_mle/any", 0.076)],
    );
    let interval = &result["families"]["power_law"]["alpha"]["with_xmin"];
    assert!(interval["q5"].as_f64() < Some(2.67) && interval["q95"].as_f64() > Some(2.67 + 1.645 * 0.06));
    assert!(result["verdict"].as_str().unwrap().starts_with("A lognormal fits from 256 up"));
    assert!(text.contains("reaches 72000 is between 0.08") && text.contains("1024 *"), "{text}");
    assert!(text.trim_end().ends_with("α = 2.67 ± 0.06 (β = -1.67)."), "{text}");
}

#[test]
fn a_seed_fixes_the_result_whatever_the_threads() {
    let folder = Folder::new();
    folder.write(
        "sizes.txt",
        quantiles(150) + &"0.3\n0.5\n0.6\n".repeat(20) + "1.21\n1.22\n1.23\n1.24\n1.25\n1.26\n",
    );
    for data in ["sizes.txt", "github_forks.csv --at-least"] {
        let run = |options: &str| {
            let line = format!("tail {data} --family power_law,exponential --bootstrap 200 --json {options}");
            folder.run(&line).json(0)["families"].clone()
        };
        assert_eq!(run("--seed 1 --threads 1"), run("--seed 1 --threads 3"));
        assert_ne!(run("--seed 1"), run("--seed 2"));
    }
}

#[test]
fn values_give_one_answer_however_they_were_saved() {
    let savings = [
        ("1.5\n3\n0\n6\n3\n", ""),
        ("\u{feff}size\r\n1.5\r\n3\r\n\r\n0\r\n6\r\n3", ""),
        ("# Sizes in 2013\n\n\"\",\"x\"\n\"1\",1.5\n\"2\",3\n\"3\",0\n\"4\",6e0\n\"5\",3\n", ""),
        ("Survey;2013\nname; Size \nA;1,5\nB;3\nC;0\nD;6\nE;3,0\n", " --column size"),
        ("name,size,remarks\nA,1.5,new; see B\nB,3,checked\nC,0,\nD,6,\nE,3,\n", ""),
        ("size\tcount\n3\t2\n0\t1\n1.5\t1\n6\t1\n8\t0\n", " --frequencies"),
        ("  count  size\n      2     3\n      1     0\n      1   1.5\n      1     6\n", " --frequencies"),
        ("id,n,size\n1,2,3\n2,1,0\n3,1,1.5\n4,1,6\n", " --frequencies --column size --column n"),
    ];
    for (text, options) in savings {
        let result = Folder::new()
            .write("sizes.csv", text)
            .run(&format!("tail sizes.csv --xmin 1.5 {QUICK}{options}"))
            .json(0);
        let expected = [
            ("/n", 5.0),
            ("/set_aside/not_positive", 1.0),
            ("/families/power_law/alpha/mle", 1.0 + 1.0 / 2f64.ln()),
        ];
        assert_figures(&result, 1e-9, &expected);
    }
}

#[test]
fn bins_and_nested_counts_give_one_answer() {
    // Each bin holds half of what is left, so α is 2.
    for (text, layout) in
        [("1,64\n2,32\n4,16\n8,8\n16,8\n", "bins"), ("x;y\n16;8\n8;16\n4;32\n2;64\n1;128\n", "at-least")]
    {
        let result =
            Folder::new().write("sizes.csv", text).run(&format!("tail sizes.csv --{layout} {QUICK}")).json(0);
        assert_figures(
            &result,
            1e-9,
            &[("/xmin", 1.0), ("/n_tail", 128.0), ("/families/power_law/alpha/mle", 2.0)],
        );
        assert_eq!(result["conclusion"], "power_law");
    }
}

#[test]
fn the_chance_for_one_item_counts_those_outside_the_tail() {
    let folder = Folder::new();
    folder.write("sizes.txt", "1\n2\n4\n8\n0\n0\n0.5\n0.5\n");
    // Under its gamma posterior, E[100^−(α − 1)] has a closed form; and half of the items are in the tail.
    let rate = 1.0 + 6.0 * 2f64.ln();
    let result = folder.run(&format!("tail sizes.txt --xmin 1 --exceed 100 {QUICK}")).json(0);
    assert_figures(&result, 1e-5, &[("/exceed/one/low", 0.5 * (rate / (rate + 100f64.ln())).powi(5))]);
    assert!(result["verdict"].as_str().unwrap().contains("too few values to tell"));
    assert!(folder.run(&format!("tail sizes.txt --xmin 2 --exceed 1 {QUICK}")).errors.contains("below xmin"));
}

#[test]
fn bad_input_is_named() {
    let cases = [
        ("", "", "sizes.csv holds no numbers"),
        ("size\n1\nNA\n", "", "sizes.csv, line 3: `size` is missing"),
        ("NA\n1\n2\n", "", "line 1: `column 1` is missing"),
        ("1\n2\nmany\n", "", "line 3: `column 1` is \"many\", but must be a number"),
        ("1\ninf\n", "", "line 2: `column 1` is \"inf\", but must be a finite number"),
        ("size\n1\n\"1,200\"\n", "", "is \"1,200\", but must be a number with no marks"),
        ("size\n#DIV/0!\n1\n2\n", "", "line 2: `size` is \"#DIV/0!\""),
        ("a;size\nx;1.200\n", " --column size", "either thousands or decimals"),
        ("name,size\na,about 4\nb,1\nc,2\n", "", "line 2: `size` is \"about 4\""),
        ("1 200\n1\n2\n", "", "line 1: `column 1` is \"1 200\""),
        ("0\n-2\n", "", "no item is above 0"),
        ("5\n5\n", "", "too few values to tell: none is above 5"),
        ("1,5\n2,3\n", "", "or say that they are frequencies"),
        ("size,year\n1,5\n", " --column sise", "did you mean `size`?"),
        ("1\n2\n", " --bins", "has 1 column of numbers, but needs 2"),
        ("1,5\n2,2.5\n", " --frequencies", "line 2: `column 2` is \"2.5\", but must be a whole number"),
        ("1,5\n2,3\nTotal,8\n", " --bins", "line 3: this row is labelled \"Total\""),
        ("1,5\n1,3\n", " --bins", "there are two rows for 1"),
        ("1,5\n2,7\n", " --at-least", "7 items reach 2 but only 5 reach 1"),
        ("threshold,at_least\n1,5\n2,3\n", " --bins", "say that it holds \"at least\" counts"),
        ("1,5\n4,3\n8,1\n", " --bins --xmin 3", "xmin is 3, but must be the edge of a bin, such as 1 or 4"),
        ("1\n2\n", " --xmin -1", "xmin is -1, but must be a finite number above 0"),
        ("1\n2\n", " --xmin 2 --xmax 1", "xmax is 1, but must be above 2"),
        ("1\n2\n", " --xmax 5 --exceed 6", "the size to exceed is 6, but must be at most xmax"),
        ("1.5\n2\n", " --family yule_simon", "is for whole numbers"),
        ("1\n2\n", " --family lognromal", "did you mean `lognormal`?"),
        ("1\n2\n", " --bins --at-least", "cannot be used with"),
    ];
    for (text, options, message) in cases {
        Folder::new().write("sizes.csv", text).run(&format!("tail sizes.csv{options}")).fails(2, message);
    }
}
