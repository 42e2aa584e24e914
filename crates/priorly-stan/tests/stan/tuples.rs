//! Tuples, included files and Jacobian adjustments, against models that do without them.

use priorly_model::{Error, Source};
use priorly_stan::{Data, StanProgram};

use crate::{assert_close, assert_same, bind, model, outputs};

#[test]
fn tuples_are_their_parts() {
    assert_same(
        "functions {
           tuple(real, vector) split(vector v) { if (v[1] > 0) return (v[1], v[2:]); return (-v[1], 2 * v[2:]); }
           real pair_lpdf(tuple(real, real) y, tuple(real, int) by) { return normal_lpdf(y.1 | y.2, by.1 * by.2); }
         }
         parameters { tuple(real<lower=0>, tuple(vector[3], real)) p; array[8] tuple(real, real<upper=1>) a; }
         model {
           real first; vector[2] rest;
           (first, rest) = split(p.2.1);
           rest ~ normal(first, p.1);
           target += split(-p.2.1).2[1];
           array[8] tuple(real, real) b;
           for (i in 1:8) b[i] = (a[i].2, a[i].1);
           b[2].1 = p.2.2;
           for (own in b) own ~ pair((p.1, 2));
           target += size(a) * reverse(append_array({(1, 2.0)}, {(3, first)}))[1].2;
         }",
        "parameters { real<lower=0> s; vector[3] v; real r; vector[8] x; vector<upper=1>[8] y; }
         model {
           (v[1] > 0 ? 1 : 2) * v[2:] ~ normal(abs(v[1]), s);
           target += (v[1] < 0 ? -1 : -2) * v[2] + 8 * abs(v[1]);
           vector[8] z = y; z[2] = r;
           z ~ normal(x, 2 * s);
         }",
    );
}

#[test]
fn tuples_are_read_and_reported_by_parts() {
    let text = "data { array[2] tuple(int, real) d; }
        generated quantities { tuple(real, array[2] int) g = (d[2].2, {d[1].1, 7}); (g.2[1], g.2[2]) = (g.2[2], g.2[1]); }";
    let model = bind(text, &Data::new().with("d.1", [3, 4]).with("d.2", [0.5, 1.5])).unwrap();
    assert_eq!(
        Vec::from_iter(model.outputs().columns().iter().map(|own| own.name.clone())),
        ["g.1", "g.2[1]", "g.2[2]"]
    );
    assert_eq!(outputs(&model, &[]), [1.5, 7.0, 3.0]);
    for (text, message) in [
        ("model { tuple(real, real) t; target += t.3; }", "has no field 3"),
        ("model { tuple(real, real) t; target += exp(t); }", "can't be applied to (tuple(real, real))"),
        ("model { tuple(int, real) t = (0.5, 1); }", "must be of type `tuple(int, real)`"),
        ("model { tuple(real, real) t; t ~ normal(0, 1); }", "can't be applied"),
    ] {
        let error = bind(text, &Data::new()).err().unwrap();
        assert!(error.message().contains(message), "{error}");
    }
}

#[test]
fn errors_name_the_included_file_and_its_line() {
    let parse = |main: &str| {
        StanProgram::parse_including("main.stan", main, &|_, path| {
            let text = match path {
                "twice.stan" => "// Doubles.\nreal twice(real x) { return 2 * x; } // No line break",
                "bad.stan" => "#include twice.stan\n\nreal bad() { return oops; }",
                "again.stan" => "#include <again.stan>",
                _ => return Err(Error::new("it is missing")),
            };
            Ok(Source { name: path.to_owned(), text: text.to_owned() })
        })
    };
    let good =
        parse("functions {\n #include \"twice.stan\" }\n// #include none\nmodel { target += twice(2); }")
            .unwrap();
    assert_eq!(good.bind(&Data::new(), 1).unwrap().density().at(&[]).unwrap().0, 4.0);
    for (main, start) in [
        ("functions {\n#include bad.stan\n}", "bad.stan, line 3: `oops`"),
        ("functions {\n#include twice.stan\n}\nmodel { oops(); }", "main.stan, line 4: the function `oops`"),
        ("\n#include again.stan", "again.stan, line 1: again.stan includes itself"),
        ("\n#include none.stan", "main.stan, line 2: it is missing"),
    ] {
        let error = parse(main).err().unwrap().to_string();
        assert!(error.starts_with(start), "{error}");
    }
}

#[test]
fn transforms_as_functions_match_the_declarations() {
    for (declared, free, name, more) in [
        ("vector<lower=2>[3]", "vector[3]", "lower_bound", ", 2"),
        ("real<upper=2>", "real", "upper_bound", ", 2"),
        ("vector<lower=-1, upper=2>[3]", "vector[3]", "lower_upper_bound", ", -1, 2"),
        ("vector<offset=1, multiplier=2>[3]", "vector[3]", "offset_multiplier", ", 1, 2"),
        ("ordered[3]", "vector[3]", "ordered", ""),
        ("positive_ordered[3]", "vector[3]", "positive_ordered", ""),
        ("simplex[4]", "vector[3]", "simplex", ""),
        ("sum_to_zero_vector[4]", "vector[3]", "sum_to_zero", ""),
        ("sum_to_zero_matrix[3, 4]", "matrix[2, 3]", "sum_to_zero", ""),
        ("row_stochastic_matrix[2, 4]", "matrix[2, 3]", "stochastic_row", ""),
        ("column_stochastic_matrix[3, 3]", "matrix[2, 3]", "stochastic_column", ""),
        ("cholesky_factor_cov[3, 2]", "vector[5]", "cholesky_factor_cov", ", 3, 2"),
        ("cholesky_factor_corr[3]", "vector[3]", "cholesky_factor_corr", ", 3"),
        ("corr_matrix[3]", "vector[3]", "corr_matrix", ", 3"),
        ("cov_matrix[2]", "vector[3]", "cov_matrix", ", 2"),
    ] {
        let block = if free == "real" {
            "model { target += sin(x); }"
        } else {
            "model { target += sin(cumulative_sum(to_vector(x))); }"
        };
        let by_hand = format!(
            "parameters {{ {free} u; }} transformed parameters {{ {declared} x = {name}_jacobian(u{more}); }}"
        );
        assert_same(&format!("{by_hand} {block}"), &format!("parameters {{ {declared} x; }} {block}"));
        let back = if name.ends_with("bound") || name.starts_with("offset") { more } else { "" };
        let round = model(&format!(
            "parameters {{ {free} u; }} generated quantities {{ {free} v = {name}_unconstrain({name}_constrain(u{more}){back}); }}"
        ));
        let values = outputs(&round, &crate::some_point(&round));
        assert_close(&values[values.len() / 2..], &values[..values.len() / 2], 1e-9, name);
    }
}

#[test]
fn a_jacobian_adjustment_is_left_out_with_the_jacobian() {
    let model = model(
        "functions { real positive_jacobian(real u) { jacobian += u; return exp(u); } }
         parameters { real u; } transformed parameters { real s = positive_jacobian(u); } model { real jacobian = 0; jacobian += s; target += -jacobian; }",
    );
    assert_close(&model.density().at(&[0.0]).unwrap().1, &[0.0], 1e-12, "with");
    assert_close(&model.without_jacobian().density().at(&[0.0]).unwrap().1, &[-1.0], 1e-12, "without");
    assert!(bind("model { jacobian += 1; }", &Data::new()).is_err());
}
