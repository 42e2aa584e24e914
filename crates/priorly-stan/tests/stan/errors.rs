//! Every mistake gets a message that names it.

use priorly_model::Tensor;
use priorly_stan::Data;

use crate::{bind, model};

#[track_caller]
fn assert_errors(data: &Data, cases: &[(&str, &str)]) {
    for (text, expected) in cases {
        let message =
            bind(text, data).err().unwrap_or_else(|| panic!("`{text:.200}` was accepted")).to_string();
        assert!(
            message.starts_with("test.stan, line 1: ") && message.contains(expected),
            "{text:.200}\n{message:.2000}"
        );
    }
}

#[test]
fn an_error_shows_its_line() {
    let error = bind("parameters {\n  real sigma;\n}\nmodel {\n  1 ~ normal(0, sigam);\n}\n", &Data::new())
        .err()
        .unwrap();
    let expected = "test.stan, line 5: `sigam` is not declared here\n  |\n5 |   1 ~ normal(0, sigam);\n  |                 ^^^^^\nhelp: did you mean `sigma`?";
    assert_eq!(error.to_string(), expected);
}

#[test]
fn mistakes_of_syntax() {
    assert_errors(
        &Data::new(),
        &[
            ("paramters { }", "did you mean `parameters`?"),
            ("model { } data { }", "`data` can't come after `model`"),
            ("data { int N\n real y; }", "expected `;`, but found `real`"),
            ("data { reel y; }", "did you mean `real`?"),
            ("data { real<lowr=0> y; }", "did you mean `lower`?"),
            ("data { int<lower=0> y[3, 2]; }", "write `array[3, 2] int<lower=0> y;`"),
            ("data { vector y; }", "`vector` needs its size"),
            ("data { complex z; }", "the type `complex` is not supported"),
            ("data { real data; }", "`data` is a reserved word"),
            ("model { real x; x <- 1; }", "use `=`"),
            ("model { # note\n }", "use `//`"),
            ("model { target += 1 − 2; }", "the character '−' has no meaning"),
            ("model { /* open", "never closed"),
            ("model { target += (1;", "expected `)`"),
            ("model {", "found the end of the file"),
        ],
    );
}

#[test]
fn mistakes_of_type_and_place() {
    assert_errors(
        &Data::new(),
        &[
            ("model { 1 ~ nromal(0, 1); }", "did you mean `normal`?"),
            ("model { target += invlogit(1); }", "did you mean `inv_logit`?"),
            (
                "model { target += hypergeometric_2F1(1, 2); }",
                "`hypergeometric_2F1` is neither defined here nor supported",
            ),
            ("model { target += dae(slope, 1); }", "`dae` is neither"),
            ("model { 1.5 ~ poisson(1); }", "`poisson` can't be applied to (real, int)"),
            ("model { 1 ~ normal(0); }", "it takes (reals variate, reals mu, reals sigma)"),
            ("model { vector[2] v; target += v * v; }", "`*` can't be applied to (vector, vector)"),
            ("model { vector[2] v; target += v + v'; }", "`+` can't be applied to (vector, row_vector)"),
            ("model { int n = 1.5; }", "`n` must be of type `int`, but this is of type `real`"),
            ("model { vector[2] v; target += v[1, 1]; }", "takes at most 1"),
            ("model { real x; real x; }", "already declared"),
            ("model { real<lower=0> x; }", "local variable"),
            ("model { target += normal_rng(0, 1); }", "can be called only in"),
            ("model { normal_lpdf(1 | 0, 1); }", "never used"),
            ("model { for (i in 1:3) i = 2; }", "a loop's variable"),
            ("model { break; }", "inside a loop"),
            ("parameters { int k; }", "`k` is an integer, so it needs a lower and an upper bound"),
            ("parameters { real x; } model { x = 1; }", "belongs to `parameters`"),
            ("generated quantities { 1 ~ normal(0, 1); }", "only `model`"),
            ("functions { real f(real x) { if (x > 0) return 1; } }", "without returning"),
        ],
    );
}

