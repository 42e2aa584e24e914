//! Files as people save them.

use crate::{Folder, WORLD_CUP};

#[test]
fn models_and_data_in_any_usual_encoding_give_the_same_result() {
    let folder = Folder::new();
    let clean = folder.run(WORLD_CUP).output;
    let savings: [fn(&str) -> Vec<u8>; 3] = [
        |text| format!("\u{feff}{}", text.replace('\n', "\r\n")).into_bytes(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| text.replace("Germany", "Alemanha \u{e9}").chars().map(|letter| letter as u8).collect(),
    ];
    let originals = ["world_cup.stan", "world_cup.json"].map(|name| (name, folder.read(name)));
    for save in savings {
        for (name, text) in &originals {
            folder.write(name, save(text));
        }
        assert_eq!(folder.run(WORLD_CUP).output, clean);
    }
    folder.write("world_cup.json", r#"{"note": "NaN \" Inf", "teams": ["a", {}], "N": [2.0], "minutes_between": [1.1e1, 12], "minutes_left": 1}"#);
    assert_eq!(folder.run(&format!("{WORLD_CUP} --set minutes_left=67")).output, clean);
}

#[test]
fn bad_data_are_named_by_file_and_row() {
    let folder = Folder::new();
    let cases = [
        ("[11, null]", "`minutes_between[2]` is missing or NaN (in world_cup.json)"),
        ("[11, NaN]", "`minutes_between[2]` is missing or NaN"),
        ("[\"NA\", 12]", "`minutes_between[1]` is missing or NaN"),
        ("[11, -Infinity]", "`minutes_between[2]` is -inf, but must be at least 0"),
        ("[11, \"12\"]", "`minutes_between[2]` is the text \"12\""),
        ("[[11], [12, 13]]", "`minutes_between[2]` has 2 elements, but those before it have 1"),
        ("[11, [12]]", "`minutes_between[2]` is a list"),
        ("[11, 12, 13]", "declared with size 2, but has size 3"),
        ("[11, 12", "line 1 column"),
    ];
    for (values, message) in cases {
        folder
            .write(
                "world_cup.json",
                format!(r#"{{"N": 2, "minutes_left": 67, "minutes_between": {values}}}"#),
            )
            .run(WORLD_CUP)
            .fails(2, message);
    }
    folder.write("world_cup.json", "N,minutes\n2,11\n").run(WORLD_CUP).fails(2, "is not Stan's JSON");
}

#[test]
fn draws_that_were_sorted_split_or_damaged() {
    let folder = Folder::new();
    let expected = folder.run(&format!("{WORLD_CUP} --json --output draws.csv")).json(0)["variables"].clone();
    let text = folder.read("draws.csv");
    let (header, rows) = text.split_once('\n').unwrap();
    let table = |rows: Vec<&str>| format!("{header}\r\n\r\n{}", rows.join("\r\n"));
    let rows: Vec<&str> = rows.lines().collect();

    folder.write("reversed.csv", table(rows.iter().copied().rev().collect()));
    folder.write("a.csv", table(rows[..1000].to_vec())).write("b.csv", table(rows[1000..].to_vec()));
    let european = format!(
        "My fit;;\n{}\n{}",
        header.replace(',', ";"),
        rows.join("\n").replace(',', ";").replace('.', ",")
    );
    folder.write("european.csv", european).write("tabs.txt", text.replace(',', "\t"));
    for files in ["reversed.csv", "a.csv b.csv", "european.csv", "tabs.txt"] {
        assert_eq!(folder.run(&format!("summary {files} --json")).json(0)["variables"], expected);
    }
    folder.run("summary a.csv a.csv").fails(2, "repeats an earlier chain");
    folder
        .write("short.csv", table(rows[..3990].to_vec()))
        .run("summary short.csv")
        .fails(2, "chain 8 has 490 draws");
    folder
        .write("cut.csv", ".chain,x,y\n1,2,3\n1,2")
        .run("summary cut.csv")
        .fails(2, "cut.csv, line 3: the number of values is 2");
    folder
        .write("gap.csv", ".chain,x,y\n1,,3\n")
        .run("summary gap.csv")
        .fails(2, "gap.csv, line 2: `x` is missing");
}

#[test]
fn remarks_beside_draws_are_passed_over_and_a_table_needs_rows() {
    let folder = Folder::new();
    folder.run(&format!("{WORLD_CUP} --output draws.csv"));
    let rows = folder.read("draws.csv").replacen("divergent__", "DIVERGENT__", 1).replace('\n', ",checked\n");
    assert_eq!(
        folder.write("noted.csv", rows).run("summary noted.csv --json").json(0),
        folder.run("summary draws.csv --json").json(0)
    );
    folder
        .write("none.csv", "discount,sales\n")
        .run("sample sales.stan --data none.csv")
        .fails(2, "none.csv has no rows");
}
