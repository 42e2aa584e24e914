//! Statements, functions and data.

use priorly_model::Tensor;
use priorly_stan::{Data, StanProgram};

use crate::{at, bind, model, outputs};

#[test]
fn control_flow_on_known_values() {
    let text = "
        functions {
          int fib(int n);
          int fib(int n) { if (n < 2) return n; return fib(n - 1) + fib(n - 2); }
          real half(real x) { return x / 2; }
          int half(int n) { return n %/% 2; }
        }
        generated quantities {
          int a = fib(10), b = 0, c = 0;
          real d = half(3) + half(3.0);
          array[2] vector[2] e = {[1, 2]', [3, 4]'};
          while (1) { b += 1; if (b % 2) continue; if (b > 5) break; c += b; }
          for (x in [[1, 2], [3, 4]]) d = 10 * d + x;  /* by columns */
          e[2][1] *= 10;
          e[1, {2, 1}] = e[1];
        }";
    assert_eq!(outputs(&model(text), &[]), [55.0, 6.0, 6.0, 26324.0, 2.0, 1.0, 30.0, 4.0]);
}

#[test]
fn control_flow_on_unknown_values() {
    let breaking =
        "for (i in 1:10) { if (i > x) break; if (i == 2) continue; target += i * x; } target += 100;";
    assert_eq!([0.5, 2.5, 4.5].map(|x| at(breaking, x)), [(100.0, 0.0), (102.5, 1.0), (136.0, 8.0)]);
    let indexing = "vector[3] v = [1, 2, 3]' * x; int k = x > 0 ? 3 : 1; v[k] *= 10; target += v[k] + v[1]; for (i in 1:k) target += 100;";
    assert_eq!([1.0, -1.0].map(|x| at(indexing, x)), [(331.0, 31.0), (80.0, 20.0)]);
    let guarding = "vector[2] v = [1, 2]'; int k = x > 0 ? 2 : 7; if (k < 3 && v[k] > 0) target += x; if (x < -5) reject(\"low\");";
    assert_eq!([1.0, -1.0, -6.0].map(|x| at(guarding, x).0), [1.0, 0.0, f64::NEG_INFINITY]);
    assert_eq!(at("target += x; target += 2 * target();", 1.0), (3.0, 3.0));
}

#[test]
fn random_transformed_data_are_drawn_once_from_the_seed() {
    let text = "transformed data { array[50] real u; for (i in 1:50) u[i] = uniform_rng(0, 1); }
                generated quantities { array[50] real same = u; }";
    let program = StanProgram::parse("test.stan", text).unwrap();
    let [first, again, other] =
        [1, 1, 2].map(|seed| outputs(&program.bind(&Data::new(), seed).unwrap(), &[]));
    assert!(first == again && first != other && first[0] != first[1]);
}

#[test]
fn every_pass_of_a_loop_gets_its_own_draw() {
    let text = "generated quantities {
        array[20] real a; array[20] real walk; array[20] vector[2] b; array[20] real c = normal_rng(rep_vector(0, 20), 1);
        array[20] vector[2] d = multi_normal_rng(rep_array([0, 0]', 20), identity_matrix(2));
        for (i in 1:20) a[i] = i % 2 ? normal_rng(0, 1) : exponential_rng(1);
        for (i in 1:20) walk[i] = normal_rng(i > 1 ? walk[i - 1] : 0, 1);
        for (i in 1:20) b[i] = dirichlet_rng([1, 2]');
    }";
    let mut draws = outputs(&model(text), &[]);
    draws.sort_by(f64::total_cmp);
    assert!(draws.len() == 140 && draws.is_sorted_by(|a, b| a < b), "{draws:?}");
}

#[test]
fn data_are_taken_as_people_give_them() {
    let text = "data { int n; real big; matrix[0, 3] X; vector[0] y; array[1] real one; }
                parameters { vector[3] b; } model { b ~ std_normal(); y ~ normal(X * b, 1); }
                generated quantities { real sum = n + big + one[1]; }";
    let data = Data::new().with("n", 2.0).with("big", 5e9).with("X", Tensor::new([0], 0.0)).with("one", 0.5);
    let (model, prior) =
        (bind(text, &data).unwrap(), model("parameters { vector[3] b; } model { b ~ std_normal(); }"));
    assert_eq!(model.density().at(&[1.0, 2.0, 3.0]).unwrap(), prior.density().at(&[1.0, 2.0, 3.0]).unwrap());
    assert_eq!(outputs(&model, &[0.0; 3])[3], 5000000002.5);
}

#[test]
fn a_model_that_asks_for_nan_may_have_it() {
    let text = "data { vector[2] y; } model { for (value in y) if (!is_nan(value)) target += value; }";
    assert_eq!(
        bind(text, &Data::new().with("y", [3.0, f64::NAN])).unwrap().density().at(&[]).unwrap().0,
        3.0
    );
}
