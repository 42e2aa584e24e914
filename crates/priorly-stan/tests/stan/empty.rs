//! Every function, given containers with nothing in them, has a result or an error.

use std::panic::catch_unwind;

use priorly_stan::Data;

use crate::{assert_close, bind, model, outputs, some_point};

const UNKNOWNS: &str =
    "parameters { matrix[0, 0] z; matrix[0, 2] a; matrix[2, 0] b; vector[0] v; row_vector[0] r;
                        array[0] real e; array[0] vector[2] w; real x; }";
const ARGUMENTS: [&str; 10] = ["z", "b", "v", "e", "x", "0", "a", "r", "w", "[x, 1]'"];

/// The names on the page of functions, each with the endings that its row lists.
fn functions() -> Vec<String> {
    let row = |line: &str| {
        let (endings, names): (Vec<&str>, Vec<&str>) =
            line.split('`').skip(1).step_by(2).partition(|word| word.starts_with('_'));
        let endings = if endings.is_empty() { vec![""] } else { endings };
        Vec::from_iter(names.iter().flat_map(|name| endings.iter().map(move |own| format!("{name}{own}"))))
    };
    include_str!("../../../../docs/functions.md").lines().flat_map(row).collect()
}

/// Whether the call's types are right.
fn run(name: &str, arguments: &[&str]) -> bool {
    let has_bar = ["df", "mf"].iter().any(|ending| name.ends_with(ending));
    let call =
        format!("{name}({})", arguments.join(", ").replacen(", ", if has_bar { " | " } else { ", " }, 1));
    let uses = |own: &str| bind(&format!("{UNKNOWNS} {own}"), &Data::new());
    let Ok(printing) = uses(&format!("generated quantities {{ print({call}); }}")) else { return false };
    outputs(&printing, &some_point(&printing));
    if let Ok(model) = uses(&format!("model {{ target += x * sum(to_array_1d({{{call}}})); }}")) {
        let _ = model.density().at(&some_point(&model));
    }
    true
}

#[test]
fn no_function_panics() {
    let (mut panics, mut accepted) = (Vec::new(), 0);
    for (count, choices) in [(1, &ARGUMENTS[..]), (2, &ARGUMENTS), (3, &ARGUMENTS[..5])] {
        let longer = |own: &Vec<&'static str>| {
            Vec::from_iter(choices.iter().map(|&last| [&own[..], &[last]].concat()))
        };
        let lists = (0..count).fold(vec![vec![]], |lists, _| lists.iter().flat_map(longer).collect());
        for name in functions() {
            for arguments in &lists {
                match catch_unwind(|| run(&name, arguments)) {
                    Ok(is_accepted) => accepted += usize::from(is_accepted),
                    Err(_) => panics.push(format!("{name}({})", arguments.join(", "))),
                }
            }
        }
    }
    assert!(panics.is_empty() && accepted > 3000, "{accepted} {panics:?}");
}

#[test]
fn an_empty_matrix_has_a_determinant_of_one_and_no_singular_values() {
    let results = "real d = determinant(z), l = log_determinant(z), s = size(singular_values(b)), i = rows(inverse(z));";
    let model = model(&format!("{UNKNOWNS} generated quantities {{ {results} }}"));
    assert_close(&outputs(&model, &[0.0])[1..], &[1.0, 0.0, 0.0, 0.0], 0.0, "empty");
}
