"""Write the tests' expected values from independent sources: mpmath and ArviZ.

Run it from anywhere, after `pip install -r tools/requirements.txt`.
"""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import mpmath as mp
import numpy as np
from arviz_stats.base import array_stats

CRATES = Path(__file__).resolve().parent.parent / "crates"
mp.mp.dps = 60

Formula = Callable[..., Any]


def write(path: str, rows: dict[str, Any]) -> None:
    """One entry to a line, so that a change shows in a diff."""
    lines = ",\n".join(f"{json.dumps(name)}: {json.dumps(row)}" for name, row in rows.items())
    (CRATES / path).write_text("{\n" + lines + "\n}\n")


def special_functions() -> None:
    shapes = [1e-12, 0.3, 0.999999, 1.5, 2.000001, 2.6, 7.25, 9.9, 10.0, 123.4, 1e15]
    pairs = [(a, b) for a in (1e-8, 0.7, 9.5, 40.0, 1e12) for b in (1e-3, 2.5, 300.0, 1e9)]
    scores = [-1e4, -40.0, -10.5, -9.5, -1.0, 0.0, 3.0, 20.0]

    def log_cdf(x: Any) -> Any:
        return mp.log(mp.ncdf(x)) if x < 0 else mp.log1p(-mp.ncdf(-x))

    def quantile(p: Any) -> Any:
        with mp.workdps(400):
            return mp.sqrt(2) * mp.erfinv(2 * p - 1)

    functions: dict[str, tuple[Formula, list[Any]]] = {
        "lgamma": (lambda x: mp.log(abs(mp.gamma(x))), [*shapes, -0.5, -3.7]),
        "digamma": (mp.digamma, [*shapes, -0.3, -3.7]),
        "trigamma": (lambda x: mp.psi(1, x), [*shapes, -3.7]),
        "log_rising": (lambda x, n: mp.loggamma(x + n) - mp.loggamma(x), pairs),
        "digamma_gap": (lambda x, n: mp.digamma(x + n) - mp.digamma(x), pairs),
        "lbeta": (lambda a, b: mp.log(mp.beta(a, b)), pairs),
        "log1m_exp": (lambda x: mp.log1p(-mp.exp(x)), [-1e-20, -0.69, -0.7, -50.0, -700.0]),
        "log_cdf": (log_cdf, scores),
        "inverse_mills": (lambda x: mp.npdf(x) / mp.ncdf(x), scores),
        "quantile": (quantile, [1e-300, 1e-20, 0.02, 0.11, 0.4999999, 0.7, 1 - 2.0**-40]),
    }
    rows = {}
    for name, (formula, points) in functions.items():
        arguments = [point if isinstance(point, tuple) else (point,) for point in points]
        rows[name] = [[*args, float(formula(*map(mp.mpf, args)))] for args in arguments]
    write("priorly-math/tests/special_functions.json", rows)


def diagnostics() -> None:
    rng = np.random.default_rng(1)

    def autoregressive(chains: int, draws: int, memory: float) -> Any:
        values = rng.normal(size=(chains, draws))
        for step in range(1, draws):
            values[:, step] += memory * values[:, step - 1]
        return np.round(values, 4)

    samples = {
        "mixing well": autoregressive(4, 100, 0.3),
        "antithetic": autoregressive(4, 100, -0.8),
        "an odd length": autoregressive(3, 101, 0.6),
        "ties": np.round(autoregressive(4, 100, 0.5)),
        "ties and an odd length": rng.poisson(1.2, size=(4, 75)).astype(float),
        "heavy tails": np.round(rng.standard_cauchy(size=(4, 80)), 4),
        "one chain is wider": autoregressive(4, 100, 0.2) * np.array([[1], [1], [1], [4]]),
        "chains apart": autoregressive(2, 600, 0.9) + np.array([[0], [8]]),
        "a few draws": autoregressive(2, 9, 0.0),
    }
    axes = {"chain_axis": 0, "draw_axis": 1}
    rows = {
        name: {
            "rhat": float(array_stats.rhat(draws, **axes)),
            "ess_bulk": float(array_stats.ess(draws, method="bulk", **axes)),
            "ess_tail": float(array_stats.ess(draws, method="tail", prob=(0.05, 0.95), **axes)),
            "mcse_mean": float(array_stats.mcse(draws, method="mean", **axes)),
            "mcse_sd": float(array_stats.mcse(draws, method="sd", **axes)),
            "e_bfmi": array_stats.bfmi(draws, **axes).tolist(),
            "quantiles": np.quantile(draws, [0.05, 0.5, 0.95]).tolist(),
            "draws": draws.tolist(),
        }
        for name, draws in samples.items()
    }
    write("priorly-infer/tests/diagnostics.json", rows)


