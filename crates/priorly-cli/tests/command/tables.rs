//! Tables as data, and their labels.

use serde_json::Value;

use crate::{Folder, assert_figures};

/// Its mode is each group's mean of `y`, since its prior is too wide to matter.
const MEANS: &str = "data { int N, G; array[N] int<lower=1, upper=G> group; vector[N] y; }
    parameters { vector[G] mu; } model { mu ~ normal(50, 1000); y ~ normal(mu[group], 0.01); }";
const CLEAN: &str = "group,y\nÉire,1.5\n\"Korea, South\",-4\nÉire,2.5\n=1+1,1234.25\n";

fn folder() -> Folder {
    let folder = Folder::new();
    folder.write("m.stan", MEANS).write("clean.csv", CLEAN);
    folder
}

fn modes(folder: &Folder, options: &str) -> Vec<(String, f64)> {
    let result = folder.run(&format!("optimize m.stan --seed 1 --json {options}")).json(0);
    let mode =
        |(name, own): (&String, &Value)| (name.clone(), (own["mode"].as_f64().unwrap() * 1e4).round() / 1e4);
    result["variables"].as_object().unwrap().iter().map(mode).collect()
}

fn named<const N: usize>(expected: [(&str, f64); N]) -> Vec<(String, f64)> {
    expected.map(|(name, value)| (name.to_owned(), value)).into()
}