#[test]
fn mistakes_of_size_and_value() {
    assert_errors(
        &Data::new(),
        &[
            (
                "model { vector[9] v; for (i in 1:10) target += v[i]; }",
                "`i` is 10, but must be at most 9 to index `v` (when i is 10)",
            ),
            ("model { vector[3] v; target += v[0:2]; }", "is 0, but must be at least 1"),
            ("model { vector[3] v = [1, 2]'; }", "`v` has size 3, but is given a value of size 2"),
            ("model { [1, 2] ~ normal([1, 2, 3], 1); }", "a variate of size 2 doesn't match"),
            ("model { 1 ~ normal(0, 1 - 3); }", "`1 - 3` is -2, but must be above 0 to be normal's sigma"),
            ("model { vector[1 - 2] v; }", "the size `1 - 2` is -1"),
            ("model { target += 1 %/% 0; }", "divided by 0"),
            ("model { target += cholesky_decompose([[1, 2], [2, 1]]); }", "positive definite"),
            ("parameters { real<lower=2, upper=1> x; }", "the lower bound of `x` is 2, but must be below 1"),
            ("transformed data { simplex[2] s = [0.5, 0.25]'; }", "the sum of `s` is 0.75, but must be 1"),
            ("transformed data { reject(\"N is \", 1 + 2); }", "rejected: N is 3"),
            ("generated quantities { int n = poisson_rng(3); vector[n] y; }", "this size can't depend"),
        ],
    );
}

#[test]
fn mistakes_in_data() {
    let data = Data::new().with("six", [1, 2, 3, 4, 5, -6]).with("column", Tensor::new([3, 1], [1, 2, 3]));
    assert_errors(
        &data.with("count", 2.7).with("gaps", [1.0, f64::NAN]),
        &[
            ("data { vector[5] six; }", "`six` is declared with size 5, but has size 6"),
            ("data { vector[3] column; }", "`column` is declared with size 3, but has size 3 × 1"),
            ("data { int count; }", "`count` is 2.7, but must be a whole number"),
            ("data { vector[2] gaps; }", "`gaps[2]` is missing or NaN"),
            ("data { array[6] int<lower=0> six; }", "`six[6]` is -6, but must be at least 0"),
            (
                "data { array[6] int six; } model { six ~ poisson(1); }",
                "`six[6]` is -6, but must be at least 0",
            ),
            (
                "data { array[6] int six; } model { for (n in 1:6) six[n] ~ poisson(1); }",
                "`six[n]` is -6, but must be at least 0 to come from this poisson distribution (when n is 6)",
            ),
            ("data { real Count; }", "did you mean `count`?"),
        ],
    );
}

#[test]
fn what_is_past_a_limit_is_refused() {
    assert_errors(
        &Data::new(),
        &[
            ("parameters { vector[2000000000] x; }", "past the limit"),
            ("parameters { cov_matrix[20000] x; }", "past the limit"),
            ("generated quantities { vector[400000000] x; }", "past the limit"),
            (&format!("model {{ target += {}1; }}", "(".repeat(200_000)), "nested more than"),
            (&format!("model {{ target += 1{}; }}", "+1".repeat(200_000)), "nested more than"),
            ("functions { real f(real x) { return f(x); } } model { target += f(1); }", "nested more than"),
            ("model { while (1) { } }", "which is the limit"),
        ],
    );
}

#[test]
fn a_fault_at_a_point_names_its_line_and_value() {
    let cases = [
        (
            "x ~ uniform(50, 51);",
            0.5,
            "`x` is 0.5, but must be at least 50",
            "declare `x` with the bounds <lower=50, upper=51>",
        ),
        ("1 ~ normal(0, x);", -0.5, "`x` is -0.5, but must be above 0", "<lower=0>"),
        ("vector[3] mu; mu[1] = x; mu[3] = x; [1, 2, 3] ~ normal(mu, 1);", 1.0, "`mu[2]` is NaN", ""),
        ("{0, 2} ~ poisson(x);", 0.0, "the log density[2] is -inf, where variate = 2, lambda = 0", ""),
        (
            "for (i in 1:9) target += log(5 - i * x);",
            1.0,
            "the log density is -inf in pass 5 of the loop",
            "",
        ),
        ("target += asin(x);", 1.0, "the derivative in `x` is inf", ""),
    ];
    for (statements, x, expected, advice) in cases {
        let model = model(&format!("parameters {{ real x; }}\nmodel {{\n{statements}\n}}"));
        let message = model.find_fault(&[x]).unwrap().to_string();
        assert!(
            message.starts_with(&format!("test.stan, line 3: {expected}")) && message.contains(advice),
            "{message}"
        );
    }
}
