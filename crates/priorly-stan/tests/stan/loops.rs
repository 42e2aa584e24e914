//! A loop that is traced once must mean what it means when run pass by pass.

use priorly_model::{Expr, Model, Rng};
use priorly_stan::Data;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

use crate::{assert_close, bind, some_point};

/// `body` in a loop over `t`, from `first` to N. A `break`, even one that is never reached, prevents tracing.
fn looping(body: &str, first: usize, rows: usize, is_traced: bool) -> Model {
    let text = format!(
        "functions {{
           real fold(real x) {{ if (x > 0.2) return log(x); for (i in 1:3) if (x < -0.3 * i) return x * i; return -x; }}
           void prior_lp(real x) {{ x ~ cauchy(0, 1); }}
         }}
         data {{ int N; vector[N] y; array[N] int group; }}
         transformed data {{ matrix[N, 3] X = append_col(y, append_col(y .* y, cos(y))); }}
         parameters {{ real a; vector[3] b; }}
         model {{
           vector[N] u = a * y; vector[N] w = y + b[1]; vector[3] state = b; real total = a; int count = 0;
           for (t in {first}:N) {{ {} {body} }}
           target += dot_product(sin(u), y) + sum(cos(w)) + state' * [1, 2, 3]' + sin(total) + count;
         }}",
        if is_traced { "" } else { "if (0) break;" }
    );
    let (y, group): (Expr, Expr) = (
        (0..rows).map(|t| (t as f64 * 1.7).sin()).collect(),
        (0..rows).map(|t| (t * t % 7 % 3 + 1) as f64).collect(),
    );
    bind(&text, &Data::new().with("N", rows as f64).with("y", y).with("group", group))
        .unwrap_or_else(|error| panic!("{error}"))
}

fn assert_same_traced_or_not(body: &str, first: usize) {
    let [traced, unrolled] = [true, false].map(|is_traced| {
        let model = looping(body, first, 40, is_traced);
        let (value, gradient) = model.density().at(&some_point(&model)).unwrap();
        assert!(value.is_finite(), "{body}");
        [vec![value], gradient].concat()
    });
    assert_close(&traced, &unrolled, 1e-8, body);
}

/// Each has the pass that it starts from.
const REGULAR: [(&str, usize); 20] = [
    ("y[t] ~ normal(a + b[group[t]], 2);", 1),
    ("target += a;", 1),
    ("u[t] = X[t] * b; y[t] ~ student_t(3, u[t], 1);", 1),
    ("real m = a; for (k in 1:3) m += b[k] * X[t, k]; target += tanh(m);", 1),
    ("for (k in 1:group[t]) target += b[k] * y[t];", 1),
    ("if (group[t] == 2) continue; u[t] = sqrt(square(u[t]) + 1);", 1),
    ("if (y[t] > 0) total += log(y[t]) * a; else total -= b[1];", 1),
    ("if (u[t] > 0) w[t] = log(u[t]); else count += 1;", 1),
    ("u[t] = fold(w[t]); prior_lp(u[t]);", 1),
    ("u[t] += a * u[t - 1];", 2),
    ("u[t] = w[t - 1]; w[t] = 0.5 * sin(u[t]) + y[t];", 2),
    ("u[t] = 0.5 * u[t - 1] + b[2] * tanh(u[t - 3]) + y[t];", 4),
    ("if (t == 1) u[t] = b[1]; else u[t] = a * u[t - 1] + y[t];", 1),
    ("u[N + 1 - t] = sin(u[N + 2 - t]) + y[t];", 2),
    ("w[t - 1] = w[t] * a;", 2),
    ("target += sin(total); total = 0.5 * total + u[t];", 1),
    ("u[t] = dot_product(u[(t - 3):(t - 1)], b) / 4;", 4),
    ("state = log_softmax(state + X[t]') * 0.5; target += state[group[t]];", 1),
    ("X[t]' ~ multi_normal(b, diag_matrix(exp(b)));", 1),
    ("group[t] ~ categorical_logit(b * y[t]); group[t] ~ ordered_logistic(u[t], [a - 1, a + 1]');", 1),
];

#[test]
fn traced_loops_mean_the_same() {
    let irregular =
        [("state[group[t]] += a * y[t];", 1), ("count += 1; u[count] = y[t];", 3), ("u[t] = mean(u);", 1)];
    REGULAR.into_iter().chain(irregular).for_each(|(body, first)| assert_same_traced_or_not(body, first));
}

#[test]
fn regular_loops_stay_small_however_long_they_are() {
    for (body, first) in REGULAR {
        let listing = format!("{:?}", looping(body, first, 2000, true).density().program());
        let scalars =
            listing.lines().filter_map(|line| line.strip_suffix(" scalar operations")?.parse::<usize>().ok());
        assert!(scalars.sum::<usize>() + listing.split(' ').count() < 1000, "{body}\n{listing:.2000}");
    }
}

#[test]
fn random_loops_mean_the_same() {
    const PLACES: [&str; 11] = [
        "u[t]",
        "u[t - 1]",
        "u[t - 2]",
        "w[t]",
        "w[t - 1]",
        "w[N + 1 - t]",
        "u[3]",
        "total",
        "state[1]",
        "state[2]",
        "state[group[t]]",
    ];
    const CONDITIONS: [&str; 7] =
        ["", "", "", "if (y[t] > 0)", "if (t == 3)", "if (t > 3)", "if (w[t] > 0.1)"];
    let mut rng = Rng::seed_from_u64(1);
    for _ in 0..400 {
        let statement = |_| {
            let [to, first, second] = [(); 3].map(|()| *PLACES.choose(&mut rng).unwrap());
            let action = match rng.random_range(0..4) {
                0 => format!("{to} = 0.4 * {first} + y[t];"),
                1 => format!("{to} = sin({first} + a) * cos({second});"),
                2 => format!("{to} += 0.05 * tanh({first});"),
                _ => format!("target += cos({first}) * y[t];"),
            };
            format!("{} {action}", CONDITIONS.choose(&mut rng).unwrap())
        };
        assert_same_traced_or_not(&(0..3).map(statement).collect::<String>(), 3);
    }
}