def logistic(x: Any) -> Any:
    return 1 / (1 + mp.exp(-x))


def binomial(k: Any, n: Any, p: Any) -> Any:
    return mp.binomial(n, k) * p**k * (1 - p) ** (n - k)


def poisson(k: Any, mean: Any) -> Any:
    return mean**k * mp.exp(-mean) / mp.factorial(k)


def negative_binomial(k: Any, mean: Any, shape: Any) -> Any:
    return mp.binomial(k + shape - 1, k) * (mean / (mean + shape)) ** k * (shape / (mean + shape)) ** shape


def gamma(y: Any, shape: Any, rate: Any) -> Any:
    return rate**shape * y ** (shape - 1) * mp.exp(-rate * y) / mp.gamma(shape)


def student(y: Any, nu: Any, mu: Any, sigma: Any) -> Any:
    return (1 + ((y - mu) / sigma) ** 2 / nu) ** (-(nu + 1) / 2) / (mp.sqrt(nu) * mp.beta(0.5, nu / 2) * sigma)


def multi_normal(y: Any, mu: Any, covariance: Any) -> Any:
    gap, matrix = mp.matrix(y) - mp.matrix(mu), mp.matrix(covariance)
    return mp.exp(-(gap.T * matrix**-1 * gap)[0] / 2) / mp.sqrt(mp.det(2 * mp.pi * matrix))


def with_transpose(factor: Any) -> Any:
    return (mp.matrix(factor) * mp.matrix(factor).T).tolist()


def lkj(matrix: Any, side: Any, eta: Any) -> Any:
    """The constant is the product of gamma functions in Lewandowski and others' theorem 5."""
    parts = (mp.pi ** (k / 2) * mp.gamma(eta + (side - 1 - k) / 2) for k in range(1, int(side)))
    volume = mp.fprod(parts) / mp.gamma(eta + (side - 1) / 2) ** (side - 1)
    return mp.det(mp.matrix(matrix)) ** (eta - 1) / volume


def lkj_factor(factor: Any, side: Any, eta: Any) -> Any:
    jacobian = mp.fprod(factor[i][i] ** (side - 1 - i) for i in range(int(side)))
    return lkj(with_transpose(factor), side, eta) * jacobian


def ordered_logistic(k: Any, eta: Any, cuts: Any) -> Any:
    edges = [-mp.inf, *cuts, mp.inf]
    return logistic(edges[int(k)] - eta) - logistic(edges[int(k) - 1] - eta)


def ordered_probit(k: Any, eta: Any, cuts: Any) -> Any:
    edges = [-mp.inf, *cuts, mp.inf]
    return mp.ncdf(edges[int(k)] - eta) - mp.ncdf(edges[int(k) - 1] - eta)


def beta(y: Any, a: Any, b: Any) -> Any:
    return y ** (a - 1) * (1 - y) ** (b - 1) / mp.beta(a, b)


def multinomial(counts: Any, shares: Any, n: Any) -> Any:
    return mp.factorial(n) * mp.fprod(q**c / mp.factorial(c) for c, q in zip(counts, shares, strict=True))


