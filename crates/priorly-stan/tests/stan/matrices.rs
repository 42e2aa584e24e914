//! Decompositions by what they must satisfy, and matrix functions against plainer spellings.

use crate::{assert_close, assert_gradient, assert_same, draws, model, outputs, some_point};

const MATRICES: &str = "parameters { matrix[4, 3] a; matrix[3, 3] b; }
    transformed parameters { matrix[4, 3] tall = a + a .* a * 3 + a .^ 3; matrix[3, 3] s = b + 2 * b .* b; }";

#[test]
fn identities_hold() {
    for (left, right) in [
        ("qr_thin_Q(tall) * qr_thin_R(tall)", "tall"),
        ("qr_Q(tall) * qr_R(tall)", "tall"),
        ("qr(tall').1 * qr(tall').2", "tall'"),
        ("crossprod(qr_Q(tall))", "identity_matrix(4)"),
        ("qr_thin(tall).2", "cholesky_decompose(crossprod(tall))'"),
        ("diag_post_multiply(svd_U(tall), singular_values(tall)) * svd_V(tall)'", "tall"),
        ("square(svd(tall').2)", "reverse(eigendecompose_sym(crossprod(tall)).2)"),
        ("generalized_inverse(tall)", "crossprod(tall) \\ tall'"),
        ("generalized_inverse([[1, 2], [2, 4]])", "[[1, 2], [2, 4]] / 25"),
        ("matrix_exp([[0, -30], [30, 0]])", "[[cos(30), -sin(30)], [sin(30), cos(30)]]"),
        ("scale_matrix_exp_multiply(2, [[-1, 1], [0, -1]], [[0], [1]])", "[2 * exp(-2), exp(-2)]"),
        ("matrix_power(s, 5)", "s * s * s * s * s"),
        (
            "[trace_dot(tall, tall'), trace_gen_quad_form(s, tall * tall' + 1, tall)]",
            "[sum(square(tall)), trace(s * tall' * (tall * tall' + 1) * tall)]",
        ),
        (
            "csr_matrix_times_vector(3, 3, s[1]', {3, 1, 2}, {1, 2, 2, 4}, [1, 2, 3]')",
            "[3 * s[1, 1], 0, s[1, 2] + 2 * s[1, 3]]",
        ),
        (
            "csr_to_dense_matrix(2, 2, csr_extract_w([[0, 5], [6, 7]]), csr_extract([[0, 5], [6, 7]]).2, csr_extract_u([[0, 5], [6, 7]]))",
            "[[0, 5], [6, 7]]",
        ),
        ("to_matrix({1, 2, 3, 4, 5, 6}, 2, 3, 0)", "[[1, 2, 3], [4, 5, 6]]"),
        ("quantile([4, 1, 2], {0, 0.75, 1})", "[1, 3, 4]"),
        ("append_array(linspaced_int_array(3, 1, 6), linspaced_int_array(4, 1, 2))", "[1, 3, 5, 1, 1, 2, 2]"),
        (
            "[log_mix([0.25, 0.75], {s[1, 1:2], s[2, 1:2]})]",
            "[log_mix(0.25, s[1, 1], s[1, 2]) + log_mix(0.25, s[2, 1], s[2, 2])]",
        ),
        ("softmax({s[1], s[2]})[2]", "exp(s[2]) / sum(exp(s[2]))"),
    ] {
        let model = model(&format!(
            "{MATRICES} generated quantities {{ real gap = max(abs(to_vector({left}) - to_vector({right}))); }}"
        ));
        let gap = outputs(&model, &some_point(&model)).pop().unwrap();
        assert!(gap < 1e-10, "{left} is off by {gap}");
    }
}

