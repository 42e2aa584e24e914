//! Runs that are killed, carried on and added to.

use std::process::Stdio;
use std::time::Duration;

use crate::{Folder, WORLD_CUP};

#[test]
fn a_killed_run_resumes_to_the_same_bytes() {
    let folder = Folder::new();
    let line = "sample teams.stan --data teams.csv --thin 150 --draws 200 --chains 4 --no-summary --json";
    let mut child =
        folder.command(&format!("{line} --output cut.csv")).stdout(Stdio::null()).spawn().unwrap();
    while !folder.path("cut.csv.checkpoint").exists() {
        assert!(child.try_wait().unwrap().is_none() || folder.path("cut.csv.checkpoint").exists());
        std::thread::sleep(Duration::from_millis(10));
    }
    child.kill().and_then(|()| child.wait()).unwrap();
    let resumed = folder.run(&format!("{line} --output cut.csv --resume --threads 1"));
    let seed = &resumed.json(resumed.code)["seed"];
    assert_eq!(folder.run(&format!("{line} --output whole.csv --seed {seed}")).output, resumed.output);
    assert!(
        folder.read("cut.csv") == folder.read("whole.csv")
            && !folder.path("cut.csv.checkpoint.draws").exists()
    );
}

#[test]
fn what_a_run_was_writing_when_it_was_killed_is_cleared_by_the_next() {
    let folder = Folder::new();
    let output = folder.path("draws.csv");
    let hidden = || {
        let names = std::fs::read_dir(folder.path("")).unwrap().map(|own| own.unwrap().file_name());
        Vec::from_iter(names.map(|own| own.into_string().unwrap()).filter(|own| own.starts_with(".priorly")))
    };
    let alive = priorly::files::DrawsFile::create(&output).unwrap();
    let name = hidden().remove(0);
    folder.run(&format!("{WORLD_CUP} --output draws.csv --json")).json(0);
    assert_eq!(hidden(), [name.as_str()]);
    drop(alive);
    folder.write(&name, "half a file").run(&format!("{WORLD_CUP} --output draws.csv --json")).json(0);
    assert!(hidden().is_empty());
}

#[test]
fn a_run_that_has_ended_can_be_added_to_but_not_changed() {
    let folder = Folder::new();
    let run = |options: &str| folder.run(&format!("{WORLD_CUP} --target-accept 0.99 --json {options}"));
    run("--output whole.csv --draws 700").json(0);
    assert!(run("--output grown.csv --draws 400 --resume").errors.contains("there is no checkpoint yet"));
    run("--output grown.csv --draws 700 --resume").json(0);
    assert!(folder.read("grown.csv") == folder.read("whole.csv"));
    std::fs::remove_file(folder.path("grown.csv")).unwrap();
    run("--output grown.csv --draws 700 --resume").json(0);

    for (options, message) in [
        ("--set minutes_left=3", "the data have changed"),
        ("--chains 4", "the number of chains was 8, but is 4 now"),
        ("--draws 100", "has 700 draws in each chain already"),
    ] {
        run(&format!("--output grown.csv --resume {options}")).fails(2, message);
    }
    let model = folder.read("world_cup.stan");
    folder.write("world_cup.stan", model.replace("1.3", "1.4"));
    run("--output grown.csv --resume").fails(2, "the model has changed");
    folder
        .write("world_cup.stan", model)
        .write("grown.csv.checkpoint", "priorly checkpoint 1\n12345678 and no more");
    run("--output grown.csv --resume").fails(2, "grown.csv.checkpoint is damaged");
    folder.write("grown.csv.checkpoint", "priorly checkpoint 99\n");
    run("--output grown.csv --resume").fails(2, "has format 99");
    assert!(folder.read("grown.csv") == folder.read("whole.csv"));
}

/// Never write these files again: a new format gets files of its own.
#[test]
fn a_checkpoint_of_the_first_format_still_opens() {
    let folder = Folder::new();
    folder.write("m.stan", "parameters { vector[2] x; } model { x ~ normal(3, 1); }");
    folder
        .write("d.csv", include_bytes!("format_1.csv"))
        .write("d.csv.checkpoint", include_bytes!("format_1.csv.checkpoint"));
    let fit = folder.run("sample m.stan --draws 400 --output d.csv --resume --json").json(0);
    crate::assert_figures(&fit, 0.03, &[("/variables/x[1]/mean", 3.0), ("/seed", 7.0)]);
    let grown = folder.read("d.csv");
    assert!(include_str!("format_1.csv").lines().all(|line| grown.contains(line)));
}