def multi_student(y: Any, nu: Any, mu: Any, scale: Any) -> Any:
    """A normal whose precision is scaled by a gamma variable."""
    return mp.quad(lambda w: gamma(w, nu / 2, nu / 2) * multi_normal(y, mu, mp.matrix(scale) / w), [0, 1, 10, 200])


def wishart(matrix: Any, nu: Any, scale: Any) -> Any:
    """For two rows and columns."""
    own, other = mp.matrix(matrix), mp.matrix(scale)
    product, constant = other**-1 * own, 2**nu * mp.sqrt(mp.pi) * mp.gamma(nu / 2) * mp.gamma((nu - 1) / 2)
    powers = mp.det(own) ** ((nu - 3) / 2) / mp.det(other) ** (nu / 2)
    return powers * mp.exp(-(product[0, 0] + product[1, 1]) / 2) / constant


def inv_wishart(matrix: Any, nu: Any, scale: Any) -> Any:
    return wishart(mp.matrix(matrix) ** -1, nu, mp.matrix(scale) ** -1) / mp.det(mp.matrix(matrix)) ** 3


def of_factors(density: Formula) -> Formula:
    return lambda f, nu, g: density(with_transpose(f), nu, with_transpose(g)) * 4 * f[0][0] ** 2 * f[1][1]


SQUARE, TRIANGLE = [[1.5, -0.6], [-0.6, 0.8]], [[1.5, 0], [-0.6, 0.8]]
COUNTS, SIGNED, POSITIVE = [0, 3, 9], [-7.5, 0.3, 25.0], [0.001, 1.9, 40.0]
FACTOR = [[1.0, 0.0, 0.0], [0.6, 0.8, 0.0], [-0.48, 0.6, 0.64]]