#[test]
fn decompositions_have_derivatives() {
    for value in [
        "qr_Q(tall)",
        "qr_thin_R(tall')",
        "square(svd_U(tall))",
        "square(svd_V(tall'))",
        "singular_values(tall)",
        "generalized_inverse(tall)",
        "matrix_exp(s)",
    ] {
        assert_gradient(
            &model(&format!("{MATRICES} model {{ target += sin(cumulative_sum(to_vector({value}))); }}")),
            value,
        );
    }
}

#[test]
fn joint_densities_match_their_long_forms() {
    let head = "transformed data { array[4] int k = {1, 3, 2, 3}; }";
    for (short, long) in [
        (
            "k ~ categorical_logit_glm(tall, s[1]', s);",
            "for (n in 1:4) k[n] ~ categorical_logit((tall[n] * s + s[1])');",
        ),
        ("k ~ categorical_logit_glm(tall[1], s[1]', s);", "k ~ categorical_logit((tall[1] * s + s[1])');"),
        ("k ~ ordered_logistic_glm(tall, s[1]', [-1, 2]');", "k ~ ordered_logistic(tall * s[1]', [-1, 2]');"),
        ("k ~ poisson_log_glm(tall[1], tall[, 2], s[1]');", "k ~ poisson_log(tall[1] * s[1]' + tall[, 2]);"),
        (
            "tall ~ multi_gp(add_diag(crossprod(s), 1), exp(tall[, 1]));",
            "for (n in 1:4) tall[n] ~ multi_normal([0, 0, 0], add_diag(crossprod(s), 1) / exp(tall[n, 1]));",
        ),
        // Two steps of a random walk that is seen through noise.
        (
            "s[1:1, 1:2] ~ gaussian_dlm_obs([[2]], [[1]], [exp(s[2, 1])]', [[3]], [s[3, 1]]', [[1]]);",
            "s[1, 1:2] ~ multi_normal([2 * s[3, 1], 2 * s[3, 1]], add_diag(4 * [[4, 4], [4, 7]], exp(s[2, 1])));",
        ),
    ] {
        assert_same(
            &format!("{head} {MATRICES} model {{ {short} }}"),
            &format!("{head} {MATRICES} model {{ {long} }}"),
        );
    }
}

#[test]
fn hidden_states_match_a_sum_over_paths() {
    let head = "parameters { matrix[2, 3] omega; row_stochastic_matrix[2, 2] move; simplex[2] start; }
        transformed parameters {
          array[2, 2, 2] real path;
          for (i in 1:2) for (j in 1:2) for (k in 1:2)
            path[i, j, k] = start[i] * move[i, j] * move[j, k] * exp(omega[i, 1] + omega[j, 2] + omega[k, 3]);
        }";
    assert_same(
        &format!(
            "{head} model {{ target += hmm_marginal(omega, move, start) + hmm_marginal(omega[, 1:1], move, start); }}"
        ),
        &format!(
            "{head} model {{ target += log(sum(to_array_1d(path))) + log_sum_exp(log(start) + omega[, 1]); }}"
        ),
    );
    let model = model(&format!(
        "{head} generated quantities {{
           matrix[2, 3] chance = hmm_hidden_state_prob(omega, move, start); array[3] int z = hmm_latent_rng(omega, move, start); }}"
    ));
    let all = draws(&model, &some_point(&model), 20_000);
    let (paths, chances) = (&all[0][12..20], &all[0][20..23]);
    let total: f64 = paths.iter().sum();
    let first = |bit: usize| (0..8).filter(|path| path & bit == 0).map(|path| paths[path] / total).sum();
    assert_close(chances, &[4, 2, 1].map(first), 1e-12, "the first state");
    for (path, weight) in paths.iter().enumerate() {
        let is_it = |draw: &&Vec<f64>| {
            draw[26..].iter().fold(0.0, |code, state| 2.0 * code + state - 1.0) == path as f64
        };
        let expected = 20_000.0 * weight / total;
        assert!(
            (all.iter().filter(is_it).count() as f64 - expected).abs() < 4.0 * expected.sqrt(),
            "path {path}"
        );
    }
}
