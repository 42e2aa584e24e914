use crate::Folder;

const COMMAND: &str = "log-prob world_cup.stan --data world_cup.json --at point.json";

#[test]
fn the_density_has_every_constant_and_the_jacobian() {
    let result = Folder::new().write("point.json", "[0.5]").run(&format!("{COMMAND} --json")).json(0);
    // Gamma(3.3, 113 / 90) in the logarithm of the rate, unnormalised but for the prior's ln Γ(1.3).
    let (rate, log_gamma) = (0.5f64.exp(), -0.10817480950786047);
    assert!(
        (result["log_density"].as_f64().unwrap() - (3.3 * 0.5 - 113.0 / 90.0 * rate - log_gamma)).abs()
            < 1e-14
    );
    assert!((result["gradient"][0].as_f64().unwrap() - (3.3 - 113.0 / 90.0 * rate)).abs() < 1e-14);
}

#[test]
fn a_bad_point_is_named() {
    let folder = Folder::new();
    folder
        .write("point.json", "[0.5, 1]")
        .run(COMMAND)
        .fails(2, "point.json has size 2, but the model has 1");
    folder.write("point.json", "[NaN]").run(COMMAND).fails(2, "number 1 is NaN");
    folder.write("point.json", "[800]").run(COMMAND).fails(3, "world_cup.stan, line ");
}
