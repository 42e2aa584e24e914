//! Each constraint's transform, its order and its Jacobian.

use crate::{assert_close, model, outputs, some_point};

fn logistic(x: f64) -> f64 {
    1.0 / (1.0 + (-x).exp())
}

#[test]
fn points_are_read_in_stan_s_order() {
    let (a, b, c) = (0.3f64, -0.7f64, 1.1f64);
    let (ta, tb, tc) = (a.tanh(), b.tanh(), c.tanh());
    let (half, sixth) = (a / 2f64.sqrt(), b / 6f64.sqrt());
    let centred = [half + sixth, sixth - half, -2.0 * sixth];
    let last_row = [tb, tc * (1.0 - tb * tb).sqrt(), ((1.0 - tb * tb) * (1.0 - tc * tc)).sqrt()];
    let cases: [(&str, &[f64], &[f64]); 9] = [
        (
            "matrix[2, 2] m; array[2, 2] real r;",
            &[1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0],
            &[1.0, 3.0, 2.0, 4.0, 5.0, 6.0, 7.0, 8.0],
        ),
        (
            "real<lower=1> p; real<upper=p> q; real<lower=-1, upper=3> r;",
            &[a, b, c],
            &[1.0 + a.exp(), 1.0 + a.exp() - b.exp(), 4.0 * logistic(c) - 1.0],
        ),
        (
            "vector<lower=[0, negative_infinity()]'>[2] v; real<offset=2, multiplier=3> r;",
            &[a, b, c],
            &[a.exp(), b, 2.0 + 3.0 * c],
        ),
        ("ordered[2] v; positive_ordered[1] p;", &[a, b, c], &[a, a + b.exp(), c.exp()]),
        ("sum_to_zero_vector[3] v;", &[a, b], &centred),
        ("simplex[3] v;", &[a, b], &centred.map(|x| x.exp() / centred.iter().map(|x| x.exp()).sum::<f64>())),
        ("unit_vector[2] v;", &[3.0, -4.0], &[0.6, -0.8]),
        ("cholesky_factor_cov[2] L;", &[a, b, c], &[a.exp(), 0.0, b, c.exp()]),
        (
            "cholesky_factor_corr[3] L;",
            &[a, b, c],
            &[[1.0, 0.0, 0.0], [ta, (1.0 - ta * ta).sqrt(), 0.0], last_row].concat(),
        ),
    ];
    for (declarations, point, expected) in cases {
        assert_close(
            &outputs(&model(&format!("parameters {{ {declarations} }}")), point),
            expected,
            1e-13,
            declarations,
        );
    }
}

fn log_abs_determinant(mut rows: Vec<Vec<f64>>) -> f64 {
    let mut total = 0.0;
    for column in 0..rows.len() {
        rows.sort_by(|a, b| a[column].abs().total_cmp(&b[column].abs()));
        let pivot = rows.pop().unwrap();
        total += pivot[column].abs().ln();
        for row in &mut rows {
            let factor = row[column] / pivot[column];
            row.iter_mut().zip(&pivot).for_each(|(entry, pivot)| *entry -= factor * pivot);
        }
    }
    total
}

#[test]
fn jacobians_match_finite_differences() {
    /// Which outputs are free to vary.
    type IsFree = fn(usize) -> bool;
    let cases: [(&str, IsFree); 9] = [
        ("real<lower=1> p; vector<lower=-p, upper=p>[6] q; real<upper=2> r;", |_| true),
        ("real<lower=0> s; matrix<offset=1, multiplier=s>[2, 3] m;", |_| true),
        ("array[2] ordered[7] v; positive_ordered[9] p;", |_| true),
        ("array[5] simplex[3] v;", |i| i % 3 < 2),
        ("array[2] simplex[40] v;", |i| i % 40 < 39),
        ("cholesky_factor_cov[4, 2] L;", |i| i != 1),
        ("array[3] cholesky_factor_corr[4] L;", |i| i % 4 < i / 4 % 4),
        ("corr_matrix[4] R;", |i| i % 4 < i / 4),
        ("array[2] cov_matrix[3] S;", |i| i % 3 <= i / 3 % 3),
    ];
    for (declarations, is_free) in cases {
        let model = model(&format!("parameters {{ {declarations} }}"));
        let point = some_point(&model);
        let slopes = |coordinate: usize| {
            let moved = |by: f64| {
                let mut point = point.clone();
                point[coordinate] += by;
                outputs(&model, &point).into_iter().enumerate().filter(|pair| is_free(pair.0))
            };
            moved(1e-5).zip(moved(-1e-5)).map(|(high, low)| (high.1 - low.1) / 2e-5).collect()
        };
        let expected = log_abs_determinant((0..point.len()).map(slopes).collect());
        assert_close(&[model.density().at(&point).unwrap().0], &[expected], 1e-7, declarations);
    }
}

#[test]
fn a_transformed_parameter_outside_its_constraint_rejects_the_point() {
    let density = model(
        "parameters { real x; } transformed parameters { real<lower=0> y = x; simplex[2] s = [x, 1 - x]'; }",
    )
    .density();
    assert_eq!(
        [0.5, -0.5, 1.5].map(|x| density.at(&[x]).unwrap().0),
        [0.0, f64::NEG_INFINITY, f64::NEG_INFINITY]
    );
}

#[test]
fn initial_values_give_back_the_point_that_made_them() {
    let declarations = [
        ("real<lower=top> x;", vec![]),
        ("array[2] matrix<lower=0, upper=top>[2, 3] x;", vec![2, 2, 3]),
        ("vector<upper=1>[3] x;", vec![3]),
        ("vector<offset=top, multiplier=3>[2] x;", vec![2]),
        ("array[2] ordered[6] x;", vec![2, 6]),
        ("positive_ordered[3] x;", vec![3]),
        ("array[3] simplex[4] x;", vec![3, 4]),
        ("sum_to_zero_vector[4] x;", vec![4]),
        ("cholesky_factor_cov[4, 2] x;", vec![4, 2]),
        ("array[2] cov_matrix[3] x;", vec![2, 3, 3]),
        ("cholesky_factor_corr[4] x;", vec![4, 4]),
        ("corr_matrix[4] x;", vec![4, 4]),
    ];
    for (declaration, shape) in declarations {
        let model = crate::model(&format!("parameters {{ real<lower=0> top; {declaration} }} model {{ }}"));
        let point = crate::some_point(&model);
        let value = priorly_model::Tensor::new(shape, &crate::outputs(&model, &point)[1..]);
        let mut found = [&point[..1], &vec![0.0; point.len() - 1]].concat();
        model.put_values(&mut found, |name| (name == "x").then_some(&value)).unwrap();
        crate::assert_close(&found, &point, 1e-9, declaration);
    }
}
