//! Each rewrite is seen in the program's counted cost, and must leave the answer as it was.

use priorly_graph::{DataMatrix, Expr, Indices, Program};

use crate::harness::{at, conforms, rng, uniform};

const ROWS: usize = 5000;

fn cost_per_row(total: &Expr, symbols: &[Expr]) -> f64 {
    conforms(total, total, symbols, 1);
    Program::with_gradient(symbols, total, &[]).cost() / ROWS as f64
}

#[test]
fn equal_rows_are_merged() {
    let (x, counts) = (Expr::symbol(1), (0..ROWS).map(|row| (1 + row % 7) as f64).collect::<Expr>());
    assert!(cost_per_row(&counts.lbeta(x.exp()).sum(), &[x]) < 1.0);
}

#[test]
fn work_on_gathered_unknowns_is_done_before_the_gather() {
    let (effects, groups) = (Expr::symbol(9), (0..ROWS as u32).map(|row| row % 9).collect::<Indices>());
    let total = (effects.gather(groups).exp().lgamma() - uniform(&mut rng(1), ROWS)).abs().sum();
    assert!(cost_per_row(&total, &[effects]) < 12.0);
}

#[test]
fn linear_terms_become_sufficient_statistics() {
    let (slopes, entries) = (Expr::symbol(3), uniform(&mut rng(1), 3 * ROWS));
    let predictor =
        DataMatrix::new(ROWS, 3, |i, j| entries[3 * i + j]).times(&slopes) + slopes.at(0).exp().ln();
    assert!(cost_per_row(&(predictor * uniform(&mut rng(2), ROWS)).sum(), &[slopes]) < 0.1);
}

#[test]
fn a_condition_on_data_keeps_only_its_rows() {
    let (x, data) = (Expr::symbol(1), Expr::from(uniform(&mut rng(1), ROWS)));
    let total = data.gt(0.98).select((&data + x.exp()).lgamma(), 0.0).sum();
    assert!(cost_per_row(&total, &[x]) < 2.0);
}

#[test]
fn a_likelihood_and_its_gradient_keep_no_whole_vector() {
    let (x, data) = (Expr::symbol(2), Expr::from(uniform(&mut rng(1), 100_000)));
    let total = (((data - x.at(0)) / x.at(1).exp()).square().ln_1p()).sum();
    assert!(Program::with_gradient(&[x], &total, &[]).bytes_per_lane() < 20_000);
}

#[test]
fn a_sum_of_logarithms_holds_at_extremes() {
    let x = [Expr::symbol(200)];
    for size in [1e-300, 1e-17, 3.0, 1e17, 1e300] {
        let (plain, shifted) =
            (at(&x[0].ln().sum(), &x, &[size; 200])[0], at(&x[0].ln_1p().sum(), &x, &[size; 200])[0]);
        assert!((plain / (200.0 * size.ln()) - 1.0).abs() < 1e-14, "{size}: {plain}");
        assert!((shifted / (200.0 * size.ln_1p()) - 1.0).abs() < 1e-14, "{size}: {shifted}");
    }
    assert!(at(&x[0].ln().sum(), &x, &[-2.0; 200])[0].is_nan());
}

#[test]
fn what_is_rounded_is_divided_exactly() {
    let x = [Expr::symbol(3)];
    assert_eq!(at(&(&x[0] / 49.0).floor().sum(), &x, &[49.0; 3])[0], 3.0);
}

#[test]
fn a_linear_sum_of_squares_becomes_a_triangular_factor() {
    let (slopes, effects, entries) = (Expr::symbol(3), Expr::symbol(4), uniform(&mut rng(1), 3 * ROWS));
    let groups: Indices = (0..ROWS as u32).map(|row| row % 4).collect();
    let fitted = DataMatrix::new(ROWS, 3, |i, j| entries[3 * i + j]).times(&slopes)
        + effects.gather(groups)
        + slopes.at(1).exp();
    let residuals = (fitted - uniform(&mut rng(2), ROWS)) / (Expr::from(uniform(&mut rng(3), ROWS)) + 2.0);
    assert!(cost_per_row(&residuals.square().sum(), &[slopes, effects]) < 0.1);
}

#[test]
fn the_effects_of_many_groups_leave_a_row_for_each() {
    let (effects, regions, slopes) = (Expr::symbol(420), Expr::symbol(7), Expr::symbol(2));
    // Some groups have no rows, and the last has one, in which its slope and intercept can't be told apart.
    let groups: Vec<u32> = (0..ROWS as u32).map(|row| if row == 0 { 209 } else { row * row % 199 }).collect();
    let at = |source: &Expr, index: fn(u32) -> u32| {
        source.gather(groups.iter().map(|&own| index(own)).collect::<Indices>())
    };
    let data = |seed| Expr::from(uniform(&mut rng(seed), ROWS));
    let intercepts = slopes.at(0).exp() * at(&effects, |group| 2 * group);
    let all = &intercepts
        + at(&regions, |group| group % 7)
        + (at(&effects, |group| 2 * group + 1) + slopes.at(1)) * data(1);
    let symbols = [effects, regions, slopes];
    for residuals in [&intercepts - data(2), (all - data(2)) * data(3).max(0.0)] {
        assert!(cost_per_row(&residuals.square().sum(), &symbols) < 2.0);
    }
}

#[test]
fn badly_scaled_predictors_keep_their_digits() {
    // Years since 10^9, and residuals of exactly ±1/1024 at an intercept of −2 × 10^9 and a slope of 2.
    let years: Expr = (0..ROWS).map(|row| 1e9 + row as f64).collect();
    let values: Expr = (0..ROWS).map(|row| 2.0 * row as f64 + [1.0, -1.0][row % 2] / 1024.0).collect();
    let line = [Expr::symbol(2)];
    let total = (values - (line[0].at(0) + line[0].at(1) * years)).square().sum();
    let ratio = at(&total, &line, &[-2e9, 2.0])[0] / (ROWS as f64 / 1024.0 / 1024.0);
    assert!((ratio - 1.0).abs() < 1e-3, "{ratio}");
}