# One row for each family: its density or mass, arguments to test it with, and variates.
FAMILIES: dict[str, tuple[Formula, list[Any], list[Any]]] = {
    "bernoulli": (lambda k, p: binomial(k, 1, p), [0.3], [0, 1]),
    "bernoulli_logit": (lambda k, a: binomial(k, 1, logistic(a)), [-0.8], [0, 1]),
    "beta": (beta, [2.5, 1.2], [1e-9, 0.3, 0.999]),
    "beta_binomial": (
        lambda k, n, a, b: mp.binomial(n, k) * mp.beta(k + a, n - k + b) / mp.beta(a, b),
        [9, 2.5, 4.2],
        COUNTS,
    ),
    "beta_neg_binomial": (
        lambda k, r, a, b: mp.binomial(k + r - 1, k) * mp.beta(a + r, b + k) / mp.beta(a, b),
        [2.5, 7.0, 3.5],
        COUNTS,
    ),
    "beta_proportion": (lambda y, mu, kappa: beta(y, mu * kappa, (1 - mu) * kappa), [0.25, 7.0], [1e-9, 0.3]),
    "binomial": (binomial, [9, 0.35], COUNTS),
    "binomial_logit": (lambda k, n, a: binomial(k, n, logistic(a)), [9, 0.4], COUNTS),
    "categorical": (lambda k, p: p[int(k) - 1], [[0.2, 0.5, 0.3]], [1, 3]),
    "categorical_logit": (lambda k, b: mp.exp(b[int(k) - 1]) / sum(map(mp.exp, b)), [[0.5, -1, 2]], [1, 2]),
    "cauchy": (lambda y, mu, sigma: student(y, mp.mpf(1), mu, sigma), [0.4, 1.3], SIGNED),
    "chi_square": (lambda y, nu: gamma(y, nu / 2, mp.mpf(0.5)), [3.5], POSITIVE),
    "dirichlet": (
        lambda y, a: mp.gamma(sum(a)) * mp.fprod(p ** (s - 1) / mp.gamma(s) for p, s in zip(y, a, strict=True)),
        [[1.5, 2.0, 4.0]],
        [[0.25, 0.125, 0.625]],
    ),
    "dirichlet_multinomial": (
        lambda k, a, n: multinomial(k, [1, 1, 1], n) * mp.fprod(map(mp.rf, a, k)) / mp.rf(sum(a), n),
        [[1.5, 2.0, 4.0], 6],
        [[1, 0, 5]],
    ),
    "discrete_range": (lambda _, low, high: 1 / (high - low + 1), [-2, 4], [-2, 4]),
    "double_exponential": (lambda y, mu, s: mp.exp(-abs(y - mu) / s) / (2 * s), [0.4, 1.3], SIGNED),
    "exp_mod_normal": (
        lambda y, mu, s, r: (
            r / 2 * mp.exp(r / 2 * (2 * mu + r * s * s - 2 * y)) * mp.erfc((mu + r * s * s - y) / mp.sqrt(2) / s)
        ),
        [0.4, 1.3, 0.7],
        [-90.0, *SIGNED],
    ),
    "exponential": (lambda y, rate: gamma(y, 1, rate), [1.7], POSITIVE),
    "frechet": (lambda y, a, s: a / s * (y / s) ** (-1 - a) * mp.exp(-((y / s) ** -a)), [4.5, 1.3], [0.2, 1.9, 40.0]),
    "gamma": (gamma, [3.5, 1.3], POSITIVE),
    "gumbel": (lambda y, mu, b: mp.exp((mu - y) / b - mp.exp((mu - y) / b)) / b, [0.4, 2.3], SIGNED),
    "hypergeometric": (
        lambda k, n, a, b: mp.binomial(a, k) * mp.binomial(b, n - k) / mp.binomial(a + b, n),
        [9, 7, 6],
        [3, 7],
    ),
    "inv_chi_square": (lambda y, nu: gamma(1 / y, nu / 2, mp.mpf(0.5)) / y**2, [9.5], POSITIVE),
    "inv_gamma": (lambda y, a, b: gamma(1 / y, a, b) / y**2, [5.5, 1.3], POSITIVE),
    "inv_wishart": (inv_wishart, [20.5, [[18, -6], [-6, 16]]], [SQUARE]),
    "inv_wishart_cholesky": (of_factors(inv_wishart), [20.5, [[4.5, 0], [-1, 4]]], [TRIANGLE]),
    "lkj_corr": (lkj, [3, 2.5], [[[1, 0.5, -0.25], [0.5, 1, 0.125], [-0.25, 0.125, 1]]]),
    "lkj_corr_cholesky": (lkj_factor, [3, 2.5], [FACTOR]),
    "logistic": (lambda y, mu, s: mp.sech((y - mu) / (2 * s)) ** 2 / (4 * s), [0.4, 1.3], SIGNED),
    "loglogistic": (lambda y, a, b: b / a * (y / a) ** (b - 1) / (1 + (y / a) ** b) ** 2, [1.3, 4.5], POSITIVE),
    "lognormal": (lambda y, mu, sigma: mp.npdf(mp.log(y), mu, sigma) / y, [0.4, 0.6], POSITIVE),
    "multi_normal": (multi_normal, [[0.5, -1], [[1.5, -0.6], [-0.6, 0.8]]], [[2.0, 0.3]]),
    "multi_normal_cholesky": (
        lambda y, mu, factor: multi_normal(y, mu, with_transpose(factor)),
        [[0.5, -1], [[1.5, 0], [-0.6, 0.8]]],
        [[2.0, 0.3]],
    ),
    "multi_normal_prec": (lambda y, mu, p: multi_normal(y, mu, mp.matrix(p) ** -1), [[0.5, -1], SQUARE], [[2.0, 0.3]]),
    "multi_student_t": (multi_student, [12.5, [0.5, -1], SQUARE], [[2.0, 0.3]]),
    "multi_student_t_cholesky": (
        lambda y, nu, mu, factor: multi_student(y, nu, mu, with_transpose(factor)),
        [14.5, [0.5, -1], TRIANGLE],
        [[2.0, 0.3]],
    ),
    "multinomial": (multinomial, [[0.2, 0.5, 0.3], 6], [[1, 0, 5]]),
    "multinomial_logit": (
        lambda k, g, n: multinomial(k, [mp.exp(x) / sum(map(mp.exp, g)) for x in g], n),
        [[0.5, -1, 2], 6],
        [[1, 0, 5]],
    ),
    "neg_binomial": (lambda k, a, b: negative_binomial(k, a / b, a), [2.5, 0.8], COUNTS),
    "neg_binomial_2": (negative_binomial, [3.2, 1.7], COUNTS),
    "neg_binomial_2_log": (lambda k, eta, phi: negative_binomial(k, mp.exp(eta), phi), [1.1, 12.5], COUNTS),
    "normal": (mp.npdf, [0.4, 1.3], SIGNED),
    "ordered_logistic": (ordered_logistic, [0.4, [-1, 0.2, 1.5]], [1, 2, 4]),
    "ordered_probit": (ordered_probit, [0.4, [-1, 0.2, 1.5]], [1, 2, 4]),
    "pareto": (lambda y, low, a: a * low**a / y ** (a + 1), [1.5, 4.5], [1.5, 1.9, 40.0]),
    "pareto_type_2": (lambda y, mu, s, a: a / s * (1 + (y - mu) / s) ** (-a - 1), [-0.5, 1.3, 4.5], POSITIVE),
    "poisson": (poisson, [3.2], COUNTS),
    "poisson_log": (lambda k, a: poisson(k, mp.exp(a)), [2.9], COUNTS),
    "rayleigh": (lambda y, s: y / s**2 * mp.exp(-y * y / (2 * s * s)), [1.3], POSITIVE),
    "scaled_inv_chi_square": (lambda y, nu, s: gamma(1 / y, nu / 2, nu * s * s / 2) / y**2, [9.5, 1.3], POSITIVE),
    "skew_double_exponential": (
        lambda y, mu, s, t: 2 * t * (1 - t) / s * mp.exp(-2 * ((1 - t) * max(mu - y, 0) + t * max(y - mu, 0)) / s),
        [0.4, 1.3, 0.3],
        SIGNED,
    ),
    "skew_normal": (lambda y, xi, w, a: 2 * mp.npdf(y, xi, w) * mp.ncdf(a * (y - xi) / w), [0.4, 1.3, 2.5], SIGNED),
    "std_normal": (mp.npdf, [], SIGNED),
    "student_t": (student, [4.5, 0.4, 1.3], SIGNED),
    "uniform": (lambda _, low, high: 1 / (high - low), [-1.5, 2.0], [-1.0, 0.3]),
    "von_mises": (lambda y, mu, k: mp.exp(k * mp.cos(y - mu)) / (2 * mp.pi * mp.besseli(0, k)), [0.4, 2.5], SIGNED),
    "weibull": (lambda y, a, s: a / s * (y / s) ** (a - 1) * mp.exp(-((y / s) ** a)), [1.7, 9.0], POSITIVE),
    "wishart": (wishart, [6.5, [[0.3, 0.05], [0.05, 0.1]]], [SQUARE]),
    "wishart_cholesky": (of_factors(wishart), [6.5, [[0.5, 0], [0.1, 0.3]]], [TRIANGLE]),
    "yule_simon": (lambda k, rho: rho * mp.beta(k, rho + 1), [4.0], [1, 3, 10**9]),
    "zeta": (lambda k, a: k**-a / mp.zeta(a), [4.5], [1, 3, 10**9]),
}


def precise(value: Any) -> Any:
    return [precise(item) for item in value] if isinstance(value, list) else mp.mpf(value)


def distributions() -> None:
    rows = {}
    for name, (density, args, variates) in FAMILIES.items():
        values = [float(mp.log(density(precise(variate), *precise(args)))) for variate in variates]
        rows[name] = {"args": args, "variates": variates, "log_densities": values}
    write("priorly-model/tests/distributions.json", rows)


if __name__ == "__main__":
    special_functions()
    diagnostics()
    distributions()
