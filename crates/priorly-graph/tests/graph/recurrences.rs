use priorly_graph::{Carry, Expr, Program, solve_recurrence};

use crate::harness::{at, conforms, rng, uniform};

/// A step maps two carries, one row of an unknown vector and an unknown scalar to the next carries.
type Step = fn([&Expr; 2], &Expr, &Expr) -> [Expr; 2];

fn agrees_with_unrolling(step: Step) {
    let (steps, scalar) = (150, Expr::symbol(1));
    let vector = Expr::symbol(steps);
    let starts = [scalar.sin(), Expr::from(0.25)];
    let weights = Expr::from(uniform(&mut rng(1), steps));

    let (mut carried, mut unrolled) = (starts.clone(), Expr::from(0.0));
    for row in 0..steps {
        let next = step([&carried[0], &carried[1]], &vector.at(row), &scalar);
        unrolled = unrolled + weights.at(row) * (&carried[0] + next[1].tanh());
        carried = next;
    }
    unrolled = unrolled + &carried[0] - &carried[1];

    let symbols = [Expr::symbol(steps), Expr::symbol(steps)];
    let next = step([&symbols[0], &symbols[1]], &vector, &scalar);
    let carries =
        [0, 1].map(|k| Carry { symbol: symbols[k].clone(), start: starts[k].clone(), next: next[k].clone() });
    let mut solved = solve_recurrence(&carries).unwrap();
    let terms = solved.substitution.apply(&(weights * (&symbols[0] + next[1].tanh())));
    conforms(&(terms.sum() + &solved.finals[0] - &solved.finals[1]), &unrolled, &[scalar, vector], 1);
}

#[test]
fn a_lag_and_a_running_total() {
    agrees_with_unrolling(|[x, y], row, scalar| [row * scalar, y + x.square()]);
}

#[test]
fn linear_recurrences() {
    agrees_with_unrolling(|[x, y], row, scalar| [scalar * x - row, row.gt(0.5).select(x, -(y / 2.0))]);
}

#[test]
fn recurrences_that_are_linear_in_a_square_or_a_logarithm() {
    agrees_with_unrolling(|[x, y], row, scalar| {
        [(row.square() + 0.4 * x.square() + 0.3 * (x * x)).sqrt(), (0.5 * scalar.tanh() * y.ln() - row).exp()]
    });
}

#[test]
fn recurrences_that_only_look_so() {
    agrees_with_unrolling(|[x, y], row, _| {
        [(row.exp() + 0.4 * x.square() + 0.1 * x.abs()).sqrt(), (y.ln() * y * 0.1 - row).exp()]
    });
}

#[test]
fn the_root_of_a_negative_number_spoils_the_steps_after_it() {
    let (symbol, start) = (Expr::symbol(3), Expr::symbol(1));
    let next = (symbol.square() + Expr::from([-5.0, 9.0, 1.0])).sqrt();
    let last = solve_recurrence(&[Carry { symbol, start: start.clone(), next }]).unwrap().finals.remove(0);
    assert!(at(&last, std::slice::from_ref(&start), &[1.0])[0].is_nan());
    assert!((at(&last, &[start], &[3.0])[0] - 14f64.sqrt()).abs() < 1e-14);
}

#[test]
fn a_second_order_recurrence() {
    agrees_with_unrolling(|[x, y], row, scalar| [0.5 * scalar * x - 0.3 * y + row, x.clone()]);
}

#[test]
fn carries_that_feed_each_other() {
    agrees_with_unrolling(|[x, y], row, scalar| {
        [x.ln_add_exp(y + scalar) * 0.5, (0.3 * x.square() + row.exp()).sqrt()]
    });
}

#[test]
fn a_branch_not_taken_inside_a_scan_adds_nothing() {
    agrees_with_unrolling(|[x, y], row, _| [row.gt(0.1).select(row.ln() * x.cos(), 0.5 * x), y.sin()]);
}

#[test]
fn a_carry_that_feeds_itself_across_rows_is_refused() {
    let symbol = Expr::symbol(10);
    assert!(solve_recurrence(&[Carry { next: symbol.sum(), symbol, start: Expr::from(0.0) }]).is_none());
}

#[test]
fn a_long_chain_compiles_and_drops_without_recursion() {
    let x = Expr::symbol(1);
    let chain = (0..100_000).fold(x.clone(), |total, _| total + &x);
    assert_eq!(at(&chain, std::slice::from_ref(&x), &[2.0]), [200_002.0, 100_001.0]);
    assert!(Program::new(&[x], &[chain]).bytes_per_lane() == 0);
}
