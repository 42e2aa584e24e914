use priorly_graph::linear_algebra::{cholesky, multiply, solve_triangle, transpose};
use priorly_graph::{Carry, DataMatrix, Expr, Indices, Rng, solve_recurrence};
use rand::RngExt;
use rand::seq::IndexedRandom;

use crate::harness::{conforms, rng, uniform};

/// Scalars, part of a tile, several tiles, and several blocks.
const LENGTHS: [usize; 4] = [1, 5, 36, 301];

struct Generator {
    rng: Rng,
    made: Vec<Expr>,
}

impl Generator {
    fn any(&mut self, len: usize) -> Expr {
        let fitting: Vec<&Expr> = self.made.iter().filter(|expr| expr.len() == len).collect();
        let recent = &fitting[fitting.len().saturating_sub(4)..];
        (*recent.choose(&mut self.rng).unwrap()).clone()
    }

    fn indices(&mut self, len: usize, bound: usize) -> Indices {
        (0..len).map(|_| self.rng.random_range(0..bound as u32)).collect()
    }

    fn operand(&mut self, len: usize) -> Expr {
        match self.rng.random_range(0..8) {
            0 | 1 => self.any(1),
            2 => Expr::from(uniform(&mut self.rng, len)),
            3 => (0..len).map(|_| f64::from(self.rng.random_range(0..3))).collect(),
            4 => self.any(5).gather(self.indices(len, 5)),
            _ => self.any(len),
        }
    }

    fn next(&mut self) -> Expr {
        let (len, other) = (*LENGTHS.choose(&mut self.rng).unwrap(), *LENGTHS.choose(&mut self.rng).unwrap());
        let (a, b, c) = (self.operand(len).repeat(len), self.operand(len), self.operand(len));
        let (unit, positive) = (a.tanh(), b.square() + 0.5);
        match self.rng.random_range(0..32) {
            0 => a + b,
            1 => a - b * c,
            2 => unit * b.sin() + c,
            3 => a / positive,
            4 => -(a * 0.5),
            5 => unit.exp() + b.tanh().exp_m1(),
            6 => (positive + a.square()).ln(),
            7 => a.square().ln_1p(),
            8 => positive.sqrt().pow(unit),
            9 => a.softplus() - b.logistic(),
            10 => a.ln_add_exp(b),
            11 => (&a + positive).ln_diff_exp(&a),
            12 => a.gt(0.3).select((&a - 0.2).ln(), b),
            13 => b.lt(0.5).and(c.gt(-0.5)).select(a, c),
            14 => a.max(b).min(c.cos() + 2.0).abs(),
            15 => (unit + 1.5).lgamma() + positive.ln_rising(c.tanh() + 1.0),
            16 => positive.lbeta(unit + 1.2),
            17 => unit.normal_ln_cdf() + b.erf() + (c.tanh() * 0.4 + 0.5).normal_quantile(),
            18 => (unit * 0.9).asin() + (c.tanh() * 0.9).acos() * b.atan2(2.0).tan(),
            19 => b.xlogy(&(unit + 1.5)),
            20 | 21 => a.sum() / len as f64,
            22 => self.any(other).gather(self.indices(len, other)),
            23 => {
                Expr::scatter(other, [(a, self.indices(len, other)), (self.any(1), self.indices(1, other))])
                    .tanh()
            }
            24 => Expr::concat([self.any(5), a, self.any(1)]).slice(3..3 + len),
            25 => {
                let entries = uniform(&mut self.rng, len * other);
                DataMatrix::new(len, other, |i, j| entries[i * other + j] / other as f64)
                    .times(&self.any(other))
            }
            26 => self.any(36).look_up(&((unit + 1.0) * 2.3).floor()),
            27 => self.factorise(),
            28 | 29 if len > 1 => self.recur(a, b),
            _ => a * c.cos(),
        }
    }

    fn factorise(&mut self) -> Expr {
        let root = self.any(36).tanh();
        let identity: Expr = (0..36).map(|i| f64::from(i % 7 == 0)).collect();
        let factor = cholesky(&(multiply(&root, &transpose(&root, 6), 6) + identity));
        let solved = solve_triangle(&factor, &self.any(36), self.rng.random());
        solved + solve_triangle(&factor, &self.any(36).slice(0..6), self.rng.random()).sum()
    }

    fn recur(&mut self, a: Expr, b: Expr) -> Expr {
        let (x, y) = (Expr::symbol(a.len()), Expr::symbol(a.len()));
        let next = match self.rng.random_range(0..3) {
            0 => &x * (b.tanh() * 0.9) + &a,
            1 => (&x * 0.5 + &b).sin() * y.cos(),
            _ => a.gt(0.0).select((&x * 0.5).tanh(), &y * 0.5),
        };
        let carries = [
            Carry { symbol: x.clone(), start: self.any(1), next },
            Carry { symbol: y.clone(), start: 0.5.into(), next: x.tanh() + a },
        ];
        let mut solved = solve_recurrence(&carries).unwrap();
        solved.substitution.apply(&(x + y)) + &solved.finals[0]
    }
}

#[test]
fn random_expressions_conform() {
    for seed in 0..400 {
        let symbols: Vec<Expr> = LENGTHS.map(Expr::symbol).into();
        let mut generator = Generator { rng: rng(seed), made: symbols.clone() };
        for _ in 0..25 {
            let expr = generator.next();
            generator.made.push(expr);
        }
        let total: Expr = generator.made.iter().rev().step_by(2).take(8).map(Expr::sum).sum();
        conforms(&total, &total, &symbols, seed);
    }
}
