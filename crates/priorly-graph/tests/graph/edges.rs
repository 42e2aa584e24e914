use priorly_graph::linear_algebra::cholesky;
use priorly_graph::{Call, Evaluator, Expr, Failure, Opaque, Program};

use crate::harness::at;

const NEVER: f64 = f64::NEG_INFINITY;

fn scalar(function: impl Fn(&Expr) -> Expr, point: f64) -> Vec<f64> {
    let x = Expr::symbol(1);
    at(&function(&x), &[x], &[point])
}

#[test]
fn a_branch_not_taken_adds_nothing() {
    assert_eq!(scalar(|x| x.gt(0.0).select(x.sqrt(), 3.0 * x), -2.0), [-6.0, 3.0]);
    assert_eq!(scalar(|x| x.gt(700.0).select(x, (x.exp() + 1.0).ln()), 1000.0), [1000.0, 1.0]);
    let hoisted = |x: &Expr| (x * [1.0, 2.0, 3.0]).gt(0.0).select(x.ln() * [4.0, 5.0, 6.0], x).sum();
    assert_eq!(scalar(hoisted, -1.0), [-3.0, 3.0]);
    let factored = |x: &Expr| x.gt(0.0).select(cholesky(&(x * [2.0, 1.0, 1.0, 2.0])).sum(), x);
    assert_eq!(scalar(factored, -1.0), [-1.0, 1.0]);
}

#[test]
fn a_row_that_nothing_reads_adds_nothing() {
    assert_eq!(scalar(|x| (x + [3.0, -1.0]).sqrt().at(0), 1.0), [2.0, 0.25]);
}

#[test]
fn sums_of_exponentials_at_minus_infinity() {
    assert_eq!(scalar(|x| x.ln_add_exp(NEVER), 0.7), [0.7, 1.0]);
    assert_eq!(Expr::from(NEVER).ln_add_exp(NEVER).number(), Some(NEVER));
    assert_eq!(Expr::from(2.0).ln_diff_exp(&2.0.into()).number(), Some(NEVER));
    assert_eq!(Expr::from(NEVER).ln_diff_exp(&NEVER.into()).number(), Some(NEVER));
}

#[test]
fn powers_at_zero() {
    assert_eq!(scalar(|x| x.pow(1.0), 0.0), [0.0, 1.0]);
    assert_eq!(scalar(|x| x.pow(2.0), 0.0), [0.0, 0.0]);
    assert_eq!(scalar(|x| x.pow([0.0, 1.0, 2.0]).sum(), 0.0), [1.0, 1.0]);
    assert_eq!(scalar(|x| Expr::from(0.0).pow(x), 2.0), [0.0, 0.0]);
}

#[test]
fn a_matrix_that_has_no_cholesky_factor_gives_nan() {
    for matrix in [[1.0, 2.0, 2.0, 1.0], [2.0, 0.5, 1.0, 2.0], [-1.0, 0.0, 0.0, 1.0]] {
        assert!(cholesky(&matrix.into()).at(3).number().unwrap().is_nan());
    }
    assert_eq!(*cholesky(&[4.0, 2.0, 2.0, 10.0].into()).known().unwrap(), [2.0, 0.0, 1.0, 3.0]);
}

#[test]
fn an_opaque_function_can_fail_the_run() {
    struct Broken;
    impl Opaque for Broken {
        fn evaluate(&self, _: Call<'_>) -> Result<(), Failure> {
            Err("the user's own words".into())
        }
    }
    let program = Program::new(&[], &[Expr::opaque(Broken, Vec::new(), 1)]);
    assert_eq!(Evaluator::new(program.into(), 2).run().unwrap_err().to_string(), "the user's own words");
}