#[test]
fn a_table_gives_one_result_however_it_was_saved() {
    let (folder, expected) =
        (folder(), named([("mu[=1+1]", 1234.25), ("mu[\"Korea, South\"]", -4.0), ("mu[Éire]", 2.0)]));
    let utf16: Vec<u8> = format!("\u{feff}{CLEAN}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let windows: Vec<u8> = CLEAN.chars().map(|own| own as u8).collect();
    let texts = [
        CLEAN,
        "Y;Group\r\n1,5;Éire\r\n-4;Korea, South\r\n2,5;Éire\r\n1234,25;=1+1\r\n;\r\n",
        "Results by group\n\n group \t y\nÉire \t1,5\nKorea,  South\t−4\n\n Éire\t2,5\n=1+1\t1234,25",
        "\"\",\"group\",\"y\"\n\"1\",\"Éire\",1.5\n\"2\",\"Korea, South\",-4\n\"3\",\"Éire\",2.5\n\"4\",\"=1+1\",1234.25\n",
        "\"group\" \"y\"\n\"1\" \"Éire\" 1.5\n\"2\" \"Korea, South\" -4\n\"3\" \"Éire\" 2.5\n\"4\" \"=1+1\" 1234.25\n",
    ];
    for bytes in texts.map(|text| text.as_bytes().to_vec()).into_iter().chain([
        utf16,
        windows,
        include_bytes!("groups.parquet").to_vec(),
    ]) {
        assert_eq!(
            modes(folder.write("d", &bytes), "--data d"),
            expected,
            "{}",
            String::from_utf8_lossy(&bytes)
        );
    }
    folder
        .write("a.csv", "who,y\nÉire,1.5\n=1+1,1234.25")
        .write("b.csv", "y,who\n-4,\"Korea, South\"\n2.5,E\u{301}ire");
    assert_eq!(modes(&folder, "--data a.csv --data b.csv --column group=who"), expected);
}

#[test]
fn bad_tables_are_named_by_line_and_column() {
    let folder = folder();
    for (table, message) in [
        ("group,y\na,1\nb,\n", "d.csv, line 3: `y` is missing"),
        ("group,y\na,1\nb,NaN\n", "line 3: `y` is missing"),
        ("group,y\na,1\nNA,2\n", "line 3: `group` is missing"),
        ("group,y\n1,1\n2.7,2\n", "line 3: `group` is \"2.7\", but must be a whole number"),
        ("group,y\n1,1\n2,1\n3?,2\n", "line 4: `group` is \"3?\""),
        ("group,y\n1,1\n0,2\n", "`group[2]` is 0, but must be at least 1 (in `group` of d.csv)"),
        ("group;y\na;1.234\nb;2\n", "either thousands or decimals"),
        ("group,y\na,1,5\nb,2,5\n", "the number of values is 3, but the header has 2"),
        ("group,y\na,1\nTotal,1\n", "labelled \"Total\""),
        ("group,Yield (t)\na,1\n", "`--column y=COLUMN` takes it from one of: group, Yield (t)"),
        ("group,y,y\na,1,2\n", "two columns called `y`"),
        ("u,v\n1,2\n", "none of the columns that the model needs, which are: group, y"),
    ] {
        folder.write("d.csv", table).run("optimize m.stan --data d.csv").fails(2, message);
    }
    folder.run("optimize m.stan --data clean.csv --data clean.csv").fails(2, "would count its rows twice");
    folder.run("optimize m.stan --data clean.csv --column y=z").fails(2, "a column called `z`");
    assert_eq!(
        modes(folder.write("d.csv", "group,y\n2.0,5000000000\n1,3"), "--data d.csv")[0],
        ("mu[1]".to_owned(), 3.0)
    );
}

#[test]
fn a_table_about_the_groups_is_matched_by_its_labels() {
    let folder = Folder::new();
    folder
        .write(
            "m.stan",
            "data { int N, G, K; array[N] int<lower=1, upper=G> from, to; matrix[G, K] x; }
            parameters { vector[G] mu; } model { mu ~ normal(x * [1, 10]' + sum(from) - sum(to), 1); }",
        )
        .write("trips.csv", "from,to\nc,a\nc,c\n")
        .write("towns.csv", "b1,town,b2\n1,c,2\n3,a,4\n5,b,6\n")
        .write("x.json", r#"{"K": 2, "x": [[1, 2], [3, 4]]}"#);
    assert_eq!(
        modes(&folder, "--data trips.csv --data towns.csv --column x=b1,b2"),
        named([("mu[a]", 45.0), ("mu[b]", 67.0), ("mu[c]", 23.0)])
    );
    folder.run("optimize m.stan --data trips.csv --data x.json").fails(2, "doesn't say whose");
    folder
        .write("towns.csv", "b1,b2\n1,2\n3,4\n")
        .run("optimize m.stan --data trips.csv --data towns.csv --column x=b1,b2")
        .fails(2, "must name each one once");
}

#[test]
fn ordered_categories_need_their_order() {
    let folder = Folder::new();
    folder
        .write("m.stan", "data { int N, K; array[N] int<lower=1, upper=K> y; } parameters { ordered[K - 1] c; } model { y ~ ordered_logistic(0, c); }")
        .write("d.csv", "y\nlow\nmid\nhigh\nhigh\n");
    folder.run("optimize m.stan --data d.csv").fails(2, "--labels K=");
    assert_eq!(
        modes(&folder, "--data d.csv --labels K=low,mid,high"),
        named([("c[1]", -1.0986), ("c[2]", 0.0)])
    );
}

#[test]
fn predictions_keep_the_labels_of_the_fit() {
    let folder = folder();
    folder.write("old.csv", "group\nÉire\n=1+1\n").write("new.csv", "group\nAruba\nÉire\nAruba\n");
    for file in ["draws.csv", "draws.parquet"] {
        folder
            .run(&format!("sample m.stan --data clean.csv --seed 1 --output {file} --stan-csv out --json"))
            .json(0);
        let predict =
            |options: &str| folder.run(&format!("predict m.stan --from {file} --seed 1 --json {options}"));
        assert_figures(
            &predict("--data old.csv").json(0),
            1e-3,
            &[("/variables/y[1]/mean", 2.0), ("/variables/y[2]/mean", 1234.25)],
        );
        predict("--data new.csv")
            .fails(2, "new.csv, line 2: `group` is \"Aruba\", which is not among the labels of `G`");
        let grown = predict("--data new.csv --new-groups").json(0);
        assert_figures(&grown, 0.05, &[("/variables/y[1]/sd", 1000.0), ("/variables/y[2]/mean", 2.0)]);
        let shared = grown["variables"]["y[1]"]["mean"].as_f64().unwrap();
        assert_figures(&grown, 1e-4, &[("/variables/y[3]/mean", shared)]);
    }
    assert!(folder.read("out/m_1.csv").contains("energy__,mu.1,mu.2,mu.3\n"));
    assert!(
        !folder.read("draws.csv").replace("\",\"", ",").contains(",="),
        "no cell starts as a formula does"
    );
    assert_eq!(folder.run("summary draws.csv").output, folder.run("summary draws.parquet").output);

    folder.write(
        "m.stan",
        MEANS.replace(
            "mu ~ normal(50, 1000)",
            "mu ~ multi_normal(rep_vector(0, G), add_diag(rep_matrix(1, G, G), 1))",
        ),
    );
    folder
        .run("predict m.stan --from draws.csv --data new.csv --new-groups")
        .fails(2, "ties the groups of `mu` together");
}

#[test]
fn the_example_names_its_teams() {
    let fit = Folder::new().run("sample teams.stan --data teams.csv --seed 1 --json").json(0);
    let attack = |team: &str| fit["variables"][format!("attack[{team}]")]["mean"].as_f64().unwrap();
    assert!(attack("North") > attack("Hill") + 0.3);
}

#[test]
fn a_label_is_no_formula_where_semicolons_part_the_cells() {
    let folder = folder();
    folder.write("d.csv", folder.read("clean.csv").replace("=1+1", "a;=1+1"));
    let fit = folder.run("sample m.stan --data d.csv --seed 1 --output draws.csv --json").json(0);
    assert!(folder.read("draws.csv").contains("mu[a;'=1+1]") && !folder.read("draws.csv").contains(";="));
    let read = folder.run("summary draws.csv --json").json(0);
    assert_eq!(
        read["variables"]["mu[a;=1+1]"]["mean"].as_f64().unwrap(),
        fit["variables"]["mu[a;=1+1]"]["mean"]
    );
}
